"""A payload against the shape of its schema."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from specfix.check.effort import Effort
from specfix.check.finding import UNREADABLE, Finding
from specfix.check.masks import MASKED, count_masked
from specfix.check.privacy import could_be_listed
from specfix.check.samples import Sample
from specfix.document import Json, Location, show, type_name
from specfix.errors import nearest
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
_MEMBERS_PER_STEP = 10
_MAX_SHOWN_VALUES = 60


class _Spot(NamedTuple):
    """Where a value is, in the payload and in the spec."""

    location: Location = ()
    record: Record | None = None
    key: str | None = None
    within: tuple[str, ...] = ()

    def inside(self, step: str | int, part: str) -> "_Spot":
        return _Spot((*self.location, step), self.record, self.key, (*self.within, part))


class _Hint(NamedTuple):
    meant: str | None
    is_typo: bool


_NO_TYPO = _Hint(None, is_typo=False)


def check_sample(sample: Sample, shape: Shape, effort: Effort | None = None) -> list[Finding]:
    """Every way in which a sample does not fit a shape. Raises if that takes too many steps."""
    effort = effort or Effort()
    effort.begin(sample.document)
    return list(_Checker(sample, effort).value(sample.data, shape, _Spot()))


def may_be_data(sample: Sample, value: Json, listed: Sequence[Json]) -> bool:
    """Whether a value that an enum lacks must stay out of reports and overlays."""
    if sample.is_secret or isinstance(value, dict | list):
        return True
    # An example is in the spec already.
    return not sample.about.is_example and not could_be_listed(value, listed)


def show_enum(values: Sequence[Json]) -> str:
    """The start of an enum, as a message quotes it."""
    return show(values[:_MAX_SHOWN_VALUES], 120)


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
    def __init__(self, sample: Sample, effort: Effort) -> None:
        self.sample = sample
        self.effort = effort
        self.has_typos = sample.about.is_example or not sample.about.is_reply
        self.tried: dict[tuple[Shape, int], list[Finding]] = {}
        """Within a union, what each record made of each object. Its members may share records."""
        self.open_choices = 0

    def value(self, value: Json, shape: Shape, spot: _Spot) -> Iterator[Finding]:
        if value == MASKED:
            return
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
                # With a masked tag, the object may be a variant that has this property.
                if not record.variants or data.get(record.discriminator) != MASKED:
                    yield self.unknown_property(data, record, key, spot)
            elif member and member.is_lent:
                continue
            elif value is not None and (shape := member.shape if member else record.additional):
                yield from self.value(value, shape, spot)
        yield from self.missing(data, record, _required_keys(record), location)

    def missing(
        self, data: Json, record: Record, keys: Iterable[str], location: Location
    ) -> Iterator[Finding]:
        strays = None
        for key in keys:
            member = record.members[key]
            if member.required and data.get(key) is None and not (member.nullable and key in data):
                message = f"Required, but {'null' if key in data else 'missing'}."
                spot = _Spot((*location, key), record, key)
                if strays is None:
                    strays = tuple(name for name in data if name not in record.members)
                is_misspelt = key not in data and self.hint(key, strays).is_typo
                finding = self.finding("required-missing", spot, message, None)
                yield finding._replace(is_typo=is_misspelt)

    def choice(self, value: Json, choice: Choice, spot: _Spot) -> list[Finding]:
        """The findings for the member that the value comes closest to."""
        members = [member for member in choice.members if _fits(value, member)]
        self.effort.spend(len(choice.members) // _MEMBERS_PER_STEP)
        misses: Counter[Shape] = Counter()
        if isinstance(value, dict):
            records, tag, hints = _union_of(choice)
            if tag and value.get(tag.key) == MASKED:
                tag = None
            hints = [hint for hint in hints if value.get(hint.key) != MASKED]
            misses.update(r for r in records for hint in hints if not hint.allows(r, value))
            members = [
                *(each for each in records if not tag or tag.allows(each, value)),
                *(each for each in members if not isinstance(each, Record)),
            ]
            if tag and not members:
                allowed = tuple(each for values in tag.values.values() for each in values)
                at_tag = _Spot((*spot.location, tag.key), key=tag.key)
                return [self.not_in_enum(value[tag.key], allowed, at_tag)]
        attempts: list[tuple[tuple[bool, int, int], list[Finding]]] = []
        self.open_choices += 1
        for member in sorted(members, key=misses.__getitem__):
            findings = list(self.value(value, member, spot))
            if attempts:
                self.effort.spend(1 + len(findings) // 10)
            is_unreadable = any(each.id in UNREADABLE for each in findings)
            attempts.append(((is_unreadable, misses[member], len(findings)), findings))
            if not findings:
                break
        self.open_choices -= 1
        best = min(attempts, key=lambda attempt: attempt[0])[1]
        if best and len(attempts) > 1 and count_masked(value):
            # A masked value might tell which member this is. Only what they all find is sure.
            for _, findings in attempts:
                faults = {(found.id, found.location) for found in findings}
                best = [found for found in best if (found.id, found.location) in faults]
        # A value may be several members at once, each of which knows some of its keys.
        for (is_unreadable, _, _), findings in attempts:
            if not is_unreadable:
                best = _without_known_keys(best, findings, spot.location)
        return best

    def not_in_enum(self, value: Json, allowed: tuple[Json, ...], spot: _Spot) -> Finding:
        hint = self.hint(value, allowed) if isinstance(value, str) else _NO_TYPO
        is_data = may_be_data(self.sample, value, allowed)
        message = f"{'The value' if is_data else show(value)} is not one of {show_enum(allowed)}."
        if hint.meant and not self.sample.is_secret:
            message += f" Did you mean {hint.meant!r}?"
        finding = self.finding("not-in-enum", spot, message, value)
        return finding._replace(is_typo=hint.is_typo, is_data=is_data)

    def unknown_property(self, data: Json, record: Record, key: str, spot: _Spot) -> Finding:
        hint = self.hint(key, record.members)
        near = hint.meant
        if near and near in data and near.lower() != key.lower().replace("_", ""):
            # Both are there, so this is a sibling, as hostIPs is of hostIP.
            hint = _NO_TYPO
        message = f"Unknown property {key!r}."
        if hint.meant:
            message += f" Did you mean {hint.meant!r}?"
        finding = self.finding("unknown-property", spot, message, data[key])
        return finding._replace(is_typo=hint.is_typo)

    def hint(self, word: str, known: Collection[Json]) -> _Hint:
        if not self.has_typos or not known:
            return _NO_TYPO
        if not self.effort.may_hint(len(known)):
            # What might be a typo must not get into the spec.
            return _Hint(None, is_typo=True)
        meant = _likely_meant(word, known)
        return _Hint(meant, is_typo=meant is not None)

    def finding(self, finding_id: str, spot: _Spot, message: str, value: Json) -> Finding:
        self.effort.spend(1 + len(spot.location) // 20)
        location, record, key, within = spot
        return Finding(finding_id, self.sample, location, message, record, key, within, value)


_union_of = lru_cache(maxsize=1024)(union_of)


@lru_cache(maxsize=1024)
def _required_keys(record: Record) -> list[str]:
    return [key for key, member in record.members.items() if member.required]


def _likely_meant(word: str, known: Collection[Json]) -> str | None:
    return nearest(word, [name for name in known if isinstance(name, str)], _TYPO_LIKENESS)


def _without_known_keys(
    findings: list[Finding], of_other_member: list[Finding], at: Location
) -> list[Finding]:
    """Without the unknown properties of the object `at` that another member takes."""
    if findings is of_other_member:
        return findings
    refused = {finding.location for finding in of_other_member}
    kept = []
    for finding in findings:
        is_own_key = finding.id == "unknown-property" and finding.location[:-1] == at
        if not is_own_key or finding.location in refused:
            kept.append(finding)
    return kept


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
