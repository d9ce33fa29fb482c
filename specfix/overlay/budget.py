"""A limit on the work of one JSONPath query. Without it, `$..*..*..*` can run for hours."""

from collections.abc import Callable

from specfix.document import Json
from specfix.document.limits import (
    MAX_PATTERN_SECONDS,
    MAX_QUERY_STEPS,
    MAX_QUERY_STEPS_PER_VALUE,
    Allowance,
    refuse_vast_pattern,
)


class OverBudget(Exception):
    """A query has used up its steps."""


class Budget:
    """Counts the steps of the query that is running, and the time of its patterns."""

    def start(self, root: Json) -> None:
        """Begin a query of this document."""
        self._root = root
        self._steps = 0
        self._limit = MAX_QUERY_STEPS
        self._for_patterns = Allowance(MAX_PATTERN_SECONDS)

    def spend(self) -> None:
        """Count one value that the query visits or selects."""
        self._steps += 1
        if self._steps == MAX_QUERY_STEPS:
            # A large document gets more. Few queries come this far, so it is measured only now.
            self._limit += MAX_QUERY_STEPS_PER_VALUE * _count_values(self._root)
        elif self._steps > self._limit:
            raise OverBudget(f"it visits more than the limit of {self._limit:,} values")

    def match(self, matcher: Callable[..., object], pattern: str, text: str) -> bool:
        """Raises TimeoutError once the query's patterns have used up their time."""
        refuse_vast_pattern(pattern)
        with self._for_patterns.running():
            return bool(matcher(pattern, text, timeout=self._for_patterns.seconds_left()))


def _count_values(root: Json) -> int:
    values = [root]
    for value in values:
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
    return len(values)
