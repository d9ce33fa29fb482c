"""How each type of value is read from the wire, taken from a program, and written."""

from __future__ import annotations

import marshal
from collections.abc import Mapping
from copy import deepcopy
from datetime import date, datetime
from enum import Enum
from functools import cached_property
from typing import Any, Literal, NamedTuple

from . import _times
from ._errors import ModelError, wrong_type

SCALARS = frozenset({str, int, float, bool, type(None)})


class _Null(Enum):
    NULL = "null"

    def __repr__(self) -> str:
        return "NULL"


NULL: Any = _Null.NULL
"""Give a field this to send a null. None leaves the field out."""


class Policy(NamedTuple):
    """How to take the dicts that a program gives."""

    unknown_keys: Literal["refuse", "warn", "keep"] = "refuse"
    keeps_none: bool = False


class Codec:
    """Any JSON value. The other codecs narrow this one."""

    wanted = "a JSON value"
    nullable = True
    untouched: type | None = None
    """Values of exactly this type are read as they are."""

    @cached_property
    def eager(self) -> Codec:
        """The codec that reads at once, where this one may put it off."""
        return self

    def fits(self, value: Any) -> bool:
        """Whether a value is of the right type, without a look inside it."""
        return True

    def surely_reads(self, value: Any) -> bool:
        """A quick test that builds nothing. If it fails, only `read` can tell."""
        return self is ANY

    def read(self, value: Any, strict: bool) -> Any:
        if strict and not self.fits(value):
            raise wrong_type(value, self.wanted)
        return copy_json(value)

    def take(self, value: Any, policy: Policy) -> Any:
        if not self.fits(value):
            raise wrong_type(value, self.wanted)
        return value

    def take_item(self, value: Any, policy: Policy) -> Any:
        is_null = value is None or value is NULL
        return None if is_null and self.nullable else self.take(value, policy)

    def write(self, value: Any) -> Any:
        return to_json(value)


ANY = Codec()


class Scalar(Codec):
    nullable = False

    def __init__(self, kind: type, wanted: str) -> None:
        self.kind = self.untouched = kind
        self.wanted = wanted

    def fits(self, value: Any) -> bool:
        if isinstance(value, bool):
            return self.kind is bool
        if self.kind is int and isinstance(value, float):
            return value.is_integer()
        return isinstance(value, (int, float) if self.kind is float else self.kind)


class OneOfValues(Codec):
    """An enum. It binds programs, and never a reply."""

    nullable = False

    def __init__(self, values: tuple[Any, ...], scalars: list[Scalar]) -> None:
        self.values = values
        self.scalars = scalars
        self.wanted = " or ".join(scalar.wanted for scalar in scalars)
        self.untouched = scalars[0].kind

    def fits(self, value: Any) -> bool:
        return any(scalar.fits(value) for scalar in self.scalars)

    def take(self, value: Any, policy: Policy) -> Any:
        value = value.value if isinstance(value, Enum) else value
        if not self.fits(value) or value not in self.values:
            allowed = ", ".join(map(repr, self.values))
            raise ModelError(f"{value!r:.80} is not one of {allowed}", edit="enum")
        return value


class Time(Codec):
    wanted = "a timestamp"
    nullable = False

    def __init__(self, is_micro: bool) -> None:
        self.is_micro = is_micro
        self.kind = _times.MicroTimestamp if is_micro else _times.Timestamp

    def fits(self, value: Any) -> bool:
        return isinstance(value, str | datetime)

    def surely_reads(self, value: Any) -> bool:
        return type(value) is str

    def read(self, value: Any, strict: bool) -> Any:
        if isinstance(value, str):
            return _times.parse(value, self.kind) or value
        if strict:
            raise wrong_type(value, "a timestamp as a string")
        return copy_json(value)

    def take(self, value: Any, policy: Policy) -> Any:
        moment = _times.parse(value) if isinstance(value, str) else value
        if moment is None:
            raise ModelError("expected a timestamp such as 2024-01-31T12:00:00Z")
        if super().take(moment, policy).utcoffset() is None:
            raise ModelError("a datetime needs a time zone, such as timezone.utc")
        return _times.to_micro(moment) if self.is_micro else moment

    def write(self, value: Any) -> Any:
        if not isinstance(value, datetime):
            return to_json(value)
        return _times.spell(_times.to_micro(value) if self.is_micro else value)


class Day(Codec):
    wanted = "a date"
    nullable = False

    def fits(self, value: Any) -> bool:
        return isinstance(value, str | date) and not isinstance(value, datetime)

    def read(self, value: Any, strict: bool) -> Any:
        if not isinstance(value, str):
            return TEXT.read(value, strict)
        try:
            day = date.fromisoformat(value)
        except ValueError:
            return value
        return day if day.isoformat() == value else value

    def take(self, value: Any, policy: Policy) -> Any:
        day = self.read(value, True) if isinstance(value, str) else value
        if isinstance(day, str):
            raise ModelError("expected a date such as 2024-01-31")
        return super().take(day, policy)


class ListOf(Codec):
    wanted = "a list"
    nullable = False

    def __init__(self, item: Codec) -> None:
        self.item = item

    def fits(self, value: Any) -> bool:
        return isinstance(value, list | tuple)

    def surely_reads(self, value: Any) -> bool:
        if type(value) is not list:
            return False
        codec = self.item
        for item in value:
            if type(item) is not codec.untouched and not codec.surely_reads(item):
                return False
        return True

    def read(self, value: Any, strict: bool) -> Any:
        if not isinstance(value, list):
            if strict:
                raise wrong_type(value, self.wanted)
            return copy_json(value)
        codec = self.item
        untouched = codec.untouched
        items: list[Any] = []
        try:
            for item in value:
                items.append(
                    item if type(item) is untouched else codec.read(item, strict)
                )
        except ModelError as error:
            raise error.at(len(items)) from None
        return items

    def take(self, value: Any, policy: Policy) -> Any:
        items: list[Any] = []
        for item in super().take(value, policy):
            try:
                items.append(self.item.take_item(item, policy))
            except ModelError as error:
                raise error.at(len(items)) from None
        return items

    def write(self, value: Any) -> Any:
        if type(value) is not list and not self.fits(value):
            return to_json(value)
        write = self.item.write
        return [item if type(item) in SCALARS else write(item) for item in value]


class MapOf(Codec):
    """Its values may be null, which is how a merge patch deletes a key."""

    wanted = "an object"
    nullable = False

    def __init__(self, value: Codec) -> None:
        self.value = value

    def fits(self, value: Any) -> bool:
        return isinstance(value, Mapping)

    def surely_reads(self, value: Any) -> bool:
        if type(value) is not dict:
            return False
        codec = self.value
        for item in () if codec is ANY else value.values():
            if type(item) is not codec.untouched and not codec.surely_reads(item):
                return False
        return True

    def read(self, value: Any, strict: bool) -> Any:
        if type(value) is not dict and not self.fits(value):
            return super().read(value, strict)
        codec = self.value
        if codec is ANY:
            return copy_json(value)
        untouched = codec.untouched
        entries = dict(value)
        try:
            for key, item in value.items():
                if type(item) is not untouched and item is not None:
                    entries[key] = codec.read(item, strict)
        except ModelError as error:
            raise error.at(key) from None
        return entries

    def take(self, value: Any, policy: Policy) -> Any:
        entries = {}
        for key, item in super().take(value, policy).items():
            try:
                is_null = item is None or item is NULL
                entries[key] = None if is_null else self.value.take(item, policy)
            except ModelError as error:
                raise error.at(key) from None
        return entries

    def write(self, value: Any) -> Any:
        if self.value is ANY or not (type(value) is dict or self.fits(value)):
            return to_json(value)
        write = self.value.write
        return {k: v if type(v) in SCALARS else write(v) for k, v in value.items()}


TEXT = Scalar(str, "a string")


def copy_json(value: Any) -> Any:
    """A copy, so that a model and the data it was read from never change each other."""
    if type(value) in SCALARS:
        return value
    try:
        return marshal.loads(marshal.dumps(value))
    except ValueError:
        return deepcopy(value)


def to_json(value: Any) -> Any:
    """The wire form of a value that no schema describes."""
    if type(value) is dict or isinstance(value, Mapping):
        entries = dict(value)
        for key, item in value.items():
            if type(item) not in SCALARS:
                entries[key] = {} if type(item) is dict and not item else to_json(item)
        return entries
    if isinstance(value, list | tuple):
        return [item if type(item) in SCALARS else to_json(item) for item in value]
    if isinstance(value, Enum):
        return None if value is NULL else to_json(value.value)
    if isinstance(value, date):
        return _times.spell(value) if isinstance(value, datetime) else value.isoformat()
    if hasattr(value, "to_wire"):
        return value.to_wire()
    if hasattr(value, "attribute_map"):
        # One of the official Kubernetes client's own models.
        fields = {
            key: getattr(value, name) for name, key in value.attribute_map.items()
        }
        return to_json({key: item for key, item in fields.items() if item is not None})
    # By name, since importing these two would slow every start.
    return str(value) if type(value).__name__ in ("Decimal", "UUID") else value
