"""The main job. Nothing is written until every package has been computed."""

from collections.abc import Sequence
from pathlib import Path

from specfix.build.generation import Generation, check_and_render
from specfix.build.load import load
from specfix.build.worker import Worker
from specfix.codegen.target import target_for
from specfix.commands.result import Output, Result, staleness
from specfix.errors import Notice, SpecfixError
from specfix.files import display, portable, read_document
from specfix.project.config import Package, refuse_unfit_for_sdk
from specfix.project.lock import pinned_files
from specfix.project.owned import compare, refuse_foreign
from specfix.project.pinning import pin
from specfix.project.publish import publish
from specfix.project.writing import write_whole
from specfix.sources.context import Context
from specfix.spec import dialect_of


def regen(
    packages: Sequence[Package],
    context: Context,
    worker: Worker,
    *,
    check: bool,
    update: bool,
    strict: bool,
    force: bool,
) -> list[Result]:
    """Generate each package. With `check`, only compare it with the disk."""
    for package in packages:
        _refuse_bad_settings(package, packages)
    context = context._replace(may_import=not check)
    generations = [
        check_and_render(load(each, context, update), worker, strict) for each in packages
    ]
    if check:
        remedy = "specfix regen --update" if update else "specfix regen"
        return [_result(each, *staleness(each, remedy)) for each in generations]
    if not all(each.is_sound for each in generations):
        *others, last = generations
        return [*map(_result, others), _result(last, remarks=["Nothing was written."])]
    for generation in () if force else generations:
        _refuse_losses(generation)
    return [_write(each, force) for each in generations]


def _write(generation: Generation, force: bool) -> Result:
    build, package = generation.build, generation.build.package
    names = publish(package.out, build.files, force).names
    if package.patched_spec and (spec := generation.stale_spec()):
        write_whole(package.patched_spec, build.patched_spec)
        names += spec
    remarks = [f"Pinned {display(pin(package, build.upstream))}"] if build.upstream.is_fresh else []
    return _result(generation, Output.of(generation, names, is_written=True), remarks=remarks)


def _result(
    generation: Generation,
    output: Output | None = None,
    notices: Sequence[Notice] = (),
    remarks: Sequence[str] = (),
) -> Result:
    return Result(
        generation.build.package.name,
        generation.build.upstream.document.name,
        actions=generation.actions,
        changes=generation.changes,
        output=output,
        notices=[*generation.notices, *notices],
        remarks=remarks,
    )


def _refuse_bad_settings(package: Package, packages: Sequence[Package]) -> None:
    """Before anything is downloaded."""
    target_for(package.style, package.client, package.place)
    refuse_unfit_for_sdk(package)
    inputs = [package.root / portable(package.source)]
    inputs += (path for each in packages if each.is_pinned for path in pinned_files(each))
    if package.patched_spec and package.patched_spec.resolve() in map(Path.resolve, inputs):
        message = "`patched-spec` would overwrite the source, or a pinned copy."
        raise SpecfixError.at(package.place, message, "Name another file.")


def _refuse_losses(generation: Generation) -> None:
    """Raises if writing would destroy something that only --force may."""
    build, package = generation.build, generation.build.package
    difference = compare(package.out, build.files)
    refuse_foreign(package.out, difference)
    if difference.to_remove and not build.plan.classes and not build.plan.methods:
        message = "The spec has no schema left, so every model would go. It may be cut off."
        raise SpecfixError.at(build.spec.name, message, "If that is right, use --force.")
    path = package.patched_spec
    if path and generation.stale_spec() and _holds_other_than_a_spec(path):
        message = "`patched-spec` names this file, which is not a spec."
        raise SpecfixError.at(display(path), message, "Name another, or overwrite with --force.")


def _holds_other_than_a_spec(path: Path) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        return dialect_of(read_document(path).data) is None
    except SpecfixError:
        return True
