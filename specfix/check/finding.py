"""One way in which a payload and a spec disagree."""

from collections.abc import Iterable
from typing import NamedTuple

from specfix.check.samples import Sample
from specfix.document import ABSENT, Json, Location, to_pointer
from specfix.errors import Place
from specfix.spec.shapes import Record

UNREADABLE = ("required-missing", "wrong-type")
"""Generated models refuse these, and keep what the other findings are about."""


class Finding(NamedTuple):
    """A fault in a sample, and the property of the spec that it concerns."""

    id: str
    sample: Sample
    location: Location
    message: str
    record: Record | None = None
    key: str | None = None
    within: tuple[str, ...] = ()
    """The way from the property's schema to the value's: "items" and "additional"."""
    value: Json = ABSENT
    is_typo: bool = False
    times: int = 1
    """How many findings it stands for, after `grouped`."""
    site: Location = ()
    """The schema that is written for the value. If a key is at fault, that of its object."""
    origin: Location = ()
    """The schema that has the keyword at fault."""
    keyword: str = ""
    subject: tuple[str, ...] = ()
    """The schema's name and the properties from there, where `record` does not give them."""
    shown: Location | None = None
    """The location without the keys that may be personal data."""
    operations: tuple[str, ...] = ()
    """The labels of those in which it was seen, after `grouped`."""
    is_data: bool = False
    """Whether a value that an enum lacks may be a secret or personal, and is never shown."""

    @property
    def place(self) -> Place:
        """The line in the sample's file."""
        document, at, _, about = self.sample
        if not about.is_private:
            return document.place((*at, *self.location))
        # Many tools write a whole recording on one line.
        is_one_line = at and document.text.find("\n", 0, -2) < 0
        return Place(document.name, 1, to_pointer(at[:-1])) if is_one_line else document.place(at)

    @property
    def path(self) -> str:
        """The way to the value within the sample, such as `spec.rules[0].action`."""
        steps = (
            f".{step}" if step == "*" or str(step).isidentifier() else f"[{step!r}]"
            for step in (self.location if self.shown is None else self.shown)
        )
        return "".join(steps).removeprefix(".")

    @property
    def schema(self) -> str | None:
        """The named schema that has the property, if there is one."""
        return self.record.owner if self.record else next(iter(self.subject), None)

    @property
    def property_path(self) -> str | None:
        """From the named schema, through any inline objects."""
        if self.subject:
            return ".".join(self.subject[1:]) or None
        return self.key and ".".join((*(self.record.path if self.record else ()), self.key))


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """The first finding of each fault, with their number and their operations."""
    faults: dict[object, list[Finding]] = {}
    for each in findings:
        where = each.subject or each.record or each.path
        faults.setdefault((each.id, where, each.key, each.message), []).append(each)
    return [_as_one(alike) for alike in faults.values()]


def _as_one(alike: list[Finding]) -> Finding:
    labels = dict.fromkeys(each.sample.about.operation for each in alike)
    return alike[0]._replace(times=len(alike), operations=tuple(filter(None, labels)))
