"""The run command: running a program with the project's packages importable.

The corrections that those packages make to an installed SDK apply in the program too.
"""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence

from specfix.errors import SpecfixError
from specfix.project.config import Package
from specfix.sdk.running import GeneratedPackage, environment_for, refuse_isolated_python


def run(packages: Sequence[Package], command: Sequence[str]) -> int:
    """Replace this process with the program. On Windows, wait for it and return its status."""
    environment = environment_for([_generated(package) for package in packages], os.environ)
    program = shutil.which(command[0])
    if program is None:
        raise SpecfixError.at(command[0], "There is no such program.", "Check its name, and PATH.")
    refuse_isolated_python(command)

    if sys.platform == "win32":
        # The console sends Ctrl-C to the program too, and the program decides what it means.
        signal.signal(signal.SIGINT, lambda number, frame: None)
        return subprocess.call([program, *command[1:]], env=environment)

    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    return os.execve(program, list(command), environment)


def _generated(package: Package) -> GeneratedPackage:
    return GeneratedPackage(
        name=package.name,
        place=package.place,
        folder=package.out,
        sdk_module=package.sdk_module,
        has_client=bool(package.client),
    )
