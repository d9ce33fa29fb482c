"""Files as people save them, and the limits on what is read."""

import codecs
import gzip
import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given

from specfix.document import dump, parse, same
from tests.support import (
    SPECFIX,
    TEXT,
    capped,
    make_optional,
    openapi,
    overlay,
    pets,
    project,
    read,
    record,
    ref,
    run,
    snapshot,
    spawn,
    write,
)
from tests.support.strategies import json_values

SAVED_AS = {
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "no last line end": lambda text: text.rstrip().encode(),
}
SPEC = """\
---
swagger: 2.0
info: {title: Größe, version: 1.0}
paths: {}
definitions:
  Pet:
    description: |
      Ein Tier,
      名前 とともに.
    required: [name]
    properties: {name: {type: string}}
"""
OVERLAY = """\
---
overlay: 1.1.0
info: {title: Ä, version: 1.0}
actions:
  - target: $.definitions.Pet.required[?@ == 'name']
    description: Streuner heißen nicht.
    remove: true
"""
CONFIG = '# Größe\n[packages.api]\nsource = "spec"\noverlays = ["overlay.json"]\n'


def regenerate(encode):
    for name, text in (("spec", SPEC), ("overlay.json", OVERLAY), ("specfix.toml", CONFIG)):
        write(name, encode(text))
    run("regen").expect(0, "1 applied")
    run("check", write("pet", encode('{\n"name": "Bär"\n}\n')), "--schema", "Pet").expect(0)
    return snapshot("generated")


@pytest.mark.parametrize("way", SAVED_AS)
def test_any_way_of_saving_gives_the_same_package(way):
    assert regenerate(str.encode) == regenerate(SAVED_AS[way])


def test_the_locale_and_the_hash_seed_change_nothing():
    clean = regenerate(str.encode)
    plain_c = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONHASHSEED": "7"}
    spawn(
        *SPECFIX,
        "regen",
        "--spec",
        "spec",
        "--overlay",
        Path("overlay.json").resolve(),
        "--out",
        "again",
        env=plain_c,
    ).expect(0)
    assert snapshot("again") == {name.removeprefix("api/"): text for name, text in clean.items()}
    assert "Größe" in spawn(*SPECFIX, "apply", "spec", "overlay.json", env=plain_c).out


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        (b'{"a": 1,\n "b": {"c": 1,\n "c": 2}}', ":3", "Duplicate key 'c'"),
        (b"a: 1\nb: 2\na: 3\n", ":3", "Duplicate key 'a'"),
        (b"a:\n\tb: 1\n", ":2", "tab"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", ":1", "Git LFS"),
        (b"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> main\n", ":2", "merge conflict"),
        (b"<!DOCTYPE html><title>Sign in</title>", ":1", "HTML"),
        (b'{"swagger": "2.0",\n"paths": {', ":2", "cut off"),
        (b'{"a": 1,\n// note\n"b": 2}', ":2", "no comments"),
        (b'// note\n{"a": 1}', ":1", "no comments"),
        (b'{"a": 1,}', ":1", "comma"),
        (b"```yaml\na: 1\n```\n", ":1", "code fence"),
        (b"a: 1\nb: caf\xe9\n", ":2", "UTF-8"),
        (b"a: !!python/object/apply:os.getcwd []\n", ":1", "tag"),
        (b"", "", "empty"),
    ],
)
@pytest.mark.parametrize("role", ["spec", "overlay", "payload"])
def test_a_damaged_file_is_named_with_its_line_and_cause(content, place, cause, role):
    files = {"spec": pets(), "overlay": overlay({"target": "$"}), "payload": {}, role: content}
    for name, document in files.items():
        write(name, document)
    done = run("check", "payload", "--spec", "spec", "--overlay", "overlay", "--schema", "Owner")
    done.expect(2, f"error: {role}{place}:", cause)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[on, no, NO, y]", ["on", "no", "NO", "y"]),
        (
            "[2024-01-31, 12:30, 012, 1_000, 1e3, 0x10]",
            ["2024-01-31", "12:30", 12, "1_000", 1000.0, 16],
        ),
        ("{200: ok, true: 1}", {"200": "ok", "true": 1}),
        ("a: &x {k: 1, j: 1}\nb: {<<: *x, j: 2}", {"a": {"k": 1, "j": 1}, "b": {"k": 1, "j": 2}}),
        ("[18446744073709551617]", [2**64 + 1]),
    ],
)
def test_yaml_is_read_as_version_1_2(text, value):
    assert same(parse(f"---\n{text}".encode(), "x").data, value)


@given(json_values)
def test_what_is_written_reads_back_the_same_in_any_yaml_version(value):
    document = {"v": value, "risky": ["on", "1e3", "089", "0o17", "2024-01-31", "~", "<<"]}
    for syntax in ("json", "yaml"):
        assert same(parse(dump(document, syntax).encode(), "x").data, document)
    assert same(yaml.safe_load(dump(document, "yaml")), document)


def test_an_overlay_edits_one_use_of_an_anchor():
    write("spec.yaml", "a: &shared {tags: [x]}\nb: *shared\nc: {<<: *shared}\n")
    write("fix.json", overlay({"target": "$.b.tags", "update": "z"}))
    run("apply", "spec.yaml", "fix.json", "-o", "out.yaml").expect(0)
    assert read("out.yaml") == {
        "a": {"tags": ["x"]},
        "b": {"tags": ["x", "z"]},
        "c": {"tags": ["x"]},
    }
    assert "&" not in Path("out.yaml").read_text()


def test_a_checkout_with_crlf_trips_neither_the_lock_nor_the_check(web):
    project(web.serve(json.dumps(pets(), indent=2).encode()))
    write("overlays/fix.json", overlay(make_optional("Pet", "tag")))
    run("regen").expect(0)
    for name, content in snapshot().items():
        write(name, content.replace(b"\n", b"\r\n"))
    run("regen", "--check").expect(0)


def chain(link):
    return openapi(
        {f"S{n}": link(ref(f"S{n + 1}")) for n in range(3000)} | {"S3000": record(a=TEXT)}
    )


def laughs():
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x, x]"]
    lines += [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(lines)


OVER_A_LIMIT = {
    "JSON depth": lambda: b'{"a":' * 100_000 + b"1" + b"}" * 100_000,
    "YAML depth": lambda: b"a: " + b"[" * 100_000 + b"]" * 100_000,
    "aliases": laughs,
    "unpacked size": lambda: gzip.compress(b" " * 300 * 2**20, 1),
    "references": lambda: chain(lambda inner: inner),
    "allOf": lambda: chain(lambda inner: {"allOf": [inner, record(b=TEXT)]}),
}


@pytest.mark.parametrize("case", OVER_A_LIMIT)
@pytest.mark.slow
def test_past_a_limit_comes_a_refusal(case):
    write("spec", OVER_A_LIMIT[case]())
    capped("regen", "--spec", "spec", "--out", "api").expect(2, "error: spec", "limit")
    assert not Path("api").exists()


def test_an_endless_file_is_refused():
    capped("regen", "--spec", "/dev/zero", "--out", "api").expect(2, "limit")


@pytest.mark.slow
def test_an_overlay_that_doubles_the_document_again_and_again_is_refused():
    doubling = [{"target": "$.a", "copy": "$.a", "description": str(n)} for n in range(60)]
    write("fix.json", overlay(*doubling))
    capped("apply", write("spec.json", {"a": [1]}), "fix.json").expect(2, "fix.json", "limit")


def test_a_long_chain_of_objects_is_no_reference_chain(build):
    package = build(write("spec.json", chain(lambda inner: record(next=inner))).resolve())
    assert package.S0.from_wire({"next": {"next": {}}}).next.next == package.S2()
