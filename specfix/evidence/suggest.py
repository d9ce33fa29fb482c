"""The smallest overlay after which a spec accepts payloads. A likely typo is never adopted."""

from collections.abc import Iterable
from pathlib import PurePath

from specfix.document import Json, canonical
from specfix.evidence.finding import Finding
from specfix.evidence.fixes import Fixer, with_reason
from specfix.spec import Schema, Spec
from specfix.spec.flatten import flatten
from specfix.spec.shapes import Record

_REASONS = {
    "required-missing": "The spec requires {key}, but it is null or missing in {file}.",
    "unknown-property": "The spec lacks {key}, which {file} has.",
    "wrong-type": "In {file}, {key} has a type that the spec does not allow.",
    "not-in-enum": "In {file}, {key} has a value that the spec does not list.",
}


def suggest_actions(spec: Spec, findings: Iterable[Finding]) -> list[Json]:
    """The raw actions that would make the spec accept what was found, with reasons."""
    groups: dict[tuple[str, Record, str, tuple[str, ...]], list[Finding]] = {}
    for each in findings:
        is_private = each.id == "not-in-enum" and each.sample.is_secret
        if each.record and each.key and not each.is_typo and not is_private:
            groups.setdefault((each.id, each.record, each.key, each.within), []).append(each)
    actions: dict[object, Json] = {}
    for (finding_id, record, key, _), group in groups.items():
        reason = _REASONS[finding_id].format(
            key=key, file=PurePath(group[0].sample.document.name).name
        )
        for action in _actions(spec, record, key, group):
            actions.setdefault(canonical(action), *with_reason([action], reason))
    return list(actions.values())


def _actions(spec: Spec, record: Record, key: str, group: list[Finding]) -> list[Json]:
    fixer, first = Fixer(spec), group[0]
    values = list({canonical(finding.value): finding.value for finding in group}.values())
    if first.id == "required-missing":
        return fixer.optional(record, key)
    if first.id == "unknown-property":
        return fixer.add_property(record, key, values)
    schema = record.members[key].schema if key in record.members else record.schema.additional
    for step in first.within:
        schema = getattr(flatten(spec, schema), step) if isinstance(schema, Schema) else None
    if not isinstance(schema, Schema):
        return []
    return fixer.enum(schema, values) if first.id == "not-in-enum" else fixer.widen(schema, values)
