"""What the `list` and `watch` of a resource return."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class Listing(list[T]):
    """The objects of every page. `watch` can go on from its `resource_version`."""

    def __init__(self, objects: Iterable[T] = (), resource_version: str = "") -> None:
        super().__init__(objects)
        self.resource_version = resource_version

    @property
    def items(self) -> list[T]:
        """The objects again, under the name that the client's own lists give them."""
        return self


class Event(tuple[str, T]):
    """One change, which unpacks as its type and its object."""

    __slots__ = ()

    @property
    def type(self) -> str:
        """ADDED, MODIFIED or DELETED."""
        return self[0]

    @property
    def object(self) -> T:
        """The object after the change, or as it last was before a delete."""
        return self[1]
