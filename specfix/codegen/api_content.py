"""How a client sends each body and reads each reply, also where the spec's media types mislead."""

import re
from typing import NamedTuple

from specfix.document import mapping_at, text_at
from specfix.spec import Body, Operation, Schema
from specfix.spec.inline import distinct_content
from specfix.spec.media import Kind, essence, kind_of
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import ANYTHING, NULL, ListOf, MapOf, Record, Scalar, Shape, members_of

JSON = "application/json"
BYTES = "application/octet-stream"
STREAMS = ("lines", "events")
_FORM = "application/x-www-form-urlencoded"
_SENDABLE = re.compile(r"[ -~]+")


class Content(NamedTuple):
    """One media type of a body or a reply."""

    media_type: str
    kind: Kind
    shape: Shape


class Encodings(NamedTuple):
    """How the fields of a form are spelt, where that is not the usual way."""

    styles: dict[str, tuple[str, bool]]
    part_types: dict[str, str]


def request_contents(shaper: Shaper, operation: Operation) -> list[Content]:
    """The ways to send an operation's body, the preferred one first."""
    if (body := operation.body) is None:
        return []
    offered = _offered(shaper, body)
    if body.fields and offered:
        has_file = bool(_file_fields(offered[0].shape))
        forms = [c for c in offered if c.kind == "multipart" or (c.kind == "form" and not has_file)]
        media_type = "multipart/form-data" if has_file else _FORM
        return forms or [Content(media_type, kind_of(media_type), offered[0].shape)]
    if operation.method in ("GET", "HEAD") and all(map(_is_empty, body.content.values())):
        return []
    contents = [_as_sent(each) for each in offered] or [Content(JSON, "json", ANYTHING)]
    # Swagger has one schema for all its media types, though it describes only the JSON.
    described = [c for c in contents if c.kind not in ("text", "bytes") or not _is_data(c.shape)]
    return list({each.media_type: each for each in described or contents}.values())


def reply_contents(shaper: Shaper, response: Body) -> list[Content]:
    """What a reply with one status can be, the preferred type first."""
    offered = _offered(shaper, response)
    has_json = any(each.kind == "json" for each in offered)
    contents: dict[tuple[Kind, Shape | None], Content] = {}
    for media_type, kind, shape in offered:
        if kind == "lines" and isinstance(shape, ListOf):
            shape = shape.item
        if kind in STREAMS:
            shape = shape if _is_data(shape) else ANYTHING
        elif _is_binary(shape):
            media_type = "*/*" if kind == "json" else media_type
            kind = "bytes"
        elif kind == "json":
            kind = "text" if shape in (Scalar("string"), Scalar("string", "byte")) else kind
        elif _is_data(shape) and has_json:
            continue
        elif _is_data(shape) and essence(media_type) in ("text/plain", BYTES):
            kind = "json"
        elif kind != "text":
            kind = "bytes"
        key = kind, None if kind in ("text", "bytes") else shape
        contents.setdefault(key, Content(media_type, kind, shape))
    return list(contents.values())


def encodings_of(body: Body, content: Content) -> Encodings:
    """From Swagger's `collectionFormat`, or from OpenAPI 3's `encoding`."""
    styles: dict[str, tuple[str, bool]] = {
        name: (each.style, each.explode)
        for name, each in body.fields.items()
        if each.schema.types == ("array",) and not each.explode
    }
    part_types = dict.fromkeys(_file_fields(content.shape), BYTES)
    for name, raw in mapping_at(body.keywords.get(f"encoding of {content.media_type}")).items():
        if not isinstance(raw, dict):
            continue
        if "style" in raw or "explode" in raw:
            style = text_at(raw, "style") or "form"
            styles[name] = style, bool(raw.get("explode", style == "form"))
        # A list or a wildcard only says what the program may choose from.
        if re.fullmatch(r"[\w.+-]+/[\w.+-]+", media_type := text_at(raw, "contentType"), re.ASCII):
            part_types[name] = media_type
    return Encodings(styles, part_types)


def _offered(shaper: Shaper, body: Body) -> list[Content]:
    return [
        Content(media_type.strip(), kind_of(media_type), shaper.shape_at(schema))
        for media_type, schema in distinct_content(shaper.spec, body).items()
        if _SENDABLE.fullmatch(media_type)
    ]


def _as_sent(content: Content) -> Content:
    media_type, kind, shape = content
    if _is_binary(shape) or kind in STREAMS:
        return Content(BYTES if kind == "json" else media_type, "bytes", shape)
    if kind == "json":
        is_free = isinstance(shape, MapOf) and not shape.is_declared
        if is_free and essence(media_type) == "application/json-patch+json":
            return content._replace(shape=ListOf(ANYTHING))
        return content._replace(media_type=JSON) if "*" in media_type else content
    if _is_data(shape) and essence(media_type).endswith("yaml"):
        # JSON is YAML too.
        return content._replace(kind="json")
    return content


def _is_binary(shape: Shape) -> bool:
    only, *others = [each for each in members_of(shape) if each != NULL] or [NULL]
    return not others and isinstance(only, Scalar) and only.format == "binary"


def _file_fields(shape: Shape) -> list[str]:
    members = shape.members if isinstance(shape, Record) else {}
    inner = {
        k: m.shape.item if isinstance(m.shape, ListOf) else m.shape for k, m in members.items()
    }
    return [key for key, each in inner.items() if _is_binary(each)]


def _is_data(shape: Shape) -> bool:
    """Whether a shape has objects or lists, which only JSON or a form can carry."""
    return any(isinstance(each, Record | ListOf | MapOf) for each in members_of(shape))


def _is_empty(schema: Schema) -> bool:
    return schema.ref is None and not schema.properties and schema.additional is False
