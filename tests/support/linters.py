"""The checks that users run on a generated package."""

import os
import sys
from pathlib import Path

from tests.support import spawn, tool


def pyright(*paths):
    programs = tool("pyright/bin")
    # Without the second variable, its launcher asks the network for a newer version.
    env = {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "PYRIGHT_PYTHON_IGNORE_WARNINGS": 1,
    }
    return spawn(programs / "pyright", "--pythonpath", sys.executable, *paths, env=env)


def assert_passes_the_linters(package, tmp_path_factory):
    folder = package if isinstance(package, Path) else Path(package.__file__).parent
    cache = tmp_path_factory.getbasetemp() / "mypy"
    spawn(sys.executable, "-m", "mypy", "--strict", f"--cache-dir={cache}", folder).expect(0)
    pyright(folder).expect(0, "0 errors, 0 warnings")
    for check in (["check"], ["format", "--check"]):
        spawn(sys.executable, "-m", "ruff", *check, "--isolated", "--no-cache", folder).expect(0)
