"""Reads the values that a correction allows, for pydantic models."""

from __future__ import annotations

from datetime import date, datetime
from enum import Enum
from functools import cache
from typing import Any
from uuid import UUID

from .correction import Schema
from .values import class_of, convert

_SCALARS = (str, int, float, bool)


def read(schema: Schema, value: Any) -> Any:
    """The value as a model holds it. Raises ValueError if the schema refuses it."""
    return convert(schema, value, _read_class_or_text)


def is_coerced(given: Any, held: Any) -> bool:
    """Whether a lax SDK made another JSON type of a value, such as 7 of "007"."""
    if isinstance(given, list) and isinstance(held, list):
        return any(map(is_coerced, given, held))
    if isinstance(given, dict) and isinstance(held, dict):
        return any(map(is_coerced, given.values(), held.values()))
    if type(held) is type(given) or type(held) not in _SCALARS:
        return False
    return (type(given), type(held)) != (int, float)


def _read_class_or_text(schema: Schema, value: Any) -> Any:
    if "class" not in schema:
        if isinstance(value, int | float):
            raise ValueError("should be of type str")
        return _adapter(schema["format"]).validate_python(value)
    cls = class_of(schema)
    if isinstance(value, cls):
        return value
    if issubclass(cls, Enum):
        return cls(value)
    # openapi-generator's from_dict knows of unions and unknown keys. pydantic does not.
    return getattr(cls, "from_dict", cls.model_validate)(value)


@cache
def _adapter(text_format: str) -> Any:
    # Imported only now: few corrections need it, and every program's start would pay.
    from pydantic import AnyUrl, SecretStr, TypeAdapter

    times = {"date": date, "date-time": datetime}
    wrappers = {"uuid": UUID, "uri": AnyUrl, "password": SecretStr}
    return TypeAdapter({**times, **wrappers}[text_format])
