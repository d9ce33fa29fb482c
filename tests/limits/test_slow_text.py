"""Long names, descriptions and URLs, on which a careless search takes the square of their size."""

import sys

import pytest

from specfix.errors import nearest
from tests.support import capped, overlay, write

LONG = 300_000
TEXTS = {
    "dots": "a." * LONG,
    "colons": "http://" + "a:" * LONG,
    "colons after a login": "http://me@" + "a:" * LONG,
    "spaces": " " * LONG + "\a",
}


@pytest.mark.parametrize("kind", TEXTS)
def test_a_long_description(kind):
    action = {"target": "$.info", "description": TEXTS[kind], "update": {"x-a": 1}}
    capped("lint", write("fix.json", overlay(action))).expect(0)


def test_hints_for_thousands_of_misspelt_names():
    program = """
from specfix.errors import nearest
names = [f"property_name_{number}" for number in range(3000)]
assert all(nearest(name.replace("name", "nam"), names) == name for name in names)
"""
    capped("-c", program, program=[sys.executable]).expect(0)


def test_a_hint_overlooks_case_and_separators_but_is_no_wild_guess():
    assert nearest("image_pull_polcy", ["image", "imagePullPolicy"]) == "imagePullPolicy"
    assert nearest("colour", ["image", "imagePullPolicy"]) is None
    assert nearest("colour", []) is None
