"""The dialects of a spec as a table, and which of them a document has."""

import re
from dataclasses import dataclass, replace

from specfix.document import Json, Location, list_at, text_at
from specfix.errors import SpecfixError


@dataclass(frozen=True)
class Dialect:
    """How one kind of spec differs from the others. The defaults are those of OpenAPI 3.0."""

    name: str
    schemas_at: tuple[str, ...] = ("components", "schemas")
    security_schemes_at: tuple[str, ...] = ("components", "securitySchemes")
    null_flag: str | None = "nullable"
    """The keyword that allows null. None where null is a type like any other."""
    has_type_lists: bool = False
    has_unions: bool = True
    """Whether `oneOf` and `anyOf` can offer schemas of different types."""
    reference_hides_siblings: bool = True
    """Whether the keywords beside a `$ref` mean nothing."""

    @property
    def schemas_prefix(self) -> str:
        """The start of a reference to a named schema, such as "#/definitions/"."""
        return "#/" + "/".join(self.schemas_at) + "/"


SWAGGER = Dialect(
    "2.0",
    schemas_at=("definitions",),
    security_schemes_at=("securityDefinitions",),
    null_flag="x-nullable",
    has_type_lists=True,
    has_unions=False,
)
OPENAPI_3_0 = Dialect("3.0")
OPENAPI_3_1 = Dialect("3.1", null_flag=None, has_type_lists=True, reference_hides_siblings=False)
OPENAPI_3_2 = replace(OPENAPI_3_1, name="3.2")
CRD = Dialect("crd", has_unions=False)
OPENAPI_3 = (OPENAPI_3_0, OPENAPI_3_1, OPENAPI_3_2)

NAME_MAPS = ("properties", "definitions", "schemas", "paths")
"""The keys whose own keys are names of properties, schemas or paths, and not keywords."""

MERGED_CRDS = "x-specfix-crds"
"""The key under which a spec that is merged from several sources has their CRDs, as written."""
UNREAD_GROUPS = "x-specfix-unread"
"""The key under which a cluster's spec lists the API groups that were down when it was read."""


def dialect_of(root: Json) -> Dialect | None:
    """The dialect of a document, or None if it is no spec that specfix reads."""
    if text_at(root, "swagger") in ("2.0", "2", "2.0.0"):
        return SWAGGER
    version = re.match(r"3\.\d+", text_at(root, "openapi"))
    if version:
        for dialect in OPENAPI_3:
            if dialect.name == version[0]:
                return dialect
        return None
    if crds_in(root):
        return CRD
    return None


def require_dialect(root: Json, name: str) -> Dialect:
    """The dialect of a document. Raises, saying what it is instead, if it has none."""
    dialect = dialect_of(root)
    if dialect == CRD:
        refuse_beside_crds(root, name)
    if dialect:
        return dialect
    version = _version_of(root)
    if version:
        message = f"specfix cannot read version {version!r} of OpenAPI."
        raise SpecfixError.at(name, message, "Convert it to 2.0, 3.0 or 3.1.")
    if any(dialect_of(document) for document in list_at(root)):
        raise SpecfixError.at(name, "This file holds several documents.", "Keep only the spec.")
    if text_at(root, "overlay"):
        raise SpecfixError.at(name, "This is an overlay, not a spec.", "Name the spec first.")
    raise SpecfixError.at(
        name,
        "This is not a spec: it has no `swagger` or `openapi` version, and it holds no CRD.",
        "Check that it is the right file.",
    )


def refuse_beside_crds(root: Json, name: str) -> None:
    """Raises if an OpenAPI spec is mixed in with CRDs, since it would be ignored."""
    if any(_version_of(document) for document in (root, *list_at(root))):
        message = "An OpenAPI spec stands beside CRDs, and specfix cannot merge them in one source."
        raise SpecfixError.at(name, message, "Move it away, and list both as the package's source.")


def _version_of(root: Json) -> str:
    return text_at(root, "openapi") or text_at(root, "swagger")


def schemas_location(root: Json) -> tuple[str, ...]:
    """Where a document keeps its named schemas. One that is no spec counts as OpenAPI 3."""
    dialect = dialect_of(root) or OPENAPI_3_0
    return dialect.schemas_at


def crds_in(root: Json, location: Location = ()) -> list[tuple[Location, Json]]:
    """Each CRD in a document: alone, in a YAML stream, in a Kubernetes List or in a merged spec."""
    kind = text_at(root, "kind")
    if isinstance(root, list):
        items = root
    elif list_at(root, MERGED_CRDS):
        items = root[MERGED_CRDS]
        location = (*location, MERGED_CRDS)
    elif kind == "CustomResourceDefinition":
        return [(location, root)]
    elif kind in ("List", "CustomResourceDefinitionList"):
        items = list_at(root, "items")
        location = (*location, "items")
    else:
        return []

    crds = []
    for index, item in enumerate(items):
        if kind == "CustomResourceDefinitionList":
            # A server leaves `kind` out of the items of a typed list.
            crds.append(((*location, index), item))
        else:
            crds += crds_in(item, (*location, index))
    return crds
