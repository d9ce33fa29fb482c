"""Schemas and operations as values. Each keeps its location and refers to others by name."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeAlias

from specfix.document import ABSENT, Json, Location

_EMPTY: Mapping[Any, Any] = MappingProxyType({})

Direction: TypeAlias = Literal["request", "reply"]


class Discriminator(NamedTuple):
    """The property whose value says which schema an object has."""

    property: str
    mapping: Mapping[str, str]
    """Schema names, by the property's value."""


class Schema(NamedTuple):
    """One schema as it is written, in the same words for every dialect. Nothing is merged."""

    location: Location
    ref: str | None = None
    """A schema's name, or the reference as written if it leads anywhere else."""
    types: tuple[str, ...] = ()
    """Sorted, and without "null" unless nothing else is allowed."""
    format: str | None = None
    nullable: bool = False
    enum: tuple[Json, ...] | None = None
    """The values of `enum` or `const`, without null. It is empty if only null is listed."""
    default: Json = ABSENT
    description: str = ""
    properties: Mapping[str, "Schema"] = _EMPTY
    required: tuple[str, ...] = ()
    items: "Schema | None" = None
    additional: "Schema | bool | None" = None
    """`additionalProperties`, or None if the schema does not have that keyword."""
    all_of: tuple["Schema", ...] = ()
    one_of: tuple["Schema", ...] = ()
    any_of: tuple["Schema", ...] = ()
    discriminator: Discriminator | None = None
    read_only: bool = False
    write_only: bool = False
    deprecated: bool = False
    keywords: Mapping[str, Json] = _EMPTY
    """Everything else, as written: bounds, patterns, examples, extensions."""
    by_pattern: Mapping[str, "Schema"] = _EMPTY
    """`patternProperties`. This field and the next two also stay in `keywords`, as written."""
    by_position: tuple["Schema", ...] = ()
    """`prefixItems`, or a list under `items`."""
    additional_items: "Schema | None" = None
    """`additionalItems`: the schema of the items after those of `by_position`."""

    def walk(self, with_keywords: bool = True) -> Iterator["Schema"]:
        """Yield this schema and all schemas inside it, without following references.

        `with_keywords` includes `by_pattern`, `by_position` and `additional_items`.
        """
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
            if with_keywords and (schema.by_pattern or schema.by_position):
                pending += (*schema.by_pattern.values(), *schema.by_position)
                if schema.additional_items:
                    pending.append(schema.additional_items)


class Parameter(NamedTuple):
    """A parameter of an operation, or a header of a response."""

    location: Location
    name: str
    place: str
    """path, query, header, cookie, or Swagger's formData."""
    style: str
    """How its value is serialized, in OpenAPI 3's words, whatever the dialect."""
    explode: bool
    required: bool
    deprecated: bool
    description: str
    schema: Schema
    keywords: Mapping[str, Json]
    content: Schema | None = None
    """The schema of a value that is serialized as a media type, and not in a style."""


class Body(NamedTuple):
    """A request body or a response."""

    location: Location
    required: bool
    description: str
    content: Mapping[str, Schema]
    """The schema for each media type."""
    headers: Mapping[str, Parameter]
    keywords: Mapping[str, Json]
    fields: Mapping[str, Parameter] = _EMPTY
    """For a form in Swagger, the parameters that it is made of."""


class Slot(NamedTuple):
    """A place in an operation that has a schema."""

    part: str
    """Such as "query limit", "request body" or "response 200"."""
    direction: Direction
    schema: Schema


class Operation(NamedTuple):
    """One method on one path."""

    location: Location
    method: str
    """In capitals."""
    path: str
    """For a webhook, its name."""
    is_webhook: bool
    tags: tuple[str, ...]
    id: str
    deprecated: bool
    parameters: Mapping[str, Parameter]
    """By place and name, such as "query limit"."""
    body: Body | None
    responses: Mapping[str, Body]
    security: list[Json]
    keywords: Mapping[str, Json]
    """Everything else, as written. The keys of its path item are here too: see `path_keyword`."""

    @property
    def own_servers(self) -> Json:
        """The `servers` of the operation itself, as written, or None."""
        return self.keywords.get("servers")

    @property
    def path_servers(self) -> Json:
        """The `servers` of its path item, as written, or None."""
        return self.keywords.get(path_keyword("servers"))

    @property
    def label(self) -> str:
        """Such as "GET /pets". It is unique within a spec."""
        if self.is_webhook:
            return f"{self.method} webhook {self.path}"
        return f"{self.method} {self.path}"

    def slots(self) -> Iterator[Slot]:
        """Yield every schema that the operation sends or receives, each with its part's name."""
        for key, parameter in self.parameters.items():
            yield Slot(key, "request", parameter.schema)
        if self.body:
            yield from _slots_of(self.body, "request body", "request")
        for status, response in self.responses.items():
            yield from _slots_of(response, f"response {status}", "reply")


def path_keyword(key: str) -> str:
    """Return what `Operation.keywords` calls a key of the path item: "servers of the path"."""
    return f"{key} of the path"


def _slots_of(body: Body, part: str, direction: Direction) -> Iterator[Slot]:
    # In Swagger all media types share one schema, which gets one slot.
    distinct = {id(schema): (media_type, schema) for media_type, schema in body.content.items()}
    for media_type, schema in distinct.values():
        is_written_for_this_type = media_type in schema.location
        # JSON goes unnamed, so that its slot is the same in Swagger and OpenAPI 3.
        if is_written_for_this_type and media_type != "application/json":
            yield Slot(f"{part} as {media_type}", direction, schema)
        else:
            yield Slot(part, direction, schema)
    for name, header in body.headers.items():
        yield Slot(f"{part} header {name}", direction, header.schema)
