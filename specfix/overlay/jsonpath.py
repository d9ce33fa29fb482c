"""RFC 9535 queries, with the library's known faults mended and common slips accepted."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import regex
from iregexp_check import check as is_iregexp
from jsonpath_rfc9535 import (
    JSONPathEnvironment,
    JSONPathError,
    JSONPathNode,
    JSONPathNodeList,
    Parser,
)
from jsonpath_rfc9535.filter_expressions import (
    FilterContext,
    RelativeFilterQuery,
    RootFilterQuery,
)
from jsonpath_rfc9535.function_extensions import ExpressionType, FilterFunction
from jsonpath_rfc9535.function_extensions._pattern import map_re
from jsonpath_rfc9535.segments import (
    JSONPathChildSegment,
    JSONPathRecursiveDescentSegment,
    JSONPathSegment,
)
from jsonpath_rfc9535.selectors import FilterSelector, NameSelector

from specfix.document import Json, Location, jsonpath_literal
from specfix.document.limits import MAX_PATTERN_SECONDS
from specfix.overlay.budget import BUDGET, OverBudget
from specfix.overlay.segments import ChildSegment, DescentSegment, new_node

# One that is not closed runs to the end, so that the search does not start over within it.
_STRING = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+\"?"""
_MAX_LENGTH = 50_000
_SLIP = re.compile(
    rf"{_STRING}|(?<=[\s=<>(,!?])-?\d+\.\d+"
    r"""|(?P<dots>\.\.?)(?P<name>[^\s.\[\]()=!<>&|,'"*?\\]+)|(?P<stray>(?<!\.)\.(?=\[))"""
)


class QueryError(Exception):
    """A text is not a JSONPath query, or a query cannot be run within the limits."""


@dataclass(frozen=True)
class Query:
    """A compiled query. It can also tell how far it got, for a message about a miss."""

    text: str
    """In standard spelling."""
    segments: Sequence[JSONPathSegment]

    def find(self, root: Json) -> list[JSONPathNode]:
        """The nodes that the whole query selects."""
        nodes, depth = self.descend(root)
        return nodes if depth == len(self.segments) else []

    def descend(self, root: Json) -> tuple[list[JSONPathNode], int]:
        """The nodes that the longest matching prefix selects, and its number of segments."""
        nodes = [new_node(root, (), root)]
        BUDGET.start(root)
        for depth, segment in enumerate(self.segments):
            # `..a..b` reaches a value once for each `a` above it. Once is enough to go on from.
            starts = {node.location: node for node in nodes}
            if isinstance(segment, DescentSegment) and depth < len(self.segments) - 1:
                starts = _outermost(starts)
            found = _resolve(segment, list(starts.values()))
            if not found:
                return nodes, depth
            nodes = found
        return nodes, len(self.segments)

    def key(self, depth: int) -> str | None:
        """The name that a segment selects, if it selects one child by name."""
        segment = self.segments[depth]
        only = segment.selectors[0] if len(segment.selectors) == 1 else None
        is_child = isinstance(segment, JSONPathChildSegment)
        return only.name if is_child and isinstance(only, NameSelector) else None

    def is_filter(self, depth: int) -> bool:
        """Whether the segment at `depth` is a filter, such as `[?@ == 'a']`."""
        return all(isinstance(each, FilterSelector) for each in self.segments[depth].selectors)

    def accepts_any(self, depth: int, values: list[Json]) -> bool:
        """Whether the segment at `depth` would select any of these values."""
        BUDGET.start(values)
        return bool(_resolve(self.segments[depth], [new_node(values, (), values)]))

    def words(self, depth: int) -> list[str]:
        """The names and strings in a segment."""
        if (key := self.key(depth)) is not None:
            return [key]
        return [text[1:-1] for text in re.findall(_STRING, str(self.segments[depth]))]

    def names(self) -> list[str]:
        """The last name or string of each segment that has one."""
        return [word for depth in range(len(self.segments)) for word in self.words(depth)[-1:]]


def compile_query(text: str) -> Query:
    """Compile a target, accepting common departures from RFC 9535. Raises QueryError."""
    try:
        return compile_standard(text)
    except QueryError as error:
        try:
            return compile_standard(_SLIP.sub(_respell, text.strip()))
        except QueryError:
            raise error from None


def compile_standard(text: str) -> Query:
    """Compile a query by the letter of RFC 9535. Raises QueryError."""
    if len(text) > _MAX_LENGTH:
        raise QueryError(f"it is longer than the limit of {_MAX_LENGTH:,} characters")
    try:
        return Query(text, _ENVIRONMENT.compile(text).segments)
    except (JSONPathError, ValueError, OverflowError) as error:
        raise QueryError(str(error).replace(", line 1,", " at")) from None
    except RecursionError:
        raise QueryError("it is nested too deeply") from None


def _respell(match: re.Match[str]) -> str:
    name = match["name"]
    if match["stray"]:
        return ""
    if name is None or (name.isidentifier() and name.isascii()):
        return match[0]
    return f"{'..' if match['dots'] == '..' else ''}[{jsonpath_literal(name)}]"


def _outermost(nodes: dict[Location, JSONPathNode]) -> dict[Location, JSONPathNode]:
    """Without those that a descent from an earlier one passes anyway."""
    kept: dict[Location, JSONPathNode] = {}
    for location, node in nodes.items():
        if not any(location[:size] in kept for size in range(len(location))):
            kept[location] = node
    return kept


def _resolve(segment: JSONPathSegment, nodes: list[JSONPathNode]) -> list[JSONPathNode]:
    try:
        return list(segment.resolve(nodes))
    except (JSONPathError, RecursionError, OverBudget) as error:
        raise QueryError(str(error)) from None
    except TimeoutError:
        raise QueryError(f"its patterns ran over the limit of {MAX_PATTERN_SECONDS} s") from None


class _RelativeQuery(RelativeFilterQuery):
    """Replaces the library's class, which loses `$` in a nested filter.

    That class also takes `[?@]` for a test of truth, where the RFC tests for existence.
    """

    __slots__ = ()

    def evaluate(self, context: FilterContext) -> object:
        return _evaluate(self.query.segments, context.current, context.root)


class _RootQuery(RootFilterQuery):
    __slots__ = ()

    def evaluate(self, context: FilterContext) -> object:
        return _evaluate(self.query.segments, context.root, context.root)


def _evaluate(segments: Sequence[JSONPathSegment], start: Json, root: Json) -> JSONPathNodeList:
    """A query within a filter."""
    nodes: Iterable[JSONPathNode] = [new_node(start, (), root)]
    for segment in segments:
        nodes = segment.resolve(nodes)
    return JSONPathNodeList(nodes)


class _Parser(Parser):
    def parse_query(self, stream: Any, *, in_filter: bool = False) -> Iterable[JSONPathSegment]:
        for segment in super().parse_query(stream, in_filter=in_filter):
            is_descent = isinstance(segment, JSONPathRecursiveDescentSegment)
            kind = DescentSegment if is_descent else ChildSegment
            yield kind(env=self.env, token=segment.token, selectors=segment.selectors)

    def parse_root_query(self, stream: Any) -> Any:
        stock: Any = super().parse_root_query(stream)
        return _RootQuery(stock.token, stock.query)

    def parse_relative_query(self, stream: Any) -> Any:
        stock: Any = super().parse_relative_query(stream)
        return _RelativeQuery(stock.token, stock.query)


class _Pattern(FilterFunction):
    """`match` and `search`. The library's versions refuse a count like `{10}`, and can hang."""

    arg_types = [ExpressionType.VALUE, ExpressionType.VALUE]  # noqa: RUF012
    return_type = ExpressionType.LOGICAL

    def __init__(self, matcher: Any) -> None:
        self._matcher = matcher

    def __call__(self, text: object, pattern: object) -> bool:
        if not isinstance(text, str) or not isinstance(pattern, str):
            return False
        try:
            if not is_iregexp(re.sub(r"\{\d{1,4}(,\d{0,4})?\}", "{1}", pattern)):
                return False
            return BUDGET.match(self._matcher, map_re(pattern), text)
        except (regex.error, UnicodeError):
            return False


class _Environment(JSONPathEnvironment):
    parser_class = _Parser

    def setup_function_extensions(self) -> None:
        super().setup_function_extensions()
        self.function_extensions["match"] = _Pattern(regex.fullmatch)
        self.function_extensions["search"] = _Pattern(regex.search)


_ENVIRONMENT = _Environment()
