"""The faults that `lint` finds in an overlay, and adding or cutting actions in its text."""

import json

import pytest

from specfix.document import parse
from specfix.errors import SpecfixError
from specfix.overlay import parse_overlay
from specfix.overlay.authoring import as_actions, with_actions, without_actions
from tests.support import overlay, pets, run, write

ACTION = {"target": "$.a", "description": "Why.", "remove": True}
VALID = overlay(ACTION)


def changed(**keys):
    return overlay({**ACTION, **keys})


def extended(**keys):
    return changed(**{"x-specfix": keys})


@pytest.mark.parametrize(
    ("document", "fault"),
    [
        (pets(), "This is a spec"),
        ({"openapi": "3.0.3"}, "This is a spec"),
        ([VALID], "An overlay must be one object; this is of type array"),
        ({**VALID, "overlay": "1.2.0"}, "version '1.2.0'"),
        ({**VALID, "extends": 1}, "`extends` is of type integer. Make it text"),
        ({**VALID, "actions": {}}, "Make it a list"),
        ({**VALID, "info": {"title": "a"}}, "`version` is missing"),
        ({**VALID, "info": {"version": "1"}}, "`title` is missing"),
        ({"info": VALID["info"], "actions": [ACTION]}, "`overlay` is missing"),
        ({"overlay": "1.1.0", "actions": [ACTION]}, "`info` is missing"),
        ({"overlay": "1.1.0", "info": VALID["info"]}, "`actions` is missing"),
        (overlay(), "`actions` is empty"),
        (overlay("$.a"), "An action must be one object"),
        (overlay({"remove": True}), "`target` is missing"),
        (overlay(ACTION, dict(reversed(ACTION.items()))), "repeats an earlier one"),
        (changed(remove="yes"), "Make it true or false"),
        (changed(copy="a"), "`copy` is not valid JSONPath"),
        (changed(zzz=1), "The keys here are target, description"),
        (changed(**{"x-specfix": []}), "Make it an object"),
        (extended(link=1), "`link` is of type integer"),
        (extended(evidence=["a", 1]), "`evidence` must name files"),
        (extended(**{"if-missing": "fail"}), "can only be `skip`"),
    ],
)
def test_lint_names_a_fault(document, fault):
    run("lint", write("fix.json", document)).expect(1, fault)


@pytest.mark.parametrize(
    ("document", "advice"),
    [
        (changed(**{"x-mine": 1}), []),
        ({**VALID, "overlay": "1.0.12", "extends": "spec.json"}, []),
        (changed(remove=False, update=None), []),
        (changed(description=" "), ["no-reason"]),
        (changed(remove=False), ["no-effect"]),
        (changed(update=1), ["several-verbs"]),
        (changed(copy="$.b"), ["several-verbs"]),
        (changed(remove=False, copy="$.x-b"), ["non-standard-jsonpath"]),
    ],
)
def test_lint_advises(document, advice):
    done = run("lint", write("fix.json", document), "--format=json").expect(0)
    assert done.rows("findings", "id") == advice


@pytest.mark.parametrize(
    ("keys", "is_mistake"),
    [
        ({"remove": True, "descr_ion": "a"}, True),
        ({"remove": True, "descr_ion": "a", "description": "a"}, False),
        ({"update": 1, "updates": 1}, True),
        ({"update": 1, "date": 1}, False),
        ({"copy": "$.b", "owner": 1}, False),
    ],
)
def test_an_unknown_key_is_an_error_only_if_it_looks_like_a_mistake(keys, is_mistake):
    actions = [{"target": "$.a", **keys}, ACTION]
    if is_mistake:
        with pytest.raises(SpecfixError, match="Unknown key"):
            as_actions(actions)
    else:
        assert [len(action.ignored) for action in as_actions(actions)] == [1, 0]


def test_an_overlay_with_no_actions_can_be_used_and_evidence_is_one_file_or_several():
    assert parse_overlay(parse(json.dumps(overlay()).encode(), "fix.json")) == []
    for evidence, files in (("a.json", ("a.json",)), (["a", "b"], ("a", "b"))):
        assert as_actions(extended(evidence=evidence)["actions"])[0].evidence == files


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("actions: [ ] # Why.\n", "actions: # Why.\n  - b: 2\n"),
        ("actions:\n", "actions:\n  - b: 2\n"),
        ("actions:\n- a: 1", "actions:\n- a: 1\n- b: 2\n"),
        ("actions:\n    - a:\n      - 1\n", "actions:\n    - a:\n      - 1\n    - b: 2\n"),
        ("actions:\n- a: 1\n...\n", "actions:\n- a: 1\n- b: 2\n...\n"),
        (
            "c: 1\nactions:\n- a: 1\n  # On a.\n\n# On info.\ninfo: {}\n",
            "c: 1\nactions:\n- a: 1\n  # On a.\n- b: 2\n\n# On info.\ninfo: {}\n",
        ),
        ('{"actions": [1]}', '{\n  "actions": [\n    1,\n    {\n      "b": 2\n    }\n  ]\n}\n'),
    ],
)
def test_an_action_is_added_after_the_last(before, after):
    assert with_actions(parse(before.encode(), "fix"), [{"b": 2}]) == after


@pytest.mark.parametrize(
    ("before", "indexes", "after"),
    [
        ("actions:\n- a: 1\n- b: 2\n- c: 3\n", {0, 2}, "actions:\n- b: 2\n"),
        ("actions: # a: b\n- a: 1\ninfo: {}\n", {0}, "actions: [] # a: b\ninfo: {}\n"),
        ("actions:\n- a: 1\n\n- b: 2\n\n- c: 3\n", {1}, "actions:\n- a: 1\n\n- c: 3\n"),
        ("actions:\n- a: 1\n\n- b: 2\n- c: 3\n", {1}, "actions:\n- a: 1\n\n- c: 3\n"),
        ("actions:\n- a: 1\n\n- b: 2\n", {1}, "actions:\n- a: 1\n"),
        (
            "actions:\n  -\n    a: 1\n\n# Within.\n    c: 1\n   \n  # On b.\n  - b: 2\n",
            {0},
            "actions:\n   \n  # On b.\n  - b: 2\n",
        ),
        ('{"actions": [1, 2]}', {0}, '{\n  "actions": [\n    2\n  ]\n}\n'),
        ("actions: [1, 2]\n", {0}, None),
        ("actions:\n- &x a\n- *x\n", {0}, None),
    ],
)
def test_actions_are_cut_out_cleanly_or_not_at_all(before, indexes, after):
    assert without_actions(parse(before.encode(), "fix"), indexes) == after


def test_a_list_on_one_line_is_not_added_to():
    with pytest.raises(SpecfixError, match="fix:2: specfix cannot add to this list"):
        with_actions(parse(b"info: {}\nactions: [1]\n", "fix"), [{"b": 2}])
