"""What an action changes and records, and the limits on its work."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest

from specfix.document import same
from specfix.errors import SpecfixError
from specfix.overlay import Edit, apply_actions
from specfix.overlay.authoring import as_actions
from specfix.overlay.jsonpath import QueryError, compile_query


def apply(document, *actions):
    return apply_actions(document, as_actions(list(actions)))


@pytest.mark.parametrize(
    ("before", "action", "after", "edits"),
    [
        ({"a": 1}, {"target": "$.a", "update": True}, {"a": True}, [Edit(("a",))]),
        ({"a": 1}, {"target": "$.a", "update": 1.0}, {"a": 1}, []),
        ({"a": 1}, {"target": "$.a", "remove": False}, {"a": 1}, []),
        (1, {"target": "$", "update": 2}, 2, [Edit(())]),
        ([1], {"target": "$", "update": [1, 2]}, [1, 1, 2], [Edit((), 1), Edit((), 2)]),
        ([1], {"target": "$", "update": []}, [1], []),
        ([1, 2], {"target": "$[1]", "update": 3}, [1, 3], [Edit((1,))]),
        ({}, {"target": "$", "update": {"enum": [1, 1]}}, {"enum": [1]}, [Edit(("enum",))]),
        ({}, {"target": "$", "update": {"enum": "aa"}}, {"enum": "aa"}, [Edit(("enum",))]),
        ({}, {"target": "$", "update": {"a": [1, 1]}}, {"a": [1, 1]}, [Edit(("a",))]),
        ({"a": [1]}, {"target": "$.a[0]", "remove": True}, {"a": []}, [Edit(("a",), 1)]),
        (
            {"c": 1, "a": 1, "b": 1},
            {"target": "$['a', 'c']", "remove": True},
            {"b": 1},
            [Edit(("c",)), Edit(("a",))],
        ),
        (
            [0, [1, 2]],
            {"target": "$..[0]", "remove": True},
            [[2]],
            [Edit((1,), 1), Edit((), 0)],
        ),
        (
            {"a": {"required": ["x", "y"]}, "b": {"required": []}},
            {"target": "$.a.required[0]", "remove": True},
            {"a": {"required": ["y"]}, "b": {"required": []}},
            [Edit(("a", "required"), "x")],
        ),
    ],
)
def test_an_action_records_its_edits_and_leaves_the_original_alone(before, action, after, edits):
    original = deepcopy(before)
    corrected, (result,) = apply(before, action)
    assert same(corrected, after) and same(before, original)
    assert list(result.edits) == edits
    assert result.outcome == ("applied" if edits else "redundant")


def test_what_no_action_touches_is_shared_with_the_original():
    document = {"a": {}, "b": {}}
    corrected, _ = apply(document, {"target": "$.a", "update": {"c": 1}})
    assert corrected["b"] is document["b"]


def test_a_copy_is_taken_before_it_is_merged():
    actions = {"target": "$.a", "update": 2}, {"target": "$['a', 'b']", "copy": "$.a"}
    assert apply({"a": [1], "b": []}, *actions)[0] == {"a": [1, 2, 1, 2], "b": [1, 2]}


def nested(depth):
    value = 1
    for _ in range(depth):
        value = {"a": value}
    return value


def test_an_update_may_not_nest_the_document_past_the_limit():
    target = "$" + ".a" * 99
    apply(nested(100), {"target": target, "update": {"b": nested(100)}})
    with pytest.raises(SpecfixError, match="nested deeper than the limit"):
        apply(nested(100), {"target": target, "update": {"b": nested(101)}})


@pytest.mark.parametrize(
    "update", [{"a": [0] * 1000}, {"a": "x" * 256_000}, {"x" * 256_000: 1}], ids=lambda _: ""
)
def test_actions_may_add_only_so_much(update):
    apply([{} for _ in range(40)], {"target": "$.*", "update": update})
    with pytest.raises(SpecfixError, match="overlays add more than the limit"):
        apply([{} for _ in range(60)], {"target": "$.*", "update": update})


def test_a_query_has_a_budget_and_all_actions_share_another(monkeypatch):
    monkeypatch.setattr("specfix.overlay.budget.MAX_QUERY_STEPS", 100)
    monkeypatch.setattr("specfix.overlay.budget.MAX_OVERLAY_STEPS", 2000)
    actions = [{"target": "$.*", "description": str(number)} for number in range(5)]
    apply([0] * 450, *actions[:4])
    with pytest.raises(SpecfixError, match="the actions up to here take more than the limit"):
        apply([0] * 450, *actions)
    with pytest.raises(SpecfixError, match="visits more than the limit of 520 values"):
        apply(nested(20), {"target": "$..[?@..[?@..*]]"})


def test_each_run_has_its_own_budget(monkeypatch):
    monkeypatch.setattr("specfix.overlay.budget.MAX_OVERLAY_STEPS", 6000)
    document = [{"a": 1}] * 1000

    def count_matches(_):
        return len(apply(document, {"target": "$[?@.a]"})[1][0].matches)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_matches, range(8))) == [1000] * 8


@pytest.mark.parametrize(
    ("query", "values"),
    [
        ("$[?search(@, 'b')]", ["abc"]),
        ("$[?match(@, 'b')]", []),
        ("$[?match(@, 'a.{1,20}')]", ["abc"]),
        ("$[?search(@, '(?=a)')]", []),
        ("$[?search(@, 1)]", []),
        ("$[?search(@, 'a{2,1}')]", []),
    ],
)
def test_a_pattern_matches_only_text_and_only_if_it_is_an_i_regexp(query, values):
    assert [node.value for node in compile_query(query).find(["abc", 1])] == values


@pytest.mark.parametrize(
    ("text", "standard"),
    [
        (" $.a.x-b ", "$.a['x-b']"),
        ("$..x-b", "$..['x-b']"),
        ("$.['a.x-b'].ä-", "$['a.x-b']['ä-']"),
        ("$.x-a..[0]", "$['x-a']..[0]"),
        ("$[?@.x-a == -1.5]", "$[?@['x-a'] == -1.5]"),
    ],
)
def test_a_common_slip_is_respelt(text, standard):
    assert compile_query(text).text == standard


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("$" + ".a" * 25_000, "longer than the limit"),
        ("$[?" + "(" * 5000 + "@" + ")" * 5000 + "]", "nested too deeply"),
        ("$[?match(@, '(a{999}){999}')]", "patterns ran over the limit"),
    ],
    ids=["long", "deep", "vast pattern"],
)
def test_a_query_past_a_limit_is_refused(text, fault):
    with pytest.raises(QueryError, match=fault):
        compile_query(text).find(["a"])


KEYS = dict.fromkeys(map(str, range(1600)), 0)


@pytest.mark.parametrize(
    ("document", "action", "steps"),
    [
        ([{"a": 1}] + [[]] * 800, {"target": "$..a"}, 300),
        ([{"a": 1}] + [0] * 800, {"target": "$.*.a"}, 1050),
        ([[0]] + [0] * 800, {"target": "$.*[0]"}, 1400),
        ([{"a": "x"}] + [{"a": "y"}] * 1600, {"target": "$[?@.a == 'x']"}, 105),
        ([1] + [0] * 100, {"target": "$[?@ == 1 || !(@ == 0 || @ == 2)]"}, 300),
        ({"enum": [0] * 1000}, {"target": "$.enum", "update": [1] * 1000}, 1000),
        (KEYS, {"target": "$", "update": KEYS}, 3200),
        ([0] * 1600, {"target": "$[0]", "remove": True}, 100),
        (KEYS, {"target": "$.absent"}, 500),
        (
            {"a": {"allOf": [{"b": n} for n in range(100)]}},
            {"target": "$.a.enum", "remove": True},
            610,
        ),
    ],
)
def test_each_kind_of_work_is_charged_at_its_rate(monkeypatch, document, action, steps):
    monkeypatch.setattr("specfix.overlay.budget.STEPS_PER_CHARACTER", 0)
    monkeypatch.setattr("specfix.overlay.budget.MAX_OVERLAY_STEPS", steps * 1.15)
    apply(document, action)
    monkeypatch.setattr("specfix.overlay.budget.MAX_OVERLAY_STEPS", steps * 0.85)
    with pytest.raises(SpecfixError, match="the actions up to here"):
        apply(document, action)


def test_an_emptied_required_goes_at_any_depth():
    action = {"target": "$.a.b.required[0]", "remove": True}
    assert apply({"a": {"b": {"required": ["x"]}}}, action)[0] == {"a": {"b": {}}}
