"""Which failed requests are sent again, and how long to wait before that."""

from __future__ import annotations

import random
import time
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx2

IDEMPOTENT_METHODS = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE", "TRACE", "QUERY")
TRANSIENT_STATUSES = (408, 429, 502, 503, 504)
MAX_RETRY_AFTER = 60
_FIRST_BACKOFF = 0.5
_MAX_DOUBLINGS = 4


def is_transient(error: Exception, library: Any) -> bool:
    """Whether a retry might avoid an error. `library` is httpx2 or httpx."""
    transient_errors = (
        library.TimeoutException,
        library.NetworkError,
        library.RemoteProtocolError,
    )
    return isinstance(error, transient_errors)


def backoff(failures: int) -> float:
    """The seconds to wait after so many failures: up to 0.5, 1, 2, 4 and then 8."""
    doublings = min(failures - 1, _MAX_DOUBLINGS)
    longest = _FIRST_BACKOFF * 2.0**doublings
    # Clients that failed at the same moment should not all come back at once.
    return random.uniform(longest / 2, longest)


def retry_after(response: httpx2.Response) -> float | None:
    """The seconds that the header `Retry-After` asks for, as a number or as a date."""
    text = response.headers.get("retry-after", "").strip()
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return float(text)

    try:
        moment = parsedate_tz(text)
        if moment is None:
            return None
        return max(mktime_tz(moment) - time.time(), 0)
    except (ValueError, OverflowError):
        return None
