"""What `include` selects: schemas, operations and tags."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from specfix.codegen.api_plan import UNTAGGED
from specfix.errors import Place, Problem, did_you_mean
from specfix.spec import Operation, Spec
from specfix.spec.shapes import Record, Shape, records_in


class Selection(NamedTuple):
    """What some patterns match."""

    schemas: set[str]
    operations: list[Operation]
    unmatched: list[Problem]


def select(
    spec: Spec, patterns: Sequence[str], classes: Mapping[str, str], has_api: bool
) -> Selection:
    """`classes` has schemas by class name. Without a client, schemas come before operations."""
    spellings = {**classes, **{name: name for name in spec.raw_schemas}}
    schemas, labels, unmatched = set(), set(), []
    for pattern in patterns:
        names = {name for name in spec.raw_schemas if fnmatchcase(name, pattern)}
        if pattern in spellings:
            names.add(spellings[pattern])
        operations = spec.operations.values() if has_api or not names else ()
        found = {each.label for each in operations if _matches(each, pattern)}
        if not names and not found:
            unmatched.append(_no_match(spec, pattern, spellings))
        schemas |= names
        labels |= found
    chosen = [each for each in spec.operations.values() if each.label in labels] if labels else []
    return Selection(schemas, chosen, unmatched)


def reachable_records(shapes: Iterable[Shape]) -> set[Record]:
    """The records that values of these shapes can hold, at any depth, and their parents."""
    found: set[Record] = set()
    pending = [record for shape in shapes for record in records_in(shape)]
    while pending:
        if (record := pending.pop()) not in found:
            found.add(record)
            pending += (*record.neighbours(), *record.parents)
    return found


def _names_of(operation: Operation) -> list[str]:
    return list(filter(None, (operation.label, operation.id, *(operation.tags or [UNTAGGED]))))


def _matches(operation: Operation, pattern: str) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for name in _names_of(operation))


def _no_match(spec: Spec, pattern: str, spellings: Iterable[str]) -> Problem:
    short = [name for name in spec.raw_schemas if name.endswith(f".{pattern}")]
    known = [*spellings, *(name for each in spec.operations.values() for name in _names_of(each))]
    next_step = did_you_mean(short[0] if short else pattern, known, "Check the name.")
    message = f"`include` {pattern!r} matches no schema, operation or tag."
    return Problem(Place(spec.name), message, next_step)
