"""What models need to replace the official Kubernetes client's: type strings, paths, more models.

"The client" is the `kubernetes` package, and a `Family` is its versions that take the same models.
"""

import re
from collections.abc import Mapping

from specfix.codegen.annotations import PYTHON_TYPES
from specfix.codegen.target import Family
from specfix.document import Json, Location, mapping_at, text_at
from specfix.spec import Spec
from specfix.spec.crd import array_schema, crd_versions, list_schemas
from specfix.spec.kubernetes import GROUP_VERSION_KIND, META, MICRO_TIME, api_version_of
from specfix.spec.references import reference_to
from specfix.spec.shapes import (
    ListOf,
    MapOf,
    Record,
    Recursion,
    Scalar,
    Shape,
    non_null_members,
)

_DISCOVERY_GROUP = "apidiscovery.k8s.io"
_DISCOVERY = "io.k8s.api.apidiscovery."
_TYPES_BY_FORMAT = {"date-time": "datetime", MICRO_TIME: "datetime", "date": "date"}
# A resource quantity, such as 2 or "500m".
_QUANTITY = [Scalar("number"), Scalar("string")]
_TEXT = {"type": "string"}
_IN_NAMESPACE = "/namespaces/{namespace}"
_COLLECTION_PATH = re.compile(
    r"""
    /(?:api|apis/(?P<group>\w[\w.-]*))  # /api for the core group, or else such as /apis/batch
    /(?P<version>\w+)
    (?P<namespace>/namespaces/\{namespace\})?
    /\w[\w.-]*  # the plural, such as /jobs
    """,
    re.ASCII | re.VERBOSE,
)


def openapi_type(
    shape: Shape, family: Family, names: Mapping[Record | Recursion, str], owner: str
) -> str:
    """Return a type as the client's `openapi_types` spells it, such as "list[V1Container]".

    `names` has the names of the classes, and `owner` is the schema that has the property.
    """
    members = non_null_members(shape)
    match members:
        case [Record() as record]:
            return names[record]
        case [ListOf(item)]:
            return family.list_type.format(openapi_type(item, family, names, owner))
        case [MapOf(value, is_declared=True)]:
            return family.map_type.format(openapi_type(value, family, names, owner))
        case [MapOf()] if owner.startswith(_DISCOVERY) and family.discovery_kind:
            # The only free-form objects in the discovery models are GroupVersionKinds.
            return family.discovery_kind
        case [Scalar(format="byte")]:
            return family.byte_type
        case [Scalar() as scalar]:
            return _TYPES_BY_FORMAT.get(scalar.format or "", PYTHON_TYPES[scalar.type])
        case _ if members == _QUANTITY:
            return "str"
        case _:
            return "object"


def collection_paths(spec: Spec) -> dict[str, str]:
    """Return, by schema, the path at which a server has the objects of its kind."""
    paths: dict[str, str] = {}
    for path, path_item in mapping_at(spec.root, "paths").items():
        match = _COLLECTION_PATH.fullmatch(path)
        if match is None:
            continue
        api_version = api_version_of(match["group"], match["version"])
        schema = spec.kinds.get((api_version, _kind_served_by(path_item)))
        # A namespaced kind also has a path across all namespaces. The one with a namespace wins.
        if schema and (match["namespace"] or schema not in paths):
            paths[schema] = path

    for version in crd_versions(spec.root):
        is_namespaced = text_at(version.crd, "spec", "scope") != "Cluster"
        scope = _IN_NAMESPACE if is_namespaced else ""
        plural = text_at(version.crd, "spec", "names", "plural")
        path = f"/apis/{version.group}/{version.version}{scope}/{plural}"
        # Odd names in a CRD must not lead a call to some other path.
        if _COLLECTION_PATH.fullmatch(path):
            paths[version.name] = path
    return paths


def _kind_served_by(path_item: Json) -> str:
    listed = text_at(path_item, "get", GROUP_VERSION_KIND, "kind")
    created = text_at(path_item, "post", GROUP_VERSION_KIND, "kind")
    return listed or created


def with_implied_models(spec: Spec, family: Family | None) -> Spec:
    """Return a spec with the lists of its CRDs, and the models that only the client has."""
    added = list_schemas(spec.root, spec.raw_schemas)
    # The discovery models refer to Kubernetes' own metadata schemas.
    has_metadata_schemas = META + "ListMeta" in spec.locations
    if family and family.discovery_kind and has_metadata_schemas:
        added |= _discovery_models(spec.dialect.schemas_at, family)
    if not added:
        return spec
    return Spec(spec.root, spec.name, added)


def _discovery_models(schemas_at: Location, family: Family) -> dict[str, Json]:
    """Return the schemas of API discovery, which the client imports but upstream's spec lacks."""
    schemas: dict[str, Json] = {}
    kind_schema: Json
    if family.style == "pydantic":
        schemas[META + "GroupVersionKind"] = _object(
            "The name of a type in the API.", group=_TEXT, version=_TEXT, kind=_TEXT
        )
        kind_schema = reference_to((*schemas_at, META + "GroupVersionKind"))
    else:
        # Version 36 of the client names a GroupVersionKind class but lacks it, so a dict is used.
        kind_schema = {"type": "object"}

    for version in ("v2", "v2beta1"):
        for name, schema in _discovery_schemas(version, schemas_at, kind_schema).items():
            schemas[f"{_DISCOVERY}{version}.{name}"] = schema
    return schemas


def _discovery_schemas(version: str, schemas_at: Location, kind_schema: Json) -> dict[str, Json]:
    """Return one version's schemas by short name, with properties in the client's order."""

    def list_of(name: str) -> Json:
        return array_schema(reference_to((*schemas_at, f"{_DISCOVERY}{version}.{name}")))

    schemas = {
        "APIGroupDiscoveryList": _object(
            "The API groups that a server offers.",
            apiVersion=_TEXT,
            kind=_TEXT,
            metadata=reference_to((*schemas_at, META + "ListMeta")),
            items=list_of("APIGroupDiscovery"),
        ),
        "APIGroupDiscovery": _object(
            "An API group and its versions.",
            apiVersion=_TEXT,
            kind=_TEXT,
            metadata=reference_to((*schemas_at, META + "ObjectMeta")),
            versions=list_of("APIVersionDiscovery"),
        ),
        "APIVersionDiscovery": _object(
            "A version of an API group, and its resources.",
            version=_TEXT,
            resources=list_of("APIResourceDiscovery"),
            freshness=_TEXT,
        ),
        "APIResourceDiscovery": _object(
            "A resource, and what can be done with it.",
            resource=_TEXT,
            responseKind=kind_schema,
            scope=_TEXT,
            singularResource=_TEXT,
            verbs=array_schema(_TEXT),
            shortNames=array_schema(_TEXT),
            categories=array_schema(_TEXT),
            subresources=list_of("APISubresourceDiscovery"),
        ),
        "APISubresourceDiscovery": _object(
            "A subresource, such as a status.",
            subresource=_TEXT,
            responseKind=kind_schema,
            acceptedTypes=array_schema(kind_schema),
            verbs=array_schema(_TEXT),
        ),
    }

    if version == "v2beta1":
        # In the client's class for this version, `acceptedTypes` is the last argument.
        properties = schemas["APISubresourceDiscovery"]["properties"]
        properties["acceptedTypes"] = properties.pop("acceptedTypes")
    for kind in ("APIGroupDiscovery", "APIGroupDiscoveryList"):
        tag = {"group": _DISCOVERY_GROUP, "kind": kind, "version": version}
        schemas[kind][GROUP_VERSION_KIND] = [tag]
    return schemas


def _object(description: str, **properties: Json) -> Json:
    return {"description": description, "type": "object", "properties": properties}
