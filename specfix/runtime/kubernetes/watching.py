"""Watches Kubernetes objects for changes, and reconnects whenever a connection ends."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from importlib import import_module
from typing import Any

from .. import PACKAGE
from .connection import Connection, api_exception
from .results import Event

# A connection that died in silence is given up after this long.
_SECONDS_PER_CONNECTION = 300
_SHORTEST_PAUSE = 1
_LONGEST_PAUSE = 30
_RETRY_STATUSES = (429, 500, 502, 503, 504)


def changes(
    connection: Connection,
    path: str,
    selectors: Mapping[str, object],
    version: str,
    duration: float,
) -> Iterator[Event[Any]]:
    """Yield the events after a resource version, for `duration` seconds.

    Each event's object is a plain dict.
    """
    deadline = time.monotonic() + duration
    while True:
        started = time.monotonic()
        if started >= deadline:
            return

        seconds = math.ceil(min(deadline - started, _SECONDS_PER_CONNECTION))
        query = {
            **selectors,
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": version,
            "timeoutSeconds": str(seconds),
        }
        connect = partial(connection.stream, path, query, seconds)
        with closing(_connect_with_retries(connect, deadline)) as response:
            for line in _lines(response):
                event = _parse_event(line)
                version = event.object["metadata"]["resourceVersion"]
                # A bookmark reports no change. It only advances the version.
                if event.type != "BOOKMARK":
                    yield event

        # A server that ends each connection at once is not asked in a tight loop.
        time.sleep(max(0, started + _SHORTEST_PAUSE - time.monotonic()))


def _parse_event(line: bytes) -> Event[Any]:
    """Return a line's event. Raises the client's ApiException for an ERROR event."""
    event = json.loads(line)
    if event["type"] == "ERROR":
        status = event["object"]
        reason = f"{status.get('reason')}: {status.get('message')}"
        raise api_exception()(status=status.get("code"), reason=reason)
    return Event((event["type"], event["object"]))


def _connect_with_retries(connect: Callable[[], Any], deadline: float) -> Any:
    """Return `connect()`, retrying transient errors until the deadline."""
    network_error = import_module("urllib3.exceptions").HTTPError
    pause = _SHORTEST_PAUSE
    while True:
        try:
            return connect()
        except (network_error, api_exception()) as error:
            is_network_error = not hasattr(error, "status")
            is_transient = is_network_error or error.status in _RETRY_STATUSES
            if not is_transient or time.monotonic() + pause > deadline:
                raise
            # Importing logging at the top would slow the start of every program.
            logger = import_module("logging").getLogger(PACKAGE)
            logger.warning(
                "A watch cannot connect (%s). It tries again in %d s.",
                type(error).__name__,
                pause,
            )
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)


def _lines(response: Any) -> Iterator[bytes]:
    """Yield the complete lines of a response, and stop if the connection breaks."""
    errors = import_module("urllib3.exceptions")
    unfinished = b""
    with suppress(errors.ProtocolError, errors.ReadTimeoutError):
        for chunk in response.stream(decode_content=True):
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            for line in lines:
                if line:
                    yield line
