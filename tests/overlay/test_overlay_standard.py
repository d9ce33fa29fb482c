"""The Overlay standard and RFC 9535."""

import json
from pathlib import Path

import pytest

from specfix.document import same
from specfix.overlay.jsonpath import QueryError, compile_query, compile_standard
from tests.support import overlay, read, run, write


def applied(document, *actions, status=0):
    done = run("apply", write("in.json", document), write("fix.json", overlay(*actions))).expect(
        status
    )
    return json.loads(done.out) if done.out else done.err


def test_the_standards_examples(corpus):
    folders = sorted((corpus / "overlay/compliant-sets").glob("*/"))
    assert len(folders) == 8
    for folder in folders:
        run("apply", folder / "openapi.yaml", folder / "overlay.yaml", "-o", "out.yaml").expect(0)
        assert same(read("out.yaml"), read(folder / "output.yaml")), folder.name


@pytest.mark.parametrize(("verdict", "count", "status"), [("pass", 25, 0), ("fail", 42, 1)])
def test_the_standards_documents(corpus, verdict, count, status):
    paths = list((corpus / "overlay/documents").glob(f"*/{verdict}/*"))
    assert len(paths) == count
    assert [path.name for path in paths if run("lint", path).status != status] == []


def test_the_jsonpath_compliance_suite(corpus):
    cases = json.loads((corpus / "overlay/jsonpath-cts.json").read_bytes())["tests"]
    assert len(cases) == 703
    for case in cases:
        if case.get("invalid_selector"):
            with pytest.raises(QueryError):
                compile_standard(case["selector"])
        else:
            values = [node.value for node in compile_query(case["selector"]).find(case["document"])]
            allowed = case.get("results", [case.get("result")])
            assert any(same(values, result) for result in allowed), case


def test_a_production_set_of_overlays(corpus):
    folder = corpus / "overlay/gravitee"
    done = run(
        "apply", folder / "input.yaml", folder / "overlays", "-o", "out.yaml", "--format=json"
    )
    assert same(read("out.yaml"), read(folder / "expected.yaml"))
    assert done.expect(0).rows("actions", "matches").count(0) == 4
    assert done.err.count("matches nothing") == 4


@pytest.mark.parametrize(
    ("query", "document", "values"),
    [
        ("$.a[?@]", {"a": [0, False, ""]}, [0, False, ""]),
        ("$.a[?@[?@ == $.x]]", {"a": [[1], [2]], "x": 2}, [[2]]),
        ("$[?match(@, 'a{10}')]", ["a" * 10, "a"], ["a" * 10]),
        ("$.a.x-foo", {"a": {"x-foo": 1}}, [1]),
        ("$..$ref", {"a": {"$ref": 1}}, [1]),
        ("$.responses.200", {"responses": {"200": 1}}, [1]),
        ("$.paths./a/{id}.get", {"paths": {"/a/{id}": {"get": 1}}}, [1]),
        ("$.['a.b'][?(@.x-n > 1.5)].x-n", {"a.b": [{"x-n": 1}, {"x-n": 2}]}, [2]),
    ],
)
def test_queries_that_the_suite_misses(query, document, values):
    assert same([node.value for node in compile_query(query).find(document)], values)


@pytest.mark.slow
def test_a_pattern_that_would_never_finish_is_stopped():
    action = {"target": "$[?match(@, '(a|aa)+')]", "remove": True}
    assert "limit" in applied({"k": "a" * 80 + "!"}, action, status=2)


def test_one_action_removes_items_0_1_and_3():
    assert applied({"a": list("vwxyz")}, {"target": "$.a[0, 1, 3, 1]", "remove": True}) == {
        "a": ["x", "z"]
    }


def test_a_wildcard_update_is_not_shared_by_its_matches():
    result = applied(
        {"a": {}, "b": {}},
        {"target": "$.*", "update": {"tags": [1]}},
        {"target": "$.a.tags", "update": 2},
    )
    assert result == {"a": {"tags": [1, 2]}, "b": {"tags": [1]}}


def test_copy_merges_a_value_that_later_edits_leave_alone():
    result = applied(
        {"a": {"n": {"x": 1}}, "b": {"y": 2}},
        {"target": "$.b", "copy": "$.a"},
        {"target": "$.a.n.x", "update": None},
    )
    assert result == {"a": {"n": {"x": None}}, "b": {"y": 2, "n": {"x": 1}}}


@pytest.mark.parametrize(
    "action",
    [
        {"target": "$.text", "update": {"a": 1}},
        {"target": "$", "update": {"list": {"a": 1}}},
        {"target": "$.*", "update": 1},
        {"target": "$", "remove": True},
    ],
)
def test_an_incompatible_merge_is_an_error_with_no_output(action):
    assert "error: fix.json:" in applied({"text": "x", "list": []}, action, status=1)


def test_required_and_enum_never_repeat_and_an_emptied_required_goes():
    result = applied(
        {"s": {"required": ["a"], "enum": [1], "tags": ["a"]}, "t": {"required": ["a"]}},
        {"target": "$.s", "update": {"required": ["a", "b"], "enum": [True, 1], "tags": ["a"]}},
        {"target": "$.t.required[0]", "remove": True},
    )
    assert same(
        result, {"s": {"required": ["a", "b"], "enum": [1, True], "tags": ["a", "a"]}, "t": {}}
    )


def test_apply_writes_by_the_ending_or_else_like_its_input():
    write("fix.json", overlay({"target": "$.a", "update": 2}))
    assert run("apply", "-", "fix.json", stdin="a: 1").expect(0).out == "a: 2\n"
    run("apply", "-", "fix.json", "-o", "out.json", stdin="a: 1").expect(0)
    assert json.loads(Path("out.json").read_text()) == {"a": 2}


def test_lint_warns_of_style_and_reports_every_fault_with_its_line():
    head = "overlay: 1.0.0\ninfo: {title: t, version: '1'}\nactions:\n"
    write("style.yaml", head + "  - target: $.a.x-b\n    remove: true\n")
    run("lint", "style.yaml").expect(0, "no reason", "Write $.a['x-b']")
    write("bad.yaml", head + "  - target: a\n  - target: $\n    remvoe: true\n")
    done = run("lint", "bad.yaml", "--format", "json").expect(1, "Did you mean 'remove'?")
    assert done.rows("findings", "line") == [4, 6]
    run("lint", "absent.yaml").expect(2, "no such file")
