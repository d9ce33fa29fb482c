"""Requests and replies as HAR files, vcrpy cassettes and `curl -i` record them."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from typing import NamedTuple

from specfix.check import masks
from specfix.check.bodies import Message, read_body
from specfix.check.effort import Unpacking
from specfix.document import Document, Json, Location, list_at, mapping_at, text_at, value_at
from specfix.errors import SpecfixError
from specfix.spec.media import is_json

_MAX_CASSETTE_KEYS = 3
"""Beside `interactions`, a cassette has only a key or two such as `version`."""
_UNKNOWN_SIZE = -1

_STATUS = re.compile(r"([1-5][0-9]{2})(\.0)?")
_STATUS_LINE = re.compile(rb"HTTP/[0-9.]{1,3} ([1-5][0-9]{2})\b")
_END_OF_HEAD = re.compile(rb"\n\r*\n")
_BASE64_LINES = re.compile(r"(?:[A-Za-z0-9+/=]{4,}\n)+")


class Exchange(NamedTuple):
    """A request and its reply. Nothing of their headers is kept but the media type."""

    location: Location
    method: str
    url: str
    request: Message
    status: int
    """0 if the request got no answer."""
    reply: Message
    may_have_masked_path: bool = False
    """Whether a mask in the URL may hide a literal segment of the operation's path."""


def is_recording(data: Json) -> bool:
    """Whether a parsed file is a HAR file or a cassette."""
    has_interactions = isinstance(value_at(data, ("interactions",)), list)
    is_cassette = has_interactions and len(data) <= _MAX_CASSETTE_KEYS
    return is_cassette or isinstance(value_at(data, ("log", "entries")), list)


def exchanges_in(document: Document, unpacking: Unpacking) -> Iterator[Exchange]:
    """Yield the exchanges of a recording. Raises if an entry has no method or no URL."""
    is_har = "interactions" not in document.data
    entries_location = ("log", "entries") if is_har else ("interactions",)
    may_be_binary = not is_har and "!!binary" in document.text
    for index, entry in enumerate(list_at(document.data, *entries_location)):
        location = (*entries_location, index)
        request = mapping_at(entry, "request")
        response = mapping_at(entry, "response")
        method = text_at(request, "method")
        url = text_at(request, "url" if is_har else "uri")
        if not method or not url:
            message = "This entry has no request with a method and a URL."
            raise SpecfixError.at(document.place(location), message, "Record it again.")
        unpacking.spend(len(url), values=url.count("/") + len(request) + len(response))

        if is_har:
            sent = _har_message(
                request, request.get("postData"), request.get("bodySize"), unpacking
            )
            size = value_at(response, ("content", "size"))
            received = _har_message(response, response.get("content"), size, unpacking)
        else:
            sent = _cassette_message(request, may_be_binary, unpacking)
            received = _cassette_message(response, may_be_binary, unpacking)
        yield Exchange(
            location,
            method=method.strip().upper(),
            url=url,
            request=_with_masks(sent, document, entry, "request"),
            status=_status_of(response),
            reply=_with_masks(received, document, entry, "response"),
            may_have_masked_path=masks.MASK in url and not masks.has_marks(entry),
        )


def curl_reply(content: bytes, unpacking: Unpacking) -> tuple[int, Message] | None:
    """Parse the output of `curl -i` into its last status and body. None for any other content."""
    try:
        # PowerShell saves a program's output as UTF-16. A compressed body survives the round trip.
        text = content.decode(json.detect_encoding(content), "surrogateescape")
    except UnicodeError:
        return None
    content = text.encode(errors="surrogateescape").lstrip()
    if b"\n" not in content:
        # The lines end in a bare CR.
        content = content.replace(b"\r", b"\n")

    # A proxy, `100 Continue` and each redirect put a head of their own first.
    status = 0
    head = b""
    start = 0
    while status_line := _STATUS_LINE.match(content, start):
        blank_line = _END_OF_HEAD.search(content, start)
        end = blank_line.end() if blank_line else len(content)
        status = int(status_line[1])
        head = content[start:end]
        start = end
    if not status:
        return None

    headers = {}
    _status_line, *header_lines = head.decode("latin-1").splitlines()
    for line in header_lines:
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    return status, read_body(headers, content[start:], unpacking)


def _with_masks(message: Message, document: Document, entry: Json, side: str) -> Message:
    """A message with MASKED for each value that its recorder has masked."""
    unknown = Message(message.media_type, "unknown")
    if message.content == "malformed" and message.has_mask:
        # A mask in the place of a number, or of a key's quotes, may be what broke it.
        return unknown
    if message.content != "json":
        return message
    data = message.data
    try:
        if masks.has_marks(entry):
            # A generated client lists what it masked.
            data = masks.with_marked_values(data, entry, side)
        elif masks.is_by_a_client(document.data):
            # One generated by specfix 0.1 did not, so its masks have to be guessed.
            data = masks.with_unmarked_masks(data)
        elif message.has_mask:
            data = masks.with_plain_masks(data)
    except RecursionError:
        return unknown
    if data == masks.MASKED:
        return unknown
    return message._replace(data=data)


def _status_of(response: Json) -> int:
    """Return a recorded response's status, or 0 if the request got no answer."""
    for location in (("status", "code"), ("status",), ("status_code",)):
        match = _STATUS.fullmatch(str(value_at(response, location)))
        if match:
            return int(match[1])
    return 0


def _har_message(message: Json, body: Json, size: Json, unpacking: Unpacking) -> Message:
    """Read a HAR entry's request or response. `size` is the body's size, or -1 if unknown."""
    headers = {}
    for header in list_at(message, "headers"):
        value = text_at(header, "value")
        if masks.MASK not in value:
            headers[text_at(header, "name").lower()] = value
    if not headers.get("content-type"):
        headers["content-type"] = text_at(body, "mimeType")
    if not isinstance(size, int):
        size = _UNKNOWN_SIZE

    text = text_at(body, "text")
    if not text:
        return _har_message_without_text(headers, body, size, unpacking)
    content = _from_base64(text) if text_at(body, "encoding") == "base64" else text
    parsed = read_body(headers, content, unpacking)
    is_cut = parsed.content == "malformed" and size > len(text.encode(errors="replace"))
    if is_cut:
        return parsed._replace(content="unknown")
    return parsed


def _har_message_without_text(
    headers: dict[str, str], body: Json, size: int, unpacking: Unpacking
) -> Message:
    """Browsers leave out large and cached bodies, and may still write an empty text."""
    looks_empty = not body or value_at(body, ("text",)) == ""
    is_size_known = size > _UNKNOWN_SIZE
    is_empty = size == 0 if is_size_known else looks_empty
    if is_empty and headers.get("content-length", "0") == "0":
        return read_body(headers, b"", unpacking)
    unknown = read_body(headers, None, unpacking)
    if size > 0 and unknown.media_type and not is_json(unknown.media_type):
        # A body that is not JSON is only checked for presence, so its text is not needed.
        return unknown._replace(content="other")
    return unknown


def _cassette_message(message: Json, may_be_binary: bool, unpacking: Unpacking) -> Message:
    headers = {}
    for name, value in mapping_at(message, "headers").items():
        if list_at(value):
            value = value[0]
        headers[name.lower()] = str(value)
    unpacking.spend(sum(map(len, headers.values())))

    # Recorders differ: the body is text, or an object with `string` or `base64_string`.
    body = message.get("body", message.get("content"))
    if text_at(body, "base64_string"):
        body = _from_base64(body["base64_string"])
    elif isinstance(body, dict):
        body = body.get("string")
    if isinstance(body, str) and may_be_binary and _BASE64_LINES.fullmatch(body):
        # The YAML reader leaves a `!!binary` value as base64 text.
        body = _from_base64(body)
    elif body is None and headers.get("content-length", "0") == "0":
        body = b""
    if not isinstance(body, str | bytes):
        body = None
    return read_body(headers, body, unpacking)


def _from_base64(text: str) -> bytes | None:
    try:
        return b64decode(text)
    except ValueError:
        return None
