"""Follows the path of a client's error, such as `owner.tags.0`, to its position in a spec.

It walks shapes, the simplified schemas of `specfix.spec.shapes`. A record is the shape of an object
with named properties.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from specfix.codegen.lookup import Lookup
from specfix.spec import Schema
from specfix.spec.shapes import (
    ANYTHING,
    ListOf,
    MapOf,
    Record,
    Shape,
    non_null_members,
)
from specfix.spec.unions import with_variants

Container: TypeAlias = Literal["list", "map"]

_MAX_TRIES = 30_000
_TYPE_LABEL = re.compile(
    r"""
      .*\[.*                # a generic type, such as `list[str]`
    | str|int|float|bool|bytes|date|datetime|url|uuid
    | constrained-\w+       # a type with bounds, such as `constrained-int`
    """,
    re.VERBOSE,
)
_CONTAINER_LABEL = re.compile(r"(list|dict|nullable|(tagged-)?union)\[")


class CannotTell(Exception):
    """An error does not show what to correct. The text says why."""


class TriedMember(NamedTuple):
    """A member of a union that a client tried for a value. The server may have meant another."""

    path: tuple[str, ...]
    """The steps to the value."""
    name: str


class Position(NamedTuple):
    """Where in a spec a value belongs."""

    name: str
    """Such as `Pet.tag`, or just `Colour` for an enum class, or the name of a reply."""
    record: Record | None = None
    """The object that has the property `key`. None for an enum class or a reply."""
    key: str = ""
    containers: tuple[Container, ...] = ()
    """The lists and maps between the property and the value, the outermost first."""
    tried_member: TriedMember | None = None

    def inside(self, container: Container) -> "Position":
        """Return the position of an item of the list or map that is here."""
        return self._replace(containers=(*self.containers, container))


class _Branch(NamedTuple):
    """One reading of a step: the shape that it leads to, and that shape's position."""

    shape: Shape
    position: Position


def is_type_label(step: str) -> bool:
    """Whether a step of a path names a member of a union that is no model, such as `list[str]`."""
    return _TYPE_LABEL.fullmatch(step) is not None


def schema_at(position: Position, lookup: Lookup) -> Schema:
    """Return the schema at a position. The position may come from another version of the spec."""
    if position.record:
        record, _ = lookup.property(position.name)
        schema = record.members[position.key].schema
    else:
        schema = lookup.schema(position.name) or lookup.spec[position.name]

    for container in position.containers:
        target = lookup.spec.resolve(schema)
        for member in (target, *target.any_of, *target.one_of):
            inner = member.items if container == "list" else member.additional
            if isinstance(inner, Schema):
                schema = inner
                break
    return schema


class PathWalker:
    """Finds the positions that a path may lead to.

    A step is a property, an index or a map's key. pydantic also adds a step that labels the
    member of a union, so a path can have several readings. All the walks of one `PathWalker` share
    a limit on the steps that they try.
    """

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._tries = 0

    def positions(self, root: Shape, path: Sequence[str]) -> list[Position]:
        """Return each position that a path can mean. Raises CannotTell past the limit."""
        return self._walk(_Branch(root, Position("")), (), path)

    def _walk(self, here: _Branch, taken: tuple[str, ...], path: Sequence[str]) -> list[Position]:
        """Return where `path` leads from here. `taken` are the steps that led here."""
        if not path:
            return [here.position]
        if taken:
            # A first step is not counted, since a search may begin at every class of an SDK.
            self._count_try()

        step = path[0]
        rest = path[1:]
        members = non_null_members(with_variants(here.shape))
        # The first reading that leads anywhere wins. A step can have more than one: the tag
        # `text` may pick a member that has a property `text`.
        readings = [
            self._as_key(step, members, here.position),
            _as_model_label(step, members, here.position, taken, is_last=not rest),
            _as_type_label(step, here),
        ]
        for branches in readings:
            positions = []
            for branch in branches:
                positions += self._walk(branch, (*taken, step), rest)
            if positions:
                return positions
        return []

    def _count_try(self) -> None:
        # Each union on the way multiplies the readings of a path.
        if self._tries > _MAX_TRIES:
            raise CannotTell("The path to a field can be read in too many ways.")
        self._tries += 1

    def _as_key(self, step: str, members: list[Shape], position: Position) -> Iterator[_Branch]:
        """Yield where a step leads if it is a property, an index or a map's key."""
        looks_like_label = "[" in step
        records = _records_among(members)
        for record in records:
            if looks_like_label and step not in record.members:
                continue
            key = self._lookup.key_for(record, step)
            if key and not _is_inherited(record, key, records):
                name = f"{record.name}.{key}"
                inner = Position(name, record, key, tried_member=position.tried_member)
                yield _Branch(record.members[key].shape, inner)

        for member in members:
            if isinstance(member, ListOf) and step.isdecimal():
                yield _Branch(member.item, position.inside("list"))
            elif isinstance(member, MapOf) and member.value != ANYTHING and not looks_like_label:
                yield _Branch(member.value, position.inside("map"))


def _as_model_label(
    step: str, members: list[Shape], position: Position, taken: tuple[str, ...], is_last: bool
) -> Iterator[_Branch]:
    """Yield where a step leads if it names a model of a union, or is the tag that picked one."""
    records = _records_among(members)
    # A label such as `list[Pet]` or `nullable[union[...]]` names a container, not a model in it.
    names = [] if _CONTAINER_LABEL.match(step) else re.findall(r"\w+", step)
    # A tried member is noted only at the outermost union of several models, and only for an error
    # within the member. An error that ends at the label is about the union's value as a whole.
    is_outermost_union = len(records) > 1 and position.tried_member is None
    notes_member = is_outermost_union and not is_last

    for record in records:
        if record.name in names and notes_member:
            yield _Branch(record, position._replace(tried_member=TriedMember(taken, record.name)))
        elif record.name in names or _has_tag(record, step):
            yield _Branch(record, position)


def _as_type_label(step: str, here: _Branch) -> Iterator[_Branch]:
    """Yield the same branch if the step is a label such as `list[str]`, which leads no deeper."""
    if is_type_label(step):
        yield here


def _records_among(shapes: list[Shape]) -> list[Record]:
    return [shape for shape in shapes if isinstance(shape, Record)]


def _is_inherited(record: Record, key: str, candidates: list[Record]) -> bool:
    """Whether a record is a subtype of a candidate that has the property too."""
    return any(
        record in parent.variants.values() and key in parent.members for parent in candidates
    )


def _has_tag(record: Record, tag: str) -> bool:
    """Whether a record has a property whose only allowed value is `tag`."""
    return any(record.enum_of(key) == (tag,) for key in record.members)
