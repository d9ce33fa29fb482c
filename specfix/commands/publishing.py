"""Writing a generated package, for the commands that do, and what must stop them."""

from collections.abc import Sequence
from pathlib import Path

from specfix.codegen.target import target_for
from specfix.commands.result import Output
from specfix.errors import SpecfixError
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


def output_folders(packages: Sequence[Package]) -> list[Path]:
    """The folders to lock for writing these packages."""
    folders = []
    for package in packages:
        folders += [package.out, *pin_folders(package)]
        if package.patched_spec:
            folders += folders_of(package.patched_spec)
    return folders


def write_package(
    batch: Batch, generation: Generation, inputs: Inputs, force: bool = False
) -> Output:
    """Write the package, and the corrected spec if the config wants it."""
    build, package = generation.build, generation.build.package
    difference = compare(package.out, build.files, force)
    inputs.refuse_among(package.out, difference.names)
    stale_spec = generation.stale_spec()
    if not force:
        _refuse_losses(build, difference, bool(stale_spec))
    publish(batch, package.out, build.files, difference)
    if package.patched_spec and stale_spec:
        batch.write(package.patched_spec, build.patched_spec)
    return Output.of(generation, difference.names + stale_spec, is_written=True)


def pin_if_fresh(
    batch: Batch, builds: Sequence[Build], inputs: Inputs, force: bool = False
) -> list[list[str]]:
    """Pin each source that was just downloaded. Gives the remarks on that, for each build."""
    sources = []
    remarks: list[list[str]] = []
    for build in builds:
        remarks.append([])
        for part, upstream in zip(build.package.parts, build.upstream.parts, strict=True):
            if upstream.is_fresh or (part.is_pinned and is_pending(part)):
                sources.append((part, upstream))
                remarks[-1].append(f"Pinned {display(copy_path(part, upstream))}")
    pin(batch, sources, inputs, force)
    return remarks


def refuse_bad_settings(package: Package, inputs: Inputs) -> None:
    """Raises for what is wrong before anything is downloaded."""
    target_for(package.style, package.client, package.place)
    refuse_unfit_for_sdk(package)
    inputs.refuse_as_package(package)
    if package.patched_spec:
        inputs.refuse_as_output(package.patched_spec, "`patched-spec`", apart_from=["patched-spec"])


def _refuse_losses(build: Build, difference: Difference, is_spec_stale: bool) -> None:
    """Raises if writing would destroy something that only --force may."""
    refuse_foreign(build.package.out, difference)
    if difference.to_remove and not build.plan.classes and not build.plan.methods:
        message = "The spec has no schema left, so every model would go. It may be cut off."
        raise SpecfixError.at(
            build.spec.name, message, "If that is right, run `specfix regen --force`."
        )
    path = build.package.patched_spec
    if path and is_spec_stale and _holds_other_than_a_spec(path):
        message = "`patched-spec` names this file, which is not a spec."
        raise SpecfixError.at(
            display(path), message, "Name another, or overwrite it with `specfix regen --force`."
        )


def _holds_other_than_a_spec(path: Path) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        return dialect_of(read_document(path).data) is None
    except SpecfixError:
        return True
