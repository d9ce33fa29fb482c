"""How a spec's statuses and media types decide what a method asks for, and what it returns."""

from datetime import UTC, date, datetime

import pytest

from tests.support import INTEGER, TEXT, array, record, ref
from tests.support.apis import MockServer, answers, one_client, saying, spec_with

pytestmark = one_client

JSON = "application/json"
BYTES = "application/octet-stream"
BINARY = {"type": "string", "format": "binary"}
PET = ref("Pet")
SCHEMAS = {name: record("name", name=TEXT) for name in ("Pet", "Exact", "Range", "Fallback")}
REX = {"name": "Rex"}
REX_TEXT = b'{"name": "Rex"}'
LINES = [
    "application/x-ndjson",
    "application/ndjson",
    "application/jsonl",
    "application/x-jsonlines",
    "application/stream+json",
]
# What the spec says of a success, the method's annotation, and the header `Accept`.
RESULTS = [
    (answers(_200={JSON: PET}, _404={"a/b+json": TEXT}), "models.Pet", JSON),
    (answers(_200={JSON: PET}, _204={JSON: TEXT}), "models.Pet | None", JSON),
    (answers(_205={}, _206={JSON: PET}), "models.Pet | None", JSON),
    (answers(_200={JSON: PET}, _201={"a/b+json": INTEGER}), "models.Pet | int", JSON),
    (answers(_200={JSON: PET}, _default={JSON: INTEGER}), "models.Pet", JSON),
    (
        answers(_200={JSON: PET, "a/b+json": INTEGER, "text/csv": TEXT}),
        "models.Pet | str",
        f"{JSON}, text/csv",
    ),
    (answers(_default={JSON: PET}), "models.Pet", "*/*"),
    (answers(_404={JSON: PET}), "Any", "*/*"),
    (answers(_200={}), "Any", "*/*"),
    (answers(_204={}), "None", "*/*"),
    (answers(_200={"application/xml": PET, JSON: PET}), "models.Pet", JSON),
    (answers(_200={"application/xml": PET}), "str", "application/xml"),
    (answers(_200={"text/plain": PET}), "models.Pet", "text/plain"),
    (answers(_200={BYTES: array(PET)}), "list[models.Pet]", BYTES),
    (answers(_200={"image/png": TEXT}), "bytes", "image/png"),
    (answers(_200={JSON: BINARY}), "bytes", "*/*"),
    (answers(_200={"text/csv": BINARY | {"nullable": True}}), "bytes", "text/csv"),
    (answers(_200={JSON: {"oneOf": [BINARY, INTEGER]}}), None, JSON),
    (answers(_200={JSON: TEXT | {"format": "byte"}}), "str", JSON),
    (answers(_200={"text/csv": TEXT, "text/html": TEXT}), "str", "text/csv"),
    (answers(_200={"text/event-stream": PET}), "str", "text/event-stream"),
    (answers(_200={"text/event-stream": PET, JSON: PET}), "models.Pet", JSON),
    (answers(_200={LINES[0]: array(PET)}), "list[models.Pet]", LINES[0]),
    (answers(_200={LINES[0]: TEXT}), "list[Any]", LINES[0]),
]
RESULTS += [(answers(_200={lines: PET}), "list[models.Pet]", lines) for lines in LINES]
# A reply's schema, a body, and the value that it is read as.
SCALARS = [
    (TEXT | {"format": "date"}, "2024-01-31", date(2024, 1, 31)),
    (TEXT | {"format": "date-time"}, "2024-01-31T00:00:00Z", datetime(2024, 1, 31, tzinfo=UTC)),
    (array(TEXT | {"enum": ["a"]}), ["a"], ["a"]),
    (array(TEXT | {"format": "uuid"}), ["a"], ["a"]),
    (array({}), [1], [1]),
]
PATHS = {
    "GET /statuses": answers(
        _default={JSON: ref("Fallback")},
        _2XX={JSON: ref("Range")},
        _4XX={JSON: ref("Range")},
        _201={JSON: ref("Exact")},
        _404={JSON: ref("Exact")},
    ),
    "GET /successes": answers(
        _default={JSON: ref("Fallback")}, _201={JSON: ref("Exact")}, _202={JSON: PET}
    ),
    "GET /default": answers(_default={JSON: ref("Fallback")}),
    "GET /several": answers(
        _200={JSON: PET, "a/b+json": ref("Exact"), "text/csv": TEXT, "image/png": BINARY}
    ),
    "GET /feed": answers(_200={JSON: ref("Exact"), "text/event-stream": PET}),
    "GET /whole": answers(_200={JSON: array(PET)}),
    "HEAD /whole": answers(_200={JSON: array(PET)}),
    "GET /silent": answers(_200={}),
}
for number, (responses, _, _) in enumerate(RESULTS):
    PATHS[f"GET /result/{number}"] = responses
for number, (schema, _, _) in enumerate(SCALARS):
    PATHS[f"GET /scalar/{number}"] = answers(_200={JSON: schema})


@pytest.fixture
def api(api_of):
    return api_of(spec_with(PATHS, SCHEMAS))


def received(api, label, route, **options):
    """The result of a call, or the body of its error."""
    try:
        return api.call(api.mocked(MockServer(route), retries=0, **options), label)
    except api.module.ApiError as error:
        return error.body


def test_a_reply_that_is_no_model_has_its_type_too(api):
    for number, (_, body, value) in enumerate(SCALARS):
        assert received(api, f"GET /scalar/{number}", saying(200, body)) == value


def test_how_each_kind_of_reply_is_typed_and_asked_for(api):
    server = MockServer()
    client = api.mocked(server)
    for number, (responses, annotation, accept) in enumerate(RESULTS):
        label = f"GET /result/{number}"
        method = client.operation(label)
        method()
        assert server.requests[-1].headers["accept"] == accept, responses
        if annotation:
            assert method.__annotations__["return"] == annotation, responses
    assert client.operation("HEAD /whole").__annotations__["return"] == "None"


@pytest.mark.parametrize(
    ("label", "by_status"),
    [
        (
            "GET /statuses",
            {201: "Exact", 200: "Range", 404: "Exact", 400: "Range", 500: "Fallback"},
        ),
        ("GET /successes", {200: "Exact", 202: "Pet", 299: "Exact", 300: "Fallback"}),
        ("GET /default", {200: "Fallback", 404: "Fallback", 204: "NoneType", 205: "NoneType"}),
        ("HEAD /whole", {200: "NoneType"}),
    ],
)
def test_a_status_wins_over_its_range_and_that_over_default(api, label, by_status):
    for status, class_name in by_status.items():
        assert type(received(api, label, saying(status, REX))).__name__ == class_name, status


@pytest.mark.parametrize(
    ("label", "media_type", "class_name"),
    [
        ("GET /several", "A/B+json; charset=utf-8", "Exact"),
        ("GET /several", "c/d+json", "Pet"),
        ("GET /several", "text/html", "str"),
        ("GET /several", "image/gif", "bytes"),
        ("GET /feed", "text/event-stream", "str"),
        ("GET /silent", "c/d+json", "dict"),
        ("GET /silent", "application/xml", "str"),
        ("GET /silent", "application/yaml", "str"),
        ("GET /silent", None, "bytes"),
    ],
)
def test_a_reply_is_read_as_the_nearest_media_type(api, label, media_type, class_name):
    assert type(received(api, label, saying(200, REX_TEXT, media_type))).__name__ == class_name


def test_json_that_does_not_parse(api):
    assert received(api, "GET /silent", saying(200, b"{", JSON)) == "{"
    assert received(api, "GET /whole", saying(200, b"\xef\xbb\xbf[]", JSON)) == []
    for body, reason in ((b"", "it is empty"), (b'["\xff"]', "it is not JSON")):
        with pytest.raises(api.models.ModelError, match=reason):
            received(api, "GET /whole", saying(200, body, JSON))
    for accept in ("*/*", f"a/b, {JSON};q=0.5", "a/b+json"):
        with pytest.raises(api.models.ModelError, match="required"):
            received(api, "GET /several", saying(200, {}), headers={"Accept": accept})


def test_a_copy_of_a_client_may_be_lenient(api):
    lenient = api.mocked(MockServer(saying(200, [{}]))).with_options(strict=False)
    assert api.call(lenient.with_options(), "GET /whole")[0].name is None
    with pytest.raises(api.models.ModelError):
        api.call(lenient.with_options(strict=True), "GET /whole")


@pytest.mark.parametrize(
    ("route", "ending"),
    [
        (saying(404, b" a\n\n b\x1b ", "text/plain"), "404 Not Found: a b"),
        (saying(404, b"a" * 301, "text/plain"), "404 Not Found: " + "a" * 300),
        (saying(404, b"PK", "application/zip"), "404 Not Found"),
        (saying(499), "499"),
    ],
)
def test_an_errors_text_has_the_start_of_a_textual_body(api, route, ending):
    with pytest.raises(api.module.ApiError) as caught:
        api.call(api.mocked(MockServer(route)), "GET /whole")
    assert str(caught.value) == f"GET /whole answered {ending}"
    assert caught.value.operation == "GET /whole"


def test_a_stream_asks_for_events_and_a_type_of_whole_json_does_not_bind_it(api):
    server = MockServer(saying(200, b'data: {"name": "Rex"}\n\n', "text/event-stream"))
    client = api.mocked(server)
    with client.stream(client.default.get_feed) as stream:
        assert [event.value for event in stream.iter_events()] == [api.models.Pet(name="Rex")]
    assert server.requests[0].headers["accept"] == f"text/event-stream, {JSON}"

    client = api.mocked(MockServer(saying(200, REX)))
    with client.stream(client.default.get_whole) as stream:
        assert list(stream.iter_json()) == [REX]


def test_a_line_that_is_no_json_raises_unless_the_client_is_lenient(api):
    client = api.mocked(MockServer(saying(200, b"1\nx\n")))
    with client.stream(client.default.get_silent) as stream, pytest.raises(api.models.ModelError):
        list(stream.iter_json())
    with client.stream(client.with_options(strict=False).default.get_silent) as stream:
        assert list(stream.iter_json()) == [1, "x"]


@pytest.mark.parametrize(
    "content, media_type, expected",
    [
        ("café".encode(), BYTES, "café"),
        ("café".encode("latin-1"), "text/csv; charset=latin-1", "café"),
        (b"caf\xe9", "text/csv", b"caf\xe9"),
    ],
)
def test_text_is_decoded_whatever_its_label_and_no_byte_is_lost(
    api_of, content, media_type, expected
):
    api = api_of(spec_with({"GET /text": answers(_200={"text/csv": TEXT})}, SCHEMAS))
    assert received(api, "GET /text", saying(200, content, media_type)) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_with_a_byte_order_mark_and_no_charset(api, encoding):
    (pet,) = received(api, "GET /whole", saying(200, '[{"name": "é"}]'.encode(encoding), JSON))
    assert pet.name == "é"
