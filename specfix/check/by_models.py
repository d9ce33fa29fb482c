"""Every place where a payload does not fit the models.

A model stops at its first fault, and silently keeps unknown keys and enum values. So this module
walks through the payload itself, but it asks the models' own codecs for each verdict: whether a
value is read, what is required, which variant a tag names, and in which order a union tries its
members.

Among the codecs, a `RecordLayout` reads an object, a `Choice` a union, and `OneOfValues` an enum.
`Again` is a recursive reference, and `Tolerant` excuses some values that its inner codec refuses.
A codec `fits` a value of the right type, whatever is inside it.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from specfix.check.effort import Effort
from specfix.check.finding import UNREADABLE, Finding
from specfix.check.masks import MASKED, count_masked
from specfix.check.model_codecs import CountedAttempts, RecordLayout, codec_of, type_names
from specfix.check.privacy import could_be_listed
from specfix.check.samples import Sample
from specfix.document import Json, Location, show, type_name
from specfix.errors import nearest
from specfix.runtime.models.choice import Choice
from specfix.runtime.models.codecs import (
    ANY,
    Codec,
    ListOf,
    MapOf,
    Nullable,
    OneOfValues,
    Reading,
    Scalar,
)
from specfix.runtime.models.errors import ModelError
from specfix.runtime.models.fields import FieldSpec
from specfix.runtime.models.marks import Again, Tolerant
from specfix.spec.shapes import Record, Shape

_TYPO_LIKENESS = 0.75
_MAX_SHOWN_VALUES = 60
# What counts as one step of the work limit (`Effort`).
_FINDINGS_PER_STEP = 10
_LEVELS_PER_STEP = 20


class _Position(NamedTuple):
    """Where a value is, in the payload and in the spec. `Finding` explains the fields."""

    location: Location = ()
    record: Record | None = None
    key: str | None = None
    within: tuple[str, ...] = ()

    def of_property(self, record: Record | None, key: str) -> "_Position":
        return _Position((*self.location, key), record, key)

    def of_item(self, step: str | int, keyword: str) -> "_Position":
        return _Position((*self.location, step), self.record, self.key, (*self.within, keyword))


class _Hint(NamedTuple):
    """What a person may have meant by a word that the spec does not know."""

    meant: str | None
    is_typo: bool


_NO_TYPO = _Hint(None, is_typo=False)


def check_sample(sample: Sample, shape: Shape, effort: Effort | None = None) -> list[Finding]:
    """Return every way in which a sample does not fit a shape. Raises after too many steps."""
    effort = effort or Effort()
    effort.begin(sample.document)
    return _Checker(sample, effort).check(sample.data, codec_of(shape), _Position())


def may_be_data(sample: Sample, value: Json, listed: Sequence[Json]) -> bool:
    """Whether a value that an enum lacks must stay out of reports and overlays."""
    if sample.is_secret or isinstance(value, dict | list):
        return True
    # An example is in the spec already.
    return not sample.about.is_example and not could_be_listed(value, listed)


def show_enum(values: Sequence[Json]) -> str:
    """Return the start of an enum, as a message quotes it."""
    return show(values[:_MAX_SHOWN_VALUES], 120)


def objects_of(
    data: Json, shape: Shape, at: Location = ()
) -> Iterator[tuple[Location, Record, Json]]:
    """Yield each object in a payload that can be only one record, with its location."""
    return _objects_in(data, codec_of(shape), at)


def _objects_in(data: Json, codec: Codec, at: Location) -> Iterator[tuple[Location, Record, Json]]:
    fitting = _alternatives_for(data, codec)
    if len(fitting) != 1:
        return

    codec = fitting[0]
    if isinstance(codec, RecordLayout):
        yield at, codec.record, data
        for key, field in codec.load().fields.items():
            if key in data:
                yield from _objects_in(data[key], field.codec, (*at, key))
    elif isinstance(codec, ListOf):
        for index, item in enumerate(data):
            yield from _objects_in(item, codec.item_at(index), (*at, index))
    elif isinstance(codec, MapOf):
        for key, item in data.items():
            yield from _objects_in(item, codec.value, (*at, key))


class _Checker:
    """Checks one sample. Each `check` method returns the findings in a value."""

    def __init__(self, sample: Sample, effort: Effort) -> None:
        self._sample = sample
        self._effort = effort
        # People write examples and requests. Only a server's reply is free of typos.
        self._may_have_typos = sample.about.is_example or not sample.about.is_reply
        self._attempts = CountedAttempts(effort)
        self._reading = Reading(owns_data=True, attempts=self._attempts)
        # The members of a union may hold the same classes, so findings within one are cached.
        self._union_depth = 0
        self._cached_findings: dict[tuple[Codec, int], list[Finding]] = {}

    def check(self, value: Json, codec: Codec, position: _Position) -> list[Finding]:
        if value == MASKED:
            # The recorder hid this value, so it may have been anything.
            return []
        if not isinstance(value, dict | list) or not codec.fits(value):
            return self._check_as_a_whole(value, codec, position)

        codec = _unwrapped(codec, value)
        cache_key = (codec, id(value))
        if self._union_depth and cache_key in self._cached_findings:
            return self._cached_findings[cache_key]

        findings = []
        if isinstance(codec, RecordLayout):
            findings = self._check_object(value, codec, position)
        elif isinstance(codec, Choice):
            findings = self._check_union(value, codec, position)
        elif isinstance(codec, Again):
            findings = self.check(value, codec.target, position)
        elif isinstance(codec, ListOf):
            findings = self._check_list(value, codec, position)
        elif isinstance(codec, MapOf):
            findings = self._check_map(value, codec, position)

        if self._union_depth and isinstance(codec, RecordLayout | Again):
            self._cached_findings[cache_key] = findings
        return findings

    def _check_as_a_whole(self, value: Json, codec: Codec, position: _Position) -> list[Finding]:
        """Check a scalar, or a list or an object that stands where another type belongs."""
        try:
            codec.read(value, self._reading)
        except ModelError:
            message = f"Expected {' or '.join(type_names(codec))}, got {type_name(value)}."
            return [self._finding("wrong-type", position, message, value)]

        # A model reads a value that its enum lacks, but a program could not set it.
        if isinstance(codec, Choice):
            self._attempts.count_members(codec)
        enums = []
        for alternative in _alternatives_for(value, codec):
            if not isinstance(alternative, OneOfValues) or alternative.lists(value):
                return []
            enums.append(alternative.values)
        if not enums:
            return []
        return [self._not_in_enum(value, enums[0], position)]

    def _check_list(self, items: Json, codec: ListOf, position: _Position) -> list[Finding]:
        findings = []
        for index, item in enumerate(items):
            findings += self.check(item, codec.item_at(index), position.of_item(index, "items"))
        return findings

    def _check_map(self, data: Json, codec: MapOf, position: _Position) -> list[Finding]:
        if codec.value is ANY:
            return []
        findings = []
        for key, item in data.items():
            if item is not None:
                findings += self.check(item, codec.value, position.of_item(key, "additional"))
        return findings

    def _check_object(self, data: Json, layout: RecordLayout, position: _Position) -> list[Finding]:
        findings = []
        variant = layout.variant_for(data)
        while isinstance(variant, RecordLayout):
            findings += self._check_as_base(data, layout, variant, position)
            layout = variant
            variant = layout.variant_for(data)

        record = layout.record
        # With a masked tag, the object may be a variant that has more properties.
        is_variant_unknown = bool(record.variants) and data.get(record.discriminator) == MASKED
        for key, value in data.items():
            field = layout.fields.get(key)
            codec = field.codec if field else layout.additional
            if codec is None:
                if not is_variant_unknown:
                    findings.append(self._unknown_property(data, record, key, position))
            elif value is not None and not _is_plain_scalar(value, codec):
                findings += self.check(value, codec, position.of_property(record, key))

        return findings + self._missing(data, record, layout.required.values(), position)

    def _check_as_base(
        self, data: Json, base: RecordLayout, variant: RecordLayout, position: _Position
    ) -> list[Finding]:
        """Check what a parent demands, and the variant that its tag chooses does not."""
        findings = self._missing(data, base.record, base.required_beyond(variant), position)
        for field in base.typed_beyond(variant):
            value = data.get(field.key)
            if value is not None:
                inner = position.of_property(base.record, field.key)
                findings += self.check(value, field.codec, inner)
        return findings

    def _check_union(self, value: Json, choice: Choice, position: _Position) -> list[Finding]:
        """Return the findings for the member that a model would choose, or else the likeliest."""
        self._attempts.count_members(choice)
        candidates = choice.candidates(_masked_as_null(value), self._attempts)
        if choice.tag and not candidates:
            # A model would keep this as an unknown variant.
            key = choice.tag.key
            allowed = tuple(choice.tag.values)
            return [self._not_in_enum(value[key], allowed, position.of_property(None, key))]

        outcomes: list[list[Finding]] = []
        self._union_depth += 1
        for candidate in candidates:
            findings = self.check(value, candidate, position)
            # Only the candidates after the first multiply the work.
            if outcomes:
                self._effort.spend(1 + len(findings) // _FINDINGS_PER_STEP)
            outcomes.append(findings)
            if not findings:
                break
        self._union_depth -= 1
        return self._findings_of_chosen_member(value, outcomes)

    def _findings_of_chosen_member(
        self, value: Json, outcomes: list[list[Finding]]
    ) -> list[Finding]:
        """Return the findings to report for a union.

        `outcomes` has the findings for each candidate, in the order that models try them.
        """
        if len(outcomes) == 1:
            return outcomes[0]
        readable = [outcome for outcome in outcomes if _is_readable(outcome)]
        findings = readable[0] if readable else outcomes[0]

        if findings and count_masked(value):
            # A masked value might tell which member this is. Keep what all members find.
            for outcome in outcomes:
                findings = _shared_with(findings, outcome)

        # A value may be several members at once, each of which knows a part of it. So a key is
        # unknown only if it is unknown to every member that the models could read the value as.
        for outcome in readable[1:]:
            self._effort.spend(len(findings) // _FINDINGS_PER_STEP)
            findings = _also_refused_by(findings, outcome)
        return findings

    def _missing(
        self, data: Json, record: Record, required: Collection[FieldSpec], position: _Position
    ) -> list[Finding]:
        missing = [field.key for field in required if not field.is_present_in(data)]
        if not missing:
            return []

        unknown_keys = [key for key in data if key not in record.members]
        findings = []
        for key in missing:
            inner = position.of_property(record, key)
            if key in data:
                finding = self._finding("required-missing", inner, "Required, but null.", None)
            else:
                finding = self._finding("required-missing", inner, "Required, but missing.", None)
                finding = finding._replace(is_typo=self._hint(key, unknown_keys).is_typo)
            findings.append(finding)
        return findings

    def _not_in_enum(self, value: Json, allowed: tuple[Json, ...], position: _Position) -> Finding:
        hint = _NO_TYPO
        if isinstance(value, str):
            hint = self._hint(value, allowed)
        is_data = may_be_data(self._sample, value, allowed)

        subject = "The value" if is_data else show(value)
        message = f"{subject} is not one of {show_enum(allowed)}."
        if hint.meant and not self._sample.is_secret:
            message += f" Did you mean {hint.meant!r}?"
        finding = self._finding("not-in-enum", position, message, value)
        return finding._replace(is_typo=hint.is_typo, is_data=is_data)

    def _unknown_property(self, data: Json, record: Record, key: str, at: _Position) -> Finding:
        hint = self._hint(key, record.members)
        is_other_spelling = str(hint.meant).lower() == key.lower().replace("_", "")
        if hint.meant in data and not is_other_spelling:
            # Both are there, so this is a sibling, as hostIPs is of hostIP.
            hint = _NO_TYPO

        message = f"Unknown property {key!r}."
        if hint.meant:
            message += f" Did you mean {hint.meant!r}?"
        finding = self._finding("unknown-property", at.of_property(record, key), message, data[key])
        return finding._replace(is_typo=hint.is_typo)

    def _hint(self, word: str, known: Collection[Json]) -> _Hint:
        if not self._may_have_typos or not known:
            return _NO_TYPO
        if not self._effort.may_hint(len(known)):
            # The budget for hints is used up. What might be a typo must not get into the spec.
            return _Hint(None, is_typo=True)
        words = [candidate for candidate in known if isinstance(candidate, str)]
        meant = nearest(word, words, _TYPO_LIKENESS)
        return _Hint(meant, is_typo=meant is not None)

    def _finding(self, finding_id: str, position: _Position, message: str, value: Json) -> Finding:
        self._effort.spend(1 + len(position.location) // _LEVELS_PER_STEP)
        location, record, key, within = position
        return Finding(finding_id, self._sample, location, message, record, key, within, value)


def _is_plain_scalar(value: Json, codec: Codec) -> bool:
    """Whether a model takes a value as it is, with no enum to meet. Most values are such."""
    return type(value) is codec.untouched and isinstance(codec, Scalar)


def _unwrapped(codec: Codec, value: Json) -> Codec:
    """Return the codec that decides on a value that is not null."""
    if isinstance(codec, Tolerant) and codec.excuses(value):
        return ANY
    if isinstance(codec, Nullable | Tolerant):
        return _unwrapped(codec.inner, value)
    return codec


def _alternatives_for(value: Json, codec: Codec) -> list[Codec]:
    """Return the codec, or those members of its union, whose type a value has."""
    codec = _unwrapped(codec, value)
    if isinstance(codec, Again):
        return _alternatives_for(value, codec.target)
    if isinstance(codec, Choice):
        alternatives = []
        for member in (*codec.layouts, *codec.others):
            alternatives += _alternatives_for(value, member)
        return alternatives
    if codec.fits(value):
        return [codec]
    return []


def _masked_as_null(value: Json) -> Json:
    """Return an object with null for each masked property, so that it favours no class."""
    if not isinstance(value, dict) or MASKED not in value.values():
        return value
    entries = dict(value)
    for key, item in value.items():
        if item == MASKED:
            entries[key] = None
    return entries


def _is_readable(findings: list[Finding]) -> bool:
    return not any(finding.id in UNREADABLE for finding in findings)


def _shared_with(findings: list[Finding], of_other_member: list[Finding]) -> list[Finding]:
    """Return the findings that another member has too."""
    faults = {(finding.id, finding.location) for finding in of_other_member}
    return [finding for finding in findings if (finding.id, finding.location) in faults]


def _also_refused_by(findings: list[Finding], of_other_member: list[Finding]) -> list[Finding]:
    """Return the findings at or below a location where another member has a finding too.

    The payload's root does not count as such a location, since all findings are below it.
    """
    refused = {finding.location for finding in of_other_member}
    kept = []
    for finding in findings:
        location = finding.location
        while location and location not in refused:
            location = location[:-1]
        if location:
            kept.append(finding)
    return kept
