"""How a Kubernetes model is read, checked and written, for every client version.

These models differ from others in two ways:

- A patch must change only what the program changed, and a null in a patch deletes. So
  a model remembers the nulls that the server sent, and leaves them out of patches.
- Programs send dumps, the results of `to_dict()`. A dump has snake_case keys, and its
  Nones only mean that a field is unset.

To respell a key is to turn its snake_case name into its wire name, the name in JSON.
"The client" is the `kubernetes` package, and a stock class is one of its own. A value
is free-form if the spec leaves its keys open, so that a None in it is a real null.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager
from datetime import tzinfo
from functools import cache, cached_property
from typing import Any

from ..models.base import AnnotatedLayout
from ..models.codecs import ANY, Codec, Policy, Time
from ..models.hints import class_named
from ..models.layout import Description
from ..models.values import copy_json, to_json, without_nones
from .context import APPLY, NO_REQUEST, REQUEST, UNKNOWN_METHOD, Request, setting
from .kinds import is_custom
from .nulls import (
    holds_null,
    layout_of,
    refuse_nulls_in_lists,
    without_free_form_nulls,
    without_unset,
)
from .origins import marked_as_read
from .patches import without_stored_nulls
from .reading import ReadCall
from .stock import StockModel
from .times import ClientTime

# By method, the metadata to leave out when sending the dump of an object that was read
# from a server. Once respelt, it would fail a create, tie a copy to the original's
# owner, or make a patch conflict.
_BOOKKEEPING = {
    "POST": ("managed_fields", "resource_version", "owner_references"),
    "PATCH": ("managed_fields", "resource_version"),
    APPLY: ("managed_fields",),
}
_WHOLE_OBJECT_METHODS = ("POST", "PUT", APPLY)
_NEVER_CHANGING = ("api_version", "creation_timestamp", "generate_name", "self_link")
# An old value of one of these reverts nothing in a patch.
_HARMLESS_IF_OLD = _NEVER_CHANGING + _BOOKKEEPING["PATCH"]


class ClientLayout(AnnotatedLayout):
    """What the layouts for every version of the client share."""

    # Abstract methods, which the modules `plain` and `pydantic_model` implement.

    @staticmethod
    @cache
    def utc() -> tzinfo | None:
        """Return UTC as the client's own models hold it, so that both print alike."""
        raise NotImplementedError

    def read_reply(self, data: Mapping[str, Any], call: ReadCall) -> Any:
        """Read as `ApiClient` does, but keep what the class does not know."""
        raise NotImplementedError

    def stored_values(self, model: Any) -> dict[str, Any] | None:
        """Return, by wire name, the values that the server sent with a null in them."""
        raise NotImplementedError

    def keep_stored_values(self, model: Any, stored: dict[str, Any]) -> None:
        """Save on a model what `stored_values` is to return."""
        raise NotImplementedError

    def was_read(self, model: Any) -> bool:
        """Whether a model came from the wire, and not from a program."""
        raise NotImplementedError

    def mark_as_not_read(self, model: Any) -> None:
        """Note that a program has built the model, so that `was_read` is false."""
        raise NotImplementedError

    def set_field(self, stock: Any, name: str, hint: Any) -> None:
        """Add a stock class's attribute to the class, or replace its type."""
        raise NotImplementedError

    def relax(self, stock: Any, name: str) -> None:
        """Make an attribute optional, unless the client's own class requires it too."""
        raise NotImplementedError

    def finish_adoption(self, stock: Any) -> None:
        """Update the class once `set_field` and `relax` have fitted it to `stock`."""
        raise NotImplementedError

    # Describing the class.

    @cached_property
    def is_custom(self) -> bool:
        """Whether the class comes from a CRD."""
        return is_custom(self.model)

    def describe(self) -> Description:
        # Only custom resources have free-form values that a patch would merge.
        self.remembers_nulls = self.is_custom
        return super().describe()

    def adapt(self, codec: Codec, hint: Any) -> Codec:
        if isinstance(codec, Time):
            return ClientTime(codec.is_micro, self.utc())
        if codec is ANY and _is_kubernetes_model(hint):
            # A generated class would have its own codec, so this is a stock class.
            return StockModel(hint)
        return codec

    # Reading.

    def is_other_kind(self, data: Mapping[str, Any]) -> bool:
        """Whether a reply says that it is of another kind than this class.

        A delete may answer with the object instead of a Status, or the reverse.
        """
        if self.model.__name__ == "V1Status":
            return bool(data.get("kind", "Status") != "Status")
        # The package's `__init__` has its Catalog under this name.
        catalog = class_named("_models")
        named_class = catalog.model_of(data.get("apiVersion"), data.get("kind"))
        return named_class is not None and not issubclass(self.model, named_class)

    def remember_nulls(self, model: Any, data: Mapping[str, Any]) -> None:
        """Save the values of a reply that contain nulls, for `stored_values`."""
        stored = {}
        for key, value in data.items():
            if self._may_hide_null(key, value) and holds_null(value):
                stored[key] = copy_json(value)
        if stored:
            self.keep_stored_values(model, stored)

    def _may_hide_null(self, key: str, value: Any) -> bool:
        """Whether a value could have a null that nothing else keeps track of."""
        field = self.fields.get(key)
        if field is None:
            return True
        # Only a custom resource has free-form values. A field that is itself null hides
        # nothing, and a nested model remembers its own nulls.
        return self.is_custom and value is not None and layout_of(field.codec) is None

    # Taking a program's values.

    def take(self, value: Any, policy: Policy) -> Any:
        if _is_kubernetes_model(value):
            # Without install(), a framework such as kopf fills in the client's classes.
            if type(value).__name__ == self.model.__name__:
                return value
            # A CRD has its own copy of a type such as Condition, so a model of any
            # class is accepted by its data.
            if self.is_custom and not self.fits(value):
                value = to_json(value)
        return super().take(value, policy)

    def _take(self, given: Mapping[Any, Any], policy: Policy) -> Any:
        model = super()._take(given, policy)
        self.mark_as_not_read(model)
        return model

    def for_dump(
        self, given: Mapping[Any, Any], policy: Policy
    ) -> tuple[Mapping[Any, Any], Policy]:
        # A policy that keeps None is that of a patch, where None deletes.
        if policy.keeps_none:
            given = self._dump_for_patch(given)
        return super().for_dump(given, policy)

    def _dump_for_patch(self, dump: Mapping[Any, Any]) -> Mapping[Any, Any]:
        """Return a dump without the free-form nulls, which a patch would delete."""
        if self.is_custom:
            refuse_nulls_in_lists(self, dump)
        kept: Mapping[Any, Any] = without_free_form_nulls(self, dump)
        return kept

    # Writing.

    def sending(self, method: str) -> AbstractContextManager[None]:
        """Return a context in which models write their bodies for an HTTP method."""
        return setting(REQUEST, Request(method))

    def dump_key(self, model: Any, name: str) -> str:
        """Return the key in `to_dict()` of an attribute that has a value.

        The key always equals `name`. If the value came from the server and could revert
        a newer one, the key is a special string object, by which
        `patches.guard_against_old_values` can refuse a patch with this dump.
        """
        is_respelt = model.attribute_map.get(name, name) != name
        if is_respelt and name not in _HARMLESS_IF_OLD and self.was_read(model):
            return marked_as_read(name)
        return name

    def without_stored_nulls(
        self, model: Any, entries: dict[str, Any]
    ) -> dict[str, Any]:
        """Return a model's entries, less the server's nulls if it may be a patch."""
        stored = self.stored_values(model) or {}
        method = REQUEST.get().method
        if method == "PATCH":
            return without_stored_nulls(self, entries, stored)

        if method == UNKNOWN_METHOD and not self.is_custom:
            # These are unknown fields, which the stock client would not have at all.
            for key in stored.keys() & entries.keys():
                if entries[key] is None:
                    del entries[key]
                else:
                    entries[key] = without_nones(entries[key])
        return entries

    def dict_entries(self, given: Mapping[Any, Any]) -> dict[str, Any]:
        """Return the entries, by wire name, of a dict that stands in for a model.

        The result depends on the current `REQUEST`, whose flags this method updates.
        """
        request = REQUEST.get()
        if request.method == NO_REQUEST:
            return super().dict_entries(given)

        is_dump = self.is_dump(given)
        if is_dump:
            request.has_dump = True
        if self.schema.endswith(".ObjectMeta"):
            given = _without_bookkeeping(given, request.method)

        if request.method == "PATCH":
            if is_dump:
                given = self._dump_for_patch(given)
            if self._respelling_adds_change(given):
                request.is_respelt = True

        if request.method in _WHOLE_OBJECT_METHODS:
            given = self._for_whole_object(given, is_dump)
        else:
            given = self.safe_to_respell(given)

        # Unknown keys in a server's reply or in a dump are not typos, so they get no
        # warning.
        if request.is_from_server and not is_dump:
            return self.respell(given, Policy("keep", is_from_server=True))
        if request.has_dump:
            return self.respell(given, Policy("keep"))
        return self.respell(given, Policy("warn"))

    def _respelling_adds_change(self, given: Mapping[Any, Any]) -> bool:
        """Whether a dict has a value that the server would ignore unless respelt."""
        for key, value in given.items():
            if value is None or key in _NEVER_CHANGING:
                continue
            if self.wire_name(key) != key:
                return True
        return False

    def _for_whole_object(
        self, given: Mapping[Any, Any], is_dump: bool
    ) -> dict[Any, Any]:
        """Drop the Nones that mean "unset", for a create, a replace or an apply.

        A null deletes nothing in these requests, so free-form nulls are kept.
        """
        entries: dict[Any, Any] = without_unset(self, given)
        if not is_dump:
            # Under a wire name, a None is a null that the program means.
            for key, value in given.items():
                if self.wire_name(key) == key:
                    entries[key] = value
        return entries


def _is_kubernetes_model(class_or_instance: object) -> bool:
    """Whether this is a model of the client, either stock or generated."""
    return hasattr(class_or_instance, "attribute_map")


def _without_bookkeeping(metadata: Mapping[Any, Any], method: str) -> Mapping[Any, Any]:
    """Drop the `_BOOKKEEPING` keys, if the metadata is a stored object's dump."""
    is_stored = metadata.get("creation_timestamp") or metadata.get("managed_fields")
    if not is_stored:
        return metadata
    left_out = _BOOKKEEPING.get(method, ())
    return {key: value for key, value in metadata.items() if key not in left_out}
