"""The header `Link`, as RFC 8288 defines it.

The HTTP library's own parser splits within quoted text, and misses `rel="next last"`.
"""

from __future__ import annotations

import re

# Such as `</pets?page=2>`, after the comma that ends the link before it.
_TARGET = re.compile(r"[ \t,]*<(?P<url>[^>]*)>")
# Such as `; rel="next"`, `; rel=next` or `; hidden`.
_PARAMETER = re.compile(
    r"""
    [ \t]* ; [ \t]*
    (?P<name> [^ \t=;,]* )
    (?:                                     # the value is optional
        [ \t]* = [ \t]*
        (?: "(?P<quoted> (?:[^"\\]|\\.)* )" # a backslash escapes the next character
          | (?P<bare> [^;,]* )
        )
    )?
    """,
    re.VERBOSE,
)


def links_in(header: str) -> dict[str, str]:
    """The first target of each relation, such as `{"next": "/pets?page=2"}`.

    Raises ValueError if the header is malformed.
    """
    links: dict[str, str] = {}
    position = 0
    end = len(header.rstrip(" \t,"))
    while position < end:
        target = _TARGET.match(header, position)
        if target is None:
            raise ValueError("the header `Link` is malformed")
        parameters, position = _parameters_at(header, target.end())

        # With an anchor, the link is about another resource than this reply.
        if not parameters.get("anchor"):
            for relation in parameters.get("rel", "").lower().split():
                links.setdefault(relation, target["url"].strip())
    return links


def _parameters_at(header: str, position: int) -> tuple[dict[str, str], int]:
    """Return a link's parameters, and the position where they end.

    If a parameter is repeated, its first value is used.
    """
    parameters: dict[str, str] = {}
    while parameter := _PARAMETER.match(header, position):
        name, quoted, bare = parameter.groups("")
        value = re.sub(r"\\(.)", r"\1", quoted) or bare.strip()
        parameters.setdefault(name.lower(), value)
        position = parameter.end()
    return parameters, position
