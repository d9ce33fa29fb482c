"""Turns the errors in a client's traceback into overlay actions that allow the refused values.

A complaint is one validation error. A finding is a complaint together with its position in the
spec. A doubt is a sentence that tells the user why a complaint led to no action. A mend is the
edit that one finding calls for. A `Lookup` is a spec, with the means to find things in it by name.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from specfix.check.fixes import Fixer
from specfix.codegen.lookup import Lookup
from specfix.document import Json, type_name
from specfix.document.yaml_reader import plain_scalar
from specfix.errors import SpecfixError
from specfix.overlay import apply_actions
from specfix.overlay.authoring import as_actions
from specfix.sdk.diagnosis import Diagnosis, Finding, diagnose
from specfix.sdk.positions import is_type_label, schema_at
from specfix.sdk.tracebacks import read_traceback
from specfix.spec import Schema, Spec
from specfix.spec.shapes import is_of_type

_REASONS = {
    "optional": "The spec requires {subject}, but a client failed on an object without it.",
    "nullable": "A client failed on a null in {subject}.",
    "enum": "A client failed on a value of {subject} that the spec does not list.",
    "type": "A client failed on a value of {subject} whose type the spec does not allow.",
    "bound": "A client failed on a value of {subject} that is outside the spec's bounds.",
}
# Text of these formats is parsed, so other text fails.
_PARSED_FORMATS = ("date-time", "date", "uuid", "uri")


class Mend(NamedTuple):
    """One edit of one property. `actions` is empty if the spec already allows the value."""

    subject: str
    """What is edited, such as `Pet.tag`."""
    edit: str
    """The kind of edit, such as "optional" or "nullable"."""
    actions: list[Json]
    reason: str
    is_done: bool = False
    """Whether an overlay has this effect already."""


class _Edit(NamedTuple):
    name: str
    """A key of `_REASONS`."""
    actions: list[Json]
    """Empty if there is nothing to change."""


_NO_EDIT = _Edit("type", [])
"""Without actions, the name of an edit is never shown."""


def diagnose_text(text: str, upstream: Lookup, is_sdk: bool) -> Diagnosis:
    """Find what a traceback complains of. `is_sdk` is whether upstream was read from an SDK."""
    diagnosis = diagnose(read_traceback(text), upstream)
    if is_sdk:
        return _explained_by_sdk(diagnosis, upstream)
    return diagnosis


def mends_for(findings: Sequence[Finding], upstream: Lookup, corrected: Lookup) -> list[Mend]:
    """Return the mends that the corrected spec needs. Each builds on those before it."""
    mends = []
    reported = set()
    for finding in findings:
        mend = _mend_for(finding, corrected)
        if mend.actions:
            mends.append(mend)
            root, _ = apply_actions(corrected.spec.root, as_actions(mend.actions))
            corrected = Lookup(Spec(root, corrected.spec.name))
        elif mend.subject not in reported:
            # If upstream needs actions here, then an overlay has made the correction already.
            of_upstream = _mend_for(finding, upstream)
            mends.append(of_upstream._replace(is_done=bool(of_upstream.actions)))
        reported.add(mend.subject)
    return mends


def enum_types(spec: Spec, schema: Schema) -> Sequence[str]:
    """Return the types that an enum's values must have: the schema's own, or its items'."""
    target = spec.resolve(schema)
    return spec.resolve(target.items or target).types


def typed_values(spec: Spec, schema: Schema, values: Sequence[Json]) -> list[Json] | None:
    """Return enum values in the schema's own type, or None if one cannot be of that type.

    For a schema of integers, "2" becomes 2.
    """
    types = enum_types(spec, schema)
    typed = []
    for value in values:
        if isinstance(value, str) and "string" not in types:
            value = plain_scalar(value)
        if types and not _is_of_any_type(value, types):
            return None
        typed.append(value)
    return typed


def _explained_by_sdk(diagnosis: Diagnosis, sdk: Lookup) -> Diagnosis:
    """Turn each finding that the SDK's own document does not explain into a doubt.

    The document explains a finding if it refuses the value too. If it does not, the SDK crashed all
    the same, so it would be wrong to tell the user that no correction is needed.
    """
    explained = []
    unexplained = []
    for finding in diagnosis.findings:
        if _mend_for(finding, sdk).actions:
            explained.append(finding)
        else:
            unexplained.append(finding)

    explained_prefixes: set[tuple[str, ...]] = set()
    for finding in explained:
        path = finding.complaint.path
        explained_prefixes.update(path[:size] for size in range(len(path)))

    doubts = list(diagnosis.doubts)
    for complaint, position in unexplained:
        if _is_from_other_union_member(complaint.path, explained_prefixes):
            continue
        doubts.append(
            f"By the pinned SDK, {position.name} takes such a value. Is another version installed?"
        )
    return Diagnosis(explained, list(dict.fromkeys(doubts)))


def _is_from_other_union_member(
    path: tuple[str, ...], explained_prefixes: set[tuple[str, ...]]
) -> bool:
    """Whether an error comes from a member of a union whose value is explained already.

    pydantic reports every member that it tried: `owner.str` as well as `owner.Person.name`.
    """
    if not path:
        return False
    *path_to_union, last_step = path
    return is_type_label(last_step) and tuple(path_to_union) in explained_prefixes


def _mend_for(finding: Finding, lookup: Lookup) -> Mend:
    """Return what it takes for the spec of `lookup` to allow the value that was refused."""
    try:
        edit = _edit_for(finding, lookup)
    except (SpecfixError, KeyError):
        # An overlay has removed the property, or has changed what holds it.
        edit = _NO_EDIT
    subject = finding.position.name
    return Mend(subject, edit.name, edit.actions, _REASONS[edit.name].format(subject=subject))


def _edit_for(finding: Finding, lookup: Lookup) -> _Edit:
    complaint, position = finding
    schema = schema_at(position, lookup)
    spec = lookup.spec.with_dialect_at(schema.location)
    fixer = Fixer(spec)

    if complaint.fault == "absent":
        if _needs_nullable(finding, lookup):
            return _Edit("nullable", fixer.nullable(schema))
        record, key = lookup.property(position.name)
        return _Edit("optional", fixer.optional(record, key))

    if complaint.fault == "bound":
        return _Edit("bound", fixer.unbound(schema, complaint.values))

    if complaint.fault == "enum":
        values = typed_values(spec, schema, complaint.values)
        if values is not None:
            if not any(part.enum for part in _alternatives(spec, schema, with_items=True)):
                # To add an enum where the spec has none would forbid every other value.
                return _Edit("enum", [])
            return _Edit("enum", fixer.enum(schema, values))

    # What remains is a value of the wrong type, even if the error came from an enum.
    samples = [value for value in complaint.values if not _takes_type_of(spec, schema, value)]
    if not samples:
        return _Edit("type", [])
    return _Edit("type", fixer.widen(schema, samples))


def _needs_nullable(finding: Finding, lookup: Lookup) -> bool:
    """Whether a missing or null value calls for `nullable`, since "optional" would not help."""
    complaint, position = finding
    if position.containers or position.record is None:
        # The value is an item of a list or a map, or a whole reply. Neither can be optional.
        return True
    # An SDK's optional field can still refuse null, as `size: int = 10` does.
    is_optional = position.key not in position.record.schema.required
    is_read_from_sdk = bool(lookup.sdk.classes)
    return is_read_from_sdk and is_optional and complaint.is_about_null


def _takes_type_of(spec: Spec, schema: Schema, sample: Json) -> bool:
    """Whether a schema takes values of a sample's JSON type as they are."""
    for alternative in _alternatives(spec, schema):
        if alternative.types:
            is_parsed = alternative.format in _PARSED_FORMATS
            if not is_parsed and _is_of_any_type(sample, alternative.types):
                return True
        elif alternative.any_of or alternative.one_of:
            # `_alternatives` yields the members of this union separately.
            continue
        elif not alternative.properties or type_name(sample) == "object":
            # Without a `type`, a schema takes anything, unless its properties imply an object.
            return True
    return False


def _is_of_any_type(value: Json, types: Sequence[str]) -> bool:
    return any(is_of_type(value, name) for name in types)


def _alternatives(spec: Spec, schema: Schema, with_items: bool = False) -> Iterator[Schema]:
    """Yield a schema and the members of its unions, at any depth and with references followed."""
    pending = [schema]
    seen = set()
    while pending:
        alternative = spec.resolve(pending.pop())
        if alternative.location in seen:
            continue
        seen.add(alternative.location)
        yield alternative

        pending += alternative.any_of
        pending += alternative.one_of
        if with_items and alternative.items:
            pending.append(alternative.items)
