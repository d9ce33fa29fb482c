"""Downloads of specs: bounded in time, size and retries, and with no secret in any message."""

import json
import os
import re
import ssl
import threading
import time
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from urllib3.util import Retry

from specfix.document import Document, parse
from specfix.document.limits import MAX_BYTES
from specfix.document.packing import max_unpacked, refuse_inflated
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.files import decompress_within_limit, too_large
from specfix.sources import encodings, framing
from specfix.sources.access import Access
from specfix.sources.context import Context, OnProgress
from specfix.sources.session import credentials, open_session
from specfix.sources.urls import origin_of

_ATTEMPTS = 4
_MAX_REDIRECTS = 10
_MAX_ENCODINGS = 5
_MAX_RETRY_AFTER = 60
_RETRY_STATUSES = (408, 429, 500, 502, 503, 504)
_MIN_BYTES_A_SECOND = 1024
_TIMEOUTS_IN_ALL = 40
"""One attempt may take this many times `timeout_seconds()`."""
_CUT_OFF = (urllib3.exceptions.ProtocolError, urllib3.exceptions.DecodeError, *encodings.FAULTS)
_IF_WHOLE = "Try again. Or download it yourself, check its end, and name the file as the source."
_NEXT_STEPS = {
    401: "Name a variable that holds a valid token, with `token-env` or --token-env.",
    403: "Check that the token may read this address.",
    404: "Check the address.",
    304: "Check the server, or a cache in front of it: no copy is pinned that it could mean.",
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
        """The body as a document. Raises if it looks cut, by itself or beside an `earlier` copy."""
        document = parse(decompress_within_limit(self.content, name), name)
        if self.is_surely_whole:
            return document
        text = document.text
        if document.syntax == "yaml" and not text.endswith("\n"):
            sign = "ends in the middle of a line"
        elif earlier and earlier.text.startswith(text) and earlier.text[len(text) :].strip():
            sign = "is only the start of the pinned copy"
        else:
            return document
        message = f"The download may be cut off: it came with no length, and {sign}."
        raise SpecfixError.at(name, message, _IF_WHOLE)


class Unavailable(SpecfixError):
    """The server kept answering 503, as Kubernetes does for an aggregated API that is down."""


class _TryAgain(Exception):
    def __init__(self, cause: str, wait: float | None = None) -> None:
        self.cause, self.wait = cause, wait


def timeout_seconds() -> float:
    """The seconds for which a server may be silent."""
    try:
        return max(float(os.environ.get("SPECFIX_TIMEOUT") or 15), 0.1)
    except ValueError:
        message = "This is not a number of seconds."
        raise SpecfixError.at("SPECFIX_TIMEOUT", message, "Set it to one, such as 60.") from None


def download(url: str, context: Context, etag: str = "") -> Download | None:
    """The content at `url`, or None if it still has that ETag.

    YAML that is cut may still parse. So a body with nothing to mark its end must come twice.
    """
    earlier: list[bytes] = []
    for _ in range(_ATTEMPTS):
        found = _with_retries(url, context, etag)
        if found is None or found.is_surely_whole:
            return found
        # Two that were cut at the same place count for nothing beside one that went further.
        as_long_or_longer = {body for body in earlier if body.startswith(found.content)}
        if as_long_or_longer == {found.content}:
            return found
        earlier.append(found.content)
    message = f"The download may be cut off: it came with no length, and {_ATTEMPTS} copies differ."
    raise SpecfixError.at(without_secrets(url), message, _IF_WHOLE)


def _with_retries(url: str, context: Context, etag: str) -> Download | None:
    name = without_secrets(url)
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            return _Transfer(url, context.access, etag).watch(context.on_progress)
        except _TryAgain as failure:
            cause = failure.cause
            wait = 0.25 * 2 ** (attempt - 1) if failure.wait is None else failure.wait
            if wait > _MAX_RETRY_AFTER:
                message = f"{cause}, and asks for a wait of {wait:.0f} s."
                raise SpecfixError.at(name, message, "Try again later.") from None
            if attempt < _ATTEMPTS:
                time.sleep(wait)
    message = f"{cause}, in {_ATTEMPTS} attempts."
    kind = Unavailable if cause.endswith(" 503") else SpecfixError
    raise kind.at(name, message, "Check the address and the network, then try again.")


def describe_failure(error: BaseException) -> str:
    """The root cause alone. The libraries' own messages repeat the URL, secrets and all."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    if isinstance(error, ssl.SSLCertVerificationError):
        return str(error.verify_message).rstrip(".")
    return str(getattr(error, "strerror", None) or type(error).__name__)


class _Transfer:
    """One attempt. It runs in a thread, since no socket time-out ends a trickle."""

    def __init__(self, url: str, access: Access, etag: str) -> None:
        self.url, self.access, self.etag = url, access, etag
        self.name = without_secrets(url)
        self.received = 0
        self.total: int | None = None
        self.result: Download | BaseException | None = None
        self.is_abandoned = False

    def watch(self, on_progress: OnProgress | None) -> Download | None:
        limit = timeout_seconds()
        thread = threading.Thread(target=self._run, daemon=True)
        thread.start()
        started = checked = time.monotonic()
        received_then = 0
        while thread.is_alive():
            thread.join(0.05)
            now = time.monotonic()
            if on_progress:
                on_progress(self.name, self.received, self.total)
            if now - checked > limit and thread.is_alive():
                is_slow = self.received - received_then < _MIN_BYTES_A_SECOND * limit
                # With the whole body here, only the end of the connection is awaited.
                is_slow = is_slow and self.received != self.total
                if is_slow or now - started > limit * _TIMEOUTS_IN_ALL:
                    self.is_abandoned = True
                    message = (
                        f"The download is too slow, and timed out after {now - started:.0f} s."
                    )
                    raise SpecfixError.at(
                        self.name, message, "Try again, or raise SPECFIX_TIMEOUT."
                    )
                checked, received_then = now, self.received
        if isinstance(self.result, BaseException):
            raise self.result
        return self.result

    def _run(self) -> None:
        try:
            with open_session(self.access) as session:
                self.result = self._follow(session)
        except requests.exceptions.SSLError as error:
            message = f"TLS failed, or the certificate is not trusted: {describe_failure(error)}."
            self.result = SpecfixError.at(self.name, message, "Name its CA with `ca` or --ca.")
        except (ValueError, urllib3.exceptions.LocationValueError):
            message = "This is not a usable address, or it redirects to none."
            self.result = SpecfixError.at(self.name, message, "Check how it is spelt.")
        except framing.TooLong:
            self.result = _TryAgain("The server sent more than its Content-Length")
        except _CUT_OFF:
            self.result = _TryAgain("The download was cut off or garbled")
        except (OSError, urllib3.exceptions.HTTPError) as error:
            self.result = _TryAgain(f"The connection failed ({describe_failure(error)})")
        except BaseException as error:
            self.result = error

    def _follow(self, session: requests.Session) -> Download | None:
        url = self.url
        headers = {"Accept": "application/json, application/yaml;q=0.9, */*;q=0.8"}
        headers["Accept-Encoding"] = encodings.ACCEPTED
        # Only the end of the connection shows whether more follows than was declared.
        headers["Connection"] = "close"
        if self.etag:
            headers["If-None-Match"] = self.etag
        signed = credentials(self.access, self.url)
        for _ in range(_MAX_REDIRECTS + 1):
            options = signed if origin_of(url) == origin_of(self.url) else {}
            with session.get(
                url,
                headers=headers,
                stream=True,
                allow_redirects=False,
                timeout=timeout_seconds() * 2,
                verify=str(self.access.ca) if self.access.ca else True,
                **options,
            ) as response:
                if not response.is_redirect:
                    return self._read(response, url)
                before, url = url, urljoin(url, session.get_redirect_target(response))
            is_safe = urlsplit(url).scheme in ("https", urlsplit(before).scheme)
            if not is_safe or not (
                self.access.may_leave_origin or origin_of(url) == origin_of(before)
            ):
                fault = "another server" if is_safe else "not HTTPS"
                message = f"The server redirects to {without_secrets(url)}, which is {fault}."
                raise SpecfixError.at(self.name, message, "Name the final address itself.")
        message = f"The server redirects more than {_MAX_REDIRECTS} times, or in a loop."
        raise SpecfixError.at(self.name, message, "Check the address.")

    def _read(self, response: requests.Response, url: str) -> Download | None:
        status = response.status_code
        if status == 304 and self.etag:
            return None
        if status in _RETRY_STATUSES:
            raise _TryAgain(f"The server answers {status}", retry_after(response))
        if status not in (200, 203):
            next_step = _NEXT_STEPS.get(status, "Check the address and the server.")
            raise SpecfixError.at(self.name, f"The server answers {status}.", next_step)
        part = re.search(r"(\d+)-(\d+)/(\d+)", response.headers.get("Content-Range", "")[:100])
        if part and int(part[2]) - int(part[1]) + 1 < int(part[3]):
            raise _TryAgain("The download was cut off")
        content = self._body(response)
        listed = response.headers.get("Content-Encoding", "").lower().replace(",", " ").split()
        layers = [encoding for encoding in reversed(listed) if encoding != "identity"]
        has_checksum, packed_size = False, len(content)
        for layer in layers[:_MAX_ENCODINGS]:
            content = encodings.decompress(content, layer, max_unpacked(packed_size))
            refuse_inflated(content, packed_size, self.name)
            has_checksum = has_checksum or layer in encodings.CHECKSUMMED
        is_framed = self.total is not None or response.raw.chunked
        is_surely_whole = is_framed or has_checksum or _marks_its_own_end(content)
        if layers:
            # A gzip file within a compressed body is held to the size that was sent.
            content = decompress_within_limit(content, self.name, packed_size)
        return Download(content, response.headers.get("ETag", ""), url, is_surely_whole)

    def _body(self, response: requests.Response) -> bytes:
        length = response.headers.get("Content-Length", "")
        self.total = int(length) if length.isdecimal() else response.raw.length_remaining
        if self.total is not None and self.total > MAX_BYTES:
            raise too_large(self.name)
        chunks = []
        for chunk in framing.chunks_of(response.raw):
            if self.is_abandoned:
                break
            chunks.append(chunk)
            self.received += len(chunk)
            if self.received > MAX_BYTES:
                raise too_large(self.name)
        if self.total is not None and self.received < self.total:
            raise _TryAgain("The download was cut off")
        return b"".join(chunks)


def _marks_its_own_end(content: bytes) -> bool:
    """Whether a body is a gzip file or one JSON value. A stream of values can end anywhere."""
    if content.startswith(b"\x1f\x8b"):
        return True
    try:
        json.loads(content)
    except (ValueError, RecursionError):
        return False
    return True


def retry_after(response: requests.Response) -> float | None:
    """The seconds that a reply asks us to wait, or None if it gives none that is valid."""
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", ""))
    except urllib3.exceptions.InvalidHeader:
        return None
