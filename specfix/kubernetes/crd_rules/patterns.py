"""The patterns that Go's `regexp`, and so an API server, cannot compile.

Python's own parser is no guide: each of the two takes patterns that the other refuses. RE2 is close
to Go, but it refuses some patterns that Go takes, such as `\\pL{1,1000}`.
"""

import re
from collections.abc import Iterator

_MAX_REPEATS = 1000

# These are parts of the verbose patterns below.
_ESCAPE = r"""\\(?:
      [pPx]\{[^{}]*\}                   # `\p{Greek}` or `\x{41}`
    | [pP].                             # `\pL`
    | x[0-9a-fA-F]{2}                   # `\x41`
    | 0[0-7]{0,2} | [1-7][0-7]{1,2}     # octal, as in `\0` or `\101`
    | .                                 # `\d` or `\.`
)"""
_NAMED_CLASS = r"\[:\^?[a-z]+:\]"  # `[:alpha:]`
_CLASS_ESCAPE = r"\\[dDsSwWpP]"
_SET_MEMBER = rf"(?>{_NAMED_CLASS}|{_ESCAPE}|[^\\])"
_COUNT = r"(?:0|[1-9][0-9]{0,8})"

_TOKEN = re.compile(
    rf"""(?P<quoted>\\Q.*?(?:\\E|\Z))
    |(?P<escape>{_ESCAPE})
    |(?P<set>\[\^?+(?P<members>{_SET_MEMBER}(?:(?!\]){_SET_MEMBER})*+)\])
    |(?P<flags>\(\?[imsU-]*\))
    |(?P<group_start>\((?:\?[imsU-]*:|\?P?<\w+>|(?!\?)))
    |(?P<unsupported_group>\(\?<?.?)
    |(?P<repeat>(?:[*+?]|\{{(?P<least>{_COUNT})(?P<comma>,(?P<most>{_COUNT})?)?\}})\??)
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
# Within brackets: a class, or else a character that may begin a range.
_CLASS_OR_RANGE = re.compile(
    rf"""{_NAMED_CLASS}
    |(?={_CLASS_ESCAPE}){_ESCAPE}
    |(?P<low>{_ESCAPE}|.) (?:-(?P<high>{_ESCAPE}|.))?""",
    re.VERBOSE | re.DOTALL,
)
# The letters and digits that Go allows after a backslash, within brackets and outside them.
_ESCAPES_IN_SETS = "afnrtv0dDsSwW"
_ESCAPES = _ESCAPES_IN_SETS + "AbBz"


def pattern_fault(pattern: str) -> str | None:
    """Return the first reason for which Go would refuse a pattern, or None if none is known."""
    reason = next(_reasons(pattern), None)
    if reason is None:
        return None
    return f"Go cannot compile the pattern, which {reason}."


def _reasons(pattern: str) -> Iterator[str]:
    """Yield each reason, worded to follow "which"."""
    # Go limits the product of nested counts: `(a{10}){20}` has the size 200.
    # `size` is that of the latest item, such as a character or a group, with its repeats.
    size = 1
    # The largest size so far in the pattern itself, and in each group that is open.
    group_sizes = [1]
    previous = None

    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if token["repeat"]:
            size *= _repeat_count(token)
            yield from _repeat_reasons(token, previous, size)
        else:
            # A following `{0}` would cancel the size, so it is recorded only at the next item.
            group_sizes[-1] = max(group_sizes[-1], size)
            size = 1

        if token["unsupported_group"]:
            yield f"uses `{text}`"
        elif token["escape"]:
            yield from _escape_reasons(text, _ESCAPES)
        elif token["set"]:
            yield from _set_reasons(token["members"])
        elif token["group_start"]:
            group_sizes.append(1)
        elif text == ")" and len(group_sizes) > 1:
            size = group_sizes.pop()
        elif text in (")", "[", "\\"):
            yield f"has a stray `{text}`"
        previous = token

    if len(group_sizes) > 1:
        yield "has a stray `(`"


def _repeat_count(token: re.Match[str]) -> int:
    """Return how many copies Go makes for a repeat: 3 for `{2,3}`, 2 for `{2,}`, 1 for `*`."""
    if token["most"]:
        return int(token["most"])
    if token["comma"]:
        return max(int(token["least"]), 1)
    return int(token["least"] or 1)


def _repeat_reasons(
    token: re.Match[str], previous: re.Match[str] | None, size: int
) -> Iterator[str]:
    text = token[0]
    if previous is None or previous["group_start"] or previous[0] == "|":
        yield f"has nothing for `{text}` to repeat"
    elif previous["repeat"]:
        yield f"has `{text}` straight after another repeat"
    elif token["most"] and int(token["least"]) > int(token["most"]):
        yield f"has the backward count `{text}`"
    elif size > _MAX_REPEATS:
        yield f"repeats something more than {_MAX_REPEATS} times"


def _escape_reasons(text: str, allowed: str) -> Iterator[str]:
    escape = re.fullmatch(r"\\(?P<character>[a-zA-Z0-9])", text)
    if escape and escape["character"] not in allowed:
        yield f"uses `{text}`"


def _set_reasons(members: str) -> Iterator[str]:
    for member in _CLASS_OR_RANGE.finditer(members):
        low = member["low"] or ""
        high = member["high"] or ""
        yield from _escape_reasons(low, _ESCAPES_IN_SETS)
        yield from _escape_reasons(high, _ESCAPES_IN_SETS)

        is_backward = len(low) == len(high) == 1 and high < low
        if is_backward or re.match(_CLASS_ESCAPE, high):
            yield f"has the impossible range `{member[0]}`"
