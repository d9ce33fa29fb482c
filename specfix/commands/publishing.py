"""Writing a generated package, for the commands that do, and what must stop them."""

from collections.abc import Sequence
from pathlib import Path

from specfix.build.build import Build
from specfix.build.generation import Generation
from specfix.codegen.target import target_for
from specfix.commands.result import Output
from specfix.errors import SpecfixError
from specfix.files import display, portable, read_document
from specfix.project.config import Package, refuse_unfit_for_sdk
from specfix.project.lock import pinned_files
from specfix.project.owned import compare, refuse_foreign
from specfix.project.pinning import pin
from specfix.project.publish import publish
from specfix.project.writing import write_whole
from specfix.spec import dialect_of


def write_package(generation: Generation, force: bool = False) -> Output:
    """Write the package, and the corrected spec if the config wants it."""
    build, package = generation.build, generation.build.package
    names = publish(package.out, build.files, force).names
    if package.patched_spec and (spec := generation.stale_spec()):
        write_whole(package.patched_spec, build.patched_spec)
        names += spec
    return Output.of(generation, names, is_written=True)


def pin_if_fresh(build: Build) -> list[str]:
    """Pin each source that was just downloaded, and give a remark for it."""
    pairs = zip(build.package.parts, build.upstream.parts, strict=True)
    return [f"Pinned {display(pin(part, read))}" for part, read in pairs if read.is_fresh]


def refuse_bad_settings(package: Package, packages: Sequence[Package]) -> None:
    """Raises for what is wrong before anything is downloaded."""
    target_for(package.style, package.client, package.place)
    refuse_unfit_for_sdk(package)
    inputs = [package.root / portable(source) for source in package.sources]
    inputs += (path for each in packages if each.is_pinned for path in pinned_files(each))
    if package.patched_spec and package.patched_spec.resolve() in map(Path.resolve, inputs):
        message = "`patched-spec` would overwrite the source, or a pinned copy."
        raise SpecfixError.at(package.place, message, "Name another file.")


def refuse_losses(generation: Generation) -> None:
    """Raises if writing would destroy something that only --force may."""
    build, package = generation.build, generation.build.package
    difference = compare(package.out, build.files)
    refuse_foreign(package.out, difference)
    if difference.to_remove and not build.plan.classes and not build.plan.methods:
        message = "The spec has no schema left, so every model would go. It may be cut off."
        raise SpecfixError.at(
            build.spec.name, message, "If that is right, run `specfix regen --force`."
        )
    path = package.patched_spec
    if path and generation.stale_spec() and _holds_other_than_a_spec(path):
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
