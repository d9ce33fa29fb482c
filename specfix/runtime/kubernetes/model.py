"""What the official Kubernetes client expects of a model, in every version."""

from __future__ import annotations

import pprint
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from datetime import datetime, timedelta, tzinfo
from functools import cache, cached_property
from typing import Any, ClassVar

from ..models import times as _times
from ..models.base import AnnotatedLayout, WireModel
from ..models.codecs import ANY, Codec, Policy, Reading, Time
from ..models.hints import class_named
from ..models.layout import Description
from ..models.times import Timestamp
from ..models.values import copy_json, to_json, without_nones
from . import hooks as _hooks
from .kinds import is_custom
from .nulls import (
    holds_null,
    layout_of,
    refuse_nulls_in_lists,
    without_free_form_nulls,
    without_unset,
)
from .origins import as_read
from .patches import is_stored, without_stored_nulls
from .sending import hook_clients
from .stock import StockModel

# What is left out of the `to_dict()` of a stored object. Under their wire names they
# would fail a create, tie a copy to the original's owner, or make a patch conflict.
_BOOKKEEPING = {
    "POST": ("managed_fields", "resource_version", "owner_references"),
    "PATCH": ("managed_fields", "resource_version"),
    "APPLY": ("managed_fields",),
}
_WHOLE_OBJECT = ("POST", "PUT", "APPLY")
# Old values of these do no harm in a patch, since they never change.
_FIXED = ("api_version", "creation_timestamp", "generate_name", "self_link")
_HARMLESS = (*_FIXED, *_BOOKKEEPING["PATCH"])


class ClientTime(Time):
    """Gives plain datetimes, as the client does, unless one has a spelling to keep.

    Libraries such as orjson refuse a subclass of datetime.
    """

    def __init__(self, is_micro: bool, utc: tzinfo | None) -> None:
        super().__init__(is_micro)
        self.utc = utc

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) is str and not self.is_micro and _times.is_usual(value):
            with suppress(ValueError):
                return datetime.fromisoformat(value[:-1]).replace(tzinfo=self.utc)
        moment = super().read(value, reading)
        if not isinstance(moment, Timestamp):
            return moment
        zone = _times.SPELT_OUT_UTC if value.endswith("+00:00") else self.utc
        plain = _plain_time(moment, zone)
        is_cut_short = self.is_micro and not moment.microsecond
        return moment if is_cut_short or _times.spell(plain) != value else plain


class ClientLayout(AnnotatedLayout):
    """What the layouts for every version of the client share."""

    @staticmethod
    @cache
    def utc() -> tzinfo | None:
        """UTC as the client's own models hold it, so that both print alike."""
        raise NotImplementedError

    def read_reply(self, data: Mapping[str, Any], call: _hooks.Call) -> Any:
        """Read as `ApiClient` does, but keep what the class does not know."""
        raise NotImplementedError

    def sending(self, method: str) -> AbstractContextManager[None]:
        """While this lasts, the package's models write a body for that HTTP method."""
        return _hooks.setting(_hooks.REQUEST, _hooks.Request(method))

    def stored_values(self, model: Any) -> dict[str, Any] | None:
        """By wire name, the values with a null in them, as the server sent them."""
        raise NotImplementedError

    def keep_stored_values(self, model: Any, stored: dict[str, Any]) -> None:
        raise NotImplementedError

    def was_read(self, model: Any) -> bool:
        """Whether a model came from the wire, and not from a program."""
        raise NotImplementedError

    def mark_built(self, model: Any) -> None:
        raise NotImplementedError

    def _take(self, given: Mapping[Any, Any], policy: Policy) -> Any:
        model = super()._take(given, policy)
        self.mark_built(model)
        return model

    def dump_key(self, model: Any, name: str) -> str:
        """The key of an attribute that has a value, in `to_dict()`."""
        is_respelt = model.attribute_map.get(name, name) != name
        if is_respelt and name not in _HARMLESS and self.was_read(model):
            return as_read(name)
        return name

    def set_field(self, stock: Any, name: str, hint: Any) -> None:
        """Give the class this attribute of the client's own class, as optional."""
        raise NotImplementedError

    def relax(self, stock: Any, name: str) -> None:
        """Make an attribute optional, unless the client's own class requires it too."""
        raise NotImplementedError

    def finish_adoption(self, stock: Any) -> None:
        """Is called once the class has all that the client's own has."""

    def adapt(self, codec: Codec, hint: Any) -> Codec:
        if isinstance(codec, Time):
            return ClientTime(codec.is_micro, self.utc())
        is_stock = codec is ANY and hasattr(hint, "attribute_map")
        return StockModel(hint) if is_stock else codec

    def take(self, value: Any, policy: Policy) -> Any:
        # Without install(), a framework such as kopf fills in the client's own classes.
        is_namesake = type(value).__name__ == self.model.__name__
        if is_namesake and hasattr(value, "attribute_map"):
            return value
        # A CRD spells out each type anew, such as a Condition, so any model may fit it.
        if hasattr(value, "attribute_map") and not self.fits(value) and self.is_custom:
            value = to_json(value)
        return super().take(value, policy)

    @cached_property
    def is_custom(self) -> bool:
        """Whether the class comes from a CRD."""
        return is_custom(self.model)

    def describe(self) -> Description:
        # Only custom resources have free-form values that a patch would merge.
        self.remembers_nulls = self.is_custom
        return super().describe()

    def remember_nulls(self, model: Any, data: Mapping[str, Any]) -> None:
        stored = {}
        for key, value in data.items():
            field = self.fields.get(key)
            # A field's own null is marked already, and a model has its own memory.
            if field and (
                value is None or not self.is_custom or layout_of(field.codec)
            ):
                continue
            if holds_null(value):
                stored[key] = copy_json(value)
        if stored:
            self.keep_stored_values(model, stored)

    def without_stored_nulls(
        self, model: Any, entries: dict[str, Any]
    ) -> dict[str, Any]:
        """A model's entries as a patch may send them."""
        stored = self.stored_values(model) or {}
        method = _hooks.REQUEST.get().method
        if method == "PATCH":
            return without_stored_nulls(self, entries, stored)
        if method == "UNKNOWN" and not self.is_custom:
            # The stock client would not have had these fields at all.
            for key in stored.keys() & entries.keys():
                entries[key] = without_nones(entries[key])
                if entries[key] is None:
                    del entries[key]
        return entries

    def for_dump(
        self, given: Mapping[Any, Any], policy: Policy
    ) -> tuple[Mapping[Any, Any], Policy]:
        if policy.keeps_none:
            given = self._deleting_nothing(given)
        return super().for_dump(given, policy)

    def _deleting_nothing(self, dump: Mapping[Any, Any]) -> Mapping[Any, Any]:
        if self.is_custom:
            refuse_nulls_in_lists(self, dump)
        kept: Mapping[Any, Any] = without_free_form_nulls(self, dump)
        return kept

    def dict_entries(self, given: Mapping[Any, Any]) -> dict[str, Any]:
        request = _hooks.REQUEST.get()
        if not request.method:
            return super().dict_entries(given)
        is_dump = self.is_dump(given)
        if self.schema.endswith(".ObjectMeta") and is_stored(given):
            left_out = _BOOKKEEPING.get(request.method, ())
            given = {key: given[key] for key in given if key not in left_out}
        if request.method == "PATCH":
            if is_dump:
                given = self._deleting_nothing(given)
            request.is_respelt = request.is_respelt or self._is_respelt(given)
        request.has_dump = request.has_dump or is_dump
        if request.method in _WHOLE_OBJECT:
            given = self._for_whole_object(given, is_dump)
        else:
            given = self.safe_to_respell(given)
        if request.is_from_server and not is_dump:
            return self.respell(given, Policy("keep", is_from_server=True))
        return self.respell(given, Policy("keep" if request.has_dump else "warn"))

    def _is_respelt(self, given: Mapping[Any, Any]) -> bool:
        for key, value in given.items():
            if value is not None and key not in _FIXED and self.wire_name(key) != key:
                return True
        return False

    def _for_whole_object(
        self, given: Mapping[Any, Any], is_dump: bool
    ) -> dict[Any, Any]:
        """Like `safe_to_respell`, but nothing deletes, so free-form nulls can stay."""
        entries: dict[Any, Any] = without_unset(self, given)
        if not is_dump:
            entries |= {k: v for k, v in given.items() if self.wire_name(k) == k}
        return entries

    def is_other_kind(self, data: Mapping[str, Any]) -> bool:
        """A delete answers with the object instead of a Status, or the reverse."""
        if self.model.__name__ == "V1Status":
            return bool(data.get("kind", "Status") != "Status")
        # The package's `__init__` has its Catalog under this name.
        catalog = class_named("_models")
        named = catalog.model_of(data.get("apiVersion"), data.get("kind"))
        return named is not None and not issubclass(self.model, named)


class _KubernetesModel:
    """kopf knows a model by a base class from the client's package."""

    __module__ = "kubernetes.client.models.base"
    __slots__ = ()


class ClientModel(WireModel, _KubernetesModel):
    """The attributes and methods that the client's own models have."""

    __slots__ = ()

    openapi_types: ClassVar[dict[str, str]] = {}
    attribute_map: ClassVar[dict[str, str]] = {}
    __corrected__: ClassVar[list[str]] = []
    """The properties that an overlay changed, by wire name."""
    __strict_replies__: ClassVar[bool] = True

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        hook_clients()

    def to_dict(self, serialize: bool = False) -> dict[str, Any]:
        """Every attribute, set or not, and the unknown fields.

        With `serialize`, an attribute is under its wire name.
        """
        layout = self.__layout__
        # Without these, a replace with the dict would erase what the class lacks.
        unknown = getattr(self, "model_extra", None) or {}
        values = {}
        for name in self.openapi_types:
            value = getattr(self, name, None)
            if serialize or name in unknown:
                values[self.attribute_map.get(name, name)] = value
            elif value is None:
                values[name] = None
            else:
                values[layout.dump_key(self, name)] = value
        values.update(unknown)
        utc = layout.utc()
        return {key: _as_plain(value, serialize, utc) for key, value in values.items()}

    def to_str(self) -> str:
        return pprint.pformat(self.to_dict())

    def __repr__(self) -> str:
        return self.to_str()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ClientModel) or other.__schema__ != self.__schema__:
            return False
        return self.to_dict() == other.to_dict()


def _as_plain(value: Any, serialize: bool, utc: tzinfo | None) -> Any:
    if isinstance(value, list):
        return [_as_plain(item, serialize, utc) for item in value]
    if isinstance(value, dict):
        return {key: _as_plain(item, serialize, utc) for key, item in value.items()}
    if isinstance(value, Timestamp):
        return _plain_time(value, utc)
    if type(value) is datetime and value.tzinfo is _times.SPELT_OUT_UTC:
        return value.replace(tzinfo=utc)
    if (to_dict := getattr(value, "to_dict", None)) is None:
        return value
    if serialize:
        # The `to_dict` of a program's own class may take no argument.
        with suppress(TypeError):
            return to_dict(serialize=True)
    return to_dict()


def _plain_time(moment: Timestamp, utc: tzinfo | None) -> datetime:
    is_utc = moment.utcoffset() == timedelta(0)
    return moment.plain().replace(tzinfo=utc if is_utc else moment.tzinfo)
