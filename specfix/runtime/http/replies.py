"""What a server's answer becomes: a value, or an error."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any, Generic, TypeVar

import httpx2

from ..models.codecs import Reading
from ..models.collector import without_collecting
from ..models.errors import ModelError
from ..models.hints import codec_for
from ..models.json_text import loads
from .auth import Access
from .spec import JSON, STREAMS, Operation, Response, codec_of, essence, is_json

T = TypeVar("T")

_EXCERPT = 300


class ApiError(Exception):
    """The server answered with a status outside 2xx.

    `body` is a model where the spec has one that fits, and else JSON, text or bytes.
    """

    def __init__(
        self, message: str, operation: str, response: httpx2.Response, body: Any
    ) -> None:
        super().__init__(message)
        self.operation = operation
        self.response = response
        self.status = response.status_code
        self.headers = response.headers
        self.body = body

    def __reduce__(self) -> Any:
        return type(self), (str(self), self.operation, self.response, self.body)


class Reply(Generic[T]):
    """A method's result, with the status and the headers that it came with."""

    def __init__(self, body: T, response: httpx2.Response) -> None:
        self.body = body
        self.response = response
        self.status = response.status_code
        self.headers = response.headers

    def __repr__(self) -> str:
        return f"Reply(status={self.status}, body={self.body!r})"


@cache
def accepted_by(operation: Operation, as_stream: bool) -> dict[str, str]:
    """The header `Accept`: the first type of JSON, and the types that are no JSON."""
    offered = [r for r in operation.responses if r.type and r.status[:1] == "2"]
    streams = [each for each in offered if each.kind in STREAMS]
    whole = [each.media_type for each in offered if each not in streams]
    whole = [*filter(is_json, whole)][:1] + [m for m in whole if not is_json(m)]
    first = [each.media_type for each in streams if as_stream or not whole]
    media_types = dict.fromkeys(first + whole)
    return {"accept": ", ".join(media_types)} if media_types else {}


def read_success(operation: Operation, response: httpx2.Response, strict: bool) -> Any:
    """The value of a 2xx reply. Raises ModelError if it contradicts the spec."""
    if response.status_code in (204, 205) or operation.method == "HEAD":
        return None
    declared = declared_for(operation, response)
    if declared is None or declared.kind == "events":
        return _as_it_is(response)
    if declared.kind == "bytes":
        return response.content
    if declared.kind == "text":
        return _as_text(response)
    if declared.kind == "lines":
        lines = filter(bytes.strip, response.content.split(b"\n"))
        return [read_json(operation, declared, response, x, strict) for x in lines]
    if declared.type == "Any":
        return _as_it_is(response)
    try:
        return read_json(operation, declared, response, _json_text(response), strict)
    except ModelError:
        if strict and not _asked_for_another_type(operation, response):
            raise
        return _as_it_is(response)


def declared_for(operation: Operation, response: httpx2.Response) -> Response | None:
    """What the spec says of a body. Servers mislabel, so the nearest will do."""
    declared = _described(operation, response.status_code)
    if len(declared) < 2:
        return declared[0] if declared else None
    actual = essence(response.headers.get("content-type", ""))
    kind = "json" if is_json(actual) else "text" if actual[:5] == "text/" else "bytes"
    return min(
        declared, key=lambda r: (essence(r.media_type) != actual, r.kind != kind)
    )


@cache
def _described(operation: Operation, status: int) -> list[Response]:
    return [each for each in operation.responses_for(status) if each.type]


def read_json(
    operation: Operation,
    declared: Response,
    response: httpx2.Response,
    text: str | bytes,
    strict: bool,
    model: Any = None,
) -> Any:
    """JSON text as `model`, or as declared. An error has the operation and reply."""
    codec = codec_of(declared.type) if model is None else codec_for(model)
    reading = Reading(strict, owns_data=True)
    try:
        return without_collecting(lambda: codec.read(loads(text), reading))
    except ModelError as error:
        fault = error
    except (ValueError, RecursionError):
        media_type = essence(response.headers.get("content-type", "")) or "none"
        found = (
            f"it is not JSON, and has the type {media_type:.80}"
            if text
            else "it is empty"
        )
        fault = ModelError(f"{found}; strict=False gives it as it is")
    status, listed = str(response.status_code), declared.status
    if listed.isdigit() and listed != status:
        # The fault is the missing status, and not the schema that stood in for it.
        reason = f"the spec lacks this status, and its reply for {listed} does not fit"
        fault = ModelError(f"{reason}: {str(fault).splitlines()[0]}")
    raise fault.in_reply(operation.label, listed, response) from None


def failure(
    operation: Operation, response: httpx2.Response, access: Access, remark: str = ""
) -> ApiError:
    """The error for a reply outside 2xx."""
    body = _as_it_is(response)
    declared = declared_for(operation, response)
    if declared and declared.kind == "json":
        with suppress(ModelError):
            body = read_json(operation, declared, response, response.content, True)
    message = f"{operation.label} answered {response.status_code}"
    message += f" {httpx2.codes.get_reason_phrase(response.status_code)}".rstrip()
    if remark or not isinstance(body, bytes | None):
        said = " ".join(access.masked(remark or response.text)[:_EXCERPT].split())
        message += ": " + "".join(filter(str.isprintable, said))
    return ApiError(message, operation.label, response, body)


def _as_it_is(response: httpx2.Response) -> Any:
    """A body of which the spec says nothing, by its own media type."""
    if not response.content:
        return None
    media_type = essence(response.headers.get("content-type", ""))
    if is_json(media_type):
        with suppress(ValueError, RecursionError):
            return loads(_json_text(response))
    is_text = media_type.startswith("text/") or media_type.endswith(("xml", "yaml"))
    return _decoded(response) if is_text or is_json(media_type) else response.content


def _as_text(response: httpx2.Response) -> str | bytes:
    """A string may come bare, or in the quotes of JSON."""
    value = _as_it_is(response)
    return value if isinstance(value, str) else _decoded(response)


def _decoded(response: httpx2.Response) -> str | bytes:
    """What is not text after all stays bytes, since decoding would destroy it."""
    try:
        return response.content.decode(response.encoding or "utf-8")
    except ValueError:
        return response.content


def _json_text(response: httpx2.Response) -> str | bytes:
    """JSON has no charset, but some servers name one and mean it."""
    if response.content.isascii():
        return response.content
    media_type = response.headers.get("content-type", "").lower()
    is_usual = "charset" not in media_type or "utf" in media_type
    return response.content if is_usual else _decoded(response)


def _asked_for_another_type(operation: Operation, response: httpx2.Response) -> bool:
    """Whether the program set `Accept` to what the spec's schema is not about."""
    accept = response.request.headers.get("accept", "*/*")
    listed = {essence(r.media_type) for r in operation.responses if r.kind == "json"}
    return {"*/*", JSON, *listed}.isdisjoint(map(essence, accept.split(",")))
