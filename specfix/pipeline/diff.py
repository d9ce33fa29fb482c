"""The diff command: two specs, or upstream against corrected."""

from collections.abc import Sequence
from pathlib import Path

from specfix.codegen.plan import plan_package
from specfix.codegen.target import Target
from specfix.diff.as_overlay import actions_between, actions_for
from specfix.diff.rules import IDS, Level
from specfix.document import Document, Json, same
from specfix.errors import SpecfixError, did_you_mean
from specfix.pipeline.changes import change_rows, hold_to_level, plan_for
from specfix.pipeline.results import Result
from specfix.pipeline.upstream import note_doubt, obtain
from specfix.project.bundle import refuse_outside_references
from specfix.project.config import Access, Package
from specfix.project.progress import OnProgress
from specfix.project.sources import read_source
from specfix.spec import Spec


class Differ:
    def __init__(
        self, level: Level | None, only: Sequence[str], on_progress: OnProgress | None
    ) -> None:
        for change_id in only:
            if change_id not in IDS:
                next_step = did_you_mean(change_id, IDS, "docs/changes.md lists them.")
                raise SpecfixError.at("--only", f"No change has the id {change_id!r}.", next_step)
        self._level, self._only, self._on_progress = level, only, on_progress
        self._compared: list[tuple[Spec, Spec, Result]] = []

    def sources(self, old_source: str, new_source: str, access: Access) -> Result:
        documents = [self._read(source, access) for source in (old_source, new_source)]
        old, new = (Spec(each.data, each.name) for each in documents)
        new_plan = plan_package(new, Target())
        old.reuse_from(new)
        rows = change_rows(old, new, new_plan, plan_package(old, Target()))
        result = self._narrowed(old, new, Result(title=f"{old.name} to {new.name}", changes=rows))
        for document in documents:
            note_doubt(result, document)
        hold_to_level(result, self._level)
        return result

    def package(self, package: Package) -> Result:
        # The overlay machinery takes a while to import, and two specs need none of it.
        from specfix.pipeline.attribution import Attribution
        from specfix.pipeline.correction import correct, load_overlays, note_outcomes

        document = obtain(package, self._on_progress).document
        correction = correct(document, load_overlays(package.overlays, package.root))
        old, new = correction.upstream, correction.corrected
        plans = plan_for(package, new), plan_for(package, old, is_lenient=True)
        rows = change_rows(old, new, *plans, action_for=Attribution(correction.results).action_for)
        result = self._narrowed(
            old, new, Result(package.name, "upstream to corrected", changes=rows)
        )
        note_outcomes(result, correction.results)
        hold_to_level(result, self._level, package.accepted)
        return result

    def as_overlay(self) -> str:
        """The one comparison that was made, as an overlay."""
        from specfix.overlay.authoring import new_overlay

        if len(self._compared) != 1:
            message = "An overlay is for one package."
            raise SpecfixError.at("--format overlay", message, "Choose one with --package.")
        old, new, result = self._compared[0]
        if self._only:
            actions = actions_for((row.change for row in result.changes or ()), old, new)
        else:
            actions = _whole_difference(old, new)
        # The standard wants at least one action.
        nothing = {"target": "$", "description": "There is no difference."}
        return new_overlay(
            f"From {Path(old.name).name} to {Path(new.name).name}", actions or [nothing]
        )

    def _narrowed(self, old: Spec, new: Spec, result: Result) -> Result:
        if self._only:
            result.changes = [row for row in result.changes or () if row.change.id in self._only]
        self._compared.append((old, new, result))
        return result

    def _read(self, source: str, access: Access) -> Document:
        document = read_source(source, Path.cwd(), access, self._on_progress)
        refuse_outside_references(document.data, document)
        return document


def _whole_difference(old: Spec, new: Spec) -> list[Json]:
    from specfix.overlay import apply_actions
    from specfix.overlay.authoring import as_actions

    is_alike = isinstance(old.root, dict) == isinstance(new.root, dict)
    if is_alike and (isinstance(old.root, dict) or len(old.root) == len(new.root)):
        actions = list(actions_between(old.root, new.root))
        if old.dialect != "crd" or not actions:
            return actions
        # In a file of several CRDs `$` is each of them, which a path to one can collide with.
        if same(apply_actions(old.root, as_actions(actions))[0], new.root):
            return actions
    message = "No overlay can turn one of these files of CRDs into the other."
    raise SpecfixError.at(new.name, message, "Compare one CRD at a time.")
