"""The JSON report and its rows, which are also what the functions of `specfix.api` return.

Each field is a key of the report. Programs depend on them: fields are added, and never changed.
"""

from dataclasses import dataclass, field
from typing import Literal

from specfix.diff.rules import Level
from specfix.errors import Severity
from specfix.pipeline.actions import ActionEdit
from specfix.pipeline.changes import Bump

Outcome = Literal["applied", "redundant", "skipped", "broken"]

LEFT_OUT_IF = "left out if"
"""In a field's metadata: the value for which the JSON report has no such key."""


@dataclass(frozen=True, kw_only=True)
class _Row:
    package: str | None = field(metadata={LEFT_OUT_IF: None})
    """The package that the row belongs to, if it belongs to one."""


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What one file of evidence shows of its action."""

    file: str
    holds: bool
    """Whether it fails against upstream, and passes against the corrected spec."""
    message: str


@dataclass(frozen=True, kw_only=True)
class Action(_Row):
    """An action of an overlay, and its outcome."""

    overlay: str
    index: int
    """Its position among the overlay's actions, from 0."""
    target: str
    outcome: Outcome
    matches: int
    """The number of values that its target selected."""
    line: int | None
    description: str
    message: str | None
    """Why it is broken."""
    evidence: list[Evidence]
    edit: ActionEdit | None
    """In `review` and `update`, what was done to the action."""
    previous_outcome: Outcome | None
    """In `review`, `drift` and `update`, its outcome before."""
    upstream_changed: bool
    """In `drift`, whether upstream has changed what the action corrects."""


@dataclass(frozen=True, kw_only=True)
class Cause:
    """The action that made a change."""

    overlay: str
    index: int
    target: str


@dataclass(frozen=True, kw_only=True)
class Use:
    """A line of a program or a manifest that a change affects."""

    file: str
    line: int
    possible: bool
    """Whether specfix cannot tell for sure that it is affected."""


@dataclass(frozen=True, kw_only=True)
class Change(_Row):
    """A change to the spec, or to the Python API that is generated from it."""

    id: str
    level: Level
    schema: str | None
    property: str | None
    """The property's name, or within inline objects a dotted path, such as `owner.name`."""
    pointer: str
    """A JSON pointer into the old spec for a removal, and else into the new."""
    message: str
    action: Cause | None
    python: str | None
    """The class, attribute or method, such as `Pet.tag`."""
    use: Literal["sent", "received", "both"] | None
    """Whether the client sends what changed, receives it, or does both."""
    operations: int
    """The number of operations that it concerns."""
    labels: list[str]
    """For a change to operations, their labels, such as `GET /pets`."""
    accepted: str | None
    """The reason that the config gives for accepting it."""
    uses: list[Use] | None = field(metadata={LEFT_OUT_IF: None})
    """The lines of programs and manifests that it affects. It is None without `--used-by`."""


@dataclass(frozen=True, kw_only=True)
class Finding(_Row):
    """A fault in a payload or an overlay, or something that a server revealed."""

    id: str
    file: str
    line: int | None
    path: str
    """The way to the value within the payload, such as `spec.rules[0].action`."""
    schema: str | None
    property: str | None
    message: str
    count: int
    """The number of times that it was seen."""
    fails: bool
    """Whether it makes the command fail."""
    operation: str | None = field(metadata={LEFT_OUT_IF: None})
    """The first of `operations`."""
    operations: list[str] = field(metadata={LEFT_OUT_IF: []})
    """The labels of the operations in which it was seen."""


@dataclass(frozen=True, kw_only=True)
class Output(_Row):
    """A generated package, and how the disk compared with it."""

    folder: str
    classes: int
    """For an installed SDK, this counts the classes that are corrected."""
    free_form: int
    """The number of values that could not be typed."""
    files: list[str]
    """The files in which the disk differed."""
    stale: bool
    """Whether they still differ, because nothing was written."""


@dataclass(frozen=True, kw_only=True)
class Problem(_Row):
    """A warning, or an error that fails the run."""

    id: str
    severity: Severity
    file: str
    line: int | None
    pointer: str | None
    message: str


@dataclass(frozen=True, kw_only=True)
class Report:
    """What a command found. A list that its JSON report does not have is empty here."""

    ok: bool
    """Whether the command would exit 0. The JSON report leaves that to the exit status."""
    version: int
    """The version of the report's format."""
    bump: Bump | None
    """For a comparison, the part of the client's version that has to rise."""
    actions: list[Action]
    changes: list[Change]
    findings: list[Finding]
    outputs: list[Output]
    problems: list[Problem]
