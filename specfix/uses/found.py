"""The uses of classes, properties and operations that have been found."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from specfix.codegen.plan import SchemaPath, schema_path_of
from specfix.spec.shapes import Record


class Use(NamedTuple):
    """A line that uses something."""

    file: str
    line: int
    is_certain: bool = True

    def possibly(self) -> "Use":
        """The same line, marked as only possibly affected."""
        return self._replace(is_certain=False)


class Call(NamedTuple):
    """A line that builds an object, or calls an operation."""

    use: Use
    keys: Collection[str] = ()
    """The properties or arguments that it passes by name."""
    may_have_other_keys: bool = True
    """Whether it may pass more than `keys`, as by position or with `**arguments`."""


class Found:
    """Every use that has been found, indexed by what is used.

    A `SchemaPath` is a schema's name and the properties that lead on from there: `("Pet", ())` is
    the schema Pet, and `("Pet", ("name",))` is its property.
    """

    def __init__(self) -> None:
        self.classes: defaultdict[SchemaPath, list[Use]] = defaultdict(list)
        """Where a class is named, or an object of it is built."""
        self.constructions: defaultdict[SchemaPath, list[Call]] = defaultdict(list)
        """Where an object is built from keyword arguments, a dict or a manifest."""
        self.properties: defaultdict[SchemaPath, list[Use]] = defaultdict(list)
        self.calls: defaultdict[str, list[Call]] = defaultdict(list)
        """By the operation's label."""
        self.loads: defaultdict[SchemaPath, list[Use]] = defaultdict(list)
        """Where a class reads data that specfix cannot see, as in `Pet.from_wire(data)`."""
        self.unresolved: defaultdict[str, list[Use]] = defaultdict(list)
        """By their names, the attributes and keys of objects whose class is unknown."""

    def add_object(self, record: Record, call: Call) -> None:
        """Note that an object of a record is built."""
        for schema_path in _with_ancestors(record):
            self.constructions[schema_path].append(call)
        self.classes[schema_path_of(record)].append(call.use)

    def add_property(self, record: Record, key: str, use: Use) -> None:
        """Note that a property is read or set."""
        for owner, path in _with_ancestors(record):
            self.properties[owner, (*path, key)].append(use)


def _with_ancestors(record: Record) -> list[SchemaPath]:
    """The schema paths of a record and of all its ancestors.

    A change to an inherited property is reported only for the ancestor that declares it.
    """
    records = [record]
    for descendant in records:
        for parent in descendant.parents:
            if parent not in records:
                records.append(parent)
    return list(map(schema_path_of, records))
