"""`ValueSet`: the values that fit several schemas at once, and simple facts about them.

A set is described by its schemas, and is not enumerated. Most questions are about one kind of
value, such as "string" or "integer": see `kinds.KINDS`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from specfix.diff.proofs.fingerprints import reference_key
from specfix.diff.proofs.kinds import (
    CONTAINERS,
    KINDS,
    Bound,
    Limits,
    is_divisor,
    kind_of,
    kinds_of,
    limits_of,
    no_limits,
)
from specfix.document import Json, canonical, list_at, mapping_at
from specfix.spec.bounds import BOUNDS
from specfix.spec.patterns import has_pattern
from specfix.spec.raw_schema import RawSchema

_MAX_LISTED_INTEGERS = 16
_UNION_KEYWORDS = ("oneOf", "anyOf")
_CONDITION_KEYWORDS = ("if", "then", "else", "not")


class Union(NamedTuple):
    """An `anyOf` or a `oneOf`."""

    members: list[RawSchema]
    is_exclusive: bool


class ValueSet:
    """The values that fit every one of some schemas. With no schemas, that is all values."""

    def __init__(self, schemas: Iterable[RawSchema] = ()) -> None:
        self.schemas = tuple(schemas)
        self.parts: list[RawSchema] = []
        """Those schemas, with all that their references and `allOf`s lead to."""
        self.references: set[str | None] = set()
        """The references that were followed to find the parts."""
        self.unions: list[Union] = []
        """The open unions: those for which `split_by` has not chosen a member yet."""
        self.excluded: list[RawSchema] = []
        """Schemas that none of the values fits."""
        self._part_identities: set[tuple[str, int]] = set()
        self._limits: dict[str, Limits] = {}
        self._listed: dict[str, list[Json] | None] = {}
        self._add_parts(self.schemas)

    def _add_parts(self, schemas: Iterable[RawSchema]) -> None:
        pending = list(schemas)
        for schema in pending:
            identity = identity_of(schema)
            if identity in self._part_identities:
                continue
            self._part_identities.add(identity)
            self.parts.append(schema)

            target = schema.target()
            if target is not None:
                self.references.add(reference_key(schema))
                pending.append(target)
            pending += schema.members("allOf")
            for keyword in _UNION_KEYWORDS:
                members = schema.members(keyword)
                if members:
                    self.unions.append(Union(members, schema.is_exclusive(keyword)))
            if "not" in schema.keywords:
                self.excluded.append(schema.inner("not"))

    def narrowed_to(self, schema: RawSchema) -> ValueSet:
        """The subset of the values that also fit `schema`."""
        narrowed = self._copy()
        narrowed._add(schema)
        return narrowed

    def split_by(self, union: Union) -> Iterator[ValueSet]:
        """For each member of one of the open unions, the values that fit that member."""
        for member in union.members:
            chosen = self._copy()
            chosen.unions = [other for other in self.unions if other is not union]
            if union.is_exclusive:
                chosen.excluded += [other for other in union.members if other is not member]
            chosen._add(member)
            yield chosen

    def _add(self, schema: RawSchema) -> None:
        self.schemas += (schema,)
        self._add_parts([schema])

    def _copy(self) -> ValueSet:
        copy = ValueSet()
        copy.schemas = self.schemas
        copy.parts = self.parts.copy()
        copy.references = self.references.copy()
        copy.unions = self.unions.copy()
        copy.excluded = self.excluded.copy()
        copy._part_identities = self._part_identities.copy()
        return copy

    @cached_property
    def identity(self) -> tuple[object, ...]:
        """Equal for two sets that are made of the same schemas in the same way."""
        return len(self.unions), len(self.excluded), *map(identity_of, self.parts)

    def parts_with(self, keyword: str) -> list[RawSchema]:
        """The parts that have a keyword."""
        return [part for part in self.parts if keyword in part.keywords]

    def inner_schemas(self, keyword: str) -> list[RawSchema]:
        """The schemas that the parts have under a keyword such as `not`."""
        return [part.inner(keyword) for part in self.parts_with(keyword)]

    def has_keyword(self, keyword: str, value: Json) -> bool:
        """Whether a part has a keyword with this very value."""
        wanted = canonical(value)
        return any(canonical(part.keywords[keyword]) == wanted for part in self.parts_with(keyword))

    @cached_property
    def kinds(self) -> list[str]:
        """The kinds of value that no `type` rules out."""
        allowed = set(KINDS)
        for part in self.parts:
            allowed &= kinds_of(part)
        # A nullable schema overrules every `type` within it, so null stays possible here.
        # `listed` settles it, by validating null against the schemas.
        if any(part.is_nullable for part in self.parts):
            allowed.add("null")
        return [kind for kind in KINDS if kind in allowed]

    def limits(self, kind: str) -> Limits:
        """The tightest bounds that the parts set on a number, or on a size."""
        if kind not in self._limits:
            self._limits[kind] = self._tightest_limits(kind)
        return self._limits[kind]

    def _tightest_limits(self, kind: str) -> Limits:
        low, high = no_limits(kind)
        for part in self.parts:
            if not BOUNDS.isdisjoint(part.keywords):
                limits = limits_of(part.keywords, kind)
                low = max(low, limits.low)
                high = min(high, limits.high)
        if kind == "object":
            low = max(low, Bound(len(self.required)))
        return Limits(low, high)

    def divisors(self) -> list[Fraction]:
        """The numbers of which each number in the set is a multiple."""
        divisors = []
        for part in self.parts:
            divisor = part.keywords.get("multipleOf")
            if is_divisor(divisor):
                divisors.append(Fraction(str(divisor)))
        return divisors

    def listed(self, kind: str) -> list[Json] | None:
        """Every value of a kind. None if they are too many, or if they are lists or objects."""
        if kind not in self._listed:
            candidates = self._candidates(kind)
            if candidates is not None:
                candidates = list(filter(self._contains, candidates))
            self._listed[kind] = candidates
        return self._listed[kind]

    def _contains(self, value: Json) -> bool:
        return all(allows(schema, value) for schema in self.schemas)

    def _candidates(self, kind: str) -> list[Json] | None:
        """A short list with every value of a kind and perhaps others, or None if none is known."""
        if kind == "null":
            return [None]
        if kind == "boolean":
            return [True, False]

        enums = self.enums()
        if enums:
            candidates = [value for value in min(enums, key=len) if kind_of(value) == kind]
            if candidates and kind in CONTAINERS:
                return None
            return candidates

        if kind == "string" and self.limits(kind).high.number == 0:
            return [""]
        if kind == "integer":
            low, high = self.limits(kind)
            span = high.number - low.number
            if math.isfinite(span) and span < _MAX_LISTED_INTEGERS:
                return list(range(int(low.number), int(high.number) + 1))
        return None

    def enums(self) -> list[list[Json]]:
        """The values of each `enum` or `const` among the parts."""
        enums = []
        for part in self.parts:
            enum = part.enum()
            if enum is not None:
                enums.append(enum)
        return enums

    def lacks(self, kind: str) -> bool:
        """Whether types, bounds or enums rule out a kind. `EmptinessProver` looks deeper."""
        if kind not in self.kinds:
            return True
        low, high = self.limits(kind)
        if low > high:
            return True
        if kind == "fraction" and any(divisor.denominator == 1 for divisor in self.divisors()):
            return True
        # None would mean that the values cannot be listed, and not that there are none.
        return self.listed(kind) == []

    @cached_property
    def required(self) -> set[str]:
        """The keys that every object has."""
        keys: set[str] = set()
        for part in self.parts:
            keys.update(map(str, list_at(part.keywords, "required")))
        return keys

    @cached_property
    def declared(self) -> set[str]:
        """The keys that a part requires or has a schema for."""
        keys = set(self.required)
        for part in self.parts:
            keys.update(mapping_at(part.keywords, "properties"))
        return keys

    @cached_property
    def mentioned(self) -> set[str]:
        """The declared keys, and those that a condition or a member of an open union declares."""
        keys = set(self.declared)
        seen = set()
        pending = self._conditional_schemas()
        for schema in pending:
            if id(schema.raw) not in seen:
                seen.add(id(schema.raw))
                values = ValueSet([schema])
                keys |= values.declared
                pending += values._conditional_schemas()
        return keys

    def _conditional_schemas(self) -> list[RawSchema]:
        """The members of open unions, and the schemas under `if`, `not` and the like."""
        schemas = []
        for union in self.unions:
            schemas += union.members
        for part in self.parts:
            for keyword in _CONDITION_KEYWORDS:
                if keyword in part.keywords:
                    schemas.append(part.inner(keyword))
            for key in mapping_at(part.keywords, "dependentSchemas"):
                schemas.append(part.inner("dependentSchemas", key))
        return schemas

    @cached_property
    def member_count(self) -> int:
        """The number of members in the parts' unions, chosen or not."""
        return self._count_items("oneOf") + self._count_items("anyOf")

    @cached_property
    def enum_size(self) -> int:
        """The number of values that the parts list."""
        return self._count_items("enum")

    def _count_items(self, keyword: str) -> int:
        count = 0
        for part in self.parts_with(keyword):
            count += len(list_at(part.keywords, keyword))
        return count

    def property_schemas(self, key: str) -> list[RawSchema]:
        """The schemas that the value of a property fits."""
        schemas = []
        for part in self.parts:
            schemas += schemas_for_property(part, key)
        return schemas

    def item_values(self, index: int) -> ValueSet:
        """The values that a list may have at an index."""
        return ValueSet([part.item(index) for part in self.parts])


def allows(schema: RawSchema, value: Json) -> bool:
    """Whether a value that is neither a list nor an object is valid. May raise TooIntricate."""
    # Importing jsonschema-rs takes about 20 ms, and many comparisons never get here.
    from specfix.spec.strict.scalars import fits

    return fits(value, schema)


def identity_of(schema: RawSchema) -> tuple[str, int]:
    """A key for a schema. Two specs can share a raw schema, and read it in different dialects."""
    return schema.spec.dialect.name, id(schema.raw)


def schemas_for_property(schema: RawSchema, key: str) -> list[RawSchema]:
    """The schemas that one schema applies to a property. Raises TooIntricate for a slow pattern."""
    keywords = schema.keywords
    schemas = []
    properties = mapping_at(keywords.get("properties"))
    if key in properties:
        schemas.append(RawSchema(schema.spec, properties[key]))
    if "patternProperties" in keywords:
        for pattern in mapping_at(keywords, "patternProperties"):
            if has_pattern(key, pattern):
                schemas.append(schema.inner("patternProperties", pattern))

    # Both `true` and `{}` allow any value.
    if not schemas and keywords.get("additionalProperties", True) not in (True, {}):
        schemas.append(schema.inner("additionalProperties"))
    return schemas
