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

ABSENT: Any = ...
"""Stands where there is no value, since None is JSON's null."""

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
    return _TYPE_NAMES.get(type(value), "array")


def to_pointer(location: Location) -> str:
    """A location as a JSON pointer: `/paths/~1pets`."""
    return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in location)


def to_jsonpath(location: Location) -> str:
    """A location as a JSONPath query that selects just it: `$.paths['/pets']`."""
    return "$" + "".join(map(_segment, location))


def _segment(key: str | int) -> str:
    if isinstance(key, str) and key.isascii() and key.isidentifier():
        return f".{key}"
    return f"[{jsonpath_literal(key)}]"


def jsonpath_literal(value: Json) -> str:
    """A value as it is written within a JSONPath query."""
    text = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and "'" not in value and '"' not in value:
        return f"'{text[1:-1]}'"
    return text


def from_pointer(fragment: str) -> tuple[str, ...]:
    """The keys of a JSON pointer, as a URL's fragment spells it."""
    keys = unquote(fragment).split("/")[1:]
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in keys)


def value_at(root: Json, location: Location) -> Json:
    """The value at `location`, or ABSENT."""
    for key in location:
        if isinstance(root, dict):
            root = root.get(key, ABSENT)
        elif isinstance(root, list) and (digits := str(key)).isdecimal() and len(digits) < 10:
            root = root[int(key)] if int(key) < len(root) else ABSENT
        else:
            return ABSENT
    return root


def canonical(value: Json) -> Hashable:
    """A hashable key for comparing as JSON: `true` is not `1`, and key order is ignored."""
    if isinstance(value, dict):
        return frozenset((key, canonical(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return ("array", *map(canonical, value))
    if isinstance(value, bool):
        return ("boolean", value)
    scalar: Hashable = value.exact if isinstance(value, SpeltFloat) else value
    return scalar


def same(left: Json, right: Json) -> bool:
    """Whether two values are equal as JSON."""
    if left is right:
        return True
    if left != right:
        return False
    return spelling(left) == spelling(right) or canonical(left) == canonical(right)


def spelling(value: Json) -> Hashable:
    """A key that is quick to make. Only values that are equal as JSON share one."""
    try:
        # Version 2 writes equal values as equal bytes. It takes only the built-in types.
        return marshal.dumps(value, 2)
    except ValueError:
        return repr(value)


def mapping_at(root: Json, *location: str | int) -> dict[str, Json]:
    """The object at `location`, or an empty one: real specs hold anything anywhere."""
    value = value_at(root, location) if location else root
    return value if isinstance(value, dict) else {}


def list_at(root: Json, *location: str | int) -> list[Json]:
    """The list at `location`, or an empty one if anything else is there."""
    value = value_at(root, location)
    return value if isinstance(value, list) else []


def text_at(root: Json, *location: str | int) -> str:
    """The string at `location`, or an empty one if anything else is there."""
    value = value_at(root, location)
    return value if isinstance(value, str) else ""


def show(value: Json, width: int = 60) -> str:
    """A value as a message quotes it."""
    if isinstance(value, SpeltFloat) and value.exact != value:
        return shorten(value.as_json, width)
    return "nothing" if value is ABSENT else shorten(json.dumps(value, ensure_ascii=False), width)
