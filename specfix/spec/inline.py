"""The schemas that have no name: those written in operations and in shared components."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from specfix.document import Location, canonical, value_at
from specfix.spec.dialects import CRD
from specfix.spec.labels import holds_object
from specfix.spec.media import essence, kind_of, preference
from specfix.spec.model import Body, Operation, Parameter, Schema
from specfix.spec.parts import is_within
from specfix.spec.spec import Spec

_SIMPLE_TYPES = {("string",), ("integer",), ("boolean",)}


class Inline(NamedTuple):
    """A schema outside the named ones that holds an object or a union."""

    identity: str
    """Such as "POST /pets, request body". No reordering changes it, nor a move to OpenAPI 3."""
    words: str
    """The words that its class is named after, such as "createPet body"."""
    schema: Schema


def inline_schemas(spec: Spec) -> dict[Location, Inline]:
    """Returns all the inline schemas of a spec that add or change a class, by location."""
    if spec.dialect == CRD:
        return {}

    reader = spec.new_operation_reader()
    inlines: list[Inline] = []
    for name, component in reader.shared_parts():
        inlines += _in_component(spec, name, component)
    operations = spec.operations.values()
    for operation in (*operations, *reader.other_operations(operations)):
        inlines += _in_operation(spec, operation)

    # A shared component comes first, so it is not named after an operation that uses it.
    by_location: dict[Location, Inline] = {}
    for inline in inlines:
        by_location.setdefault(inline.schema.location, inline)
    return by_location


def words_for(operation: Operation) -> str:
    """Returns the words for an operation's names: its operationId, or else its method and path."""
    has_letter_or_digit = re.search(r"[^\W_]", operation.id)
    if has_letter_or_digit:
        return operation.id

    method = operation.method.lower()
    if not operation.is_webhook:
        return f"{method} {operation.path.replace('{', ' by ')}"
    if method == "post":
        return operation.path
    return f"{operation.path} {method}"


def distinct_content(spec: Spec, body: Body) -> dict[str, Schema]:
    """Returns a body's schemas by media type, the preferred type first.

    Media types whose schemas are equal all get the same `Schema` object.
    """
    media_types = sorted(body.content, key=preference)
    content = {media_type: body.content[media_type] for media_type in media_types}
    has_several_schemas = len(set(map(id, content.values()))) > 1
    if not has_several_schemas:
        return content

    first_schemas: dict[Hashable, Schema] = {}
    for media_type, schema in content.items():
        content[media_type] = first_schemas.setdefault(_equality_key(spec, schema), schema)
    return content


def schemas_of(spec: Spec, operation: Operation) -> Iterator[Schema]:
    """Yields every schema that an operation sends or receives."""
    parameters = list(operation.parameters.values())
    for body in (operation.body, *operation.responses.values()):
        if body:
            yield from distinct_content(spec, body).values()
            parameters += body.headers.values()
    for parameter in parameters:
        yield parameter.content or parameter.schema


def _equality_key(spec: Spec, schema: Schema) -> Hashable:
    if schema.ref is not None:
        return "$ref", schema.ref
    return canonical(value_at(spec.root, schema.location))


def _affects_classes(schema: Schema) -> bool:
    """Whether a schema adds a class to the package, or changes one."""
    if schema.ref is not None:
        return _refers_to_unnamed(schema)
    if holds_object(schema):
        return True

    for inner in schema.walk():
        # A union adds no class, but it can decide which property is the tag of its members.
        named_members = [member for member in inner.one_of + inner.any_of if member.ref]
        if inner.discriminator or len(named_members) > 1 or _refers_to_unnamed(inner):
            return True
    return False


def _refers_to_unnamed(schema: Schema) -> bool:
    """Whether it refers to a schema without a name, which may need a class only for this use."""
    # `Schema.ref` is a bare name for a named schema, and starts with "#" for anything else.
    return schema.ref is not None and schema.ref.startswith("#")


def _has_content_for_classes(body: Body) -> bool:
    return any(map(_affects_classes, body.content.values()))


def _is_simple(parameter: Parameter) -> bool:
    """Whether it is a string, an integer or a boolean, as most are, and so needs no class."""
    schema = parameter.content or parameter.schema
    return schema.types in _SIMPLE_TYPES


def _in_component(spec: Spec, name: str, component: Body | Parameter) -> Iterator[Inline]:
    *_, section, _name = component.location
    if section == "responses":
        noun = "response"
    elif isinstance(component, Body):
        noun = "body"
    elif section == "headers":
        noun = "header"
    else:
        noun = "parameter"

    identity = f"{section}/{name}"
    words = name
    if not name.lower().endswith(noun):
        words = f"{name} {noun}"

    if isinstance(component, Body):
        return _in_body(spec, component, identity, words)
    return _in_parameter(component, identity, words)


def _in_operation(spec: Spec, operation: Operation) -> Iterator[Inline]:
    label = operation.label
    words = words_for(operation)

    for key, parameter in operation.parameters.items():
        if _is_simple(parameter):
            continue
        noun = f"{parameter.name} parameter"
        if is_within(parameter.location, operation.location):
            yield from _in_parameter(parameter, f"{label}, {key}", f"{words} {noun}")
        else:
            # All the operations of a path share this parameter.
            path = operation.path
            yield from _in_parameter(parameter, f"{path}, {key}", f"{path} {noun}")

    if operation.body:
        yield from _in_body(spec, operation.body, f"{label}, request body", f"{words} body")

    for status, response in operation.responses.items():
        if response.headers or _has_content_for_classes(response):
            noun = "response" if status == "200" else f"response {status}"
            yield from _in_body(spec, response, f"{label}, response {status}", f"{words} {noun}")


def _in_parameter(parameter: Parameter, identity: str, words: str) -> Iterator[Inline]:
    schema = parameter.content or parameter.schema
    if not _is_simple(parameter) and _affects_classes(schema):
        yield Inline(identity, words, schema)


def _in_body(spec: Spec, body: Body, identity: str, words: str) -> Iterator[Inline]:
    if _has_content_for_classes(body):
        for index, (media_type, schema) in enumerate(distinct_content(spec, body).items()):
            if not _affects_classes(schema):
                continue
            is_preferred = index == 0
            if is_preferred:
                yield Inline(identity, words, schema)
            else:
                word = _word_for_media_type(media_type)
                yield Inline(f"{identity} as {media_type}", f"{words} {word}", schema)

    for name, header in body.headers.items():
        yield from _in_parameter(header, f"{identity} header {name}", f"{words} {name} header")


def _word_for_media_type(media_type: str) -> str:
    """Returns a word for a class name, such as `form`, `multipart` or `xml`."""
    kind = kind_of(media_type)
    if kind in ("form", "multipart"):
        return kind
    _, _, subtype = essence(media_type).partition("/")
    return subtype.removeprefix("vnd.")
