"""The codec of a union, and how it picks a member."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from .codecs import ANY, Attempts, Codec, Mark, Policy, Reading, Scalar
from .errors import ModelError, wrong_type
from .layout import Layout
from .values import copy_json, copy_parsed, to_json


class Hinted:
    """Marks a union with a discriminator: each value of `key`, and its class.

    A class whose value matches is tried first.
    """

    def __init__(self, key: str, *classes: tuple[Any, str]) -> None:
        self.key = key
        self.classes = classes

    def values_for(self, name: str) -> list[Any]:
        return [value for value, chosen in self.classes if chosen == name]


class Tagged(Hinted):
    """Marks the property that decides. A class whose value differs is ruled out."""


class Choice(Codec):
    """A union. A tag rules members out, and the best fit of the rest wins."""

    def __init__(self, members: list[Codec], nullable: bool) -> None:
        self.members = members
        self.nullable = nullable
        self.marks: list[Hinted] = []
        self.wanted = " or ".join(dict.fromkeys(member.wanted for member in members))
        kinds = [member.untouched for member in members if member.untouched]
        self.untouched = str if str in kinds else next(iter(kinds), None)
        self._scalars = {*kinds, *([int] if float in kinds else [])}

    def fits(self, value: Any) -> bool:
        return any(member.fits(value) for member in self.members)

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) in self._scalars or (value is None and self.nullable):
            return value
        if reading.attempts is None:
            # Attempts are remembered by id, so one object must not appear twice.
            value = value if reading.owns_data else copy_parsed(value)
            reading = Reading(reading.strict, owns_data=True, attempts={})
        candidates = self._candidates(value)
        if len(candidates) > 1 and not (isinstance(value, Mapping) and self._layouts):
            candidates.sort(key=partial(_misfit, value, reading.attempts))
        if not candidates and isinstance(value, Mapping) and self._layouts:
            # A newer server's variant. Its data is kept, as an unknown enum value is.
            return self._layouts[0].unknown_variant().read(value, reading)
        strictly = reading._replace(strict=True)
        try:
            return self._first(candidates, value, lambda c: c.read(value, strictly))
        except ModelError:
            if reading.strict:
                raise
            return (candidates[0] if candidates else ANY).read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        if self._layouts and getattr(value, "__schema__", None) == "":
            # Only an `UnknownVariant`, which `read` made, has no schema.
            return value
        if policy.attempts is None:
            value, policy = copy_json(value), policy._replace(attempts={})
        candidates = self._candidates(value, respell=True)
        if not candidates and isinstance(value, Mapping) and self._tag:
            allowed = ", ".join(repr(each) for each, _ in self._tag.classes)
            raise ModelError(f"`{self._tag.key}` is not one of {allowed}")
        if isinstance(value, Mapping) and self._spans_classes(value):
            # `anyOf` allows several at once. The best class keeps the others' keys.
            for layout in self._layouts:
                value = layout.respell(value)
            policy = policy._replace(unknown_keys="keep")
        taken = self._first(candidates, value, lambda each: each.take(value, policy))
        if len(candidates) > 1 and isinstance(value, Mapping):
            self._guess_no_tag(taken, value, candidates, policy)
        return taken

    def _guess_no_tag(
        self, model: Any, given: Mapping[str, Any], members: list[Codec], policy: Policy
    ) -> None:
        """A dict that fits several members does not get the tag of the first."""
        tags = getattr(model, "__tags__", None)
        if not tags:
            return
        layout = model.__layout__
        entries = layout.respell(given)
        filled_in = [key for key in tags if entries.get(key) is None]
        if policy.keeps_none:
            filled_in = [key for key in filled_in if key not in entries]
        if not filled_in:
            return
        fitting = [member for member in members if _takes(member, given, policy)]
        if len(fitting) == 1:
            return
        for key in filled_in:
            field = layout.fields[key]
            if field.required:
                reason = f"`{field.name}` must say which member of the union this is"
                raise ModelError(reason).at(key, layout.schema)
            setattr(model, field.name, None)

    def write(self, value: Any) -> Any:
        fitting = [member for member in self.members if member.fits(value)]
        is_clear = len(fitting) == 1 and (
            isinstance(fitting[0], Mark) or not isinstance(fitting[0], Scalar)
        )
        return fitting[0].write(value) if is_clear else to_json(value)

    @cached_property
    def _layouts(self) -> list[Layout]:
        """The classes, less those that another's discriminator chooses."""
        layouts = [each.load() for each in self.members if isinstance(each, Layout)]
        chosen = {variant for each in layouts for variant in each.variants.values()}
        return [each for each in layouts if each not in chosen] or layouts

    @cached_property
    def _tag(self) -> Tagged | None:
        return next((mark for mark in self.marks if isinstance(mark, Tagged)), None)

    @cached_property
    def _expected(self) -> list[dict[str, Sequence[Any]]]:
        """For each class, by property, the values that enums and marks allow."""
        expected = [layout.enums() for layout in self._layouts]
        for mark in self.marks:
            for layout, own in zip(self._layouts, expected, strict=True):
                if values := mark.values_for(layout.model.__name__):
                    own[mark.key] = values
        return expected

    def _spans_classes(self, value: Mapping[str, Any]) -> bool:
        """Whether no tag decides, and only several classes together have every key."""
        if self._tag and self._layouts[0].respell(value).get(self._tag.key) is not None:
            return False
        known = [{k for k in value if each.field_for(k)} for each in self._layouts]
        if not known or max(map(len, known)) == len(value):
            return False
        return len(set().union(*known)) == len(value)

    def _candidates(self, value: Any, respell: bool = False) -> list[Codec]:
        """The members that a value could be, the likeliest first."""
        fitting = [member for member in self.members if member.fits(value)]
        if not isinstance(value, Mapping) or not self._layouts:
            return fitting
        ranked = []
        for layout, expected in zip(self._layouts, self._expected, strict=True):
            entries = layout.respell(value) if respell else value
            given = [key for key in expected if entries.get(key) is not None]
            misses = [key for key in given if entries[key] not in expected[key]]
            if not self._tag or self._tag.key not in misses:
                lacking = sum(key not in entries for key in layout.required)
                unknown = sum(key not in layout.fields for key in entries)
                ranked.append(((len(misses), lacking, unknown, -len(given)), layout))
        ranked.sort(key=lambda entry: entry[0])
        maps = [member for member in fitting if not isinstance(member, Layout)]
        classes = [layout for _, layout in ranked]
        # Whether every key is unknown even to the best class.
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


def _misfit(value: Any, attempts: Attempts | None, codec: Codec) -> int:
    """How badly a value fits a member, from 0 to 2.

    Reading accepts too much to tell members apart, so this asks whether a program could
    have set the value.
    """
    exact = Policy("refuse", keeps_none=True, attempts=attempts)
    for rank, policy in enumerate((exact, exact._replace(unknown_keys="keep"))):
        if _takes(codec, value, policy):
            return rank
    return 2


def _takes(codec: Codec, value: Any, policy: Policy) -> bool:
    try:
        codec.take(value, policy)
    except ModelError:
        return False
    return True
