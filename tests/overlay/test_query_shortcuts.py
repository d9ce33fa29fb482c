"""Passing over what cannot match changes no query's result."""

import random

import jsonpath_rfc9535
import pytest

from specfix.overlay.jsonpath import compile_standard
from tests.support import seeds

LEAVES = ["x", "y", 1, 0, True, None]
TESTS = ["@.a", "@.b.a", "@.a == 'x'", "@.a.b == 'x'", "'x' == @.b", "@.b == null", "@.a == 1"]
TESTS += ["@.a != 'x'", "!@.a", "@.a == @.b", "@[0]", "@..a", "@['a', 'b']", "@ == 'x'"]


def value_from(choices, depth):
    if depth == 0 or choices.random() < 0.2:
        return choices.choice(LEAVES)
    if choices.random() < 0.3:
        return [value_from(choices, depth - 1) for _ in range(2)]
    return {key: value_from(choices, depth - 1) for key in choices.sample("abc", 2)}


@pytest.mark.parametrize("seed", seeds(8))
def test_filters_select_what_the_library_selects(seed):
    choices = random.Random(seed)
    for _ in range(200):
        document = {"a": value_from(choices, 4)}
        tests = choices.sample(TESTS, choices.randint(1, 3))
        condition = tests[0]
        for test in tests[1:]:
            condition += choices.choice([" && ", " || "]) + test
        text = f"{choices.choice(['$..', '$.a', '$.*.*'])}[?{condition}]"
        expected = [node.location for node in jsonpath_rfc9535.find(text, document)]
        assert [node.location for node in compile_standard(text).find(document)] == expected, text
