"""Other builds of Python than the one that runs the tests, and the forked worker."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import REPO, pets, run, snapshot, spawn, tool, write

READ_EVERYTHING = """
import json, pathlib, pickle, sys, k8s
paths = sorted(pathlib.Path(sys.argv[1]).glob("*.json"))
assert len(paths) == 100
for path in paths:
    data = json.loads(path.read_bytes())
    model = k8s.from_wire(data)
    assert pickle.loads(pickle.dumps(model)).to_wire() == json.loads(model.to_json()) == data
assert k8s.V1Pod(metadata={"name": "a"}).to_wire() == {"metadata": {"name": "a"}}
"""


def kubernetes_job(corpus, *options):
    spec = corpus / "kubernetes/swagger-1.36.json"
    return "regen", "--spec", spec, "--overlay", "builtin:kubernetes", *options


@pytest.mark.slow
def test_the_main_job_gives_the_same_package_on_conda_forges_newest_python(corpus):
    python = tool("python-newest/bin/python")
    job = kubernetes_job(corpus, "--out")
    spawn(python, "-m", "specfix", *job, "k8s", env={"PYTHONPATH": REPO}).expect(0)
    run(*job, "expected").expect(0)
    assert snapshot("k8s") == snapshot("expected")


@pytest.mark.slow
def test_packages_work_on_the_oldest_and_the_newest_python(corpus, style):
    run(*kubernetes_job(corpus, "--out", "k8s", "--style", style)).expect(0)
    for name in ("python-3.10", "python-newest"):
        samples = corpus / "kubernetes/roundtrip-1.36"
        spawn(tool(f"{name}/bin/python"), "-W", "error", "-c", READ_EVERYTHING, samples).expect(0)


@pytest.mark.parametrize(
    "handicap",
    [
        "vars(os).pop('memfd_create', None)",
        "vars(os).pop('fork', None)",
        "sys.modules['ctypes'] = None",
        "tempfile.tempdir = 'absent'",
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN); sys.modules['ctypes'] = None",
    ],
)
@pytest.mark.slow
def test_what_only_adds_speed_may_be_missing(handicap):
    program = f"import os, signal, sys, tempfile; {handicap}; from specfix.cli import main; main()"
    job = ("regen", "--spec", "spec.json", "--out", "api")
    for name in ("First", "Second"):
        write("spec.json", pets(**{name: {"properties": {"a": {"$ref": "#/nowhere"}}}}))
        spawn(sys.executable, "-c", program, *job).expect(0, "Upstream is invalid")
    assert Path("api/second.py").exists() and not Path("api/first.py").exists()


BUSY_WORKER = """
import os, re, time
from specfix.pipeline.worker import Worker
def spin():
    print(os.getpid(), flush=True)
    re.match("(a+)+$", "a" * 60 + "!")
with Worker() as worker:
    worker.submit(spin)
    time.sleep(600)
"""


@pytest.mark.parametrize("way", [signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)])
def test_a_busy_worker_does_not_outlive_a_killed_run(way):
    if sys.platform != "linux":
        pytest.skip("Only Linux has a worker.")
    with subprocess.Popen([sys.executable, "-c", BUSY_WORKER], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        assert worker != parent.pid
        parent.send_signal(way)
        # The pipe ends only when no process holds it.
        parent.communicate(timeout=30)
