"""What a user wrote is never lost: not to another run, to an editor, or to an output's name."""

import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from tests.support import (
    SPECFIX,
    TEXT,
    make_optional,
    overlay,
    pets,
    project,
    read,
    record,
    run,
    snapshot,
    spawn,
    write,
)

FIXES = Path("overlays/fixes.yaml")
OVERLAY = """\
overlay: 1.1.0
info: {title: Fixes, version: "1"}
actions:
  - target: $.definitions.Pet.required[?@ == 'tag']
    description: Strays have none.
    remove: true
"""
MINE = "  - target: $.definitions.Pet.properties.name\n    update: {description: MINE}\n"
MENDED = pets(Pet=record("name", name=TEXT, tag=TEXT))
PATCH = ("patch", "nullable", "Pet.name", "--reason=MINE")

pytestmark = pytest.mark.skipif(os.name != "posix", reason="This needs links and rights.")
as_root = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="This needs root.")


@pytest.fixture
def pinned(web):
    project(web.serve(pets()))
    write(FIXES, OVERLAY)
    run("regen").expect(0)
    web.serve(MENDED)
    return web


def during_the_download(web, act):
    def answer(request):
        web.serve(MENDED)
        act()
        request.document(MENDED)

    web.serve(answer)


def append(path, text):
    with Path(path).open("a") as file:
        file.write(text)


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--spec=spec.json", f"--to={FIXES}"]])
def test_patches_at_the_same_time_keep_every_action(options):
    names = "abcdef"
    write("spec.json", pets(Toy=record(**dict.fromkeys(names, TEXT))))
    if not options:
        project()
    # A long file takes a while to read, which makes the runs overlap.
    write(FIXES, OVERLAY + "".join(MINE.replace("MINE", f"n{n}") for n in range(500)))
    commands = [[*SPECFIX, "patch", "nullable", f"Toy.{n}", "--reason=r", *options] for n in names]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in runs] == [0] * len(names)
    assert len(read(FIXES)["actions"]) == 501 + len(names)


@pytest.mark.slow
def test_suggestions_at_the_same_time_add_each_action_once():
    project(write("spec.json", pets()))
    write("pet.json", {"name": "Rex"})
    command = [*SPECFIX, "check", "pet.json", "--schema=Pet", f"--suggest={FIXES}"]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(4)]
    assert {process.wait() for process in runs} <= {0, 1}
    assert len(read(FIXES)["actions"]) == 1
    run("regen", "--strict").expect(0)


@pytest.mark.parametrize(
    "edit",
    [
        lambda: append(FIXES, MINE),
        lambda: write(FIXES, OVERLAY.replace("actions:\n", f"actions:\n{MINE}")),
        lambda: spawn(*SPECFIX, *PATCH, timeout=60).expect(0),
    ],
    ids=["at the end", "at the start", "by patch"],
)
def test_update_keeps_and_applies_an_edit_made_while_it_downloads(pinned, edit):
    during_the_download(pinned, edit)
    run("update").expect(0, "Deleted 1 redundant")
    assert "MINE" in FIXES.read_text() and "Strays" not in FIXES.read_text()
    run("regen", "--check", "--strict").expect(0)


def test_regen_applies_an_overlay_that_is_added_while_it_downloads(pinned):
    added = overlay(make_optional("Pet", "name"))
    during_the_download(pinned, lambda: write("overlays/more.json", added))
    run("regen", "--update").expect(0)
    run("regen", "--check").expect(0)


def test_update_stops_if_the_config_changes_while_it_downloads(pinned):
    write("old.json", pets())
    other = '[packages.old]\nsource = "old.json"\noverlays = ["overlays"]\n'
    during_the_download(pinned, lambda: append("specfix.toml", other))
    run("update").expect(2, "specfix.toml", "Run the command again")
    assert FIXES.read_text() == OVERLAY


@pytest.mark.parametrize(
    ("command", "edited"),
    [(["update"], FIXES), (PATCH, FIXES), (["update", "--notes=notes.md"], "notes.md")],
)
def test_an_edit_at_the_last_moment_stops_the_run(pinned, monkeypatch, command, edited):
    before, fsync = snapshot(), os.fsync

    def fsync_beside_an_editor(descriptor):
        append(edited, "# MINE\n")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", fsync_beside_an_editor)
    run(*command).expect(2, "Something else changed this file", "Nothing was written")
    after = snapshot()
    assert after.pop(str(edited)).endswith(b"# MINE\n")
    before.pop(str(edited), None)
    assert after == before


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_linked_overlay_stays_a_link(pinned, link):
    shared = FIXES.rename("shared.yaml").absolute()
    link(FIXES, shared)
    run(*PATCH).expect(0)
    assert "MINE" in shared.read_text()
    run("update").expect(0)
    assert "Strays" not in shared.read_text() and not shared.read_text().endswith("\n\n")
    assert FIXES.samefile(shared) and FIXES.is_symlink() == (link is Path.symlink_to)


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize("chosen", [[], ["api"]])
def test_an_action_stays_that_another_package_needs_through_a_link(pinned, link, chosen):
    write("old.json", pets())
    link(Path("linked.yaml"), FIXES.absolute())
    append("specfix.toml", '[packages.old]\nsource = "old.json"\noverlays = ["linked.yaml"]\n')
    run("update", *chosen).expect(0)
    assert FIXES.read_text() == OVERLAY
    write("old.json", MENDED)
    run("update").expect(0, "Deleted 1 redundant")
    assert read("linked.yaml")["actions"] == []


def test_outputs_are_written_through_symlinks(pinned):
    append("specfix.toml", 'patched-spec = "patched.json"\n')
    write("notes.md", "History.\n")
    write("patched.json", pets())
    names = ["specfix.lock", "upstream/api.json", "notes.md", "patched.json", "generated/api"]
    Path("elsewhere").mkdir()
    for path in map(Path, names):
        path.symlink_to(path.rename(Path("elsewhere", path.name)).absolute())
    before = snapshot("elsewhere")
    run("update", "--notes=notes.md").expect(0)
    assert all(Path(name).is_symlink() for name in names)
    after = snapshot("elsewhere")
    for name in ("specfix.lock", "api.json", "notes.md", "patched.json", "api/pet.py"):
        assert after[name] != before[name]


@as_root
def test_a_file_that_is_replaced_keeps_its_owner_and_its_mode(pinned):
    paths = [FIXES, *map(Path, ("specfix.lock", "upstream/api.json", "generated/api/pet.py"))]
    for path in paths:
        os.chown(path, 1234, 4321)
        path.chmod(0o640)
    before = snapshot()
    run("update").expect(0)
    for path in paths:
        status = path.stat()
        assert path.read_bytes() != before[path.as_posix()]
        assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (1234, 4321, 0o640)


@as_root
@pytest.mark.skipif(not shutil.which("setpriv"), reason="This needs setpriv.")
def test_without_the_power_of_root_an_overlay_keeps_its_owner_or_is_left_alone(pinned):
    unprivileged = ("setpriv", "--bounding-set=-chown,-dac_override", *SPECFIX)
    os.chown(FIXES, 1234, 4321)
    spawn(*unprivileged, *PATCH).expect(2, "read-only")
    FIXES.chmod(0o666)
    spawn(*unprivileged, *PATCH).expect(0)
    assert "MINE" in FIXES.read_text() and FIXES.stat().st_uid == 1234


def test_an_open_file_is_added_to_and_not_replaced():
    write("spec.json", pets())
    with write("log.txt", "Before.\n").open("a") as log:
        output = f"/dev/fd/{log.fileno()}"
        run("apply", "spec.json", write(FIXES, OVERLAY), "-o", output).expect(0)
    assert Path("log.txt").read_text().startswith("Before.\n{")


@pytest.mark.parametrize("history", [b"# Changes\n\nOld.\n", b"\xef\xbb\xbfOld\r\n\xe9\r\n"])
def test_notes_go_above_what_the_file_has(pinned, history):
    notes = write("CHANGELOG.md", history)
    for name in ("Toy", "Ball"):
        pinned.serve(pets(**{name: record(a=TEXT)}))
        run("update", "--notes", notes).expect(0)
    content = notes.read_bytes()
    assert content.endswith(history.removeprefix(b"\xef\xbb\xbf")) and content[:1] == history[:1]
    assert content.index(b"`Ball`: New") < content.index(b"`Toy`: New")
    assert content.count(b"\r\n") in (0, content.count(b"\n"))


def test_a_pin_leaves_a_file_of_the_same_stem(web):
    mine = write("upstream/api.yaml", "# Mine.\n")
    project(web.serve(pets()))
    for spec in (pets(), MENDED):
        web.serve(spec)
        run("regen", "--update").expect(0)
    web.serve(b"swagger: '2.0'\ninfo: {title: t, version: '1'}\npaths: {}\n")
    run("fetch").expect(2, "upstream/api.yaml", "does not list")
    assert mine.read_text() == "# Mine.\n"


@pytest.mark.parametrize("command", ["fetch", "regen", "update"])
def test_a_pin_overwrites_no_file_that_the_lock_does_not_list(web, command):
    write("upstream/api.json", MENDED)
    project(web.serve(pets()))
    before = snapshot()
    run(command).expect(2, "upstream/api.json", "does not list")
    assert snapshot() == before
    append("specfix.toml", '[packages.mine]\nsource = "upstream/api.json"\n')
    run("regen", "--force").expect(2, "the source of mine")
    project(web.serve(pets()))
    run("regen", "--update", "--force").expect(0)


def test_a_package_can_share_the_pinned_copy_of_another(pinned):
    append("specfix.toml", '[packages.second]\nsource = "upstream/api.json"\n')
    run("fetch").expect(0)
    assert read("upstream/api.json") == MENDED


def test_a_pin_does_not_follow_a_symlink_to_some_other_file(pinned):
    Path("upstream/api.json").unlink()
    Path("upstream/api.json").symlink_to(write("precious.txt", "Mine.").absolute())
    run("fetch").expect(2, "does not list")
    assert Path("precious.txt").read_text() == "Mine."


def test_init_replaces_nothing():
    keeper = write("overlays/.gitkeep", "Mine.")
    Path("specfix.toml").symlink_to("absent.toml")
    run("init", "spec.json").expect(2, "configured already")
    Path("specfix.toml").unlink()
    run("init", "spec.json").expect(0)
    assert keeper.read_text() == "Mine."


def test_lint_of_no_overlay_is_no_all_clear():
    write("overlays/notes.txt", "")
    write("overlays/deeper/fix.yaml", OVERLAY)
    run("lint", "overlays").expect(2, "nothing was checked")
