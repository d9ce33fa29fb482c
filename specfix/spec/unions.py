"""Finding the tag of a union: the property that tells its records (object schemas) apart.

This is decided once, from the spec. A model has the answer in its annotation, as `Tagged` and
`Hinted`, and `runtime/models/choice.py` then chooses the member for each value.
"""

import re
from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

from specfix.document import Json
from specfix.spec.discriminators import tag_text
from specfix.spec.shapes import Choice, Record, Shape, either, members_of, records_among

# The length is limited, since `int` refuses a very long text.
_INTEGER = re.compile(r"-?[0-9]{1,100}")


class Tag(NamedTuple):
    """A property whose value tells which record an object is."""

    key: str
    values: Mapping[Record, tuple[Json, ...]]
    """For each record, the values that choose it."""


class Union(NamedTuple):
    """How to tell apart the records of a `Choice`, which is the shape of a union."""

    records: list[Record]
    """The members, except subtypes that a parent's discriminator leads to."""
    tag: Tag | None
    """The deciding tag. It rules records out, and among those that remain the best fit wins."""
    hints: list[Tag]
    """The other discriminators, such as one that only some records have. They rule out none."""


def union_of(choice: Choice) -> Union:
    """Find a union's tag: a declared discriminator, or else the first enum that can serve."""
    listed = records_among(with_variants(choice))
    variants = set(_variants_of(listed))
    # If the records are all variants of each other, none is left out.
    records = [record for record in listed if record not in variants] or listed
    if len(records) < 2:
        return Union(records, tag=None, hints=[])

    declared = _declared_tags(choice, records)
    # Every record has the tag, so the properties of any one record are enough to try.
    for key in dict.fromkeys([*declared, *records[0].members]):
        tag = _deciding_tag(key, records, declared.get(key))
        if tag:
            hints = [hint for hint in declared.values() if hint.key != key]
            return Union(records, tag, hints)
    return Union(records, tag=None, hints=list(declared.values()))


def with_variants(shape: Shape) -> Shape:
    """Return the union of a shape and the subtypes that its records' discriminators choose."""
    variants = _variants_of(records_among(shape))
    if not variants:
        return shape
    return either(*members_of(shape), *variants)


def variant_for(record: Record, data: Mapping[str, Json]) -> Record:
    """Return the record that an object's tags lead to, where `record` is expected."""
    visited = []
    while record.variants and record not in visited:
        visited.append(record)
        tag = data.get(record.discriminator)
        # An absent or null tag matches no key of the mapping, not even "None".
        if tag is not None:
            record = record.variants.get(tag_text(tag), record)
    return record


def spellings(text: str) -> tuple[Json, ...]:
    """Return the values that a key of a discriminator's mapping can mean, such as "1" and 1."""
    if text in ("true", "false"):
        return text, text == "true"
    if _INTEGER.fullmatch(text):
        return text, int(text)
    return (text,)


def _variants_of(records: list[Record]) -> list[Record]:
    variants: list[Record] = []
    for record in records:
        variants += record.variants.values()
    return variants


def _declared_tags(choice: Choice, records: list[Record]) -> dict[str, Tag]:
    """Return what the union's discriminators say of these records, by property."""
    values: dict[str, dict[Record, tuple[Json, ...]]] = {}
    for key, text, record in choice.mapping:
        if record in records:
            by_record = values.setdefault(key, {})
            by_record[record] = by_record.get(record, ()) + spellings(text)
    return {key: Tag(key, by_record) for key, by_record in values.items()}


def _deciding_tag(key: str, records: list[Record], declared: Tag | None) -> Tag | None:
    """Return the property `key` as a tag, or None if it cannot serve as one.

    Every record must limit its values, and at least two records must have no value in common.
    """
    values = {}
    for record in records:
        allowed = record.enum_of(key)
        if declared:
            allowed = declared.values.get(record, allowed)
        elif len(allowed) > 1 and not record.members[key].required:
            # An optional enum with several values is more likely a setting than a tag.
            return None
        if not allowed or any(isinstance(value, float) for value in allowed):
            return None
        values[record] = allowed

    for first, second in combinations(map(set, values.values()), 2):
        if first.isdisjoint(second):
            return Tag(key, values)
    return None
