"""Keeps a request's secrets out of errors, replies and the HTTP library's log."""

from __future__ import annotations

import logging
from collections.abc import Collection
from copy import copy
from typing import Any
from urllib.parse import unquote_plus

import httpx2

from .redirects import HEADERS_FOR_ANY_ORIGIN
from .secrets import MASK
from .styles import escape_all

# Any other header may be a credential, under a name that nobody could guess.
_SHOWN_HEADERS = HEADERS_FOR_ANY_ORIGIN | {
    "accept-language",
    "idempotency-key",
    "if-match",
    "if-modified-since",
    "if-none-match",
    "traceparent",
    "x-correlation-id",
    "x-request-id",
}


def library_of(request_or_url: object) -> str:
    """Return the name of the library that made an object: "httpx2" or "httpx"."""
    return type(request_or_url).__module__.partition(".")[0]


def redacted_request(
    request: httpx2.Request, secret_parameters: Collection[str]
) -> httpx2.Request:
    """Return the request with its secrets masked.

    The original is not changed, since event hooks and transports may still hold it.
    """
    sent_headers = request.headers.raw
    shown_headers = []
    for name, value in sent_headers:
        if name.lower().decode("latin-1") not in _SHOWN_HEADERS:
            value = MASK.encode()
        shown_headers.append((name, value))
    if shown_headers == sent_headers and not secret_parameters:
        return request

    shown = copy(request)
    shown.headers = type(request.headers)(shown_headers)
    if secret_parameters:
        shown.url = type(request.url)(_masked_url(request.url, secret_parameters))
    return shown


def hide_in_log(
    url: Any, secret_parameters: Collection[str], path_secrets: list[str]
) -> None:
    """Make the HTTP library log this URL without its secrets.

    `str(url)` stays as it is, since some transports send that. The masked text goes in
    an attribute, which a logging filter reads.
    """
    address, question_mark, query = _masked_url(url, secret_parameters).partition("?")
    for secret in path_secrets:
        address = address.replace(f"/{escape_all(secret)}", f"/{MASK}")
    url.text_for_log = address + question_mark + query
    logging.getLogger(library_of(url)).addFilter(_use_text_for_log)


def _masked_url(url: object, secret_parameters: Collection[str]) -> str:
    address, question_mark, query = str(url).partition("?")
    pairs = []
    for pair in query.split("&"):
        name = pair.partition("=")[0]
        if unquote_plus(name) in secret_parameters:
            pair = f"{name}={MASK}"
        pairs.append(pair)
    return address + question_mark + "&".join(pairs)


def _use_text_for_log(record: logging.LogRecord) -> bool:
    """Replace each URL in a log record by its masked text. No record is dropped."""
    if isinstance(record.args, tuple):
        record.args = tuple(getattr(arg, "text_for_log", arg) for arg in record.args)
    return True
