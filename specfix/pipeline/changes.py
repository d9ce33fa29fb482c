"""Changes as rows of a report, and which of them fail a run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from specfix.diff.change import NOWHERE, Change, Subject
from specfix.diff.rules import LEVELS, RULES, Level
from specfix.diff.usage import Reach
from specfix.errors import Notice, Problem
from specfix.project.config import Accepted

if TYPE_CHECKING:
    from specfix.diff.losses import Api
    from specfix.overlay import Action
    from specfix.uses.found import Use

_BUMPS = {"breaking": "major", "caution": "minor", "safe": "minor", "docs": "patch"}
OLDER_SERVERS = "If an older server leaves it out of a reply, the new client will crash."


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
    lost_with: Callable[[], Api | None] = lambda: None
    """For a removal, the part of the API that it went with. Worked out on demand."""
    uses: Sequence[Use] | None = None
    """Where programs and manifests meet it. None if nobody asked."""

    @property
    def counts(self) -> bool:
        """False if `--used-by` found no use of it."""
        return self.uses is None or bool(self.uses)

    @property
    def endangers_replies(self) -> bool:
        """Whether a reply must now have a property that an older server may leave out."""
        change = self.change
        is_demand = change.id == "property-became-required" and not change.case
        is_demand = is_demand or (change.id, change.case) == ("property-added", "required")
        return is_demand and self.reach().use in ("received", "both")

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
    """The rows, failing from `level` up unless accepted or known to be unused.

    It also gives a warning for each `accept` entry that matches nothing.
    """
    failing = LEVELS[LEVELS.index(level) :] if level else ()
    marked, used = [], set()
    for row in rows:
        entries = [entry for entry in accepted if _accepts(entry, row.change)]
        used.update(entries)
        reason = entries[-1].reason if entries else None
        is_failure = row.level in failing and row.counts and not entries
        marked.append(row._replace(accepted=reason, is_failure=is_failure))
    return marked, [_matches_nothing(entry) for entry in accepted if entry not in used]


def bump_for(rows: Iterable[ChangeRow]) -> str:
    """Which part of the client's version these changes raise, whether or not they are accepted."""
    highest = max((row.level for row in rows), key=LEVELS.index, default=None)
    return _BUMPS[highest] if highest else "none"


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
