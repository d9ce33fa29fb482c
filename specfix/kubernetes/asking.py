"""What is common to the two ways of asking a Kubernetes API server: by URL and through kubectl."""

import json
import time
from typing import NamedTuple, Protocol

from specfix.document import Json

CONNECTION_BROKE = 0
"""The status of an answer that never came."""


class Answer(NamedTuple):
    """A server's status, and its parsed body."""

    status: int
    data: Json

    @staticmethod
    def parse(status: int, content: bytes) -> "Answer":
        """Return the answer with this body. Its `data` is None if that is not JSON."""
        try:
            return Answer(status, json.loads(content))
        except ValueError:
            return Answer(status, None)


class Server(Protocol):
    """An API server, to which only reads and dry runs can be sent."""

    def get(self, path: str) -> Answer:
        """Send a GET."""

    def dry_run(self, path: str, body: Json) -> Answer:
        """Send a POST that the server is told not to store."""


class Pace:
    """A rate limiter, which allows `rate` requests a second."""

    def __init__(self, rate: float) -> None:
        self._interval = 1 / rate
        self._next_turn = 0.0

    def wait(self) -> None:
        """Sleep until the next request may go."""
        time.sleep(max(0.0, self._next_turn - time.monotonic()))
        self._next_turn = time.monotonic() + self._interval

    def postpone(self, seconds: float) -> None:
        """Have the next request wait this much longer."""
        self._next_turn += seconds
