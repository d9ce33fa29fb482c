"""CustomResourceDefinitions as named schemas, the way that an API server publishes them."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from specfix.document import Json, Location, list_at, mapping_at, text_at
from specfix.spec.dialects import crds_in, schemas_location
from specfix.spec.kubernetes import GROUP_VERSION_KIND, META, meta_prefix, published_name
from specfix.spec.references import Target, reference_to

BUILT_IN = "(built in)"
"""Begins the location of a schema that specfix supplies, and no document has."""

_TEXT = {"type": "string"}
_INTEGER = {"type": "integer", "format": "int64"}
_FLAG = {"type": "boolean"}
_SHARED_SCHEMA = ("spec", "validation", "openAPIV3Schema")
"""Where a v1beta1 CRD may have one schema for all its versions."""


class CrdVersion(NamedTuple):
    """One version of a CRD."""

    crd: Json
    location: Location
    """Where its schema is in the document."""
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


class NamedSchema(NamedTuple):
    """A raw schema, with its name and its place in the document."""

    name: str
    location: Location
    raw: Json


def as_whole_crd(crd: Json) -> Json:
    """Return a CRD with its `apiVersion` and `kind`, which the items of a server's list lack."""
    return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", **crd}


def crd_versions(root: Json) -> Iterator[CrdVersion]:
    """Yield each version of each CRD in a document."""
    for location, crd in crds_in(root):
        yield from _versions_of(crd, location)


def _versions_of(crd: Json, location: Location) -> Iterator[CrdVersion]:
    versions = list_at(crd, "spec", "versions")
    for index, version in enumerate(versions):
        keys: Location = ("spec", "versions", index, "schema", "openAPIV3Schema")
        if not mapping_at(crd, *keys) and mapping_at(crd, *_SHARED_SCHEMA):
            keys = _SHARED_SCHEMA
        yield CrdVersion(crd, (*location, *keys), text_at(version, "name"))

    # A v1beta1 CRD may name its one version in this way.
    only_version = text_at(crd, "spec", "version")
    if only_version and not versions:
        yield CrdVersion(crd, (*location, *_SHARED_SCHEMA), only_version)


def crd_schemas(root: Json, named: Container[str]) -> Iterator[NamedSchema]:
    """Yield the schema of each CRD version, as a server would publish it.

    `named` has the names of the document's other schemas. If ObjectMeta is not among them,
    specfix's own ObjectMeta is yielded too, with the schemas that it uses.
    """
    versions = list(crd_versions(root))
    if not versions:
        return
    schemas_at = schemas_location(root)
    object_meta = meta_prefix(named) + "ObjectMeta"

    for version in versions:
        raw = mapping_at(root, *version.location) or {"x-kubernetes-preserve-unknown-fields": True}
        # These three come first, whether or not the CRD declares them.
        properties: dict[str, Json] = {"apiVersion": _TEXT, "kind": _TEXT, "metadata": {}}
        properties.update(mapping_at(raw, "properties"))
        properties["metadata"] = reference_to((*schemas_at, object_meta))
        published = {**raw, "properties": properties, **_kind_extension(version, version.kind)}
        yield NamedSchema(version.name, version.location, published)

    if object_meta not in named:
        for name, raw in _metadata_schemas(schemas_at).items():
            if META + name not in named:
                yield NamedSchema(META + name, (BUILT_IN, name), raw)


def list_schemas(root: Json, named: Container[str]) -> dict[str, Json]:
    """Return, by name, the schema of a list of each CRD version, and that of a list's metadata."""
    schemas_at = schemas_location(root)
    list_meta = meta_prefix(named) + "ListMeta"

    schemas = {}
    for version in crd_versions(root):
        usual_kind = f"{version.kind}List"
        list_kind = text_at(version.crd, "spec", "names", "listKind") or usual_kind
        # If a kind `Pet` has a property `list`, the class of that property is named `PetList`.
        # The list of pets would clash with it, and so gets no schema.
        if list_kind == usual_kind and mapping_at(root, *version.location, "properties", "list"):
            continue

        properties = {
            "apiVersion": _TEXT,
            "items": array_schema(reference_to((*schemas_at, version.name))),
            "kind": _TEXT,
            "metadata": reference_to((*schemas_at, list_meta)),
        }
        schema = _object(f"A list of {version.kind} objects.", properties, required=("items",))
        name = published_name(version.group, version.version, list_kind)
        schemas[name] = schema | _kind_extension(version, list_kind)

    if schemas:
        schemas[list_meta] = _object(
            "The version of a list, and where its next page begins.",
            {
                "continue": _TEXT,
                "remainingItemCount": _INTEGER,
                "resourceVersion": _TEXT,
                "selfLink": _TEXT,
            },
        )
    return schemas


def crd_settings(root: Json, schemas: Container[str]) -> dict[str, Target]:
    """Return the settings of each CRD that defines one of these schemas.

    A setting is anything that a CRD says beside its schemas. Each key of the result is a label for
    people, such as "scope of backups.example.org".
    """
    settings = {}
    for location, crd in crds_in(root):
        if not any(version.name in schemas for version in _versions_of(crd, location)):
            continue
        name = text_at(crd, "metadata", "name")

        for key, value in mapping_at(crd, "spec").items():
            if key not in ("versions", "validation"):
                settings[f"{key} of {name}"] = Target((*location, "spec", key), value)

        for index, version in enumerate(list_at(crd, "spec", "versions")):
            for key, value in mapping_at(version).items():
                if key not in ("name", "schema"):
                    label = f"{key} of {name} {text_at(version, 'name')}"
                    settings[label] = Target((*location, "spec", "versions", index, key), value)
    return settings


def _kind_extension(version: CrdVersion, kind: str) -> dict[str, Json]:
    """Return the extension that says which kind a schema is served as."""
    served_as = {"group": version.group, "kind": kind, "version": version.version}
    return {GROUP_VERSION_KIND: [served_as]}


def _metadata_schemas(schemas_at: Location) -> dict[str, Json]:
    """Return ObjectMeta and the schemas it uses. A CRD says only that `metadata` is an object."""

    def reference(name: str) -> Json:
        return reference_to((*schemas_at, META + name))

    object_meta = {
        "annotations": {"type": "object", "additionalProperties": _TEXT},
        "creationTimestamp": reference("Time"),
        "deletionGracePeriodSeconds": _INTEGER,
        "deletionTimestamp": reference("Time"),
        "finalizers": array_schema(_TEXT),
        "generateName": _TEXT,
        "generation": _INTEGER,
        "labels": {"type": "object", "additionalProperties": _TEXT},
        "managedFields": array_schema(reference("ManagedFieldsEntry")),
        "name": _TEXT,
        "namespace": _TEXT,
        "ownerReferences": array_schema(reference("OwnerReference")),
        "resourceVersion": _TEXT,
        "selfLink": _TEXT,
        "uid": _TEXT,
    }
    managed_fields_entry = {
        "apiVersion": _TEXT,
        "fieldsType": _TEXT,
        "fieldsV1": {"type": "object"},
        "manager": _TEXT,
        "operation": _TEXT,
        "subresource": _TEXT,
        "time": reference("Time"),
    }
    owner_reference = {
        "apiVersion": _TEXT,
        "blockOwnerDeletion": _FLAG,
        "controller": _FLAG,
        "kind": _TEXT,
        "name": _TEXT,
        "uid": _TEXT,
    }
    return {
        "ObjectMeta": _object(
            "The name, labels and bookkeeping that every stored object has.", object_meta
        ),
        "ManagedFieldsEntry": _object(
            "The fields that one manager last wrote.", managed_fields_entry
        ),
        "OwnerReference": _object(
            "An object whose deletion takes this one with it.",
            owner_reference,
            required=("apiVersion", "kind", "name", "uid"),
        ),
        "Time": {"type": "string", "format": "date-time"},
    }


def _object(description: str, properties: dict[str, Json], required: tuple[str, ...] = ()) -> Json:
    return {
        "description": description,
        "type": "object",
        "properties": properties,
        "required": list(required),
    }


def array_schema(item: Json) -> Json:
    """Return the schema of a list of these items."""
    return {"type": "array", "items": item}
