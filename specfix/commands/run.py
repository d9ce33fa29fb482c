"""Run a program with the project's packages importable and installed."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence

from specfix.errors import SpecfixError
from specfix.project.config import Package
from specfix.project.running import environment_for


def run(packages: Sequence[Package], command: Sequence[str]) -> int:
    """Become the program. On Windows, which cannot do that, wait for it and give its status."""
    environment = environment_for(packages, os.environ)
    if (program := shutil.which(command[0])) is None:
        raise SpecfixError.at(command[0], "There is no such program.", "Check its name, and PATH.")
    if sys.platform == "win32":
        # The console sends Ctrl-C to the program too, and the program decides what it means.
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call([program, *command[1:]], env=environment)
    # Python ignores these two, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    return os.execve(program, list(command), environment)
