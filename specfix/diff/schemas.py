"""Two schemas compared, at any depth."""

from collections.abc import Iterator

from specfix.diff.alternatives import as_a_union, paired
from specfix.diff.change import Change, Site, Subject
from specfix.diff.formats import format_case
from specfix.diff.inclusion import Findings
from specfix.diff.keywords import keyword_changes, transition
from specfix.diff.meaning import Meaning
from specfix.diff.traits import (
    directions,
    holds_more,
    inlined,
    is_union,
    type_case,
    type_of,
    with_requirement,
)
from specfix.document import ABSENT, Json, Location, canonical, mapping_at, same, show
from specfix.spec import Schema, Spec
from specfix.spec.dialects import SWAGGER
from specfix.spec.flatten import MERGED, flatten
from specfix.spec.size import Quota

_TYPE_KEYS = ("type", "$ref", "allOf", "oneOf", "anyOf", "x-kubernetes-int-or-string")
_NULL_KEYS = ("nullable", "x-nullable", "type", "enum", "oneOf", "anyOf")
_MAX_REPEATS = 500
_DEFINITIONS = ("$defs", "definitions")


class SchemaComparer:
    """Compares schemas of an old spec with those of a new one, and survives cycles."""

    def __init__(self, old: Spec, new: Spec) -> None:
        self.old, self.new = old, new
        self.findings = Findings(new.root)
        self._active: set[tuple[Location, Location, bool]] = set()
        self._met: set[tuple[Location, Location, bool]] = set()
        """The pairs that were compared within the outermost one."""
        self._repeats = Quota(_MAX_REPEATS, new.root)
        # The dialects spell some facts, such as a Quantity, in ways that only a Schema unites.
        self._may_prove = (old.dialect == SWAGGER) == (new.dialect == SWAGGER)

    def compare(
        self, old: Schema, new: Schema, subject: Subject, is_outermost: bool = True
    ) -> list[Change]:
        """The changes from one schema to another, each told as being about `subject`.

        A member of a union is not `is_outermost`: it does not stand for what is around it.
        """
        meaning = Meaning((self.old, self.new), old, new, is_outermost)
        if is_outermost and self.old.dialect == self.new.dialect and meaning.is_untouched():
            return []
        changes = list(self._by_keywords(old, new, subject))
        site = Site(old.location, new.location, ("allOf", "oneOf", "anyOf"))
        blank = Change("constraint-changed", subject, site, "")
        return meaning.settled(changes, blank, self.findings) if self._may_prove else changes

    def _by_keywords(self, old: Schema, new: Schema, subject: Subject) -> Iterator[Change]:
        if old.ref and new.ref and old.ref != new.ref and self._are_classes(old, new):
            site = Site(old.location, new.location, _TYPE_KEYS)
            detail = f"The type went from {old.ref} to {new.ref}."
            yield Change("type-changed", subject, site, detail, is_beyond_proof=True)
            return
        is_renamed = bool(old.ref and new.ref and old.ref != new.ref)
        is_shared = old.ref is not None and old.ref == new.ref
        if not is_shared and is_union(self.old, old) != is_union(self.new, new):
            old, new = self._as_unions(old, new)
        if old.ref != new.ref:
            old, new = inlined(self.old, old), inlined(self.new, new)
        if old.all_of or new.all_of:
            old, new = self._merged(old, new)
        if (pair := (old.location, new.location, bool(old.one_of or old.any_of))) in self._active:
            return
        if self._is_over_limit(pair, is_renamed):
            site = Site(old.location, new.location, _TYPE_KEYS)
            detail = "It is too intricate for specfix to compare."
            yield Change("constraint-changed", subject, site, detail, "undecided")
            return
        self._active.add(pair)
        try:
            yield from _Pair(self, old, new, subject).changes()
        finally:
            self._active.discard(pair)

    def _is_over_limit(self, pair: tuple[Location, Location, bool], is_renamed: bool) -> bool:
        """References and `allOf`s can lead to the same schemas on a million ways."""
        if not self._active:
            self._met.clear()
        # Neither of these is written where it is met, so the spec's size sets them no bound.
        is_made_up = is_renamed or MERGED in pair[1]
        is_repeat = pair in self._met or (is_made_up and len(self._active) > 3)
        self._met.add(pair)
        return is_repeat and not self._repeats.spend(1)

    def _as_unions(self, old: Schema, new: Schema) -> tuple[Schema, Schema]:
        """One schema that became one of several, or the reverse, is a union that grew or shrank."""
        wholes = flatten(self.old, old), flatten(self.new, new)
        if all(each.one_of or each.any_of for each in wholes):
            return old, new
        if is_union(self.new, new):
            after = inlined(self.new, new)
            before = as_a_union(old, after)
        else:
            before = inlined(self.old, old)
            after = as_a_union(new, before)
        members = ([*each.one_of, *each.any_of] for each in (before, after))
        is_kept = paired((self.old, self.new), self.findings.prints, *members)[0]
        return (before, after) if is_kept else (old, new)

    def _are_classes(self, old: Schema, new: Schema) -> bool:
        are_named = old.ref in self.old.raw_schemas and new.ref in self.new.raw_schemas
        targets = flatten(self.old, old), flatten(self.new, new)
        is_same = targets[0].location[-1:] == targets[1].location[-1:]
        return are_named and not is_same and all(each.properties for each in targets)

    def _merged(self, old: Schema, new: Schema) -> tuple[Schema, Schema]:
        """Each `allOf` as one schema. A parent that both name has rows of its own.

        What such a parent says counts here only for the properties that the child mentions too.
        """
        shared = {part.ref for part in old.all_of} & {part.ref for part in new.all_of} - {None}
        sides = (self.old, old), (self.new, new)
        own = [
            flatten(spec, s._replace(all_of=tuple(p for p in s.all_of if p.ref not in shared)))
            for spec, s in sides
        ]
        keys = {key for each in own for key in (*each.properties, *each.required)}
        before, after = (
            mine._replace(
                properties={k: v for k, v in whole.properties.items() if k in keys},
                required=tuple(key for key in whole.required if key in keys),
                types=whole.types,
            )
            for mine, whole in zip(own, (flatten(*each) for each in sides), strict=True)
        )
        return before, after


class _Pair:
    def __init__(
        self, comparer: SchemaComparer, old: Schema, new: Schema, subject: Subject
    ) -> None:
        self.comparer, self.old, self.new, self.subject = comparer, old, new, subject

    def changes(self) -> Iterator[Change]:
        old, new = self.old, self.new
        before, after = type_of(old), type_of(new)
        if before != after:
            detail = f"The type went from {before} to {after}."
            yield self.change("type-changed", _TYPE_KEYS, detail, case=type_case(old, new))
            if holds_more(old) != holds_more(new) or "array" in (before, after):
                return
        elif old.types != new.types:
            detail = transition("type", *(" or ".join(s.types) or ABSENT for s in (old, new)))
            case = "narrower" if new.types else "wider"
            yield self.change("constraint-changed", ("type",), detail, case=case)
        yield from self.annotations()
        yield from self.enum()
        yield from self.properties()
        yield from self.contents()
        yield from self.alternatives()
        yield from self.definitions()
        own = [{k: v for k, v in s.keywords.items() if k not in _DEFINITIONS} for s in (old, new)]
        yield from keyword_changes(own[0], own[1], self.subject, old.location, new.location)

    def definitions(self) -> Iterator[Change]:
        """One that comes or goes shows where it is referred to."""
        specs = self.comparer.old, self.comparer.new
        for key in _DEFINITIONS:
            before, after = (mapping_at(each.keywords.get(key)) for each in (self.old, self.new))
            for name in (each for each in before if each in after):
                old = specs[0].written_at((*self.old.location, key, name))
                new = specs[1].written_at((*self.new.location, key, name))
                subject = self.subject._replace(path=(*self.subject.path, key, name))
                # These are no part of the schema around them, so its proof says nothing of them.
                changes = self.comparer.compare(old, new, subject)
                yield from (each._replace(is_beyond_proof=True) for each in changes)

    def change(
        self,
        change_id: str,
        keys: tuple[str, ...],
        detail: str,
        item: Json = ABSENT,
        case: str = "",
    ) -> Change:
        site = Site(self.old.location, self.new.location, keys, item)
        return Change(change_id, self.subject, site, detail, case)

    def annotations(self) -> Iterator[Change]:
        old, new = self.old, self.new
        if old.description != new.description:
            yield self.change("description-changed", ("description",), "The description changed.")
        if old.format != new.format:
            detail = transition("format", old.format or ABSENT, new.format or ABSENT)
            yield self.change(
                "format-changed", ("format",), detail, case=format_case(old.format, new.format)
            )
        if old.nullable != new.nullable:
            change_id = "nullable-added" if new.nullable else "nullable-removed"
            yield self.change(change_id, _NULL_KEYS, f"{_now(new.nullable)} nullable.")
        if not same(self.default_of(old), self.default_of(new)):
            yield self.change(
                "default-changed", ("default",), transition("default", old.default, new.default)
            )
        if old.deprecated != new.deprecated:
            change_id = "deprecation-added" if new.deprecated else "deprecation-removed"
            yield self.change(change_id, ("deprecated",), f"{_now(new.deprecated)} deprecated.")
        if old.read_only != new.read_only:
            yield self.change(
                "read-only-changed", ("readOnly",), f"{_now(new.read_only)} read-only."
            )
        if old.write_only != new.write_only:
            yield self.change(
                "write-only-changed", ("writeOnly",), f"{_now(new.write_only)} write-only."
            )
        if old.discriminator != new.discriminator:
            before, after = old.discriminator, new.discriminator
            is_same_key = before and after and before.property == after.property
            grew = (
                is_same_key and before and after and before.mapping.items() < after.mapping.items()
            )
            detail = "The discriminator has new values." if grew else "The discriminator changed."
            case = "extended" if grew else ""
            yield self.change("discriminator-changed", ("discriminator",), detail, case=case)

    def default_of(self, schema: Schema) -> Json:
        """Kubernetes publishes defaults in OpenAPI 3, and strips them all from Swagger."""
        dialects = {self.comparer.old.dialect, self.comparer.new.dialect}
        is_across = len(dialects) > 1 and SWAGGER in dialects
        is_kubernetes = (self.subject.schema or "").startswith("io.k8s.")
        return ABSENT if is_across and is_kubernetes else schema.default

    def enum(self) -> Iterator[Change]:
        old, new = self.old.enum, self.new.enum
        keys = ("enum", "const")
        if old is None and new is not None:
            yield self.change("enum-added", keys, f"Now limited to {show(new, 100)}.")
        elif old is not None and new is None:
            yield self.change("enum-removed", keys, f"No longer limited to {show(old, 100)}.")
        elif old is not None and new is not None and not same(old, new):
            before, after = ({canonical(value): value for value in each} for each in (old, new))
            for key, value in {**before, **after}.items():
                if (key in before) != (key in after):
                    change_id = "enum-value-added" if key in after else "enum-value-removed"
                    yield self.change(
                        change_id, keys, f"{_now(key in after)} allows {show(value)}.", value
                    )

    def properties(self) -> Iterator[Change]:
        old, new = self.old, self.new
        required_before, required_now = set(old.required), set(new.required)
        for name in dict.fromkeys((*old.properties, *new.properties, *old.required, *new.required)):
            before, after = old.properties.get(name), new.properties.get(name)
            anchor = after.location if after else new.location
            subject = self.subject._replace(path=(*self.subject.path, name), anchor=anchor)
            subject = self.directed(subject, before, after)
            is_required = name in required_now
            if before is None and after is not None:
                site = Site((*old.location, "properties"), after.location[:-1], (name,))
                case = "required" if is_required else ""
                yield Change(
                    "property-added", subject, site, f"New {case or 'optional'} property.", case
                )
                continue
            if before is not None and after is None:
                site = Site(before.location[:-1], (*new.location, "properties"), (name,))
                yield Change("property-removed", subject, site, "The property is gone.")
                continue
            if is_required != (name in required_before):
                change_id = f"property-became-{'required' if is_required else 'optional'}"
                site = Site(old.location, new.location, ("required",), name)
                detail = f"{_now(is_required)} required."
                yield Change(change_id, subject, site, detail, is_beyond_proof=after is not None)
            if before and after:
                for change in self.comparer.compare(before, after, subject):
                    is_own = is_required and change.subject == subject
                    yield with_requirement(change, self.comparer.new, after) if is_own else change

    def directed(self, subject: Subject, old: Schema | None, new: Schema | None) -> Subject:
        """A property that is `readOnly` on both sides is only received, and likewise in reverse."""
        sides = (self.comparer.old, old), (self.comparer.new, new)
        flags = [directions(spec, schema) for spec, schema in sides if schema]
        if flags and all(is_read_only for is_read_only, _ in flags):
            return subject._replace(is_sent=False)
        if flags and all(is_write_only for _, is_write_only in flags):
            return subject._replace(is_sent=True)
        return subject

    def contents(self) -> Iterator[Change]:
        old, new = self.old, self.new
        if old.items or new.items:
            yield from self.inner("items", old.items, new.items)
        before, after = (None if s.additional is True else s.additional for s in (old, new))
        if (before is False) != (after is False):
            detail = f"{_now(after is not False)} allows other properties."
            keys, case = ("additionalProperties",), "narrower" if after is False else "wider"
            yield self.change("additional-properties-changed", keys, detail, case=case)
        elif (
            isinstance(before, Schema | None)
            and isinstance(after, Schema | None)
            and (before or after)
        ):
            yield from self.inner("additionalProperties", before, after)

    def inner(self, key: str, old: Schema | None, new: Schema | None) -> Iterator[Change]:
        lead = "Items" if key == "items" else "Values"
        if old is None or new is None:
            before, after = (type_of(each) if each else "anything" for each in (old, new))
            if any(each and each != Schema(each.location) for each in (old, new)):
                detail = f"{lead}: The type went from {before} to {after}."
                yield self.change(
                    "type-changed", (key,), detail, case="narrower" if new else "wider"
                )
            return
        for change in self.comparer.compare(old, new, self.subject):
            is_own = change.subject.path == self.subject.path
            yield change._replace(detail=f"{lead}: {change.detail}") if is_own else change

    def alternatives(self) -> Iterator[Change]:
        old, new = self.old, self.new
        keys = ("oneOf", "anyOf")
        gone, added = [*old.one_of, *old.any_of], [*new.one_of, *new.any_of]
        if (
            gone
            and added
            and (bool(old.one_of), bool(old.any_of)) != (bool(new.one_of), bool(new.any_of))
        ):
            yield self.change("constraint-changed", keys, "`oneOf` and `anyOf` changed places.")
        pairs, gone, added = paired(
            (self.comparer.old, self.comparer.new), self.comparer.findings.prints, gone, added
        )
        for before, after in pairs:
            yield from self.comparer.compare(before, after, self.subject, is_outermost=False)
        for each in gone:
            change = self.change("alternative-removed", keys, f"Can no longer be {type_of(each)}.")
            yield change._replace(is_beyond_proof=bool(flatten(self.comparer.old, each).properties))
        for each in added:
            yield self.change("alternative-added", keys, f"Can now be {type_of(each)}.")


def _now(is_so: bool) -> str:
    return "Now" if is_so else "No longer"
