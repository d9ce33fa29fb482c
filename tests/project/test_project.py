"""init, the config, and regen's own options."""

import json
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support import (
    REPO,
    make_optional,
    overlay,
    pets,
    project,
    read,
    run,
    snapshot,
    spawn,
    write,
)


@pytest.fixture
def pet_project():
    project()
    write("spec.json", pets())
    write(
        "overlays/fix.json",
        overlay(make_optional("Pet", "tag", **{"x-specfix": {"link": "https://example.org/1"}})),
    )


def test_init_then_regen():
    run("init", write("petstore.json", pets())).expect(0)
    run("regen").expect(0, "generated/petstore: 2 classes")
    run("init", "other.json").expect(2, "configured already")


def test_init_knows_kubernetes_tags():
    run("init", "kubernetes@1.34").expect(2, "three numbers")
    run("init", "kubernetes@v1.34.3").expect(0)
    package = tomllib.loads(Path("specfix.toml").read_text())["packages"]["k8s"]
    assert package["source"].endswith("/kubernetes/v1.34.3/api/openapi-spec/swagger.json")
    assert package["overlays"] == ["builtin:kubernetes", "overlays"]
    assert sorted(snapshot()) == ["overlays/.gitkeep", "specfix.toml"]


def test_init_stores_no_password():
    assert "s3cret" not in run("init", "https://me:s3cret@127.0.0.1/spec").expect(2).err
    assert snapshot() == {}


def test_pyproject_is_found_from_a_subfolder_and_paths_are_relative_to_it(monkeypatch):
    write("specs/pets.json", pets())
    write(
        "pyproject.toml",
        "[tool.specfix.packages.api]\nsource = 'specs\\pets.json'\nout = 'src/api'\n",
    )
    monkeypatch.chdir("specs")
    run("regen").expect(0)
    assert Path("../src/api/pet.py").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('stlye = "plain"', "Did you mean 'style'?"),
        ('style = "pydantik"', "Did you mean 'pydantic'?"),
        ('client = "kubernetes-99"', "kubernetes-26 to kubernetes-37"),
        ('client = "kubernetes-37"\nstyle = "plain"', "needs the pydantic style"),
        ('include = "Pet"', "a list"),
        ('accept = ["x"]', "[[packages.api.accept]]"),
        ('source = "again.json"', "Duplicate key"),
        ('out = "C:\\Users"', "Write paths with `/`"),
        ("<<<<<<< HEAD", "merge conflict"),
    ],
)
def test_a_fault_in_the_config_names_its_line(line, words):
    project(extra=line + "\n")
    run("regen").expect(2, "specfix.toml:4:", words)


def test_usage_errors_exit_2(pet_project):
    run("regen", "apj").expect(2, "Did you mean 'api'?")
    run("regen", "--spec", "spec.json").expect(2, "--out")
    run("regen", "--style", "pydantic").expect(2, "--spec")
    run("regen", "--spec", "spek.json", "--out", "x").expect(2, "Did you mean 'spec.json'?")
    run("regen", "--spec", "overlays/fix.json", "--out", "x").expect(2, "an overlay, not a spec")


def test_check_writes_nothing_and_says_what_is_stale(pet_project):
    run("regen", "--check").expect(1, "stale")
    assert not Path("generated").exists()
    run("regen").expect(0)
    run("regen", "--check").expect(0, "up to date")
    write("generated/api/pet.py", "edited")
    before = snapshot()
    run("regen", "--check").expect(1, "pet.py")
    assert snapshot() == before


def test_each_change_is_tied_to_its_action_everywhere(pet_project):
    done = run("regen", "--format", "json").expect(0)
    assert json.loads(done.out)["version"] == 1
    (change,) = done.rows("changes")
    assert (change["id"], change["level"]) == ("property-became-optional", "caution")
    assert (change["package"], change["schema"], change["property"]) == ("api", "Pet", "tag")
    assert change["pointer"] == "/definitions/Pet/required"
    assert (change["action"]["overlay"], change["action"]["index"]) == ("overlays/fix.json", 0)
    assert "applied  Pet.tag  caution No longer required." in run("regen").out
    for name in ("CHANGES.md", "pet.py"):
        text = Path("generated/api", name).read_text()
        assert "The server may omit it." in text and "https://example.org/1" in text


def test_include_takes_globs_and_what_they_refer_to():
    spec = pets(Toy={"type": "object", "properties": {"a": {}}})
    run("regen", "--spec", "-", "--out", "api", "--include", "P*", stdin=json.dumps(spec)).expect(0)
    assert {path.stem for path in Path("api").glob("[a-z]*.py")} == {"pet", "owner"}
    run("regen", "--spec", "-", "--out", "api", "--include", "Pett", stdin=json.dumps(spec)).expect(
        2, "'Pet'"
    )


def test_the_patched_spec_is_written_and_checked(pet_project):
    project(extra='patched-spec = "build/spec.yaml"')
    run("regen").expect(0)
    assert read("build/spec.yaml")["definitions"]["Pet"]["required"] == ["name"]
    Path("build/spec.yaml").unlink()
    run("regen", "--check").expect(1, "build/spec.yaml")
    project(extra='patched-spec = "overlays/fix.json"')
    run("regen").expect(2, "not a spec")
    project(extra='patched-spec = "spec.json"')
    run("regen").expect(2, "overwrite the source")


def test_one_template_can_be_overridden(pet_project):
    original = (REPO / "specfix/codegen/templates/model.py.jinja").read_text()
    write("mine/model.py.jinja", original + "# {{ model.fields | length }} fields\n")
    run("regen", "--templates", "mine").expect(0)
    assert Path("generated/api/pet.py").read_text().endswith("# 4 fields\n")


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("\n{{ model.nmae }}", "model.py.jinja:2"),
        ("{% for %}", "model.py.jinja:1"),
        ("{{ model.__class__.__mro__ }}", "unsafe"),
        ("class {{ model.name }}", "not Python"),
    ],
)
def test_a_bad_template_is_refused(pet_project, template, words):
    write("mine/model.py.jinja", template.encode())
    run("regen", "--templates", "mine").expect(2, words)
    assert not Path("generated").exists()


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_imports_nothing_heavy(flag):
    imported = (
        spawn(sys.executable, "-X", "importtime", "-m", "specfix", flag).expect(0, "specfix").err
    )
    for module in ("requests", "jinja2", "openapi_spec_validator", "yaml"):
        assert f" {module}\n" not in imported


def test_the_repositorys_own_packages_are_current_and_fit_one_screen():
    lines = run("regen", "--check", "--config", REPO / "specfix.toml").expect(0).out.splitlines()
    assert len(lines) <= 24
    assert [line.split()[0] for line in lines if "onPodConditions" in line] == [
        "applied",
        "redundant",
    ]


@pytest.mark.parametrize(
    "line",
    [
        "check x --schema a --schema=b",
        "drift --against a --against b",
        "review --base a --base b",
        "diff --package a --package b",
    ],
)
def test_an_input_that_is_given_twice_is_refused(line):
    run(*line.split()).expect(2, "more than once")


def test_patched_spec_never_overwrites_a_pinned_copy():
    project("http://127.0.0.1:1/spec.json", 'patched-spec = "upstream/api.json"')
    run("regen").expect(2, "pinned copy")


def test_a_wrong_package_or_config_is_not_passed_over_beside_named_files():
    spec = write("spec.json", pets())
    project()
    run("diff", spec, spec, "--package", "apo").expect(2, "Did you mean 'api'")
    run("diff", spec, spec, "--config", "absent.toml").expect(2, "absent.toml")
    run("check", write("pet.json", {}), "--returned", "pet.json", "--schema", "Pat").expect(
        2, "Pet"
    )
    project(extra="typo = 1")
    run("diff", spec, spec).expect(2, "typo")
    run("regen", "--spec", spec, "--out", "out").expect(0)


def test_only_does_not_make_an_accept_entry_look_unused():
    write("spec.json", pets())
    project(extra='accept = [{id = "property-became-optional", reason = "Known."}]')
    write("overlays/fix.json", overlay(make_optional("Pet", "tag")))
    assert run("diff", "--only", "type-changed").expect(0).err == ""


@pytest.mark.parametrize("command", ["regen", "update"])
def test_patched_spec_never_overwrites_the_pinned_copy_of_a_package_that_was_not_chosen(command):
    other = '[packages.other]\nsource = "http://127.0.0.1:1/spec.json"'
    project(write("spec.json", pets()), f'patched-spec = "upstream/other.json"\n{other}')
    run(command, "api").expect(2, "pinned copy")


def test_the_home_of_an_unknown_user_is_a_path_like_any_other():
    project("~nobody-by-this-name/spec.json")
    run("regen").expect(2, "no such file")
