"""Runs of specfix that are stopped at each of their operations on the disk in turn."""

import itertools
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import snapshot, write

# Each run is a fork of one process that has done the imports, and is stopped at the given
# operation on the disk: killed outright, or told that the disk is full.
INTERRUPTER = """
import errno, importlib, os, pkgutil, sys
import filelock, specfix.cli

for folder in ("commands", "pipeline", "sources", "spec"):
    for module in pkgutil.iter_modules([os.path.join(specfix.__path__[0], folder)]):
        importlib.import_module(f"specfix.{folder}.{module.name}")

def interrupt(event, arguments):
    global left
    is_open = event == "open" and isinstance(arguments[1], str) and arguments[1][0] in "wx"
    needs_space = (is_open and not isinstance(arguments[0], int)) or event == "os.mkdir"
    if needs_space or (way == "killed" and event in ("os.rename", "os.remove")):
        if os.path.abspath(arguments[0]).startswith(os.getcwd()):
            left -= 1
            if left == 0 and way == "killed":
                os._exit(9)
            if left <= 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

way = sys.argv.pop(1)
for line in sys.stdin:
    left = int(line)
    if os.fork() == 0:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.addaudithook(interrupt)
        try:
            specfix.cli.main()
        except SystemExit as stop:
            os._exit(stop.code or 0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


def restore(files):
    """Makes the current folder hold just these."""
    for path in Path().iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    for name, content in files.items():
        write(name, content)


def interrupted_runs(way, *arguments):
    """Yields after each run that was stopped one step later than the one before."""
    start = snapshot()
    command = [sys.executable, "-B", "-c", INTERRUPTER, way, *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        for step in itertools.count(1):
            restore(start)
            print(step, file=child.stdin, flush=True)
            status = int(child.stdout.readline())
            if status == 0:
                assert step > 2
                return
            assert status == (9 if way == "killed" else 2)
            yield
