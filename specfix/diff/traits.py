"""Small questions that the comparison asks about a schema, such as its type in words."""

from specfix.diff.change import Change
from specfix.spec import Schema, Spec
from specfix.spec.flatten import flatten, with_annotations


def inlined(spec: Spec, schema: Schema) -> Schema:
    """The target of a reference, with the annotations that are written beside the `$ref`."""
    target = spec.resolve(schema)
    if target is schema or target.ref:
        # It is not a reference, or one that cannot be followed to its end.
        return schema
    return with_annotations(target, schema)


def union_members(schema: Schema) -> list[Schema]:
    """The members of a schema's `oneOf` and `anyOf`."""
    return [*schema.one_of, *schema.any_of]


def is_union(spec: Spec, schema: Schema) -> bool:
    """Whether a schema has alternatives, and nothing beside them."""
    target = spec.resolve(schema)
    if target.properties or target.items or target.all_of or target.enum or target.required:
        return False
    return bool(target.one_of or target.any_of)


def has_inner_schemas(schema: Schema) -> bool:
    """Whether properties, items or alternatives are written within a schema."""
    return bool(schema.properties or schema.items or schema.one_of or schema.any_of)


def is_nullable_in_models(spec: Spec, schema: Schema) -> bool:
    """Whether a schema, a part of its `allOf` or a member of its union is marked nullable."""
    whole = flatten(spec, schema)
    if schema.nullable or whole.nullable:
        return True
    return any(member.nullable for member in union_members(whole))


def is_read_only(spec: Spec, schema: Schema) -> bool:
    """Whether a schema is `readOnly`, itself or through a `$ref` or an `allOf`."""
    return schema.read_only or flatten(spec, schema).read_only


def is_write_only(spec: Spec, schema: Schema) -> bool:
    """Whether a schema is `writeOnly`, itself or through a `$ref` or an `allOf`."""
    return schema.write_only or flatten(spec, schema).write_only


def regraded_as_required(change: Change, spec: Spec, new: Schema) -> Change:
    """A change to a required property, with the case "required" if it is the worse for that.

    That is so if a client must now send the property, or if a reply no longer has it. `new` is the
    property's new schema. `rules.RULES` gives this case a more serious level.
    """
    if change.id == "read-only-changed" and not is_read_only(spec, new):
        return change._replace(case="required")
    if change.id == "write-only-changed" and is_write_only(spec, new):
        return change._replace(case="required")
    return change


def type_in_words(schema: Schema) -> str:
    """A schema's type as a report names it, such as "Pet" or "integer or string"."""
    if schema.ref is not None:
        return schema.ref
    if schema.types:
        return " or ".join(schema.types)
    if schema.properties or isinstance(schema.additional, Schema):
        return "object"
    if schema.items:
        return "array"
    if schema.one_of or schema.any_of:
        return "a union"
    return "anything"


def type_case(old: Schema, new: Schema) -> str:
    """The case by which `rules.RULES` judges a `type-changed`.

    It is "wider" if the new types include all the old ones, and "narrower" for the reverse. It is
    "" otherwise, and if either schema is a reference, names no type or has inner schemas.
    """
    for schema in (old, new):
        if schema.ref or not schema.types or has_inner_schemas(schema):
            return ""
    before = _allowed_types(old)
    after = _allowed_types(new)
    if before < after:
        return "wider"
    if after < before:
        return "narrower"
    return ""


def _allowed_types(schema: Schema) -> set[str]:
    types = set(schema.types)
    if "number" in types:
        types.add("integer")
    return types
