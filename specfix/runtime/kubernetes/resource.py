"""Typed calls for any kind of object, over the official client."""

from __future__ import annotations

import math
from collections.abc import Generator, Mapping, Sequence
from typing import Any, Generic, Literal, NamedTuple, TypeAlias

from ..models.codecs import Policy
from ..models.layout import ModelT
from .kinds import is_generated, kind_of
from .patches import guard_against_old_values, is_from_server, json_patch
from .paths import Paths
from .requests import Connection, as_yaml
from .results import Event, Listing
from .sending import Written, wire_form
from .watching import changes

Fields: TypeAlias = Mapping[str, Any]
"""An object as a dict, with snake_case or wire keys."""
PatchType: TypeAlias = Literal["merge", "strategic-merge"]
FieldValidation: TypeAlias = Literal["Strict", "Warn", "Ignore"]
"""What the server does about a field that it does not know."""

_DICT = Policy(unknown_keys="warn", checks_enums=False, is_partial=True)


def resource(
    model: type[ModelT],
    api_client: Any = None,
    *,
    strict: bool = True,
    timeout: float | None = None,
    field_manager: str | None = None,
    field_validation: FieldValidation = "Strict",
) -> Resource[ModelT]:
    """The objects of a class's kind, through this `ApiClient` or the default one.

    With `strict=False`, an object that lacks a required field is still read. `timeout`
    is how many seconds the server may take to answer. `field_manager`, the name of this
    program, and `field_validation` are the defaults for every write.
    """
    defaults = _Options(field_manager, field_validation)
    return Resource(model, Connection(api_client, timeout), strict, defaults)


class _Options(NamedTuple):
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
        defaults: _Options,
    ) -> None:
        if not isinstance(model, type) or not is_generated(model):
            raise TypeError(f"resource() takes a generated class, not {model!r:.80}")
        if (kind := kind_of(model)) is None:
            raise TypeError(f"{model.__name__} is not the class of one kind of object")
        self._model, self._kind = model, kind
        self._connection, self._strict = connection, strict
        self._paths = Paths(kind, connection)
        self._defaults = defaults

    def get(self, name: str, namespace: str | None = None) -> ModelT:
        """One object."""
        return self._read(
            self._connection.fetch("GET", self._paths.of_object(name, namespace))
        )

    def list(
        self,
        namespace: str | None = None,
        *,
        label_selector: str | None = None,
        field_selector: str | None = None,
        page_size: int = 500,
    ) -> Listing[ModelT]:
        """Every object that matches. Without a namespace, those of all namespaces."""
        path = self._paths.of_all(namespace)
        query = {"labelSelector": label_selector, "fieldSelector": field_selector}
        found, token = Listing[ModelT](), None
        while True:
            asked = {**query, "limit": page_size, "continue": token}
            page = self._connection.fetch("GET", path, asked)
            found += map(self._read, page.get("items") or ())
            metadata = page.get("metadata") or {}
            found.resource_version = metadata.get("resourceVersion", "")
            if not (token := metadata.get("continue")):
                return found

    def watch(
        self,
        namespace: str | None = None,
        *,
        label_selector: str | None = None,
        field_selector: str | None = None,
        resource_version: str | None = None,
        timeout_seconds: float | None = None,
    ) -> Generator[Event[ModelT], None, None]:
        """Each change from this call on, for ever or for `timeout_seconds`.

        Without a `resource_version`, each object that exists comes first, as ADDED. A
        version that the server has forgotten raises ApiException with status 410.
        """
        path = self._paths.of_all(namespace)
        query = {"labelSelector": label_selector, "fieldSelector": field_selector}
        seconds = math.inf if timeout_seconds is None else timeout_seconds
        existing = Listing[ModelT]((), resource_version or "")
        if not resource_version:
            existing = self.list(
                namespace, label_selector=label_selector, field_selector=field_selector
            )

        def events() -> Generator[Event[ModelT], None, None]:
            version = existing.resource_version
            later = changes(self._connection, path, query, version, seconds)
            yield from (Event(("ADDED", each)) for each in existing)
            for what, data in later:
                yield Event((what, self._read(data)))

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
        wire = self._kind.stamp(self._write(body, "POST"))
        path = self._paths.for_new(wire, namespace)
        options = _Options(field_manager, field_validation, dry_run)
        return self._change("POST", path, wire, options)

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
        options = _Options(field_manager, field_validation, dry_run)
        return self._replace(body, namespace, options, "")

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
        options = _Options(field_manager, field_validation, dry_run)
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
        options = _Options(field_manager, field_validation, dry_run, force)
        return self._apply(body, namespace, options, "")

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
        """`replace`, of the status alone."""
        options = _Options(field_manager, field_validation, dry_run)
        return self._replace(body, namespace, options, "/status")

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
        """`patch`, of the status alone."""
        path = f"{self._paths.of_object(name, namespace)}/status"
        options = _Options(field_manager, field_validation, dry_run)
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
        """`apply`, of the status alone."""
        options = _Options(field_manager, field_validation, dry_run, force)
        return self._apply(body, namespace, options, "/status")

    def _replace(
        self, body: Any, namespace: str | None, options: _Options, part: str
    ) -> ModelT:
        wire = self._kind.stamp(self._write(body, "PUT"))
        path = self._paths.of_body(wire, namespace) + part
        return self._change("PUT", path, wire, options)

    def _patch(
        self, path: str, body: Any, patch_type: str | None, options: _Options
    ) -> ModelT:
        wire: Any
        if isinstance(body, list | tuple):
            wire, patch_type = json_patch(self._model.__layout__, body), "json"
        else:
            wire = self._write(body, "PATCH")
            usual = "merge" if self._kind.is_custom else "strategic-merge"
            patch_type = patch_type or usual
        return self._change("PATCH", path, wire, options, f"{patch_type}-patch+json")

    def _apply(
        self, body: Any, namespace: str | None, options: _Options, part: str
    ) -> ModelT:
        if not options.field_manager and not self._defaults.field_manager:
            raise TypeError(
                "apply needs field_manager=, here or on resource(): a name for this "
                "program, since two with one name erase each other's fields"
            )
        wire = self._kind.stamp(self._write(body, "APPLY"))
        path = self._paths.of_body(wire, namespace) + part
        # An object that was read has these, and the server refuses to apply them.
        wire["metadata"].pop("managedFields", None)
        # With a charset, every client sends these bytes as they are.
        subtype = "apply-patch+yaml; charset=utf-8"
        return self._change("PATCH", path, as_yaml(wire), options, subtype)

    def _change(
        self,
        method: str,
        path: str,
        wire: Any,
        options: _Options,
        subtype: str = "json",
    ) -> ModelT:
        defaults = self._defaults
        query = {
            "fieldManager": options.field_manager or defaults.field_manager,
            "fieldValidation": options.field_validation or defaults.field_validation,
            "dryRun": "All" if options.dry_run else None,
            "force": "true" if options.force else None,
        }
        body = Written(wire) if isinstance(wire, dict) else wire
        reply = self._connection.fetch(
            method, path, query, body, f"application/{subtype}"
        )
        return self._read(reply)

    def _write(self, body: Any, method: str) -> dict[str, Any]:
        model = body
        if isinstance(body, Mapping):
            model = self._model.__layout__.take(body, _policy_for(body, method))
        if getattr(model, "__schema__", None) != self._model.__schema__:
            found = f"{type(body).__module__}.{type(body).__name__}"
            raise TypeError(f"expected {self._model.__name__} or a dict, got {found}")
        wire = wire_form(model, method)
        if method == "PATCH":
            guard_against_old_values(body, wire, is_respelt=False)
        return wire

    def _read(self, data: dict[str, Any]) -> ModelT:
        # A list's items come without their kind. A Binding is answered by a Status.
        data = self._kind.stamp(data)
        strict = self._strict and getattr(self._model, "__strict_replies__", True)
        try:
            return self._model.from_wire(
                data, strict and data["kind"] == self._kind.name
            )
        except ValueError as error:
            metadata = data.get("metadata") or {}
            name = "/".join(filter(None, map(metadata.get, ("namespace", "name"))))
            # The error may be another package's ModelError.
            vars(error)["advice"] = f"The object is {name!r}. strict=False reads it."
            raise


def _policy_for(body: Fields, method: str) -> Policy:
    if is_from_server(body):
        return _DICT._replace(unknown_keys="keep", keeps_none=True, is_from_server=True)
    # In a patch, a None deletes. Elsewhere it is an unset field.
    return _DICT._replace(keeps_none=method == "PATCH")
