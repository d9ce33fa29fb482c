"""Several sources as one spec: their OpenAPI documents joined, and their CRDs as written."""

from collections.abc import Iterator, Sequence

from specfix.document import Document, Json, Stream, list_at, mapping_at, same, to_jsonpath
from specfix.errors import SpecfixError, shorten
from specfix.spec import Spec
from specfix.spec.crd import as_whole_crd, crd_versions
from specfix.spec.dialects import (
    CRD,
    MERGED_CRDS,
    SWAGGER,
    crds_in,
    dialect_of,
    require_dialect,
    schemas_location,
)
from specfix.spec.kubernetes import GROUP_VERSION_KIND

_SWAGGER_TABLES = ("paths", "definitions", "parameters", "responses", "securityDefinitions")
_FOR_EVERY_OPERATION = ("servers", "host", "basePath", "schemes", "security")
_BEYOND_SWAGGER = ("oneOf", "anyOf", "not")


def merge(documents: Sequence[Document]) -> Document:
    """One document with all that these have. Raises if two disagree, and names both."""
    _refuse_twice_defined(documents)
    specs = [each for each in documents if dialect_of(each.data) != CRD]
    crds = [as_whole_crd(crd) for each in documents for _, crd in crds_in(each.data)]
    name = " + ".join(each.name for each in documents)
    if not specs:
        return Document(name, Stream(crds), "yaml", "")
    for index, later in enumerate(specs):
        for earlier in specs[:index]:
            _refuse_disagreement(earlier, later)
    root = joined([each.data for each in specs]) | ({MERGED_CRDS: crds} if crds else {})
    return Document(name, root, specs[0].syntax, "")


def joined(roots: Sequence[Json]) -> dict[str, Json]:
    """The paths, schemas and other parts of some OpenAPI documents. Of two, the first stays."""
    whole: dict[str, Json] = {}
    for root in roots:
        whole |= {key: value for key, value in root.items() if key not in whole}
        for at, table in _tables(root):
            holder = whole
            if at[1:]:
                holder = whole["components"] = dict(mapping_at(whole, "components"))
            own = mapping_at(holder, at[-1])
            holder[at[-1]] = own | {name: part for name, part in table.items() if name not in own}
    return whole


def schema_names(root: Json) -> set[str]:
    """Those that a source defines itself, in OpenAPI or through a CRD."""
    named = mapping_at(root, *schemas_location(root))
    return {*named, *(each.name for each in crd_versions(root))}


def as_openapi(spec: Spec) -> Json:
    """A merged spec for other generators: its CRDs are among its schemas."""
    if not list_at(spec.root, MERGED_CRDS):
        return spec.root
    home = spec.dialect.schemas_at
    own = mapping_at(spec.root, *home)
    schemas: Json = {
        name: _for_swagger(raw) if spec.dialect == SWAGGER else raw
        for name, raw in spec.raw_schemas.items()
        if name not in own
    }
    for key in reversed(home):
        schemas = {key: schemas}
    return joined([{key: part for key, part in spec.root.items() if key != MERGED_CRDS}, schemas])


def _for_swagger(raw: Json) -> Json:
    if not isinstance(raw, dict):
        return raw
    kept = {
        "x-nullable" if key == "nullable" else key: value
        for key, value in raw.items()
        if key not in _BEYOND_SWAGGER
    }
    for key in kept.keys() & {"items", "additionalProperties"}:
        kept[key] = _for_swagger(kept[key])
    if parts := list_at(raw, "allOf"):
        kept["allOf"] = list(map(_for_swagger, parts))
    if properties := mapping_at(raw, "properties"):
        kept["properties"] = {name: _for_swagger(each) for name, each in properties.items()}
    return kept


def _tables(root: Json) -> Iterator[tuple[tuple[str, ...], dict[str, Json]]]:
    """Each object of a spec that has parts by name, and where it is."""
    places: list[tuple[str, ...]] = [(key,) for key in (*_SWAGGER_TABLES, "webhooks")]
    places += (("components", key) for key in mapping_at(root, "components"))
    return ((at, table) for at in places if (table := mapping_at(root, *at)))


def _refuse_twice_defined(documents: Sequence[Document]) -> None:
    names = [schema_names(each.data) for each in documents]
    for document in documents:
        for version in crd_versions(document.data):
            for other, defined in zip(documents, names, strict=True):
                if other is not document and version.name in defined:
                    what = f"define {version.kind} of {version.group}/{version.version}"
                    raise _clash(other, document, what, "Keep it in one of them.")


def _refuse_disagreement(earlier: Document, later: Document) -> None:
    one, other = earlier.data, later.data
    if dialect_of(one) != dialect_of(other):
        first, second = require_dialect(one, earlier.name), require_dialect(other, earlier.name)
        message = f"This is OpenAPI {second.name}, but {earlier.name} is {first.name}."
        raise SpecfixError.at(later.name, message, "Convert one, or give each its own package.")
    next_step = "Leave one out, or give each its own package."
    if mapping_at(one, "paths") and mapping_at(other, "paths"):
        for key in _FOR_EVERY_OPERATION:
            if not same(one.get(key), other.get(key)):
                raise _clash(earlier, later, f"have operations, with another `{key}`", next_step)
    for at, table in _tables(other):
        own = mapping_at(one, *at)
        for name in (name for name in table if name in own):
            if not same(_without_kinds(table[name]), _without_kinds(own[name])):
                what = f"define {shorten(to_jsonpath((*at, name)))}, and differ"
                raise _clash(earlier, later, what, next_step)


def _without_kinds(part: Json) -> Json:
    """Each API group's document lists other kinds for a schema that all of them share."""
    return {**part, GROUP_VERSION_KIND: None} if isinstance(part, dict) else part


def _clash(one: Document, other: Document, what: str, next_step: str) -> SpecfixError:
    return SpecfixError.at(other.name, f"Both this and {one.name} {what}.", next_step)
