"""Which page comes next, and whether the pages that were read are really all."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import httpx2

from ._http_links import links_in
from ._http_spec import Operation

_PAGE_RELATIONS = {"first", "prev", "previous", "next", "last"}
_DEEPEST_FIELD = 3

# Each is matched against the letters of a field's name, in lower case.
_HAS_MORE = re.compile(r"(has)?(more|next)(items|results|pages?|data)?|(is)?truncated")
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
        uses_link = bool(self._seen or links.keys() & _PAGE_RELATIONS)
        if doubt := self._doubt(response, uses_link):
            advice = "paginate follows only `Link`; call the method for each page"
            raise self._error(f"{doubt}, but {advice}")
        return None

    def _doubt(self, response: httpx2.Response, uses_link: bool) -> str:
        """Why this page may not be the last, if anything says so."""
        body = _body_of(response)
        fields = [*_header_fields(response), *_body_fields(body)]
        flag = _flag_among(fields)
        if flag is not None:
            name, has_more = flag
            return f"`{name}` says that more pages follow" if has_more else ""
        if uses_link:
            return ""
        item_count = _count_items(body, fields)
        for field in fields:
            if _shows_more(field, item_count):
                return f"`{field.name}` shows that more pages follow"
        pages_by = self._operation.pages_by
        if pages_by in ("", "Link") or item_count == 0 or any(map(_shows_end, fields)):
            return ""
        return f"`{pages_by}` in the spec shows that more pages may follow"

    def _error(self, reason: str) -> RuntimeError:
        return RuntimeError(f"{self._operation.label}: {reason}")


def _body_of(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        return None


def _header_fields(response: httpx2.Response) -> Iterator[_Field]:
    for name, text in response.headers.items():
        if name == "content-range":
            name, text = "total", text.rpartition("/")[2]
        value: Any = text
        if text.lower() in ("true", "false"):
            value = text.lower() == "true"
        elif re.fullmatch("[0-9]{1,18}", text):
            value = int(text)
        yield _Field(name, value)


def _body_fields(body: Any, depth: int = 1) -> Iterator[_Field]:
    if isinstance(body, dict) and depth <= _DEEPEST_FIELD:
        for name, value in body.items():
            yield _Field(name, value)
            yield from _body_fields(value, depth + 1)


def _flag_among(fields: list[_Field]) -> tuple[str, bool] | None:
    """The boolean that tells whether more pages follow, and what it tells."""
    last = None
    for field in fields:
        if not isinstance(field.value, bool):
            continue
        if field.is_called(_HAS_MORE):
            has_more = field.value
        elif field.is_called(_IS_LAST):
            has_more = not field.value
        else:
            continue
        if has_more:
            return field.name, True
        last = field.name, False
    return last


def _count_items(body: Any, fields: list[_Field]) -> int | None:
    """The length of the page's longest list, or None if it has no list."""
    if isinstance(body, list):
        return len(body)
    lengths = [len(field.value) for field in fields if isinstance(field.value, list)]
    return max(lengths, default=None)


def _shows_more(field: _Field, item_count: int | None) -> bool:
    if field.is_called(_NEXT) or field.is_called(_CURSOR):
        return bool(field.value)
    if type(field.value) is not int:
        return False
    if field.is_called(_TOTAL) or field.is_called(_COUNT):
        return field.value > (item_count or 0)
    return field.is_called(_PAGE_COUNT) and field.value > 1


def _shows_end(field: _Field) -> bool:
    """For a page that shows no more. A `count` does not: it may be the page's own."""
    if field.is_called(_NEXT):
        return True
    is_number = type(field.value) is int
    return is_number and (field.is_called(_TOTAL) or field.is_called(_PAGE_COUNT))
