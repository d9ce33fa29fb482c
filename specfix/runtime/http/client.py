"""What `Client` and `AsyncClient` share: settings, and the steps that do not send."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from copy import copy
from types import EllipsisType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

import httpx2

from ..models.errors import suggestion
from .auth import Credential, Credentials, Secret, auth_for
from .exchange import Exchange, Options
from .known_secrets import KnownSecrets
from .redirects import same_origin
from .replies import accept_header, api_error, read_success
from .request import Call, Draft, draft_of
from .servers import Servers
from .spec import Operation, Service
from .styles import checked_headers

if TYPE_CHECKING:
    from typing_extensions import Self  # noqa: UP035

T = TypeVar("T")
HttpT = TypeVar("HttpT")

TIMEOUT = 30.0


class SyncHttp(Protocol):
    """A `Client` of httpx2 or of httpx."""

    def close(self) -> None: ...
    def send(self, request: Any) -> Any: ...


class AsyncHttp(Protocol):
    """An `AsyncClient` of httpx2 or of httpx."""

    async def aclose(self) -> None: ...
    async def send(self, request: Any) -> Any: ...


class Group:
    """The methods of one tag. Each hands its operation and its arguments to `call`."""

    def __init__(self, call: Callable[[Operation, Mapping[str, Any]], Any]) -> None:
        self._call = call


class BaseClient(Generic[HttpT]):
    """The settings of a client, and the steps of a call before and after sending."""

    __api__: ClassVar[Service]
    __methods__: ClassVar[dict[str, str]]
    """By label, each method's name, as in `{"GET /pets": "pets.list"}`."""
    _is_async: ClassVar[bool]

    def __init__(
        self,
        base_url: str | None = None,
        *,
        token: Secret | None = None,
        basic_auth: tuple[str, str] | None = None,
        api_key: Secret | Mapping[str, Secret] | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float | httpx2.Timeout | EllipsisType | None = ...,
        retries: int = 2,
        follow_redirects: bool = True,
        strict: bool = True,
        record: str | os.PathLike[str] | None = None,
        http: HttpT | None = None,
    ) -> None:
        """
        Args:
            base_url: Replaces the spec's server, base path included.
            token: A bearer token, or a function that gives one.
            basic_auth: A user and a password.
            api_key: An API key. If the spec has several, a dict by their names.
            headers: Sent with every request to the server's own origin.
            timeout: Seconds for each step of a request, or None for no limit. The
                default is 30, or the setting of `http`.
            retries: How often to repeat an idempotent request after a transient error.
            follow_redirects: If not, a redirect raises ApiError.
            strict: If not, replies may lack fields and have wrong types.
            record: A HAR file to write the traffic to, without credentials.
            http: A client of httpx2 or httpx to send with. It is not closed.
        """
        given_http: Any = http
        if given_http is not None:
            is_async_http = hasattr(given_http, "aclose")
            if is_async_http != self._is_async:
                expected = "an AsyncClient" if self._is_async else "a Client"
                raise TypeError(f"`http` must be {expected}")
            base_url = base_url or str(given_http.base_url)

        self._servers = Servers(self.__api__, base_url)
        basic_auth = basic_auth or self._servers.login
        self._credentials = Credentials(self.__api__, token, basic_auth, api_key)
        self._options = Options(
            checked_headers(headers or {}), timeout, retries, follow_redirects, strict
        )

        self._recorder = None
        if record is not None:
            # Few programs record, and importing this would slow every start.
            from .har import Recorder

            self._recorder = Recorder(record)

        self._http: Any = given_http
        self._owns_http = http is None
        if self._owns_http:
            http_class = httpx2.AsyncClient if self._is_async else httpx2.Client
            self._http = http_class(timeout=TIMEOUT)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._servers.url!r})"

    def operation(self, label: str) -> Callable[..., Any]:
        """A method by its place in the spec, such as "GET /pets/{id}"."""
        if label not in self.__methods__:
            verb, _, path = label.strip().partition(" ")
            label = f"{verb.upper()} {path.strip()}"
        if label not in self.__methods__:
            hint = suggestion(label, self.__methods__)
            raise LookupError(f"the client has no operation {label!r}{hint}")

        group, _, name = self.__methods__[label].partition(".")
        method: Callable[..., Any] = getattr(getattr(self, group), name)
        return method

    def with_options(
        self,
        *,
        headers: Mapping[str, str] | None = None,
        timeout: float | httpx2.Timeout | EllipsisType | None = ...,
        retries: int | None = None,
        follow_redirects: bool | None = None,
        strict: bool | None = None,
    ) -> Self:
        """A client with other settings, which shares this one's connections."""
        changes: dict[str, Any] = {}
        if headers:
            changes["headers"] = self._options.headers | checked_headers(headers)
        if timeout is not ...:
            changes["timeout"] = timeout
        if retries is not None:
            changes["retries"] = retries
        if follow_redirects is not None:
            changes["follow_redirects"] = follow_redirects
        if strict is not None:
            changes["strict"] = strict

        client = copy(self)
        client._options = self._options._replace(**changes)
        client._owns_http = False
        # A group is cached on first use, and is bound to this client. The copy drops
        # those that it inherited, and so makes its own.
        for name, value in vars(self).items():
            if isinstance(value, Group):
                delattr(client, name)
        return client

    def _begin(
        self,
        call: Call,
        credentials: list[Credential],
        as_stream: bool,
        page_url: str | None,
    ) -> Exchange:
        """Build a call's first request. `page_url` replaces its URL if it is given."""
        operation = call.operation
        server = self._servers.url_for(operation)
        if page_url and not same_origin(httpx2.URL(page_url), httpx2.URL(server)):
            reason = "the next page is at another origin, where credentials may not go"
            raise RuntimeError(f"{operation.label}: {reason}")
        draft = draft_of(call, server, self._is_async)

        secrets = KnownSecrets(self.__api__, self._options.headers)
        secrets.add_path(operation, call.arguments)
        auth = auth_for(credentials, secrets)

        headers = {
            **accept_header(operation, as_stream),
            **self._options.headers,
            **auth.headers,
            **draft.headers,
        }
        url = page_url or draft.url
        draft = Draft(draft.method, url, headers, draft.cookies, draft.payload)
        return Exchange(self._http, draft, auth, secrets, self._options)

    def _finish(
        self, call: Call, exchange: Exchange, response: httpx2.Response, seconds: float
    ) -> None:
        """Record a call's last reply. Raises ApiError unless it is a success."""
        request = exchange.first_request
        secrets = exchange.secrets
        if self._recorder:
            self._recorder.add(call.operation, request, response, secrets, seconds)
        if not response.is_success:
            secrets.add_headers(request.headers)
            raise api_error(call.operation, response, secrets, exchange.refusal)

    def _read(self, call: Call, response: httpx2.Response) -> Any:
        return read_success(call.operation, response, self._options.strict)


def client_of(method: Callable[..., Any], client_class: type[T]) -> T:
    """Return the client that a method such as `client.pets.get` belongs to.

    The call must use that client's server and credentials.
    """
    group = getattr(method, "__self__", None)
    if isinstance(group, Group):
        client = getattr(group._call, "__self__", None)
        if isinstance(client, client_class):
            return client
    raise TypeError("give a method of such a client, and then its arguments")


def with_call_handler(
    method: Any, call: Callable[[Operation, Mapping[str, Any]], Any]
) -> Any:
    """Return a copy of a generated method that calls `call` instead of sending.

    For example, `with_call_handler(client.pets.get, Call)(7)` returns a `Call` with the
    operation and the arguments. `detailed`, `paginate` and `stream` then send it in
    their own ways.
    """
    group_class = type(method.__self__)
    return getattr(group_class(call), method.__name__)
