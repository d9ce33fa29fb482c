"""No output takes the place of any package's input, whatever it is called."""

import os
from pathlib import Path

import pytest

from tests.support import TEXT, make_optional, overlay, pets, project, record, run, snapshot, write
from tests.support.clusters import WIDGET

CONFIG = """\
[packages.api]
source = "spec.json"
{}
[packages.other]
source = ["specs/other.json", "crds"]
overlays = ["fixes", "more-*.json"]
templates = "templates"
ca = "ca.pem"
[packages.remote]
source = "{}"
"""
INPUTS = {
    "spec.json": "the source",
    "specs/other.json": "the source of other",
    "specs/parts.json": "refers to",
    "specs/deeper.json": "refers to",
    "crds/widget.json": "the source of other",
    "crds/new.yaml": "the source of other",
    "fixes/fix.json": "an overlay of other",
    "fixes/new.yaml": "an overlay of other",
    "more-new.json": "an overlay of other",
    "fixes/evidence/stray.json": "evidence",
    "templates/model.py.jinja": "a template of other",
    "ca.pem": "a certificate",
    "specfix.toml": "the config",
    "specfix.lock": "the lock",
    "upstream/remote.json": "a pinned copy of remote",
    "generated/remote/pet.py": "a generated file of remote",
    "generated/remote/.specfix-files.json": "a generated file of remote",
}

pytestmark = pytest.mark.skipif(os.name != "posix", reason="This needs links.")


@pytest.fixture
def configure(web):
    """A project with every kind of input. Gives a function that adds a setting to `api`."""
    url = web.serve(pets())
    write("spec.json", pets())
    write("specs/other.json", pets(Toy={"$ref": "parts.json#/definitions/Ball"}))
    write("specs/parts.json", pets(Ball=record(a={"$ref": "deeper.json#/definitions/Owner"})))
    write("specs/deeper.json", pets())
    write("crds/widget.json", WIDGET)
    proof = {"x-specfix": {"evidence": "evidence/stray.json"}}
    write("fixes/fix.json", overlay(make_optional("Pet", "tag", **proof)))
    write("fixes/evidence/stray.json", {"name": "Rex"})
    write("templates/model.py.jinja", "")
    write("ca.pem", "")
    write("nothing.json", overlay({"target": "$"}))
    write("specfix.toml", CONFIG.format("", url))
    run("regen", "remote").expect(0)
    return lambda setting: write("specfix.toml", CONFIG.format(setting, url))


def spellings_of(name):
    yield name
    yield f"specs/../{name}"
    Path("here").symlink_to(".")
    yield f"here/{name}"
    Path("here").unlink()
    Path("symlink.md").symlink_to(name)
    yield "symlink.md"
    if Path(name).exists() and not name.startswith("generated/"):
        Path("hardlink.md").hardlink_to(name)
        yield "hardlink.md"


@pytest.mark.parametrize("name", INPUTS)
def test_no_named_output_is_an_input(configure, name):
    for spelling in spellings_of(name):
        configure("")
        before = snapshot()
        run("apply", "spec.json", "nothing.json", "-o", spelling).expect(2, INPUTS[name])
        run("update", "api", "--notes", spelling).expect(2, INPUTS[name])
        if "overlay" not in INPUTS[name] and not name.startswith("crds/"):
            patch = ("patch", "nullable", "Pet.name", "--reason=r", "--package=api")
            run(*patch, "--to", spelling).expect(2, INPUTS[name])
            check = ("check", "fixes/evidence/stray.json", "--schema=Pet", "--package=api")
            run(*check, "--suggest", spelling).expect(2, INPUTS[name])
        assert snapshot() == before
        configure(f'patched-spec = "{spelling}"')
        before = snapshot()
        run("regen", "api", "--force").expect(2, INPUTS[name])
        assert snapshot() == before


@pytest.mark.parametrize("output", ["spec.json", "./fix.json", "overlays/new.json", "overlays"])
def test_apply_spares_its_own_inputs_outside_a_project(output):
    write("spec.json", pets())
    write("fix.json", overlay(make_optional("Pet", "tag")))
    write("overlays/more.json", overlay(make_optional("Pet", "name")))
    before = snapshot()
    run("apply", "spec.json", "fix.json", "overlays", "-o", output).expect(2, "--output")
    assert snapshot() == before
    for _ in range(2):
        run("apply", "spec.json", "fix.json", "overlays", "-o", "corrected.json").expect(0)


def test_apply_overwrites_nothing_while_the_config_cannot_say_what_is_an_input():
    project(write("spec.json", pets()), "typo = 1")
    command = ("apply", write("other.json", {}), write("fix.json", overlay({"target": "$"})), "-o")
    run(*command, "spec.json").expect(2, "typo")
    run(*command, "new.json").expect(0)


def test_an_overlay_may_lie_among_the_crds_that_it_corrects():
    write("widget.json", WIDGET)
    write("specfix.toml", '[packages.api]\nsource = "."\n')
    before = Path("widget.json").read_bytes()
    command = ("patch", "required", "V1WidgetSpec.size", "--reason=r", "--to")
    run(*command, "fix.yaml").expect(0, "Wrote 1")
    run(*command, "widget.json").expect(2, "widget.json")
    assert Path("widget.json").read_bytes() == before


def test_actions_go_into_no_file_that_only_looks_like_an_overlay():
    project(write("spec.json", pets()))
    before = write("rule.json", {"actions": []}).read_bytes()
    run("patch", "nullable", "Pet.name", "--reason=r", "--to=rule.json").expect(2, "rule.json")
    assert Path("rule.json").read_bytes() == before


@pytest.mark.parametrize(
    "out", ["", " ", ".", "specs/..", "..", "fixes", "crds", "templates", "upstream", "spec.json"]
)
def test_a_package_needs_a_folder_of_its_own(configure, out):
    before = snapshot()
    run("regen", "--spec=spec.json", "--out", out, "--force").expect(2)
    assert snapshot() == before
    configure(f'out = "{out}"')
    before = snapshot()
    for command in ("regen", "update"):
        run(command, "api").expect(2)
    assert snapshot() == before and not Path("../__init__.py").exists()


def test_a_package_may_hold_its_source_and_its_patched_spec():
    write("api/spec.json", pets())
    project("api/spec.json", 'out = "api"\npatched-spec = "api/corrected.json"')
    for _ in range(2):
        run("regen").expect(0)


def test_a_package_never_replaces_an_input_in_its_folder():
    write("api/CHANGES.md", pets())
    run("regen", "--spec=api/CHANGES.md", "--out=api", "--force").expect(2, "the source")


@pytest.mark.parametrize("key", ["out", "patched-spec"])
def test_two_packages_cannot_have_one_output(key):
    write("other.json", pets(Toy=record(a=TEXT)))
    Path("here").symlink_to(".")
    other = f'[packages.other]\nsource = "other.json"\n{key} = "here/output"'
    project(write("spec.json", pets()), f'{key} = "output"\n{other}')
    run("regen", "api").expect(2, f"the same `{key}`")
