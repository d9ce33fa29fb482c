"""What the official Kubernetes client expects of a model, in every version."""

from __future__ import annotations

import pprint
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from datetime import datetime, timedelta, tzinfo
from functools import cache, cached_property
from typing import Any, ClassVar

from . import _hooks, _times
from ._base import AnnotatedLayout, WireModel
from ._codecs import ANY, Codec, Policy, Reading, Time
from ._hints import class_named
from ._kinds import is_custom
from ._stock import StockModel
from ._times import Timestamp
from ._values import to_json

_BOOKKEEPING = ("resource_version", "managed_fields", "owner_references")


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

    def safe_to_respell(self, given: Mapping[Any, Any]) -> dict[Any, Any]:
        """Also drops the server's bookkeeping, except for a replace.

        It comes from `to_dict()` of a stored object. Under its wire names it would make
        a create fail, tie a copy to the original's owner, or make a patch conflict.
        """
        is_stored = self.schema.endswith(".ObjectMeta") and any(
            given.get(name) for name in ("creation_timestamp", "managed_fields")
        )
        if is_stored and _hooks.REQUEST.get().method in ("POST", "PATCH"):
            given = {k: v for k, v in given.items() if k not in _BOOKKEEPING}
        return super().safe_to_respell(given)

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
        _hooks.hook_surrounding_client()

    def to_dict(self, serialize: bool = False) -> dict[str, Any]:
        """Every attribute, set or not. With `serialize`, under its wire name."""
        keys, utc = self.attribute_map if serialize else {}, self.__layout__.utc()
        values = {keys.get(n, n): getattr(self, n, None) for n in self.openapi_types}
        # In a CRD's open object, the other properties are content like any field.
        if self.__layout__.load().additional:
            values |= getattr(self, "model_extra", None) or {}
        return {key: _as_plain(each, serialize, utc) for key, each in values.items()}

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
