"""Shapes: the types of a spec's values, from which models are generated and payloads checked.

A shape is a schema with its references followed and its `allOf` merged. For example, an array of
`$ref: Pet` has the shape `ListOf(Record("Pet", ...))`. A record is an object that becomes a class.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from specfix.document import Json, type_name
from specfix.spec.model import Direction, Schema

BOTH_WAYS: frozenset[Direction] = frozenset({"request", "reply"})


@dataclass(frozen=True, slots=True)
class Scalar:
    """A single value that is neither a list nor an object."""

    type: str
    """string, integer, number, boolean or null."""
    format: str | None = None
    enum: tuple[Json, ...] | None = None


@dataclass(frozen=True, slots=True)
class ListOf:
    """A list. Each item has the shape `item`, unless its position says more."""

    item: "Shape"
    positions: tuple["Shape", ...] = ()
    """The shapes from `prefixItems`, followed by one shape for all further items."""
    is_untyped: bool = field(default=False, compare=False)
    """Whether the schema has no `type`, and so allows values other than lists too."""


@dataclass(frozen=True, slots=True)
class MapOf:
    """An object with any keys, whose values all have one shape."""

    value: "Shape"
    is_declared: bool = field(default=True, compare=False)
    """False for an object of which the schema says nothing."""
    is_partial: bool = False
    """Whether only the keys that match a pattern are bound to have such a value."""
    is_untyped: bool = field(default=False, compare=False)
    """Whether the schema has no `type`, and so allows values other than objects too."""


@dataclass(eq=False, slots=True)
class Recursion:
    """A reference to a named schema from within its own lists or maps."""

    name: str
    target: "Shape"


@dataclass(frozen=True, slots=True)
class Choice:
    """A value of one of several shapes. Make one with `either`."""

    members: tuple["Shape", ...]
    mapping: tuple["Mapped", ...] = ()
    """What its discriminators say, where the members' own enums do not. See `unions.py`."""


class Mapped(NamedTuple):
    """One entry of a discriminator: where `key` has `value`, the object is this record."""

    key: str
    value: str
    record: "Record"


@dataclass(frozen=True, slots=True)
class Anything:
    """Any JSON value."""


class Member(NamedTuple):
    """A property of a Record."""

    shape: "Shape"
    nullable: bool
    schema: Schema
    directions: frozenset[Direction]
    """Where it may appear: `readOnly` leaves only replies, and `writeOnly` only requests."""
    required_in: frozenset[Direction]
    is_copied_from_base: bool = False
    """Whether it was copied from a base: a record that has this member's record as a variant.

    Its rules hold only where the base is expected, and not where the variant is used by itself.
    """

    @property
    def required(self) -> bool:
        """Whether the model's field is required: only if both requests and replies require it."""
        return self.required_in == BOTH_WAYS

    def widened_by(self, other: "Member") -> "Member":
        """Returns this property, changed so that it also allows the values of another."""
        shape = either(self.shape, other.shape)
        return self._replace(shape=shape, nullable=self.nullable or other.nullable)


@dataclass(eq=False, slots=True)
class Record:
    """An object with properties of its own. It becomes a class."""

    owner: str
    """The name of its schema, or of the named schema around it.

    Within an operation it is an identity such as `POST /pets, request body`.
    """
    path: tuple[str, ...]
    """The properties that lead to it from there."""
    schema: Schema
    members: dict[str, Member] = field(default_factory=dict)
    additional: "Shape | None" = None
    """The shape of other properties, if the schema explicitly allows them."""
    discriminator: str = ""
    """The name of the property that chooses among its `variants`, if it has any."""
    variants: dict[str, "Record"] = field(default_factory=dict)
    """By the value of its discriminator, the records that are chosen in its place."""
    parents: list["Record"] = field(default_factory=list)
    """The records that it extends through `allOf`. It may stand where one of them is wanted."""
    chosen_by: dict[str, set[str]] = field(default_factory=dict)
    """By property, the values with which the discriminators of unions choose it."""
    unions: set[frozenset["Record"]] = field(default_factory=set)
    """For each union that has this record and others, all the records of that union."""

    @property
    def name(self) -> str:
        """Its owner and its path, such as `Pet.collar`."""
        return ".".join((self.owner, *self.path))

    @property
    def is_nested(self) -> bool:
        """Whether it is written inside its owner, as `Pet.collar` is, and is not the owner."""
        return bool(self.path)

    @property
    def is_untyped(self) -> bool:
        """Whether its schema has no `type`, and so allows values other than objects too."""
        return not self.schema.types

    def enum_of(self, key: str) -> tuple[Json, ...]:
        """Returns the values that a property is limited to, or none if it is not limited."""
        if key not in self.members:
            return ()

        values: list[Json] = []
        for shape in members_of(self.members[key].shape):
            if shape == NULL:
                continue
            if not isinstance(shape, Scalar) or not shape.enum:
                return ()
            values += shape.enum
        return tuple(values)

    def neighbours(self) -> list["Record"]:
        """Returns the records that it holds directly, or can turn out to be."""
        records = []
        for member in self.members.values():
            records += records_in(member.shape)
        if self.additional:
            records += records_in(self.additional)
        records += self.variants.values()
        return records


Shape: TypeAlias = Scalar | ListOf | MapOf | Choice | Anything | Record | Recursion

ANYTHING = Anything()
NULL = Scalar("null")


def either(*shapes: Shape, mapping: tuple[Mapped, ...] = ()) -> Shape:
    """Returns the union of some shapes: flat, with each member once, and with null last."""
    members: dict[Shape, None] = {}
    for shape in shapes:
        if isinstance(shape, Choice):
            members.update(dict.fromkeys(shape.members))
            mapping += shape.mapping
        else:
            members[shape] = None

    if not members or ANYTHING in members:
        return ANYTHING
    if len(members) == 1:
        return next(iter(members))
    if NULL in members:
        # This moves null to the end.
        del members[NULL]
        members[NULL] = None
    return Choice(tuple(members), tuple(dict.fromkeys(mapping)))


def non_null_members(shape: Shape) -> list[Shape]:
    """The alternatives of a shape other than null."""
    return [member for member in members_of(shape) if member != NULL]


def members_of(shape: Shape) -> tuple[Shape, ...]:
    """Returns the alternatives of a choice, or else the shape alone."""
    if isinstance(shape, Choice):
        return shape.members
    return (shape,)


def allows_null(shape: Shape) -> bool:
    """Whether null is a value of a shape."""
    # Only the last member of a choice can be null, since `either` puts it there.
    return shape is ANYTHING or members_of(shape)[-1] == NULL


def records_among(shape: Shape) -> list[Record]:
    """Returns the records that a value of this shape can be itself, and not those in its lists."""
    return [member for member in members_of(shape) if isinstance(member, Record)]


def records_in(shape: Shape) -> list[Record]:
    """Returns the records in a shape's lists, maps and choices, but not those inside records."""
    if isinstance(shape, Record):
        return [shape]
    if isinstance(shape, ListOf):
        inner_shapes = shape.positions or (shape.item,)
    elif isinstance(shape, MapOf):
        inner_shapes = (shape.value,)
    elif isinstance(shape, Choice):
        inner_shapes = shape.members
    else:
        return []

    records = []
    for inner_shape in inner_shapes:
        records += records_in(inner_shape)
    return records


def is_of_type(value: Json, name: str) -> bool:
    """Whether a value is of a JSON Schema type. `1.0` is an integer, and `1` is a number."""
    actual = type_name(value)
    if actual == "number" and name == "integer":
        return bool(value.is_integer())
    if actual == "integer" and name == "number":
        return True
    return actual == name
