"""A project that a release wrote still opens, and programs that use its packages still work."""

import json
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support import REPO, commit_all, read, run, snapshot, spawn, write

PACKAGES = {"plain": "generated", "checked": "models"}

LIST_NAMES = """
import importlib, json, sys
package = importlib.import_module(sys.argv[1])
names = [name for name in package.__all__ if hasattr(package, name)]
for name, module in package._index.MODULES.items():
    model = getattr(importlib.import_module(f"{package.__name__}.{module}"), name)
    schemas = [s for s in package._index.SCHEMAS if package.model_for(s) is model]
    names += [f"{module}.{name} for {schema}" for schema in schemas]
    names += [f"{name}.{each}" for each in model.__annotations__ if each[0] != "_"]
print(json.dumps(names))
"""
PROGRAM = """
import importlib, sys
api = importlib.import_module(sys.argv[1])
pet = api.Pet(
    name="Rex", class_="dog", owner_ids=["a"], collar={"bell": api.PetCollarBell(pitch="C")},
    home=api.PetHomeFarm(type="farm", acres=3), food={"recipe": "stew"},
)
again = api.Pet.from_wire(pet.to_wire())
print(again == pet, again.tag, again.to_json())
for value in (again.home, api.Companion.from_wire({"kind": "cat", "lives": 9})):
    print(type(value).__name__)
print(type(again.food) is api.PetFoodOption2, type(again.collar) is api.PetCollar9c20)
"""
KEPT_NAMES = """
PetFoodWithRecipe = "PetFoodOption2"
PetCollarInline = "PetCollar9c20"
"""


@pytest.fixture(autouse=True)
def released_project(in_an_empty_folder):
    with ZipFile(REPO / "tests/released/project.zip") as archive:
        archive.extractall()


def output_of(program, package):
    environment = {"PYTHONPATH": PACKAGES[package], "PYTHONUTF8": 1}
    return spawn(sys.executable, "-B", "-c", program, package, env=environment).expect(0).out


def inputs():
    outputs = (*PACKAGES.values(), "corrected.yaml")
    return {name: content for name, content in snapshot().items() if not name.startswith(outputs)}


def test_it_regenerates_from_its_pinned_copies_and_keeps_what_it_stored():
    # The source's server is gone, and its token is not set.
    stored, corrected = inputs(), read("corrected.yaml")
    own_file = write("generated/plain/notes.txt", "Not specfix's.")
    run("regen").expect(0, "applied  Pet.tag")
    run("regen", "--check", "--strict").expect(0)
    assert inputs() == stored and read("corrected.yaml") == corrected
    assert "project's own template" in Path("generated/plain/pet.py").read_text("utf-8")
    # The list of owned files tells the release's leftovers from the user's files.
    assert own_file.exists() and not Path("generated/plain/_packed.py").exists()


def test_its_accepted_change_and_its_commit_are_still_understood():
    run("diff", "--package=plain", "--fail-on=caution").expect(0, "our own correction")
    run("diff", "--package=checked", "--fail-on=caution").expect(1)
    commit_all()
    run("regen").expect(0)
    assert run("review", "--base=HEAD", "--format=json").expect(0).rows("changes") == []


@pytest.mark.parametrize("package", PACKAGES)
def test_with_entries_under_names_a_program_gives_the_same_output(package):
    names, output = json.loads(output_of(LIST_NAMES, package)), output_of(PROGRAM, package)
    assert {"PetHomeFarm", "pet_toys.PetToys for Pet.toys", "Pet.owner_ids"} <= set(names)
    with Path("specfix.toml").open("a", encoding="utf-8") as config:
        config.write(f"[packages.{package}.names]\n{KEPT_NAMES}")
    run("regen").expect(0)
    assert output_of(PROGRAM, package) == output
