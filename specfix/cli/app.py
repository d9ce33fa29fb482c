"""The application, and the options that several commands share."""

import inspect
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from specfix import __version__
from specfix.cli.examples import examples_of
from specfix.errors import SpecfixError
from specfix.sources.access import OPTIONS, Access

if TYPE_CHECKING:
    from specfix.diff.rules import Level


_SINGLE_INPUTS = {"--against", "--base", "--server", "--returned", "--from-error"}
_SINGLE_INPUTS |= {"--package", "--schema"}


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

    @property
    def level(self) -> "Level | None":
        """The lowest level that fails a run, or None for `never`."""
        from specfix.diff.rules import LEVELS

        return next((level for level in LEVELS if level == self.value), None)


def _option(name: str, metavar: str, help_text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, metavar=metavar, help=help_text)
    return option


Packages = Annotated[
    list[str] | None, typer.Argument(metavar="[PACKAGE]...", help="All of them if none is named.")
]
PackageName = Annotated[str | None, _option("--package", "NAME", "Which configured package.")]
ConfigFile = Annotated[
    Path | None, _option("--config", "FILE", "Instead of the nearest specfix.toml.")
]
SpecSource = Annotated[
    list[str] | None,
    _option("--spec", "SOURCE", "Instead of the config: a path, a URL or -. Several are merged."),
]
Overlays = Annotated[
    list[str] | None, _option("--overlay", "OVERLAY", "A file, a glob, a folder or builtin:NAME.")
]
StyleName = Annotated[str | None, _option("--style", "STYLE", "plain (the default) or pydantic.")]
ClientName = Annotated[
    str | None, _option("--client", "CLIENT", "Be a drop-in for kubernetes-26 to kubernetes-37.")
]
Interpreter = Annotated[
    str | None, _option("--python", "PATH", "The interpreter that has a python: source.")
]
Suggest = Annotated[Path | None, _option("--suggest", "FILE", "Write the fixes to this overlay.")]
ReportFormat = Annotated[Format, typer.Option("--format", help="How to report.")]
Threshold = Annotated[FailOn, typer.Option("--fail-on", help="Exit 1 at this level or above.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List every row and warning.")]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on a redundant or broken action.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"specfix {__version__}")
        raise typer.Exit


def _specfix(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Correct an upstream OpenAPI spec with overlays, and regenerate Python models from it.

    Exit status: 0 if all is well, 1 if the command found something, 2 if it could not do its job.
    """


class _Command(TyperCommand):
    """Refuses an input that is given twice, where typer would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option in given:
            if option.opts[0] in _SINGLE_INPUTS and given.count(option) > 1:
                message = "This is given more than once, but takes one value."
                raise SpecfixError.at(option.opts[0], message, "Run the command once for each.")
        return super().parse_args(ctx, args)


def _with_credential_options(command: Callable[..., None]) -> Callable[..., None]:
    """A command's parameter `access` becomes one option for each credential."""
    signature = inspect.signature(command)
    if "access" not in signature.parameters:
        return command

    @wraps(command)
    def run(**arguments: Any) -> None:
        access = Access(**{name: arguments.pop(name) for name in OPTIONS})
        command(access=access, **arguments)

    parameters = [each for each in signature.parameters.values() if each.name != "access"]
    for name, each in OPTIONS.items():
        option = _option(f"--{name.replace('_', '-')}", each.metavar, each.help)
        hint = Annotated[each.kind | None, option]  # type: ignore[name-defined]
        kind = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(name, kind, default=None, annotation=hint))
    vars(run)["__signature__"] = signature.replace(parameters=parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def application(commands: Sequence[Callable[..., None]]) -> typer.Typer:
    """The typer application with these commands."""
    app = typer.Typer(
        callback=_specfix,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in commands:
        # What follows the name of a program is the program's.
        settings = {"allow_interspersed_args": command.__name__ != "run"}
        add = app.command(
            cls=_Command, context_settings=settings, epilog=examples_of(command.__name__)
        )
        add(_with_credential_options(command))
    return app
