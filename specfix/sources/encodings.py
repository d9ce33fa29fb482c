"""Compressed HTTP bodies. urllib3 unpacks them too, but does not notice one that is cut short."""

import gzip
import io
import zlib

import urllib3

ACCEPTED = "gzip, deflate"
CHECKSUMMED = ("gzip", "x-gzip", "deflate")
FAULTS = (EOFError, zlib.error, gzip.BadGzipFile)
"""What `decompress` raises for a body that is cut or garbled."""


def decompress(content: bytes, encoding: str, limit: int) -> bytes:
    """Stops just past the size limit."""
    if encoding not in CHECKSUMMED:
        # We ask for no other encoding. If one comes anyway, urllib3 may know it.
        headers = {"Content-Encoding": encoding}
        body = urllib3.HTTPResponse(io.BytesIO(content), headers, preload_content=False)
        return body.read(limit + 1)
    if encoding != "deflate":
        with gzip.open(io.BytesIO(content)) as file:
            return file.read(limit + 1)
    # Some servers leave out the zlib header that the standard asks for.
    has_header = content[:1] and content[0] & 0x0F == 8 and int.from_bytes(content[:2]) % 31 == 0
    unpacker = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    unpacked = unpacker.decompress(content, limit + 1)
    if not unpacker.eof and len(unpacked) <= limit:
        raise EOFError
    return unpacked
