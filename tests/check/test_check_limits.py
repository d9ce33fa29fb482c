"""A small input gets an answer from `check`, or a refusal, before any cap is reached."""

import gzip
import json
from base64 import b64encode

import pytest

from tests.support import INTEGER, TEXT, array, capped, openapi, record, ref, run, write
from tests.support.apis import answers, spec_with

WRONG = {"x": "text"}
TOO_MANY = "too many steps"


def diamonds(keyword, levels=40):
    schemas = {"L0": record(x=INTEGER), "R0": record(x=INTEGER, y=INTEGER)}
    for level in range(1, levels + 1):
        for side in "LR":
            schemas[f"{side}{level}"] = {keyword: [ref(f"L{level - 1}"), ref(f"R{level - 1}")]}
    return schemas


def nested(innermost, **more):
    for _ in range(50):
        innermost = {"next": innermost, **more}
    return innermost


def check(schemas, payload, *options, through=capped):
    spec = write("spec.json", openapi(schemas, "3.1.0"))
    payload_file = write("a.json", json.dumps(payload))
    return through("check", payload_file, "--spec", spec, "--schema=A", *options)


NODE = record(next=ref("A"), x=INTEGER)
MANY_WAYS = {
    "allOf": (diamonds("allOf") | {"A": ref("L40")}, WRONG),
    "oneOf": (diamonds("oneOf") | {"A": ref("L40")}, WRONG),
    "one property twice": ({"A": {"allOf": [NODE, NODE]}}, nested(WRONG)),
    "a pattern too": ({"A": NODE | {"patternProperties": {"^n": ref("A")}}}, nested(WRONG)),
    "a parent and its child": (
        {
            "A": record(t=TEXT, next=ref("A")) | {"discriminator": {"propertyName": "t"}},
            "B": {"allOf": [ref("A"), record(x=INTEGER)]},
        },
        nested(WRONG | {"t": "B"}, t="B"),
    ),
}


@pytest.mark.parametrize("kind", MANY_WAYS)
def test_a_schema_that_is_reached_in_many_ways_is_applied_once(kind):
    done = check(*MANY_WAYS[kind], "--strict", "--suggest=fix.yaml")
    done.expect(1, "Expected integer, got string")


def test_what_the_validator_cannot_do_in_time_is_refused():
    schemas = diamonds("allOf") | {"A": record(x=INTEGER) | {"not": ref("L40")}}
    check(schemas, {"x": 1}, "--strict").expect(2, "a.json", TOO_MANY)
    check(schemas, {"x": 1}).expect(0, "cannot tell what --strict would find")


def test_millions_of_faults_are_refused():
    names = [f"p{number}" for number in range(2000)]
    schemas = {"A": array(record(*names, **dict.fromkeys(names, INTEGER)))}
    check(schemas, [{}] * 5000).expect(2, TOO_MANY)
    check({"A": array({"required": names})}, [{}] * 5000, "--strict").expect(2, TOO_MANY)


def test_lists_that_came_back_are_not_paired_for_ever():
    deep = json.loads("[" * 60 + "1" + "]" * 60)
    for sent, returned in ((deep, deep), (list(range(9000)), list(range(-9000, 0)))):
        files = write("sent.json", json.dumps({"a": sent})), write("back.json", {"a": returned})
        capped("check", files[0], "--returned", files[1]).expect(2, TOO_MANY)


def test_hints_come_to_an_end_and_no_typo_is_adopted_after_that():
    names = [f"property_name_{number}" for number in range(2500)]
    payload = {name.replace("name", "nam"): 1 for name in names}
    schemas = {"A": record(**dict.fromkeys(names, INTEGER))}
    check(schemas, payload, "--suggest=fix.yaml").expect(1, "Did you mean", "no action to add")


SLOW = r"^(?:(?:(?=a)a|a)+b|a+!)$"
MATCHING = "a" * 60 + "!"


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (TEXT | {"pattern": SLOW}, MATCHING),
        ({"not": {"not": {"pattern": SLOW}}}, MATCHING),
        ({"not": {"pattern": SLOW}}, MATCHING[:-1] + "?!"),
        ({"oneOf": [TEXT | {"pattern": SLOW}, TEXT]}, MATCHING[:-1] + "?!"),
        ({"patternProperties": {SLOW: INTEGER}, "additionalProperties": False}, {MATCHING: 1}),
    ],
)
def test_a_pattern_that_takes_too_long_is_no_fault(schema, value):
    done = check({"A": record(a=schema)}, {"a": value}, "--strict", "--suggest=fix.yaml")
    done.expect(0, "cannot tell in time what matches", "/properties/a/", "no action to add")


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"^(?!-)\d+$", "12", "12\n"),
        (r"^\w{1,999}$", "a_1", "é"),
        (r"^\p{L}{4,9}$", "éééé", "1111"),
    ],
)
def test_other_patterns_of_that_kind_are_still_applied(pattern, good, bad):
    schemas = {"A": array(TEXT | {"pattern": pattern})}
    done = check(schemas, [good, bad], "--strict", "--format=json", through=run)
    assert done.rows("findings", "id", "path", "count") == [("pattern-mismatch", "[1]", 1)]


def recording(*bodies):
    entries = []
    for body in bodies:
        text = b64encode(body).decode()
        content = {"mimeType": "application/json", "text": text, "encoding": "base64"}
        request = {"method": "GET", "url": "https://api.example.org/a"}
        entries.append({"request": request, "response": {"status": 200, "content": content}})
    return {"log": {"entries": entries}}


def check_recording(content):
    spec = spec_with({"GET /a": answers(_200={"application/json": array(record(id=INTEGER))})})
    return capped("check", write("traffic", content), "--spec", write("spec.json", spec))


def empty_objects(count):
    return gzip.compress(b"[" + b"{}," * count + b"{}]", 1 if count > 10**6 else 9)


def test_bodies_that_unpack_beyond_measure_are_refused():
    check_recording(recording(empty_objects(20_000_000))).expect(2, "traffic", "unpack to far more")
    check_recording(recording(*[empty_objects(50_000)] * 900)).expect(2, "unpack to far more")
    cassette = "interactions:\n- &call\n  request: {method: GET, uri: 'https://x/a'}\n"
    cassette += f"  response: {{status: 200, body: '[{'{},' * 20_000}{{}}]'}}\n" + "- *call\n" * 100
    check_recording(cassette).expect(2, "unpack to far more")


def test_a_large_packed_body_is_still_checked():
    items = [{"id": number} for number in range(100_000)] + [{"id": "x"}]
    check_recording(recording(gzip.compress(json.dumps(items).encode()))).expect(1, "got string")


def test_a_tracebacks_path_through_many_unions_is_given_up():
    member = record(next={"oneOf": [ref("A"), ref("B")]}, x=INTEGER)
    spec = write("spec.json", openapi({"A": member, "B": member}))
    lines = ["1 validation error for A", "next." * 60 + "x", "[type=int_type, input_type=str]"]
    text = write("traceback.txt", "\n".join(lines))
    capped("patch", "--from-error", text, "--spec", spec, "--to=fix.yaml").expect(2, "many ways")


def test_no_line_of_a_traceback_is_slow_to_read():
    pieces = ["[type=a, input_value=", "Invalid value for `a` (", "ValueError: ", "unmarshal("]
    lines = [piece * (19_000 // len(piece)) for piece in pieces]
    lines += ["[type=a, input_value=" + "]" * 19_000 + "x"] * 20
    text = write("traceback.txt", "\n".join(["1 validation error for A", *lines]))
    spec = write("spec.json", openapi({"A": record(a=TEXT)}))
    capped("patch", "--from-error", text, "--spec", spec, "--to=fix.yaml").expect(
        2, "no client error"
    )
