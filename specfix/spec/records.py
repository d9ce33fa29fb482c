"""Fills in a record, which is an object schema that becomes a class.

- Its members are its properties.
- Its parents are the records that it extends through `allOf`.
- Its variants are the records that its discriminator chooses among. It is their base.
- Its alternatives are the schemas under its `oneOf` and `anyOf`.
- Its owner is the named schema, or the part of an operation, in which it is written.

A `Trail` is the path of properties that leads to an inline object, whose class is named after it.
"""

from collections import Counter
from typing import NamedTuple, Protocol

from specfix.document import ABSENT, Location
from specfix.spec.discriminators import entries_of, variants_from
from specfix.spec.flatten import flatten, inherited_discriminator
from specfix.spec.kubernetes import is_custom_resource
from specfix.spec.labels import holds_object, labels_of
from specfix.spec.model import Direction, Discriminator, Schema
from specfix.spec.parts import is_within
from specfix.spec.scalars import scalar_shape
from specfix.spec.shapes import ANYTHING, BOTH_WAYS, Member, Record, Shape, allows_null
from specfix.spec.shaping_rules import allows_unmatched_keys
from specfix.spec.spec import Spec
from specfix.spec.trail import Trail

_KEYWORDS_THAT_ADD_PROPERTIES = (
    "x-kubernetes-preserve-unknown-fields",
    "x-kubernetes-embedded-resource",
    "then",
    "else",
    "dependentSchemas",
)


class ShapeSource(Protocol):
    """The methods of the Shaper that filling a record needs."""

    def shape(self, schema: Schema, trail: Trail) -> Shape: ...
    def pattern_values(self, schema: Schema, trail: Trail) -> Shape: ...
    def records_of(self, name: str) -> list[Record]: ...
    def trail_to(self, location: Location) -> Trail: ...


class _IncompleteVariant(NamedTuple):
    """A record that a base's discriminator chooses, although it lacks properties of that base."""

    base: Record
    variant: Record


class RecordFiller:
    """Fills the records of one spec."""

    def __init__(self, spec: Spec, shaper: ShapeSource) -> None:
        self._spec = spec
        self._shaper = shaper
        self._incomplete_variants: list[_IncompleteVariant] = []

    def fill(self, record: Record, ancestor_names: list[str]) -> None:
        """Fills in one record. The records that it refers to may still be empty afterwards."""
        schema = record.schema
        trail = Trail(record.owner, record.path)
        required = set(schema.required) | self._required_by_alternatives(schema, seen=set())

        for name, property_schema in schema.properties.items():
            # Most properties are scalars. Trying that first saves making a trail for each.
            shape = scalar_shape(property_schema, record.owner)
            if shape is None:
                shape = self._property_shape(record, property_schema, trail.down(name))
            record.members[name] = self._member(record, shape, property_schema, name in required)

        self._add_variants(record)
        if not _variants_replace_alternatives(record):
            self._add_members_of_alternatives(record, schema, trail, required, seen=set())
        self._add_additional(record, trail)
        self._add_parents(record, ancestor_names)

    def copy_base_members(self) -> None:
        """Gives each variant the properties of its base that it lacks.

        Call this once all records are filled. The variant may also be used by itself, so the
        copies are never required.
        """
        while self._incomplete_variants:
            base, variant = self._incomplete_variants.pop()
            for name in base.schema.properties:
                if name not in variant.schema.properties:
                    member = base.members[name]._replace(
                        required_in=frozenset(), is_copied_from_base=True
                    )
                    _add_or_widen(variant, name, member)

    def _property_shape(self, record: Record, schema: Schema, trail: Trail) -> Shape:
        is_inherited = not is_within(schema.location, record.schema.location)
        if is_inherited and schema.ref is None:
            # An inline object's class is named after the schema that declares the property.
            trail = self._shaper.trail_to(schema.location)
        return self._shaper.shape(schema, trail)

    def _member(self, record: Record, shape: Shape, schema: Schema, is_required: bool) -> Member:
        nullable = allows_null(shape)
        directions = self._directions(schema)
        if not is_required:
            return Member(shape, nullable, schema, directions, required_in=frozenset())

        required_in = directions
        if schema.default is not ABSENT and self._is_in_crd(record):
            # A Kubernetes API server fills in defaults before it looks for required fields.
            required_in -= {"request"}
        return Member(shape, nullable, schema, directions, required_in)

    def _is_in_crd(self, record: Record) -> bool:
        return is_custom_resource(record.owner, self._spec.raw_schemas.get(record.owner))

    def _directions(self, schema: Schema) -> frozenset[Direction]:
        """Returns whether a property is sent in requests, in replies, or in both."""
        for part in (schema, self._spec.resolve(schema), *schema.all_of):
            if part.read_only:
                return frozenset({"reply"})
            if part.write_only:
                return frozenset({"request"})
        return BOTH_WAYS

    def _add_additional(self, record: Record, trail: Trail) -> None:
        """Sets the shape of undeclared properties, if the schema explicitly allows any."""
        schema = record.schema
        may_have_other_properties = any(map(schema.keywords.get, _KEYWORDS_THAT_ADD_PROPERTIES))
        if may_have_other_properties or schema.additional is True:
            record.additional = ANYTHING
        elif schema.by_pattern:
            # Even if the result goes unused, this creates the classes of the patterns' objects.
            values = self._shaper.pattern_values(schema, trail.down("value"))
            record.additional = ANYTHING if allows_unmatched_keys(schema) else values
        elif isinstance(schema.additional, Schema):
            record.additional = self._shaper.shape(schema.additional, trail.down("value"))

    def _add_parents(self, record: Record, ancestor_names: list[str]) -> None:
        parents: dict[Record, None] = {}
        for name in ancestor_names:
            for parent in self._shaper.records_of(name):
                if parent is not record and not parent.is_nested:
                    parents[parent] = None
        record.parents = list(parents)

    def _add_variants(self, record: Record) -> None:
        """Sets a record's variants, which come from its alternatives and its subtypes."""
        schema = record.schema
        alternatives = schema.one_of + schema.any_of
        names = [alternative.ref for alternative in alternatives if alternative.ref]
        if not record.is_nested:
            names += self._spec.all_subtypes(record.owner)
        discriminator = schema.discriminator or self._inherited_discriminator(record, names)
        if discriminator is None:
            return

        entries = entries_of(self._spec, discriminator, names, self._shaper.records_of, record)
        for value, variant in variants_from(self._spec, entries).items():
            if variant is record:
                continue
            record.discriminator = discriminator.property
            record.variants[value] = variant
            if not _has_base_properties(variant, record):
                # Its objects may also carry the base's properties, which it does not declare.
                variant.additional = variant.additional or ANYTHING
                self._incomplete_variants.append(_IncompleteVariant(record, variant))

    def _inherited_discriminator(self, record: Record, names: list[str]) -> Discriminator | None:
        """Returns the discriminator of a record's ancestor, narrowed to the schemas in `names`."""
        is_named_schema = not record.is_nested and record.owner in self._spec.raw_schemas
        if not names or not is_named_schema:
            return None
        inherited = inherited_discriminator(self._spec, self._spec[record.owner])
        if inherited is None or not inherited.property:
            return None
        mapping = {value: name for value, name in inherited.mapping.items() if name in names}
        return Discriminator(inherited.property, mapping)

    def _add_members_of_alternatives(
        self, record: Record, union: Schema, trail: Trail, required: set[str], seen: set[Location]
    ) -> None:
        """Adds the properties of every `oneOf` and `anyOf` alternative to a record.

        It recurses into nested unions. `seen` has the alternatives so far, since they may loop.
        """
        written = union.one_of + union.any_of
        if not written:
            return
        alternatives = [flatten(self._spec, alternative) for alternative in written]
        labels = labels_of(self._spec, written, must_label=False)
        object_counts = _count_object_properties(alternatives)

        for alternative, label in zip(alternatives, labels, strict=True):
            if alternative.location in seen:
                continue
            seen.add(alternative.location)
            for name, schema in alternative.properties.items():
                if name in record.schema.properties:
                    continue
                if object_counts[name] > 1:
                    # Several alternatives need a class for this property, so the names must differ.
                    property_trail = trail.labelled(label).down(name)
                else:
                    property_trail = trail.down(name)
                shape = self._property_shape(record, schema, property_trail)
                _add_or_widen(record, name, self._member(record, shape, schema, name in required))
            self._add_members_of_alternatives(record, alternative, trail, required, seen)

    def _required_by_alternatives(self, union: Schema, seen: set[Location]) -> set[str]:
        """Returns the properties that every alternative of a `oneOf` or an `anyOf` requires."""
        required: set[str] = set()
        for alternatives in (union.one_of, union.any_of):
            requirements = []
            for written in alternatives:
                alternative = flatten(self._spec, written)
                # A required name counts only if this alternative or the union has its schema.
                declared = union.properties.keys() | alternative.properties.keys()
                names = declared & set(alternative.required)
                if alternative.location not in seen:
                    seen.add(alternative.location)
                    names |= self._required_by_alternatives(alternative, seen)
                requirements.append(names)
            if requirements:
                required |= set.intersection(*requirements)
        return required


def _add_or_widen(record: Record, name: str, member: Member) -> None:
    if name in record.members:
        member = record.members[name].widened_by(member)
    record.members[name] = member


def _count_object_properties(alternatives: list[Schema]) -> Counter[str]:
    """Counts, for each property, the alternatives in which it holds an inline object."""
    counts: Counter[str] = Counter()
    for alternative in alternatives:
        for name, schema in alternative.properties.items():
            if holds_object(schema):
                counts[name] += 1
    return counts


def _variants_replace_alternatives(record: Record) -> bool:
    """Whether a record has variants, and each has all of the record's own properties.

    A value is then read as a variant, so the record does not need its alternatives' properties.
    """
    if not record.variants:
        return False
    return all(_has_base_properties(variant, record) for variant in record.variants.values())


def _has_base_properties(variant: Record, base: Record) -> bool:
    return base.schema.properties.keys() <= variant.schema.properties.keys()
