"""Changes by meaning, and their levels."""

import random
import re
from collections import Counter

import pytest

from specfix.diff.rules import RULES
from tests.diff.specs import serving
from tests.support import (
    INTEGER,
    REPO,
    TEXT,
    array,
    capped,
    diff,
    holding,
    openapi,
    read,
    record,
    ref,
    run,
    write,
)


def union(*names, **mapping):
    discriminator = {"discriminator": {"propertyName": "t", "mapping": mapping}} if mapping else {}
    return {"oneOf": [ref(name) for name in names], **discriminator}


# Each row: a schema before and after, the change, and the change when it is read backwards.
SCHEMA_ROWS = [
    (record(a=TEXT), record(a=TEXT, b=TEXT), "property-added safe", "property-removed breaking"),
    (
        record(a=TEXT),
        record("b", a=TEXT, b=TEXT),
        "property-added breaking",
        "property-removed breaking",
    ),
    (
        record("a", a=TEXT),
        record(a=TEXT),
        "property-became-optional caution",
        "property-became-required breaking",
    ),
    (TEXT, INTEGER, "type-changed breaking", "type-changed breaking"),
    (array(TEXT), array(INTEGER), "type-changed breaking", "type-changed breaking"),
    (ref("Cat"), ref("Dog"), "type-changed breaking", "type-changed breaking"),
    (
        {"additionalProperties": TEXT},
        {"additionalProperties": INTEGER},
        "type-changed breaking",
        "type-changed breaking",
    ),
    (INTEGER, INTEGER | {"format": "int64"}, "format-changed caution", "format-changed caution"),
    (TEXT, TEXT | {"format": "date"}, "format-changed breaking", "format-changed breaking"),
    (TEXT, TEXT | {"nullable": True}, "nullable-added caution", "nullable-removed breaking"),
    (TEXT, TEXT | {"enum": ["a"]}, "enum-added breaking", "enum-removed caution"),
    ({"enum": [1]}, {"enum": [1, True]}, "enum-value-added caution", "enum-value-removed breaking"),
    ({"default": 0}, {"default": False}, "default-changed caution", "default-changed caution"),
    ({"minimum": 0}, {"minimum": 1}, "bound-tightened breaking", "bound-loosened caution"),
    ({}, {"maxLength": 5}, "bound-tightened breaking", "bound-loosened caution"),
    (TEXT, TEXT | {"pattern": "a"}, "pattern-changed breaking", "pattern-changed caution"),
    (TEXT | {"pattern": "a"}, TEXT | {"pattern": "b"}, *["pattern-changed breaking"] * 2),
    (
        TEXT,
        TEXT | {"not": {"const": "a"}},
        "constraint-changed breaking",
        "constraint-changed caution",
    ),
    (TEXT, TEXT | {"format": "uuid"}, "format-changed breaking", "format-changed caution"),
    (TEXT, TEXT | {"x-ms-client-name": "b"}, *["other-changed caution"] * 2),
    (
        {"x-kubernetes-validations": []},
        {"x-kubernetes-validations": [{"rule": "self > 1"}]},
        *("kubernetes-extension-changed breaking", "kubernetes-extension-changed caution"),
    ),
    (
        record(a=TEXT),
        record(a=TEXT) | {"additionalProperties": False},
        *("additional-properties-changed breaking", "additional-properties-changed caution"),
    ),
    (
        {"anyOf": [ref("Cat"), array(TEXT)]},
        {"anyOf": [array(TEXT), ref("Dog"), ref("Cat")]},
        *("alternative-added caution", "alternative-removed breaking"),
    ),
    (
        union("Cat", "Dog", c="Cat"),
        union("Cat", "Dog", c="Cat", d="Dog"),
        *("discriminator-changed caution", "discriminator-changed breaking"),
    ),
    (TEXT, TEXT | {"deprecated": True}, "deprecation-added caution", "deprecation-removed safe"),
    (TEXT, TEXT | {"readOnly": True}, *["read-only-changed caution"] * 2),
    (TEXT, TEXT | {"writeOnly": True}, *["write-only-changed caution"] * 2),
    ({}, {"x-kubernetes-list-type": "map"}, *["kubernetes-extension-changed caution"] * 2),
    (TEXT, TEXT | {"description": "x"}, *["description-changed docs"] * 2),
    (TEXT, TEXT | {"x-unheard-of": 1}, *["other-changed docs"] * 2),
]


def limit(**more):
    return serving(parameters=[{"name": "limit", "in": "query", "schema": INTEGER, **more}])


def body(*media_types, **more):
    return serving(
        requestBody={"content": {each: {"schema": TEXT} for each in media_types}, **more}
    )


def answers(*statuses, **more):
    return serving(responses={status: {"description": "", **more} for status in statuses})


def header(**more):
    return answers("204", headers={"ETag": {"schema": TEXT, **more}})


SPEC_ROWS = [
    *((holding(old), holding(new), *changes) for old, new, *changes in SCHEMA_ROWS),
    (openapi({}), openapi({"A": TEXT}), "schema-added safe", "schema-removed breaking"),
    (openapi({}), serving(), "operation-added safe", "operation-removed breaking"),
    (serving(operationId="a"), serving(operationId="b"), *["operation-id-changed breaking"] * 2),
    (serving(), limit(), "parameter-added safe", "parameter-removed breaking"),
    (serving(), limit(required=True), "parameter-added breaking", "parameter-removed breaking"),
    (
        limit(),
        limit(required=True),
        "parameter-became-required breaking",
        "parameter-became-optional safe",
    ),
    (
        limit(),
        limit(schema=INTEGER | {"maximum": 9}),
        "bound-tightened breaking",
        "bound-loosened safe",
    ),
    (serving(), body("a/b"), "body-added safe", "body-removed breaking"),
    (serving(), body("a/b", required=True), "body-added breaking", "body-removed breaking"),
    (
        body("a/b"),
        body("a/b", required=True),
        "body-became-required breaking",
        "body-became-optional safe",
    ),
    (body("a/b"), body("a/b", "c/d"), "media-type-added safe", "media-type-removed breaking"),
    (answers("204"), answers("204", "404"), "response-added caution", "response-removed caution"),
    (answers("204"), answers("204", "200"), "response-added caution", "response-removed breaking"),
    (answers("204"), header(), "header-added safe", "header-removed breaking"),
    (
        header(),
        header(required=True),
        "header-became-required safe",
        "header-became-optional caution",
    ),
    (
        serving(),
        serving(security=[{"key": []}]),
        "security-changed breaking",
        "security-changed safe",
    ),
    (openapi({}), openapi({}, servers=[{"url": "/v2"}]), *["server-changed caution"] * 2),
    (openapi({}), openapi({}) | {"unheard-of": 1}, *["other-changed caution"] * 2),
]


@pytest.mark.parametrize(
    ("old", "new", "forwards", "backwards"), SPEC_ROWS, ids=[r[2] for r in SPEC_ROWS]
)
def test_one_edit_is_one_row(old, new, forwards, backwards):
    assert diff(old, new).expect(0).rows("changes", "id", "level") == [tuple(forwards.split())]
    assert diff(new, old).expect(0).rows("changes", "id", "level") == [tuple(backwards.split())]
    narrowed = run(
        "diff", "new.json", "old.json", "--only", forwards.split()[0], "--format=overlay"
    )
    run(
        "apply",
        "new.json",
        write("back.yaml", narrowed.out.encode()),
        "--strict",
        "-o",
        "back.json",
    ).expect(0)
    assert run("diff", "back.json", "old.json", "--format=json").rows("changes") == []


def test_the_table_of_levels_is_complete_and_the_docs_list_it():
    shown = {tuple(change.split()) for row in SPEC_ROWS for change in row[2:]}
    of_python = {"class-renamed", "class-removed", "attribute-renamed", "target-changed"}
    of_python |= {"method-renamed", "method-removed", "argument-renamed"}
    # test_diff_cases.py has the last one.
    untested = {*of_python, "attribute-retyped", "parameter-renamed"}
    assert {change_id for change_id, _ in RULES} - {each[0] for each in shown} == untested
    rows = re.findall(
        r"(?m)^\| `([a-z-]+)`(?: \((.+)\))? \| (\w+) \| ?(\w*) \| ?(\w*) \|",
        (REPO / "docs/changes.md").read_text(),
    )
    assert {
        (i, case): tuple(level or None for level in levels) for i, case, *levels in rows
    } == RULES


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ref("Cat"), record(x=TEXT)),
        (ref("Cat"), {"allOf": [ref("Cat")]}),
        (record("x", "z", x=TEXT, z=TEXT), {"allOf": [ref("Cat"), record("z", "x", z=TEXT)]}),
        ({"enum": ["a", "b"]}, {"enum": ["b", "a"]}),
        ({"const": "a"}, {"enum": ["a"]}),
        (union("Cat", "Dog"), union("Dog", "Cat")),
        (TEXT | {"nullable": True}, {"type": ["null", "string"]}),
        ({"minimum": 1, "exclusiveMinimum": True}, {"exclusiveMinimum": 1}),
        (ref("Thing"), record(a=ref("Thing"))),
    ],
)
def test_another_spelling_is_no_change(old, new):
    assert diff(holding(old), holding(new)).rows("changes") == []


def test_a_row_says_who_uses_the_schema_and_its_python_name():
    def api(pet):
        content = {"content": {"a/b": {"schema": array(ref("Home"))}}}
        paths = {
            f"/{n}": {"get": {"responses": {"200": {"description": "", **content}}}}
            for n in range(30)
        }
        return openapi({"Home": record(pet=ref("Pet"), next=ref("Home")), "Pet": pet}, paths=paths)

    done = diff(api(record("petName", petName=TEXT)), api(record(petName=TEXT)))
    assert done.rows("changes", "use", "operations", "python") == [("received", 30, "Pet.pet_name")]


def test_a_new_schema_that_renames_a_class_is_breaking():
    core = {"io.k8s.api.core.v1.Event": record(a=TEXT)}
    both = core | {"io.k8s.api.events.v1.Event": record(a=TEXT)}
    done = diff(openapi(core), openapi(both), "--fail-on", "breaking")
    done.expect(1, "class-renamed", "V1Event is now CoreV1Event")


@pytest.mark.parametrize(
    ("level", "status"), [("docs", 1), ("caution", 1), ("breaking", 0), ("never", 0)]
)
def test_fail_on(level, status):
    diff(holding(TEXT), holding(TEXT | {"nullable": True}), "--fail-on", level).expect(status)


def test_kubernetes_1_35_against_1_36(corpus):
    specs = [corpus / f"kubernetes/swagger-1.{minor}.json" for minor in (35, 36)]
    rows = run("diff", *specs, "--format=json").expect(0).rows("changes", "id", "level")
    counts = Counter(change_id for change_id, _ in rows)
    ids = ("schema-added", "schema-removed", "property-became-optional", "property-became-required")
    assert [counts[each] for each in ids] == [45, 9, 15, 15]
    assert (
        rows.count(("property-added", "breaking")) == rows.count(("parameter-added", "safe")) == 1
    )


def test_shuffled_keys_are_no_change(corpus):
    chance = random.Random(1)

    def shuffled(value, key=""):
        if isinstance(value, dict):
            return {k: shuffled(value[k], k) for k in chance.sample(list(value), len(value))}
        if not isinstance(value, list):
            return value
        is_set = key in ("required", "enum", "parameters", "consumes", "produces")
        return [shuffled(item) for item in (chance.sample(value, len(value)) if is_set else value)]

    path = corpus / "kubernetes/swagger-1.36.json"
    assert (
        run("diff", path, write("new.json", shuffled(read(path))), "--format=json").rows("changes")
        == []
    )


def test_a_finer_decimal_step_is_a_looser_bound():
    old, new = (openapi({"A": {"type": "number", "multipleOf": step}}) for step in (0.1, 0.01))
    done = run("diff", write("old.json", old), write("new.json", new), "--format=json")
    assert done.rows("changes", "id") == ["bound-loosened"]


def test_a_schema_that_leads_back_to_itself_by_many_routes_is_compared():
    old = openapi({"A": {"oneOf": [{"type": "boolean"}, ref("A"), ref("A"), ref("A")]}})
    new = openapi({"A": TEXT})
    done = capped("diff", write("old.json", old), write("new.json", new), "--format=json")
    assert "breaking" in done.rows("changes", "level")


@pytest.mark.parametrize("maximum", [1, 2])
def test_a_value_is_tried_to_the_end_of_a_long_chain_of_references(maximum):
    chain = {f"S{n}": {"allOf": [ref(f"S{n + 1}")]} for n in range(20)}
    chain["S20"] = INTEGER | {"maximum": maximum}
    old = openapi(chain | {"A": INTEGER | {"enum": [1, 2]}})
    new = openapi(chain | {"A": INTEGER | {"enum": [1, 2], "not": {"not": ref("S0")}}})
    assert ("breaking" in diff(old, new).rows("changes", "level")) == (maximum == 1)
