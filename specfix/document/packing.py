"""How much a compressed file may unpack to. A few kilobytes can hold a million empty objects."""

from specfix.document.limits import MAX_BYTES
from specfix.errors import SpecfixError

_MAX_MARKS = 300_000
_BYTES_PER_MARK = 60
_MARKS = (b",", b"\n", b"\r", b"{", b"[", b"- ")
"""Each value of JSON or YAML takes at least one of these."""


def max_unpacked(packed_size: int) -> int:
    """The number of bytes past which unpacking can stop."""
    return min(_BYTES_PER_MARK * _max_marks(packed_size), MAX_BYTES)


def refuse_inflated(content: bytes, packed_size: int, name: str) -> None:
    """Raises if unpacked content is out of all proportion to the size that it had."""
    max_marks = _max_marks(packed_size)
    if len(content) > max_unpacked(packed_size):
        limit = f"{max_unpacked(packed_size) // 2**20} MiB"
    elif len(content) > max_marks and sum(map(content.count, _MARKS)) > max_marks:
        limit = f"{max_marks:,} lines and values"
    else:
        return
    message = f"This unpacks to more than the limit of {limit} for its size."
    raise SpecfixError.at(name, message, "If it is the right file, unpack it and name the result.")


def _max_marks(packed_size: int) -> int:
    """This grows with the square, so that it binds only small files."""
    return _MAX_MARKS + packed_size**2 // 100_000
