"""What the official client has that no spec says: its type strings and its discovery models."""

from collections.abc import Mapping

from specfix.codegen.target import Family
from specfix.document import Json
from specfix.spec import Spec
from specfix.spec.dialects import schemas_location
from specfix.spec.kubernetes import GROUP_VERSION_KIND, META, MICRO_TIME
from specfix.spec.shapes import NULL, ListOf, MapOf, Record, Recursion, Scalar, Shape, members_of

_GROUP = "apidiscovery.k8s.io"
_DISCOVERY = "io.k8s.api.apidiscovery."
_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
_FORMATS = {"date-time": "datetime", MICRO_TIME: "datetime", "date": "date"}
_QUANTITY = [Scalar("number"), Scalar("string")]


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
            return _FORMATS.get(scalar.format or "", _SCALARS[scalar.type])
        case members:
            return "str" if members == _QUANTITY else "object"


def with_discovery_models(spec: Spec, family: Family) -> Spec:
    """A Kubernetes spec, and the models that the client imports although the spec lacks them."""
    if (
        not family.discovery_kind
        or spec.dialect == "crd"
        or META + "ListMeta" not in spec.locations
    ):
        return spec
    home = schemas_location(spec.dialect)
    prefix = f"#/{'/'.join(home)}/"
    added: dict[str, Json] = {}
    # Client 36 names a class for this that it does not have, so there it stays a dict.
    kind: Json = {"type": "object"}
    if family.style == "pydantic":
        texts = dict.fromkeys(("group", "version", "kind"), _TEXT)
        added[META + "GroupVersionKind"] = _record("The name of a type in the API.", **texts)
        kind = {"$ref": f"{prefix}{META}GroupVersionKind"}
    for version in ("v2", "v2beta1"):
        added |= _discovery_schemas(version, prefix, kind)
    holder: Json = {**added, **spec.raw_schemas}
    if len(home) == 2:
        holder = {**spec.root[home[0]], home[1]: holder}
    return Spec({**spec.root, home[0]: holder}, spec.name)


_TEXT = {"type": "string"}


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
