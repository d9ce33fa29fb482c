"""Classes with `attribute_map`, as swagger-codegen and older openapi-generators write them.

`attribute_map` gives the wire name of each attribute, as in `{"pet_id": "petId"}`.
"""

from __future__ import annotations

import re
import sys
from enum import Enum
from typing import Any

from .checks import add_checks, messages_in
from .schemas import BY_TYPE_NAME, Description, Schema, array_of, enum_of, map_of, object_of

# Type strings such as `list[Pet]`, and `dict(str, Pet)` or `Dict[str, Pet]`.
_LIST = re.compile(r"[Ll]ist\[(.*)\]")
_MAP = re.compile(r"[Dd]ict[(\[]\w+, *(.*)[)\]]")


def is_model(cls: type) -> bool:
    """Whether a class has an `attribute_map`, and a type and a `property` for each entry."""
    attribute_map = getattr(cls, "attribute_map", None)
    type_strings = _type_strings(cls)
    if not isinstance(attribute_map, dict) or not isinstance(type_strings, dict):
        return False
    for name in attribute_map:
        has_type = isinstance(type_strings.get(name), str)
        if not has_type or not isinstance(getattr(cls, name, None), property):
            return False
    return True


def describe(cls: Any) -> Description:
    """Describe a class. Its setters say what is required, and within which bounds."""
    if not cls.attribute_map:
        # An enum has no fields, but a constant for each value.
        enum = enum_of(value for name, value in vars(cls).items() if name.isupper())
        if enum:
            return Description(enum, "enum", attributes={})

    properties = {}
    required = []
    attributes = {}
    for name, key in cls.attribute_map.items():
        setter = getattr(cls, name).fset
        schema = _schema_of(_type_strings(cls)[name], cls)
        if "$ref" not in schema:
            add_checks(schema, setter)
        if any("must not be `None`" in message for message in messages_in(setter)):
            required.append(key)
        properties[key] = schema
        attributes[key] = name
    return Description(object_of(properties, required), "model", attributes)


def _type_strings(cls: type) -> Any:
    """Return the class's table of types, such as `{"tags": "list[str]"}`, if it has one."""
    if hasattr(cls, "openapi_types"):
        return cls.openapi_types
    return getattr(cls, "swagger_types", None)


def _schema_of(type_string: str, owner: type) -> Schema:
    as_list = _LIST.fullmatch(type_string)
    if as_list:
        return array_of(_schema_of(as_list[1], owner))
    as_map = _MAP.fullmatch(type_string)
    if as_map:
        return map_of(_schema_of(as_map[1], owner))
    if type_string in BY_TYPE_NAME:
        return dict(BY_TYPE_NAME[type_string])

    # The SDK's ApiClient looks a class up in the package of the models.
    package = owner.__module__.rpartition(".")[0]
    for module in (package, owner.__module__):
        cls = getattr(sys.modules.get(module), type_string, None)
        if isinstance(cls, type) and (is_model(cls) or issubclass(cls, Enum)):
            # The class is replaced by a pointer once all classes have their schema names.
            return {"$ref": cls}
    return {}
