"""Two schemas compared, at any depth."""

from collections.abc import Iterator

from specfix.diff.change import Change, Site, Subject
from specfix.diff.keywords import keyword_changes, transition
from specfix.document import ABSENT, Json, Location, canonical, same, show
from specfix.spec import Schema, Spec
from specfix.spec.flatten import flatten, with_annotations

_TIME_FORMATS = ("date", "date-time")
_TYPE_KEYS = ("type", "$ref", "allOf", "oneOf", "anyOf", "x-kubernetes-int-or-string")
_NULL_KEYS = ("nullable", "x-nullable", "type", "enum", "oneOf", "anyOf")


class SchemaComparer:
    """Compares schemas of an old spec with those of a new one, and survives cycles."""

    def __init__(self, old: Spec, new: Spec) -> None:
        self.old, self.new = old, new
        self._active: set[tuple[Location, Location]] = set()

    def compare(self, old: Schema, new: Schema, subject: Subject) -> Iterator[Change]:
        """The changes from one schema to another, each told as being about `subject`."""
        if old.ref != new.ref:
            if old.ref and new.ref and self._are_classes(old, new):
                site = Site(old.location, new.location, _TYPE_KEYS)
                detail = f"The type went from {old.ref} to {new.ref}."
                yield Change("type-changed", subject, site, detail)
                return
            old, new = _inlined(self.old, old), _inlined(self.new, new)
        if old.all_of or new.all_of:
            old, new = self._merged(old, new)
        if (pair := (old.location, new.location)) in self._active:
            return
        self._active.add(pair)
        try:
            yield from _Pair(self, old, new, subject).changes()
        finally:
            self._active.discard(pair)

    def are_alike(self, old: Schema, new: Schema) -> bool:
        changes = self.compare(old, new, Subject())
        return all(change.id == "description-changed" for change in changes)

    def _are_classes(self, old: Schema, new: Schema) -> bool:
        are_named = old.ref in self.old.raw_schemas and new.ref in self.new.raw_schemas
        targets = flatten(self.old, old), flatten(self.new, new)
        is_same = targets[0].location[-1:] == targets[1].location[-1:]
        return are_named and not is_same and all(each.properties for each in targets)

    def _merged(self, old: Schema, new: Schema) -> tuple[Schema, Schema]:
        """Each `allOf` as one schema. A parent that both name has a row of its own."""
        shared = {part.ref for part in old.all_of} & {part.ref for part in new.all_of} - {None}

        def own_parts(spec: Spec, schema: Schema) -> Schema:
            parts = tuple(part for part in schema.all_of if part.ref not in shared)
            return flatten(spec, schema._replace(all_of=parts))

        return own_parts(self.old, old), own_parts(self.new, new)


class _Pair:
    def __init__(
        self, comparer: SchemaComparer, old: Schema, new: Schema, subject: Subject
    ) -> None:
        self.comparer, self.old, self.new, self.subject = comparer, old, new, subject

    def changes(self) -> Iterator[Change]:
        old, new = self.old, self.new
        before, after = _type_of(old), _type_of(new)
        if before != after:
            yield self.change(
                "type-changed", _TYPE_KEYS, f"The type went from {before} to {after}."
            )
            if _holds_more(old) != _holds_more(new) or "array" in (before, after):
                return
        yield from self.annotations()
        yield from self.enum()
        yield from self.properties()
        yield from self.contents()
        yield from self.alternatives()
        yield from keyword_changes(
            old.keywords, new.keywords, self.subject, old.location, new.location
        )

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
            is_time = any((each.format or "").startswith(_TIME_FORMATS) for each in (old, new))
            detail = transition("format", old.format or ABSENT, new.format or ABSENT)
            yield self.change("format-changed", ("format",), detail, case="date or time" * is_time)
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
        is_across = len(dialects) > 1 and "2.0" in dialects
        is_kubernetes = (self.subject.schema or "").startswith("io.k8s.")
        return ABSENT if is_across and is_kubernetes else schema.default

    def enum(self) -> Iterator[Change]:
        old, new = self.old.enum, self.new.enum
        keys = ("enum", "const")
        if old is None and new is not None:
            yield self.change("enum-added", keys, f"Now limited to {show(new, 100)}.")
        elif old is not None and new is None:
            yield self.change("enum-removed", keys, f"No longer limited to {show(old, 100)}.")
        elif old is not None and new is not None:
            before, after = ({canonical(value): value for value in each} for each in (old, new))
            for key, value in {**before, **after}.items():
                if (key in before) != (key in after):
                    change_id = "enum-value-added" if key in after else "enum-value-removed"
                    yield self.change(
                        change_id, keys, f"{_now(key in after)} allows {show(value)}.", value
                    )

    def properties(self) -> Iterator[Change]:
        old, new = self.old, self.new
        for name in dict.fromkeys((*old.properties, *new.properties, *old.required, *new.required)):
            before, after = old.properties.get(name), new.properties.get(name)
            anchor = after.location if after else new.location
            subject = self.subject._replace(path=(*self.subject.path, name), anchor=anchor)
            is_required = name in new.required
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
            if is_required != (name in old.required):
                change_id = f"property-became-{'required' if is_required else 'optional'}"
                site = Site(old.location, new.location, ("required",), name)
                yield Change(change_id, subject, site, f"{_now(is_required)} required.")
            if before and after:
                yield from self.comparer.compare(before, after, subject)

    def contents(self) -> Iterator[Change]:
        old, new = self.old, self.new
        if old.items or new.items:
            yield from self.inner("items", old.items, new.items)
        before, after = (None if s.additional is True else s.additional for s in (old, new))
        if (before is False) != (after is False):
            detail = f"{_now(after is not False)} allows other properties."
            yield self.change("additional-properties-changed", ("additionalProperties",), detail)
        elif (
            isinstance(before, Schema | None)
            and isinstance(after, Schema | None)
            and (before or after)
        ):
            yield from self.inner("additionalProperties", before, after)

    def inner(self, key: str, old: Schema | None, new: Schema | None) -> Iterator[Change]:
        lead = "Items" if key == "items" else "Values"
        if old is None or new is None:
            before, after = (_type_of(each) if each else "anything" for each in (old, new))
            if any(each and each != Schema(each.location) for each in (old, new)):
                detail = f"{lead}: The type went from {before} to {after}."
                yield self.change("type-changed", (key,), detail)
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
            yield self.change("other-changed", keys, "`oneOf` and `anyOf` changed places.")
        pairs = []
        for matches in (_is_same_reference, self.comparer.are_alike, _is_same_option):
            for before in list(gone):
                if after := next((each for each in added if matches(before, each)), None):
                    pairs.append((before, after))
                    gone.remove(before)
                    added.remove(after)
        for before, after in pairs:
            yield from self.comparer.compare(before, after, self.subject)
        for each in gone:
            yield self.change("alternative-removed", keys, f"Can no longer be {_type_of(each)}.")
        for each in added:
            yield self.change("alternative-added", keys, f"Can now be {_type_of(each)}.")


def _inlined(spec: Spec, schema: Schema) -> Schema:
    target = spec.resolve(schema)
    return schema if target is schema or target.ref else with_annotations(target, schema)


def _is_same_reference(old: Schema, new: Schema) -> bool:
    return old.ref is not None and old.ref == new.ref


def _is_same_option(old: Schema, new: Schema) -> bool:
    """Inline alternatives that differ, but are plainly one before and after an edit."""

    def marks(schema: Schema) -> Json:
        return {
            name: inner.enum
            for name, inner in schema.properties.items()
            if len(inner.enum or ()) == 1
        }

    return not (old.ref and new.ref) and _type_of(old) == _type_of(new) and marks(old) == marks(new)


def _type_of(schema: Schema) -> str:
    if schema.ref is not None:
        return schema.ref
    if schema.types:
        return " or ".join(schema.types)
    if schema.properties or isinstance(schema.additional, Schema):
        return "object"
    return "array" if schema.items else "a union" if schema.one_of or schema.any_of else "anything"


def _holds_more(schema: Schema) -> bool:
    return bool(schema.properties or schema.items or schema.one_of or schema.any_of)


def _now(is_so: bool) -> str:
    return "Now" if is_so else "No longer"
