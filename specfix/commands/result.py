"""What a command found, as rows that every report format draws on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from specfix.errors import Notice, Place, Problem, counted, first_few, has_errors
from specfix.files import display

if TYPE_CHECKING:
    from specfix.check.finding import Finding
    from specfix.pipeline.actions import ActionRow
    from specfix.pipeline.changes import ChangeRow
    from specfix.pipeline.generation import Generation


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
        """The row for a fault in a sample."""
        where = finding.place, finding.path, finding.schema, finding.property_path
        return cls(
            finding.id, *where, finding.message, finding.times, is_failure, finding.operations
        )


class Output(NamedTuple):
    """A generated package, and how the disk compared with it."""

    folder: str
    classes: int
    free_form: int
    differing: list[str]
    is_written: bool
    is_in_place: bool
    """If so, `classes` counts those of an SDK that the package corrects."""
    methods: int | None = None
    """None without `api`."""

    @classmethod
    def of(cls, generation: Generation, differing: list[str], is_written: bool) -> Output:
        """The summary of a generation, given the files in which the disk differed from it."""
        build = generation.build
        classes = len(build.plan.classes)
        if build.in_place:
            classes = len({each.schema for each in build.in_place.corrections})
        counts = classes, len(build.plan.fallbacks)
        methods = len(build.plan.methods) if build.plan.has_api else None
        folder, is_in_place = display(build.package.out), bool(build.in_place)
        return cls(folder, *counts, differing, is_written, is_in_place, methods)


@dataclass(frozen=True)
class Result:
    """For one package, or for files named on the command line. A list is None where the command
    has no such section.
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
    bump: str | None = None
    """major, minor, patch or none, for a command that compares."""
    is_inconclusive: bool = False
    """Whether the command ran, and could tell nothing."""

    @property
    def status(self) -> int:
        """The exit status: 0 if all is well, 1 if something was found, 2 if inconclusive."""
        if self.is_inconclusive:
            return 2
        lists = self.actions, self.changes, self.findings
        has_failing_row = any(row.is_failure for rows in lists for row in rows or ())
        return int(has_failing_row or has_errors(self.notices))


def staleness(generation: Generation, remedy: str) -> tuple[Output | None, list[Notice]]:
    """How the disk compares with a sound build, and an error that names `remedy` if it differs."""
    if not generation.is_sound:
        return None, []
    output = Output.of(generation, generation.stale_files(), is_written=False)
    if not (stale := output.differing):
        return output, []
    message = f"The output is stale in {counted(len(stale), 'file')}: {first_few(stale)}."
    return output, [Problem(Place(output.folder), message, f"Run `{remedy}`.").as_error("stale")]
