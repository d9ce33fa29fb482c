"""Which credentials an operation gets, and how they are sent."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from ..models.errors import suggestion
from .known_secrets import KnownSecrets
from .secrets import is_plain_word
from .spec import Operation, Scheme, Security, Service
from .styles import checked_headers

Secret: TypeAlias = str | Callable[[], str] | Callable[[], Awaitable[str]]
"""A credential, or a function that is asked for it before each call."""


class Credential(NamedTuple):
    """A secret, and how it is sent."""

    scheme: Scheme
    value: Any
    """A `Secret`, or a user and a password."""


class Auth(NamedTuple):
    """The credentials of one call, as they go on the wire."""

    headers: dict[str, str]
    query: dict[str, str]
    cookies: dict[str, str]


class Credentials:
    """The credentials that a program gave to a client."""

    def __init__(
        self,
        api: Service,
        token: Secret | None,
        basic_auth: tuple[str, str] | None,
        api_key: Secret | Mapping[str, Secret] | None,
    ) -> None:
        self._api = api
        self._by_name: dict[str, Credential] = {}
        """By the name of their scheme in the spec."""
        self._undeclared: Credential | None = None
        """A credential whose scheme the spec lacks. Many specs omit their security."""

        for name, key in _api_keys_by_scheme(api, api_key).items():
            self._by_name[name] = Credential(api.schemes[name], key)
        if token is not None:
            self._add(Credential(Scheme("bearer"), token))
        if basic_auth is not None:
            self._add(Credential(Scheme("basic"), basic_auth))

    def for_operation(self, operation: Operation) -> list[Credential]:
        """The credentials to send. An operation that is marked as public gets none."""
        if operation.security is None:
            # The operation does not override the API's requirements.
            requirements = self._api.security
        elif operation.security:
            requirements = operation.security
        else:
            # `security: []` marks the operation as public.
            return []

        chosen = []
        if self._undeclared:
            chosen.append(self._undeclared)
        for name in self._choose(requirements):
            chosen.append(self._by_name[name])
        return chosen

    def _add(self, credential: Credential) -> None:
        """Use a credential for each scheme of its kind, such as each bearer scheme."""
        if credential.scheme not in self._api.schemes.values():
            self._undeclared = self._undeclared or credential
        for name, scheme in self._api.schemes.items():
            if scheme == credential.scheme:
                self._by_name.setdefault(name, credential)

    def _choose(self, requirements: Security) -> Sequence[str]:
        """Return the schemes of the first security requirement that is fully met.

        If there is none, return the given schemes of the first partly met requirement.
        """
        first_partial: list[str] = []
        for requirement in requirements:
            given = [name for name in requirement if name in self._by_name]
            if given and len(given) == len(requirement):
                return given
            if not first_partial:
                first_partial = given
        return first_partial


def _api_keys_by_scheme(
    api: Service, api_key: Secret | Mapping[str, Secret] | None
) -> Mapping[str, Secret]:
    """A client's `api_key` by the names of schemes. Raises if it does not fit them."""
    if api_key is None:
        return {}

    if isinstance(api_key, Mapping):
        for name in api_key:
            if name not in api.schemes:
                hint = suggestion(name, api.schemes) or f"; it has {list(api.schemes)}"
                raise ValueError(f"`api_key` names a scheme that the spec lacks{hint}")
        return api_key

    names = [name for name, scheme in api.schemes.items() if scheme.is_api_key]
    if not names:
        raise ValueError("the spec declares no API key; give `token` or `headers`")
    # One key is enough if all these schemes send it in the same place.
    distinct_schemes = {api.schemes[name] for name in names}
    if len(distinct_schemes) > 1:
        raise ValueError(f"give `api_key` as a dict, with one of {names} as key")
    return dict.fromkeys(names, api_key)


def auth_for(credentials: Iterable[Credential], secrets: KnownSecrets) -> Auth:
    """Put each credential where its scheme says, and add it to `secrets`."""
    auth = Auth({}, {}, {})
    for scheme, value in credentials:
        if scheme.kind == "basic" and isinstance(value, tuple | list):
            user, password = value
            _add_login(user, password, secrets)
            value = b64encode(f"{user}:{password}".encode()).decode()

        if not isinstance(value, str):
            raise TypeError(f"a credential is text, not {type(value).__name__}")
        # A token that was read from a file ends in a line break.
        value = value.strip()
        secrets.add_credential(value, scheme.key)

        if scheme.kind == "query":
            auth.query[scheme.key] = value
        elif scheme.kind == "cookie":
            auth.cookies[scheme.key] = value
        elif scheme.kind == "header":
            auth.headers.update(checked_headers({scheme.key: value}))
            # Some keys are sent after a word, as in `token abc`.
            _, _, last_word = value.rpartition(" ")
            secrets.add_credential(last_word)
        else:
            authorization = f"{scheme.kind.title()} {value}"
            auth.headers.update(checked_headers({"authorization": authorization}))
    return auth


def _add_login(user: str, password: str, secrets: KnownSecrets) -> None:
    """Add the secret part of a basic authentication to `secrets`."""
    if password == user and is_plain_word(user):
        # With `admin:admin`, masking the user name everywhere would reveal that it is
        # also the password.
        return
    # Some APIs take a key as the user name, with an empty password.
    secrets.add_credential(password or user)
