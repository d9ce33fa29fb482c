"""Matching the patterns that could take hours. If one takes too long, specfix cannot tell."""

import math
import re
import time
from functools import lru_cache
from typing import Any

from specfix.document import Json
from specfix.document.limits import MAX_BACKTRACKING, refuse_vast_pattern

_MAX_QUICK_REPEATS = 300
_LONGEST_KEY = 1000
_SECONDS = 0.4
_SECONDS_PER_MATCH = 0.1
# What an ordinary pattern takes is not counted, however many values there are.
_FREE_TO_COMPILE = 0.002
_FREE_TO_MATCH = 0.00002
_FREE_PER_CHARACTER = 0.0000005
_COUNT = re.compile(r"(\)?)\{(?:\d{0,9},)?(\d{1,9}),?\}")
_ESCAPE_CLASS_OR_END = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]?|\$")


def is_large(pattern: str) -> bool:
    """Whether a pattern's counts make the validator slow, both to compile it and to match."""
    largest, of_groups = 1, []
    for is_group, count in _COUNT.findall(pattern):
        if is_group:
            of_groups.append(max(int(count), 1))
        else:
            largest = max(largest, int(count))
    # A class of Unicode, such as that of all letters, is large by itself.
    if "\\p" in pattern.lower():
        largest *= 100
    return math.prod(of_groups, start=largest) > _MAX_QUICK_REPEATS


@lru_cache(maxsize=4096)
def is_quick(pattern: str) -> bool:
    """Whether the validator can match a pattern without backtracking, and in linear time."""
    import jsonschema_rs

    if is_large(pattern):
        return False
    try:
        options = jsonschema_rs.RegexOptions()
        jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=options)
    except ValueError:
        return False
    return True


class Patterns:
    """Matches within a budget of processor time.

    The validator's own limit on backtracking would pass a value off as not matching.
    """

    def __init__(self) -> None:
        self._seconds_left = _SECONDS
        self._compiled: dict[str, Any] = {}
        self._results: dict[tuple[str, str], bool | None] = {}
        self._agreed: set[tuple[str, str]] = set()

    def matches(self, pattern: str, text: str) -> bool | None:
        """None if there is no time to find out."""
        if (pattern, text) not in self._results:
            self._results[pattern, text] = self._timed(pattern, text)
        return self._results[pattern, text]

    def can_match_keys(self, pattern: str, value: Json) -> bool:
        """Whether the validator itself is quick and right with a pattern, for each key within."""
        pending = [value]
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending += value
            elif isinstance(value, dict):
                pending += value.values()
                if not all(self._agrees(pattern, key) for key in value):
                    return False
        return True

    def _agrees(self, pattern: str, key: str) -> bool:
        if (pattern, key) not in self._agreed:
            verdict = self.matches(pattern, key)
            if verdict is None or len(key) > _LONGEST_KEY:
                return False
            started = time.process_time()
            if _validator_of(pattern).is_valid(key) != verdict:
                return False
            self._seconds_left -= max(time.process_time() - started - _FREE_TO_MATCH, 0)
            self._agreed.add((pattern, key))
        return True

    def _timed(self, pattern: str, text: str) -> bool | None:
        import regex

        if self._seconds_left <= 0:
            return None
        started = time.process_time()
        free = _FREE_TO_MATCH + _FREE_PER_CHARACTER * len(text)
        try:
            if pattern not in self._compiled:
                free += _FREE_TO_COMPILE
                self._compiled[pattern] = None
                refuse_vast_pattern(pattern)
                # In JSON Schema `\d` and `\w` are ASCII, but with this flag `\p{L}` would be too.
                flags = 0 if "\\p" in pattern.lower() else regex.ASCII
                self._compiled[pattern] = regex.compile(_with_strict_end(pattern), flags)
            if self._compiled[pattern] is None:
                return None
            return bool(self._compiled[pattern].search(text, timeout=_SECONDS_PER_MATCH + free))
        except (TimeoutError, RecursionError, MemoryError, regex.error):
            # The time that is left is for the other patterns.
            self._compiled[pattern] = None
            return None
        finally:
            self._seconds_left -= max(time.process_time() - started - free, 0)


@lru_cache(maxsize=64)
def _validator_of(pattern: str) -> Any:
    import jsonschema_rs

    options = jsonschema_rs.FancyRegexOptions(backtrack_limit=MAX_BACKTRACKING)
    return jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=options)


def _with_strict_end(pattern: str) -> str:
    """In Python, `$` also matches before a last line break."""
    return _ESCAPE_CLASS_OR_END.sub(lambda found: r"\Z" if found[0] == "$" else found[0], pattern)
