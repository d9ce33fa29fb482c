"""The one loop that repeats an HTTP request.

An "attempt" is one sending of the request. urllib3's `Retry` counts the attempts, picks the
statuses, reads `Retry-After` and computes the pauses. It is not mounted on the `requests` session,
because there it stops retrying once the headers have arrived, so a body that is cut off would not
be requested again.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from urllib3.exceptions import InvalidHeader, MaxRetryError
from urllib3.util import Retry

_ANY_METHOD = "*"
"""`Retry.is_retry` wants an HTTP method, but ignores it when `allowed_methods` is None."""


class TransferFailed(Exception):
    """An attempt got no complete reply, but a retry might. The argument says why."""


@dataclass(frozen=True)
class Reply:
    """A server's reply, with its body already read."""

    status: int
    headers: Mapping[str, str]
    content: bytes

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait, or None if it gives no valid time."""
        try:
            return Retry().parse_retry_after(self.headers.get("Retry-After", ""))
        except (InvalidHeader, ValueError):
            return None


AnyReply = TypeVar("AnyReply", bound=Reply)


@dataclass(frozen=True)
class RetryPolicy:
    """When a request is repeated, and after what pause. For example:

        policy = RetryPolicy(attempts=3, statuses=(429,), first_pause=1, max_pause=10)
        reply = policy.run(send_once)

    `send_once` sends the request, reads the body and returns a `Reply`.
    """

    attempts: int
    statuses: tuple[int, ...]
    """The HTTP statuses after which the request is sent again."""
    first_pause: float
    """The seconds before the second attempt, unless the server names a time. Later ones double."""
    max_pause: float
    """A longer `Retry-After` is shortened to this many seconds."""
    gives_up_on_long_pause: bool = False
    """Whether a longer `Retry-After` ends the attempts instead."""

    def run(self, attempt: Callable[[], AnyReply]) -> AnyReply:
        """Call `attempt` until its reply has none of the statuses, or the attempts run out.

        An attempt that raises TransferFailed is repeated too, and any other exception passes
        through. The outcome is that of the last attempt: its reply, or its TransferFailed.
        """
        retry = Retry(
            total=self.attempts - 1,
            allowed_methods=None,
            status_forcelist=self.statuses,
            backoff_factor=self.first_pause,
        )
        while True:
            try:
                reply = attempt()
            except TransferFailed as failure:
                try:
                    retry = retry.increment(error=failure)
                except MaxRetryError:
                    raise failure from None
                self._pause(retry, retry_after=None)
                continue

            if not retry.is_retry(_ANY_METHOD, reply.status) or self.wait_is_too_long(reply):
                return reply
            try:
                retry = retry.increment()
            except MaxRetryError:
                return reply
            self._pause(retry, reply.retry_after)

    def wait_is_too_long(self, reply: Reply) -> bool:
        """Whether a reply asks for so long a wait that this policy gives up."""
        return self.gives_up_on_long_pause and (reply.retry_after or 0) > self.max_pause

    def _pause(self, retry: Retry, retry_after: float | None) -> None:
        """Sleep for the time that the server asked for, or else for the next back-off time."""
        seconds = retry_after
        if seconds is None:
            # Left to itself, Retry makes the second attempt at once.
            seconds = max(retry.get_backoff_time(), self.first_pause)
        time.sleep(min(seconds, self.max_pause))
