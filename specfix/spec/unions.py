"""Which records an object in a union can be. `check` asks here, and models print the answer."""

import re
from collections.abc import Mapping
from itertools import chain, combinations
from typing import NamedTuple

from specfix.document import Json
from specfix.spec.discriminators import tag_text
from specfix.spec.shapes import Choice, Record, Shape, either, members_of


class Tag(NamedTuple):
    """A property whose value tells which record an object is."""

    key: str
    values: Mapping[Record, tuple[Json, ...]]

    def allows(self, record: Record, data: Mapping[str, Json]) -> bool:
        """An object without the property, or with a null in it, can be any record."""
        own = self.values.get(record)
        return own is None or data.get(self.key) is None or data[self.key] in own


class Union(NamedTuple):
    """How to tell the records of a choice apart."""

    records: list[Record]
    """The members, except subtypes that a parent's discriminator leads to."""
    tag: Tag | None
    """It rules records out. Among those that remain, the best fit wins."""
    hints: list[Tag]
    """The other discriminators, such as one that only some records have. They rule out none."""


def union_of(choice: Choice) -> Union:
    """A declared discriminator comes first, and then the first enum that sets records apart."""
    listed = [each for each in members_of(with_variants(choice)) if isinstance(each, Record)]
    reached = {variant for record in listed for variant in record.variants.values()}
    records = [record for record in listed if record not in reached] or listed
    if len(records) < 2:
        return Union(records, None, [])
    declared = _declared_tags(choice, records)
    for key in dict.fromkeys([*declared, *records[0].members]):
        if tag := _deciding_tag(key, records, declared.get(key)):
            return Union(records, tag, [each for each in declared.values() if each.key != key])
    return Union(records, None, list(declared.values()))


def with_variants(shape: Shape) -> Shape:
    """A shape, widened by the records that the discriminators of its records lead to."""
    members = members_of(shape)
    variants = [v for each in members if isinstance(each, Record) for v in each.variants.values()]
    return either(*members, *variants) if variants else shape


def variant_for(record: Record, data: Mapping[str, Json]) -> Record:
    """The record that an object is read as, where `record` is expected."""
    passed = []
    while record.variants and record not in passed:
        passed.append(record)
        record = record.variants.get(tag_text(data.get(record.discriminator)), record)
    return record


def _declared_tags(choice: Choice, records: list[Record]) -> dict[str, Tag]:
    values: dict[str, dict[Record, tuple[Json, ...]]] = {}
    for key, text, record in choice.mapping:
        if record in records:
            by_record = values.setdefault(key, {})
            by_record[record] = (*by_record.get(record, ()), *spellings(text))
    return {key: Tag(key, by_record) for key, by_record in values.items()}


def spellings(text: str) -> tuple[Json, ...]:
    """A mapping's keys are always text, even where the property holds a number or a boolean."""
    if text in ("true", "false"):
        return text, text == "true"
    return (text, int(text)) if re.fullmatch(r"-?[0-9]{1,100}", text) else (text,)


def _deciding_tag(key: str, records: list[Record], declared: Tag | None) -> Tag | None:
    values = {}
    for record in records:
        own = (declared and declared.values.get(record)) or record.enum_of(key)
        # An optional enum with several values is more likely a setting than a tag.
        if not own or not (declared or len(own) == 1 or record.members[key].required):
            return None
        values[record] = own
    if any(isinstance(value, float) for value in chain(*values.values())):
        return None
    pairs = combinations(map(set, values.values()), 2)
    return Tag(key, values) if any(one.isdisjoint(other) for one, other in pairs) else None
