"""Parsed JSON values, and locations within them."""

import json
import marshal
from collections.abc import Hashable
from typing import Any, TypeAlias
from urllib.parse import unquote

from specfix.document.numbers import SpeltFloat, SpeltInt
from specfix.errors import shorten

Json: TypeAlias = Any
Location: TypeAlias = tuple[str | int, ...]
"""The keys and indexes that lead from a document's root to a value."""

ABSENT: Any = ...
"""Stands where there is no value, since None is JSON's null."""

_MAX_INDEX_DIGITS = 9
_TYPE_NAMES = {
    dict: "object",
    list: "array",
    str: "string",
    int: "integer",
    float: "number",
    SpeltInt: "integer",
    SpeltFloat: "number",
    bool: "boolean",
    type(None): "null",
}


class Stream(list[Json]):
    """The documents of a file that holds several."""


def type_name(value: Json) -> str:
    """JSON Schema's word for a value's type, such as "object"."""
    # The table lacks only Stream and tuple, which are both arrays.
    return _TYPE_NAMES.get(type(value), "array")


def to_pointer(location: Location) -> str:
    """A location as a JSON pointer: `/paths/~1pets`."""
    pointer = ""
    for key in location:
        pointer += "/" + str(key).replace("~", "~0").replace("/", "~1")
    return pointer


def from_pointer(fragment: str) -> tuple[str, ...]:
    """The keys of a JSON pointer, as a URL's fragment spells it: `#/paths/~1pets`."""
    _before_first_slash, *keys = unquote(fragment).split("/")
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in keys)


def to_jsonpath(location: Location) -> str:
    """A location as a JSONPath query that selects just it: `$.paths['/pets']`."""
    query = "$"
    for key in location:
        if isinstance(key, str) and key.isascii() and key.isidentifier():
            query += f".{key}"
        else:
            query += f"[{jsonpath_literal(key)}]"
    return query


def jsonpath_literal(value: Json) -> str:
    """A value as it is written within a JSONPath query. Text gets single quotes if it can."""
    text = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and "'" not in value and '"' not in value:
        return f"'{text[1:-1]}'"
    return text


def value_at(root: Json, location: Location) -> Json:
    """The value at `location`, or ABSENT. An index may be text, as it is in a pointer."""
    value = root
    for key in location:
        if isinstance(value, dict):
            value = value.get(key, ABSENT)
        elif isinstance(value, list):
            digits = str(key)
            if not digits.isdecimal() or len(digits) > _MAX_INDEX_DIGITS:
                return ABSENT
            index = int(key)
            if index >= len(value):
                return ABSENT
            value = value[index]
        else:
            return ABSENT
    return value


def mapping_at(root: Json, *location: str | int) -> dict[str, Json]:
    """The object at `location`, or an empty one if anything else is there."""
    value = root
    if location:
        value = value_at(root, location)
    if isinstance(value, dict):
        return value
    return {}


def list_at(root: Json, *location: str | int) -> list[Json]:
    """The list at `location`, or an empty one if anything else is there."""
    value = value_at(root, location)
    if isinstance(value, list):
        return value
    return []


def text_at(root: Json, *location: str | int) -> str:
    """The string at `location`, or an empty one if anything else is there."""
    value = value_at(root, location)
    if isinstance(value, str):
        return value
    return ""


def canonical(value: Json) -> Hashable:
    """A hashable key for comparing as JSON: `true` is not `1`, and key order is ignored."""
    if isinstance(value, dict):
        return frozenset((key, canonical(item)) for key, item in value.items())
    if isinstance(value, (list, tuple)):
        return ("array", *map(canonical, value))
    if isinstance(value, bool):
        return ("boolean", value)
    if isinstance(value, SpeltFloat):
        return value.exact
    scalar: Hashable = value
    return scalar


def same(left: Json, right: Json) -> bool:
    """Whether two values are equal as JSON."""
    if left is right:
        return True
    if left != right:
        return False
    # Python's `==` is not enough, since it takes `true` for `1`. Equal results of `spelling` settle
    # most cases quickly, and `canonical` decides the rest, such as keys in another order.
    return spelling(left) == spelling(right) or canonical(left) == canonical(right)


def spelling(value: Json) -> Hashable:
    """A fast key for a value. Equal keys imply equal JSON, but the converse does not hold."""
    try:
        # Unlike later ones, version 2 of marshal's format does not depend on which objects are
        # shared. marshal refuses subclasses of the built-in types, such as SpeltFloat.
        return marshal.dumps(value, 2)
    except ValueError:
        return repr(value)


def show(value: Json, width: int = 60) -> str:
    """A value as a message quotes it."""
    if value is ABSENT:
        return "nothing"
    if isinstance(value, SpeltFloat) and value.exact != value:
        # It was written with more digits than a float holds.
        return shorten(value.as_json, width)
    return shorten(json.dumps(value, ensure_ascii=False), width)
