"""What `include` selects: schemas, operations and tags."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import translate
from glob import has_magic
from typing import NamedTuple

from specfix.codegen.api_plan import UNTAGGED
from specfix.errors import Place, Problem, did_you_mean
from specfix.spec import Operation, Spec
from specfix.spec.shapes import Record, Shape, records_in

_MAX_HINTS = 20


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
    schemas: set[str] = set()
    labels: set[str] = set()
    unmatched: list[Problem] = []
    by_name: dict[str, list[str]] = {}
    for pattern in patterns:
        names = set(_matching(spec.raw_schemas, pattern))
        if pattern in spellings:
            names.add(spellings[pattern])
        found: set[str] = set()
        if has_api or not names:
            by_name = by_name or _labels_by_name(spec)
            for name in (pattern, *_matching(by_name, pattern)):
                found.update(by_name.get(name, ()))
        if not names and not found:
            unmatched.append(_no_match(spec, pattern, spellings, len(unmatched) < _MAX_HINTS))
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


def _labels_by_name(spec: Spec) -> dict[str, list[str]]:
    """The operations that each label, operationId or tag stands for."""
    by_name: dict[str, list[str]] = {}
    for operation in spec.operations.values():
        for name in _names_of(operation):
            by_name.setdefault(name, []).append(operation.label)
    return by_name


def _matching(names: Collection[str], pattern: str) -> list[str]:
    if has_magic(pattern):
        return list(filter(re.compile(translate(pattern)).match, names))
    return [pattern] if pattern in names else []


def _no_match(spec: Spec, pattern: str, spellings: Iterable[str], may_hint: bool) -> Problem:
    next_step = "Check the name."
    if may_hint:
        short = [name for name in spec.raw_schemas if name.endswith(f".{pattern}")]
        known = [*spellings, *_labels_by_name(spec)]
        next_step = did_you_mean(short[0] if short else pattern, known, next_step)
    message = f"`include` {pattern!r} matches no schema, operation or tag."
    return Problem(Place(spec.name), message, next_step)
