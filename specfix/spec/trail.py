"""The path from a named schema to one that is written inside it. Classes are named after it."""

from itertools import pairwise
from typing import NamedTuple

from specfix.document import Location


class Trail(NamedTuple):
    """Where an inline schema is written, such as `Trail("Pet", ("collar", "bell"))`."""

    owner: str
    """The name of the schema around it, or the identity of an operation's schema."""
    path: tuple[str, ...] = ()
    """The names of properties, and the labels of a union's alternatives, that lead there."""

    @property
    def is_nested(self) -> bool:
        """Whether it leads to a schema inside the owner, and not to the owner itself."""
        return bool(self.path)

    def down(self, step: str) -> "Trail":
        """Returns this trail with one more step."""
        return Trail(self.owner, (*self.path, step))

    def into_container(self, step: str) -> "Trail":
        """Returns the trail to a list's items or a map's values.

        The items of `Pet.toys` are just `Pet.toys`. Those of a named list `Pets` need a step,
        as in `Pets.item`, since the name `Pets` is taken.
        """
        if self.is_nested:
            return self
        return self.down(step)

    def labelled(self, label: str) -> "Trail":
        """Returns the trail to an alternative. An empty label adds no step."""
        if not label:
            return self
        return self.down(label)


def properties_in(location: Location) -> tuple[str, ...]:
    """Returns the names of the properties that a location passes through."""
    names = []
    for parent_key, key in pairwise(location):
        if parent_key == "properties":
            names.append(str(key))
    return tuple(names)


def trail_along(owner: str, relative_location: Location) -> Trail:
    """Returns the trail to a place within `owner`.

    Its steps are the properties on the way. If there are none, the last key is the only step.
    """
    path = properties_in(relative_location)
    if relative_location and not path:
        path = (str(relative_location[-1]),)
    return Trail(owner, path)
