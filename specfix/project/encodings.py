"""Compressed HTTP bodies. urllib3 unpacks them too, but does not notice one that is cut short."""

import zlib

from specfix.document.limits import MAX_BYTES

ACCEPTED = "gzip, deflate"
CHECKSUMMED = ("gzip", "x-gzip", "deflate")


class CutShort(Exception):
    pass


def decompress(content: bytes, encoding: str) -> bytes:
    """Stops just past the size limit. Raises CutShort, or zlib.error for a garbled body."""
    if encoding == "deflate":
        # Some servers leave out the zlib header that the standard asks for.
        has_header = (
            content[:1] and content[0] & 0x0F == 8 and int.from_bytes(content[:2]) % 31 == 0
        )
        return _stream(content, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS, MAX_BYTES)[0]
    whole = bytearray()
    while content and len(whole) <= MAX_BYTES:
        member, content = _stream(content, 16 + zlib.MAX_WBITS, MAX_BYTES - len(whole))
        whole += member
        if not content.startswith(b"\x1f"):
            # Only another gzip member counts. Browsers ignore other trailing bytes too.
            break
    return bytes(whole)


def _stream(content: bytes, window: int, limit: int) -> tuple[bytes, bytes]:
    """One compressed stream's content, and what follows it."""
    unpacker = zlib.decompressobj(window)
    unpacked = unpacker.decompress(content, limit + 1)
    if not unpacker.eof and len(unpacked) <= limit:
        raise CutShort
    return unpacked, unpacker.unused_data
