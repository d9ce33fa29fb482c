"""The arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    """The values of --format."""

    text = "text"
    json = "json"
    markdown = "markdown"
    github = "github"


class FailOn(StrEnum):
    """The values of --fail-on."""

    docs = "docs"
    safe = "safe"
    caution = "caution"
    breaking = "breaking"
    never = "never"


def option(name: str, metavar: str, help_text: str) -> typer.models.OptionInfo:
    """Return an option that takes a value."""
    info: typer.models.OptionInfo = typer.Option(name, metavar=metavar, help=help_text)
    return info


Packages = Annotated[
    list[str] | None, typer.Argument(metavar="[PACKAGE]...", help="All of them if none is named.")
]
PackageName = Annotated[str | None, option("--package", "NAME", "Which configured package.")]
ConfigFile = Annotated[
    Path | None, option("--config", "FILE", "Instead of the nearest specfix.toml.")
]
Specs = Annotated[
    list[str] | None,
    option("--spec", "SOURCE", "Instead of the config: a path, a URL or -. Several are merged."),
]
Overlays = Annotated[
    list[str] | None, option("--overlay", "OVERLAY", "A file, a glob, a folder or builtin:NAME.")
]
StyleName = Annotated[str | None, option("--style", "STYLE", "plain (the default) or pydantic.")]
ClientName = Annotated[
    str | None, option("--client", "CLIENT", "Be a drop-in for kubernetes-26 to kubernetes-37.")
]
WithApi = Annotated[bool, typer.Option("--api", help="Also generate a client, with methods.")]
Interpreter = Annotated[
    str | None, option("--python", "PATH", "The interpreter that has a python: source.")
]
Suggest = Annotated[Path | None, option("--suggest", "FILE", "Write the fixes to this overlay.")]
UsedBy = Annotated[
    list[Path] | None,
    option("--used-by", "PATH", "Count only what these programs and manifests use."),
]
ReportFormat = Annotated[Format, typer.Option("--format", help="How to report.")]
Threshold = Annotated[FailOn, typer.Option("--fail-on", help="Exit 1 at this level or above.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List every row and warning.")]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on a redundant or broken action.")]
