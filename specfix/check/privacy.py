"""Heuristics that tell ordinary names and enum values from secrets and personal data."""

import re
from collections.abc import Sequence
from functools import lru_cache

from specfix.document import Json

HIDDEN = "*"

_NAME = re.compile(r"[$@_]?[A-Za-z][A-Za-z0-9_-]{0,59}")
_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:[a-z]{2}_(?:live|test)_[A-Za-z0-9]{6,}+(?!_)|gh[pousr]_|github_pat_"
    r"|whsec_|xox[a-z]-|glpat-|sk-\w{3}|AKIA|ASIA[A-Z0-9]{8}|AIza|eyJ|ya29\.|Bearer \S)"
)
_PERSONAL = re.compile(r"[^\s@]@[^\s@]|[0-9]{7}|(?:[0-9]{1,3}\.){3}[0-9]|[0-9a-f]{8}-[0-9a-f]{4}-")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_LOWER_CASE_PHRASE = re.compile(r"[a-z]+( [a-z]+){1,2}")
_LONGEST_WORD = 64
_MEDIA_KINDS = ("application", "audio", "font", "image", "message", "multipart", "text", "video")


@lru_cache(maxsize=4096)
def looks_like_a_name(key: str) -> bool:
    """Whether a key looks like a property name, and not an address, id, token, path or phrase."""
    return bool(_NAME.fullmatch(key)) and _digits_in(key) <= 4 and not looks_like_a_secret(key)


def looks_like_a_secret(text: str) -> bool:
    """Whether a text has a token, an address or a long number."""
    if _TOKEN.search(text) or _PERSONAL.search(text):
        return True
    return any(map(_looks_random, re.findall("[A-Za-z0-9]{12,}", text)))


def could_be_listed(value: Json, listed: Sequence[Json]) -> bool:
    """Whether a value looks like those that an enum lists, as "sms" looks like "email".

    An enum that is wrong for its property would otherwise collect names, ids and tokens.
    """
    if value is None or isinstance(value, bool):
        return True
    if isinstance(value, dict | list):
        return False
    text = str(value)
    known = [str(member) for member in listed[:100]]
    most_digits = max(map(_digits_in, known), default=0)
    is_a_number = not re.search("[A-Za-z]{2}", text)
    if is_a_number:
        is_short = _digits_in(text) <= max(most_digits + 1, 3)
        return is_short and not _has_new_punctuation(text, [*known, ".-_"])

    longest = max(map(len, known), default=0)
    if len(text) > max(longest, _LONGEST_WORD) or _digits_in(text) > max(most_digits, 4):
        return False
    # Listed values may have dates in them, as the names of versions do.
    if looks_like_a_secret(re.sub("[0-9]{7,}", "0", text)):
        return False
    if _LOWER_CASE_PHRASE.fullmatch(text):
        return True
    return not _has_new_punctuation(text, [*known, "-_"])


def without_data(media_type: str) -> str:
    """Return a media type, or a range such as `application/*` if it holds an id or a token."""
    kind = media_type.partition("/")[0]
    if kind in _MEDIA_KINDS or looks_like_a_name(kind):
        # It is in lower case by now, which hides how random a token is.
        is_long = re.search("[a-z0-9]{21}", media_type)
        if not is_long and _digits_in(media_type) <= 8 and not looks_like_a_secret(media_type):
            return media_type
    return f"{kind}/*" if kind in _MEDIA_KINDS else "*/*"


def words_in(name: str) -> list[str]:
    """Split a name into lower-case words: `userName` and `user_name2` give "user", "name"."""
    return [word.lower() for word in _WORD.findall(name) if not word.isdigit()]


def _looks_random(text: str) -> bool:
    """Random letters and digits fall into pieces that are too short, or too long, for words."""
    pieces = _WORD.findall(text)
    longest = max(pieces, key=len)
    if len(longest) >= 16 and re.search("(?i)[^aeiouy]{7}", longest):
        return True
    return len(text) < 2.7 * len(pieces) or len(longest) > 28


def _digits_in(text: str) -> int:
    return sum(map(str.isdigit, text))


def _has_new_punctuation(text: str, known: list[str]) -> bool:
    new_characters = set(text) - set("".join(known))
    return not all(character.isalnum() for character in new_characters)
