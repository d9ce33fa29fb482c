"""What makes a CRD's schema structural: types, junctors, the root and embedded resources.

Kubernetes calls a schema "structural" if it declares each field and its type outside the junctors.
A "junctor" is `allOf`, `oneOf`, `anyOf` or `not`, and a "branch" is a schema directly within one.
A "resource" is a whole Kubernetes object: the root, or one that is embedded in it.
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
    "type",
    "title",
    "description",
    "default",
    "nullable",
    EMBEDDED,
    INT_OR_STRING,
    LIST_KEYS,
    LIST_TYPE,
    MAP_TYPE,
    PRESERVE,
    RULES,
)
_NOT_IN_ROOT_WITH_STATUS = (
    "allOf",
    "oneOf",
    "anyOf",
    "not",
    "default",
    "enum",
    "minProperties",
    "maxProperties",
    EMBEDDED,
    INT_OR_STRING,
    MAP_TYPE,
)
_IGNORED_KEYWORDS = ("example", "externalDocs")


def structure_faults(node: Node) -> Iterator[str]:
    """Yield why one schema is not structural. `junctor_faults` checks its branches."""
    schema = node.schema
    if schema.get("type", "object") not in _TYPES:
        yield f"`type` must be one of {', '.join(_TYPES)}."
    if "uniqueItems" in schema:
        yield f"A CRD cannot set `uniqueItems`. `{LIST_TYPE}` can make the list a set."
    # `additionalProperties` is a schema, true or false.
    restricts_other_keys = schema.get("additionalProperties", True) is not True
    if "properties" in schema and restricts_other_keys:
        yield "`additionalProperties` cannot stand beside `properties`, unless it is true."
    if schema.get(PRESERVE) is False:
        yield f"`{PRESERVE}` must be true or absent."
    if node.in_junctor:
        return

    if "type" not in schema and INT_OR_STRING not in schema and PRESERVE not in schema:
        yield "Each schema in a CRD needs a `type`."
    if schema.get("type") == "array" and "items" not in schema:
        yield "An array needs `items`."
    for keyword in (PRESERVE, EMBEDDED):
        if INT_OR_STRING in schema and schema.get(keyword):
            yield f"`{keyword}` cannot stand beside `{INT_OR_STRING}`."

    if node.is_resource:
        yield from _resource_faults(node)
    if EMBEDDED in schema:
        yield from _embedded_faults(node)


def _resource_faults(node: Node) -> Iterator[str]:
    if "additionalProperties" in node.schema:
        yield "A resource cannot have `additionalProperties` at its top level."
    for name, needed_type in RESOURCE_FIELDS.items():
        if name in node.properties and node.properties[name].get("type") != needed_type:
            yield f"The `{name}` of a resource must have the type {needed_type}."


def _embedded_faults(node: Node) -> Iterator[str]:
    if node.schema.get("type") != "object":
        yield "An embedded resource must have the type object."
    if "properties" not in node.schema and PRESERVE not in node.schema:
        yield f"An embedded resource needs `properties` or `{PRESERVE}`."
    if node.in_resource_field:
        yield "A resource cannot be embedded in `apiVersion`, `kind` or `metadata`."


def junctor_faults(node: Node) -> Iterator[CrdFault]:
    """Yield a fault for each keyword in a schema's junctors that is allowed only outside them."""
    if node.in_junctor:
        return
    exempt = _int_or_string_branches(node.schema)
    pending = branches(node.schema)
    while pending:
        keys, schema = pending.popitem()
        if keys in exempt:
            continue
        for message in _branch_faults(schema):
            yield CrdFault((*node.location, *keys), message)
        for inner_keys, inner in (branches(schema) | _properties_and_items(schema)).items():
            pending[keys + inner_keys] = inner


def _branch_faults(schema: Schema) -> Iterator[str]:
    for keyword in _NOT_IN_JUNCTORS:
        if keyword in schema:
            yield f"`{keyword}` cannot stand within {_JUNCTORS}."
    # The server lets only `additionalProperties: false` pass here.
    if schema.get("additionalProperties", False) is not False:
        yield f"`additionalProperties` cannot stand within {_JUNCTORS}."
    if "metadata" in schema.get("properties", ()):
        yield f"A property `metadata` cannot stand within {_JUNCTORS}."


def _int_or_string_branches(schema: Schema) -> list[Location]:
    """Return the branches of an integer-or-string `anyOf`, which alone may have a `type`.

    The server allows them even without `x-kubernetes-int-or-string`.
    """
    exempt: list[Location] = []
    if _offers_int_or_string(schema):
        exempt += [("anyOf", 0), ("anyOf", 1)]
    if "allOf" in schema and _offers_int_or_string(schema["allOf"][0]):
        exempt += [("allOf", 0, "anyOf", 0), ("allOf", 0, "anyOf", 1)]
    return exempt


def _offers_int_or_string(schema: Schema) -> bool:
    choices = [_without_ignored(branch) for branch in schema.get("anyOf", ())]
    return choices == [{"type": "integer"}, {"type": "string"}]


def _without_ignored(schema: Schema) -> Schema:
    return {key: value for key, value in schema.items() if key not in _IGNORED_KEYWORDS}


def _properties_and_items(schema: Schema) -> dict[Location, Schema]:
    """Return the schemas of the properties and of the items, by their keys."""
    by_keys: dict[Location, Schema] = {}
    for name, inner in schema.get("properties", {}).items():
        by_keys[("properties", name)] = inner
    if "items" in schema:
        by_keys[("items",)] = schema["items"]
    return by_keys


def root_faults(root: Schema, has_status: bool) -> Iterator[CrdFault]:
    """Yield the faults that only the top of a version's schema can have.

    `has_status` says whether the version has the `status` subresource.
    """
    if root.get("type", "object") != "object":
        yield CrdFault((), "The root of a CRD's schema must have the type object.")
    if "nullable" in root:
        yield CrdFault((), "The root of a CRD's schema cannot be nullable.")
    for keyword in _NOT_IN_ROOT_WITH_STATUS:
        if has_status and keyword in root:
            yield CrdFault((), f"The root cannot have `{keyword}` when `status` is a subresource.")

    for key in _forbidden_in_metadata(root.get("properties", {}).get("metadata", {})):
        message = f"`metadata` can describe only `name` and `generateName`, but it has `{key}`."
        yield CrdFault(("properties", "metadata"), message)

    # What a branch mentions must also be declared outside the junctors. Kubernetes' manual says so
    # of every junctor, but the server checks only those of the root.
    for keys, branch in branches(root).items():
        yield from _undeclared_faults(branch, root, keys)


def _forbidden_in_metadata(metadata: Schema) -> Iterator[str]:
    for keyword in _without_ignored(metadata):
        if keyword not in ("type", "properties", "default"):
            yield keyword
    for name in metadata.get("properties", ()):
        if name not in ("name", "generateName"):
            yield name


def _undeclared_faults(branch: Schema, outside: Schema, location: Location) -> Iterator[CrdFault]:
    """Yield a fault for each property or `items` that a branch has, and `outside` lacks."""
    for keys, inner in branches(branch).items():
        yield from _undeclared_faults(inner, outside, location + keys)

    declared = _properties_and_items(outside)
    is_map = isinstance(outside.get("additionalProperties"), dict)
    for keys, inner in _properties_and_items(branch).items():
        if keys in declared:
            yield from _undeclared_faults(inner, declared[keys], location + keys)
        elif is_map and keys != ("items",):
            # A map declares every property.
            continue
        else:
            message = f"`{keys[-1]}` must also be declared outside {_JUNCTORS}."
            yield CrdFault(location + keys, message)
