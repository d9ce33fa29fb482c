"""The paths of one kind's objects, checked so that no name leads to another object."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any
from urllib.parse import quote

from .kinds import IN_NAMESPACE, Kind
from .requests import Connection


class Paths:
    """Each method raises ValueError for a name or a namespace that cannot be right."""

    def __init__(self, kind: Kind, connection: Connection) -> None:
        self._kind, self._connection = kind, connection

    def of_all(self, namespace: str | None) -> str:
        """Of the objects in a namespace, or in every one."""
        if namespace is None:
            return self._template.replace(IN_NAMESPACE, "")
        return self._collection(namespace)

    def of_object(self, name: str, namespace: str | None) -> str:
        """Of one object."""
        return f"{self._collection(namespace)}/{_step('name', name)}"

    def for_new(self, body: Mapping[str, Any], namespace: str | None) -> str:
        """Of the collection that a body goes into. Its metadata may say which."""
        if namespace is None and IN_NAMESPACE in self._template:
            namespace = _metadata(body).get("namespace")
        return self._collection(namespace)

    def of_body(self, body: Mapping[str, Any], namespace: str | None) -> str:
        """Of the object that a body's metadata names."""
        name = _step("metadata.name", _metadata(body).get("name"))
        return f"{self.for_new(body, namespace)}/{name}"

    def _collection(self, namespace: str | None) -> str:
        if IN_NAMESPACE not in self._template:
            if namespace is not None:
                raise ValueError(
                    f"a {self._kind.name} is in no namespace, so give none"
                )
            return self._template
        if namespace is None:
            raise ValueError(f"a {self._kind.name} is in a namespace: give namespace=")
        return self._template.replace("{namespace}", _step("namespace", namespace))

    @cached_property
    def _template(self) -> str:
        """From the spec, or else from the server's list of its resources."""
        kind = self._kind
        if kind.path:
            return kind.path
        api = (
            f"/{'apis' if '/' in kind.api_version else 'api'}/{quote(kind.api_version)}"
        )
        for each in self._connection.fetch("GET", api)["resources"]:
            if each["kind"] == kind.name and "/" not in each["name"]:
                return f"{api}{IN_NAMESPACE * each['namespaced']}/{quote(each['name'])}"
        raise ValueError(
            f"the server has no collection of {kind.name} objects in {api}"
        )


def _metadata(body: Mapping[str, Any]) -> Mapping[str, Any]:
    return body.get("metadata") or {}


def _step(what: str, value: object) -> str:
    # With an empty name, a delete would take the whole collection.
    if not isinstance(value, str) or value in ("", ".", "..") or "/" in value:
        raise ValueError(f"{what} must be the name of an object, not {value!r:.80}")
    return quote(value, safe="")
