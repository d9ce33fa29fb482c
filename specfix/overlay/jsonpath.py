"""JSONPath queries (RFC 9535), on top of the jsonpath_rfc9535 library.

This mends the library's known faults, and accepts common slips such as `.x-foo`. A "segment" is one
step of a query, such as `.name`, `..name` or `[?filter]`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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
from jsonpath_rfc9535.segments import JSONPathRecursiveDescentSegment, JSONPathSegment
from jsonpath_rfc9535.selectors import FilterSelector

from specfix.document import Json, Location, jsonpath_literal, value_at
from specfix.document.limits import MAX_PATTERN_SECONDS
from specfix.overlay.budget import OverBudget, match_in_time, query_budget
from specfix.overlay.segments import ChildSegment, DescentSegment, child_name, new_node

_MAX_LENGTH = 50_000
# A string that is not closed runs to the end, so that the search does not start over within it.
_STRING = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+\"?"""
_DOT_OR_LITERAL = re.compile(
    rf"""
    # Strings and decimal numbers are matched only so that their dots are left alone.
    {_STRING}
    | (?<=[\s=<>(,!?])-?\d+\.\d+
    # A name after one dot or two, as in .x-foo or ..$ref
    | (?P<dots>\.\.?)(?P<name>[^\s.\[\]()=!<>&|,'"*?\\]+)
    # A dot before a bracket, as in $.['a']
    | (?P<stray_dot>(?<!\.)\.(?=\[))
    """,
    re.VERBOSE,
)
_COUNT = re.compile(r"\{\d{1,4}(,\d{0,4})?\}")
"""A repetition count in a regular expression, such as `{10}` or `{2,64}`."""


class QueryError(Exception):
    """A text is not a JSONPath query, or a query cannot be run within the limits."""


class PartialMatch(NamedTuple):
    """The nodes that the longest matching prefix of a query selects, and that prefix's length."""

    nodes: list[JSONPathNode]
    segment_count: int


@dataclass(frozen=True)
class Query:
    """A compiled query. It can also tell how far it got, for a message about a miss."""

    text: str
    """The query in standard spelling."""
    segments: Sequence[JSONPathSegment]

    def find(self, root: Json) -> list[JSONPathNode]:
        """The nodes that the whole query selects."""
        match = self.descend(root)
        if match.segment_count < len(self.segments):
            return []
        return match.nodes

    def locations(self, root: Json, scopes: list[Location]) -> list[Location]:
        """The locations that the query selects, with each of the `scopes` in turn as `$`."""
        locations = []
        for scope in scopes:
            for node in self.find(value_at(root, scope)):
                locations.append((*scope, *node.location))
        return locations

    def descend(self, root: Json) -> PartialMatch:
        """Apply one segment after another, until one selects nothing."""
        nodes = [new_node(root, (), root)]
        last_index = len(self.segments) - 1
        with query_budget(root):
            for index, segment in enumerate(self.segments):
                # `..a..b` reaches a value once for each `a` above it. Duplicates are dropped here.
                starts = {node.location: node for node in nodes}
                if isinstance(segment, DescentSegment) and index < last_index:
                    starts = _outermost(starts)
                selected = _resolve(segment, list(starts.values()))
                if not selected:
                    return PartialMatch(nodes, index)
                nodes = selected
        return PartialMatch(nodes, len(self.segments))

    def accepts_any(self, values: list[Json]) -> bool:
        """Whether the last segment would select any of these values."""
        with query_budget(values):
            return bool(_resolve(self.segments[-1], [new_node(values, (), values)]))

    def without_last(self, count: int) -> "Query":
        """The query without its last few segments. It keeps the text of the whole."""
        return Query(self.text, self.segments[:-count])

    def key(self, index: int) -> str | None:
        """The name that a segment selects, if it selects one child by name."""
        return child_name(self.segments[index])

    def filtered_key(self) -> str | None:
        """The name before a final filter, such as "required" in `$.Pet.required[?@ == 'a']`."""
        if len(self.segments) < 2:
            return None
        for selector in self.segments[-1].selectors:
            if not isinstance(selector, FilterSelector):
                return None
        return self.key(-2)

    def words(self, index: int) -> list[str]:
        """The name that a segment selects, or else its strings: "a" for `[?@.name == 'a']`."""
        key = self.key(index)
        if key is not None:
            return [key]
        quoted_strings = re.findall(_STRING, str(self.segments[index]))
        return [quoted[1:-1] for quoted in quoted_strings]

    def names(self) -> list[str]:
        """The last name or string of each segment that has one."""
        names = []
        for index in range(len(self.segments)):
            words = self.words(index)
            if words:
                names.append(words[-1])
        return names


def compile_query(text: str) -> Query:
    """Compile a target, accepting common departures from RFC 9535. Raises QueryError."""
    try:
        return compile_standard(text)
    except QueryError as error:
        try:
            return compile_standard(_DOT_OR_LITERAL.sub(_respell, text.strip()))
        except QueryError:
            # The first error is about the text that the user wrote.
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
    """The standard spelling of what `_DOT_OR_LITERAL` has matched: `['x-foo']` for `.x-foo`."""
    if match["stray_dot"]:
        return ""
    name = match["name"]
    if name is None:
        # A string or a number.
        return match[0]
    if name.isidentifier() and name.isascii():
        # The standard allows such a name after a dot.
        return match[0]
    if match["dots"] == "..":
        return f"..[{jsonpath_literal(name)}]"
    return f"[{jsonpath_literal(name)}]"


def _outermost(nodes: dict[Location, JSONPathNode]) -> dict[Location, JSONPathNode]:
    """The nodes without those that lie within an earlier node, whose `..` visits them anyway."""
    kept: dict[Location, JSONPathNode] = {}
    for location, node in nodes.items():
        is_within_kept = any(location[:length] in kept for length in range(len(location)))
        if not is_within_kept:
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

    That class also drops `0` or `false` from `[?@]`, where the RFC asks only that a value exists.
    """

    __slots__ = ()

    def evaluate(self, context: FilterContext) -> object:
        return _evaluate(self.query.segments, context.current, context.root)


class _RootQuery(RootFilterQuery):
    """A query from `$` within a filter, evaluated in the same way as one from `@`."""

    __slots__ = ()

    def evaluate(self, context: FilterContext) -> object:
        return _evaluate(self.query.segments, context.root, context.root)


def _evaluate(segments: Sequence[JSONPathSegment], start: Json, root: Json) -> JSONPathNodeList:
    """The nodes that a query within a filter selects."""
    nodes: Iterable[JSONPathNode] = [new_node(start, (), root)]
    for segment in segments:
        nodes = segment.resolve(nodes)
    return JSONPathNodeList(nodes)


class _Parser(Parser):
    """Puts our own segments and queries in the place of the library's."""

    def parse_query(self, stream: Any, *, in_filter: bool = False) -> Iterable[JSONPathSegment]:
        for segment in super().parse_query(stream, in_filter=in_filter):
            if isinstance(segment, JSONPathRecursiveDescentSegment):
                yield DescentSegment(env=self.env, token=segment.token, selectors=segment.selectors)
            else:
                yield ChildSegment(env=self.env, token=segment.token, selectors=segment.selectors)

    def parse_root_query(self, stream: Any) -> Any:
        parsed: Any = super().parse_root_query(stream)
        return _RootQuery(parsed.token, parsed.query)

    def parse_relative_query(self, stream: Any) -> Any:
        parsed: Any = super().parse_relative_query(stream)
        return _RelativeQuery(parsed.token, parsed.query)


class _PatternFunction(FilterFunction):
    """`match` and `search`. The library's versions refuse a count like `{10}`, and can hang."""

    arg_types = [ExpressionType.VALUE, ExpressionType.VALUE]  # noqa: RUF012
    return_type = ExpressionType.LOGICAL

    def __init__(self, matcher: Any) -> None:
        self._matcher = matcher

    def __call__(self, text: object, pattern: object) -> bool:
        if not isinstance(text, str) or not isinstance(pattern, str):
            return False
        try:
            # The RFC allows only I-Regexp patterns (RFC 9485). `is_iregexp` wrongly refuses a count
            # of several digits, so it is shown the pattern with `{1}` for each count.
            if not is_iregexp(_COUNT.sub("{1}", pattern)):
                return False
            return match_in_time(self._matcher, map_re(pattern), text)
        except (regex.error, UnicodeError):
            return False


class _Environment(JSONPathEnvironment):
    parser_class = _Parser

    def setup_function_extensions(self) -> None:
        super().setup_function_extensions()
        self.function_extensions["match"] = _PatternFunction(regex.fullmatch)
        self.function_extensions["search"] = _PatternFunction(regex.search)


_ENVIRONMENT = _Environment()
