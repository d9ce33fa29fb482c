"""Which action a correction to an installed SDK, or a refusal, is tied to."""

import json
import sys
from pathlib import Path

import pytest

from specfix.api import regen
from tests.support import overlay, run, write
from tests.support.sdks import drop, optional, update

PET = """
class Colour:
    RED = "red"
    BLUE = "blue"
    allowable_values = [RED, BLUE]
    openapi_types = {}
    attribute_map = {}

class Pet:
    openapi_types = {"name": "str", "tag": "str", "age": "int"}
    attribute_map = {"name": "name", "tag": "tag", "age": "age"}

    def __init__(self, name=None, tag=None, age=None):
        self.name = name
        self.tag = tag
        self.age = age
"""
PROPERTY = """
    @property
    def {0}(self):
        return self._{0}

    @{0}.setter
    def {0}(self, {0}):
        {1}
        self._{0} = {0}
"""
REQUIRED = 'if {0} is None: raise ValueError("Invalid value for `{0}`, must not be `None`")'


def install_sdk(*required):
    write("site/shop/__init__.py", "from shop.models import Colour, Pet")
    source = PET
    for name in ("name", "tag", "age"):
        source += PROPERTY.format(name, REQUIRED.format(name) if name in required else "")
    write("site/shop/models.py", source)


@pytest.fixture(autouse=True)
def shop(in_an_empty_folder, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    install_sdk("name", "tag")
    run("init", "python:shop", "--name=fixes", "--python", sys.executable).expect(0)


def blamed(*actions):
    """The id of each problem, with the index of the action that it is at."""
    write("overlays/fix.json", overlay(*actions))
    report = regen()
    lines = [action.line for action in report.actions]
    return [(problem.id, lines.index(problem.line)) for problem in report.problems]


def test_a_refusal_is_at_the_action_that_cannot_be_applied_in_place():
    assert blamed(optional("Pet.tag"), update("Pet.name", description="New.")) == []
    assert blamed(optional("Pet.tag"), update("Pet.tag", maxLength=3)) == [("not-in-place", 1)]
    assert blamed(drop("Pet.age", "type"), drop("Pet", "required")) == []

    removal = {"target": "$..Pet.properties.age", "remove": True}
    assert blamed(removal, optional("Pet.tag")) == [("not-in-place", 0)]

    operation = {"/ping": {"get": {"responses": {"204": {"description": "Fine."}}}}}
    new_path = {"target": "$", "update": {"paths": operation}}
    assert blamed(optional("Pet.tag"), new_path) == [("not-in-place", 1)]
    assert set(blamed(update("Pet.age", type="years"))) == {("overlay-invalid", 0)}
    assert blamed(optional("Pet.tag"), update("Pet.age", deprecated=True)) == [("no-effect", 1)]


def test_each_correction_has_its_own_reason_and_retires_by_itself():
    blamed(optional("Pet.tag") | {"description": "Of tags."}, optional("Pet.name"))
    corrections = Path("generated/fixes/corrections.py").read_text()
    assert corrections.count("Of tags.") == corrections.count("The server may omit it.") == 1
    assert regen().outputs[0].classes == 1

    install_sdk("name")
    report = run("drift").expect(1, "no longer needs Pet.tag").out
    assert "no longer needs Pet.name" not in report and "The SDK was" not in report
    assert json.loads(run("drift", "--format=json").out)["problems"] == []


def test_an_edit_that_the_diff_does_not_show_gives_its_reason_to_its_own_property_alone():
    note = update("Pet.tag", **{"x-note": 1}) | {"description": "Of notes."}
    assert blamed(note, optional("Pet.tag"), optional("Pet.name")) == []
    assert Path("generated/fixes/corrections.py").read_text().count("Of notes.") == 1


def test_a_change_to_an_enum_class_is_tied_to_its_own_action():
    green = update("Colour", enum=["green"]) | {"description": "Of colours."}
    assert blamed(green, optional("Pet.tag")) == []
    assert Path("generated/fixes/corrections.py").read_text().count("Of colours.") == 1

    no_red = {"target": "$..Colour.enum[?@ == 'red']", "remove": True}
    assert blamed(green, no_red, optional("Pet.tag")) == [("not-in-place", 1)]
