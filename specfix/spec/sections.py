"""Where the dialects keep the parts of a spec that are neither schemas nor operations."""

from typing import TypeAlias

from specfix.document import Json, Location, list_at, mapping_at, text_at
from specfix.spec.dialects import MERGED_CRDS, SWAGGER
from specfix.spec.references import Target
from specfix.spec.sdk import SDK_FACTS
from specfix.spec.spec import Spec

TYPE_KEYS = ("type", "$ref", "allOf", "oneOf", "anyOf", "x-kubernetes-int-or-string")
"""The keys of a schema that can say which type it has, in any dialect."""
NULL_KEYS = ("nullable", "x-nullable", "type", "enum", "oneOf", "anyOf")
"""The keys of a schema that can allow null, in any dialect."""
SERVER_KEYS = ("servers", "host", "basePath", "schemes")
"""The keys of a spec that can say where its server is, in any dialect."""

_STRUCTURAL_KEYS = frozenset(
    {"swagger", "openapi", "paths", "webhooks", "x-webhooks", "definitions", "components"}
    | {"consumes", "produces", "parameters", "responses", "security", "securityDefinitions"}
    | {*SERVER_KEYS, SDK_FACTS, MERGED_CRDS}
)
_IGNORED_HEADERS = ("header accept", "header content-type", "header authorization")

Part: TypeAlias = Target
"""A value in a spec, and where it is."""
Parts: TypeAlias = dict[str, Part]
"""Parts by the names that reports give them, such as "security scheme basic"."""


def crosses_swagger(old: Spec, new: Spec) -> bool:
    """Whether just one of two specs is Swagger 2.0."""
    return (old.dialect == SWAGGER) != (new.dialect == SWAGGER)


def is_ignored_parameter(spec: Spec, label: str) -> bool:
    """Whether OpenAPI 3 ignores a parameter: the headers Accept, Content-Type, Authorization."""
    return label in _IGNORED_HEADERS and spec.dialect != SWAGGER


def root_keywords(spec: Spec) -> dict[str, Json]:
    """What a spec says at its top level beside its structure: `info`, `tags` and extensions."""
    return {key: value for key, value in spec.root.items() if key not in _STRUCTURAL_KEYS}


def all_but_schemas(spec: Spec) -> dict[Location, Json]:
    """The sections of a spec, and of its `components`, that hold no named schema."""
    sections: dict[Location, Json] = {}
    for key, value in spec.root.items():
        if key not in ("definitions", "components", MERGED_CRDS):
            sections[key,] = value
    for key, value in mapping_at(spec.root, "components").items():
        if key != "schemas":
            sections["components", key] = value
    return sections


def servers_of(spec: Spec) -> list[Json]:
    """Each server as its URL, or as an object if it has more, such as variables."""
    if spec.dialect == SWAGGER:
        host = text_at(spec.root, "host")
        path = text_at(spec.root, "basePath")
        if not host:
            return [path or "/"]
        schemes = list_at(spec.root, "schemes") or ["https"]
        return [f"{scheme}://{host}{path}" for scheme in schemes]

    servers = []
    for server in map(without_description, list_at(spec.root, "servers")):
        has_only_a_url = len(mapping_at(server)) == 1
        if has_only_a_url:
            server = server.get("url")
        servers.append(server)
    return servers or ["/"]


def security_scheme_parts(spec: Spec) -> Parts:
    """All the security schemes that a spec defines, as they are written."""
    home = spec.dialect.security_schemes_at
    schemes = {}
    for name, scheme in mapping_at(spec.root, *home).items():
        schemes[f"security scheme {name}"] = Part((*home, name), scheme)
    return schemes


def shared_parts_of(spec: Spec) -> Parts:
    """The reusable parameters, responses and the like, and the extensions under `paths`."""
    homes: list[Location] = [("parameters",), ("responses",)]
    for section in sorted(mapping_at(spec.root, "components")):
        if section not in ("schemas", "securitySchemes"):
            homes.append(("components", section))

    parts = {}
    for home in homes:
        *_, section_name = home
        for name, value in mapping_at(spec.root, *home).items():
            parts[f"{section_name} {name}"] = Part((*home, name), value)
    for name, value in mapping_at(spec.root, "paths").items():
        if name.startswith("x-"):
            parts[f"paths {name}"] = Part(("paths", name), value)
    return parts


def without_description(value: Json) -> Json:
    """An object without its `description`. Any other value stays as it is."""
    if not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if key != "description"}
