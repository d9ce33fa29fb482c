"""One call's requests: the first, its retries and its redirects.

Nothing here waits or sends. The two clients do that, each in its own way. "The library"
is httpx2 or httpx, and `http` is its client. A URL's origin is its scheme, host and
port.
"""

from __future__ import annotations

import sys
from types import EllipsisType
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote_plus

import httpx2

from . import redirects, retries
from .auth import Auth
from .known_secrets import KnownSecrets
from .redaction import hide_in_log, library_of, redacted_request
from .request import Draft
from .styles import escape_all, escape_cookie


class Options(NamedTuple):
    """The settings of a client that `with_options` can change."""

    headers: dict[str, str]
    timeout: float | httpx2.Timeout | EllipsisType | None
    """An ellipsis stands for the time-out of the HTTP client."""
    retries: int
    follow_redirects: bool
    strict: bool


class Exchange:
    """Holds the request to send next, and decides what follows each attempt."""

    def __init__(
        self,
        http: Any,
        draft: Draft,
        auth: Auth,
        secrets: KnownSecrets,
        options: Options,
    ) -> None:
        self.secrets = secrets
        self.request = _build_request(http, draft, options.timeout)
        self.first_request = self.request
        self.send_options: dict[str, Any] = {"follow_redirects": False}
        """Arguments for the HTTP client's `send`."""
        self.refusal: str | None = None
        """Why a redirect was refused, if one was."""
        self._options = options
        self._can_repeat_body = draft.payload.can_repeat
        self._failures = 0
        self._redirects = 0
        self._has_left_origin = False

        # The secrets among the HTTP client's own parameters are treated as API keys.
        self._query_keys = dict(auth.query)
        if http.params:
            for name, value in http.params.items():
                if secrets.add_parameter(name, value):
                    self._query_keys.setdefault(name, value)

        # These names are masked wherever the URL is shown.
        self._secret_parameters = list(self._query_keys)
        if "?" in draft.url:
            for name, value in parse_qsl(draft.url.partition("?")[2]):
                if secrets.add_parameter(name, value):
                    self._secret_parameters.append(name)

        cookies = draft.cookies.copy()
        for name, value in auth.cookies.items():
            cookies.append(f"{name}={escape_cookie(value)}")
        self._add_credentials(self.request, cookies)

    def wait_after_error(self, error: Any) -> float | None:
        """Return the seconds to wait before a retry, or None to give up.

        On giving up, it masks the secrets in the request that the error holds.
        """
        library = sys.modules[library_of(self.request)]
        if retries.is_transient(error, library) and self._may_retry():
            return retries.backoff(self._failures)

        if isinstance(error, library.RequestError):
            error.request = self._redacted(self.request)
        return None

    def wait_after_reply(self, response: httpx2.Response) -> float | None:
        """Return the seconds to wait before the next request, or None if done.

        A redirect replaces `request`. In a final reply, it masks the secrets of the
        requests that the reply holds.
        """
        # The library sets `next_request` if the reply is a redirect.
        if response.next_request is not None:
            if self._follow(response.status_code, response.next_request):
                return 0
        elif response.status_code in retries.TRANSIENT_STATUSES and self._may_retry():
            seconds = retries.retry_after(response)
            if seconds is None:
                return retries.backoff(self._failures)
            if seconds <= retries.MAX_RETRY_AFTER:
                return seconds
            # A server that asks for a longer wait gets no retry.

        # Errors hold the reply, and they end up in logs, pickles and bug trackers.
        for reply in (response, *response.history):
            reply.request = self._redacted(reply.request)
        if response.next_request is not None:
            response.next_request = self._redacted(response.next_request)
        return None

    def _may_retry(self) -> bool:
        """Count a failure, and return whether another attempt may follow it."""
        self._failures += 1
        if self.first_request.method not in retries.IDEMPOTENT_METHODS:
            return False
        return self._can_repeat_body and self._failures <= self._options.retries

    def _follow(self, status: int, redirected: httpx2.Request) -> bool:
        """Make a redirect the next request if it is safe, and return whether it is."""
        if not self._options.follow_redirects:
            return False
        self._redirects += 1

        # After a redirect to another origin, credentials are never sent again, not even
        # to the first origin: the other server chose that URL.
        if not redirects.same_origin(redirected.url, self.first_request.url):
            self._has_left_origin = True
        if self._has_left_origin:
            self.secrets.add_headers(self.first_request.headers)
            redirects.remove_credentials(redirected, self.secrets)
            # This turns off any authentication that the HTTP client itself would add.
            self.send_options["auth"] = None
        else:
            # The library drops the cookies, and sends only those that the server set.
            self._add_credentials(redirected, _cookies_of(self.request))

        self.refusal = self._reason_to_refuse(status, redirected)
        if self.refusal:
            return False

        if redirected.method != self.request.method:
            # The request has become a GET, which has no body.
            redirected.headers.pop("content-type", None)
        self.request = redirected
        return True

    def _reason_to_refuse(self, status: int, redirected: httpx2.Request) -> str | None:
        if self._redirects > redirects.MAX_REDIRECTS:
            return f"there were more than {redirects.MAX_REDIRECTS} redirects"

        reason = redirects.reason_to_refuse(
            status, self.request, redirected, self._can_repeat_body
        )
        if reason:
            return reason
        if self._has_left_origin:
            original = self.first_request
            return redirects.remaining_leak(original, redirected, self.secrets)
        return None

    def _add_credentials(self, request: httpx2.Request, cookies: list[str]) -> None:
        """Add the cookies and the API keys of the query, which a redirect loses."""
        if cookies:
            _set_cookies(request, cookies)
        if self._query_keys:
            _set_parameters(request, self._query_keys)
        if self._secret_parameters or self.secrets.in_path:
            hide_in_log(request.url, self._secret_parameters, self.secrets.in_path)

    def _redacted(self, request: httpx2.Request) -> httpx2.Request:
        return redacted_request(request, self._secret_parameters)


def _build_request(http: Any, draft: Draft, timeout: Any) -> httpx2.Request:
    payload = draft.payload
    headers = {name: value.encode() for name, value in draft.headers.items()}
    if payload.parts:
        # The library reads the boundary only from `multipart/form-data`. The real media
        # type is put back below.
        parameters = headers["content-type"].partition(b";")[2]
        headers["content-type"] = b"multipart/form-data;" + parameters

    arguments = {"headers": headers, "content": payload.content, "files": payload.parts}
    if timeout is not ...:
        arguments["timeout"] = timeout
    request: httpx2.Request = http.build_request(draft.method, draft.url, **arguments)

    if payload.parts:
        request.headers["content-type"] = draft.headers["content-type"]
    if http.params:
        # The library has replaced the query by `http.params`, but both are needed.
        separator = "&" if "?" in draft.url else "?"
        request.url = type(request.url)(f"{draft.url}{separator}{http.params}")
    return request


def _cookies_of(request: httpx2.Request) -> list[str]:
    """A request's cookies, each as `name=value`."""
    cookies = []
    for cookie in request.headers.get("cookie", "").split(";"):
        if cookie.strip():
            cookies.append(cookie.strip())
    return cookies


def _set_cookies(request: httpx2.Request, cookies: list[str]) -> None:
    """Add cookies to a request, in the place of any that have the same names."""
    names = {cookie.partition("=")[0] for cookie in cookies}
    kept = []
    for cookie in _cookies_of(request):
        if cookie.partition("=")[0] not in names:
            kept.append(cookie)
    request.headers["cookie"] = "; ".join(kept + cookies)


def _set_parameters(request: httpx2.Request, parameters: dict[str, str]) -> None:
    """Add parameters to a request's query, in the place of any with the same names.

    The library's own method would escape the rest of the query in another way.
    """
    pairs = []
    for pair in request.url.query.decode().split("&"):
        name = unquote_plus(pair.partition("=")[0])
        if pair and name not in parameters:
            pairs.append(pair)
    for name, value in parameters.items():
        pairs.append(f"{escape_all(name)}={escape_all(value)}")
    request.url = request.url.copy_with(query="&".join(pairs).encode())
