"""Which kind of spec a document is, and where it keeps its schemas."""

import re
from typing import Literal, TypeAlias

from specfix.document import Json, Location, list_at, text_at
from specfix.errors import SpecfixError

Dialect: TypeAlias = Literal["2.0", "3.0", "3.1", "3.2", "crd"]

NAME_MAPS = ("properties", "definitions", "schemas", "paths")
"""The keys whose own keys are names of properties, schemas or paths, and not keywords."""

MERGED_CRDS = "x-specfix-crds"
"""The key under which a spec that is merged from several sources has their CRDs, as written."""
UNREAD_GROUPS = "x-specfix-unread"
"""The key under which a cluster's spec lists the API groups that were down when it was read."""

_OPENAPI: dict[str, Dialect] = {"3.0": "3.0", "3.1": "3.1", "3.2": "3.2"}


def dialect_of(root: Json) -> Dialect | None:
    """The dialect of a document, or None if it is no spec that specfix reads."""
    if text_at(root, "swagger") in ("2.0", "2", "2.0.0"):
        return "2.0"
    if version := re.match(r"3\.\d+", text_at(root, "openapi")):
        return _OPENAPI.get(version[0])
    return "crd" if crds_in(root) else None


def require_dialect(root: Json, name: str) -> Dialect:
    """The dialect of a document. Raises, saying what it is instead, if it has none."""
    if dialect := dialect_of(root):
        if dialect == "crd":
            refuse_beside_crds(root, name)
        return dialect
    if version := text_at(root, "openapi") or text_at(root, "swagger"):
        message = f"specfix cannot read version {version!r} of OpenAPI."
        raise SpecfixError.at(name, message, "Convert it to 2.0, 3.0 or 3.1.")
    if any(dialect_of(each) for each in list_at(root)):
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
    if any(text_at(each, key) for each in (root, *list_at(root)) for key in ("swagger", "openapi")):
        message = "An OpenAPI spec stands beside CRDs, and specfix cannot merge them in one source."
        raise SpecfixError.at(name, message, "Move it away, and list both as the package's source.")


def schemas_location(dialect: Dialect | None) -> tuple[str, ...]:
    """Where a spec of this dialect keeps its named schemas."""
    return ("definitions",) if dialect == "2.0" else ("components", "schemas")


def schemes_location(dialect: Dialect) -> tuple[str, ...]:
    """Where a dialect keeps its security schemes."""
    return ("securityDefinitions",) if dialect == "2.0" else ("components", "securitySchemes")


def crds_in(root: Json, location: Location = ()) -> list[tuple[Location, Json]]:
    """Each CustomResourceDefinition in a document, a stream, a List or a merged spec."""
    if isinstance(root, list):
        items = root
    elif items := list_at(root, MERGED_CRDS):
        location = (*location, MERGED_CRDS)
    elif text_at(root, "kind") == "CustomResourceDefinition":
        return [(location, root)]
    elif text_at(root, "kind") in ("List", "CustomResourceDefinitionList"):
        items, location = list_at(root, "items"), (*location, "items")
        if root["kind"] != "List":
            # A server leaves `kind` out of the items of a typed list.
            return [((*location, index), item) for index, item in enumerate(items)]
    else:
        return []
    return [crd for index, item in enumerate(items) for crd in crds_in(item, (*location, index))]
