"""What an expression in a program may be."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from specfix.codegen.plan import PlannedClass
from specfix.spec.shapes import Anything, ListOf, MapOf, Recursion, Shape, members_of


class Imported(NamedTuple):
    """A module, or something from one that is no class of the package, or an instance of that."""

    dotted: str


class Class(NamedTuple):
    """A class of the package."""

    planned: PlannedClass
    is_certain: bool


class Instance(NamedTuple):
    """A model, or another value of the API."""

    shape: Shape
    is_certain: bool = True


class Returning(NamedTuple):
    """A function of the program's own."""

    result: tuple["Guess", ...]


Guess: TypeAlias = Imported | Class | Instance | Returning | None
"""None stands for anything."""


def instances(shapes: Iterable[Shape], is_certain: bool) -> list[Guess]:
    """A guess for each alternative of some shapes."""
    return [
        None if isinstance(each, Anything) else Instance(each, is_certain)
        for shape in shapes
        for member in members_of(shape)
        for each in (members_of(member.target) if isinstance(member, Recursion) else [member])
    ]


def items_of(guesses: Iterable[Guess]) -> Iterator[Guess]:
    """What a loop over a value, or an index into it, gives."""
    for each in guesses:
        if isinstance(each, Instance) and isinstance(each.shape, ListOf | MapOf):
            inner = each.shape.item if isinstance(each.shape, ListOf) else each.shape.value
            yield from instances([inner], each.is_certain)
        else:
            yield None


def lists_of(guesses: Iterable[Guess]) -> list[Guess]:
    """A list of such values."""
    return [
        each._replace(shape=ListOf(each.shape)) if isinstance(each, Instance) else None
        for each in guesses
    ]
