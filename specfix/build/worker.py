"""Runs validation on a second core. This only adds speed, and the parent can always take over."""

import os
import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from typing import BinaryIO, Self, TypeVar

T = TypeVar("T")

_PR_SET_PDEATHSIG = 1


class Worker:
    """Imports the validator, which takes as long as validating, while the parent reads the spec.

    Outside a `with` block, or where no child can be forked, the parent does the work itself.
    """

    def __init__(self) -> None:
        self._child = 0
        self._files = ExitStack()

    def __enter__(self) -> Self:
        if threading.active_count() == 1:
            # Builds of Python leave out system calls, and sandboxes forbid others.
            with suppress(OSError, AttributeError, RuntimeError):
                self._fork()
        return self

    def __exit__(self, *_: object) -> None:
        if self._child:
            # If the caller ignores SIGCHLD, the system has already cleared a dead child away.
            with suppress(OSError):
                if os.waitpid(self._child, os.WNOHANG)[0] == 0:
                    os.kill(self._child, signal.SIGKILL)
                    os.waitpid(self._child, 0)
            self._child = 0
        with suppress(OSError):
            self._files.close()

    def submit(self, function: Callable[..., T], *arguments: object) -> Callable[[], T]:
        """Gives a function that waits for the result. Call it before the next job."""
        work = partial(function, *arguments)
        if not self._child:
            return work
        try:
            # Through a file, since a pipe would block until the child is ready.
            self._job.seek(0)
            self._job.truncate()
            self._job.write(pickle.dumps(work))
            self._job.seek(0)
            self._bell.write(b"!")
            self._bell.flush()
        except (OSError, RecursionError):
            return work
        return partial(self._wait, work)

    def _wait(self, work: Callable[[], T]) -> T:
        try:
            result: T = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            # Whatever stopped the child happens again here, where it can be reported.
            return work()
        return result

    def _fork(self) -> None:
        if sys.platform != "linux":
            return
        self._job = self._files.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        (listen, self._bell), (self._answers, reply) = self._pipe(), self._pipe()
        parent = os.getpid()
        self._child = os.fork()
        if self._child == 0:
            try:
                if _dies_with(parent):
                    self._serve(listen, reply)
            finally:
                os._exit(0)
        listen.close()
        reply.close()

    def _serve(self, listen: BinaryIO, reply: BinaryIO) -> None:
        self._bell.close()
        self._answers.close()
        import_module("specfix.spec.library_checks")
        while listen.read(1):
            pickle.dump(pickle.loads(self._job.read())(), reply)
            reply.flush()

    def _pipe(self) -> tuple[BinaryIO, BinaryIO]:
        reading, writing = os.pipe()
        keep = self._files.enter_context
        return keep(os.fdopen(reading, "rb")), keep(os.fdopen(writing, "wb"))


def _dies_with(parent: int) -> bool:
    """Have the kernel kill this process when its parent ends, however that happens."""
    import ctypes

    is_set = ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL)) == 0
    return bool(is_set) and os.getppid() == parent
