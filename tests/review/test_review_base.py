"""review reads its base wherever git keeps it, and gives no verdict if it cannot."""

import os
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from tests.support import (
    TEXT,
    commit_all,
    git,
    make_optional,
    overlay,
    pets,
    project,
    record,
    run,
    tool,
    write,
)

WITHOUT_AGE = pets(
    Pet=record("name", "tag", name=TEXT, tag=TEXT, owner={"$ref": "#/definitions/Owner"})
)
LOCAL = ("-c", "protocol.file.allow=always")


def review():
    return run("review", "--base", "main")


def make_base():
    run("regen").expect(0)
    commit_all()
    review().expect(0, "No changes")


def expect_the_removal():
    run("regen").expect(0)
    review().expect(1, "Pet.age", "breaking")


def relink(name, target):
    Path(name).unlink(missing_ok=True)
    Path(name).symlink_to(target)


@pytest.fixture
def submodule(tmp_path_factory):
    origin = tmp_path_factory.mktemp("origin")
    with chdir(origin):
        for spec in (pets(), WITHOUT_AGE):
            write("api/spec.json", spec)
            commit_all()
    git("init", "--initial-branch=main")
    git(*LOCAL, "submodule", "add", "--name", "specs", origin.as_uri(), "vendor/specs")
    git("-C", "vendor/specs", "checkout", "HEAD~1")
    project("vendor/specs/api/spec.json")
    make_base()
    git("-C", "vendor/specs", "checkout", "main")
    return origin


def test_a_spec_in_a_submodule(submodule):
    expect_the_removal()


def test_a_submodule_that_is_gone_since(submodule):
    git("rm", "--force", "vendor/specs")
    write("spec.json", WITHOUT_AGE)
    project()
    expect_the_removal()


def test_a_submodule_whose_old_commit_was_not_fetched(submodule):
    for folder in ("vendor/specs", ".git/modules"):
        shutil.rmtree(folder)
    git("clone", "--depth=1", submodule.as_uri(), "vendor/specs")
    run("regen").expect(0)
    review().expect(2, "vendor/specs", "cannot be read", "fetch origin")


@pytest.mark.parametrize(
    ("source", "link", "target"),
    [("spec.json", "spec.json", "{}/spec.json"), ("now/spec.json", "now", "{}")],
)
def test_a_spec_behind_a_retargeted_symlink(source, link, target):
    write("v1/spec.json", pets())
    write("v2/spec.json", WITHOUT_AGE)
    relink(link, target.format("v1"))
    project(source)
    make_base()
    relink(link, target.format("v2"))
    expect_the_removal()


@pytest.mark.parametrize("name", ["overlays", "overlays/*.json", "**/fix.json", "overlays/**"])
def test_an_overlay_behind_a_retargeted_symlink(name):
    write("spec.json", pets())
    write("v1.txt", overlay(make_optional("Pet", "tag")))
    write("v2.txt", overlay({"target": "$.definitions.Pet.properties.age", "remove": True}))
    project()
    write("specfix.toml", f'[packages.api]\nsource = "spec.json"\noverlays = ["{name}"]\n')
    relink("overlays/fix.json", "../v1.txt")
    make_base()
    relink("overlays/fix.json", "../v2.txt")
    expect_the_removal()


def test_a_spec_in_git_lfs(monkeypatch):
    monkeypatch.setenv("PATH", f"{tool('git-lfs/bin')}{os.pathsep}{os.environ['PATH']}")
    git("init", "--initial-branch=main")
    git("lfs", "install", "--local")
    git("lfs", "track", "spec.json")
    write("spec.json", pets())
    project()
    make_base()
    assert git("show", "main:spec.json").startswith("version https://git-lfs")
    write("spec.json", WITHOUT_AGE)
    expect_the_removal()
    shutil.rmtree(".git/lfs/objects")
    review().expect(2, "spec.json", "git lfs fetch")


@pytest.mark.parametrize("name", ["../common/pet.json", "parts/pet", "parts/pet.txt"])
def test_a_schema_in_another_file(name):
    write("api/spec.json", pets(Pet={"$ref": name}))
    write(f"api/{name}", record(name=TEXT, age=TEXT))
    project("api/spec.json", 'allow-refs = ["common"]')
    make_base()
    write(f"api/{name}", record(name=TEXT))
    expect_the_removal()


def test_a_project_that_has_moved():
    write("spec.json", pets())
    project()
    make_base()
    Path("specfix.toml").unlink()
    Path("sdk").mkdir()
    with chdir("sdk"):
        write("spec.json", WITHOUT_AGE)
        project()
        expect_the_removal()


@pytest.mark.parametrize("way", ["ignored", "outside", "referred to by URL"])
def test_what_git_does_not_hold_counts_only_if_the_models_agree(way, web, tmp_path_factory):
    path = Path("spec.json") if way != "outside" else tmp_path_factory.mktemp("out") / "spec.json"
    write(".gitignore", "spec.json" if way == "ignored" else "")
    project(path.as_posix(), f'allow-refs = ["{web.url}"]')

    def publish(spec):
        pet = {"$ref": web.serve(spec) + "#/definitions/Pet"}
        write(path, pets(Pet=pet) if "URL" in way else spec)

    publish(pets())
    make_base()
    review().expect(0, "warning:", "The base does not hold", "spec.json")
    publish(WITHOUT_AGE)
    run("regen").expect(0)
    review().expect(2, "The base does not hold", "Commit a copy")


def test_a_base_that_is_damaged_gives_no_verdict():
    write("spec.json", '{"swagger": ')
    project()
    commit_all()
    write("spec.json", WITHOUT_AGE)
    run("regen").expect(0)
    review().expect(2, "error: spec.json:1: The base, main, cannot be read", "cut off")


def test_gits_own_reason_is_passed_on(monkeypatch):
    write("spec.json", pets())
    project()
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(Path.cwd().parent))
    review().expect(2, "not in a git repository")
    make_base()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    review().expect(2, "dubious ownership", "safe.directory")


ADD_COLOUR = {"target": "$.definitions.Pet.properties", "update": {"colour": TEXT}}
REMOVE_AGE = {"target": "$.definitions.Pet.properties.age", "remove": True}


def configure(*overlays, name="specfix.toml"):
    write(name, f'[packages.api]\nsource = "spec.json"\noverlays = {list(overlays)}\n')


@pytest.mark.parametrize(
    ("entry", "file"),
    [("ov/**", "ov/a/b/x.json"), ("ov/[v1].json", "ov/[v1].json"), ("**/x.json", "ov/x.json")],
)
def test_the_base_has_the_overlays_that_regen_would_find(entry, file):
    write("spec.json", pets())
    write(file, overlay(ADD_COLOUR))
    write("ov/.old/x.json", overlay(REMOVE_AGE))
    configure(entry)
    make_base()
    write("spec.json", WITHOUT_AGE)
    write(file, overlay(make_optional("Pet", "tag")))
    expect_the_removal()
    assert "Pet.colour" in review().out


def test_a_wildcard_passes_over_a_submodule_that_is_not_checked_out(submodule):
    write("spec.json", pets())
    write("a/b/x.json", overlay(ADD_COLOUR))
    configure("*/*/x.json")
    git("submodule", "deinit", "--force", "vendor/specs")
    shutil.rmtree(".git/modules")
    make_base()


@pytest.mark.parametrize("ignored", ["x.json", "ov"])
@pytest.mark.parametrize("entry", ["ov", "ov/x.json", "ov/*.json"])
def test_an_ignored_overlay_counts_only_if_the_models_agree(ignored, entry):
    write(".gitignore", ignored)
    write("spec.json", pets())
    write("ov/.gitkeep", "")
    write("ov/x.json", overlay(ADD_COLOUR))
    configure(entry)
    make_base()
    write("ov/x.json", overlay(make_optional("Pet", "tag")))
    run("regen").expect(0)
    review().expect(2, "The base does not hold ov/x.json")


def test_a_package_that_moved_to_a_config_of_its_own():
    write("spec.json", pets())
    project(extra='[packages.other]\nsource = "spec.json"')
    make_base()
    write("specfix.toml", '[packages.other]\nsource = "spec.json"')
    write("sdk/spec.json", WITHOUT_AGE)
    with chdir("sdk"):
        project()
        expect_the_removal()


def test_models_whose_config_the_base_lacks_are_not_taken_for_new():
    write("spec.json", pets())
    configure(name="api.toml")
    run("regen", "--config=api.toml").expect(0)
    commit_all()
    git("mv", "api.toml", "specfix.toml")
    review().expect(2, "has the models of api")


def test_a_hook_in_a_subfolder(monkeypatch):
    git("init", "--initial-branch=main")
    git_dir = Path(".git").resolve()
    write("sdk/spec.json", pets())
    monkeypatch.chdir("sdk")
    project()
    run("regen").expect(0)
    git("add", "--all")
    git("commit", "--message", "Save")
    monkeypatch.setenv("GIT_DIR", str(git_dir))
    review().expect(0, "No changes")


def test_a_package_that_is_renamed_is_known_by_its_output():
    write("spec.json", pets())
    project()
    make_base()
    write("specfix.toml", '[packages.pets]\nsource = "spec.json"\nout = "generated/api"')
    write("spec.json", WITHOUT_AGE)
    expect_the_removal()


def test_a_base_whose_config_was_in_pyproject():
    write("spec.json", pets())
    write("pyproject.toml", '[tool.specfix.packages.api]\nsource = "spec.json"')
    make_base()
    write("pyproject.toml", "")
    write("spec.json", WITHOUT_AGE)
    project()
    expect_the_removal()


def test_a_namesake_in_another_project_is_the_base_only_if_it_alone_has_left():
    write("spec.json", WITHOUT_AGE)
    write("faulty/specfix.toml", "[")
    for folder in ("a", "b"):
        write(f"{folder}/spec.json", pets())
        configure(name=f"{folder}/specfix.toml")
    commit_all()
    project()
    run("regen").expect(0)
    review().expect(0, "no such package")
    Path("a/specfix.toml").unlink()
    review().expect(1, "Pet.age")
    Path("b/specfix.toml").unlink()
    review().expect(2, "no one config")


def test_a_base_with_a_pinned_and_a_local_source(web):
    url = web.serve(pets() | {"definitions": {"Toy": record(name=TEXT)}})
    write("spec.json", pets())
    write("specfix.toml", f'[packages.api]\nsource = ["{url}", "spec.json"]')
    make_base()
    web.requests.clear()
    write("spec.json", WITHOUT_AGE)
    expect_the_removal()
    assert not web.requests


def test_a_base_with_neither_its_spec_nor_its_models_gives_no_verdict():
    write(".gitignore", "spec.json\ngenerated")
    write("spec.json", pets())
    project()
    run("regen").expect(0)
    commit_all()
    review().expect(2, "nor any models")


def test_a_base_whose_symlinks_loop_gives_no_verdict():
    relink("spec.json", "spec.json")
    project()
    commit_all()
    Path("spec.json").unlink()
    write("spec.json", pets())
    review().expect(2, "symlinks loop")
