"""One package's every file, computed in memory."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from specfix.codegen.plan import Plan
from specfix.codegen.render import ChangeEntry, render_package
from specfix.document import Location, dump, syntax_for
from specfix.errors import Place, Problem, SpecfixError
from specfix.escaping import markdown_code, markdown_link, markdown_text
from specfix.overlay import Action
from specfix.pipeline.attribution import Attribution
from specfix.pipeline.background import Worker
from specfix.pipeline.changes import change_rows, plan_for
from specfix.pipeline.correction import Correction, note_outcomes
from specfix.pipeline.proofs import note_proofs
from specfix.pipeline.results import ChangeRow, Output, Result
from specfix.pipeline.upstream import note_doubt
from specfix.pipeline.validity import note_validity
from specfix.project.config import Package
from specfix.project.files import display, holds
from specfix.project.publish import compare, with_owned_list
from specfix.spec.validation import validate


@dataclass
class Generation:
    package: Package
    result: Result
    plan: Plan | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    """Empty if an overlay is at fault."""
    patched_spec: bytes = b""

    def stale_files(self) -> list[str]:
        names = compare(self.package.out, self.files).names
        return names + self.stale_spec()

    def stale_spec(self) -> list[str]:
        path = self.package.patched_spec
        return [display(path)] if path and not holds(path, self.patched_spec) else []

    def note_output(self, differing: list[str], is_written: bool) -> None:
        assert self.plan is not None
        counts = len(self.plan.classes), len(self.plan.fallbacks)
        self.result.output = Output(display(self.package.out), *counts, differing, is_written)


def generate(
    package: Package, correction: Correction, worker: Worker, strict: bool = False
) -> Generation:
    result = Result(package.name, correction.document.name)
    generation = Generation(package, result)
    note_doubt(result, correction.document)
    note_outcomes(result, correction.results, strict)
    if any(each.is_incompatible for each in correction.results):
        return generation
    if correction.results and all(each.outcome == "skipped" for each in correction.results):
        message = "Every action is skipped, since this spec has none of their schemas."
        result.warn("all-skipped", Problem(Place(result.title), message, "Check the overlays."))
    validity = worker.submit(validate, correction.document.data, correction.root)
    try:
        _render(generation, correction)
    except SpecfixError:
        # An overlay that made the spec invalid is the likelier cause.
        if correction.root is not correction.document.data:
            note_validity(result, correction, validity())
        if not result.status:
            raise
    else:
        note_validity(result, correction, validity())
    if result.status:
        generation.files = {}
    elif generation.plan:
        for problem in generation.plan.fallbacks:
            result.warn("free-form", problem)
    return generation


def _render(generation: Generation, correction: Correction) -> None:
    package, result = generation.package, generation.result
    plan = generation.plan = plan_for(package, correction.corrected)
    result.changes = _changes(correction, plan)
    if result.status:
        return
    note_proofs(result, correction)
    generation.files = _files(package, correction, plan, result.changes)
    if package.patched_spec:
        syntax = syntax_for(package.patched_spec, correction.document.syntax)
        generation.patched_spec = dump(correction.root, syntax).encode()


def package_files(package: Package, correction: Correction) -> dict[str, bytes]:
    """What `regen` would write, without its checks."""
    plan = plan_for(package, correction.corrected, is_lenient=True)
    return _files(package, correction, plan, _changes(correction, plan))


def _changes(correction: Correction, plan: Plan) -> list[ChangeRow]:
    action_for = Attribution(correction.results).action_for
    return change_rows(correction.upstream, correction.corrected, plan, action_for=action_for)


def _files(
    package: Package, correction: Correction, plan: Plan, rows: list[ChangeRow]
) -> dict[str, bytes]:
    own = [row for row in rows if not package.include or row.change.subject.schema in plan.schemas]
    applied = [each.action for each in correction.results if each.outcome == "applied"]
    entries = _entries(own, applied, lists_every_reason=not package.include)
    return with_owned_list(render_package(plan, _reasons(own), entries, package.templates))


def _reasons(rows: list[ChangeRow]) -> dict[Location, list[str]]:
    reasons: defaultdict[Location, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if row.action:
            reason = " ".join(row.action.description.split()) or row.change.detail
            link = f" See {row.action.link}" if row.action.link else ""
            reasons[row.change.subject.anchor][reason + link] = None
    return {location: list(texts) for location, texts in reasons.items()}


def _entries(
    rows: list[ChangeRow], actions: list[Action], lists_every_reason: bool
) -> list[ChangeEntry]:
    lines: defaultdict[Action | None, list[str]] = defaultdict(list)
    for row in rows:
        python = f" ({markdown_code(row.python)})" if row.python else ""
        subject, detail = markdown_code(str(row.change.subject)), markdown_text(row.change.detail)
        lines[row.action].append(f"{subject}{python}: {detail} Level: {row.level}.")
    told = {"", *(action.description for action in lines if action)}
    for action in actions if lists_every_reason else ():
        if action.description not in told:
            told.add(action.description)
            lines[action].append("It has no change of its own: a later action may build on it.")
    return [
        ChangeEntry(
            title=markdown_text(action.subject),
            reason=markdown_text(action.description),
            origin=markdown_code(_origin(action)),
            link=action.link and markdown_link(action.link),
            changes=lines[action],
        )
        for action in actions
        if action in lines
    ]


def _origin(action: Action) -> str:
    """Without its folder, which depends on where specfix is run."""
    name = action.overlay.name
    return name if action.is_builtin else PurePosixPath(name).name
