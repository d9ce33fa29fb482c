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


class _Lines:
    """Splits at line ends. The library also does at U+2028, which JSON may hold."""

    def __init__(self) -> None:
        self._pending = bytearray()
        self._was_return = False

    def feed(self, chunk: bytes) -> list[str]:
        if self._was_return:
            chunk = chunk.removeprefix(b"\n")
        self._was_return = chunk.endswith(b"\r")
        first, *others = _LINE_END.split(chunk)
        self._pending += first
        if len(self._pending) > MAX_LINE:
            raise ModelError(f"a line is over the limit of {MAX_LINE // 2**20} MiB")
        if not others:
            return []
        lines, self._pending = [self._pending, *others[:-1]], bytearray(others[-1])
        return [line.decode(errors="replace") for line in lines]

    def rest(self) -> list[str]:
        return [self._pending.decode(errors="replace")] if self._pending else []


class _Stream:
    """What `Stream` and `AsyncStream` share."""

    def __init__(
        self, operation: Operation, response: httpx2.Response, strict: bool
    ) -> None:
        self.response = response
        self.status = response.status_code
        self.headers = response.headers
        self._operation, self._strict = operation, strict
        declared = declared_for(operation, response)
        # A type of whole JSON says nothing of what a stream in its place holds.
        is_stream = declared is not None and declared.kind in STREAMS
        self._declared = declared if declared and is_stream else Response("", "Any")
        self._name, self._id = "", ""
        self._data: list[str] = []
        self._size = 0

    def _value(self, text: str, model: Any = None) -> Any:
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

    def _event_after(self, line: str, model: Any) -> Event | None:
        """Take a line. An empty one completes the event."""
        field, _, text = line.removeprefix("\ufeff").partition(":")
        text = text.removeprefix(" ")
        if field == "data":
            self._data.append(text)
            self._size += len(line)
            if self._size > MAX_LINE:
                raise ModelError(
                    f"an event is over the limit of {MAX_LINE // 2**20} MiB"
                )
        elif field == "event":
            self._name = text
        elif field == "id":
            self._id = text
        elif not line:
            name, lines = self._name or "message", self._data
            self._name, self._data, self._size = "", [], 0
            if lines:
                data = "\n".join(lines)
                value = self._value(data, model) if data.lstrip()[:1] == "{" else None
                return Event(name, data, self._id, value)
        return None


class Stream(_Stream):
    """An open reply. It can be iterated once, in one of these ways."""

    def iter_bytes(self) -> Iterator[bytes]:
        """The body, as it arrives."""
        return self.response.iter_bytes()

    def iter_lines(self) -> Iterator[str]:
        """The lines, without their ends."""
        lines = _Lines()
        for chunk in self.iter_bytes():
            yield from lines.feed(chunk)
        yield from lines.rest()

    @overload
    def iter_json(self) -> Iterator[Any]: ...
    @overload
    def iter_json(self, model: type[T]) -> Iterator[T]: ...
    def iter_json(self, model: Any = None) -> Iterator[Any]:
        """A value for each line: of `model`, of the spec's type, or plain JSON."""
        return (self._value(line, model) for line in self.iter_lines() if line.strip())

    def iter_events(self, model: Any = None) -> Iterator[Event]:
        """The server-sent events."""
        for line in self.iter_lines():
            if event := self._event_after(line, model):
                yield event


class AsyncStream(_Stream):
    """An open reply. It can be iterated once, in one of these ways."""

    def iter_bytes(self) -> AsyncIterator[bytes]:
        """The body, as it arrives."""
        return self.response.aiter_bytes()

    async def iter_lines(self) -> AsyncIterator[str]:
        """The lines, without their ends."""
        lines = _Lines()
        async for chunk in self.iter_bytes():
            for line in lines.feed(chunk):
                yield line
        for line in lines.rest():
            yield line

    @overload
    def iter_json(self) -> AsyncIterator[Any]: ...
    @overload
    def iter_json(self, model: type[T]) -> AsyncIterator[T]: ...
    async def iter_json(self, model: Any = None) -> AsyncIterator[Any]:
        """A value for each line: of `model`, of the spec's type, or plain JSON."""
        async for line in self.iter_lines():
            if line.strip():
                yield self._value(line, model)

    async def iter_events(self, model: Any = None) -> AsyncIterator[Event]:
        """The server-sent events."""
        async for line in self.iter_lines():
            if event := self._event_after(line, model):
                yield event
