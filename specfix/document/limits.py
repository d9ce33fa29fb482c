"""Bounds on input, far above real use. docs/limits.md explains them."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 200
MAX_ALIAS_NODES = 1_000_000
MAX_REFERENCE_CHAIN = 100
MAX_DIGITS = 1_000
MAX_FILES = 2_000
MAX_SOURCES = 100
MAX_OVERLAY_NODES = 5_000_000
MAX_PATTERN_SECONDS = 2
MAX_SDK_SECONDS = 300
MAX_BACKTRACKING = 100_000
MAX_QUERY_STEPS = 500_000
MAX_QUERY_STEPS_PER_VALUE = 20

_MAX_REPEATS = 1_000_000
_FREE_SECONDS = 0.002


class Allowance:
    """A budget of processor time that several jobs share. Jobs under 2 ms cost nothing."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run one job, and take its time off the budget."""
        self._deadline = time.process_time() + self._seconds + _FREE_SECONDS
        yield
        self._seconds = min(self._seconds, self.seconds_left())

    def seconds_left(self) -> float:
        """For the job that is running. Raises TimeoutError if there are none."""
        if (left := self._deadline - time.process_time()) <= 0:
            raise TimeoutError
        return left


def refuse_vast_pattern(pattern: str) -> None:
    """Raises TimeoutError for a pattern such as `(a{9999}){9999}`.

    `regex` expands such counts while it compiles, where no time-out applies.
    """
    counts = [
        (bool(group), int(count)) for group, count in re.findall(r"(\)?)\{(\d{1,9})", pattern)
    ]
    size = max((count for is_group, count in counts if not is_group), default=1)
    if math.prod((count or 1 for is_group, count in counts if is_group), start=size) > _MAX_REPEATS:
        raise TimeoutError
