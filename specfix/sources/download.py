"""Downloads of specs: bounded in time, size and retries, and with no secret in any message.

An "attempt" is one request, with its redirects. A "copy" is one body that was received, perhaps
after several attempts. An "origin" is a server, as the scheme, host and port of a URL name it.
"""

import json
import os
import re
import ssl
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import requests
import urllib3

from specfix.document import Document, parse
from specfix.document.limits import MAX_BYTES
from specfix.document.text import GZIP_MAGIC
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.files import decompress_within_limit, too_large
from specfix.sources import body
from specfix.sources.context import Context
from specfix.sources.retrying import Reply, RetryPolicy, TransferFailed
from specfix.sources.session import credentials, open_session
from specfix.sources.urls import origin_of

_RETRIES = RetryPolicy(
    attempts=4,
    statuses=(408, 429, 500, 502, 503, 504),
    first_pause=0.25,
    max_pause=60,
    gives_up_on_long_pause=True,
)
_SUCCESS_STATUSES = (200, 203)
_NOT_MODIFIED = 304
_MAX_COPIES = 4
_MAX_REDIRECTS = 10
_MIN_BYTES_A_SECOND = 1024
_DEFAULT_TIMEOUT_SECONDS = 15
_MIN_TIMEOUT_SECONDS = 0.1
_SECONDS_BETWEEN_REPORTS = 0.05
_TIMEOUT_FACTOR = 40
"""One attempt may take this many times `timeout_seconds()`."""

_IF_CUT_OFF = "Try again. Or download it yourself, check its end, and name the file as the source."
_IF_UNREACHABLE = "Check the address and the network, then try again."
_NEXT_STEP_BY_STATUS = {
    304: "Check the server, or a cache in front of it: no copy is pinned that it could mean.",
    401: "Name a variable that holds a valid token, with `token-env` or --token-env.",
    403: "Check that the token may read this address.",
    404: "Check the address.",
}


class Download(NamedTuple):
    """The body of a reply, and what the reply said about it."""

    content: bytes
    etag: str
    url: str
    """Where it was, after redirects."""
    is_surely_whole: bool
    """False if neither a length, chunks, a checksum nor JSON's syntax marked the body's end."""

    def parsed(self, name: str, earlier: Document | None = None) -> Document:
        """The body as a document. Raises if it looks truncated.

        One sign of that is a body which is only the start of `earlier`, the pinned copy.
        """
        document = parse(decompress_within_limit(self.content, name), name)
        if self.is_surely_whole:
            return document

        if document.syntax == "yaml" and not document.text.endswith("\n"):
            raise _maybe_cut_off(name, "ends in the middle of a line")
        if earlier and earlier.text.startswith(document.text):
            missing_text = earlier.text.removeprefix(document.text)
            if missing_text.strip():
                raise _maybe_cut_off(name, "is only the start of the pinned copy")
        return document


class Unavailable(SpecfixError):
    """The server kept answering 503, as Kubernetes does for an API group that is down."""


def download(url: str, context: Context, etag: str = "") -> Download | None:
    """The content at `url`, or None if it still has that ETag.

    Truncated YAML may still parse. So if nothing marks the end of a body, it is downloaded until
    two copies agree.
    """
    earlier_copies: list[bytes] = []
    for _ in range(_MAX_COPIES):
        copy = _download_one_copy(url, context, etag)
        if copy is None:
            return None
        if copy.is_surely_whole or _is_confirmed(copy.content, earlier_copies):
            return copy
        earlier_copies.append(copy.content)
    raise _maybe_cut_off(without_secrets(url), f"{_MAX_COPIES} copies differ")


def timeout_seconds() -> float:
    """The seconds for which a server may be silent."""
    try:
        seconds = float(os.environ.get("SPECFIX_TIMEOUT") or _DEFAULT_TIMEOUT_SECONDS)
    except ValueError:
        message = "This is not a number of seconds."
        raise SpecfixError.at("SPECFIX_TIMEOUT", message, "Set it to one, such as 60.") from None
    return max(seconds, _MIN_TIMEOUT_SECONDS)


def describe_failure(error: BaseException) -> str:
    """Name the root cause alone. The libraries' own messages repeat the URL, secrets and all."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, ssl.SSLCertVerificationError):
        return str(error.verify_message).rstrip(".")
    return str(getattr(error, "strerror", None) or type(error).__name__)


def _is_confirmed(content: bytes, earlier_copies: list[bytes]) -> bool:
    """Whether the same content came before, and no copy went on past its end."""
    for copy in earlier_copies:
        if copy.startswith(content) and len(copy) > len(content):
            return False
    return content in earlier_copies


def _maybe_cut_off(name: str, sign: str) -> SpecfixError:
    message = f"The download may be cut off: it came with no length, and {sign}."
    return SpecfixError.at(name, message, _IF_CUT_OFF)


def _download_one_copy(url: str, context: Context, etag: str) -> Download | None:
    name = without_secrets(url)
    try:
        reply = _RETRIES.run(lambda: _Attempt(url, context, etag).run())
    except TransferFailed as failure:
        message = f"{failure}, in {_RETRIES.attempts} attempts."
        raise SpecfixError.at(name, message, _IF_UNREACHABLE) from None

    if reply.status == _NOT_MODIFIED and etag:
        return None
    if reply.status not in _SUCCESS_STATUSES:
        raise _status_error(reply, name)
    return Download(reply.content, reply.headers.get("ETag", ""), reply.url, reply.is_surely_whole)


def _status_error(reply: Reply, name: str) -> SpecfixError:
    answer = f"The server answers {reply.status}"
    if reply.status not in _RETRIES.statuses:
        next_step = _NEXT_STEP_BY_STATUS.get(reply.status, "Check the address and the server.")
        return SpecfixError.at(name, f"{answer}.", next_step)

    if _RETRIES.wait_is_too_long(reply):
        message = f"{answer}, and asks for a wait of {reply.retry_after:.0f} s."
        return SpecfixError.at(name, message, "Try again later.")

    message = f"{answer}, in {_RETRIES.attempts} attempts."
    if reply.status == 503:
        return Unavailable.at(name, message, _IF_UNREACHABLE)
    return SpecfixError.at(name, message, _IF_UNREACHABLE)


@dataclass(frozen=True)
class _FinalReply(Reply):
    """The reply at the end of the redirects. Its body is read only if it is a success."""

    url: str
    is_surely_whole: bool = False


class _Attempt:
    """One attempt at a download.

    It runs in a thread that can be abandoned, because a socket's time-out never fires while a
    server keeps sending a few bytes.
    """

    def __init__(self, url: str, context: Context, etag: str) -> None:
        self._url = url
        self._name = without_secrets(url)
        self._access = context.access
        self._on_progress = context.on_progress
        self._etag = etag

        # The thread sets these, and `run` watches them.
        self._received_bytes = 0
        self._declared_bytes: int | None = None
        self._outcome: _FinalReply | BaseException
        # `run` sets this, to end the thread.
        self._is_abandoned = False

    def run(self) -> _FinalReply:
        """Make the attempt. Raises TransferFailed if another one may do better."""
        timeout = timeout_seconds()
        thread = threading.Thread(target=self._store_outcome, daemon=True)
        thread.start()
        self._wait_for(thread, timeout)

        if isinstance(self._outcome, BaseException):
            raise self._outcome
        return self._outcome

    def _wait_for(self, thread: threading.Thread, timeout: float) -> None:
        """Report progress until the thread ends, and check its speed once in every `timeout`."""
        started_at = time.monotonic()
        checked_at = started_at
        bytes_at_check = 0
        while thread.is_alive():
            thread.join(_SECONDS_BETWEEN_REPORTS)
            now = time.monotonic()
            if self._on_progress:
                self._on_progress(self._name, self._received_bytes, self._declared_bytes)
            if now - checked_at <= timeout or not thread.is_alive():
                continue

            is_slow = self._received_bytes - bytes_at_check < _MIN_BYTES_A_SECOND * timeout
            # Once the whole body is here, silence is no fault: the server has only to close.
            is_complete = self._received_bytes == self._declared_bytes
            is_overdue = now - started_at > timeout * _TIMEOUT_FACTOR
            if is_overdue or (is_slow and not is_complete):
                self._is_abandoned = True
                message = f"The download is too slow, and timed out after {now - started_at:.0f} s."
                raise SpecfixError.at(self._name, message, "Try again, or raise SPECFIX_TIMEOUT.")
            checked_at = now
            bytes_at_check = self._received_bytes

    def _store_outcome(self) -> None:
        try:
            with open_session(self._access) as session:
                self._outcome = self._follow_redirects(session)
        except requests.exceptions.SSLError as error:
            message = f"TLS failed, or the certificate is not trusted: {describe_failure(error)}."
            self._outcome = SpecfixError.at(self._name, message, "Name its CA with `ca` or --ca.")
        except ValueError:
            message = "This is not a usable address, or it redirects to none."
            self._outcome = SpecfixError.at(self._name, message, "Check how it is spelt.")
        except body.CUT_OR_GARBLED:
            self._outcome = TransferFailed("The download was cut off or garbled")
        except (OSError, urllib3.exceptions.HTTPError) as error:
            self._outcome = TransferFailed(f"The connection failed ({describe_failure(error)})")
        except BaseException as error:
            self._outcome = error

    def _follow_redirects(self, session: requests.Session) -> _FinalReply:
        url = self._url
        for _ in range(_MAX_REDIRECTS + 1):
            with self._get(session, url) as response:
                if not response.is_redirect:
                    return self._read_reply(response, url)
                target = urljoin(url, session.get_redirect_target(response))
            self._refuse_unsafe_redirect(url, target)
            url = target

        message = f"The server redirects more than {_MAX_REDIRECTS} times, or in a loop."
        raise SpecfixError.at(self._name, message, "Check the address.")

    def _get(self, session: requests.Session, url: str) -> requests.Response:
        headers = {
            "Accept": "application/json, application/yaml;q=0.9, */*;q=0.8",
            "Accept-Encoding": body.ACCEPTED_ENCODINGS,
            # Only the end of the connection shows whether more follows than was declared.
            "Connection": "close",
        }
        if self._etag:
            headers["If-None-Match"] = self._etag

        # Credentials go only to the origin that they were given for.
        options = {}
        if origin_of(url) == origin_of(self._url):
            options = credentials(self._access, self._url)

        return session.get(
            url,
            headers=headers,
            stream=True,
            allow_redirects=False,
            # This is longer than the limit in `_wait_for`, which is meant to fire first.
            timeout=timeout_seconds() * 2,
            verify=str(self._access.ca) if self._access.ca else True,
            **options,
        )

    def _refuse_unsafe_redirect(self, url: str, target: str) -> None:
        # A redirect may keep its scheme, or upgrade to HTTPS.
        allowed_schemes = (urlsplit(url).scheme, "https")
        if urlsplit(target).scheme not in allowed_schemes:
            fault = "not HTTPS"
        elif not self._access.may_leave_origin and origin_of(target) != origin_of(url):
            fault = "another server"
        else:
            return
        message = f"The server redirects to {without_secrets(target)}, which is {fault}."
        raise SpecfixError.at(self._name, message, "Name the final address itself.")

    def _read_reply(self, response: requests.Response, url: str) -> _FinalReply:
        if response.status_code not in _SUCCESS_STATUSES:
            return _FinalReply(response.status_code, response.headers, b"", url)
        if _is_partial(response.headers):
            raise TransferFailed("The download was cut off")

        encodings = body.content_encodings(response.headers)
        content = body.unpack(self._read_body(response), encodings, self._name)
        has_length_or_chunks = self._declared_bytes is not None or response.raw.chunked
        is_surely_whole = (
            has_length_or_chunks or body.has_checksum(encodings) or _marks_its_own_end(content)
        )
        return _FinalReply(response.status_code, response.headers, content, url, is_surely_whole)

    def _read_body(self, response: requests.Response) -> bytes:
        length = response.headers.get("Content-Length", "")
        if length.isdecimal():
            self._declared_bytes = int(length)
        else:
            # urllib3 also understands a length that a proxy has repeated, as in "42, 42".
            self._declared_bytes = response.raw.length_remaining
        if self._declared_bytes is not None and self._declared_bytes > MAX_BYTES:
            raise too_large(self._name)

        chunks = []
        for chunk in body.read_chunks(response.raw):
            if self._is_abandoned:
                break
            chunks.append(chunk)
            self._received_bytes += len(chunk)
            if self._received_bytes > MAX_BYTES:
                raise too_large(self._name)

        if self._declared_bytes is not None and self._received_bytes < self._declared_bytes:
            raise TransferFailed("The download was cut off")
        return b"".join(chunks)


def _is_partial(headers: Mapping[str, str]) -> bool:
    """Whether a header such as `Content-Range: bytes 0-99/5000` says that a part is missing."""
    # The header is cut, since a huge one would make the search slow and `int` raise.
    header = headers.get("Content-Range", "")[:100]
    content_range = re.search(r"(\d+)-(\d+)/(\d+)", header)
    if not content_range:
        return False
    first, last, total = map(int, content_range.groups())
    return last - first + 1 < total


def _marks_its_own_end(content: bytes) -> bool:
    """Whether a body is a gzip file or one JSON value. A stream of values can end anywhere."""
    if content.startswith(GZIP_MAGIC):
        return True
    try:
        json.loads(content)
    except (ValueError, RecursionError):
        return False
    return True
