"""How a spec's media types and styles decide a method's arguments, and what it sends."""

import inspect
import io
import re

import pytest

from tests.support import INTEGER, TEXT, array, record, ref, write
from tests.support.apis import (
    MockServer,
    content_of,
    one_client,
    parameter,
    spec_with,
)

pytestmark = one_client

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
BYTES = "application/octet-stream"
BINARY = {"type": "string", "format": "binary"}
PET = ref("Pet")
SCHEMAS = {"Pet": record("name", name=TEXT)}
REX = {"name": "Rex"}
REX_TEXT = b'{"name": "Rex"}'
RAW = "Binary | Iterator[bytes]"
MODEL = "models.Pet | Mapping[str, Any]"

# What the spec offers, the annotation of `body`, a value for it, and what is sent.
BODIES = [
    ({JSON: PET}, MODEL, REX, JSON, REX_TEXT),
    ({"*/*": PET}, MODEL, REX, JSON, REX_TEXT),
    ({"application/*": PET}, MODEL, REX, JSON, REX_TEXT),
    ({"text/json": PET}, MODEL, REX, "text/json", REX_TEXT),
    ({"a/b+json": PET}, MODEL, REX, "a/b+json", REX_TEXT),
    ({"a/b-json": PET}, MODEL, REX, "a/b-json", REX_TEXT),
    ({"a/b+json": PET, JSON: PET}, MODEL, REX, JSON, REX_TEXT),
    ({"*/*": PET, "a/b+json": PET}, MODEL, REX, "a/b+json", REX_TEXT),
    ({"application/json-patch+json": PET, "a/b+json": PET}, MODEL, REX, "a/b+json", REX_TEXT),
    ({"application/json-patch+json": {"type": "object"}}, None, [1], None, b"[1]"),
    ({FORM: PET, JSON: PET}, MODEL, REX, JSON, REX_TEXT),
    ({MULTIPART: PET, FORM: PET}, MODEL, REX, FORM, b"name=Rex"),
    ({"application/xml": PET, JSON: PET}, MODEL, REX, JSON, REX_TEXT),
    ({"application/xml": PET}, "str | bytes", "<é/>", "application/xml", "<é/>".encode()),
    ({"a/b+xml": TEXT}, "str | bytes", "a", "a/b+xml", b"a"),
    ({"application/yaml": PET}, MODEL, REX, "application/yaml", REX_TEXT),
    ({"application/x-yaml": TEXT}, "str | bytes", "a", "application/x-yaml", b"a"),
    ({"text/plain": TEXT}, "str | bytes", "a", "text/plain", b"a"),
    ({"text/plain; charset=utf-8": TEXT}, "str | bytes", "é", None, "é".encode()),
    ({"text/plain": TEXT, JSON: PET}, f"{MODEL} | str | bytes", "a", "text/plain", b"a"),
    ({"text/plain": TEXT, JSON: PET}, None, b"a", "text/plain", b"a"),
    ({"text/plain": TEXT, "a/b": BINARY}, RAW, b"a", "a/b", b"a"),
    ({FORM: PET, JSON: PET}, None, bytearray(b"a"), JSON, b"a"),
    ({"a/b": BINARY, "text/plain": TEXT}, RAW, "a", "text/plain", b"a"),
    ({"application/x-ndjson": TEXT, "a/b": BINARY}, RAW, b"a", "a/b", b"a"),
    ({FORM: PET}, MODEL, {"name": "é"}, FORM, b"name=%C3%A9"),
    ({JSON: BINARY}, RAW, b"a", BYTES, b"a"),
    ({"image/*": BINARY}, RAW, ("a.png", b"a"), BYTES, b"a"),
    ({"image/*": BINARY}, RAW, ("a.png", b"a", "image/png"), "image/png", b"a"),
    ({"application/x-ndjson": PET}, RAW, b"a", "application/x-ndjson", b"a"),
    ({}, "Any", REX, JSON, REX_TEXT),
]
LISTS = record(a=array(TEXT), b=array(TEXT), c=array(TEXT), d=TEXT, e=record(x=TEXT), f=TEXT)
ENCODING = {
    "a": {"explode": False},
    "b": {"style": "pipeDelimited"},
    "c": {"contentType": JSON},
    "d": {"contentType": "image/png, image/gif"},
    "e": {"style": "deepObject"},
    "f": {"contentType": "text/csv"},
}


def taking(schemas, **more):
    return {"requestBody": {"required": True, **content_of(schemas), **more}}


def encoded_as(media_type):
    return {"requestBody": {"content": {media_type: {"schema": LISTS, "encoding": ENCODING}}}}


PATHS = {
    "GET /bare": {},
    "POST /form": encoded_as(FORM),
    "POST /multipart": encoded_as(MULTIPART),
    "POST /mixed": taking({"multipart/mixed": record(file=BINARY)}),
    "POST /any": taking({JSON: {}}),
    "POST /any-form": taking({FORM: {}}),
    "POST /zip": taking({"application/zip": BINARY}),
    "GET /nothing": taking({JSON: {"type": "object", "additionalProperties": False}}),
    "DELETE /nothing": taking({JSON: {"type": "object", "additionalProperties": False}}),
    "GET /search": taking({JSON: PET}),
    "GET /closed": taking({JSON: record(a=TEXT) | {"additionalProperties": False}}),
    "GET /open": taking({JSON: {"type": "object"}}),
    "GET /defaults/{p}": {
        "parameters": [
            parameter("p", "path", array(TEXT)),
            parameter("q", "query", array(TEXT)),
            parameter("o", "query", {"type": "object"}),
            parameter("c", "cookie", array(TEXT)),
            parameter("h", "header", array(TEXT)),
            parameter("flat", "query", array(TEXT), explode=False),
            parameter("Accept", "header", required=True),
            parameter("Content-Type", "header", required=True),
            parameter("Authorization", "header", required=True),
        ]
    },
    "GET /{a}.{b}/é?fixed=1&{c}#part": {},
    "POST /documented": {
        "summary": "Adds.",
        "description": "At length.",
        "deprecated": True,
        "parameters": [
            parameter(
                "old", schema=TEXT | {"default": "x"}, description="An\n id.", deprecated=True
            ),
            parameter(
                "size", schema=INTEGER | {"description": "Few.", "default": 0}, required=True
            ),
            parameter("bare", schema=TEXT | {"default": ""}),
        ],
        **taking({JSON: PET, FORM: PET}, description="The pet.", required=False),
    },
}
for number, (offered, *_) in enumerate(BODIES):
    PATHS[f"POST /body/{number}"] = taking(offered)


@pytest.fixture
def api(api_of):
    return api_of(spec_with(PATHS, SCHEMAS))


def sent(api, label, /, **arguments):
    server = MockServer()
    api.call(api.mocked(server), label, **arguments)
    return server.requests[0]


def method_of(api, label):
    return api.mocked(MockServer()).operation(label)


def test_how_each_kind_of_body_is_typed_and_sent(api):
    for number, (offered, annotation, value, media_type, content) in enumerate(BODIES):
        label = f"POST /body/{number}"
        request = sent(api, label, body=value)
        expected_type = media_type or next(iter(offered))
        assert (request.headers["content-type"], request.content) == (expected_type, content)
        if annotation:
            assert method_of(api, label).__annotations__["body"] == annotation, offered


LIST_VALUES = {"a": ["1", "2"], "b": ["1", "2"], "c": ["1"], "d": "1", "e": {"x": "1"}, "f": "1"}


def test_the_encoding_of_a_forms_fields(api):
    request = sent(api, "POST /form", body=LIST_VALUES)
    assert request.content == b"a=1,2&b=1%7C2&c=%5B%221%22%5D&d=1&e%5Bx%5D=1&f=1"


def test_the_encoding_of_parts(api):
    content = sent(api, "POST /multipart", body=LIST_VALUES).content.decode()
    assert re.findall(r'name="(.*)"\r\n(?:Content-Type: (.*)\r\n)?\r\n(.*)\r\n', content) == [
        ("a", "", "1,2"),
        ("b", "", "1|2"),
        ("c", JSON, '["1"]'),
        ("d", "", "1"),
        ("e[x]", "", "1"),
        ("f", "text/csv", "1"),
    ]


def test_a_multipart_body_always_has_its_own_media_type_and_boundary(api):
    for label, body, media_type in (
        ("POST /multipart", {}, MULTIPART),
        ("POST /multipart", {"d": "1"}, MULTIPART),
        ("POST /mixed", {"file": "text"}, "multipart/mixed"),
    ):
        server = MockServer()
        api.call(api.mocked(server, headers={"Content-Type": JSON}), label, body=body)
        (request,) = server.requests
        sent_type, boundary = request.headers["content-type"].split("; boundary=")
        assert sent_type == media_type and request.content.endswith(f"--{boundary}--\r\n".encode())
    assert b'filename="file"' in request.content


def test_content_type_may_be_one_that_the_spec_lacks(api):
    request = sent(api, "POST /documented", size=1, body=REX, content_type="a/b+json")
    assert (request.headers["content-type"], request.content) == ("a/b+json", REX_TEXT)
    request = sent(api, "POST /documented", size=1, body=REX, content_type=f"{FORM}; a=b")
    assert (request.headers["content-type"], request.content) == (f"{FORM}; a=b", b"name=Rex")


def test_a_file_is_sent_from_where_it_stands_and_null_as_json(api):
    file = io.BytesIO(b"abc")
    file.seek(1)
    request = sent(api, "POST /zip", body=file)
    assert (request.content, request.headers["content-length"]) == (b"bc", "2")
    assert sent(api, "POST /any", body=api.models.NULL).content == b"null"


def test_a_body_that_cannot_be_sent(api):
    for label, body, reason in (
        ("POST /zip", {"a": 1}, "is text, bytes or a file"),
        ("POST /any-form", [1], "a form is a model or a dict"),
        ("POST /any", {"a": b"1"}, "JSON"),
    ):
        with pytest.raises(api.models.ModelError, match=reason):
            sent(api, label, body=body)
    with write("a.txt", "a").open() as text_file, pytest.raises(TypeError, match="binary mode"):
        sent(api, "POST /zip", body=text_file)


def test_which_methods_take_a_body_and_a_content_type(api):
    for label, arguments in (
        ("GET /nothing", []),
        ("DELETE /nothing", ["body"]),
        ("GET /search", ["body"]),
        ("GET /closed", ["body"]),
        ("GET /open", ["body"]),
        ("POST /zip", ["body", "content_type"]),
    ):
        assert list(inspect.signature(method_of(api, label)).parameters) == arguments


def test_the_styles_that_parameters_have_by_default(api):
    label = "GET /defaults/{p}"
    values = {"p": ("a", "b"), "q": range(2), "c": iter("ab"), "h": ["a", None], "flat": {"a"}}
    request = sent(api, label, o={"x": [1, 2], "y": None, "z": {"a": True}}, **values)
    assert request.url.raw_path == b"/defaults/a,b?q=0&q=1&x=1&x=2&z=%7B%22a%22%3A%20true%7D&flat=a"
    assert (request.headers["cookie"], request.headers["h"]) == ("c=a; c=b", "a,")
    assert sent(api, label, p=["a"], flat=["a", "b"]).url.query == b"flat=a,b"
    assert sent(api, label, p=["a"], flat=[], o={}).url.raw_path == b"/defaults/a"


def test_an_argument_wins_over_a_credential_and_that_over_the_clients_headers(api):
    server = MockServer()
    client = api.mocked(server, token="t", headers={"Authorization": "own", "h": "own"})
    api.call(client, "GET /defaults/{p}", p="a")
    api.call(client, "GET /defaults/{p}", p="a", h=" given\t", authorization="given")
    assert [
        (request.headers["authorization"], request.headers["h"]) for request in server.requests
    ] == [
        ("Bearer t", "own"),
        ("given", "given"),
    ]


@pytest.mark.parametrize("headers", [{"a b": "1"}, {"a": 1}, {"a": "\0"}, {"a": "\x7f"}])
def test_a_header_that_cannot_be_sent_is_refused(api, headers):
    with pytest.raises(ValueError, match="header"):
        api.mocked(MockServer(), headers=headers)


def test_a_path_with_two_placeholders_in_a_segment_and_a_query(api):
    label = "GET /{a}.{b}/é?fixed=1&{c}#part"
    assert sent(api, label, a="1", b="2").url.raw_path == b"/1.2/%C3%A9?fixed=1"
    with pytest.raises(ValueError, match="is part of the path"):
        sent(api, label, a="1", b="")


def test_a_methods_signature_and_docstring(api):
    method = method_of(api, "POST /documented")
    assert str(inspect.signature(method)).replace("'", "") == (
        "(*, old: str | None = None, size: int, bare: str | None = None, "
        f"body: {MODEL} | None = None, content_type: str | None = None) -> None"
    )
    assert inspect.getdoc(method).split("\n\n") == [
        "Adds.",
        "At length.",
        "Deprecated.",
        "POST /documented",
        "Args:\n"
        '    old: An id. Deprecated. The spec\'s default is "x".\n'
        "    size: Few. The spec's default is 0.\n"
        "    body: The pet.\n"
        f"    content_type: The spec has {JSON},\n"
        f"    {FORM}.",
    ]
    assert inspect.getdoc(method_of(api, "GET /bare")) == "GET /bare"


def test_swaggers_form_fields_choose_the_media_type(api_of):
    text = {"name": "note", "in": "formData", "type": "string"}
    file = {"name": "file", "in": "formData", "type": "file"}
    paths = {
        "POST /text": {"parameters": [text], "consumes": [JSON]},
        "POST /parts": {"parameters": [text], "consumes": [MULTIPART]},
        "POST /file": {"parameters": [text, file], "consumes": [FORM]},
    }
    api = api_of(spec_with(paths, version="2.0"))
    for label, media_type in zip(paths, [FORM, MULTIPART, MULTIPART], strict=True):
        assert sent(api, label, note="a").headers["content-type"].startswith(media_type)
    assert sent(api, "POST /text", note="a", body={"note": "b"}).content == b"note=a"
    assert sent(api, "POST /text", body=api.models.PostTextBody(note="b")).content == b"note=b"
    with pytest.raises(TypeError, match="beside form fields"):
        sent(api, "POST /text", note="a", body=b"x")
