"""Which operation a request belongs to, and what is expected of its status and media type."""

import pytest

from specfix.check.bodies import Message
from specfix.check.judge import Judge
from specfix.check.recordings import Exchange
from specfix.check.routing import Router
from specfix.check.samples import About, Sample
from specfix.document import Document
from specfix.spec import Spec
from tests.support import INTEGER, TEXT, array, as_json, openapi

JSON = "application/json"
RESPONSES = {
    "200": as_json(INTEGER),
    "201": as_json(TEXT),
    "202": {"content": {"*/*": {"schema": TEXT}, "application/*": {"schema": INTEGER}}},
    "203": as_json(TEXT | {"format": "binary"}),
    "204": as_json(INTEGER),
    "302": {"description": ""},
    "404": as_json(INTEGER),
    "4xx": as_json(TEXT),
    "default": as_json(array(TEXT)),
}
PATHS = {
    "/a": {
        "post": {"requestBody": as_json(INTEGER) | {"required": True}, "responses": RESPONSES},
        "put": {"requestBody": as_json(INTEGER), "responses": {"200": {"description": ""}}},
        "head": {"responses": RESPONSES},
    }
}


@pytest.mark.parametrize(
    "method, status, media_type, content, data, expected",
    [
        ("POST", 404, JSON, "json", 1, []),
        ("POST", 404, JSON, "json", "a", ["wrong-type"]),
        ("POST", 409, JSON, "json", "a", []),
        ("POST", 409, JSON, "json", ["a"], ["wrong-type"]),
        ("POST", 500, JSON, "json", ["a"], []),
        ("PUT", 500, JSON, "json", 1, ["undeclared-status"]),
        ("GET", 200, JSON, "json", 1, ["unknown-operation"]),
        ("POST", 200, JSON, "empty", None, ["body-missing"]),
        ("POST", 201, JSON, "empty", None, []),
        ("POST", 202, JSON, "empty", None, []),
        ("POST", 204, JSON, "empty", None, []),
        ("POST", 404, JSON, "empty", None, []),
        ("HEAD", 200, JSON, "empty", None, []),
        ("PUT", 200, JSON, "empty", None, []),
        ("POST", 0, JSON, "empty", None, ["body-missing"]),
        ("PUT", 0, JSON, "empty", None, []),
        ("POST", 200, JSON, "unknown", None, []),
        ("PUT", 200, JSON, "json", 1, ["undeclared-body"]),
        ("POST", 302, "text/html", "other", None, []),
        ("POST", 302, JSON, "json", 1, ["undeclared-body"]),
        ("POST", 200, "text/html", "other", None, ["undeclared-media-type"]),
        ("POST", 200, "a/b+json", "json", "a", ["undeclared-media-type"]),
        ("POST", 200, "", "json", "a", ["wrong-type"]),
        ("POST", 202, JSON, "json", 1, []),
        ("POST", 202, "text/json", "json", 1, ["wrong-type"]),
        ("POST", 200, JSON, "malformed", None, ["not-json"]),
        ("POST", 201, JSON, "malformed", None, []),
        ("POST", 203, JSON, "json", {}, []),
    ],
)
def test_what_is_expected(method, status, media_type, content, data, expected):
    about = About("", f"{method} /a", status, media_type, content, is_reply=bool(status))
    sample = Sample(Document("recording", data, "json", ""), (), data, about)
    findings = Judge(Spec(openapi({}, paths=PATHS), "spec")).findings(sample, strict=False)
    assert [finding.id for finding in findings] == expected


def routed(*urls, servers=("https://api.test/v1",)):
    paths = ["/p/{id}", "/p/{id}.json", "/p/mine", "/p/{a}-{b}/x", "/raw/{path}", "/q?kind=1"]
    spec = openapi(
        {},
        paths={path: {"get": {}} for path in paths},
        servers=[{"url": url} for url in servers],
    )
    body = Message("", "empty")
    exchanges = [Exchange((), "GET", url, body, 200, body) for url in urls]
    result = Router(Spec(spec, "spec")).route(exchanges)
    labels = [operation.path for _, operation in result.known]
    return labels + [label for _, label in result.unknown], result.foreign, result.guessed


@pytest.mark.parametrize(
    "path, expected",
    [
        ("/p/7", "/p/{id}"),
        ("/p/7.json", "/p/{id}.json"),
        ("/p/.json", "/p/{id}"),
        ("/p/mine", "/p/mine"),
        ("/p/m%69ne", "/p/mine"),
        ("/p/1-2/x", "/p/{a}-{b}/x"),
        ("/p/-2/x", "GET /p/*/x"),
        ("/p/1-/x", "GET /p/*/x"),
        ("/p/1/2", "GET /p/*/*"),
        ("/raw/a/b", "/raw/{path}"),
        ("/q", "/q?kind=1"),
    ],
)
def test_the_operation_of_a_path(path, expected):
    labels, foreign, _ = routed("https://api.test/v1/p/mine", f"https://api.test/v1{path}")
    assert (labels, foreign) == (["/p/mine", expected], 0)


def test_the_specs_own_host_comes_before_a_busier_one():
    urls = ["https://api.test/v1/p/mine", *["https://other.test/v1/p/7"] * 2]
    assert routed(*urls) == (["/p/mine"], 2, None)
    assert routed(*urls, servers=["https://third.test/v1"]) == (["/p/{id}"] * 2, 1, None)


def test_another_port_or_base_path_is_foreign():
    urls = ["https://api.test/v1/p/7", "https://api.test:8/v1/none", "https://api.test/v2/p/7"]
    assert routed(*urls) == (["/p/{id}"], 2, None)


def test_a_variable_in_a_server_fits_anything():
    assert routed("http://api.test/acme/p/7", servers=["{scheme}://api.test/{tenant}"]) == (
        ["/p/{id}"],
        0,
        None,
    )


@pytest.mark.parametrize(
    "path, expected",
    [
        ("/p/7", (["/p/{id}"], 0, 0)),
        ("/a/b/c/d/p/7", (["/p/{id}"], 0, 4)),
        ("/a/b/c/d/e/p/7", ([], 1, None)),
        ("/q/p/7", ([], 1, None)),
    ],
)
def test_a_base_path_is_guessed_only_if_it_is_plausible(path, expected):
    assert routed(f"https://api.test{path}") == expected
