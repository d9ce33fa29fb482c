"""Small documents that multiply: through sharing, nesting, packing or links."""

import gzip
import json
from pathlib import Path

import pytest

from tests.support import TEXT, array, as_json, capped, openapi, overlay, record, ref, run, write

pytestmark = pytest.mark.slow
SHORT = {**TEXT, "maxLength": 77}


def regen(spec, *options):
    return capped("regen", "--spec", write("spec.json", spec), "--out", "api", *options)


def diff_of_a_bound(spec, rename=lambda text: text):
    changed = rename(json.dumps(spec).replace('"maxLength": 77', '"maxLength": 7'))
    return capped("diff", write("old.json", spec), write("new.json", changed))


def nested(wrap, levels):
    schema = record(last=SHORT)
    for _ in range(levels):
        schema = wrap(schema)
    return schema


def test_recursive_parts_that_combine_in_every_way():
    schemas = {f"Q{n}": record(a=ref(f"Q{n + 1}"), b=ref(f"Q{n + 1}")) for n in range(1, 30)}
    schemas["Q0"] = record(a={"allOf": [ref("Q0"), ref("Q1")]}, b=ref("Q0"))
    regen(openapi(schemas | {"Q30": record(c=TEXT)})).expect(0, "free-form", "limit")


def test_thousands_of_parts_with_the_same_property():
    spec = openapi({"A": {"allOf": [record(a=SHORT, **{f"p{n}": TEXT}) for n in range(3000)]}})
    regen(spec).expect(0)
    diff_of_a_bound(spec).expect(0, "A.a")


def test_deep_objects_get_names():
    schemas = {f"A{n}": nested(lambda inner: record(a=inner), 95) for n in range(5)}
    regen(openapi(schemas)).expect(0, "480 classes")


@pytest.mark.parametrize("keyword", ["oneOf", "anyOf"])
def test_a_change_deep_within_unions(keyword):
    union = nested(lambda inner: {keyword: [inner, record(a=TEXT)]}, 90)
    diff_of_a_bound(openapi({"A": union})).expect(0, "1 change", "too intricate")


@pytest.mark.parametrize("wrap", [lambda schema: schema, array])
def test_unions_that_are_shared_at_every_level_and_renamed(wrap):
    schemas = {
        f"{side}{level}": {"oneOf": [wrap(ref(f"Left{level + 1}")), wrap(ref(f"Right{level + 1}"))]}
        for level in range(30)
        for side in ("Left", "Right")
    }
    spec = openapi(schemas | {"Left30": SHORT, "Right30": TEXT, "Top": record(a=ref("Left0"))})
    renamed = diff_of_a_bound(spec, lambda text: text.replace("Left", "L").replace("Right", "R"))
    renamed.expect(0, "changes")


PARENT = record(**{f"p{n}": TEXT for n in range(3000)})
SHARED = {
    "properties": {"B": PARENT}
    | {f"A{n}": {"allOf": [ref("B"), record(a=TEXT)]} for n in range(1500)},
    "an enum": {
        "E": {**TEXT, "enum": [f"v{n}" for n in range(12_000)]},
        "A": record(**{f"p{n}": ref("E") for n in range(2000)}),
    },
    "a narrowed enum": {
        "E": {**TEXT, "enum": [f"v{n}" for n in range(24_000)]},
        "A": record(**{f"p{n}": {"allOf": [ref("E"), {"enum": ["v1"]}]} for n in range(4000)}),
    },
    "alternatives": {"U": {"oneOf": [record(q=TEXT)] * 1500}}
    | {f"A{n}": {**record(a=TEXT), "oneOf": [ref("U")]} for n in range(1000)},
    "a name": {"A" * 100_000: record(**{f"p{n}": record(a=TEXT) for n in range(3000)})},
    "a description": {"B": record(b={**TEXT, "description": "ab " * 50_000})}
    | {f"A{n}": {"allOf": [ref("B"), record(a=TEXT)]} for n in range(1500)},
}


@pytest.mark.parametrize("kind", SHARED)
def test_what_thousands_of_classes_or_fields_share(kind):
    regen(openapi(SHARED[kind])).expect(2, "spec.json", "limit")


def test_a_large_response_that_thousands_of_operations_share():
    operation = {"get": {"responses": {"200": {"$ref": "#/components/responses/R"}}}}
    spec = openapi({}, paths={f"/a{n}": operation for n in range(1500)})
    spec["components"]["responses"] = {"R": {"description": "", **as_json(PARENT)}}
    regen(spec).expect(2, "spec.json", "limit")


def test_thousands_of_media_types():
    content = {f"a/b{n}+json": {"schema": {**TEXT, "maxLength": n}} for n in range(8000)}
    content["application/json"] = {"schema": record(a=SHORT)}
    paths = {"/a": {"get": {"responses": {"200": {"description": "", "content": content}}}}}
    regen(openapi({}, paths=paths)).expect(0)


def test_a_long_enum_of_objects_in_a_spec_that_names_its_dialect():
    schemas = {"A": record(a={"enum": [{"n": n} for n in range(20_000)], "minimum": "1"})}
    dialect = "http://json-schema.org/draft-04/schema#"
    regen(openapi(schemas, "3.1.0", jsonSchemaDialect=dialect)).expect(0, "/minimum")


def test_a_long_name_in_capitals():
    regen(openapi({"A": record(**{"A" * 300_000: TEXT})})).expect(0)


def test_names_that_differ_only_in_the_first_of_many_parts():
    regen(openapi({start + ".a" * 30_000: record(a=TEXT) for start in "bc"})).expect(0, "2 classes")


def test_aliases_that_double_at_every_level():
    lines = ['swagger: "2.0"', "definitions:", "  A0: &a0 {type: string}"]
    for n in range(1, 17):
        lines.append(f"  A{n}: &a{n} {{properties: {{a: *a{n - 1}, b: *a{n - 1}}}}}")
    regen("\n".join(lines)).expect(2, "spec.json", "aliases", "limit")


@pytest.mark.parametrize("item", [b"{},", b"   "])
def test_gzip_that_unpacks_to_hundreds_of_megabytes(item, web):
    packed = gzip.compress(b'{"openapi": "3.0.3", "x-a": [' + item * 70_000_000 + b"{}]}")
    regen(packed).expect(2, "spec.json", "unpack")
    for body in (packed, gzip.compress(packed)):
        url = web.serve(lambda request, b=body: request.reply(200, b, {"Content-Encoding": "gzip"}))
        capped("regen", "--spec", url, "--out", "api").expect(2, url, "unpack")


def test_files_that_take_in_one_large_file_again_and_again():
    write("item.json", {"x-a": [{}] * 30_000})
    paths = {f"/a{n}": {"$ref": "item.json"} for n in range(5000)}
    regen(openapi({}, paths=paths)).expect(2, "spec.json", "limit")


def test_a_glob_over_symlinks_that_loop():
    write("fixes/real/fix.json", overlay({"target": "$.info", "update": {"x-a": 1}}))
    for name in "abc":
        Path("fixes", name).symlink_to(".")
    regen(openapi({"A": record(a=TEXT)}), "--overlay", "fixes/**/*.json").expect(0, "1 action")


MANY = openapi({f"A{n}": record(a=TEXT) for n in range(2000)})


@pytest.mark.parametrize(
    "actions",
    [
        [{"target": f"$..[?@[0] == {n}]", "remove": True} for n in range(3000)],
        [{"target": "$..[?" + " || ".join(["1 == 2"] * 200) + "]", "remove": True}],
        [{"target": "$.components.schemas.*", "update": {"a" * 250_000: 1}}],
        [{"target": "$.components.schemas.*", "update": {"x-a": [{}] * 2000}}],
    ],
    ids=["many targets", "a long filter", "a long key", "many values"],
)
def test_actions_that_multiply(actions):
    done = capped("apply", write("spec.json", MANY), write("fix.json", overlay(*actions)))
    done.expect(2, "fix.json", "limit")


@pytest.mark.parametrize("start", ["$.paths.*", "$.."])
def test_an_action_for_each_operation_of_a_real_spec_is_within_the_limits(start, corpus):
    spec = corpus / "specs/gitea-1.25.5.json"
    items = json.loads(spec.read_bytes())["paths"].values()
    names = [operation["operationId"] for item in items for operation in item.values()]
    actions = [
        {"target": f"{start}[?@.operationId == '{name}']", "update": {"x-seen": True}}
        for name in (names[:100] if start == "$.." else names)
    ]
    done = run("apply", spec, write("fix.json", overlay(*actions))).expect(0)
    assert done.out.count('"x-seen"') == len(actions)


def test_a_config_with_thousands_of_packages():
    write("specfix.toml", "".join(f'[packages.p{n}]\nsource = "s.json"\n' for n in range(8000)))
    capped("regen").expect(2, "specfix.toml", "limit")
