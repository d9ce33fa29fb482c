"""From a comparison's rows to a verdict: which are used, which fail, and the version to release."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.diff.rules import LEVELS, Level
from specfix.errors import Notice, SpecfixError
from specfix.pipeline.changes import Bump, ChangeRow, apply_threshold, bump_for
from specfix.pipeline.comparison import Comparison


class Gate(NamedTuple):
    """Which changes fail a run, as `--fail-on` and `--used-by` say."""

    level: Level | None = None
    """The lowest level that fails. If it is None, no change does."""
    used_by: Sequence[Path] = ()

    @classmethod
    def of(cls, fail_on: str, used_by: Sequence[Path] | None) -> "Gate":
        """Return the gate for the values of the two options."""
        if fail_on == "never":
            return cls(None, used_by or ())
        for level in LEVELS:
            if level == fail_on:
                return cls(level, used_by or ())
        next_step = f"Choose from {', '.join(LEVELS)} and never."
        raise SpecfixError.at("--fail-on", f"There is no level {fail_on!r}.", next_step)


class Verdict(NamedTuple):
    """Some changes with their failures marked, and what else there is to report of them."""

    changes: list[ChangeRow]
    bump: Bump
    notices: list[Notice]
    remarks: list[str]


def judge(rows: Sequence[ChangeRow], comparison: Comparison, gate: Gate) -> Verdict:
    """Judge some rows of a comparison. Raise if what `--used-by` names cannot be read."""
    notices: list[Notice] = []
    remarks = []
    if gate.used_by:
        # The readers of programs take about 20 ms to import, and few runs need them.
        from specfix.pipeline.used_by import with_uses

        rows, notices, remark = with_uses(rows, comparison.old, gate.used_by)
        remarks.append(remark)

    changes, warnings = apply_threshold(rows, gate.level, comparison.new.package.accepted)
    return Verdict(changes, bump_for(rows), notices + warnings, remarks)
