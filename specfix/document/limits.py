"""Bounds on input, far above real use. docs/limits.md explains them."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

# A limit that has an `_EVER` partner grows with the size of the input, up to that ceiling.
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
_PATTERN_TOKEN = re.compile(
    r"""
    \\.                       # an escaped character
    | \[(?:\\.|[^\]\\])*+\]?  # a class of characters
    | \{(?P<count>\d{1,9})    # the start of a count
    | .
    """,
    re.DOTALL | re.VERBOSE,
)
_FREE_SECONDS = 0.0005
"""The time that each job gets on top of an `Allowance`, so that many quick jobs never spend it."""


class Allowance:
    """A budget of processor time that several jobs share. Jobs under 0.5 ms cost nothing."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline = 0.0

    @property
    def is_spent(self) -> bool:
        """Whether the budget is used up."""
        return self._seconds <= 0

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run one job, and take its time off the budget. Raises TimeoutError if that spends it."""
        self._deadline = time.thread_time() + self._seconds + _FREE_SECONDS
        try:
            yield
        finally:
            # `min` keeps a quick job from adding its unused free time to the budget.
            self._seconds = min(self._seconds, self._deadline - time.thread_time())
        if self.is_spent:
            raise TimeoutError

    def seconds_left(self) -> float:
        """The seconds that the running job still has. Raises TimeoutError if there are none."""
        seconds = self._deadline - time.thread_time()
        if seconds <= 0:
            raise TimeoutError
        return seconds


@lru_cache(maxsize=64)
def refuse_vast_pattern(pattern: str) -> None:
    """Raises TimeoutError for a pattern too large to compile, such as `(a{9999}){9999}`.

    The `regex` package expands such counts while it compiles, where no time-out applies. So this
    adds up how long the pattern would be with its counts spelt out.
    """
    if len(pattern) > _MAX_PATTERN_SIZE:
        raise TimeoutError

    # The size so far of each group that is open, starting with the pattern as a whole.
    group_sizes = [0]
    # The size of the last character or group, which is what a count repeats.
    last_size = 1
    for token in _PATTERN_TOKEN.finditer(pattern):
        if token["count"]:
            repeats = max(int(token["count"]), 1)
            group_sizes[-1] += last_size * (repeats - 1)
            last_size *= repeats
        elif token[0] == "(":
            group_sizes.append(0)
        elif token[0] == ")" and len(group_sizes) > 1:
            last_size = group_sizes.pop()
            group_sizes[-1] += last_size
        else:
            last_size = 1
            group_sizes[-1] += 1
        if group_sizes[-1] > _MAX_PATTERN_SIZE:
            raise TimeoutError
