"""Which credentials an operation gets, and how they stay out of sight."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeAlias
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from ..models.errors import suggestion
from .secrets import (
    MASK,
    has_random_word,
    has_token,
    is_plain_word,
    is_secret_name,
)
from .spec import Operation, Scheme, Service
from .styles import checked_headers, escape

Secret: TypeAlias = str | Callable[[], str] | Callable[[], Awaitable[str]]
"""A credential, or a function that is asked for it before each call."""

_SHORTEST_MASKED, _SHORTEST_UNIQUE = 4, 8
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    *(escape, quote, quote_plus),
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
)
_BEARER, _BASIC = Scheme("bearer"), Scheme("basic")


class Credentials:
    """What a program gave to a client."""

    def __init__(
        self,
        api: Service,
        token: Secret | None,
        basic_auth: tuple[str, str] | None,
        api_key: Secret | Mapping[str, Secret] | None,
    ) -> None:
        self._api = api
        self._given: dict[str, Any] = _keys_by_scheme(api, api_key)
        self._undeclared: list[tuple[Scheme, Any]] = []
        """Many specs are silent about how to log in. Then every operation gets it."""
        for scheme, secret in ((_BEARER, token), (_BASIC, basic_auth)):
            names = [name for name, each in api.schemes.items() if each == scheme]
            if secret is not None:
                self._given = dict.fromkeys(names, secret) | self._given
                self._undeclared += [] if names else [(scheme, secret)]

    def for_operation(self, operation: Operation) -> list[tuple[Scheme, Any]]:
        """The first way in that can be met, or else as much of one as can."""
        ways = self._api.security if operation.security is None else operation.security
        begun = [way for way in ways if any(name in self._given for name in way)]
        whole = (way for way in begun if all(name in self._given for name in way))
        names = next(whole, begun[0] if begun else ())
        chosen = [
            (self._api.schemes[n], self._given[n]) for n in names if n in self._given
        ]
        is_public = operation.security is not None and not operation.security
        return chosen if is_public else self._undeclared[:1] + chosen


def _keys_by_scheme(api: Service, given: Any) -> dict[str, Any]:
    if given is None:
        return {}
    if isinstance(given, Mapping):
        for name in given.keys() - api.schemes.keys():
            known = suggestion(name, api.schemes) or f"; it has {list(api.schemes)}"
            raise ValueError(f"`api_key` names a scheme that the spec lacks{known}")
        return dict(given)
    keyed = {name: each for name, each in api.schemes.items() if each.key}
    if not keyed:
        raise ValueError("the spec declares no API key; give `token` or `headers`")
    if len(set(keyed.values())) > 1:
        raise ValueError(f"give `api_key` as a dict, with one of {list(keyed)} as key")
    return dict.fromkeys(keyed, given)


class Access:
    """The credentials of one call, as they go on the wire."""

    def __init__(
        self,
        api: Service,
        values: Iterable[tuple[Scheme, Any]],
        headers: Mapping[str, str],
    ) -> None:
        """`headers` are the program's own, among which there may be secrets too."""
        self.headers: dict[str, str] = {}
        self.query: dict[str, str] = {}
        self.cookies: dict[str, str] = {}
        self.secret_names = api.secret_names
        self.path_template = ""
        self.path_secrets: list[str] = []
        self._api = api
        self._own_headers = headers
        self._secrets: list[str] = []
        self._pairs: list[tuple[str, str]] = []
        """Secrets that came with a name, by which even a short one is recognised."""
        for (kind, key), value in values:
            if kind == "basic" and isinstance(value, tuple | list):
                user, password = value
                # To mask a password that is the user's name would only give it away.
                if password != user or not is_plain_word(user):
                    self._secrets.append(password or user)
                value = b64encode(f"{user}:{password}".encode()).decode()
            if not isinstance(value, str):
                raise TypeError(f"a credential is text, not {type(value).__name__}")
            # A token that was read from a file ends in a line break.
            value = value.strip()
            self._secrets.append(value)
            if key:
                self._pairs.append((key, value))
            if kind in ("query", "cookie"):
                (self.query if kind == "query" else self.cookies)[key] = value
            elif kind == "header":
                self.headers |= checked_headers({key: value})
                # Some keys are sent after a word, as in `token abc`.
                self._secrets.append(value.rpartition(" ")[2])
            else:
                header = {"authorization": f"{kind.title()} {value}"}
                self.headers |= checked_headers(header)

    def adopt_query(self, parameters: Mapping[str, str]) -> None:
        """Treat the secrets among an HTTP client's own parameters as API keys."""
        for name, value in parameters.items():
            if self._is_secret("query", name, value):
                self.query.setdefault(name, value)
                self._add(name, value)

    def add_path(self, operation: Operation, arguments: Mapping[str, Any]) -> None:
        """Count the secrets among the arguments that go into a path."""
        self.path_template = operation.path
        for parameter in operation.parameters:
            if parameter.place == "path":
                name = parameter.key or parameter.name
                if is_secret_name(name) or name in self.secret_names:
                    self.path_secrets.append(str(arguments[parameter.name]))
                    self._add(name, self.path_secrets[-1])

    def add_arguments(self, query: str) -> list[str]:
        """Count the secrets in a request's query, and return their names."""
        names = []
        for pair in query.split("&"):
            name, _, value = map(unquote_plus, pair.partition("="))
            if value and self._is_secret("query", name, value):
                self._add(name, value)
                names.append(name)
        return names

    def also_hide(self, headers: Mapping[str, str]) -> None:
        """Count the secrets among a request's headers, whoever put them there."""
        for name, value in {**self._own_headers, **headers}.items():
            if name == "cookie":
                for cookie in value.split(";"):
                    self.add_cookie(cookie)
            elif self._is_secret("header", name, value):
                self._add(name, value)
                self._add(name, value.rpartition(" ")[2])

    def add_cookie(self, cookie: str) -> None:
        """Count a `name=value` if it is a secret: a session is one, a theme not."""
        name, _, value = cookie.strip().partition("=")
        is_random = has_random_word(value, counts_hexadecimal=True)
        if is_random or self._is_secret("cookie", name, value):
            self._add(name, value)

    def _is_secret(self, place: str, name: str, value: str) -> bool:
        """Whether a parameter, a header or a cookie holds a secret."""
        if is_secret_name(name) or name in self.secret_names or has_token(value):
            return True
        for scheme in self._api.schemes.values():
            if scheme.kind == place and scheme.key.lower() == name.lower():
                return True
        # A `key` may be an API key, or the name of a setting or a file.
        if name.lower() not in ("key", "x-key"):
            return False
        return not (is_plain_word(value) or "/" in value or "." in value)

    def _add(self, name: str, value: str) -> None:
        self._pairs.append((name, value))
        # A session's number or a flag, such as `auth=true`, is no secret elsewhere.
        if len(value) >= _SHORTEST_UNIQUE or not is_plain_word(value):
            self._secrets.append(value)
            vars(self).pop("secrets", None)

    @cached_property
    def secrets(self) -> list[str]:
        """Every secret in each of its spellings, the longest first."""
        found = set(self._secrets)
        found |= {spell(secret) for secret in found for spell in _SPELLINGS}
        return sorted(found - {""}, key=len, reverse=True)

    def shows_in(self, part: str) -> bool:
        """Whether a part of a URL is a secret or holds one, even escaped twice."""
        for text in {part, unquote(part), unquote_plus(part), unquote(unquote(part))}:
            for secret in self.secrets:
                if len(secret) >= _SHORTEST_UNIQUE and secret in text:
                    return True
            for pair in re.split("[?&#]", text):
                name, equals, value = pair.partition("=")
                if self._is_copy(name, value if equals else name):
                    return True
        return False

    def _is_copy(self, name: str, value: str) -> bool:
        """Whether a pair of a query is one of this call's secrets."""
        is_telling = len(value) >= _SHORTEST_MASKED or is_secret_name(name)
        if is_telling and value in self.secrets:
            return True
        for own_name, secret in self._pairs:
            if value == secret and (name == own_name or is_secret_name(name)):
                return True
        return False

    def masked(self, text: str) -> str:
        """The text without this call's secrets, which a server may echo."""
        for secret in self.secrets:
            if len(secret) >= _SHORTEST_MASKED:
                text = text.replace(secret, MASK)
        return text
