"""Credentials go where the spec says, and nowhere else."""

import json
import logging
import pickle
import traceback
from base64 import b64encode
from contextlib import nullcontext
from pathlib import Path

import httpx2
import pytest

from tests.support import TEXT, as_json
from tests.support.apis import answers, content_of, in_turn, saying, spec_with
from tests.support.webserver import WebServer

SECRET = "s3cret/+value"
SCHEMES = {
    "bearer": {"type": "http", "scheme": "Bearer"},
    "basic": {"type": "http", "scheme": "basic"},
    **{
        place: {"type": "apiKey", "in": place, "name": f"k{place[0]}"}
        for place in ("header", "query", "cookie")
    },
}
BODY_TYPES = ("application/json", "application/x-www-form-urlencoded", "multipart/form-data")
ARGUMENTS = ("access_token", "client_secret", "pin", "key", "page", "page_token", "where")
SPEC = spec_with(
    {
        "GET /usual": answers(_200={"application/json": {}}),
        "POST /usual": {
            "requestBody": as_json({}),
            "parameters": [{"name": "password", "in": "query", "schema": TEXT}],
        },
        "DELETE /usual": {},
        "PUT /upload": {
            "requestBody": content_of({name: {"type": "object"} for name in BODY_TYPES}),
            "parameters": [
                *({"name": name, "in": "query", "schema": TEXT} for name in ARGUMENTS),
                {"name": "region", "in": "cookie", "schema": TEXT},
                {"name": "session", "in": "cookie", "schema": TEXT},
            ],
        },
        "GET /both": {"security": [{"bearer": [], "query": []}]},
        "GET /public": {"security": []},
    },
    securitySchemes=SCHEMES,
    security=[{name: []} for name in SCHEMES],
)
BASIC = b64encode(f"user:{SECRET}".encode()).decode()
WAYS = [
    ({"token": SECRET}, f"Bearer {SECRET}"),
    ({"basic_auth": ("user", SECRET)}, f"Basic {BASIC}"),
    ({"api_key": {"header": SECRET}}, f"kh: {SECRET}"),
    ({"api_key": {"query": SECRET}}, "?kq=s3cret%2F%2Bvalue"),
    ({"api_key": {"cookie": SECRET}}, f"kc={SECRET}"),
    ({"headers": {"X-Api-Key": SECRET}}, f"x-api-key: {SECRET}"),
]
each_way = pytest.mark.parametrize(("options", "spelling"), WAYS, ids=lambda way: str(way)[:22])


@pytest.fixture
def api(api_of):
    return api_of(SPEC)


def whole(request):
    return f"{request.path}\n{request.headers}"


def has_secret(text):
    return "s3cret" in text or BASIC in text


def echo(status):
    return lambda request: saying(status, {"saw": whole(request)})(request)


@each_way
def test_each_scheme_is_sent_but_not_to_a_public_operation(api, web, options, spelling):
    web.serve(saying(204), "*")
    client = api.client(web.url, **options)
    for label in ("GET /usual", "GET /public"):
        api.call(client, label)
    usual, public = map(whole, web.requests)
    assert spelling in usual and has_secret(public) == ("headers" in options)


def test_one_way_in_is_chosen_and_a_function_is_asked_each_time(api, web):
    web.serve(saying(204), "*")
    tokens = iter(("one\n", "two"))

    async def later():
        return next(tokens)

    client = api.client(
        web.url, token=later if api.is_async else tokens.__next__, api_key={"query": "k"}
    )
    for label in ("GET /usual", "GET /public", "GET /both"):
        api.call(client, label)
    assert [(request.path, request.headers["Authorization"]) for request in web.requests] == [
        ("/usual", "Bearer one"),
        ("/public", None),
        ("/both?kq=k", "Bearer two"),
    ]


def test_a_token_is_sent_where_the_spec_forgot_its_security(api_of, web):
    web.serve(saying(204), "*")
    api = api_of(spec_with({"GET /a": {}}))
    api.call(api.client(web.url, token="t"), "GET /a")
    api.call(api.client(web.url.replace("//", "//user:s3cret%2F+value@")), "GET /a")
    assert [r.headers["Authorization"] for r in web.requests] == ["Bearer t", f"Basic {BASIC}"]


@each_way
def test_credentials_follow_a_redirect_only_within_the_origin(api, web, options, spelling):
    with WebServer() as other:
        web.serve(saying(302, Location="/moved"), "/usual")
        web.serve(lambda r: saying(307, Location=other.url + r.path)(r), "/moved")
        other.serve(saying(302, Location=web.url + "/back"), "*")
        web.serve(saying(200, "done"), "/back")
        assert api.call(api.client(web.url, **options), "GET /usual") == "done"
    assert [spelling in whole(request) for request in web.requests] == [True, True, False]
    assert not has_secret(whole(other.requests[0]))


def test_nor_do_those_of_a_programs_own_client(api, web):
    kind = httpx2.AsyncClient if api.is_async else httpx2.Client
    http = kind(
        auth=("user", SECRET),
        headers={"X-Mine": SECRET},
        cookies={"c": "s3cret"},
        follow_redirects=True,
    )
    with WebServer() as other:
        web.serve(saying(302, Location=other.serve(saying(200, "done"))), "/usual")
        assert api.call(api.client(web.url, http=http), "GET /usual") == "done"
    assert BASIC in whole(web.requests[0]) and not has_secret(whole(other.requests[0]))
    api.wait(http.aclose() if api.is_async else http.close())


@pytest.mark.parametrize(
    "query",
    ["kq=s3cret/%2Bvalue", "kq=s3cret%2f%2bvalue", "next=%2Fa%3Fkq%3Ds3cret%252F%252Bvalue"],
)
def test_nor_does_a_key_that_the_server_spells_otherwise(api, web, query):
    client = api.client(web.url, api_key={"query": SECRET})
    with WebServer() as other:
        other.serve(saying(204), "*")
        web.serve(saying(302, Location=f"{other.url}/x?a=1&{query}"), "/usual")
        api.call(client, "GET /usual")
        web.serve(saying(302, Location=f"{other.url}/{SECRET}"), "/usual")
        with pytest.raises(api.module.ApiError, match="credential in the path"):
            api.call(client, "GET /usual")
    assert [request.path for request in other.requests] == ["/x?a=1"]


@pytest.fixture
def other(web):
    """Another origin, to which `web` redirects each request with its whole query."""
    with WebServer() as server:
        server.serve(saying(204), "*")
        web.serve(lambda r: saying(307, Location=f"{server.url}{r.path}&sig=new")(r), "/upload")
        yield server


@pytest.mark.parametrize("name", ["access_token", "client_secret", "pin", "key"])
def test_a_secret_argument_stays_behind_and_out_of_the_log(api, web, other, name, caplog):
    caplog.set_level(logging.INFO)
    value = "1" if name == "pin" else "s3cret_v4lue"
    api.call(api.client(web.url), "PUT /upload", page="1", page_token="Zm9v", **{name: value})
    assert f"{name}={value}" in web.requests[0].path and f"{name}={value}" not in caplog.text
    assert other.requests[0].path == "/upload?page=1&page_token=Zm9v&sig=new"


def test_a_value_that_only_equals_a_cookies_is_kept(api, web, other):
    query = {"key": "docs/a.txt", "page": "1", "where": "eu-central-1"}
    api.call(api.client(web.url), "PUT /upload", region="eu-central-1", session="1", **query)
    assert other.requests[0].path == "/upload?key=docs%2Fa.txt&page=1&where=eu-central-1&sig=new"
    api.call(api.client(web.url), "PUT /upload", session="s3cret_v4lue", where="s3cret_v4lue")
    assert other.requests[1].path == "/upload?sig=new"


@pytest.mark.parametrize("media_type", BODY_TYPES)
def test_a_body_follows_to_another_origin_only_without_a_secret(api, web, other, media_type):
    client = api.client(web.url, token=SECRET)
    arguments = {"page": "1", "content_type": media_type}
    for body in ({"password": "x"}, {"note": f"is {SECRET}"}, {"a": "ghp_" + "x" * 36}):
        with pytest.raises(api.module.ApiError, match="the body holds a secret"):
            api.call(client, "PUT /upload", body=body, **arguments)
    assert not other.requests
    api.call(client, "PUT /upload", body={"key": "a", "b": "x9Qz7LmK2pW4vB8r"}, **arguments)
    assert other.requests[0].body == web.requests[-1].body


@each_way
def test_the_request_within_an_error_has_no_credential(api, web, options, spelling):
    web.serve(saying(302, Location="/moved"), "/usual")
    client = api.client(web.url, follow_redirects=False, **options)
    with pytest.raises(api.module.ApiError) as refused:
        api.call(client.with_options(headers={"X-Mine": SECRET}), "GET /usual")
    web.serve(lambda request: request.connection.close(), "/usual")
    with pytest.raises(httpx2.TransportError) as broken:
        api.call(client.with_options(retries=0), "GET /usual")
    response = refused.value.response
    for request in (response.request, response.next_request, broken.value.request):
        assert not has_secret(f"{request.headers.raw} {request.url.raw_path}")
        assert request.headers["accept"] == "application/json"
    assert not has_secret(str(pickle.dumps(refused.value)))
    assert spelling in whole(web.requests[0])


def test_a_redirect_never_turns_an_unfinished_write_into_a_read(api, web):
    web.serve(saying(204), "/moved")
    client = api.client(web.url)
    for label, status, then in (
        ("DELETE /usual", 302, []),
        ("POST /usual", 301, []),
        ("DELETE /usual", 307, ["DELETE"]),
        ("POST /usual", 303, ["GET"]),
    ):
        web.requests.clear()
        web.serve(saying(status, Location="/moved"), "/usual")
        with nullcontext() if then else pytest.raises(api.module.ApiError, match="into a GET"):
            api.call(client, label)
        assert [request.command for request in web.requests[1:]] == then


def test_a_key_among_an_own_clients_parameters_and_one_with_escaped_slashes(api, web, caplog):
    caplog.set_level(logging.INFO)
    web.serve(saying(401, b'{"message": "bad s3cret\\/+value"}', "application/json"), "/usual")
    http = (httpx2.AsyncClient if api.is_async else httpx2.Client)(params={"kq": SECRET})
    with pytest.raises(api.module.ApiError, match="bad") as caught:
        api.call(api.client(web.url, http=http, record="traffic.har"), "GET /usual")
    assert web.requests[0].path == "/usual?kq=s3cret%2F%2Bvalue"
    assert not has_secret(f"{caught.value} {caplog.text} {Path('traffic.har').read_text()}")
    api.wait(http.aclose() if api.is_async else http.close())


def test_redirects_come_to_an_end_or_are_not_followed(api, web):
    web.serve(saying(302, Location="/usual"), "/usual")
    for options, requests in (({}, 11), ({"follow_redirects": False}, 1)):
        web.requests.clear()
        with pytest.raises(api.module.ApiError, match="302"):
            api.call(api.client(web.url, **options), "GET /usual")
        assert len(web.requests) == requests


@each_way
def test_no_error_repr_log_or_recording_shows_them(api, web, options, spelling, caplog):
    caplog.set_level(logging.INFO)
    web.serve(in_turn(echo(200), echo(401)), "/usual")
    client = api.client(web.url, record="traffic.har", **options)
    assert spelling in api.call(client, "GET /usual")["saw"]
    with pytest.raises(api.module.ApiError, match="saw") as caught:
        api.call(client, "GET /usual")
    error, recording = caught.value, Path("traffic.har").read_text()
    shown = repr(client), repr(error), repr(error.response.request), repr(error.response.url)
    assert "HTTP Request" in caplog.text and len(json.loads(recording)["log"]["entries"]) == 2
    for text in (*shown, *traceback.format_exception(error), caplog.text, recording):
        assert not has_secret(text)


def test_a_transport_gets_the_real_url_and_the_log_does_not(api_of, caplog):
    caplog.set_level(logging.INFO)
    parameters = [
        {"name": "token", "in": "path", "required": True, "schema": {"type": "string"}},
        {"name": "access_token", "in": "query", "schema": {"type": "string"}},
    ]
    api, sent = api_of(spec_with({"GET /reset/{token}": {"parameters": parameters}})), []

    def answer(request):
        sent.append(str(request.url))
        return httpx2.Response(204)

    library = httpx2.AsyncClient if api.is_async else httpx2.Client
    client = api.client("http://127.0.0.1", http=library(transport=httpx2.MockTransport(answer)))
    api.call(client, "GET /reset/{token}", token="s3cret_one", access_token="s3cret_two")
    assert sent == ["http://127.0.0.1/reset/s3cret_one?access_token=s3cret_two"]
    assert "/reset/REDACTED?access_token=REDACTED" in caplog.text


def test_a_token_that_would_split_a_header_is_not_shown(api, web):
    with pytest.raises(ValueError) as caught:
        api.call(api.client(web.url, token=f"{SECRET}\nX: 1"), "GET /usual")
    assert not has_secret(str(caught.value)) and not web.requests


def test_a_recording_keeps_each_bodys_shape(api, web):
    reply = {"access_token": "new-one", "token_type": "bearer", "secret": None, "max_tokens": 5}
    reply |= {"credentials": {"otp": 123456, "all": ["new-one"]}}
    web.serve(
        in_turn(saying(201, reply, Set_Cookie="id=new-one"), saying(200, b"\xff", "image/png")),
        "/usual",
    )
    client = api.client(web.url, record="traffic.har", strict=False)
    assert json.loads(Path("traffic.har").read_text())["log"]["entries"] == []
    api.call(client, "POST /usual", password="new-one", body={"name": "é", "password": "new-one"})
    api.call(client, "GET /usual")
    text = Path("traffic.har").read_text()
    first, second = json.loads(text)["log"]["entries"]
    assert (first["request"]["method"], first["response"]["status"]) == ("POST", 201)
    assert first["request"]["url"] == f"{web.url}/usual?password=REDACTED" and "new-one" not in text
    assert json.loads(first["request"]["postData"]["text"]) == {"name": "é", "password": "REDACTED"}
    assert json.loads(first["response"]["content"]["text"]) == reply | {
        "access_token": "REDACTED",
        "credentials": {"otp": 0, "all": ["REDACTED"]},
    }
    assert second["response"]["content"] == {
        "size": 1,
        "mimeType": "image/png",
        "text": "/w==",
        "encoding": "base64",
    }
