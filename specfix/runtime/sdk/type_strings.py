"""A schema as the text, such as `list[Pet]`, by which an ApiClient reads a value."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

from .correction import Schema
from .values import WrongType, class_of, is_read, member_for, type_names


def type_string(schema: Schema, model: type, otherwise: str) -> str:
    """The type of a property of `model`. What fits no `anyOf` is `otherwise`."""
    home = sys.modules[model.__module__.rpartition(".")[0] or model.__module__]
    if "items" in schema:
        return f"list[{type_string(schema['items'], model, 'object')}]"
    if is_read(schema) or schema.get("type") not in (None, "object", "array"):
        return type_names(schema).pop()
    if type_names(schema) <= {"str", "int", "float", "bool", "list", "dict"}:
        return "object"
    if "anyOf" not in schema:
        inner = type_string(schema["additionalProperties"], model, "object")
        return _chooser(home, lambda data: _map_format(home).format(inner))
    members: list[str] = [
        type_string(each, model, "object") for each in schema["anyOf"]
    ]

    def choose(data: Any) -> str:
        try:
            index: int = schema["anyOf"].index(member_for(schema, data, _try_reading))
        except WrongType:
            return otherwise
        return members[index]

    return _chooser(home, choose)


def _chooser(home: ModuleType, choose: Callable[[Any], str]) -> str:
    """The name of a new class, among the SDK's models, that picks a type by the data.

    An ApiClient has no unions. But it asks a class with a discriminator what to read.
    """
    members = {
        **{table: {} for table in ("openapi_types", "swagger_types", "attribute_map")},
        "discriminator_value_class_map": {"": ""},
        "__init__": lambda self, **settings: None,
        "get_real_child_model": lambda self, data: choose(data),
    }
    name = f"_CorrectedType{len(vars(home))}"
    setattr(home, name, type(name, (), members))
    return name


def _try_reading(schema: Schema, value: Any) -> Any:
    if "class" in schema:
        has_fields = getattr(class_of(schema), "attribute_map", None)
        if has_fields and not isinstance(value, dict):
            raise WrongType
    elif not is_read(schema):
        return value
    elif isinstance(value, str):
        # An SDK of this family depends on dateutil, and reads times with it.
        __import__("dateutil.parser").parser.isoparse(value)
    else:
        raise WrongType
    return value


@cache
def _map_format(home: ModuleType) -> str:
    """Newer generators write a dict's type with square brackets."""
    tables = (getattr(each, "openapi_types", {}) for each in list(vars(home).values()))
    is_square = any("dict[" in text for table in tables for text in table.values())
    return "dict[str, {}]" if is_square else "dict(str, {})"
