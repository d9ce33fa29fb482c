"""The pinned upstream against today's, with the overlays replayed on both."""

from collections.abc import Sequence
from pathlib import Path

from specfix.diff.compare import compare_specs
from specfix.diff.rules import Level
from specfix.document import ABSENT, Document, Location
from specfix.errors import Problem, SpecfixError
from specfix.overlay import ActionResult
from specfix.pipeline.changes import change_rows, hold_to_level, plan_for, within_package
from specfix.pipeline.correction import Correction, correct, load_overlays, note_outcomes
from specfix.pipeline.results import Result
from specfix.pipeline.upstream import is_pinnable, note_doubt, obtain
from specfix.pipeline.validity import note_validity
from specfix.project import lock
from specfix.project.config import Access, Package
from specfix.project.progress import OnProgress
from specfix.project.sources import read_source
from specfix.project.urls import expand_source, is_url, origin_of
from specfix.spec.dialects import NAME_MAPS
from specfix.spec.validation import validate


def drift(
    packages: Sequence[Package],
    against: str | None,
    access: Access,
    level: Level | None,
    on_progress: OnProgress | None,
) -> list[Result]:
    remote = [package for package in packages if against or is_pinnable(package)]
    if not remote:
        message = "The source is local, so there is no upstream to ask."
        raise SpecfixError.at(packages[0].place, message, "Name a newer spec with --against.")
    results = []
    for package in packages:
        if package not in remote:
            results.append(Result(package.name, remarks=["Not checked: its source is local."]))
            continue
        pinned = _pinned(package)
        if against:
            today = read_source(
                against, Path.cwd(), _access_for(package, against, access), on_progress
            )
        else:
            today = obtain(package, on_progress, update=True).document
        result = _compare(package, pinned, today, level)
        if result.changes or result.status or pinned.text != today.text:
            result.next_command = f"specfix regen {package.name} --update"
            if against:
                result.remarks.append(f"Make {today.name} the package's `source` first.")
        results.append(result)
    return results


def _pinned(package: Package) -> Document:
    if not is_pinnable(package):
        return obtain(package, None).document
    entry = lock.entry_for(package)
    if document := entry and lock.read_pinned(package, entry):
        return document
    message = f"Nothing is pinned for {package.name}, so there is nothing to compare with."
    raise SpecfixError.at(package.place, message, "Run `specfix fetch`, and commit the result.")


def _access_for(package: Package, against: str, given: Access) -> Access:
    """The package's credentials are for its own source's origin."""
    source, other = expand_source(package.source), expand_source(against)
    own = package.access
    if is_url(source) and is_url(other) and origin_of(source) != origin_of(other):
        own = own.for_strangers()
    return own.overridden_by(given)


def _compare(package: Package, pinned: Document, today: Document, level: Level | None) -> Result:
    overlays = load_overlays(package.overlays, package.root)
    then, now = correct(pinned, overlays), correct(today, overlays)
    result = Result(package.name, f"{pinned.name} to {today.name}", changes=[])
    note_doubt(result, today)
    note_outcomes(result, now.results)
    rows = result.actions or []
    for row, before in zip(rows, then.results, strict=True):
        row.previous = before.outcome
    if pinned.text and pinned.text == today.text:
        result.remarks.append("Upstream is unchanged.")
        return result
    plans = [plan_for(package, each.corrected, is_lenient=True) for each in (then, now)]
    result.changes = change_rows(then.corrected, now.corrected, plans[1], plans[0], is_release=True)
    within_package(result, package, plans)
    moved = _moved_upstream(then, now)
    for row, before in zip(rows, then.results, strict=True):
        row.upstream_changed = any(_overlap(a, b) for a in _ground_of(before) for b in moved)
        if row.has_new_outcome:
            result.status = 1
        elif row.upstream_changed:
            message = f"Upstream has changed {row.result.action.subject} beneath this action."
            problem = Problem(row.result.action.place, message, "Check that it is still right.")
            result.warn("upstream-changed", problem)
    note_validity(result, now, validate(today.data, now.root)._replace(inherited=[]))
    hold_to_level(result, level, package.accepted)
    return result


def _moved_upstream(then: Correction, now: Correction) -> list[Location]:
    moved = []
    for change in compare_specs(then.upstream, now.upstream):
        site = change.site
        if site.keys == ("required",) and site.item is not ABSENT:
            moved.append((*site.old, "properties", site.item))
        elif change.id != "description-changed":
            moved.append((*site.old, *site.keys[:1]))
    return moved


def _ground_of(result: ActionResult) -> set[Location]:
    """The properties, or other objects, that an action was written for."""
    ground = set()
    for at, item in result.edits:
        if at[-1:] == ("required",) and isinstance(item, str):
            ground.add((*at[:-1], "properties", item))
        else:
            ground.add(at if len(at) < 2 or at[-2] in NAME_MAPS else at[:-1])
    return ground


def _overlap(one: Location, other: Location) -> bool:
    return one[: len(other)] == other[: len(one)]
