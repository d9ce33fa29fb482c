"""Works out the shapes of a spec's schemas."""

import re
from collections import deque
from functools import cached_property

from specfix.document import Location, to_pointer, type_name
from specfix.errors import Place, Problem, SpecfixError, shorten
from specfix.spec.discriminators import entries_of, tag_enum
from specfix.spec.flatten import MERGED, ancestors, enum_values_in, flatten
from specfix.spec.inline import Inline, inline_schemas
from specfix.spec.kubernetes import is_go_type
from specfix.spec.labels import labels_of
from specfix.spec.model import Schema
from specfix.spec.records import Filler
from specfix.spec.shapes import (
    ANYTHING,
    NULL,
    ListOf,
    MapOf,
    Record,
    Recursion,
    Scalar,
    Shape,
    either,
    is_of_type,
    members_of,
)
from specfix.spec.size import Quota
from specfix.spec.spec import Spec
from specfix.spec.trail import Trail, properties_along

_SCALARS = ("string", "integer", "number", "boolean", "null")
_BARE: dict[tuple[str, ...], Shape] = {(name,): Scalar(name) for name in _SCALARS}
_UNTYPED_KEYWORDS = ("$dynamicRef", "$recursiveRef", "if", "type")
_ANY_KEY = re.compile(r"\^?(\(?\.[*+]?\)?)?|\^?\(?\.[*+]\)?\$")
_MAX_SHAPE_SIZE = 500
_MAX_PROPERTIES = 50_000
_CHEAP = 20
"""So many values of an enum, or members of a union, take as long as one property."""
_LONG_NAME = 200
_MAX_MERGES = 200


class Shaper:
    """Gives each schema of one spec its shape, and each object exactly one Record."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.records: dict[Location, Record] = {}
        self.recursions: dict[str, Recursion] = {}
        self.fallbacks: dict[Location, Problem] = {}
        """The values that could not be typed."""
        self._named: dict[str, Shape] = {}
        self._in_progress: dict[str, int] = {}
        """Each name, with the number of lists and maps that had been entered before it."""
        self._containers = 0
        self._entered: set[Location] = set()
        self._unfilled: deque[Record] = deque()
        self._parents: dict[Location, list[str]] = {}
        self._filler = Filler(spec, self)
        self._properties = Quota(_MAX_PROPERTIES, spec.root)
        self._unions: set[frozenset[Record]] = set()
        self._merges = 0
        self._merged_parts: set[Location] = set()

    @cached_property
    def inline(self) -> dict[Location, Inline]:
        """The schemas of operations and shared components that bear on a class."""
        return inline_schemas(self.spec)

    def shape_of(self, name: str) -> Shape:
        """The shape of a named schema, with all the records that it leads to filled in."""
        return self._filled(self._reference(Schema((), ref=name)))

    def shape_at(self, schema: Schema) -> Shape:
        """The same for a schema of an operation. Ask for the named ones first."""
        inline = self.inline.get(schema.location)
        return self._filled(self.shape(schema, Trail(inline.identity if inline else "")))

    def shape(self, schema: Schema, trail: Trail) -> Shape:
        """The shape of any schema. Its records are filled later."""
        if schema.ref is not None:
            shape = self._reference(schema)
        elif scalar := self.scalar(schema, trail.owner):
            return scalar
        elif schema.location in self._entered:
            shape = self._fall_back(schema, "it holds itself with no object in between")
        else:
            self._entered.add(schema.location)
            shape = self._written(schema, trail)
            self._entered.discard(schema.location)
        return either(shape, NULL) if schema.nullable else shape

    def scalar(self, schema: Schema, owner: str) -> Shape | None:
        """The shape of a schema that is just a string, a number or a boolean, or else None."""
        shape = _BARE.get(schema.types)
        if shape is None or schema.ref is not None or _is_composed(schema):
            return None
        if schema.enum or schema.format:
            shape = self._of_scalar_type(schema.types[0], schema, owner)
        return either(shape, NULL) if schema.nullable else shape

    def records_of(self, name: str) -> list[Record]:
        """The records that a value of a named schema can be."""
        target = self.spec.find(name)
        if target is None or name in self._in_progress:
            return []
        shape = self._reference(Schema(target.location, ref=name))
        return [each for each in members_of(shape) if isinstance(each, Record)]

    def pattern_values(self, schema: Schema, trail: Trail) -> tuple[Shape, bool]:
        """The shape of the values under `patternProperties`, and whether other keys are free."""
        patterns, schemas = schema.by_pattern, list(schema.by_pattern.values())
        if isinstance(schema.additional, Schema):
            schemas.append(schema.additional)
        is_open = schema.additional in (None, True) and not any(map(_ANY_KEY.fullmatch, patterns))
        return either(*self._each_within(schemas, trail)), is_open

    def trail_to(self, location: Location) -> Trail:
        """The schema around a location, and the properties that lead there."""
        location = location[: location.index(MERGED)] if MERGED in location else location
        for size in (2, 3):
            name = str(location[size - 1]) if len(location) >= size else ""
            if self.spec.locations.get(name) == location[:size]:
                return Trail(name, properties_along(location[size:]))
        for size in range(len(location), 0, -1):
            if inline := self.inline.get(location[:size]):
                return Trail(inline.identity, properties_along(location[size:]))
        return Trail("", tuple(map(str, location[-3:])))

    def _filled(self, shape: Shape) -> Shape:
        # Records are filled from a queue, so that cycles and long chains need no recursion.
        while self._unfilled:
            record = self._unfilled.popleft()
            self._count(record.schema, self._size_of_alternatives(record.schema))
            self._filler.fill(record, self._parents.get(record.schema.location, []))
        self._filler.finish()
        return shape

    def _reference(self, schema: Schema) -> Shape:
        name = schema.ref or ""
        if name in self._named:
            return self._named[name]
        target, is_named = self.spec.find(name), name in self.spec.raw_schemas
        if target is None:
            return self._fall_back(
                schema, f"its reference to {name.removeprefix('#!')} leads nowhere"
            )
        if name in self._in_progress:
            if is_named and self._containers > self._in_progress[name]:
                return self.recursions.setdefault(name, Recursion(name, ANYTHING))
            return self._fall_back(schema, f"{name} holds itself with no object in between")
        self._in_progress[name] = self._containers
        self.spec.limit_chain(len(self._in_progress), next(iter(self._in_progress)))
        trail = Trail(name) if is_named else self.trail_to(target.location)
        shape = self.shape(target, trail)
        del self._in_progress[name]
        if _size(shape) > _MAX_SHAPE_SIZE:
            shape = self._fall_back(target, "its type is too long to spell out")
        if name in self.recursions:
            self.recursions[name].target = shape
        self._named[name] = shape
        return shape

    def _written(self, schema: Schema, trail: Trail) -> Shape:
        if schema.all_of:
            if (only := self._only_part(schema)) and not self._is_named(trail):
                nullable = any(part.nullable for part in schema.all_of)
                return self.shape(only._replace(nullable=nullable), trail)
            if MERGED in schema.location and not self._may_merge(schema):
                return self._fall_back(schema, "its `allOf`s combine in more ways than the limit")
            self._count(schema, enum_values_in(self.spec, schema) // _CHEAP)
            self._parents[schema.location] = ancestors(self.spec, schema)
            schema = flatten(self.spec, schema)
            shape = self._written(schema, trail)
            return either(shape, NULL) if schema.nullable else shape
        choices = [*schema.one_of, *schema.any_of]
        if not schema.properties and any(map(self._gives_shape, choices)):
            return self._choice(schema, choices, trail)
        types = schema.types or _implied_types(schema)
        if not types and (found := [key for key in _UNTYPED_KEYWORDS if key in schema.keywords]):
            return self._fall_back(schema, f"its `{found[0]}` has no Python type")
        listed = [name for name in types if any(is_of_type(v, name) for v in schema.enum or ())]
        types = tuple(listed) or types
        if len(types) == 1:
            return self._typed(types[0], schema, trail)
        return either(*(self._typed(name, schema, trail) for name in types))

    def _may_merge(self, schema: Schema) -> bool:
        """Merging recursive schemas can give a class for every subset of them."""
        if schema.location in self.records:
            return True
        self._merged_parts.update(part.location for part in schema.all_of)
        # A spec that merges many schemas, each in a few ways, is never over the limit.
        limit = _MAX_MERGES + 3 * len(self._merged_parts) + 3 * (len(self.records) - self._merges)
        return self._merges < limit

    def _size_of_alternatives(self, schema: Schema) -> int:
        """A record takes in the properties of its alternatives, and of theirs."""
        size, seen = 0, set()
        pending = [*schema.one_of, *schema.any_of]
        while pending:
            inner = self.spec.resolve(pending.pop())
            if inner.location not in seen:
                seen.add(inner.location)
                size += 3 + len(inner.properties)
                pending += (*inner.one_of, *inner.any_of, *inner.all_of)
        return size

    def _count(self, schema: Schema, count: int) -> None:
        """Count the work on a schema, in properties."""
        if not self._properties.spend(count):
            raise SpecfixError.at(
                Place(self.spec.name, pointer=shorten(to_pointer(schema.location))),
                "With all that they inherit or share, the schemas have more than the limit of"
                f" {self._properties.limit:,} properties.",
                "Remove those that you do not need with an overlay.",
            )

    def _is_named(self, trail: Trail) -> bool:
        return not trail.path and trail.owner in self.spec.raw_schemas

    def _only_part(self, schema: Schema) -> Schema | None:
        """The part of an `allOf` that gives the shape, if the rest only comments on it."""
        parts = (*schema.all_of, schema._replace(all_of=()))
        shaping = [p for p in parts if self._gives_shape(p._replace(types=())) or p.required]
        if not shaping or any(part.ref is None for part in shaping):
            return None
        # A subclass may narrow an inherited property to a subclass of its type.
        *wider, last = shaping
        return last if all(last.ref in self.spec.descendants(p.ref or "") for p in wider) else None

    def _gives_shape(self, schema: Schema) -> bool:
        """False for a member that only constrains, such as `{required: [a]}`."""
        if schema.ref is not None or schema.types or schema.enum or schema.items:
            return True
        inner = (*schema.all_of, *schema.one_of, *schema.any_of, *schema.properties.values())
        return isinstance(schema.additional, Schema) or any(map(self._gives_shape, inner))

    def _choice(self, schema: Schema, choices: list[Schema], trail: Trail) -> Shape:
        members = []
        labels = labels_of(self.spec, choices, must_label=self._is_named(trail))
        for each, label in zip(choices, labels, strict=True):
            inner = trail
            if each.ref is None:
                each = each._replace(types=each.types or schema.types)
                inner = trail.labelled(label)
            members.append(self.shape(each, inner))
        records = frozenset(s for s in members_of(either(*members)) if isinstance(s, Record))
        self._count(schema, len(records) // _CHEAP)
        if len(records) > 1 and records not in self._unions:
            self._unions.add(records)
            for record in records:
                record.unions.add(records)
        if schema.discriminator is None:
            return either(*members)
        names = [each.ref for each in choices if each.ref]
        mapping = entries_of(self.spec, schema.discriminator, names, self.records_of)
        explicit = schema.discriminator.mapping
        for key, value, record in mapping:
            # Beside a mapping, a schema's own name is seldom what the server wants.
            if value in explicit or not explicit or value != record.owner:
                record.chosen_by.setdefault(key, set()).add(value)
        if all([value] == tag_enum(self.spec, record, key) for key, value, record in mapping):
            return either(*members)
        return either(*members, mapping=tuple(each for each in mapping if each.record in records))

    def _of_scalar_type(self, name: str, schema: Schema, owner: str) -> Scalar:
        enum = tuple(v for v in schema.enum if is_of_type(v, name)) if schema.enum else ()
        if enum and name == "string" and "" not in enum and is_go_type(owner):
            enum += ("",)
        is_decimal = (name, schema.format) == ("number", "decimal")
        has_format = name == "string" or is_decimal
        return Scalar(name, schema.format if has_format else None, enum or None)

    def _typed(self, name: str, schema: Schema, trail: Trail) -> Shape:
        if name in _SCALARS:
            return self._of_scalar_type(name, schema, trail.owner)
        if name == "array":
            # A schema that is an object or a list needs another name for its items.
            label = "item" if trail.path and schema.properties and len(schema.types) > 1 else ""
            return self._list(schema, trail.or_step("item").labelled(label))
        if name != "object":
            return self._fall_back(schema, f"{name!r} is not a type of JSON")
        if schema.properties or (schema.additional is False and self._is_named(trail)):
            return self._record(schema, trail)
        inner, is_untyped = trail.or_step("value"), not schema.types
        if schema.by_pattern:
            value, is_partial = self.pattern_values(schema, inner)
            return MapOf(value, True, is_partial and value is not ANYTHING, is_untyped)
        if isinstance(schema.additional, Schema):
            return MapOf(self._within(schema.additional, inner), is_untyped=is_untyped)
        return MapOf(ANYTHING, is_declared=False, is_untyped=is_untyped)

    def _list(self, schema: Schema, trail: Trail) -> Shape:
        is_untyped, schemas = not schema.types, list(schema.by_position)
        if not schemas:
            item = self._within(schema.items, trail) if schema.items else ANYTHING
            return ListOf(item, is_untyped=is_untyped)
        rest, limit = schema.items or schema.additional_items, schema.keywords.get("maxItems")
        is_full = isinstance(limit, int) and limit <= len(schemas)
        is_closed = is_full or (rest is not None and rest.keywords.get("not") == {})
        shapes = self._each_within([*schemas, rest] if rest and not is_closed else schemas, trail)
        item = either(*shapes)
        if not rest or is_closed:
            shapes.append(item if is_closed else ANYTHING)
        positions = tuple(shapes) if len(set(shapes)) > 1 else ()
        return ListOf(item, positions, is_untyped)

    def _each_within(self, schemas: list[Schema], trail: Trail) -> list[Shape]:
        labels = labels_of(self.spec, schemas, must_label=False)
        trails = (trail.labelled(label) for label in labels)
        return list(map(self._within, schemas, trails))

    def _within(self, schema: Schema, trail: Trail) -> Shape:
        """The shape of what a list or a map holds."""
        self._containers += 1
        shape = self.shape(schema, trail)
        self._containers -= 1
        return shape

    def _record(self, schema: Schema, trail: Trail) -> Record:
        if schema.location not in self.records:
            record = Record(trail.owner, trail.path, schema)
            self.records[schema.location] = record
            self._unfilled.append(record)
            self._count(schema, len(schema.properties) + len(record.name) // _LONG_NAME)
            if MERGED in schema.location:
                self._merges += 1
        return self.records[schema.location]

    def _fall_back(self, schema: Schema, reason: str) -> Shape:
        self.fallbacks[schema.location] = Problem(
            Place(self.spec.name, pointer=to_pointer(schema.location)),
            f"This value is free-form, because {reason}.",
            "Its data is kept. An overlay can give it a type.",
        )
        return ANYTHING


def _implied_types(schema: Schema) -> tuple[str, ...]:
    if schema.properties or schema.additional is not None or schema.by_pattern:
        return ("object",)
    if schema.items or schema.by_position:
        return ("array",)
    return tuple(dict.fromkeys(map(type_name, schema.enum or ())))


def _is_composed(schema: Schema) -> bool:
    return bool(schema.all_of or schema.one_of or schema.any_of)


def _size(shape: Shape) -> int:
    if isinstance(shape, ListOf):
        return 1 + _size(shape.item) + sum(map(_size, shape.positions))
    if isinstance(shape, MapOf):
        return 1 + _size(shape.value)
    members = members_of(shape)
    return sum(map(_size, members)) if len(members) > 1 else 1
