"""When a client sends a second request: retries and redirects."""

import io
import ssl
import time
from contextlib import suppress
from email.utils import formatdate

import anyio
import httpx2
import pytest
import trustme

from tests.support import write
from tests.support.apis import (
    MOCK_URL,
    MockServer,
    content_of,
    one_client,
    parameter,
    saying,
    spec_with,
)
from tests.support.webserver import WebServer

IDEMPOTENT = ["GET", "HEAD", "OPTIONS", "PUT", "DELETE", "TRACE", "QUERY"]
BODY = content_of({"application/json": {}, "multipart/form-data": {"type": "object"}})
PATHS = {f"{method} /a": {} for method in (*IDEMPOTENT, "POST", "PATCH")} | {
    "PUT /upload": {"requestBody": BODY, "parameters": [parameter("region", "cookie")]},
    "POST /upload": {"requestBody": BODY},
}
KEY = {"key": {"type": "apiKey", "in": "query", "name": "k"}}
SPEC = spec_with(PATHS, version="3.2.0", securitySchemes=KEY, security=[{"key": []}])
DONE = saying(204)


@pytest.fixture
def api(api_of):
    return api_of(SPEC)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds for which the client has asked to sleep. It does not sleep."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr(time, "sleep", asked.append)
    monkeypatch.setattr(anyio, "sleep", sleep)
    return asked


def sent(api, label, *routes, url=MOCK_URL, arguments=None, **options):
    """The requests of one call, whether it succeeds or not."""
    server = MockServer(*routes)
    with suppress(api.module.ApiError, httpx2.HTTPError):
        api.call(api.mocked(server, url, **options), label, **arguments or {})
    return server.requests


def failing(error_class):
    def fail(_):
        raise error_class("It failed.")

    return fail


@pytest.mark.parametrize("fault", [saying(503), failing(httpx2.ReadTimeout)])
def test_only_idempotent_methods_are_retried(api, fault):
    for method in IDEMPOTENT:
        assert len(sent(api, f"{method} /a", fault)) == 3, method
    for method in ("POST", "PATCH"):
        assert len(sent(api, f"{method} /a", fault)) == 1, method


@one_client
def test_the_statuses_that_are_retried(api):
    statuses = [200, 304, *range(400, 432), *range(500, 512)]
    retried = [status for status in statuses if len(sent(api, "GET /a", saying(status))) > 1]
    assert retried == [408, 429, 502, 503, 504]


def test_the_errors_that_are_retried(api):
    for error_class in (httpx2.ConnectTimeout, httpx2.ConnectError, httpx2.RemoteProtocolError):
        assert len(sent(api, "GET /a", failing(error_class), DONE, retries=5)) == 2
    for error_class in (httpx2.LocalProtocolError, httpx2.ProxyError, httpx2.DecodingError):
        assert len(sent(api, "GET /a", failing(error_class))) == 1
    with pytest.raises(KeyError) as caught:
        sent(api, "GET /a", failing(KeyError), DONE)
    assert not hasattr(caught.value, "request")


def test_the_wait_doubles_up_to_eight_seconds(api, waits):
    assert len(sent(api, "GET /a", saying(503), retries=30)) == 31
    longest = [0.5, 1, 2, 4] + [8] * 26
    for seconds, limit in zip(waits, longest, strict=True):
        assert limit / 2 <= seconds <= limit
    assert len(set(waits)) == 30


@one_client
@pytest.mark.parametrize(
    ("retry_after", "expected"),
    [
        ("0", 0),
        (" 1.5 ", 1.5),
        ("60", 60),
        ("61", None),
        (lambda: formatdate(time.time() + 30, usegmt=True), pytest.approx(27, abs=3)),
        ("Mon, 01 Jan 2001 00:00:00 GMT", 0),
        ("Mon, 01 Jan 99999 00:00:00 GMT", pytest.approx(0.375, abs=0.125)),
        ("-1", pytest.approx(0.375, abs=0.125)),
        ("1.2.3", pytest.approx(0.375, abs=0.125)),
        ("nan", pytest.approx(0.375, abs=0.125)),
    ],
)
def test_retry_after_sets_the_wait(api, waits, retry_after, expected):
    if callable(retry_after):
        retry_after = retry_after()
    sent(api, "GET /a", saying(429, Retry_After=retry_after), DONE)
    assert waits == ([] if expected is None else [expected])


def test_a_body_is_sent_again_only_if_sending_does_not_use_it_up(api):
    moved = saying(307, Location="/moved")
    for make_body, content_type, requests in (
        (lambda: {"a": 1}, "application/json", 2),
        (lambda: b"1", "application/json", 2),
        (lambda: io.BytesIO(b"1"), "application/json", 1),
        (lambda: iter([b"1"]), "application/json", 1),
        (lambda: {"a": b"1", "b": write("b.txt", "2")}, "multipart/form-data", 2),
        (lambda: {"a": b"1", "b": io.BytesIO(b"2")}, "multipart/form-data", 1),
    ):
        for first in (saying(503), moved):
            arguments = {"body": make_body(), "content_type": content_type}
            seen = sent(api, "PUT /upload", first, DONE, arguments=arguments)
            assert [request.read() for request in seen] == [seen[0].content] * requests


@one_client
@pytest.mark.parametrize(
    ("method", "by_status"),
    [
        ("GET", {301: "GET", 302: "GET", 303: "GET", 307: "GET", 308: "GET"}),
        ("HEAD", {301: "HEAD", 302: "HEAD", 303: "HEAD", 307: "HEAD", 308: "HEAD"}),
        ("POST", {302: "GET", 303: "GET", 307: "POST", 308: "POST"}),
        ("PATCH", {301: "PATCH", 303: "GET", 307: "PATCH", 308: "PATCH"}),
    ],
)
def test_the_method_with_which_a_redirect_is_followed(api, method, by_status):
    followed = {}
    for status in (300, 301, 302, 303, 304, 307, 308):
        for request in sent(api, f"{method} /a", saying(status, Location="/moved"), DONE)[1:]:
            followed[status] = request.method
    assert followed == by_status


def test_the_get_after_an_upload_has_no_body(api):
    see_other = saying(303, Location="https://other.test/")
    arguments = {"body": io.BytesIO(b'{"password": "x"}')}
    _, second = sent(api, "POST /upload", see_other, DONE, arguments=arguments)
    assert (second.method, second.content, second.headers.get("content-type")) == ("GET", b"", None)


@one_client
@pytest.mark.parametrize(
    ("start", "target", "authorization"),
    [
        ("https://api.test", "https://API.test:443/b", ["Bearer t"]),
        ("http://api.test", "http://api.test/b", ["Bearer t"]),
        ("http://api.test", "https://api.test/b", [None]),
        ("https://api.test", "https://api.test:8443/b", [None]),
        ("https://api.test", "https://sub.api.test/b", [None]),
        ("https://api.test", "http://api.test/b", []),
        ("http://api.test", "ftp://api.test/b", []),
    ],
)
def test_where_a_redirect_may_lead_and_where_credentials_follow(api, start, target, authorization):
    requests = sent(api, "GET /a", saying(302, Location=target), DONE, url=start, token="t")
    assert [request.headers.get("authorization") for request in requests[1:]] == authorization


def test_a_redirect_that_gained_tls_does_not_lose_it_again(api):
    up = saying(302, Location="https://api.test/b")
    down = saying(302, Location="http://api.test/c")
    assert len(sent(api, "GET /a", up, down, DONE, url="http://api.test")) == 2


@one_client
def test_https_is_never_redirected_to_http(api, web):
    authority = trustme.CA()
    server_tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(server_tls)
    client_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(client_tls)

    with WebServer(server_tls) as secure, httpx2.Client(verify=client_tls) as http:
        secure.serve(saying(302, Location=web.serve(DONE)), "/a")
        with pytest.raises(api.module.ApiError, match="from https to http is refused"):
            api.call(api.client(secure.url, http=http), "GET /a")
    assert not web.requests


@one_client
def test_the_headers_that_follow_to_another_origin(api):
    headers = {"Accept": "a/b", "Range": "bytes=1-", "If-Match": "x", "X-Own": "1"}
    away = saying(307, Location="https://other.test/")
    arguments = {"body": {"a": 1}, "region": "eu"}
    first, second = sent(api, "PUT /upload", away, DONE, arguments=arguments, headers=headers)
    assert set(first.headers) - set(second.headers) == {"if-match", "x-own", "cookie"}
    assert second.headers["host"] == "other.test"


@one_client
def test_cookies_and_keys_follow_within_the_origin_once_each(api):
    moved = saying(307, Location="/b?k=stale&x=1", Set_Cookie="region=us")
    again = saying(307, Location="/c", Set_Cookie="new=1")
    arguments = {"region": "eu"}
    requests = sent(api, "PUT /upload", moved, again, DONE, arguments=arguments, api_key="own")
    assert [(request.url.raw_path, request.headers["cookie"]) for request in requests] == [
        (b"/upload?k=own", "region=eu"),
        (b"/b?x=1&k=own", "region=eu"),
        (b"/c?k=own", "new=1; region=eu"),
    ]


@one_client
@pytest.mark.parametrize(
    ("token", "target", "followed"),
    [
        ("s3cret-value", "https://s3cret-value.test/", None),
        ("s3cret-value", "https://other.test/a-s3cret-value-b", None),
        ("s3cret-value", "https://other.test/?a=xs3cret-valuex", "https://other.test/"),
        ("s3cret-value", "https://api.test/s3cret-value", "https://api.test/s3cret-value"),
        # A short secret may be in other text by chance, so it counts only as a whole value.
        ("a1b2c3d", "https://other.test/?a=xa1b2c3d", "https://other.test/?a=xa1b2c3d"),
        ("a1b2c3d4", "https://other.test/?a=xa1b2c3d4", "https://other.test/"),
        ("a1b2", "https://other.test/?a=a1b2&a1b2&b=1", "https://other.test/?b=1"),
        ("a1b", "https://other.test/?a=a1b&token=a1b", "https://other.test/?a=a1b"),
    ],
)
def test_a_secret_in_a_redirects_url_does_not_reach_another_origin(api, token, target, followed):
    requests = sent(api, "GET /a", saying(302, Location=target), DONE, token=token)
    assert [str(request.url) for request in requests[1:]] == ([followed] if followed else [])


@one_client
def test_a_short_key_stays_behind_under_its_own_name_or_a_secrets(api):
    away = saying(302, Location="https://other.test/?k=1&page=1&token=1&k=2")
    _, second = sent(api, "GET /a", away, DONE, api_key="1")
    assert second.url.query == b"page=1&k=2"


@one_client
@pytest.mark.parametrize(
    ("body", "requests"), [(b"\xff s3cret-value", 1), (b"\xff", 2), (b"a s3cret-value", 1)]
)
def test_a_body_that_is_no_json_is_searched_for_secrets_too(api, body, requests):
    away = saying(307, Location="https://other.test/")
    seen = sent(api, "PUT /upload", away, DONE, arguments={"body": body}, token="s3cret-value")
    assert len(seen) == requests


@one_client
def test_with_options_changes_only_what_it_names_and_only_in_the_copy(api):
    def requests_of(client, server):
        server.requests.clear()
        with suppress(api.module.ApiError):
            client.default.get_a()
        return len(server.requests)

    busy = MockServer(saying(503))
    client = api.mocked(busy, retries=4, timeout=7, headers={"A": "1", "B": "1"})
    assert requests_of(client, busy) == 5
    assert requests_of(client.with_options(retries=0, timeout=None), busy) == 1
    assert busy.requests[0].extensions["timeout"]["read"] is None
    assert requests_of(client.with_options(headers={"b": "2"}), busy) == 5
    request = busy.requests[0]
    assert (request.headers["a"], request.headers["b"]) == ("1", "2")
    assert request.extensions["timeout"]["read"] == 7
    assert requests_of(client, busy) == 5 and busy.requests[0].headers["b"] == "1"

    endless = MockServer(saying(302, Location="/a"))
    staying = api.mocked(endless).with_options(follow_redirects=False)
    assert requests_of(staying.with_options(), endless) == 1
    assert requests_of(staying.with_options(follow_redirects=True), endless) == 11


def test_a_client_closes_its_own_connections_and_a_copy_does_not(api, web):
    def leave(client):
        async def leave_async():
            async with client:
                pass

        if api.is_async:
            api.wait(leave_async())
        else:
            with client:
                pass

    web.serve(DONE, "/a")
    client = api.client(web.url)
    leave(client.with_options())
    api.call(client, "GET /a")
    leave(client)
    with pytest.raises(RuntimeError, match="closed"):
        api.call(client, "GET /a")
