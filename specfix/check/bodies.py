"""The body of a recorded request or reply, unpacked and parsed.

`Unpacking` is the budget for the size of all bodies. Its `spend` raises once that is used up.
"""

import json
import re
import zlib
from typing import NamedTuple

from specfix.check.effort import Unpacking
from specfix.check.masks import MASK
from specfix.check.samples import Content
from specfix.document import Json
from specfix.spec.media import essence, is_json

_MEDIA_TYPE = re.compile(r"[a-z0-9.+_-]{1,60}/[a-z0-9.+_-]{1,100}")
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_RAW_DEFLATE = -zlib.MAX_WBITS
_PIECE_BYTES = 512


class Message(NamedTuple):
    """The body of a request or a reply."""

    media_type: str
    content: Content
    """Such as "json" or "empty". "other" is not JSON, and "unknown" could not be read."""
    data: Json = None
    has_mask: bool = False
    """Whether its text has the word that masks a secret."""


def read_body(
    headers: dict[str, str], content: str | bytes | None, unpacking: Unpacking
) -> Message:
    """Parse a body. Header names are in lower case. `content` is None if it is not recorded."""
    media_type = essence(headers.get("content-type", ""))
    if not _MEDIA_TYPE.fullmatch(media_type):
        media_type = ""
    if content is None:
        return Message(media_type, "unknown")
    unpacking.spend(len(content))
    if not content.strip():
        return Message(media_type, "empty")
    if media_type and not is_json(media_type):
        return Message(media_type, "other")
    if isinstance(content, str):
        return _parse(content.removeprefix("\ufeff"), media_type, unpacking)

    message = _parse(_text_of(content), media_type, unpacking)
    if message.content in ("json", "unknown"):
        return message
    # The bytes are not JSON, so they may be compressed. The header cannot decide that, since some
    # tools unpack a body and keep its `Content-Encoding`.
    unpacked = _unpack(content, _GZIP_OR_ZLIB, unpacking)
    unpacked = unpacked or _unpack(content, _RAW_DEFLATE, unpacking)
    if unpacked:
        message = _parse(_text_of(unpacked), media_type, unpacking)
    is_compressed = headers.get("content-encoding", "identity").lower() != "identity"
    if is_compressed and message.content != "json":
        # It may be compressed in a way that specfix cannot read, such as Brotli.
        return Message(media_type, "unknown")
    return message


def _text_of(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), "replace")


def _parse(text: str, media_type: str, unpacking: Unpacking) -> Message:
    has_mask = MASK in text
    if text.lstrip().startswith(("[", "{")):
        # A parsed value takes 30 times the memory of its text, so the values are counted first.
        unpacking.spend(0, values=text.count(",") + text.count("[") + text.count("{"))
    try:
        return Message(media_type, "json", json.loads(text), has_mask)
    except RecursionError:
        return Message(media_type, "unknown")
    except ValueError:
        return Message(media_type, "malformed" if media_type else "other", has_mask=has_mask)


def _unpack(content: bytes, window_bits: int, unpacking: Unpacking) -> bytes:
    """Decompress a body. Returns b"" if it is not in this format, and raises if it is too large."""
    inflater = zlib.decompressobj(window_bits)
    pieces = []
    # Output is counted piece by piece, so a stream that is corrupt at its end still costs budget.
    for start in range(0, len(content), _PIECE_BYTES):
        try:
            piece = inflater.decompress(content[start : start + _PIECE_BYTES])
        except zlib.error:
            return b""
        unpacking.spend(len(piece))
        pieces.append(piece)
        if inflater.eof:
            break
    return b"".join(pieces)
