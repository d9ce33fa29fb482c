"""The Kubernetes kind of a generated class, and where a server has its objects."""

from __future__ import annotations

import re
import sys
from functools import cache
from typing import Any, NamedTuple

IN_NAMESPACE = "/namespaces/{namespace}"

_PATH = re.compile(r"(/api/[^/]+|/apis/[^/]+/[^/]+)/([^?]*).*")
# The subresources that take the whole object, and not one of another kind.
_OF_SAME_KIND = ("status", "approval", "ephemeralcontainers", "finalize", "resize")
_OF_OTHER_KIND = {
    "binding": "v1 Binding",
    "eviction": "policy/v1 Eviction",
    "scale": "autoscaling/v1 Scale",
    "token": "authentication.k8s.io/v1 TokenRequest",
}


class Kind(NamedTuple):
    """One kind of object, in one version of its API."""

    api_version: str
    name: str
    schema: str
    path: str
    """Of its collection, or empty if the spec does not say."""

    @property
    def is_custom(self) -> bool:
        """Whether a CRD defines it. A server names such a schema after the group."""
        group, _, version = self.api_version.rpartition("/")
        return self.schema == ".".join([*group.split(".")[::-1], version, self.name])

    def stamp(self, body: dict[str, Any]) -> dict[str, Any]:
        """A body with `apiVersion` and `kind`, which a server needs to read it."""
        return {
            **body,
            "apiVersion": body.get("apiVersion") or self.api_version,
            "kind": body.get("kind") or self.name,
        }


def is_generated(model: object) -> bool:
    """Whether this is a class with fields from this package, or from any other."""
    return hasattr(model, "__layout__") and hasattr(model, "to_wire")


def kind_of(model: Any) -> Kind | None:
    """The kind of a class from any generated package, if it has exactly one."""
    return kinds_in(_package_of(model)).get(model.__schema__)


def is_custom(model: Any) -> bool:
    """Whether a generated class is a CRD's kind, or a part of one."""
    kinds = kinds_in(_package_of(model)).values()
    return any(
        k.is_custom and f"{model.__schema__}.".startswith(f"{k.schema}.") for k in kinds
    )


def _package_of(model: Any) -> str:
    return type(model.__layout__).__module__.rpartition("._runtime.")[0]


@cache
def kinds_in(package: str) -> dict[str, Kind]:
    """A generated package's kinds, by schema."""
    index = sys.modules[package]._index
    paths = getattr(index, "PATHS", {})
    names: dict[str, list[str]] = {}
    for kind, name in index.KINDS.items():
        names.setdefault(name, []).append(kind)
    kinds = {}
    for schema, name in index.SCHEMAS.items():
        if len(names.get(name, ())) == 1:
            api_version, _, kind = names[name][0].partition(" ")
            kinds[schema] = Kind(api_version, kind, schema, paths.get(name, ""))
    return kinds


def kind_at(package: str, path: str) -> Kind | None:
    """The kind of the body that a request to this path takes, if the package has it."""
    if (match := _PATH.fullmatch(path)) is None:
        return None
    kinds, api, steps = _by_path(package), match[1], match[2].split("/")
    if steps[0] == "namespaces" and steps[2:] and f"{api}/{steps[2]}" in kinds:
        steps = steps[2:]
    if len(steps) == 3 and steps[2] in _OF_OTHER_KIND:
        return _kind_named(package, _OF_OTHER_KIND[steps[2]])
    is_whole = all(step in _OF_SAME_KIND for step in steps[2:])
    return kinds.get(f"{api}/{steps[0]}") if is_whole else None


def _kind_named(package: str, name: str) -> Kind | None:
    for kind in kinds_in(package).values():
        if f"{kind.api_version} {kind.name}" == name:
            return kind
    return None


@cache
def _by_path(package: str) -> dict[str, Kind]:
    kinds = kinds_in(package).values()
    return {kind.path.replace(IN_NAMESPACE, ""): kind for kind in kinds if kind.path}
