"""Heuristics that tell ordinary names and enum values from secrets and personal data."""

import re
from collections.abc import Sequence
from functools import lru_cache

from specfix.document import Json

HIDDEN = "*"
"""What a report shows in the place of a private key or path segment."""

_NAME = re.compile(r"[$@_]?[A-Za-z][A-Za-z0-9_-]{0,59}")
_TOKEN = re.compile(
    r"""
    (?<![A-Za-z0-9])                                      # at the start of a word
    (?: [a-z]{2}_(?:live|test)_[A-Za-z0-9]{6,}+(?!_)      # Stripe, but not `is_test_account_id`
      | whsec_                                            # a webhook's secret
      | gh[pousr]_ | github_pat_                          # GitHub
      | glpat-                                            # GitLab
      | xox[a-z]-                                         # Slack
      | sk-\w{3}                                          # OpenAI and others
      | AKIA | ASIA[A-Z0-9]{8}                            # AWS
      | AIza | ya29\.                                     # Google
      | eyJ                                               # a JSON Web Token
      | Bearer[ ]\S                                       # an Authorization header
    )
    """,
    re.VERBOSE,
)
_PERSONAL = re.compile(
    r"""
      [^\s@]@[^\s@]                 # an email address
    | [0-9]{7}                      # a phone or account number
    | (?:[0-9]{1,3}\.){3}[0-9]      # an IPv4 address
    | [0-9a-f]{8}-[0-9a-f]{4}-      # the start of a UUID
    """,
    re.VERBOSE,
)
_WORD = re.compile(
    r"""
      [A-Z]?[a-z]+       # `user` or `Name`
    | [A-Z]+(?![a-z])    # the `HTTP` of `HTTPServer`
    | [0-9]+
    """,
    re.VERBOSE,
)
_MAX_DIGITS_IN_A_NAME = 4

# Random text. A shorter run of letters and digits is too short to tell.
_LONG_RUN = re.compile(r"[A-Za-z0-9]{12,}")
_MIN_MEAN_WORD_LENGTH = 2.7
_MAX_WORD_LENGTH = 28
_LONG_WORD_LENGTH = 16
_RUN_WITHOUT_VOWELS = re.compile(r"(?i)[^aeiouy]{7}")

# The values of enums. A limit is raised if the enum's own values exceed it.
_MAX_COMPARED_VALUES = 100
_MAX_ENUM_VALUE_LENGTH = 64
_MAX_DIGITS_IN_A_CODE = 3
_TWO_LETTERS = re.compile(r"[A-Za-z]{2}")
_LONG_NUMBER = re.compile(r"[0-9]{7,}")
_TWO_OR_THREE_LOWER_CASE_WORDS = re.compile(r"[a-z]+( [a-z]+){1,2}")

# Media types. They are in lower case, which hides how random a token is, so its length must tell.
_MEDIA_KINDS = ("application", "audio", "font", "image", "message", "multipart", "text", "video")
_TOKEN_IN_A_MEDIA_TYPE = re.compile(r"[a-z0-9]{21}")
_MAX_DIGITS_IN_A_MEDIA_TYPE = 8


@lru_cache(maxsize=4096)
def looks_like_a_name(key: str) -> bool:
    """Whether a key looks like a property name, and not an address, id, token, path or phrase."""
    if not _NAME.fullmatch(key) or _digits_in(key) > _MAX_DIGITS_IN_A_NAME:
        return False
    return not looks_like_a_secret(key)


def looks_like_a_secret(text: str) -> bool:
    """Whether a text has a token, an address or a long number."""
    if _TOKEN.search(text) or _PERSONAL.search(text):
        return True
    return any(map(_looks_random, _LONG_RUN.findall(text)))


def could_be_listed(value: Json, listed: Sequence[Json]) -> bool:
    """Whether a value looks like those that an enum lists, as "sms" looks like "email".

    An enum that is wrong for its property would otherwise collect names, ids and tokens.
    """
    if value is None or isinstance(value, bool):
        return True
    if isinstance(value, dict | list):
        return False
    text = str(value)
    listed_texts = [str(member) for member in listed[:_MAX_COMPARED_VALUES]]
    if _TWO_LETTERS.search(text):
        return _is_like_listed_words(text, listed_texts)
    return _is_like_listed_codes(text, listed_texts)


def _is_like_listed_codes(text: str, listed: list[str]) -> bool:
    """Whether a text without words, such as "404" or "v1.2", could be a value of an enum."""
    # The next value of a series may have one more digit, as 1000 has after 999.
    max_digits = max(_most_digits(listed) + 1, _MAX_DIGITS_IN_A_CODE)
    if _digits_in(text) > max_digits:
        return False
    return _has_only_known_punctuation(text, listed, always_allowed=".-_")


def _is_like_listed_words(text: str, listed: list[str]) -> bool:
    """Whether a text with words, such as "in_review", could be a value of an enum."""
    longest_listed = max(map(len, listed), default=0)
    if len(text) > max(longest_listed, _MAX_ENUM_VALUE_LENGTH):
        return False
    if _digits_in(text) > max(_most_digits(listed), _MAX_DIGITS_IN_A_NAME):
        return False
    # A long number gets this far only if listed values have as many digits, as `model-20240131`
    # has. It is then no sign of a secret.
    if looks_like_a_secret(_LONG_NUMBER.sub("0", text)):
        return False
    if _TWO_OR_THREE_LOWER_CASE_WORDS.fullmatch(text):
        return True
    return _has_only_known_punctuation(text, listed, always_allowed="-_")


def without_data(media_type: str) -> str:
    """Return a media type, or a range such as `application/*` if it holds an id or a token."""
    kind, _, _ = media_type.partition("/")
    holds_data = (
        _TOKEN_IN_A_MEDIA_TYPE.search(media_type)
        or _digits_in(media_type) > _MAX_DIGITS_IN_A_MEDIA_TYPE
        or looks_like_a_secret(media_type)
    )
    if kind in _MEDIA_KINDS:
        return f"{kind}/*" if holds_data else media_type
    if holds_data or not looks_like_a_name(kind):
        return "*/*"
    return media_type


def words_in(name: str) -> list[str]:
    """Split a name into lower-case words: `userName` and `user_name2` give "user", "name"."""
    return [word.lower() for word in _WORD.findall(name) if not word.isdigit()]


def _looks_random(text: str) -> bool:
    """Whether a run of letters and digits does not split into plausible words."""
    words = _WORD.findall(text)
    # Random text of mixed case falls into tiny pieces: `aB3xKp` gives a, B, 3, x, Kp.
    if len(text) < _MIN_MEAN_WORD_LENGTH * len(words):
        return True
    # Random text of one case stays in one piece, which is too long or cannot be pronounced.
    longest = max(words, key=len)
    if len(longest) > _MAX_WORD_LENGTH:
        return True
    return len(longest) >= _LONG_WORD_LENGTH and bool(_RUN_WITHOUT_VOWELS.search(longest))


def _digits_in(text: str) -> int:
    return sum(map(str.isdigit, text))


def _most_digits(texts: list[str]) -> int:
    return max(map(_digits_in, texts), default=0)


def _has_only_known_punctuation(text: str, listed: list[str], always_allowed: str) -> bool:
    new_characters = set(text) - set("".join(listed)) - set(always_allowed)
    return all(character.isalnum() for character in new_characters)
