"""CustomResourceDefinitions as named schemas, the way that an API server publishes them."""

from collections.abc import Iterator

from specfix.document import Json, Location, list_at, mapping_at, text_at
from specfix.spec.dialects import crds_in
from specfix.spec.kubernetes import GROUP_VERSION_KIND, META

_TEXT = {"type": "string"}
_INTEGER = {"type": "integer", "format": "int64"}
_FLAG = {"type": "boolean"}


def _ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{META}{name}"}


def _record(description: str, *texts: str, required: tuple[str, ...] = (), **others: Json) -> Json:
    properties = dict(sorted({**dict.fromkeys(texts, _TEXT), **others}.items()))
    return {
        "description": description,
        "type": "object",
        "properties": properties,
        "required": list(required),
    }


# A CRD says only that `metadata` is an object. The server gives it this shape.
_METADATA = {
    "ObjectMeta": _record(
        "The name, labels and bookkeeping that every stored object has.",
        *("name", "generateName", "namespace", "resourceVersion", "selfLink", "uid"),
        annotations={"type": "object", "additionalProperties": _TEXT},
        labels={"type": "object", "additionalProperties": _TEXT},
        creationTimestamp=_ref("Time"),
        deletionTimestamp=_ref("Time"),
        deletionGracePeriodSeconds=_INTEGER,
        generation=_INTEGER,
        finalizers={"type": "array", "items": _TEXT},
        managedFields={"type": "array", "items": _ref("ManagedFieldsEntry")},
        ownerReferences={"type": "array", "items": _ref("OwnerReference")},
    ),
    "ManagedFieldsEntry": _record(
        "The fields that one manager last wrote.",
        *("apiVersion", "fieldsType", "manager", "operation", "subresource"),
        fieldsV1={"type": "object"},
        time=_ref("Time"),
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


def crd_schemas(root: Json) -> Iterator[tuple[str, Location, Json]]:
    """The name, location and raw schema of each CRD version, and of the metadata they share."""
    for location, crd in crds_in(root):
        group, kind = text_at(crd, "spec", "group"), text_at(crd, "spec", "names", "kind")
        for version, inner in _versions(crd):
            raw = mapping_at(crd, *inner) or {"x-kubernetes-preserve-unknown-fields": True}
            gvk = [{"group": group, "kind": kind, "version": version}]
            name = ".".join([*reversed(group.split(".")), version, kind])
            yield name, (*location, *inner), {**_as_resource(raw), GROUP_VERSION_KIND: gvk}
    for name, raw in _METADATA.items():
        yield META + name, ("(built in)", name), raw


def crd_settings(root: Json) -> dict[str, tuple[Location, Json]]:
    """What the CRDs say beside their schemas, by a label for people."""
    settings = {}
    for location, crd in crds_in(root):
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


def _as_resource(raw: Json) -> Json:
    properties = {"apiVersion": _TEXT, "kind": _TEXT, "metadata": {}}
    properties |= mapping_at(raw, "properties")
    return {**raw, "properties": {**properties, "metadata": _ref("ObjectMeta")}}
