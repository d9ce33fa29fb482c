"""Downloads, the pinned copy and the lock, against servers on loopback."""

import base64
import gzip
import hashlib
import json
import socket
import ssl
import struct
import time
import tomllib
import zlib
from pathlib import Path

import pytest
import trustme

from specfix.escaping import without_link_secrets, without_secrets
from tests.support import TEXT, pets, project, read, record, run, snapshot, write
from tests.support.webserver import WebServer

BODY = json.dumps(pets()).encode()
NEWER = pets(Toy=record(name=TEXT))


@pytest.fixture
def waits(monkeypatch):
    """The pauses between attempts, recorded instead of taken."""
    taken = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


def test_regen_pins_once_and_then_needs_no_network(web):
    project(web.serve(BODY))
    run("regen").expect(0)
    entry = tomllib.loads(Path("specfix.lock").read_text())["packages"]["api"]
    assert entry["sha256"] == hashlib.sha256(Path("upstream/api.json").read_bytes()).hexdigest()
    web.serve(NEWER)
    run("regen", "--check").expect(0)
    assert len(web.requests) == 1
    run("regen", "--update").expect(0)
    assert Path("generated/api/toy.py").exists() and read("upstream/api.json") == NEWER


def test_an_unchanged_upstream_is_not_sent_again(web):
    project(web.serve(BODY))
    run("fetch").expect(0, "Pinned upstream/api.json")
    run("fetch").expect(0, "unchanged")
    assert [request.is_unchanged for request in web.requests] == [False, True]


def test_a_changed_source_is_fetched_and_its_old_copy_goes(web):
    project(web.serve(BODY))
    run("regen").expect(0)
    project(web.serve(b"swagger: '2.0'\ninfo: {title: t, version: '1'}\npaths: {}\n", "/other"))
    run("regen").expect(2, "every model would go")
    run("regen", "--force").expect(0)
    assert [path.name for path in Path("upstream").iterdir()] == ["api.yaml"]


def test_an_edited_pinned_copy_is_an_error_that_fetch_mends(web):
    project(web.serve(BODY))
    run("fetch").expect(0)
    write("upstream/api.json", NEWER)
    run("regen").expect(2, "upstream/api.json", "SHA-256")
    run("fetch").expect(0)
    run("regen").expect(0)


def test_a_lost_copy_comes_back_only_if_it_matches_the_lock(web):
    project(web.serve(BODY))
    run("fetch").expect(0)
    Path("upstream/api.json").unlink()
    run("regen").expect(0)
    Path("upstream/api.json").unlink()
    web.serve(NEWER)
    run("regen").expect(2, "no longer matches")


def test_a_lock_of_a_later_format_is_refused(web):
    project(web.serve(BODY))
    write("specfix.lock", "version = 2\n")
    run("regen").expect(2, "specfix.lock:1", "Upgrade")


def stall(request):
    request.server.owner.is_closing.wait(30)


def trickle(start):
    def answer(request):
        request.wfile.write(start)
        while not request.server.owner.is_closing.wait(0.02):
            request.wfile.write(b" ")

    return answer


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.connection.close()


def packed_flood(request):
    request.reply(200, gzip.compress(b" " * 300 * 2**20, 1), {"Content-Encoding": "gzip"})


def unframed(body, encoding="identity"):
    """A reply that ends where the connection does."""
    head = f"HTTP/1.0 200 OK\r\nContent-Encoding: {encoding}\r\n\r\n"
    return lambda request: request.wfile.write(head.encode() + body)


YAML = b"swagger: '2.0'\ninfo: {title: t, version: '1'}\npaths: {}\ndefinitions:\n"
YAML += b"".join(b"  S%d: {type: string}\n" % number for number in range(100))
PACKED = {
    "gzip": gzip.compress(YAML),
    "x-gzip": gzip.compress(YAML[:72]) + gzip.compress(YAML[72:]),
    "gzip, gzip": gzip.compress(gzip.compress(YAML)),
    "deflate": zlib.compress(YAML),
    "Deflate": zlib.compress(YAML, wbits=-15),
}

FAULTS = {
    **{f"cut {name}": (unframed(body[:-5], name), "cut off") for name, body in PACKED.items()},
    "cut gzip with a length that agrees": (
        lambda r: r.reply(200, PACKED["gzip"][:-5], {"Content-Encoding": "gzip"}),
        "cut off",
    ),
    "a range": (lambda r: r.reply(200, YAML, {"Content-Range": "bytes 0-99/5000"}), "cut off"),
    "a wrong checksum": (unframed(PACKED["gzip"][:-8] + bytes(8), "gzip"), "garbled"),
    "login page": (b"<html><body>Sign in</body></html>", "HTML"),
    "not a spec": (b'{"message": "Not Found"}', "not a spec"),
    "cut off": (lambda r: r.reply(200, BODY[:50], {"Content-Length": len(BODY)}), "cut off"),
    "half of the JSON": (BODY[:50], "cut off"),
    "404": (None, "404"),
    "503 for ever": (lambda r: r.reply(503), "503"),
    "a long Retry-After": (lambda r: r.reply(429, b"", {"Retry-After": 3600}), "3600 s"),
    "stall": (stall, "timed out"),
    "trickle": (trickle(b"HTTP/1.0 200 OK\r\n\r\n"), "timed out"),
    "trickle of headers": (trickle(b"HTTP/1.0 200 OK\r\nServer:"), "timed out"),
    "reset": (reset, "connection failed"),
    "redirect loop": (lambda r: r.reply(302, b"", {"Location": r.path}), "loop"),
    "redirect to a file": (lambda r: r.reply(302, b"", {"Location": "file:///spec"}), "not HTTPS"),
    "too long": (lambda r: r.reply(200, b"", {"Content-Length": 2**40}), "limit"),
    "too long unpacked": (packed_flood, "limit"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_download_exits_2_and_changes_nothing(web, waits, monkeypatch, fault):
    answer, cause = FAULTS[fault]
    if cause == "timed out":
        monkeypatch.setenv("SPECFIX_TIMEOUT", "0.3")
    project(web.serve(BODY))
    run("regen").expect(0)
    before = snapshot()
    web.serve(answer)
    commands = [["fetch"]]
    if cause != "limit":
        commands += [["regen", "--update"], ["drift"]]
    for command in commands:
        run(*command).expect(2, web.url, cause)
    assert snapshot() == before


def test_an_unreachable_server_exits_2(waits):
    with WebServer() as web:
        project(web.serve(BODY))
        run("fetch").expect(0)
    before = snapshot()
    run("fetch").expect(2, "refused")
    assert snapshot() == before and len(waits) == 3


def test_a_304_with_no_pinned_copy_is_an_error(web):
    project(web.serve(lambda request: request.reply(304)))
    run("fetch").expect(2, "304")
    assert not Path("specfix.lock").exists()


def test_retries_wait_as_long_as_the_server_asks(web, waits):
    answers = iter([(429, b"", {"Retry-After": 7}), (503, b"", {}), (200, BODY, {})])
    project(web.serve(lambda request: request.reply(*next(answers))))
    run("fetch").expect(0)
    assert waits == [7, 0.5]


def test_a_token_goes_to_its_own_origin_only(web, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret")
    with WebServer() as other:
        web.serve(lambda r: r.reply(302, b"", {"Location": other.serve(BODY)}), "/moved")
        project(
            web.serve(lambda r: r.reply(307, b"", {"Location": "/moved"})), 'token-env = "TOKEN"'
        )
        done = run("regen").expect(0)
        run("drift", "--against", other.serve(BODY)).expect(0)
    assert [request.headers["Authorization"] for request in web.requests] == ["Bearer s3cret"] * 2
    assert [request.headers["Authorization"] for request in other.requests] == [None] * 2
    assert "s3cret" not in done.out + done.err + str(snapshot())
    monkeypatch.setenv("TOKEN", "s3cret\nmore")
    assert "s3cret" not in run("fetch").expect(2, "TOKEN").err


def test_credentials_in_a_url_reach_neither_the_lock_nor_a_message(web, waits):
    project(web.serve(BODY).replace("://", "://user:s3cret@") + "?token=s3cret")
    said = [run("regen").expect(0), run("drift", "--format=json").expect(0)]
    assert web.requests[0].headers["Authorization"].startswith("Basic ")
    for answer in (None, reset, b"<html>"):
        web.serve(answer)
        said.append(run("fetch").expect(2))
    Path("specfix.toml").unlink()
    assert "s3cret" not in str(said) + str(snapshot())


def test_a_proxy_from_the_environment_is_used(web, monkeypatch):
    monkeypatch.setenv("http_proxy", web.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with WebServer() as origin:
        web.serve(BODY, f"{origin.url}/spec.json")
        project(f"{origin.url}/spec.json")
        run("fetch").expect(0)
    assert origin.requests == []


def test_tls_needs_a_trusted_server_and_can_show_a_client_certificate(waits):
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    authority.cert_pem.write_to_path("ca.pem")
    client = authority.issue_cert("client")
    client.cert_chain_pems[0].write_to_path("client.pem")
    client.private_key_pem.write_to_path("client.key")
    with WebServer(context) as web:
        project(web.serve(BODY))
        run("fetch").expect(2, "certificate is not trusted")
        project(web.serve(BODY), 'ca = "ca.pem"')
        run("fetch").expect(2)
        project(
            web.serve(BODY), 'ca = "ca.pem"\nclient-cert = "client.pem"\nclient-key = "client.key"'
        )
        run("fetch").expect(0)


@pytest.mark.parametrize("encoding", PACKED)
def test_a_whole_compressed_download_is_pinned(web, encoding):
    project(web.serve(unframed(PACKED[encoding], encoding)))
    assert run("fetch").expect(0).err == ""
    assert Path("upstream/api.yaml").read_bytes() == YAML


def test_a_urls_own_credentials_come_before_netrc(web, monkeypatch):
    monkeypatch.setenv("NETRC", str(write("netrc", "machine 127.0.0.1 login other password x")))
    moved = web.serve(lambda r: r.reply(302, b"", {"Location": web.serve(BODY)}), "/moved")
    for source in (moved.replace("://", "://me:p%40ss@"), web.serve(BODY)):
        project(source)
        run("fetch").expect(0)
    logins = [base64.b64decode(request.headers["Authorization"][6:]) for request in web.requests]
    assert logins == [b"me:p@ss", b"me:p@ss", b"other:x"]


def test_diff_sends_the_token_for_a_configured_package(web, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret")
    project(web.serve(BODY))
    run("diff", "--token-env", "TOKEN").expect(0)
    assert web.requests[0].headers["Authorization"] == "Bearer s3cret"


def test_ssl_cert_file_is_trusted_and_a_client_certificate_stays_at_its_origin(waits, monkeypatch):
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_OPTIONAL
    authority.cert_pem.write_to_path("ca.pem")
    trustme.CA().cert_pem.write_to_path("stranger.pem")
    authority.issue_cert("client").private_key_and_cert_chain_pem.write_to_path("client.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
    shown = []

    def answer(*reply):
        def note_certificate(request):
            shown.append(bool(request.connection.getpeercert()))
            request.reply(*reply)

        return note_certificate

    with WebServer(context) as web, WebServer(context) as other:
        url = web.serve(answer(302, b"", {"Location": other.serve(answer(200, BODY))}))
        project(url, 'client-cert = "client.pem"')
        run("fetch").expect(0)
        assert shown == [True, False]
        project(url, 'ca = "stranger.pem"')
        run("fetch").expect(2, "not trusted")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://h/a?a=(b)&token=s3cret", "https://h/a?a=***&token=***"),
        ("https://h/a?s3cret&x=1", "https://h/a?***&x=***"),
        ("https://h/a#access_token=s3cret", "https://h/a#access_token=***"),
        *((f"https://me:a{sign}s3cret@h:1/a", "https://h:1/a") for sign in " /?#@:"),
        ("https://s3cret@h/a", "https://h/a"),
        *(
            (url, url)
            for url in ("https://h:1/p@1/a.json#/b=c", "http://[::1]:1/@a", "../a@1/b.json")
        ),
    ],
)
def test_a_url_is_shown_without_its_secrets(url, shown):
    assert without_secrets(url) == without_secrets(shown) == shown
    if "s3cret" in url and " " not in url:
        assert "s3cret" not in without_link_secrets(f"See {url}.")
        assert "s3cret" not in run("lint", url).expect(2, "from a URL").err
        assert "s3cret" not in run("check", url, "--spec", write("spec.json", pets())).expect(2).err


def test_a_link_with_no_scheme_loses_its_secrets_and_prose_stays():
    assert without_link_secrets("me:s3cret@h.org/a?token=s3cret") == "h.org/a?token=***"
    for text in ("Is it so? Ask a@b.org.", "required[?@ == 'a']", "https://h/watch?v=a#t=3"):
        assert without_link_secrets(text) == text


def test_a_lock_that_holds_a_secret_is_still_current(web):
    project(web.serve(BODY) + "?a=(b)&token=s3cret")
    run("regen").expect(0)
    lock = Path("specfix.lock").read_text()
    write("specfix.lock", lock.replace("a=***&token=***", "a=***)&token=s3cret"))
    assert "s3cret" in Path("specfix.lock").read_text()
    run("regen", "--check").expect(0)
    assert len(web.requests) == 1
