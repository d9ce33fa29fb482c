"""The changes to a collection, over as many connections as it takes."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from importlib import import_module
from typing import Any

from ._requests import Connection, api_exception

# A connection that died in silence is given up after this long.
_SECONDS_PER_CONNECTION = 300
_SECONDS_BETWEEN_CONNECTIONS = 1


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
        with closing(connection.stream(path, {**query, **asked}, seconds)) as reply:
            for event in map(json.loads, _lines(reply)):
                data = event["object"]
                if event["type"] == "ERROR":
                    reason = f"{data.get('reason')}: {data.get('message')}"
                    raise api_exception()(status=data.get("code"), reason=reason)
                version = data["metadata"]["resourceVersion"]
                if event["type"] != "BOOKMARK":
                    yield event["type"], data
        time.sleep(max(0, started + _SECONDS_BETWEEN_CONNECTIONS - time.monotonic()))


def _lines(reply: Any) -> Iterator[bytes]:
    """The whole lines of a reply. A connection that breaks only ends them."""
    errors, pending = import_module("urllib3.exceptions"), b""
    with suppress(errors.ProtocolError, errors.ReadTimeoutError):
        for chunk in reply.stream(decode_content=True):
            *lines, pending = (pending + chunk).split(b"\n")
            yield from filter(None, lines)
