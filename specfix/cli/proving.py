"""check, patch and probe."""

from pathlib import Path
from typing import Annotated

import typer

from specfix.cli import app as shared
from specfix.cli.app import Format
from specfix.errors import SpecfixError
from specfix.sources.access import Access


def check(
    access: Access,
    payloads: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PAYLOAD]...", help="Payloads or recordings: files, folders or -."),
    ] = None,
    spec: shared.SpecSource = None,
    overlay: shared.Overlays = None,
    schema: Annotated[
        str | None, typer.Option(metavar="NAME", help="Instead of going by apiVersion and kind.")
    ] = None,
    operation: Annotated[
        str | None, typer.Option(metavar="NAME", help='The reply of this, such as "GET /pets".')
    ] = None,
    status: Annotated[
        int | None,
        typer.Option(min=100, max=599, metavar="N", help="With --operation: its status."),
    ] = None,
    examples: Annotated[bool, typer.Option("--examples", help="The spec's own examples.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Judge by the letter of the spec, not by the models.")
    ] = False,
    suggest: shared.Suggest = None,
    returned: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compare with what came back.")
    ] = None,
    package: shared.PackageName = None,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Check payloads or recorded traffic against the corrected spec."""
    from specfix.cli.choosing import one_package, project_around, refuse_together
    from specfix.cli.output import finish, working
    from specfix.commands import check as command

    choice, payloads = (spec, overlay, package, config), payloads or []
    if not payloads and not examples:
        raise SpecfixError.at("check", "What is to be checked?", "Name a file, or use --examples.")
    if schema:
        refuse_together("--schema", {"--operation": operation}, "Leave one out.")
    if status and not operation:
        raise SpecfixError.at("--status", "This needs an operation.", "Add --operation.")
    with working(access) as context:
        if returned:
            others = {"--suggest": suggest, "--operation": operation, "--examples": examples}
            refuse_together("--returned", others | {"--strict": strict}, "Leave one out.")
            chosen = one_package(*choice) if any(choice) or schema else None
            result = command.check_returned(payloads, returned, chosen, schema, context)
        else:
            wanted = command.Wanted(schema, operation, status, examples, strict)
            project = project_around(config) if suggest else None
            result = command.check(
                payloads, one_package(*choice), wanted, suggest, context, project
            )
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
    spec: shared.SpecSource = None,
    package: shared.PackageName = None,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
) -> None:
    """Write an overlay action without typing JSONPath."""
    from specfix.cli.choosing import one_package, project_around, refuse_together
    from specfix.cli.output import finish, working
    from specfix.commands.patch import Patcher

    if from_error:
        refuse_together("--from-error", {"SCHEMA.PROPERTY": name}, "Leave one out.")
    elif not edit or not name:
        raise SpecfixError.at(
            "patch", "What is to change?", "Give EDIT and SCHEMA.PROPERTY, or --from-error."
        )
    elif not reason or not reason.strip():
        raise SpecfixError.at("--reason", "Every action needs one.", "Say why upstream is wrong.")
    with working(access) as context:
        chosen = one_package(spec, None, package, config)
        patcher = Patcher(chosen, to, context, project_around(config))
    if from_error:
        result = patcher.from_error(from_error, reason, link)
    else:
        result = patcher.by_name(edit or "", name or "", values or (), reason or "", link)
    finish("patch", [result], report_format, verbose=False)


def probe(
    access: Access,
    manifests: Annotated[
        list[Path], typer.Argument(metavar="MANIFEST...", help="Files, folders or -.")
    ],
    server: Annotated[
        str, typer.Option(metavar="SERVER", help="cluster:, or an API server's URL.")
    ],
    suggest: shared.Suggest = None,
    rate: Annotated[
        float, typer.Option(min=0.01, metavar="N", help="Requests a second, at most.")
    ] = 20,
    aggregated: Annotated[
        bool, typer.Option("--aggregated", help="Also kinds whose server may ignore dryRun.")
    ] = False,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Ask a server, by dry run, which required fields are not."""
    from specfix.cli.choosing import project_around
    from specfix.cli.output import finish, working
    from specfix.commands import probe as command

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
