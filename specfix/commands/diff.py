"""The diff command: two specs compared, or each package's upstream with its corrected spec."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from specfix.commands.choosing import compared_package, configured_packages
from specfix.commands.result import Result
from specfix.diff.rules import IDS
from specfix.errors import SpecfixError, did_you_mean, first_few
from specfix.pipeline.actions import action_rows
from specfix.pipeline.comparison import Comparison
from specfix.pipeline.judging import Gate, judge
from specfix.pipeline.load import load
from specfix.project.pinning import pin_imported
from specfix.sources.context import Context


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `specfix diff`."""

    old: str | None
    new: str | None
    fail_on: str
    used_by: Sequence[Path]
    only: Sequence[str]
    package: str | None
    config: Path | None


class Compared(NamedTuple):
    """The comparisons that were made, and the result of each."""

    comparisons: list[Comparison]
    results: list[Result]


def diff(options: Options, context: Context) -> Compared:
    """Compare the two specs, or without any, show what each package's overlays do."""
    gate = Gate.of(options.fail_on, options.used_by)
    _refuse_unknown_ids(options.only)
    comparisons = _comparisons(options, context)

    context.announce("Comparing")
    results = [_result(comparison, gate, options.only) for comparison in comparisons]
    return Compared(comparisons, results)


def _refuse_unknown_ids(only: Sequence[str]) -> None:
    for change_id in only:
        if change_id not in IDS:
            next_step = did_you_mean(change_id, IDS, "docs/changes.md lists them.")
            raise SpecfixError.at("--only", f"No change has the id {change_id!r}.", next_step)


def _comparisons(options: Options, context: Context) -> list[Comparison]:
    if options.old and options.new:
        old = compared_package(options.old, options.config, options.package)
        new = compared_package(options.new, options.config, options.package)
        return [Comparison(load(old, context), load(new, context))]
    if options.old or options.new:
        missing = "NEW" if options.old else "OLD"
        raise SpecfixError.at(missing, "One spec is not enough.", "Name two, or none.")

    comparisons = []
    for package in configured_packages(options.config, options.package):
        build = load(package, context)
        build.require_fitting_settings()
        comparisons.append(Comparison(build.uncorrected, build))
    return comparisons


def _result(comparison: Comparison, gate: Gate, only: Sequence[str]) -> Result:
    old = comparison.old
    new = comparison.new
    verdict = judge(comparison.changes, comparison, gate)
    changes = verdict.changes
    if only:
        changes = [row for row in changes if row.change.id in only]

    if new.package.is_configured:
        return Result(
            package=new.package.name,
            title="upstream to corrected",
            actions=action_rows(new.outcomes),
            changes=changes,
            notices=new.notices() + verdict.notices,
            remarks=verdict.remarks + pin_imported(new.package, new.upstream),
            bump=verdict.bump,
        )
    return Result(
        title=f"{old.spec.name} to {new.spec.name}",
        changes=changes,
        notices=old.notices() + new.notices() + verdict.notices,
        remarks=verdict.remarks + _uncounted_remarks(comparison),
        bump=verdict.bump,
    )


def _uncounted_remarks(comparison: Comparison) -> list[str]:
    """Return a remark on the attributes that get another class, although their data is the same.

    Outside a project there are no generated models, so these do not count as changes.
    """
    is_within_a_project = comparison.new.package.has_models
    if is_within_a_project or not comparison.retyped:
        return []
    subjects = first_few([str(change.subject) for change in comparison.retyped])
    return [f"Not counted outside a project: generated models get another class for {subjects}."]
