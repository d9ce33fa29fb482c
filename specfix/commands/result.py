"""What a command found, as rows that every report format draws on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from specfix.errors import Notice, Place, has_errors
from specfix.pipeline.actions import ActionRow
from specfix.pipeline.changes import Bump, ChangeRow

if TYPE_CHECKING:
    from specfix.check.finding import Finding


class FindingRow(NamedTuple):
    """Something that is wrong with a payload or an overlay, or that a server revealed."""

    id: str
    place: Place
    path: str
    schema: str | None
    property: str | None
    message: str
    times: int = 1
    is_failure: bool = True
    operations: tuple[str, ...] = ()

    @classmethod
    def of(cls, finding: Finding, is_failure: bool = True) -> FindingRow:
        """Return the row for a fault in a sample."""
        return cls(
            id=finding.id,
            place=finding.place,
            path=finding.path,
            schema=finding.schema,
            property=finding.property_path,
            message=finding.message,
            times=finding.times,
            is_failure=is_failure,
            operations=finding.operations,
        )


class Output(NamedTuple):
    """A generated package, and how the disk compared with it."""

    folder: str
    classes: int
    free_form: int
    """The number of values that could not be typed."""
    differing: list[str]
    """The names of the files in which the disk differed."""
    is_written: bool
    is_in_place: bool
    """Whether the package corrects an installed SDK. `classes` then counts the corrected ones."""
    methods: int | None = None
    """This is None for a package without a client."""


@dataclass(frozen=True)
class Result:
    """What a command found in one package, or in the files that it was given.

    A list is None where the command has no such section.
    """

    package: str | None = None
    title: str = ""
    actions: Sequence[ActionRow] | None = None
    changes: Sequence[ChangeRow] | None = None
    findings: Sequence[FindingRow] | None = None
    output: Output | None = None
    notices: Sequence[Notice] = ()
    remarks: Sequence[str] = ()
    next_command: str = ""
    bump: Bump | None = None
    """The version bump that the changes call for. It is None unless the command compares."""
    is_inconclusive: bool = False
    """Whether the command ran but reached no verdict, as when no probe gets a clear answer."""

    @property
    def status(self) -> int:
        """The exit status: 0 if all is well, 1 if something was found, 2 if inconclusive."""
        if self.is_inconclusive:
            return 2
        if has_errors(self.notices):
            return 1
        for rows in (self.actions, self.changes, self.findings):
            if rows and any(row.is_failure for row in rows):
                return 1
        return 0


def exit_status(results: Sequence[Result]) -> int:
    """Return the status of a whole run, which is the worst of its results'."""
    return max(result.status for result in results)
