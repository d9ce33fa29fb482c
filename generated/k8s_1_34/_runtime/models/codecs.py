"""How each type of value is read from the wire, taken from a program, and written."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import copy
from datetime import date, datetime
from enum import Enum
from typing import Any, Literal, NamedTuple, TypeAlias

from . import times as _times
from . import values as _values
from .errors import ModelError, suggestion, wrong_type
from .json_text import parse_number
from .values import SCALARS, copy_json, copy_parsed, is_instance_of, to_json

# Templates import NULL from here, and pickles look for its class here.
NULL = _values.NULL
_Null = type(NULL)

Attempts: TypeAlias = dict[Any, Any]
"""Within a union, what each class made of each object, so that none is tried twice."""


class Reading(NamedTuple):
    """How to read the JSON that a server sends."""

    strict: bool = True
    owns_data: bool = False
    """Whether nobody else has the data, so that free-form parts need no copy."""
    attempts: Attempts | None = None


class Policy(NamedTuple):
    """How to take the values that a program gives."""

    unknown_keys: Literal["refuse", "warn", "keep"] = "refuse"
    keeps_none: bool = False
    checks_enums: bool = True
    is_partial: bool = False
    """Whether required fields may be missing."""
    is_from_server: bool = False
    """Whether the values are a server's reply, which the program may have edited."""
    attempts: Attempts | None = None


class Codec:
    """Any JSON value. The other codecs narrow this one."""

    wanted = "a JSON value"
    nullable = True
    untouched: type | None = None
    """Values of exactly this type are read as they are."""
    is_tolerant = False
    """Whether it keeps a value that does not fit."""

    def fits(self, value: Any) -> bool:
        """Whether a value is of the right type, without a look inside it."""
        return True

    def read(self, value: Any, reading: Reading) -> Any:
        """The Python value for JSON that a server sent."""
        if reading.strict and not self.fits(value):
            raise wrong_type(value, self.wanted)
        return value if reading.owns_data else copy_parsed(value)

    def take(self, value: Any, policy: Policy) -> Any:
        """The checked value for one that a program gave. Raises ModelError."""
        self.require_fit(value)
        return value if type(value) in SCALARS else copy_json(value)

    def require_fit(self, value: Any) -> None:
        if not self.fits(value):
            raise wrong_type(value, self.wanted)

    def take_item(self, value: Any, policy: Policy) -> Any:
        is_null = value is None or value is NULL
        return None if is_null and self.nullable else self.take(value, policy)

    def write(self, value: Any) -> Any:
        """The JSON for a value."""
        return to_json(value)

    def within(self, step: object) -> Codec:
        """The codec of one of a value's fields, items or entries."""
        return ANY

    def wire_name(self, key: str) -> str:
        """A key as the wire spells it."""
        return key


ANY = Codec()


class Mark:
    """Something in an annotation that changes the codec of the type before it."""

    def apply(self, codec: Codec, codec_for: Callable[[Any], Codec]) -> Codec:
        raise NotImplementedError


def once(
    codec: Codec, work: Callable[[Any, Any], Any], value: Any, how: Reading | Policy
) -> Any:
    """Within a union, do `work` once for each value, and remember the result.

    Members of a union share classes, so nested unions would otherwise take
    exponential time.
    """
    attempts = how.attempts
    if attempts is None:
        return work(value, how)
    # `attempts` is the last field of both a Reading and a Policy.
    key = (codec, id(value), how[:-1])
    if key not in attempts:
        # The value is kept too, so that no other object can get its id.
        try:
            attempts[key] = work(value, how), value
        except ModelError as error:
            attempts[key] = copy(error), value
    result = attempts[key][0]
    if isinstance(result, ModelError):
        # A copy, since each caller adds its own path to it.
        raise copy(result)
    return result


class Scalar(Codec):
    """A string, a number or a boolean."""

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


class Number(Scalar):
    """Any number. A Decimal becomes a float that keeps its digits."""

    def __init__(self) -> None:
        super().__init__(float, "a number")

    def fits(self, value: Any) -> bool:
        return super().fits(value) or is_instance_of(value, "Decimal")

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) not in SCALARS and is_instance_of(value, "Decimal"):
            return parse_number(digits_of(value))
        return super().read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        return self.read(value, Reading())


def digits_of(decimal: Any) -> str:
    """A Decimal as JSON writes it."""
    if not decimal.is_finite():
        raise ModelError("expected a finite number")
    return str(decimal)


class OneOfValues(Codec):
    """An enum. A program must give one of its values, but a reply may hold any."""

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
        if not self.fits(value) or (policy.checks_enums and value not in self.values):
            allowed = ", ".join(map(repr, self.values))
            hint = suggestion(
                value, (v for v in self.values if isinstance(v, str)), 0.8
            )
            # A near miss or another type is the program's slip, and not the spec's.
            edit = "enum" if self.fits(value) and not hint else ""
            raise ModelError(f"{value!r:.80} is not one of {allowed}{hint}", edit)
        return value


class Time(Codec):
    """A timestamp in the form of RFC 3339."""

    wanted = "a timestamp"
    nullable = False

    def __init__(self, is_micro: bool) -> None:
        self.is_micro = is_micro
        self.kind = _times.MicroTimestamp if is_micro else _times.Timestamp

    def fits(self, value: Any) -> bool:
        return isinstance(value, str | datetime)

    def read(self, value: Any, reading: Reading) -> Any:
        if isinstance(value, str):
            return _times.parse(value, self.kind) or value
        if reading.strict:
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
    """A date without a time."""

    wanted = "a date"
    nullable = False

    def fits(self, value: Any) -> bool:
        return isinstance(value, str | date) and not isinstance(value, datetime)

    def read(self, value: Any, reading: Reading) -> Any:
        if not isinstance(value, str):
            return TEXT.read(value, reading)
        try:
            day = date.fromisoformat(value)
        except ValueError:
            return value
        return day if day.isoformat() == value else value

    def take(self, value: Any, policy: Policy) -> Any:
        day = self.read(value, Reading()) if isinstance(value, str) else value
        if isinstance(day, str):
            raise ModelError("expected a date such as 2024-01-31")
        return super().take(day, policy)


class ListOf(Codec):
    """A list whose items share a codec."""

    wanted = "a list"
    nullable = False

    def __init__(self, item: Codec) -> None:
        self.item = item

    def within(self, step: object) -> Codec:
        return self.item

    def fits(self, value: Any) -> bool:
        return isinstance(value, list | tuple)

    def read(self, value: Any, reading: Reading) -> Any:
        if not isinstance(value, list):
            if reading.strict:
                raise wrong_type(value, self.wanted)
            return copy_json(value)
        codec = self.item
        untouched = codec.untouched
        items: list[Any] = []
        try:
            for item in value:
                items.append(
                    item if type(item) is untouched else codec.read(item, reading)
                )
        except ModelError as error:
            raise error.at_index(len(items)) from None
        return items

    def take(self, value: Any, policy: Policy) -> Any:
        self.require_fit(value)
        items: list[Any] = []
        for item in value:
            try:
                items.append(self.item.take_item(item, policy))
            except ModelError as error:
                raise error.at_index(len(items)) from None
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

    def within(self, step: object) -> Codec:
        return self.value

    def fits(self, value: Any) -> bool:
        return isinstance(value, Mapping)

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) is not dict and not self.fits(value):
            return super().read(value, reading)
        codec = self.value
        if codec is ANY:
            return value if reading.owns_data else copy_parsed(value)
        untouched = codec.untouched
        entries, key = dict(value), None
        try:
            for key, item in value.items():
                if type(item) is not untouched and item is not None:
                    entries[key] = codec.read(item, reading)
        except ModelError as error:
            raise error.at_key(key) from None
        return entries

    def take(self, value: Any, policy: Policy) -> Any:
        self.require_fit(value)
        entries = {}
        for key, item in value.items():
            try:
                is_null = item is None or item is NULL
                entries[key] = None if is_null else self.value.take(item, policy)
            except ModelError as error:
                raise error.at_key(key) from None
        return entries

    def write(self, value: Any) -> Any:
        if self.value is ANY or not (type(value) is dict or self.fits(value)):
            return to_json(value)
        write = self.value.write
        return {k: v if type(v) in SCALARS else write(v) for k, v in value.items()}


TEXT = Scalar(str, "a string")


class Nullable(Codec):
    """Another codec, or null."""

    def __init__(self, inner: Codec) -> None:
        self.inner = inner
        self.wanted = inner.wanted
        self.untouched = inner.untouched

    def fits(self, value: Any) -> bool:
        return self.inner.fits(value)

    def read(self, value: Any, reading: Reading) -> Any:
        return None if value is None else self.inner.read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        return self.inner.take(value, policy)

    def write(self, value: Any) -> Any:
        return self.inner.write(value)

    def within(self, step: object) -> Codec:
        return self.inner.within(step)

    def wire_name(self, key: str) -> str:
        return self.inner.wire_name(key)
