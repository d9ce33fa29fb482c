"""`cluster:` as a source, with kubeconfigs of each kind, against real servers."""

import json
import os
import select
import socket
import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import apiserver
import pytest
import trustme

from tests.support import (
    INTEGER,
    REPO,
    TEXT,
    commit_all,
    project,
    read,
    record,
    run,
    snapshot,
    tool,
    write,
)
from tests.support.clusters import crd, embedded, install_crd

pytestmark = pytest.mark.server

AUTHORITY = trustme.CA()
JOB = REPO / "tests/kubernetes/manifests/job.yaml"
ONLY_LEASES = 'include = ["V1Lease"]\n'


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    """One that takes client certificates, and has no other test's CRDs."""
    cluster("1.34.3")
    path = write(tmp_path_factory.mktemp("authority") / "ca.pem", AUTHORITY.cert_pem.bytes())
    with apiserver.running("1.34.3", f"--client-ca-file={path}") as running:
        yield running


def certificate_user(**options):
    issued = AUTHORITY.issue_cert("ann.test", common_name="ann", **options)
    return {
        "client-certificate-data": embedded(issued.cert_chain_pems[0].bytes()),
        "client-key-data": embedded(issued.private_key_pem.bytes()),
    }


def plugin_user(code):
    plugin = {"command": sys.executable, "args": ["-S", "-c", code], "interactiveMode": "Never"}
    return {"exec": {"apiVersion": "client.authentication.k8s.io/v1", **plugin}}


def giving(token):
    answer = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential"}
    return plugin_user(f"print({json.dumps(answer | {'status': {'token': token}})!r})")


@pytest.mark.parametrize("kind", ["exec plugin", "embedded certificate"])
def test_a_kubeconfigs_credentials_work_and_reach_no_file(server, use_kubeconfig, kind):
    user = giving(server.token) if kind == "exec plugin" else certificate_user()
    use_kubeconfig(server, user)
    project("cluster:", ONLY_LEASES)
    done = run("regen", "--verbose").expect(0)
    files = snapshot()
    assert "generated/api/v1_lease.py" in files and read("upstream/api.json")["openapi"]
    del files["kubeconfig"]
    written = (done.out + done.err).encode() + b"".join(files.values())
    for secret in (server.token, server.url, user.get("client-key-data", server.token)):
        assert secret.encode() not in written


LONG_AGO = {
    "not_before": datetime(2020, 1, 1, tzinfo=UTC),
    "not_after": datetime(2021, 1, 1, tzinfo=UTC),
}
FAILING_PLUGIN = plugin_user("import sys; sys.exit('hunter2 has run out')")
ABSENT_PLUGIN = {"exec": FAILING_PLUGIN["exec"] | {"command": "no-such-plugin"}}


@pytest.mark.parametrize(
    ("user", "words"),
    [
        (certificate_user(**LONG_AGO), ("expired or missing", "Log in again")),
        ({"token": "hunter2"}, ("expired or missing", "Log in again")),
        (giving("hunter2"), ("expired or missing", "Log in again")),
        ({}, ("expired or missing", "Log in again")),
        (FAILING_PLUGIN, ("exec plugin", "log in with it")),
        (ABSENT_PLUGIN, ("no-such-plugin", "Install it")),
        ({"client-certificate": "gone.pem", "client-key": "gone.key"}, ("gone.pem", "KUBECONFIG")),
    ],
)
def test_expired_or_missing_credentials_say_what_to_do(server, use_kubeconfig, user, words):
    use_kubeconfig(server, user)
    project("cluster:")
    assert "hunter2" not in run("fetch").expect(2, *words).err
    assert not Path("specfix.lock").exists()


def test_what_else_can_be_missing_says_what_to_do(server, use_kubeconfig, monkeypatch):
    def refusal(source, *words):
        run("regen", "--spec", source, "--out", "api").expect(2, *words)

    refusal("cluster:", "no kubeconfig", "Set KUBECONFIG")
    use_kubeconfig(server)
    refusal("cluster:other", "other", "get-contexts")
    refusal("cluster:nobody@test", "cluster:nobody@test", "Log in again")
    use_kubeconfig(server, **{"certificate-authority-data": embedded(AUTHORITY.cert_pem.bytes())})
    refusal("cluster:", "not trusted")
    use_kubeconfig(replace(server, url=f"https://127.0.0.1:{apiserver.free_ports(1)[0]}"))
    refusal("cluster:", "cannot reach the cluster")
    write("kubeconfig", "users: [")
    refusal("cluster:", "cannot use the kubeconfig")
    monkeypatch.setenv("PATH", os.devnull)
    refusal("cluster:", "Install kubectl")


def test_drift_reports_a_crd_that_was_upgraded_on_the_server(server, use_kubeconfig):
    use_kubeconfig(server)
    before = crd(
        "Kettle", record(litres=INTEGER | {"anyOf": None}, colour=TEXT), group="drift.example.org"
    )
    after = crd("Kettle", record("volts", litres=INTEGER, volts=INTEGER), group="drift.example.org")
    install_crd(server, before)
    swagger = (REPO / "upstream/kubernetes-1.34.3.json").as_posix()
    sources = {"served": "cluster:", "file": "crd.json", "both": [swagger, "crd.json"]}
    write("crd.json", before)
    tables = (
        f"[packages.{name}]\nsource = {json.dumps(source)}\n" for name, source in sources.items()
    )
    write("specfix.toml", "".join(tables))
    run("fetch", "served").expect(0)
    for name in sources:
        run("drift", name, "--against", "cluster:").expect(0)

    install_crd(server, after, published_text="volts")
    for name in sources:
        done = run("drift", name, "--against", "cluster:test", "--format=json").expect(1)
        assert sorted(done.rows("changes", "property", "level")) == [
            ("spec.colour", "breaking"),
            ("spec.volts", "breaking"),
        ]


def test_openapi_3_keeps_what_swagger_drops_and_its_index_is_a_source_too(
    server, use_kubeconfig, build, monkeypatch
):
    use_kubeconfig(server)
    lid = record(hinge=TEXT) | {"nullable": True}
    install_crd(server, crd("Pot", record(lid=lid), group="index.example.org"))
    api = build("cluster:", "--include", "V1Pot")
    assert api.V1PotSpec(lid={"hinge": "a"}).lid.hinge == "a"
    monkeypatch.setenv("TOKEN", server.token)
    signed = ("--token-env", "TOKEN", "--ca", server.ca)
    index = build(f"{server.url}/openapi/v3", *signed, "--include", "V1Pot")
    assert snapshot(Path(index.__file__).parent) == snapshot(Path(api.__file__).parent)


def gateway(server, prefix="", failures=None):
    """Hands requests on to the server, as Rancher or `kubectl proxy` does."""

    def answer(request):
        path = request.path.removeprefix(prefix)
        if path == request.path and prefix:
            return request.reply(404)
        if status := (failures or {}).get(path.partition("?")[0]):
            return request.reply(status)
        reply = server.request("GET", path)
        return request.reply(reply.status_code, reply.content, {"Content-Type": "application/json"})

    return answer


@pytest.mark.parametrize("kubectl", ["kubectl", "kubectl-old"])
def test_a_cluster_under_a_path_with_a_group_that_is_down(
    server, use_kubeconfig, web, monkeypatch, kubectl
):
    monkeypatch.setenv("PATH", str(tool(f"{kubectl}/bin")))
    web.serve(gateway(server, "/k8s/c-1", {"/openapi/v3/apis/batch/v1": 503}), "*")
    use_kubeconfig(replace(server, url=f"{web.url}/k8s/c-1"))
    project("cluster:", ONLY_LEASES)
    run("regen").expect(0, "apis/batch/v1 was down")


def test_a_cluster_without_openapi_3_gives_its_swagger(server, use_kubeconfig, web):
    web.serve(gateway(server, failures={"/openapi/v3": 404}), "*")
    use_kubeconfig(replace(server, url=web.url))
    project("cluster:")
    run("fetch").expect(0)
    assert read("upstream/api.json")["swagger"] == "2.0"


def test_the_kubeconfigs_proxy_is_used(server, use_kubeconfig, web):
    def tunnel(request):
        with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as far:
            request.reply(200)
            other = {request.connection: far, far: request.connection}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    web.serve(tunnel, "*")
    use_kubeconfig(server, **{"proxy-url": web.url})
    project("cluster:")
    run("fetch").expect(0)
    assert {request.command for request in web.requests} == {"CONNECT"}


def test_review_never_contacts_the_cluster(server, use_kubeconfig, web):
    web.serve(gateway(server), "*")
    use_kubeconfig(replace(server, url=web.url))
    project("cluster:", ONLY_LEASES)
    run("regen").expect(0)
    commit_all()
    web.requests.clear()
    run("review", "--base", "HEAD").expect(0)
    project("cluster:test", ONLY_LEASES)
    run("review", "--base", "HEAD").expect(2)
    Path("specfix.lock").unlink()
    run("review", "--base", "HEAD").expect(2, "never contacts a cluster")
    assert not web.requests


def test_probe_finds_through_a_kubeconfig_what_it_finds_through_a_url(
    cluster, use_kubeconfig, monkeypatch
):
    server = cluster("1.25.3")
    use_kubeconfig(server)
    monkeypatch.setenv("TOKEN", server.token)
    signed = (server.url, "--token-env", "TOKEN", "--ca", server.ca)
    by_url, by_kubeconfig = (
        run("probe", JOB, "--format=json", "--server", *address)
        .expect(1)
        .rows("findings", "id", "path")
        for address in (signed, ["cluster:"])
    )
    assert by_kubeconfig == by_url and {"comes-back-null", "required"} <= {i for i, _ in by_url}
