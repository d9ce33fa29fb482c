"""A recording of a client's traffic as a HAR file, without secrets."""

from __future__ import annotations

import json
import logging
import os
from base64 import b64encode
from collections import deque
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import httpx2

from .. import PACKAGE
from ..models.times import UTC
from .har_file import append, prepare
from .known_secrets import KnownSecrets
from .masked_bodies import mask_body
from .masking import Masker
from .secrets import is_plain_word
from .spec import Operation

MAX_BODY = 8 * 2**20
_MAX_REMEMBERED = 32
_UNKNOWN_SIZE = -1  # As HAR defines it.
# Only these are recorded, since any other header may be a credential.
_RECORDED_HEADERS = (
    "accept",
    "content-type",
    "date",
    "etag",
    "last-modified",
    "link",
    "retry-after",
)
# The first bytes of PNG, JPEG, GIF and WebP.
_PICTURE_SIGNATURES = (b"\x89PNG", b"\xff", b"GIF8", b"RIFF")


class _RecordedBody(NamedTuple):
    content: dict[str, Any]
    """The body as HAR writes a reply's `content`."""
    masked_pointers: list[str]


class Recorder:
    """Adds calls to a file. It never raises: what it cannot do, it logs."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.path.realpath(path)
        self._last_failure = ""
        self._remembered: deque[str] = deque(maxlen=_MAX_REMEMBERED)
        """Secrets from earlier calls, since a later call may send a new token back."""
        try:
            prepare(self._path)
        except OSError as error:
            self._report(error)

    def add(
        self,
        operation: Operation,
        request: httpx2.Request,
        response: httpx2.Response,
        secrets: KnownSecrets,
        seconds: float,
    ) -> None:
        """Write a request and its reply, which took `seconds` and has just come."""
        try:
            started = datetime.now(UTC) - timedelta(seconds=seconds)
            milliseconds = round(seconds * 1000, 3)
            entry = {
                "startedDateTime": started.isoformat(),
                "time": milliseconds,
                **self._masked_entry(operation, request, response, secrets),
                "cache": {},
                "timings": {"send": 0, "wait": milliseconds, "receive": 0},
            }
            append(self._path, json.dumps(entry).encode())
        except Exception as error:  # noqa: BLE001
            # The server has done its work, and the program must get the reply.
            self._report(error)
        else:
            self._last_failure = ""

    def _masked_entry(
        self,
        operation: Operation,
        request: httpx2.Request,
        response: httpx2.Response,
        secrets: KnownSecrets,
    ) -> dict[str, Any]:
        secrets.add_headers(request.headers)
        for cookie in response.headers.get_list("set-cookie"):
            secrets.add_cookie(cookie.partition(";")[0])
        # The deque is copied, since another thread may add to it during the loop.
        known = [*secrets.spellings(), *self._remembered.copy()]

        masker = Masker(known, request.url.path, secrets.password_names)
        entry = _entry(masker, operation, request, response, secrets.in_path)

        discovered = dict.fromkeys(masker.discovered)
        new_secrets = [secret for secret in discovered if secret not in known]
        new_secrets = new_secrets[:_MAX_REMEMBERED]
        if not new_secrets:
            return entry
        for secret in new_secrets:
            if not is_plain_word(secret):
                self._remembered.append(secret)

        # A value that was found under a name such as `token` may also appear under a
        # harmless name, so the entry is masked again with the new secrets.
        masker = Masker(known + new_secrets, request.url.path, secrets.password_names)
        return _entry(masker, operation, request, response, secrets.in_path)

    def _report(self, error: Exception) -> None:
        """Log a failure, unless the last call failed in the same way."""
        # The text of any other error might quote what was to be masked.
        failure = str(error) if isinstance(error, OSError) else type(error).__name__
        if failure != self._last_failure:
            # A Python warning can be turned into an error, which would fail the call.
            logger = logging.getLogger(PACKAGE)
            logger.warning("Calls are not recorded in %s: %s", self._path, failure)
        self._last_failure = failure


def _entry(
    masker: Masker,
    operation: Operation,
    request: httpx2.Request,
    response: httpx2.Response,
    path_secrets: list[str],
) -> dict[str, Any]:
    """The `request` and `response` of an entry, and what is masked in them."""
    origin = f"{request.url.scheme}://{request.url.netloc.decode()}"
    real_url = origin + request.url.raw_path.decode()
    url = masker.mask_url(real_url, operation.path, path_secrets)
    query = parse_qsl(url.partition("?")[2], keep_blank_values=True)

    request_part = {
        "method": request.method,
        "url": url,
        "queryString": [{"name": name, "value": value} for name, value in query],
        **_shared_fields(masker, request.headers, response.http_version),
    }
    request_body = _body(masker, request)
    post_data = request_body.content
    request_part["bodySize"] = post_data.pop("size")
    if "encoding" in post_data:
        # HAR has no way to write a request's bytes.
        del post_data["encoding"]
        del post_data["text"]
    has_body = post_data["mimeType"] != "" or request_part["bodySize"] != 0
    if has_body:
        request_part["postData"] = post_data

    response_body = _body(masker, response)
    response_part = {
        "status": response.status_code,
        "statusText": masker.mask_header(response.reason_phrase),
        "content": response_body.content,
        "redirectURL": "",
        **_shared_fields(masker, response.headers, response.http_version),
    }

    masked = {
        "url": url != real_url,
        "request": request_body.masked_pointers,
        "response": response_body.masked_pointers,
    }
    return {"request": request_part, "response": response_part, "_masked": masked}


def _shared_fields(
    masker: Masker, headers: httpx2.Headers, http_version: str
) -> dict[str, Any]:
    """The fields that HAR demands of both a request and a reply."""
    recorded_headers = []
    for name, value in headers.multi_items():
        if name in _RECORDED_HEADERS:
            header: dict[str, Any] = {"name": name, "value": masker.mask_header(value)}
            if header["value"] != value:
                header["_masked"] = True
            recorded_headers.append(header)
    return {
        "httpVersion": http_version,
        "cookies": [],
        "headers": recorded_headers,
        "headersSize": _UNKNOWN_SIZE,
        "bodySize": _UNKNOWN_SIZE,
    }


def _body(masker: Masker, message: httpx2.Request | httpx2.Response) -> _RecordedBody:
    """Return the masked body, or a comment that says why it is left out."""
    content_type = message.headers.get("content-type", "")
    recorded = {"size": _UNKNOWN_SIZE, "mimeType": content_type}
    if masker.mask_header(content_type) != content_type:
        recorded["mimeType"] = masker.mask_header(content_type.partition(";")[0])

    try:
        content = message.content
    except RuntimeError:
        # The library raises a subclass of this for a body that it has not kept.
        recorded["comment"] = "Left out, since it was streamed."
        return _RecordedBody(recorded, [])

    recorded["size"] = len(content)
    if len(content) > MAX_BODY:
        recorded["comment"] = "Left out, since it is too large."
        return _RecordedBody(recorded, [])

    masked = mask_body(masker, content, content_type)
    if masked is not None:
        # The body is text, and is now safe to record.
        recorded["text"] = masked.text
        return _RecordedBody(recorded, masked.pointers)

    # Only pictures are kept. Other bytes may be compressed text with a secret in it.
    if _is_picture(content, content_type) and masker.are_clean_bytes(content):
        recorded["text"] = b64encode(content).decode()
        recorded["encoding"] = "base64"
    else:
        recorded["comment"] = "Left out, since it cannot be masked."
    return _RecordedBody(recorded, [])


def _is_picture(content: bytes, content_type: str) -> bool:
    return content_type.startswith("image/") and content.startswith(_PICTURE_SIGNATURES)
