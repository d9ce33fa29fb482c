"""The library's two kinds of segment, made to count their work and to pass over what cannot match.

The library builds objects for every value that it looks at, which takes 16 times as long as a
glance at the value does.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, TypeAlias

from jsonpath_rfc9535 import JSONPathNode
from jsonpath_rfc9535.filter_expressions import (
    ComparisonExpression,
    FilterContext,
    FilterExpressionLiteral,
    LogicalExpression,
    PrefixExpression,
    RelativeFilterQuery,
)
from jsonpath_rfc9535.segments import JSONPathChildSegment, JSONPathRecursiveDescentSegment
from jsonpath_rfc9535.selectors import FilterSelector, NameSelector

from specfix.document import Json, Location
from specfix.overlay.budget import BUDGET

_GLANCES_PER_STEP = 16
_GLANCES_PER_CONTAINER = 4

_Sign: TypeAlias = tuple[str, str | None]
"""A key that an object has, and the text under it, if only one will do."""


class ChildSegment(JSONPathChildSegment):
    """`.name` or `[...]`."""

    @cached_property
    def _selection(self) -> "_Selection":
        return _Selection(self.selectors)

    def resolve(self, nodes: Iterable[JSONPathNode]) -> Iterator[JSONPathNode]:
        """The children that the selectors pick."""
        glances = _Glances()
        for node in nodes:
            glances.add(_GLANCES_PER_CONTAINER)
            yield from self._selection.at(node.value, node.location, node.root, glances)


class DescentSegment(JSONPathRecursiveDescentSegment):
    """`..name` or `..[...]`."""

    @cached_property
    def _selection(self) -> "_Selection":
        return _Selection(self.selectors)

    def resolve(self, nodes: Iterable[JSONPathNode]) -> Iterator[JSONPathNode]:
        """The values that the selectors pick at any depth, in the document's order."""
        glances, selection = _Glances(), self._selection
        for node in nodes:
            pending: list[tuple[Json, Location]] = [(node.value, node.location)]
            while pending:
                value, location = pending.pop()
                children = _children_of(value)
                glances.add(_GLANCES_PER_CONTAINER + len(children) + len(location) // 12)
                yield from selection.at(value, location, node.root, glances)
                for key, child in reversed(children):
                    if isinstance(child, (dict, list)):
                        pending.append((child, (*location, key)))


class _Glances:
    """Work that is too small to be counted a step at a time."""

    def __init__(self) -> None:
        self._count = _GLANCES_PER_STEP

    def add(self, count: int) -> None:
        self._count += count
        if self._count >= _GLANCES_PER_STEP:
            steps, self._count = divmod(self._count, _GLANCES_PER_STEP)
            BUDGET.spend(steps)


class _Selection:
    """The selectors of one segment."""

    def __init__(self, selectors: Iterable[Any]) -> None:
        self._selectors: list[Any] = []
        for selector in selectors:
            if isinstance(selector, FilterSelector):
                self._selectors.append(_Filter(selector))
            else:
                self._selectors.append(selector)

    def at(
        self, value: Json, location: Location, root: Json, glances: _Glances
    ) -> list[JSONPathNode]:
        """The children of a value that they pick."""
        found: list[JSONPathNode] = []
        for selector in self._selectors:
            if isinstance(selector, _Filter):
                for key, child in selector.passing(value, root, glances):
                    found.append(new_node(child, (*location, key), root))
            elif type(selector) is NameSelector:
                glances.add(1)
                if isinstance(value, dict) and selector.name in value:
                    found.append(new_node(value[selector.name], (*location, selector.name), root))
            else:
                glances.add(_GLANCES_PER_STEP // 2)
                found += selector.resolve(new_node(value, location, root))
        if found:
            BUDGET.spend(len(found))
        return found


class _Filter:
    def __init__(self, selector: FilterSelector) -> None:
        self._selector = selector
        self._steps = _tests_in(selector.expression.expression)
        self._signs = _signs_of(selector.expression.expression)

    def passing(self, value: Json, root: Json, glances: _Glances) -> list[tuple[Any, Json]]:
        """The children of a value that pass, with their keys."""
        children = _children_of(value)
        if self._signs is not None:
            glances.add(len(children) * len(self._signs))
            children = [entry for entry in children if _shows_any(entry[1], self._signs)]
        passing = []
        for key, child in children:
            BUDGET.spend(self._steps)
            context = FilterContext(env=self._selector.env, current=child, root=root)
            if self._selector.expression.evaluate(context):
                passing.append((key, child))
        return passing


def new_node(value: Json, location: Location, root: Json) -> JSONPathNode:
    """A node with no parent, which the library needs only to edit a document."""
    return JSONPathNode(value=value, location=location, parent=None, root=root)


def _children_of(value: Json) -> list[tuple[Any, Json]]:
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list):
        return list(enumerate(value))
    return []


def _shows_any(value: Json, signs: list[_Sign]) -> bool:
    if isinstance(value, dict):
        for key, text in signs:
            if key in value and (text is None or value[key] == text):
                return True
    return False


def _tests_in(expression: object) -> int:
    """The operands of `&&` and `||`. One that is a query counts its own steps as it runs."""
    if isinstance(expression, LogicalExpression):
        return _tests_in(expression.left) + _tests_in(expression.right)
    if isinstance(expression, PrefixExpression):
        return _tests_in(expression.right)
    return 1


def _signs_of(expression: object) -> list[_Sign] | None:
    """Whatever passes a filter shows one of these. None if any value might pass."""
    if isinstance(expression, LogicalExpression):
        left, right = _signs_of(expression.left), _signs_of(expression.right)
        if expression.operator == "&&":
            return left or right
        return left + right if left and right else None
    if isinstance(expression, ComparisonExpression) and expression.operator == "==":
        query, literal = expression.left, expression.right
        if isinstance(query, RelativeFilterQuery) and isinstance(literal, FilterExpressionLiteral):
            is_direct_text = len(query.query.segments) == 1 and isinstance(literal.value, str)
            return _signs_of_query(query, literal.value if is_direct_text else None)
    if isinstance(expression, RelativeFilterQuery):
        return _signs_of_query(expression, None)
    return None


def _signs_of_query(query: RelativeFilterQuery, text: str | None) -> list[_Sign] | None:
    segments = query.query.segments
    if not segments or not isinstance(segments[0], JSONPathChildSegment):
        return None
    selectors = segments[0].selectors
    if len(selectors) == 1 and isinstance(selectors[0], NameSelector):
        return [(selectors[0].name, text)]
    return None
