"""One way in which a payload and a spec disagree."""

from collections.abc import Iterable
from typing import NamedTuple

from specfix.check.samples import Sample
from specfix.document import ABSENT, Json, Location, to_pointer
from specfix.errors import Place
from specfix.spec.shapes import Record

UNREADABLE = ("required-missing", "wrong-type")
"""The ids of the findings for which a generated model refuses a value. It tolerates the rest."""


class Finding(NamedTuple):
    """A fault in a sample, and the property of the spec that it concerns."""

    id: str
    sample: Sample
    location: Location
    """The path of the faulty value within the sample. Empty for the sample as a whole."""
    message: str
    record: Record | None = None
    """The object schema that has, or lacks, the property `key`."""
    key: str | None = None
    within: tuple[str, ...] = ()
    """The steps from the property's schema to the value's, each "items" or "additional"."""
    value: Json = ABSENT
    is_typo: bool = False
    times: int = 1
    """How many findings it stands for, after `grouped`."""
    site: Location = ()
    """Where the spec declares the value's schema. For a missing or unknown key, the object's."""
    origin: Location = ()
    """Where the failing keyword's schema is. It differs from `site` if that is a `$ref`."""
    keyword: str = ""
    """The JSON Schema keyword that strict validation found broken, such as "maxLength"."""
    subject: tuple[str, ...] = ()
    """The schema's name and the properties from there, where `record` does not give them."""
    shown: Location | None = None
    """The location without the keys that may be personal data."""
    operations: tuple[str, ...] = ()
    """The labels of the operations in which it was seen, after `grouped`."""
    is_data: bool = False
    """For a value that an enum lacks: whether it may be private, and so must not be shown."""

    @property
    def place(self) -> Place:
        """The line in the sample's file."""
        document = self.sample.document
        start = self.sample.location
        if not self.sample.about.is_private:
            return document.place((*start, *self.location))
        # Many tools write a whole recording on one line. Only a pointer helps there.
        # The last two characters are not searched, since they may be the line's own CRLF.
        is_one_line = document.text.find("\n", 0, -2) < 0
        if start and is_one_line:
            # The last step is "request" or "response", within the recording's entry.
            entry = start[:-1]
            return Place(document.name, 1, to_pointer(entry))
        return document.place(start)

    @property
    def path(self) -> str:
        """The path of the value within the sample, such as `spec.rules[0].action`."""
        steps = self.location if self.shown is None else self.shown
        path = ""
        for step in steps:
            if step == "*" or str(step).isidentifier():
                path += f".{step}"
            else:
                path += f"[{step!r}]"
        return path.removeprefix(".")

    @property
    def schema(self) -> str | None:
        """The named schema that has the property, if there is one."""
        if self.record:
            return self.record.owner
        if self.subject:
            return self.subject[0]
        return None

    @property
    def property_path(self) -> str | None:
        """The path of the property from the named schema, through any inline objects."""
        if self.subject:
            return ".".join(self.subject[1:]) or None
        if self.key and self.record:
            return ".".join((*self.record.path, self.key))
        return self.key


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """Merge the findings of each fault into one, with `times` and `operations` filled in."""
    faults: dict[object, list[Finding]] = {}
    for finding in findings:
        where = finding.subject or finding.record or finding.path
        faults.setdefault((finding.id, where, finding.key, finding.message), []).append(finding)
    return [_merged(alike) for alike in faults.values()]


def _merged(alike: list[Finding]) -> Finding:
    labels = dict.fromkeys(finding.sample.about.operation for finding in alike)
    labels.pop("", None)
    return alike[0]._replace(times=len(alike), operations=tuple(labels))
