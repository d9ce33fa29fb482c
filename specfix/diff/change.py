"""One difference between two specs."""

from typing import NamedTuple

from specfix.document import ABSENT, Json, Location


class Subject(NamedTuple):
    """What a change is about: a schema's property, or a part of operations, or of the spec."""

    schema: str | None = None
    path: tuple[str, ...] = ()
    """The properties that lead to it."""
    operations: tuple[str, ...] = ()
    part: str = ""
    """Such as "query limit" or "response 200"."""
    is_sent: bool | None = None
    """Whether the client sends it, where an operation, `readOnly` or `writeOnly` settles that."""
    anchor: Location = ()
    """The schema or property of the new spec whose documentation should mention it."""

    @property
    def owners(self) -> list[str]:
        """The schema that it is within, or the identities of its operations' inline ones."""
        if self.schema is not None:
            return [self.schema]
        return [f"{label}, {self.part}" for label in self.operations]

    def __str__(self) -> str:
        if self.schema is not None:
            return ".".join((self.schema, *self.path))
        more = f" and {len(self.operations) - 1} more" if len(self.operations) > 1 else ""
        words = ("".join(self.operations[:1]) + more, self.part, ".".join(self.path))
        return ", ".join(filter(None, words))


class Site(NamedTuple):
    """Where a change is written: keys of an object in each document."""

    old: Location
    new: Location
    keys: tuple[str | int, ...]
    item: Json = ABSENT
    """If the key holds a list, the item that came or went."""


NOWHERE = Site((), (), ())
"""For a change to the Python API that no key of the spec shows."""


class Change(NamedTuple):
    """One difference: its id in `RULES`, what it is about, where it is, and its wording."""

    id: str
    subject: Subject
    site: Site
    detail: str
    case: str = ""
    """What sets it apart from others of its id, where that changes the level."""
    is_beyond_proof: bool = False
    """Whether it holds even if the same values are valid, as with another class or an extension."""

    @property
    def location(self) -> Location:
        """Where to point a reader: into the old spec for a removal, and else into the new."""
        holder = self.site.old if self.id.endswith("-removed") else self.site.new
        return (*holder, *self.site.keys[:1])
