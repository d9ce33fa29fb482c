"""Gives each inline object an identity: a name such as `Pet.collar`, which no other schema has.

An object's owner is the named schema that it is nested in, and its path has the steps from there.
"""

from collections.abc import Iterable

from specfix.codegen.names import digest
from specfix.spec.shapes import Record


def identities_of(records: Iterable[Record], schema_names: Iterable[str]) -> dict[str, Record]:
    """Returns inline records by their identities, none of which is the name of a schema.

    The members of a union can have the same owner and path. They get a digest of their structure,
    as in `Pet.collar#3f9c`. Only those with the same structure, whose order cannot matter, get a
    number, as in `Pet.collar#2`.
    """
    by_name: dict[str, list[Record]] = {}
    for record in records:
        by_name.setdefault(record.name, []).append(record)

    taken = set(schema_names)
    identities = {}
    for name, namesakes in by_name.items():
        last_numbers: dict[str, int] = {}
        for record, stem in zip(namesakes, _stems(name, namesakes), strict=True):
            has_digest = stem != name
            separator = "_" if has_digest else "#"
            identity = stem
            while identity in taken:
                last_numbers[stem] = last_numbers.get(stem, 1) + 1
                identity = f"{stem}{separator}{last_numbers[stem]}"
            taken.add(identity)
            identities[identity] = record
    return identities


def _stems(name: str, namesakes: list[Record]) -> list[str]:
    """Returns each record's identity before any number is added."""
    if len(namesakes) > 1:
        stems = [f"{name}#{_structure_digest(record)}" for record in namesakes]
        structures_differ = len(set(stems)) > 1
        if structures_differ:
            return stems
    return [name] * len(namesakes)


def _structure_digest(record: Record) -> str:
    """Returns a digest of a record's structure, which ignores order and descriptions.

    Class names end in it, so it must stay the same from one release to the next.
    """
    parts = []
    for schema in record.schema.walk():
        enum = sorted(map(str, schema.enum or ()))
        properties = sorted(schema.properties)
        required = sorted(schema.required)
        parts.append(str((schema.ref or "", schema.types, enum, properties, required)))
    return digest(str(sorted(parts)))
