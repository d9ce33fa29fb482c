"""The command lines of check, patch and probe.

Each function imports its implementation only when it runs, which keeps the start quick.
"""

from pathlib import Path
from typing import Annotated

import typer

from specfix.cli import options
from specfix.cli.options import Format
from specfix.errors import SpecfixError
from specfix.sources.access import Access


def check(
    access: Access,
    payloads: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PAYLOAD]...", help="Payloads or recordings: files, folders or -."),
    ] = None,
    spec: options.Specs = None,
    overlay: options.Overlays = None,
    schema: Annotated[
        str | None, typer.Option(metavar="NAME", help="Instead of going by apiVersion and kind.")
    ] = None,
    operation: Annotated[
        str | None, typer.Option(metavar="NAME", help='The reply of this, such as "GET /pets".')
    ] = None,
    status: Annotated[
        int | None, typer.Option(metavar="N", help="With --operation: its status.")
    ] = None,
    examples: Annotated[bool, typer.Option("--examples", help="The spec's own examples.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Judge by the letter of the spec, not by the models.")
    ] = False,
    suggest: options.Suggest = None,
    returned: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compare with what came back.")
    ] = None,
    package: options.PackageName = None,
    config: options.ConfigFile = None,
    report_format: options.ReportFormat = Format.text,
    verbose: options.Verbose = False,
) -> None:
    """Check payloads or recorded traffic against the corrected spec."""
    from specfix.cli.output import finish, working
    from specfix.commands import check as command

    given = command.Options(
        payloads=payloads or (),
        specs=spec or (),
        overlays=overlay or (),
        schema=schema,
        operation=operation,
        status=status,
        examples=examples,
        strict=strict,
        suggest=suggest,
        returned=returned,
        package=package,
        config=config,
    )
    with working(access) as context:
        result = command.check(given, context)
    finish("check", [result], report_format, verbose)


def patch(
    access: Access,
    edit: Annotated[
        str | None,
        typer.Argument(
            help="optional, required, nullable, enum, type, format, add, remove or rename."
        ),
    ] = None,
    name: Annotated[
        str | None,
        typer.Argument(metavar="[SCHEMA.PROPERTY]", help="In the spec's names or Python's."),
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[VALUE]...", help="Values to allow, types, a format or a new name."
        ),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why upstream is wrong.")
    ] = None,
    link: Annotated[str | None, typer.Option(metavar="URL", help="A report of the fault.")] = None,
    from_error: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A client's traceback, or -.")
    ] = None,
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="The overlay to add to.")] = None,
    spec: options.Specs = None,
    package: options.PackageName = None,
    config: options.ConfigFile = None,
    report_format: options.ReportFormat = Format.text,
) -> None:
    """Write an overlay action without typing JSONPath."""
    from specfix.cli.output import finish, working
    from specfix.commands.choosing import one_package, project_around, refuse_together
    from specfix.commands.patch import Patcher

    if from_error:
        refuse_together("--from-error", {"SCHEMA.PROPERTY": name})
    elif not edit or not name:
        next_step = "Give EDIT and SCHEMA.PROPERTY, or --from-error."
        raise SpecfixError.at("patch", "What is to change?", next_step)
    elif not reason or not reason.strip():
        raise SpecfixError.at("--reason", "Every action needs one.", "Say why upstream is wrong.")

    with working(access) as context:
        chosen = one_package(spec or (), (), package, config)
        patcher = Patcher(chosen, to, context, project_around(config))
    if from_error:
        result = patcher.from_error(from_error, reason, link)
    else:
        assert edit and name and reason  # The checks above have made sure of that.
        result = patcher.by_name(edit, name, values or (), reason, link)
    finish("patch", [result], report_format)


def probe(
    access: Access,
    manifests: Annotated[
        list[Path], typer.Argument(metavar="MANIFEST...", help="Files, folders or -.")
    ],
    server: Annotated[
        str, typer.Option(metavar="SERVER", help="cluster:, or an API server's URL.")
    ],
    suggest: options.Suggest = None,
    rate: Annotated[
        float, typer.Option(min=0.01, metavar="N", help="Requests a second, at most.")
    ] = 20,
    aggregated: Annotated[
        bool, typer.Option("--aggregated", help="Also kinds whose server may ignore dryRun.")
    ] = False,
    report_format: options.ReportFormat = Format.text,
    verbose: options.Verbose = False,
) -> None:
    """Ask a server, by dry run, which required fields are not."""
    from specfix.cli.output import finish, working
    from specfix.commands import probe as command
    from specfix.commands.choosing import project_around

    project = project_around() if suggest else None
    with working(access) as context:
        result = command.probe(
            manifests,
            server,
            context,
            rate=rate,
            aggregated=aggregated,
            suggest=suggest,
            config=project,
        )
    finish("probe", [result], report_format, verbose)


COMMANDS = (check, patch, probe)
