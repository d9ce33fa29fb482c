"""The main job. Nothing is written until every package has been computed."""

from collections.abc import Sequence

from specfix.commands.publishing import (
    output_folders,
    pin_if_fresh,
    refuse_bad_settings,
    write_package,
)
from specfix.commands.result import Output, Result, staleness
from specfix.errors import Notice
from specfix.pipeline.build import Build
from specfix.pipeline.generation import Generation, check_and_render
from specfix.pipeline.load import load
from specfix.pipeline.refreshing import refreshed
from specfix.pipeline.worker import Worker
from specfix.project.config import Config, Package
from specfix.project.inputs import Inputs
from specfix.project.turns import exclusive_project
from specfix.project.writing import batch_in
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
    config: Config | None = None,
) -> list[Result]:
    """Generate each package. With `check`, only compare it with the disk.

    `config` is the project's, whose other packages' files must be left alone too.
    """
    inputs = Inputs(packages, config)
    for package in packages:
        refuse_bad_settings(package, inputs)
    context = context._replace(may_import=not check)
    builds = [load(package, context, update) for package in packages]
    if check:
        remedy = "specfix regen --update" if update else "specfix regen"
        generations = _generate(builds, context, worker, strict)
        return [_result(generation, *staleness(generation, remedy)) for generation in generations]
    with exclusive_project(config if packages[0].is_configured else None):
        builds = [refreshed(build, context) for build in builds]
        generations = _generate(builds, context, worker, strict)
        if not all(generation.is_sound for generation in generations):
            *earlier, last = generations
            return [*map(_result, earlier), _result(last, remarks=["Nothing was written."])]
        with batch_in(*output_folders(packages)) as batch:
            outputs = [write_package(batch, made, inputs, force) for made in generations]
            pins = pin_if_fresh(batch, builds, inputs, force)
    return [
        _result(generation, output, remarks=remarks)
        for generation, output, remarks in zip(generations, outputs, pins, strict=True)
    ]


def _generate(
    builds: Sequence[Build], context: Context, worker: Worker, strict: bool
) -> list[Generation]:
    generations = []
    for build in builds:
        context.announce(f"Generating {build.package.name}")
        generations.append(check_and_render(build, worker, strict))
    return generations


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
