"""Changes as rows of a report, and which of them fail a run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from specfix.diff.change import NOWHERE, Change, Subject
from specfix.diff.rules import LEVELS, RULES, Level
from specfix.diff.usage import Reach
from specfix.errors import Notice, Problem
from specfix.project.config import Accepted

if TYPE_CHECKING:
    from specfix.diff.losses import Api
    from specfix.overlay import Action
    from specfix.uses.found import Use

Bump: TypeAlias = Literal["none", "patch", "minor", "major"]
"""The part of a client's version that has to rise."""

BUMPS: tuple[Bump, ...] = ("none", "patch", "minor", "major")
OLDER_SERVERS = "If an older server leaves it out of a reply, the new client will crash."
"""What reports say of a change that `endangers_replies`."""

_BUMP_BY_LEVEL: dict[Level, Bump] = {
    "docs": "patch",
    "safe": "minor",
    "caution": "minor",
    "breaking": "major",
}
_NEW_REQUIREMENTS = (("property-became-required", ""), ("property-added", "required"))
"""The (`id`, `case`) of each `Change` that requires a property which could be missing before."""


class ChangeRow(NamedTuple):
    """A change with its level, its Python names and its cause."""

    change: Change
    level: Level
    reach: Callable[[], Reach]
    """Returns how many operations use the subject, and whether they send or receive it.

    It is a function because finding that out takes reading every operation.
    """
    old_python: str | None = None
    """The class or attribute before the change, such as `Pet.tag`."""
    new_python: str | None = None
    action: Action | None = None
    accepted: str | None = None
    """The reason that the config gives for accepting it."""
    is_failure: bool = False
    lost_with: Callable[[], Api | None] = lambda: None
    """For a removal, returns the larger part of the API that was removed with it, if any."""
    uses: Sequence[Use] | None = None
    """The lines of programs and manifests that it affects. It is None without `--used-by`."""

    @property
    def is_relevant(self) -> bool:
        """Whether the change can fail a run. It cannot if `--used-by` found no use of it."""
        return self.uses is None or len(self.uses) > 0

    @property
    def endangers_replies(self) -> bool:
        """Whether a reply must now have a property that an older server may leave out."""
        if (self.change.id, self.change.case) not in _NEW_REQUIREMENTS:
            return False
        return self.reach().use in ("received", "both")

    @property
    def python(self) -> str | None:
        """The Python name to show: the new name, or the old name of something that was removed."""
        return self.new_python or self.old_python


def target_change(detail: str) -> Change:
    """Return a change to the package as a whole, such as its move to another folder.

    "Target" here means what is generated, and not an action's target.
    """
    return Change("target-changed", Subject(part="the package"), NOWHERE, detail)


def package_change(detail: str) -> ChangeRow:
    """Return the row for a change to the package as a whole."""
    change = target_change(detail)
    return ChangeRow(
        change, RULES[change.id, change.case].level, lambda: Reach(use=None, operations=0)
    )


def apply_threshold(
    rows: Sequence[ChangeRow], fail_on: Level | None, accepted: Sequence[Accepted] = ()
) -> tuple[list[ChangeRow], list[Notice]]:
    """Mark the rows at the level `fail_on` or above as failures, unless accepted or unused.

    Return the rows, and a warning for each `accept` entry that matches none of them.
    """
    failing_levels = LEVELS[LEVELS.index(fail_on) :] if fail_on else ()
    marked = []
    matched_entries = set()
    for row in rows:
        entries = [entry for entry in accepted if _accepts(entry, row.change)]
        matched_entries.update(entries)
        if entries:
            row = row._replace(accepted=entries[-1].reason)
        elif row.level in failing_levels and row.is_relevant:
            row = row._replace(is_failure=True)
        marked.append(row)

    warnings = []
    for entry in accepted:
        if entry not in matched_entries:
            message = f"The accepted change {entry.id} ({entry.reason}) matches nothing here."
            problem = Problem(entry.place, message, "Delete it once it is past.")
            warnings.append(problem.as_warning("accept-unused"))
    return marked, warnings


def bump_for(rows: Iterable[ChangeRow]) -> Bump:
    """Return the part of the client's version that these changes raise, accepted or not."""
    bumps = {_BUMP_BY_LEVEL[row.level] for row in rows}
    return max(bumps, key=BUMPS.index, default="none")


def _accepts(entry: Accepted, change: Change) -> bool:
    subject = change.subject
    # A subject without operations is matched as "", which `*` accepts and a name does not.
    labels = subject.operations or ("",)
    return (
        fnmatchcase(change.id, entry.id)
        and fnmatchcase(subject.schema or "", entry.schema)
        and fnmatchcase(".".join(subject.path), entry.property)
        and all(fnmatchcase(label, entry.operation) for label in labels)
    )
