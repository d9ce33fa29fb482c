"""What `Client` and `AsyncClient` share: settings, and all that needs no waiting."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from copy import copy
from time import perf_counter
from types import EllipsisType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

import httpx2

from ..models.errors import suggestion
from .auth import Access, Credentials, Secret
from .exchange import Exchange, origin_of
from .replies import accepted_by, failure
from .request import Call, Draft, draft_of
from .servers import Servers
from .spec import Operation, Scheme, Service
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
    """The methods of one tag."""

    def __init__(self, call: Callable[[Operation, Mapping[str, Any]], Any]) -> None:
        self._call = call


class BaseClient(Generic[HttpT]):
    """The settings of a client."""

    __api__: ClassVar[Service]
    __methods__: ClassVar[dict[str, str]]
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
            retries: How often an idempotent request is repeated after a passing fault.
            follow_redirects: If not, a redirect raises ApiError.
            strict: If not, replies may lack fields and have wrong types.
            record: A HAR file to write the traffic to, without credentials.
            http: A client of httpx2 or httpx to send with. It is not closed.
        """
        own: Any = http
        if own is not None and hasattr(own, "aclose") != self._is_async:
            raise TypeError(
                f"`http` must be {'an AsyncClient' if self._is_async else 'a Client'}"
            )
        base_url = base_url or (str(own.base_url) if own else None)
        self._servers = Servers(self.__api__, base_url)
        self._credentials = Credentials(
            self.__api__, token, basic_auth or self._servers.user, api_key
        )
        self._headers = checked_headers(headers or {})
        self._timeout, self._retries = timeout, retries
        self._follows, self._strict = follow_redirects, strict
        self._recorder = None
        if record is not None:
            from .har import Recorder

            self._recorder = Recorder(record)
        self._owns_http = http is None
        library: Any = httpx2.AsyncClient if self._is_async else httpx2.Client
        self._http: Any = http or library(timeout=TIMEOUT)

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
        other = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, Group):
                delattr(other, name)
        other._owns_http = False
        other._headers = self._headers | checked_headers(headers or {})
        other._timeout = self._timeout if timeout is ... else timeout
        other._retries = self._retries if retries is None else retries
        other._follows = self._follows if follow_redirects is None else follow_redirects
        other._strict = self._strict if strict is None else strict
        return other

    def _begin(
        self,
        call: Call,
        credentials: list[tuple[Scheme, Any]],
        as_stream: bool,
        page: str | None,
    ) -> Exchange:
        operation = call.operation
        server = self._servers.of(operation)
        draft = draft_of(call, server, self._is_async)
        access = Access(self.__api__, credentials, self._headers)
        access.add_path(operation, call.arguments)
        headers = accepted_by(operation, as_stream) | self._headers | access.headers
        headers |= draft.headers
        if draft.payload.files and "content-type" not in draft.headers:
            # The library writes this one, with the boundary.
            headers.pop("content-type", None)
        if page and origin_of(httpx2.URL(page)) != origin_of(httpx2.URL(server)):
            reason = "the next page is at another origin, where credentials may not go"
            raise RuntimeError(f"{operation.label}: {reason}")
        draft = Draft(page or draft.url, headers, draft.cookies, draft.payload)
        return Exchange(self._http, operation.method, draft, access, self._timeout)

    def _finish(
        self, call: Call, exchange: Exchange, response: httpx2.Response, started: float
    ) -> None:
        """Record the last reply. Raises unless it is a success."""
        access = exchange.access
        if self._recorder:
            self._recorder.add(
                exchange.first, response, access, perf_counter() - started
            )
        if not response.is_success:
            access.also_hide(exchange.first.headers)
            raise failure(call.operation, response, access, exchange.remark)


def client_of(method: Callable[..., Any], kind: type[T]) -> T:
    """The client that a method belongs to, whose server and credentials it must use."""
    group = getattr(method, "__self__", None)
    client = (
        getattr(group._call, "__self__", None) if isinstance(group, Group) else None
    )
    if not isinstance(client, kind):
        raise TypeError("give a method of such a client, and then its arguments")
    return client


def call_of(method: Any, describe: Any, args: Any, kwargs: Any) -> Any:
    """Run a method on a group that only describes the call, and sends nothing."""
    return getattr(type(method.__self__)(describe), method.__name__)(*args, **kwargs)
