"""The codec of a union, and how it chooses a member.

A codec reads a server's values, and takes (checks) a program's. Other terms:

- A layout is the codec of a model class.
- A tag is a property whose value tells the classes of a union apart, such as `kind`.
- A variant is a class that its parent's discriminator chooses in the parent's place,
  such as `Cat` for `Pet`.
- `attempts` is a cache of the result or error that each class gave for each object.
  Without it, nested unions would take exponential time. `attempts.once` fills it.

`specfix check` runs this code too, so it chooses the same member as a model does.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from .codecs import ANY, Codec, Nullable, Policy, Reading
from .errors import ModelError, wrong_type
from .layout import Layout
from .values import copy_json, copy_parsed, to_json


class Hinted:
    """Marks a union with a discriminator that ranks its classes but excludes none.

    With `Hinted("kind", ("cat", "Cat"), ("dog", "Dog"))`, an object whose `kind` is
    "dog" is tried as a Dog first.
    """

    def __init__(self, key: str, *classes: tuple[Any, str]) -> None:
        self.key = key
        self.values = [value for value, _ in classes]
        self.values_by_class: dict[str, list[Any]] = {}
        for value, class_name in classes:
            self.values_by_class.setdefault(class_name, []).append(value)


class Tagged(Hinted):
    """Like `Hinted`, but a class whose value differs is ruled out."""


# How well a value fits a member, the best first.
_FITS = 0
_HAS_UNKNOWN_KEYS = 1
_DOES_NOT_FIT = 2


class _Distance(NamedTuple):
    """How far an object is from a class. An earlier count outweighs all later ones."""

    wrong_enums: int
    missing_fields: int
    unknown_keys: int
    negated_enum_count: int
    """Negated, since a class is closer if the object has more of its enum fields."""


class Choice(Codec):
    """A union. A value becomes the first of its `candidates` that accepts it."""

    def __init__(self, members: list[Codec], has_null: bool) -> None:
        self.members = members
        self.has_null = has_null
        self.marks: list[Hinted] = []
        """The `Hinted` and `Tagged` objects in the union's annotation."""
        self.wanted = " or ".join(dict.fromkeys(member.wanted for member in members))

        # The types whose values `read` returns as they are.
        self._untouched_types: set[type] = set()
        for member in members:
            if member.untouched is None:
                continue
            self._untouched_types.add(member.untouched)
            if member.untouched is float:
                self._untouched_types.add(int)
            # Callers skip `read` for a value of the type `untouched`. That can be only
            # one type, and strings are the commonest.
            if self.untouched is None or member.untouched is str:
                self.untouched = member.untouched

    @cached_property
    def nullable(self) -> bool:  # type: ignore[override]
        """Whether null is allowed. It is lazy, since a union may contain itself."""
        return self.has_null or any(member.nullable for member in self.members)

    @cached_property
    def tag(self) -> Tagged | None:
        """The property that decides between the classes, if there is one."""
        for mark in self.marks:
            if isinstance(mark, Tagged):
                return mark
        return None

    @cached_property
    def layouts(self) -> list[Layout]:
        """The member classes, without those that are variants of another member.

        That member's own discriminator chooses among them.
        """
        layouts = []
        variants: set[Layout] = set()
        for member in self.members:
            if isinstance(member, Layout):
                layouts.append(member.load())
                variants.update(member.variants.values())
        bases = [layout for layout in layouts if layout not in variants]
        return bases or layouts

    @cached_property
    def others(self) -> list[Codec]:
        """The members that are not classes, such as strings and lists."""
        return [member for member in self.members if not isinstance(member, Layout)]

    @cached_property
    def _enums(self) -> dict[Layout, dict[str, Sequence[Any]]]:
        """For each class, by property, the values that enums and marks allow."""
        enums = {}
        for layout in self.layouts:
            enums[layout] = layout.enums()
            for mark in self.marks:
                values = mark.values_by_class.get(layout.model.__name__)
                if values:
                    enums[layout][mark.key] = values
        return enums

    def fits(self, value: Any) -> bool:
        return any(member.fits(value) for member in self.members)

    def enum_values(self) -> Sequence[Any]:
        values: list[Any] = []
        for member in self.members:
            if not member.enum_values():
                return ()
            values += member.enum_values()
        return values

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) in self._untouched_types or (value is None and self.nullable):
            return value
        if reading.attempts is None:
            # This is the outermost union, so it creates the cache, whose key is an
            # object's `id`. If the caller's data held one dict in two places, both
            # would get the same model. In a copy, each place has a dict of its own.
            if not reading.owns_data:
                value = copy_parsed(value)
            reading = Reading(reading.strict, owns_data=True, attempts={})

        candidates = self.candidates(value, reading.attempts)
        if not candidates and self._is_for_a_class(value):
            # The tag rules out every class, so this may be a member that a newer server
            # has added. Its data is kept in an `UnknownVariant`.
            return self.layouts[0].unknown_variant().read(value, reading)

        readers = [candidate.read for candidate in candidates]
        try:
            return self._first_success(readers, value, reading._replace(strict=True))
        except ModelError:
            if reading.strict:
                raise
            # No member fits exactly, so the likeliest one reads the value leniently.
            if candidates:
                return candidates[0].read(value, reading)
            return ANY.read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        # Only an `UnknownVariant`, which `read` made, has an empty schema name.
        if self.layouts and getattr(value, "__schema__", None) == "":
            return value
        if policy.attempts is None:
            # As in `read`, the outermost union copies the data and creates the cache.
            value = copy_json(value)
            policy = policy._replace(attempts={})
        if self._is_for_a_class(value):
            return self._take_dict(value, policy)

        takers = [member.take for member in self._fitting(value)]
        return self._first_success(takers, value, policy)

    def write(self, value: Any) -> Any:
        fitting = self._fitting(value)
        if len(fitting) == 1:
            return fitting[0].write(value)
        return to_json(value)

    def candidates(self, value: Any, attempts: dict[Any, Any] | None) -> list[Codec]:
        """Return the members that a server's value could be, the likeliest first."""
        if self._is_for_a_class(value):
            return self._candidates_for_object(value, respells=False)
        members = self._fitting(value)
        if len(members) > 1:
            members.sort(key=lambda member: _misfit_rank(member, value, attempts))
        return members

    def _is_for_a_class(self, value: Any) -> bool:
        return isinstance(value, Mapping) and bool(self.layouts)

    def _fitting(self, value: Any) -> list[Codec]:
        """Return the members whose type a value has."""
        fitting = [member for member in self.members if member.fits(value)]
        if not fitting and len(self.layouts) == 1 and not self.others:
            # The union is one class and its variants. If that class's schema has no
            # `type`, it allows values other than objects, so the class decides.
            return [self.layouts[0]]
        return fitting

    def _candidates_for_object(
        self, value: Mapping[str, Any], respells: bool
    ) -> list[Codec]:
        """Return the classes that the tag allows, the closest first, and the maps.

        With `respells`, snake_case keys are first turned into wire names. That is for
        a program's dict.
        """
        distances = {}
        for layout in self.layouts:
            entries = layout.respell(value) if respells else value
            if self._tag_allows(layout, entries):
                distances[layout] = self._distance(layout, entries)
        classes = sorted(distances, key=distances.__getitem__)
        maps = [member for member in self.others if member.fits(value)]

        if classes and value and distances[classes[0]].unknown_keys == len(value):
            # Even the closest class knows none of the keys.
            return [*maps, *classes]
        return [*classes, *maps]

    def _tag_allows(self, layout: Layout, entries: Mapping[str, Any]) -> bool:
        """An object without the tag, or with a null in it, can be any class."""
        if self.tag is None or entries.get(self.tag.key) is None:
            return True
        allowed = self._enums[layout].get(self.tag.key)
        # A class that has no values for the tag allows any.
        return allowed is None or entries[self.tag.key] in allowed

    def _distance(self, layout: Layout, entries: Mapping[str, Any]) -> _Distance:
        enum_count = 0
        wrong_enums = 0
        for key, allowed in self._enums[layout].items():
            if entries.get(key) is not None:
                enum_count += 1
                if entries[key] not in allowed:
                    wrong_enums += 1

        missing_fields = len(layout.required.keys() - entries.keys())
        unknown_keys = len(entries) - len(entries.keys() & layout.fields.keys())
        return _Distance(wrong_enums, missing_fields, unknown_keys, -enum_count)

    def _first_success(
        self,
        converters: Sequence[Callable[[Any, Any], Any]],
        value: Any,
        options: Reading | Policy,
    ) -> Any:
        """Return the first result. If all fail, raise the likeliest member's error."""
        errors = []
        for convert in converters:
            try:
                return convert(value, options)
            except ModelError as error:
                errors.append(error)
        if errors:
            raise errors[0]
        raise wrong_type(value, self.wanted)

    def _take_dict(self, given: Mapping[str, Any], policy: Policy) -> Any:
        """Take a program's dict, where at least one member is a class."""
        candidates = self._candidates_for_object(given, respells=True)
        if not candidates and self.tag:
            allowed = ", ".join(map(repr, self.tag.values))
            raise ModelError(f"`{self.tag.key}` is not one of {allowed}")

        if self._spans_classes(given):
            # `anyOf` allows several at once. The best class keeps the others' keys.
            for layout in self.layouts:
                given = layout.respell(given)
            policy = policy._replace(unknown_keys="keep")

        takers = [candidate.take for candidate in candidates]
        model = self._first_success(takers, given, policy)

        # A class fills in its own tag if the dict has none. If the dict fits several
        # members, that tag would be a guess, so it is removed again.
        filled_in = _tags_filled_in(model, given, policy)
        if filled_in and len(candidates) > 1:
            fitting = [codec for codec in candidates if _takes(codec, given, policy)]
            if len(fitting) > 1:
                _remove_tags(model, filled_in)
        return model

    def _spans_classes(self, given: Mapping[str, Any]) -> bool:
        """Whether a dict has no tag, and its keys come from several classes.

        That is, no single class knows every key, but each key is known to some class.
        """
        if self.tag and self.layouts[0].respell(given).get(self.tag.key) is not None:
            return False

        known_to_any: set[str] = set()
        for layout in self.layouts:
            known = {key for key in given if layout.field_for(key)}
            if len(known) == len(given):
                return False
            known_to_any |= known
        return len(known_to_any) == len(given)


def union_codec(members: list[Codec], has_null: bool) -> Codec:
    """Return the simplest codec for a value of any of the members, or perhaps null."""
    if ANY in members:
        return ANY
    if len(members) > 1:
        return Choice(members, has_null)
    if has_null:
        return Nullable(members[0])
    return members[0]


def _misfit_rank(member: Codec, value: Any, attempts: dict[Any, Any] | None) -> int:
    """Return how well a value fits a member. A lower rank is a better fit.

    Reading accepts too much to tell `list[Cat]` from `list[Dog]`, so this asks whether
    a program could have set the value.
    """
    exact = Policy("refuse", keeps_none=True, is_trial=True, attempts=attempts)
    if _takes(member, value, exact):
        return _FITS
    if _takes(member, value, exact._replace(unknown_keys="keep")):
        return _HAS_UNKNOWN_KEYS
    return _DOES_NOT_FIT


def _takes(codec: Codec, value: Any, policy: Policy) -> bool:
    try:
        codec.take(value, policy)
    except ModelError:
        return False
    return True


def _tags_filled_in(model: Any, given: Mapping[str, Any], policy: Policy) -> list[str]:
    """Return the tags that a model has from its class, and not from the dict."""
    # `__tags__` has the tags that a class fills in, such as {"kind": "cat"}.
    tags = getattr(model, "__tags__", None)
    if not tags or policy.is_trial:
        return []

    entries = model.__layout__.respell(given)
    filled_in = []
    for key in tags:
        # With `keeps_none`, a None counts as a given value: it is an explicit null.
        is_given = key in entries and (entries[key] is not None or policy.keeps_none)
        if not is_given:
            filled_in.append(key)
    return filled_in


def _remove_tags(model: Any, keys: list[str]) -> None:
    """Unset a model's tags. A required tag raises, since the program must give it."""
    layout = model.__layout__
    for key in keys:
        field = layout.fields[key]
        if field.required:
            reason = f"`{field.name}` must say which member of the union this is"
            raise ModelError(reason).at(key, layout.schema)
        setattr(model, field.name, None)
