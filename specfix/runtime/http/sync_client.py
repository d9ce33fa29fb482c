"""The base class of the synchronous client.

`detailed`, `paginate` and `stream` take a generated method, such as `client.pets.get`.
`with_call_handler(method, Call)` makes it return its `Call` instead of sending that.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import httpx2

from .auth import Credential
from .client import BaseClient, SyncHttp, client_of, with_call_handler
from .pages import Pages
from .replies import Reply
from .request import Call
from .spec import Operation
from .streams import Stream

if TYPE_CHECKING:
    from typing_extensions import Self  # noqa: UP035

P = ParamSpec("P")
T = TypeVar("T")


class SyncBase(BaseClient[SyncHttp]):
    """The base of the generated `Client`, which adds the groups of methods."""

    _is_async = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections, unless they belong to another client."""
        if self._owns_http:
            self._http.close()

    def detailed(
        self, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Reply[T]:
        """Call a method, and get the status and the headers too."""
        client = client_of(method, SyncBase)
        call = with_call_handler(method, Call)(*args, **kwargs)
        response = client._send(call)
        return Reply(client._read(call, response), response)

    def paginate(
        self, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Iterator[T]:
        """Call a method, and yield each page that the header `Link` leads to, lazily.

        Raises RuntimeError if there may be more pages, which `Link` does not lead to.
        """
        client = client_of(method, SyncBase)
        call = with_call_handler(method, Call)(*args, **kwargs)
        pages = Pages(call.operation)
        page_url = None
        while True:
            response = client._send(call, page_url=page_url)
            yield client._read(call, response)
            page_url = pages.next_url(response)
            if page_url is None:
                return

    @contextmanager
    def stream(
        self, method: Callable[P, Any], /, *args: P.args, **kwargs: P.kwargs
    ) -> Generator[Stream, None, None]:
        """Call a method, and read its reply piece by piece within a `with` block."""
        client = client_of(method, SyncBase)
        call = with_call_handler(method, Call)(*args, **kwargs)
        response = client._send(call, as_stream=True)
        try:
            yield Stream(call.operation, response, client._options.strict)
        finally:
            response.close()

    def _call(self, operation: Operation, arguments: Mapping[str, Any]) -> Any:
        call = Call(operation, arguments)
        return self._read(call, self._send(call))

    def _send(
        self, call: Call, as_stream: bool = False, page_url: str | None = None
    ) -> httpx2.Response:
        """Send a call, with its retries and redirects. Raises ApiError outside 2xx."""
        credentials = self._current_credentials(call.operation)
        exchange = self._begin(call, credentials, as_stream, page_url)
        while True:
            started = time.perf_counter()
            try:
                response: httpx2.Response = self._http.send(
                    exchange.request, stream=as_stream, **exchange.send_options
                )
                if not response.is_success:
                    response.read()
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
            time.sleep(wait)

    def _current_credentials(self, operation: Operation) -> list[Credential]:
        """An operation's credentials, with each function replaced by its result."""
        credentials = []
        for credential in self._credentials.for_operation(operation):
            if callable(credential.value):
                credential = Credential(credential.scheme, credential.value())
            credentials.append(credential)
        return credentials
