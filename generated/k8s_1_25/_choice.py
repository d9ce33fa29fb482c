"""The codec of a union, and how it picks a member."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from ._codecs import ANY, Codec, Policy, Scalar, to_json
from ._errors import ModelError, wrong_type
from ._layout import Layout


class Choice(Codec):
    def __init__(self, members: list[Codec], nullable: bool) -> None:
        self.members = members
        self.nullable = nullable
        self.wanted = " or ".join(dict.fromkeys(member.wanted for member in members))
        kinds = [member.untouched for member in members if member.untouched]
        self.untouched = str if str in kinds else next(iter(kinds), None)
        self._scalars = {*kinds, *([int] if float in kinds else [])}

    def fits(self, value: Any) -> bool:
        return any(member.fits(value) for member in self.members)

    def surely_reads(self, value: Any) -> bool:
        return type(value) in self._scalars

    def read(self, value: Any, strict: bool) -> Any:
        if type(value) in self._scalars:
            return value
        if value is None and self.nullable:
            return None
        candidates = self._candidates(value)
        if not candidates and isinstance(value, Mapping) and self._layouts:
            # A newer server's variant. Its data is kept, as an unknown enum value is.
            return self._layouts[0].model._without_schema(value)
        try:
            return self._first(candidates, value, lambda each: each.read(value, True))
        except ModelError:
            if strict:
                raise
            return (candidates[0] if candidates else ANY).read(value, False)

    def take(self, value: Any, policy: Policy) -> Any:
        if self._layouts and getattr(value, "__schema__", None) == "":
            return value
        candidates = self._candidates(value, respell=True)
        if not candidates and isinstance(value, Mapping) and self._layouts:
            key = self._tag_keys[0]
            tags = ", ".join(repr(t) for pins in self._pins for t in pins[key])
            raise ModelError(f"`{key}` is not one of {tags}")
        return self._first(candidates, value, lambda each: each.take(value, policy))

    def write(self, value: Any) -> Any:
        fitting = [member for member in self.members if member.fits(value)]
        is_clear = len(fitting) == 1 and not isinstance(fitting[0], Scalar)
        return fitting[0].write(value) if is_clear else to_json(value)

    @cached_property
    def _layouts(self) -> list[Layout]:
        """The classes, less those that another's discriminator chooses."""
        layouts = [each.load() for each in self.members if isinstance(each, Layout)]
        chosen = {variant for each in layouts for variant in each.variants.values()}
        return [each for each in layouts if each not in chosen] or layouts

    @cached_property
    def _pins(self) -> list[dict[str, Sequence[Any]]]:
        return [layout.pins() for layout in self._layouts]

    @cached_property
    def _tag_keys(self) -> list[str]:
        """The properties whose value tells the classes apart."""
        first, *others = self._pins
        return [
            key
            for key, values in first.items()
            if all(key in pins for pins in others)
            and any(set(values).isdisjoint(pins[key]) for pins in others)
        ]

    def _candidates(self, value: Any, respell: bool = False) -> list[Codec]:
        """The members that a value could be, the likeliest first."""
        fitting = [member for member in self.members if member.fits(value)]
        if not isinstance(value, Mapping) or not self._layouts:
            return fitting
        ranked = []
        for layout, pins in zip(self._layouts, self._pins, strict=True):
            entries = layout.respell(value) if respell else value
            given = [key for key in pins if entries.get(key) is not None]
            misses = [key for key in given if entries[key] not in pins[key]]
            if not self._tag_keys or self._tag_keys[0] not in misses:
                lacking = sum(key not in entries for key in layout.required)
                unknown = sum(key not in layout.fields for key in entries)
                ranked.append(((len(misses), lacking, unknown, -len(given)), layout))
        ranked.sort(key=lambda entry: entry[0])
        maps = [member for member in fitting if not isinstance(member, Layout)]
        classes = [layout for _, layout in ranked]
        knows_none = ranked and value and ranked[0][0][2] == len(value)
        return [*maps, *classes] if knows_none else [*classes, *maps]

    def _first(
        self, candidates: list[Codec], value: Any, attempt: Callable[[Codec], Any]
    ) -> Any:
        errors = []
        for candidate in candidates:
            try:
                return attempt(candidate)
            except ModelError as error:
                errors.append(error)
        raise errors[0] if errors else wrong_type(value, self.wanted)


class Nullable(Codec):
    """Another codec, or null."""

    def __init__(self, inner: Codec) -> None:
        self.inner = inner
        self.wanted = inner.wanted
        self.untouched = inner.untouched

    def fits(self, value: Any) -> bool:
        return self.inner.fits(value)

    def read(self, value: Any, strict: bool) -> Any:
        return None if value is None else self.inner.read(value, strict)

    def take(self, value: Any, policy: Policy) -> Any:
        return self.inner.take(value, policy)

    def write(self, value: Any) -> Any:
        return self.inner.write(value)
