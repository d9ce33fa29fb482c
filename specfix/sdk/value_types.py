"""The values that a property of an SDK allows, in a form that can be compared and printed."""

from collections.abc import Mapping
from math import inf
from typing import TypeAlias

from specfix.document import Json, canonical, type_name
from specfix.spec import Schema
from specfix.spec.sdk import Sdk

ValueType: TypeAlias = dict[str, Json]
"""JSON Schema with one `type`, a `class`, an `anyOf` of those, or nothing for any value."""

_TIMES = ("date-time", "date")
# An SDK has a Python type of its own for these. Other formats mean nothing to it.
_FORMATS = (*_TIMES, "uuid", "uri", "byte", "password")
_RANGE = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_LIMITS = {
    "string": ("minLength", "maxLength", "pattern"),
    "integer": _RANGE,
    "number": _RANGE,
    "array": ("minItems", "maxItems"),
    "object": ("minProperties", "maxProperties"),
}
_ALL_LIMITS = {keyword for keywords in _LIMITS.values() for keyword in keywords}
_PROSE = {"title", "example", "examples", "externalDocs", "xml", "$comment"}
_INNER = ("items", "additionalProperties")


class Impossible(Exception):
    """A change that cannot be made in place. Its text says what the change does."""


def value_type(schema: Schema, sdk: Sdk) -> ValueType:
    """The values that a schema allows. Raises Impossible if no SDK could check it."""
    if unknown := unknown_keywords(schema):
        raise Impossible(f"uses `{unknown[0]}`")
    members = _members(schema, sdk)
    is_nullable = schema.nullable or any(each.get("nullable") for each in members)
    members = [{k: v for k, v in each.items() if k != "nullable"} for each in members]
    whole = {} if {} in members else members[0] if len(members) == 1 else {"anyOf": members}
    return {**whole, "nullable": True} if is_nullable and whole else whole


def unknown_keywords(schema: Schema) -> list[str]:
    """Those that constrain a value in a way that a correction cannot."""
    harmless = _ALL_LIMITS | _PROSE
    own = [
        k
        for k, v in schema.keywords.items()
        if k not in harmless and k[:2] != "x-" and v is not False
    ]
    return own + ["allOf"] * bool(schema.all_of) + ["discriminator"] * bool(schema.discriminator)


def members_of(value: ValueType) -> list[ValueType]:
    """The alternatives of a type, without regard to null."""
    return list(value.get("anyOf", [{k: v for k, v in value.items() if k != "nullable"}]))


def covers(new: ValueType, old: ValueType, enums: Mapping[str, ValueType]) -> bool:
    """Whether `new` allows all that `old` does, as the same Python type.

    `enums` has the values of each enum class.
    """
    if new and not new.get("nullable") and old.get("nullable"):
        return False
    return all(any(_covers(n, o, enums) for n in members_of(new)) for o in members_of(old))


def outline(value: ValueType) -> ValueType:
    """A type without its enums, bounds and patterns."""
    if "anyOf" in value:
        first, *others = {canonical(each): each for each in map(outline, value["anyOf"])}.values()
        return {"anyOf": [first, *others]} if others else first
    kept: ValueType = {key: value[key] for key in ("type", "class") if key in value}
    kept |= {"format": value["format"]} if value.get("format") in _TIMES else {}
    return kept | {key: outline(value[key]) for key in _INNER if key in value}


def printable_type(value: Json, is_new: bool = False) -> Json:
    """A type as a correction states it. The properties of an inline object are not checked.

    Text in a type that `is_new` stays `str`, since the SDK may not know how to send a UUID.
    """
    if isinstance(value, list):
        return [printable_type(each, is_new) for each in value]
    nested = (*_INNER, "anyOf")
    left_out = ("inline", *(["format"] if is_new and value.get("format") not in _TIMES else []))
    return {
        key: printable_type(item, is_new) if key in nested else item
        for key, item in value.items()
        if key not in left_out
    }


def _members(schema: Schema, sdk: Sdk) -> list[ValueType]:
    if schema.ref is not None:
        if schema.ref not in sdk.classes:
            raise Impossible(f"refers to {schema.ref}, for which the SDK has no class")
        return [{"class": sdk.classes[schema.ref].path}]
    if choices := (*schema.any_of, *schema.one_of):
        # What stands beside the alternatives holds for each of them.
        merged = (
            each._replace(
                types=each.types or schema.types,
                enum=each.enum or schema.enum,
                keywords={**schema.keywords, **each.keywords},
            )
            for each in choices
        )
        inner = [value_type(each, sdk) for each in merged]
        return [
            {**member, "nullable": each.get("nullable")}
            for each in inner
            for member in members_of(each)
        ]
    implied = dict.fromkeys(map(type_name, schema.enum or ()))
    implied |= {"array": None} if schema.items else {"object": None} if schema.properties else {}
    return [_of_type(name, schema, sdk) for name in schema.types or implied] or [{}]


def _of_type(name: str, schema: Schema, sdk: Sdk) -> ValueType:
    if name not in (*_LIMITS, "boolean"):
        raise Impossible(f"uses the type {name!r}")
    value: ValueType = {"type": name}
    if name == "string" and schema.format in _FORMATS:
        value["format"] = schema.format
    if schema.enum is not None:
        value["enum"] = list(schema.enum)
    value |= {key: schema.keywords[key] for key in _LIMITS.get(name, ()) if key in schema.keywords}
    if name == "array":
        value["items"] = value_type(schema.items, sdk) if schema.items else {}
    if name == "object" and isinstance(schema.additional, Schema):
        value["additionalProperties"] = value_type(schema.additional, sdk)
    if name == "object" and (schema.properties or schema.required or schema.additional is False):
        value["inline"] = True
    return value


def _covers(new: ValueType, old: ValueType, enums: Mapping[str, ValueType]) -> bool:
    if not new or new == old:
        return True
    old = enums.get(old.get("class", ""), old)
    if "class" in new or "type" not in old:
        return False
    if new["type"] != old["type"] and (new["type"], old["type"]) != ("number", "integer"):
        return False
    formats = new.get("format"), old.get("format")
    if formats[0] != formats[1] and (formats[0] or formats[1] in _TIMES):
        return False
    if "enum" in new and not ("enum" in old and all(v in new["enum"] for v in old["enum"])):
        return False
    inner = all(covers(new.get(key, {}), old.get(key, {}), enums) for key in _INNER)
    return inner and "inline" not in new and _has_looser_limits(new, old)


def _has_looser_limits(new: ValueType, old: ValueType) -> bool:
    if new.get("pattern") not in (None, old.get("pattern")):
        return False
    if (step := new.get("multipleOf")) and old.get("multipleOf", step / 2) % step:
        return False
    return all(_reach(new, end) >= _reach(old, end) for end in ("min", "max"))


def _reach(value: ValueType, end: str) -> tuple[float, bool]:
    """How far values may go towards one end. The greater is the looser."""
    sign = 1 if end == "max" else -1
    inclusive = [f"{end}{measure}" for measure in ("imum", "Length", "Items", "Properties")]
    limits = [(key, True) for key in inclusive] + [(f"exclusive{end.title()}imum", False)]
    found = [(sign * value[key], is_inclusive) for key, is_inclusive in limits if key in value]
    has_size = end == "min" and value["type"] in ("string", "array", "object")
    return min(found, default=(0 if has_size else inf, True))
