"""The forked worker, which must never change a result or outlive its run."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from specfix.pipeline.worker import Worker, forking_allowed
from tests.support import TEXT, make_optional, openapi, overlay, pets, record, spawn, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a worker.")

CALLS = """
import os
from specfix.pipeline.worker import Worker, forking_allowed

parent = os.getpid()

def double(value, fails_in_child=False):
    if fails_in_child and os.getpid() != parent:
        raise ValueError
    return value * 2, "parent" if os.getpid() == parent else "child"

with forking_allowed(), Worker(double) as worker:
    worker.begin("a longer argument")
    print(worker.result()[1])
    worker.begin(1)
    worker.begin(2)
    print(*worker.result())
    worker.begin(3, fails_in_child=True)
    print(*worker.result())
    worker.begin(4)
    print(*worker.result())

with forking_allowed(), Worker(double) as worker:
    worker.begin(5)
try:
    os.wait()
except ChildProcessError:
    print("no child is left")
"""


def test_a_child_answers_the_last_call_and_the_parent_takes_over_if_it_fails():
    lines = spawn(sys.executable, "-c", CALLS).expect(0).out.splitlines()
    assert lines == ["child", "4 child", "6 parent", "8 parent", "no child is left"]


def process_that_works(**options):
    with Worker(os.getpid, **options) as worker:
        worker.begin()
        return worker.result()


def test_there_is_no_child_unless_it_is_allowed_worthwhile_and_safe():
    assert process_that_works() == os.getpid()
    with forking_allowed():
        assert process_that_works(is_worthwhile=False) == os.getpid()

        released = threading.Event()
        thread = threading.Thread(target=released.wait)
        thread.start()
        try:
            assert process_that_works() == os.getpid()
        finally:
            released.set()
            thread.join()
    assert process_that_works() == os.getpid()


def test_a_package_that_fails_early_does_not_pass_its_validation_on_to_the_next():
    write("valid.json", pets())
    write("invalid.json", pets(Toy={"properties": {"a": {"$ref": "#/nowhere"}}}))
    write("broken.json", overlay(make_optional("Absent", "a")))
    config = """
        [packages.first]
        source = "invalid.json"
        overlays = ["broken.json"]
        include = ["Absent"]
        [packages.second]
        source = "valid.json"
    """
    write("specfix.toml", config)
    done = spawn(sys.executable, "-m", "specfix", "regen", "--format=json").expect(1)
    assert done.rows("problems", "package", "id") == [("first", "action-broken")]


@pytest.mark.parametrize(
    "handicap",
    [
        "vars(os).pop('fork', None)",
        "sys.modules['ctypes'] = None",
        "tempfile.tempdir = 'absent'",
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN); sys.modules['ctypes'] = None",
    ],
)
@pytest.mark.slow
def test_what_only_adds_speed_may_be_missing(handicap):
    program = f"import os, signal, sys, tempfile; {handicap}; from specfix.cli import main; main()"
    write("spec.json", pets(Toy={"properties": {"a": {"$ref": "#/nowhere"}}}))
    done = spawn(sys.executable, "-c", program, "regen", "--spec", "spec.json", "--out", "api")
    done.expect(0, "Upstream is invalid")
    assert Path("api/toy.py").exists()


BUSY_WORKER = """
import os, re, time
from specfix.pipeline.worker import Worker, forking_allowed
def spin():
    print(os.getpid(), flush=True)
    re.match("(a+)+$", "a" * 60 + "!")
with forking_allowed(), Worker(spin) as worker:
    worker.begin()
    time.sleep(600)
"""


@pytest.mark.parametrize("way", ["SIGTERM", "SIGKILL"])
def test_a_busy_worker_does_not_outlive_a_killed_run(way):
    with subprocess.Popen([sys.executable, "-c", BUSY_WORKER], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        assert worker != parent.pid
        parent.send_signal(getattr(signal, way))
        # The pipe ends only when no process holds it.
        parent.communicate(timeout=30)


COUNT_FORKS = """
import os, sys
from specfix.cli import main
os.register_at_fork(after_in_parent=lambda: print("forked", file=sys.stderr))
main()
"""


def test_the_command_line_leaves_validating_and_large_jobs_to_children():
    def forks(*arguments):
        done = spawn(sys.executable, "-c", COUNT_FORKS, *arguments).expect(0)
        return done.err.count("forked")

    schemas = {f"Thing{number}": record(a=TEXT) for number in range(500)}
    operation = {"get": {"responses": {"204": {"description": "Done."}}}}
    paths = {f"/things{number}": operation for number in range(200)}
    write("large.json", openapi(schemas, paths=paths))
    assert forks("regen", "--spec=large.json", "--out=api") == 2
    assert forks("diff", "large.json", "large.json") == 1
    assert forks("diff", write("small.json", pets()), "small.json") == 0
