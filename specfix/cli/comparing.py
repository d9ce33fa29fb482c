"""diff, review and drift."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from specfix.cli import app as shared
from specfix.cli.app import FailOn, Format
from specfix.errors import SpecfixError


class DiffFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    github = "github"
    overlay = "overlay"


def diff(
    old: Annotated[str | None, typer.Argument(help="A path, a URL or -.")] = None,
    new: Annotated[str | None, typer.Argument(help="Likewise.")] = None,
    fail_on: shared.Threshold = FailOn.never,
    only: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only such changes.")] = None,
    package: shared.PackageName = None,
    token_env: shared.TokenEnv = None,
    ca: shared.CaFile = None,
    config: shared.ConfigFile = None,
    report_format: Annotated[
        DiffFormat, typer.Option("--format", help="How to report.")
    ] = DiffFormat.text,
    verbose: shared.Verbose = False,
) -> None:
    """Compare two specs, or upstream with corrected."""
    from specfix.cli.choosing import with_access, with_allowed_refs
    from specfix.cli.output import conclude, finish, progress
    from specfix.pipeline.diff import Differ
    from specfix.project.config import Access, load_config

    access = Access(token_env, ca)
    with progress() as on_progress:
        differ = Differ(fail_on.level, only or (), on_progress)
        if old and new:
            results = [differ.sources(old, new, with_allowed_refs(access, config, package))]
        elif old:
            raise SpecfixError.at("NEW", "One spec is not enough.", "Name two, or none.")
        else:
            chosen = load_config(config).select([package] if package else [])
            results = [differ.package(with_access(each, access)) for each in chosen]
    if report_format is DiffFormat.overlay:
        sys.stdout.write(differ.as_overlay())
        conclude(results, verbose)
    finish("diff", results, report_format, verbose)


def review(
    base: Annotated[str, typer.Option(metavar="REF", help="The commit to compare with.")],
    fail_on: shared.Threshold = FailOn.breaking,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Show what the working tree does to spec and models."""
    from specfix.cli.output import finish, progress
    from specfix.pipeline import review as pipeline
    from specfix.project.config import load_config

    with progress() as on_progress:
        results = pipeline.review(load_config(config), base, fail_on.level, on_progress)
    finish("review", results, report_format, verbose)


def drift(
    packages: shared.Packages = None,
    against: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Instead of today's upstream.")
    ] = None,
    fail_on: shared.Threshold = FailOn.safe,
    token_env: shared.TokenEnv = None,
    ca: shared.CaFile = None,
    config: shared.ConfigFile = None,
    report_format: shared.ReportFormat = Format.text,
    verbose: shared.Verbose = False,
) -> None:
    """Say whether upstream has moved, and whether it matters."""
    from specfix.cli.choosing import with_access
    from specfix.cli.output import finish, progress
    from specfix.pipeline import drift as pipeline
    from specfix.project.config import Access, load_config

    access = Access(token_env, ca)
    chosen = load_config(config).select(packages or ())
    if not against:
        chosen = [with_access(package, access) for package in chosen]
    with progress() as on_progress:
        results = pipeline.drift(chosen, against, access, fail_on.level, on_progress)
    finish("drift", results, report_format, verbose)


COMMANDS = (diff, review, drift)
