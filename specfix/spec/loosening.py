"""How a written schema must change, in its dialect, to allow more values.

A "merge" is what an overlay's `update` does: it adds keys to an object, and appends to a list. A
dialect's "null flag" is its keyword for allowing null, `nullable` or `x-nullable`, if it has one.
"""

from collections.abc import Sequence
from typing import NamedTuple

from specfix.document import Json, list_at, mapping_at, type_name
from specfix.spec.dialects import CRD, SWAGGER
from specfix.spec.flatten import flatten
from specfix.spec.keywords import INT_OR_STRING
from specfix.spec.model import Schema
from specfix.spec.parts import written_parts
from specfix.spec.spec import Spec
from specfix.spec.spelling import Speller

_TYPE_SPECIFIC_KEYWORDS = (
    "$ref",
    "allOf",
    "oneOf",
    "anyOf",
    "format",
    "enum",
    "const",
    "items",
    "default",
    "properties",
    "required",
    "additionalProperties",
    "x-kubernetes-int-or-string",
)
"""The keywords that make sense only for the type that a schema has now."""
_MEMBER_KEYWORDS = (
    "type",
    *(keyword for keyword in _TYPE_SPECIFIC_KEYWORDS if keyword != "default"),
)
"""The keywords that move, when a schema becomes one member of a new union."""
_NULL = {"type": "null"}


class Rewrite(NamedTuple):
    """Keywords to remove from a schema, and then others to merge into it."""

    removed: Sequence[str]
    merged: Json


def allow_null(spec: Spec, schema: Schema) -> Rewrite:
    """Return the rewrite that allows null by the exact rules of the dialect."""
    raw = mapping_at(spec.root, *schema.location)
    flag = spec.dialect.null_flag
    # `x-nullable` overrules an enum. Everywhere else, the enum must list the null.
    null_in_enum = {}
    if "enum" in raw and flag != "x-nullable":
        null_in_enum["enum"] = [None]

    if flag and "$ref" in raw:
        return Rewrite(["$ref"], Speller(spec.dialect).nullable({"$ref": raw["$ref"]}))
    if flag:
        return Rewrite([], {flag: True, **null_in_enum})

    # The dialect has no flag, so null must be added as a type, or as a member of a union.
    is_plain = raw.keys().isdisjoint(("$ref", "allOf", "oneOf", "anyOf", "const"))
    if is_plain and "null" in list_at(raw, "type"):
        return Rewrite([], null_in_enum)
    if is_plain and isinstance(raw.get("type"), list):
        return Rewrite([], {"type": ["null"], **null_in_enum})
    if is_plain and "type" in raw:
        return Rewrite(["type"], {"type": [raw["type"], "null"], **null_in_enum})
    if raw.keys().isdisjoint(("type", "$ref", "allOf")):
        for keyword in ("oneOf", "anyOf"):
            if keyword in raw:
                return Rewrite([], {keyword: [_NULL]})
    member = {keyword: raw[keyword] for keyword in _MEMBER_KEYWORDS if keyword in raw}
    return Rewrite(list(member), {"anyOf": [member, _NULL]})


def replace_types(spec: Spec, schema: Schema, names: Sequence[str]) -> Rewrite:
    """Replace the type by one or several, and remove what belonged to the old one."""
    removed = list(_TYPE_SPECIFIC_KEYWORDS)
    if list(names) == ["number"]:
        removed.remove("format")
    new = Speller(spec.dialect).of_types(names)
    # A merge can replace a string by a string, but not where either `type` is a list.
    old_type = mapping_at(spec.root, *schema.location).get("type")
    if not isinstance(old_type, str) or not isinstance(new.get("type"), str):
        removed.append("type")
    return Rewrite(removed, new)


def allow_types_of(spec: Spec, schema: Schema, values: Sequence[Json], added: Json) -> Rewrite:
    """Allow the types of some values too. `added` is a schema for those values, if known."""
    dialect = spec.dialect
    speller = Speller(dialect)
    old = flatten(spec, schema)
    types = {*old.types, *map(type_name, values)}
    if types == {"integer", "number"} and not old.enum:
        return Rewrite(["$ref", "allOf", "format"], {"type": "number"})
    if types == {"integer", "string"} and dialect == CRD:
        return Rewrite(["type", "format"], speller.of_types(["integer", "string"]))
    if types == {"integer", "string"} and dialect == SWAGGER and _is_of_kubernetes(spec):
        # Kubernetes' own generators know this spelling, and no list of types.
        return Rewrite(["$ref", "default"], {"type": "string", "format": INT_OR_STRING})

    return _add_to_union(spec, schema, values, added)


def _is_of_kubernetes(spec: Spec) -> bool:
    """Whether any schema of a spec is served as a Kubernetes kind."""
    return bool(spec.kinds)


def _add_to_union(spec: Spec, schema: Schema, values: Sequence[Json], added: Json) -> Rewrite:
    """Make a schema a union of its old self and the new types, as far as the dialect can."""
    dialect = spec.dialect
    speller = Speller(dialect)
    raw = mapping_at(spec.root, *schema.location)
    old_member = {keyword: raw[keyword] for keyword in raw if keyword in _MEMBER_KEYWORDS}
    if dialect == CRD:
        # A CRD cannot have a union of types, so the schema has to allow any value.
        return Rewrite(list(old_member), speller.anything())

    if added:
        members = list(added.get("anyOf", [added]))
    else:
        by_type = {type_name(value): speller.like(value) for value in values if value is not None}
        members = list(by_type.values())
    null_flag = {}
    if None in values and dialect.null_flag:
        null_flag[dialect.null_flag] = True
    elif None in values:
        members.append(_NULL)

    if not dialect.has_unions:
        return Rewrite(list(old_member), _with_more_types(spec, schema, members) | null_flag)
    if list(old_member) == ["anyOf"]:
        # It is a union already, and merging appends the new members.
        return Rewrite([], {"anyOf": members, **null_flag})
    return Rewrite(list(old_member), {"anyOf": [old_member, *members], **null_flag})


def remove_bound(raw: dict[str, Json], keyword: str) -> Rewrite:
    """Remove a bound. Before OpenAPI 3.1, `exclusiveMinimum` is a flag that goes with `minimum`."""
    bound = keyword.removeprefix("exclusive").lower()
    flag = f"exclusive{bound.title()}"
    if isinstance(raw.get(flag), bool):
        return Rewrite([bound, flag], {})
    return Rewrite([keyword], {})


def _with_more_types(spec: Spec, schema: Schema, members: list[Json]) -> dict[str, Json]:
    """Return one schema that lists the types of `schema` and of the new `members`.

    Swagger has lists of types but no unions, so what the schema refers to is copied into it.
    """
    copied: dict[str, Json] = {}
    for _, part in written_parts(spec.root, schema.location):
        for keyword in ("items", "additionalProperties", "format"):
            if keyword in part:
                copied.setdefault(keyword, part[keyword])
        copied["properties"] = mapping_at(part, "properties") | copied.get("properties", {})
        copied["required"] = [*copied.get("required", ()), *list_at(part, "required")]

    types = list(flatten(spec, schema).types or ["object"])
    for member in members:
        types += list_at(member, "type") or [member.get("type", "object")]
        for keyword, value in member.items():
            describes_contents = keyword in ("items", "properties", "additionalProperties")
            if describes_contents and not copied.get(keyword):
                copied[keyword] = value

    merged: dict[str, Json] = {"type": list(dict.fromkeys(types))}
    for keyword, value in copied.items():
        # An array must have `items`, even if that says nothing.
        if value or keyword == "items":
            merged[keyword] = value
    return merged
