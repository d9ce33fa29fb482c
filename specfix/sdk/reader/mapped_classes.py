"""Classes with `attribute_map`, as swagger-codegen and older openapi-generators write them."""

from __future__ import annotations

import re
import sys
from enum import Enum
from typing import Any

from .checks import add_checks, messages_in
from .schemas import BY_TYPE_NAME, Described, Schema, enum_of, map_of, object_of

_LIST = re.compile(r"[Ll]ist\[(.*)\]")
_MAP = re.compile(r"[Dd]ict[(\[]\w+, *(.*)[)\]]")


def is_model(cls: type) -> bool:
    """Whether a class is of this family: it lists its fields, and each is a property."""
    names, types = getattr(cls, "attribute_map", None), _types_of(cls)
    if not isinstance(names, dict) or not isinstance(types, dict):
        return False
    return all(
        isinstance(types.get(name), str) and isinstance(getattr(cls, name, None), property)
        for name in names
    )


def describe(cls: Any) -> Described:
    """The schema of a class. Its setters say what is required, and within which bounds."""
    constants = [value for name, value in vars(cls).items() if name.isupper()]
    if not cls.attribute_map and (values := enum_of(constants)):
        return Described(values, "enum")
    properties, required = {}, []
    for name, key in cls.attribute_map.items():
        setter = getattr(cls, name).fset
        properties[key] = _schema_of(_types_of(cls)[name], cls)
        if "$ref" not in properties[key]:
            add_checks(properties[key], setter)
        if any("must not be `None`" in message for message in messages_in(setter)):
            required.append(key)
    attributes = {key: name for name, key in cls.attribute_map.items()}
    return Described(object_of(properties, required), attributes=attributes)


def _types_of(cls: type) -> Any:
    return getattr(cls, "openapi_types", getattr(cls, "swagger_types", None))


def _schema_of(spelling: str, owner: type) -> Schema:
    if item := _LIST.fullmatch(spelling):
        return {"type": "array", "items": _schema_of(item[1], owner)}
    if value := _MAP.fullmatch(spelling):
        return map_of(_schema_of(value[1], owner))
    if spelling in BY_TYPE_NAME:
        return dict(BY_TYPE_NAME[spelling])
    # The SDK's ApiClient looks a class up in the package of the models.
    homes = (owner.__module__.rpartition(".")[0], owner.__module__)
    found = (getattr(sys.modules.get(home), spelling, None) for home in homes)
    classes = (each for each in found if isinstance(each, type))
    model = next((each for each in classes if is_model(each) or issubclass(each, Enum)), None)
    return {"$ref": model} if model else {}
