"""How a secret is told from other data: by its name, its shape or its randomness."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import lru_cache

MASK = "REDACTED"
SHORTEST_MASKED = 4
"""A shorter secret is not sought in other text, where it could occur by chance."""

# One word of a name: `getHTTPKey2` has `get`, `HTTP`, `Key` and `2`.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_LONGEST_NAME = 200
# Shorter text counts as an ordinary word, whatever its characters.
_SHORTEST_UNUSUAL_TEXT = 6
# Text whose words are shorter than this on average counts as random.
_SHORTEST_MEAN_WORD = 3.5

# The next five patterns are matched against names as `words_of` gives them: lower-case
# words with spaces between them.

# These mark a secret wherever they stand in a name, as in `password_confirmation`.
_SECRET_WORD = re.compile(
    r"(pass(word|wd|phrase|code)|secret|token|credential|mnemonic|jwt"
    r"|(api|access|private|secret|subscription|signing|encryption|master|account"
    r"|licen[cs]e|client|consumer|app|application|auth|session|shared|stream) ?key"
    r"|(recovery|backup|auth|authorization|verification|security|device) code"
    r"|card number|connection string)s?\b"
)
# These mark a secret only at the end of a name: `pin` does, but not `pin_order`.
_SECRET_ENDING = re.compile(
    r"(\b(pass|pwd|pw|pin|sig|sid|cvc|cvv|ssn|psk|bearer|verifier|assertion)"
    r"|auth|authorization|cookie|signature|sess(ion)?( ?id)?|secret id|otp)s?"
    r"( (header|value|data|string|text|code|hash|seed|confirm|confirmation))?$"
)
# A name such as `token_type` describes a secret, but its value is not one.
_ABOUT_A_SECRET = re.compile(
    r"\b(type|kind|url|uri|endpoint|name|id|count|method|mode|policy|status|state"
    r"|scope|expiry|expiration|expires|at|in|ttl|length|enabled|required|usage|limit"
    r"|supported|format)s?$"
)
# A token that stands for a page is no secret.
_CURSOR = re.compile(
    r"\b(page|paging|pagination|next|prev|previous|continuation|sync) ?token$"
)
# In a path, these words show that the operation may hand out secrets.
_SECRET_TOPIC = re.compile(r"\b(keys?|login|signin|oauth)\b")

# The starts of well-known tokens and keys. Here and below each repeat is bounded, so
# that no text makes a search slow.
_TOKEN = re.compile(
    r"""
    (?<![A-Za-z0-9])                    # not in the middle of a word
    (?:
        # A prefix and an underscore: GitHub, Gitea, Stripe, npm and others.
        (?:gh[pousr]|github_pat|gt[ao]|[sr]k_live|[sr]k_test|whsec|npm|hf|shp[a-z]{2}
          |dop_v1) _[A-Za-z0-9_]{12}
        # A prefix and a hyphen: GitLab, Slack, OpenAI, PyPI and Google.
      | (?:gl[a-z]{2,4}|xox[a-z]|xapp|sk|pypi|GOCSPX) -[A-Za-z0-9_-]{16}
        # A prefix and a dot: Google, Vault and SendGrid.
      | (?:ya29|hv[sbr]|SG) \.[A-Za-z0-9_-]{16}
      | A[KS]IA[A-Z0-9]{16}             # an AWS access key
      | AIza[A-Za-z0-9_-]{30}           # a Google API key
      | eyJ[A-Za-z0-9_-]{12}            # a JWT
        # The value of an `Authorization` header, but not prose such as "Basic usage".
      | (?:Bearer|bearer|Basic) [ ] (?![a-z]{1,20}\b) [A-Za-z0-9+/_.~-]{6}
        # Files of private keys.
      | PRIVATE[ ]KEY(?:[ ]BLOCK)?----- | AGE-SECRET-KEY- | PuTTY-User-Key-File
    )
    """,
    re.VERBOSE,
)
# A URL with a login.
_LOGIN = re.compile(
    r"""
      # `://user:password@`, unless what follows the colon is a port.
      :// [^\s/:@]{0,200} : (?![0-9]{1,5}/) [^\s@]{1,200} @
      # In an HTTP URL, a user without a password is usually a token.
    | https?:// [^\s/@]{1,500} @
    """,
    re.VERBOSE,
)
_NAME_BEFORE_A_VALUE = re.compile(
    r"""
      # `--password` in a shell command, or `name="password"` in a multipart form.
      (?:--|\bname=["']) (?P<option>[\w.\[\]-]{1,100})
      # `"password":`, `password =` or `<password>`, as in JSON, YAML or XML.
    | (?<![\w.\[\]-]) (?P<key>[\w.\[\]-]{1,100})
      [\\"']{0,8}                       # a closing quote, which may be escaped
      [ \t]{0,8} [:=>]
      (?!REDACTED)                      # the value is not masked yet
    """,
    re.VERBOSE,
)
_SEPARATOR = re.compile(r"[:=>]|--")
_LONG_WORD = re.compile(r"[A-Za-z0-9_+-]{16,}")
# Random text has a long stretch without `_` or `-`, unlike `a-long-file-name`.
_UNBROKEN = re.compile(r"[A-Za-z0-9]{12}")
_HEXADECIMAL = re.compile(r"[0-9a-f-]+|[0-9A-F-]+")
# Such as `admin`, `Correct horse` or `secret1`.
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z]{0,13}(?:[-_. ][a-z]{1,14}){0,3}[0-9]?")


def words_of(name: str) -> str:
    """A name as words in lower case: `X-ApiKey` is "x api key"."""
    return " ".join(_WORD.findall(name[-_LONGEST_NAME:])).lower()


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether a property, a parameter, a header or a cookie is named like a secret."""
    words = words_of(name).rstrip("0123456789 ")
    if _SECRET_ENDING.search(words):
        return True
    if _ABOUT_A_SECRET.search(words) or _CURSOR.search(words):
        return False
    return bool(_SECRET_WORD.search(words))


def is_about_secrets(path: str) -> bool:
    """Whether a URL's path is one like `/users/me/tokens`, where secrets are made."""
    for segment in path.split("/"):
        if is_secret_name(segment) or _SECRET_TOPIC.search(words_of(segment)):
            return True
    return False


def has_token(text: str) -> bool:
    """Whether a text has a well-known kind of token or key, or a URL with a login."""
    if _TOKEN.search(text):
        return True
    return "@" in text and bool(_LOGIN.search(text))


def names_a_secret(text: str, more_names: Collection[str]) -> bool:
    """Whether a text gives a value to a secret's name, as `password: x` does."""
    # This quick search spares most text the slower one.
    if not _SEPARATOR.search(text):
        return False
    for match in _NAME_BEFORE_A_VALUE.finditer(text):
        name = match["option"] or match["key"]
        if is_secret_name(name) or name in more_names:
            return True
    return False


def has_random_word(text: str, counts_hexadecimal: bool) -> bool:
    """Whether a text has a long run of random characters.

    A hexadecimal run is more often a hash or a UUID, so the caller says if it counts.
    """
    for match in _LONG_WORD.finditer(text):
        word = match[0][:_LONGEST_NAME]
        if not _UNBROKEN.search(word):
            continue
        if _HEXADECIMAL.fullmatch(word):
            if counts_hexadecimal:
                return True
            continue

        # Split like `camelCase`, random text gives pieces too short to be words.
        pieces = _WORD.findall(word)
        if len("".join(pieces)) < _SHORTEST_MEAN_WORD * len(pieces):
            return True
    return False


def is_plain_word(text: str) -> bool:
    """Whether a text is so ordinary, like `admin`, that it may occur by chance."""
    return len(text) < _SHORTEST_UNUSUAL_TEXT or bool(_PLAIN_WORDS.fullmatch(text))
