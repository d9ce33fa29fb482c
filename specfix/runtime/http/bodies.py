"""A request's body: JSON, a form, files, text or bytes."""

from __future__ import annotations

import os
from collections.abc import AsyncIterable, AsyncIterator, Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

from ..models.codecs import Codec, Policy
from ..models.errors import ModelError
from ..models.formats import File, as_file, is_file
from ..models.json_text import dumps, json_text
from ..models.values import NULL
from .spec import JSON, Body, codec_of, essence, is_json
from .styles import escape_all, nested_keys, styled_pairs, text_of

_BYTES = "application/octet-stream"
_DEFAULT_STYLE = ("form", True)
"""OpenAPI's default `style` and `explode` for a field of a form."""
_CHUNK_SIZE = 64 * 1024
# Bytes and files are sent under the media type whose kind comes first here.
_KINDS_FOR_BYTES = ("bytes", "text", "json", "form", "multipart")


class Part(NamedTuple):
    """One part of a multipart body, as the HTTP library takes it."""

    file_name: str | None
    content: bytes | IO[bytes]
    media_type: str | None


class Payload(NamedTuple):
    """A body as the HTTP library takes it."""

    headers: dict[str, str]
    content: Any = None
    parts: list[tuple[str, Part]] | None = None
    can_repeat: bool = True
    """False for an open file or an iterator, which sending uses up."""


def payload_for(
    bodies: Sequence[Body], value: Any, content_type: str | None, is_async: bool
) -> Payload:
    """Encode a value as the first of the spec's media types that takes it."""
    if content_type:
        bodies = _labelled_as(content_type, bodies)

    # Bytes and files are sent as they are, whatever the spec says.
    if is_file(value) or isinstance(value, Iterator | AsyncIterable):
        body = min(bodies, key=lambda body: _KINDS_FOR_BYTES.index(body.kind))
        return _raw_payload(value, body, is_async)

    errors = []
    for body in bodies:
        try:
            return _encode(value, body, is_async)
        except ModelError as error:
            errors.append(error)
    raise errors[0]


def checked_value(codec: Codec, value: Any) -> Any:
    """Return a value checked against its type, with dicts turned into models."""
    try:
        return codec.take(value, Policy())
    except ModelError as error:
        raise error.by_program() from None


def _labelled_as(content_type: str, bodies: Sequence[Body]) -> list[Body]:
    """Return the declared bodies that match the caller's `content_type`.

    If none matches, all are returned. Each gets `content_type` as its media type.
    """
    wanted = essence(content_type)
    matching = [body for body in bodies if essence(body.media_type) == wanted]
    return [body._replace(media_type=content_type) for body in matching or bodies]


def _encode(value: Any, body: Body, is_async: bool) -> Payload:
    """Encode a value as one media type. Raises ModelError if it does not fit."""
    if body.kind in ("text", "bytes"):
        value = as_file(value)
        if not isinstance(value, str) and not is_file(value):
            raise ModelError(f"a body of {body.media_type} is text, bytes or a file")
        return _raw_payload(value, body, is_async)

    # A string for a YAML body is the document itself, and must not be quoted as JSON.
    if isinstance(value, str) and essence(body.media_type).endswith("yaml"):
        return _raw_payload(value, body, is_async)

    codec = codec_of(body.type)
    # `body=NULL` sends JSON's null, since `body=None` means that there is no body.
    checked = None if value is NULL else checked_value(codec, value)
    if body.kind == "json":
        try:
            text = json_text(lambda: codec.write(checked))
        except TypeError as error:
            raise ModelError(f"the body cannot be JSON: {error}") from None
        return Payload({"content-type": body.media_type}, text.encode())

    fields = codec.write(checked)
    if not isinstance(fields, Mapping):
        raise ModelError("a form is a model or a dict")
    if body.kind == "multipart":
        return _multipart_payload(fields, body)
    return _form_payload(fields, body)


def _form_payload(fields: Mapping[str, Any], body: Body) -> Payload:
    pairs = []
    for key, value in fields.items():
        style, explode = body.styles.get(key, _DEFAULT_STYLE)
        # Without a style, an object is JSON, and a list repeats its name.
        as_json = isinstance(value, dict) or is_json(body.part_types.get(key, ""))
        if as_json and key not in body.styles:
            value = dumps(value)
        pairs += styled_pairs(key, value, style, explode, escape_all)

    content = "&".join(f"{name}={text}" for name, text in pairs)
    return Payload({"content-type": body.media_type}, content.encode())


def _multipart_payload(fields: Mapping[str, Any], body: Body) -> Payload:
    parts = []
    for key, value in fields.items():
        for name, item in _split_field(key, value, body):
            parts.append((name, _part(name, item, body.part_types.get(key))))

    boundary = os.urandom(16).hex()
    headers = {"content-type": f"{essence(body.media_type)}; boundary={boundary}"}
    if not parts:
        # Without parts, the library would send no body, not even the last boundary.
        return Payload(headers, f"--{boundary}--\r\n".encode())

    can_repeat = all(isinstance(part.content, bytes) for _, part in parts)
    return Payload(headers, parts=parts, can_repeat=can_repeat)


def _split_field(key: str, value: Any, body: Body) -> Sequence[tuple[str, Any]]:
    """The name and the value of each part that a field of a multipart body becomes."""
    style, explode = body.styles.get(key, _DEFAULT_STYLE)
    if style == "deepObject":
        return list(nested_keys(key, value))
    if value is None:
        return []
    if not isinstance(value, list) or is_json(body.part_types.get(key, "")):
        return [(key, value)]
    if explode:
        return [(key, item) for item in value]
    return styled_pairs(key, value, style, explode=False, escape=str)


def _part(name: str, value: Any, media_type: str | None) -> Part:
    """Return one part. `media_type` is the type that the spec gives it, if any."""
    if media_type == _BYTES:
        # Without a media type, the library guesses a better one from the file's name.
        return _file_part(name, value, None)
    if is_file(value):
        return _file_part(name, value, media_type)

    if not media_type and isinstance(value, dict | list):
        media_type = JSON
    # A string is sent as it is, so that a program can pass JSON that it has encoded.
    return Part(None, text_of(value).encode(), media_type)


def _file_part(name: str, value: Any, media_type: str | None) -> Part:
    file = value if isinstance(value, File) else File(value)
    file_name = file.name or _file_name(file.content) or name

    content: Any = file.content
    if isinstance(content, os.PathLike):
        with open(content, "rb") as opened:
            content = opened.read()
    elif isinstance(content, bytes | bytearray):
        content = bytes(content)
    elif not hasattr(content, "read"):
        content = text_of(content).encode()
    return Part(file_name, content, file.media_type or media_type)


def _file_name(content: Any) -> str:
    """Return the base name of a path or an open file, and "" for other content."""
    path = content
    if not isinstance(content, os.PathLike):
        path = getattr(content, "name", "")
    if isinstance(path, str | os.PathLike):
        return str(os.path.basename(path))
    return ""


def _raw_payload(value: Any, body: Body, is_async: bool) -> Payload:
    """The payload for text, bytes, a file or an iterator of bytes."""
    media_type = body.media_type
    if "*" in media_type:
        # A range such as `image/*` is not a valid Content-Type.
        media_type = _BYTES
    if isinstance(value, File):
        media_type = value.media_type or media_type
        value = value.content
    headers = {"content-type": media_type}

    if isinstance(value, str):
        lacks_charset = media_type.startswith("text/") and ";" not in media_type
        if lacks_charset and not value.isascii():
            headers["content-type"] += "; charset=utf-8"
        return Payload(headers, value.encode())

    if isinstance(value, bytes | bytearray):
        return Payload(headers, bytes(value))

    if is_file(value):
        size = _size_of(value)
        if size is not None:
            headers["content-length"] = str(size)
        value = _chunks(value)
    if is_async and isinstance(value, Iterator):
        value = _as_async(value)
    return Payload(headers, value, can_repeat=False)


def _size_of(file: IO[bytes] | os.PathLike[str]) -> int | None:
    """The bytes that are left to read, or None if that is unknown, as for a pipe."""
    if isinstance(file, os.PathLike):
        return os.path.getsize(file) if os.path.isfile(file) else None

    try:
        start = file.tell()
        end = file.seek(0, os.SEEK_END)
        file.seek(start)
    except (OSError, AttributeError):
        return None
    return end - start


def _chunks(file: IO[bytes] | os.PathLike[str]) -> Iterator[bytes]:
    if isinstance(file, os.PathLike):
        with open(file, "rb") as opened:
            yield from _chunks(opened)
        return

    while chunk := file.read(_CHUNK_SIZE):
        if not isinstance(chunk, bytes):
            raise TypeError("a file to upload must be opened in binary mode")
        yield chunk


async def _as_async(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk
