"""A payload against the shape of its schema."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from specfix.document import Json, Location, show, type_name
from specfix.errors import nearest
from specfix.evidence.finding import UNREADABLE, Finding
from specfix.evidence.samples import Sample
from specfix.spec.shapes import (
    ANYTHING,
    NULL,
    Anything,
    Choice,
    ListOf,
    MapOf,
    Record,
    Recursion,
    Scalar,
    Shape,
    is_of_type,
    members_of,
)
from specfix.spec.unions import union_of, variant_for

_TYPO_LIKENESS = 0.75


class _Spot(NamedTuple):
    """Where a value is, in the payload and in the spec."""

    location: Location = ()
    record: Record | None = None
    key: str | None = None
    within: tuple[str, ...] = ()

    def inside(self, step: str | int, part: str) -> "_Spot":
        return _Spot((*self.location, step), self.record, self.key, (*self.within, part))


def check_sample(sample: Sample, shape: Shape) -> list[Finding]:
    """Every way in which a sample does not fit a shape."""
    return list(_Checker(sample).value(sample.data, shape, _Spot()))


def objects_of(
    data: Json, shape: Shape, at: Location = ()
) -> Iterator[tuple[Location, Record, Json]]:
    """Each object in a payload that has a record, with its location."""
    fitting = [member for member in members_of(shape) if _fits(data, member)]
    match fitting:
        case [Record() as record]:
            yield at, record, data
            for key, member in record.members.items():
                if key in data:
                    yield from objects_of(data[key], member.shape, (*at, key))
        case [ListOf(inner) | MapOf(inner)]:
            for step, item in enumerate(data) if isinstance(data, list) else data.items():
                yield from objects_of(item, inner, (*at, step))


class _Checker:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.is_secret = sample.is_secret
        self.has_typos = sample.about.is_example or not sample.about.is_reply
        self.tried: dict[tuple[Shape, int], list[Finding]] = {}
        """Within a union, what each record made of each object. Its members may share records."""
        self.open_choices = 0

    def value(self, value: Json, shape: Shape, spot: _Spot) -> Iterator[Finding]:
        if isinstance(shape, Recursion):
            yield from self.once(value, shape, lambda: self.value(value, shape.target, spot))
        elif not _fits(value, shape):
            if _is_untyped(shape):
                return
            expected = " or ".join(dict.fromkeys(map(_type_word, members_of(shape))))
            yield self.finding(
                "wrong-type", spot, f"Expected {expected}, got {type_name(value)}.", value
            )
        elif isinstance(shape, Record):
            record = variant_for(shape, value)
            if record is not shape:
                # A variant need not extend its base, whose demands hold all the same.
                members = record.members
                keys = [k for k in shape.members if k not in members or not members[k].required]
                yield from self.missing(value, shape, keys, spot.location)
                for key in keys:
                    if key in members and members[key].is_lent and value.get(key) is not None:
                        at = _Spot((*spot.location, key), shape, key)
                        yield from self.value(value[key], shape.members[key].shape, at)
            yield from self.once(value, record, lambda: self.record(value, record, spot.location))
        elif isinstance(shape, Scalar):
            if shape.enum and value not in shape.enum:
                yield self.not_in_enum(value, shape.enum, spot)
        elif isinstance(shape, ListOf):
            shapes = shape.positions or (shape.item,)
            for index, item in enumerate(value):
                inner = shapes[min(index, len(shapes) - 1)]
                yield from self.value(item, inner, spot.inside(index, "items"))
        elif isinstance(shape, MapOf) and shape.value != ANYTHING and not shape.is_partial:
            for key, item in value.items():
                if item is not None:
                    yield from self.value(item, shape.value, spot.inside(key, "additional"))
        elif isinstance(shape, Choice):
            yield from self.choice(value, shape, spot)

    def once(
        self, value: Json, shape: Shape, findings: Callable[[], Iterator[Finding]]
    ) -> Iterable[Finding]:
        if not self.open_choices or not isinstance(value, dict | list):
            return findings()
        if (attempt := (shape, id(value))) not in self.tried:
            self.tried[attempt] = list(findings())
        return self.tried[attempt]

    def record(self, data: Json, record: Record, location: Location) -> Iterator[Finding]:
        for key, value in data.items():
            member = record.members.get(key)
            spot = _Spot((*location, key), record, key)
            if member is None and record.additional is None:
                yield self.unknown_property(data, record, key, spot)
            elif member and member.is_lent:
                continue
            elif value is not None and (shape := member.shape if member else record.additional):
                yield from self.value(value, shape, spot)
        yield from self.missing(data, record, record.members, location)

    def missing(
        self, data: Json, record: Record, keys: Iterable[str], location: Location
    ) -> Iterator[Finding]:
        for key in keys:
            member = record.members[key]
            if member.required and data.get(key) is None and not (member.nullable and key in data):
                message = f"Required, but {'null' if key in data else 'missing'}."
                spot = _Spot((*location, key), record, key)
                strays = tuple(each for each in data if each not in record.members)
                is_misspelt = (
                    self.has_typos and key not in data and bool(_likely_meant(key, strays))
                )
                finding = self.finding("required-missing", spot, message, None)
                yield finding._replace(is_typo=is_misspelt)

    def choice(self, value: Json, choice: Choice, spot: _Spot) -> list[Finding]:
        """The findings for the member that the value comes closest to."""
        members = [member for member in choice.members if _fits(value, member)]
        misses: Counter[Shape] = Counter()
        if isinstance(value, dict):
            records, tag, hints = _union_of(choice)
            misses.update(r for r in records for hint in hints if not hint.allows(r, value))
            members = [
                *(each for each in records if not tag or tag.allows(each, value)),
                *(each for each in members if not isinstance(each, Record)),
            ]
            if tag and not members:
                allowed = tuple(each for values in tag.values.values() for each in values)
                at_tag = _Spot((*spot.location, tag.key), key=tag.key)
                return [self.not_in_enum(value[tag.key], allowed, at_tag)]
        attempts = []
        self.open_choices += 1
        for member in sorted(members, key=misses.__getitem__):
            findings = list(self.value(value, member, spot))
            is_unreadable = any(each.id in UNREADABLE for each in findings)
            attempts.append(((is_unreadable, misses[member], len(findings)), findings))
            if not findings:
                break
        self.open_choices -= 1
        best = min(attempts, key=lambda attempt: attempt[0])[1]
        # A value may be several members at once, each of which knows some of its keys.
        fitting = [each for (is_unreadable, *_), each in attempts if not is_unreadable]
        return [
            finding
            for finding in best
            if finding.id != "unknown-property"
            or finding.location[:-1] != spot.location
            or all(any(f.location == finding.location for f in each) for each in fitting)
        ]

    def not_in_enum(self, value: Json, allowed: tuple[Json, ...], spot: _Spot) -> Finding:
        words = tuple(each for each in allowed if isinstance(each, str))
        near = _likely_meant(value, words) if self.has_typos and isinstance(value, str) else None
        shown = "The value" if self.is_secret else show(value)
        message = f"{shown} is not one of {show(allowed, 120)}."
        message += f" Did you mean {near!r}?" if near and not self.is_secret else ""
        return self.finding("not-in-enum", spot, message, value)._replace(is_typo=bool(near))

    def unknown_property(self, data: Json, record: Record, key: str, spot: _Spot) -> Finding:
        near = _likely_meant(key, tuple(record.members)) if self.has_typos else None
        if near in data and near and near.lower() != key.lower().replace("_", ""):
            # Both are there, so this is a sibling, as hostIPs is of hostIP.
            near = None
        message = f"Unknown property {key!r}." + (f" Did you mean {near!r}?" if near else "")
        return self.finding("unknown-property", spot, message, data[key])._replace(
            is_typo=bool(near)
        )

    def finding(self, finding_id: str, spot: _Spot, message: str, value: Json) -> Finding:
        location, record, key, within = spot
        return Finding(finding_id, self.sample, location, message, record, key, within, value)


_union_of = lru_cache(maxsize=1024)(union_of)


@lru_cache(maxsize=1024)
def _likely_meant(word: str, known: tuple[str, ...]) -> str | None:
    return nearest(word, known, _TYPO_LIKENESS)


def _is_untyped(shape: Shape) -> bool:
    """Whether values of other types are valid too. A union's members are taken as typed."""
    only, *others = [each for each in members_of(shape) if each != NULL] or [NULL]
    return not others and isinstance(only, Record | ListOf | MapOf) and only.is_untyped


def _fits(value: Json, shape: Shape) -> bool:
    if isinstance(shape, Recursion):
        return _fits(value, shape.target)
    if isinstance(shape, Scalar):
        return is_of_type(value, shape.type)
    if isinstance(shape, Choice):
        return any(_fits(value, member) for member in shape.members)
    return isinstance(shape, Anything) or isinstance(
        value, list if isinstance(shape, ListOf) else dict
    )


def _type_word(shape: Shape) -> str:
    if isinstance(shape, Scalar | Recursion):
        return shape.type if isinstance(shape, Scalar) else shape.name
    return "array" if isinstance(shape, ListOf) else "object"
