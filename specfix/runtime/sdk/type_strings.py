"""Spells a schema as a type string, such as `list[Pet]`.

In an SDK from swagger-codegen or an older openapi-generator, each model has a type
string for each property. The SDK's `ApiClient` class goes by these to read a reply.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from .correction import Schema
from .values import WrongType, class_of, index_of_member, is_class_or_time, type_names

_SCALAR_TYPES = ("string", "integer", "number", "boolean")
_JSON_CLASS_NAMES = {"str", "int", "float", "bool", "list", "dict"}


def type_string(schema: Schema, model: type, fallback: str) -> str:
    """Return the type string for a property of `model`.

    A value that fits no member of an `anyOf` is read by the type string `fallback`.
    """
    if "items" in schema:
        item_type = type_string(schema["items"], model, "object")
        return f"list[{item_type}]"
    if is_class_or_time(schema) or schema.get("type") in _SCALAR_TYPES:
        (only_name,) = type_names(schema)
        return only_name
    if type_names(schema) <= _JSON_CLASS_NAMES:
        # For this type, the ApiClient leaves the data as it is.
        return "object"
    if "anyOf" in schema:
        return _union_type_string(schema, model, fallback)
    return _map_type_string(schema, model)


def _union_type_string(union: Schema, model: type, fallback: str) -> str:
    member_types = [type_string(member, model, "object") for member in union["anyOf"]]

    def choose(data: Any) -> str:
        try:
            return member_types[index_of_member(union, data, _check_readable)]
        except WrongType:
            return fallback

    return _add_chooser_class(_models_package(model), choose)


def _map_type_string(schema: Schema, model: type) -> str:
    package = _models_package(model)
    value_type = type_string(schema["additionalProperties"], model, "object")

    def choose(data: Any) -> str:
        # The spelling is looked up late, when the SDK's models have been imported.
        if _spells_dict_with_brackets(package):
            return f"dict[str, {value_type}]"
        return f"dict(str, {value_type})"

    return _add_chooser_class(package, choose)


def _models_package(model: type) -> ModuleType:
    """Return the module in which the ApiClient looks up the names of classes."""
    package = model.__module__.rpartition(".")[0]
    return sys.modules[package or model.__module__]


def _add_chooser_class(package: ModuleType, choose: Callable[[Any], str]) -> str:
    """Add a class that picks a type by the data, and return the class's name.

    An ApiClient cannot read unions. But for a class with a discriminator, it calls
    `get_real_child_model(data)` to learn which type to read. The new class answers with
    `choose(data)`.
    """
    attributes = {
        "openapi_types": {},
        "swagger_types": {},
        "attribute_map": {},
        # The ApiClient only checks that this is not empty.
        "discriminator_value_class_map": {"": ""},
        "__init__": lambda self, **settings: None,
        "get_real_child_model": lambda self, data: choose(data),
    }
    name = f"_CorrectedType{len(vars(package))}"
    setattr(package, name, type(name, (), attributes))
    return name


def _check_readable(schema: Schema, value: Any) -> Any:
    """Raise ValueError unless the ApiClient could read a value as a class or a time."""
    if "class" in schema:
        has_fields = getattr(class_of(schema), "attribute_map", None)
        if has_fields and not isinstance(value, dict):
            raise WrongType
    elif is_class_or_time(schema):
        if not isinstance(value, str):
            raise WrongType
        # An SDK with type strings depends on dateutil, and reads times with it.
        import_module("dateutil.parser").isoparse(value)
    return value


@cache
def _spells_dict_with_brackets(package: ModuleType) -> bool:
    """Newer generators write `dict[str, Pet]`, and older ones `dict(str, Pet)`."""
    for model in list(vars(package).values()):
        for declared in getattr(model, "openapi_types", {}).values():
            if "dict[" in declared:
                return True
    return False
