"""Bounds on input, far above real use. docs/limits.md explains them."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 200
MAX_ALIAS_NODES = 10_000
MAX_ALIAS_NODES_EVER = 1_000_000
MAX_REFERENCE_CHAIN = 100
MAX_DIGITS = 1_000
MAX_FILES = 2_000
MAX_SOURCES = 100
MAX_ADDED_VALUES = 50_000
MAX_ADDED_VALUES_EVER = 5_000_000
MAX_PATTERN_SECONDS = 0.7
MAX_SDK_SECONDS = 300
MAX_BACKTRACKING = 100_000
MAX_QUERY_STEPS = 200_000
MAX_QUERY_STEPS_PER_VALUE = 20

_MAX_PATTERN_SIZE = 20_000
_PATTERN_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]?|\{(\d{1,9})|.", re.DOTALL)
_FREE_SECONDS = 0.0005


class Allowance:
    """A budget of processor time that several jobs share. Jobs under 0.5 ms cost nothing."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline = 0.0

    @property
    def is_spent(self) -> bool:
        """Whether a job has run out of time."""
        return self._seconds <= 0

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run one job, and take its time off the budget."""
        self._deadline = time.process_time() + self._seconds + _FREE_SECONDS
        try:
            yield
        finally:
            self._seconds = min(self._seconds, self._deadline - time.process_time())
        if self.is_spent:
            raise TimeoutError

    def seconds_left(self) -> float:
        """For the job that is running. Raises TimeoutError if there are none."""
        if (left := self._deadline - time.process_time()) <= 0:
            raise TimeoutError
        return left


@lru_cache(maxsize=64)
def refuse_vast_pattern(pattern: str) -> None:
    """Raises TimeoutError for a pattern such as `(a{9999}){9999}`.

    `regex` expands such counts while it compiles, where no time-out applies.
    """
    if len(pattern) > _MAX_PATTERN_SIZE:
        raise TimeoutError
    open_groups, last_size = [0], 1
    for token in _PATTERN_TOKEN.finditer(pattern):
        if token[1]:
            repeats = max(int(token[1]), 1)
            open_groups[-1] += last_size * (repeats - 1)
            last_size *= repeats
        elif token[0] == "(":
            open_groups.append(0)
        else:
            last_size = 1
            if token[0] == ")" and len(open_groups) > 1:
                last_size = open_groups.pop()
            open_groups[-1] += last_size
        if open_groups[-1] > _MAX_PATTERN_SIZE:
            raise TimeoutError
