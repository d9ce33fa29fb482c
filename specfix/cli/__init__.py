"""The command line: the only code that prints or exits.

Each command imports its work when it runs, so that `--help` starts at once.
"""

import gc
import io
import os
import sys

from specfix.cli import comparing, generating, proving, running
from specfix.cli.app import application
from specfix.errors import SpecfixError

_COMMANDS = (*generating.COMMANDS, *comparing.COMMANDS, *proving.COMMANDS, *running.COMMANDS)


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    # A run is short and makes few cycles, so the collector would only rescan the spec.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        # typer works out the options of every command that it is given.
        named = [command for command in _COMMANDS if [command.__name__] == sys.argv[1:2]]
        application(named or _COMMANDS)(prog_name="specfix")
    except Exception as error:
        if os.environ.get("SPECFIX_DEBUG"):
            raise
        from specfix.cli.output import show_failure

        show_failure(error if isinstance(error, SpecfixError) else _unforeseen(error))
        sys.exit(2)
    finally:
        gc.freeze()


def _unforeseen(error: Exception) -> SpecfixError:
    """The error for an exception that nothing caught.

    Python would exit 1, which here means that a command found something.
    """
    if isinstance(error, RecursionError):
        message = "The input is nested too deeply to work on."
        return SpecfixError.at("specfix", message, "Flatten it with references.")
    if isinstance(error, MemoryError):
        return SpecfixError.at("specfix", "Memory ran out.", "Check the size of the input.")
    if isinstance(error, OSError):
        place = str(error.filename or "specfix")
        return SpecfixError.at(
            place, f"{error.strerror or error}.", "Check the path, space and rights."
        )
    message = f"An internal error occurred ({type(error).__name__})."
    return SpecfixError.at("specfix", message, "Please report it; SPECFIX_DEBUG=1 shows where.")
