"""In the output folder, only specfix's files change."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import (
    SPECFIX,
    TEXT,
    openapi,
    pets,
    project,
    read,
    record,
    run,
    snapshot,
    spawn,
    write,
)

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
@pytest.mark.parametrize("start", [".", "out/api"], ids=["from outside", "from inside"])
def test_nothing_leads_outside_the_output_folder(start):
    regen(OLD).expect(0)
    victim = write("outside/victim.py", "precious").resolve()
    Path("out/api/link").symlink_to(victim.parent)
    for name in ("owner.py", "gone.py"):
        Path("out/api", name).unlink()
        Path("out/api", name).symlink_to(victim)
    Path("out/api/.api.specfix-new").symlink_to(victim.parent)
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


@posix_only
@pytest.mark.parametrize("target", ["same.py", "other.py", "absent.py"])
def test_a_symlink_in_place_of_a_generated_file_is_replaced(target):
    regen(OLD).expect(0)
    module = Path("out/api/pet.py")
    content = module.rename("same.py").read_bytes()
    write("other.py", "mine")
    module.symlink_to(Path(target).absolute())
    regen(OLD, "--check").expect(1)
    regen(OLD).expect(0)
    assert not module.is_symlink() and module.read_bytes() == content


def test_a_damaged_list_of_owned_files_stops_the_run():
    regen(OLD).expect(0)
    write(OWNED, "<<<<<<< HEAD")
    regen(NEW).expect(2, "damaged")
    regen(NEW, "--force").expect(0)


@posix_only
def test_the_folder_stays_the_same_folder_and_others_can_go_on_writing_there():
    regen(OLD).expect(0)
    paths = [Path("out/api"), write("out/api/data/notes.txt", "mine").parent]
    paths.append(write("out/api/__pycache__/mine.cpython-311.pyc", "mine"))
    stale = write("out/api/__pycache__/owner.cpython-311.pyc", "stale")
    before = [path.stat().st_ino for path in paths]
    inside = os.open("out/api", os.O_RDONLY)
    regen(NEW).expect(0)
    os.mkdir("later", dir_fd=inside)
    os.close(inside)
    assert [path.stat().st_ino for path in paths] == before
    assert Path("out/api/later").is_dir() and not stale.exists()


def test_a_file_that_appears_at_the_last_moment_is_not_overwritten(monkeypatch):
    regen(OLD).expect(0)
    monkeypatch.setattr(os, "fsync", lambda descriptor: write("out/api/toy.py", "mine"))
    regen(NEW).expect(2, "toy.py", "Nothing was written")
    assert Path("out/api/toy.py").read_text() == "mine"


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
