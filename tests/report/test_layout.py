"""Whole reports, word for word. Each is compared with a file in `expected/`."""

import json
import re
from pathlib import Path

import pytest

from specfix.commands.result import FindingRow, Result
from specfix.errors import Place
from specfix.report.blocks import Code, Command, Heading, Mark, Paragraph, Table
from specfix.report.github import as_annotations
from specfix.report.markdown import as_markdown
from specfix.report.text import as_text
from tests.diff.specs import NO_CONTENT, receiving, sending
from tests.support import (
    INTEGER,
    TEXT,
    commit_all,
    openapi,
    overlay,
    project,
    record,
    ref,
    run,
    write,
)

EXPECTED = Path(__file__).with_name("expected")
KIND = "x-kubernetes-group-version-kind"
ACCEPT = '[[packages.api.accept]]\nid = "*"\nschema = "Known"\nreason = "Nobody uses it."'
PROGRAM = """
import api
api.Pet(name="x").tag
def f(thing):
    return thing.size
"""


def assert_as_expected(name, text):
    assert text == (EXPECTED / name).read_text(encoding="utf-8")


def old_and_new_schemas():
    """A name, and what it stands for before and after. None is for a schema that is not there."""
    yield "Pet", record(name=TEXT, tag=TEXT), record("name", name=TEXT, age=INTEGER)
    yield "Toy", record(size=TEXT), record(size=INTEGER)
    yield "Known", record(a=TEXT), record(a=INTEGER)
    yield "Crowd", record(a=TEXT, b=TEXT, c=TEXT, d=TEXT, e=TEXT), record(e=TEXT)
    yield "Colour", record(hue={"enum": [1, 2, 3, 4]}), record(hue={"enum": [1]})
    yield "Gone", record(a=TEXT), None
    yield "Job", record(a=TEXT), None
    yield "Fresh", None, record(a=TEXT)
    yield "Noted", record(a=TEXT), record(a=TEXT | {"description": "A."})
    for version in ("v1alpha1", "v1beta1", "v1"):
        yield f"com.example.zoo.{version}.Cage", record(bars=TEXT), record(bars=INTEGER)
    for number in range(4):
        yield f"Twin{number}", record(id=TEXT), record(id=TEXT | {"format": "uuid"})
    for number in range(10):
        yield f"Odd{number}", record(a=TEXT), record(a=TEXT | {"default": str(number)})


def specs():
    old = {name: schema for name, schema, _ in old_and_new_schemas() if schema}
    new = {name: schema for name, _, schema in old_and_new_schemas() if schema}
    kept = {
        "/pets": {"get": receiving(ref("Pet")), "post": sending(ref("Pet"))},
        "/toys": {"get": receiving(ref("Toy"))},
    }
    lost = {
        "/apis/batch/v1/jobs": {"get": receiving(ref("Job")) | {KIND: {"kind": "Job"}}},
        "/a": {"get": receiving(ref("Gone")) | {"tags": ["old"]}},
        "/shop/a": {"get": {"responses": NO_CONTENT}},
        "/shop/b": {"get": {"responses": NO_CONTENT}},
    }
    added = {
        "/new": {"get": {"responses": NO_CONTENT}},
        "/toys": {"get": receiving(ref("Toy")) | {"deprecated": True}},
    }
    return openapi(old, paths=kept | lost), openapi(new, paths=kept | added)


def edit(schema, update, description="It is so."):
    target = f"$.components.schemas.{schema}"
    return {"target": target, "description": description, "update": update}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("drift.txt", []),
        ("drift-verbose.txt", ["--verbose"]),
        ("drift.md", ["--format=markdown"]),
        ("drift-github.txt", ["--format=github"]),
        ("drift-used-by.txt", ["--used-by=app.py"]),
        ("drift-used-by-github.txt", ["--used-by=app.py", "--format=github"]),
    ],
)
def test_drift(name, options):
    old, new = specs()
    project(write("old.json", old), ACCEPT)
    actions = [
        edit("Crowd.properties.e", {"nullable": True}),
        edit("Noted.properties.a", {"description": "A."}),
        edit("Colour.properties.hue", {"nullable": True}, description=""),
        edit("Gone", {"deprecated": True}),
    ]
    write("overlays/fix.json", overlay(*actions))
    write("app.py", PROGRAM)
    assert_as_expected(name, run("drift", "--against", write("new.json", new), *options).out)


@pytest.mark.parametrize("name", ["notes.md", "notes-with-a-client.md"])
def test_release_notes(name, web):
    old, new = specs()
    project(web.serve(old), "api = true" if "client" in name else "")
    run("regen").expect(0)
    web.serve(new)
    run("update", "--notes=notes.md").expect(0)
    assert_as_expected(name, Path("notes.md").read_text(encoding="utf-8"))


def test_regen_and_review():
    keys = [f"p{number}" for number in range(20)]
    project(write("spec.json", openapi({"Pet": record(**dict.fromkeys(keys, TEXT), any={})})))
    reports = [run("regen"), run("regen")]

    kept = edit("Pet", {"required": ["p0", "p1"]})
    write("overlays/fix.json", overlay(kept, edit("Pet.properties.p2", {"maxLength": 1})))
    reports += [run("regen", "--check"), run("regen", "--verbose")]
    commit_all()

    added = edit("Pet.properties.p3", {"nullable": True})
    write("overlays/fix.json", overlay(kept, added, edit("Pet.properties.p4", TEXT)))
    run("regen").expect(0)
    reports += [run("review", "--base=main"), run("review", "--base=main", "--format=github")]

    actions = [edit(f"Pet.properties.{key}", {"nullable": True}) for key in keys]
    actions += [edit("Pet.properties.p0", TEXT), edit("Missing", TEXT)]
    write("overlays/fix.json", overlay(*actions))
    reports.append(run("regen"))
    text = "----\n".join(done.out for done in reports)
    assert_as_expected("regen-and-review.txt", re.sub(r"\d+ files?", "N files", text))


def exchange(path, reply):
    request = {"method": "GET", "url": f"http://localhost{path}", "headers": []}
    content = {"mimeType": "application/json", "text": json.dumps(reply)}
    return {"request": request, "response": {"status": 200, "headers": [], "content": content}}


def test_findings():
    paths = {path: {"get": receiving(ref("Pet"))} for path in ("/a", "/b")}
    pet = record("name", name=TEXT, age=INTEGER, tag=TEXT)
    spec = write("spec.json", openapi({"Pet": pet}, paths=paths))
    entries = [
        exchange("/a", {"age": None, "nmae": 1}),
        exchange("/a", {"name": "x", "tag": None, "colour": 1}),
        exchange("/b", {"name": 1, "tag": None}),
    ]
    traffic = write("traffic.har", {"log": {"version": "1.2", "entries": entries}})
    payload = write("pet.json", {"age": "x", "colour": 1}), "--spec", spec, "--schema=Pet"
    faulty = write("fix.json", overlay({"target": "$.info", "update": {}}, {"remove": True}))
    reports = [
        run("check", traffic, "--spec", spec, "--strict"),
        run("check", *payload),
        run("check", *payload, "--format=github"),
        run("lint", faulty),
    ]
    assert_as_expected("findings.txt", "----\n".join(done.out for done in reports))


ROWS = [(Mark("broken"), Code("a-long-name"), "It matches nothing."), (Mark("new"), "b", "")]
BLOCKS = [
    Heading("api"),
    Table("Breaking (2)", ("Outcome", "Name", "Why"), ROWS),
    Heading("other"),
    Command("specfix update --a-long-option --and-another"),
]


def test_a_terminal_gets_colours_and_lines_that_fit():
    assert as_text(BLOCKS, is_brief=True, in_colour=True, width=None).splitlines() == [
        "\x1b[1mapi\x1b[0m",
        "\x1b[31m\x1b[1mBreaking (2)\x1b[0m",
        "  \x1b[31mbroken\x1b[0m  a-long-name  It matches nothing.",
        "  \x1b[33mnew\x1b[0m     b",
        "",
        "\x1b[1mother\x1b[0m",
        "  specfix update --a-long-option --and-another",
    ]
    assert as_text(BLOCKS, is_brief=True, in_colour=False, width=30).splitlines()[2:] == [
        "  broken  a-long-name  It",
        "    matches nothing.",
        "  new  b",
        "",
        "other",
        "  specfix update --a-long-option --and-another",
    ]


@pytest.mark.parametrize(
    ("title", "is_minor", "is_brief", "shown"),
    [("A", True, True, 8), ("A", False, True, 50), ("A", True, False, 60), ("", True, True, 60)],
)
def test_a_brief_report_cuts_a_long_table_that_has_a_title(title, is_minor, is_brief, shown):
    text = as_text([Table(title, ("Name",), [("row",)] * 60, is_minor)], is_brief, False, None)
    assert text.count("row") == shown
    assert (f"and {60 - shown} more" in text) == (shown < 60)


def test_markdown_cuts_minor_tables_first_and_prose_last():
    major = Table("Major", ("Name",), [("m" * 100,)] * 500)
    minor = Table("Minor", ("Name",), [("n" * 100,)] * 500, is_minor=True)
    text = as_markdown([minor, major])
    assert text.count("m" * 100) == 500 and 0 < text.count("n" * 100) < 500
    text = as_markdown([Paragraph("p" * 900)] * 100)
    assert len(text) <= 65_536 and text.endswith("p\n\nThe rest does not fit.\n")


@pytest.mark.parametrize(
    ("cell", "is_shown"),
    [("", False), ((), False), (("", Code("")), False), ("x", True), (("", Code("x")), True)],
)
def test_a_column_is_shown_only_if_a_row_fills_it(cell, is_shown):
    table = Table("A", ("Name", "Why"), [("a", ""), ("b", cell)])
    assert ("Why" in as_markdown([table])) == is_shown


@pytest.mark.parametrize("is_failure", [True, False])
@pytest.mark.parametrize(("count", "shown"), [(9, 9), (10, 10), (11, 9)])
def test_annotations_are_cut_only_beyond_ten_of_a_severity(count, shown, is_failure):
    finding = FindingRow("odd", Place("a.json"), "", None, None, "Odd.", is_failure=is_failure)
    other = finding._replace(id="other", is_failure=not is_failure)
    text = as_annotations([Result(findings=[finding] * count + [other])])
    assert text.count("title=odd::") == shown and text.count("title=other::") == 1
    assert re.findall(r"title=more::(\d+) more", text) == (["2"] if shown < count else [])
