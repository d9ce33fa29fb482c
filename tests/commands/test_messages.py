"""Warnings, errors and progress, as stderr shows them."""

from types import SimpleNamespace

import pytest

from specfix.cli.progress import ProgressLine
from tests.support import make_optional, overlay, pets, read, run, write


def test_warnings_come_before_errors_and_only_verbose_lists_them_all():
    broken = [make_optional(f"Absent{number}", "a") for number in range(22)]
    strange = [{"target": "$.info", "update": {"title": "A"}, f"key{n}": 1} for n in range(6)]
    write("fix.json", overlay(*broken, *strange))
    command = ("apply", write("spec.json", pets()), "fix.json", "--strict", "-o", "out.json")

    def labels(done):
        return [line.partition(":")[0] for line in done.err.splitlines() if "redundant" not in line]

    done = run(*command).expect(1, "1 more (unknown-key)", "2 more (action-broken)")
    assert labels(done) == ["warning"] * 5 + ["error"] * 20 + ["warning", "error"]
    assert labels(run(*command, "--verbose")) == ["warning"] * 6 + ["error"] * 22


def test_apply_keeps_stdout_for_the_document_unless_that_goes_to_a_file():
    command = ("apply", write("spec.json", pets()), write("fix.json", overlay({"target": "$"})))
    for done in (run(*command), run(*command, "-o", "-")):
        assert read(write("printed.json", done.out)) == pets()
        assert "1 action" in done.err
    assert "1 action" in run(*command, "-o", "out.json").out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("patch", "What is to change?"),
        ("patch optional", "What is to change?"),
        ("patch optional Pet.tag", "Every action needs one."),
        ("patch optional Pet.tag --reason=", "Every action needs one."),
        ("patch optional Pet.tag --from-error crash.txt", "does not go with --from-error"),
        ("init spec.json --style fancy", "fancy"),
        ("init python:shop --api", "does not go with a python: source"),
        ("drift --against a --against b", "more than once"),
        ("review --base a --base b", "more than once"),
        ("diff --package a --package b", "more than once"),
        ("check a --schema a --schema b", "more than once"),
        ("check a --returned a --returned b", "more than once"),
        ("patch --from-error a --from-error b", "more than once"),
        ("probe a --server a --server b", "more than once"),
    ],
)
def test_options_that_make_no_sense_together(line, words):
    run(*line.split()).expect(2, words)


def test_the_line_of_progress_fits_the_terminal_and_wipes_itself(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "41")
    clock = SimpleNamespace(monotonic=iter([1, 1.01, 1.02, 2, 3]).__next__)
    monkeypatch.setattr("specfix.cli.progress.time", clock)
    line = ProgressLine()
    line.show("Reading a very long name", 1, 4)
    line.show("Reading a very long name", 2, 4)
    line.show("Bytes", 1200, None)
    line.show("Bytes", 9, 4)
    line.show("Next", 0, None)
    line.clear()
    assert capsys.readouterr().err.strip("\r").split("\r\r") == [
        "Reading a very… ━━━━━··············· 25%",
        "Bytes 1,200".ljust(40),
        "Bytes ━━━━━━━━━━━━━━━━━━━━ 100%",
        "Next".ljust(31),
        "    ",
    ]
