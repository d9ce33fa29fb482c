"""The overlay actions that mend what a traceback complains of."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from specfix.check.fixes import Fixer
from specfix.codegen.lookup import Lookup
from specfix.document import Json, type_name
from specfix.document.yaml_reader import plain_scalar
from specfix.errors import SpecfixError
from specfix.sdk.diagnosis import Diagnosis, Spot, is_type_label, schema_at
from specfix.sdk.tracebacks import Complaint
from specfix.spec import Schema, Spec
from specfix.spec.shapes import is_of_type

_REASONS = {
    "optional": "The spec requires {key}, but a client failed on an object without it.",
    "nullable": "A client failed on a null in {key}.",
    "enum": "A client failed on a value of {key} that the spec does not list.",
    "type": "A client failed on a value of {key} whose type the spec does not allow.",
    "bound": "A client failed on a value of {key} that is outside the spec's bounds.",
}
# Text of these formats is parsed, so other text fails.
_PARSED_FORMATS = ("date-time", "date", "uuid", "uri")


class Mend(NamedTuple):
    """One edit of one property, as raw actions. There are none if the spec says so already."""

    subject: str
    edit: str
    actions: list[Json]
    reason: str
    is_done: bool = False
    """Whether an overlay has this effect already."""


def mend_for(complaint: Complaint, spot: Spot, lookup: Lookup) -> Mend:
    """What it takes for the spec of `lookup` to allow the value that was refused."""
    try:
        edit, actions = _edit(complaint, spot, lookup)
    except (SpecfixError, KeyError):
        # An overlay has removed the property, or has changed what holds it.
        edit, actions = "type", []
    return Mend(spot.name, edit, actions, _REASONS[edit].format(key=spot.name))


def explained_by_spec(diagnosis: Diagnosis, lookup: Lookup) -> Diagnosis:
    """For an SDK's own document: a crash that it does not explain is a doubt, and no all-clear."""
    placed = [each for each in diagnosis.placed if mend_for(*each, lookup).actions]
    # The members of a union that were not meant complain too.
    beside = {c.path[:size] for c, _ in placed for size in range(len(c.path))}
    unexplained = [
        f"By the pinned SDK, {spot.name} takes such a value. Is another version installed?"
        for complaint, spot in diagnosis.placed
        if (complaint, spot) not in placed
        and not (
            complaint.path and complaint.path[:-1] in beside and is_type_label(complaint.path[-1])
        )
    ]
    return Diagnosis(placed, list(dict.fromkeys([*diagnosis.doubts, *unexplained])))


def typed_values(spec: Spec, schema: Schema, values: Sequence[Json]) -> list[Json] | None:
    """Enum values in the schema's own type, or None if one cannot be of that type."""
    target = spec.resolve(schema)
    types = spec.resolve(target.items or target).types
    typed = [plain_scalar(v) if isinstance(v, str) and "string" not in types else v for v in values]
    fits = not types or all(any(is_of_type(each, name) for name in types) for each in typed)
    return typed if fits else None


def _edit(complaint: Complaint, spot: Spot, lookup: Lookup) -> tuple[str, list[Json]]:
    schema, values = schema_at(spot, lookup), complaint.values
    spec = lookup.spec.around(schema.location)
    fixer = Fixer(spec)
    if complaint.fault == "absent":
        is_optional = spot.record and spot.key not in spot.record.schema.required
        # An SDK's optional field can still refuse null, as `size: int = 10` does.
        if spot.within or not spot.record or (is_optional and values and lookup.sdk.classes):
            return "nullable", fixer.nullable(schema)
        return "optional", fixer.optional(*lookup.property(spot.name))
    if complaint.fault == "bound":
        return "bound", fixer.unbound(schema, values)
    if complaint.fault == "enum" and (typed := typed_values(spec, schema, values)) is not None:
        # Where the spec has no enum, adding one would forbid every other value.
        has_enum = any(each.enum for each in _alternatives(spec, schema, with_items=True))
        return "enum", fixer.enum(schema, typed) if has_enum else []
    new = [value for value in values if not _takes_any_like(spec, schema, value)]
    return "type", fixer.widen(schema, new) if new else []


def _takes_any_like(spec: Spec, schema: Schema, sample: Json) -> bool:
    return any(
        each.format not in _PARSED_FORMATS and any(is_of_type(sample, name) for name in each.types)
        if each.types
        else not (each.any_of or each.one_of)
        and (not each.properties or type_name(sample) == "object")
        for each in _alternatives(spec, schema)
    )


def _alternatives(spec: Spec, schema: Schema, with_items: bool = False) -> Iterator[Schema]:
    pending, seen = [schema], set()
    while pending:
        if (each := spec.resolve(pending.pop())).location not in seen:
            seen.add(each.location)
            yield each
            pending += (*each.any_of, *each.one_of, *filter(None, [each.items] * with_items))
