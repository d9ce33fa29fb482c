"""The paths of one kind's objects, checked so that no name leads to another object."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any
from urllib.parse import quote

from .connection import Connection
from .kinds import IN_NAMESPACE, Kind


class Paths:
    """Each method raises ValueError for a name or a namespace that cannot be right."""

    def __init__(self, kind: Kind, connection: Connection) -> None:
        self._kind = kind
        self._connection = connection

    def of_all(self, namespace: str | None) -> str:
        """Return the path of the objects in a namespace, or else in every namespace."""
        if namespace is None:
            return self._template.replace(IN_NAMESPACE, "")
        return self._collection(namespace)

    def of_object(self, name: str, namespace: str | None) -> str:
        """Return the path of one object."""
        return f"{self._collection(namespace)}/{_path_segment('name', name)}"

    def for_new(self, body: Mapping[str, Any], namespace: str | None) -> str:
        """Return the path to post a body to. Its metadata may name the namespace."""
        if namespace is None and self._is_namespaced:
            namespace = _metadata(body).get("namespace")
        return self._collection(namespace)

    def of_body(self, body: Mapping[str, Any], namespace: str | None) -> str:
        """Return the path of the object that a body's metadata names."""
        name = _path_segment("metadata.name", _metadata(body).get("name"))
        return f"{self.for_new(body, namespace)}/{name}"

    def _collection(self, namespace: str | None) -> str:
        kind = self._kind.name
        if not self._is_namespaced:
            if namespace is not None:
                raise ValueError(f"a {kind} is in no namespace, so give none")
            return self._template

        if namespace is None:
            raise ValueError(f"a {kind} is in a namespace: give namespace=")
        segment = _path_segment("namespace", namespace)
        return self._template.replace("{namespace}", segment)

    @property
    def _is_namespaced(self) -> bool:
        return IN_NAMESPACE in self._template

    @cached_property
    def _template(self) -> str:
        """The collection's path, such as `/api/v1/namespaces/{namespace}/pods`."""
        return self._kind.path or self._ask_server_for_template()

    def _ask_server_for_template(self) -> str:
        kind = self._kind
        # Only the core API's version, `v1`, has no group such as the `apps/` before it.
        root = "apis" if "/" in kind.api_version else "api"
        api = f"/{root}/{quote(kind.api_version)}"

        for resource in self._connection.fetch("GET", api)["resources"]:
            # A name with a slash is that of a subresource.
            if resource["kind"] == kind.name and "/" not in resource["name"]:
                scope = IN_NAMESPACE if resource["namespaced"] else ""
                return f"{api}{scope}/{quote(resource['name'])}"
        raise ValueError(
            f"the server has no collection of {kind.name} objects in {api}"
        )


def _metadata(body: Mapping[str, Any]) -> Mapping[str, Any]:
    return body.get("metadata") or {}


def _path_segment(argument: str, value: object) -> str:
    # With an empty name, a delete would take the whole collection.
    if not isinstance(value, str) or value in ("", ".", "..") or "/" in value:
        raise ValueError(f"{argument} must be the name of an object, not {value!r:.80}")
    return quote(value, safe="")
