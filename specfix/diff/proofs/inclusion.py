"""Proves that a schema, called `wide`, allows every value of a set, called `narrow`.

False means "not proved", and not "disproved". Proofs make two assumptions. First, a reference that
both sides share means the same, since its target is compared separately. Second, an object has no
property that its schema does not mention.

A proof takes one kind of value, such as "string", at a time: `covers` calls `_covers_kind`, which
caches `_prove`. That checks each keyword with a `_meets_` method. These call `covers` again for
properties and items, and `_covers_kind` for schemas that apply to the same value, as in `allOf`.

The *parts* of `narrow` are its schemas, with all that their references and `allOf`s lead to. A
*claim* is the statement that one schema allows one set's values of one kind.
"""

from collections.abc import Sequence
from fractions import Fraction

from specfix.diff.proofs.context import ProofContext, StepCounter
from specfix.diff.proofs.emptiness import EmptinessProver
from specfix.diff.proofs.fingerprints import reference_key
from specfix.diff.proofs.kinds import KINDS, NUMBERS, is_divisor, kinds_of, limits_of
from specfix.diff.proofs.value_sets import ValueSet, allows, identity_of, schemas_for_property
from specfix.document import canonical, list_at, mapping_at
from specfix.spec.patterns import TooIntricate
from specfix.spec.raw_schema import RawSchema

_MATCH_ANY_TEXT = ("", ".*", "^.*")
_TEXT = {"type": "string"}
# By kind of value, the keywords that count as met only if both sides have the same value.
_OPAQUE_KEYWORDS = {"object": ("dependencies",), "array": ("minContains", "maxContains")}
# With a wider schema under one of these, the whole schema is wider.
_MONOTONE_KEYWORDS = {
    "object": ("unevaluatedProperties",),
    "array": ("unevaluatedItems", "contains"),
}


def includes(wide: ValueSet, narrow: ValueSet, context: ProofContext) -> bool | None:
    """Whether `wide` provably has every value of `narrow`. None if the proof is too long."""
    prover = _Prover(context)
    try:
        return all(prover.covers(schema, narrow) for schema in wide.schemas)
    except (TooIntricate, RecursionError):
        return None


def are_disjoint(first: RawSchema, second: RawSchema, context: ProofContext) -> bool:
    """Whether provably no value of the first schema fits the second."""
    prover = _Prover(context)
    values = ValueSet([first])
    try:
        return all(prover.excludes(values, second, kind) for kind in values.kinds)
    except (TooIntricate, RecursionError):
        return False


class _Prover:
    """One proof. Each method returns True only for what it has proved."""

    def __init__(self, context: ProofContext) -> None:
        self._fingerprints = context.fingerprints
        self._steps = StepCounter(context)
        self._emptiness = EmptinessProver(context, self._steps)
        self._verdicts: dict[object, bool] = {}
        self._open_claims: dict[object, int] = {}
        """The claims that are being proved, each with the nesting depth at which it began."""
        self._depth = 0
        """How many calls of `covers` are open. It grows with each step into a property or item."""

    def covers(self, wide: RawSchema, narrow: ValueSet) -> bool:
        """Whether `wide` allows every value of `narrow`."""
        if self._is_among(wide, narrow.schemas):
            return True
        self._depth += 1
        is_covered = all(self._covers_kind(wide, narrow, kind) for kind in narrow.kinds)
        self._depth -= 1
        return is_covered

    def excludes(self, narrow: ValueSet, schema: RawSchema, kind: str) -> bool:
        """Whether none of `narrow`'s values of a kind fits a schema."""
        if kind == "object" and narrow.declared:
            # By assumption, the objects lack any key that `narrow` does not mention, so none
            # of them fits a schema that requires such a key.
            for key in ValueSet([schema]).required - narrow.mentioned:
                if not narrow.property_schemas(key):
                    return True

        common = narrow.narrowed_to(schema)
        if self._emptiness.is_empty(common, kind) or self._is_among(schema, narrow.excluded):
            return True
        return any(self._covers_kind(excluded, common, kind) for excluded in narrow.excluded)

    def _is_among(self, schema: RawSchema, others: Sequence[RawSchema]) -> bool:
        return self._fingerprints.of(schema) in map(self._fingerprints.of, others)

    def _covers_schema(self, wide: RawSchema, narrow: RawSchema) -> bool:
        return self.covers(wide, ValueSet([narrow]))

    def _covers_kind(self, wide: RawSchema, narrow: ValueSet, kind: str) -> bool:
        """Whether `wide` allows all of `narrow`'s values of one kind."""
        self._steps.count(narrow, kind)
        claim = identity_of(wide), narrow.identity, kind
        if claim in self._open_claims:
            # By induction, a claim may assume itself for a nested value, but not for the same one.
            return self._open_claims[claim] < self._depth

        if claim not in self._verdicts:
            self._open_claims[claim] = self._depth
            self._verdicts[claim] = self._prove(wide, narrow, kind)
            del self._open_claims[claim]
        return self._verdicts[claim]

    def _prove(self, wide: RawSchema, narrow: ValueSet, kind: str) -> bool:
        """Try each way to show that `wide` allows `narrow`'s values of a kind, cheapest first."""
        if narrow.lacks(kind):
            return True
        # `nullable` allows null whatever the parts say, so a shared part proves nothing for null.
        if kind != "null" and self._is_among(wide, narrow.parts):
            return True
        listed = narrow.listed(kind)
        if listed is not None:
            return all(allows(wide, value) for value in listed)

        if self._meets_keywords(wide, narrow, kind):
            return True
        for union in narrow.unions:
            if all(self._covers_kind(wide, chosen, kind) for chosen in narrow.split_by(union)):
                return True

        # There is nothing to allow if there is no such value.
        if self._emptiness.is_empty(narrow, kind):
            return True
        if kind != "object":
            # There is none either if a `not` rules out all values of the kind.
            for negated in narrow.inner_schemas("not"):
                if self._covers_kind(negated, ValueSet(), kind):
                    return True
        return False

    def _meets_keywords(self, wide: RawSchema, narrow: ValueSet, kind: str) -> bool:
        """Whether `narrow`'s values of a kind meet each of `wide`'s keywords."""
        if not _meets_assertions(wide, narrow, kind):
            return False
        if kind == "array" and not self._meets_items(wide, narrow):
            return False
        if kind == "object" and not self._meets_properties(wide, narrow):
            return False
        return (
            self._meets_opaque_and_monotone(wide, narrow, kind)
            and self._meets_parts(wide, narrow, kind)
            and self._meets_union("anyOf", wide, narrow, kind)
            and self._meets_union("oneOf", wide, narrow, kind)
            and self._meets_negation(wide, narrow, kind)
            and self._meets_condition(wide, narrow, kind)
        )

    def _meets_opaque_and_monotone(self, wide: RawSchema, narrow: ValueSet, kind: str) -> bool:
        """Whether `narrow` has each opaque or monotone keyword of `wide`, at least as strictly."""
        keywords = wide.keywords
        for keyword in _OPAQUE_KEYWORDS.get(kind, ()):
            if keyword in keywords and not narrow.has_keyword(keyword, keywords[keyword]):
                return False
        for keyword in _MONOTONE_KEYWORDS.get(kind, ()):
            if keyword in keywords:
                demand = wide.inner(keyword)
                candidates = narrow.inner_schemas(keyword)
                if not any(self._covers_schema(demand, candidate) for candidate in candidates):
                    return False
        return True

    def _meets_parts(self, wide: RawSchema, narrow: ValueSet, kind: str) -> bool:
        """Whether `narrow` meets the target of `wide`'s reference, and each part of its `allOf`."""
        if wide.reference and reference_key(wide) not in narrow.references:
            target = wide.target()
            if target is None:
                if not self._shares_a_broken_reference(wide, narrow):
                    return False
            elif not self._covers_kind(target, narrow, kind):
                return False
        return all(self._covers_kind(part, narrow, kind) for part in wide.members("allOf"))

    def _shares_a_broken_reference(self, wide: RawSchema, narrow: ValueSet) -> bool:
        return reference_key(wide) in map(reference_key, narrow.parts)

    def _meets_union(self, keyword: str, wide: RawSchema, narrow: ValueSet, kind: str) -> bool:
        """Whether `narrow` meets `wide`'s `anyOf` or `oneOf`."""
        members = wide.members(keyword)
        if not members:
            return True
        fingerprint_of = self._fingerprints.of
        wanted = sorted(map(fingerprint_of, members))
        for part in narrow.parts_with(keyword):
            if sorted(map(fingerprint_of, part.members(keyword))) == wanted:
                return True

        chosen = self._covering_member(members, narrow, kind)
        if chosen is None:
            return False
        if wide.is_exclusive(keyword):
            # For a `oneOf`, the values must also fit none of the other members.
            ruled_out = set(map(fingerprint_of, narrow.excluded))
            for member in members:
                if member is chosen or fingerprint_of(member) in ruled_out:
                    continue
                if not self.excludes(narrow, member, kind):
                    return False
        return True

    def _covering_member(
        self, members: list[RawSchema], narrow: ValueSet, kind: str
    ) -> RawSchema | None:
        """A member that allows all of `narrow`, or None. Those among its parts are tried first."""
        fingerprint_of = self._fingerprints.of
        parts = set(map(fingerprint_of, narrow.parts))
        for member in sorted(members, key=lambda member: fingerprint_of(member) not in parts):
            if self._covers_kind(member, narrow, kind):
                return member
        return None

    def _meets_negation(self, wide: RawSchema, narrow: ValueSet, kind: str) -> bool:
        return "not" not in wide.keywords or self.excludes(narrow, wide.inner("not"), kind)

    def _meets_condition(self, wide: RawSchema, narrow: ValueSet, kind: str) -> bool:
        """Whether `narrow` meets `wide`'s `if`, `then` and `else`."""
        if "if" not in wide.keywords:
            return True
        test = wide.inner("if")
        with_same_test = []
        for part in narrow.parts_with("if"):
            own_test = part.inner("if")
            if self._covers_schema(test, own_test) and self._covers_schema(own_test, test):
                with_same_test.append(part)

        def meets_branch(branch: str, values: ValueSet) -> bool:
            demand = wide.inner(branch)
            if self._covers_kind(demand, values, kind):
                return True
            for part in with_same_test:
                if self._covers_kind(demand, values.narrowed_to(part.inner(branch)), kind):
                    return True
            return False

        if not meets_branch("then", narrow.narrowed_to(test)):
            return False
        # If every value passes the test, `else` demands nothing.
        return meets_branch("else", narrow) or self._covers_kind(test, narrow, kind)

    def _meets_items(self, wide: RawSchema, narrow: ValueSet) -> bool:
        longest = narrow.limits("array").high.number
        can_repeat = longest > 1 and not narrow.has_keyword("uniqueItems", True)
        if wide.keywords.get("uniqueItems") is True and can_repeat:
            return False

        # The first index that has no schema of its own stands for all the later ones.
        positions = max(len(schema.positions()) for schema in (wide, *narrow.parts))
        for index in range(int(min(positions + 1, longest))):
            if not self.covers(wide.item(index), narrow.item_values(index)):
                return False
        return True

    def _meets_properties(self, wide: RawSchema, narrow: ValueSet) -> bool:
        keywords = wide.keywords
        if not narrow.required.issuperset(map(str, list_at(keywords, "required"))):
            return False
        if not self._meets_named_properties(wide, narrow):
            return False
        for pattern in mapping_at(keywords, "patternProperties"):
            if not self._meets_other_properties(wide, narrow, pattern):
                return False
        if "additionalProperties" in keywords and not self._meets_other_properties(wide, narrow):
            return False
        if "propertyNames" in keywords:
            names = ValueSet([*narrow.inner_schemas("propertyNames"), RawSchema(wide.spec, _TEXT)])
            if not self.covers(wide.inner("propertyNames"), names):
                return False
        if not _meets_dependent_required(wide, narrow):
            return False
        return self._meets_dependent_schemas(wide, narrow)

    def _meets_named_properties(self, wide: RawSchema, narrow: ValueSet) -> bool:
        keys = narrow.declared | mapping_at(wide.keywords, "properties").keys()
        for key in sorted(keys - self._unchanged_keys(wide, narrow)):
            schemas = narrow.property_schemas(key)
            if not schemas and key not in narrow.mentioned:
                # By assumption, the objects lack any key that `narrow` does not mention.
                continue
            for demand in schemas_for_property(wide, key):
                if self._is_among(demand, schemas):
                    continue
                if not self.covers(demand, ValueSet(schemas)):
                    return False
        return True

    def _unchanged_keys(self, wide: RawSchema, narrow: ValueSet) -> set[str]:
        """The properties that have the same schema on both sides, and so need no proof."""
        keys: set[str] = set()
        if "patternProperties" not in wide.keywords:
            wanted = self._fingerprints.of_properties(wide)
            for part in narrow.parts_with("properties"):
                shared = wanted & self._fingerprints.of_properties(part)
                keys.update([name for name, _fingerprint in shared])
        return keys

    def _meets_other_properties(
        self, wide: RawSchema, narrow: ValueSet, pattern: str | None = None
    ) -> bool:
        """Whether `narrow`'s unnamed properties meet a pattern's schema in `wide`.

        Without a `pattern`, they must meet `additionalProperties`.
        """
        if pattern is None:
            demand = wide.inner("additionalProperties")
        else:
            demand = wide.inner("patternProperties", pattern)
        # A set without parts has all values, as the schema `true` does.
        for part in narrow.parts or [RawSchema(wide.spec, True)]:
            schemas = _schemas_of_other_properties(part, wide, pattern)
            if all(self._covers_schema(demand, schema) for schema in schemas):
                return True
        return False

    def _meets_dependent_schemas(self, wide: RawSchema, narrow: ValueSet) -> bool:
        for key in mapping_at(wide.keywords, "dependentSchemas"):
            with_key = narrow
            for part in narrow.parts_with("dependentSchemas"):
                with_key = with_key.narrowed_to(part.inner("dependentSchemas", key))
            if not self._covers_kind(wide.inner("dependentSchemas", key), with_key, "object"):
                return False
        return True


def _meets_assertions(wide: RawSchema, narrow: ValueSet, kind: str) -> bool:
    """Whether `narrow` meets `wide`'s `type`, `enum`, bounds, `multipleOf` and `pattern`."""
    keywords = wide.keywords
    if kind not in kinds_of(wide):
        return False

    enum = wide.enum()
    if enum is not None:
        allowed = set(map(canonical, enum))
        if not any(allowed.issuperset(map(canonical, own)) for own in narrow.enums()):
            return False

    outer = limits_of(keywords, kind)
    inner = narrow.limits(kind)
    if inner.low < outer.low or inner.high > outer.high:
        return False

    if kind in NUMBERS and is_divisor(keywords.get("multipleOf")):
        wanted = Fraction(str(keywords["multipleOf"]))
        divisors = narrow.divisors()
        if kind == "integer":
            divisors.append(Fraction(1))
        return any(divisor % wanted == 0 for divisor in divisors)
    if kind == "string" and keywords.get("pattern", "") not in _MATCH_ANY_TEXT:
        return narrow.has_keyword("pattern", keywords["pattern"])
    return True


def _meets_dependent_required(wide: RawSchema, narrow: ValueSet) -> bool:
    for key, dependents in mapping_at(wide.keywords, "dependentRequired").items():
        present = {key, *narrow.required}
        for part in narrow.parts:
            present.update(map(str, list_at(part.keywords, "dependentRequired", key)))
        if present.issuperset(map(str, list_at(dependents))):
            continue
        # The demand is still met if no object can have the key.
        values = ValueSet(narrow.property_schemas(key))
        if not all(map(values.lacks, KINDS)):
            return False
    return True


def _schemas_of_other_properties(
    part: RawSchema, wide: RawSchema, pattern: str | None
) -> list[RawSchema]:
    """Each schema that `part` may apply to a key that it does not name.

    The key matches `pattern`, or if that is None, none of `wide`'s patterns.
    """
    own_patterns = mapping_at(part.keywords, "patternProperties")
    if pattern is not None and pattern in own_patterns:
        return [part.inner("patternProperties", pattern)]

    wide_patterns = mapping_at(wide.keywords, "patternProperties")
    schemas = [part.inner("additionalProperties")]
    for own_pattern in own_patterns:
        # A key that matches none of `wide`'s patterns cannot match one that both sides have.
        cannot_match = pattern is None and own_pattern in wide_patterns
        if not cannot_match:
            schemas.append(part.inner("patternProperties", own_pattern))
    return schemas
