"""Each schema within a decoded CRD schema, with what its place means for the rules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from specfix.document import Location
from specfix.kubernetes.crd_rules.keywords import BRANCH_LISTS, EMBEDDED, LIST_TYPE, Schema

RESOURCE_FIELDS = {"apiVersion": "string", "kind": "string", "metadata": "object"}
"""The properties that every resource has, declared or not, and their types."""


class Node(NamedTuple):
    """One schema and its place. Each flag holds for all the schemas below it too.

    A "resource" is a whole Kubernetes object: the root, or one that is embedded in it.
    """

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
    """Within the items of a list whose list type is not `map`."""

    @property
    def is_resource(self) -> bool:
        """Whether it describes a whole Kubernetes object."""
        is_root = not self.location
        return is_root or EMBEDDED in self.schema

    @property
    def root_property(self) -> str | int | None:
        """The name of the root's property that this schema is or lies within, if there is one."""
        match self.location:
            case ("properties", name, *_):
                return name
        return None

    @property
    def properties(self) -> dict[str, Schema]:
        """The schemas of its properties."""
        properties: dict[str, Schema] = self.schema.get("properties", {})
        return properties

    def child(self, schema: Schema, *keys: str | int) -> Node:
        """Return the node of a schema that lies under these keys."""
        return self._replace(schema=schema, location=(*self.location, *keys))


def branches(schema: Schema) -> dict[Location, Schema]:
    """Return the schemas directly within `allOf`, `oneOf`, `anyOf` and `not`, by their keys."""
    by_keys: dict[Location, Schema] = {}
    for keyword in BRANCH_LISTS:
        for index, branch in enumerate(schema.get(keyword, ())):
            by_keys[(keyword, index)] = branch
    if "not" in schema:
        by_keys[("not",)] = schema["not"]
    return by_keys


def nodes_in(root: Schema) -> Iterator[Node]:
    """Yield the root, and every schema below it."""
    pending = [Node(root)]
    while pending:
        node = pending.pop()
        yield node
        pending += _children(node)


def _children(node: Node) -> Iterator[Node]:
    for name, schema in node.properties.items():
        child = node.child(schema, "properties", name)
        if node.is_resource and name in RESOURCE_FIELDS:
            child = child._replace(in_resource_field=True)
        yield child

    if "items" in node.schema:
        child = node.child(node.schema["items"], "items")
        if node.schema.get(LIST_TYPE) != "map":
            child = child._replace(in_unkeyed_list=True)
        yield child

    values = node.schema.get("additionalProperties")
    if isinstance(values, dict):
        child = node.child(values, "additionalProperties")
        yield child._replace(in_map=True, in_metadata_map=node.in_resource_field)

    for keys, branch in branches(node.schema).items():
        yield node.child(branch, *keys)._replace(in_junctor=True)
