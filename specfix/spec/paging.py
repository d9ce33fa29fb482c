"""Detects which operations are paginated, from their parameters, extensions and headers."""

import re
from collections import Counter
from collections.abc import Iterator

from specfix.spec.flatten import flatten
from specfix.spec.model import Operation
from specfix.spec.spec import Spec

LINK = "Link"
"""The reply's header that has the URL of the next page."""

_MIN_OPERATIONS_WITH_LINK = 10
"""If this many operations with one paging parameter declare `Link`, the rest are taken to
send that header too.
"""
_MIN_RATIO_WITH_LINK = 2
"""Those that declare `Link` must also outnumber the rest by this factor."""
_EXTENSIONS = ("x-ms-pageable", "x-speakeasy-pagination", "x-fern-pagination", "x-pagination")
# The names of paging parameters, reduced to their letters and digits in lower case.
_PAGING_NAME = re.compile(
    r"""
    # A page, or its size
      (per|current|start|next)?page(size|len|length|limit|number|num|no|index|token|key|info)?
    | page(after|before|offset) | (items|results|records)perpage
    # A cursor or a token
    | (pagination|paging|continuation|scroll).* | .*cursor | (next|skip|start)(token|key)
    | (next|key)?marker | bookmark | continue
    # A position, or the item at which to go on
    | offset | skip | start(at|index|position|after)?
    | (starting|search)?after(id)? | (ending)?before(id)? | (since|max|min|from|last)id
    # A number of items
    | limit | top | take | max(results|items|records|keys|pagesize)
    """,
    re.VERBOSE,
)


def paging_of(spec: Spec) -> dict[str, str]:
    """Return the sign of pagination of each paginated operation, by label.

    The sign is LINK, or the name of a parameter or an extension, as in `{"GET /pets": "offset"}`.
    """
    paging = {}
    with_link: Counter[str] = Counter()
    without_link: Counter[str] = Counter()
    for operation in spec.operations.values():
        sign = _sign_of_paging(spec, operation)
        if _declares_link(operation):
            paging[operation.label] = LINK
            with_link[sign] += 1
        elif sign:
            paging[operation.label] = sign
            without_link[sign] += 1

    # A spec may omit the header in places. GitHub declares it on most operations with `per_page`,
    # but sends it on all of them.
    for label, sign in paging.items():
        needed = max(_MIN_OPERATIONS_WITH_LINK, _MIN_RATIO_WITH_LINK * without_link[sign])
        if with_link[sign] >= needed:
            paging[label] = LINK
    return paging


def _declares_link(operation: Operation) -> bool:
    for status, response in operation.responses.items():
        if status.startswith("2") and "link" in response.headers:
            return True
    return False


def _sign_of_paging(spec: Spec, operation: Operation) -> str:
    """The name of an operation's first paging parameter or extension, or "" if it has none."""
    for name in _input_names(spec, operation):
        if _PAGING_NAME.fullmatch(re.sub(r"[^a-z0-9]", "", name.lower())):
            return name
    for extension in _EXTENSIONS:
        if operation.keywords.get(extension):
            return extension
    return ""


def _input_names(spec: Spec, operation: Operation) -> Iterator[str]:
    """The parameters outside the path, and the properties of the request's body."""
    for parameter in operation.parameters.values():
        if parameter.place == "header":
            yield parameter.name.removeprefix("X-").removeprefix("x-")
        elif parameter.place != "path":
            yield parameter.name
    if operation.body:
        for schema in operation.body.content.values():
            yield from flatten(spec, schema).properties
