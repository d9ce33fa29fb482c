"""Each function of specfix.api against its command."""

import dataclasses
import inspect
import json
import re
import shlex
import shutil
from pathlib import Path
from typing import Any, get_type_hints

import pytest

from specfix import api
from specfix.api import SpecfixError, apply, check, diff, regen
from specfix.codegen.target import Style
from tests.support import overlay, read, run, snapshot, write
from tests.support.manual import DOCS, blocks

LISTS = ("actions", "changes", "findings", "outputs", "problems")
LEFT_OUT = {"package": None, "uses": None, "operation": None, "operations": []}


def as_the_json_report(report):
    """The report as plain data, without what the JSON report leaves out or leaves empty."""
    data = dataclasses.asdict(report)
    for name in LISTS:
        for row in data[name]:
            for key, value in LEFT_OUT.items():
                if key in row and row[key] == value:
                    del row[key]
    del data["ok"]
    return without_empty_values(data)


def without_empty_values(data):
    return {key: value for key, value in data.items() if value}


@pytest.fixture(autouse=True)
def more_files(shop):
    write("app.py", "from api import Pet\nprint(Pet(name='Rex').age)")
    write("long.json", {"name": "Maximilian", "tag": "dog"})
    write("short.json", {"name": "Maximilian"})
    write("idle.json", overlay({"target": "$.info", "update": {"title": "Test"}}))
    write("astray.json", overlay({"target": "$.nowhere", "remove": True}))
    write("unfit.json", overlay({"target": "$.info", "update": [1]}))


SAME = {
    "regen": (0, lambda: regen()),
    "regen api --config specfix.toml --api": (
        0,
        lambda: regen(Path("specfix.toml"), packages="api", api=True),
    ),
    "regen --check": (1, lambda: regen("specfix.toml", check=True)),
    "regen --spec openapi.json --overlay overlays --out shop --style pydantic --include Pet": (
        0,
        lambda: regen(
            spec=Path("openapi.json"),
            overlay=["overlays"],
            out=Path("shop"),
            style="pydantic",
            include="Pet",
        ),
    ),
    "regen --spec openapi.json --overlay idle.json --out shop --strict": (
        1,
        lambda: regen(spec="openapi.json", overlay="idle.json", out="shop", strict=True),
    ),
    "diff": (0, lambda: diff()),
    "diff openapi.json newer.json": (0, lambda: diff("openapi.json", Path("newer.json"))),
    "diff openapi.json newer.json --fail-on safe --only schema-added": (
        1,
        lambda: diff("openapi.json", "newer.json", fail_on="safe", only="schema-added"),
    ),
    "diff --used-by app.py --package api": (0, lambda: diff(used_by="app.py", package="api")),
    "check reply.json long.json --schema Pet": (
        0,
        lambda: check("reply.json", Path("long.json"), schema="Pet"),
    ),
    "check reply.json long.json --spec openapi.json --schema Pet --strict": (
        1,
        lambda: check(["reply.json", "long.json"], spec="openapi.json", schema="Pet", strict=True),
    ),
    "check reply.json --spec openapi.json --overlay overlays --schema Pet": (
        0,
        lambda: check("reply.json", spec="openapi.json", overlay="overlays", schema="Pet"),
    ),
    "check reply.json --operation 'GET /pet' --status 404": (
        1,
        lambda: check("reply.json", operation="GET /pet", status=404),
    ),
    "check reply.json --spec openapi.json --schema Pet --suggest new.yaml": (
        1,
        lambda: check("reply.json", spec="openapi.json", schema="Pet", suggest="new.yaml"),
    ),
    "check long.json --returned short.json": (1, lambda: check("long.json", returned="short.json")),
}


@pytest.mark.parametrize("line", SAME)
def test_a_function_reports_and_writes_what_its_command_does(line, tmp_path_factory, monkeypatch):
    status, call = SAME[line]
    twin = shutil.copytree(Path.cwd(), tmp_path_factory.mktemp("twin") / "project")
    printed = run(*shlex.split(line), "--format=json").expect(status).out
    written = snapshot()

    monkeypatch.chdir(twin)
    report = call()
    assert report.ok is (status == 0)
    assert as_the_json_report(report) == without_empty_values(json.loads(printed))
    assert snapshot() == written


REFUSED = {
    "regen --config absent.toml": lambda: regen("absent.toml"),
    "regen other": lambda: regen(packages=["other"]),
    "regen --spec openapi.json": lambda: regen(spec="openapi.json"),
    "regen --spec openapi.json --out ' '": lambda: regen(spec="openapi.json", out=" "),
    "regen api --spec openapi.json --out a": lambda: regen(
        packages="api", spec="openapi.json", out="a"
    ),
    "regen --config specfix.toml --spec openapi.json --out a": lambda: regen(
        "specfix.toml", spec="openapi.json", out="a"
    ),
    "regen --out a": lambda: regen(out="a"),
    "regen --overlay overlays": lambda: regen(overlay="overlays"),
    "regen --style plain": lambda: regen(style="plain"),
    "regen --client kubernetes-36": lambda: regen(client="kubernetes-36"),
    "regen --include Pet": lambda: regen(include="Pet"),
    "regen --templates overlays": lambda: regen(templates="overlays"),
    "regen --spec openapi.json --out reply.json/a": lambda: regen(
        spec="openapi.json", out="reply.json/a"
    ),
    "diff openapi.json": lambda: diff("openapi.json"),
    "diff openapi.json reply.json": lambda: diff("openapi.json", "reply.json"),
    "diff --only schema-lost": lambda: diff(only=["schema-lost"]),
    "diff --used-by absent.py": lambda: diff(used_by="absent.py"),
    "diff --config absent.toml": lambda: diff(config="absent.toml"),
    "check": lambda: check(),
    "check --examples": lambda: check(examples=True),
    "check reply.json --package other": lambda: check("reply.json", package="other"),
    "check reply.json --config absent.toml": lambda: check("reply.json", config="absent.toml"),
    "check reply.json --status 200": lambda: check("reply.json", status=200),
    "check reply.json --operation 'GET /pet' --status 99": lambda: check(
        "reply.json", operation="GET /pet", status=99
    ),
    "check reply.json --operation 'GET /pet' --status 600": lambda: check(
        "reply.json", operation="GET /pet", status=600
    ),
    "check reply.json --schema Pet --operation 'GET /pet'": lambda: check(
        "reply.json", schema="Pet", operation="GET /pet"
    ),
    "check reply.json --returned reply.json --strict": lambda: check(
        "reply.json", returned="reply.json", strict=True
    ),
    "check reply.json --returned reply.json --examples": lambda: check(
        "reply.json", returned="reply.json", examples=True
    ),
    "check reply.json --returned reply.json --suggest a.yaml": lambda: check(
        "reply.json", returned="reply.json", suggest="a.yaml"
    ),
    "check reply.json --returned reply.json --operation 'GET /pet'": lambda: check(
        "reply.json", returned="reply.json", operation="GET /pet"
    ),
    "apply openapi.json reply.json": lambda: apply("openapi.json", "reply.json"),
    "apply newer.json overlays -o openapi.json": lambda: apply(
        "newer.json", "overlays", output="openapi.json"
    ),
}


@pytest.mark.parametrize("line", REFUSED)
def test_a_function_raises_what_its_command_exits_2_with(line):
    before = snapshot()
    printed = run(*shlex.split(line)).expect(2).err
    with pytest.raises(SpecfixError) as raised:
        REFUSED[line]()
    assert printed.splitlines() == [f"error: {text}" for text in str(raised.value).splitlines()]
    assert snapshot() == before


def test_a_function_refuses_what_the_command_lines_parser_does():
    with pytest.raises(SpecfixError, match="--fail-on"):
        diff(fail_on="fatal")
    with pytest.raises(SpecfixError, match="OLD"):
        diff(new="newer.json")
    with pytest.raises(SpecfixError, match="no overlay"):
        apply("openapi.json")
    with pytest.raises(TypeError):
        check({"reply.json": "is not a path"})


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (RecursionError(), "specfix: The input is nested too deeply"),
        (MemoryError(), "specfix: Memory ran out"),
        (PermissionError(13, "Permission denied", "a.json"), "a.json: Permission denied."),
        (KeyError("a secret"), "specfix: An internal error occurred (KeyError)."),
    ],
)
def test_an_unforeseen_exception_is_an_error_and_never_a_finding(cause, words, monkeypatch):
    def fail(*_):
        raise cause

    monkeypatch.setattr("specfix.commands.diff.load", fail)
    done = run("diff")
    assert done.status == 2 and done.err.startswith(f"error: {words}")
    with pytest.raises(SpecfixError, match=re.escape(words)) as raised:
        diff()
    assert raised.value.__cause__ is cause

    monkeypatch.setenv("SPECFIX_DEBUG", "1")
    with pytest.raises(type(cause)):
        run("diff")


@pytest.mark.parametrize("function", [regen, diff, check, apply])
def test_a_function_has_a_keyword_for_each_option_of_its_command(function):
    flags = re.findall(r"(?m)^ +(?:-\w, )?--([a-z-]+)", run(function.__name__, "--help").out)
    options = {flag.replace("-", "_") for flag in flags} - {"format", "verbose", "help"}
    arguments = {"packages", "old", "new", "payloads", "source", "overlays"}
    assert set(inspect.signature(function).parameters) - arguments == options


@pytest.mark.parametrize("name", ["regen", "diff", "check", "apply"])
def test_a_token_reaches_the_source(name, web, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret")
    url = web.serve(read("openapi.json"))
    calls = {
        "regen": lambda **options: regen(spec=url, out="shop", **options),
        "diff": lambda **options: diff("openapi.json", url, **options),
        "check": lambda **options: check("reply.json", spec=url, schema="Pet", **options),
        "apply": lambda **options: apply(url, "overlays", **options),
    }
    calls[name](token_env="TOKEN")
    assert web.requests[-1].headers["Authorization"] == "Bearer s3cret"


def test_apply_returns_the_document_that_its_command_prints():
    printed = run("apply", "openapi.json", "overlays", "astray.json").expect(0).out
    assert apply("openapi.json", "overlays", Path("astray.json")) == json.loads(printed)
    assert apply("openapi.json", ["overlays"], output="out.yaml") == json.loads(printed)
    assert read("out.yaml") == json.loads(printed)
    assert Path("out.yaml").read_text().startswith("openapi:")


def test_apply_returns_plain_data_in_which_no_two_places_are_one_object():
    write("two.yaml", "a: {size: 1.10}\nb: {size: 0x10}")
    write("both.json", overlay({"target": "$.*", "update": {"tags": []}}))
    document = apply("two.yaml", "both.json")
    document["a"]["tags"].append("new")
    assert document == {"a": {"size": 1.1, "tags": ["new"]}, "b": {"size": 16, "tags": []}}
    assert (type(document["a"]["size"]), type(document["b"]["size"])) == (float, int)


@pytest.mark.parametrize(
    ("name", "strict"), [("idle.json", True), ("astray.json", True), ("unfit.json", False)]
)
def test_apply_gives_no_document_where_its_command_exits_1(name, strict):
    options = ["--strict"] if strict else []
    assert run("apply", "openapi.json", name, *options).expect(1).out == ""
    with pytest.raises(SpecfixError, match=name):
        apply("openapi.json", name, strict=strict, output="out.json")
    assert not Path("out.json").exists()


def test_the_error_for_a_missing_file_has_the_oserror_as_its_cause():
    for call in (
        lambda: diff("openapi.json", "absent.json"),
        lambda: check("absent.json"),
        lambda: apply("absent.json", "overlays"),
    ):
        with pytest.raises(SpecfixError) as raised:
            call()
        assert isinstance(raised.value.__cause__, FileNotFoundError)


def test_a_parsers_exception_is_no_cause():
    write("cut.yaml", "password: [s3cret")
    with pytest.raises(SpecfixError) as raised:
        diff("openapi.json", "cut.yaml")
    assert raised.value.__cause__ is None


def test_a_type_checker_knows_the_styles_and_what_apply_returns():
    assert get_type_hints(regen)["style"] == Style | None
    assert get_type_hints(apply)["return"] == dict[str, Any] | Any


def test_a_change_has_uses_only_with_used_by():
    assert diff("openapi.json", "newer.json").changes[0].uses is None
    assert isinstance(diff("openapi.json", "newer.json", used_by="app.py").changes[0].uses, list)


def test_the_examples_of_the_manual():
    examples = blocks(DOCS / "python-api.md", "python")
    assert len(examples) == 5
    for example in examples:
        exec(example, {})


def test_the_manual_names_every_public_name():
    page = (DOCS / "python-api.md").read_text()
    assert [name for name in api.__all__ if not re.search(rf"[`\[]{name}\b", page)] == []
