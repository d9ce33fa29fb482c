"""Labels for a union's inline alternatives.

An alternative is a schema under `oneOf` or `anyOf`, and its label is the part of its class's name
that tells it from the others: `PaymentWithIban` has the label `with_iban`. A label comes from the
content, and not from the position, so a class keeps its name when upstream reorders the union.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from specfix.document import Location
from specfix.spec.flatten import flatten
from specfix.spec.model import Schema
from specfix.spec.spec import Spec

_MAX_PROPERTIES_IN_LABEL = 3


class _Candidate(NamedTuple):
    """A possible label. It is chosen only if no other alternative has it for the same reason."""

    reason: str
    label: str


def holds_object(schema: Schema) -> bool:
    """Whether an inline schema, or one that is written inside it, may get a class."""
    if schema.ref is not None:
        return False
    return any(inner.properties or inner.all_of for inner in schema.walk())


def labels_of(spec: Spec, alternatives: Sequence[Schema], must_label: bool) -> list[str]:
    """Returns a label for each alternative that gets a class, and "" for the others.

    If only one gets a class, it needs no label, unless `must_label` is set.
    """
    with_class = []
    for alternative in alternatives:
        if holds_object(alternative) or alternative.additional is False:
            with_class.append(alternative)
    if len(with_class) < 2 and not must_label:
        return [""] * len(alternatives)

    candidates: dict[Location, list[_Candidate]] = {}
    for alternative in with_class:
        candidates[alternative.location] = _candidates(spec, alternative)
    uses: Counter[_Candidate] = Counter()
    for own_candidates in candidates.values():
        uses.update(own_candidates)

    labels = []
    for alternative in alternatives:
        if alternative.location in candidates:
            label = _first_unique(candidates[alternative.location], uses)
            labels.append(label or _last_resort(spec, alternative))
        else:
            labels.append("")
    return labels


def _first_unique(candidates: list[_Candidate], uses: Counter[_Candidate]) -> str:
    for candidate in candidates:
        if uses[candidate] == 1:
            return candidate.label
    return ""


def _candidates(spec: Spec, alternative: Schema) -> list[_Candidate]:
    """Returns the labels that could name an alternative, each once, and the best first."""
    written = _innermost(alternative)
    merged = flatten(spec, written)
    properties = {key: flatten(spec, schema) for key, schema in merged.properties.items()}
    required = sorted(merged.required)
    required_first = required + sorted(properties.keys() - set(required))

    candidates = []
    title = _title(alternative) or _title(written)
    if title:
        candidates.append(_Candidate("title", title))
    for schema in (*written.properties.values(), *properties.values()):
        if schema.enum and len(schema.enum) == 1 and isinstance(schema.enum[0], str):
            candidates.append(_Candidate("tag", schema.enum[0]))
    for part in written.all_of:
        if part.ref:
            _, _, parent_name = part.ref.rpartition("/")
            candidates.append(_Candidate("parent", parent_name))
    is_list_or_map = written is not alternative
    if is_list_or_map:
        candidates.append(_Candidate("container", "item" if alternative.items else "value"))

    for key in required_first:
        candidates.append(_Candidate("property", f"with_{key}"))
    for key in required:
        candidates.append(_Candidate("required property", f"with_{key}"))
    for key in sorted(properties):
        type_word = _type_word(spec, properties[key])
        candidates.append(_Candidate("property's type", f"with_{type_word}_{key}"))
    for key in required_first:
        if key in properties:
            for inner_key in sorted(_innermost(properties[key]).properties):
                candidates.append(_Candidate("nested property", f"with_{key}_{inner_key}"))
    return list(dict.fromkeys(candidates))


def _last_resort(spec: Spec, alternative: Schema) -> str:
    """Returns a label for an alternative that has no unique candidate."""
    properties = flatten(spec, _innermost(alternative)).properties
    if properties:
        return "_".join(["with", *sorted(properties)[:_MAX_PROPERTIES_IN_LABEL]])
    if alternative.one_of or alternative.any_of:
        # The alternatives of a nested union have labels of their own.
        return ""
    return "empty"


def _innermost(schema: Schema) -> Schema:
    """Returns what a list or a map holds, at any depth, or else the schema itself."""
    while not schema.properties:
        if schema.items:
            schema = schema.items
        elif isinstance(schema.additional, Schema):
            schema = schema.additional
        else:
            break
    return schema


def _title(schema: Schema) -> str:
    title = schema.keywords.get("title")
    if isinstance(title, str) and title.strip():
        return title
    return ""


def _type_word(spec: Spec, schema: Schema) -> str:
    """Returns a schema's type as part of a label, such as `string` or `object_list`."""
    if schema.items:
        item_types = spec.resolve(schema.items).types
        return "_".join(item_types or ["object"]) + "_list"
    return "_".join(schema.types or ["object"])
