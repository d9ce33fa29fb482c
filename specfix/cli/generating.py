"""init, fetch, regen, apply and lint."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from specfix.cli import app as shared
from specfix.cli.app import Format
from specfix.errors import SpecfixError
from specfix.sources.access import Access

WithApi = Annotated[bool, typer.Option("--api", help="Also generate a client, with methods.")]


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
    style: shared.StyleName = None,
    client: shared.ClientName = None,
    api: WithApi = False,
    python: shared.Interpreter = None,
) -> None:
    """Write specfix.toml and overlays/ in this folder."""
    from specfix.cli.output import finish
    from specfix.commands import init as command

    result = command.init(Path.cwd(), sources, name, style, client, api, python, access)
    finish("init", [result], Format.text, verbose=False)


def fetch(
    access: Access,
    packages: shared.Packages = None,
    python: shared.Interpreter = None,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
) -> None:
    """Download upstream, and pin it."""
    from specfix.cli.output import finish, working
    from specfix.commands import fetch as command
    from specfix.project.config import load_config

    project = load_config(config)
    with working(access, python) as context:
        results = command.fetch(project, project.select(packages or ()), context)
    finish("fetch", results, report_format, verbose=False)


def regen(
    access: Access,
    packages: shared.Packages = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if stale.")] = False,
    update: Annotated[bool, typer.Option("--update", help="Download upstream again.")] = False,
    strict: shared.Strict = False,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite files that are not specfix's.")
    ] = False,
    spec: shared.SpecSource = None,
    overlay: shared.Overlays = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="With --spec: the package.")
    ] = None,
    style: shared.StyleName = None,
    client: shared.ClientName = None,
    api: WithApi = False,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this schema, operation or tag, and what it needs."),
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Templates to use before the built-in ones.")
    ] = None,
    python: shared.Interpreter = None,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Apply the overlays, and regenerate the models."""
    from dataclasses import replace

    from specfix.cli.choosing import loose_package, project_around, refuse_together
    from specfix.cli.output import finish, working
    from specfix.pipeline.worker import Worker
    from specfix.project.config import Config, load_config

    project: Config | None
    if not spec:
        loose = {
            "--overlay": overlay,
            "--out": out,
            "--style": style,
            "--client": client,
            "--include": include,
        }
        refuse_together("a config file", loose, "Set it there, or add --spec.")
        project = load_config(config)
        configured = project.select(packages or ())
        chosen = [
            replace(p, templates=templates or p.templates, api=api or p.api) for p in configured
        ]
    elif out is None or not out.strip():
        raise SpecfixError.at("--spec", "This needs a folder for the package.", "Add --out DIR.")
    else:
        refuse_together("--spec", {"PACKAGE": packages, "--config": config}, "Leave one out.")
        project = project_around()
        package = loose_package(spec, overlay, None, None, Path(out))
        chosen = [
            replace(
                package,
                style=style,
                client=client,
                api=api,
                include=include or (),
                templates=templates,
            )
        ]
    with Worker() as worker, working(access, python) as context:
        # Imported only now, so that the worker starts on its own imports first.
        from specfix.commands import regen as command

        results = command.regen(
            chosen,
            context,
            worker,
            check=check,
            update=update,
            strict=strict,
            force=force,
            config=project,
        )
    finish("regen", results, report_format, verbose)


def apply(
    access: Access,
    source: Annotated[str, typer.Argument(help="A path, a URL or -.")],
    overlays: Annotated[list[str], typer.Argument(metavar="OVERLAY...")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Instead of stdout.")
    ] = None,
    strict: shared.Strict = False,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Apply overlays, and write the corrected document."""
    from specfix.cli.choosing import project_around
    from specfix.cli.output import finish, working
    from specfix.commands import apply as command

    output = None if str(output) == "-" else output
    project = project_around(replaced=output) if output else None
    with working(access) as context:
        result, text = command.apply(source, overlays, output, strict, context, project)
    sys.stdout.write(text)
    finish("apply", [result], report_format, verbose, sys.stdout if output else sys.stderr)


def lint(
    overlays: Annotated[list[str], typer.Argument(metavar="OVERLAY...")],
    report_format: shared.ReportFormat = Format.text,
) -> None:
    """Say whether overlays are valid."""
    from specfix.cli.output import finish
    from specfix.commands import lint as command

    finish("lint", [command.lint(overlays)], report_format, verbose=False)


COMMANDS = (init, fetch, regen, apply, lint)
