"""Each schema within a decoded CRD schema, with what its place means for the rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from specfix.document import Location
from specfix.kubernetes.crd_rules.keywords import BRANCH_LISTS, EMBEDDED, LIST_TYPE, Schema

RESOURCE_FIELDS = {"apiVersion": "string", "kind": "string", "metadata": "object"}
"""The properties that every resource has, declared or not, and their types."""


@dataclass(frozen=True)
class Node:
    """One schema and its place."""

    schema: Schema
    location: Location = ()
    """From the root of the version's schema."""
    in_junctor: bool = False
    """Within `allOf`, `oneOf`, `anyOf` or `not`."""
    in_map: bool = False
    """Within `additionalProperties`."""
    in_resource_field: bool = False
    """Within the `apiVersion`, `kind` or `metadata` of a resource."""
    in_metadata_map: bool = False
    """Within an `additionalProperties` that is itself within one of those three."""
    in_unkeyed_list: bool = False
    """Within the items of a list that is no list map."""

    @property
    def is_resource(self) -> bool:
        """Whether it describes a whole Kubernetes object."""
        return not self.location or EMBEDDED in self.schema

    @property
    def properties(self) -> dict[str, Schema]:
        """The schemas of its properties."""
        return dict(self.schema.get("properties", {}))


def branches(schema: Schema) -> Iterator[tuple[Location, Schema]]:
    """The schemas directly within `allOf`, `oneOf`, `anyOf` and `not`."""
    for key in BRANCH_LISTS:
        for index, branch in enumerate(schema.get(key, ())):
            yield (key, index), branch
    if "not" in schema:
        yield ("not",), schema["not"]


def nodes_in(root: Schema) -> Iterator[Node]:
    """The root and every schema below it."""
    pending = [Node(root)]
    while pending:
        yield (node := pending.pop())
        pending += _children(node)


def _children(node: Node) -> Iterator[Node]:
    def child(schema: Schema, *keys: str | int, **entered: bool) -> Node:
        flags = {name: True for name, is_entered in entered.items() if is_entered}
        return replace(node, schema=schema, location=(*node.location, *keys), **flags)

    for name, inner in node.properties.items():
        is_supplied = node.is_resource and name in RESOURCE_FIELDS
        yield child(inner, "properties", name, in_resource_field=is_supplied)
    if "items" in node.schema:
        is_unkeyed = node.schema.get(LIST_TYPE) != "map"
        yield child(node.schema["items"], "items", in_unkeyed_list=is_unkeyed)
    if isinstance(values := node.schema.get("additionalProperties"), dict):
        yield child(
            values, "additionalProperties", in_map=True, in_metadata_map=node.in_resource_field
        )
    for keys, branch in branches(node.schema):
        yield child(branch, *keys, in_junctor=True)
