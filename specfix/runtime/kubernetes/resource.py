"""Typed calls for any kind of object, over the official client."""

from __future__ import annotations

import math
from collections.abc import Generator, Mapping, Sequence
from typing import Any, Generic, Literal, NamedTuple, TypeAlias, cast

from ..models.codecs import Policy
from ..models.layout import ModelT
from .bodies import WireBody, as_yaml, is_from_server, wire_form
from .connection import JSON, Connection
from .context import APPLY
from .kinds import is_generated, kind_of
from .patches import guard_against_old_values, json_patch
from .paths import Paths
from .results import Event, Listing
from .watching import changes

Fields: TypeAlias = Mapping[str, Any]
"""An object as a dict, with snake_case or wire keys."""
PatchType: TypeAlias = Literal["merge", "strategic-merge"]
FieldValidation: TypeAlias = Literal["Strict", "Warn", "Ignore"]
"""What the server does about a field that it does not know."""

# With a charset in the type, every version of the client sends the bytes as they are.
_APPLY_PATCH = "application/apply-patch+yaml; charset=utf-8"
_DICT_POLICY = Policy(unknown_keys="warn", checks_enums=False, is_partial=True)


def resource(
    model: type[ModelT],
    api_client: Any = None,
    *,
    strict: bool = True,
    timeout: float | None = None,
    field_manager: str | None = None,
    field_validation: FieldValidation = "Strict",
) -> Resource[ModelT]:
    """Return the calls for a class's kind, through this `ApiClient` or the default one.

    With `strict=False`, an object that lacks a required field is still read. `timeout`
    is how many seconds the server may take to answer. `field_manager`, the name of this
    program, and `field_validation` are the defaults for every write.
    """
    defaults = _WriteOptions(field_manager, field_validation)
    return Resource(model, Connection(api_client, timeout), strict, defaults)


class _WriteOptions(NamedTuple):
    """How the server is to treat a write."""

    field_manager: str | None
    field_validation: FieldValidation | None
    dry_run: bool = False
    force: bool = False


class Resource(Generic[ModelT]):
    """The objects of one kind. A refusal raises the client's own `ApiException`."""

    def __init__(
        self,
        model: type[ModelT],
        connection: Connection,
        strict: bool,
        defaults: _WriteOptions,
    ) -> None:
        if not isinstance(model, type) or not is_generated(model):
            raise TypeError(f"resource() takes a generated class, not {model!r:.80}")
        kind = kind_of(model)
        if kind is None:
            raise TypeError(f"{model.__name__} is not the class of one kind of object")

        self._model = model
        self._kind = kind
        self._connection = connection
        self._strict = strict
        self._paths = Paths(kind, connection)
        self._defaults = defaults

    def get(self, name: str, namespace: str | None = None) -> ModelT:
        """Read one object."""
        path = self._paths.of_object(name, namespace)
        return self._read(self._connection.fetch("GET", path))

    def list(
        self,
        namespace: str | None = None,
        *,
        label_selector: str | None = None,
        field_selector: str | None = None,
        page_size: int = 500,
    ) -> Listing[ModelT]:
        """Read every object that matches. `namespace=None` means all namespaces."""
        path = self._paths.of_all(namespace)
        query: dict[str, object] = {
            "labelSelector": label_selector,
            "fieldSelector": field_selector,
            "limit": page_size,
        }
        listing: Listing[ModelT] = Listing()
        while True:
            page = self._connection.fetch("GET", path, query)
            for item in page.get("items") or ():
                listing.append(self._read(item))

            metadata = page.get("metadata") or {}
            listing.resource_version = metadata.get("resourceVersion", "")
            if not metadata.get("continue"):
                return listing
            query["continue"] = metadata["continue"]

    def watch(
        self,
        namespace: str | None = None,
        *,
        label_selector: str | None = None,
        field_selector: str | None = None,
        resource_version: str | None = None,
        timeout_seconds: float | None = None,
    ) -> Generator[Event[ModelT], None, None]:
        """Yield each change from this call on, for ever or for `timeout_seconds`.

        Without a `resource_version`, each object that exists comes first, as ADDED. A
        version that the server has forgotten raises ApiException with status 410.
        """
        path = self._paths.of_all(namespace)
        selectors = {"labelSelector": label_selector, "fieldSelector": field_selector}
        seconds = math.inf if timeout_seconds is None else timeout_seconds

        # The listing is made now, outside the generator, so that no change between this
        # call and the first `next` is missed.
        existing: Listing[ModelT]
        if resource_version:
            existing = Listing(resource_version=resource_version)
        else:
            existing = self.list(
                namespace, label_selector=label_selector, field_selector=field_selector
            )

        def events() -> Generator[Event[ModelT], None, None]:
            for model in existing:
                yield Event(("ADDED", model))
            version = existing.resource_version
            for event in changes(self._connection, path, selectors, version, seconds):
                yield Event((event.type, self._read(event.object)))

        return events()

    def create(
        self,
        body: ModelT | Fields,
        namespace: str | None = None,
        *,
        field_manager: str | None = None,
        field_validation: FieldValidation | None = None,
        dry_run: bool = False,
    ) -> ModelT:
        """Store a new object. The namespace may be in its metadata instead."""
        wire = self._kind.stamp(self._wire_form(body, "POST"))
        path = self._paths.for_new(wire, namespace)
        options = _WriteOptions(field_manager, field_validation, dry_run)
        return self._send("POST", path, wire, options)

    def replace(
        self,
        body: ModelT | Fields,
        namespace: str | None = None,
        *,
        field_manager: str | None = None,
        field_validation: FieldValidation | None = None,
        dry_run: bool = False,
    ) -> ModelT:
        """Store a changed object. One that changed since it was read gives 409."""
        options = _WriteOptions(field_manager, field_validation, dry_run)
        return self._replace(body, namespace, options)

    def patch(
        self,
        name: str,
        body: ModelT | Fields | Sequence[Fields],
        namespace: str | None = None,
        *,
        patch_type: PatchType | None = None,
        field_manager: str | None = None,
        field_validation: FieldValidation | None = None,
        dry_run: bool = False,
    ) -> ModelT:
        """Change the fields that `body` has. A list is a JSON patch.

        A built-in kind gets a strategic merge patch, which merges lists such as a pod's
        containers. A custom one gets a merge patch, which replaces a list whole.
        """
        path = self._paths.of_object(name, namespace)
        options = _WriteOptions(field_manager, field_validation, dry_run)
        return self._patch(path, body, patch_type, options)

    def apply(
        self,
        body: ModelT | Fields,
        namespace: str | None = None,
        *,
        force: bool = False,
        field_manager: str | None = None,
        field_validation: FieldValidation | None = None,
        dry_run: bool = False,
    ) -> ModelT:
        """Create or change an object by server-side apply. It needs a `field_manager`.

        A field that this manager set before, and now leaves out, is removed. One that
        another manager has set gives status 409, unless `force` takes it over.
        """
        options = _WriteOptions(field_manager, field_validation, dry_run, force)
        return self._apply(body, namespace, options)

    def delete(
        self,
        name: str,
        namespace: str | None = None,
        *,
        propagation_policy: Literal["Background", "Foreground", "Orphan"] | None = None,
        grace_period_seconds: int | None = None,
        dry_run: bool = False,
    ) -> None:
        """Ask the server to delete an object. Finalizers may keep it for a while."""
        query = {
            "propagationPolicy": propagation_policy,
            "gracePeriodSeconds": grace_period_seconds,
            "dryRun": "All" if dry_run else None,
        }
        self._connection.fetch("DELETE", self._paths.of_object(name, namespace), query)

    def replace_status(
        self,
        body: ModelT | Fields,
        namespace: str | None = None,
        *,
        field_manager: str | None = None,
        field_validation: FieldValidation | None = None,
        dry_run: bool = False,
    ) -> ModelT:
        """Like `replace`, but for the status alone."""
        options = _WriteOptions(field_manager, field_validation, dry_run)
        return self._replace(body, namespace, options, suffix="/status")

    def patch_status(
        self,
        name: str,
        body: ModelT | Fields | Sequence[Fields],
        namespace: str | None = None,
        *,
        patch_type: PatchType | None = None,
        field_manager: str | None = None,
        field_validation: FieldValidation | None = None,
        dry_run: bool = False,
    ) -> ModelT:
        """Like `patch`, but for the status alone."""
        path = f"{self._paths.of_object(name, namespace)}/status"
        options = _WriteOptions(field_manager, field_validation, dry_run)
        return self._patch(path, body, patch_type, options)

    def apply_status(
        self,
        body: ModelT | Fields,
        namespace: str | None = None,
        *,
        force: bool = False,
        field_manager: str | None = None,
        field_validation: FieldValidation | None = None,
        dry_run: bool = False,
    ) -> ModelT:
        """Like `apply`, but for the status alone."""
        options = _WriteOptions(field_manager, field_validation, dry_run, force)
        return self._apply(body, namespace, options, suffix="/status")

    def _replace(
        self, body: Any, namespace: str | None, options: _WriteOptions, suffix: str = ""
    ) -> ModelT:
        wire = self._kind.stamp(self._wire_form(body, "PUT"))
        path = self._paths.of_body(wire, namespace) + suffix
        return self._send("PUT", path, wire, options)

    def _patch(
        self, path: str, body: Any, patch_type: str | None, options: _WriteOptions
    ) -> ModelT:
        wire: Any
        if isinstance(body, list | tuple):
            wire = json_patch(self._model.__layout__, body)
            patch_type = "json"
        else:
            wire = self._wire_form(body, "PATCH")
            guard_against_old_values(body, wire, is_respelt=False)
            if not patch_type:
                patch_type = "merge" if self._kind.is_custom else "strategic-merge"

        content_type = f"application/{patch_type}-patch+json"
        return self._send("PATCH", path, wire, options, content_type)

    def _apply(
        self, body: Any, namespace: str | None, options: _WriteOptions, suffix: str = ""
    ) -> ModelT:
        if not options.field_manager and not self._defaults.field_manager:
            raise TypeError(
                "apply needs field_manager=, here or on resource(): a name for this "
                "program, since two with one name erase each other's fields"
            )
        wire = self._kind.stamp(self._wire_form(body, APPLY))
        path = self._paths.of_body(wire, namespace) + suffix
        # An object that was read has `managedFields`, which the server refuses here.
        wire["metadata"].pop("managedFields", None)
        return self._send("PATCH", path, as_yaml(wire), options, _APPLY_PATCH)

    def _send(
        self,
        method: str,
        path: str,
        body: Any,
        options: _WriteOptions,
        content_type: str = JSON,
    ) -> ModelT:
        """Send a body that has its wire form, and read the object that comes back."""
        defaults = self._defaults
        query = {
            "fieldManager": options.field_manager or defaults.field_manager,
            "fieldValidation": options.field_validation or defaults.field_validation,
        }
        if options.dry_run:
            query["dryRun"] = "All"
        if options.force:
            query["force"] = "true"

        if isinstance(body, dict):
            # This type tells the hook in `sending.py` that the keys are wire names.
            body = WireBody(body)
        reply = self._connection.fetch(method, path, query, body, content_type)
        return self._read(reply)

    def _wire_form(self, body: Any, method: str) -> dict[str, Any]:
        model = body
        if isinstance(body, Mapping):
            model = self._model.__layout__.take(body, _policy_for(body, method))
        if getattr(model, "__schema__", None) != self._model.__schema__:
            given = f"{type(body).__module__}.{type(body).__name__}"
            raise TypeError(f"expected {self._model.__name__} or a dict, got {given}")
        return wire_form(model, method)

    def _read(self, data: dict[str, Any]) -> ModelT:
        # The items of a list come without `apiVersion` and `kind`, which `stamp` adds.
        data = self._kind.stamp(data)
        strict = (
            self._strict
            # `install(strict=False)` turns this off.
            and getattr(self._model, "__strict_replies__", True)
            # A reply may be of another kind: creating a Binding returns a Status.
            and data["kind"] == self._kind.name
        )
        try:
            return cast(ModelT, self._model.from_wire(data, strict))
        except ValueError as error:
            # A class of another generated package raises that package's ModelError, so
            # the common base class is caught. A ModelError shows `advice` in its text.
            name = _full_name(data)
            vars(error)["advice"] = f"The object is {name!r}. strict=False reads it."
            raise


def _full_name(data: dict[str, Any]) -> str:
    """Return a name such as "default/web", with the parts that the object has."""
    metadata = data.get("metadata") or {}
    parts = [metadata.get("namespace"), metadata.get("name")]
    return "/".join(filter(None, parts))


def _policy_for(body: Fields, method: str) -> Policy:
    """Return how to treat the unknown keys and the Nones of a dict body."""
    if is_from_server(body):
        return _DICT_POLICY._replace(
            unknown_keys="keep", keeps_none=True, is_from_server=True
        )
    # In a patch, a None deletes. Elsewhere it is an unset field.
    return _DICT_POLICY._replace(keeps_none=method == "PATCH")
