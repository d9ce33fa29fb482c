"""Checks a value against the schema in a correction.

A correction's schema uses only a few keywords, so this needs no library. One of them is
specfix's own: `{"class": "module:Name"}` stands for a class of the SDK.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from .correction import Correction, Schema

Reader = Callable[[Schema, Any], Any]
"""Converts a value to an SDK's class, a time, a UUID, a URL or a secret.

It raises ValueError for a value that it cannot convert.
"""

# The first class of each is the one that an annotation would name.
_CLASSES_OF_TYPE: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (float, int),
    "boolean": (bool,),
    "array": (list, tuple),
    "object": (dict, Mapping),
}
_CLASS_NAME_OF_TIME = {"date-time": "datetime", "date": "date"}
# A model holds text of these formats in a class of its own.
_WRAPPED_FORMATS = ("uuid", "uri", "password")

_LIMIT_CHECKS: dict[str, Callable[[Any, Any], object]] = {
    "enum": lambda value, allowed: value in allowed,
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
    "multipleOf": lambda value, step: value % step == 0,
    "pattern": lambda value, pattern: re.search(pattern, value),
    "minLength": lambda value, size: len(value) >= size,
    "maxLength": lambda value, size: len(value) <= size,
    "minItems": lambda value, size: len(value) >= size,
    "maxItems": lambda value, size: len(value) <= size,
    "minProperties": lambda value, size: len(value) >= size,
    "maxProperties": lambda value, size: len(value) <= size,
}


class WrongType(ValueError):
    """A value is of no type that the schema allows."""


def convert(schema: Schema, value: Any, read: Reader) -> Any:
    """Return the value as a model holds it, or raise ValueError if it is refused."""
    # The empty schema allows any value, and so None too.
    if value is None and (schema.get("nullable") or not schema):
        return None
    if "anyOf" in schema:
        member = schema["anyOf"][index_of_member(schema, value, read)]
        return convert(member, value, read)

    if value is not None and is_class_or_time(schema):
        return read(schema, value)
    if value is not None and schema.get("format") in _WRAPPED_FORMATS:
        _check_type_and_limits(schema, _unwrapped(value))
        return read(schema, value)

    _check_type_and_limits(schema, value)
    if "items" in schema:
        return [convert(schema["items"], item, read) for item in value]
    item_schema = schema.get("additionalProperties")
    if item_schema:
        return {key: convert(item_schema, item, read) for key, item in value.items()}
    return value


def index_of_member(union: Schema, value: Any, read: Reader) -> int:
    """Return the position of the first member of an `anyOf` that takes a value."""
    for index, member in enumerate(union["anyOf"]):
        try:
            convert(member, value, read)
        except ValueError:
            continue
        return index
    raise _wrong_type(union)


def is_class_or_time(schema: Schema) -> bool:
    """Whether a schema stands for a class of the SDK, a date or a datetime."""
    return "class" in schema or schema.get("format") in _CLASS_NAME_OF_TIME


def class_of(schema: Schema) -> Any:
    """Return the SDK's class that a schema stands for."""
    module, _, name = schema["class"].partition(":")
    return operator.attrgetter(name)(import_module(module))


def type_names(schema: Schema) -> set[str]:
    """Return the names of the Python types in a schema, such as `list` and `str`."""
    if "class" in schema:
        # `shop.models:Pet.Kind` gives `Kind`.
        *_, class_name = re.split("[:.]", schema["class"])
        return {class_name}
    if schema.get("format") in _CLASS_NAME_OF_TIME:
        return {_CLASS_NAME_OF_TIME[schema["format"]]}

    names = set()
    if "type" in schema:
        names.add(_CLASSES_OF_TYPE[schema["type"]][0].__name__)
    for keyword in ("items", "additionalProperties"):
        if keyword in schema:
            names |= type_names(schema[keyword])
    for member in schema.get("anyOf", ()):
        names |= type_names(member)
    return names


def without_needless_retyping(correction: Correction, declared: set[str]) -> Correction:
    """Drop a correction's change of type if the SDK has made that change itself.

    The change is from the type `correction.was` to the type `correction.becomes`.
    `declared` has the names of the types that the installed SDK gives the property.
    """
    if correction.becomes is None:
        return correction

    new_names = type_names(correction.becomes)
    old_names = type_names(correction.was or {})
    dropped_names = old_names - new_names
    if old_names and not dropped_names:
        # Names cannot tell list[str] from list[list[str]], so the change is made.
        return correction
    sdk_has_changed = new_names <= declared and declared.isdisjoint(dropped_names)
    if sdk_has_changed:
        return correction._replace(becomes=None, was=None)
    return correction


def _check_type_and_limits(schema: Schema, value: Any) -> None:
    # For a schema with "class", `convert` calls this only if the value is None.
    if "class" in schema or not _has_type(value, schema.get("type")):
        raise _wrong_type(schema)

    for keyword, limit in schema.items():
        check = _LIMIT_CHECKS.get(keyword)
        if check is None or check(value, limit):
            continue
        if keyword == "enum":
            raise ValueError(f"must be one of {limit!r}")
        raise ValueError(f"must keep to its {keyword} {limit!r}")


def _has_type(value: Any, type_name: str | None) -> bool:
    if type_name is None:
        return True
    if isinstance(value, bool):
        # Python takes a bool for an int.
        return type_name == "boolean"
    return isinstance(value, _CLASSES_OF_TYPE[type_name])


def _wrong_type(schema: Schema) -> WrongType:
    names = " or ".join(sorted(type_names(schema)))
    return WrongType(f"should be of type {names}")


def _unwrapped(value: Any) -> Any:
    """Return the text in a secret, a UUID or a URL. Any other value stays as it is."""
    if hasattr(value, "get_secret_value"):
        return value.get_secret_value()
    if type(value).__name__.endswith(("UUID", "Url")):
        return str(value)
    return value
