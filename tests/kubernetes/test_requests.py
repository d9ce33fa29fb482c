"""What the official clients send through a generated package, without a cluster.

A client can be imported only once in a process, so the cases are in `in_client/`, and each client
runs them in a pytest of its own. A server on loopback records their requests.
"""

import json
from pathlib import Path

import pytest

from tests.support import INTEGER, REPO, TEXT, array, client_folder, record, run, write
from tests.support.clusters import OPEN, crd
from tests.support.official_clients import python_with

CASES = Path(__file__).parent / "in_client"
GADGET = crd(
    "Gadget",
    record(
        maxSize=INTEGER,
        note=TEXT | {"nullable": True},
        values=OPEN,
        extraValues=OPEN,
        settings=record(logLevel=TEXT, retryCount=INTEGER) | OPEN,
        parts=array(record(name=TEXT, values=OPEN)),
        owner=record(name=TEXT),
        limit=record("value", value=INTEGER | {"nullable": True}),
    ),
)
LAMP = crd("Lamp", record("bulbCount", bulbCount=INTEGER), scope="Cluster")
KINDS = [
    "Binding",
    "ConfigMap",
    "DeleteOptions",
    "Deployment",
    "Eviction",
    "Gadget",
    "Lamp",
    "Lease",
    "Namespace",
    "Pod",
    "Scale",
    "Secret",
    "Status",
]


def generate(major):
    """Writes the packages `k8s` and `second` for a client, and `plain` for none."""
    spec = json.loads((REPO / "upstream/kubernetes-1.25.3.json").read_bytes())
    # For the other kinds, `resource` has to ask the server for the path.
    for path in list(spec["paths"]):
        if not path.endswith(("/configmaps", "/deployments", "/namespaces", "/pods", "/bindings")):
            del spec["paths"][path]
    write("spec.json", json.dumps(spec))
    write("crds.json", {"kind": "List", "items": [GADGET, LAMP]})
    include = [f"V1{kind}" for kind in KINDS] + ["*.v1.TokenRequest", "*.v1.JSONSchemaProps"]
    write(
        "specfix.toml",
        f"""
        [packages.k8s]
        source = ["spec.json", "crds.json"]
        client = "kubernetes-{major}"
        include = {json.dumps(include)}

        [packages.second]
        source = "crds.json"
        client = "kubernetes-{major}"

        [packages.plain]
        source = "crds.json"
        """,
    )
    run("regen").expect(0)


@pytest.mark.parametrize("version", ["36.0.3", "37.0.2"])
def test_each_case_holds_in_the_client(version):
    folders = [client_folder(version), "generated", CASES, REPO / "tests/support"]
    generate(version[:2])
    options = ["--noconftest", "-p", "recording", "-p", "no:cacheprovider", "-q", "--tb=short"]
    files = [CASES / name for name in ("calls.py", "classes.py", "watches.py", "writes.py")]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    python_with(folders, "-m", "pytest", *options, *files, env=environment).expect(0, " passed")
    python_with(folders, CASES / "before_install.py").expect(0, "all done")
