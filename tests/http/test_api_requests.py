"""What a generated client puts on the wire, as a server on loopback sees it."""

import io
import json
import random
import tempfile
from datetime import UTC, date, datetime
from email.parser import BytesParser
from email.policy import HTTP
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, unquote
from uuid import UUID

import pytest

from tests.support import INTEGER, TEXT, array, as_json, record, ref, write
from tests.support.apis import content_of, parameter, saying, spec_with

BINARY = {"type": "string", "format": "binary"}
VALUES = {
    "string": (TEXT, "blue"),
    "array": (array(TEXT), ["blue", "black", "brown"]),
    "object": (record(R=INTEGER, G=INTEGER, B=INTEGER), {"R": 100, "G": 200, "B": 150}),
}
# The facts of "Style Examples" in OpenAPI 3.1.1: for a string, an array and an object.
STYLES = [
    ("path", "matrix", False, ";color=blue", ";color=blue,black,brown", ";color=R,100,G,200,B,150"),
    (
        "path",
        "matrix",
        True,
        ";color=blue",
        ";color=blue;color=black;color=brown",
        ";R=100;G=200;B=150",
    ),
    ("path", "label", False, ".blue", ".blue,black,brown", ".R,100,G,200,B,150"),
    ("path", "label", True, ".blue", ".blue.black.brown", ".R=100.G=200.B=150"),
    ("path", "simple", False, "blue", "blue,black,brown", "R,100,G,200,B,150"),
    ("path", "simple", True, "blue", "blue,black,brown", "R=100,G=200,B=150"),
    ("header", "simple", False, "blue", "blue,black,brown", "R,100,G,200,B,150"),
    ("header", "simple", True, "blue", "blue,black,brown", "R=100,G=200,B=150"),
    ("query", "form", False, "color=blue", "color=blue,black,brown", "color=R,100,G,200,B,150"),
    (
        "query",
        "form",
        True,
        "color=blue",
        "color=blue&color=black&color=brown",
        "R=100&G=200&B=150",
    ),
    (
        "query",
        "spaceDelimited",
        False,
        None,
        "color=blue%20black%20brown",
        "color=R%20100%20G%20200%20B%20150",
    ),
    (
        "query",
        "pipeDelimited",
        False,
        None,
        "color=blue%7Cblack%7Cbrown",
        "color=R%7C100%7CG%7C200%7CB%7C150",
    ),
    ("query", "deepObject", True, None, None, "color%5BR%5D=100&color%5BG%5D=200&color%5BB%5D=150"),
    ("cookie", "form", False, "color=blue", "color=blue,black,brown", "color=R,100,G,200,B,150"),
    (
        "cookie",
        "form",
        True,
        "color=blue",
        "color=blue; color=black; color=brown",
        "R=100; G=200; B=150",
    ),
]


@pytest.fixture
def sent(api_of, web):
    """Makes a call, and gives the request that arrived."""
    web.serve(saying(204), "*")

    @cache  # A new client loads the system's certificates, which takes far longer than a call.
    def connected(spec_text):
        api = api_of(json.loads(spec_text))
        return api, api.client(web.url + "/base/")

    def send(spec, label, /, **arguments):
        api, client = connected(json.dumps(spec))
        assert api.call(client, label, **arguments) is None
        return web.requests[-1]

    return send


def parts_of(request):
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    return [
        (
            part.get_param("name", header="content-disposition"),
            part.get_filename(),
            part["content-type"],
            part.get_payload(decode=True),
        )
        for part in BytesParser(policy=HTTP).parsebytes(head + request.body).iter_parts()
    ]


def test_the_table_of_parameter_styles(sent):
    cases, paths = [], {}
    for place, style, explode, *spellings in STYLES:
        for (schema, value), expected in zip(VALUES.values(), spellings, strict=True):
            label = f"GET /{len(paths)}/"
            if place == "path":
                label += "{color}"
            paths[label] = {
                "parameters": [parameter("color", place, schema, style=style, explode=explode)]
            }
            if expected:
                cases.append((label, place, value, expected))
    assert len(cases) == 41
    for label, place, value, expected in cases:
        request = sent(spec_with(paths), label, color=value)
        seen = {
            "path": request.path.rpartition("/")[2],
            "query": request.path.partition("?")[2],
            "header": request.headers["color"],
            "cookie": request.headers["cookie"],
        }
        assert seen[place] == expected, label


def test_each_collection_format(sent):
    formats = {"csv": "a,b", "ssv": "a b", "tsv": "a\tb", "pipes": "a|b"}

    def lists(place, names):
        return [
            {"name": f"{place}_{n}", "in": place, "collectionFormat": n, "required": True}
            | array(TEXT)
            for n in names
        ]

    declared = [*lists("query", [*formats, "multi"]), *lists("formData", [*formats, "multi"])]
    declared += [*lists("header", formats), *lists("path", formats)]
    label = "POST /" + "/".join(f"{{path_{name}}}" for name in formats)
    spec = spec_with({label: {"parameters": declared}}, version="2.0")
    request = sent(
        spec, label, **{field["name"].replace("Data", "_data"): ["a", "b"] for field in declared}
    )
    path, query = request.path.split("?")
    assert list(map(unquote, path.split("/")[2:])) == list(formats.values())
    assert [request.headers[f"header_{name}"] for name in formats] == list(formats.values())
    for text in (query, request.body.decode()):
        assert [value for _, value in parse_qsl(text)] == [*formats.values(), "a", "b"]


EVERYWHERE = spec_with(
    {
        "GET /a/{p}/b": {
            "parameters": [
                *(parameter(name[0], name) for name in ("path", "query", "header", "cookie")),
                parameter("r", "query", allowReserved=True),
            ]
        }
    }
)


def test_any_text_stays_in_its_place(sent):
    chance = random.Random(0)
    pieces = [*"/?#&=;,+% .\\\"'{}", "..", "%2F", "%", "é", "名", "a"]
    texts = ["".join(chance.choices(pieces, k=4)) + "x" for _ in range(60)]
    for text in ["../x", "a?b", "a#b", "//other.invalid/", *texts]:
        request = sent(EVERYWHERE, "GET /a/{p}/b", p=text, q=text, c=text, r=text)
        path, _, query = request.path.partition("?")
        assert list(map(unquote, path.split("/"))) == ["", "base", "a", text, "b"]
        assert [key for key, _ in parse_qsl(query)] == ["q", "r"] and parse_qsl(query)[0][1] == text
        name, value = request.headers["cookie"].split("=", 1)
        assert (name, unquote(value)) == ("c", unquote(text)) and not {*'; ,"'} & {*value}
    assert sent(EVERYWHERE, "GET /a/{p}/b", p="x", c="YQ+/==").headers["cookie"] == "c=YQ+/=="
    assert sent(EVERYWHERE, "GET /a/{p}/b", p="x", r="a/b:c").path.endswith("?r=a/b:c")


@pytest.mark.parametrize(
    "arguments",
    [{"p": ".."}, {"p": "."}, {"p": ""}, {"p": None}, {"p": "x", "h": "secret\r\nX-Evil: 1"}],
)
def test_what_no_escaping_could_keep_in_its_place_is_refused(sent, web, arguments):
    with pytest.raises(ValueError) as caught:
        sent(EVERYWHERE, "GET /a/{p}/b", **arguments)
    assert not web.requests and "secret" not in str(caught.value)


def test_values_of_other_types_and_a_parameter_with_content(sent):
    names = ("flag", "day", "moment", "id", "zero", "unset")
    where = {"name": "where", "in": "query", **as_json(record(pageSize=INTEGER))}
    spec = spec_with(
        {"GET /a?beta=true": {"parameters": [*(parameter(n, "query") for n in names), where]}}
    )
    values = (False, date(2024, 1, 31), datetime(2024, 1, 31, 12, tzinfo=UTC), UUID(int=1), 0, None)
    request = sent(
        spec, "GET /a?beta=true", where={"page_size": 1}, **dict(zip(names, values, strict=True))
    )
    assert [value for _, value in parse_qsl(request.path.partition("?")[2])] == [
        *("true", "false", "2024-01-31", "2024-01-31T12:00:00Z", str(UUID(int=1)), "0"),
        '{"pageSize": 1}',
    ]
    with pytest.raises(ValueError, match="time zone"):
        sent(spec, "GET /a?beta=true", moment=datetime(2024, 1, 31))


def with_body(schemas, required=True, **more):
    content = content_of(schemas)["content"]
    body = {"required": required, "content": {key: entry | more for key, entry in content.items()}}
    return spec_with({"POST /a": {"requestBody": body}}, {"Pet": record("petName", petName=TEXT)})


def test_a_json_body_is_a_model_a_dict_or_bytes(sent, api_of, web):
    spec = with_body({"application/json": ref("Pet")}, required=False)
    models = api_of(spec).models
    for body in (models.Pet(pet_name="é"), {"pet_name": "é"}, '{"petName": "é"}'.encode()):
        request = sent(spec, "POST /a", body=body)
        assert json.loads(request.body) == {"petName": "é"}
        assert request.headers["Content-Type"] == "application/json"
    request = sent(spec, "POST /a")
    assert (request.body, request.headers["Content-Type"]) == (b"", None)
    with pytest.raises(models.ModelError, match="did you mean"):
        sent(spec, "POST /a", body={"pet_nam": "a"})
    assert len(web.requests) == 4


def test_a_form_with_nested_keys(sent):
    line = record(price=TEXT, taxRates=array(TEXT))
    form = record(
        name=TEXT, tags=array(TEXT), lines=array(line), meta={"type": "object"}, other=line
    )
    deep = {key: {"style": "deepObject", "explode": True} for key in ("lines", "meta")}
    spec = with_body({"application/x-www-form-urlencoded": form}, encoding=deep)
    body = {"name": "a&b=c", "tags": ["x", "y"], "lines": [{"price": "p", "tax_rates": ["t"]}]}
    request = sent(spec, "POST /a", body=body | {"meta": {}, "other": {"price": "q"}})
    assert parse_qsl(request.body.decode(), keep_blank_values=True) == [
        *(("name", "a&b=c"), ("tags", "x"), ("tags", "y")),
        *(("lines[0][price]", "p"), ("lines[0][taxRates][0]", "t")),
        *(("meta", ""), ("other", '{"price": "q"}')),
    ]


def test_multipart_with_files_of_every_kind(sent, api_of):
    form = record(files=array(BINARY), note=TEXT, n=INTEGER, pet=ref("Pet"))
    spec = with_body({"multipart/form-data": form})
    file = api_of(spec).module.File(b"3", 'a"\r\n.bin', "image/png")
    with write("open.txt", "4").open("rb") as opened:
        files = [b"\xff", ("b.csv", io.BytesIO(b"2")), file, opened, write("path.json", "5")]
        request = sent(
            spec, "POST /a", body={"files": files, "note": "é", "n": 1, "pet": {"pet_name": "x"}}
        )
    assert parts_of(request) == [
        ("files", "files", "application/octet-stream", b"\xff"),
        ("files", "b.csv", "text/csv", b"2"),
        ("files", "a%22%0D%0A.bin", "image/png", b"3"),
        ("files", "open.txt", "text/plain", b"4"),
        ("files", "path.json", "application/json", b"5"),
        ("note", None, None, "é".encode()),
        ("n", None, None, b"1"),
        ("pet", None, "application/json", b'{"petName": "x"}'),
    ]


def test_swaggers_form_takes_its_fields_as_keywords_or_as_a_body(sent):
    fields = [{"name": "theFile", "in": "formData", "type": "file", "required": True}]
    spec = spec_with({"POST /a": {"parameters": fields}}, version="2.0")
    for arguments in ({"the_file": ("a.txt", b"x")}, {"body": {"the_file": ("a.txt", b"x")}}):
        assert parts_of(sent(spec, "POST /a", **arguments)) == [
            ("theFile", "a.txt", "text/plain", b"x")
        ]
    with pytest.raises(ValueError, match="required"):
        sent(spec, "POST /a")


def test_text_and_bytes(sent):
    request = sent(with_body({"text/plain": TEXT}), "POST /a", body="é")
    assert (request.body.decode(), request.headers["Content-Type"]) == (
        "é",
        "text/plain; charset=utf-8",
    )
    spec, content = with_body({"application/zip": BINARY}), bytes(range(256)) * 1000
    for body in (content, io.BytesIO(content), write("a.zip", content), iter([content])):
        request = sent(spec, "POST /a", body=body)
        assert (request.body, request.headers["Content-Type"]) == (content, "application/zip")
        assert ("Content-Length" in request.headers) == isinstance(body, bytes | io.BytesIO | Path)


def test_the_value_or_content_type_picks_among_media_types(sent):
    upload = record(file=BINARY)
    spec = with_body(
        {"multipart/form-data": upload, "application/json": ref("Pet"), "image/*": BINARY}
    )
    for arguments, expected in (
        ({"body": {"pet_name": "x"}}, "application/json"),
        ({"body": {"file": b"x"}}, "multipart/form-data"),
        ({"body": b"x", "content_type": "image/png"}, "image/png"),
    ):
        assert sent(spec, "POST /a", **arguments).headers["Content-Type"].startswith(expected)


def test_a_temporary_file_is_a_file_and_a_model_with_a_field_called_read_is_none(sent, api_of):
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"x")
        file.seek(0)
        assert sent(with_body({"application/zip": BINARY}), "POST /a", body=file).body == b"x"
    spec = with_body({"application/json": record(read={"type": "boolean"})})
    assert (
        sent(spec, "POST /a", body=api_of(spec).models.PostABody(read=True)).body
        == b'{"read": true}'
    )


def test_yaml_is_text_or_data(sent):
    spec = with_body({"application/apply-patch+yaml": {"type": "object"}})
    assert [sent(spec, "POST /a", body=body).body for body in ("a: 1", {"a": 1})] == [
        b"a: 1",
        b'{"a": 1}',
    ]
