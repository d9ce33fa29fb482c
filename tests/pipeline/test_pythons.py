"""Other versions of Python than the one that runs the tests."""

import pytest

from tests.support import REPO, run, snapshot, spawn, tool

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
