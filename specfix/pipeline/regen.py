"""The main job. Nothing is written until every package has been computed."""

from collections.abc import Sequence
from pathlib import Path

from specfix.codegen.target import target_for
from specfix.errors import Place, Problem, SpecfixError, counted, first_few
from specfix.pipeline.background import Worker
from specfix.pipeline.correction import correct, load_overlays
from specfix.pipeline.generation import Generation, generate
from specfix.pipeline.results import Result
from specfix.pipeline.upstream import obtain
from specfix.project import lock
from specfix.project.config import Package
from specfix.project.files import display, read_document, write_whole
from specfix.project.progress import OnProgress
from specfix.project.publish import compare, publish, refuse_foreign
from specfix.project.sources import local_path
from specfix.spec import dialect_of


def regen(
    packages: Sequence[Package],
    worker: Worker,
    on_progress: OnProgress | None,
    *,
    check: bool,
    update: bool,
    strict: bool,
    force: bool,
) -> list[Result]:
    work = []
    for package in packages:
        _check_settings(package)
        overlays = load_overlays(package.overlays, package.root)
        document, to_pin = obtain(package, on_progress, update)
        work.append((generate(package, correct(document, overlays), worker, strict), to_pin))
    generations = [generation for generation, _ in work]
    results = [generation.result for generation in generations]
    if check:
        for generation in generations:
            note_staleness(generation, "specfix regen --update" if update else "specfix regen")
    elif any(result.status for result in results):
        results[-1].remarks.append("Nothing was written.")
    else:
        for generation in () if force else generations:
            _refuse_losses(generation)
        for generation, to_pin in work:
            _write(generation, force)
            if to_pin:
                path = lock.pin(generation.package, to_pin)
                generation.result.remarks.append(f"Pinned {display(path)}")
    return results


def note_staleness(generation: Generation, remedy: str = "specfix regen") -> None:
    if not generation.files:
        return
    stale = generation.stale_files()
    generation.note_output(stale, is_written=False)
    if stale:
        message = f"The output is stale in {counted(len(stale), 'file')}: {first_few(stale)}."
        place = Place(display(generation.package.out))
        generation.result.fail("stale", Problem(place, message, f"Run `{remedy}`."))


def _check_settings(package: Package) -> None:
    target_for(package.style, package.client, package.place)
    source = local_path(package.source, package.root)
    if package.patched_spec and package.patched_spec.resolve() == source.resolve():
        message = "`patched-spec` would overwrite the source."
        raise SpecfixError.at(package.place, message, "Name another file.")


def _refuse_losses(generation: Generation) -> None:
    package = generation.package
    is_empty = not (generation.plan and generation.plan.classes)
    difference = compare(package.out, generation.files)
    refuse_foreign(package.out, difference)
    if is_empty and difference.to_remove:
        message = "The spec has no schema left, so every model would go. It may be cut off."
        raise SpecfixError.at(generation.result.title, message, "If that is right, use --force.")
    path = package.patched_spec
    if (
        path
        and path.is_file()
        and path.stat().st_size
        and generation.stale_spec()
        and not _is_spec(path)
    ):
        message = "`patched-spec` names this file, which is not a spec."
        raise SpecfixError.at(display(path), message, "Name another, or overwrite with --force.")


def _is_spec(path: Path) -> bool:
    try:
        return dialect_of(read_document(path).data) is not None
    except SpecfixError:
        return False


def _write(generation: Generation, force: bool) -> None:
    package = generation.package
    names = publish(package.out, generation.files, force).names
    if package.patched_spec and (spec := generation.stale_spec()):
        write_whole(package.patched_spec, generation.patched_spec)
        names += spec
    generation.note_output(names, is_written=True)
