"""Running a function on a second core, in a forked child process.

A worker only adds speed. If there is no child, or the child fails in any way, the parent calls the
function itself, so that results and errors are the same either way.
"""

import os
import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import BinaryIO, Generic, ParamSpec, Self, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_PR_SET_PDEATHSIG = 1
"""The option of Linux's prctl(2) that sets the signal a process gets when its parent ends."""

_is_forking_allowed = ContextVar("is_forking_allowed", default=False)


@contextmanager
def forking_allowed() -> Iterator[None]:
    """Let workers fork within the block. Only code that owns the process may ask for that."""
    token = _is_forking_allowed.set(True)
    try:
        yield
    finally:
        _is_forking_allowed.reset(token)


class Worker(Generic[P, T]):
    """Calls one function in a child process, while the parent does something else.

        with Worker(validate) as worker:
            worker.begin(spec)
            render(spec)
            faults = worker.result()

    The child is forked on entering the block, so the function sees all that the parent has worked
    out until then. Arguments and results are pickled, and any other effect of a call may be lost.
    """

    def __init__(
        self,
        function: Callable[P, T],
        *,
        warm_up: Callable[[], object] | None = None,
        is_worthwhile: bool = True,
    ) -> None:
        """The child calls `warm_up` when it starts. No child starts unless `is_worthwhile`."""
        self._function = function
        self._warm_up = warm_up
        self._is_worthwhile = is_worthwhile
        self._cleanup = ExitStack()
        self._has_child = False
        self._is_child_busy = False

    def __enter__(self) -> Self:
        if self._is_worthwhile and _may_fork():
            # Forking can fail: some builds of Python lack it, and some sandboxes forbid it.
            with suppress(OSError, AttributeError, RuntimeError):
                self._fork()
        return self

    def __exit__(self, *_: object) -> None:
        self._has_child = False
        with suppress(OSError):
            self._cleanup.close()

    def begin(self, *args: P.args, **kwargs: P.kwargs) -> None:
        """Begin a call. An uncollected result of the previous call is discarded."""
        self._call = partial(self._function, *args, **kwargs)
        if self._is_child_busy:
            with suppress(EOFError, pickle.UnpicklingError):
                self._receive()
        if self._has_child:
            with suppress(OSError, RecursionError):
                self._send(pickle.dumps((args, kwargs)))

    def result(self) -> T:
        """Wait for the call that was begun last, and return its result."""
        if self._is_child_busy:
            with suppress(EOFError, pickle.UnpicklingError):
                return self._receive()
        # Whatever stopped the child happens again here, where it can be reported.
        return self._call()

    def _send(self, arguments: bytes) -> None:
        # The arguments go through a file, since a pipe would block until the child is ready.
        self._arguments.seek(0)
        self._arguments.truncate()
        self._arguments.write(arguments)
        self._arguments.seek(0)

        # Any one byte tells the child that the arguments are ready.
        self._requests.write(b"!")
        self._requests.flush()
        self._is_child_busy = True

    def _receive(self) -> T:
        self._is_child_busy = False
        result: T = pickle.load(self._results)
        return result

    def _fork(self) -> None:
        self._arguments = self._cleanup.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        child_requests, self._requests = self._pipe()
        self._results, child_results = self._pipe()

        parent = os.getpid()
        child = os.fork()
        if child == 0:
            try:
                if _die_with_parent(parent):
                    self._serve(child_requests, child_results)
            finally:
                os._exit(0)

        self._cleanup.callback(_stop, child)
        child_requests.close()
        child_results.close()
        self._has_child = True

    def _pipe(self) -> tuple[BinaryIO, BinaryIO]:
        """Return the reading and the writing end of a new pipe."""
        reading, writing = os.pipe()
        reader = self._cleanup.enter_context(os.fdopen(reading, "rb"))
        writer = self._cleanup.enter_context(os.fdopen(writing, "wb"))
        return reader, writer

    def _serve(self, requests: BinaryIO, results: BinaryIO) -> None:
        """In the child, call the function once for each byte that arrives on `requests`."""
        self._requests.close()
        self._results.close()
        if self._warm_up:
            self._warm_up()

        while requests.read(1):
            args, kwargs = pickle.loads(self._arguments.read())
            result = self._function(*args, **kwargs)
            results.write(pickle.dumps(result))
            results.flush()


def _may_fork() -> bool:
    # A child gets no copy of other threads, so a lock that one of them holds is never released.
    return _is_forking_allowed.get() and sys.platform == "linux" and threading.active_count() == 1


def _die_with_parent(parent: int) -> bool:
    """Have the kernel kill this process when its parent ends. Return whether that is set up."""
    # Some builds of Python lack ctypes. The child then ends, and the parent does the work.
    import ctypes

    status = ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    return bool(status == 0) and os.getppid() == parent


def _stop(child: int) -> None:
    """End a child if it still runs, and reap it."""
    # If the caller ignores SIGCHLD, the system has already reaped a dead child.
    with suppress(OSError):
        reaped_pid, _ = os.waitpid(child, os.WNOHANG)
        if reaped_pid != child:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
