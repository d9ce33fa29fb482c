"""One call's requests: the first, its retries and its redirects.

Nothing here waits or sends. The two clients do that, each in its own way.
"""

from __future__ import annotations

import random
import sys
import time
from contextlib import suppress
from copy import copy
from typing import Any
from urllib.parse import unquote_plus

import httpx2

from .auth import Access
from .log import hide_in_log, masked_query
from .request import Draft
from .secrets import MASK
from .styles import escape, escape_cookie

MAX_REDIRECTS = 10
MAX_WAIT = 60
_IDEMPOTENT = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE", "TRACE", "QUERY")
_PASSING = (408, 429, 502, 503, 504)
_FOR_ANY_ORIGIN = (
    *("host", "accept", "accept-encoding", "user-agent", "connection", "range"),
    *("content-type", "content-length", "transfer-encoding"),
)
_SHOWN = {
    *_FOR_ANY_ORIGIN,
    *("accept-language", "if-match", "if-none-match", "if-modified-since"),
    *("idempotency-key", "x-request-id", "x-correlation-id", "traceparent"),
}


class Exchange:
    """Holds the request to send next."""

    def __init__(
        self, http: Any, method: str, draft: Draft, access: Access, timeout: Any
    ) -> None:
        self.access = access
        self.can_repeat = draft.payload.can_repeat
        self.remark = ""
        """Why a redirect was not followed."""
        self.options: dict[str, Any] = {"follow_redirects": False}
        """For the HTTP client's `send`."""
        self._attempts = self._redirects = 0
        self._is_abroad = False
        self.request: httpx2.Request = http.build_request(
            method,
            draft.url,
            headers=[(name, value.encode()) for name, value in draft.headers.items()],
            content=draft.payload.content,
            files=draft.payload.files,
            **({} if timeout is ... else {"timeout": timeout}),
        )
        if http.params:
            # The library would put its client's parameters in the place of the query.
            joint = "&" if "?" in draft.url else "?"
            url_class = type(self.request.url)
            self.request.url = url_class(f"{draft.url}{joint}{http.params}")
            access.adopt_query(http.params)
        cookies = [f"{k}={escape_cookie(v)}" for k, v in access.cookies.items()]
        if cookies or draft.cookies:
            _add_cookies(self.request, [*draft.cookies, *cookies])
        self._secret_names = [*access.query]
        """Of the query's parameters."""
        if "?" in draft.url:
            self._secret_names += access.add_arguments(draft.url.partition("?")[2])
        self._add_query_keys(self.request)
        self.first = self.request

    def wait_after_error(self, error: Any, retries: int) -> float | None:
        """The seconds until the next attempt, or None to give up."""
        # A program may bring a client of httpx, whose errors are other classes.
        library = sys.modules[type(self.request).__module__.partition(".")[0]]
        passing = (
            library.TimeoutException,
            library.NetworkError,
            library.RemoteProtocolError,
        )
        seconds = self._backoff(retries) if isinstance(error, passing) else None
        if seconds is None and isinstance(error, library.RequestError):
            error.request = self._without_secrets(self.request)
        return seconds

    def wait_after(
        self, response: httpx2.Response, retries: int, follows: bool
    ) -> float | None:
        """The seconds until `request` is to be sent, or None if this reply is final."""
        seconds = self._wait_after(response, retries, follows)
        if seconds is None:
            # Errors hold the reply, and they end up in logs, pickles and bug trackers.
            for reply in (response, *response.history):
                reply.request = self._without_secrets(reply.request)
            if response.next_request is not None:
                response.next_request = self._without_secrets(response.next_request)
        return seconds

    def _wait_after(
        self, response: httpx2.Response, retries: int, follows: bool
    ) -> float | None:
        if response.next_request is not None:
            status, request = response.status_code, response.next_request
            return 0 if follows and self._follow(status, request) else None
        if response.status_code not in _PASSING:
            return None
        backoff, asked = self._backoff(retries), _retry_after(response)
        if backoff is None or asked is None:
            return backoff
        return asked if asked <= MAX_WAIT else None

    def _backoff(self, retries: int) -> float | None:
        self._attempts += 1
        may_repeat = self.can_repeat and self.first.method in _IDEMPOTENT
        if not may_repeat or self._attempts > retries:
            return None
        return min(0.25 * 2.0 ** min(self._attempts, 10), 8) * random.uniform(0.5, 1)

    def _follow(self, status: int, request: httpx2.Request) -> bool:
        self._redirects += 1
        is_abroad = self._is_abroad or origin_of(request.url) != origin_of(
            self.first.url
        )
        if is_abroad:
            self._leave_credentials_behind(request)
        else:
            # The library drops this header, and fills it from what the server has set.
            _add_cookies(request, self.request.headers.get("cookie", "").split(";"))
            self._add_query_keys(request)
        self.remark = self._objection(status, request, is_abroad)
        if self.remark:
            return False
        if request.method != self.request.method:
            request.headers.pop("content-type", None)
        self.request, self._is_abroad = request, is_abroad
        return True

    def _objection(self, status: int, request: httpx2.Request, is_abroad: bool) -> str:
        before, url = self.request, request.url
        # Only these two say that the work is done, and that its result is elsewhere.
        is_done = status == 303 or (status, before.method) == (302, "POST")
        if self._redirects > MAX_REDIRECTS:
            return f"there were more than {MAX_REDIRECTS} redirects"
        if url.scheme not in ("https", before.url.scheme):
            return f"a redirect from {before.url.scheme} to {url.scheme} is refused"
        if request.method != before.method and not is_done:
            return f"following this redirect would turn the {before.method} into a GET"
        if request.method != "GET" and not self.can_repeat:
            return "it redirects, and the body cannot be sent again"
        if not is_abroad:
            return ""
        if self.access.shows_in(url.path):
            return "it redirects to another origin, with a credential in the path"
        if self.access.shows_in(url.host):
            return "it redirects to another origin, with a credential in its name"
        if request.method != "GET" and self._has_secret_body():
            return "it redirects to another origin, and the body holds a secret"
        return ""

    def _has_secret_body(self) -> bool:
        from .masking import Masker

        access, path = self.access, self.first.url.path
        masker = Masker(access.secrets, path, access.secret_names, guesses=False)
        content = self.first.read()
        masked = masker.body(content, self.first.headers.get("content-type", ""))
        if masked is None:
            return not masker.is_clean(content.decode("latin-1"))
        return bool(masked.pointers)

    def _leave_credentials_behind(self, request: httpx2.Request) -> None:
        self.access.also_hide(self.first.headers)
        for name in [each for each in request.headers if each not in _FOR_ANY_ORIGIN]:
            del request.headers[name]
        # A server may copy the query into its redirect, or the whole URL.
        pairs = request.url.query.decode().split("&")
        kept = [pair for pair in pairs if not self.access.shows_in(pair)]
        if kept != pairs:
            request.url = request.url.copy_with(query="&".join(kept).encode() or None)
        self.options["auth"] = None

    def _add_query_keys(self, request: httpx2.Request) -> None:
        if keys := self.access.query:
            pairs = filter(None, request.url.query.decode().split("&"))
            query = [p for p in pairs if unquote_plus(p.partition("=")[0]) not in keys]
            query += [f"{escape(key)}={escape(value)}" for key, value in keys.items()]
            request.url = request.url.copy_with(query="&".join(query).encode())
        if self._secret_names or self.access.path_secrets:
            hide_in_log(request.url, self._secret_names, self.access.path_secrets)

    def _without_secrets(self, request: httpx2.Request) -> httpx2.Request:
        """A copy to show. Hooks and transports keep the request that was sent."""
        real, headers = request.headers.raw, []
        for name, value in real:
            # Any other header may be a credential, under a name nobody could guess.
            is_shown = name.lower().decode("latin-1") in _SHOWN
            headers.append((name, value if is_shown else MASK.encode()))
        if headers == real and not self._secret_names:
            return request
        shown = copy(request)
        shown.headers = type(request.headers)(headers)
        if self._secret_names:
            shown.url = type(request.url)(masked_query(request.url, self._secret_names))
        return shown


def origin_of(url: httpx2.URL) -> tuple[str, str, int | None]:
    """What two URLs must share for one's credentials to be good for the other."""
    return url.scheme, url.host, url.port


def _add_cookies(request: httpx2.Request, cookies: list[str]) -> None:
    """These take the place of any that the request has under the same names."""
    own = [each.strip() for each in cookies if each.strip()]
    names = {each.partition("=")[0] for each in own}
    present = (each.strip() for each in request.headers.get("cookie", "").split(";"))
    others = [each for each in present if each and each.partition("=")[0] not in names]
    if own:
        request.headers["cookie"] = "; ".join([*others, *own])


def _retry_after(response: httpx2.Response) -> float | None:
    text = response.headers.get("retry-after", "").strip()
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return float(text)
    from email.utils import mktime_tz, parsedate_tz

    with suppress(ValueError, OverflowError):
        if moment := parsedate_tz(text):
            return max(mktime_tz(moment) - time.time(), 0)
    return None
