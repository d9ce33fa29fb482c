"""Keeps a URL's secrets out of the HTTP library's log of requests."""

from __future__ import annotations

import logging
from collections.abc import Collection
from typing import Any
from urllib.parse import unquote_plus

from .secrets import MASK
from .styles import escape


def hide_in_log(
    url: Any, query_names: Collection[str], path_secrets: list[str]
) -> None:
    """The URL itself stays as it is, since some transports send what it prints."""
    address, question_mark, query = masked_query(url, query_names).partition("?")
    for secret in path_secrets:
        address = address.replace(f"/{escape(secret)}", f"/{MASK}")
    url.text_for_log = address + question_mark + query
    # A program may bring a client of httpx, which has a logger of its own.
    library = type(url).__module__.partition(".")[0]
    logging.getLogger(library).addFilter(_mask_urls)


def masked_query(url: object, names: Collection[str]) -> str:
    """A URL as text, without the values of some parameters."""
    address, question_mark, query = str(url).partition("?")
    pairs = []
    for pair in query.split("&"):
        name = pair.partition("=")[0]
        pairs.append(f"{name}={MASK}" if unquote_plus(name) in names else pair)
    return address + question_mark + "&".join(pairs)


def _mask_urls(record: logging.LogRecord) -> bool:
    if isinstance(record.args, tuple):
        record.args = tuple(getattr(arg, "text_for_log", arg) for arg in record.args)
    return True
