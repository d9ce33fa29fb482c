"""Reads and decompresses the body of an HTTP reply, and detects a damaged or incomplete body.

urllib3 does both jobs, but it silently accepts two faults: a body that is longer than its
Content-Length, and a compressed body that is cut short.
"""

import gzip
import io
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import urllib3

from specfix.document.packing import max_unpacked, refuse_inflated
from specfix.files import decompress_within_limit
from specfix.sources.retrying import TransferFailed

ACCEPTED_ENCODINGS = "gzip, deflate"
CUT_OR_GARBLED = (
    EOFError,
    zlib.error,
    gzip.BadGzipFile,
    urllib3.exceptions.ProtocolError,
    urllib3.exceptions.DecodeError,
)
"""What `read_chunks` and `unpack` raise for a body that is damaged."""

_CHECKSUMMED_ENCODINGS = ("gzip", "x-gzip", "deflate")
_MAX_ENCODINGS = 5
_CHUNK_SIZE = 2**16
_SECONDS_TO_CLOSE = 1
_MAX_STRAY_LINE_ENDS = 8


def read_chunks(raw: Any) -> Iterator[bytes]:
    """Yield the body of a urllib3 response as it was sent. A body that is too short just ends.

    Raises TransferFailed if more follows than was declared. For that to show, the request must
    have asked the server to close the connection.
    """
    bytes_left = raw.length_remaining
    # Told the length, urllib3 and http.client would stop there, and drop the rest unseen.
    raw.length_remaining = None
    raw._original_response.length = None

    if bytes_left is None:
        while chunk := raw.read1(_CHUNK_SIZE, decode_content=False):
            yield chunk
        return

    while bytes_left:
        chunk = raw.read1(min(bytes_left, _CHUNK_SIZE), decode_content=False)
        if not chunk:
            return
        bytes_left -= len(chunk)
        yield chunk
    if _has_more(raw):
        raise TransferFailed("The server sent more than its Content-Length")


def _has_more(raw: Any) -> bool:
    """Whether anything follows the declared end of a body, apart from a few line ends."""
    # Some servers leave the connection open, though asked to close it, so a timer ends the wait.
    timer = threading.Timer(_SECONDS_TO_CLOSE, _stop_reading, [raw])
    timer.start()
    try:
        for _ in range(_MAX_STRAY_LINE_ENDS):
            byte = raw.read1(1, decode_content=False)
            if not byte:
                return False
            if byte not in (b"\r", b"\n"):
                return True
        return True
    except urllib3.exceptions.HTTPError:
        # The connection was reset once the whole body was here.
        return False
    finally:
        timer.cancel()
        timer.join()


def _stop_reading(raw: Any) -> None:
    # urllib3 raises these if the connection has closed in the meantime.
    with suppress(OSError, RuntimeError, ValueError):
        raw.shutdown()


def content_encodings(headers: Mapping[str, str]) -> list[str]:
    """The encodings that were applied to a body, in the order in which to undo them."""
    listed = headers.get("Content-Encoding", "").lower().replace(",", " ").split()
    encodings = [encoding for encoding in reversed(listed) if encoding != "identity"]
    return encodings[:_MAX_ENCODINGS]


def has_checksum(encodings: list[str]) -> bool:
    """Whether one of these encodings proves that a body which unpacks is whole."""
    return any(encoding in _CHECKSUMMED_ENCODINGS for encoding in encodings)


def unpack(content: bytes, encodings: list[str], name: str) -> bytes:
    """Undo the encodings of a body. Raises if it grows out of proportion to what was sent."""
    if not encodings:
        return content

    sent_size = len(content)
    for encoding in encodings:
        content = _decompress(content, encoding, max_unpacked(sent_size))
        refuse_inflated(content, sent_size, name)
    # The body may be a gzip file itself. Its limit, too, follows from the size that was sent.
    return decompress_within_limit(content, name, sent_size)


def _decompress(content: bytes, encoding: str, limit: int) -> bytes:
    """Undo one encoding, and stop one byte past the limit."""
    if encoding in ("gzip", "x-gzip"):
        with gzip.open(io.BytesIO(content)) as file:
            return file.read(limit + 1)
    if encoding == "deflate":
        return _inflate(content, limit)

    # We ask for no other encoding. If one comes anyway, urllib3 may know it.
    headers = {"Content-Encoding": encoding}
    response = urllib3.HTTPResponse(io.BytesIO(content), headers, preload_content=False)
    return response.read(limit + 1)


def _inflate(content: bytes, limit: int) -> bytes:
    if _has_zlib_header(content):
        decompressor = zlib.decompressobj(zlib.MAX_WBITS)
    else:
        # Some servers leave out the header. A negative window size tells zlib to expect none.
        decompressor = zlib.decompressobj(-zlib.MAX_WBITS)

    unpacked = decompressor.decompress(content, limit + 1)
    stopped_at_limit = len(unpacked) > limit
    if not decompressor.eof and not stopped_at_limit:
        raise EOFError
    return unpacked


def _has_zlib_header(content: bytes) -> bool:
    """Whether the first two bytes name the deflate method and pass RFC 1950's check."""
    if not content:
        return False
    method = content[0] & 0x0F
    passes_check = int.from_bytes(content[:2]) % 31 == 0
    return method == zlib.DEFLATED and passes_check
