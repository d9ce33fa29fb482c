"""What a generated client makes of a server's answers."""

import json
import pickle
import sys
import time
from email.utils import formatdate

import httpx
import httpx2
import pytest

from tests.support import (
    INTEGER,
    TEXT,
    array,
    as_json,
    openapi,
    project,
    record,
    ref,
    run,
    spawn,
    write,
)
from tests.support.apis import MockServer, answers, in_turn, saying, spec_with

JSON = "application/json"
SCHEMAS = {
    "Pet": record("name", name=TEXT, tags=array(TEXT)),
    "Problem": record("code", code=INTEGER),
}
PATHS = {
    "GET /pet": answers(
        _200={JSON: ref("Pet"), "text/csv": TEXT, "image/png": {}},
        _202={JSON: record(job=TEXT)},
        _204={},
        _4XX={JSON: ref("Problem")},
    ),
    "GET /pets": answers(_200={JSON: array(ref("Pet"))}),
    "POST /pets": answers(_201={JSON: record("id", id=INTEGER)}),
    "GET /file": answers(_200={"application/octet-stream": {"type": "string", "format": "binary"}}),
    "GET /any": answers(_200={JSON: {}}),
    "GET /text": answers(_200={JSON: TEXT}),
    "GET /silent": answers(_200={}),
    "GET /feed": answers(
        _200={"application/x-ndjson": ref("Pet"), "text/event-stream": ref("Pet")}
    ),
}
SPEC = spec_with(PATHS, SCHEMAS)
REX = {"name": "Rex"}


@pytest.fixture
def api(api_of):
    return api_of(SPEC)


@pytest.fixture
def get(api, web):
    def call(label, answer, **options):
        web.serve(answer, "*")
        return api.call(api.client(web.url, **options), label)

    return call


def test_the_type_goes_by_status_and_media_type(api, get, web):
    rex, models = api.models.Pet(name="Rex"), api.models
    for label, answer, expected in (
        ("GET /pet", saying(200, REX), rex),
        ("GET /pet", saying(202, {"job": "j"}), models.GetPetResponse202(job="j")),
        ("GET /pet", saying(204), None),
        ("GET /pet", saying(200, "é".encode("latin-1"), "text/csv; charset=latin-1"), "é"),
        ("GET /pet", saying(200, b"\x89", "image/png"), b"\x89"),
        ("GET /pets", saying(200, [REX]), [rex]),
        ("GET /file", saying(200, REX), json.dumps(REX).encode()),
        # The spec is wrong about these, and the client can tell what is meant.
        ("GET /pets", saying(200, [REX], "text/plain"), [rex]),
        ("POST /pets", saying(200, {"id": 1}), models.PostPetsResponse201(id=1)),
        ("GET /silent", saying(200, REX), REX),
        ("GET /silent", saying(200, b"PK", "application/zip"), b"PK"),
        ("GET /silent", saying(200), None),
        ("GET /any", saying(200, b"\x89PNG\xff", "image/png"), b"\x89PNG\xff"),
        ("GET /any", saying(200, b"1.10", "text/plain"), "1.10"),
        ("GET /text", saying(200, "a"), "a"),
        ("GET /text", saying(200, b"1.10", "text/plain"), "1.10"),
        ("GET /text", saying(200, b"\xff", "application/octet-stream"), b"\xff"),
        ("GET /text", saying(200, b"\xe9", "application/jwt; charset=latin-1"), "é"),
        ("GET /text", saying(200, b"a"), "a"),
        ("GET /text", saying(200, {}), "{}"),
        ("GET /text", saying(200), ""),
        (
            "GET /pet",
            saying(200, b'{"name": "\xe9"}', f"{JSON}; charset=iso-8859-1"),
            models.Pet(name="é"),
        ),
    ):
        assert get(label, answer) == expected
    assert web.requests[0].headers["Accept"] == "application/json, text/csv, image/png"


def test_an_error_has_a_typed_body_where_it_fits_and_the_raw_one_where_not(api, get):
    for answer, status, body in (
        (saying(404, {"code": 7}, X_Id="1"), 404, api.models.Problem(code=7)),
        (saying(404, {"code": "x"}, X_Id="1"), 404, {"code": "x"}),
        (saying(400, b"<p>\x1b[2J", "text/html", X_Id="1"), 400, "<p>\x1b[2J"),
        (saying(500, {"code": 7}, X_Id="1"), 500, {"code": 7}),
        (saying(304, X_Id="1"), 304, None),
    ):
        with pytest.raises(api.module.ApiError, match=f"GET /pet answered {status}") as caught:
            get("GET /pet", answer)
        for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
            assert (error.status, error.body, error.response.headers["x-id"]) == (status, body, "1")
            assert str(error).isprintable()


def test_status_and_headers_are_within_reach(api, web):
    web.serve(saying(200, REX, ETag='"1"'), "/pet")
    client = api.client(web.url).with_options(headers={"If-None-Match": '"0"'})
    reply = api.wait(client.detailed(client.default.get_pet))
    assert (reply.status, reply.headers["etag"], reply.body.name) == (200, '"1"', "Rex")
    assert web.requests[0].headers["If-None-Match"] == '"0"'


def test_a_stream_is_read_before_it_ends(api, web):
    def endless(request):
        request.send_response(200)
        request.end_headers()
        request.wfile.write(b"first")
        web.is_closing.wait()

    web.serve(endless, "/file")
    client = api.client(web.url)
    first = anext if api.is_async else next
    assert (
        api.streamed(
            client.stream(client.default.get_file), lambda stream: first(stream.iter_bytes())
        )
        == b"first"
    )


def test_lines_and_events(api, web):
    client, name = api.client(web.url), "a\u2028b"
    pet, line = api.models.Pet(name=name), f'{{"name": "{name}"}}'

    def read(text, media_type, how):
        def in_pieces(request):
            request.send_response(200)
            request.send_header("Content-Type", media_type)
            request.end_headers()
            for byte in text.encode():
                request.wfile.write(bytes([byte]))

        web.serve(in_pieces, "/feed")
        return api.streamed(client.stream(client.default.get_feed), how)

    assert read("a\r\nb\r\rc", "text/plain", lambda stream: stream.iter_lines()) == [
        "a",
        "b",
        "",
        "c",
    ]
    assert read(f"{line}\n\n{line}", "application/x-ndjson", lambda stream: stream.iter_json()) == [
        pet,
        pet,
    ]
    assert api.wait(client.default.get_feed()) == [pet, pet]
    own = type("OwnPet", (api.models.Pet,), {})
    assert read(line, "application/x-ndjson", lambda stream: stream.iter_json(own)) == [
        own(name=name)
    ]
    text = f': hello\n\nevent: added\nid: 1\ndata: {{\ndata: "name": "{name}"}}\r\n\r\n'
    text += "data: [DONE]\n\n"
    events = read(text, "text/event-stream", lambda stream: stream.iter_events())
    assert [(event.name, event.id, event.value) for event in events] == [
        ("added", "1", pet),
        ("message", "1", None),
    ]
    web.serve(saying(404, {"why": "x"}), "/feed")
    with pytest.raises(api.module.ApiError, match="why"):
        api.streamed(client.stream(client.default.get_feed), lambda stream: stream.iter_lines())


def test_events_as_servers_send_them(api):
    text = "\ufeffdata: é\n\nretry: 1\n\nid: 7\n\nevent: done\ndata:\n\ndata: cut"
    client = api.mocked(MockServer(saying(200, text.encode(), "text/plain; charset=latin-1")))
    events = api.streamed(
        client.stream(client.default.get_feed), lambda stream: stream.iter_events()
    )
    assert events == [("message", "é", "", None), ("done", "", "7", None)]


def test_a_line_or_an_event_may_not_grow_without_end(api, monkeypatch):
    monkeypatch.setattr(f"{api.models.__name__}._runtime.http.streams.MAX_LINE", 10)

    def read(body, how):
        client = api.mocked(MockServer(saying(200, body)))
        return api.streamed(client.stream(client.default.get_silent), how)

    assert read(b"a" * 10, lambda stream: stream.iter_lines()) == ["a" * 10]
    with pytest.raises(api.models.ModelError, match="over the limit"):
        read(b"a" * 11, lambda stream: stream.iter_lines())
    with pytest.raises(httpx2.SSEError, match="limit"):
        read(b"data: a\n" * 2, lambda stream: stream.iter_events())


BUSY = saying(503, Retry_After="0")


def test_only_idempotent_methods_are_repeated_and_only_so_often(api, get, web):
    def hang_up(request):
        request.connection.close()

    assert get("GET /pets", in_turn(hang_up, saying(429, Retry_After="0"), saying(200, []))) == []
    for label, answer, options, requests in (
        ("GET /pets", BUSY, {}, 3),
        ("GET /pets", BUSY, {"retries": 0}, 1),
        ("GET /pets", saying(500), {}, 1),
        ("GET /pets", saying(429, Retry_After="3600"), {}, 1),
        ("GET /pets", saying(429, Retry_After=formatdate(time.time() + 3600, usegmt=True)), {}, 1),
        ("POST /pets", BUSY, {}, 1),
    ):
        web.requests.clear()
        with pytest.raises(api.module.ApiError):
            get(label, answer, **options)
        assert len(web.requests) == requests


def test_retry_after_is_honoured(get):
    ready = time.monotonic() + 1

    def busy_until_ready(request):
        route = saying(200, []) if time.monotonic() >= ready else saying(503, Retry_After="1")
        route(request)

    assert get("GET /pets", busy_until_ready, retries=1) == []


def test_there_is_a_time_out(api, get, web):
    web.serve(saying(200, []), "*")
    client = api.client(web.url)
    reply = api.wait(client.detailed(client.default.get_pets))
    assert set(reply.response.request.extensions["timeout"].values()) == {30}
    with pytest.raises(httpx2.ReadTimeout):
        get("GET /pets", lambda _: web.is_closing.wait(), timeout=0.05, retries=0)


@pytest.mark.parametrize("library", [httpx, httpx2])
def test_a_programs_own_http_client_is_used_and_left_open(api, web, library):
    web.serve(in_turn(lambda request: request.connection.close(), saying(200, [REX])), "/v1/pets")
    kind = library.AsyncClient if api.is_async else library.Client
    http = kind(base_url=web.url + "/v1", headers={"X-Own": "1"}, params={"tenant": "a"})
    client = api.client(http=http)
    assert api.call(client, "GET /pets")[0].name == "Rex"
    assert (web.requests[-1].path, web.requests[-1].headers["X-Own"]) == ("/v1/pets?tenant=a", "1")
    api.wait(client.aclose() if api.is_async else client.close())
    assert not http.is_closed
    api.wait(http.aclose() if api.is_async else http.close())


def test_a_media_type_that_the_program_asked_for_is_not_held_to_the_schema(get):
    raw = "application/vnd.example.raw+json"
    assert get("GET /pets", saying(200, b"# Title", raw), headers={"Accept": raw}) == "# Title"


def test_a_status_that_the_spec_lacks_is_not_blamed_on_anothers_schema(api, get):
    with pytest.raises(api.models.ModelError, match="lacks this status") as caught:
        get("POST /pets", saying(202, {"queued": True}))
    assert "specfix patch" not in str(caught.value)


def test_a_method_keeps_its_own_client_wherever_it_is_handed_in(api, web):
    web.serve(saying(200, []), "/pets")
    own, other = api.client(web.url, token="own"), api.client(web.url + "/other", token="other")
    for through in (other.detailed, other.paginate):
        api.wait(through(own.default.get_pets))
    assert [request.headers["Authorization"] for request in web.requests] == ["Bearer own"] * 2
    with pytest.raises(TypeError, match="`http` must be"):
        api.client(web.url, http=httpx2.Client() if api.is_async else httpx2.AsyncClient())


def test_a_reply_that_contradicts_the_spec(api, get):
    for answer, reason in (
        (saying(200, [{}]), "required"),
        (saying(200, b"<p>", "text/html"), "not JSON, and has the type text/html"),
    ):
        with pytest.raises(api.models.ModelError, match=f"(?s)GET /pets.*{reason}") as caught:
            get("GET /pets", answer)
        assert (caught.value.operation, caught.value.response.status_code) == ("GET /pets", 200)
    assert get("GET /pets", saying(200, [{}]), strict=False)[0].name is None
    assert get("GET /pets", saying(200, {"pets": []}), strict=False) == {"pets": []}
    assert get("GET /pets", saying(200, b"<p>", "text/html"), strict=False) == "<p>"


@pytest.mark.parametrize(
    ("label", "reply"),
    [
        ("GET /pets", [{}]),
        ("GET /pets", [{"name": 1}]),
        ("GET /pets", [REX | {"tags": [None]}]),
        ("GET /pets", [REX | {"tags": [1]}]),
        ("GET /pets", [None]),
        ("GET /pets", None),
        ("GET /pets", {"pets": []}),
        ("POST /pets", {}),
        ("POST /pets", {"id": "x"}),
    ],
)
@pytest.mark.slow
def test_a_traceback_leads_to_a_client_that_reads_the_reply(web, label, reply):
    web.serve(saying(201 if "POST" in label else 200, reply), "/pets")
    project(write("spec.json", SPEC), "api = true")
    program = f"from api.api import Client; Client({web.url!r}).operation({label!r})()"

    def attempt():
        run("regen").expect(0)
        return spawn(sys.executable, "-B", "-c", program, env={"PYTHONPATH": "generated"})

    run("patch", "--from-error", "-", stdin=attempt().err).expect(0, "Wrote")
    attempt().expect(0)


def test_a_lenient_client_gets_a_line_that_is_no_json_as_it_is(api, get):
    answer = saying(200, b'{"name": "Rex"}\noops\r\n\xff\n', "application/x-ndjson")
    with pytest.raises(api.models.ModelError, match="strict=False gives it as it is"):
        get("GET /feed", answer)
    assert get("GET /feed", answer, strict=False) == [api.models.Pet(name="Rex"), "oops", b"\xff"]

    answer = saying(200, b"{}\noops\n", "application/x-ndjson")
    nameless, text = get("GET /feed", answer, strict=False)
    assert (nameless.name, text) == (None, "oops")


def test_a_response_whose_status_is_empty_hinders_no_call(api_of, web):
    responses = {"": as_json(TEXT), "200": as_json(TEXT)}
    api = api_of(openapi({}, paths={"/a": {"get": {"responses": responses}}}))
    web.serve(
        lambda request: request.reply(200, b'"a"', {"Content-Type": "application/json"}), "/a"
    )
    assert api.wait(api.client(web.url).default.get_a()) == "a"


def test_an_operation_whose_path_ends_in_a_space_is_found_by_its_label(api_of, web):
    api = api_of(openapi({}, paths={"/a ": {"get": {"responses": {}}}}))
    assert api.client(web.url).operation("GET /a ").__name__ == "get_a"
