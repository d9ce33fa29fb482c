"""Limits against decompression bombs. A few compressed kilobytes can hold a million objects."""

from specfix.document.limits import MAX_BYTES
from specfix.errors import SpecfixError

_MIN_ALLOWED_VALUES = 300_000
_SQUARED_BYTES_PER_VALUE = 100_000
"""The square of the packed size, divided by this, is the number of further values allowed."""
_BYTES_PER_VALUE = 60
"""The limit on unpacked bytes is this many times the limit on values."""
_VALUE_SEPARATORS = (b",", b"\n", b"\r", b"{", b"[", b"- ")
"""Each JSON or YAML value needs one of these, so counting them bounds the number of values."""


def max_unpacked(packed_size: int) -> int:
    """The number of bytes past which unpacking can stop."""
    return min(_BYTES_PER_VALUE * _max_values(packed_size), MAX_BYTES)


def refuse_inflated(content: bytes, packed_size: int, name: str) -> None:
    """Raises if unpacked content is implausibly large for its packed size."""
    max_bytes = max_unpacked(packed_size)
    if len(content) > max_bytes:
        raise _over_limit(name, f"{max_bytes // 2**20} MiB")

    max_values = _max_values(packed_size)
    # Content with fewer bytes than that cannot have too many values, and is spared the count.
    if len(content) > max_values:
        values = sum(content.count(separator) for separator in _VALUE_SEPARATORS)
        if values > max_values:
            raise _over_limit(name, f"{max_values:,} lines and values")


def _max_values(packed_size: int) -> int:
    """The most values allowed. It grows quadratically, so that it restricts only small files.

    A packed file of 100 kB may hold 400,000 values, and one of 1 MB about ten million.
    """
    return _MIN_ALLOWED_VALUES + packed_size**2 // _SQUARED_BYTES_PER_VALUE


def _over_limit(name: str, limit: str) -> SpecfixError:
    message = f"This unpacks to more than the limit of {limit} for its size."
    return SpecfixError.at(name, message, "If it is the right file, unpack it and name the result.")
