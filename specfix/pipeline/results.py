"""What a command found, as rows that every report format draws on."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from specfix.errors import Place, Problem

if TYPE_CHECKING:
    from collections.abc import Callable

    from specfix.diff.change import Change
    from specfix.diff.rules import Level
    from specfix.diff.usage import Reach
    from specfix.overlay import Action, ActionResult, Outcome

Severity = Literal["error", "warning"]


class Notice(NamedTuple):
    severity: Severity
    id: str
    problem: Problem


class Proof(NamedTuple):
    file: str
    holds: bool
    message: str


@dataclass
class ActionRow:
    result: ActionResult
    proofs: list[Proof] = field(default_factory=list)
    edit: Literal["added", "changed", "removed"] | None = None
    """What a review finds was done to it."""
    previous: Outcome | None = None
    """Its outcome on the pinned upstream, or at a review's base."""
    upstream_changed: bool = False

    @property
    def has_new_outcome(self) -> bool:
        return self.previous not in (None, self.result.outcome)


@dataclass
class ChangeRow:
    change: Change
    level: Level
    reach: Callable[[], Reach]
    """Worked out on demand, since that takes reading every operation."""
    python: str | None = None
    action: Action | None = None
    accepted: str | None = None
    """The reason that the config gives."""


class FindingRow(NamedTuple):
    id: str
    place: Place
    path: str
    schema: str | None
    property: str | None
    message: str
    times: int = 1
    is_failure: bool = True


class Output(NamedTuple):
    """A generated package, and how the disk compared with it."""

    folder: str
    classes: int
    free_form: int
    differing: list[str]
    is_written: bool


@dataclass
class Result:
    """For one package, or for files named on the command line."""

    package: str | None = None
    title: str = ""
    actions: list[ActionRow] | None = None
    changes: list[ChangeRow] | None = None
    findings: list[FindingRow] | None = None
    output: Output | None = None
    notices: list[Notice] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    next_command: str = ""
    status: int = 0

    def fail(self, notice_id: str, problem: Problem) -> None:
        self.notices.append(Notice("error", notice_id, problem))
        self.status = max(self.status, 1)

    def warn(self, notice_id: str, problem: Problem) -> None:
        self.notices.append(Notice("warning", notice_id, problem))
