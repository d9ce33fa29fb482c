"""Changes as rows of a report, and which of them fail a run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from specfix.diff.change import NOWHERE, Change, Subject
from specfix.diff.rules import LEVELS, RULES, Level
from specfix.diff.usage import Reach
from specfix.errors import Notice, Problem
from specfix.project.config import Accepted

if TYPE_CHECKING:
    from specfix.overlay import Action


class ChangeRow(NamedTuple):
    """A change with its level, its Python names and its cause."""

    change: Change
    level: Level
    reach: Callable[[], Reach]
    """Worked out on demand, since that takes reading every operation."""
    old_python: str | None = None
    """The class or attribute before the change, such as `Pet.tag`."""
    new_python: str | None = None
    action: Action | None = None
    accepted: str | None = None
    """The reason that the config gives."""
    is_failure: bool = False

    @property
    def python(self) -> str | None:
        """The name to show: today's, or for something that is gone, its last."""
        return self.new_python or self.old_python


def package_change(detail: str) -> ChangeRow:
    """A row about the package as a whole, such as its move to another folder."""
    change = Change("target-changed", Subject(part="the package"), NOWHERE, detail)
    return ChangeRow(change, RULES[change.id, ""].level, lambda: Reach(None, 0))


def apply_threshold(
    rows: Sequence[ChangeRow], level: Level | None, accepted: Sequence[Accepted] = ()
) -> tuple[list[ChangeRow], list[Notice]]:
    """The rows, failing from `level` up unless accepted.

    It also gives a warning for each `accept` entry that matches nothing.
    """
    failing = LEVELS[LEVELS.index(level) :] if level else ()
    marked, used = [], set()
    for row in rows:
        entries = [entry for entry in accepted if _accepts(entry, row.change)]
        used.update(entries)
        reason = entries[-1].reason if entries else None
        marked.append(
            row._replace(accepted=reason, is_failure=row.level in failing and not entries)
        )
    return marked, [_matches_nothing(entry) for entry in accepted if entry not in used]


def _accepts(entry: Accepted, change: Change) -> bool:
    subject = change.subject
    return (
        fnmatchcase(change.id, entry.id)
        and fnmatchcase(subject.schema or "", entry.schema)
        and fnmatchcase(".".join(subject.path), entry.property)
        and all(fnmatchcase(label, entry.operation) for label in subject.operations or [""])
    )


def _matches_nothing(entry: Accepted) -> Notice:
    message = f"The accepted change {entry.id} ({entry.reason}) matches nothing here."
    return Problem(entry.place, message, "Delete it once it is past.").as_warning("accept-unused")
