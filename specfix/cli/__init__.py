"""The command line: the only code that prints or exits.

Each command imports its implementation and its report only when it runs. Importing all of them
would add half a second to every run, while `--help` takes a tenth of a second without them.
"""

import gc
import io
import os
import sys

from specfix.cli import checking, comparing, generating, running
from specfix.cli.app import Command, application
from specfix.commands.failures import as_specfix_error
from specfix.pipeline.worker import forking_allowed

_COMMANDS = (*generating.COMMANDS, *comparing.COMMANDS, *checking.COMMANDS, *running.COMMANDS)


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    # A run is short and makes few cycles, so the collector would only rescan the spec.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")

    try:
        with forking_allowed():
            application(_commands_for(sys.argv[1:]))(prog_name="specfix")
    except Exception as error:
        if os.environ.get("SPECFIX_DEBUG"):
            raise
        from specfix.cli.output import show_failure

        # For an exception Python would exit 1, which here means that a command found something.
        show_failure(as_specfix_error(error))
        sys.exit(2)
    finally:
        # Python collects once more as it exits. Freezing leaves it nothing to scan.
        gc.freeze()


def _commands_for(arguments: list[str]) -> list[Command]:
    """Return the command that the arguments name, or else all. typer is slow to set each up."""
    for command in _COMMANDS:
        if arguments[:1] == [command.__name__]:
            return [command]
    return list(_COMMANDS)
