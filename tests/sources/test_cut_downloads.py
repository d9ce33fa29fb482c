"""A download that is cut is never taken for the whole spec, however its server frames it."""

import json
import ssl
import time
from pathlib import Path

import pytest
import trustme

from tests.support import TEXT, openapi, pets, project, record, run, snapshot
from tests.support.webserver import WebServer

LINES = [b"swagger: '2.0'\ninfo: {title: t, version: '1'}\npaths: {}\ndefinitions:\n"]
LINES += [b"  S%d:\n    type: object\n    description: Some words.\n" % n for n in range(2000)]
WHOLE, HALF = b"".join(LINES), b"".join(LINES[:1000])
PINNED = Path("upstream/api.yaml")


@pytest.fixture(autouse=True)
def without_waits(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


def without_length(*bodies):
    """Answers with these in turn, and then with the last."""
    waiting = list(bodies)

    def answer(request):
        body = waiting.pop(0) if waiting[1:] else waiting[0]
        request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + body)

    return answer


def with_length(length, body, stays_open=False):
    def answer(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % length + body)
        if stays_open:
            request.server.owner.is_closing.wait(60)

    return answer


@pytest.mark.parametrize("stays_open", [False, True])
@pytest.mark.parametrize("length", [0, len(LINES[0]), len(HALF) - 1, len(WHOLE) - 3])
def test_a_body_that_is_longer_than_declared_is_refused(web, length, stays_open):
    project(web.serve(with_length(length, WHOLE, stays_open)))
    run("fetch").expect(2, "more than its Content-Length")
    assert not PINNED.exists()


@pytest.mark.parametrize(("after", "stays_open"), [(b"\r\n", False), (b"", True)])
def test_a_stray_line_end_or_an_open_connection_does_no_harm(web, monkeypatch, after, stays_open):
    monkeypatch.setenv("SPECFIX_TIMEOUT", "0.4")
    project(web.serve(with_length(len(WHOLE), WHOLE + after, stays_open)))
    run("fetch").expect(0)
    assert PINNED.read_bytes() == WHOLE and len(web.requests) == 1


def test_the_same_holds_over_tls():
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    with WebServer(context) as web:
        project(web.serve(with_length(len(HALF), WHOLE)), 'ca = "ca.pem"')
        run("fetch").expect(2, "more than its Content-Length")
        web.serve(with_length(len(WHOLE), WHOLE, stays_open=True))
        run("fetch").expect(0)
    assert PINNED.read_bytes() == WHOLE


@pytest.mark.parametrize(
    "bodies", [[WHOLE], [HALF, WHOLE], [WHOLE, HALF, HALF, WHOLE], [WHOLE[:-9], HALF, WHOLE]]
)
def test_yaml_with_no_length_is_pinned_once_two_copies_agree(web, bodies):
    project(web.serve(without_length(*bodies)))
    assert run("fetch").expect(0).err == ""
    assert PINNED.read_bytes() == WHOLE


@pytest.mark.parametrize(
    ("bodies", "cause"),
    [([WHOLE, HALF], "4 copies differ"), ([HALF[:-4]], "in the middle of a line")],
)
def test_yaml_that_looks_cut_is_refused_by_every_command(web, bodies, cause):
    url = f"{web.url}/spec.json"
    referring = web.serve(pets(Toy={"$ref": "spec.json#/definitions/S1"}), "/referring")
    project(url)
    before = snapshot()
    for command in (["fetch"], ["diff", url, url], ["regen", "--spec", referring, "--out=x"]):
        web.serve(without_length(*bodies))
        run(*command).expect(2, "may be cut off", cause)
    assert snapshot() == before


def test_yaml_that_is_always_cut_at_one_line_does_not_replace_the_pinned_copy(web):
    project(web.serve(WHOLE))
    run("fetch").expect(0)
    web.serve(without_length(HALF))
    for command in ("fetch", "drift", "update"):
        run(command).expect(2, "only the start of the pinned copy")
    assert PINNED.read_bytes() == WHOLE


def test_json_with_no_length_is_asked_for_again_only_if_it_is_cut(web):
    body = json.dumps(pets()).encode()
    project(web.serve(without_length(body[:50], body)))
    run("fetch").expect(0)
    assert Path("upstream/api.json").read_bytes() == body and len(web.requests) == 2


def test_an_api_group_that_is_down_does_not_vanish_from_the_pinned_copy(web):
    groups = {"api/v1": "Pod", "apis/metrics.k8s.io/v1": "Metrics"}
    for group, kind in groups.items():
        web.serve(openapi({kind: record(a=TEXT)}, paths={f"/{group}/": {}}), f"/openapi/v3/{group}")
    index = {"paths": {group: {"serverRelativeURL": f"/openapi/v3/{group}"} for group in groups}}
    project(web.serve(index, "/openapi/v3"))
    run("regen").expect(0)
    before = snapshot()
    web.serve(lambda request: request.reply(503), "/openapi/v3/apis/metrics.k8s.io/v1")
    for command in ("fetch", "drift", "update"):
        run(command).expect(2, "apis/metrics.k8s.io/v1 is down")
    run("drift", "--against", f"{web.url}/openapi/v3").expect(2, "is down")
    assert snapshot() == before
    Path("upstream/api.json").unlink()
    for _ in range(2):
        run("fetch").expect(0, "was down")
