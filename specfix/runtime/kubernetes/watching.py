"""The changes to a collection, over as many connections as it takes."""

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
from .requests import Connection, api_exception

# A connection that died in silence is given up after this long.
_SECONDS_PER_CONNECTION = 300
_SHORTEST_PAUSE, _LONGEST_PAUSE = 1, 30
_WORTH_ANOTHER_TRY = (429, 500, 502, 503, 504)


def changes(
    connection: Connection,
    path: str,
    query: Mapping[str, object],
    version: str,
    duration: float,
) -> Iterator[tuple[str, Any]]:
    """Each event's type and raw object, from a resource version on, for a while."""
    deadline = time.monotonic() + duration
    while (left := deadline - (started := time.monotonic())) > 0:
        seconds = math.ceil(min(left, _SECONDS_PER_CONNECTION))
        asked = {"watch": "true", "allowWatchBookmarks": "true"}
        asked |= {"resourceVersion": version, "timeoutSeconds": str(seconds)}
        connect = partial(connection.stream, path, {**query, **asked}, seconds)
        with closing(_patiently(connect, deadline)) as reply:
            for event in map(json.loads, _lines(reply)):
                data = event["object"]
                if event["type"] == "ERROR":
                    reason = f"{data.get('reason')}: {data.get('message')}"
                    raise api_exception()(status=data.get("code"), reason=reason)
                version = data["metadata"]["resourceVersion"]
                if event["type"] != "BOOKMARK":
                    yield event["type"], data
        time.sleep(max(0, started + _SHORTEST_PAUSE - time.monotonic()))


def _patiently(connect: Callable[[], Any], deadline: float) -> Any:
    """Waits for a server that restarts. Raises if it is not back by the deadline."""
    pause, unreachable = _SHORTEST_PAUSE, import_module("urllib3.exceptions").HTTPError
    while True:
        try:
            return connect()
        except (unreachable, api_exception()) as error:
            is_passing = getattr(error, "status", 503) in _WORTH_ANOTHER_TRY
            if not is_passing or time.monotonic() + pause > deadline:
                raise
            import_module("logging").getLogger(PACKAGE).warning(
                "A watch cannot connect (%s). It tries again in %d s.",
                type(error).__name__,
                pause,
            )
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)


def _lines(reply: Any) -> Iterator[bytes]:
    """The whole lines of a reply. A connection that breaks only ends them."""
    errors, pending = import_module("urllib3.exceptions"), b""
    with suppress(errors.ProtocolError, errors.ReadTimeoutError):
        for chunk in reply.stream(decode_content=True):
            *lines, pending = (pending + chunk).split(b"\n")
            yield from filter(None, lines)
