"""Checks a value against the schema in a correction."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any

from .correction import Correction, Schema

Reader = Callable[[Schema, Any], Any]
"""Turns a value into an SDK's class, a time or wrapped text, or raises ValueError."""

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (float, int),
    "boolean": (bool,),
    "array": (list, tuple),
    "object": (dict, Mapping),
}
_TIME_NAMES = {"date-time": "datetime", "date": "date"}
_WRAPPED_TEXT = ("uuid", "uri", "password")
"""Text of these formats is held in a class of its own."""
_LIMITS: dict[str, Callable[[Any, Any], object]] = {
    "enum": lambda value, allowed: value in allowed,
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
    "multipleOf": lambda value, step: value % step == 0,
    "pattern": lambda value, pattern: re.search(pattern, value),
    **dict.fromkeys(
        ("minLength", "minItems", "minProperties"), lambda value, n: len(value) >= n
    ),
    **dict.fromkeys(
        ("maxLength", "maxItems", "maxProperties"), lambda value, n: len(value) <= n
    ),
}


class WrongType(ValueError):
    """A value is of no type that the schema allows."""


def convert(schema: Schema, value: Any, read: Reader) -> Any:
    """The value as a model holds it. Raises ValueError if the schema refuses it."""
    if value is None and (schema.get("nullable") or not schema):
        return None
    if "anyOf" in schema:
        return convert(member_for(schema, value, read), value, read)
    if value is not None and is_read(schema):
        return read(schema, value)
    if value is not None and schema.get("format") in _WRAPPED_TEXT:
        plain = {key: limit for key, limit in schema.items() if key != "format"}
        convert(plain, _as_text(value), read)
        return read(schema, value)
    if "class" in schema or not _has_type(value, schema.get("type")):
        raise _wrong_type(schema)
    for keyword, limit in schema.items():
        if keyword in _LIMITS and not _LIMITS[keyword](value, limit):
            demand = "be one of" if keyword == "enum" else f"keep to its {keyword}"
            raise ValueError(f"must {demand} {limit!r}")
    if "items" in schema:
        return [convert(schema["items"], item, read) for item in value]
    if inner := schema.get("additionalProperties"):
        return {key: convert(inner, item, read) for key, item in value.items()}
    return value


def member_for(choice: Schema, value: Any, read: Reader) -> Schema:
    """The first member of an `anyOf` that takes a value."""
    for member in choice["anyOf"]:
        with suppress(ValueError):
            convert(member, value, read)
            return dict(member)
    raise _wrong_type(choice)


def is_read(schema: Schema) -> bool:
    """Whether a model holds something else here than what JSON has."""
    return "class" in schema or schema.get("format") in _TIME_NAMES


def class_of(schema: Schema) -> Any:
    """The SDK's class that a schema stands for."""
    module, _, name = schema["class"].partition(":")
    return operator.attrgetter(name)(import_module(module))


def type_names(schema: Schema) -> set[str]:
    """The names of the Python types in a schema, such as `list` and `str`."""
    if "class" in schema:
        return {re.split("[:.]", schema["class"])[-1]}
    if schema.get("format") in _TIME_NAMES:
        return {_TIME_NAMES[schema["format"]]}
    inner = [schema[key] for key in ("items", "additionalProperties") if key in schema]
    own = {_TYPES[schema["type"]][0].__name__} if "type" in schema else set()
    return own.union(*map(type_names, (*inner, *schema.get("anyOf", ()))))


def without_done_retyping(correction: Correction, declared: set[str]) -> Correction:
    """Without its change of type, if the SDK has made that change itself."""
    if correction.becomes is None:
        return correction
    new, was = type_names(correction.becomes), type_names(correction.was or {})
    # Names cannot tell list[str] from list[list[str]], so such a change is always made.
    is_telling = bool(was - new) or not was
    is_done = is_telling and declared >= new and declared.isdisjoint(was - new)
    return correction._replace(becomes=None, was=None) if is_done else correction


def _wrong_type(schema: Schema) -> WrongType:
    return WrongType(f"should be of type {' or '.join(sorted(type_names(schema)))}")


def _as_text(value: Any) -> Any:
    if hasattr(value, "get_secret_value"):
        return value.get_secret_value()
    is_wrapped = type(value).__name__.endswith(("UUID", "Url"))
    return str(value) if is_wrapped else value


def _has_type(value: Any, name: str | None) -> bool:
    if name is None:
        return True
    is_boolean = isinstance(value, bool)
    return isinstance(value, _TYPES[name]) and is_boolean == (name == "boolean")
