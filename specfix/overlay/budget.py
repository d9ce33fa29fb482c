"""Limits on the work of JSONPath queries. Without them, `$..*..*..*` can run for hours."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from specfix.document import Json
from specfix.document.limits import (
    MAX_PATTERN_SECONDS,
    MAX_QUERY_STEPS,
    MAX_QUERY_STEPS_PER_VALUE,
    Allowance,
    refuse_vast_pattern,
)
from specfix.spec.size import Quota, count_values

MAX_OVERLAY_STEPS = 300_000


class OverBudget(Exception):
    """A query has used up its steps, or those of all the actions."""


class Budget:
    """Counts the steps of the query that is running, and the time of its patterns."""

    def __init__(self) -> None:
        self._shared: Quota | None = None

    @contextmanager
    def shared(self, root: Json) -> Iterator[None]:
        """Within this, all queries and edits draw on one quota too, and on one time limit."""
        self._shared = Quota(MAX_OVERLAY_STEPS, root)
        self._for_patterns = Allowance(MAX_PATTERN_SECONDS)
        try:
            yield
        finally:
            self._shared = None

    def start(self, root: Json) -> None:
        """Begin a query of this document."""
        self._root = root
        self._steps = 0
        self._limit = MAX_QUERY_STEPS
        if self._shared is None:
            self._for_patterns = Allowance(MAX_PATTERN_SECONDS)

    def spend(self, steps: int = 1) -> None:
        """Count values that the query visits or selects."""
        self._steps += steps
        if self._steps > self._limit == MAX_QUERY_STEPS:
            # A large document gets more. Few queries come this far, so it is measured only now.
            self._limit += MAX_QUERY_STEPS_PER_VALUE * count_values(self._root)
        if self._steps > self._limit:
            raise OverBudget(f"it visits more than the limit of {self._limit:,} values")
        self.spend_shared(steps)

    def spend_shared(self, steps: int) -> None:
        """Count work that is an action's, though no query's."""
        if self._shared and not self._shared.spend(steps):
            limit = self._shared.limit
            raise OverBudget(f"the actions up to here take more than the limit of {limit:,} steps")

    def match(self, matcher: Callable[..., object], pattern: str, text: str) -> bool:
        """Raises TimeoutError once the patterns have used up their time."""
        with self._for_patterns.running():
            refuse_vast_pattern(pattern)
            return bool(matcher(pattern, text, timeout=self._for_patterns.seconds_left()))


BUDGET = Budget()
