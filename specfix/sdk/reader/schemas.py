"""Pieces of OpenAPI 3.0 that both families of SDK need."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

Schema = dict[str, Any]

BY_TYPE_NAME: dict[str, Schema] = {
    "bool": {"type": "boolean"},
    "int": {"type": "integer"},
    "long": {"type": "integer"},
    "float": {"type": "number"},
    "str": {"type": "string"},
    "bytes": {"type": "string", "format": "byte"},
    "bytearray": {"type": "string", "format": "byte"},
    "datetime": {"type": "string", "format": "date-time"},
    "date": {"type": "string", "format": "date"},
    "UUID": {"type": "string", "format": "uuid"},
    "AwareDatetime": {"type": "string", "format": "date-time"},
    "NaiveDatetime": {"type": "string", "format": "date-time"},
    "AnyUrl": {"type": "string", "format": "uri"},
    "Url": {"type": "string", "format": "uri"},
    "SecretStr": {"type": "string", "format": "password"},
    "list": {"type": "array", "items": {}},
    "dict": {"type": "object"},
}


class Described(NamedTuple):
    """One class. Until all classes have their names, a `$ref` in it holds a class."""

    schema: Schema
    kind: str = "model"
    """model, enum, root (it wraps one value) or choice (it wraps one of several)."""
    attributes: dict[str, str] | None = None
    """By wire name."""


def object_of(properties: dict[str, Schema], required: list[str]) -> Schema:
    """The schema of a model."""
    demands = {"required": required} if required else {}
    return {"type": "object", **demands, "properties": properties}


def map_of(value: Schema) -> Schema:
    """The schema of a dict."""
    return {"type": "object", **({"additionalProperties": value} if value else {})}


def enum_of(values: Iterable[Any]) -> Schema:
    """The schema of some constants. Those that JSON cannot hold are left out."""
    plain = [each for each in values if type(each) in (str, int, float, bool)]
    kinds = {type(each).__name__ for each in plain}
    return (
        {**(BY_TYPE_NAME[kinds.pop()] if len(kinds) == 1 else {}), "enum": plain} if plain else {}
    )


def nullable(schema: Schema) -> Schema:
    """A schema that also allows null."""
    return {**({"allOf": [schema]} if "$ref" in schema else schema), "nullable": True}
