"""What a package for the official client needs: type strings, paths and further models."""

import re
from collections.abc import Mapping

from specfix.codegen.annotations import PYTHON_TYPES
from specfix.codegen.target import Family
from specfix.document import Json, mapping_at, text_at
from specfix.spec import Spec
from specfix.spec.crd import crd_versions, list_schemas
from specfix.spec.kubernetes import GROUP_VERSION_KIND, META, MICRO_TIME
from specfix.spec.shapes import NULL, ListOf, MapOf, Record, Recursion, Scalar, Shape, members_of

_GROUP = "apidiscovery.k8s.io"
_DISCOVERY = "io.k8s.api.apidiscovery."
_FORMATS = {"date-time": "datetime", MICRO_TIME: "datetime", "date": "date"}
_QUANTITY = [Scalar("number"), Scalar("string")]
_TEXT = {"type": "string"}
_IN_NAMESPACE = "/namespaces/{namespace}"
_COLLECTION = re.compile(
    r"/(?:api|apis/(\w[\w.-]*))/(\w+)(/namespaces/\{namespace\})?/\w[\w.-]*", re.ASCII
)


def openapi_type(
    shape: Shape, family: Family, names: Mapping[Record | Recursion, str], owner: str
) -> str:
    """A type as the client's `openapi_types` spells it."""
    match [member for member in members_of(shape) if member != NULL]:
        case [Record() as record]:
            return names[record]
        case [ListOf(item)]:
            return family.list_type.format(openapi_type(item, family, names, owner))
        case [MapOf(value, is_declared=True)]:
            return family.map_type.format(openapi_type(value, family, names, owner))
        case [MapOf()] if owner.startswith(_DISCOVERY) and family.discovery_kind:
            return family.discovery_kind
        case [Scalar(format="byte")]:
            return family.byte_type
        case [Scalar() as scalar]:
            return _FORMATS.get(scalar.format or "", PYTHON_TYPES[scalar.type])
        case members:
            return "str" if members == _QUANTITY else "object"


def collection_paths(spec: Spec) -> dict[str, str]:
    """By schema, the path at which a server has the objects of its kind."""
    paths: dict[str, str] = {}
    for path, item in mapping_at(spec.root, "paths").items():
        if match := _COLLECTION.fullmatch(path):
            api_version = "/".join(filter(None, match.groups()[:2]))
            kinds = (text_at(item, verb, GROUP_VERSION_KIND, "kind") for verb in ("get", "post"))
            schema = spec.kinds.get((api_version, next(filter(None, kinds), "")))
            # A kind in a namespace also has a path that lists it in all of them.
            if schema and (match[3] or schema not in paths):
                paths[schema] = path
    for each in crd_versions(spec.root):
        scope = "" if text_at(each.crd, "spec", "scope") == "Cluster" else _IN_NAMESPACE
        plural = text_at(each.crd, "spec", "names", "plural")
        if _COLLECTION.fullmatch(path := f"/apis/{each.group}/{each.version}{scope}/{plural}"):
            paths[each.name] = path
    return paths


def with_implied_models(spec: Spec, family: Family | None) -> Spec:
    """A spec with the lists of its CRDs, and the models that the client imports but it lacks."""
    added = list_schemas(spec.root, spec.raw_schemas)
    if family and family.discovery_kind and META + "ListMeta" in spec.locations:
        added |= _discovery_models(spec.dialect.schemas_prefix, family)
    return Spec(spec.root, spec.name, added) if added else spec


def _discovery_models(prefix: str, family: Family) -> dict[str, Json]:
    added: dict[str, Json] = {}
    # Client 36 names a class for this that it does not have, so there it stays a dict.
    kind: Json = {"type": "object"}
    if family.style == "pydantic":
        texts = dict.fromkeys(("group", "version", "kind"), _TEXT)
        added[META + "GroupVersionKind"] = _record("The name of a type in the API.", **texts)
        kind = {"$ref": f"{prefix}{META}GroupVersionKind"}
    for version in ("v2", "v2beta1"):
        added |= _discovery_schemas(version, prefix, kind)
    return added


def _record(description: str, **properties: Json) -> Json:
    return {"description": description, "type": "object", "properties": properties}


def _list(item: Json) -> Json:
    return {"type": "array", "items": item}


def _discovery_schemas(version: str, prefix: str, kind: Json) -> dict[str, Json]:
    def many(name: str) -> Json:
        return _list({"$ref": f"{prefix}{_DISCOVERY}{version}.{name}"})

    schemas = {
        "APIGroupDiscoveryList": _record(
            "The API groups that a server offers.",
            apiVersion=_TEXT,
            kind=_TEXT,
            metadata={"$ref": f"{prefix}{META}ListMeta"},
            items=many("APIGroupDiscovery"),
        ),
        "APIGroupDiscovery": _record(
            "An API group and its versions.",
            apiVersion=_TEXT,
            kind=_TEXT,
            metadata={"$ref": f"{prefix}{META}ObjectMeta"},
            versions=many("APIVersionDiscovery"),
        ),
        "APIVersionDiscovery": _record(
            "A version of an API group, and its resources.",
            version=_TEXT,
            resources=many("APIResourceDiscovery"),
            freshness=_TEXT,
        ),
        "APIResourceDiscovery": _record(
            "A resource, and what can be done with it.",
            resource=_TEXT,
            responseKind=kind,
            scope=_TEXT,
            singularResource=_TEXT,
            verbs=_list(_TEXT),
            shortNames=_list(_TEXT),
            categories=_list(_TEXT),
            subresources=many("APISubresourceDiscovery"),
        ),
        "APISubresourceDiscovery": _record(
            "A subresource, such as a status.",
            subresource=_TEXT,
            responseKind=kind,
            acceptedTypes=_list(kind),
            verbs=_list(_TEXT),
        ),
    }
    if version == "v2beta1":
        # Positional arguments follow this order, which differs between the client's two versions.
        properties = schemas["APISubresourceDiscovery"]["properties"]
        properties["acceptedTypes"] = properties.pop("acceptedTypes")
    for name in ("APIGroupDiscovery", "APIGroupDiscoveryList"):
        schemas[name][GROUP_VERSION_KIND] = [{"group": _GROUP, "kind": name, "version": version}]
    return {f"{_DISCOVERY}{version}.{name}": schema for name, schema in schemas.items()}
