"""The command line of run."""

from typing import Annotated

import typer

from specfix.cli import options


def run(
    command: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="A program and its arguments.")
    ],
    package: options.PackageName = None,
    config: options.ConfigFile = None,
) -> None:
    """Run a program with the project's packages installed."""
    from specfix.commands.choosing import configured_packages
    from specfix.commands.run import run as run_program

    status = run_program(configured_packages(config, package), command)
    raise typer.Exit(status)


COMMANDS = (run,)
