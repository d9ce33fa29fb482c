"""A recording of a client's traffic as a HAR file, without secrets."""

from __future__ import annotations

import json
import logging
import os
from base64 import b64encode
from collections import deque
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import parse_qsl

import httpx2

from .. import PACKAGE
from ..models.times import UTC
from .auth import Access
from .har_file import append
from .masking import Masker
from .secrets import is_plain_word

MAX_BODY = 8 * 2**20
_MAX_REMEMBERED = 32
# Any other header may be a credential, under a name that nobody could guess.
_HARMLESS = (
    "accept",
    "content-type",
    "date",
    "etag",
    "last-modified",
    "link",
    "retry-after",
)
_PICTURES = (b"\x89PNG", b"\xff", b"GIF8", b"RIFF")


class Recorder:
    """Adds calls to a file. It never raises: what it cannot do, it logs."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.path.realpath(path)
        self._last_failure = ""
        self._remembered: deque[str] = deque(maxlen=_MAX_REMEMBERED)
        """Secrets from earlier calls. A token that one call makes, the next uses."""
        try:
            append(self._path, b"")
        except OSError as error:
            self._report(error)

    def add(
        self,
        request: httpx2.Request,
        response: httpx2.Response,
        access: Access,
        seconds: float,
    ) -> None:
        """Write one exchange."""
        try:
            entry = self._masked_entry(request, response, access)
            started = datetime.now(UTC) - timedelta(seconds=seconds)
            milliseconds = round(seconds * 1000, 3)
            entry = {
                "startedDateTime": started.isoformat(),
                "time": milliseconds,
                **entry,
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
        self, request: httpx2.Request, response: httpx2.Response, access: Access
    ) -> dict[str, Any]:
        access.also_hide(request.headers)
        for cookie in response.headers.get_list("set-cookie"):
            access.add_cookie(cookie.partition(";")[0])
        known = [*access.secrets, *self._remembered.copy()]
        masker = Masker(known, request.url.path, access.secret_names)
        entry = _entry(request, response, access, masker)
        found = [
            secret for secret in dict.fromkeys(masker.found) if secret not in known
        ]
        if not found:
            return entry
        # What has a secret's name in one place may have another name elsewhere.
        found = found[:_MAX_REMEMBERED]
        for secret in found:
            if not is_plain_word(secret):
                self._remembered.append(secret)
        masker = Masker([*known, *found], request.url.path, access.secret_names)
        return _entry(request, response, access, masker)

    def _report(self, error: Exception) -> None:
        # The text of another error might quote what was to be masked.
        failure = str(error) if isinstance(error, OSError) else type(error).__name__
        if failure != self._last_failure:
            # A warning can be turned into an error, which would fail the call.
            logger = logging.getLogger(PACKAGE)
            logger.warning("Calls are not recorded in %s: %s", self._path, failure)
        self._last_failure = failure


def _entry(
    request: httpx2.Request, response: httpx2.Response, access: Access, masker: Masker
) -> dict[str, Any]:
    origin = f"{request.url.scheme}://{request.url.netloc.decode()}"
    real_url = origin + request.url.raw_path.decode()
    url = masker.url(real_url, access.path_template, access.path_secrets)
    query = parse_qsl(url.partition("?")[2], keep_blank_values=True)
    sent = {
        "method": request.method,
        "url": url,
        "queryString": [{"name": name, "value": value} for name, value in query],
        **_common(request, response, masker),
    }
    post_data, sent_pointers = _body(request, masker)
    sent["bodySize"] = post_data.pop("size")
    # HAR has no way to write a request's bytes.
    if post_data.pop("encoding", None):
        del post_data["text"]
    if post_data["mimeType"] or sent["bodySize"]:
        sent["postData"] = post_data
    content, reply_pointers = _body(response, masker)
    reply = {
        "status": response.status_code,
        "statusText": masker.header(response.reason_phrase),
        "content": content,
        "redirectURL": "",
        **_common(response, response, masker),
    }
    marks = {
        "url": url != real_url,
        "request": sent_pointers,
        "response": reply_pointers,
    }
    return {"request": sent, "response": reply, "_masked": marks}


def _common(message: Any, response: httpx2.Response, masker: Masker) -> dict[str, Any]:
    headers = []
    for name, value in message.headers.multi_items():
        if name in _HARMLESS:
            header: dict[str, Any] = {"name": name, "value": masker.header(value)}
            if header["value"] != value:
                header["_masked"] = True
            headers.append(header)
    return {
        "httpVersion": response.http_version,
        "cookies": [],
        "headers": headers,
        "headersSize": -1,
        "bodySize": -1,
    }


def _body(message: Any, masker: Masker) -> tuple[dict[str, Any], list[str]]:
    """A body as HAR writes it, and the pointers to its masked values."""
    media_type = message.headers.get("content-type", "")
    shown_type = masker.header(media_type.partition(";")[0])
    if masker.header(media_type) == media_type:
        shown_type = media_type
    body = {"size": -1, "mimeType": shown_type}
    try:
        content: bytes = message.content
    except RuntimeError:
        return body | {"comment": "Left out, since it was streamed."}, []
    body["size"] = len(content)
    if len(content) > MAX_BODY:
        return body | {"comment": "Left out, since it is too large."}, []
    masked = masker.body(content, media_type)
    if masked is not None:
        return body | {"text": masked.text}, list(dict.fromkeys(masked.pointers))
    # Bytes of any other kind may be packed text.
    is_picture = media_type.startswith("image/") and content.startswith(_PICTURES)
    if is_picture and masker.is_clean(content.decode("latin-1")):
        return body | {"text": b64encode(content).decode(), "encoding": "base64"}, []
    return body | {"comment": "Left out, since it cannot be masked."}, []
