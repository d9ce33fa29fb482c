"""run."""

from typing import Annotated

import typer

from specfix.cli import app as shared


def run(
    command: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="A program and its arguments.")
    ],
    package: shared.PackageName = None,
    config: shared.ConfigFile = None,
) -> None:
    """Run a program with the project's packages installed."""
    from specfix.commands.run import run as run_program
    from specfix.project.config import load_config

    raise typer.Exit(run_program(load_config(config).select([package] if package else []), command))


COMMANDS = (run,)
