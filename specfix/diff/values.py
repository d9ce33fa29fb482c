"""The values that some schemas allow together, and plain facts about them.

This reads schemas as they are written. A `Schema` is simpler, and loses what a proof needs.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from specfix.diff.assertions import KINDS, fits, kind_of, kinds_of, limits_of, matches
from specfix.document import Json, canonical, list_at, mapping_at
from specfix.spec.bounds import BOUNDS
from specfix.spec.raw_schema import RawSchema

_MAX_LISTED = 16
_NO_LIMITS = {kind: limits_of({}, kind) for kind in KINDS}
_FEW: dict[str, list[Json]] = {"null": [None], "boolean": [True, False]}


class Union(NamedTuple):
    """An `anyOf` or a `oneOf`."""

    members: list[RawSchema]
    is_exclusive: bool


class Values:
    """The values that fit every one of some schemas."""

    def __init__(self, schemas: Iterable[RawSchema] = ()) -> None:
        self.schemas = tuple(schemas)
        self.parts: list[RawSchema] = []
        """Those schemas, with all that their references and `allOf`s lead to."""
        self.references: set[str] = set()
        self.unions: list[Union] = []
        """Those of which no member has been chosen yet."""
        self.excluded: list[RawSchema] = []
        """Schemas that none of the values fits."""
        self._listed: dict[str, list[Json] | None] = {}
        self._add(self.schemas)

    def _add(self, schemas: Iterable[RawSchema]) -> None:
        pending, seen = list(schemas), {id(part.raw) for part in self.parts}
        for each in pending:
            if id(each.raw) in seen:
                continue
            seen.add(id(each.raw))
            self.parts.append(each)
            keywords = each.keywords
            if target := each.target():
                self.references.add(keywords["$ref"])
                pending.append(target)
            pending += each.members("allOf")
            self.unions += (
                Union(members, key == "oneOf" and "discriminator" not in keywords)
                for key in ("oneOf", "anyOf")
                if key in keywords and (members := each.members(key))
            )
            self.excluded += [each.inner("not")] if "not" in keywords else []

    def __and__(self, other: RawSchema) -> Values:
        both = self._copy()
        both.schemas += (other,)
        both._add([other])
        return both

    def choices(self, union: Union) -> Iterator[Values]:
        """These values, split by the members of one of their unions."""
        for member in union.members:
            chosen = self._copy()
            chosen.unions = [each for each in self.unions if each is not union]
            if union.is_exclusive:
                chosen.excluded += (each for each in union.members if each is not member)
            yield chosen & member

    def _copy(self) -> Values:
        copy = Values()
        copy.schemas, copy.parts, copy.references = self.schemas, [*self.parts], {*self.references}
        copy.unions, copy.excluded = [*self.unions], [*self.excluded]
        return copy

    @cached_property
    def identity(self) -> tuple[int, ...]:
        """Equal for two that are made of the same schemas in the same way."""
        return (len(self.unions), len(self.excluded), *(id(each.raw) for each in self.parts))

    def given(self, keyword: str) -> list[RawSchema]:
        """The parts that have a keyword."""
        return [each for each in self.parts if keyword in each.keywords]

    @cached_property
    def kinds(self) -> list[str]:
        """The kinds of value that no `type` rules out."""
        allowed = set(KINDS).intersection(*(kinds_of(each) for each in self.parts))
        # `nullable` overrules the types of the schemas within.
        return [k for k in KINDS if k == "null" or k in allowed]

    def limits(self, kind: str) -> tuple[tuple[float, int], tuple[float, int]]:
        """The tightest bounds on a number, or on a size. See `limits_of`."""
        low, high = _NO_LIMITS[kind]
        for part in self.parts:
            if not BOUNDS.isdisjoint(part.keywords):
                least, greatest = limits_of(part.keywords, kind)
                low, high = max(low, least), min(high, greatest)
        return (max(low, (len(self.required), 0)) if kind == "object" else low), high

    def steps(self) -> list[Fraction]:
        """The numbers of which each number is a multiple."""
        given = (each.keywords["multipleOf"] for each in self.given("multipleOf"))
        return [Fraction(str(each)) for each in given if is_step(each)]

    def listed(self, kind: str) -> list[Json] | None:
        """Every value of a kind, if they are few, and neither lists nor objects."""
        if kind not in self._listed:
            self._listed[kind] = self._list(kind)
        return self._listed[kind]

    def _list(self, kind: str) -> list[Json] | None:
        candidates = _FEW.get(kind)
        if candidates is None and (enums := [e for p in self.parts if (e := p.enum()) is not None]):
            candidates = [each for each in min(enums, key=len) if kind_of(each) == kind]
            if candidates and kind in ("array", "object"):
                return None
        if candidates is None:
            (low, _), (high, _) = self.limits(kind)
            if kind == "string" and high == 0:
                candidates = [""]
            elif kind == "integer" and math.isfinite(low - high) and high - low < _MAX_LISTED:
                candidates = list(range(int(low), int(high) + 1))
            else:
                return None
        return [each for each in candidates if all(fits(each, s) for s in self.schemas)]

    def lacks(self, kind: str) -> bool:
        """Whether there is plainly no value of a kind."""
        if kind not in self.kinds:
            return True
        low, high = self.limits(kind)
        is_whole = kind == "fraction" and any(each.denominator == 1 for each in self.steps())
        return low > high or is_whole or self.listed(kind) == []

    @cached_property
    def required(self) -> set[str]:
        """The keys that every object has."""
        return {str(key) for each in self.parts for key in list_at(each.keywords, "required")}

    @cached_property
    def declared(self) -> set[str]:
        """The keys that a schema names."""
        return self.required.union(*(mapping_at(e.keywords, "properties") for e in self.parts))

    @cached_property
    def mentioned(self) -> set[str]:
        """Those too that only a condition names, or a member of a union that is still open."""
        inner = [member for union in self.unions for member in union.members]
        inner += (each for part in self.parts for each in _conditions(part))
        found, seen = set(self.declared), set()
        for schema in inner:
            if id(schema.raw) not in seen:
                seen.add(id(schema.raw))
                values = Values([schema])
                found |= values.declared
                inner += (member for union in values.unions for member in union.members)
                inner += (each for part in values.parts for each in _conditions(part))
        return found

    @cached_property
    def width(self) -> int:
        """The number of members in its unions, chosen or not."""
        return sum(len(list_at(e.keywords, key)) for e in self.parts for key in ("oneOf", "anyOf"))

    @cached_property
    def enum_size(self) -> int:
        """The number of values that its parts list."""
        return sum(len(list_at(part.keywords, "enum")) for part in self.given("enum"))

    def schemas_at(self, key: str) -> list[RawSchema]:
        """Those that the values of a property fit."""
        return [inner for each in self.parts for inner in schemas_for(each, key)]

    def at_index(self, index: int) -> Values:
        """The values of an item."""
        return Values(each.item(index) for each in self.parts)

    def has_keyword(self, keyword: str, value: Json) -> bool:
        """Whether a part has this very keyword."""
        return any(canonical(e.keywords[keyword]) == canonical(value) for e in self.given(keyword))


def _conditions(schema: RawSchema) -> Iterator[RawSchema]:
    keywords = schema.keywords
    yield from (schema.inner(key) for key in ("if", "then", "else", "not") if key in keywords)
    yield from (
        schema.inner("dependentSchemas", k) for k in mapping_at(keywords, "dependentSchemas")
    )


def is_step(value: Json) -> bool:
    """Whether a value is one that `multipleOf` may have."""
    return type(value) is not bool and isinstance(value, int | float) and 0 < value < math.inf


def schemas_for(schema: RawSchema, key: str) -> list[RawSchema]:
    """The schemas that one schema applies to a property."""
    keywords = schema.keywords
    found = []
    if "patternProperties" in keywords:
        patterns = (p for p in mapping_at(keywords, "patternProperties") if matches(key, p))
        found = [schema.inner("patternProperties", each) for each in patterns]
    if key in (properties := mapping_at(keywords, "properties")):
        return [RawSchema(schema.spec, properties[key]), *found]
    others = keywords.get("additionalProperties", True)
    return found or ([] if others in (True, {}) else [RawSchema(schema.spec, others)])
