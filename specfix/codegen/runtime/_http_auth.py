"""Which credentials an operation gets, and how they stay out of sight."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any, TypeAlias
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from ._errors import suggestion
from ._http_spec import Operation, Scheme, Service
from ._http_styles import checked_headers, escape

Secret: TypeAlias = str | Callable[[], str] | Callable[[], Awaitable[str]]
"""A credential, or a function that is asked for it before each call."""

MASK = "REDACTED"
is_secret_name = re.compile(
    r"(?i)(pass(word|wd|phrase|code)?|secret|token|credential|auth(orization)?|cookie"
    r"|(api|access|private|secret|subscription)[-_]?key|^key|signature|^sig|session|otp)"
    r"s?\]?$"
).search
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
        self._api = api
        self._own_headers = headers
        self._secrets: list[str] = []
        for (kind, key), value in values:
            if kind == "basic" and isinstance(value, tuple | list):
                self._secrets.append(value[1] or value[0])
                value = b64encode(":".join(value).encode()).decode()
            if not isinstance(value, str):
                raise TypeError(f"a credential is text, not {type(value).__name__}")
            # A token that was read from a file ends in a line break.
            self._secrets.append(value := value.strip())
            if kind in ("query", "cookie"):
                (self.query if kind == "query" else self.cookies)[key] = value
            elif kind == "header":
                self.headers |= checked_headers({key: value})
            else:
                header = {"authorization": f"{kind.title()} {value}"}
                self.headers |= checked_headers(header)

    def adopt_query(self, parameters: Mapping[str, str]) -> None:
        """Treat the secrets among an HTTP client's own parameters as API keys."""
        for key, value in parameters.items():
            if Scheme("query", key) in self._api.schemes.values() or is_secret_name(
                key
            ):
                self.query.setdefault(key, value)
                self._secrets.append(value)

    def also_hide(self, headers: Mapping[str, str]) -> None:
        """Count the secrets among a request's headers, whoever put them there."""
        self._own_headers = {**self._own_headers, **headers}
        vars(self).pop("secrets", None)

    @cached_property
    def secrets(self) -> list[str]:
        """Every secret in each of its spellings, the longest first."""
        found = set(self._secrets)
        for name, value in self._own_headers.items():
            if is_secret_name(name):
                found.update((value, value.rpartition(" ")[2]))
            if name == "cookie":
                found.update(each.partition("=")[2] for each in value.split(";"))
        found |= {spell(each) for each in found for spell in _SPELLINGS}
        return sorted(found - {""}, key=len, reverse=True)

    def shows_in(self, part: str) -> bool:
        """Whether a part of a URL is a secret or holds one, even escaped twice."""
        readings = {part, unquote(part), unquote_plus(part), unquote(unquote(part))}
        return any(
            secret == text or (len(secret) >= _SHORTEST_UNIQUE and secret in text)
            for secret in self.secrets
            for text in readings
        )

    def masked(self, text: str) -> str:
        """The text without this call's secrets, which a server may echo."""
        for secret in self.secrets:
            if len(secret) >= _SHORTEST_MASKED:
                text = text.replace(secret, MASK)
        return text


def with_hidden_query(url: Any, keys: Iterable[str]) -> Any:
    """The same URL, which hides some values when it is printed. The library logs it."""
    url_class: Any = type(url)
    hidden = _hiding(url_class)(url)
    hidden.secret_keys = [escape(key) for key in keys]
    return hidden


@cache
def _hiding(url_class: Any) -> Any:
    class URL(url_class):  # type: ignore[misc]
        secret_keys: list[str]

        def __str__(self) -> str:
            text: str = super().__str__()
            for key in self.secret_keys:
                text = re.sub(
                    rf"(?<=[?&]){re.escape(key)}=[^&#]*", f"{key}={MASK}", text
                )
            return text

        def __repr__(self) -> str:
            return f"URL({str(self)!r})"

        def __reduce__(self) -> Any:
            return url_class, (str(self),)

    return URL
