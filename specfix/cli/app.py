"""Turning the commands' functions into one typer application."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any, TypeAlias

import typer
from typer.core import TyperCommand

from specfix import __version__
from specfix.cli.examples import examples_of
from specfix.cli.options import option
from specfix.errors import SpecfixError
from specfix.sources.access import OPTIONS, Access

Command: TypeAlias = Callable[..., None]

_SINGLE_INPUTS = {
    "--against",
    "--base",
    "--from-error",
    "--package",
    "--returned",
    "--schema",
    "--server",
}
"""The options that a user may expect to be repeatable, but that take one value."""


def application(commands: Sequence[Command]) -> typer.Typer:
    """Return the typer application with these commands."""
    app = typer.Typer(
        callback=_specfix,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in commands:
        register = app.command(
            cls=_CommandWithSingleInputs,
            # After `run`, the options that follow a program's name are that program's.
            context_settings={"allow_interspersed_args": command.__name__ != "run"},
            epilog=examples_of(command.__name__),
        )
        register(_with_credential_options(command))
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"specfix {__version__}")
        raise typer.Exit


_Version = Annotated[
    bool,
    typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version."),
]


def _specfix(version: _Version = False) -> None:
    """Correct an upstream OpenAPI spec with overlays, and regenerate Python models from it.

    Exit status: 0 if all is well, 1 if the command found something, 2 if it could not do its job.
    """


class _CommandWithSingleInputs(TyperCommand):
    """Refuses a repeated option of `_SINGLE_INPUTS`, where typer would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # An option that is on the command line twice is in `given` twice.
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for parameter in given:
            name = parameter.opts[0]
            if name in _SINGLE_INPUTS and given.count(parameter) > 1:
                message = "This is given more than once, but takes one value."
                raise SpecfixError.at(name, message, "Run the command once for each.")
        return super().parse_args(ctx, args)


def _with_credential_options(command: Command) -> Command:
    """Replace a command's parameter `access` with one option for each credential."""
    signature = inspect.signature(command)
    if "access" not in signature.parameters:
        return command

    @wraps(command)
    def with_access(**arguments: Any) -> None:
        credentials = {name: arguments.pop(name) for name in OPTIONS}
        command(access=Access(**credentials), **arguments)

    own_parameters = dict(signature.parameters)
    del own_parameters["access"]
    parameters = [*own_parameters.values(), *_credential_parameters()]

    # typer reads the options from these two attributes.
    vars(with_access)["__signature__"] = signature.replace(parameters=parameters)
    with_access.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_access


def _credential_parameters() -> list[inspect.Parameter]:
    parameters = []
    for name, credential in OPTIONS.items():
        flag = option(f"--{name.replace('_', '-')}", credential.metavar, credential.help)
        annotation = Annotated[credential.kind | None, flag]  # type: ignore[name-defined]
        kind = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(name, kind, default=None, annotation=annotation))
    return parameters
