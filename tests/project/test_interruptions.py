"""A run that is killed, finds the disk full or loses power leaves what the next one completes."""

import os
import signal
import threading
from pathlib import Path

import pytest
import yaml

from tests.support import TEXT, make_optional, overlay, pets, project, record, run, snapshot, write
from tests.support.interruptions import interrupted_runs, restore

OLD = pets(Gone=record(a=TEXT))
NEW = pets(Pet=record("name", name=TEXT, tag=TEXT), Toy=record(a=TEXT))
SECOND = 'patched-spec = "spec/api.json"\n[packages.second]\nsource = "{}"\ninclude = ["Pet"]'

pytestmark = pytest.mark.skipif(os.name != "posix", reason="This needs fork and signals.")


@pytest.fixture
def moved(web):
    """Two packages, whose upstream has made an action redundant and has turned into YAML."""
    url = web.serve(OLD)
    project(url, SECOND.format(url))
    write("overlays/fix.json", overlay(make_optional("Pet", "tag")))
    write("notes.md", "History.\n")
    run("regen").expect(0)
    write("generated/api/mine.py", "mine")
    web.serve(yaml.safe_dump(NEW).encode())
    return web


def outcome_of(*command):
    before = snapshot()
    run(*command).expect(0)
    after = snapshot()
    restore(before)
    return before, after


@pytest.mark.slow
@pytest.mark.parametrize("command", ["update --notes=notes.md", "regen --update", "fetch"])
def test_a_full_disk_changes_nothing(moved, command):
    before = snapshot()
    for _ in interrupted_runs("disk full", *command.split()):
        assert snapshot() == before


@pytest.mark.slow
def test_the_next_update_completes_one_that_was_killed(moved):
    command = ("update", "--notes=notes.md")
    before, after = outcome_of(*command)
    for _ in interrupted_runs("killed", *command):
        for name, content in snapshot().items():
            if name in before or name in after:
                assert content in (before.get(name), after.get(name)) or "specfix-files" in name
        run(*command).expect(0)
        assert snapshot() == after


@pytest.mark.slow
def test_a_killed_fetch_leaves_a_pin_that_needs_no_network(moved):
    for _ in interrupted_runs("killed", "fetch", "api"):
        asked = len(moved.requests)
        run("regen", "api").expect(0)
        assert len(moved.requests) == asked
        run("fetch", "api").expect(0)
        assert snapshot("upstream").keys() == {"api.yaml", "second.json"}
        assert not list(Path().glob(".*"))


@pytest.mark.slow
def test_a_killed_first_fetch_is_completed_even_if_upstream_has_moved(web):
    project(web.serve(OLD))
    for _ in interrupted_runs("killed", "fetch"):
        web.serve(NEW)
        run("fetch").expect(0)
        assert snapshot("upstream").keys() == {"api.json"}
        web.serve(OLD)


@pytest.mark.slow
def test_a_killed_regen_can_be_taken_back():
    project(write("spec.json", OLD))
    run("regen").expect(0)
    old = snapshot("generated")
    write("spec.json", NEW)
    for _ in interrupted_runs("killed", "regen"):
        write("spec.json", OLD)
        run("regen").expect(0)
        assert snapshot("generated") == old


def test_a_full_disk_leaves_no_evidence_without_its_action():
    project(write("spec.json", pets()))
    write("pets.json", [{"name": "Rex"}, {"name": "Tom", "tag": "a", "age": "old"}])
    before = snapshot()
    command = ("check", "pets.json", "--schema=Pet", "--suggest=overlays/found.yaml")
    for _, _ in zip(range(4), interrupted_runs("disk full", *command), strict=False):
        assert snapshot() == before


@pytest.mark.parametrize(
    "command",
    [
        "update --notes=notes.md",
        "fetch",
        "regen --spec=upstream/api.json --out=new/folder",
        "patch nullable Pet.name --reason=Seen. --package=api",
        "apply upstream/api.json overlays --output=new/spec.json",
    ],
)
def test_files_are_flushed_before_any_is_replaced_and_folders_afterwards(
    moved, monkeypatch, command
):
    events, fsync, replace = [], os.fsync, os.replace

    def noted_fsync(descriptor):
        fsync(descriptor)
        events.append(("flush", os.fstat(descriptor).st_ino))

    def noted_replace(source, target):
        events.append(("rename", Path(source).stat().st_ino, Path(target).parent.stat().st_ino))
        replace(source, target)

    monkeypatch.setattr(os, "fsync", noted_fsync)
    monkeypatch.setattr(os, "replace", noted_replace)
    run(*command.split()).expect(0)
    renames = [number for number, event in enumerate(events) if event[0] == "rename"]
    assert renames
    for number in renames:
        _, file, folder = events[number]
        assert ("flush", file) in events[: renames[0]]
        assert ("flush", folder) in events[number:]
    if "new/" in command:
        assert ("flush", Path().stat().st_ino) in events


def test_ctrl_c_waits_until_every_file_is_in_place(monkeypatch):
    project(write("spec.json", OLD))
    run("regen").expect(0)
    write("spec.json", NEW)
    replace = os.replace

    def interrupted_replace(source, target):
        replace(source, target)
        signal.pthread_kill(threading.get_ident(), signal.SIGINT)

    # A shell's background job starts with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", interrupted_replace)
        assert run("regen").status == 130
    run("regen", "--check").expect(0)
