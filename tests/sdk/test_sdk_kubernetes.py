"""Kubernetes' clients, corrected in place, against a real API server."""

import json
import shutil
import sys
import uuid

import pytest

from tests.support import SPECFIX, run, tool, write
from tests.support.official_clients import BUILTIN, clients
from tests.support.sdks import PROGRAMS, sdks

pytestmark = [pytest.mark.slow, pytest.mark.server]

SYNC = """
from kubernetes import client, config

def events():
    config.load_kube_config()
    return [each.event_time for each in client.EventsV1Api().list_namespaced_event("{space}").items]
"""
ASYNC = """
import asyncio
from {package} import client, config

async def listed():
    await config.load_kube_config()
    async with client.ApiClient() as api:
        return await client.EventsV1Api(api).list_namespaced_event("{space}")

def events():
    return [each.event_time for each in asyncio.run(listed()).items]
"""
MAIN = """
def show():
    print("events:", events(), flush=True)

if __name__ == "__main__":
    show()
    import multiprocessing
    child = multiprocessing.get_context("spawn").Process(target=show)
    child.start()
    child.join()
"""
OPERATOR = """
import os, traceback, kopf

@kopf.on.startup()
def start(**_):
    try:
        print("events:", events(), flush=True)
    except ValueError:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
"""


@pytest.fixture
def server(cluster, monkeypatch):
    server = cluster("1.34.3")
    config = {
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [
            {
                "name": "test",
                "cluster": {"server": server.url, "certificate-authority": str(server.ca)},
            }
        ],
        "users": [{"name": "test", "user": {"token": server.token}}],
    }
    monkeypatch.setenv("KUBECONFIG", str(write("kubeconfig", config).resolve()))
    for name, value in {"SERVER": server.url, "TOKEN": server.token, "CA": server.ca}.items():
        monkeypatch.setenv(name, str(value))
    return server


@pytest.fixture
def space(server):
    """A namespace with an event that was written through the core API, and so has no eventTime."""
    name = uuid.uuid4().hex
    event = {"metadata": {"name": "old"}, "involvedObject": {"namespace": name}}
    server.request(
        "POST", "/api/v1/namespaces", json={"metadata": {"name": name}}
    ).raise_for_status()
    server.request("POST", f"/api/v1/namespaces/{name}/events", json=event).raise_for_status()
    return name


def assert_crashes(done):
    assert done.status == 1 and "eventtime" in done.err.replace("_", "").lower(), done.err


@sdks("36", "37", "aio-36", "aio-37", "asyncio")
def test_listing_events_crashes_on_stock_and_works_under_run(sdk, space):
    package = sdk.module.removesuffix(".client")
    write(
        "app.py",
        (SYNC if package == "kubernetes" else ASYNC).format(package=package, space=space) + MAIN,
    )
    assert_crashes(sdk.stock("app.py"))
    run("regen").expect(0)
    assert sdk.corrected("app.py").expect(0).out == "events: [None]\n" * 2


@sdks("36", "37")
def test_in_a_kopf_operator(sdk, space):
    sdk.use(sdk.folder, tool("neighbours"))
    write("handlers.py", SYNC.format(space=space) + OPERATOR)
    kopf = "-m", "kopf", "run", "--standalone", "--namespace", space, "handlers.py"
    assert_crashes(sdk.stock(*kopf, timeout=120))
    run("regen").expect(0)
    sdk.corrected(*kopf, timeout=120).expect(0, "events: [None]")


@clients(36, 37)
def test_run_also_installs_a_drop_in_package_before_kopf_imports_the_client(client, space):
    # Other tests leave a package called k8s on the client's path.
    run("init", client.spec, *client.family, "--name=own").expect(0)
    run("regen").expect(0)
    first = "import own, kubernetes; assert kubernetes.client.V1Pod is own.V1Pod\n"
    write("handlers.py", first + SYNC.format(space=space) + OPERATOR)
    write("app.py", "from own import V1Pod\nV1Pod()\n" + first)
    kopf = "-m", "kopf", "run", "--standalone", "--namespace", space, "handlers.py"
    for program in (kopf, ["app.py"]):
        command = *SPECFIX[1:], "run", "--", sys.executable, *program
        client.python(*command, first=[tool("neighbours")]).expect(0)


@sdks("36", "37")
def test_everyday_idioms_differ_from_stock_only_where_an_overlay_says_so(sdk, server):
    sdk.use(sdk.folder, tool("neighbours"))
    run("regen").expect(0)
    stock, ours = (
        json.loads(python(PROGRAMS / "idioms").expect(0).out)
        for python in (sdk.stock, sdk.corrected)
    )
    assert len(stock) > 70 and ours == stock


@sdks("37")
def test_client_37_passes_its_own_tests(sdk, corpus):
    run("regen").expect(0)
    shutil.copy(corpus / "kubernetes/client-37-tests/test_generated_api.py", ".")
    write("test_in_use.py", "from kubernetes import client\ndef test(): client.EventsV1Event()")
    sdk.corrected(
        "-m", "pytest", "-p", "no:cacheprovider", "test_in_use.py", "test_generated_api.py"
    ).expect(0, "23 passed")


@sdks("36", "37", "asyncio")
def test_every_built_in_action_finds_its_class(sdk, corpus):
    def outcomes(*options):
        return run("regen", *options, "--format=json").expect(0).rows("actions", "outcome")

    on_the_spec = outcomes("--spec", corpus / "kubernetes/swagger-1.36.json", *BUILTIN, "--out=o")
    differing = [pair for pair in zip(on_the_spec, outcomes(), strict=True) if pair[0] != pair[1]]
    # Clients that were made from 1.37 need fewer corrections, and lack one beta API.
    assert differing == [] if sdk.name == "36" else len(differing) < 5
