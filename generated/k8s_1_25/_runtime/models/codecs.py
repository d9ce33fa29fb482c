"""Codecs. Each converts and checks one type of value, with three methods.

- `read` turns JSON from a server into a Python value, and refuses as little as it can.
- `take` checks a value that a program gave, and refuses all that looks like a mistake.
- `write` turns a Python value back into JSON.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import Enum
from typing import Any, Literal, NamedTuple

from . import times
from .errors import ModelError, suggestion, wrong_type
from .values import NULL, SCALARS, copy_json, copy_parsed, to_json

_TYPO_LIKENESS = 0.8
"""How similar, from 0 to 1, a word must be to an enum's value to count as a typo."""


class Reading(NamedTuple):
    """How to read the JSON that a server sends."""

    strict: bool = True
    owns_data: bool = False
    """Whether nobody else has the data, so that free-form parts need no copy."""
    attempts: dict[Any, Any] | None = None
    """Within a union, a cache of what each class made of each object. Else None."""


class Policy(NamedTuple):
    """How to take the values that a program gives."""

    unknown_keys: Literal["refuse", "warn", "keep"] = "refuse"
    keeps_none: bool = False
    """Whether None is a null. Otherwise it leaves an optional field out."""
    checks_enums: bool = True
    is_partial: bool = False
    """Whether required fields may be missing."""
    is_from_server: bool = False
    """Whether the values are a server's reply, which the program may have edited."""
    is_trial: bool = False
    """Whether a union only tries a server's value, to see how well it fits a member.

    A trial does not fill in a missing discriminator value, and skips the slow search
    for a "did you mean".
    """
    attempts: dict[Any, Any] | None = None
    """Within a union, a cache of what each class made of each object. Else None."""

    @property
    def accepts_dumps(self) -> bool:
        """Whether a dict may be a dump: the result of a model's `to_dict()`.

        Only the Kubernetes client's models have that method, and only the code for
        that client warns of unknown keys or sends a server's reply back.
        """
        return self.unknown_keys == "warn" or self.is_from_server

    @property
    def accepts_patch_directives(self) -> bool:
        """Whether a dict may have keys such as `$patch`, of a strategic merge patch.

        A partial model is a patch. Any dict for the Kubernetes client may be one too,
        and only the code for that client warns of unknown keys.
        """
        return self.is_partial or self.unknown_keys == "warn"


class Codec:
    """Any JSON value. The other codecs narrow this one."""

    wanted = "a JSON value"
    """How an error names the type."""
    nullable = True
    untouched: type | None = None
    """Values of exactly this type are read as they are, so loops skip the call."""
    is_tolerant = False
    """Whether the codec keeps a value that does not fit, instead of raising."""

    def fits(self, value: Any) -> bool:
        """Whether a value is of the right type, without a look inside it."""
        return True

    def require_fit(self, value: Any) -> None:
        """Raise ModelError for a value of the wrong type."""
        if not self.fits(value):
            raise wrong_type(value, self.wanted)

    def read(self, value: Any, reading: Reading) -> Any:
        """Return the Python value for JSON that a server sent, or raise ModelError."""
        if reading.strict and not self.fits(value):
            raise wrong_type(value, self.wanted)
        if reading.owns_data:
            return value
        return copy_parsed(value)

    def take(self, value: Any, policy: Policy) -> Any:
        """Return the value to keep for one that a program gave, or raise ModelError."""
        self.require_fit(value)
        if type(value) in SCALARS:
            return value
        return copy_json(value)

    def take_item(self, value: Any, policy: Policy) -> Any:
        """Take an item of a list, where None is a null."""
        if (value is None or value is NULL) and self.nullable:
            return None
        return self.take(value, policy)

    def write(self, value: Any) -> Any:
        """Return the JSON for a value."""
        return to_json(value)

    def within(self, step: object) -> Codec:
        """Return the codec of one of a value's fields, items or entries."""
        return ANY

    def wire_name(self, key: str) -> str:
        """Return a key as the wire spells it."""
        return key

    def enum_values(self) -> Sequence[Any]:
        """Return the values of the enum, or an empty sequence if there is no enum."""
        return ()


ANY = Codec()


class Scalar(Codec):
    """A string, a number or a boolean."""

    nullable = False

    def __init__(self, kind: type, wanted: str) -> None:
        self.kind = kind
        self.untouched = kind
        self.wanted = wanted

    def fits(self, value: Any) -> bool:
        if isinstance(value, bool):
            return self.kind is bool
        if self.kind is int and isinstance(value, float):
            return value.is_integer()
        if self.kind is float:
            return isinstance(value, (int, float))
        return isinstance(value, self.kind)


TEXT = Scalar(str, "a string")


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

    def lists(self, value: Any) -> bool:
        """Whether the enum lists this value."""
        return self.fits(value) and value in self.values

    def enum_values(self) -> Sequence[Any]:
        return self.values

    def take(self, value: Any, policy: Policy) -> Any:
        if isinstance(value, Enum):
            value = value.value
        if self.lists(value) or (not policy.checks_enums and self.fits(value)):
            return value
        if policy.is_trial:
            raise ModelError("not in the enum")

        allowed = ", ".join(map(repr, self.values))
        words = [word for word in self.values if isinstance(word, str)]
        hint = suggestion(value, words, _TYPO_LIKENESS)
        reason = f"{value!r:.80} is not one of {allowed}{hint}"
        if hint or not self.fits(value):
            # A near miss or another type is a mistake in the program, not the spec.
            raise ModelError(reason)
        raise ModelError(reason, edit="enum")


class Time(Codec):
    """A timestamp in the form of RFC 3339. In a reply, other text stays a string."""

    wanted = "a timestamp"
    nullable = False

    def __init__(self, is_micro: bool) -> None:
        self.is_micro = is_micro
        self.kind = times.MicroTimestamp if is_micro else times.Timestamp

    def fits(self, value: Any) -> bool:
        return isinstance(value, str | datetime)

    def read(self, value: Any, reading: Reading) -> Any:
        if isinstance(value, str):
            return times.parse(value, self.kind) or value
        if reading.strict:
            raise wrong_type(value, "a timestamp as a string")
        return copy_json(value)

    def take(self, value: Any, policy: Policy) -> Any:
        moment = value
        if isinstance(value, str):
            moment = times.parse(value)
        if moment is None:
            raise ModelError("expected a timestamp such as 2024-01-31T12:00:00Z")
        self.require_fit(moment)
        if moment.utcoffset() is None:
            raise ModelError("a datetime needs a time zone, such as timezone.utc")
        if self.is_micro:
            return times.to_micro(moment)
        return moment

    def write(self, value: Any) -> Any:
        if not isinstance(value, datetime):
            return to_json(value)
        if self.is_micro:
            value = times.to_micro(value)
        return times.spell(value)


class ListOf(Codec):
    """A list whose items share a codec."""

    wanted = "a list"
    nullable = False

    def __init__(self, item: Codec) -> None:
        self.item = item

    def item_at(self, index: int) -> Codec:
        """Return the codec of the item at an index."""
        return self.item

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
                if type(item) is untouched:
                    items.append(item)
                else:
                    items.append(codec.read(item, reading))
        except ModelError as error:
            failed_index = len(items)
            raise error.at_index(failed_index) from None
        return items

    def take(self, value: Any, policy: Policy) -> Any:
        self.require_fit(value)
        items = []
        for index, item in enumerate(value):
            try:
                items.append(self.item_at(index).take_item(item, policy))
            except ModelError as error:
                raise error.at_index(index) from None
        return items

    def write(self, value: Any) -> Any:
        if type(value) is not list and not self.fits(value):
            return to_json(value)
        items = []
        for item in value:
            if type(item) in SCALARS:
                items.append(item)
            else:
                items.append(self.item.write(item))
        return items


class MapOf(Codec):
    """An object with any keys.

    Its values may be null, which is how a merge patch deletes a key.
    """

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
            return ANY.read(value, reading)

        untouched = codec.untouched
        entries = dict(value)
        for key, item in value.items():
            if type(item) is not untouched and item is not None:
                try:
                    entries[key] = codec.read(item, reading)
                except ModelError as error:
                    raise error.at_key(key) from None
        return entries

    def take(self, value: Any, policy: Policy) -> Any:
        self.require_fit(value)
        entries: dict[Any, Any] = {}
        for key, item in value.items():
            if item is None or item is NULL:
                entries[key] = None
                continue
            try:
                entries[key] = self.value.take(item, policy)
            except ModelError as error:
                raise error.at_key(key) from None
        return entries

    def write(self, value: Any) -> Any:
        is_map = type(value) is dict or self.fits(value)
        if self.value is ANY or not is_map:
            return to_json(value)
        entries = dict(value)
        for key, item in value.items():
            if type(item) not in SCALARS:
                entries[key] = self.value.write(item)
        return entries


class Nullable(Codec):
    """Another codec, or null."""

    def __init__(self, inner: Codec) -> None:
        self.inner = inner
        self.wanted = inner.wanted
        self.untouched = inner.untouched

    def fits(self, value: Any) -> bool:
        return self.inner.fits(value)

    def read(self, value: Any, reading: Reading) -> Any:
        if value is None:
            return None
        return self.inner.read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        return self.inner.take(value, policy)

    def write(self, value: Any) -> Any:
        return self.inner.write(value)

    def within(self, step: object) -> Codec:
        return self.inner.within(step)

    def wire_name(self, key: str) -> str:
        return self.inner.wire_name(key)

    def enum_values(self) -> Sequence[Any]:
        return self.inner.enum_values()
