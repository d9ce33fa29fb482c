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
"""Only so many unmatched patterns get a hint, since each takes a search through all names."""


class Selection(NamedTuple):
    """What the patterns of `include` match."""

    schemas: set[str]
    """The names of schemas. An object with no name in the spec goes by one such as `Pet.collar`."""
    operations: list[Operation]
    unmatched: list[Problem]
    """One for each pattern that matches nothing."""


def select(
    spec: Spec, patterns: Sequence[str], schemas_by_class: Mapping[str, str], has_api: bool
) -> Selection:
    """Returns the schemas and operations that some patterns match.

    An operation is matched by its label, such as `GET /pets`, its operationId, or a tag.
    `Pet` can be a schema and a tag at once. It selects both in a package with a client, and only
    the schema in a package without.
    """
    labels_by_name = _labels_by_name(spec)
    schemas: set[str] = set()
    labels: set[str] = set()
    unmatched: list[Problem] = []
    for pattern in patterns:
        matched_schemas = _matching(spec.raw_schemas, pattern)
        if pattern in schemas_by_class and pattern not in spec.raw_schemas:
            matched_schemas.add(schemas_by_class[pattern])
        schemas |= matched_schemas
        if matched_schemas and not has_api:
            continue

        matched_names = _matching(labels_by_name, pattern)
        for name in matched_names:
            labels.update(labels_by_name[name])

        if not matched_schemas and not matched_names:
            next_step = "Check the name."
            if len(unmatched) < _MAX_HINTS:
                known_names = [*schemas_by_class, *spec.raw_schemas, *labels_by_name]
                next_step = _hint(spec, pattern, known_names)
            message = f"`include` {pattern!r} matches no schema, operation or tag."
            unmatched.append(Problem(Place(spec.name), message, next_step))

    operations = [operation for operation in spec.operations.values() if operation.label in labels]
    return Selection(schemas, operations, unmatched)


def reachable_records(shapes: Iterable[Shape]) -> set[Record]:
    """Returns the records that values of these shapes can hold, at any depth, and their parents."""
    pending = []
    for shape in shapes:
        pending += records_in(shape)

    records = set()
    while pending:
        record = pending.pop()
        if record not in records:
            records.add(record)
            pending += record.neighbours() + record.parents
    return records


def _labels_by_name(spec: Spec) -> dict[str, list[str]]:
    """Returns the labels of the operations that each label, operationId or tag stands for."""
    labels: dict[str, list[str]] = {}
    for label, operation in spec.operations.items():
        tags = operation.tags or (UNTAGGED,)
        for name in (label, operation.id, *tags):
            if name:
                labels.setdefault(name, []).append(label)
    return labels


def _matching(names: Collection[str], pattern: str) -> set[str]:
    """Returns the names that a glob matches. A name such as `Page[Pet]` also matches itself."""
    matches = set()
    if pattern in names:
        matches.add(pattern)
    if has_magic(pattern):
        regex = re.compile(translate(pattern))
        matches.update(filter(regex.match, names))
    return matches


def _hint(spec: Spec, pattern: str, known_names: list[str]) -> str:
    for name in spec.raw_schemas:
        # `Job` is most likely meant to be `io.k8s.api.batch.v1.Job`.
        if name.endswith(f".{pattern}"):
            return f"Did you mean {name!r}?"
    return did_you_mean(pattern, known_names, "Check the name.")
