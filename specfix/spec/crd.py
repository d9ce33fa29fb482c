"""CustomResourceDefinitions as named schemas, the way that an API server publishes them."""

from collections.abc import Container, Iterator
from typing import NamedTuple
from urllib.parse import quote

from specfix.document import Json, Location, list_at, mapping_at, text_at, to_pointer
from specfix.spec.dialects import crds_in, schemas_location
from specfix.spec.kubernetes import GROUP_VERSION_KIND, META, meta_prefix, published_name

BUILT_IN = "(built in)"
"""Begins the location of a schema that specfix supplies, and no document has."""

_TEXT = {"type": "string"}
_INTEGER = {"type": "integer", "format": "int64"}
_FLAG = {"type": "boolean"}


def _record(description: str, *texts: str, required: tuple[str, ...] = (), **others: Json) -> Json:
    properties = dict(sorted({**dict.fromkeys(texts, _TEXT), **others}.items()))
    return {
        "description": description,
        "type": "object",
        "properties": properties,
        "required": list(required),
    }


def _metadata(home: str) -> dict[str, Json]:
    """A CRD says only that `metadata` is an object. The server gives it this shape."""

    def ref(name: str) -> Json:
        return {"$ref": home + name}

    return {
        "ObjectMeta": _record(
            "The name, labels and bookkeeping that every stored object has.",
            *("name", "generateName", "namespace", "resourceVersion", "selfLink", "uid"),
            annotations={"type": "object", "additionalProperties": _TEXT},
            labels={"type": "object", "additionalProperties": _TEXT},
            creationTimestamp=ref("Time"),
            deletionTimestamp=ref("Time"),
            deletionGracePeriodSeconds=_INTEGER,
            generation=_INTEGER,
            finalizers={"type": "array", "items": _TEXT},
            managedFields={"type": "array", "items": ref("ManagedFieldsEntry")},
            ownerReferences={"type": "array", "items": ref("OwnerReference")},
        ),
        "ManagedFieldsEntry": _record(
            "The fields that one manager last wrote.",
            *("apiVersion", "fieldsType", "manager", "operation", "subresource"),
            fieldsV1={"type": "object"},
            time=ref("Time"),
        ),
        "OwnerReference": _record(
            "An object whose deletion takes this one with it.",
            *("apiVersion", "kind", "name", "uid"),
            required=("apiVersion", "kind", "name", "uid"),
            blockOwnerDeletion=_FLAG,
            controller=_FLAG,
        ),
        "Time": {"type": "string", "format": "date-time"},
    }


class CrdVersion(NamedTuple):
    """One version of a CRD."""

    crd: Json
    location: Location
    """Of its schema."""
    version: str

    @property
    def group(self) -> str:
        """Its API group."""
        return text_at(self.crd, "spec", "group")

    @property
    def kind(self) -> str:
        """The `kind` of its objects."""
        return text_at(self.crd, "spec", "names", "kind")

    @property
    def name(self) -> str:
        """The name of its schema."""
        return published_name(self.group, self.version, self.kind)


def as_whole_crd(crd: Json) -> Json:
    """A server leaves `kind` out of the items of a list, where it is implied."""
    return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", **crd}


def crd_versions(root: Json) -> Iterator[CrdVersion]:
    """Each version of each CRD in a document."""
    for location, crd in crds_in(root):
        for version, inner in _versions(crd):
            yield CrdVersion(crd, (*location, *inner), version)


def crd_schemas(root: Json, named: Container[str]) -> Iterator[tuple[str, Location, Json]]:
    """The name, location and raw schema of each CRD version.

    They share the metadata of the `named` schemas, or else get one that is built in.
    """
    versions, home, meta = list(crd_versions(root)), _home_of(root), meta_prefix(named)
    for each in versions:
        raw = mapping_at(root, *each.location) or {"x-kubernetes-preserve-unknown-fields": True}
        properties = {"apiVersion": _TEXT, "kind": _TEXT, "metadata": {}}
        properties |= mapping_at(raw, "properties")
        properties["metadata"] = {"$ref": f"{home}{meta}ObjectMeta"}
        yield each.name, each.location, {**raw, "properties": properties, **_tag(each, each.kind)}
    if versions and f"{meta}ObjectMeta" not in named:
        for name, raw in _metadata(home + META).items():
            if META + name not in named:
                yield META + name, (BUILT_IN, name), raw


def list_schemas(root: Json, named: Container[str]) -> dict[str, Json]:
    """The schema of a list of each CRD version, as a server would publish it."""
    home, meta, schemas = _home_of(root), meta_prefix(named), {}
    for each in crd_versions(root):
        kind = text_at(each.crd, "spec", "names", "listKind") or f"{each.kind}List"
        # The class of a property `list` has had this name since the first release.
        if kind == f"{each.kind}List" and mapping_at(root, *each.location, "properties", "list"):
            continue
        item = {"$ref": home + quote(to_pointer((each.name,))[1:])}
        schemas[published_name(each.group, each.version, kind)] = _record(
            f"A list of {each.kind} objects.",
            *("apiVersion", "kind"),
            required=("items",),
            items={"type": "array", "items": item},
            metadata={"$ref": f"{home}{meta}ListMeta"},
        ) | _tag(each, kind)
    if schemas:
        schemas[f"{meta}ListMeta"] = _record(
            "The version of a list, and where its next page begins.",
            *("continue", "resourceVersion", "selfLink"),
            remainingItemCount=_INTEGER,
        )
    return schemas


def crd_settings(root: Json, schemas: Container[str]) -> dict[str, tuple[Location, Json]]:
    """By a label for people, what the CRDs that define one of some schemas say beside those."""
    settings = {}
    for location, crd in crds_in(root):
        if not any(each.name in schemas for each in crd_versions(as_whole_crd(crd))):
            continue
        name = text_at(crd, "metadata", "name")
        for key, value in mapping_at(crd, "spec").items():
            if key not in ("versions", "validation"):
                settings[f"{key} of {name}"] = ((*location, "spec", key), value)
        for index, version in enumerate(list_at(crd, "spec", "versions")):
            for key, value in mapping_at(version).items():
                if key not in ("name", "schema"):
                    label = f"{key} of {name} {text_at(version, 'name')}"
                    settings[label] = ((*location, "spec", "versions", index, key), value)
    return settings


def _versions(crd: Json) -> Iterator[tuple[str, Location]]:
    """Each version's name, and where its schema is. v1beta1 CRDs can share one."""
    shared = ("spec", "validation", "openAPIV3Schema")
    versions = list_at(crd, "spec", "versions")
    for index, version in enumerate(versions):
        own = ("spec", "versions", index, "schema", "openAPIV3Schema")
        is_shared = not mapping_at(crd, *own) and mapping_at(crd, *shared)
        yield text_at(version, "name"), shared if is_shared else own
    if not versions and (only := text_at(crd, "spec", "version")):
        yield only, shared


def _home_of(root: Json) -> str:
    return f"#/{'/'.join(schemas_location(root))}/"


def _tag(version: CrdVersion, kind: str) -> dict[str, Json]:
    return {
        GROUP_VERSION_KIND: [{"group": version.group, "kind": kind, "version": version.version}]
    }
