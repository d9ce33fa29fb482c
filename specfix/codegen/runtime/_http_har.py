"""A recording of a client's traffic as a HAR file, without credentials."""

from __future__ import annotations

import json
import os
import re
import threading
from base64 import b64encode
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import parse_qsl, unquote_plus

import httpx2

from ._http_auth import MASK, Access, is_secret_name
from ._http_spec import essence
from ._times import UTC

MAX_BODY = 8 * 2**20
_CREATOR = b'{"name": "specfix", "version": "1"}'
_HEAD = b'{"log": {"version": "1.2", "creator": ' + _CREATOR + b', "entries": ['
_TAIL = b"\n]}}\n"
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
_FORM = "application/x-www-form-urlencoded"
_PAIR = re.compile(r"""(?<![^?&])([^?&=\s"<>]{1,200})=([^&#\s"<>]*)""")


class Recorder:
    """After each entry the file is whole, so a program that crashes leaves one too."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.path.abspath(path)
        self._lock = threading.Lock()
        self._is_empty = True
        with open(self._path, "wb", opener=_for_the_owner) as file:
            file.write(_HEAD + _TAIL)

    def add(
        self,
        request: httpx2.Request,
        response: httpx2.Response,
        access: Access,
        seconds: float,
    ) -> None:
        """Write one exchange. A streamed or very large body is left out."""
        access.also_hide(request.headers)
        started = datetime.now(UTC) - timedelta(seconds=seconds)
        entry = {
            "startedDateTime": started.isoformat(),
            "time": round(seconds * 1000, 3),
            "request": _request(request, response, access),
            "response": _response(response, access),
            "cache": {},
            "timings": {"send": 0, "wait": round(seconds * 1000, 3), "receive": 0},
        }
        with self._lock, open(self._path, "r+b") as file:
            file.seek(-len(_TAIL), os.SEEK_END)
            joint = b"\n" if self._is_empty else b",\n"
            file.write(joint + json.dumps(entry).encode() + _TAIL)
            self._is_empty = False


def _for_the_owner(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _request(
    request: httpx2.Request, response: httpx2.Response, access: Access
) -> dict[str, Any]:
    url = access.masked(_masked_pairs(str(request.url)))
    query = parse_qsl(url.partition("?")[2], keep_blank_values=True)
    entry = {
        "method": request.method,
        "url": url,
        "queryString": [{"name": name, "value": value} for name, value in query],
        **_common(request, response, access),
    }
    if media_type := request.headers.get("content-type"):
        text = _body(request, media_type, access)
        # HAR has no way to write a request's bytes.
        entry["postData"] = {
            "mimeType": media_type,
            **({} if "encoding" in text else text),
        }
    return entry


def _response(response: httpx2.Response, access: Access) -> dict[str, Any]:
    media_type = response.headers.get("content-type", "")
    content = _content_of(response)
    size = -1 if content is None else len(content)
    return {
        "status": response.status_code,
        "statusText": access.masked(response.reason_phrase),
        "content": {
            "size": size,
            "mimeType": media_type,
            **_body(response, media_type, access),
        },
        "redirectURL": "",
        **_common(response, response, access),
    }


def _common(message: Any, response: httpx2.Response, access: Access) -> dict[str, Any]:
    headers = [
        {"name": name, "value": access.masked(_masked_pairs(value))}
        for name, value in message.headers.multi_items()
        if name in _HARMLESS
    ]
    sizes = {"headersSize": -1, "bodySize": -1}
    return {
        "httpVersion": response.http_version,
        "cookies": [],
        "headers": headers,
        **sizes,
    }


def _content_of(message: Any) -> bytes | None:
    try:
        content: bytes = message.content
    except RuntimeError:
        return None
    return content


def _body(message: Any, media_type: str, access: Access) -> dict[str, str]:
    content = _content_of(message)
    if content is None or len(content) > MAX_BODY:
        return {}
    try:
        text = content.decode()
    except UnicodeDecodeError:
        if any(secret.encode() in content for secret in access.secrets):
            return {}
        return {"text": b64encode(content).decode(), "encoding": "base64"}
    with suppress(ValueError, RecursionError):
        data = json.loads(text)
        masked = _masked_json(data, access)
        return {"text": text if masked == data else json.dumps(masked)}
    is_form = essence(media_type) == _FORM
    return {"text": access.masked(_masked_pairs(text) if is_form else text)}


def _masked_json(value: Any, access: Access, is_secret: bool = False) -> Any:
    """Each value keeps its type, so the spec can still be checked against it."""
    if isinstance(value, dict):
        return {
            key: _masked_json(item, access, is_secret or _hides(key, item))
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_masked_json(item, access, is_secret) for item in value]
    if isinstance(value, str):
        return MASK if is_secret else access.masked(_masked_pairs(value))
    return 0 if is_secret and type(value) in (int, float) else value


def _hides(key: str, value: Any) -> bool:
    # A number such as `max_tokens` is a count.
    is_count = type(value) is int and key.lower().endswith("s")
    return bool(is_secret_name(key)) and not is_count


def _masked_pairs(text: str) -> str:
    def masked(pair: re.Match[str]) -> str:
        return f"{pair[1]}={MASK}" if is_secret_name(unquote_plus(pair[1])) else pair[0]

    return _PAIR.sub(masked, text)
