"""The client that waits for each reply."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
import time
from time import perf_counter
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import httpx2

from .client import BaseClient, SyncHttp, call_of, client_of
from .pages import Pages
from .replies import Reply, read_success
from .request import Call
from .spec import Operation
from .streams import Stream

if TYPE_CHECKING:
    from typing_extensions import Self  # noqa: UP035

P = ParamSpec("P")
T = TypeVar("T")


class SyncBase(BaseClient[SyncHttp]):
    """All of `Client` but its groups of methods."""

    _is_async = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections, unless they are another's."""
        if self._owns_http:
            self._http.close()

    def detailed(
        self, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Reply[T]:
        """Call a method, and get the status and the headers too."""
        client = client_of(method, SyncBase)
        call = call_of(method, Call, args, kwargs)
        response = client._send(call)
        return Reply(read_success(call.operation, response, client._strict), response)

    def paginate(
        self, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Iterator[T]:
        """Call a method, and follow `Link`. Each page is fetched when it is needed.

        Raises RuntimeError if there may be more pages, which `Link` does not lead to.
        """
        client = client_of(method, SyncBase)
        call, page = call_of(method, Call, args, kwargs), None
        pages = Pages(call.operation)
        while True:
            response = client._send(call, page=page)
            yield read_success(call.operation, response, client._strict)
            if (page := pages.after(response)) is None:
                return

    @contextmanager
    def stream(
        self, method: Callable[P, Any], /, *args: P.args, **kwargs: P.kwargs
    ) -> Generator[Stream, None, None]:
        """Call a method, and read its reply piece by piece within a `with` block."""
        client = client_of(method, SyncBase)
        call = call_of(method, Call, args, kwargs)
        response = client._send(call, as_stream=True)
        try:
            yield Stream(call.operation, response, client._strict)
        finally:
            response.close()

    def _call(self, operation: Operation, arguments: Mapping[str, Any]) -> Any:
        response = self._send(Call(operation, arguments))
        return read_success(operation, response, self._strict)

    def _send(
        self, call: Call, as_stream: bool = False, page: str | None = None
    ) -> httpx2.Response:
        credentials = [
            (scheme, secret() if callable(secret) else secret)
            for scheme, secret in self._credentials.for_operation(call.operation)
        ]
        exchange = self._begin(call, credentials, as_stream, page)
        while True:
            started = perf_counter()
            try:
                response: httpx2.Response = self._http.send(
                    exchange.request, stream=as_stream, **exchange.options
                )
                if not response.is_success:
                    response.read()
            except Exception as error:
                if (seconds := exchange.wait_after_error(error, self._retries)) is None:
                    raise
            else:
                seconds = exchange.wait_after(response, self._retries, self._follows)
                if seconds is None:
                    self._finish(call, exchange, response, started)
                    return response
            time.sleep(seconds)
