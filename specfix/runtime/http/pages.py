"""Which page comes next, and whether the pages that were read are really all."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import httpx2

from .links import links_in
from .spec import Operation

_DEEPEST_FIELD = 3

# Each is matched against the letters of a field's name, in lower case.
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
    """A header of a reply, or a value of its body that is in no list."""

    name: str
    value: Any

    def is_called(self, pattern: re.Pattern[str]) -> bool:
        name = self.name.lower().removeprefix("x-")
        return bool(pattern.fullmatch(re.sub("[^a-z]", "", name)))


class Pages:
    """One walk through an operation's pages."""

    def __init__(self, operation: Operation) -> None:
        self._operation = operation
        self._seen: set[str] = set()

    def after(self, response: httpx2.Response) -> str | None:
        """The URL of the next page, or None if this one is the last.

        Raises RuntimeError if there may be more pages, which `Link` does not lead to.
        """
        try:
            links = links_in(", ".join(response.headers.get_list("link")))
        except ValueError as error:
            raise self._error(f"{error}, so the next page is unknown") from None
        if "next" in links:
            url = str(response.url.join(links["next"]))
            if url in self._seen:
                raise self._error("the next page is one that was read already")
            self._seen.add(url)
            return url
        if doubt := self._doubt(response, links):
            advice = "paginate follows only `Link`, so call the method for each page"
            raise self._error(f"{doubt}; {advice}")
        return None

    def _doubt(self, response: httpx2.Response, links: dict[str, str]) -> str:
        """Why this page may not be the last, if anything says so."""
        page = _Page(response)
        for field in page.fields:
            if _says_more(field):
                return f"`{field.name}` says that more pages follow"
        if self._seen or "prev" in links or "previous" in links or page.says_no_more():
            return ""
        for field in page.fields:
            if page.shows_more(field):
                return f"`{field.name}` shows that more pages follow"
        if "first" in links and "last" in links and links["first"] != links["last"]:
            return "`Link` names a last page, and no next one"
        pages_by = self._operation.pages_by
        is_by_link = pages_by == "Link" or "first" in links or "last" in links
        if not pages_by or is_by_link or page.shows_end():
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
        values = [body, *(field.value for field in self.fields)]
        self._lengths = [len(value) for value in values if isinstance(value, list)]
        self._is_empty = bool(self._lengths) and not any(self._lengths)
        self._query = [_field(*pair) for pair in response.url.params.multi_items()]

    def says_no_more(self) -> bool:
        return any(f.value is False and f.is_called(_HAS_MORE) for f in self.fields)

    def shows_more(self, field: _Field) -> bool:
        if field.is_called(_NEXT) or field.is_called(_CURSOR):
            return bool(field.value)
        if type(field.value) is not int or self._is_empty:
            return False
        if field.is_called(_TOTAL) or field.is_called(_COUNT):
            shortest = min(self._lengths, default=0)
            return field.value > shortest and field.value not in self._lengths
        return field.is_called(_PAGE_COUNT) and field.value > 1

    def shows_end(self) -> bool:
        """For a page that shows no more. A `count` is no sign: it may be its own."""
        for field in self.fields:
            if field.is_called(_NEXT) or (
                field.is_called(_PAGE_COUNT) and field.value == 1
            ):
                return True
            if field.value is True and field.is_called(_IS_LAST):
                return True
            if field.value is False and field.is_called(_IS_TRUNCATED):
                return True
            if (
                field.is_called(_TOTAL)
                and field.value in self._lengths
                and not self._may_be_full(field.value)
            ):
                return True
        return self._is_empty

    def _may_be_full(self, length: int) -> bool:
        """Some servers, such as Gitea, give a full page's own length as the total."""
        for field in self._query:
            if field.is_called(_PAGE_SIZE) and field.value == length:
                return True
        # A server's own page size is a round number.
        return length >= 10 and length % 5 == 0


def _says_more(field: _Field) -> bool:
    if field.value is True:
        return field.is_called(_HAS_MORE) or field.is_called(_IS_TRUNCATED)
    return field.value is False and field.is_called(_IS_LAST)


def _field(name: str, value: Any) -> _Field:
    """Headers have booleans and numbers as text, and so have some bodies."""
    if isinstance(value, str) and value.lower() in ("true", "false"):
        return _Field(name, value.lower() == "true")
    if isinstance(value, str) and re.fullmatch("[0-9]{1,18}", value):
        return _Field(name, int(value))
    return _Field(name, value)


def _header_fields(response: httpx2.Response) -> Iterator[_Field]:
    for name, text in response.headers.items():
        if name == "content-range":
            yield _field("total", text.rpartition("/")[2])
        else:
            yield _field(name, text)


def _body_fields(body: Any, depth: int = 1) -> Iterator[_Field]:
    if not isinstance(body, dict) or depth > _DEEPEST_FIELD:
        return
    for name, value in body.items():
        if isinstance(value, list) and name in ("link", "links", "_links"):
            for link in value:
                if isinstance(link, dict):
                    yield _Field(str(link.get("rel", link.get("relation"))), link)
            continue
        if isinstance(value, dict) and name == "total":
            value = value.get("value")
        yield _field(name, value)
        yield from _body_fields(value, depth + 1)
