"""diff, review, drift and update."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from specfix.cli import app as shared
from specfix.cli.app import FailOn, Format
from specfix.errors import SpecfixError
from specfix.sources.access import Access

UsedBy = Annotated[
    list[Path] | None,
    typer.Option(metavar="PATH", help="Count only what these programs and manifests use."),
]


class DiffFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    github = "github"
    overlay = "overlay"


def diff(
    access: Access,
    old: Annotated[str | None, typer.Argument(help="A path, a URL or -.")] = None,
    new: Annotated[str | None, typer.Argument(help="Likewise.")] = None,
    fail_on: shared.Threshold = FailOn.never,
    used_by: UsedBy = None,
    only: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only such changes.")] = None,
    package: shared.PackageName = None,
    config: shared.ConfigFile = None,
    report_format: Annotated[
        DiffFormat, typer.Option("--format", help="How to report.")
    ] = DiffFormat.text,
    verbose: shared.Verbose = False,
) -> None:
    """Compare two specs, or upstream with corrected."""
    from specfix.cli.choosing import compared_package
    from specfix.cli.output import conclude, finish, working
    from specfix.commands import diff as command
    from specfix.pipeline.judging import Gate
    from specfix.project.config import load_config

    command.refuse_unknown_ids(only or ())
    if old and not new:
        raise SpecfixError.at("NEW", "One spec is not enough.", "Name two, or none.")
    with working(access) as context:
        if old and new:
            before, after = (compared_package(each, config, package) for each in (old, new))
            comparisons = [command.of_specs(before, after, context)]
        else:
            chosen = load_config(config).select([package] if package else [])
            comparisons = [command.of_package(each, context) for each in chosen]
        context.announce("Comparing")
        gate = Gate(fail_on.level, used_by or ())
        results = [command.diff(each, gate, only or ()) for each in comparisons]
    if report_format is DiffFormat.overlay:
        sys.stdout.write(command.as_overlay(comparisons, only or ()))
        conclude(results, verbose)
    finish("diff", results, report_format, verbose)


def review(
    access: Access,
    base: Annotated[str, typer.Option(metavar="REF", help="The commit to compare with.")],
    fail_on: shared.Threshold = FailOn.breaking,
    used_by: UsedBy = None,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Show what the working tree does to spec and models."""
    from specfix.cli.output import finish, working
    from specfix.commands import review as command
    from specfix.pipeline.judging import Gate

    with working(access) as context:
        results = command.review(config, base, Gate(fail_on.level, used_by or ()), context)
    finish("review", results, report_format, verbose)


def drift(
    access: Access,
    packages: shared.Packages = None,
    against: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Instead of today's upstream.")
    ] = None,
    fail_on: shared.Threshold = FailOn.safe,
    used_by: UsedBy = None,
    python: shared.Interpreter = None,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Say whether upstream has moved, and whether it matters."""
    from specfix.cli.output import finish, working
    from specfix.commands import drift as command
    from specfix.pipeline.judging import Gate
    from specfix.project.config import load_config

    chosen = load_config(config).select(packages or ())
    with working(access, python) as context:
        results = command.drift(chosen, against, Gate(fail_on.level, used_by or ()), context)
    finish("drift", results, report_format, verbose)


def update(
    access: Access,
    packages: shared.Packages = None,
    notes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write release notes there, in Markdown.")
    ] = None,
    python: shared.Interpreter = None,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Take today's upstream, retire actions, and regenerate."""
    from specfix.cli.output import finish, working
    from specfix.commands import update as command
    from specfix.pipeline.worker import Worker
    from specfix.project.config import load_config
    from specfix.report.release_notes import release_notes

    project = load_config(config)
    wanted = command.Notes(notes, release_notes) if notes else None
    with Worker() as worker, working(access, python) as context:
        results = command.update(project, project.select(packages or ()), wanted, context, worker)
    finish("update", results, report_format, verbose)


COMMANDS = (diff, review, drift, update)
