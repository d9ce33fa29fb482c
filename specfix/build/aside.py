"""One piece of work on a second core. This only adds speed: the parent can always take over."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeVar

T = TypeVar("T")


@contextmanager
def aside(work: Callable[[], T], is_worthwhile: bool) -> Iterator[Callable[[], T]]:
    """Gives a function that waits for the result. All else that `work` does may be lost.

    Unlike a `Worker`, the child starts with all that the parent has read so far.
    """
    started = None
    if is_worthwhile and sys.platform == "linux" and threading.active_count() == 1:
        # Builds of Python leave out system calls, and sandboxes forbid others.
        with suppress(OSError, AttributeError, RuntimeError):
            started = _start(work)
    if started is None:
        yield work
        return
    child, answer = started

    def wait() -> T:
        try:
            result: T = pickle.load(answer)
        except (EOFError, pickle.UnpicklingError):
            # Whatever stopped the child happens again here, where it can be reported.
            return work()
        return result

    try:
        yield wait
    finally:
        answer.close()
        with suppress(OSError):
            if os.waitpid(child, os.WNOHANG)[0] == 0:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _start(work: Callable[[], object]) -> tuple[int, BinaryIO]:
    reading, writing = os.pipe()
    answer = os.fdopen(reading, "rb")
    with os.fdopen(writing, "wb") as reply:
        if (child := os.fork()) == 0:
            try:
                answer.close()
                reply.write(pickle.dumps(work()))
                reply.flush()
            finally:
                os._exit(0)
    return child, answer
