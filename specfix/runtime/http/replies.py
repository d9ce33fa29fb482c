"""What a server's answer becomes: a value, or an error.

In this module, `response` is what the server sent, and `declared` is the spec's
description of it. With `strict`, a body that contradicts the spec is an error.
"""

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
from .known_secrets import KnownSecrets
from .spec import JSON, STREAMS, Operation, Response, codec_of, essence, is_json

T = TypeVar("T")

_MAX_EXCERPT = 300
_BYTE_ORDER_MARK = "\ufeff"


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
def accept_header(operation: Operation, as_stream: bool) -> dict[str, str]:
    """The header `Accept`: the spec's first type of JSON, and its other media types.

    Streams come first if the call wants one, or if the spec offers nothing else.
    """
    stream_types = []
    json_types = []
    other_types = []
    for declared in operation.successes:
        if not declared.has_body:
            continue
        if declared.kind in STREAMS:
            stream_types.append(declared.media_type)
        elif is_json(declared.media_type):
            json_types.append(declared.media_type)
        else:
            other_types.append(declared.media_type)

    media_types = json_types[:1] + other_types
    if as_stream or not media_types:
        media_types = stream_types + media_types
    if not media_types:
        return {}
    return {"accept": ", ".join(dict.fromkeys(media_types))}


def read_success(operation: Operation, response: httpx2.Response, strict: bool) -> Any:
    """The value of a 2xx reply. Raises ModelError if it contradicts the spec."""
    if response.status_code in (204, 205) or operation.method == "HEAD":
        return None

    declared = declared_for(operation, response)
    if declared is None or declared.kind == "events":
        return _read_untyped(response)
    if declared.kind == "bytes":
        return response.content
    if declared.kind == "text":
        return _read_text(response)

    if declared.kind == "lines":
        return _read_lines(operation, declared, response, strict)

    if declared.type == "Any":
        return _read_untyped(response)
    try:
        return read_json(operation, declared, response, response.content, strict)
    except ModelError:
        if not strict or _asked_for_another_type(operation, response):
            return _read_untyped(response)
        raise


def _read_lines(
    operation: Operation, declared: Response, response: httpx2.Response, strict: bool
) -> list[Any]:
    """Return a value for each line of JSON.

    Unless `strict`, a line that cannot be read is returned as text, as in a stream.
    """
    values = []
    for line in response.content.split(b"\n"):
        if not line.strip():
            continue
        try:
            values.append(read_json(operation, declared, response, line, strict))
        except ModelError:
            if strict:
                raise
            values.append(_decode(line.removesuffix(b"\r"), response))
    return values


def declared_for(operation: Operation, response: httpx2.Response) -> Response | None:
    """What the spec says of a reply's body, or None if it describes none."""
    candidates = _responses_with_a_body(operation, response.status_code)
    if not candidates:
        return None
    if len(candidates) == 1:
        return candidates[0]

    # Servers often send a wrong Content-Type, so the closest declaration is used: one
    # with the same media type, or else one of the same kind.
    media_type = _media_type_of(response)
    if is_json(media_type):
        kind = "json"
    elif media_type.startswith("text/"):
        kind = "text"
    else:
        kind = "bytes"

    def distance(declared: Response) -> tuple[bool, bool]:
        return essence(declared.media_type) != media_type, declared.kind != kind

    return min(candidates, key=distance)


def read_json(
    operation: Operation,
    declared: Response,
    response: httpx2.Response,
    source: str | bytes,
    strict: bool,
    model: Any = None,
) -> Any:
    """Read JSON from a reply as `model`, or else as the declared type.

    Raises a ModelError that has the operation and the reply.
    """
    codec = codec_of(declared.type) if model is None else codec_for(model)
    reading = Reading(strict, owns_data=True)
    try:
        return without_collecting(
            lambda: codec.read(_parse_json(source, response), reading)
        )
    except ModelError as error:
        fault = error
    except (ValueError, RecursionError):
        problem = "it is empty"
        if source:
            media_type = _media_type_of(response) or "none"
            problem = f"it is not JSON, and has the type {media_type:.80}"
        fault = ModelError(f"{problem}; strict=False gives it as it is")

    listed = declared.status
    is_single_status = listed.isdigit()  # Unlike `2XX` or `default`.
    if is_single_status and listed != str(response.status_code):
        # The spec lacks this status, so `Operation.responses_for` fell back on another.
        # The error blames the missing status, and not the other's schema.
        reason = f"the spec lacks this status, and its reply for {listed} does not fit"
        fault = ModelError(f"{reason}: {str(fault).splitlines()[0]}")
    raise fault.in_reply(operation.label, listed, response) from None


def api_error(
    operation: Operation,
    response: httpx2.Response,
    secrets: KnownSecrets,
    reason: str | None,
) -> ApiError:
    """Return the error for a reply outside 2xx.

    Its message ends with `reason`, or with the start of the body if `reason` is None.
    """
    body = _read_untyped(response)
    declared = declared_for(operation, response)
    if declared and declared.kind == "json":
        with suppress(ModelError):
            body = read_json(
                operation, declared, response, response.content, strict=True
            )

    phrase = httpx2.codes.get_reason_phrase(response.status_code)
    message = f"{operation.label} answered {response.status_code} {phrase}".rstrip()
    has_readable_body = body is not None and not isinstance(body, bytes)
    if reason or has_readable_body:
        message += ": " + _excerpt(secrets.mask(reason or response.text))
    return ApiError(message, operation.label, response, body)


def _excerpt(text: str) -> str:
    """The start of a text, as one line that is safe to print."""
    line = " ".join(text[:_MAX_EXCERPT].split())
    return "".join(filter(str.isprintable, line))


@cache
def _responses_with_a_body(operation: Operation, status: int) -> list[Response]:
    responses = operation.responses_for(status)
    return [declared for declared in responses if declared.has_body]


def _media_type_of(response: httpx2.Response) -> str:
    return essence(response.headers.get("content-type", ""))


def _is_textual(media_type: str) -> bool:
    if media_type.startswith("text/") or media_type.endswith(("xml", "yaml")):
        return True
    return is_json(media_type)


def _parse_json(source: str | bytes, response: httpx2.Response) -> Any:
    """Parse a reply's JSON. Raises ValueError for invalid JSON or a wrong charset."""
    # Looking up the charset takes a tenth of a small call's time, and ASCII does not
    # need it.
    if source.isascii():
        return loads(source)
    if isinstance(source, bytes):
        if not response.charset_encoding:
            return loads(source)
        source = source.decode(response.encoding or "utf-8")
    return loads(source.removeprefix(_BYTE_ORDER_MARK))


def _read_untyped(response: httpx2.Response) -> Any:
    """A body as JSON data, text or bytes, as its own media type says."""
    if not response.content:
        return None

    media_type = _media_type_of(response)
    if is_json(media_type):
        with suppress(ValueError, RecursionError):
            return _parse_json(response.content, response)
    if _is_textual(media_type):
        return _decode(response.content, response)
    return response.content


def _read_text(response: httpx2.Response) -> str | bytes:
    """A body that the spec calls a string. It may come bare, or in JSON's quotes."""
    value = _read_untyped(response)
    if isinstance(value, str):
        return value
    return _decode(response.content, response)


def _decode(content: bytes, response: httpx2.Response) -> str | bytes:
    """Decode bytes by a reply's charset. Return them unchanged if that fails."""
    try:
        return content.decode(response.encoding or "utf-8")
    except ValueError:
        return content


def _asked_for_another_type(operation: Operation, response: httpx2.Response) -> bool:
    """Whether the program's `Accept` has none of the spec's JSON media types."""
    described = {"*/*", JSON}
    for declared in operation.responses:
        if declared.kind == "json":
            described.add(essence(declared.media_type))

    accepted = response.request.headers.get("accept", "*/*").split(",")
    return described.isdisjoint(map(essence, accepted))
