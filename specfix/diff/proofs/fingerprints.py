"""A quick way to see that two schemas are written alike, apart from their prose."""

from collections.abc import Hashable

from specfix.document import Json, canonical, mapping_at
from specfix.document.values import spelling
from specfix.spec import Spec
from specfix.spec.raw_schema import RawSchema

PROSE = frozenset(
    {"description", "summary", "title", "example", "examples", "externalDocs", "tags", "info"}
    | {"$comment", "x-example", "x-examples"}
)
"""The keywords that only document something."""

# The keys under these are names, so a property called `title` is not taken for prose.
_NAME_MAPS = ("properties", "patternProperties", "dependentSchemas", "dependentRequired", "$defs")
_DATA_KEYWORDS = ("enum", "const", "default")

NamedFingerprints = frozenset[tuple[str, int]]


def reference_key(schema: RawSchema) -> str | None:
    """A schema's reference, in a form that is the same in every dialect."""
    reference = schema.reference
    if reference is None:
        return None
    return reference.removeprefix(schema.spec.dialect.schemas_prefix)


class Fingerprints:
    """Gives two schemas the same number if the keywords that count in them are the same.

    Prose and extensions do not count, and neither does what a schema's dialect ignores. So one
    text can have one fingerprint in OpenAPI 3.0, and another in 3.1.
    """

    def __init__(self) -> None:
        self._by_meaning: dict[Hashable, int] = {}
        # Large specs repeat whole objects inline, and this spares a walk through each copy.
        self._by_spelling: dict[tuple[str, Hashable], int] = {}
        self._by_identity: dict[tuple[str, int], int] = {}
        self._properties: dict[tuple[str, int], NamedFingerprints] = {}
        # The caches use `id()` as a key, and Python reuses the id of a freed object.
        self._kept_alive: list[Json] = []

    def of(self, schema: RawSchema) -> int:
        """The fingerprint of one schema."""
        return self._of_raw(schema.spec, schema.raw)

    def of_properties(self, schema: RawSchema) -> NamedFingerprints:
        """The name and the fingerprint of each of a schema's properties."""
        properties = mapping_at(schema.keywords, "properties")
        identity = schema.spec.dialect.name, id(properties)
        if identity not in self._properties:
            self._properties[identity] = self._of_map(schema.spec, properties)
            self._kept_alive.append(properties)
        return self._properties[identity]

    def _of_raw(self, spec: Spec, raw: Json) -> int:
        identity = spec.dialect.name, id(raw)
        fingerprint = self._by_identity.get(identity)
        if fingerprint is not None:
            return fingerprint

        text = spec.dialect.name, spelling(raw)
        fingerprint = self._by_spelling.get(text)
        if fingerprint is None:
            meaning = self._meaning(spec, raw)
            # A meaning that is new gets the next free number.
            fingerprint = self._by_meaning.setdefault(meaning, len(self._by_meaning))
            self._by_spelling[text] = fingerprint
        self._by_identity[identity] = fingerprint
        self._kept_alive.append(raw)
        return fingerprint

    def _of_map(self, spec: Spec, by_name: dict[str, Json]) -> NamedFingerprints:
        return frozenset([(name, self._of_raw(spec, raw)) for name, raw in by_name.items()])

    def _meaning(self, spec: Spec, raw: Json) -> Hashable:
        """A key made of a schema's significant keywords, with fingerprints for inner schemas."""
        if isinstance(raw, list):
            return "list", *[self._of_raw(spec, item) for item in raw]
        if not isinstance(raw, dict):
            return canonical(raw)

        schema = RawSchema(spec, raw)
        keywords: dict[str, Hashable] = {}
        for keyword, value in schema.keywords.items():
            if keyword in PROSE or keyword.startswith("x-"):
                continue
            if keyword == "$ref" and isinstance(value, str):
                keywords[keyword] = reference_key(schema)
            elif keyword in _NAME_MAPS and isinstance(value, dict):
                keywords[keyword] = self._of_map(spec, value)
            elif keyword in _DATA_KEYWORDS or not isinstance(value, dict | list):
                keywords[keyword] = canonical(value)
            else:
                keywords[keyword] = "inner", self._of_raw(spec, value)
        return schema.is_nullable, frozenset(keywords.items())
