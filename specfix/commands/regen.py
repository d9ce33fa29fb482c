"""The regen command, which is the main job. It writes nothing until every package is computed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from specfix.commands.choosing import project_around, refuse_together, unconfigured_package
from specfix.commands.publishing import (
    compare_with_disk,
    output_folders,
    pin_if_fresh,
    refuse_bad_settings,
    write_package,
)
from specfix.commands.result import Output, Result
from specfix.errors import Notice, SpecfixError
from specfix.pipeline.build import Build
from specfix.pipeline.generation import Generation, check_and_render
from specfix.pipeline.load import load
from specfix.pipeline.refreshing import refreshed
from specfix.pipeline.validation import ValidationWorker
from specfix.project.config import Config, Package, load_config
from specfix.project.inputs import Inputs
from specfix.project.locking import exclusive_project
from specfix.project.writing import batch_in
from specfix.sources.context import Context


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `specfix regen`."""

    config: Path | None
    packages: Sequence[str]
    check: bool
    update: bool
    strict: bool
    force: bool
    specs: Sequence[str]
    overlays: Sequence[str]
    out: str | None
    style: str | None
    client: str | None
    api: bool
    include: Sequence[str]
    templates: Path | None


def regen(options: Options, context: Context, worker: ValidationWorker) -> list[Result]:
    """Generate each package. With `check`, only compare it with the disk."""
    project: Config | None
    if options.specs:
        packages = [_package_from_options(options)]
        project = project_around()
    else:
        project, packages = _packages_from_config(options)

    # The files of the project's other packages must be left alone too.
    inputs = Inputs(packages, project)
    for package in packages:
        refuse_bad_settings(package, inputs)

    # Importing an SDK runs its code, which a mere check must not do.
    context = context._replace(may_import=not options.check)
    builds = [load(package, context, options.update) for package in packages]
    if options.check:
        generations = _generate(builds, context, worker, options.strict)
        return _compare(generations, options.update)

    # A package that is not the project's own need not wait for the project's other runs.
    with exclusive_project(None if options.specs else project):
        # Another run may have changed the overlays or the pins while this one waited.
        builds = [refreshed(build, context) for build in builds]
        generations = _generate(builds, context, worker, options.strict)
        return _write(generations, inputs, options.force)


def _package_from_options(options: Options) -> Package:
    if options.out is None or not options.out.strip():
        raise SpecfixError.at("--spec", "This needs a folder for the package.", "Add --out DIR.")
    refuse_together("--spec", {"PACKAGE": options.packages, "--config": options.config})

    return replace(
        unconfigured_package(options.specs, options.overlays, out=Path(options.out)),
        style=options.style,
        client=options.client,
        api=options.api,
        include=options.include,
        templates=options.templates,
    )


def _packages_from_config(options: Options) -> tuple[Config, list[Package]]:
    only_with_spec = {
        "--overlay": options.overlays,
        "--out": options.out,
        "--style": options.style,
        "--client": options.client,
        "--include": options.include,
    }
    refuse_together("a config file", only_with_spec, "Set it there, or add --spec.")

    project = load_config(options.config)
    packages = []
    for package in project.select(options.packages):
        templates = options.templates or package.templates
        packages.append(replace(package, templates=templates, api=options.api or package.api))
    return project, packages


def _generate(
    builds: Sequence[Build], context: Context, worker: ValidationWorker, strict: bool
) -> list[Generation]:
    generations = []
    for build in builds:
        context.announce(f"Generating {build.package.name}")
        generations.append(check_and_render(build, worker, strict))
    return generations


def _compare(generations: Sequence[Generation], update: bool) -> list[Result]:
    remedy = "specfix regen --update" if update else "specfix regen"
    results = []
    for generation in generations:
        output, notices = compare_with_disk(generation, remedy)
        results.append(_result(generation, output, notices))
    return results


def _write(generations: Sequence[Generation], inputs: Inputs, force: bool) -> list[Result]:
    """Write all the packages and pin their sources, or if any package has an error, none."""
    if not all(generation.is_sound for generation in generations):
        results = [_result(generation) for generation in generations]
        # The remark is for the whole run, so it goes at the end of the report.
        results[-1] = replace(results[-1], remarks=["Nothing was written."])
        return results

    builds = [generation.build for generation in generations]
    folders = output_folders([build.package for build in builds])
    with batch_in(*folders) as batch:
        outputs = [write_package(batch, generation, inputs, force) for generation in generations]
        remarks_by_build = pin_if_fresh(batch, builds, inputs, force)

    results = []
    for generation, output, remarks in zip(generations, outputs, remarks_by_build, strict=True):
        results.append(_result(generation, output, remarks=remarks))
    return results


def _result(
    generation: Generation,
    output: Output | None = None,
    notices: Sequence[Notice] = (),
    remarks: Sequence[str] = (),
) -> Result:
    corrections = generation.corrections
    return Result(
        package=generation.build.package.name,
        title=generation.build.upstream.document.name,
        actions=generation.actions,
        changes=corrections.changes if corrections else None,
        output=output,
        notices=[*generation.notices, *notices],
        remarks=remarks,
    )
