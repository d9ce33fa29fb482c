"""Works out the shapes of a spec's schemas."""

from collections import deque
from itertools import pairwise

from specfix.document import Json, Location, to_pointer, type_name
from specfix.errors import Place, Problem
from specfix.spec.discriminators import implied_values, tag_enum, variants_from
from specfix.spec.flatten import MERGED, ancestors, flatten, inherited_discriminator
from specfix.spec.kubernetes import takes_empty_text
from specfix.spec.model import Direction, Discriminator, Schema
from specfix.spec.shapes import (
    ANYTHING,
    BOTH_WAYS,
    NULL,
    ListOf,
    MapOf,
    Mapped,
    Member,
    Record,
    Scalar,
    Shape,
    either,
    members_of,
)
from specfix.spec.spec import Spec

_SCALARS = ("string", "integer", "number", "boolean", "null")
_BARE: dict[tuple[str, ...], Shape] = {(name,): Scalar(name) for name in _SCALARS}
_UNTYPED_KEYWORDS = ("items", "prefixItems", "$dynamicRef", "$recursiveRef", "if", "type")
_OPENING_KEYWORDS = (
    *("x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource"),
    *("patternProperties", "then", "else", "dependentSchemas"),
)
_MAX_SHAPE_SIZE = 500


class Shaper:
    """Gives each schema of one spec its shape, and each object exactly one Record."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.records: dict[Location, Record] = {}
        self.fallbacks: dict[Location, Problem] = {}
        """The values that could not be typed."""
        self._named: dict[str, Shape] = {}
        self._in_progress: list[str] = []
        self._entered: set[Location] = set()
        self._unfilled: deque[Record] = deque()
        self._parent_names: dict[Location, list[str]] = {}
        self._stand_ins: list[tuple[Record, Record]] = []
        """Pairs of a record and a variant of it that does not extend it."""

    def shape_of(self, name: str) -> Shape:
        """The shape of a named schema, with all the records that it leads to filled in."""
        shape = self._reference(Schema((), ref=name))
        # Records are filled from a queue, so that cycles and long chains need no recursion.
        while self._unfilled:
            self._fill(self._unfilled.popleft())
        while self._stand_ins:
            _lend_members(*self._stand_ins.pop())
        return shape

    def _shape(self, schema: Schema, owner: str, path: tuple[str, ...]) -> Shape:
        if schema.ref is not None:
            shape = self._reference(schema)
        elif schema.types in _BARE and not (schema.enum or schema.format or _is_composed(schema)):
            shape = _BARE[schema.types]
        elif schema.location in self._entered:
            shape = self._fall_back(schema, "it holds itself with no object in between")
        else:
            self._entered.add(schema.location)
            shape = self._written(schema, owner, path)
            self._entered.discard(schema.location)
        return either(shape, NULL) if schema.nullable else shape

    def _reference(self, schema: Schema) -> Shape:
        name = schema.ref or ""
        if name in self._named:
            return self._named[name]
        target = self.spec.find(name)
        if target is None:
            return self._fall_back(
                schema, f"its reference to {name.removeprefix('#!')} leads nowhere"
            )
        if name in self._in_progress:
            return self._fall_back(schema, f"{name} holds itself with no object in between")
        self._in_progress.append(name)
        self.spec.limit_chain(len(self._in_progress), self._in_progress[0])
        is_named = name in self.spec.raw_schemas
        owner, path = (name, ()) if is_named else self._owner_and_path(target.location)
        shape = self._shape(target, owner, path)
        self._in_progress.pop()
        if _size(shape) > _MAX_SHAPE_SIZE:
            shape = self._fall_back(target, "its type is too long to spell out")
        self._named[name] = shape
        return shape

    def _written(self, schema: Schema, owner: str, path: tuple[str, ...]) -> Shape:
        if schema.all_of:
            if (only := self._only_part(schema)) and path:
                nullable = any(part.nullable for part in schema.all_of)
                return self._shape(only._replace(nullable=nullable), owner, path)
            self._parent_names[schema.location] = ancestors(self.spec, schema)
            schema = flatten(self.spec, schema)
            shape = self._written(schema, owner, path)
            return either(shape, NULL) if schema.nullable else shape
        choices = [*schema.one_of, *schema.any_of]
        if not schema.properties and any(map(self._gives_shape, choices)):
            return self._choice(schema, choices, owner, path)
        types = schema.types or _implied_types(schema)
        if not types and (found := [key for key in _UNTYPED_KEYWORDS if key in schema.keywords]):
            return self._fall_back(schema, f"its `{found[0]}` has no Python type")
        listed = [name for name in types if any(is_of_type(v, name) for v in schema.enum or ())]
        types = tuple(listed) or types
        if len(types) == 1:
            return self._typed(types[0], schema, owner, path)
        return either(*(self._typed(name, schema, owner, path) for name in types))

    def _only_part(self, schema: Schema) -> Schema | None:
        """The part of an `allOf` that gives the shape, if the rest only comments on it."""
        parts = (*schema.all_of, schema._replace(all_of=()))
        shaping = [p for p in parts if self._gives_shape(p._replace(types=())) or p.required]
        if not shaping or any(part.ref is None for part in shaping):
            return None
        # A subclass may narrow an inherited property to a subclass of its type.
        *wider, last = shaping
        return last if all(last.ref in self._descendants(p.ref or "") for p in wider) else None

    def _gives_shape(self, schema: Schema) -> bool:
        """False for a member that only constrains, such as `{required: [a]}`."""
        if schema.ref is not None or schema.types or schema.enum or schema.items:
            return True
        inner = (*schema.all_of, *schema.one_of, *schema.any_of, *schema.properties.values())
        return isinstance(schema.additional, Schema) or any(map(self._gives_shape, inner))

    def _choice(
        self, schema: Schema, choices: list[Schema], owner: str, path: tuple[str, ...]
    ) -> Shape:
        members = []
        for number, each in enumerate(choices, start=1):
            if each.ref is None and not each.types:
                each = each._replace(types=schema.types)
            is_alone = path and not any(o.ref is None and _nests(o) for o in choices if o != each)
            inner = path if is_alone else (*path, _option_label(each, number))
            members.append(self._shape(each, owner, inner))
        mapping = self._mapping(schema.discriminator, [each.ref for each in choices if each.ref])
        for key, value, record in mapping:
            record.chosen_by.setdefault(key, set()).add(value)
        if all([value] == tag_enum(self.spec, record, key) for key, value, record in mapping):
            return either(*members)
        records = {record for member in members for record in members_of(member)}
        return either(*members, mapping=tuple(each for each in mapping if each.record in records))

    def _typed(self, name: str, schema: Schema, owner: str, path: tuple[str, ...]) -> Shape:
        if name in _SCALARS:
            enum = tuple(value for value in schema.enum or () if is_of_type(value, name))
            if enum and name == "string" and "" not in enum and takes_empty_text(owner):
                enum += ("",)
            return Scalar(name, schema.format if name == "string" else None, enum or None)
        if name == "array":
            if "items" in schema.keywords or "prefixItems" in schema.keywords:
                return ListOf(self._fall_back(schema, "its items have a type for each position"))
            inner = path or ("item",)
            return ListOf(self._shape(schema.items, owner, inner) if schema.items else ANYTHING)
        if name != "object":
            return self._fall_back(schema, f"{name!r} is not a type of JSON")
        if schema.properties or (schema.additional is False and not path):
            return self._record(schema, owner, path)
        if "patternProperties" in schema.keywords:
            return MapOf(self._fall_back(schema, "the type of each value depends on its key"))
        if isinstance(schema.additional, Schema):
            return MapOf(self._shape(schema.additional, owner, path or ("value",)))
        return MapOf(ANYTHING, is_declared=False)

    def _record(self, schema: Schema, owner: str, path: tuple[str, ...]) -> Record:
        if schema.location not in self.records:
            self.records[schema.location] = Record(owner, path, schema)
            self._unfilled.append(self.records[schema.location])
        return self.records[schema.location]

    def _fill(self, record: Record) -> None:
        schema = record.schema
        required = {*schema.required, *self._required_by_every_alternative(schema, set())}
        for name, inner in schema.properties.items():
            record.members[name] = self._member(record, name, inner, name in required)
        for name in self._parent_names.get(schema.location, ()):
            for parent in members_of(self._reference(Schema((), ref=name))):
                if isinstance(parent, Record) and parent is not record and not parent.path:
                    record.parents.append(parent)
        self._add_variants(record)
        if not record.variants or not all(_extends(v, record) for v in record.variants.values()):
            self._add_alternatives_members(record, schema, required, set())
        if any(map(schema.keywords.get, _OPENING_KEYWORDS)) or schema.additional is True:
            record.additional = ANYTHING
        elif isinstance(schema.additional, Schema):
            path = (*record.path, "value")
            record.additional = self._shape(schema.additional, record.owner, path)

    def _add_variants(self, record: Record) -> None:
        schema = record.schema
        names = [each.ref for each in (*schema.one_of, *schema.any_of) if each.ref]
        names += [] if record.path else self._descendants(record.owner)[1:]
        discriminator = schema.discriminator
        if discriminator is None and names and not record.path:
            # This record has a parent with a discriminator, and passes it on to its own children.
            key, mapping = inherited_discriminator(self.spec, self.spec[record.owner]) or ("", {})
            own = {tag: name for tag, name in mapping.items() if name in names}
            discriminator = Discriminator(key, own) if key else None
        if discriminator is None:
            return
        key = discriminator.property
        entries = self._mapping(discriminator, names, parent=record)
        for value, variant in variants_from(self.spec, entries).items():
            if variant is record:
                continue
            record.discriminator, record.variants[value] = key, variant
            if not _extends(variant, record):
                variant.additional = variant.additional or ANYTHING
                self._stand_ins.append((record, variant))

    def _member(self, record: Record, name: str, schema: Schema, required: bool) -> Member:
        owner, path = record.owner, (*record.path, name)
        if schema.ref is None and not _within(schema.location, record.schema.location):
            # An inherited property's class is named after the schema that declares it.
            owner, path = self._owner_and_path(schema.location)
        shape = self._shape(schema, owner, path)
        nullable = shape is ANYTHING or NULL in members_of(shape)
        directions = self._directions(schema)
        return Member(shape, nullable, schema, directions, directions if required else frozenset())

    def _directions(self, schema: Schema) -> frozenset[Direction]:
        for each in (schema, self.spec.resolve(schema), *schema.all_of):
            if each.read_only or each.write_only:
                return frozenset({"reply" if each.read_only else "request"})
        return BOTH_WAYS

    def _add_alternatives_members(
        self, record: Record, union: Schema, required: set[str], seen: set[Location]
    ) -> None:
        """An object with both properties and alternatives gets those of every alternative."""
        for choice in (flatten(self.spec, each) for each in (*union.one_of, *union.any_of)):
            if choice.location in seen:
                continue
            seen.add(choice.location)
            for name, schema in choice.properties.items():
                if name not in record.schema.properties:
                    member = self._member(record, name, schema, name in required)
                    earlier = record.members.get(name, member)
                    record.members[name] = earlier.widened_by(member)
            self._add_alternatives_members(record, choice, required, seen)

    def _required_by_every_alternative(self, union: Schema, seen: set[Location]) -> set[str]:
        required: set[str] = set()
        for alternatives in filter(None, (union.one_of, union.any_of)):
            each_needs = []
            for choice in (flatten(self.spec, each) for each in alternatives):
                is_new = choice.location not in seen
                seen.add(choice.location)
                inner = self._required_by_every_alternative(choice, seen) if is_new else set()
                each_needs.append({*choice.required, *inner})
            required |= set.intersection(*each_needs)
        return required

    def _descendants(self, name: str) -> list[str]:
        found = [name]
        for parent in found:
            found += [child for child in self.spec.subtypes.get(parent, ()) if child not in found]
        return found

    def _mapping(
        self, discriminator: Discriminator | None, names: list[str], parent: Record | None = None
    ) -> list[Mapped]:
        """The entries of a discriminator, and those that it implies for the other `names`."""
        if discriminator is None:
            return []
        key, mapping = discriminator
        entries = [Mapped(key, v, r) for v, name in mapping.items() for r in self._records_of(name)]
        enums = {
            (name, record): tag_enum(self.spec, record, key)
            for name in names
            for record in self._records_of(name)
        }
        common = tag_enum(self.spec, parent, key) if parent else _common_enum(list(enums.values()))
        for (name, record), enum in enums.items():
            if name not in mapping.values():
                values = implied_values(name, self.spec[name], enum, common)
                if parent:
                    values = [value for value in values or [name] if value not in mapping]
                else:
                    # In a union, several members may share a value, and the best fit wins.
                    values = values or enum
                entries += [Mapped(key, value, record) for value in values]
        return entries

    def _records_of(self, name: str) -> list[Record]:
        target = self.spec.find(name)
        if target is None or name in self._in_progress:
            return []
        shape = self._reference(Schema(target.location, ref=name))
        return [each for each in members_of(shape) if isinstance(each, Record)]

    def _owner_and_path(self, location: Location) -> tuple[str, tuple[str, ...]]:
        """The named schema around a location, and the properties that lead there."""
        location = location[: location.index(MERGED)] if MERGED in location else location
        for size in (2, 3):
            name = str(location[size - 1]) if len(location) >= size else ""
            if self.spec.locations.get(name) == location[:size]:
                rest = location[size:]
                path = [str(b) for a, b in pairwise(rest) if a == "properties"]
                return name, tuple(path or map(str, rest[-1:]))
        return "", tuple(map(str, location[-3:]))

    def _fall_back(self, schema: Schema, reason: str) -> Shape:
        self.fallbacks[schema.location] = Problem(
            Place(self.spec.name, pointer=to_pointer(schema.location)),
            f"This value is free-form, because {reason}.",
            "Its data is kept. An overlay can give it a type.",
        )
        return ANYTHING


def is_of_type(value: Json, name: str) -> bool:
    """Whether a value is of a JSON Schema type. `1.0` is an integer, and `1` is a number."""
    found = type_name(value)
    if found == "number" and name == "integer":
        return bool(value.is_integer())
    return found == name or (found, name) == ("integer", "number")


def _implied_types(schema: Schema) -> tuple[str, ...]:
    if schema.properties or schema.additional is not None:
        return ("object",)
    if schema.items:
        return ("array",)
    return tuple(dict.fromkeys(map(type_name, schema.enum or ())))


def _is_composed(schema: Schema) -> bool:
    return bool(schema.all_of or schema.one_of or schema.any_of)


def _nests(schema: Schema) -> bool:
    return any(each.properties for each in schema.walk())


def _option_label(schema: Schema, number: int) -> str:
    """A name for an inline alternative that holds when others are added before it."""
    if isinstance(title := schema.keywords.get("title"), str) and title.strip():
        return title
    for inner in schema.properties.values():
        if inner.enum and len(inner.enum) == 1 and isinstance(inner.enum[0], str):
            return inner.enum[0]
    return f"option{number}"


def _extends(variant: Record, base: Record) -> bool:
    return base.schema.properties.keys() <= variant.schema.properties.keys()


def _lend_members(base: Record, variant: Record) -> None:
    """A variant stands in for its base, so it holds the base's properties too.

    They are optional in the variant, which may also be used by itself. The base requires them.
    """
    for key in base.schema.properties:
        if key not in variant.schema.properties:
            lent = base.members[key]._replace(required_in=frozenset())
            variant.members[key] = variant.members.get(key, lent).widened_by(lent)


def _common_enum(enums: list[list[str]]) -> list[str]:
    is_common = len(enums) > 1 and all(set(each) == set(enums[0]) for each in enums)
    return enums[0] if is_common else []


def _within(location: Location, outer: Location) -> bool:
    return location[: len(outer)] == outer


def _size(shape: Shape) -> int:
    if isinstance(shape, ListOf | MapOf):
        return 1 + _size(shape.item if isinstance(shape, ListOf) else shape.value)
    members = members_of(shape)
    return sum(map(_size, members)) if len(members) > 1 else 1
