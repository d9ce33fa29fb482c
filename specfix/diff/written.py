"""A schema as it is written, with the spec that its references lead into."""

from __future__ import annotations

from collections.abc import Hashable

from specfix.document import (
    Json,
    canonical,
    mapping_at,
)
from specfix.document.values import spelling
from specfix.spec.raw_schema import RawSchema

PROSE = frozenset(
    {"description", "summary", "title", "example", "examples", "externalDocs", "tags", "info"}
    | {"$comment", "x-example", "x-examples"}
)
_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "dependentRequired", "$defs")
_OF_VALUES = ("x-nullable", "x-kubernetes-int-or-string")
_DATA = ("enum", "const", "default")


class Prints:
    """Numbers for raw schemas. Two get the same one if they differ only in prose and notes."""

    def __init__(self) -> None:
        self._by_identity: dict[int, tuple[int, Json]] = {}
        """Each with its schema, which keeps the identity from being reused."""
        self._by_spelling: dict[Hashable, int] = {}
        """Large specs repeat whole objects inline, and this spares a walk through each copy."""
        self._numbers: dict[Hashable, int] = {}
        self._properties: dict[int, tuple[frozenset[tuple[str, int]], Json]] = {}

    def of(self, raw: Json) -> int:
        """The number of one schema."""
        if known := self._by_identity.get(id(raw)):
            return known[0]
        spelt = spelling(raw)
        if spelt not in self._by_spelling:
            number = self._numbers.setdefault(self._essence(raw), len(self._numbers))
            self._by_spelling[spelt] = number
        self._by_identity[id(raw)] = self._by_spelling[spelt], raw
        return self._by_spelling[spelt]

    def of_properties(self, schema: RawSchema) -> frozenset[tuple[str, int]]:
        """The name and the number of each of a schema's properties."""
        properties = mapping_at(schema.keywords, "properties")
        if id(properties) not in self._properties:
            self._properties[id(properties)] = self._of_each(properties), properties
        return self._properties[id(properties)][0]

    def _of_each(self, by_name: dict[str, Json]) -> frozenset[tuple[str, int]]:
        return frozenset(zip(by_name, map(self.of, by_name.values()), strict=True))

    def _essence(self, raw: Json) -> Hashable:
        if isinstance(raw, list):
            return "list", *map(self.of, raw)
        if not isinstance(raw, dict):
            return canonical(raw)
        keywords: list[tuple[str, Hashable]] = []
        for key, value in raw.items():
            if key in _BY_NAME and isinstance(value, dict):
                keywords.append((key, self._of_each(value)))
            elif key not in PROSE and (key[:2] != "x-" or key in _OF_VALUES):
                is_data = key in _DATA or not isinstance(value, dict | list)
                keywords.append((key, canonical(value) if is_data else ("inner", self.of(value))))
        return frozenset(keywords)
