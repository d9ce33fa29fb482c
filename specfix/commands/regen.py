"""The main job. Nothing is written until every package has been computed."""

from collections.abc import Sequence

from specfix.build.generation import Generation, check_and_render
from specfix.build.load import load
from specfix.build.worker import Worker
from specfix.commands.publishing import (
    pin_if_fresh,
    refuse_bad_settings,
    refuse_losses,
    write_package,
)
from specfix.commands.result import Output, Result, staleness
from specfix.errors import Notice
from specfix.project.config import Package
from specfix.sources.context import Context


def regen(
    packages: Sequence[Package],
    context: Context,
    worker: Worker,
    *,
    check: bool,
    update: bool,
    strict: bool,
    force: bool,
    others: Sequence[Package] = (),
) -> list[Result]:
    """Generate each package. With `check`, only compare it with the disk.

    `others` are the rest of the project's, whose pinned copies must be left alone too.
    """
    for package in packages:
        refuse_bad_settings(package, [*packages, *others])
    context = context._replace(may_import=not check)
    generations = []
    for package in packages:
        build = load(package, context, update)
        context.announce(f"Generating {package.name}")
        generations.append(check_and_render(build, worker, strict))
    if check:
        remedy = "specfix regen --update" if update else "specfix regen"
        return [_result(each, *staleness(each, remedy)) for each in generations]
    if not all(each.is_sound for each in generations):
        *earlier, last = generations
        return [*map(_result, earlier), _result(last, remarks=["Nothing was written."])]
    for generation in () if force else generations:
        refuse_losses(generation)
    return [_write(each, force) for each in generations]


def _write(generation: Generation, force: bool) -> Result:
    output = write_package(generation, force)
    return _result(generation, output, remarks=pin_if_fresh(generation.build))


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
