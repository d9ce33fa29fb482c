"""What a user sees at a terminal: examples in the help, and progress."""

import re
import shlex
import sys

import pytest

from tests.manual.test_docs import COMMANDS
from tests.support import (
    SPECFIX,
    commit_all,
    make_optional,
    overlay,
    pets,
    project,
    run,
    spawn,
    write,
)

# These need a cluster, an SDK or a crash. The manual's first pages run them.
NEEDS_MORE = re.compile(r"cluster:|python:|--from-error|\.har")


def on_a_terminal(*arguments, **environment):
    pytest.importorskip("pty")
    script = f"import pty; pty.spawn({[*SPECFIX, *arguments]!r})"
    return spawn(sys.executable, "-c", script, env={"TERM": "xterm", **environment}, input="").out


@pytest.fixture
def shop():
    write("swagger.json", pets())
    write("newer.json", pets())
    write("reply.json", {"name": "Rex"})
    write("app.py", "import api")
    project("swagger.json")
    write("overlays/fix.json", overlay(make_optional("Pet", "name")))
    run("regen").expect(0)
    commit_all()


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_examples_that_work(command, shop, monkeypatch, tmp_path_factory):
    examples = run(command, "--help").expect(0).out.partition("For example:")[2].splitlines()[1:]
    assert examples and all(f"specfix {command}" in line for line in examples)
    write("reply.json", {"name": "Rex", "tag": "dog"})
    for line in (line for line in examples if not NEEDS_MORE.search(line)):
        if command == "init":
            monkeypatch.chdir(tmp_path_factory.mktemp("empty"))
        arguments = [sys.executable if w == "python" else w for w in shlex.split(line)[1:]]
        if command == "run":
            spawn(*SPECFIX, *arguments).expect(0)
        else:
            run(*arguments).expect(0)


@pytest.mark.parametrize(
    ("line", "steps"),
    [
        ("regen", ("Reading swagger.json", "Generating api")),
        ("diff swagger.json newer.json", ("Reading newer.json", "Comparing")),
        ("check reply.json --schema Pet --suggest fix.yaml", ("Checking", "Working out")),
    ],
)
def test_progress_shows_on_a_terminal_and_nowhere_else(shop, line, steps):
    shown, report = on_a_terminal(*line.split()), run(*line.split())
    assert all(f"\n{step}" in shown and step not in report.out + report.err for step in steps), (
        shown
    )


def test_a_known_length_gets_a_bar_and_a_report_gets_colour(shop):
    write("replies.jsonl", '{"tag": "a"}\n' * 2)
    assert "···· 0%" in on_a_terminal("check", "replies.jsonl", "--schema", "Pet")
    assert "\x1b[32mapplied" in on_a_terminal("regen")
    assert "\x1b" not in on_a_terminal("regen", NO_COLOR="1") + spawn(*SPECFIX, "regen").out
