"""Writing a generated package or comparing it with the disk, and the checks before writing.

`Inputs` knows the files that the project reads, and refuses any output that would overwrite one.
"""

from collections.abc import Sequence
from pathlib import Path

from specfix.codegen.target import target_for
from specfix.commands.result import Output
from specfix.errors import Notice, Place, Problem, SpecfixError, counted, first_few
from specfix.files import display, read_document
from specfix.pipeline.build import Build
from specfix.pipeline.generation import Generation
from specfix.project.config import Package, refuse_unfit_for_sdk
from specfix.project.inputs import Inputs
from specfix.project.lock import is_pending
from specfix.project.owned import Difference, compare, refuse_foreign
from specfix.project.pinning import copy_path, pin, pin_folders
from specfix.project.publish import publish
from specfix.project.writing import Batch, folders_of
from specfix.spec import dialect_of


def refuse_bad_settings(package: Package, inputs: Inputs) -> None:
    """Raise for those faults in a package's settings that show before anything is downloaded."""
    # This raises for an unknown style or client.
    target_for(package.style, package.client, package.place)
    refuse_unfit_for_sdk(package)
    inputs.refuse_as_package(package)
    if package.patched_spec:
        # The file is listed among the inputs for this very setting, which is no conflict.
        inputs.refuse_as_output(package.patched_spec, "`patched-spec`", apart_from=["patched-spec"])


def output_folders(packages: Sequence[Package]) -> list[Path]:
    """Return the folders to lock for writing these packages."""
    folders = []
    for package in packages:
        folders.append(package.out)
        folders += pin_folders(package)
        if package.patched_spec:
            folders += folders_of(package.patched_spec)
    return folders


def write_package(
    batch: Batch, generation: Generation, inputs: Inputs, force: bool = False
) -> Output:
    """Write the package, and the corrected spec if the config wants it."""
    package = generation.build.package
    difference = compare(package.out, generation.files, force)
    stale_spec = generation.stale_spec()

    inputs.refuse_among(package.out, difference.names)
    if not force:
        refuse_foreign(package.out, difference)
        _refuse_emptying(generation.build, difference)
        if stale_spec:
            _refuse_overwriting_other_than_a_spec(stale_spec)

    publish(batch, package.out, generation.files, difference)
    differing = list(difference.names)
    if stale_spec:
        batch.write(stale_spec, generation.patched_spec)
        differing.append(display(stale_spec))
    return _output(generation, differing, is_written=True)


def compare_with_disk(generation: Generation, remedy: str) -> tuple[Output | None, list[Notice]]:
    """Return how the files on the disk compare with a build's, and an error if they are stale.

    For a build with errors, this is `(None, [])`. `remedy` is the command that the error suggests.
    """
    if not generation.is_sound:
        return None, []

    stale = generation.stale_files()
    output = _output(generation, stale, is_written=False)
    if not stale:
        return output, []
    message = f"The output is stale in {counted(len(stale), 'file')}: {first_few(stale)}."
    problem = Problem(Place(output.folder), message, f"Run `{remedy}`.")
    return output, [problem.as_error("stale")]


def pin_if_fresh(
    batch: Batch, builds: Sequence[Build], inputs: Inputs, force: bool = False
) -> list[list[str]]:
    """Pin each source that was just downloaded. Return the remarks on that, for each build.

    A source whose pinning was interrupted in an earlier run is pinned again too.
    """
    fresh = []
    remarks_by_build = []
    for build in builds:
        remarks = []
        for part, upstream in zip(build.package.parts, build.upstream.parts, strict=True):
            was_pinning_interrupted = part.is_pinned and is_pending(part)
            if upstream.is_fresh or was_pinning_interrupted:
                fresh.append((part, upstream))
                remarks.append(f"Pinned {display(copy_path(part, upstream))}")
        remarks_by_build.append(remarks)

    pin(batch, fresh, inputs, force)
    return remarks_by_build


def _output(generation: Generation, differing: list[str], is_written: bool) -> Output:
    build = generation.build
    classes = len(build.plan.classes)
    if generation.corrections and generation.corrections.in_place:
        # Of an SDK's classes, only those that are corrected count.
        corrections = generation.corrections.in_place.corrections
        classes = len({correction.schema for correction in corrections})

    return Output(
        folder=display(build.package.out),
        classes=classes,
        free_form=len(build.plan.fallbacks),
        differing=differing,
        is_written=is_written,
        is_in_place=build.in_place,
        methods=len(build.plan.methods) if build.plan.has_api else None,
    )


def _refuse_emptying(build: Build, difference: Difference) -> None:
    if difference.to_remove and not build.plan.classes and not build.plan.methods:
        message = "The spec has no schema left, so every model would go. It may be cut off."
        next_step = "If that is right, run `specfix regen --force`."
        raise SpecfixError.at(build.spec.name, message, next_step)


def _refuse_overwriting_other_than_a_spec(path: Path) -> None:
    has_content = path.is_file() and path.stat().st_size > 0
    if has_content and not _is_spec(path):
        message = "`patched-spec` names this file, which is not a spec."
        next_step = "Name another, or overwrite it with `specfix regen --force`."
        raise SpecfixError.at(display(path), message, next_step)


def _is_spec(path: Path) -> bool:
    try:
        return dialect_of(read_document(path).data) is not None
    except SpecfixError:
        return False
