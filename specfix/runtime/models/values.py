"""Values that no schema describes: copying them, and making them JSON."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from datetime import date, datetime
from enum import Enum
from typing import Any

from . import times as _times
from .json_text import ExactNumber, parse_number, wire_number

SCALARS = frozenset({str, int, float, bool, type(None)})


class _Null(Enum):
    NULL = "null"

    def __repr__(self) -> str:
        return "NULL"


NULL: Any = _Null.NULL
"""Give a field this to send a null. None leaves the field out."""


def copy_json(value: Any) -> Any:
    """New containers around the same leaves, so that an edit stays in one place."""
    if type(value) is dict or isinstance(value, Mapping):
        entries = dict(value)
        for key, item in value.items():
            if type(item) is dict:
                entries[key] = copy_json(item) if item else {}
            elif type(item) not in SCALARS:
                entries[key] = copy_json(item)
        return entries
    if isinstance(value, list):
        return [item if type(item) in SCALARS else copy_json(item) for item in value]
    if type(value) in (tuple, set, deque, bytearray):
        return type(value)(map(copy_json, value))
    return value


def copy_parsed(value: Any) -> Any:
    """`copy_json` for parsed JSON, in which a Decimal is a number."""
    if type(value) in SCALARS:
        return value
    if type(value) is dict or isinstance(value, Mapping):
        entries = dict(value)
        for key, item in value.items():
            if type(item) not in SCALARS:
                entries[key] = copy_parsed(item)
        return entries
    if isinstance(value, list):
        return [copy_parsed(item) for item in value]
    if is_instance_of(value, "Decimal") and value.is_finite():
        return parse_number(str(value))
    return copy_json(value)


def is_instance_of(value: object, class_name: str) -> bool:
    """By name, since importing `decimal` or `uuid` would slow every start."""
    return any(base.__name__ == class_name for base in type(value).__mro__)


def without_nones(value: Any) -> Any:
    """A copy in which no dict has None for a value."""
    if isinstance(value, Mapping):
        return {k: without_nones(v) for k, v in value.items() if v is not None}
    if isinstance(value, list | tuple):
        return [without_nones(item) for item in value]
    return value


def to_json(value: Any) -> Any:
    """The wire form of a value, which shares no container with it."""
    if type(value) is dict or isinstance(value, Mapping):
        entries = dict(value)
        for key, item in value.items():
            if type(item) is dict:
                entries[key] = to_json(item) if item else {}
            elif type(item) not in SCALARS:
                entries[key] = to_json(item)
        return entries
    if isinstance(value, list | tuple):
        return [item if type(item) in SCALARS else to_json(item) for item in value]
    if isinstance(value, Enum):
        return None if value is NULL else to_json(value.value)
    if isinstance(value, date):
        return _times.spell(value) if isinstance(value, datetime) else value.isoformat()
    return _object_to_json(value)


def _object_to_json(value: Any) -> Any:
    if isinstance(value, ExactNumber):
        return wire_number(value)
    # The class is asked, since some objects answer to any attribute.
    kind = type(value)
    if hasattr(kind, "to_wire"):
        return value.to_wire()
    if isinstance(keys := getattr(value, "attribute_map", None), dict):
        # One of the official Kubernetes client's own models, or a look-alike.
        names = getattr(value, "openapi_types", keys)
        fields = {keys[name]: getattr(value, name) for name in names}
        return to_json({key: item for key, item in fields.items() if item is not None})
    # What that client sends of other objects.
    for method in ("get_secret_value", "to_dict", "model_dump"):
        if hasattr(kind, method):
            return to_json(getattr(value, method)())
    if hasattr(kind, "__dataclass_fields__"):
        return to_json({n: getattr(value, n) for n in kind.__dataclass_fields__})
    # By name, since importing these two would slow every start.
    return str(value) if kind.__name__ in ("Decimal", "UUID") else copy_json(value)
