"""A Kubernetes API server that is asked by its URL."""

from typing import Any

import requests
import urllib3

from specfix.document import Json
from specfix.document.limits import MAX_BYTES
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.kubernetes.asking import CONNECTION_BROKE, Answer, Pace
from specfix.sources.access import Access
from specfix.sources.download import describe_failure, timeout_seconds
from specfix.sources.retrying import Reply, RetryPolicy
from specfix.sources.session import credentials, open_session

_RETRIES = RetryPolicy(attempts=3, statuses=(429,), first_pause=1, max_pause=10)
_MAX_FAILURES_IN_A_ROW = 3


class ApiServer:
    """Implements `asking.Server` over HTTP, and sends at most `rate` requests a second."""

    def __init__(self, url: str, access: Access, rate: float) -> None:
        self._url = url.rstrip("/")
        self._session = open_session(access)
        self._options: dict[str, Any] = {
            "verify": str(access.ca) if access.ca else True,
            **credentials(access, url),
        }
        self._pace = Pace(rate)
        self._failures_in_a_row = 0

    def get(self, path: str) -> Answer:
        """Send a GET."""
        return self._ask("GET", path, None)

    def dry_run(self, path: str, body: Json) -> Answer:
        """Send a POST that the server is told not to store."""
        return self._ask("POST", f"{path}?dryRun=All", body)

    def _ask(self, method: str, path: str, body: Json) -> Answer:
        try:
            reply = _RETRIES.run(lambda: self._send_once(method, path, body))
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            # An odd manifest can make a healthy server close one connection. That is no cause to
            # send it again, nor to end the run.
            self._failures_in_a_row += 1
            if self._failures_in_a_row < _MAX_FAILURES_IN_A_ROW:
                return Answer(CONNECTION_BROKE, None)
            message = f"The connection keeps failing ({describe_failure(error)})."
            next_step = "Check the server and --ca."
            raise SpecfixError.at(without_secrets(self._url), message, next_step) from None

        if reply.status in _RETRIES.statuses:
            # The server is still busy, so the next request waits as well.
            self._pace.postpone(min(reply.retry_after or _RETRIES.first_pause, _RETRIES.max_pause))
        return Answer.parse(reply.status, reply.content)

    def _send_once(self, method: str, path: str, body: Json) -> Reply:
        self._pace.wait()
        with self._session.request(
            method,
            self._url + path,
            json=body,
            stream=True,
            allow_redirects=False,
            timeout=timeout_seconds(),
            **self._options,
        ) as response:
            content = response.raw.read(MAX_BYTES, decode_content=True)
        self._failures_in_a_row = 0
        return Reply(response.status_code, response.headers, content)
