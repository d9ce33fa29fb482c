"""A request's body: JSON, a form, files, text or bytes."""

from __future__ import annotations

import os
from collections.abc import AsyncIterable, AsyncIterator, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import IO, Any, NamedTuple

from ..models.codecs import Policy
from ..models.errors import ModelError
from ..models.formats import File, as_file, is_file
from ..models.json_text import dumps, json_text
from ..models.values import NULL
from .spec import JSON, Body, codec_of, essence, is_json
from .styles import escape, nested_keys, spell_pairs, text_of

_BYTES = "application/octet-stream"
_CHUNK = 64 * 1024


class Payload(NamedTuple):
    """A body as the HTTP library takes it."""

    headers: dict[str, str]
    content: Any = None
    files: list[tuple[str, Any]] | None = None
    can_repeat: bool = True
    """False for an open file or an iterator, which sending uses up."""


def payload_for(
    bodies: Sequence[Body], value: Any, content_type: str | None, is_async: bool
) -> Payload:
    """Encode a value as the first of the spec's media types that takes it."""
    if content_type:
        named = [b for b in bodies if essence(b.media_type) == essence(content_type)]
        bodies = [b._replace(media_type=content_type) for b in named or bodies]
    if _is_raw(value):
        return _raw(value, min(bodies, key=_distance_from_raw), is_async)
    errors = []
    for body in bodies:
        try:
            return _encoded(value, body, is_async)
        except ModelError as error:
            errors.append(error)
    raise errors[0]


def _is_raw(value: Any) -> bool:
    """Bytes and files are sent as they are, whatever the spec says."""
    return is_file(value) or isinstance(value, Iterator | AsyncIterable)


def _distance_from_raw(body: Body) -> int:
    return ("bytes", "text", "json", "form", "multipart").index(body.kind)


def _encoded(value: Any, body: Body, is_async: bool) -> Payload:
    if body.kind in ("text", "bytes"):
        if not isinstance(value, str) and not is_file(value := as_file(value)):
            raise ModelError(f"a body of {body.media_type} is text, bytes or a file")
        return _raw(value, body, is_async)
    if isinstance(value, str) and essence(body.media_type).endswith("yaml"):
        return _raw(value, body, is_async)
    codec = codec_of(body.type)
    try:
        taken = None if value is NULL else codec.take(value, Policy())
    except ModelError as error:
        raise error.by_program() from None
    if body.kind == "json":
        try:
            text = json_text(lambda: codec.write(taken))
        except TypeError as error:
            raise ModelError(f"the body cannot be JSON: {error}") from None
        return Payload({"content-type": body.media_type}, text.encode())
    wire = codec.write(taken)
    if not isinstance(wire, Mapping):
        raise ModelError("a form is a model or a dict")
    if body.kind == "multipart":
        return _multipart(wire, body)
    pairs = (pair for entry in wire.items() for pair in _form_pairs(*entry, body))
    text = "&".join(f"{name}={text}" for name, text in pairs)
    return Payload({"content-type": body.media_type}, text.encode())


def _form_pairs(key: str, value: Any, body: Body) -> list[tuple[str, str]]:
    if key in body.styles:
        return spell_pairs(key, value, *body.styles[key], escape)
    # Without a style, an object is JSON, and a list repeats its name.
    is_whole = isinstance(value, dict) or is_json(body.part_types.get(key, ""))
    return spell_pairs(key, dumps(value) if is_whole else value, "form", True, escape)


def _multipart(wire: Mapping[str, Any], body: Body) -> Payload:
    parts: list[tuple[str, Any]] = []
    for key, value in wire.items():
        style, explode = body.styles.get(key, ("form", True))
        media_type = body.part_types.get(key)
        if style == "deepObject":
            entries = list(nested_keys(key, value))
        elif not isinstance(value, list) or is_json(media_type or ""):
            entries = [(key, value)] if value is not None else []
        elif explode:
            entries = [(key, item) for item in value]
        else:
            entries = list(spell_pairs(key, value, style, explode, str))
        parts += [(name, _part(name, item, media_type)) for name, item in entries]
    if not parts:
        # The library would send no body at all, and no media type.
        media_type = "multipart/form-data; boundary=empty"
        return Payload({"content-type": media_type}, b"--empty--\r\n")
    headers = {}
    if essence(body.media_type) != "multipart/form-data":
        boundary = os.urandom(16).hex()
        headers["content-type"] = f"{essence(body.media_type)}; boundary={boundary}"
    can_repeat = all(isinstance(part[1], bytes) for _, part in parts)
    return Payload(headers, files=parts, can_repeat=can_repeat)


def _part(name: str, value: Any, declared: str | None) -> tuple[Any, Any, Any]:
    """The file name, the content and the media type of one part."""
    if not is_file(value) and declared != _BYTES:
        is_object = isinstance(value, dict | list)
        return None, text_of(value).encode(), declared or (JSON if is_object else None)
    file = value if isinstance(value, File) else File(value)
    content: Any = file.content
    path = content if isinstance(content, os.PathLike) else getattr(content, "name", "")
    own_name = os.path.basename(path) if isinstance(path, str | os.PathLike) else ""
    if isinstance(content, os.PathLike):
        with open(content, "rb") as opened:
            content = opened.read()
    elif not hasattr(content, "read"):
        content = bytes(content) if is_file(content) else text_of(content).encode()
    # Without a media type, the library goes by the file's name.
    media_type = file.media_type or (declared if declared != _BYTES else None)
    return file.name or own_name or name, content, media_type


def _raw(value: Any, body: Body, is_async: bool) -> Payload:
    media_type = _BYTES if "*" in body.media_type else body.media_type
    if isinstance(value, File):
        value, media_type = value.content, value.media_type or media_type
    headers = {"content-type": media_type}
    if isinstance(value, str):
        if (
            media_type.startswith("text/")
            and not value.isascii()
            and ";" not in media_type
        ):
            headers["content-type"] += "; charset=utf-8"
        return Payload(headers, value.encode())
    if isinstance(value, bytes | bytearray):
        return Payload(headers, bytes(value))
    if is_file(value):
        if (size := _size_of(value)) is not None:
            headers["content-length"] = str(size)
        value = _chunks(value)
    if is_async and isinstance(value, Iterator):
        value = _as_async(value)
    return Payload(headers, value, can_repeat=False)


def _size_of(file: IO[bytes] | os.PathLike[str]) -> int | None:
    if isinstance(file, os.PathLike):
        return os.stat(file).st_size if os.path.isfile(file) else None
    with suppress(OSError, AttributeError):
        start = file.tell()
        end = file.seek(0, os.SEEK_END)
        file.seek(start)
        return end - start
    return None


def _chunks(file: IO[bytes] | os.PathLike[str]) -> Iterator[bytes]:
    with (
        open(file, "rb")
        if isinstance(file, os.PathLike)
        else nullcontext(file) as source
    ):
        while chunk := source.read(_CHUNK):
            if not isinstance(chunk, bytes):
                raise TypeError("a file to upload must be opened in binary mode")
            yield chunk


async def _as_async(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk
