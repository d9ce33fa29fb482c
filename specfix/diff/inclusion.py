"""Proofs that one schema allows every value that another does.

A proof that fails shows nothing. Two things are taken for granted: that a reference which both
sides share means the same, since its target is compared by itself, and that an object has no
property that its schema does not mention.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction

from specfix.diff.assertions import KINDS, fits, kinds_of, limits_of
from specfix.diff.values import Values, is_step, schemas_for
from specfix.diff.written import Prints
from specfix.document import Json, canonical, list_at, mapping_at, text_at
from specfix.spec.patterns import TooIntricate
from specfix.spec.raw_schema import RawSchema
from specfix.spec.size import Quota

MAX_STEPS = 50_000
_MAX_SHARED_STEPS = 10_000
_SHORT_PROOF = 30
_MAX_EMPTY_DEPTH = 3
_ANY_TEXT = ("", ".*", "^.*")
_OPAQUE = {
    "object": ("dependencies",),
    "array": ("minContains", "maxContains"),
}
_WIDER_IF_THEIRS_IS = {
    "object": ("unevaluatedProperties",),
    "array": ("unevaluatedItems", "contains"),
}
_TEXT = {"type": "string"}


class _TooLongError(Exception):
    pass


class Findings:
    """What all the proofs of one comparison share, so that nothing is worked out twice."""

    def __init__(self, root: Json) -> None:
        """A large spec, `root`, gets more steps."""
        self.long_steps = Quota(_MAX_SHARED_STEPS, root)
        self.short_steps = Quota(_MAX_SHARED_STEPS, root)
        """For the first steps of each proof, so that a few long ones starve no others."""
        self.prints = Prints()
        self.emptiness: dict[Hashable, bool] = {}


def includes(wide: Values, narrow: Values, findings: Findings) -> bool | None:
    """Whether `wide` provably has all of `narrow`. None if the proof took too many steps."""
    prover = _Prover(findings)
    try:
        return all(prover.covers(each, narrow) for each in wide.schemas)
    except (_TooLongError, TooIntricate, RecursionError):
        return None


def are_apart(values: Values, schema: RawSchema, findings: Findings) -> bool:
    """Whether provably none of some values fits a schema."""
    prover = _Prover(findings)
    try:
        return all(prover.excludes(values, schema, kind) for kind in values.kinds)
    except (_TooLongError, TooIntricate, RecursionError):
        return False


class _Prover:
    def __init__(self, findings: Findings) -> None:
        self._steps = 0
        self._known: dict[object, bool] = {}
        self._open: dict[object, int] = {}
        """The claims that are being proved, each with how deep in a value it arose."""
        self._depth = 0
        self._findings = findings
        self._prints, self._emptiness = findings.prints, findings.emptiness

    def covers(self, wide: RawSchema, narrow: Values) -> bool:
        if self._is_among(wide, narrow.schemas):
            return True
        self._depth += 1
        is_covered = all(self._holds(wide, narrow, kind) for kind in narrow.kinds)
        self._depth -= 1
        return is_covered

    def _is_among(self, schema: RawSchema, others: Sequence[RawSchema]) -> bool:
        return self._print_of(schema) in map(self._print_of, others)

    def _print_of(self, schema: RawSchema) -> int:
        return self._prints.of(schema.raw)

    def _step(self, values: Values, kind: str) -> None:
        # A single value is tried against every member of a union.
        steps = 1 + values.width // (100 if kind in ("array", "object") else 4)
        steps += len(values.parts) // 8
        if kind in ("string", "integer", "fraction"):
            steps += values.enum_size // 32
        self._steps += steps
        is_short = self._steps <= _SHORT_PROOF
        quota = self._findings.short_steps if is_short else self._findings.long_steps
        if not quota.spend(steps) or self._steps > MAX_STEPS:
            raise _TooLongError

    def _holds(self, wide: RawSchema, narrow: Values, kind: str) -> bool:
        """Whether `wide` has all of `narrow`'s values of one kind."""
        self._step(narrow, kind)
        key = id(wide.raw), narrow.identity, kind
        if key in self._open:
            # The claim may rest on itself only for a value within, as in a recursive schema.
            return self._open[key] < self._depth
        if key not in self._known:
            self._open[key] = self._depth
            self._known[key] = self._prove(wide, narrow, kind)
            del self._open[key]
        return self._known[key]

    def _prove(self, wide: RawSchema, narrow: Values, kind: str) -> bool:
        if narrow.lacks(kind) or (kind != "null" and self._is_among(wide, narrow.parts)):
            return True
        if (listed := narrow.listed(kind)) is not None:
            return all(fits(each, wide) for each in listed)
        return (
            all(self._keywords(wide, narrow, kind))
            or any(
                all(self._holds(wide, each, kind) for each in narrow.choices(union))
                for union in narrow.unions
            )
            or self._is_empty(narrow, kind)
            or (kind != "object" and self._rules_out_all(narrow, kind))
        )

    def _rules_out_all(self, values: Values, kind: str) -> bool:
        return any(self._holds(each.inner("not"), Values(), kind) for each in values.given("not"))

    def _keywords(self, wide: RawSchema, narrow: Values, kind: str) -> Iterator[bool]:
        """For each of `wide`'s demands, whether `narrow` meets it."""
        keywords = wide.keywords
        yield kind in kinds_of(wide)
        if (enum := wide.enum()) is not None:
            own = (each.enum() for each in narrow.parts)
            yield any(e and {*map(canonical, e)} <= {*map(canonical, enum)} for e in own)
        (low, high), (least, greatest) = limits_of(keywords, kind), narrow.limits(kind)
        yield low <= least and greatest <= high
        if kind in ("integer", "fraction") and is_step(step := keywords.get("multipleOf")):
            steps = narrow.steps() + [Fraction(1)] * (kind == "integer")
            yield any(each % Fraction(str(step)) == 0 for each in steps)
        if kind == "string" and keywords.get("pattern", "") not in _ANY_TEXT:
            yield narrow.has_keyword("pattern", keywords["pattern"])
        if kind in ("array", "object"):
            yield from self._items(wide, narrow) if kind == "array" else self._keys(wide, narrow)
            yield from (narrow.has_keyword(k, keywords[k]) for k in _OPAQUE[kind] if k in keywords)
            for key in (each for each in _WIDER_IF_THEIRS_IS[kind] if each in keywords):
                yield self._covers_one(wide.inner(key), [p.inner(key) for p in narrow.given(key)])
        yield from self._applicators(wide, narrow, kind)

    def _is_equivalent(self, one: RawSchema, other: RawSchema) -> bool:
        return self._covers_one(one, [other]) and self._covers_one(other, [one])

    def _covers_one(self, wide: RawSchema, candidates: list[RawSchema]) -> bool:
        return any(self.covers(wide, Values([each])) for each in candidates)

    def _applicators(self, wide: RawSchema, narrow: Values, kind: str) -> Iterator[bool]:
        keywords = wide.keywords
        if (ref := text_at(keywords, "$ref")) and ref not in narrow.references:
            target = wide.target()
            yield self._holds(target, narrow, kind) if target else narrow.has_keyword("$ref", ref)
        yield from (self._holds(each, narrow, kind) for each in wide.members("allOf"))
        for key in ("anyOf", "oneOf"):
            if members := wide.members(key):
                is_exclusive = key == "oneOf" and "discriminator" not in keywords
                yield self._has_union(narrow, key, members) or self._fits_one(
                    members, narrow, kind, is_exclusive
                )
        if "not" in keywords:
            yield self.excludes(narrow, wide.inner("not"), kind)
        if "if" in keywords:
            test = wide.inner("if")
            alike = [p for p in narrow.given("if") if self._is_equivalent(test, p.inner("if"))]
            for key in ("then", "else"):
                branch, known = wide.inner(key), narrow & test if key == "then" else narrow
                yield (
                    self._holds(branch, known, kind)
                    or any(self._holds(branch, known & p.inner(key), kind) for p in alike)
                    or (key == "else" and self._holds(test, narrow, kind))
                )

    def _has_union(self, narrow: Values, key: str, members: list[RawSchema]) -> bool:
        prints = sorted(map(self._print_of, members))
        return any(sorted(map(self._print_of, p.members(key))) == prints for p in narrow.given(key))

    def _fits_one(
        self, members: list[RawSchema], narrow: Values, kind: str, is_exclusive: bool
    ) -> bool:
        known = set(map(self._print_of, narrow.parts))
        likely = sorted(members, key=lambda each: self._print_of(each) not in known)
        chosen = next((each for each in likely if self._holds(each, narrow, kind)), None)
        if chosen is None or not is_exclusive:
            return chosen is not None
        ruled_out = set(map(self._print_of, narrow.excluded))
        others = (e for e in members if e is not chosen and self._print_of(e) not in ruled_out)
        return all(self.excludes(narrow, each, kind) for each in others)

    def excludes(self, narrow: Values, schema: RawSchema, kind: str) -> bool:
        """Whether none of `narrow`'s values of a kind fits a schema."""
        other = Values([schema])
        strange = other.required - narrow.mentioned if kind == "object" and narrow.declared else ()
        return (
            any(not narrow.schemas_at(key) for key in strange)
            or self._is_empty(narrow & schema, kind)
            or self._is_among(schema, narrow.excluded)
            or any(self._holds(each, narrow & schema, kind) for each in narrow.excluded)
        )

    def _is_empty(self, values: Values, kind: str, depth: int = 0) -> bool:
        self._step(values, kind)
        if values.lacks(kind):
            return True
        if depth >= _MAX_EMPTY_DEPTH:
            return False
        inner: Iterable[Sequence[RawSchema]]
        inner = map(values.schemas_at, sorted(values.required) if kind == "object" else ())
        if kind == "array" and values.limits(kind)[0] > (0, 0):
            inner = [values.at_index(0).schemas]
        return any(self._allow_nothing(each, depth + 1) for each in inner) or any(
            all(self._is_empty(each, kind, depth + 1) for each in values.choices(union))
            for union in values.unions
        )

    def _allow_nothing(self, schemas: Sequence[RawSchema], depth: int) -> bool:
        """Whether no value fits all of these. Many proofs ask this of the same schemas."""
        key = depth, *((id(each.spec), id(each.raw)) for each in schemas)
        if key not in self._emptiness:
            values = Values(schemas)
            # Null is the first kind, and the least likely to be allowed.
            is_empty = all(self._is_empty(values, k, depth) for k in reversed(values.kinds))
            self._emptiness[key] = is_empty
        return self._emptiness[key]

    def _items(self, wide: RawSchema, narrow: Values) -> Iterator[bool]:
        longest = narrow.limits("array")[1][0]
        if wide.keywords.get("uniqueItems") is True:
            yield longest <= 1 or narrow.has_keyword("uniqueItems", True)
        listed = max(len(each.positions()) for each in (wide, *narrow.parts))
        for index in range(int(min(listed + 1, longest))):
            yield self.covers(wide.item(index), narrow.at_index(index))

    def _keys(self, wide: RawSchema, narrow: Values) -> Iterator[bool]:
        keywords = wide.keywords
        yield set(map(str, list_at(keywords, "required"))) <= narrow.required
        keys = narrow.declared | mapping_at(keywords, "properties").keys()
        for key in sorted(keys - self._unchanged_keys(wide, narrow)):
            given = narrow.schemas_at(key)
            if given or key in narrow.mentioned:
                changed = (e for e in schemas_for(wide, key) if not self._is_among(e, given))
                yield all(self.covers(each, Values(given)) for each in changed)
        for pattern in mapping_at(keywords, "patternProperties"):
            yield self._covers_others(wide, narrow, pattern)
        if "additionalProperties" in keywords:
            yield self._covers_others(wide, narrow, None)
        if "propertyNames" in keywords:
            names = [each.inner("propertyNames") for each in narrow.given("propertyNames")]
            text = RawSchema(wide.spec, _TEXT)
            yield self.covers(wide.inner("propertyNames"), Values([*names, text]))
        for key, others in mapping_at(keywords, "dependentRequired").items():
            listed = (list_at(each.keywords, "dependentRequired", key) for each in narrow.parts)
            is_barred = all(map(Values(narrow.schemas_at(key)).lacks, KINDS))
            present = narrow.required.union([key], *(map(str, each) for each in listed))
            yield set(map(str, list_at(others))) <= present or is_barred
        for key in mapping_at(keywords, "dependentSchemas"):
            known = narrow
            for each in narrow.given("dependentSchemas"):
                known &= each.inner("dependentSchemas", key)
            yield self._holds(wide.inner("dependentSchemas", key), known, "object")

    def _unchanged_keys(self, wide: RawSchema, narrow: Values) -> set[str]:
        """The properties on which both make the same demands, as most do."""
        if "patternProperties" in wide.keywords:
            return set()
        wanted, given = self._prints.of_properties(wide), narrow.given("properties")
        return {key for part in given for key, _ in wanted & self._prints.of_properties(part)}

    def _covers_others(self, wide: RawSchema, narrow: Values, pattern: str | None) -> bool:
        """For the keys that `narrow` does not name: those with a pattern, or else all others."""
        own: Json = mapping_at(wide.keywords, "patternProperties")
        steps = ("additionalProperties",) if pattern is None else ("patternProperties", pattern)
        demand = wide.inner(*steps)

        def possible_in(part: RawSchema) -> list[RawSchema]:
            patterns = mapping_at(part.keywords, "patternProperties")
            if pattern in patterns:
                return [part.inner(*steps)]
            others = (each for each in patterns if pattern is not None or each not in own)
            inner = [part.inner("patternProperties", each) for each in others]
            return [part.inner("additionalProperties"), *inner]

        return any(
            all(self.covers(demand, Values([each])) for each in possible_in(part))
            for part in narrow.parts or [RawSchema(wide.spec, True)]
        )
