"""A request goes where the spec says, with its credentials."""

import sys
from importlib import import_module
from pathlib import Path

import httpx2
import pytest

from specfix.spec import Spec
from specfix.spec.access import all_servers, server_of
from tests.support import SPECFIX, project, run, spawn, write
from tests.support.apis import MockServer, saying, spec_with


def served_at(*urls):
    return {"servers": [{"url": url} for url in urls]}


def urls_of(package, *base_url):
    """Where each of a client's operations goes. Nothing is sent."""
    server = MockServer()
    http = httpx2.Client(transport=httpx2.MockTransport(server))
    client = import_module(f"{package.__name__}.api").Client(*base_url, http=http)
    for label in client.__methods__:
        client.operation(label)()
    return [str(request.url) for request in server.requests]


def test_the_specs_servers_are_used_unless_the_program_names_one(api_of, web):
    web.serve(saying(204), "*")
    port = {"port": {"default": web.url.rpartition(":")[2]}}
    paths = {"GET /a": {}, "GET /b": served_at(web.url + "/uploads")}
    api = api_of(
        spec_with(paths, servers=[{"url": "http://127.0.0.1:{port}/v1/", "variables": port}])
    )
    for client in (api.client(), api.client(web.url + "/own")):
        for label in paths:
            api.call(client, label)
    assert [request.path for request in web.requests] == ["/v1/a", "/uploads/b", "/own/a", "/own/b"]
    with pytest.raises(ValueError, match=r"names no server.*example\.org/api"):
        api_of(spec_with(paths, version="2.0", basePath="/api")).client()


def test_a_relative_server_is_on_the_apis_host(build):
    paths = {"GET /a": {}, "GET /b": served_at("/"), "GET /c": served_at("v3/"), "GET /d": {}}
    spec = spec_with(paths, **served_at("https://api.test/api/v1"))
    spec["paths"]["/d"] |= served_at("/v2")
    package = build(write("spec.json", spec), "--api")
    ends = ["/api/v1/a", "/b", "/api/v3/c", "/v2/d"]
    assert urls_of(package) == [f"https://api.test{end}" for end in ends]
    for own in ("https://own.test", "https://proxy.test/prefix"):
        assert urls_of(package, f"{own}/api/v1") == [own + end for end in ends]


@pytest.mark.parametrize(
    ("settings", "path"),
    [
        ({}, "/a"),
        (served_at("/v1"), "/v1/a"),
        (served_at("../v1"), "/api/v1/a"),
        (served_at("."), "/api/docs/a"),
        ({"version": "2.0", "basePath": "/v1"}, "/v1/a"),
    ],
)
def test_a_downloaded_spec_is_relative_to_its_address(api_of, web, settings, path):
    web.serve(saying(204), "*")
    address = web.serve(spec_with({"GET /a": {}}, **settings), "/api/docs/spec.json")
    api = api_of(address.replace("//", "//ann:hunter2@") + "?key=hunter2")
    api.call(api.client(token="t"), "GET /a")
    assert (web.requests[-1].path, web.requests[-1].headers["Authorization"]) == (path, "Bearer t")
    assert "hunter2" not in repr(api.module._API)


def test_an_operations_server_is_relative_to_the_spec_even_if_the_apis_is_not(build, web):
    spec = spec_with({"GET /a": {}, "GET /b": served_at("/v2")}, **served_at("https://api.test/v1"))
    package = build(web.serve(spec), "--api")
    assert urls_of(package) == ["https://api.test/v1/a", f"{web.url}/v2/b"]
    assert urls_of(package, "https://own.test/v1")[1] == "https://own.test/v2/b"


@pytest.mark.parametrize("source", ["/api/spec.json", "/moved.json"])
def test_a_pinned_copy_gives_the_same_server_as_the_download(web, source):
    web.serve(spec_with({"GET /a": served_at("v2")}), "/api/spec.json")
    web.serve(saying(302, Location="/api/spec.json?key=hunter2"), "/moved.json")
    project(web.url + source, "api = true")
    run("regen").expect(0)
    web.routes.clear()
    run("regen", "--check").expect(0)
    web.serve(saying(204), "*")
    program = "from api.api import Client; Client().default.get_a()"
    spawn(*SPECFIX, "run", "--", sys.executable, "-c", program).expect(0)
    assert web.requests[-1].path == "/api/v2/a"
    assert "hunter2" not in Path("specfix.lock").read_text()


def test_a_copy_in_a_repository_does_not_make_that_the_server(api_of, web):
    api = api_of(web.serve(spec_with({"GET /a": {}}), "/ann/api/raw/main/spec.json"))
    with pytest.raises(ValueError, match="names no server"):
        api.client(token="t")


def test_a_swagger_operation_has_its_own_scheme(build):
    paths = {"GET /a": {}, "GET /b": {"schemes": ["https"]}, "GET /c": {"schemes": ["http"]}}

    def schemes(usual, *base_url):
        spec = spec_with(paths, version="2.0", host="api.test:81", schemes=[usual])
        urls = urls_of(build(write(f"{usual}.json", spec).resolve(), "--api"), *base_url)
        return [url.partition(":")[0] for url in urls]

    assert schemes("http") == ["http", "https", "http"]
    assert schemes("https") == ["https", "https", "http"]
    assert schemes("http", "http://api.test:81") == schemes("http", "http://own.test")
    assert schemes("http", "http://own.test") == ["http", "https", "http"]
    assert schemes("https", "https://own.test") == ["https"] * 3
    assert schemes("http", "http://127.0.0.1:8000") == ["http"] * 3


def test_a_security_scheme_may_be_a_reference(api_of, web):
    schemes = {
        "key": {"$ref": "#/components/securitySchemes/alias"},
        "alias": {"$ref": "#/components/securitySchemes/real"},
        "real": {"type": "apiKey", "in": "header", "name": "X-Key"},
    }
    api = api_of(spec_with({"GET /a": {}}, securitySchemes=schemes, security=[{"key": []}]))
    web.serve(saying(204), "*")
    api.call(api.client(web.url, api_key="k"), "GET /a")
    assert web.requests[0].headers["X-Key"] == "k"


def test_servers_that_a_client_cannot_use_as_they_are_written(build):
    paths = {
        "GET /a": served_at("https://ann:hunter2@other.test/"),
        "GET /b": served_at("//other.test"),
        "GET /c": served_at("https://{unknown}.test"),
        "GET /d": served_at("wss://other.test"),
        "GET /e": served_at("https://["),
        "GET /f": served_at("http://first.test", "http://second.test"),
    }
    spec = spec_with(paths, **served_at(" https://api.test/v1/ "))
    spec["paths"]["/f"] |= served_at("http://path.test")
    package = build(write("spec.json", spec).resolve(), "--api")
    assert urls_of(package) == [
        "https://other.test/a",
        "https://other.test/b",
        "https://api.test/v1/c",
        "https://api.test/v1/d",
        "https://api.test/v1/e",
        "http://first.test/f",
    ]
    listed = all_servers(Spec(spec, "spec.json"))
    assert listed[0] == "https://api.test/v1"
    assert listed[-3:] == ["http://first.test", "http://second.test", "http://path.test"]

    for url, reason in (
        ("ftp://own.test", "no http"),
        ("https:///v1", "no http"),
        ("https://own.test?a=1", "a query or a fragment"),
        ("https://own.test#a", "a query or a fragment"),
    ):
        with pytest.raises(ValueError, match=reason):
            urls_of(package, url)


@pytest.mark.parametrize(
    ("address", "settings", "server"),
    [
        ("https://raw.githubusercontent.com/a/spec.json", {}, ""),
        ("https://cdn.jsdelivr.net/a/spec.json", {}, ""),
        ("https://unpkg.com/a/spec.json", {}, ""),
        ("https://api.apis.guru/a/spec.json", {}, ""),
        ("https://git.test/a/releases/download/1/spec.json", {}, ""),
        ("https://git.test/a/releases/latest/download/spec.json", {}, ""),
        ("https://api.test/unpkg.com/spec.json", {}, "https://api.test"),
        ("https://api.test/spec.json", served_at("https://{unknown}"), ""),
        ("http://api.test/", {"version": "2.0", "schemes": ["https", "http"]}, "http://api.test"),
        ("http://api.test/", {"version": "2.0", "schemes": ["https"]}, "https://api.test"),
        ("http://api.test/", {"version": "2.0", "host": "a.test"}, "https://a.test"),
        ("", {"version": "2.0", "host": "a.test", "schemes": ["http", "https"]}, "https://a.test"),
    ],
)
def test_the_server_of_a_spec_from_each_address(address, settings, server):
    # Through the command line, the spec would have to be downloaded from these hosts.
    assert server_of(Spec(spec_with({}, **settings), "spec.json"), address) == server
