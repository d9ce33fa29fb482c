"""Limits on the work of actions and their queries. Without them, `$..*..*..*` can run for hours.

The JSONPath library cannot pass extra arguments to our segments and functions. So the budgets are
in context variables, which also keeps threads apart. A "step" is about the time that the
library takes to visit one value.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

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
STEPS_PER_CHARACTER = 8
"""The steps that each character of a document's strings adds to the limit of its overlays.

A real spec is mostly text, so it gets far more steps than a small file of bare values.
"""


class OverBudget(Exception):
    """A query has exceeded its own step limit, or the limit that all the actions share."""


class _OverlayBudget(NamedTuple):
    """What all the actions on one document share."""

    steps: Quota
    pattern_time: Allowance

    def spend(self, steps: int) -> None:
        if not self.steps.spend(steps):
            limit = self.steps.limit
            raise OverBudget(f"the actions up to here take more than the limit of {limit:,} steps")


class _QueryBudget:
    """What one query may take. It draws on the budget of its overlay too, if it has one."""

    def __init__(self, root: Json, overlay: _OverlayBudget | None) -> None:
        self._root = root
        self._overlay = overlay
        self._steps = 0
        self._limit = MAX_QUERY_STEPS
        self._is_root_measured = False
        self.pattern_time = overlay.pattern_time if overlay else Allowance(MAX_PATTERN_SECONDS)

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > self._limit and not self._is_root_measured:
            # A large document gets more. Few queries come this far, so it is measured only now.
            self._limit += MAX_QUERY_STEPS_PER_VALUE * count_values(self._root)
            self._is_root_measured = True
        if self._steps > self._limit:
            raise OverBudget(f"it visits more than the limit of {self._limit:,} values")
        if self._overlay:
            self._overlay.spend(steps)


_OVERLAY: ContextVar[_OverlayBudget] = ContextVar("overlay budget")
_QUERY: ContextVar[_QueryBudget] = ContextVar("query budget")


@contextmanager
def overlay_budget(root: Json) -> Iterator[None]:
    """Make all queries and edits within the block share one budget."""
    steps = Quota(MAX_OVERLAY_STEPS, root, STEPS_PER_CHARACTER)
    budget = _OverlayBudget(steps, Allowance(MAX_PATTERN_SECONDS))
    token = _OVERLAY.set(budget)
    try:
        yield
    finally:
        _OVERLAY.reset(token)


@contextmanager
def query_budget(root: Json) -> Iterator[None]:
    """Set up the budget for the one query that runs within the block."""
    token = _QUERY.set(_QueryBudget(root, _OVERLAY.get(None)))
    try:
        yield
    finally:
        _QUERY.reset(token)


def spend_on_query(steps: int) -> None:
    """Count values that the running query visits or selects. Raises OverBudget."""
    _QUERY.get().spend(steps)


def spend_on_action(steps: int) -> None:
    """Count an action's work outside its queries, such as merging. Raises OverBudget."""
    _OVERLAY.get().spend(steps)


def match_in_time(matcher: Callable[..., object], pattern: str, text: str) -> bool:
    """Call `regex.search` or the like. Raises TimeoutError if the time for patterns runs out."""
    pattern_time = _QUERY.get().pattern_time
    with pattern_time.running():
        refuse_vast_pattern(pattern)
        return bool(matcher(pattern, text, timeout=pattern_time.seconds_left()))
