"""Whether a build may be written: its actions, its evidence and its validity, all checked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from specfix.errors import Notice, Place, Problem, SpecfixError, has_errors
from specfix.files import display, has_content
from specfix.overlay import Action
from specfix.pipeline.actions import ActionRow, if_all_skipped
from specfix.pipeline.build import Build
from specfix.pipeline.changes import ChangeRow
from specfix.pipeline.proofs import Proof, proof_notices, prove
from specfix.pipeline.validation import validate
from specfix.pipeline.validity import validity_notices
from specfix.pipeline.worker import Worker
from specfix.project.owned import compare

if TYPE_CHECKING:
    from specfix.sdk.in_place import InPlace


@dataclass(frozen=True)
class Generation:
    """A build, and all that there is to report of it. Its files are computed if it is sound."""

    build: Build
    notices: Sequence[Notice]
    changes: Sequence[ChangeRow] | None = None
    """None if an action is too faulty for its effect to mean anything."""
    proofs: Mapping[Action, Sequence[Proof]] = field(default_factory=dict)

    @property
    def is_sound(self) -> bool:
        """Whether it has no error, and so may be written."""
        return not has_errors(self.notices)

    @property
    def actions(self) -> list[ActionRow]:
        """Each action's outcome, with what its evidence showed."""
        return [ActionRow(each, self.proofs.get(each.action, ())) for each in self.build.outcomes]

    def stale_files(self) -> list[str]:
        """The names of the files on the disk that differ from the build's."""
        return compare(self.build.package.out, self.build.files).names + self.stale_spec()

    def stale_spec(self) -> list[str]:
        """The name of `patched-spec`, if the disk's differs."""
        path = self.build.package.patched_spec
        return [display(path)] if path and not has_content(path, self.build.patched_spec) else []


def check_and_render(build: Build, worker: Worker, strict: bool = False) -> Generation:
    """Check a build and compute its files. The worker validates in the meantime."""
    notices = build.notices(strict)
    if any(each.is_incompatible for each in build.outcomes):
        return Generation(build, notices)
    notices += if_all_skipped(build.outcomes, build.upstream.document, strict)
    validity = worker.submit(validate, build.upstream.document.data, build.corrected)
    return _rendered(build, notices, cache(lambda: validity_notices(build, validity())))


def _rendered(
    build: Build, notices: list[Notice], validation: Callable[[], list[Notice]]
) -> Generation:
    changes, proofs = None, {}
    try:
        build.require_fitting_settings()
        changes = build.corrections
        if build.in_place:
            notices = [*notices, *_impossible(build.in_place, validation)]
        if not has_errors(notices):
            proofs = prove(build)
            # Now, so that a failing template stops the run before anything is written.
            _ = build.files, build.patched_spec
    except SpecfixError:
        # An overlay that made the spec invalid is the likelier cause.
        notices = [*notices, *proof_notices(proofs), *(validation() if build.is_corrected else ())]
        if not has_errors(notices):
            raise
        return Generation(build, notices, changes, proofs)
    notices = list(dict.fromkeys([*notices, *proof_notices(proofs), *validation()]))
    if not has_errors(notices):
        notices += (problem.as_warning("free-form") for problem in build.plan.fallbacks)
        notices += _if_empty(build)
    return Generation(build, notices, changes, proofs)


def _impossible(in_place: "InPlace", validation: Callable[[], list[Notice]]) -> list[Notice]:
    """Planning relies on a valid spec. The faults of an invalid one stop the run by themselves."""
    if has_errors(invalid := validation()):
        return invalid
    return in_place.notices()


def _if_empty(build: Build) -> list[Notice]:
    plan, place = build.plan, Place(build.upstream.document.name)
    if plan.has_api and not plan.methods:
        cause = "`include` selects none" if plan.spec.operations else "the spec has none"
        message = f"The client has no methods: of operations, {cause}."
        return [Problem(place, message, "Check that, or leave `api` out.").as_warning("empty")]
    if not plan.classes and not plan.methods and not build.in_place:
        message = "The package has no classes, since no schema describes an object's properties."
        return [Problem(place, message, "Check that this is the whole spec.").as_warning("empty")]
    return []
