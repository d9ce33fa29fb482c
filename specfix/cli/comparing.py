"""The command lines of diff, review, drift and update.

Each function imports its implementation only when it runs, which keeps the start quick.
"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from specfix.cli import options
from specfix.cli.options import FailOn, Format
from specfix.sources.access import Access


class DiffFormat(StrEnum):
    """The values of --format for `diff`, which can also write an overlay."""

    text = "text"
    json = "json"
    markdown = "markdown"
    github = "github"
    overlay = "overlay"


def diff(
    access: Access,
    old: Annotated[str | None, typer.Argument(help="A path, a URL or -.")] = None,
    new: Annotated[str | None, typer.Argument(help="Likewise.")] = None,
    fail_on: options.Threshold = FailOn.never,
    used_by: options.UsedBy = None,
    only: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only such changes.")] = None,
    package: options.PackageName = None,
    config: options.ConfigFile = None,
    report_format: Annotated[
        DiffFormat, typer.Option("--format", help="How to report.")
    ] = DiffFormat.text,
    verbose: options.Verbose = False,
) -> None:
    """Compare two specs, or upstream with corrected."""
    from specfix.cli.output import finish, finish_without_report, working
    from specfix.commands import diff as command

    given = command.Options(
        old=old,
        new=new,
        fail_on=fail_on,
        used_by=used_by or (),
        only=only or (),
        package=package,
        config=config,
    )
    with working(access) as context:
        comparisons, results = command.diff(given, context)

    if report_format is DiffFormat.overlay:
        # Imported here, since it loads JSONPath and the YAML writer, which take about 60 ms.
        from specfix.commands.diff_overlay import as_overlay

        sys.stdout.write(as_overlay(comparisons, given.only))
        finish_without_report(results, verbose)
    finish("diff", results, report_format, verbose)


def review(
    access: Access,
    base: Annotated[str, typer.Option(metavar="REF", help="The commit to compare with.")],
    fail_on: options.Threshold = FailOn.breaking,
    used_by: options.UsedBy = None,
    config: options.ConfigFile = None,
    report_format: options.ReportFormat = Format.text,
    verbose: options.Verbose = False,
) -> None:
    """Show what the working tree does to spec and models."""
    from specfix.pipeline.validation import validation_worker

    # The worker starts first, so that it imports the validator while this process imports the rest.
    with validation_worker() as worker:
        from specfix.cli.output import finish, working
        from specfix.commands import review as command
        from specfix.pipeline.judging import Gate

        with working(access) as context:
            results = command.review(config, base, Gate.of(fail_on, used_by), context, worker)
    finish("review", results, report_format, verbose)


def drift(
    access: Access,
    packages: options.Packages = None,
    against: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Instead of today's upstream.")
    ] = None,
    fail_on: options.Threshold = FailOn.safe,
    used_by: options.UsedBy = None,
    python: options.Interpreter = None,
    config: options.ConfigFile = None,
    report_format: options.ReportFormat = Format.text,
    verbose: options.Verbose = False,
) -> None:
    """Say whether upstream has moved, and whether it matters."""
    from specfix.cli.output import finish, working
    from specfix.commands import drift as command
    from specfix.pipeline.judging import Gate

    with working(access, python) as context:
        results = command.drift(config, packages or (), against, Gate.of(fail_on, used_by), context)
    finish("drift", results, report_format, verbose)


def update(
    access: Access,
    packages: options.Packages = None,
    notes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write release notes there, in Markdown.")
    ] = None,
    python: options.Interpreter = None,
    config: options.ConfigFile = None,
    report_format: options.ReportFormat = Format.text,
    verbose: options.Verbose = False,
) -> None:
    """Take today's upstream, retire actions, and regenerate."""
    from specfix.pipeline.validation import validation_worker

    # The worker starts first, so that it imports the validator while this process imports the rest.
    with validation_worker() as worker:
        from specfix.cli.output import finish, working
        from specfix.commands import update as command
        from specfix.commands.notes import Notes
        from specfix.report.release_notes import release_notes

        wanted_notes = Notes(notes, release_notes) if notes else None
        with working(access, python) as context:
            results = command.update(config, packages or (), wanted_notes, context, worker)
    finish("update", results, report_format, verbose)


COMMANDS = (diff, review, drift, update)
