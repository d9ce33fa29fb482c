"""Validation on a second core, where a process can be forked safely."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import BinaryIO, Self, TypeVar

T = TypeVar("T")


class Worker:
    """Imports the validator, which takes as long as validating, while the parent reads the spec.

    Outside a `with` block, or where there is no fork, the parent does the work itself.
    """

    def __init__(self) -> None:
        self._child = 0

    def __enter__(self) -> Self:
        if threading.active_count() == 1:
            with suppress(OSError):
                self._fork()
        return self

    def __exit__(self, *_: object) -> None:
        if self._child:
            os.kill(self._child, signal.SIGKILL)
            os.waitpid(self._child, 0)
            for file in (self._job, self._bell, self._answers):
                with suppress(OSError):
                    file.close()
            self._child = 0

    def submit(self, function: Callable[..., T], *arguments: object) -> Callable[[], T]:
        """Gives a function that waits for the result. Call it before the next job."""
        work = partial(function, *arguments)
        if not self._child:
            return work
        try:
            # Through a file in memory, since a pipe would block until the child is ready.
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
        self._job = os.fdopen(os.memfd_create("job"), "r+b", buffering=0)
        (listen, self._bell), (self._answers, reply) = _pipe(), _pipe()
        self._child = os.fork()
        if self._child == 0:
            try:
                self._bell.close()
                self._answers.close()
                import_module("specfix.spec.library_checks")
                while listen.read(1):
                    pickle.dump(pickle.loads(self._job.read())(), reply)
                    reply.flush()
            finally:
                os._exit(0)
        listen.close()
        reply.close()


def _pipe() -> tuple[BinaryIO, BinaryIO]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
