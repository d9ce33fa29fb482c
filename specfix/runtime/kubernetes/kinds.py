"""The Kubernetes kind of a generated class, and where a server has its objects."""

from __future__ import annotations

import re
import sys
from functools import cache
from typing import Any, NamedTuple

IN_NAMESPACE = "/namespaces/{namespace}"

_PATH = re.compile(
    r"""
    (?P<api> /api/[^/]+          # the core group, as in /api/v1
           | /apis/[^/]+/[^/]+   # any other group, as in /apis/apps/v1
    )
    / (?P<rest> [^?]* )          # such as namespaces/default/pods/web
    .*                           # the query
    """,
    re.VERBOSE,
)
_SUBRESOURCES_OF_SAME_KIND = (
    "approval",
    "ephemeralcontainers",
    "finalize",
    "resize",
    "status",
)
_SUBRESOURCES_OF_OTHER_KIND = {
    "binding": ("v1", "Binding"),
    "eviction": ("policy/v1", "Eviction"),
    "scale": ("autoscaling/v1", "Scale"),
    "token": ("authentication.k8s.io/v1", "TokenRequest"),
}


class Kind(NamedTuple):
    """One kind of object, in one version of its API."""

    api_version: str
    name: str
    schema: str
    path: str
    """The path of its collection, or empty if the spec does not give it."""

    @property
    def is_custom(self) -> bool:
        """Whether a CRD defines it.

        A server names such a schema after the group, as in `org.example.v1.Backup`.
        """
        group, _, version = self.api_version.rpartition("/")
        reversed_group = ".".join(reversed(group.split(".")))
        return self.schema == f"{reversed_group}.{version}.{self.name}"

    def stamp(self, body: dict[str, Any]) -> dict[str, Any]:
        """Return a copy of a body, with `apiVersion` and `kind` added if missing."""
        return {
            **body,
            "apiVersion": body.get("apiVersion") or self.api_version,
            "kind": body.get("kind") or self.name,
        }


def is_generated(model: object) -> bool:
    """Whether a class is a model with fields, from any generated package."""
    return hasattr(model, "__layout__") and hasattr(model, "to_wire")


def kind_of(model: Any) -> Kind | None:
    """Return the kind of a class from any generated package, if it has exactly one."""
    return kinds_in(_package_of(model)).get(model.__schema__)


def is_custom(model: Any) -> bool:
    """Whether a generated class is a CRD's kind, or a part of one."""
    for kind in kinds_in(_package_of(model)).values():
        is_within = f"{model.__schema__}.".startswith(f"{kind.schema}.")
        if is_within and kind.is_custom:
            return True
    return False


def _package_of(model: Any) -> str:
    # The class's own `__module__` will not do, since install() gives it the client's.
    package, _, _ = type(model.__layout__).__module__.rpartition("._runtime.")
    return package


@cache
def kinds_in(package: str) -> dict[str, Kind]:
    """Return a generated package's kinds, by schema.

    A class that serves several kinds, such as V1DeleteOptions, is left out.
    """
    index = sys.modules[package]._index
    paths = getattr(index, "PATHS", {})

    # A label is an apiVersion and a kind, such as "apps/v1 Deployment".
    labels_by_class: dict[str, list[str]] = {}
    for label, class_name in index.KINDS.items():
        labels_by_class.setdefault(class_name, []).append(label)

    kinds = {}
    for schema, class_name in index.SCHEMAS.items():
        labels = labels_by_class.get(class_name, [])
        if len(labels) == 1:
            api_version, _, name = labels[0].partition(" ")
            kinds[schema] = Kind(api_version, name, schema, paths.get(class_name, ""))
    return kinds


def kind_at(package: str, path: str) -> Kind | None:
    """Return the kind of body that a request to a path takes, if the package has it."""
    parts = _PATH.fullmatch(path)
    if parts is None:
        return None
    api = parts["api"]
    steps = parts["rest"].split("/")
    kinds = _kinds_by_path(package)

    # Drop `namespaces/NAME` if a collection follows. In `namespaces/NAME/status` it
    # stays, since there the namespace itself is the object.
    match steps:
        case ["namespaces", _, plural, *_] if f"{api}/{plural}" in kinds:
            steps = steps[2:]

    # What is left is PLURAL, PLURAL/NAME or PLURAL/NAME/SUBRESOURCE.
    plural = steps[0]
    subresource = "/".join(steps[2:])
    if subresource in _SUBRESOURCES_OF_OTHER_KIND:
        return _kind_named(package, *_SUBRESOURCES_OF_OTHER_KIND[subresource])
    if len(steps) <= 2 or subresource in _SUBRESOURCES_OF_SAME_KIND:
        return kinds.get(f"{api}/{plural}")
    return None


def _kind_named(package: str, api_version: str, name: str) -> Kind | None:
    for kind in kinds_in(package).values():
        if kind.api_version == api_version and kind.name == name:
            return kind
    return None


@cache
def _kinds_by_path(package: str) -> dict[str, Kind]:
    """Return the kinds by their paths without a namespace, such as `/api/v1/pods`."""
    kinds = {}
    for kind in kinds_in(package).values():
        if kind.path:
            kinds[kind.path.replace(IN_NAMESPACE, "")] = kind
    return kinds
