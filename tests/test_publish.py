"""The output folder is the old package or the new one, and only specfix's files change."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import SPECFIX, TEXT, openapi, pets, project, read, record, run, snapshot, spawn, write

OLD = pets(Gone=record(a=TEXT))
NEW = pets(Owner=record(name=TEXT, city=TEXT), Toy=record(a=TEXT))
OWNED = "out/api/.specfix-files.json"

posix_only = pytest.mark.skipif(os.name != "posix", reason="This needs fork, rights or symlinks.")


def regen(spec, *options, out="out/api"):
    return run("regen", "--spec", write("spec.json", spec), "--out", out, *options)


def test_only_changed_files_are_written_and_stale_ones_go():
    regen(OLD).expect(0)
    write("out/api/mine.py", "mine")
    write("out/api/data/notes.txt", "mine")
    untouched = Path("out/api/pet.py").stat()
    done = regen(NEW, "--format=json").expect(0)
    assert done.rows("outputs", "files") == [
        [".specfix-files.json", "__init__.py", "_index.py", "gone.py", "owner.py", "toy.py"]
    ]
    now = Path("out/api/pet.py").stat()
    assert (now.st_ino, now.st_mtime_ns) == (untouched.st_ino, untouched.st_mtime_ns)
    files = snapshot("out/api")
    assert "gone.py" not in files and files["mine.py"] == files["data/notes.txt"] == b"mine"


@pytest.mark.parametrize("name", ["toy.py", "Toy.py"])
def test_a_file_of_someone_elses_needs_force(name):
    regen(OLD).expect(0)
    write(f"out/api/{name}", "mine")
    before = snapshot("out")
    regen(NEW).expect(2, "toy.py", "--force")
    assert snapshot("out") == before
    regen(NEW, "--force").expect(0)
    assert b"class Toy" in snapshot("out/api")["toy.py"]


def test_one_failing_package_holds_back_the_others():
    write("spec.json", OLD)
    project(extra='[packages.second]\nsource = "spec.json"')
    write("generated/second/pet.py", "mine")
    run("regen").expect(2, "--force")
    assert not Path("generated/api").exists()


def test_the_current_folder_can_be_the_package(monkeypatch):
    regen(OLD).expect(0)
    monkeypatch.chdir("out/api")
    regen(NEW, out=".").expect(0)
    assert Path("toy.py").exists() and not Path("gone.py").exists()
    regen(NEW, "--check", out=".").expect(0)


@posix_only
@pytest.mark.parametrize("start", [".", "out/api"], ids=["swapped", "in place"])
def test_nothing_leads_outside_the_output_folder(start):
    regen(OLD).expect(0)
    victim = write("outside/victim.py", "precious").resolve()
    Path("out/api/link").symlink_to(victim.parent)
    for name in ("owner.py", "gone.py"):
        Path("out/api", name).unlink()
        Path("out/api", name).symlink_to(victim)
    Path("out/.api.specfix-new").symlink_to(victim.parent)
    listing = read(OWNED)
    listing["files"] += ["../../outside/victim.py", str(victim), "link/victim.py", "..", ""]
    write(OWNED, listing)
    names = ("../x", "../../outside/victim", str(victim), "..\\y", "con", "__init__")
    spec = write("spec.json", pets(**dict.fromkeys(names, record(a=TEXT)))).resolve()
    spawn(*SPECFIX, "regen", "--spec", spec, "--out", Path("out/api").resolve(), cwd=start).expect(
        0
    )
    outside = {name: text for name, text in snapshot().items() if not name.startswith("out/api/")}
    assert outside.keys() == {"spec.json", "outside/victim.py"}
    assert outside["outside/victim.py"] == b"precious"


def test_a_damaged_list_of_owned_files_stops_the_run():
    regen(OLD).expect(0)
    write(OWNED, "<<<<<<< HEAD")
    regen(NEW).expect(2, "damaged")
    regen(NEW, "--force").expect(0)


# Each run is a fork of one process that has done the imports, and is stopped at the given
# operation on the disk: killed outright, or told that the disk is full.
INTERRUPTER = """
import errno, os, sys
import specfix.cli, specfix.commands.regen, specfix.build.rendering, specfix.sources.download
import filelock, tomli_w, specfix.spec.library_checks

EVENTS = {"os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir", "ctypes.dlsym"}

def interrupt(event, arguments):
    global left
    is_write = event == "open" and isinstance(arguments[1], str) and arguments[1][0] in "wx"
    if (is_write and not isinstance(arguments[0], int)) or event in EVENTS:
        left -= 1
        if left == 0 and way == "killed":
            os._exit(9)
        if left <= 0 and is_write:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

way = sys.argv.pop(1)
for line in sys.stdin:
    left = int(line)
    if os.fork() == 0:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.addaudithook(interrupt)
        try:
            specfix.cli.main()
        except SystemExit as stop:
            os._exit(stop.code or 0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


def interrupted_runs(way, *arguments):
    """Yields after each run that was stopped one step later than the one before."""
    start = snapshot()
    command = [sys.executable, "-B", "-c", INTERRUPTER, way, *arguments]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        for step in itertools.count(1):
            for folder in ("out", "upstream", "generated"):
                shutil.rmtree(folder, ignore_errors=True)
            for name, content in start.items():
                write(name, content)
            print(step, file=child.stdin, flush=True)
            status = int(child.stdout.readline())
            if status == 0:
                assert step > 3
                return
            assert status == (9 if way == "killed" else 2)
            yield


@posix_only
@pytest.mark.parametrize("way", ["killed", "disk full"])
@pytest.mark.slow
def test_an_interrupted_regen_leaves_one_whole_package(way):
    regen(OLD).expect(0)
    old = snapshot("out/api")
    regen(NEW, out="expected").expect(0)
    new = snapshot("expected")
    seen = set()
    for _ in interrupted_runs(way, "regen", "--spec", "spec.json", "--out", "out/api"):
        seen.add([old, new].index(snapshot("out/api")))
        regen(NEW).expect(0)
        assert snapshot("out/api") == new and list(Path("out").iterdir()) == [Path("out/api")]
    assert seen == ({0, 1} if way == "killed" else {0})


@posix_only
@pytest.mark.parametrize("way", ["killed", "disk full"])
@pytest.mark.slow
def test_an_interrupted_fetch_leaves_a_pin_that_works(web, way):
    project(web.serve(OLD))
    run("fetch").expect(0)
    web.serve(NEW)
    for _ in interrupted_runs(way, "fetch"):
        asked = len(web.requests)
        run("regen").expect(0)
        assert len(web.requests) == asked
        run("fetch").expect(0)
        assert snapshot("upstream") == {"api.json": json.dumps(NEW).encode()}
        assert not list(Path().glob(".*"))


@posix_only
def test_a_read_only_folder_is_left_as_it_is():
    regen(OLD).expect(0)
    before = snapshot("out")
    write("spec.json", NEW)
    Path("out/api").chmod(0o555)
    # Rights do not bind root until it gives up the power to override them.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if unprivileged and not shutil.which("setpriv"):
        pytest.skip("As root, this needs setpriv.")
    spawn(*unprivileged, *SPECFIX, "regen", "--spec", "spec.json", "--out", "out/api").expect(
        2, "read-only"
    )
    assert snapshot("out") == before


@pytest.mark.slow
def test_runs_at_the_same_time_leave_the_package_of_one():
    packages = []
    for letter in "abc":
        spec = openapi({f"{letter}{n}": record(x=TEXT) for n in range(400)})
        run("regen", "--spec", write(f"{letter}.json", spec), "--out", letter).expect(0)
        packages.append(snapshot(letter))
    commands = [
        [*SPECFIX, "regen", "--spec", f"{letter}.json", "--out", "out/api"] for letter in "abcabc"
    ]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [each.wait() for each in runs] == [0] * 6
    assert snapshot("out/api") in packages
