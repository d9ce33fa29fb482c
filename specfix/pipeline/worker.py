"""Runs validation on a second core. This only adds speed, and the parent can always take over."""

import os
import pickle
import signal
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from typing import BinaryIO, Self, TypeVar

from specfix.pipeline.children import answer_to, forked, stop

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
        forked(self._fork)
        return self

    def __exit__(self, *_: object) -> None:
        if self._child:
            stop(self._child)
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
        return partial(answer_to, work, self._answers)

    def _fork(self) -> None:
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
