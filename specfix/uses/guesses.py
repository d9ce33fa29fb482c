"""Guesses at the value of an expression in a user's program.

An expression has a list of guesses, since a name can be assigned several values. The list holds
`UNKNOWN` if the value may be anything. It is empty if the value cannot be a part of the API, as
for the constant `3`. "The package" is the one that specfix generates.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from specfix.codegen.plan import PlannedClass
from specfix.spec.shapes import Anything, ListOf, MapOf, Record, Recursion, Shape, members_of


class Imported(NamedTuple):
    """A module, or something from a module that is no class of the package."""

    dotted_name: str
    is_called: bool = False
    """Whether this is the result of calling that name, such as an SDK's client."""


class ModelClass(NamedTuple):
    """A class of the package."""

    planned: PlannedClass
    is_certain: bool
    """False if only the name matches, and it may be a class of some other package."""


class Instance(NamedTuple):
    """A model, or another value of the API."""

    shape: Shape
    is_certain: bool = True


class OwnFunction(NamedTuple):
    """A function that the program defines."""

    results: tuple["Guess", ...]
    """The guesses for what it returns, taken from its annotation."""


class Unknown:
    """A value of which nothing is known, so that it may be any model."""


UNKNOWN = Unknown()

Guess: TypeAlias = Imported | ModelClass | Instance | OwnFunction | Unknown


def known_among(guesses: Iterable[Guess]) -> list[Guess]:
    """The guesses other than `UNKNOWN`."""
    return [guess for guess in guesses if guess is not UNKNOWN]


def instances_of(shapes: Iterable[Shape], is_certain: bool) -> list[Guess]:
    """A guess for each alternative of some shapes."""
    alternatives: list[Shape] = []
    for shape in shapes:
        for member in members_of(shape):
            if isinstance(member, Recursion):
                alternatives += members_of(member.target)
            else:
                alternatives.append(member)

    guesses: list[Guess] = []
    for alternative in alternatives:
        if isinstance(alternative, Anything):
            guesses.append(UNKNOWN)
        else:
            guesses.append(Instance(alternative, is_certain))
    return guesses


def items_of(guesses: Iterable[Guess]) -> list[Guess]:
    """The guesses for the items of a list, or for the values of a map."""
    items: list[Guess] = []
    for guess in guesses:
        match guess:
            case Instance(ListOf() as shape, is_certain):
                items += instances_of([shape.item], is_certain)
            case Instance(MapOf() as shape, is_certain):
                items += instances_of([shape.value], is_certain)
            case _:
                items.append(UNKNOWN)
    return items


def lists_of(guesses: Iterable[Guess]) -> list[Guess]:
    """The guesses for a list whose items are `guesses`."""
    lists: list[Guess] = []
    for guess in guesses:
        if isinstance(guess, Instance):
            lists.append(Instance(ListOf(guess.shape), guess.is_certain))
        else:
            lists.append(UNKNOWN)
    return lists


def results_of(functions: Iterable[Guess]) -> list[Guess]:
    """The guesses for the result of calling a class or a function."""
    results: list[Guess] = []
    for function in functions:
        if isinstance(function, ModelClass):
            results += instances_of([function.planned.shape], function.is_certain)
        elif isinstance(function, OwnFunction):
            results += function.results
        elif isinstance(function, Imported):
            results.append(Imported(function.dotted_name, is_called=True))
        else:
            results.append(UNKNOWN)
    return results


def classes_among(guesses: Iterable[Guess]) -> list[ModelClass]:
    """The guesses that are classes of the package."""
    return [guess for guess in guesses if isinstance(guess, ModelClass)]


def is_model(guess: Guess) -> bool:
    """Whether a guess is an object with properties of its own."""
    return isinstance(guess, Instance) and isinstance(guess.shape, Record)


def is_module(guess: Guess) -> bool:
    """Whether a guess may be a module, whose attributes are further imported names."""
    return isinstance(guess, Imported) and not guess.is_called
