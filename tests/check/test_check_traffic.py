"""`check` on recorded traffic, as the recording tools really write it."""

import gzip
import json
import sys
import zlib
from base64 import b64encode
from pathlib import Path

import pytest

from specfix.check.masks import MASK
from tests.support import (
    INTEGER,
    TEXT,
    array,
    as_json,
    openapi,
    project,
    read,
    record,
    ref,
    run,
    snapshot,
    spawn,
    tool,
    write,
)
from tests.support.apis import answers, saying, spec_with

JSON = "application/json"
HOST = "https://api.example.org"
PET = record("id", id=INTEGER | {"readOnly": True}, name=TEXT, owner=ref("Owner"))
SCHEMAS = {
    "Pet": PET,
    "Owner": record(login=TEXT, email=TEXT),
    "Problem": record(code=INTEGER, text=TEXT),
}


def at(*names):
    return {
        "parameters": [{"name": n, "in": "path", "required": True, "schema": TEXT} for n in names]
    }


SPEC = spec_with(
    {
        "GET /pets": answers(_200={JSON: array(ref("Pet"))}),
        "POST /pets": {"requestBody": as_json(ref("Pet"))}
        | answers(_201={JSON: ref("Pet")}, _4XX={}),
        "GET /pets/{id}": at("id") | answers(_200={JSON: ref("Pet")}),
        "GET /pets/{id}.csv": at("id") | answers(_200={"text/*": TEXT}),
        "DELETE /pets/{id}": at("id"),
        "GET /pets/mine": answers(_200={JSON: ref("Owner")}),
        "GET /files/{path}": at("path"),
    },
    SCHEMAS,
    servers=[{"url": HOST + "/{version}", "variables": {"version": {"default": "v1"}}}],
)


def entry(label, status=200, body=None, sent=None, media_type=JSON, **content):
    method, url = label.split(" ")
    text = "" if body is None else body if isinstance(body, str) else json.dumps(body)
    request = {"method": method, "url": url if "//" in url else f"{HOST}/v1{url}"}
    request["headers"] = [{"name": "Authorization", "value": "Bearer s3cret"}]
    request |= {"postData": {"mimeType": JSON, "text": json.dumps(sent)}} if sent else {}
    content = {"mimeType": media_type, "size": len(text), "text": text} | content
    return {"request": request, "response": {"status": status, "headers": [], "content": content}}


def check(entries, *options, spec=SPEC):
    write("traffic.har", {"log": {"version": "1.2", "entries": entries}})
    return run("check", "traffic.har", "--spec", write("spec.json", spec), *options)


def faults(done):
    return sorted(done.rows("findings", "id", "operation", "property", "count"), key=str)


def test_each_request_finds_its_operation():
    done = check(
        [
            entry("GET /pets/mine?x=1", body={"login": "a"}),
            entry(f"GET {HOST}/v2/pets/a%2Fb/", body={"id": 1}),
            entry("DELETE /pets/mine", 204.0),
            entry("GET /pets/1.csv", body="a,b", media_type="text/csv"),
            entry("GET /files/a/b.txt", 204),
            entry("GET /pets", body=[]),
            entry("GET https://other.example.org/v1/pets", body={"not": "ours"}),
            entry("GET /logo.png", body="x", media_type="image/png"),
            entry("OPTIONS /pets", 204),
            entry("GET /pets", 0),
        ],
        "--strict",
    )
    done.expect(0, "6 exchanges: all fit. They cover 6 of the spec's 7", "Not checked: 4 exchanges")


@pytest.mark.parametrize(
    ("header", "mime_type"),
    [(None, "text/csv"), ("", "text/csv"), (MASK, "text/csv"), ("text/csv", JSON)],
)
def test_a_hars_mime_type_stands_in_for_a_content_type_without_a_value(header, mime_type):
    recorded = entry("GET /pets", body=[], media_type=mime_type)
    if header is not None:
        recorded["response"]["headers"] = [{"name": "Content-Type", "value": header}]
    check([recorded]).expect(1, "text/csv")


def test_a_staging_host_under_another_base_path_and_a_recording_of_another_api():
    staging = [
        entry(f"GET http://localhost:8080/proxy/api/pets/{n}", body={"id": "x"}) for n in "12"
    ]
    done = check([*staging, entry("GET https://cdn.example.org/pets", body=1)], "--format=json")
    assert faults(done) == [("wrong-type", "GET /pets/{id}", "id", 2)]
    check([entry("GET /cats", body={})]).expect(2, "belongs to an operation")
    check(staging).expect(1, "assumed one of 2 segments")
    check([entry(f"GET {HOST}/pets/x/y/pets", body=[])]).expect(2, "belongs to an operation")
    check([]).expect(2, "nothing was checked")
    check([{"request": {}}]).expect(2, "traffic.har:", "no request")


def test_status_media_type_and_body_are_checked_and_a_request_only_if_it_was_accepted():
    entries = [
        entry("POST /pets", 201, {"id": 1}, sent={"name": "x"}),
        entry("POST /pets", 201, {"id": 1}, sent={"name": 1}),
        entry("POST /pets", 422, {"code": 1, "text": "x"}, sent={"owner": 1}),
        entry("GET /pets", 404, {"code": 1, "text": "x"}),
        entry("GET /pets/1", body="<p>", media_type="text/html"),
        entry("GET /pets/1", body={"name": "x"}),
    ]
    assert faults(check(entries, "--strict", "--format=json", "--suggest=fix.yaml")) == [
        ("required-missing", "GET /pets/{id}", "id", 1),
        ("undeclared-body", "POST /pets", None, 1),
        ("undeclared-media-type", "GET /pets/{id}", None, 1),
        ("undeclared-status", "GET /pets", None, 1),
        ("wrong-type", "POST /pets", "name", 1),
    ]
    assert Path("fix.yaml").read_text().count("schemas/Problem") == 2
    check(entries, "--strict", "--overlay=fix.yaml").expect(0)
    check(entries, "--strict", "--suggest=fix.yaml").expect(1, "no action to add")
    run("regen", "--spec=spec.json", "--overlay=fix.yaml", "--out=api", "--strict").expect(0)


def test_a_last_slash_counts_where_the_spec_has_both_paths():
    paths = {"GET /t": answers(_200={JSON: INTEGER}), "GET /t/": answers(_200={JSON: array(TEXT)})}
    entries = [entry(f"GET {HOST}/t", body=1), entry(f"GET {HOST}/t/", body=[])]
    check(entries, spec=spec_with(paths, {})).expect(0, "cover 2 of")


def reply_after_suggesting(entries, spec=SPEC, path="/pets/{id}"):
    """Gives the operation's responses. The shared schemas must have stayed as they were."""
    check(entries, "--strict", "--suggest=overlays/fix.yaml", spec=spec).expect(1)
    check(entries, "--strict", "--overlay=overlays/fix.yaml", spec=spec).expect(0)
    project("spec.json", 'patched-spec = "corrected.json"')
    run("regen", "--strict").expect(0)
    assert read("corrected.json")["components"]["schemas"] == SCHEMAS
    return read("corrected.json")["paths"][path]["get"]["responses"]


WRAPPED = record(pet=ref("Pet"))


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        ([{"pet": {"id": 1}}], WRAPPED),
        ([{"pets": [{"id": 1}]}], record(pets=array(ref("Pet")))),
        ([{"pet": {"id": 1}}, {"id": 1}], {"anyOf": [ref("Pet"), WRAPPED]}),
        ([[]], {"anyOf": [ref("Pet"), array(ref("Pet"))]}),
    ],
)
def test_a_reply_of_another_shape_leaves_the_shared_schema_alone(bodies, expected):
    responses = reply_after_suggesting([entry("GET /pets/1", body=each) for each in bodies])
    assert responses["200"]["content"][JSON]["schema"] == expected


def test_another_media_type_refers_to_the_same_schema():
    responses = reply_after_suggesting(
        [entry("GET /pets/1", body={"id": 1}, media_type="a/b+json")]
    )
    assert responses["200"]["content"]["a/b+json"]["schema"] == ref("Pet")


def test_a_success_that_only_the_default_error_covers_is_declared():
    responses = answers(_200={JSON: ref("Pet")})["responses"] | {"default": as_json(ref("Problem"))}
    responses["default"] = {"description": "An error.", "content": responses["default"]["content"]}
    spec = spec_with({"GET /p": {"responses": responses}}, SCHEMAS)
    mended = reply_after_suggesting([entry(f"GET {HOST}/p", 202, {"job": 1})], spec, "/p")
    assert mended["202"]["content"][JSON]["schema"] == record(job=INTEGER)


@pytest.mark.parametrize("token", ["AKIAIOSFODNNEXAMPLE", "sk_live_abcdef", "qZxKpWmTbRvLsYhd"])
def test_a_key_that_looks_like_a_token_is_hidden(token):
    body = {"id": 1, token: 1, "keys": {token: True}, "publicIPv4Address": "x"}
    done = check([entry("GET /pets/1", body=body)], "--strict", "--suggest=out/fix.yaml")
    assert token not in str([done, snapshot("out")]) and "publicIPv4Address" in done.out


def test_what_no_overlay_can_mend_is_still_a_fault():
    entries = [
        entry("GET /pets", body="{"),
        entry("GET /pets/1"),
        entry("PUT /pets/s3cret", body={}),
    ]
    done = check(entries, "--suggest=fix.yaml")
    done.expect(1, "not-json", "body-missing", "unknown-operation", "PUT /pets/*", "No safe fix")
    assert "s3cret" not in done.out


def test_bodies_that_are_packed_cut_or_left_out():
    wrong = json.dumps({"id": "x"}).encode()
    packed = [wrong, gzip.compress(wrong), zlib.compress(wrong), zlib.compress(wrong, wbits=-15)]
    entries = [entry("GET /pets/1", body=b64encode(x).decode(), encoding="base64") for x in packed]
    entries += [entry("GET /pets/1", size=99), entry("GET /pets/1", body='{"id":', size=99)]
    assert faults(check(entries, "--format=json")) == [("wrong-type", "GET /pets/{id}", "id", 4)]
    check([*entries[4:], entry("GET /pets", body=[])]).expect(0, "Not checked: 2 bodies")
    check(entries[4:]).expect(2, "none was checked")


RECORD = """
import sys, requests, vcr
with vcr.use_cassette(sys.argv[2], serializer=sys.argv[2].rpartition(".")[2]):
    requests.post(sys.argv[1] + "/v1/pets", json={"name": 1})
    requests.get(sys.argv[1] + "/v1/pets/1")
    requests.delete(sys.argv[1] + "/v1/pets/1")
"""


@pytest.mark.parametrize("name", ["cassette.yaml", "cassette.json"])
def test_a_cassette_that_vcrpy_wrote(web, name):
    wrong = json.dumps({"id": "é"}).encode()
    packing = {"Content_Encoding": "gzip"} if "yaml" in name else {}
    web.serve(saying(201, gzip.compress(wrong) if packing else wrong, JSON, **packing), "/v1/pets")
    web.serve(lambda r: (saying(204) if r.command == "DELETE" else saying(200, {"id": 1}))(r), "*")
    spawn(sys.executable, "-c", RECORD, web.url, name, env={"PYTHONPATH": tool("recorder")}).expect(
        0
    )
    done = run("check", name, "--spec", write("spec.json", SPEC), "--strict", "--format=json")
    assert faults(done) == [("wrong-type", "POST /pets", key, 1) for key in ("id", "name")]


def test_one_reply_as_json_or_as_curl_prints_it():
    options = "--spec", write("spec.json", SPEC), "--operation"
    run("check", write("empty.json", "[]"), *options, "get /pets").expect(0, "1 payload: all fit")
    run("check", "empty.json", *options, "GET /pets", "--status=500").expect(1, "the status 500")
    run("check", "empty.json", *options, "GET /pet").expect(2, "Did you mean 'GET /pets'")
    heads = "HTTP/1.1 100 Continue\r\n\r\nHTTP/2 201 \r\ncontent-type: application/json\r\n\r\n"
    for encoding in ("utf-8", "utf-16"):
        write("reply.txt", (heads + '{"id": "x"}').encode(encoding))
        run("check", "reply.txt", *options, "POST /pets").expect(1, "Pet.id")
    run("check", "reply.txt", *options[:2]).expect(2, "--operation")


def test_a_specs_own_examples():
    spec = json.loads(json.dumps(SPEC))
    run("check", "--examples", "--spec", write("spec.json", spec)).expect(2, "no examples")
    spec["components"]["schemas"]["Pet"]["example"] = {"name": "A request has no id."}
    spec["components"]["examples"] = {"Rex": {"value": [{"id": "x"}]}}
    reply = spec["paths"]["/pets"]["get"]["responses"]["200"]["content"][JSON]
    reply["examples"] = {"rex": {"$ref": "#/components/examples/Rex"}}
    done = run("check", "--examples", "--strict", "--spec", write("spec.json", spec))
    done.expect(1, "[0].id", "2 payloads: 1 failing")
    spec["components"]["examples"]["Rex"]["value"][0]["ownr"] = {}
    done = run("check", "--examples", "--suggest=fix.yaml", "--spec", write("spec.json", spec))
    done.expect(1, "likely a typo", "the example, and not the schema", "no action to add")


@pytest.mark.parametrize("report", ["text", "json", "markdown", "github"])
def test_no_recorded_string_leaves_the_recording(report):
    owner = {"login": ["s3cret"], "s3cret@example.org": "s3cret"}
    pet = {"id": "s3cret", "owner": owner, "token": "s3cret", "by": {"s3cret@x": {"n": "s3cret"}}}
    entries = [
        entry("GET /pets/s3cret?key=s3cret", body=pet),
        entry("GET /pets", body={"next": "s3cret", "items": [pet]}),
        entry("GET /pets/mine", 403, {"why": "s3cret"}),
    ]
    done = check(entries, "--strict", "--suggest=out/fix.yaml", f"--format={report}", "--verbose")
    assert len(snapshot("out")) > 5 and "s3cret" not in str([done, snapshot("out")])
    check(entries, "--strict", "--overlay=out/fix.yaml").expect(0)


def test_evidence_that_an_action_does_not_mend_fails_regen():
    check([entry("GET /pets/1", body={"id": None})], "--strict", "--suggest=overlays/fix.json")
    project("spec.json")
    run("regen").expect(0, "proven")
    (exhibit,) = Path("overlays/evidence").iterdir()
    run("check", exhibit, "--spec=spec.json", "--strict").expect(1, "Pet.id")
    overlay = read("overlays/fix.json")
    overlay["actions"][0]["update"] = {"description": "No use."}
    write("overlays/fix.json", overlay)
    run("regen").expect(1, "still fails")


def test_no_fix_is_suggested_that_could_not_be_applied():
    write("spec.json", openapi({}, paths={"/a": {"get": {"responses": {"200": 5}}}}))
    options = ("--spec", "spec.json", "--operation", "GET /a", "--suggest", "fix.yaml")
    run("check", write("reply.json", {"a": 1}), *options).expect(1, "malformed there")
    assert not Path("fix.yaml").exists()


def test_curls_output_is_read_with_any_line_ends():
    reply = {"description": "", "content": {"application/json": {"schema": {"type": "string"}}}}
    write("spec.json", openapi({}, paths={"/a": {"get": {"responses": {"200": reply}}}}))
    for end in (b"\n", b"\r\n", b"\r"):
        printed = end.join([b"HTTP/1.1 200 OK", b"Content-Type: application/json", b"", b'"a"'])
        run("check", write("out", printed), "--spec=spec.json", "--operation=GET /a").expect(0)


FORM = {
    "parameters": [
        {"name": "name", "in": "formData", "type": "string", "required": True},
        {"name": "age", "in": "formData", "type": "integer"},
    ],
    "responses": {"204": {"description": ""}},
}


@pytest.mark.parametrize("options", [(), ("--strict",)])
@pytest.mark.parametrize(
    "sent",
    [1, [1], {"age": 1}, {"name": None}, {"name": "a", "age": "old"}, {"name": "a", "toy": 1}],
    ids=json.dumps,
)
def test_json_is_held_to_the_fields_of_a_form_but_never_edits_them(sent, options):
    spec = openapi({}, "2.0", basePath="/v1", paths={"/pets": {"post": FORM}})
    fitting = entry("POST /pets", 204, sent={"name": "a", "age": 1})
    check([fitting], *options, spec=spec).expect(0, "all fit")
    done = check([entry("POST /pets", 204, sent=sent)], "--suggest=fix.yaml", *options, spec=spec)
    done.expect(1, "1 fault", "No safe fix", "form fields")
    assert not Path("fix.yaml").exists()


def test_a_fix_that_is_needed_again_leaves_the_overlay_valid():
    recording = [entry("GET /pets/mine", body={"login": None})]
    undo = {"target": "$.components.schemas.Owner.properties.login.nullable", "remove": True}
    for turn in range(3):
        check(recording, "--strict", "--suggest=fix.json").expect(1, "Wrote 1 action")
        run("check", "traffic.har", "--strict", "--spec=spec.json", "--overlay=fix.json").expect(0)
        fixes = read("fix.json")
        fixes["actions"].append(undo | {"description": f"Undone {turn}."})
        write("fix.json", fixes)
