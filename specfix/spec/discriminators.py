"""Which record (object schema) each value of a discriminator chooses.

That includes the values that the discriminator's `mapping` leaves implicit. The "tag" is the
property that the discriminator names.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from specfix.document import Json
from specfix.spec.flatten import ancestors, flatten
from specfix.spec.model import Discriminator, Schema
from specfix.spec.shapes import Mapped, Record
from specfix.spec.spec import Spec

_OWN_VALUE_KEYWORDS = ("x-ms-discriminator-value", "x-discriminator-value")


class _Candidate(NamedTuple):
    """A record that a discriminator may choose."""

    name: str
    """The name of the schema that leads to the record."""
    record: Record
    enum: list[str]
    """The values that its own schema allows for the tag."""


def tag_text(value: Json) -> str:
    """Return a tag's value as a mapping spells it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


def tag_enum(spec: Spec, record: Record, key: str) -> list[str]:
    """Return the values that a record's own schema allows for a tag, if it limits them."""
    schema = record.schema.properties.get(key)
    if schema is None:
        return []
    return [tag_text(value) for value in flatten(spec, schema).enum or ()]


def entries_of(
    spec: Spec,
    discriminator: Discriminator,
    names: Sequence[str],
    records_of: Callable[[str], list[Record]],
    parent: Record | None = None,
) -> list[Mapped]:
    """Return the entries of a mapping, and those that are implied for the other `names`.

    Without a `parent`, `names` are the members of a union. With one, the discriminator belongs to
    that record, and `names` are its alternatives and subtypes. `records_of` gives the records that
    a schema's name leads to.
    """
    key, mapping = discriminator
    entries = []
    for value, name in mapping.items():
        for record in records_of(name):
            entries.append(Mapped(key, value, record))

    candidates = []
    for name in dict.fromkeys(names):
        for record in records_of(name):
            candidates.append(_Candidate(name, record, tag_enum(spec, record, key)))
    common_enum = tag_enum(spec, parent, key) if parent else _common_enum(candidates)

    mapped_names = set(mapping.values())
    for candidate in candidates:
        if candidate.name in mapped_names:
            continue
        values = _implied_values(candidate, spec[candidate.name], common_enum)
        if parent:
            # A subtype's name is OpenAPI's default value, unless the mapping uses it for another.
            values = values or [candidate.name]
            values = [value for value in values if value not in mapping]
        else:
            # Members of a union may share a value. A payload is then read as the one it fits best.
            values = values or candidate.enum
        for value in values:
            entries.append(Mapped(key, value, candidate.record))
    return entries


def variants_from(spec: Spec, entries: Sequence[Mapped]) -> dict[str, Record]:
    """Return the record that each value chooses. Omit values that unrelated records share."""
    claims: dict[str, list[Record]] = {}
    for entry in entries:
        claims.setdefault(entry.value, []).append(entry.record)

    variants = {}
    for value, records in claims.items():
        first, *others = dict.fromkeys(records)
        # Subtypes inherit their parent's enum and so repeat its values, which is no conflict.
        if all(first.owner in ancestors(spec, spec.find(record.owner)) for record in others):
            variants[value] = first
    return variants


def _implied_values(candidate: _Candidate, schema: Schema, common_enum: list[str]) -> list[str]:
    """Return the values that choose a schema that the mapping does not name.

    `common_enum` is the tag's enum in the parent, or the one that all members of the union share.
    """
    for keyword in _OWN_VALUE_KEYWORDS:
        if keyword in schema.keywords:
            return [tag_text(schema.keywords[keyword])]
    if candidate.name in candidate.enum or not candidate.enum:
        return [candidate.name]
    if set(candidate.enum) != set(common_enum):
        return candidate.enum

    # All candidates have this enum, so only a value like the name can tell: `cat` for `v1.Cat`.
    _package, _, short_name = candidate.name.rpartition(".")
    wanted = _letters(short_name)
    return [value for value in candidate.enum if _letters(value) == wanted]


def _common_enum(candidates: list[_Candidate]) -> list[str]:
    """Return the tag's enum, if there are several candidates and they all have the same."""
    if len(candidates) < 2:
        return []
    enum = candidates[0].enum
    for candidate in candidates:
        if set(candidate.enum) != set(enum):
            return []
    return enum


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
