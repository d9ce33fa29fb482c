"""init, fetch, regen, apply and lint."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from specfix.cli import app as shared
from specfix.cli.app import Format
from specfix.errors import Place, SpecfixError


def init(
    source: Annotated[str, typer.Argument(help="A path, a URL, or kubernetes@v1.34.3.")],
    name: Annotated[str | None, typer.Option(help="The Python package's name.")] = None,
    style: shared.StyleName = None,
    client: shared.ClientName = None,
) -> None:
    """Write specfix.toml and overlays/ in this folder."""
    from specfix.codegen.target import target_for
    from specfix.project.scaffold import create_project

    target_for(style, client, Place("the command line"))
    path = create_project(Path.cwd(), source, name, style, client)
    print(f"Wrote {path.name} and overlays/.\nNext:\n  specfix regen")


def fetch(
    packages: shared.Packages = None,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
) -> None:
    """Download upstream, and pin it."""
    from specfix.cli.output import finish, progress
    from specfix.pipeline import upstream
    from specfix.project.config import load_config

    with progress() as on_progress:
        results = upstream.fetch(load_config(config).select(packages or ()), on_progress)
    finish("fetch", results, report_format, verbose=False)


def regen(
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
        Path | None, typer.Option(metavar="DIR", help="With --spec: the package.")
    ] = None,
    style: shared.StyleName = None,
    client: shared.ClientName = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this schema, and what it refers to."),
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Templates to use before the built-in ones.")
    ] = None,
    token_env: shared.TokenEnv = None,
    ca: shared.CaFile = None,
    client_cert: shared.ClientCert = None,
    client_key: shared.ClientKey = None,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Apply the overlays, and regenerate the models."""
    from dataclasses import replace

    from specfix.cli.choosing import loose_package, refuse_together, with_access, with_allowed_refs
    from specfix.cli.output import finish, progress
    from specfix.pipeline.background import Worker
    from specfix.project.config import Access, load_config

    access = Access(token_env, ca, client_cert, client_key)
    if spec is None:
        loose = {
            "--overlay": overlay,
            "--out": out,
            "--style": style,
            "--client": client,
            "--include": include,
        }
        refuse_together("a config file", loose, "Set it there, or add --spec.")
        configured = load_config(config).select(packages or ())
        chosen = [
            with_access(replace(p, templates=templates or p.templates), access) for p in configured
        ]
    elif out is None:
        raise SpecfixError.at("--spec", "This needs a folder for the package.", "Add --out DIR.")
    else:
        refuse_together("--spec", {"PACKAGE": packages, "--config": config}, "Leave one out.")
        package = loose_package(spec, overlay, with_allowed_refs(access, None, None), out)
        chosen = [
            replace(package, style=style, client=client, include=include or (), templates=templates)
        ]
    with Worker() as worker, progress() as on_progress:
        from specfix.pipeline import regen as pipeline

        results = pipeline.regen(
            chosen, worker, on_progress, check=check, update=update, strict=strict, force=force
        )
    finish("regen", results, report_format, verbose)


def apply(
    source: Annotated[str, typer.Argument(help="A path, a URL or -.")],
    overlays: Annotated[list[str], typer.Argument(metavar="OVERLAY...")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Instead of stdout.")
    ] = None,
    strict: shared.Strict = False,
    token_env: shared.TokenEnv = None,
    ca: shared.CaFile = None,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Apply overlays, and write the corrected document."""
    from specfix.cli.output import finish, progress
    from specfix.pipeline import overlays as pipeline
    from specfix.project.config import Access

    output = None if str(output) == "-" else output
    with progress() as on_progress:
        result, text = pipeline.apply(
            source, overlays, output, strict, Access(token_env, ca), on_progress
        )
    sys.stdout.write(text)
    finish("apply", [result], report_format, verbose, sys.stdout if output else sys.stderr)


def lint(
    overlays: Annotated[list[str], typer.Argument(metavar="OVERLAY...")],
    report_format: shared.ReportFormat = Format.text,
) -> None:
    """Say whether overlays are valid."""
    from specfix.cli.output import finish
    from specfix.pipeline import overlays as pipeline

    finish("lint", [pipeline.lint(overlays)], report_format, verbose=False)


COMMANDS = (init, fetch, regen, apply, lint)
