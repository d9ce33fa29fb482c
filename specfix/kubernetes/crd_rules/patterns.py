"""The patterns that Go's `regexp`, and so an API server, cannot compile.

Python's own parser is no guide: each of the two takes patterns that the other refuses.
"""

import re
from collections.abc import Iterator

_MAX_REPEATS = 1000
_ESCAPE = r"\\(?:[pPx]\{[^{}]*\}|[pP].|x[0-9a-fA-F]{2}|0[0-7]{0,2}|[1-7][0-7]{1,2}|.)"
_MEMBER = rf"(?>\[:\^?[a-z]+:\]|{_ESCAPE}|[^\\])"
_COUNT = r"(?:0|[1-9][0-9]{0,8})"
_TOKENS = re.compile(
    rf"""(?P<quoted>\\Q.*?(?:\\E|\Z))
    |(?P<escape>{_ESCAPE})
    |(?P<set>\[\^?+(?P<members>{_MEMBER}(?:(?!\]){_MEMBER})*+)\])
    |(?P<flags>\(\?[imsU-]*\))
    |(?P<open>\((?:\?[imsU-]*:|\?P?<\w+>|(?!\?)))
    |(?P<foreign>\(\?<?.?)
    |(?P<repeat>(?:[*+?]|\{{(?P<least>{_COUNT})(?:,(?P<most>{_COUNT})?)?\}})\??)
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_CLASS_OR_RANGE = re.compile(
    rf"\[:\^?[a-z]+:\]|(?=\\[dDsSwWpP]){_ESCAPE}|({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL
)
# What Go allows after a backslash, within brackets and outside them.
_LETTERS_IN_SETS = "afnrtv0dDsSwW"
_LETTERS = _LETTERS_IN_SETS + "AbBz"


def pattern_fault(pattern: str) -> str | None:
    """The first reason for which Go would refuse a pattern, if specfix knows one."""
    reason = next(_reasons(pattern), None)
    return reason and f"Go cannot compile the pattern, which {reason}."


def _reasons(pattern: str) -> Iterator[str]:
    # Go limits the product of nested counts. These are the largest in each open group.
    sizes, size, previous = [1], 1, "open"
    for token in _TOKENS.finditer(pattern):
        kind, text = token.lastgroup or "", token[0]
        if kind == "repeat":
            least, most = int(token["least"] or 1), token["most"]
            size *= int(most) if most else max(least, 1)
            if previous == "open":
                yield f"has nothing for `{text}` to repeat"
            elif previous == "repeat":
                yield f"has `{text}` straight after another repeat"
            elif most and least > int(most):
                yield f"has the backward count `{text}`"
            elif size > _MAX_REPEATS:
                yield f"repeats something more than {_MAX_REPEATS} times"
        else:
            # A count of zero hides what it repeats, so a size counts only once it is final.
            sizes[-1], size = max(sizes[-1], size), 1
        if kind == "foreign":
            yield f"uses `{text}`"
        elif kind == "escape":
            yield from _escape_reasons(text, _LETTERS)
        elif kind == "set":
            yield from _set_reasons(token["members"])
        elif kind == "open":
            sizes.append(1)
        elif text == ")" and len(sizes) > 1:
            size = sizes.pop()
        elif text in (")", "[", "\\"):
            yield f"has a stray `{text}`"
        previous = "open" if text == "|" else kind
    if len(sizes) > 1:
        yield "has a stray `(`"


def _escape_reasons(text: str, known: str) -> Iterator[str]:
    if re.fullmatch(r"\\[a-zA-Z0-9]", text) and text[1] not in known:
        yield f"uses `{text}`"


def _set_reasons(members: str) -> Iterator[str]:
    for member in _CLASS_OR_RANGE.finditer(members):
        low, high = member[1] or "", member[2] or ""
        for end in (low, high):
            yield from _escape_reasons(end, _LETTERS_IN_SETS)
        is_backward = len(low) == len(high) == 1 and high < low
        if is_backward or re.match(r"\\[dDsSwWpP]", high):
            yield f"has the impossible range `{member[0]}`"
