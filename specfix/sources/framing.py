"""Where an HTTP body ends, held against where its server said that it would."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import urllib3

_CHUNK_SIZE = 2**16
_SECONDS_TO_CLOSE = 1
_MAX_STRAY_LINE_ENDS = 8


class TooLong(Exception):
    """The server sent more than its Content-Length."""


def chunks_of(raw: Any) -> Iterator[bytes]:
    """The body of a urllib3 response, as it was sent. The request must ask to close the connection.

    Raises TooLong if more follows than was declared. A body that is too short just ends.
    """
    left = raw.length_remaining
    # Told the length, urllib3 and http.client would stop there, and drop the rest unseen.
    raw.length_remaining = raw._original_response.length = None
    if left is None:
        while chunk := raw.read1(_CHUNK_SIZE, decode_content=False):
            yield chunk
        return
    while left:
        chunk = raw.read1(min(left, _CHUNK_SIZE), decode_content=False)
        if not chunk:
            return
        left -= len(chunk)
        yield chunk
    if _has_more(raw):
        raise TooLong


def _has_more(raw: Any) -> bool:
    """Some servers add a line end after a body, and some leave the connection open."""
    timer = threading.Timer(_SECONDS_TO_CLOSE, _stop_reading, [raw])
    timer.start()
    try:
        for _ in range(_MAX_STRAY_LINE_ENDS):
            byte = raw.read1(1, decode_content=False)
            if byte not in (b"\r", b"\n"):
                return bool(byte)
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
