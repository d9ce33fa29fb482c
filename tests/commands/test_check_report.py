"""What `check` takes as a payload, and what it says below its findings."""

import json
from pathlib import Path

import pytest

from tests.support import (
    TEXT,
    array,
    as_json,
    openapi,
    overlay,
    project,
    read,
    record,
    ref,
    run,
    write,
)

REX = {"name": "Rex"}


def reply(schema):
    return {"description": "", **as_json(schema)}


@pytest.fixture(autouse=True)
def shop(in_an_empty_folder):
    created = {"202": reply(TEXT), "201": reply(ref("Pet")), "2XX": reply(TEXT), "101": reply(TEXT)}
    operations = {
        "get": {"responses": {"200": reply(ref("Pets"))}},
        "post": {"requestBody": as_json(ref("Pet")), "responses": created},
    }
    schemas = {"Pet": record("name", name=TEXT | {"maxLength": 5}), "Pets": array(ref("Pet"))}
    spec = openapi(schemas, paths={"/pets": operations}, servers=[{"url": "https://shop.test"}])
    project(write("spec.json", spec))


@pytest.mark.parametrize(
    ("payload", "options", "status", "words"),
    [
        ([REX, REX], ["--schema=Pet"], 0, "2 payloads: all fit."),
        ([REX, {}, {"name": 1, "a": 1}], ["--schema=Pet"], 1, "3 payloads: 2 failing."),
        ([REX, REX], ["--schema=Pets"], 0, "1 payload: all fit."),
        ([], ["--schema=Pets"], 0, "1 payload: all fit."),
        ([], [], 2, "no payload here"),
        ([REX, REX], ["--operation=GET /pets"], 0, "1 payload: all fit."),
        (REX, ["--operation=POST /pets"], 0, "all fit"),
        (REX, ["--operation=POST /pets", "--status=202"], 1, "1 failing"),
        (REX, ["--operation=POST /pets", "--status=100"], 1, "100"),
        (REX, ["--operation=POST /pets", "--status=599"], 1, "599"),
        ({"name": "Maximilian"}, ["--schema=Pet"], 0, "--strict would find 1 more fault."),
    ],
)
def test_a_file_of_payloads(payload, options, status, words):
    run("check", write("payload.json", payload), *options).expect(status, words)


def test_strict_is_not_advertised_for_what_is_found_already():
    assert "--strict" not in run("check", write("a.json", {}), "--schema=Pet").expect(1).out
    long = write("a.json", {"name": "Maximilian"})
    assert "would find" not in run("check", long, "--schema=Pet", "--strict").expect(1).out


def call(line, status=200, body=None, sent=None):
    method, _, url = line.partition(" ")
    request = {"method": method, "url": url if "//" in url else f"https://shop.test{url}"}
    if sent is not None:
        request["postData"] = {"mimeType": "application/json", "text": json.dumps(sent)}
    content = {"mimeType": "text/html", "text": "<p>"}
    if body is not None:
        content = {"mimeType": "application/json", "text": json.dumps(body)}
    return {"request": request, "response": {"status": status, "content": content}}


OUTSIDE = "Not checked: 1 exchange (1 outside the spec's operations)."


@pytest.mark.parametrize(
    ("other", "options", "status", "words"),
    [
        (call("POST /pets", 201, REX, REX), [], 0, "2 exchanges: all fit. They cover 2 of"),
        (call("POST /pets", 201, {}, {}), [], 1, "1 fault in 1 operation."),
        (call("POST /pets", 201, {}, {}), ["--operation=GET /pets"], 0, OUTSIDE),
        (call("GET /pets", 0), [], 0, "(1 without an answer)"),
        (call("GET https://other.test/a", 200, REX), [], 0, "(1 to other hosts or paths)"),
        (call("GET /toys", 200, REX), [], 1, "1 fault in 0 operations. They cover 1 of"),
        (call("GET /toys", 200, REX), ["--operation=GET /pets"], 0, OUTSIDE),
        (call("POST /toys"), [], 1, "1 fault"),
        (call("GET /index.html"), [], 0, OUTSIDE),
        (call("GET /toys", 300, REX), [], 0, OUTSIDE),
        (call("OPTIONS /toys", 200, REX), [], 0, OUTSIDE),
        (call("HEAD /toys", 200, REX), [], 0, OUTSIDE),
    ],
)
def test_which_exchanges_of_a_recording_are_checked(other, options, status, words):
    write("calls/a.har", {"log": {"entries": [call("GET /pets", 200, [REX]), other]}})
    run("check", "calls", *options).expect(status, words)


def test_an_overlay_from_the_command_line_goes_after_the_packages_own(monkeypatch):
    name = "$.components.schemas.Pet.properties.name"
    write("overlays/fix.json", overlay({"target": name, "update": {"maxLength": 2}}))
    write("inner/more.json", overlay({"target": name, "update": {"maxLength": 3}}))
    write("inner/rex.json", REX)
    monkeypatch.chdir("inner")
    run("check", "rex.json", "--schema=Pet", "--strict").expect(1)
    run("check", "rex.json", "--schema=Pet", "--strict", "--overlay=more.json").expect(0)


def test_one_of_several_packages_must_be_chosen():
    project("spec.json", '[packages.other]\nsource = "spec.json"')
    run("check", write("rex.json", REX), "--schema=Pet").expect(2, "--package: api, other")
    done = run("check", "rex.json", "--schema=Pet", "--package=other", "--format=json").expect(0)
    assert list(json.loads(done.out)) == ["version", "actions", "findings", "problems"]


@pytest.mark.parametrize("name", ["overlays/found.yaml", "elsewhere/found.yaml"])
def test_a_fix_is_suggested_once_with_evidence_that_is_named_for_its_fault(name):
    write("nameless.json", {})
    for _ in range(2):
        run("check", "nameless.json", "--schema=Pet", "--suggest", name)
    (action,) = read(name)["actions"]
    evidence = Path(name).parent / action["x-specfix"]["evidence"]
    assert evidence.name == "pet-name-required-missing.json" and evidence.exists()
