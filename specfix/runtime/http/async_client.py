"""The client that awaits each reply."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from inspect import isawaitable
from time import perf_counter
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import anyio
import httpx2

from .client import AsyncHttp, BaseClient, call_of, client_of
from .pages import Pages
from .replies import Reply, read_success
from .request import Call
from .spec import Operation
from .streams import AsyncStream

if TYPE_CHECKING:
    from typing_extensions import Self  # noqa: UP035

P = ParamSpec("P")
T = TypeVar("T")


class AsyncBase(BaseClient[AsyncHttp]):
    """All of `AsyncClient` but its groups of methods."""

    _is_async = True

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Close the connections, unless they are another's."""
        if self._owns_http:
            await self._http.aclose()

    async def detailed(
        self, method: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> Reply[T]:
        """Call a method, and get the status and the headers too."""
        client = client_of(method, AsyncBase)
        call = await call_of(method, _describe, args, kwargs)
        response = await client._send(call)
        return Reply(read_success(call.operation, response, client._strict), response)

    async def paginate(
        self, method: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> AsyncIterator[T]:
        """Call a method, and follow `Link`. Each page is fetched when it is needed.

        Raises RuntimeError if there may be more pages, which `Link` does not lead to.
        """
        client = client_of(method, AsyncBase)
        call, page = await call_of(method, _describe, args, kwargs), None
        pages = Pages(call.operation)
        while True:
            response = await client._send(call, page=page)
            yield read_success(call.operation, response, client._strict)
            if (page := pages.after(response)) is None:
                return

    @asynccontextmanager
    async def stream(
        self, method: Callable[P, Awaitable[Any]], /, *args: P.args, **kwargs: P.kwargs
    ) -> AsyncGenerator[AsyncStream, None]:
        """Call a method, and read its reply piece by piece within `async with`."""
        client = client_of(method, AsyncBase)
        call = await call_of(method, _describe, args, kwargs)
        response = await client._send(call, as_stream=True)
        try:
            yield AsyncStream(call.operation, response, client._strict)
        finally:
            await response.aclose()

    async def _call(self, operation: Operation, arguments: Mapping[str, Any]) -> Any:
        response = await self._send(Call(operation, arguments))
        return read_success(operation, response, self._strict)

    async def _send(
        self, call: Call, as_stream: bool = False, page: str | None = None
    ) -> httpx2.Response:
        credentials = [
            (scheme, await _value_of(secret))
            for scheme, secret in self._credentials.for_operation(call.operation)
        ]
        exchange = self._begin(call, credentials, as_stream, page)
        while True:
            started = perf_counter()
            try:
                response: httpx2.Response = await self._http.send(
                    exchange.request, stream=as_stream, **exchange.options
                )
                if not response.is_success:
                    await response.aread()
            except Exception as error:
                if (seconds := exchange.wait_after_error(error, self._retries)) is None:
                    raise
            else:
                seconds = exchange.wait_after(response, self._retries, self._follows)
                if seconds is None:
                    self._finish(call, exchange, response, started)
                    return response
            await anyio.sleep(seconds)


async def _describe(operation: Operation, arguments: Mapping[str, Any]) -> Call:
    return Call(operation, arguments)


async def _value_of(secret: Any) -> Any:
    value = secret() if callable(secret) else secret
    return await value if isawaitable(value) else value
