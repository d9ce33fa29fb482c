"""One piece of work on a second core. This only adds speed: the parent can always take over."""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, TypeVar

from specfix.pipeline.children import answer_to, forked, stop

T = TypeVar("T")


@contextmanager
def aside(work: Callable[[], T], is_worthwhile: bool) -> Iterator[Callable[[], T]]:
    """Gives a function that waits for the result. All else that `work` does may be lost.

    Unlike a `Worker`, the child starts with all that the parent has read so far.
    """
    started = forked(partial(_start, work)) if is_worthwhile else None
    if started is None:
        yield work
        return
    child, answer = started
    try:
        yield partial(answer_to, work, answer)
    finally:
        answer.close()
        stop(child)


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
