"""`check` judges no masked value, and lets no recorded data out."""

import json
from pathlib import Path

import pytest

from tests.support import INTEGER, TEXT, array, read, record, ref, run, snapshot, write
from tests.support.apis import answers, saying, spec_with

JSON = "application/json"
BOTH_WAYS = pytest.mark.parametrize("options", [(), ("--strict",)], ids=["models", "strict"])
BY_A_CLIENT = {"name": "specfix", "version": "1"}


def spec_of(schema, **schemas):
    return spec_with({"GET /a": answers(_200={JSON: schema})}, schemas, "3.1.0")


def entry(body, path="/a", media_type=JSON, headers=()):
    content = {"mimeType": media_type, "text": json.dumps(body)}
    return {
        "request": {"method": "GET", "url": f"https://api.example.org{path}"},
        "response": {"status": 200, "headers": list(headers), "content": content},
    }


def check(spec, *options, entries=None, creator=None):
    if entries:
        write("traffic.har", {"log": {"creator": creator or {}, "entries": entries}})
    spec_file = write("spec.json", spec)
    return run("check", "traffic.har", "--spec", spec_file, "--suggest=out/fix.json", *options)


def tagged(tag, **properties):
    return record("auth", auth={"const": tag}, **properties) | {"additionalProperties": False}


SHORT = TEXT | {"pattern": "^[a-z]{3}$"}
BY_AUTH = {"discriminator": {"propertyName": "auth"}}
# Each reply fits its schema, and would not once it is masked.
FITTING = {
    "bounds": (record(session=record(ttl=INTEGER | {"minimum": 60})), {"session": {"ttl": 99}}),
    "an enum": (record(auth=TEXT | {"enum": ["sso"]}), {"auth": "sso"}),
    "a part of a string": (record(url=TEXT | {"maxLength": 9}), {"url": "/?sig=1"}),
    "unique items": (record(tokens={"uniqueItems": True}), {"tokens": ["a", "b"]}),
    "contains": (record(pins={"contains": {"const": "a"}}), {"pins": ["a"]}),
    "an object's const": ({"const": {"pin": 1}}, {"pin": 1}),
    "not": ({"not": record(pin={"const": 0})}, {"pin": 1}),
    "if": ({"if": record(auth={"const": "sso"}), "else": record("b")}, {"auth": "sso"}),
    "a union of scalars": (record(pin={"oneOf": [SHORT, TEXT | {"minLength": 4}]}), {"pin": "abc"}),
    "a union's tag": (
        {"oneOf": [tagged("a", x=TEXT), tagged("b", y=TEXT)]},
        {"auth": "b", "y": ""},
    ),
    "members that differ in it": (
        {"oneOf": [record(pin=SHORT), record(pin=TEXT | {"minLength": 4})]},
        {"pin": "abc"},
    ),
    "a discriminator": ({"oneOf": [ref("Cat"), ref("Dog")]} | BY_AUTH, {"auth": "Dog", "y": 1}),
    "a parent's discriminator": (ref("Pet"), {"auth": "Eel", "z": 1}),
    "a key": (record("own-t0ken", **{"own-t0ken": INTEGER}), {"own-t0ken": 1}),
}
ANIMALS = {
    "Cat": record("x", auth=TEXT, x=INTEGER),
    "Dog": record("y", auth=TEXT, y=INTEGER),
    "Pet": record("auth", auth=TEXT) | BY_AUTH,
    "Eel": {"allOf": [ref("Pet"), record(z=INTEGER)]},
}


@pytest.fixture
def recorded(build, web, tmp_path_factory):
    """Records a reply with a generated client."""
    spec = write(tmp_path_factory.getbasetemp() / "any-reply.json", spec_of({}))
    package = build(spec, "--api")
    api = __import__(f"{package.__name__}.api").api

    def record_it(reply):
        web.serve(saying(200, reply), "/a")
        with api.Client(web.url, token="own-t0ken", record="traffic.har") as client:
            client.operation("GET /a")()

    return record_it


@BOTH_WAYS
@pytest.mark.parametrize("kind", FITTING)
def test_a_reply_that_fits_still_does_once_it_is_masked(recorded, kind, options):
    schema, reply = FITTING[kind]
    recorded({"a": reply})
    done = check(spec_of(record(a=schema), **ANIMALS), *options).expect(
        0, "all fit", "masked value"
    )
    assert "would find" not in done.out and not Path("out/fix.json").exists()


@BOTH_WAYS
def test_the_faults_beside_a_masked_value_are_found_and_nothing_is_inferred(recorded, options):
    members = [record("t", t={"const": tag}, pin=INTEGER, n=INTEGER) for tag in "ab"]
    schema = record(u={"oneOf": members}, state=TEXT | {"enum": ["open"]})
    recorded({"u": {"t": "a", "pin": 7, "n": "x"}, "state": "REDACTED", "otp": 1.5})
    done = check(spec_of(schema), "--format=json", *options)
    assert sorted(done.rows("findings", "id", "path")) == [
        ("not-in-enum", "state"),
        ("unknown-property", "otp"),
        ("wrong-type", "u.n"),
    ]
    assert {"properties": {"otp": {}}} in [a.get("update") for a in read("out/fix.json")["actions"]]


def test_a_recording_without_marks_is_read_as_its_client_masked_it():
    least = INTEGER | {"minimum": 1}
    schema = record(session=record(ttl=least), url=SHORT, max_tokens=least, count=least)
    body = {"session": {"ttl": 0}, "url": "/REDACTED", "max_tokens": 0, "count": 0}
    header = {"name": "content-type", "value": "application/REDACTED"}
    entries = [entry(body, headers=[header])]
    done = check(spec_of(schema), "--strict", "--format=json", entries=entries, creator=BY_A_CLIENT)
    assert done.rows("findings", "path") == ["max_tokens", "count"]


def test_a_masked_path_is_checked_only_if_one_operation_can_be_meant():
    by_name = {"parameters": [{"name": "name", "in": "path", "required": True, "schema": TEXT}]}
    paths = {
        "GET /admin/me/name": answers(_200={JSON: INTEGER}),
        "GET /users/admin": answers(_200={JSON: INTEGER}),
        "GET /users/{name}": by_name | answers(_200={JSON: TEXT}),
    }
    entries = [entry(1, path) for path in ("/REDACTED/me/name", "/users/REDACTED", "/REDACTED/x/y")]
    done = check(spec_with(paths), entries=entries, creator=BY_A_CLIENT)
    done.expect(0, "1 exchange: all fit", "2 with a masked path")


def all_that_leaves(done):
    overlay = ["--overlay=out/fix.json"] if Path("out/fix.json").exists() else []
    run("regen", "--spec=spec.json", *overlay, "--out=out/models").expect(0)
    own = {name: text for name, text in snapshot("out").items() if "models/_" not in name}
    return str([done, own])


DATA = [
    "ghp_abcdefghijklmnopqrstuvwxyz",
    "qZxKpWmTbRvLsYhd",
    "qwhzkxjvbnmplrtdsfgc",
    "alice@example.org",
    "Alice Liddell",
    "4111111111111111",
    "+44 20 7946",
    "/home/alice",
    "550e8400-e29b-41d4-a716-446655440000",
    48151623,
]


@BOTH_WAYS
@pytest.mark.parametrize("how", [(), ("--schema=A",)], ids=["recording", "payload"])
def test_an_enum_gains_words_and_no_data(options, how):
    schema = record(words=array({"enum": ["email", 1]}))
    body = {"words": [*DATA, "sms", "in_review", "SHA256", 20]}
    write("traffic.har", body if how else {"log": {"entries": [entry(body)]}})
    done = check(spec_of(ref("A"), A=schema), *options, *how).expect(1, "may be a secret")
    everything = all_that_leaves(done)
    assert not [value for value in DATA if str(value) in everything]
    added = [v for action in read("out/fix.json")["actions"] for v in action["update"]["enum"]]
    assert sorted(added, key=str) == [20, "SHA256", "in_review", "sms"]


def test_evidence_has_no_recorded_number_or_length():
    schema = record(
        a=INTEGER | {"maximum": 5},
        b={"type": "number", "exclusiveMinimum": 0},
        c=INTEGER | {"format": "int32"},
        d=INTEGER | {"multipleOf": 2},
        e=TEXT | {"maxLength": 3},
    )
    body = {"a": 48151623, "b": -48151623.5, "c": 4815162342, "d": 48151623, "e": "y" * 17}
    done = check(spec_of(schema), "--strict", entries=[entry(body)]).expect(1)
    everything = all_that_leaves(done)
    assert "48151623" not in everything and "x" * 17 not in everything
    assert len(snapshot("out/evidence")) == 5


@BOTH_WAYS
@pytest.mark.parametrize(
    ("schema", "body"),
    [
        (record(id=INTEGER), {"id": 1, "karma": {"alice": 3, "bob": 5}}),
        (record(id=INTEGER), {"id": 1, "scores": {"alice": {"total": 1}}}),
        (record(id=INTEGER), {"alice": 3, "bob": 5}),
        (record(id=INTEGER), {"id": {"alice": 3, "bob": 5}}),
        (record(id=INTEGER) | {"additionalProperties": array(INTEGER)}, {"alice": ["x"]}),
        (
            {"oneOf": [record("t", t={"const": t}, n=TEXT) for t in "ab"]},
            {"t": "b", "n": {"alice@x": 1}},
        ),
    ],
)
def test_the_plain_keys_of_a_map_stay_in_the_recording(schema, body, options):
    done = check(spec_of(schema), "--format=json", *options, entries=[entry(body)]).expect(1)
    assert "alice" not in all_that_leaves(done)
    run("check", "traffic.har", "--spec=spec.json", "--overlay=out/fix.json", *options).expect(0)


def test_an_object_with_ordinary_names_is_no_map():
    body = {"id": 1, "dimensions": {"width": 3, "height": 5}, "odd": {"foo": 1, "bar": "x"}}
    check(spec_of(record(id=INTEGER)), entries=[entry(body)]).expect(1)
    added = {}
    for action in read("out/fix.json")["actions"]:
        added |= action["update"]["properties"]
    assert added == {
        "dimensions": record(width=INTEGER, height=INTEGER),
        "odd": record(foo=INTEGER, bar=TEXT),
    }


def test_a_payloads_key_that_is_an_address_becomes_no_property():
    write("traffic.har", {"alice@example.org": 1, "m": {"alice@example.org": "x"}})
    schema = record(m={"additionalProperties": INTEGER})
    done = check(spec_of({}, A=schema), "--schema=A", "--format=json").expect(1)
    assert "alice" not in all_that_leaves(done)


def test_a_media_type_or_a_method_carries_no_data():
    entries = [entry({}, media_type="application/vnd.a1b2c3d4e5f6a7b8+json"), entry({})]
    entries[1]["request"]["method"] = "a1b2c3d4"
    done = check(spec_of(record(id=INTEGER)), entries=entries).expect(1, "application/*")
    assert "a1b2c3d4" not in all_that_leaves(done).lower()


def from_error(text, schema):
    spec = write("spec.json", spec_of({}, A=schema))
    return run("patch", "--from-error", "-", "--spec", spec, "--to=out/fix.json", stdin=text)


@pytest.mark.parametrize("key", ["*", "'alice'", "'0'", '"alice\'s [x]"'])
def test_a_traceback_leads_into_a_map_however_its_key_is_shown(key):
    text = f"ModelError: m[{key}][0]: expected an integer, got a string (in A)\n"
    text += "If the spec is wrong: specfix patch type A.m\n"
    done = from_error(text, record(m={"additionalProperties": array(INTEGER)})).expect(0)
    assert read("out/fix.json")["actions"][-1]["target"].endswith("m.additionalProperties.items")
    assert "alice" not in str([done, snapshot("out")])


def test_a_token_in_a_traceback_becomes_no_enum_value():
    text = "1 validation error for A\nstate\n  Input should be 'x' [type=enum, input_value={!r}]\n"
    schema = record(state=TEXT | {"enum": ["x"]})
    done = from_error(text.format(DATA[0]), schema).expect(2, "may be a secret")
    assert DATA[0] not in str([done, snapshot("out")])
    from_error(text.format("sms"), schema).expect(0, "A.state: enum")
