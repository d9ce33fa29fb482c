"""The secrets that one call sends, so that they can be recognised elsewhere."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from .secrets import (
    MASK,
    SHORTEST_MASKED,
    has_random_word,
    has_token,
    is_plain_word,
    is_secret_name,
)
from .spec import Operation, Service
from .styles import escape_all

# A secret of this length does not turn up within other text by chance.
_SHORTEST_UNIQUE = 8


class KnownSecrets:
    """Collects a call's credentials, and the secrets among its other values."""

    def __init__(self, api: Service, client_headers: Mapping[str, str]) -> None:
        self.password_names = api.secret_names
        """The names that the spec gives to secrets."""
        self.in_path: list[str] = []
        """The secret arguments that go into the path."""
        self._api = api
        self._client_headers = client_headers
        self._values: set[str] = set()
        self._named_values: list[tuple[str, str]] = []
        """Pairs of a name and a secret. A short secret is recognised by its name."""
        self._spellings: list[str] | None = None

    def add_credential(self, value: str, name: str = "") -> None:
        """Add a value that is certainly a secret, however it looks."""
        self._values.add(value)
        self._spellings = None
        if name:
            self._named_values.append((name, value))

    def add_path(self, operation: Operation, arguments: Mapping[str, Any]) -> None:
        """Add the secrets among the arguments that go into a path."""
        for parameter in operation.parameters:
            if parameter.place != "path":
                continue
            name = parameter.wire_name
            if is_secret_name(name) or name in self.password_names:
                value = str(arguments[parameter.name])
                self.in_path.append(value)
                self._add(name, value)

    def add_parameter(self, name: str, value: str) -> bool:
        """Add a query's parameter if it is a secret, and return whether it is."""
        if not self._is_secret("query", name, value):
            return False
        self._add(name, value)
        return True

    def add_headers(self, headers: Mapping[str, str]) -> None:
        """Add the secrets among a request's headers, whoever put them there."""
        for name, value in {**self._client_headers, **headers}.items():
            if name == "cookie":
                for cookie in value.split(";"):
                    self.add_cookie(cookie)
            elif self._is_secret("header", name, value):
                self._add(name, value)
                # The secret may follow a word, as in `Bearer abc`.
                _, _, last_word = value.rpartition(" ")
                self._add(name, last_word)

    def add_cookie(self, cookie: str) -> None:
        """Add a cookie, given as `name=value`, if it looks like a secret."""
        name, _, value = cookie.strip().partition("=")
        is_random = has_random_word(value, counts_hexadecimal=True)
        if is_random or self._is_secret("cookie", name, value):
            self._add(name, value)

    def spellings(self) -> list[str]:
        """Every secret as it is and as URLs and JSON escape it, the longest first."""
        if self._spellings is None:
            spellings = set()
            for secret in self._values - {""}:
                spellings.update(_spellings_of(secret))
            self._spellings = sorted(spellings, key=len, reverse=True)
        return self._spellings

    def mask(self, text: str) -> str:
        """A text without the secrets, which a server may echo."""
        for secret in self.spellings():
            if len(secret) >= SHORTEST_MASKED:
                text = text.replace(secret, MASK)
        return text

    def appear_in(self, url_part: str) -> bool:
        """Whether a part of a URL is a secret or holds one, even escaped twice."""
        unescaped = unquote(url_part)
        for text in {url_part, unescaped, unquote_plus(url_part), unquote(unescaped)}:
            for secret in self.spellings():
                if len(secret) >= _SHORTEST_UNIQUE and secret in text:
                    return True
            for pair in re.split("[?&#]", text):
                if self._is_known_pair(pair):
                    return True
        return False

    def _is_known_pair(self, pair: str) -> bool:
        """Whether a query's `name=value`, or a bare value, is one of the secrets."""
        name, equals, value = pair.partition("=")
        if not equals:
            # Without "=", `partition` leaves the bare value in `name`.
            value = name

        # A very short value may match by chance, so it needs a secret's name too.
        has_secret_name = is_secret_name(name)
        is_distinctive = has_secret_name or len(value) >= SHORTEST_MASKED
        if is_distinctive and value in self.spellings():
            return True
        for known_name, secret in self._named_values:
            if value == secret and (has_secret_name or name == known_name):
                return True
        return False

    def _is_secret(self, place: str, name: str, value: str) -> bool:
        """Whether a parameter, a header or a cookie holds a secret."""
        if is_secret_name(name) or name in self.password_names or has_token(value):
            return True
        for scheme in self._api.schemes.values():
            if scheme.kind == place and scheme.key.lower() == name.lower():
                return True
        if name.lower() in ("key", "x-key"):
            # A `key` may be an API key, or the name of a setting or a file.
            is_a_name = is_plain_word(value) or "/" in value or "." in value
            return not is_a_name
        return False

    def _add(self, name: str, value: str) -> None:
        """Add a value that is a secret under this name, and maybe under any name."""
        self._named_values.append((name, value))
        # Only a distinctive value is looked for everywhere. The `true` of `auth=true`
        # would match harmless text.
        if len(value) >= _SHORTEST_UNIQUE or not is_plain_word(value):
            self.add_credential(value)


def _spellings_of(secret: str) -> list[str]:
    in_json = json.dumps(secret)[1:-1]  # Without the quotes.
    return [
        secret,
        escape_all(secret),
        quote(secret),
        quote_plus(secret),
        in_json,
        in_json.replace("/", "\\/"),
    ]
