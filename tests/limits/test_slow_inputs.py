"""Small inputs on which a plain algorithm runs for hours. Each must end, or be refused clearly."""

import json

import pytest

from tests.support import INTEGER, TEXT, array, capped, openapi, overlay, record, ref, run, write

BACKTRACKING = ("^(a+)+$", "^(a|aa)+$")
LOOKING_AHEAD = "^(a|aa(?=a))+$"
NEAR_MISS = "a" * 60 + "!"


def regen(schemas, *actions, version="3.1.0"):
    overlays = ["--overlay", write("fix.json", overlay(*actions))] if actions else []
    spec = write("spec.json", openapi(schemas, version))
    return capped("regen", "--spec", spec, "--out", "api", *overlays)


def diamonds(keyword="allOf", **more):
    schemas = {
        f"{side}{level}": {keyword: [ref(f"A{level + 1}"), ref(f"B{level + 1}")], **more}
        for level in range(40)
        for side in "AB"
    }
    return schemas | {"A40": record(a=TEXT), "B40": record(b=TEXT)}


@pytest.mark.parametrize("keyword", ["allOf", "oneOf"])
def test_parts_that_are_shared_at_every_level(keyword):
    top = {"allOf": [ref("A0")], "required": ["a", "absent"]}
    regen({**diamonds(keyword), "Top": top}, version="3.0.3").expect(0, "`required` names a")


@pytest.mark.slow
def test_a_default_for_parts_that_are_shared_at_every_level():
    schemas = diamonds(default={}) | {"Last": {"allOf": [ref("A0")], "default": {"a": 1}}}
    done = regen(schemas).expect(0, "/Last", "The default does not fit")
    assert "not fully validated" not in done.err


@pytest.mark.parametrize(
    "schema",
    [
        *({**TEXT, "pattern": pattern, "default": NEAR_MISS} for pattern in BACKTRACKING),
        {
            "patternProperties": {BACKTRACKING[1]: TEXT},
            "additionalProperties": False,
            "default": {NEAR_MISS: ""},
        },
        {
            "items": {"$schema": "http://json-schema.org/draft-07/schema#", "pattern": "^(a|aa)+$"},
            "default": [NEAR_MISS],
        },
    ],
)
@pytest.mark.slow
def test_defaults_against_a_pattern_that_backtracks(schema):
    done = regen({f"S{number}": record(a=schema) for number in range(100)}).expect(0, "/S0/")
    assert "does not fit" in done.err and "not fully validated" not in done.err


@pytest.mark.parametrize("pattern", [BACKTRACKING[1], LOOKING_AHEAD, "(a{999}){999}(?=b)"])
def test_a_slow_default_of_upstreams_hides_no_fault_of_an_overlays(pattern):
    schemas = {"A": {**TEXT, "pattern": pattern, "default": NEAR_MISS}, "B": record(b=INTEGER)}
    target = "$.components.schemas.B.properties.b"
    regen(schemas, {"target": target, "update": {"default": 1}}).expect(0)
    regen(schemas, {"target": target, "update": {"default": "1"}}).expect(1, "fix.json", "'1'")


@pytest.mark.slow
def test_overlays_do_not_pass_where_defaults_were_left_unchecked():
    choices = {"anyOf": [{"const": number} for number in range(3000)]}
    schemas = {"A": {**array(choices), "default": [2999] * 3000}, "B": record(b=INTEGER)}
    regen(schemas).expect(0, "not fully validated")
    spoiling = {"target": "$.components.schemas.B.properties.b", "update": {"default": "1"}}
    regen(schemas, spoiling).expect(1, "not fully validated")
    regen(schemas, {"target": "$.components.schemas.A.default", "remove": True}).expect(0)


def test_a_crds_defaults_against_a_pattern_that_backtracks():
    slow = {**TEXT, "pattern": BACKTRACKING[1], "default": NEAR_MISS}
    schema = record(spec=record(**{f"p{number}": slow for number in range(100)}))
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    spec = {"group": "example.org", "names": {"kind": "W", "plural": "ws"}, "versions": [version]}
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    done = capped("regen", "--spec", write("w.json", {**crd, "spec": spec}), "--out=api", "-v")
    assert done.expect(0).err.count("does not match the `pattern`") == 100


@pytest.mark.slow
def test_an_overlay_that_makes_a_default_too_slow_to_check_is_named():
    action = {"target": "$.components.schemas.A", "update": {"pattern": LOOKING_AHEAD}}
    regen({"A": {**TEXT, "default": NEAR_MISS}}, action).expect(1, "fix.json", "too slow to check")


@pytest.mark.parametrize(
    ("default", "is_valid"),
    [({"x-a": 1, "b": "b"}, True), ({"x-a": "1"}, False), ({"b": "c"}, False), ({"c": 1}, False)],
)
def test_the_bounded_keywords_still_judge(default, is_valid):
    schema = record(b={"pattern": "^b"}) | {"patternProperties": {"^x-": INTEGER}}
    write(
        "spec.json",
        openapi({"A": {**schema, "additionalProperties": False, "default": default}}, "3.1.0"),
    )
    done = run("regen", "--spec", "spec.json", "--out", "api").expect(0)
    assert ("The default does not fit" not in done.err) == is_valid


def test_a_long_default_whose_items_must_be_unique():
    items = [{"n": number} for number in (*range(30_000), 0)]
    regen({"A": {**array({}), "uniqueItems": True, "default": items}}).expect(0, "non-unique")


def deep(levels):
    return {"a": deep(levels - 1), "b": NEAR_MISS[-28:]} if levels else {}


@pytest.mark.parametrize(
    ("target", "status", "words"),
    [
        ("$..*..*..*..*..zz", 0, "matches nothing"),
        ("$" + "['a', 'a']" * 60 + ".zz", 0, "matches nothing"),
        ("$..[?@..*..*..*..*..zz]", 2, "limit"),
        ("$..[?@..[?@..[?@..[?@..[?@..zz]]]]]", 2, "limit"),
        ("$..[?$..[?$..[?$..[?$..zz]]]]", 2, "limit"),
        ("$.a[?match(@, '((a{1000}){1000}){30}')]", 2, "limit"),
        ("$..[?@..[?match(@, '(a|aa)+')]]", 2, "limit"),
    ],
)
@pytest.mark.slow
def test_descents_within_descents(target, status, words):
    write("fix.json", overlay({"target": target, "remove": True}))
    capped("apply", write("deep.json", deep(190)), "fix.json").expect(status, "fix.json", words)


@pytest.mark.slow
def test_a_query_of_a_large_document_may_take_more_steps():
    write("fix.json", overlay({"target": "$.*[?@ == 1]", "remove": True}))
    document = json.dumps([[0]] * 500_001 + [[1]])
    assert run("apply", "-", "fix.json", stdin=document).expect(0).out.endswith("[]\n]\n")


@pytest.mark.slow
def test_a_real_spec_takes_many_actions_that_search_all_of_it(corpus):
    target = "$..*[?@.enum && !@.nullable]"
    actions = [{"target": target, "update": {f"x-{number}": 1}} for number in range(60)]
    write("fix.json", overlay(*actions))
    run("apply", corpus / "specs/kratos.json", "fix.json").expect(0, '"x-59"')


def node(**more):
    return record(args=array(ref("E")), **more)


UNIONS = {
    "alike members": {
        "E": {"oneOf": [ref("And"), ref("Or"), ref("Leaf")]},
        "And": node(op=TEXT),
        "Or": node(op=TEXT),
        "Leaf": record("v", v=INTEGER),
    },
    "a member that fails last": {
        "E": {"oneOf": [ref("And"), ref("Or")]},
        "And": node(op=INTEGER),
        "Or": node(op=TEXT),
    },
    "lists of members": {
        "E": record(op=TEXT, args={"oneOf": [array(ref("E")), array(ref("F"))]}),
        "F": record(op=TEXT, args={"oneOf": [array(ref("F")), array(ref("E"))]}),
    },
}


def expression(innermost, levels=40):
    return {"args": [expression(innermost, levels - 1)], "op": "x"} if levels else innermost


@pytest.mark.parametrize("way", UNIONS)
def test_check_tries_each_member_of_a_union_once(way):
    options = ("--spec", write("spec.json", openapi(UNIONS[way])), "--schema", "E")
    capped("check", write("good.json", expression({})), *options).expect(0)
    capped("check", write("bad.json", expression({"args": [1]})), *options).expect(1, "Expected")
