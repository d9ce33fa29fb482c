"""Pausing the garbage collector, without affecting other threads or child processes.

Reading a large reply makes many objects and no garbage, and the collector would spend
longer on scanning them than the reading takes.
"""

from __future__ import annotations

import _thread
import gc
import os
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_is_paused = False


def without_collecting(work: Callable[[], T]) -> T:
    """Call `work` with the collector paused, if this is the only thread.

    The collector belongs to the whole process, so other threads would see the pause.
    """
    global _is_paused
    if not gc.isenabled() or not _is_only_thread():
        return work()
    try:
        _is_paused = True
        gc.disable()
        return work()
    finally:
        _resume()


def _is_only_thread() -> bool:
    return (
        threading.active_count() == 1
        and threading.get_ident() == threading.main_thread().ident
        # This also counts the threads that were started without `threading`.
        and _thread._count() == 0
    )


def _resume() -> None:
    global _is_paused
    if _is_paused:
        gc.enable()
        _is_paused = False


if hasattr(os, "register_at_fork"):
    # A signal handler can fork in the middle of a pause.
    os.register_at_fork(after_in_child=_resume)
