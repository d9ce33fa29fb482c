"""Reads the values that a correction allows, for pydantic models."""

from __future__ import annotations

from datetime import date, datetime
from enum import Enum
from functools import cache
from typing import Any
from uuid import UUID

from .correction import Schema
from .values import WrongType, class_of, convert

_SCALARS = (str, int, float, bool)


def read(schema: Schema, value: Any) -> Any:
    """Return the value as a model holds it, or raise ValueError if it is refused."""
    return convert(schema, value, _read_class_or_text)


def is_coerced(given: Any, held: Any) -> bool:
    """Whether validation changed the JSON type of a value, as from "007" to 7."""
    if isinstance(given, list) and isinstance(held, list):
        return any(map(is_coerced, given, held))
    if isinstance(given, dict) and isinstance(held, dict):
        return any(map(is_coerced, given.values(), held.values()))
    if type(given) is int and type(held) is float:
        # In JSON, both are numbers.
        return False
    return type(held) in _SCALARS and type(held) is not type(given)


def _read_class_or_text(schema: Schema, value: Any) -> Any:
    """Return an instance of an SDK's class, or text as a time, UUID, URL or secret."""
    if "class" in schema:
        return _read_instance(class_of(schema), value)
    if isinstance(value, int | float):
        # pydantic would take a number for a Unix time.
        raise WrongType("should be of type str")
    return _adapter(schema["format"]).validate_python(value)


def _read_instance(cls: Any, value: Any) -> Any:
    if isinstance(value, cls):
        return value
    if issubclass(cls, Enum):
        return cls(value)
    if hasattr(cls, "from_dict"):
        # openapi-generator's own reader knows of unions and of unknown keys.
        return cls.from_dict(value)
    return cls.model_validate(value)


@cache
def _adapter(text_format: str) -> Any:
    # Imported only now: few corrections need it, and every program's start would pay.
    from pydantic import AnyUrl, SecretStr, TypeAdapter

    classes = {
        "date": date,
        "date-time": datetime,
        "uuid": UUID,
        "uri": AnyUrl,
        "password": SecretStr,
    }
    return TypeAdapter(classes[text_format])
