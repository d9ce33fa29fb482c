"""Merges the documents of several sources into one spec.

OpenAPI documents are joined section by section. Kubernetes CustomResourceDefinitions (CRDs) are
kept as they are written, in a list under the extension key `MERGED_CRDS`.
"""

from collections.abc import Sequence

from specfix.document import Document, Json, Stream, list_at, mapping_at, same, to_jsonpath
from specfix.errors import SpecfixError, shorten
from specfix.spec import Spec
from specfix.spec.crd import as_whole_crd, crd_versions
from specfix.spec.dialects import (
    CRD,
    MERGED_CRDS,
    Dialect,
    crds_in,
    dialect_of,
    require_dialect,
    schemas_location,
)
from specfix.spec.kubernetes import GROUP_VERSION_KIND

_TOP_LEVEL_SECTIONS = (
    "paths",
    "definitions",
    "parameters",
    "responses",
    "securityDefinitions",
    "webhooks",
)
_KEYS_FOR_EVERY_OPERATION = ("servers", "host", "basePath", "schemes", "security")
_UNION_KEYWORDS = ("oneOf", "anyOf", "not")


def merge(documents: Sequence[Document]) -> Document:
    """Merge the documents of several sources. Raises if two conflict, and names both."""
    _refuse_kinds_defined_twice(documents)

    specs = []
    crds = []
    for document in documents:
        if dialect_of(document.data) != CRD:
            specs.append(document)
        # An OpenAPI document may carry CRDs too, if it is the result of an earlier merge.
        for _, crd in crds_in(document.data):
            crds.append(as_whole_crd(crd))

    name = " + ".join(document.name for document in documents)
    if not specs:
        return Document(name, Stream(crds), "yaml", text="")

    for index, later in enumerate(specs):
        for earlier in specs[:index]:
            _refuse_disagreement(earlier, later)
    root = joined([spec.data for spec in specs])
    if crds:
        root[MERGED_CRDS] = crds
    return Document(name, root, specs[0].syntax, text="")


def joined(roots: Sequence[Json]) -> dict[str, Json]:
    """The union of some OpenAPI documents. Where two have the same key, the first one wins."""
    whole: dict[str, Json] = {}
    for root in roots:
        whole = _with_missing_keys(whole, root)
        for location, section in _sections(root).items():
            parent = whole
            if location[0] == "components":
                # `components` is copied, so that the document that it came from is not changed.
                parent = dict(mapping_at(whole, "components"))
                whole["components"] = parent
            key = location[-1]
            parent[key] = _with_missing_keys(mapping_at(parent, key), section)
    return whole


def schema_names(root: Json) -> set[str]:
    """The names of the schemas that a source defines, in OpenAPI or through a CRD."""
    names = set(mapping_at(root, *schemas_location(root)))
    for version in crd_versions(root):
        names.add(version.name)
    return names


def as_openapi(spec: Spec) -> Json:
    """A merged spec as other generators can read it, with its CRDs among its schemas."""
    if not list_at(spec.root, MERGED_CRDS):
        return spec.root

    openapi_schemas = mapping_at(spec.root, *spec.dialect.schemas_at)
    crd_schemas = {}
    for name, schema in spec.raw_schemas.items():
        if name in openapi_schemas:
            continue
        if not spec.dialect.has_unions:
            schema = _without_unions(schema, spec.dialect)
        crd_schemas[name] = schema

    # Wrap them as a document of their own, such as {"components": {"schemas": ...}}.
    crd_document = crd_schemas
    for key in reversed(spec.dialect.schemas_at):
        crd_document = {key: crd_document}

    openapi_document = dict(spec.root)
    del openapi_document[MERGED_CRDS]
    return joined([openapi_document, crd_document])


def _without_unions(schema: Json, dialect: Dialect) -> Json:
    """A CRD's schema for a dialect that has no unions, with that dialect's word for `nullable`."""
    if not isinstance(schema, dict):
        return schema

    converted: dict[str, Json] = {}
    for keyword, value in schema.items():
        if keyword in _UNION_KEYWORDS:
            continue
        if keyword == "nullable" and dialect.null_flag:
            converted[dialect.null_flag] = value
        elif keyword in ("items", "additionalProperties"):
            converted[keyword] = _without_unions(value, dialect)
        elif keyword == "allOf" and isinstance(value, list):
            converted[keyword] = [_without_unions(part, dialect) for part in value]
        elif keyword == "properties" and isinstance(value, dict):
            converted[keyword] = {name: _without_unions(value[name], dialect) for name in value}
        else:
            converted[keyword] = value
    return converted


def _with_missing_keys(first: dict[str, Json], second: dict[str, Json]) -> dict[str, Json]:
    """A copy of `first`, followed by the keys that only `second` has."""
    both = dict(first)
    for key, value in second.items():
        both.setdefault(key, value)
    return both


def _sections(root: Json) -> dict[tuple[str, ...], dict[str, Json]]:
    """The objects of a spec that hold parts by name, such as `paths`, by their locations."""
    locations: list[tuple[str, ...]] = [(key,) for key in _TOP_LEVEL_SECTIONS]
    for key in mapping_at(root, "components"):
        locations.append(("components", key))

    sections = {}
    for location in locations:
        section = mapping_at(root, *location)
        if section:
            sections[location] = section
    return sections


def _refuse_kinds_defined_twice(documents: Sequence[Document]) -> None:
    names_by_document = [schema_names(document.data) for document in documents]
    for document in documents:
        for version in crd_versions(document.data):
            for rival, rival_names in zip(documents, names_by_document, strict=True):
                if rival is not document and version.name in rival_names:
                    fault = f"define {version.kind} of {version.group}/{version.version}"
                    raise _clash(rival, document, fault, "Keep it in one of them.")


def _refuse_disagreement(earlier: Document, later: Document) -> None:
    earlier_dialect = require_dialect(earlier.data, earlier.name)
    later_dialect = require_dialect(later.data, later.name)
    if earlier_dialect != later_dialect:
        message = (
            f"This is OpenAPI {later_dialect.name}, but {earlier.name} is {earlier_dialect.name}."
        )
        raise SpecfixError.at(later.name, message, "Convert one, or give each its own package.")

    next_step = "Leave one out, or give each its own package."
    if mapping_at(earlier.data, "paths") and mapping_at(later.data, "paths"):
        for key in _KEYS_FOR_EVERY_OPERATION:
            if not same(earlier.data.get(key), later.data.get(key)):
                raise _clash(earlier, later, f"have operations, with another `{key}`", next_step)

    for location, later_section in _sections(later.data).items():
        earlier_section = mapping_at(earlier.data, *location)
        for name, part in later_section.items():
            if name not in earlier_section:
                continue
            if not same(_without_kinds(part), _without_kinds(earlier_section[name])):
                fault = f"define {shorten(to_jsonpath((*location, name)))}, and differ"
                raise _clash(earlier, later, fault, next_step)


def _without_kinds(part: Json) -> Json:
    """A part with its `x-kubernetes-group-version-kind` blanked out, for comparing.

    Each API group's document lists different kinds on the schemas that all groups share.
    """
    if isinstance(part, dict):
        return {**part, GROUP_VERSION_KIND: None}
    return part


def _clash(earlier: Document, later: Document, fault: str, next_step: str) -> SpecfixError:
    return SpecfixError.at(later.name, f"Both this and {earlier.name} {fault}.", next_step)
