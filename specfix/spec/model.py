"""Schemas and operations as values. Each keeps its location and refers to others by name."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from specfix.document import ABSENT, Json, Location

_EMPTY: Mapping[Any, Any] = MappingProxyType({})


class Discriminator(NamedTuple):
    property: str
    mapping: Mapping[str, str]
    """Schema names, by the property's value."""


class Schema(NamedTuple):
    location: Location
    ref: str | None = None
    """A schema's name, or the reference as written if it leads anywhere else."""
    types: tuple[str, ...] = ()
    """Sorted, and without "null" unless nothing else is allowed."""
    format: str | None = None
    nullable: bool = False
    enum: tuple[Json, ...] | None = None
    default: Json = ABSENT
    description: str = ""
    properties: Mapping[str, "Schema"] = _EMPTY
    required: tuple[str, ...] = ()
    items: "Schema | None" = None
    additional: "Schema | bool | None" = None
    all_of: tuple["Schema", ...] = ()
    one_of: tuple["Schema", ...] = ()
    any_of: tuple["Schema", ...] = ()
    discriminator: Discriminator | None = None
    read_only: bool = False
    write_only: bool = False
    deprecated: bool = False
    keywords: Mapping[str, Json] = _EMPTY
    """Everything else, as written: bounds, patterns, examples, extensions."""

    def walk(self) -> Iterator["Schema"]:
        """This schema and those written inside it."""
        pending = [self]
        while pending:
            schema = pending.pop()
            yield schema
            if schema.ref is not None:
                continue
            pending += schema.properties.values()
            pending += (*schema.all_of, *schema.one_of, *schema.any_of)
            if schema.items:
                pending.append(schema.items)
            if isinstance(schema.additional, Schema):
                pending.append(schema.additional)


class Parameter(NamedTuple):
    location: Location
    required: bool
    deprecated: bool
    description: str
    schema: Schema
    keywords: Mapping[str, Json]


class Body(NamedTuple):
    """A request body or a response."""

    location: Location
    required: bool
    description: str
    content: Mapping[str, Schema]
    """By media type."""
    headers: Mapping[str, Parameter]
    keywords: Mapping[str, Json]


class Operation(NamedTuple):
    location: Location
    id: str
    deprecated: bool
    parameters: Mapping[str, Parameter]
    """By place and name, such as "query limit"."""
    body: Body | None
    responses: Mapping[str, Body]
    security: list[Json]
    keywords: Mapping[str, Json]
