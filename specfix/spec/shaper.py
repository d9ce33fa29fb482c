"""Works out the shapes of a spec's schemas. shapes.py says what shapes and records are.

A `Trail` says where a schema is written, for naming its class. It has an "owner", which is a named
schema or a part of an operation, and the properties that lead from there to the schema.
"""

from collections import deque
from functools import cached_property

from specfix.document import Location, to_pointer
from specfix.errors import Place, Problem
from specfix.spec import shaping_rules as rules
from specfix.spec.discriminators import entries_of, tag_enum
from specfix.spec.flatten import MERGED, ancestors, flatten, is_merged
from specfix.spec.inline import Inline, inline_schemas
from specfix.spec.labels import labels_of
from specfix.spec.model import Discriminator, Schema
from specfix.spec.records import RecordFiller
from specfix.spec.scalars import SCALAR_TYPES, scalar_of_type, scalar_shape
from specfix.spec.schema_reader import EXTERNAL
from specfix.spec.shapes import (
    ANYTHING,
    NULL,
    ListOf,
    MapOf,
    Mapped,
    Record,
    Recursion,
    Shape,
    either,
    records_among,
)
from specfix.spec.shaping_limits import ShapingLimits, is_too_long_to_spell
from specfix.spec.spec import Spec
from specfix.spec.trail import Trail, trail_along


class Shaper:
    """Gives each schema of one spec its shape, and each object exactly one Record.

    A record starts out empty and waits in a queue for its members. So objects that refer to each
    other, in a cycle or in a long chain, need no recursion.

    `shape_of` and `shape_at` are the entry points. Each calls `shape`, which recurses through
    references, lists, maps and unions, and stops at an object by queuing its record. Then
    `_fill_records` hands each queued record to RecordFiller, which calls `shape` for its
    properties, until the queue is empty.
    """

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.records: dict[Location, Record] = {}
        self.recursions: dict[str, Recursion] = {}
        self.fallbacks: dict[Location, Problem] = {}
        """The values that could not be typed, and why."""

        self._limits = ShapingLimits(spec)
        self._filler = RecordFiller(spec, self)
        self._unfilled: deque[Record] = deque()
        self._shapes_by_reference: dict[str, Shape] = {}
        self._ancestors: dict[Location, list[str]] = {}
        """By a schema's location, the names of the schemas that it extends through `allOf`."""
        self._unions: set[frozenset[Record]] = set()

        self._open_schemas: set[Location] = set()
        """The schemas whose shapes are being worked out just now."""
        self._open_references: dict[str, int] = {}
        """The references that are being followed, each with `_container_depth` at its start."""
        self._container_depth = 0
        """The number of lists and maps around the schema that is being shaped."""

    @cached_property
    def inline(self) -> dict[Location, Inline]:
        """The unnamed schemas of operations and shared components that add or change a class."""
        return inline_schemas(self.spec)

    def shape_of(self, name: str) -> Shape:
        """Returns the shape of a named schema, with all the records that it leads to filled."""
        shape = self._reference_shape(Schema((), ref=name))
        self._fill_records()
        return shape

    def shape_at(self, schema: Schema) -> Shape:
        """Returns the shape of an operation's schema, with its records filled.

        Call `shape_of` for the named schemas first.
        """
        inline = self.inline.get(schema.location)
        shape = self.shape(schema, Trail(inline.identity if inline else ""))
        self._fill_records()
        return shape

    def shape(self, schema: Schema, trail: Trail) -> Shape:
        """Returns the shape of any schema. Its records may still be empty."""
        scalar = scalar_shape(schema, trail.owner)
        if scalar:
            return scalar

        if schema.ref is not None:
            shape = self._reference_shape(schema)
        elif schema.location in self._open_schemas:
            shape = self._fall_back(schema, "it holds itself with no object in between")
        else:
            self._open_schemas.add(schema.location)
            shape = self._written_shape(schema, trail)
            self._open_schemas.discard(schema.location)

        if schema.nullable:
            return either(shape, NULL)
        return shape

    def records_of(self, name: str) -> list[Record]:
        """Returns the records that a value of a named schema can be."""
        target = self.spec.find(name)
        if target is None or name in self._open_references:
            return []
        return records_among(self._reference_shape(Schema(target.location, ref=name)))

    def pattern_values(self, schema: Schema, trail: Trail) -> Shape:
        """Returns the shape of the values under `patternProperties` and `additionalProperties`."""
        schemas = list(schema.by_pattern.values())
        if isinstance(schema.additional, Schema):
            schemas.append(schema.additional)
        return either(*self._element_shapes(schemas, trail))

    def trail_to(self, location: Location) -> Trail:
        """Returns the schema around a location, and the properties that lead there."""
        if MERGED in location:
            # A property that several `allOf` parts declare has their locations joined by MERGED.
            location = location[: location.index(MERGED)]

        # A named schema is at `definitions/NAME` or at `components/schemas/NAME`.
        for length in (2, 3):
            if len(location) >= length:
                name = str(location[length - 1])
                if self.spec.locations.get(name) == location[:length]:
                    return trail_along(name, location[length:])

        for length in range(len(location), 0, -1):
            inline = self.inline.get(location[:length])
            if inline:
                return trail_along(inline.identity, location[length:])
        # No schema encloses this place, so it has no owner, and its last keys name its class.
        return Trail("", tuple(map(str, location[-3:])))

    def _fill_records(self) -> None:
        while self._unfilled:
            record = self._unfilled.popleft()
            self._limits.count_alternatives(record.schema)
            self._filler.fill(record, self._ancestors.get(record.schema.location, []))
        self._filler.copy_base_members()

    def _reference_shape(self, schema: Schema) -> Shape:
        name = schema.ref or ""
        if name in self._shapes_by_reference:
            return self._shapes_by_reference[name]

        target = self.spec.find(name)
        if target is None:
            reason = f"its reference to {name.removeprefix(EXTERNAL)} leads nowhere"
            return self._fall_back(schema, reason)
        is_named = name in self.spec.raw_schemas
        if name in self._open_references:
            is_inside_own_container = self._container_depth > self._open_references[name]
            if is_named and is_inside_own_container:
                # The real target replaces ANYTHING below, once the outer call has worked it out.
                return self.recursions.setdefault(name, Recursion(name, ANYTHING))
            return self._fall_back(schema, f"{name} holds itself with no object in between")

        self._open_references[name] = self._container_depth
        outermost = next(iter(self._open_references))
        self.spec.limit_chain(len(self._open_references), outermost)
        trail = Trail(name) if is_named else self.trail_to(target.location)
        shape = self.shape(target, trail)
        del self._open_references[name]

        if is_too_long_to_spell(shape):
            shape = self._fall_back(target, "its type is too long to spell out")
        if name in self.recursions:
            self.recursions[name].target = shape
        self._shapes_by_reference[name] = shape
        return shape

    def _written_shape(self, schema: Schema, trail: Trail) -> Shape:
        """Returns the shape of a schema that is not a reference."""
        if schema.all_of:
            return self._all_of_shape(schema, trail)
        # Alternatives make a union only if there are no properties. With both, it is one record.
        if not schema.properties and any(map(rules.gives_shape, schema.one_of + schema.any_of)):
            return self._union_shape(schema, trail)

        types = rules.types_of(schema)
        if not types:
            keyword = rules.untypable_keyword(schema)
            if keyword:
                return self._fall_back(schema, f"its `{keyword}` has no Python type")

        shapes: list[Shape] = []
        for type_name in types:
            if type_name in SCALAR_TYPES:
                shapes.append(scalar_of_type(type_name, schema, trail.owner))
            elif type_name == "array":
                shapes.append(self._list_shape(schema, trail))
            elif type_name == "object":
                shapes.append(self._object_shape(schema, trail))
            else:
                shapes.append(self._fall_back(schema, f"{type_name!r} is not a type of JSON"))
        if len(shapes) == 1:
            return shapes[0]
        return either(*shapes)

    def _all_of_shape(self, schema: Schema, trail: Trail) -> Shape:
        reference = rules.wrapped_reference(self.spec, schema)
        if reference and not self._is_named_schema(trail):
            return self.shape(reference, trail)

        # A schema `is_merged` if it stands for a property that several `allOf` parts declare.
        is_new_merge = is_merged(schema) and schema.location not in self.records
        if is_new_merge and not self._limits.allows_merged_record(schema):
            return self._fall_back(schema, "its `allOf`s combine in more ways than the limit")

        self._limits.count_flattening(schema)
        self._ancestors[schema.location] = ancestors(self.spec, schema)
        merged = flatten(self.spec, schema)
        shape = self._written_shape(merged, trail)
        if merged.nullable:
            return either(shape, NULL)
        return shape

    def _union_shape(self, schema: Schema, trail: Trail) -> Shape:
        alternatives = schema.one_of + schema.any_of
        labels = labels_of(self.spec, alternatives, must_label=self._is_named_schema(trail))
        members = []
        for alternative, label in zip(alternatives, labels, strict=True):
            if alternative.ref is None and not alternative.types:
                alternative = alternative._replace(types=schema.types)
            members.append(self.shape(alternative, trail.labelled(label)))

        union = either(*members)
        records = frozenset(records_among(union))
        self._limits.count_union(schema, len(records))
        if len(records) > 1 and records not in self._unions:
            self._unions.add(records)
            for record in records:
                record.unions.add(records)
        if schema.discriminator is None:
            return union

        entries = self._apply_discriminator(schema.discriminator, alternatives)
        if all(tag_enum(self.spec, record, key) == [value] for key, value, record in entries):
            # The members' own enums say all that the discriminator does.
            return union
        mapping = tuple(entry for entry in entries if entry.record in records)
        return either(union, mapping=mapping)

    def _apply_discriminator(
        self, discriminator: Discriminator, alternatives: tuple[Schema, ...]
    ) -> list[Mapped]:
        """Notes in each record the values that choose it. Returns the discriminator's entries."""
        names = [alternative.ref for alternative in alternatives if alternative.ref]
        entries = entries_of(self.spec, discriminator, names, self.records_of)
        for key, value, record in entries:
            is_implied_name = value == record.owner and value not in discriminator.mapping
            if is_implied_name and discriminator.mapping:
                # If there is a `mapping`, the server seldom accepts a schema's own name as a value.
                continue
            record.chosen_by.setdefault(key, set()).add(value)
        return entries

    def _object_shape(self, schema: Schema, trail: Trail) -> Shape:
        if schema.properties:
            return self._record(schema, trail)
        if schema.additional is False and self._is_named_schema(trail):
            # A named object that allows no properties at all gets an empty class.
            return self._record(schema, trail)

        trail = trail.into_container("value")
        is_untyped = not schema.types
        if schema.by_pattern:
            value = self.pattern_values(schema, trail)
            is_partial = value is not ANYTHING and rules.allows_unmatched_keys(schema)
            return MapOf(value, is_partial=is_partial, is_untyped=is_untyped)
        if isinstance(schema.additional, Schema):
            return MapOf(self._element_shape(schema.additional, trail), is_untyped=is_untyped)
        return MapOf(ANYTHING, is_declared=False, is_untyped=is_untyped)

    def _record(self, schema: Schema, trail: Trail) -> Record:
        if schema.location not in self.records:
            record = Record(trail.owner, trail.path, schema)
            self.records[schema.location] = record
            self._unfilled.append(record)
            self._limits.count_record(record)
        return self.records[schema.location]

    def _list_shape(self, schema: Schema, trail: Trail) -> ListOf:
        if trail.is_nested and schema.properties and len(schema.types) > 1:
            # The value may also be an object, whose class takes this trail. Items need another.
            trail = trail.down("item")
        else:
            trail = trail.into_container("item")

        if schema.by_position:
            return self._positional_list_shape(schema, trail)
        item: Shape = ANYTHING
        if schema.items:
            item = self._element_shape(schema.items, trail)
        return ListOf(item, is_untyped=not schema.types)

    def _positional_list_shape(self, schema: Schema, trail: Trail) -> ListOf:
        """Returns the shape of a list with `prefixItems`."""
        schemas = list(schema.by_position)
        further_items = schema.items or schema.additional_items
        is_open = rules.allows_further_items(schema)
        if is_open and further_items:
            schemas.append(further_items)
        positions = self._element_shapes(schemas, trail)
        item = either(*positions)

        # `ListOf.positions` must end with the shape of all further items. If the list allows such
        # items and has a schema for them, that shape was appended above.
        if not is_open:
            positions.append(item)
        elif not further_items:
            positions.append(ANYTHING)

        if len(set(positions)) == 1:
            return ListOf(item, is_untyped=not schema.types)
        return ListOf(item, tuple(positions), is_untyped=not schema.types)

    def _element_shapes(self, schemas: list[Schema], trail: Trail) -> list[Shape]:
        labels = labels_of(self.spec, schemas, must_label=False)
        shapes = []
        for schema, label in zip(schemas, labels, strict=True):
            shapes.append(self._element_shape(schema, trail.labelled(label)))
        return shapes

    def _element_shape(self, schema: Schema, trail: Trail) -> Shape:
        """Returns the shape of what a list or a map holds."""
        self._container_depth += 1
        shape = self.shape(schema, trail)
        self._container_depth -= 1
        return shape

    def _is_named_schema(self, trail: Trail) -> bool:
        return not trail.is_nested and trail.owner in self.spec.raw_schemas

    def _fall_back(self, schema: Schema, reason: str) -> Shape:
        """Notes why a schema cannot be typed, and returns the shape of any value."""
        self.fallbacks[schema.location] = Problem(
            Place(self.spec.name, pointer=to_pointer(schema.location)),
            f"This value is free-form, because {reason}.",
            "Its data is kept. An overlay can give it a type.",
        )
        return ANYTHING
