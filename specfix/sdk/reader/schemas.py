"""Builders of OpenAPI 3.0 schemas, for both pydantic models and classes with `attribute_map`.

Until all classes have their names, a `$ref` here holds the class itself.
"""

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


class Description(NamedTuple):
    """What has been read of one class."""

    schema: Schema
    kind: str
    """model, enum, root (it wraps one value) or choice (it wraps one of several)."""
    attributes: dict[str, str]
    """The Python name of each property, by its name on the wire."""


def object_of(properties: dict[str, Schema], required: list[str]) -> Schema:
    """Return the schema of a model."""
    schema: Schema = {"type": "object"}
    if required:
        schema["required"] = required
    schema["properties"] = properties
    return schema


def array_of(item: Schema) -> Schema:
    """Return the schema of a list."""
    return {"type": "array", "items": item}


def map_of(value: Schema) -> Schema:
    """Return the schema of a dict."""
    schema: Schema = {"type": "object"}
    if value:
        schema["additionalProperties"] = value
    return schema


def enum_of(values: Iterable[Any]) -> Schema:
    """Return the schema of some constants. Those that JSON cannot hold are left out."""
    json_values = [value for value in values if type(value) in (str, int, float, bool)]
    if not json_values:
        return {}
    type_names = {type(value).__name__ for value in json_values}
    if len(type_names) > 1:
        return {"enum": json_values}
    return {**BY_TYPE_NAME[type_names.pop()], "enum": json_values}


def nullable(schema: Schema) -> Schema:
    """Return a schema that also allows null."""
    if "$ref" in schema:
        # A keyword beside a reference would mean nothing.
        return {"allOf": [schema], "nullable": True}
    return {**schema, "nullable": True}


def references_in(schema: Schema) -> list[Schema]:
    """Return each schema with a `$ref` that is written within a schema, or is that schema."""
    parts = list(schema.get("properties", {}).values())
    for keyword in ("allOf", "anyOf", "oneOf"):
        parts += schema.get(keyword, [])
    for keyword in ("items", "additionalProperties"):
        if keyword in schema:
            parts.append(schema[keyword])

    references = []
    if "$ref" in schema:
        references.append(schema)
    for part in parts:
        references += references_in(part)
    return references
