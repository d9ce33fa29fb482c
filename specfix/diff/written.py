"""A schema as it is written, with the spec that its references lead into."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache

from specfix.document import (
    ABSENT,
    Json,
    canonical,
    from_pointer,
    mapping_at,
    value_at,
)
from specfix.document.values import spelling
from specfix.spec import Spec

PROSE = frozenset(
    {"description", "summary", "title", "example", "examples", "externalDocs", "tags", "info"}
    | {"$comment", "x-example", "x-examples"}
)
_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "dependentRequired", "$defs")
_OF_VALUES = ("x-nullable", "x-kubernetes-int-or-string")
_DATA = ("enum", "const", "default")
_BESIDE_A_REFERENCE = ("$ref", "nullable", "x-nullable")


class Written:
    """One raw schema. Anything but an object or `false` allows every value."""

    __slots__ = ("keywords", "raw", "spec")

    def __init__(self, spec: Spec, raw: Json) -> None:
        self.spec, self.raw = spec, raw
        self.keywords: dict[str, Json] = raw if isinstance(raw, dict) else {}
        """Those that count. Before OpenAPI 3.1, a reference hides its neighbours."""
        if "$ref" in self.keywords and spec.dialect not in ("3.1", "3.2"):
            self.keywords = {key: raw[key] for key in _BESIDE_A_REFERENCE if key in raw}

    def inner(self, *steps: str | int) -> Written:
        """The schema under a keyword. One that is not there allows every value."""
        raw = value_at(self.keywords, steps)
        return Written(self.spec, True if raw is ABSENT else raw)

    def members(self, keyword: str) -> list[Written]:
        """The schemas that a keyword lists."""
        listed = self.keywords.get(keyword)
        return [Written(self.spec, each) for each in listed] if isinstance(listed, list) else []

    def target(self) -> Written | None:
        """What its `$ref` leads to, if anything."""
        ref = self.keywords.get("$ref")
        if not isinstance(ref, str) or not ref.startswith("#/"):
            return None
        steps = from_pointer(ref)
        raw = value_at(self.spec.root, steps)
        # The metadata of a CRD is built in.
        raw = self.spec.raw_schemas.get(steps[-1], ABSENT) if raw is ABSENT else raw
        return None if raw is ABSENT else Written(self.spec, raw)

    def enum(self) -> list[Json] | None:
        """The values of its `const` or `enum`."""
        keywords = self.keywords
        listed = keywords["enum"] if isinstance(keywords.get("enum"), list) else None
        if "const" not in keywords:
            return listed
        is_listed = listed is None or canonical(keywords["const"]) in map(canonical, listed)
        return [keywords["const"]] if is_listed else []

    def lists(self, value: Json) -> bool:
        """Whether its `const` and `enum`, if it has any, allow a value."""
        keywords = self.keywords
        if "const" in keywords and canonical(keywords["const"]) != canonical(value):
            return False
        enum = keywords.get("enum")
        return not isinstance(enum, list) or canonical(value) in _keys_of(_Enum(enum))

    def positions(self) -> list[Written]:
        """The schemas of a list's first items."""
        return self.members("prefixItems") or self.members("items")

    def item(self, index: int) -> Written:
        """The schema of one item of a list."""
        if index < len(first := self.positions()):
            return first[index]
        return self.inner("additionalItems" if self.members("items") else "items")


class _Enum:
    """A list as the key of a cache: equal only to the very same list."""

    __slots__ = ("values",)

    def __init__(self, values: list[Json]) -> None:
        self.values = values

    def __hash__(self) -> int:
        return id(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Enum) and other.values is self.values


@lru_cache(maxsize=256)
def _keys_of(enum: _Enum) -> frozenset[Hashable]:
    """Cached, since each value of one long enum is looked up in another."""
    return frozenset(map(canonical, enum.values))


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

    def of_properties(self, schema: Written) -> frozenset[tuple[str, int]]:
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
