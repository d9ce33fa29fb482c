"""The values that a property of an SDK allows, in a form that can be compared and printed.

A "member" is one alternative of a union, and `whole` is a type with all its members. A "correction"
is a change that specfix makes to an installed SDK's checks at run time.
"""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple, TypeAlias

from specfix.document import Json, canonical, type_name
from specfix.spec import Schema
from specfix.spec.bounds import LOWER_BOUNDS, UPPER_BOUNDS
from specfix.spec.sdk import Sdk

ValueType: TypeAlias = dict[str, Json]
"""JSON Schema with one `type`, a `class`, an `anyOf` of those, or nothing for any value.

`"inline": True` marks an object that has demands on its properties, but no class of its own.
"""

_TIME_FORMATS = ("date-time", "date")
# An SDK has a Python type of its own for these. Other formats mean nothing to it.
_KNOWN_FORMATS = (*_TIME_FORMATS, "uuid", "uri", "byte", "password")

_NUMBER_LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_LIMITS_OF_TYPE: dict[str, tuple[str, ...]] = {
    "boolean": (),
    "string": ("minLength", "maxLength", "pattern"),
    "integer": _NUMBER_LIMITS,
    "number": _NUMBER_LIMITS,
    "array": ("minItems", "maxItems"),
    "object": ("minProperties", "maxProperties"),
}
_LIMITS = {*LOWER_BOUNDS, *UPPER_BOUNDS, "multipleOf", "pattern"}
_PROSE = {"title", "example", "examples", "externalDocs", "xml", "$comment"}
_ITEM_KEYWORDS = ("items", "additionalProperties")


class Impossible(Exception):
    """A change that no correction can make. Its text says why, as in "uses `allOf`"."""


def value_type(schema: Schema, sdk: Sdk) -> ValueType:
    """Return the values that a schema allows. Raises Impossible if no SDK could check it."""
    unknown = unknown_keywords(schema)
    if unknown:
        raise Impossible(f"uses `{unknown[0]}`")

    members = _members(schema, sdk)
    is_nullable = schema.nullable or any(member.get("nullable") for member in members)
    members = [without_null(member) for member in members]
    if {} in members:
        # One member allows any value, and so the union does too.
        return {}

    whole = _union_of(members)
    if is_nullable:
        whole["nullable"] = True
    return whole


def unknown_keywords(schema: Schema) -> list[str]:
    """Return the keywords that constrain a value in a way that a correction cannot."""
    unknown = []
    for keyword, value in schema.keywords.items():
        is_annotation = keyword in _PROSE or keyword.startswith("x-")
        is_switched_off = value is False  # as in `uniqueItems: false`
        if keyword not in _LIMITS and not is_annotation and not is_switched_off:
            unknown.append(keyword)
    if schema.all_of:
        unknown.append("allOf")
    if schema.discriminator:
        unknown.append("discriminator")
    return unknown


def without_null(whole: ValueType) -> ValueType:
    """Return a copy of a type that says nothing of null."""
    copy = dict(whole)
    copy.pop("nullable", None)
    return copy


def members_of(whole: ValueType) -> list[ValueType]:
    """Return the alternatives of a type, without regard to null."""
    if "anyOf" in whole:
        return list(whole["anyOf"])
    return [without_null(whole)]


def covers(new: ValueType, old: ValueType, enums: Mapping[str, ValueType]) -> bool:
    """Whether `new` allows all that `old` does, as the same Python type.

    `enums` has the values of each enum class.
    """
    if _allows_anything(new):
        return True
    if old.get("nullable") and not new.get("nullable"):
        return False
    for old_member in members_of(old):
        if not any(_covers_member(member, old_member, enums) for member in members_of(new)):
            return False
    return True


def outline(whole: ValueType) -> ValueType:
    """Return a type without its enums, bounds and patterns."""
    if "anyOf" in whole:
        outlines = [outline(member) for member in whole["anyOf"]]
        distinct = {canonical(member): member for member in outlines}
        return _union_of(list(distinct.values()))

    kept: ValueType = {}
    for keyword in ("type", "class"):
        if keyword in whole:
            kept[keyword] = whole[keyword]
    if whole.get("format") in _TIME_FORMATS:
        kept["format"] = whole["format"]
    for keyword in _ITEM_KEYWORDS:
        if keyword in whole:
            kept[keyword] = outline(whole[keyword])
    return kept


def printable_type(whole: ValueType, is_new: bool = False) -> ValueType:
    """Return a type as it is written in a correction.

    The `inline` mark is dropped, since the properties of an inline object are not checked. If the
    type `is_new` to the property, formats other than times are dropped too, since the SDK may not
    know how to send a value such as a UUID.
    """
    printable = dict(whole)
    printable.pop("inline", None)
    if is_new and whole.get("format") not in _TIME_FORMATS:
        printable.pop("format", None)

    for keyword in _ITEM_KEYWORDS:
        if keyword in whole:
            printable[keyword] = printable_type(whole[keyword], is_new)
    if "anyOf" in whole:
        printable["anyOf"] = [printable_type(member, is_new) for member in whole["anyOf"]]
    return printable


def _allows_anything(whole: ValueType) -> bool:
    return not whole


def _union_of(members: list[ValueType]) -> ValueType:
    if len(members) == 1:
        return members[0]
    return {"anyOf": members}


def _members(schema: Schema, sdk: Sdk) -> list[ValueType]:
    if schema.ref is not None:
        if schema.ref not in sdk.classes:
            raise Impossible(f"refers to {schema.ref}, for which the SDK has no class")
        return [{"class": sdk.classes[schema.ref].path}]
    if schema.any_of or schema.one_of:
        return _members_of_union(schema, sdk)

    types = schema.types or _implied_types(schema)
    if not types:
        return [{}]
    return [_member_of_type(name, schema, sdk) for name in types]


def _members_of_union(union: Schema, sdk: Sdk) -> list[ValueType]:
    members = []
    for choice in (*union.any_of, *union.one_of):
        # What stands beside the alternatives holds for each of them.
        merged = choice._replace(
            types=choice.types or union.types,
            enum=choice.enum or union.enum,
            keywords={**union.keywords, **choice.keywords},
        )
        whole = value_type(merged, sdk)
        for member in members_of(whole):
            members.append({**member, "nullable": whole.get("nullable")})
    return members


def _implied_types(schema: Schema) -> list[str]:
    """Return the types that the other keywords suggest, for a schema without `type`."""
    types = [type_name(value) for value in schema.enum or ()]
    if schema.items:
        types.append("array")
    elif schema.properties:
        types.append("object")
    return list(dict.fromkeys(types))


def _member_of_type(name: str, schema: Schema, sdk: Sdk) -> ValueType:
    """Return the values of one JSON type that a schema allows."""
    if name not in _LIMITS_OF_TYPE:
        raise Impossible(f"uses the type {name!r}")

    member: ValueType = {"type": name}
    if name == "string" and schema.format in _KNOWN_FORMATS:
        member["format"] = schema.format
    if schema.enum is not None:
        member["enum"] = list(schema.enum)
    for keyword in _LIMITS_OF_TYPE[name]:
        if keyword in schema.keywords:
            member[keyword] = schema.keywords[keyword]

    if name == "array":
        member["items"] = value_type(schema.items, sdk) if schema.items else {}
    if name == "object":
        if isinstance(schema.additional, Schema):
            member["additionalProperties"] = value_type(schema.additional, sdk)
        if schema.properties or schema.required or schema.additional is False:
            member["inline"] = True
    return member


def _covers_member(new: ValueType, old: ValueType, enums: Mapping[str, ValueType]) -> bool:
    if _allows_anything(new) or new == old:
        return True
    if old.get("class") in enums:
        # An enum class is compared by its values.
        old = enums[old["class"]]
    if "class" in new or "inline" in new:
        # Such a type covers only itself, and the two are not equal.
        return False
    if "type" not in old:
        # `old` is a model class or allows anything, and no plain JSON type covers either.
        return False

    is_wider_number = new["type"] == "number" and old["type"] == "integer"
    if new["type"] != old["type"] and not is_wider_number:
        return False
    for keyword in _ITEM_KEYWORDS:
        if not covers(new.get(keyword, {}), old.get(keyword, {}), enums):
            return False
    return _covers_format(new, old) and _covers_enum(new, old) and _covers_limits(new, old)


def _covers_format(new: ValueType, old: ValueType) -> bool:
    if "format" in new:
        return bool(new["format"] == old.get("format"))
    # Plain text counts as covering a UUID or a URL, but not a time, which is another Python type.
    return old.get("format") not in _TIME_FORMATS


def _covers_enum(new: ValueType, old: ValueType) -> bool:
    if "enum" not in new:
        return True
    return "enum" in old and all(value in new["enum"] for value in old["enum"])


def _covers_limits(new: ValueType, old: ValueType) -> bool:
    pattern = new.get("pattern")
    if pattern is not None and pattern != old.get("pattern"):
        return False

    new_step = new.get("multipleOf")
    if new_step:
        divides_old_step = "multipleOf" in old and old["multipleOf"] % new_step == 0
        if not divides_old_step:
            return False

    return _lower_end(new) <= _lower_end(old) and _upper_end(new) >= _upper_end(old)


class _End(NamedTuple):
    """One end of a range of numbers or sizes. Ends compare as they lie on the number line."""

    limit: float
    offset: int = 0
    """For an exclusive end, 1 if it lies just above the limit, and -1 if just below."""


def _lower_end(member: ValueType) -> _End:
    ends = []
    for keyword in LOWER_BOUNDS:
        if keyword in member:
            offset = 1 if keyword == "exclusiveMinimum" else 0
            ends.append(_End(member[keyword], offset))
    if ends:
        return max(ends)
    if member["type"] in ("string", "array", "object"):
        # No size is below zero.
        return _End(0)
    return _End(-inf)


def _upper_end(member: ValueType) -> _End:
    ends = [_End(inf)]
    for keyword in UPPER_BOUNDS:
        if keyword in member:
            offset = -1 if keyword == "exclusiveMaximum" else 0
            ends.append(_End(member[keyword], offset))
    return min(ends)
