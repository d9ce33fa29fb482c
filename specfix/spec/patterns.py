"""Matching a spec's own patterns, which may be written to backtrack for hours.

Most patterns are matched in linear time, by jsonschema-rs. One with a look-around, a back-reference
or large counts goes to the `regex` library, which can be stopped.
"""

import math
import re
import time
from functools import lru_cache
from typing import Any

from specfix.document import Json
from specfix.document.limits import MAX_BACKTRACKING, refuse_vast_pattern

_MAX_LINEAR_REPEATS = 300
"""A pattern is large if its counts, such as the 5 of `a{2,5}`, multiply to more than this."""
_REPEATS_PER_UNICODE_CLASS = 100
_LONGEST_KEY = 1000

_TOTAL_SECONDS = 0.35
_SECONDS_PER_MATCH = 0.05
_SECONDS_WHEN_SPENT = 0.0005
"""The time for one match once the total is used up."""

# This many seconds of each task are not charged to the total, so that ordinary patterns never use
# it up, however many values there are.
_FREE_TO_COMPILE = 0.002
_FREE_TO_MATCH = 0.00002
_FREE_PER_CHARACTER = 0.0000005

_COUNT = re.compile(
    r"""
    (?P<group>\)?)          # a parenthesis, if what is repeated is a group
    \{ (?:\d{0,9},)?        # the lower bound of {2,5}
    (?P<count>\d{1,9})      # the upper bound, or the only number of {5} and {5,}
    ,? \}
    """,
    re.VERBOSE,
)
_ESCAPE_CLASS_OR_END = re.compile(
    r"""
      \\.                           # an escape, which may be a literal dollar sign
    | \[ (?:\\.|[^\]\\])*+ \]?      # a character class, which may hold one
    | \$                            # the anchor
    """,
    re.VERBOSE,
)


class TooIntricate(Exception):
    """specfix cannot tell in time whether a value meets a schema."""


class Patterns:
    """Matches patterns within one budget of processor time.

    jsonschema-rs can limit backtracking too, but at its limit it reports "no match".
    """

    def __init__(self) -> None:
        self.invalid: set[str] = set()
        """The patterns that could not be compiled."""
        self._seconds_left = _TOTAL_SECONDS
        self._compiled: dict[str, Any] = {}
        self._given_up: set[str] = set()
        self._verdicts: dict[tuple[str, str], bool | None] = {}
        self._safe_keys: set[tuple[str, str]] = set()

    def matches(self, pattern: str, text: str) -> bool | None:
        """Whether a pattern matches within a text. None if that cannot be decided in time."""
        if is_linear(pattern):
            # jsonschema-rs rejects a string with a lone surrogate.
            encodable_text = text.encode(errors="replace").decode()
            return bool(_linear_validator(pattern).is_valid(encodable_text))
        # A timeout depends on the clock, so the result is cached to keep it consistent.
        if (pattern, text) not in self._verdicts:
            self._verdicts[pattern, text] = self._backtrack(pattern, text)
        return self._verdicts[pattern, text]

    def can_match_keys(self, pattern: str, value: Json) -> bool:
        """Whether jsonschema-rs matches a pattern quickly and correctly for all keys in a value.

        Strict validation asks this first, since it leaves `patternProperties` to jsonschema-rs.
        """
        pending = [value]
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending += value
            elif isinstance(value, dict):
                pending += value.values()
                if not all(self._is_safe_key(pattern, key) for key in value):
                    return False
        return True

    def _is_safe_key(self, pattern: str, key: str) -> bool:
        if (pattern, key) in self._safe_keys:
            return True
        verdict = self.matches(pattern, key)
        if verdict is None or len(key) > _LONGEST_KEY or self._seconds_left <= 0:
            return False
        started = time.thread_time()
        if _backtracking_validator(pattern).is_valid(key) != verdict:
            # The verdicts differ if jsonschema-rs has reached its limit of backtracking.
            return False
        self._charge(started, _FREE_TO_MATCH)
        self._safe_keys.add((pattern, key))
        return True

    def _backtrack(self, pattern: str, text: str) -> bool | None:
        compiled = self._compile(pattern)
        if compiled is None or pattern in self._given_up:
            return None

        free_seconds = _FREE_TO_MATCH + _FREE_PER_CHARACTER * len(text)
        has_time = self._seconds_left > 0
        timeout = _SECONDS_PER_MATCH if has_time else _SECONDS_WHEN_SPENT
        started = time.thread_time()
        try:
            return compiled.search(text, timeout=timeout + free_seconds) is not None
        except (TimeoutError, MemoryError):
            if has_time:
                # This pattern had its full time and failed. Save the rest for the other patterns.
                self._given_up.add(pattern)
            return None
        finally:
            self._charge(started, free_seconds)

    def _compile(self, pattern: str) -> Any:
        """The compiled pattern, or None if it is invalid or too large."""
        # Few specs get here, and the import takes 15 ms.
        import regex

        if pattern in self._compiled:
            return self._compiled[pattern]
        if self._seconds_left <= 0 and is_large(pattern):
            return None

        self._compiled[pattern] = None
        # In JSON Schema `\d` and `\w` match only ASCII, but the flag would limit `\p{L}` too.
        flags = 0 if _has_unicode_class(pattern) else regex.ASCII
        started = time.thread_time()
        try:
            refuse_vast_pattern(pattern)
            self._compiled[pattern] = regex.compile(_with_strict_end(pattern), flags)
        except (regex.error, ValueError):
            self.invalid.add(pattern)
        except (TimeoutError, RecursionError, MemoryError):
            pass
        self._charge(started, _FREE_TO_COMPILE)
        return self._compiled[pattern]

    def _charge(self, started: float, free_seconds: float) -> None:
        self._seconds_left -= max(time.thread_time() - started - free_seconds, 0)


_SPEC_PATTERNS = Patterns()


def has_pattern(text: str, pattern: str) -> bool:
    """Whether a pattern matches within a text from the spec itself, such as a default.

    An invalid pattern matches everything. Raises TooIntricate if matching takes too long.
    """
    verdict = _SPEC_PATTERNS.matches(pattern, text)
    if verdict is not None:
        return verdict
    if pattern in _SPEC_PATTERNS.invalid:
        return True
    raise TooIntricate


def is_large(pattern: str) -> bool:
    """Whether a pattern's counts make jsonschema-rs slow, both to compile it and to match."""
    largest_count = 1
    group_counts = []
    for repeat in _COUNT.finditer(pattern):
        count = max(int(repeat["count"]), 1)
        if repeat["group"]:
            group_counts.append(count)
        else:
            largest_count = max(largest_count, count)
    # A Unicode class, such as `\p{L}` for all letters, is large even without a count.
    if _has_unicode_class(pattern):
        largest_count *= _REPEATS_PER_UNICODE_CLASS
    return largest_count * math.prod(group_counts) > _MAX_LINEAR_REPEATS


@lru_cache(maxsize=4096)
def is_linear(pattern: str) -> bool:
    """Whether jsonschema-rs can match a pattern quickly, and without backtracking."""
    if is_large(pattern):
        return False
    try:
        _linear_validator(pattern)
    except ValueError:
        return False
    return True


@lru_cache(maxsize=64)
def _linear_validator(pattern: str) -> Any:
    # Most runs match no pattern, and the import takes 20 ms.
    import jsonschema_rs

    options = jsonschema_rs.RegexOptions()
    return jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=options)


@lru_cache(maxsize=64)
def _backtracking_validator(pattern: str) -> Any:
    import jsonschema_rs

    options = jsonschema_rs.FancyRegexOptions(backtrack_limit=MAX_BACKTRACKING)
    return jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=options)


def _has_unicode_class(pattern: str) -> bool:
    return "\\p" in pattern.lower()


def _with_strict_end(pattern: str) -> str:
    """Make `$` match only at the very end. In Python it also matches before a final newline."""

    def respell(token: re.Match[str]) -> str:
        return r"\Z" if token[0] == "$" else token[0]

    return _ESCAPE_CLASS_OR_END.sub(respell, pattern)
