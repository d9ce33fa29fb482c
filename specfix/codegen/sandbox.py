"""A process of its own for a user's templates, with limits on its time and memory.

Jinja's sandbox keeps a template from files and from Python's internals. It does not keep one from
looping for ever or filling the memory, and no check within one process can stop all such ways.
"""

import faulthandler
import pickle
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from specfix.errors import SpecfixError

if sys.platform != "win32":
    import resource

T = TypeVar("T")

MAX_SECONDS = 0.5
MAX_MEMORY = 400 * 2**20
_SECONDS_PER_BYTE = 3e-6
"""The time limit grows by this much for each byte of context, to suit a large spec."""
_MIN_DEADLINE = 0.001
"""A timer that is set to zero is switched off, so a used-up limit needs a positive value."""
_WALL_CLOCK_FACTOR = 10
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from specfix.codegen.sandbox import serve; serve()"
)


class OverLimit(Exception):
    """The process ran out of time, or of memory, and is gone."""


class Sandbox:
    """A child process that starts at the first call, and is killed when this object is freed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Calls a function in the other process. Returns its result, or raises its SpecfixError."""
        process = self._started()
        assert process.stdin and process.stdout

        # The job is pickled twice, so that `serve` learns its size, which sets its time limit.
        job = pickle.dumps((function, arguments))
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            answer: T | SpecfixError = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            # The process has died, which is what it does when it reaches a limit.
            raise OverLimit from None

        if isinstance(answer, SpecfixError):
            raise answer
        return answer

    def _started(self) -> "subprocess.Popen[bytes]":
        if self._process is None:
            # Without -P, Python would import from the current folder, which may be a stranger's.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            weakref.finalize(self, _end, self._process)
        return self._process


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


def serve() -> None:
    """Runs in the other process, and does one job after another until stdin ends."""
    _limit_memory()
    seconds_left = MAX_SECONDS
    while True:
        try:
            job = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        function, arguments = pickle.loads(job)

        seconds_left += len(job) * _SECONDS_PER_BYTE
        started = time.thread_time()
        _start_deadline(max(seconds_left, _MIN_DEADLINE))
        try:
            answer = function(*arguments)
        except SpecfixError as error:
            answer = error
        _cancel_deadline()
        seconds_left -= time.thread_time() - started

        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _limit_memory() -> None:
    if sys.platform != "win32":
        # macOS may refuse, and a lower limit may be set already.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


def _start_deadline(seconds: float) -> None:
    """Ends this process after so much processor time, even in the middle of one long operation."""
    if sys.platform == "win32":
        # Windows has only a wall-clock timer, so leave room for other programs.
        faulthandler.dump_traceback_later(seconds * _WALL_CLOCK_FACTOR, exit=True)
    else:
        # The default action of this timer's signal is to end the process.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _cancel_deadline() -> None:
    if sys.platform == "win32":
        faulthandler.cancel_dump_traceback_later()
    else:
        signal.setitimer(signal.ITIMER_PROF, 0)
