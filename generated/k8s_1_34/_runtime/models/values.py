"""Values that no schema describes: copying them, and making them JSON.

These loops visit every free-form value of a reply, so they avoid calls where they can.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from datetime import date, datetime
from enum import Enum
from typing import Any

from . import times
from .json_text import ExactNumber, parse_number, wire_number

SCALARS = frozenset({str, int, float, bool, type(None)})


class _Null(Enum):
    NULL = "null"

    def __repr__(self) -> str:
        return "NULL"


NULL: Any = _Null.NULL
"""Set a field to this to send a null. None leaves the field out."""


def copy_json(value: Any) -> Any:
    """Return a deep copy of the containers. Other objects are shared, not copied."""
    if type(value) in SCALARS:
        return value
    if type(value) is dict or isinstance(value, Mapping):
        entries = dict(value)
        for key, item in value.items():
            if type(item) is dict and not item:
                entries[key] = {}
            elif type(item) not in SCALARS:
                entries[key] = copy_json(item)
        return entries
    if isinstance(value, list):
        return [copy_json(item) for item in value]
    if type(value) in (tuple, set, deque, bytearray):
        return type(value)(map(copy_json, value))
    return value


def copy_parsed(value: Any) -> Any:
    """Like `copy_json`, but for parsed JSON, in which a Decimal is a number."""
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
    """Like `isinstance`, but by name. Importing `decimal` or `uuid` slows the start."""
    return any(base.__name__ == class_name for base in type(value).__mro__)


def without_nones(value: Any) -> Any:
    """Return a copy in which no dict has None for a value."""
    if isinstance(value, Mapping):
        entries = {}
        for key, item in value.items():
            if item is not None:
                entries[key] = without_nones(item)
        return entries
    if isinstance(value, list | tuple):
        return [without_nones(item) for item in value]
    return value


def to_json(value: Any) -> Any:
    """Return the wire form of a value, which shares no container with it."""
    if type(value) is dict or isinstance(value, Mapping):
        entries = dict(value)
        for key, item in value.items():
            if type(item) is dict:
                entries[key] = to_json(item) if item else {}
            elif type(item) not in SCALARS:
                entries[key] = to_json(item)
        return entries
    if isinstance(value, list | tuple):
        items = list(value)
        for index, item in enumerate(value):
            if type(item) not in SCALARS:
                items[index] = to_json(item)
        return items

    if value is NULL:
        return None
    if isinstance(value, Enum):
        return to_json(value.value)
    if isinstance(value, datetime):
        return times.spell(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, ExactNumber):
        return wire_number(value)
    return _object_to_json(value)


def _object_to_json(value: Any) -> Any:
    """Write a model, or any other object that the official Kubernetes client sends."""
    # The class is asked, since some objects, such as mocks, have every attribute.
    kind = type(value)
    if hasattr(kind, "to_wire"):
        return value.to_wire()
    if isinstance(getattr(value, "attribute_map", None), dict):
        return to_json(_entries_of_client_model(value))

    for method in ("get_secret_value", "to_dict", "model_dump"):
        if hasattr(kind, method):
            return to_json(getattr(value, method)())
    if hasattr(kind, "__dataclass_fields__"):
        fields = {name: getattr(value, name) for name in kind.__dataclass_fields__}
        return to_json(fields)

    # By name, since importing these two would slow every start.
    if kind.__name__ in ("Decimal", "UUID"):
        return str(value)
    return copy_json(value)


def _entries_of_client_model(model: Any) -> dict[str, Any]:
    """Return the set fields, by wire name, of a model of the Kubernetes client."""
    entries = {}
    for name in getattr(model, "openapi_types", model.attribute_map):
        value = getattr(model, name)
        if value is not None:
            entries[model.attribute_map[name]] = value
    return entries
