"""update, against a server on loopback."""

import json
from pathlib import Path

import pytest

from tests.support import INTEGER, TEXT, openapi, project, record, run, snapshot, write

OVERLAY = """\
# Our corrections.
overlay: 1.1.0
info: {title: Fixes, version: "1"}
actions:
  # The tag is often missing.
  - target: $.components.schemas.Pet.required[?@ == 'tag']
    description: >
      Seen in traffic.

      Twice.
    remove: true

  # Names are short.
  - target: $.components.schemas.Pet.properties.name
    update: {maxLength: 9}  # Nine at most.
# The end.
"""
BEFORE = openapi({"Pet": record("name", "tag", name=TEXT, tag=TEXT, oldAge=INTEGER)})
AFTER = openapi({"Pet": record("name", name=TEXT, tag=TEXT), "Toy": record(a=TEXT)})
FILE = Path("overlays/fix.yaml")


@pytest.fixture
def moved(web):
    project(web.serve(BEFORE))
    write(FILE, OVERLAY.encode())
    run("regen").expect(0)
    web.serve(AFTER)
    return web


def assert_settled():
    run("drift", "--fail-on=docs").expect(0, "unchanged")
    run("regen", "--check", "--strict").expect(0)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_it_pins_retires_regenerates_and_writes_notes(moved, line_end):
    FILE.write_bytes(OVERLAY.replace("\n", line_end).encode())
    done = run("update", "--notes=notes.md", "--format=json").expect(0)
    assert json.loads(done.out)["bump"] == "major"
    assert done.rows("actions", "edit") == ["removed", None]
    lines = OVERLAY.splitlines()
    assert FILE.read_bytes().decode().split(line_end) == [*lines[:5], *lines[11:], ""]
    notes = Path("notes.md").read_text()
    assert "major" in notes and "`Pet.old_age`" in notes and "`Toy`" in notes and "tag" not in notes
    assert_settled()
    before = snapshot()
    run("update", "--notes=notes.md").expect(0, "as it was")
    assert snapshot() == before


def test_the_last_action_leaves_its_file_and_its_comments(moved):
    moved.serve(openapi({"Pet": record("name", name=TEXT | {"maxLength": 9}, tag=TEXT)}))
    run("update").expect(0, "Deleted 2 redundant actions")
    assert "actions: []" in FILE.read_text() and FILE.read_text().count("#") == 4
    assert_settled()
    run("patch", "nullable", "Pet.tag", "--reason=x", "--to", FILE).expect(0, "Wrote 1")
    run("regen", "--strict").expect(0)


def test_a_broken_action_changes_nothing(moved):
    moved.serve(openapi({"Pet": record(title=TEXT, tag=TEXT)}))
    before = snapshot()
    run("update", "--notes=notes.md").expect(1, "Nothing was changed", "fix.yaml:14")
    assert snapshot() == before


@pytest.mark.parametrize("name", ["specfix.toml", FILE, "generated/api/CHANGES.md"])
def test_the_notes_overwrite_no_file_of_the_project(moved, name):
    run("update", "--notes", name).expect(2, "Name another")


def test_an_action_that_another_package_needs_stays(moved):
    config = Path("specfix.toml")
    other = f'[packages.other]\nsource = "{write("old.json", BEFORE)}"\noverlays = ["overlays"]\n'
    config.write_text(f"{config.read_text()}\n{other}")
    run("update", "api").expect(0)
    assert FILE.read_text() == OVERLAY


def test_a_new_source_is_compared_with_the_last_pin(moved):
    project(moved.serve(AFTER, "/v2.json"))
    run("drift").expect(1, "Pet.old_age")
    run("update").expect(0, "Pet.old_age", "major")
    assert_settled()


def test_an_overlay_outside_the_project_keeps_its_redundant_action(web, tmp_path_factory):
    shared = write(tmp_path_factory.mktemp("shared") / "fix.yaml", OVERLAY.encode())
    write("specfix.toml", f'[packages.api]\nsource = "{web.serve(AFTER)}"\noverlays = ["{shared}"]')
    done = run("update", "--format=json").expect(0)
    assert done.rows("actions", "outcome", "edit") == [("redundant", None), ("applied", None)]
    assert shared.read_text() == OVERLAY


def test_an_action_that_is_broken_in_another_package_stays_but_an_idle_one_goes(moved):
    config = Path("specfix.toml")
    config.write_text(f'{config.read_text()}\n[packages.other]\nsource = "other.json"\n')
    config.write_text(f'{config.read_text()}overlays = ["overlays"]\n')
    write("other.json", openapi({"Pet": record("name", name=TEXT)}))
    run("update", "api").expect(0)
    assert FILE.read_text() == OVERLAY

    write("other.json", AFTER)
    run("update", "api").expect(0, "Deleted 1 redundant action from overlays/fix.yaml")


def test_an_action_that_cannot_be_deleted_safely_is_left_to_the_user(moved):
    action = """{target: "$.components.schemas.Pet.required[?@ == 'tag']", remove: true}"""
    text = f'overlay: 1.1.0\ninfo: {{title: Fixes, version: "1"}}\nactions: [{action}]\n'
    write(FILE, text)
    run("update").expect(0, "Delete Pet.tag (overlays/fix.yaml:3) by hand")
    assert FILE.read_text() == text


def test_without_a_pinned_copy_the_changes_are_unknown_and_not_none(moved):
    assert json.loads(run("update", "--format=json").expect(0).out)["bump"] == "major"
    assert json.loads(run("update", "--format=json").expect(0).out)["bump"] == "none"

    Path("upstream/api.json").unlink()
    report = json.loads(run("update", "--format=json").expect(0).out)
    assert "bump" not in report and "changes" not in report
    assert_settled()


@pytest.mark.parametrize("name", ["notes.json", "notes.toml", "notes.lock", "notes.py"])
def test_the_notes_go_to_no_file_that_looks_like_data_or_code(moved, name):
    run("update", "--notes", name).expect(2, "Release notes are Markdown")


def test_an_action_that_is_deleted_no_longer_needs_its_evidence(moved):
    with_evidence = "    remove: true\n    x-specfix: {evidence: gone.json}\n"
    write(FILE, OVERLAY.replace("    remove: true\n", with_evidence).encode())
    run("update").expect(0, "Deleted 1 redundant action")
