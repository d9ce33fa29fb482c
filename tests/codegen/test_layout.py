"""specfix lays out its code without a formatter, so ruff judges whether it got that right."""

import ast
import sys
from pathlib import Path

import pytest

from specfix.codegen.source import docstring, literal
from tests.support import INTEGER, TEXT, array, openapi, record, ref, run, spawn, write

TYPES = [
    TEXT,
    {"enum": ["first choice", 'the "second" choice', "it's the third"]},
    array(array(ref("V10"))),
    {"oneOf": [ref("V2"), array(INTEGER), {"type": "object"}, TEXT | {"format": "uuid"}]},
    ref("L" + "o" * 70 + "ng"),
]
TEXTS = [
    'Ends in a "quote"',
    '"Begins" with one',
    'Has """ and \\ within',
    "Windows\r\nlines\tand tabs  \r\n",
    "First\n    all the others\n      have a margin",
    "First\n" + " " * 12 + "a deep margin " * 12 + "\nlast",
    "word " * 40 + "\n\n" + "x" * 100,
    "x" * 100,
]


def spec_with_names_of_every_length():
    schemas = dict.fromkeys(("V10", "V2", "V02", "A", "URL", "Partial", "Resource"), record(a=TEXT))
    schemas["L" + "o" * 70 + "ng"] = record(a=TEXT, b=ref("V10"), c=ref("V2"), d=ref("URL"))
    schemas["Shadowing"] = record(
        date=TEXT | {"format": "date"}, at=TEXT | {"format": "date-time"}, any=ref("Any"), b={}
    )
    schemas["Any"] = record(a=TEXT)

    for number, schema in enumerate(TYPES):
        names = ["p" * length for length in range(1, 71)]
        schemas[f"Wide{number}"] = record(*names[::2], **dict.fromkeys(names, schema))
    for length in range(70, 83):
        name = "C" + "c" * length
        schemas[name] = {"allOf": [ref("A")], "description": "d " * 20 + "d" * (length - 40)}
        schemas[f"{name}2"] = ref(name)
    for number, text in enumerate(TEXTS):
        schemas[f"Text{number}"] = record(a=TEXT | {"description": text}) | {"description": text}
    return openapi(schemas)


@pytest.mark.parametrize("target", ["--style=plain", "--style=pydantic", "--client=kubernetes-36"])
def test_ruff_would_change_nothing(target):
    spec = write("spec.json", spec_with_names_of_every_length())
    run("regen", "--spec", spec, "--out=api", target).expect(0)
    options = ("--isolated", "--no-cache", *Path("api").glob("*.py"))
    spawn(sys.executable, "-m", "ruff", "format", "--diff", *options).expect(0)
    spawn(sys.executable, "-m", "ruff", "check", "--select=F,I,RUF022", *options).expect(0)


@pytest.mark.parametrize(
    ("target", "required"),
    [("--style=plain", "name: str"), ("--client=kubernetes-36", "name: str | None=None")],
)
def test_a_parameter_allows_none_just_where_that_is_its_default(target, required):
    spec = write("spec.json", openapi({"Pet": record("name", name=TEXT, tag=TEXT)}))
    run("regen", "--spec", spec, "--out=api", target).expect(0)
    nodes = ast.walk(ast.parse(Path("api/pet.py").read_text()))
    (init,) = (node for node in nodes if getattr(node, "name", "") == "__init__")
    assert {required, "tag: str | None=None"} <= set(ast.unparse(init.args).split(", "))


@pytest.mark.parametrize("text", TEXTS)
def test_a_docstring_has_all_the_words_within_the_width(text):
    source = docstring([text])
    assert ast.literal_eval(source.strip()).split() == text.split()
    for line in source.splitlines():
        assert len(line) <= 88 or len(line.split()) == 1


@pytest.mark.parametrize(
    ("value", "source"),
    [
        ("a", '"a"'),
        ("it's", '"it\'s"'),
        ('"a"', "'\"a\"'"),
        ("'\"\\\n", '"\'\\"\\\\\\n"'),
        (True, "True"),
    ],
)
def test_a_literal_has_the_quotes_that_need_fewer_escapes(value, source):
    assert literal(value) == source and ast.literal_eval(source) == value
