"""How a client sends each body and reads each reply, also where the spec's media types mislead."""

import re
from typing import NamedTuple, TypeAlias

from specfix.document import mapping_at, text_at
from specfix.spec import Body, Operation, Schema
from specfix.spec.inline import distinct_content
from specfix.spec.media import Kind, essence, kind_of
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import (
    ANYTHING,
    ListOf,
    MapOf,
    Record,
    Scalar,
    Shape,
    members_of,
    non_null_members,
)

JSON = "application/json"
STREAMS = ("lines", "events")
"""The kinds of body that arrive piece by piece: JSON Lines, and server-sent events."""
RAW_KINDS = ("text", "bytes")
"""The kinds of body that a program gives or gets as they are, with no model."""

_BYTES = "application/octet-stream"
_FORM = "application/x-www-form-urlencoded"
_MULTIPART = "multipart/form-data"
_PRINTABLE_ASCII = re.compile(r"[ -~]+")
_ONE_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)


class Content(NamedTuple):
    """One media type of a body or a reply."""

    media_type: str
    kind: Kind
    shape: Shape


Replies: TypeAlias = dict[str, list[Content]]
"""The possible contents of a reply, by status. The preferred media type comes first."""


class FieldStyle(NamedTuple):
    """OpenAPI's `style` and `explode`, for a field of a form."""

    style: str
    explode: bool


class Encodings(NamedTuple):
    """How the fields of a form are sent, for those that are not sent in the usual way."""

    styles: dict[str, FieldStyle]
    part_types: dict[str, str]
    """The media type of each field's part in a multipart form."""


def request_contents(shaper: Shaper, operation: Operation) -> list[Content]:
    """The ways to send an operation's body, the preferred one first."""
    body = operation.body
    if body is None:
        return []

    offered = _offered(shaper, body)
    is_swagger_form = bool(body.fields)
    if is_swagger_form and offered:
        return _swagger_forms(offered)
    # Some specs, such as Stripe's, give every GET a body that can only be empty.
    if operation.method in ("GET", "HEAD") and all(map(_is_empty, body.content.values())):
        return []
    if not offered:
        return [Content(JSON, "json", ANYTHING)]

    # Swagger has one schema for all its media types, though it describes only the JSON. So a raw
    # type that claims to hold objects, such as XML, is dropped unless nothing else is left.
    contents = [_as_sent(content) for content in offered]
    described = []
    for content in contents:
        is_misdescribed = content.kind in RAW_KINDS and _is_structured(content.shape)
        if not is_misdescribed:
            described.append(content)

    by_media_type = {content.media_type: content for content in described or contents}
    return list(by_media_type.values())


def replies_of(shaper: Shaper, operation: Operation) -> Replies:
    """What an operation's reply can be, for each status or range such as `4XX`."""
    replies = {}
    for status, response in operation.responses.items():
        replies[status.replace("x", "X")] = _reply_contents(shaper, response)
    return replies


def encodings_of(body: Body, content: Content) -> Encodings:
    """A form's encodings, from Swagger's `collectionFormat` or from OpenAPI 3's `encoding`."""
    styles = {}
    for name, field in body.fields.items():
        if field.schema.types == ("array",) and not field.explode:
            styles[name] = FieldStyle(field.style, explode=False)
    part_types = dict.fromkeys(_file_fields(content.shape), _BYTES)

    # `body.keywords` has the spec's `content[MEDIA_TYPE].encoding` as "encoding of MEDIA_TYPE".
    encodings = mapping_at(body.keywords.get(f"encoding of {content.media_type}"))
    for name, encoding in encodings.items():
        if not isinstance(encoding, dict):
            continue
        if "style" in encoding or "explode" in encoding:
            style = text_at(encoding, "style") or "form"
            explode = encoding.get("explode", style == "form")
            styles[name] = FieldStyle(style, bool(explode))

        # A list of media types or a wildcard cannot be sent as a part's type.
        media_type = text_at(encoding, "contentType")
        if _ONE_MEDIA_TYPE.fullmatch(media_type):
            part_types[name] = media_type
    return Encodings(styles, part_types)


def _offered(shaper: Shaper, body: Body) -> list[Content]:
    """A body's contents as the spec has them, without media types that are invalid in a header."""
    contents = []
    for media_type, schema in distinct_content(shaper.spec, body).items():
        if _PRINTABLE_ASCII.fullmatch(media_type):
            shape = shaper.shape_at(schema)
            contents.append(Content(media_type.strip(), kind_of(media_type), shape))
    return contents


def _swagger_forms(offered: list[Content]) -> list[Content]:
    """The ways to send `formData`. Only a form can carry that, whatever `consumes` says."""
    shape = offered[0].shape
    if _file_fields(shape):
        forms = [content for content in offered if content.kind == "multipart"]
        return forms or [Content(_MULTIPART, "multipart", shape)]

    forms = [content for content in offered if content.kind in ("form", "multipart")]
    return forms or [Content(_FORM, "form", shape)]


def _as_sent(content: Content) -> Content:
    """A request's content as the client sends it, with a misleading type or shape corrected."""
    media_type, kind, shape = content
    if _is_binary(shape) or kind in STREAMS:
        if kind == "json":
            media_type = _BYTES
        return Content(media_type, "bytes", shape)

    if kind == "json":
        # Kubernetes calls every patch an object, but a JSON patch is a list.
        is_any_object = isinstance(shape, MapOf) and not shape.is_declared
        if is_any_object and essence(media_type) == "application/json-patch+json":
            return Content(media_type, kind, ListOf(ANYTHING))
        if "*" in media_type:
            return Content(JSON, kind, shape)
        return content

    if _is_structured(shape) and essence(media_type).endswith("yaml"):
        # JSON is YAML too.
        return Content(media_type, "json", shape)
    return content


def _reply_contents(shaper: Shaper, response: Body) -> list[Content]:
    """The possible contents of one response. Of those that are read alike, the first is kept."""
    offered = _offered(shaper, response)
    has_json = any(content.kind == "json" for content in offered)

    distinct: dict[tuple[Kind, Shape | None], Content] = {}
    for content in offered:
        read = _as_read(content, has_json)
        if read is None:
            continue
        # Text and bytes are read in the same way whatever their shape is.
        shape = None if read.kind in RAW_KINDS else read.shape
        distinct.setdefault((read.kind, shape), read)
    return list(distinct.values())


def _as_read(content: Content, has_json: bool) -> Content | None:
    """A response's content as the client reads it, or None if the client never requests it."""
    media_type, kind, shape = content
    if kind in STREAMS:
        # The shape is that of one line or event.
        if kind == "lines" and isinstance(shape, ListOf):
            shape = shape.item
        if not _is_structured(shape):
            shape = ANYTHING
        return Content(media_type, kind, shape)

    if _is_binary(shape):
        if kind == "json":
            # A file is not JSON, whatever the spec says, so any media type is accepted.
            media_type = "*/*"
        return Content(media_type, "bytes", shape)

    if kind == "json":
        # A reply that the spec calls a JSON string is often bare text, without quotes.
        if shape in (Scalar("string"), Scalar("string", "byte")):
            return Content(media_type, "text", shape)
        return content

    if _is_structured(shape):
        # The same data as XML, say, is of no use where there is JSON.
        if has_json:
            return None
        if essence(media_type) in ("text/plain", _BYTES):
            # Objects under such a vague media type are taken to be JSON.
            return Content(media_type, "json", shape)

    if kind == "text":
        return content
    return Content(media_type, "bytes", shape)


def _is_binary(shape: Shape) -> bool:
    """Whether a shape is a string with the format `binary`, nullable or not."""
    members = non_null_members(shape)
    if len(members) != 1:
        return False
    return isinstance(members[0], Scalar) and members[0].format == "binary"


def _file_fields(shape: Shape) -> list[str]:
    """The fields of a form that hold a file, or a list of files."""
    if not isinstance(shape, Record):
        return []

    keys = []
    for key, member in shape.members.items():
        field_shape = member.shape
        if isinstance(field_shape, ListOf):
            field_shape = field_shape.item
        if _is_binary(field_shape):
            keys.append(key)
    return keys


def _is_structured(shape: Shape) -> bool:
    """Whether a shape has objects or lists, which only JSON or a form can carry."""
    return any(isinstance(member, Record | ListOf | MapOf) for member in members_of(shape))


def _is_empty(schema: Schema) -> bool:
    """Whether a schema has no properties and forbids additional ones, so that only `{}` fits."""
    return schema.ref is None and not schema.properties and schema.additional is False
