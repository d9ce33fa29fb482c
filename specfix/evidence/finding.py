"""One way in which a payload and a spec disagree."""

from collections.abc import Iterable
from typing import NamedTuple

from specfix.document import ABSENT, Json, Location
from specfix.errors import Place
from specfix.evidence.samples import Sample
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

    @property
    def place(self) -> Place:
        """The line in the sample's file."""
        return self.sample.document.place((*self.sample.location, *self.location))

    @property
    def path(self) -> str:
        """The way to the value within the sample, such as `spec.rules[0].action`."""
        steps = (
            f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{step!r}]"
            for step in self.location
        )
        return "".join(steps).removeprefix(".")

    @property
    def schema(self) -> str | None:
        """The named schema that has the property, if there is one."""
        return self.record.owner if self.record else None

    @property
    def property_path(self) -> str | None:
        """From the named schema, through any inline objects."""
        return self.key and ".".join((*(self.record.path if self.record else ()), self.key))


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """The first of each set of equal findings, with their number."""
    first: dict[object, Finding] = {}
    times: dict[object, int] = {}
    for finding in findings:
        key = (finding.id, finding.record or finding.path, finding.key, finding.message)
        first.setdefault(key, finding)
        times[key] = times.get(key, 0) + 1
    return [finding._replace(times=times[key]) for key, finding in first.items()]
