"""What makes a CRD's schema structural: types, junctors, the root and embedded resources.

A junctor is Kubernetes' word for `allOf`, `oneOf`, `anyOf` or `not`.
"""

from collections.abc import Iterator

from specfix.document import Location
from specfix.kubernetes.crd_rules.keywords import (
    EMBEDDED,
    INT_OR_STRING,
    LIST_KEYS,
    LIST_TYPE,
    MAP_TYPE,
    PRESERVE,
    RULES,
    CrdFault,
    Schema,
)
from specfix.kubernetes.crd_rules.nodes import RESOURCE_FIELDS, Node, branches

_TYPES = ("object", "array", "string", "integer", "number", "boolean")
_JUNCTORS = "`allOf`, `oneOf`, `anyOf` or `not`"
_NOT_IN_JUNCTORS = (
    *("type", "title", "description", "default", "nullable"),
    *(EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, RULES),
)
_IGNORED = frozenset({"example", "externalDocs"})
_NOT_BESIDE_STATUS = (
    *("allOf", "oneOf", "anyOf", "not", "default", "enum", "minProperties", "maxProperties"),
    *(EMBEDDED, INT_OR_STRING, MAP_TYPE),
)


def structure_faults(node: Node) -> Iterator[str]:
    """Why one schema is not structural. Junctors are judged from the schema that has them."""
    schema = node.schema
    if schema.get("type", "object") not in _TYPES:
        yield f"`type` must be one of {', '.join(_TYPES)}."
    if "uniqueItems" in schema:
        yield f"A CRD cannot set `uniqueItems`. `{LIST_TYPE}` can make the list a set."
    if "properties" in schema and schema.get("additionalProperties", True) is not True:
        yield "`additionalProperties` cannot stand beside `properties`, unless it is true."
    if schema.get(PRESERVE) is False:
        yield f"`{PRESERVE}` must be true or absent."
    if node.in_junctor:
        return
    if "type" not in schema and INT_OR_STRING not in schema and PRESERVE not in schema:
        yield "Each schema in a CRD needs a `type`."
    if schema.get("type") == "array" and "items" not in schema:
        yield "An array needs `items`."
    for key in (PRESERVE, EMBEDDED):
        if INT_OR_STRING in schema and schema.get(key):
            yield f"`{key}` cannot stand beside `{INT_OR_STRING}`."
    if node.is_resource:
        yield from _resource_faults(node)
    if EMBEDDED in schema:
        yield from _embedded_faults(node)


def _resource_faults(node: Node) -> Iterator[str]:
    if "additionalProperties" in node.schema:
        yield "A resource cannot have `additionalProperties` at its top level."
    for name, kind in RESOURCE_FIELDS.items():
        if name in node.properties and node.properties[name].get("type") != kind:
            yield f"The `{name}` of a resource must have the type {kind}."


def _embedded_faults(node: Node) -> Iterator[str]:
    if node.schema.get("type") != "object":
        yield "An embedded resource must have the type object."
    if "properties" not in node.schema and PRESERVE not in node.schema:
        yield f"An embedded resource needs `properties` or `{PRESERVE}`."
    if node.in_resource_field:
        yield "A resource cannot be embedded in `apiVersion`, `kind` or `metadata`."


def junctor_faults(node: Node) -> Iterator[CrdFault]:
    """What the junctors of a schema say that only the schema itself may say."""
    if node.in_junctor:
        return
    exempt = _int_or_string_branches(node.schema)
    pending = list(branches(node.schema))
    while pending:
        keys, schema = pending.pop()
        if keys in exempt:
            continue
        at = (*node.location, *keys)
        for key in _NOT_IN_JUNCTORS:
            if key in schema:
                yield at, f"`{key}` cannot stand within {_JUNCTORS}."
        if schema.get("additionalProperties", False) is not False:
            yield at, f"`additionalProperties` cannot stand within {_JUNCTORS}."
        if "metadata" in schema.get("properties", ()):
            yield at, f"A property `metadata` cannot stand within {_JUNCTORS}."
        pending += (((*keys, *more), each) for more, each in (*branches(schema), *_parts(schema)))


def _int_or_string_branches(schema: Schema) -> list[Location]:
    """The only branches that may have a `type`. The server does not ask for the extension."""
    holders: dict[Location, Schema] = {(): schema, ("allOf", 0): schema.get("allOf", [{}])[0]}
    return [
        (*keys, "anyOf", index)
        for keys, holder in holders.items()
        if list(map(_meaningful, holder.get("anyOf", ())))
        == [{"type": "integer"}, {"type": "string"}]
        for index in (0, 1)
    ]


def _meaningful(schema: Schema) -> Schema:
    return {key: value for key, value in schema.items() if key not in _IGNORED}


def _parts(schema: Schema) -> Iterator[tuple[Location, Schema]]:
    for name, inner in schema.get("properties", {}).items():
        yield ("properties", name), inner
    if "items" in schema:
        yield ("items",), schema["items"]


def root_faults(root: Schema, has_status: bool) -> Iterator[CrdFault]:
    """The rules that hold only at the top of a version's schema."""
    if root.get("type", "object") != "object":
        yield (), "The root of a CRD's schema must have the type object."
    if "nullable" in root:
        yield (), "The root of a CRD's schema cannot be nullable."
    for key in _NOT_BESIDE_STATUS:
        if has_status and key in root:
            yield (), f"The root cannot have `{key}` when `status` is a subresource."
    metadata = _meaningful(root.get("properties", {}).get("metadata", {}))
    restricted = [key for key in metadata if key not in ("type", "properties", "default")]
    restricted += (k for k in metadata.get("properties", ()) if k not in ("name", "generateName"))
    for key in restricted:
        message = f"`metadata` can describe only `name` and `generateName`, but it has `{key}`."
        yield ("properties", "metadata"), message
    # The server asks this of the root's junctors alone, though its manual says so of all.
    for keys, branch in branches(root):
        yield from _undeclared(branch, root, keys)


def _undeclared(branch: Schema, outside: Schema, location: Location) -> Iterator[CrdFault]:
    for keys, inner in branches(branch):
        yield from _undeclared(inner, outside, (*location, *keys))
    declared = dict(_parts(outside))
    for keys, inner in _parts(branch):
        if keys in declared:
            yield from _undeclared(inner, declared[keys], (*location, *keys))
        elif keys == ("items",) or not isinstance(outside.get("additionalProperties"), dict):
            yield (*location, *keys), f"`{keys[-1]}` must also be declared outside {_JUNCTORS}."
