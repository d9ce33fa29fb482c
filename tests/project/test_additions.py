"""Adding actions to an overlay, and evidence beside it."""

from pathlib import Path

import pytest

from specfix.project.additions import EvidenceFolder, add_actions, has_actions
from specfix.project.writing import batch_in
from tests.support import overlay, read, write

FIXES = Path("fixes.yaml")
ACTION = {"target": "$.a", "description": "Why.", "update": {"b": 1}}


def add(*actions, repeats_are_needed=False):
    with batch_in(Path()) as batch:
        return add_actions(batch, FIXES, "Fixes", list(actions), repeats_are_needed)


@pytest.mark.parametrize(
    ("change", "is_added"),
    [({"description": "Other."}, False), ({"target": "$.c"}, True), ({"update": {"b": 2}}, True)],
)
def test_an_action_is_added_unless_one_has_its_effect(change, is_added):
    add(ACTION)
    remark = add(ACTION | change)
    assert remark.startswith("Wrote 1 action" if is_added else "There is no action")
    assert len(read(FIXES)["actions"]) == (2 if is_added else 1)


def test_an_action_that_is_needed_again_gets_a_number():
    add(ACTION, ACTION)
    add(ACTION, repeats_are_needed=True)
    descriptions = [action["description"] for action in read(FIXES)["actions"]]
    assert descriptions == ["Why.", "Why. (2)", "Why. (3)"]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("actions", [b"actions:", b"actions: []"])
def test_an_empty_overlay_takes_actions_and_keeps_its_line_ends(actions, line_end):
    lines = [b"overlay: 1.1.0", b"info: {title: Test, version: '1'}", actions, b""]
    assert not has_actions(write(FIXES, line_end.join(lines)))
    add(ACTION)
    content = FIXES.read_bytes()
    assert read(FIXES) == overlay(ACTION) and has_actions(FIXES)
    assert content.count(b"\r") == content.count(b"\n") * line_end.count(b"\r")


def test_no_action_makes_no_file():
    add()
    assert not FIXES.exists()


def test_evidence_is_shared_if_it_is_equal_and_never_replaced():
    write("evidence/pet.json", "Mine.")
    for _ in range(2):
        names = []
        with batch_in(Path()) as batch:
            folder = EvidenceFolder(batch, FIXES)
            for evidence in ({"a": 1}, {"a": 2}, {"a": 1}):
                (action,) = folder.add([ACTION], "pet", evidence)
                names.append(action["x-specfix"]["evidence"])
        assert names == ["evidence/pet-2.json", "evidence/pet-3.json", "evidence/pet-2.json"]
    assert read("evidence/pet-3.json") == {"a": 2}
    assert Path("evidence/pet.json").read_text() == "Mine."
