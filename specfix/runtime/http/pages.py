"""Finds the next page for `paginate`, and detects when pages would be missed.

Only the `Link` header is followed. Many APIs paginate in other ways, and stopping at
their first page would silently lose data. So a reply without a next link is searched
for signs of more pages, such as `has_more` or a cursor.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import httpx2

from .links import links_in
from .spec import Operation

_MAX_FIELD_DEPTH = 3
# Default page sizes are round numbers, such as 10, 25 or 30.
_SMALLEST_DEFAULT_SIZE = 10
_DEFAULT_SIZE_STEP = 5

# The names that APIs give to the facts about their pages. Each pattern is matched
# against the letters of a name in lower case, so `has_more` and `hasMore` are alike.
_HAS_MORE = re.compile(r"(has)?(more|next)(items|results|pages?|data)?")
_IS_TRUNCATED = re.compile(r"(is)?truncated")
_IS_LAST = re.compile(r"(is)?last(page)?")
_NEXT = re.compile(
    r"(odata)?next(page|records)?(url|uri|link|token|cursor|marker|offset|start|key|id)?"
)
_CURSOR = re.compile(
    r"(end|after)?cursor|continue|(ms|next)?continuation(token)?|lastevaluatedkey"
    r"|(page|pagination)token|after|marker|bookmark|scrollid"
)
_TOTAL = re.compile(r"total(count|items|results|size|elements|records|entries|hits)?")
_COUNT = re.compile(r"(odata)?count")
_PAGE_SIZE = re.compile(r"limit|perpage|(page)?size|top|max(results|items)")
_PAGE_COUNT = re.compile(r"(total|num|nb)?pages|pagecount|lastpage")


class _Field(NamedTuple):
    """A header of a reply, or a property of its body, such as `has_more`."""

    name: str
    value: Any

    def name_matches(self, *patterns: re.Pattern[str]) -> bool:
        """Whether the field's name is one that any of the patterns describes."""
        letters = re.sub("[^a-z]", "", self.name.lower().removeprefix("x-"))
        return any(pattern.fullmatch(letters) for pattern in patterns)


class Pages:
    """One walk through an operation's pages."""

    def __init__(self, operation: Operation) -> None:
        self._operation = operation
        self._followed_urls: set[str] = set()

    def next_url(self, response: httpx2.Response) -> str | None:
        """The URL of the page after this one, or None if this one is the last.

        Raises RuntimeError if there may be more pages, which `Link` does not lead to.
        """
        try:
            links = links_in(", ".join(response.headers.get_list("link")))
        except ValueError as error:
            raise self._error(f"{error}, so the next page is unknown") from None

        if "next" in links:
            url = str(response.url.join(links["next"]))
            if url in self._followed_urls:
                raise self._error("the next page is one that was read already")
            self._followed_urls.add(url)
            return url

        reason = self._reason_to_expect_more(_Page(response), links)
        if reason:
            advice = "paginate follows only `Link`, so call the method for each page"
            raise self._error(f"{reason}; {advice}")
        return None

    def _reason_to_expect_more(self, page: _Page, links: dict[str, str]) -> str:
        """Return why a page without a next link may not be the last, or else ""."""
        # A flag such as `has_more` is trusted over every other sign.
        for field in page.fields:
            if _says_more(field):
                return f"`{field.name}` says that more pages follow"
        if page.says_no_more():
            return ""

        # A server that has linked other pages would have linked a next one too.
        if self._followed_urls or "prev" in links or "previous" in links:
            return ""

        for field in page.fields:
            if page.shows_more(field):
                return f"`{field.name}` shows that more pages follow"

        if "first" in links and "last" in links and links["first"] != links["last"]:
            return "`Link` names a last page, and no next one"
        if "first" in links or "last" in links:
            # This server links its pages too, so the lack of a next link is reliable.
            return ""

        # The reply says nothing, so the spec decides.
        pages_by = self._operation.pages_by
        # `pages_by` is "Link", the name of a parameter such as "offset", or empty if
        # the operation is not paginated.
        is_paged_without_link = pages_by not in ("", "Link")
        if not is_paged_without_link or page.shows_end():
            return ""
        return (
            f"`{pages_by}` in the spec shows that more pages may follow, and the spec "
            "declares no header `Link` for this reply"
        )

    def _error(self, reason: str) -> RuntimeError:
        return RuntimeError(f"{self._operation.label}: {reason}")


class _Page:
    """What one reply shows of the pages around it."""

    def __init__(self, response: httpx2.Response) -> None:
        try:
            body = response.json()
        except (ValueError, RecursionError):
            body = None
        self.fields = [*_header_fields(response), *_body_fields(body)]
        self._query = response.url.params

        # Which list holds the page's items is unknown, so each of them counts.
        self._list_lengths = []
        if isinstance(body, list):
            self._list_lengths.append(len(body))
        for field in self.fields:
            if isinstance(field.value, list):
                self._list_lengths.append(len(field.value))
        self._is_empty = set(self._list_lengths) == {0}
        """Whether the page has at least one list, and all its lists are empty."""

    def says_no_more(self) -> bool:
        """Whether a flag such as `has_more` is false."""
        for field in self.fields:
            if field.value is False and field.name_matches(_HAS_MORE):
                return True
        return False

    def shows_more(self, field: _Field) -> bool:
        """Whether a field has a cursor, or counts more than this page holds."""
        if field.name_matches(_NEXT, _CURSOR):
            return bool(field.value)
        if type(field.value) is not int or self._is_empty:
            return False
        if field.name_matches(_TOTAL, _COUNT):
            if field.value in self._list_lengths:
                # One of the page's lists has all the items that were counted.
                return False
            return field.value > min(self._list_lengths, default=0)
        return field.name_matches(_PAGE_COUNT) and field.value > 1

    def shows_end(self) -> bool:
        """Whether the page is surely the last, given that no field `shows_more`."""
        for field in self.fields:
            # A field such as `next` must be empty, since `shows_more` was false.
            if field.name_matches(_NEXT):
                return True
            if field.name_matches(_PAGE_COUNT) and field.value == 1:
                return True
            if field.name_matches(_IS_LAST) and field.value is True:
                return True
            if field.name_matches(_IS_TRUNCATED) and field.value is False:
                return True
            # A `count` is no such sign, since it may count this page alone.
            if field.name_matches(_TOTAL) and self._holds_all(field.value):
                return True
        return self._is_empty

    def _holds_all(self, total: Any) -> bool:
        """Whether this page has all of the `total` items that the server names."""
        if total not in self._list_lengths:
            return False

        # Some servers, such as Gitea, give a full page's own length as the total.
        for name, text in self._query.multi_items():
            parameter = _field(name, text)
            if parameter.name_matches(_PAGE_SIZE) and parameter.value == total:
                return False
        return not _may_be_default_size(total)


def _may_be_default_size(count: int) -> bool:
    """Whether a server might use this page size when the request names none."""
    return count >= _SMALLEST_DEFAULT_SIZE and count % _DEFAULT_SIZE_STEP == 0


def _says_more(field: _Field) -> bool:
    """Whether a field is a flag such as `has_more: true` or `is_last: false`."""
    if field.value is True:
        return field.name_matches(_HAS_MORE, _IS_TRUNCATED)
    if field.value is False:
        return field.name_matches(_IS_LAST)
    return False


def _field(name: str, value: Any) -> _Field:
    """A field whose value is a boolean or a number even if it was sent as text."""
    if isinstance(value, str):
        if value.lower() in ("true", "false"):
            return _Field(name, value.lower() == "true")
        if re.fullmatch("[0-9]{1,18}", value):
            return _Field(name, int(value))
    return _Field(name, value)


def _header_fields(response: httpx2.Response) -> Iterator[_Field]:
    for name, text in response.headers.items():
        if name == "content-range":
            # Such as `items 0-9/42`.
            yield _field("total", text.rpartition("/")[2])
        else:
            yield _field(name, text)


def _body_fields(body: Any, depth: int = 1) -> Iterator[_Field]:
    if not isinstance(body, dict) or depth > _MAX_FIELD_DEPTH:
        return

    for name, value in body.items():
        if name in ("link", "links", "_links") and isinstance(value, list):
            # Such as `[{"rel": "next", "href": "/pets?page=2"}]`.
            for link in value:
                if isinstance(link, dict):
                    relation = link.get("rel", link.get("relation"))
                    yield _Field(str(relation), link)
            continue

        if name == "total" and isinstance(value, dict):
            # Elasticsearch sends `{"total": {"value": 42}}`.
            value = value.get("value")
        yield _field(name, value)
        yield from _body_fields(value, depth + 1)
