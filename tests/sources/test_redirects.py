"""Which redirects are followed, and which servers get the credentials."""

import gzip
import json
import ssl
import time
import zlib
from pathlib import Path

import pytest
import trustme

from specfix.errors import SpecfixError
from specfix.sources.access import Access
from specfix.sources.context import Context
from specfix.sources.download import Download, download, timeout_seconds
from specfix.sources.source import UrlSource
from specfix.sources.urls import expand_source, is_under_url, origin_of, require_module
from tests.support import TEXT, openapi, pets, project, run, write
from tests.support.webserver import WebServer

LINE = b"a: 1\n"


def redirect(target):
    return lambda request: request.reply(302, b"", {"Location": target})


def referring_to(*targets):
    return openapi({"Pet": {"anyOf": [{"$ref": target} for target in targets]}})


def tokens_seen_by(server):
    return [request.headers["Authorization"] for request in server.requests]


@pytest.fixture
def other():
    with WebServer() as server:
        yield server


@pytest.fixture
def secure():
    """A server with TLS, whose authority is in ca.pem."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with WebServer(context) as server:
        yield server


def test_a_redirect_may_lead_to_https_but_never_away_from_it(web, secure):
    project(secure.serve(redirect(web.serve(pets()))))
    run("fetch", "--ca=ca.pem").expect(2, "which is not HTTPS")
    assert web.requests == []
    project(web.serve(redirect(secure.serve(pets()))))
    run("fetch", "--ca=ca.pem").expect(0)


def test_ten_redirects_are_followed(web):
    web.serve(pets(), "/0")
    for number in range(1, 12):
        web.serve(redirect(f"/{number - 1}"), f"/{number}")
    project(f"{web.url}/10")
    run("fetch").expect(0)
    project(f"{web.url}/11")
    run("fetch").expect(2, "more than 10 times")


def test_the_body_of_a_redirect_is_not_waited_for(web, monkeypatch):
    def endless_redirect(request):
        request.reply(302, b"", {"Location": web.serve(pets(), "/moved"), "Content-Length": 9})
        web.is_closing.wait(30)

    monkeypatch.setenv("SPECFIX_TIMEOUT", "3")
    project(web.serve(endless_redirect))
    run("fetch").expect(0)


def test_a_source_can_be_held_to_its_own_server(web, other):
    context = Context(Access(may_leave_origin=False))
    assert download(web.serve(redirect(web.serve(b"a", "/moved"))), context).content == b"a"
    with pytest.raises(SpecfixError, match="which is another server"):
        download(web.serve(redirect(other.serve(b"a"))), context)
    assert other.requests == []


def test_a_referred_file_gets_the_token_only_at_the_sources_origin(web, secure, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret")
    options = f'token-env = "TOKEN"\nca = "ca.pem"\nallow-refs = ["{secure.url}"]'
    spec = referring_to(web.serve(TEXT, "/near.json"), secure.serve(TEXT, "/far.json"))
    project(web.serve(spec), options)
    run("fetch").expect(0)
    assert tokens_seen_by(web) == ["Bearer s3cret"] * 2 and tokens_seen_by(secure) == [None]

    project(web.serve(redirect(secure.serve(referring_to("far.json")))), options)
    run("fetch").expect(0)
    project(write("spec.json", referring_to(f"{secure.url}/far.json")), options)
    run("regen").expect(0)
    assert tokens_seen_by(secure) == [None] * 4


def test_a_spec_from_a_server_reads_no_local_file_even_in_an_allowed_folder(web):
    address = write("common/pet.json", TEXT).resolve().as_uri()
    project(web.serve(referring_to(address)), 'allow-refs = ["common"]')
    run("regen").expect(2, address)


def test_a_flag_overrides_only_its_own_key_of_the_config(secure, monkeypatch):
    monkeypatch.setenv("FLAG", " s3cret\n")
    project(secure.serve(pets()), 'token-env = "ABSENT"\nca = "ca.pem"')
    run("fetch", "--token-env=FLAG").expect(0)
    assert tokens_seen_by(secure) == ["Bearer s3cret"]


@pytest.mark.parametrize("token", ["", "ä", "a\tb"])
def test_an_unusable_token_is_not_sent(web, monkeypatch, token):
    monkeypatch.setenv("TOKEN", token)
    project(web.serve(pets()))
    run("fetch", "--token-env=TOKEN").expect(2, "variable TOKEN holds no usable token")
    assert web.requests == []


@pytest.mark.parametrize("flag", ["--ca", "--client-cert", "--client-key"])
def test_a_missing_certificate_is_named(web, flag):
    project(web.serve(pets()))
    run("fetch", flag, "absent.pem").expect(2, "absent.pem: There is no such file")


def test_ssl_cert_file_must_hold_a_certificate_if_it_holds_anything(secure, monkeypatch):
    project(secure.serve(pets()))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "ca.pem")
    for name in ("absent.pem", write("empty.pem", "")):
        monkeypatch.setenv("SSL_CERT_FILE", str(name))
        run("fetch").expect(0)
    monkeypatch.setenv("SSL_CERT_FILE", str(write("text.pem", "text")))
    run("fetch").expect(2, "SSL_CERT_FILE: No certificate can be read")


@pytest.mark.parametrize(("server", "is_noted"), [("api", True), ("/api", False)])
def test_the_lock_notes_a_redirect_that_moves_the_api(web, server, is_noted):
    moved = web.serve(openapi({}, servers=[{"url": server}]), "/v2/spec.json")
    project(web.serve(redirect(moved)))
    run("fetch").expect(0)
    assert ("/v2/" in Path("specfix.lock").read_text()) == is_noted


def test_a_redirect_to_another_host_does_not_move_the_api():
    content = json.dumps(openapi({}, servers=[{"url": "api"}])).encode()
    downloaded = Download(content, "", "https://files.invalid/v2/spec.json", is_surely_whole=True)
    source = UrlSource("https://api.invalid/spec.json", Path.cwd())
    assert source.spec_from(downloaded.parsed("spec"), downloaded, Context(), None).moved_to == ""


def raw_reply(head, body):
    return lambda request: request.wfile.write(f"HTTP/1.1 {head}\r\n\r\n".encode() + body)


@pytest.mark.parametrize(
    ("head", "body", "requests"),
    [
        ("200 OK", LINE, 2),
        ("200 OK", gzip.compress(LINE), 1),
        ("203 OK\r\nContent-Length: 5, 5", LINE, 1),
        ("200 OK\r\nContent-Length: 5\r\nContent-Range: bytes 0-4/5", LINE, 1),
        ("200 OK\r\nTransfer-Encoding: chunked", b"5\r\na: 1\n\r\n0\r\n\r\n", 1),
        ("200 OK\r\nContent-Encoding: utf-8", LINE, 2),
        ("200 OK\r\nContent-Encoding: x-gzip", gzip.compress(LINE), 1),
        ("200 OK\r\nContent-Encoding: deflate", zlib.compress(LINE), 1),
        ("200 OK\r\nContent-Encoding: gzip,deflate", zlib.compress(gzip.compress(LINE)), 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_body_comes_twice_only_if_nothing_marks_its_end(web, head, body, requests):
    assert download(web.serve(raw_reply(head, body)), Context()).parsed("body").data == {"a": 1}
    assert len(web.requests) == requests


def test_a_download_reports_its_progress_and_names_specfix(web):
    body = json.dumps(pets()).encode()
    reports = []

    def answer_slowly(request):
        request.reply(200, body[:9], {"Content-Length": len(body)})
        for _ in range(500):
            if reports and reports[-1][1]:
                break
            time.sleep(0.01)
        request.wfile.write(body[9:])

    url = web.serve(answer_slowly)
    download(f"{url}?token=s3cret", Context(on_progress=lambda *report: reports.append(report)))
    assert (f"{url}?token=***", 9, len(body)) in reports
    assert web.requests[0].headers["User-Agent"].startswith("specfix/")


def test_the_time_out_comes_from_the_environment(monkeypatch):
    for text, seconds in {"": 15, "2.5": 2.5, "0": 0.1}.items():
        monkeypatch.setenv("SPECFIX_TIMEOUT", text)
        assert timeout_seconds() == seconds
    monkeypatch.setenv("SPECFIX_TIMEOUT", "soon")
    with pytest.raises(SpecfixError, match="not a number of seconds"):
        timeout_seconds()


@pytest.mark.parametrize(
    ("url", "is_under"),
    [
        ("https://a.invalid/specs", True),
        ("HTTPS://me@A.invalid:443/specs/b..c.json?d=/../", True),
        ("https://a.invalid/specs-private/b.json", False),
        ("https://a.invalid:8443/specs/b.json", False),
        ("http://a.invalid:443/specs/b.json", False),
        ("https://b.invalid/specs/b.json", False),
        ("https://b.invalid\\@a.invalid/specs/b.json", False),
        ("https://a.invalid:port/specs/b.json", False),
        ("https://a.invalid/specs/%252e%252e/b.json", False),
        ("https://a.invalid/specs/..;/b.json", False),
        ("https://a.invalid/specs/..\\b.json", False),
    ],
)
def test_what_lies_under_an_allowed_url(url, is_under):
    assert is_under_url(url, "https://a.invalid/specs/") == is_under


def test_how_sources_are_spelt():
    assert origin_of("http://a.invalid") == origin_of("http://a.invalid:80/b")
    assert "/v1.34.0-rc.1/api/" in expand_source("kubernetes@v1.34.0-rc.1")
    assert expand_source("kubernetes@1.34") == "kubernetes@1.34"
    assert require_module("python:a.b") == "a.b"
    with pytest.raises(SpecfixError, match="not the name of a module"):
        require_module("python:a.b-c")
