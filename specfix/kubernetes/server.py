"""A Kubernetes API server, to which only reads and dry runs can be sent."""

import json
import time

import requests
import urllib3

from specfix.document import Json
from specfix.document.limits import MAX_BYTES
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.sources.access import Access
from specfix.sources.download import describe_failure, retry_after, timeout_seconds
from specfix.sources.session import credentials, open_session

_ATTEMPTS = 3
_MAX_WAIT = 10
_MAX_FAILURES_IN_A_ROW = 3


class Pace:
    """Keeps requests to a number a second."""

    def __init__(self, rate: float) -> None:
        self._interval = 1 / rate
        self.next_turn = 0.0

    def wait(self) -> None:
        """Sleep until the next request may go."""
        time.sleep(max(0.0, self.next_turn - time.monotonic()))
        self.next_turn = time.monotonic() + self._interval


class ApiServer:
    """One API server, asked at a limited rate."""

    def __init__(self, url: str, access: Access, rate: float) -> None:
        self._url = url.rstrip("/")
        self._session = open_session(access)
        self._options: Json = {
            "verify": str(access.ca) if access.ca else True,
            **credentials(access, url),
        }
        self._pace = Pace(rate)
        self._failures = 0

    def get(self, path: str) -> tuple[int, Json]:
        """The status and the parsed body of a GET."""
        return self._send("GET", path, None)

    def dry_run(self, path: str, body: Json) -> tuple[int, Json]:
        """The status and the parsed body of a POST that the server is told not to store."""
        return self._send("POST", f"{path}?dryRun=All", body)

    def _send(self, method: str, path: str, body: Json) -> tuple[int, Json]:
        for _ in range(_ATTEMPTS):
            self._pace.wait()
            try:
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
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                return self._failed(error)
            self._failures = 0
            if response.status_code != 429:
                break
            self._pace.next_turn += min(retry_after(response) or 1, _MAX_WAIT)
        try:
            return response.status_code, json.loads(content)
        except ValueError:
            return response.status_code, None

    def _failed(self, error: Exception) -> tuple[int, Json]:
        # An odd manifest can make a healthy server close one connection.
        self._failures += 1
        if self._failures < _MAX_FAILURES_IN_A_ROW:
            return 0, None
        message = f"The connection keeps failing ({describe_failure(error)})."
        raise SpecfixError.at(without_secrets(self._url), message, "Check the server and --ca.")
