"""Compares two schemas at any depth: first keyword by keyword, and then by the values they allow.

The second step is the *proof*, in `meaning.py`. It drops the changes that provably leave the
allowed values alone, except for those that are marked `matters_despite_same_values`. A *visit* is
one comparison of an old schema with a new one.
"""

from collections.abc import Iterator
from typing import NamedTuple

from specfix.diff.alternatives import MemberMatcher, as_a_union
from specfix.diff.change import Change, Direction, Site, Subject
from specfix.diff.keywords import keyword_changes, without_keys
from specfix.diff.meaning import Version, corrected_by_proof, is_untouched
from specfix.diff.proofs.context import ProofContext
from specfix.diff.schema_pair import (
    SchemaPair,
    annotation_changes,
    are_incomparable,
    enum_changes,
    type_change,
)
from specfix.diff.traits import (
    inlined,
    is_read_only,
    is_union,
    is_write_only,
    regraded_as_required,
    type_in_words,
    union_members,
)
from specfix.diff.wording import now_or_no_longer, required_or_optional
from specfix.document import Location, mapping_at
from specfix.spec import Schema, Spec
from specfix.spec.flatten import MERGED, flatten
from specfix.spec.sections import TYPE_KEYS, crosses_swagger
from specfix.spec.size import Quota

_MAX_REPEATS = 500
"""The quota of repeated visits to the same two schemas. A large spec gets a larger one."""
_FREE_DEPTH = 3
"""Deeper than this, visits to renamed or merged schemas count against that quota too."""
_DEFINITION_KEYS = ("$defs", "definitions")
_UNION_KEYS = ("oneOf", "anyOf")


class _Visit(NamedTuple):
    """Identifies the comparison of two schemas."""

    old: Location
    new: Location
    is_of_unions: bool
    """Tells a union that `_as_unions` made from its only member, which has the same location."""


class SchemaComparer:
    """Compares schemas of an old spec with those of a new one, and survives cycles.

    `compare` calls `_compare_keywords`, which guards against cycles and calls `_changes_in`. That
    goes through the keywords, and calls `compare` again for each pair of inner schemas.
    """

    def __init__(self, old: Spec, new: Spec) -> None:
        self.old = old
        self.new = new
        self.proofs = ProofContext(new.root)
        self._members = MemberMatcher(old, new, self.proofs.fingerprints)
        self._only_one_is_swagger = crosses_swagger(old, new)
        self._open_visits: set[_Visit] = set()
        self._past_visits: set[_Visit] = set()
        """The visits since the current top-level comparison began."""
        self._repeats = Quota(_MAX_REPEATS, new.root)

    def compare(
        self, old: Schema, new: Schema, subject: Subject, is_outermost: bool = True
    ) -> list[Change]:
        """The changes from one schema to another. `subject` names the schema in a report.

        `is_outermost` is False for a member of a union, which is judged without the keywords of
        the schema around it.
        """
        before = Version.of(self.old, old, is_outermost)
        after = Version.of(self.new, new, is_outermost)
        if is_outermost and is_untouched(before, after):
            return []
        changes = self._compare_keywords(SchemaPair(old, new, subject))
        if self._is_republished_by_kubernetes(subject):
            return changes
        return corrected_by_proof(changes, before, after, subject, self.proofs)

    def _is_republished_by_kubernetes(self, subject: Subject) -> bool:
        """Whether one side is Kubernetes' Swagger, and the other its OpenAPI 3.

        Both come from the same Go type, but Swagger lacks the defaults and calls a Quantity a
        string. Comparing their defaults or their values would thus report false changes.
        """
        return self._only_one_is_swagger and (subject.schema or "").startswith("io.k8s.")

    def _compare_keywords(self, pair: SchemaPair) -> list[Change]:
        old, new, _ = pair
        is_renamed = bool(old.ref and new.ref and old.ref != new.ref)
        if is_renamed and self._are_different_classes(old, new):
            detail = f"The type went from {old.ref} to {new.ref}."
            return [
                pair.change("type-changed", TYPE_KEYS, detail)._replace(
                    matters_despite_same_values=True
                )
            ]

        pair = self._made_comparable(pair)
        visit = _Visit(pair.old.location, pair.new.location, bool(union_members(pair.old)))
        if visit in self._open_visits:
            # This is a cycle. The outer visit reports the changes.
            return []
        if self._is_over_limit(visit, is_renamed):
            detail = "It is too intricate for specfix to compare."
            return [pair.change("constraint-changed", TYPE_KEYS, detail, "undecided")]

        self._open_visits.add(visit)
        try:
            return list(self._changes_in(pair))
        finally:
            self._open_visits.discard(visit)

    def _are_different_classes(self, old: Schema, new: Schema) -> bool:
        """Whether two references lead to objects that models give different classes."""
        if old.ref not in self.old.raw_schemas or new.ref not in self.new.raw_schemas:
            return False
        old_target = flatten(self.old, old)
        new_target = flatten(self.new, new)
        if old_target.location[-1:] == new_target.location[-1:]:
            # One of the names is only an alias.
            return False
        return bool(old_target.properties and new_target.properties)

    def _is_over_limit(self, visit: _Visit, is_renamed: bool) -> bool:
        """Count a visit, and return whether the quota of repeated visits is used up.

        References and `allOf`s can lead to the same two schemas in exponentially many ways.
        """
        if not self._open_visits:
            # A new top-level comparison begins.
            self._past_visits.clear()
        # `_made_comparable` expands a `$ref` whose name changed, and merges an `allOf`. The spec's
        # size does not bound the number of visits that this leads to.
        is_merged_from_parts = MERGED in visit.new
        is_unbounded = is_renamed or is_merged_from_parts
        is_deep = len(self._open_visits) > _FREE_DEPTH
        counts_against_quota = visit in self._past_visits or (is_unbounded and is_deep)
        self._past_visits.add(visit)
        return counts_against_quota and not self._repeats.spend(1)

    def _made_comparable(self, pair: SchemaPair) -> SchemaPair:
        """The two schemas, rewritten so that their keywords can be compared one by one."""
        old, new, subject = pair
        is_same_reference = old.ref is not None and old.ref == new.ref
        if not is_same_reference and is_union(self.old, old) != is_union(self.new, new):
            old, new = self._as_unions(old, new)
        if old.ref != new.ref:
            old = inlined(self.old, old)
            new = inlined(self.new, new)
        if old.all_of or new.all_of:
            old, new = self._merged(old, new)
        return SchemaPair(old, new, subject)

    def _as_unions(self, old: Schema, new: Schema) -> tuple[Schema, Schema]:
        """Both schemas as unions, where only one of the two is written as a union.

        From `A` to `oneOf: [A, B]` then reads as one more alternative, and not as another type. If
        no members match, the schemas are returned unchanged.
        """
        if union_members(flatten(self.old, old)) and union_members(flatten(self.new, new)):
            return old, new
        if is_union(self.new, new):
            new_union = inlined(self.new, new)
            old_union = as_a_union(old, new_union)
        else:
            old_union = inlined(self.old, old)
            new_union = as_a_union(new, old_union)
        if self._members.pair(old_union, new_union).pairs:
            return old_union, new_union
        return old, new

    def _merged(self, old: Schema, new: Schema) -> tuple[Schema, Schema]:
        """The two schemas, each with its `allOf` merged into one schema.

        A parent that both sides refer to is compared separately, under its own name. So only the
        inherited properties that the child also mentions are kept here.
        """
        parents = {part.ref for part in old.all_of} & {part.ref for part in new.all_of}
        parents.discard(None)
        old_child = flatten(self.old, _without_parents(old, parents))
        new_child = flatten(self.new, _without_parents(new, parents))
        keys = {*old_child.properties, *old_child.required}
        keys.update(new_child.properties, new_child.required)
        return (
            _with_inherited(old_child, flatten(self.old, old), keys),
            _with_inherited(new_child, flatten(self.new, new), keys),
        )

    def _changes_in(self, pair: SchemaPair) -> Iterator[Change]:
        old, new, subject = pair
        change = type_change(pair)
        if change is not None:
            yield change
            if change.id == "type-changed" and are_incomparable(old, new):
                return

        with_default = not self._is_republished_by_kubernetes(subject)
        yield from annotation_changes(pair, with_default)
        yield from enum_changes(pair)
        yield from self._changes_in_properties(pair)
        yield from self._inner_changes(pair, "items", old.items, new.items)
        yield from self._additional_property_changes(pair)
        yield from self._alternative_changes(pair)
        yield from self._definition_changes(pair)

        old_keywords = without_keys(old.keywords, *_DEFINITION_KEYS)
        new_keywords = without_keys(new.keywords, *_DEFINITION_KEYS)
        yield from keyword_changes(old_keywords, new_keywords, subject, old.location, new.location)

    def _changes_in_properties(self, pair: SchemaPair) -> Iterator[Change]:
        old, new, _ = pair
        old_required = set(old.required)
        new_required = set(new.required)
        for name in dict.fromkeys((*old.properties, *new.properties, *old.required, *new.required)):
            yield from self._property_changes(
                pair, name, name in old_required, name in new_required
            )

    def _property_changes(
        self, pair: SchemaPair, name: str, was_required: bool, is_required: bool
    ) -> Iterator[Change]:
        old, new, _ = pair
        before = old.properties.get(name)
        after = new.properties.get(name)
        subject = pair.subject._replace(
            path=(*pair.subject.path, name),
            anchor=(after or new).location,
            direction=self._direction_of(before, after) or pair.subject.direction,
        )

        if before is None and after is not None:
            site = Site((*old.location, "properties"), after.location[:-1], (name,))
            detail = f"New {required_or_optional(is_required)} property."
            yield Change("property-added", subject, site, detail, "required" if is_required else "")
            return
        if before is not None and after is None:
            site = Site(before.location[:-1], (*new.location, "properties"), (name,))
            yield Change("property-removed", subject, site, "The property is gone.")
            return

        if is_required != was_required:
            change_id = f"property-became-{required_or_optional(is_required)}"
            site = Site(old.location, new.location, ("required",), name)
            detail = now_or_no_longer(is_required, "required")
            # A declared property has an attribute, whose type changes even if the values do not.
            is_declared = after is not None
            yield Change(change_id, subject, site, detail, matters_despite_same_values=is_declared)
        if before is not None and after is not None:
            for change in self.compare(before, after, subject):
                is_of_this_property = change.subject == subject
                if is_required and is_of_this_property:
                    change = regraded_as_required(change, self.new, after)
                yield change

    def _direction_of(self, old: Schema | None, new: Schema | None) -> Direction | None:
        """A property's only direction, if all its versions are `readOnly` or all `writeOnly`."""
        versions = []
        if old is not None:
            versions.append((self.old, old))
        if new is not None:
            versions.append((self.new, new))
        if versions and all(is_read_only(spec, schema) for spec, schema in versions):
            return "received"
        if versions and all(is_write_only(spec, schema) for spec, schema in versions):
            return "sent"
        return None

    def _additional_property_changes(self, pair: SchemaPair) -> Iterator[Change]:
        key = "additionalProperties"
        # `additional` is False only for `additionalProperties: false`.
        was_open = pair.old.additional is not False
        is_open = pair.new.additional is not False
        if was_open == is_open:
            yield from self._inner_changes(pair, key, _values_of(pair.old), _values_of(pair.new))
        else:
            detail = now_or_no_longer(is_open, "allows other properties")
            case = "wider" if is_open else "narrower"
            yield pair.change("additional-properties-changed", (key,), detail, case)

    def _inner_changes(
        self, pair: SchemaPair, key: str, old: Schema | None, new: Schema | None
    ) -> Iterator[Change]:
        """The changes to a list's items, or to a map's values. None stands for any value."""
        lead = "Items" if key == "items" else "Values"
        if old is not None and new is not None:
            for change in self.compare(old, new, pair.subject):
                if change.subject.path == pair.subject.path:
                    change = change._replace(detail=f"{lead}: {change.detail}")
                yield change
        elif new is not None and not _is_blank(new):
            detail = f"{lead}: The type went from anything to {type_in_words(new)}."
            yield pair.change("type-changed", (key,), detail, "narrower")
        elif old is not None and not _is_blank(old):
            detail = f"{lead}: The type went from {type_in_words(old)} to anything."
            yield pair.change("type-changed", (key,), detail, "wider")

    def _alternative_changes(self, pair: SchemaPair) -> Iterator[Change]:
        old, new, subject = pair
        old_keys = _union_keys(old)
        new_keys = _union_keys(new)
        if not old_keys and not new_keys:
            return
        if old_keys and new_keys and old_keys != new_keys:
            detail = "`oneOf` and `anyOf` changed places."
            yield pair.change("constraint-changed", _UNION_KEYS, detail)

        pairing = self._members.pair(old, new)
        for before, after in pairing.pairs:
            yield from self.compare(before, after, subject, is_outermost=False)
        for member in pairing.removed:
            detail = f"Can no longer be {type_in_words(member)}."
            change = pair.change("alternative-removed", _UNION_KEYS, detail)
            had_a_class = bool(flatten(self.old, member).properties)
            yield change._replace(matters_despite_same_values=had_a_class)
        for member in pairing.added:
            detail = f"Can now be {type_in_words(member)}."
            yield pair.change("alternative-added", _UNION_KEYS, detail)

    def _definition_changes(self, pair: SchemaPair) -> Iterator[Change]:
        """The changes within `$defs`. An added or removed definition shows at its references."""
        for key in _DEFINITION_KEYS:
            new_definitions = mapping_at(pair.new.keywords.get(key))
            for name in mapping_at(pair.old.keywords.get(key)):
                if name not in new_definitions:
                    continue
                old = self.old.written_at((*pair.old.location, key, name))
                new = self.new.written_at((*pair.new.location, key, name))
                subject = pair.subject._replace(path=(*pair.subject.path, key, name))
                for change in self.compare(old, new, subject):
                    # The proof for the enclosing schema does not cover its definitions.
                    yield change._replace(matters_despite_same_values=True)


def _without_parents(schema: Schema, parents: set[str | None]) -> Schema:
    parts = [part for part in schema.all_of if part.ref not in parents]
    return schema._replace(all_of=tuple(parts))


def _with_inherited(child: Schema, whole: Schema, keys: set[str]) -> Schema:
    """`child` with the types of `whole`, and those of its properties that `keys` names.

    `whole` is the same schema as `child`, but merged with all its parents.
    """
    properties = {key: schema for key, schema in whole.properties.items() if key in keys}
    required = [key for key in whole.required if key in keys]
    return child._replace(properties=properties, required=tuple(required), types=whole.types)


def _values_of(schema: Schema) -> Schema | None:
    """The schema of a map's values, if it has one."""
    if isinstance(schema.additional, Schema):
        return schema.additional
    return None


def _is_blank(schema: Schema) -> bool:
    """Whether a schema says nothing, like `{}`."""
    return schema == Schema(schema.location)


def _union_keys(schema: Schema) -> list[str]:
    keys = []
    if schema.one_of:
        keys.append("oneOf")
    if schema.any_of:
        keys.append("anyOf")
    return keys
