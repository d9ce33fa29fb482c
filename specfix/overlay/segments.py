"""Subclasses of the JSONPath library's segments that count their work and skip non-matches early.

A *segment* is one part of a query, such as `.name` or `[?filter]`. Work is counted against the
limits in `budget.py`, in two units. A *step* is the time that the library takes to visit one value,
for which it builds objects. A *check* is a plain look at a value, such as whether it has a key, and
takes a sixteenth as long.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jsonpath_rfc9535 import JSONPathNode
from jsonpath_rfc9535.filter_expressions import (
    ComparisonExpression,
    FilterContext,
    FilterExpressionLiteral,
    LogicalExpression,
    PrefixExpression,
    RelativeFilterQuery,
)
from jsonpath_rfc9535.segments import (
    JSONPathChildSegment,
    JSONPathRecursiveDescentSegment,
    JSONPathSegment,
)
from jsonpath_rfc9535.selectors import FilterSelector, NameSelector

from specfix.document import Json, Location
from specfix.overlay.budget import spend_on_query

_CHECKS_PER_STEP = 16
_CHECKS_PER_CONTAINER = 4
_CHECKS_PER_LIBRARY_SELECTOR = 8
_KEYS_COPIED_PER_CHECK = 12
"""Each child's location is a copy of its parent's, so a deep value costs more to visit."""


class ChildSegment(JSONPathChildSegment):
    """`.name` or `[...]`."""

    @cached_property
    def _selectors(self) -> "_Selectors":
        return _Selectors(self.selectors)

    def resolve(self, nodes: Iterable[JSONPathNode]) -> Iterator[JSONPathNode]:
        """Yield the children that the selectors pick."""
        checks = _CheckCounter()
        for node in nodes:
            checks.add(_CHECKS_PER_CONTAINER)
            yield from self._selectors.select(node.value, node.location, node.root, checks)


class DescentSegment(JSONPathRecursiveDescentSegment):
    """`..name` or `..[...]`."""

    @cached_property
    def _selectors(self) -> "_Selectors":
        return _Selectors(self.selectors)

    def resolve(self, nodes: Iterable[JSONPathNode]) -> Iterator[JSONPathNode]:
        """Yield the values that the selectors pick at any depth, in the document's order."""
        checks = _CheckCounter()
        selectors = self._selectors
        for node in nodes:
            pending: list[tuple[Json, Location]] = [(node.value, node.location)]
            while pending:
                value, location = pending.pop()
                children = _children_of(value)
                checks_for_location = len(location) // _KEYS_COPIED_PER_CHECK
                checks.add(_CHECKS_PER_CONTAINER + len(children) + checks_for_location)

                yield from selectors.select(value, location, node.root, checks)
                for key, child in reversed(children):
                    if isinstance(child, (dict, list)):
                        pending.append((child, (*location, key)))


def new_node(value: Json, location: Location, root: Json) -> JSONPathNode:
    """A node without a parent. The library needs parents only to edit a document."""
    return JSONPathNode(value=value, location=location, parent=None, root=root)


def child_name(segment: JSONPathSegment) -> str | None:
    """The name that a segment selects, if it selects one child by name."""
    if not isinstance(segment, JSONPathChildSegment) or len(segment.selectors) != 1:
        return None
    selector = segment.selectors[0]
    if isinstance(selector, NameSelector):
        return selector.name
    return None


class _CheckCounter:
    """Adds up checks, and spends them as whole steps."""

    def __init__(self) -> None:
        # Running a segment takes one step, however little it looks at.
        self._unspent = _CHECKS_PER_STEP

    def add(self, checks: int) -> None:
        self._unspent += checks
        if self._unspent >= _CHECKS_PER_STEP:
            steps, self._unspent = divmod(self._unspent, _CHECKS_PER_STEP)
            spend_on_query(steps)


class _Selectors:
    """The selectors of one segment."""

    def __init__(self, selectors: Iterable[Any]) -> None:
        self._selectors: list[Any] = []
        for selector in selectors:
            if isinstance(selector, FilterSelector):
                self._selectors.append(_Filter(selector))
            else:
                self._selectors.append(selector)

    def select(
        self, value: Json, location: Location, root: Json, checks: _CheckCounter
    ) -> list[JSONPathNode]:
        """The children of a value that the selectors pick."""
        nodes: list[JSONPathNode] = []
        for selector in self._selectors:
            if isinstance(selector, _Filter):
                for key, child in selector.passing_children(value, root, checks):
                    nodes.append(new_node(child, (*location, key), root))
            elif type(selector) is NameSelector:
                checks.add(1)
                if isinstance(value, dict) and selector.name in value:
                    nodes.append(new_node(value[selector.name], (*location, selector.name), root))
            else:
                # An index, a slice or a wildcard is left to the library.
                checks.add(_CHECKS_PER_LIBRARY_SELECTOR)
                nodes += selector.resolve(new_node(value, location, root))
        if nodes:
            spend_on_query(len(nodes))
        return nodes


@dataclass(frozen=True, slots=True)
class _NeededMember:
    """A key that an object needs to pass a test: `name`, for the test `@.name == 'limit'`."""

    key: str
    text: str | None
    """The text that must be under the key, or None if that is left to the test."""


class _Filter:
    """A filter that is evaluated only for those children that could pass it."""

    def __init__(self, selector: FilterSelector) -> None:
        self._selector = selector
        self._steps_per_child = _count_tests(selector.expression.expression)
        self._needed_members = _needed_members(selector.expression.expression)
        """A child without any of these cannot pass. If this is empty, every child is evaluated."""

    def passing_children(
        self, value: Json, root: Json, checks: _CheckCounter
    ) -> list[tuple[Any, Json]]:
        """The children of a value that pass, with their keys."""
        children = _children_of(value)
        needed_members = self._needed_members
        if needed_members:
            checks.add(len(children) * len(needed_members))

        passing = []
        for key, child in children:
            if needed_members and not _has_any_member(child, needed_members):
                continue
            spend_on_query(self._steps_per_child)
            context = FilterContext(env=self._selector.env, current=child, root=root)
            if self._selector.expression.evaluate(context):
                passing.append((key, child))
        return passing


def _children_of(value: Json) -> list[tuple[Any, Json]]:
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list):
        return list(enumerate(value))
    return []


def _has_any_member(value: Json, members: list[_NeededMember]) -> bool:
    if not isinstance(value, dict):
        return False
    for member in members:
        if member.key in value and (member.text is None or value[member.key] == member.text):
            return True
    return False


def _count_tests(expression: object) -> int:
    """The number of operands of `&&` and `||`. A query among them counts its own steps too."""
    if isinstance(expression, LogicalExpression):
        return _count_tests(expression.left) + _count_tests(expression.right)
    if isinstance(expression, PrefixExpression):
        return _count_tests(expression.right)
    return 1


def _needed_members(expression: object) -> list[_NeededMember]:
    """Members of which a value needs at least one to pass. Empty if any value might pass."""
    if isinstance(expression, RelativeFilterQuery):
        return _first_member(expression, text=None)

    if isinstance(expression, LogicalExpression):
        left = _needed_members(expression.left)
        right = _needed_members(expression.right)
        if expression.operator == "&&":
            # Both sides must pass, so what either side needs is needed.
            return left or right
        # With `||`, a side that any value might pass lets any value pass the whole.
        if not left or not right:
            return []
        return left + right

    if isinstance(expression, ComparisonExpression) and expression.operator == "==":
        query = expression.left
        literal = expression.right
        if isinstance(query, RelativeFilterQuery) and isinstance(literal, FilterExpressionLiteral):
            # Only text is compared here, since Python takes `true` and `1` for equal.
            if len(query.query.segments) == 1 and isinstance(literal.value, str):
                return _first_member(query, literal.value)
            return _first_member(query, text=None)
    return []


def _first_member(query: RelativeFilterQuery, text: str | None) -> list[_NeededMember]:
    """The member that a query such as `@.a.b` starts with, if it starts with a name."""
    segments = query.query.segments
    if not segments:
        return []
    key = child_name(segments[0])
    if key is None:
        return []
    return [_NeededMember(key, text)]
