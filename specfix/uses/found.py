"""The uses of classes, properties and operations that have been found."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from specfix.codegen.plan import place_of
from specfix.spec.shapes import Record

Spot: TypeAlias = tuple[str, tuple[str, ...]]
"""A schema, or an operation's inline one, and the properties that lead from there."""


class Use(NamedTuple):
    """A line that uses something."""

    file: str
    line: int
    is_certain: bool = True

    def possibly(self) -> "Use":
        """The same line, where specfix cannot tell whether it is affected."""
        return self._replace(is_certain=False)


class Given(NamedTuple):
    """An object that is built, or an operation that is called."""

    use: Use
    keys: Collection[str]
    """The properties or arguments that it plainly gets."""
    is_whole: bool
    """Whether those are all."""


@dataclass
class Found:
    """All that some files use."""

    classes: defaultdict[Spot, list[Use]] = field(default_factory=lambda: defaultdict(list))
    built: defaultdict[Spot, list[Given]] = field(default_factory=lambda: defaultdict(list))
    properties: defaultdict[Spot, list[Use]] = field(default_factory=lambda: defaultdict(list))
    calls: defaultdict[str, list[Given]] = field(default_factory=lambda: defaultdict(list))
    """By the operation's label."""
    loaded: defaultdict[Spot, list[Use]] = field(default_factory=lambda: defaultdict(list))
    """Classes that read data which specfix cannot see."""
    strays: defaultdict[str, list[Use]] = field(default_factory=lambda: defaultdict(list))
    """By their names, the attributes of objects whose class is unknown."""

    def add_object(self, record: Record, given: Given) -> None:
        """An object of a record is built."""
        for spot in _spots_of(record):
            self.built[spot].append(given)
        self.classes[place_of(record)].append(given.use)

    def add_property(self, record: Record, key: str, use: Use) -> None:
        """A property is read or set."""
        for owner, path in _spots_of(record):
            self.properties[owner, (*path, key)].append(use)


def _spots_of(record: Record) -> list[Spot]:
    """A record's own, and its ancestors': a change to those is told only of them."""
    records = [record]
    for each in records:
        records += (parent for parent in each.parents if parent not in records)
    return list(map(place_of, records))
