"""Requests and replies as HAR files, vcrpy cassettes and `curl -i` record them."""

import json
import re
import zlib
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from specfix.document import Document, Json, Location, list_at, mapping_at, text_at, value_at
from specfix.document.limits import MAX_BYTES
from specfix.errors import SpecfixError
from specfix.evidence.samples import Content
from specfix.spec.media import essence, is_json

_STATUS_LINE = re.compile(rb"HTTP/[0-9.]{1,3} ([1-5][0-9]{2})\b")
_BASE64_LINES = re.compile(r"(?:[A-Za-z0-9+/=]{4,}\n)+")
_MEDIA_TYPE = re.compile(r"[a-z0-9.+_-]{1,60}/[a-z0-9.+_-]{1,100}")


class Message(NamedTuple):
    """The body of a request or a reply."""

    media_type: str
    content: Content
    data: Json = None


class Exchange(NamedTuple):
    """A request and its reply. Nothing of their headers is kept but the media type."""

    location: Location
    method: str
    url: str
    request: Message
    status: int
    reply: Message


def is_recording(data: Json) -> bool:
    """Whether a parsed file is a HAR file or a cassette."""
    is_cassette = isinstance(value_at(data, ("interactions",)), list) and len(data) <= 3
    return is_cassette or isinstance(value_at(data, ("log", "entries")), list)


def exchanges_in(document: Document) -> Iterator[Exchange]:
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
        if is_har:
            sent = _of_har(request, request.get("postData"), request.get("bodySize"))
            got = _of_har(reply, reply.get("content"), value_at(reply, ("content", "size")))
        else:
            sent, got = (_of_cassette(each, may_be_binary) for each in (request, reply))
        yield Exchange((*home, index), method.strip().upper(), url, sent, _status_of(reply), got)


def curl_reply(content: bytes) -> tuple[int, Message] | None:
    """The last reply in the output of `curl -i`, or None if this is no such output."""
    status, headers = 0, {}
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        # PowerShell saves a program's output as UTF-16.
        content = content.decode("utf-16", "replace").encode()
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    # A proxy, `100 Continue` and each redirect put a head of their own first.
    while found := _STATUS_LINE.match(content):
        head, *rest = re.split(rb"\r*\n\r*\n", content, maxsplit=1)
        lines = (line.partition(":") for line in head.decode("latin-1").splitlines()[1:])
        status, headers = int(found[1]), {name.lower(): text.strip() for name, _, text in lines}
        content = b"".join(rest)
    return (status, _message(headers, "", content)) if status else None


def _status_of(reply: Json) -> int:
    """0 if the request got no answer."""
    for at in (("status", "code"), ("status",), ("status_code",)):
        if found := re.fullmatch(r"([1-5][0-9]{2})(\.0)?", str(value_at(reply, at))):
            return int(found[1])
    return 0


def _of_har(message: Json, body: Json, size: Json) -> Message:
    pairs = ((text_at(h, "name"), text_at(h, "value")) for h in list_at(message, "headers"))
    headers = {name.lower(): value for name, value in pairs}
    media_type, text = text_at(body, "mimeType"), value_at(body, ("text",))
    size = size if isinstance(size, int) else -1
    if not isinstance(text, str) or not text:
        # Browsers leave out large and cached bodies, and may still write an empty text.
        is_empty = size == 0 or (size < 0 and (text == "" or not body))
        is_empty = is_empty and headers.get("content-length", "0") == "0"
        return _message(headers, media_type, b"" if is_empty else None)
    content = _from_base64(text) if text_at(body, "encoding") == "base64" else text
    found = _message(headers, media_type, content)
    is_cut = found.content == "malformed" and size > len(text.encode(errors="replace"))
    return found._replace(content="unknown") if is_cut else found


def _of_cassette(message: Json, may_be_binary: bool) -> Message:
    headers = {
        name.lower(): str(value[0] if isinstance(value, list) and value else value)
        for name, value in mapping_at(message, "headers").items()
    }
    body = message.get("body", message.get("content"))
    if isinstance(body, dict):
        packed = text_at(body, "base64_string")
        body = _from_base64(packed) if packed else body.get("string")
    # The YAML reader hands on the text of a `!!binary`.
    if isinstance(body, str) and may_be_binary and _BASE64_LINES.fullmatch(body):
        body = _from_base64(body)
    elif body is None and headers.get("content-length", "0") == "0":
        body = b""
    return _message(headers, "", body if isinstance(body, str | bytes) else None)


def _message(headers: dict[str, str], media_type: str, content: str | bytes | None) -> Message:
    whole = headers.get("content-type") or media_type
    media_type = essence(whole) if _MEDIA_TYPE.fullmatch(essence(whole)) else ""
    if content is None:
        return Message(media_type, "unknown")
    if not content.strip():
        return Message(media_type, "empty")
    if media_type and not is_json(media_type):
        return Message(media_type, "other")
    packing = headers.get("content-encoding", "identity").lower()
    for text in _readings(content):
        with suppress(ValueError):
            try:
                return Message(media_type, "json", json.loads(text))
            except RecursionError:
                return Message(media_type, "unknown")
    if isinstance(content, bytes) and packing != "identity":
        return Message(media_type, "unknown")
    return Message(media_type, "malformed" if media_type else "other")


def _readings(content: str | bytes) -> Iterator[str | bytes]:
    """Some tools unpack a body and keep its `Content-Encoding`, so the header cannot decide."""
    if isinstance(content, str):
        yield content.removeprefix("\ufeff")
        return
    yield content
    # gzip or zlib, and then deflate without a header.
    for window in (47, -15):
        with suppress(zlib.error):
            yield zlib.decompressobj(window).decompress(content, MAX_BYTES)
    yield content.decode("latin-1")


def _from_base64(text: str) -> bytes | None:
    with suppress(ValueError):
        return b64decode(text)
    return None
