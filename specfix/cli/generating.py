"""The command lines of init, fetch, regen, apply and lint.

Each function imports its implementation only when it runs, which keeps the start quick.
"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from specfix.cli import options
from specfix.cli.options import Format
from specfix.errors import has_errors
from specfix.sources.access import Access


def init(
    access: Access,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="python:MODULE, cluster:, a path, a URL or kubernetes@v1.34.3.",
        ),
    ],
    name: Annotated[str | None, typer.Option(help="The Python package's name.")] = None,
    style: options.StyleName = None,
    client: options.ClientName = None,
    api: options.WithApi = False,
    python: options.Interpreter = None,
) -> None:
    """Write specfix.toml and overlays/ in this folder."""
    from specfix.cli.output import finish
    from specfix.commands import init as command

    result = command.init(
        sources, name=name, style=style, client=client, api=api, python=python, access=access
    )
    finish("init", [result], Format.text)


def fetch(
    access: Access,
    packages: options.Packages = None,
    python: options.Interpreter = None,
    config: options.ConfigFile = None,
    report_format: options.ReportFormat = Format.text,
) -> None:
    """Download upstream, and pin it."""
    from specfix.cli.output import finish, working
    from specfix.commands import fetch as command

    with working(access, python) as context:
        results = command.fetch(config, packages or (), context)
    finish("fetch", results, report_format)


def regen(
    access: Access,
    packages: options.Packages = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if stale.")] = False,
    update: Annotated[bool, typer.Option("--update", help="Download upstream again.")] = False,
    strict: options.Strict = False,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite files that are not specfix's.")
    ] = False,
    spec: options.Specs = None,
    overlay: options.Overlays = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="With --spec: the package.")
    ] = None,
    style: options.StyleName = None,
    client: options.ClientName = None,
    api: options.WithApi = False,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this schema, operation or tag, and what it needs."),
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Templates to use before the built-in ones.")
    ] = None,
    python: options.Interpreter = None,
    config: options.ConfigFile = None,
    report_format: options.ReportFormat = Format.text,
    verbose: options.Verbose = False,
) -> None:
    """Apply the overlays, and regenerate the models."""
    from specfix.pipeline.validation import validation_worker

    # The worker starts first, so that it imports the validator while this process imports the rest.
    with validation_worker() as worker:
        from specfix.cli.output import finish, working
        from specfix.commands import regen as command

        given = command.Options(
            config=config,
            packages=packages or (),
            check=check,
            update=update,
            strict=strict,
            force=force,
            specs=spec or (),
            overlays=overlay or (),
            out=out,
            style=style,
            client=client,
            api=api,
            include=include or (),
            templates=templates,
        )
        with working(access, python) as context:
            results = command.regen(given, context, worker)
    finish("regen", results, report_format, verbose)


def apply(
    access: Access,
    source: Annotated[str, typer.Argument(help="A path, a URL or -.")],
    overlays: Annotated[list[str], typer.Argument(metavar="OVERLAY...")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Instead of stdout.")
    ] = None,
    strict: options.Strict = False,
    report_format: options.ReportFormat = Format.text,
    verbose: options.Verbose = False,
) -> None:
    """Apply overlays, and write the corrected document."""
    from specfix.cli.output import finish, working
    from specfix.commands import apply as command

    with working(access) as context:
        applied = command.apply(source, overlays, output, strict, context)

    report_stream = sys.stdout
    if applied.output is None:
        # The document takes stdout, so the report goes to stderr.
        report_stream = sys.stderr
        if not has_errors(applied.result.notices):
            sys.stdout.write(applied.as_text())
    finish("apply", [applied.result], report_format, verbose, report_stream)


def lint(
    overlays: Annotated[list[str], typer.Argument(metavar="OVERLAY...")],
    report_format: options.ReportFormat = Format.text,
) -> None:
    """Say whether overlays are valid."""
    from specfix.cli.output import finish
    from specfix.commands import lint as command

    finish("lint", [command.lint(overlays)], report_format)


COMMANDS = (init, fetch, regen, apply, lint)
