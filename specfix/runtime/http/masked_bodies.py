"""Masks a whole body: JSON, lines of JSON, events, a form or other text."""

from __future__ import annotations

import re
from email.message import Message

from .masked_json import WHOLE_BODY, Masked
from .masking import Masker
from .spec import essence

_FORM = "application/x-www-form-urlencoded"
_EVENTS = "text/event-stream"
_LINE_END = re.compile(r"\r\n|\r|\n")


def mask_body(masker: Masker, content: bytes, content_type: str) -> Masked | None:
    """A body without its secrets, or None if it cannot be masked."""
    text = _as_text(content, content_type)
    if text is None:
        return None

    try:
        masked = masker.mask_json(text)
        if masked is None:
            masked = _mask_form_or_lines(masker, text, essence(content_type))
    except RecursionError:
        return None

    if masked is not None:
        return masked

    # Other text has no structure that would allow masking a part of it. It is kept
    # unchanged if it shows no sign of a secret, and otherwise left out.
    if masker.is_clean(text):
        return Masked(text, pointers=[])
    return None


def body_has_secret(masker: Masker, content: bytes, content_type: str) -> bool:
    """Whether the masker finds a secret in a body of any kind."""
    masked = mask_body(masker, content, content_type)
    if masked is None:
        # The body could not be masked value by value, so its raw bytes are searched.
        return not masker.are_clean_bytes(content)
    return len(masked.pointers) > 0


def _as_text(content: bytes, content_type: str) -> str | None:
    """Decode a body by its charset, or as UTF-8. Return None if it is not text."""
    headers = Message()
    headers["content-type"] = content_type
    try:
        text = content.decode(headers.get_content_charset("utf-8"))
    except (LookupError, ValueError):
        return None
    if "\0" in text:
        return None
    return text.removeprefix("\ufeff")


def _mask_form_or_lines(masker: Masker, text: str, media_type: str) -> Masked | None:
    """Mask a form, lines of JSON or events. Return None for any other text."""
    # A real form escapes its spaces and quotes, so text that has any is mislabelled.
    is_form = media_type == _FORM and not re.search(r'[\s"]', text)
    shown: str | None
    if is_form:
        shown = masker.mask_form(text)
    else:
        shown = _mask_lines(masker, text, are_events=media_type == _EVENTS)

    if shown is None:
        return None
    if shown == text:
        return Masked(text, pointers=[])
    # A JSON pointer cannot lead into such a body, so all of it is marked.
    return Masked(shown, pointers=[WHOLE_BODY])


def _mask_lines(masker: Masker, text: str, are_events: bool) -> str | None:
    """Mask lines of JSON or events, or return None if the text is neither."""
    lines = _LINE_END.split(text)
    shown_lines = []
    for line in lines:
        shown = _mask_line(masker, line, are_events)
        if shown is None:
            return None
        shown_lines.append(shown)

    if shown_lines == lines:
        return text
    return "\n".join(shown_lines)


def _mask_line(masker: Masker, line: str, is_in_event: bool) -> str | None:
    """Mask one line of JSON or of an event. Return None if it cannot be masked."""
    prefix = ""
    if is_in_event and line.startswith("data:"):
        prefix = "data:"
    value = line.removeprefix(prefix)
    if not value.strip():
        return line

    masked = masker.mask_json(value)
    if masked is not None:
        return prefix + masked.text
    # An event also has lines that are not JSON, such as `id: 7` or one piece of a value
    # that spans several lines. They cannot be masked, so they must be free of secrets.
    if is_in_event and masker.is_clean(value):
        return line
    return None
