"""One difference between two specs."""

from typing import Literal, NamedTuple, TypeAlias

from specfix.document import ABSENT, Json, Location

Direction: TypeAlias = Literal["sent", "received"]
"""Which way a value travels, as the client sees it."""


def inline_schema_name(label: str, part: str) -> str:
    """The name of a schema that is written within an operation: "POST /pets, request body"."""
    return f"{label}, {part}"


class Subject(NamedTuple):
    """What a change is about: a named schema, a part of some operations, or a part of the spec."""

    schema: str | None = None
    path: tuple[str, ...] = ()
    """The properties that lead from the schema, or from the part, to what changed."""
    operations: tuple[str, ...] = ()
    """The labels of the operations, such as "POST /pets"."""
    part: str = ""
    """Such as "query limit" or "response 200"."""
    direction: Direction | None = None
    """Set if the client only sends it, or only receives it."""
    anchor: Location = ()
    """The schema or property of the new spec whose documentation should mention the change."""

    @property
    def owners(self) -> list[str]:
        """The schemas that contain the subject: ["Pet"], or ["POST /pets, request body"]."""
        if self.schema is not None:
            return [self.schema]
        return [inline_schema_name(label, self.part) for label in self.operations]

    @property
    def parameter_name(self) -> str:
        """For a subject that is a parameter, its name: "limit" for the part "query limit"."""
        _place, _, name = self.part.partition(" ")
        return name

    def __str__(self) -> str:
        if self.schema is not None:
            return ".".join((self.schema, *self.path))
        words = []
        if len(self.operations) > 1:
            words.append(f"{self.operations[0]} and {len(self.operations) - 1} more")
        else:
            words += self.operations
        words += [self.part, ".".join(self.path)]
        return ", ".join(filter(None, words))


class Site(NamedTuple):
    """Where a change is written: the location of an object in each spec, and the keys in it."""

    old: Location
    new: Location
    keys: tuple[str | int, ...]
    item: Json = ABSENT
    """If the key holds a list, the item that was added or removed."""

    @classmethod
    def of_value(cls, location: Location) -> "Site":
        """The site of a value that was added or removed as a whole."""
        return cls(location[:-1], location[:-1], location[-1:])


NOWHERE = Site((), (), ())
"""The site of a change to the Python API that no key of the spec shows."""


class Change(NamedTuple):
    """One difference: its id, what it is about, where it is, and its wording.

    The table `rules.RULES` says how serious each id is.
    """

    id: str
    subject: Subject
    site: Site
    detail: str
    case: str = ""
    """A special case of the id with its own entry in `RULES`, such as "required" or "wider"."""
    matters_despite_same_values: bool = False
    """Whether it matters even if the valid values are the same, as when a class is replaced."""

    @property
    def location(self) -> Location:
        """Where to point a reader: into the old spec for a removal, and else into the new."""
        holder = self.site.old if self.id.endswith("-removed") else self.site.new
        return (*holder, *self.site.keys[:1])
