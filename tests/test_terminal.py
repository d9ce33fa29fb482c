"""What a user sees at a terminal: examples in the help, and progress."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest
from support import SPECFIX, commit_all, make_optional, overlay, pets, project, run, write
from test_docs import COMMANDS

# These need a cluster, an SDK or a crash. The manual's first pages run them.
NEEDS_MORE = re.compile(r"cluster:|python:|--from-error|\.har")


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
            subprocess.run([*SPECFIX, *arguments], check=True)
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
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    options = {"stdout": subprocess.PIPE, "env": environment, "text": True}
    with subprocess.Popen([*SPECFIX, *line.split()], stderr=terminal, **options) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 65536):
                shown += chunk
        report = process.stdout.read()
    os.close(screen)
    assert all(step in shown.decode() and step not in report for step in steps), shown
    assert run(*line.split()).err == ""
