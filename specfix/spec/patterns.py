"""Matching a spec's own patterns, which may be written to backtrack for hours."""

import re
import time
from functools import lru_cache
from typing import Any

from specfix.document.limits import MAX_PATTERN_SECONDS, refuse_vast_pattern

_MAX_COMPILED_BYTES = 2**20
_SECONDS_FOR_ONE = 0.05
_SECONDS_FOR_ANY = 0.0005
_NEEDS_BACKTRACKING = re.compile(r"\(\?[^:]|\\[1-9bBgkK]|[*+?}]\+")


class TooIntricate(Exception):
    """specfix cannot tell in time whether a pattern matches."""


def has_pattern(text: str, pattern: str) -> bool:
    """Whether a text has a pattern. An invalid one demands nothing. Raises TooIntricate."""
    verdict = _verdict(text, pattern)
    if verdict is None:
        raise TooIntricate
    return verdict


@lru_cache(maxsize=2**14)
def _verdict(text: str, pattern: str) -> bool | None:
    """Cached, so that upstream and the corrected spec get the same answer from the clock."""
    linear = _linear_matcher(pattern)
    if linear is None:
        return _BACKTRACKER.search(pattern, text)
    # Rust takes no half of a surrogate pair.
    return bool(linear.is_valid(text.encode(errors="replace").decode()))


@lru_cache(maxsize=64)
def _linear_matcher(pattern: str) -> Any:
    """A matcher that never backtracks, or None if the pattern is not for one."""
    # Most comparisons never get here, and are spared the import.
    import jsonschema_rs

    if _NEEDS_BACKTRACKING.search(pattern):
        return None
    options = jsonschema_rs.RegexOptions(size_limit=_MAX_COMPILED_BYTES)
    try:
        return jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=options)
    except ValueError:
        return None


class _Backtracker:
    """Slow matches share one allowance. Once that is spent, a quick match is still made."""

    def __init__(self) -> None:
        self._seconds_left = MAX_PATTERN_SECONDS / 2

    def search(self, pattern: str, text: str) -> bool | None:
        import regex

        try:
            refuse_vast_pattern(pattern)
            compiled = regex.compile(pattern)
        except TimeoutError:
            return None
        except (regex.error, RecursionError, ValueError):
            return True
        timeout = max(min(self._seconds_left, _SECONDS_FOR_ONE), _SECONDS_FOR_ANY)
        started = time.process_time()
        try:
            return compiled.search(text, timeout=timeout) is not None
        except TimeoutError:
            return None
        finally:
            self._seconds_left -= max(time.process_time() - started - _SECONDS_FOR_ANY, 0)


_BACKTRACKER = _Backtracker()
