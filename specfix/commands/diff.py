"""Two specs compared, or a package's upstream with its corrected spec."""

from collections.abc import Sequence
from pathlib import Path

from specfix.commands.result import Result
from specfix.diff.as_overlay import actions_between, actions_for
from specfix.diff.rules import IDS
from specfix.document import Json, same
from specfix.errors import SpecfixError, did_you_mean, first_few
from specfix.pipeline.actions import ActionRow
from specfix.pipeline.changes import ChangeRow
from specfix.pipeline.comparison import Comparison
from specfix.pipeline.judging import Gate, judge
from specfix.pipeline.load import load
from specfix.project.config import Package
from specfix.project.pinning import pin_imported
from specfix.sources.context import Context
from specfix.spec import Spec
from specfix.spec.dialects import CRD


def refuse_unknown_ids(only: Sequence[str]) -> None:
    """Raises for a value of --only that would match nothing."""
    for change_id in only:
        if change_id not in IDS:
            next_step = did_you_mean(change_id, IDS, "docs/changes.md lists them.")
            raise SpecfixError.at("--only", f"No change has the id {change_id!r}.", next_step)


def of_specs(old: Package, new: Package, context: Context) -> Comparison:
    """Two specs from the command line."""
    return Comparison(load(old, context), load(new, context))


def of_package(package: Package, context: Context) -> Comparison:
    """What a package's overlays do."""
    build = load(package, context)
    build.require_fitting_settings()
    return Comparison(build.uncorrected, build)


def diff(comparison: Comparison, gate: Gate, only: Sequence[str]) -> Result:
    """The report of a comparison, with just the changes whose ids are in `only`, if any are."""
    old, new = comparison.old, comparison.new
    judged, bump, notices, remarks = judge(comparison.changes, old, new, gate)
    changes, notices = _chosen(judged, only), [*new.notices(), *notices]
    if new.package.is_configured:
        name, title = new.package.name, "upstream to corrected"
        actions = list(map(ActionRow, new.outcomes))
        remarks += pin_imported(new.package, new.upstream)
        return Result(name, title, actions, changes, notices=notices, remarks=remarks, bump=bump)
    title = f"{old.spec.name} to {new.spec.name}"
    notices, remarks = [*old.notices(), *notices], [*remarks, *_uncounted(comparison)]
    return Result(title=title, changes=changes, notices=notices, remarks=remarks, bump=bump)


def as_overlay(comparisons: Sequence[Comparison], only: Sequence[str]) -> str:
    """The text of an overlay that turns the old spec into the new."""
    from specfix.overlay.authoring import new_overlay

    if len(comparisons) != 1:
        message = "An overlay is for one package."
        raise SpecfixError.at("--format overlay", message, "Choose one with --package.")
    old, new = comparisons[0].old.spec, comparisons[0].new.spec
    if only:
        actions = actions_for(
            (row.change for row in _chosen(comparisons[0].changes, only)), old, new
        )
    else:
        actions = _whole_difference(old, new)
    # The standard wants at least one action.
    nothing = {"target": "$", "description": "There is no difference."}
    return new_overlay(f"From {Path(old.name).name} to {Path(new.name).name}", actions or [nothing])


def _uncounted(comparison: Comparison) -> list[str]:
    if comparison.new.package.has_models or not comparison.retyped:
        return []
    subjects = first_few([str(change.subject) for change in comparison.retyped])
    return [f"Not counted outside a project: generated models get another class for {subjects}."]


def _chosen(rows: list[ChangeRow], only: Sequence[str]) -> list[ChangeRow]:
    return [row for row in rows if not only or row.change.id in only]


def _whole_difference(old: Spec, new: Spec) -> list[Json]:
    from specfix.overlay import apply_actions
    from specfix.overlay.authoring import as_actions

    is_alike = isinstance(old.root, dict) == isinstance(new.root, dict)
    if is_alike and (isinstance(old.root, dict) or len(old.root) == len(new.root)):
        actions = list(actions_between(old.root, new.root))
        if old.dialect != CRD or not actions:
            return actions
        # In a file of several CRDs `$` is each of them, which a path to one can collide with.
        if same(apply_actions(old.root, as_actions(actions))[0], new.root):
            return actions
    message = "No overlay can turn one of these files of CRDs into the other."
    raise SpecfixError.at(new.name, message, "Compare one CRD at a time.")
