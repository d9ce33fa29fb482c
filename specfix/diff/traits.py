"""What a comparison asks of a schema beyond its keywords: its type in words, and its direction."""

from specfix.diff.change import Change
from specfix.spec import Schema, Spec
from specfix.spec.flatten import flatten, with_annotations


def inlined(spec: Spec, schema: Schema) -> Schema:
    """What a reference leads to, with what it says itself."""
    target = spec.resolve(schema)
    return schema if target is schema or target.ref else with_annotations(target, schema)


def is_union(spec: Spec, schema: Schema) -> bool:
    """Whether it has alternatives, and nothing beside them."""
    target = spec.resolve(schema)
    has_more = target.properties or target.items or target.all_of or target.enum or target.required
    return bool(target.one_of or target.any_of) and not has_more


def with_requirement(change: Change, spec: Spec, new: Schema) -> Change:
    """For a required property: a client must now send it, or a reply no longer has it."""
    is_read_only, is_write_only = directions(spec, new)
    is_grave = {"read-only-changed": not is_read_only, "write-only-changed": is_write_only}
    return change._replace(case="required") if is_grave.get(change.id) else change


def directions(spec: Spec, schema: Schema) -> tuple[bool, bool]:
    """Whether it is `readOnly`, and whether it is `writeOnly`."""
    whole = flatten(spec, schema)
    return schema.read_only or whole.read_only, schema.write_only or whole.write_only


def type_case(old: Schema, new: Schema) -> str:
    """Which way plain types changed. Of anything else only a proof can say that."""
    if any(each.ref or not each.types or holds_more(each) for each in (old, new)):
        return ""
    before, after = ({*s.types, *["integer"] * ("number" in s.types)} for s in (old, new))
    return "wider" if before < after else "narrower" if after < before else ""


def type_of(schema: Schema) -> str:
    """In the words of a report."""
    if schema.ref is not None:
        return schema.ref
    if schema.types:
        return " or ".join(schema.types)
    if schema.properties or isinstance(schema.additional, Schema):
        return "object"
    return "array" if schema.items else "a union" if schema.one_of or schema.any_of else "anything"


def holds_more(schema: Schema) -> bool:
    """Whether other schemas are written within it."""
    return bool(schema.properties or schema.items or schema.one_of or schema.any_of)
