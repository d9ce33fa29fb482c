"""The schemas that have no name: those written in operations and in shared components."""

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from specfix.document import Location, canonical, value_at
from specfix.spec.dialects import CRD
from specfix.spec.labels import holds_object
from specfix.spec.media import essence, kind_of, preference
from specfix.spec.model import Body, Operation, Parameter, Schema
from specfix.spec.spec import Spec


class Inline(NamedTuple):
    """A schema outside the named ones that holds an object or a union."""

    identity: str
    """Such as "POST /pets, request body". No reordering changes it, nor a move to OpenAPI 3."""
    words: str
    """To name its class by, such as "createPet body"."""
    schema: Schema


def inline_schemas(spec: Spec) -> dict[Location, Inline]:
    """By location, every such schema of a spec."""
    if spec.dialect == CRD:
        return {}
    reader = spec.new_operation_reader()
    found = [each for name, part in reader.shared_parts() for each in _of_shared(spec, name, part)]
    operations = [*spec.operations.values(), *reader.other_operations(spec.operations.values())]
    found += (each for operation in operations for each in _of_operation(spec, operation))
    by_location: dict[Location, Inline] = {}
    for each in found:
        by_location.setdefault(each.schema.location, each)
    return by_location


def words_for(operation: Operation) -> str:
    """What to name things after: its operationId, or else such as "get pets by id"."""
    if re.search(r"[^\W_]", operation.id):
        return operation.id
    if operation.is_webhook:
        return f"{operation.path} {'' if operation.method == 'POST' else operation.method.lower()}"
    return f"{operation.method.lower()} {operation.path.replace('{', ' by ')}"


def distinct_content(spec: Spec, body: Body) -> dict[str, Schema]:
    """A body's schemas, the preferred media type first. Equal schemas are one object."""
    if len({id(schema) for schema in body.content.values()}) < 2:
        return {name: body.content[name] for name in sorted(body.content, key=preference)}
    content: dict[str, Schema] = {}
    firsts: dict[Hashable, Schema] = {}
    for media_type in sorted(body.content, key=preference):
        schema = body.content[media_type]
        content[media_type] = firsts.setdefault(_identity(spec, schema), schema)
    return content


def schemas_of(spec: Spec, operation: Operation) -> Iterator[Schema]:
    """Every schema that an operation sends or receives."""
    parameters = list(operation.parameters.values())
    for body in filter(None, (operation.body, *operation.responses.values())):
        yield from distinct_content(spec, body).values()
        parameters += body.headers.values()
    yield from (each.content or each.schema for each in parameters)


def _bears_on_classes(schema: Schema) -> bool:
    """A reference to a part of a schema can lead to an object that nothing else does.

    A union adds no class, but it gives its members their tags.
    """
    if schema.ref is not None:
        return schema.ref[:1] == "#"
    if holds_object(schema):
        return True
    for inner in schema.walk():
        named_members = [member for member in (*inner.one_of, *inner.any_of) if member.ref]
        if inner.discriminator or len(named_members) > 1 or (inner.ref or "")[:1] == "#":
            return True
    return False


def _identity(spec: Spec, schema: Schema) -> Hashable:
    if schema.ref is not None:
        return "$ref", schema.ref
    return canonical(value_at(spec.root, schema.location))


def _of_shared(spec: Spec, name: str, part: Body | Parameter) -> Iterator[Inline]:
    section = str(part.location[-2])
    identity = f"{section}/{name}"
    noun = {"responses": "response", "headers": "header"}.get(section, "parameter")
    noun = "body" if isinstance(part, Body) and section != "responses" else noun
    words = name if name.lower().endswith(noun) else f"{name} {noun}"
    if isinstance(part, Body):
        return _of_body(spec, part, identity, words)
    return _of_parameter(part, identity, words)


def _of_operation(spec: Spec, operation: Operation) -> Iterator[Inline]:
    label, words = operation.label, words_for(operation)
    for key, parameter in operation.parameters.items():
        if _is_plain(parameter):
            continue
        is_own = parameter.location[: len(operation.location)] == operation.location
        owner, stem = (label, words) if is_own else (operation.path, operation.path)
        yield from _of_parameter(parameter, f"{owner}, {key}", f"{stem} {parameter.name} parameter")
    if operation.body:
        yield from _of_body(spec, operation.body, f"{label}, request body", f"{words} body")
    for status, response in operation.responses.items():
        if not response.headers and not any(map(_bears_on_classes, response.content.values())):
            continue
        noun = "response" if status == "200" else f"response {status}"
        yield from _of_body(spec, response, f"{label}, response {status}", f"{words} {noun}")


def _of_parameter(parameter: Parameter, identity: str, words: str) -> Iterator[Inline]:
    schema = parameter.content or parameter.schema
    if not _is_plain(parameter) and _bears_on_classes(schema):
        yield Inline(identity, words, schema)


def _is_plain(parameter: Parameter) -> bool:
    return (parameter.content or parameter.schema).types in (
        ("string",),
        ("integer",),
        ("boolean",),
    )


def _of_body(spec: Spec, body: Body, identity: str, words: str) -> Iterator[Inline]:
    if any(map(_bears_on_classes, body.content.values())):
        yield from _of_content(distinct_content(spec, body), identity, words)
    for name, header in body.headers.items():
        yield from _of_parameter(header, f"{identity} header {name}", f"{words} {name} header")


def _of_content(content: Mapping[str, Schema], identity: str, words: str) -> Iterator[Inline]:
    for index, (media_type, schema) in enumerate(content.items()):
        if not _bears_on_classes(schema):
            continue
        if index == 0:
            yield Inline(identity, words, schema)
        else:
            kind = kind_of(media_type)
            subtype = essence(media_type).partition("/")[2].removeprefix("vnd.")
            word = kind if kind in ("form", "multipart") else subtype
            yield Inline(f"{identity} as {media_type}", f"{words} {word}", schema)
