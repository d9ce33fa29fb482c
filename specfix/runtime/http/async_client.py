"""The base class of the asynchronous client."""

from __future__ import annotations

import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import anyio
import httpx2

from .auth import Credential
from .client import AsyncHttp, BaseClient, client_of, with_call_handler
from .pages import Pages
from .replies import Reply
from .request import Call
from .spec import Operation
from .streams import AsyncStream

if TYPE_CHECKING:
    from typing_extensions import Self  # noqa: UP035

P = ParamSpec("P")
T = TypeVar("T")


class AsyncBase(BaseClient[AsyncHttp]):
    """The base of the generated `AsyncClient`, which adds the groups of methods."""

    _is_async = True

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Close the connections, unless they belong to another client."""
        if self._owns_http:
            await self._http.aclose()

    async def detailed(
        self, method: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> Reply[T]:
        """Call a method, and get the status and the headers too."""
        client = client_of(method, AsyncBase)
        call = await with_call_handler(method, _as_call)(*args, **kwargs)
        response = await client._send(call)
        return Reply(client._read(call, response), response)

    async def paginate(
        self, method: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> AsyncIterator[T]:
        """Call a method, and follow `Link`. Each page is fetched when it is needed.

        Raises RuntimeError if there may be more pages, which `Link` does not lead to.
        """
        client = client_of(method, AsyncBase)
        call = await with_call_handler(method, _as_call)(*args, **kwargs)
        pages = Pages(call.operation)
        page_url = None
        while True:
            response = await client._send(call, page_url=page_url)
            yield client._read(call, response)
            page_url = pages.next_url(response)
            if page_url is None:
                return

    @asynccontextmanager
    async def stream(
        self, method: Callable[P, Awaitable[Any]], /, *args: P.args, **kwargs: P.kwargs
    ) -> AsyncGenerator[AsyncStream, None]:
        """Call a method, and read its reply piece by piece within `async with`."""
        client = client_of(method, AsyncBase)
        call = await with_call_handler(method, _as_call)(*args, **kwargs)
        response = await client._send(call, as_stream=True)
        try:
            yield AsyncStream(call.operation, response, client._options.strict)
        finally:
            await response.aclose()

    async def _call(self, operation: Operation, arguments: Mapping[str, Any]) -> Any:
        call = Call(operation, arguments)
        return self._read(call, await self._send(call))

    async def _send(
        self, call: Call, as_stream: bool = False, page_url: str | None = None
    ) -> httpx2.Response:
        """Send a call's requests, and return the last reply if it is a success."""
        credentials = await self._current_credentials(call.operation)
        exchange = self._begin(call, credentials, as_stream, page_url)
        while True:
            started = time.perf_counter()
            try:
                response: httpx2.Response = await self._http.send(
                    exchange.request, stream=as_stream, **exchange.send_options
                )
                if not response.is_success:
                    await response.aread()
            except Exception as error:
                wait = exchange.wait_after_error(error)
                if wait is None:
                    raise
            else:
                wait = exchange.wait_after_reply(response)
                if wait is None:
                    seconds = time.perf_counter() - started
                    self._finish(call, exchange, response, seconds)
                    return response
            await anyio.sleep(wait)

    async def _current_credentials(self, operation: Operation) -> list[Credential]:
        """An operation's credentials, with each function replaced by its result."""
        credentials = []
        for scheme, value in self._credentials.for_operation(operation):
            if callable(value):
                value = value()
            if isawaitable(value):
                value = await value
            credentials.append(Credential(scheme, value))
        return credentials


async def _as_call(operation: Operation, arguments: Mapping[str, Any]) -> Call:
    """Return the call without sending it. An async method awaits its handler."""
    return Call(operation, arguments)
