"""What the working tree, compared with a commit, does to overlays, spec and Python API."""

import tempfile
from functools import partial
from pathlib import Path

from specfix.diff.change import Change, Subject
from specfix.diff.rules import RULES, Level
from specfix.diff.usage import Reach
from specfix.document import canonical
from specfix.overlay import ActionResult
from specfix.pipeline.attribution import Attribution
from specfix.pipeline.background import Worker
from specfix.pipeline.base import Base
from specfix.pipeline.changes import change_rows, hold_to_level, plan_for, within_package
from specfix.pipeline.correction import correct, load_overlays
from specfix.pipeline.generation import generate
from specfix.pipeline.python_api import NOWHERE
from specfix.pipeline.regen import note_staleness
from specfix.pipeline.results import ActionRow, ChangeRow, Result
from specfix.pipeline.upstream import obtain
from specfix.project.config import Config, Package
from specfix.project.files import display
from specfix.project.progress import OnProgress

_WARNINGS_SHOWN = ("unknown-key", "still-binds", "maybe-cut-off")


def review(
    config: Config, ref: str, level: Level | None, on_progress: OnProgress | None
) -> list[Result]:
    with tempfile.TemporaryDirectory(prefix="specfix-") as scratch:
        base = Base(config.path, ref, Path(scratch).resolve(), on_progress)
        results = [_review(package, base, on_progress) for package in config.packages.values()]
    for result, package in zip(results, config.packages.values(), strict=True):
        hold_to_level(result, level, package.accepted)
    for name in sorted(base.packages.keys() - config.packages.keys()):
        row = _package_row("The package is gone.")
        results.append(Result(name, f"compared with {ref}", actions=[], changes=[row]))
        hold_to_level(results[-1], level)
    return results


def _package_row(detail: str) -> ChangeRow:
    change = Change("target-changed", Subject(part="the package"), NOWHERE, detail)
    return ChangeRow(change, RULES[change.id, ""].level, lambda: Reach(None, 0))


def _review(package: Package, base: Base, on_progress: OnProgress | None) -> Result:
    now = correct(
        obtain(package, on_progress).document, load_overlays(package.overlays, package.root)
    )
    generation = generate(package, now, Worker())
    note_staleness(generation)
    result = generation.result
    result.title = f"compared with {base.ref}"
    result.notices = [n for n in result.notices if n.severity == "error" or n.id in _WARNINGS_SHOWN]
    before = base.package(package)
    then = base.correction(before, package, now, result)
    rows = result.actions = _action_rows(then.results, result.actions or [])
    new_plan = generation.plan or plan_for(package, now.corrected, is_lenient=True)
    old_plan = plan_for(before or package, then.corrected, is_lenient=True)
    edited = sorted((row for row in rows if row.edit), key=lambda row: row.edit != "removed")
    replaced = {row.result.action.target.text: row.result.action for row in edited}
    # What an action no longer does is its doing too, so its former edits count for it.
    former = [
        r._replace(action=replaced[t])
        for r in then.results
        if (t := r.action.target.text) in replaced
    ]
    attribution = Attribution([*former, *(row.result for row in edited)])
    is_same_upstream = then.document.text == now.document.text
    action_for = partial(attribution.action_for, loosely=is_same_upstream)
    result.changes = change_rows(
        then.corrected, now.corrected, new_plan, old_plan, is_release=True, action_for=action_for
    )
    if before and before.out.resolve() != package.out.resolve():
        move = f"It moves from {display(before.out)} to {display(package.out)}."
        result.changes.insert(0, _package_row(move))
    if not is_same_upstream:
        result.remarks.append("The upstream spec has changed too.")
    within_package(result, package, (old_plan, new_plan))
    return result


def _action_rows(then: list[ActionResult], rows: list[ActionRow]) -> list[ActionRow]:
    """An action that only moved, within a file or to another, is unchanged."""
    left = list(then)
    unmatched = list(rows)
    for edit, identity in (
        (None, canonical),
        ("changed", lambda raw: raw["target"]),
        ("changed", _reason),
    ):
        waiting: dict[object, list[ActionResult]] = {}
        for before in left:
            waiting.setdefault(identity(before.action.raw), []).append(before)
        matched = set()
        for row in unmatched:
            if (key := identity(row.result.action.raw)) and waiting.get(key):
                before = waiting[key].pop(0)
                row.edit, row.previous = "changed" if edit else None, before.outcome
                matched |= {before.action, row.result.action}
        left = [before for before in left if before.action not in matched]
        unmatched = [row for row in unmatched if row.result.action not in matched]
    for row in unmatched:
        row.edit = "added"
    return rows + [ActionRow(before, edit="removed") for before in left]


def _reason(raw: dict[str, object]) -> object:
    return raw.get("description")
