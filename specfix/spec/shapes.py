"""What a value of a schema looks like. Generated models and `check` both go by this reading."""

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
    """The shapes of the first items, and last of all that of the others."""
    is_untyped: bool = field(default=False, compare=False)
    """Whether the schema has no `type`, and so allows values that are no list too."""


@dataclass(frozen=True, slots=True)
class MapOf:
    """An object with any keys, whose values all have one shape."""

    value: "Shape"
    is_declared: bool = field(default=True, compare=False)
    """False for an object of which the schema says nothing."""
    is_partial: bool = False
    """Whether only the keys that match a pattern are bound to have such a value."""
    is_untyped: bool = field(default=False, compare=False)
    """Whether the schema has no `type`, and so allows values that are no object too."""


@dataclass(eq=False, slots=True)
class Recursion:
    """A named schema within its own lists or maps."""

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
    is_lent: bool = False
    """Whether it is that of a base for which this record stands in, and binds only there."""

    @property
    def required(self) -> bool:
        """Whether a model needs it. One class serves requests and replies, so both must."""
        return self.required_in == BOTH_WAYS

    def widened_by(self, other: "Member") -> "Member":
        """The same property, where it may also have the values of another."""
        shape = either(self.shape, other.shape)
        return self._replace(shape=shape, nullable=self.nullable or other.nullable)


@dataclass(eq=False, slots=True)
class Record:
    """An object with properties of its own. It becomes a class."""

    owner: str
    """The named schema that it is or is written in, or else the identity of an inline one."""
    path: tuple[str, ...]
    """The properties that lead to it from there."""
    schema: Schema
    members: dict[str, Member] = field(default_factory=dict)
    additional: "Shape | None" = None
    """The shape of other properties, if the schema invites them."""
    discriminator: str = ""
    variants: dict[str, "Record"] = field(default_factory=dict)
    """By the value of its discriminator, the records that are chosen in its place."""
    parents: list["Record"] = field(default_factory=list)
    """The records that it extends through `allOf`. It may stand where one of them is wanted."""
    chosen_by: dict[str, set[str]] = field(default_factory=dict)
    """By property, the values with which the discriminators of unions choose it."""
    unions: set[frozenset["Record"]] = field(default_factory=set)
    """The records of each union that has this one and others."""

    @property
    def name(self) -> str:
        """Its owner and its path, such as `Pet.collar`."""
        return ".".join((self.owner, *self.path))

    @property
    def is_untyped(self) -> bool:
        """Whether its schema has no `type`, and so allows values that are no object too."""
        return not self.schema.types

    def enum_of(self, key: str) -> tuple[Json, ...]:
        """The values that a property is limited to, if it is."""
        shapes = members_of(self.members[key].shape) if key in self.members else ()
        enums = [each.enum if isinstance(each, Scalar) else None for each in shapes if each != NULL]
        return tuple(value for enum in enums for value in enum or ()) if all(enums) else ()

    def neighbours(self) -> list["Record"]:
        """The records that it holds directly, or can turn out to be."""
        shapes = [member.shape for member in self.members.values()]
        shapes += [self.additional] if self.additional else []
        return [record for shape in shapes for record in records_in(shape)] + list(
            self.variants.values()
        )


Shape: TypeAlias = Scalar | ListOf | MapOf | Choice | Anything | Record | Recursion

ANYTHING = Anything()
NULL = Scalar("null")


def either(*shapes: Shape, mapping: tuple[Mapped, ...] = ()) -> Shape:
    """A flat choice, with each member once and null last."""
    members = dict.fromkeys(member for shape in shapes for member in members_of(shape))
    if not members or ANYTHING in members:
        return ANYTHING
    ordered = sorted(members, key=lambda member: member == NULL)
    if len(ordered) == 1:
        return ordered[0]
    mapping += tuple(entry for each in shapes if isinstance(each, Choice) for entry in each.mapping)
    return Choice(tuple(ordered), tuple(dict.fromkeys(mapping)))


def members_of(shape: Shape) -> tuple[Shape, ...]:
    """The alternatives of a choice, or else the shape alone."""
    return shape.members if isinstance(shape, Choice) else (shape,)


def records_in(shape: Shape) -> list[Record]:
    """The records that a shape names itself, not those within them."""
    match shape:
        case Record():
            return [shape]
        case ListOf(_, positions) if positions:
            return [record for each in positions for record in records_in(each)]
        case ListOf(inner) | MapOf(inner):
            return records_in(inner)
        case Choice(members):
            return [record for member in members for record in records_in(member)]
    return []


def is_of_type(value: Json, name: str) -> bool:
    """Whether a value is of a JSON Schema type. `1.0` is an integer, and `1` is a number."""
    found = type_name(value)
    if found == "number" and name == "integer":
        return bool(value.is_integer())
    return found == name or (found, name) == ("integer", "number")
