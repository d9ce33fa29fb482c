"""Checking a build's actions, evidence and validity, and computing its files if all is well."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from specfix.errors import Notice, Place, Problem, SpecfixError, has_errors
from specfix.files import display, has_content
from specfix.overlay import Action
from specfix.pipeline.actions import ActionRow, Proof, all_skipped_notices
from specfix.pipeline.build import Build
from specfix.pipeline.corrections import Corrections, corrections_of
from specfix.pipeline.fault_notices import validity_notices
from specfix.pipeline.proofs import proof_notices, prove
from specfix.pipeline.rendering import package_files, patched_spec
from specfix.pipeline.validation import ValidationWorker
from specfix.project.owned import compare


@dataclass(frozen=True)
class Generation:
    """A build with its notices and, if none of them is an error, its generated files."""

    build: Build
    notices: Sequence[Notice]
    corrections: Corrections | None = None
    """What the overlays change. It is None if an error stopped the run before that was known."""
    proofs: Mapping[Action, Sequence[Proof]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    """The content of each file of the package, by name."""
    patched_spec: bytes = b""
    """The content for the config's `patched-spec`."""

    @property
    def is_sound(self) -> bool:
        """Whether it has no error, and so may be written."""
        return not has_errors(self.notices)

    @property
    def actions(self) -> list[ActionRow]:
        """Each action's outcome, with what its evidence showed."""
        rows = []
        for result in self.build.outcomes:
            rows.append(ActionRow(result, self.proofs.get(result.action, ())))
        return rows

    def stale_files(self) -> list[str]:
        """Return the names of the files on the disk that differ from these."""
        names = list(compare(self.build.package.out, self.files).names)
        stale_spec = self.stale_spec()
        if stale_spec:
            names.append(display(stale_spec))
        return names

    def stale_spec(self) -> Path | None:
        """Return the path of the `patched-spec` file, or None unless it is stale."""
        path = self.build.package.patched_spec
        if path is None or has_content(path, self.patched_spec):
            return None
        return path


class _Validation:
    """The validation of one build. It runs in the worker, and `notices` waits for its result."""

    def __init__(self, build: Build, worker: ValidationWorker) -> None:
        self._build = build
        self._worker = worker
        worker.begin(build.upstream.document.data, build.corrected)

    @cached_property
    def notices(self) -> list[Notice]:
        return validity_notices(self._build, self._worker.result())


def check_and_render(build: Build, worker: ValidationWorker, strict: bool = False) -> Generation:
    """Check a build and compute its files. The worker validates the spec in the meantime."""
    notices = build.notices(strict)
    # The Overlay standard defines some failures of an action as errors, which leave no result.
    if any(result.is_incompatible for result in build.outcomes):
        return Generation(build, notices)
    notices += all_skipped_notices(build.outcomes, build.upstream.document, strict)

    validation = _Validation(build, worker)
    corrections = None
    proofs = {}
    files = {}
    spec_content = b""
    try:
        build.require_fitting_settings()
        corrections = corrections_of(build)
        notices += _sdk_notices(corrections, validation)
        if not has_errors(notices):
            proofs = prove(build)
            notices += proof_notices(proofs)
            files = package_files(build, corrections)
            spec_content = patched_spec(build)
    except SpecfixError:
        # An overlay that made the spec invalid is the likelier cause, and the one to report.
        if build.is_corrected:
            notices += validation.notices
        if not has_errors(notices):
            raise
        return Generation(build, notices, corrections, proofs)

    notices = list(dict.fromkeys(notices + validation.notices))
    if not has_errors(notices):
        notices += _plan_warnings(build)
    return Generation(build, notices, corrections, proofs, files, spec_content)


def _sdk_notices(corrections: Corrections, validation: _Validation) -> list[Notice]:
    """Return the notices about the actions that cannot be applied to an SDK in place."""
    if corrections.in_place is None:
        return []
    # Planning the corrections relies on a valid spec, so this has to wait for the worker.
    if has_errors(validation.notices):
        return validation.notices
    return corrections.in_place.notices()


def _plan_warnings(build: Build) -> list[Notice]:
    """Return a warning for each schema that is left untyped, and one if the package is empty."""
    plan = build.plan
    warnings = [problem.as_warning("free-form") for problem in plan.fallbacks]

    place = Place(build.upstream.document.name)
    if plan.has_api and not plan.methods:
        cause = "`include` selects none" if plan.spec.operations else "the spec has none"
        message = f"The client has no methods: of operations, {cause}."
        problem = Problem(place, message, "Check that, or leave `api` out.")
        warnings.append(problem.as_warning("empty"))
    elif not plan.classes and not plan.methods and not build.in_place:
        message = "The package has no classes, since no schema describes an object's properties."
        problem = Problem(place, message, "Check that this is the whole spec.")
        warnings.append(problem.as_warning("empty"))
    return warnings
