"""A reply that is read piece by piece: bytes, lines, JSON values or events."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Iterator
from typing import Any, NamedTuple, TypeVar, overload

import httpx2

from ..models.errors import ModelError
from .replies import declared_for, read_json
from .spec import STREAMS, Operation, Response

T = TypeVar("T")

MAX_LINE = 64 * 2**20
_LINE_END = re.compile(rb"\r\n|\n|\r")


class Event(NamedTuple):
    """A server-sent event."""

    name: str
    data: str
    id: str
    value: Any
    """`data` as the spec's model, or else as JSON. None if it is no JSON object."""


class _LineSplitter:
    """Splits chunks of bytes into lines, at CR and LF only.

    The HTTP library's splitter also splits at U+2028, which a JSON string may contain.
    """

    def __init__(self) -> None:
        self._unfinished = bytearray()
        self._ended_in_cr = False

    def feed(self, chunk: bytes) -> list[str]:
        """The lines that this chunk completes."""
        # A `\r\n` may be cut in two.
        if self._ended_in_cr:
            chunk = chunk.removeprefix(b"\n")
        self._ended_in_cr = chunk.endswith(b"\r")

        # The first piece continues the unfinished line, and the last starts a new one.
        pieces = _LINE_END.split(chunk)
        self._unfinished += pieces[0]
        if len(self._unfinished) > MAX_LINE:
            raise ModelError(f"a line is over the limit of {MAX_LINE // 2**20} MiB")
        if len(pieces) == 1:
            return []

        lines = [self._unfinished, *pieces[1:-1]]
        self._unfinished = bytearray(pieces[-1])
        return [line.decode(errors="replace") for line in lines]

    def finish(self) -> list[str]:
        """The last line, if the stream did not end it."""
        if self._unfinished:
            return [self._unfinished.decode(errors="replace")]
        return []


class _BaseStream:
    """What `Stream` and `AsyncStream` share."""

    def __init__(
        self, operation: Operation, response: httpx2.Response, strict: bool
    ) -> None:
        self.response = response
        self.status = response.status_code
        self.headers = response.headers
        self._operation = operation
        self._strict = strict

        # The type of a whole JSON body says nothing of the values in a stream.
        declared = declared_for(operation, response)
        if declared is None or declared.kind not in STREAMS:
            declared = Response(status="", type="Any")
        self._declared = declared

    def _read_value(self, text: str, model: Any) -> Any:
        """Read one line or event. Unless `strict`, return the text if that fails."""
        try:
            return read_json(
                self._operation,
                self._declared,
                self.response,
                text,
                self._strict,
                model,
            )
        except ModelError:
            if self._strict:
                raise
            return text

    def _event_source(
        self, chunks: Iterator[bytes] | AsyncIterator[bytes]
    ) -> httpx2.EventSource:
        # The library refuses any other media type, but servers mislabel their events.
        # Events are always UTF-8, and may begin with a byte-order mark.
        relabelled = httpx2.Response(
            self.status,
            headers={"content-type": "text/event-stream; charset=utf-8-sig"},
            content=chunks,
            request=self.response.request,
        )
        return httpx2.EventSource(relabelled, max_event_size=MAX_LINE)

    def _read_event(self, sent: httpx2.ServerSentEvent, model: Any) -> Event | None:
        """Return the event, or None if it has no data and no name, like a `retry`."""
        # "message" is the default name of an event.
        if not sent.data and sent.event == "message":
            return None
        value = None
        if sent.data.lstrip().startswith("{"):
            value = self._read_value(sent.data, model)
        return Event(sent.event, sent.data, sent.id, value)


class Stream(_BaseStream):
    """An open reply. It can be iterated once, in one of these ways."""

    def iter_bytes(self) -> Iterator[bytes]:
        """The body, as it arrives."""
        return self.response.iter_bytes()

    def iter_lines(self) -> Iterator[str]:
        """The lines, without their ends."""
        splitter = _LineSplitter()
        for chunk in self.iter_bytes():
            yield from splitter.feed(chunk)
        yield from splitter.finish()

    @overload
    def iter_json(self) -> Iterator[Any]: ...
    @overload
    def iter_json(self, model: type[T]) -> Iterator[T]: ...
    def iter_json(self, model: Any = None) -> Iterator[Any]:
        """A value for each line: of `model`, of the spec's type, or plain JSON."""
        for line in self.iter_lines():
            if line.strip():
                yield self._read_value(line, model)

    def iter_events(self, model: Any = None) -> Iterator[Event]:
        """The server-sent events."""
        for sent in self._event_source(self.iter_bytes()):
            event = self._read_event(sent, model)
            if event is not None:
                yield event


class AsyncStream(_BaseStream):
    """An open reply. It can be iterated once, in one of these ways."""

    def iter_bytes(self) -> AsyncIterator[bytes]:
        """The body, as it arrives."""
        return self.response.aiter_bytes()

    async def iter_lines(self) -> AsyncIterator[str]:
        """The lines, without their ends."""
        splitter = _LineSplitter()
        async for chunk in self.iter_bytes():
            for line in splitter.feed(chunk):
                yield line
        for line in splitter.finish():
            yield line

    @overload
    def iter_json(self) -> AsyncIterator[Any]: ...
    @overload
    def iter_json(self, model: type[T]) -> AsyncIterator[T]: ...
    async def iter_json(self, model: Any = None) -> AsyncIterator[Any]:
        """A value for each line: of `model`, of the spec's type, or plain JSON."""
        async for line in self.iter_lines():
            if line.strip():
                yield self._read_value(line, model)

    async def iter_events(self, model: Any = None) -> AsyncIterator[Event]:
        """The server-sent events."""
        async for sent in self._event_source(self.iter_bytes()):
            event = self._read_event(sent, model)
            if event is not None:
                yield event
