"""The way from a named schema to one that is written inside it. Classes are named after it."""

from itertools import pairwise
from typing import NamedTuple

from specfix.document import Location


class Trail(NamedTuple):
    """An owner, and the steps from there: properties, and the labels of alternatives."""

    owner: str
    path: tuple[str, ...] = ()

    def down(self, step: str) -> "Trail":
        """The trail to a property."""
        return Trail(self.owner, (*self.path, step))

    def or_step(self, step: str) -> "Trail":
        """The trail to a list's items or a map's values. Only at the start do they need a step."""
        return Trail(self.owner, self.path or (step,))

    def labelled(self, label: str) -> "Trail":
        """The trail to an alternative."""
        return self._replace(path=(*self.path, label)) if label else self


def properties_in(location: Location) -> tuple[str, ...]:
    """The properties that a location passes."""
    return tuple(str(key) for before, key in pairwise(location) if before == "properties")


def properties_along(rest: Location) -> tuple[str, ...]:
    """The same, or if there are none, the location's last key."""
    return properties_in(rest) or tuple(map(str, rest[-1:]))
