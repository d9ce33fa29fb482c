"""What every forked child needs of its parent. If one fails, the parent does its work."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, TypeVar

T = TypeVar("T")


def forked(fork: Callable[[], T]) -> T | None:
    """The result of a function that forks, or None where that is unsafe or impossible."""
    if sys.platform == "linux" and threading.active_count() == 1:
        # Builds of Python leave out system calls, and sandboxes forbid others.
        with suppress(OSError, AttributeError, RuntimeError):
            return fork()
    return None


def answer_to(work: Callable[[], T], answers: BinaryIO) -> T:
    """Wait for what a child made of some work."""
    try:
        result: T = pickle.load(answers)
    except (EOFError, pickle.UnpicklingError):
        # Whatever stopped the child happens again here, where it can be reported.
        return work()
    return result


def stop(child: int) -> None:
    """End a child if it still runs, and clear it away."""
    # If the caller ignores SIGCHLD, the system has already cleared a dead child away.
    with suppress(OSError):
        if os.waitpid(child, os.WNOHANG)[0] == 0:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
