"""Run a program with the project's packages importable and installed."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.project.config import Package
from specfix.sdk.running import environment_for

_PYTHON = re.compile(r"(python|pypy)[0-9.]*[tw]?(\.exe)?|py(\.exe)?", re.IGNORECASE)
# Several flags may share a dash, and the last may take a value, as in `-uWerror`.
_OPTIONS = re.compile(r"-(?=[A-Za-z])(?P<flags>[bBdEiIOPqRsSuvx]*)(?P<last>[cmWX]?)")


def run(packages: Sequence[Package], command: Sequence[str]) -> int:
    """Become the program. On Windows, which cannot do that, wait for it and give its status."""
    environment = environment_for(packages, os.environ)
    if (program := shutil.which(command[0])) is None:
        raise SpecfixError.at(command[0], "There is no such program.", "Check its name, and PATH.")
    _refuse_isolated_python(command)
    if sys.platform == "win32":
        # The console sends Ctrl-C to the program too, and the program decides what it means.
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call([program, *command[1:]], env=environment)
    # Python ignores these two, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    return os.execve(program, list(command), environment)


def _refuse_isolated_python(command: Sequence[str]) -> None:
    """With -I, -E or -S, Python would run the program without its corrections."""
    if not _PYTHON.fullmatch(Path(command[0]).name):
        return
    # Python's own options end at a script, at -c or at -m.
    arguments = iter(command[1:])
    for argument in arguments:
        options = _OPTIONS.match(argument)
        if options is None:
            return
        for flag in "IES":
            if flag in options["flags"]:
                raise SpecfixError.at(
                    f"{command[0]} -{flag}",
                    "With this option, Python does not load what `specfix run` gives it.",
                    "Leave it out, or have the program call its package's install().",
                )
        if options["last"] in ("c", "m"):
            return
        if options["last"] and options.end() == len(argument):
            next(arguments, None)
