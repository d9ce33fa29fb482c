"""What the keywords of a single schema say about its shape."""

import re

from specfix.document import type_name
from specfix.spec.model import Schema
from specfix.spec.shapes import is_of_type
from specfix.spec.spec import Spec

_UNTYPABLE_KEYWORDS = ("$dynamicRef", "$recursiveRef", "if", "type")
"""These are looked for in `Schema.keywords`, which has `type` only if its value is malformed."""
_PATTERN_FOR_ANY_KEY = re.compile(
    r"""
      \^? ( \(? \. [*+]? \)? )?     # with no end anchor: nothing, `.`, `^.*` or `(.+)`
    | \^? \(? \. [*+] \)? \$        # with an end anchor, the dot must repeat: `^.+$` or `(.*)$`
    """,
    re.VERBOSE,
)


def types_of(schema: Schema) -> tuple[str, ...]:
    """Returns the JSON types of a schema's values. With an enum, only the types of its values."""
    types = schema.types or _implied_types(schema)
    if not schema.enum:
        return types

    types_in_enum = []
    for name in types:
        if any(is_of_type(value, name) for value in schema.enum):
            types_in_enum.append(name)
    return tuple(types_in_enum) or types


def _implied_types(schema: Schema) -> tuple[str, ...]:
    if schema.properties or schema.additional is not None or schema.by_pattern:
        return ("object",)
    if schema.items or schema.by_position:
        return ("array",)
    return tuple(dict.fromkeys(map(type_name, schema.enum or ())))


def untypable_keyword(schema: Schema) -> str | None:
    """Returns a keyword of the schema that limits its values in a way that no type can."""
    for keyword in _UNTYPABLE_KEYWORDS:
        if keyword in schema.keywords:
            return keyword
    return None


def gives_shape(schema: Schema) -> bool:
    """Whether a schema says what a value is. `{required: [a]}`, for one, only constrains it."""
    if schema.ref is not None or schema.types or schema.enum or schema.items:
        return True
    if isinstance(schema.additional, Schema):
        return True
    inner_schemas = (*schema.all_of, *schema.one_of, *schema.any_of, *schema.properties.values())
    return any(map(gives_shape, inner_schemas))


def wrapped_reference(spec: Spec, schema: Schema) -> Schema | None:
    """Returns the reference that an `allOf` only wraps, if its other parts add no shape.

    `{allOf: [{$ref: Pet}], description: ...}` is just a `Pet`, and needs no class of its own.
    """
    references = []
    for part in (*schema.all_of, schema._replace(all_of=())):
        if part.ref is not None:
            references.append(part)
        elif part.required or gives_shape(part._replace(types=())):
            return None
    if not references:
        return None

    # There are several references if a subclass narrows an inherited property to a subclass of its
    # type. The last one stands for them all, provided that it descends from each of the others.
    *wider_references, narrowest = references
    for wider in wider_references:
        if narrowest.ref not in spec.descendants(wider.ref or ""):
            return None
    return narrowest._replace(nullable=any(part.nullable for part in schema.all_of))


def allows_unmatched_keys(schema: Schema) -> bool:
    """Whether a key can match none of `patternProperties`, and then have any value."""
    if schema.additional not in (None, True):
        return False
    return not any(map(_PATTERN_FOR_ANY_KEY.fullmatch, schema.by_pattern))


def allows_further_items(schema: Schema) -> bool:
    """Whether a list may have more items than its `prefixItems` describe."""
    max_items = schema.keywords.get("maxItems")
    if isinstance(max_items, int) and max_items <= len(schema.by_position):
        return False
    further_items = schema.items or schema.additional_items
    # The schema `false` is read as `{not: {}}`.
    return further_items is None or further_items.keywords.get("not") != {}
