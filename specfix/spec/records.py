"""Fills in a record: its members, its parents and its variants."""

from collections import Counter
from typing import Protocol

from specfix.document import ABSENT, Location
from specfix.spec.discriminators import entries_of, variants_from
from specfix.spec.flatten import flatten, inherited_discriminator
from specfix.spec.kubernetes import is_custom_resource
from specfix.spec.labels import holds_object, labels_of
from specfix.spec.model import Direction, Discriminator, Schema
from specfix.spec.shapes import ANYTHING, BOTH_WAYS, NULL, Member, Record, Shape, members_of
from specfix.spec.spec import Spec
from specfix.spec.trail import Trail

_OPENING_KEYWORDS = (
    *("x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource"),
    *("then", "else", "dependentSchemas"),
)


class Shapes(Protocol):
    """What filling needs of the Shaper."""

    def shape(self, schema: Schema, trail: Trail) -> Shape: ...
    def scalar(self, schema: Schema, owner: str) -> Shape | None: ...
    def pattern_values(self, schema: Schema, trail: Trail) -> tuple[Shape, bool]: ...
    def records_of(self, name: str) -> list[Record]: ...
    def trail_to(self, location: Location) -> Trail: ...


class Filler:
    """Fills the records of one spec."""

    def __init__(self, spec: Spec, shapes: Shapes) -> None:
        self.spec = spec
        self.shapes = shapes
        self._stand_ins: list[tuple[Record, Record]] = []
        """Pairs of a record and a variant of it that does not extend it."""

    def fill(self, record: Record, parents: list[str]) -> None:
        """Give a record its members. The records that those lead to may still be empty."""
        schema = record.schema
        trail = Trail(record.owner, record.path)
        required = {*schema.required, *self._required_by_every_alternative(schema, set())}
        for name, inner in schema.properties.items():
            # Most properties are scalars. They name no class, and so need no trail of their own.
            shape = self.shapes.scalar(inner, record.owner) or self._shape(
                record, trail.down(name), inner
            )
            record.members[name] = self._member(record, shape, inner, name in required)
        self._add_variants(record)
        if not record.variants or not all(_extends(v, record) for v in record.variants.values()):
            self._add_alternatives_members(record, trail, schema, required, set())
        if any(map(schema.keywords.get, _OPENING_KEYWORDS)) or schema.additional is True:
            record.additional = ANYTHING
        elif schema.by_pattern:
            shape, is_partial = self.shapes.pattern_values(schema, trail.down("value"))
            record.additional = ANYTHING if is_partial else shape
        elif isinstance(schema.additional, Schema):
            record.additional = self.shapes.shape(schema.additional, trail.down("value"))
        found = (each for name in parents for each in self.shapes.records_of(name))
        record.parents = [p for p in dict.fromkeys(found) if p is not record and not p.path]

    def finish(self) -> None:
        """Once all records are filled, give each stand-in the properties of its base.

        The variant may also be used by itself, so only the base holds a value to them.
        """
        while self._stand_ins:
            base, variant = self._stand_ins.pop()
            for key in base.schema.properties:
                if key not in variant.schema.properties:
                    lent = base.members[key]._replace(required_in=frozenset(), is_lent=True)
                    variant.members[key] = variant.members.get(key, lent).widened_by(lent)

    def _add_variants(self, record: Record) -> None:
        schema = record.schema
        names = [each.ref for each in (*schema.one_of, *schema.any_of) if each.ref]
        names += [] if record.path else self.spec.descendants(record.owner)[1:]
        discriminator = schema.discriminator
        is_named = not record.path and record.owner in self.spec.raw_schemas
        if discriminator is None and names and is_named:
            # This record has a parent with a discriminator, and passes it on to its own children.
            key, mapping = inherited_discriminator(self.spec, self.spec[record.owner]) or ("", {})
            own = {tag: name for tag, name in mapping.items() if name in names}
            discriminator = Discriminator(key, own) if key else None
        if discriminator is None:
            return
        key = discriminator.property
        entries = entries_of(self.spec, discriminator, names, self.shapes.records_of, record)
        for value, variant in variants_from(self.spec, entries).items():
            if variant is record:
                continue
            record.discriminator, record.variants[value] = key, variant
            if not _extends(variant, record):
                variant.additional = variant.additional or ANYTHING
                self._stand_ins.append((record, variant))

    def _shape(self, record: Record, trail: Trail, schema: Schema) -> Shape:
        home = record.schema.location
        if schema.ref is None and schema.location[: len(home)] != home:
            # An inherited property's class is named after the schema that declares it.
            trail = self.shapes.trail_to(schema.location)
        return self.shapes.shape(schema, trail)

    def _member(self, record: Record, shape: Shape, schema: Schema, required: bool) -> Member:
        nullable = shape is ANYTHING or members_of(shape)[-1] == NULL
        directions = self._directions(schema)
        required_in = directions if required else frozenset()
        if required and schema.default is not ABSENT and self._is_in_crd(record):
            # An API server fills in defaults before it looks for required fields.
            required_in -= {"request"}
        return Member(shape, nullable, schema, directions, required_in)

    def _is_in_crd(self, record: Record) -> bool:
        return is_custom_resource(record.owner, self.spec.raw_schemas.get(record.owner))

    def _directions(self, schema: Schema) -> frozenset[Direction]:
        target = schema if schema.ref is None else self.spec.resolve(schema)
        for each in (schema, target, *schema.all_of):
            if each.read_only or each.write_only:
                return frozenset({"reply" if each.read_only else "request"})
        return BOTH_WAYS

    def _add_alternatives_members(
        self, record: Record, trail: Trail, union: Schema, required: set[str], seen: set[Location]
    ) -> None:
        """An object with both properties and alternatives gets those of every alternative."""
        written = (*union.one_of, *union.any_of)
        if not written:
            return
        choices = [flatten(self.spec, each) for each in written]
        objects = Counter(k for c in choices for k, s in c.properties.items() if holds_object(s))
        for choice, label in zip(choices, labels_of(self.spec, written, False), strict=True):
            if choice.location in seen:
                continue
            seen.add(choice.location)
            for name, schema in choice.properties.items():
                if name not in record.schema.properties:
                    inner = trail.labelled(label if objects[name] > 1 else "").down(name)
                    shape = self._shape(record, inner, schema)
                    member = self._member(record, shape, schema, name in required)
                    record.members[name] = record.members.get(name, member).widened_by(member)
            self._add_alternatives_members(record, trail, choice, required, seen)

    def _required_by_every_alternative(self, union: Schema, seen: set[Location]) -> set[str]:
        required: set[str] = set()
        for alternatives in filter(None, (union.one_of, union.any_of)):
            each_needs = []
            for choice in (flatten(self.spec, each) for each in alternatives):
                is_new = choice.location not in seen
                seen.add(choice.location)
                inner = self._required_by_every_alternative(choice, seen) if is_new else set()
                # Where an alternative requires a property without a schema, any value will do.
                typed = union.properties.keys() | choice.properties.keys()
                each_needs.append((typed & set(choice.required)) | inner)
            required |= set.intersection(*each_needs)
        return required


def _extends(variant: Record, base: Record) -> bool:
    return base.schema.properties.keys() <= variant.schema.properties.keys()
