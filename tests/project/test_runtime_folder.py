"""A package's support code is under `_runtime/`, which specfix shares with the user's files."""

import ast
import os
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

from specfix.codegen.runtime_files import missing_support_module, runtime_files
from tests.support import REPO, TEXT, openapi, project, record, run, snapshot, spawn, write

PING = {"/ping": {"get": {"responses": {"204": {"description": ""}}}}}
SPEC = openapi({"Pet": record(name=TEXT)}, paths=PING)
OUT = Path("generated/api")
RUNTIME = OUT / "_runtime"

posix_only = pytest.mark.skipif(os.name != "posix", reason="This needs symlinks.")


def regen(*options, settings=""):
    project(write("spec.json", SPEC), settings)
    return run("regen", *options)


def runtime_folders():
    return {path.name for path in RUNTIME.iterdir() if path.is_dir()}


def modules_imported_by(path):
    """Python's own parser says which of a package's modules a file names, such as `api._index`."""
    package = ".".join(path.parent.relative_to("generated").parts)
    modules = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = resolve_name("." * node.level + (node.module or ""), package)
            modules.add(module)
            modules.update(f"{module}.{alias.name}" for alias in node.names)
    return modules


@pytest.mark.parametrize(
    ("settings", "folders"),
    [
        ("", {"models"}),
        ('style = "pydantic"', {"models"}),
        ("api = true", {"models", "http"}),
        ('client = "kubernetes-36"', {"models", "kubernetes"}),
        ('client = "kubernetes-37"', {"models", "kubernetes"}),
    ],
)
def test_a_package_has_all_the_support_modules_that_it_imports_and_no_others(settings, folders):
    regen(settings=settings).expect(0)
    assert runtime_folders() == folders

    imported = set()
    for path in OUT.rglob("*.py"):
        imported |= modules_imported_by(path)
    runtime = REPO / "specfix/runtime"
    for path in runtime.rglob("*.py"):
        name = path.relative_to(runtime)
        if path.name == "__init__.py":
            assert (RUNTIME / name).exists() == (RUNTIME / name).parent.exists()
        else:
            module = ".".join(("api._runtime", *name.with_suffix("").parts))
            assert (RUNTIME / name).exists() == (module in imported), name


def test_a_package_with_one_schema_shows_its_class_first_and_needs_no_library():
    regen().expect(0)
    visible = sorted(path.name for path in OUT.iterdir() if path.name[0] not in "._")
    assert visible == ["CHANGES.md", "pet.py", "py.typed"]
    assert not list(RUNTIME.rglob("pydantic*"))
    program = "import api; assert api.Pet.from_json('{}').to_json() == '{}'"
    spawn(sys.executable, "-S", "-c", program, env={"PYTHONPATH": "generated"}).expect(0)


@pytest.mark.parametrize(
    "statement",
    [
        "from ._runtime.http.streams import Event",
        "from ._runtime.http import streams",
        "from ._runtime.http import (\n    replies as r,\n    streams,\n)",
    ],
)
def test_a_template_gets_the_support_module_that_it_imports(statement):
    assert "_runtime/http/streams.py" in runtime_files([statement])
    assert missing_support_module(statement) is None


@pytest.mark.parametrize(
    ("text", "module"),
    [
        ("from ._codecs import NULL", "_codecs"),
        ("if x:\n    from ._http_sync import SyncBase", "_http_sync"),
        ("from . import _index, _errors as e", "_errors"),
        ("from ._runtime.models.gone import X", "_runtime.models.gone"),
        ("from ._my_helpers import _base", None),
        ("from . import _index, mine as _base", None),
        ("# from ._codecs import NULL", None),
    ],
)
def test_a_template_may_import_the_users_modules_but_no_missing_support_module(text, module):
    assert missing_support_module(text) == module


@pytest.mark.parametrize(
    "own_file", [None, "http/mine.py", "http/__pycache__/mine.cpython-311.pyc"]
)
def test_a_folder_that_is_no_longer_needed_goes_unless_it_has_a_users_file(own_file):
    regen(settings="api = true").expect(0)
    write(RUNTIME / "http/__pycache__/__init__.cpython-311.pyc", "stale")
    if own_file:
        write(RUNTIME / own_file, "mine")

    regen().expect(0)
    if own_file:
        assert list((RUNTIME / "http").rglob("*.*")) == [RUNTIME / own_file]
    else:
        assert runtime_folders() == {"models"}
    run("regen", "--check").expect(0)


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: write(path, "edited")])
def test_check_sees_a_changed_support_file_and_regen_restores_it(damage):
    regen().expect(0)
    before = snapshot()
    damage(RUNTIME / "models/plain.py")
    run("regen", "--check").expect(1, "_runtime/models/plain.py")
    run("regen").expect(0, "1 file changed")
    assert snapshot() == before


def test_a_users_file_in_the_place_of_a_support_file_needs_force():
    own_file = write(RUNTIME / "models/plain.py", "mine")
    regen().expect(2, "_runtime/models/plain.py", "--force")
    assert snapshot(OUT) == {"_runtime/models/plain.py": b"mine"}
    regen("--force").expect(0)
    assert own_file.read_bytes() != b"mine"


@posix_only
@pytest.mark.parametrize("name", ["_runtime", "_runtime/models"])
def test_a_support_folder_that_is_a_link_or_a_file_is_never_written_through(name):
    regen(settings="api = true").expect(0)
    elsewhere = (OUT / name).rename("elsewhere").absolute()
    write(elsewhere / ".left.specfix-new", "")
    before = snapshot(elsewhere)

    (OUT / name).symlink_to(elsewhere)
    for option in ("--check", "--force"):
        regen(option).expect(2, f"api/{name}:", "Move it away")
    assert snapshot(elsewhere) == before

    (OUT / name).unlink()
    write(OUT / name, "mine")
    regen("--force").expect(2, "needs a folder")
    (OUT / name).unlink()
    regen().expect(0)


@posix_only
def test_stale_files_are_not_removed_through_a_link():
    regen(settings="api = true").expect(0)
    elsewhere = (RUNTIME / "http").rename("elsewhere").absolute()
    (RUNTIME / "http").symlink_to(elsewhere)
    write(elsewhere / ".left.specfix-new", "")
    before = snapshot(elsewhere)
    regen().expect(0)
    assert snapshot(elsewhere) == before and (RUNTIME / "http").is_symlink()


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("_runtime/models/plain.py", 2),
        ("_runtime/http/later.py", 2),
        ("_runtime/spec.json", 0),
        ("scripts/mine.py", 0),
    ],
)
def test_no_output_takes_the_place_of_a_support_file(name, status):
    regen().expect(0)
    write("fix.json", {"overlay": "1.1.0", "info": SPEC["info"], "actions": [{"target": "$"}]})
    run("apply", "spec.json", "fix.json", "--output", OUT / name).expect(status)
    run("regen", "--check").expect(0)


def test_a_support_file_never_takes_the_place_of_an_input():
    source = write("api/_runtime/__init__.py", SPEC)
    run("regen", "--spec", source, "--out=api", "--force").expect(2, "the source")


def test_what_a_killed_run_has_staged_goes_even_from_a_folder_that_is_not_needed():
    regen().expect(0)
    before = snapshot(OUT)
    for folder in ("http", "models"):
        write(RUNTIME / folder / ".0123456789ab-7.specfix-new", "half")
    regen().expect(0)
    assert snapshot(OUT) == before and runtime_folders() == {"models"}


def test_a_users_module_that_the_folder_would_hide_is_refused():
    write(OUT / "_runtime.py", "MINE = 1\n")
    regen().expect(2, "_runtime.py", "would hide")
    assert list(snapshot(OUT)) == ["_runtime.py"]
