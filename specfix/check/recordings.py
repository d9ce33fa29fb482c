"""Requests and replies as HAR files, vcrpy cassettes and `curl -i` record them."""

import json
import re
import zlib
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from specfix.check import masks
from specfix.check.effort import Unpacking
from specfix.check.samples import Content
from specfix.document import Document, Json, Location, list_at, mapping_at, text_at, value_at
from specfix.errors import SpecfixError
from specfix.spec.media import essence, is_json

_PIECE = 512
_STATUS_LINE = re.compile(rb"HTTP/[0-9.]{1,3} ([1-5][0-9]{2})\b")
_END_OF_HEAD = re.compile(rb"\n\r*\n")
_BASE64_LINES = re.compile(r"(?:[A-Za-z0-9+/=]{4,}\n)+")
_MEDIA_TYPE = re.compile(r"[a-z0-9.+_-]{1,60}/[a-z0-9.+_-]{1,100}")


class Message(NamedTuple):
    """The body of a request or a reply."""

    media_type: str
    content: Content
    data: Json = None
    has_mask: bool = False
    """Whether its text has the word that masks a secret."""


class Exchange(NamedTuple):
    """A request and its reply. Nothing of their headers is kept but the media type."""

    location: Location
    method: str
    url: str
    request: Message
    status: int
    reply: Message
    may_have_masked_path: bool = False
    """Whether a part of the URL that the spec fixes may have been masked."""


def is_recording(data: Json) -> bool:
    """Whether a parsed file is a HAR file or a cassette."""
    is_cassette = isinstance(value_at(data, ("interactions",)), list) and len(data) <= 3
    return is_cassette or isinstance(value_at(data, ("log", "entries")), list)


def exchanges_in(document: Document, unpacking: Unpacking) -> Iterator[Exchange]:
    """Those of a recording. Raises for an entry that is none."""
    is_har = "interactions" not in document.data
    home = ("log", "entries") if is_har else ("interactions",)
    may_be_binary = not is_har and "!!binary" in document.text
    for index, entry in enumerate(list_at(document.data, *home)):
        request, reply = mapping_at(entry, "request"), mapping_at(entry, "response")
        method, url = text_at(request, "method"), text_at(request, "url" if is_har else "uri")
        if not method or not url:
            message = "This entry has no request with a method and a URL."
            raise SpecfixError.at(document.place((*home, index)), message, "Record it again.")
        unpacking.spend(len(url), url.count("/") + len(request) + len(reply))
        if is_har:
            sent = _of_har(request, request.get("postData"), request.get("bodySize"), unpacking)
            size = value_at(reply, ("content", "size"))
            got = _of_har(reply, reply.get("content"), size, unpacking)
        else:
            sent = _of_cassette(request, may_be_binary, unpacking)
            got = _of_cassette(reply, may_be_binary, unpacking)
        sent = _with_masks(sent, document, entry, "request")
        got = _with_masks(got, document, entry, "response")
        yield Exchange(
            (*home, index),
            method.strip().upper(),
            url,
            sent,
            _status_of(reply),
            got,
            may_have_masked_path=masks.MASK in url and not masks.has_marks(entry),
        )


def curl_reply(content: bytes, unpacking: Unpacking) -> tuple[int, Message] | None:
    """The last reply in the output of `curl -i`, or None if this is no such output."""
    status = 0
    headers: dict[str, str] = {}
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        # PowerShell saves a program's output as UTF-16.
        content = content.decode("utf-16", "replace").encode()
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    # A proxy, `100 Continue` and each redirect put a head of their own first.
    start = 0
    while found := _STATUS_LINE.match(content, start):
        blank_line = _END_OF_HEAD.search(content, start)
        end = blank_line.end() if blank_line else len(content)
        status, headers = int(found[1]), {}
        for line in content[start:end].decode("latin-1").splitlines()[1:]:
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        start = end
    return (status, _message(headers, "", content[start:], unpacking)) if status else None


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
            data = masks.with_marked_values(data, entry, side)
        elif masks.is_by_a_client(document.data):
            data = masks.with_released_masks(data)
        elif message.has_mask:
            data = masks.with_plain_masks(data)
    except RecursionError:
        return unknown
    return unknown if data == masks.MASKED else message._replace(data=data)


def _status_of(reply: Json) -> int:
    """0 if the request got no answer."""
    for at in (("status", "code"), ("status",), ("status_code",)):
        if found := re.fullmatch(r"([1-5][0-9]{2})(\.0)?", str(value_at(reply, at))):
            return int(found[1])
    return 0


def _of_har(message: Json, body: Json, size: Json, unpacking: Unpacking) -> Message:
    pairs = ((text_at(h, "name"), text_at(h, "value")) for h in list_at(message, "headers"))
    headers = {name.lower(): value for name, value in pairs if masks.MASK not in value}
    media_type, text = text_at(body, "mimeType"), value_at(body, ("text",))
    size = size if isinstance(size, int) else -1
    if not isinstance(text, str) or not text:
        # Browsers leave out large and cached bodies, and may still write an empty text.
        is_empty = size == 0 or (size < 0 and (text == "" or not body))
        is_empty = is_empty and headers.get("content-length", "0") == "0"
        found = _message(headers, media_type, b"" if is_empty else None, unpacking)
        # Of a body that is no JSON, nothing is checked but that it is there.
        is_other = size > 0 and found.media_type and not is_json(found.media_type)
        return found._replace(content="other") if is_other else found
    content = _from_base64(text) if text_at(body, "encoding") == "base64" else text
    found = _message(headers, media_type, content, unpacking)
    is_cut = found.content == "malformed" and size > len(text.encode(errors="replace"))
    return found._replace(content="unknown") if is_cut else found


def _of_cassette(message: Json, may_be_binary: bool, unpacking: Unpacking) -> Message:
    headers = {
        name.lower(): str(value[0] if isinstance(value, list) and value else value)
        for name, value in mapping_at(message, "headers").items()
    }
    body = message.get("body", message.get("content"))
    unpacking.spend(sum(map(len, headers.values())))
    if isinstance(body, dict):
        packed = text_at(body, "base64_string")
        body = _from_base64(packed) if packed else body.get("string")
    # The YAML reader hands on the text of a `!!binary`.
    if isinstance(body, str) and may_be_binary and _BASE64_LINES.fullmatch(body):
        body = _from_base64(body)
    elif body is None and headers.get("content-length", "0") == "0":
        body = b""
    return _message(headers, "", body if isinstance(body, str | bytes) else None, unpacking)


def _message(
    headers: dict[str, str], media_type: str, content: str | bytes | None, unpacking: Unpacking
) -> Message:
    whole = headers.get("content-type") or media_type
    media_type = essence(whole) if _MEDIA_TYPE.fullmatch(essence(whole)) else ""
    if content is None:
        return Message(media_type, "unknown")
    unpacking.spend(len(content))
    if not content.strip():
        return Message(media_type, "empty")
    if media_type and not is_json(media_type):
        return Message(media_type, "other")
    packing = headers.get("content-encoding", "identity").lower()
    has_mask = False
    for text in _readings(content, unpacking):
        raw = text.encode(errors="replace") if isinstance(text, str) else text
        has_mask = has_mask or masks.MASK.encode() in raw
        if raw.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")[:1] in (b"[", b"{"):
            # A parsed value takes 30 times the memory of its text, so they are counted first.
            unpacking.spend(0, _values_in(raw))
        with suppress(ValueError):
            try:
                return Message(media_type, "json", json.loads(text), has_mask)
            except RecursionError:
                return Message(media_type, "unknown")
    if isinstance(content, bytes) and packing != "identity":
        return Message(media_type, "unknown")
    return Message(media_type, "malformed" if media_type else "other", has_mask=has_mask)


def _values_in(text: bytes) -> int:
    """About how many values some JSON has. Commas within strings count too."""
    return text.count(b",") + text.count(b"[") + text.count(b"{")


def _readings(content: str | bytes, unpacking: Unpacking) -> Iterator[str | bytes]:
    """Some tools unpack a body and keep its `Content-Encoding`, so the header cannot decide."""
    if isinstance(content, str):
        yield content.removeprefix("\ufeff")
        return
    yield content
    # gzip or zlib, and then deflate without a header.
    for window in (47, -15):
        if unpacked := _unpacked(content, window, unpacking):
            yield unpacked
    yield content.decode("latin-1")


def _unpacked(content: bytes, window: int, unpacking: Unpacking) -> bytes:
    """Empty if the content is not packed so. Raises if it is too large."""
    inflater, pieces = zlib.decompressobj(window), []
    # Piece by piece, so that what is corrupt at its end is counted too.
    for start in range(0, len(content), _PIECE):
        try:
            pieces.append(inflater.decompress(content[start : start + _PIECE]))
        except zlib.error:
            return b""
        unpacking.spend(len(pieces[-1]))
        if inflater.eof:
            break
    return b"".join(pieces)


def _from_base64(text: str) -> bytes | None:
    with suppress(ValueError):
        return b64decode(text)
    return None
