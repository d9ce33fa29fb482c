"""What specfix makes of a cluster's odd answers. The real kubectl asks the test's server."""

import json
import os
from subprocess import CompletedProcess

import pytest

from specfix.kubernetes.kubectl import Kubectl
from tests.support import TEXT, openapi, project, read, record, run, tool, write
from tests.support.clusters import CRDS, crd


@pytest.fixture
def kubectl_asks_web(web, monkeypatch):
    config = {
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": web.url}}],
        "contexts": [{"name": "test", "context": {"cluster": "test"}}],
    }
    monkeypatch.setenv("KUBECONFIG", str(write("kubeconfig", config).resolve()))
    monkeypatch.setenv("PATH", f"{tool('kubectl/bin')}{os.pathsep}{os.environ['PATH']}")


def refusing(code, reason, **more):
    status = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "message": "the cause"}
    body = json.dumps({**status, "code": code, "reason": reason, **more}).encode()
    return lambda request: request.reply(code, body, {"Content-Type": "application/json"})


INVALID = {"kind": "Pod", "name": "a", "causes": [{"field": "spec", "message": "the cause"}]}


@pytest.mark.parametrize("ending", ["", "/", "//", "/\n"])
@pytest.mark.parametrize("prefix", ["", "/k8s/c-1"])
def test_a_slash_after_the_servers_address_is_not_doubled(monkeypatch, prefix, ending):
    host = "https://cluster.invalid"
    commands = []

    def kubectl(command, **_):
        commands.append(command)
        output = f"{host}{prefix}{ending}" if "config" in command else "{}"
        return CompletedProcess(command, 0, output.encode(), b"")

    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("subprocess.run", kubectl)
    cluster = Kubectl("cluster:")
    cluster.get("/openapi/v2")
    cluster.dry_run("/pods", {})
    start = ["kubectl", f"--server={host}"] if prefix else ["kubectl"]
    assert commands[1:] == [
        [*start, "get", f"--raw={prefix}/openapi/v2"],
        [*start, "create", f"--raw={prefix}/pods?dryRun=All", "--filename=-"],
    ]


@pytest.mark.usefixtures("kubectl_asks_web")
def test_kubectls_words_give_the_servers_status_back(web):
    cluster = Kubectl("cluster:")
    for code, reason in [
        (400, "BadRequest"),
        (403, "Forbidden"),
        (404, "NotFound"),
        (405, "MethodNotAllowed"),
        (409, "AlreadyExists"),
        (409, "Conflict"),
        (422, "Invalid"),
        (429, "TooManyRequests"),
        (500, "InternalError"),
        (503, "ServiceUnavailable"),
    ]:
        web.serve(refusing(code, reason, details=INVALID), "*")
        status, body = cluster.dry_run("/pods", {"a": 1})
        assert (status, body["reason"]) == (code, reason) and "the cause" in body["message"]
    assert {request.path for request in web.requests} == {"/pods?dryRun=All"}
    assert json.loads(web.requests[0].body) == {"a": 1}


@pytest.mark.usefixtures("kubectl_asks_web")
@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (refusing(403, "Forbidden"), "Ask for the right"),
        (refusing(500, "InternalError"), "Try again"),
        (refusing(401, "Unauthorized"), "Log in again"),
    ],
)
def test_a_refusal_says_what_to_do(web, answer, words):
    web.serve(answer, "/openapi/v3")
    run("regen", "--spec=cluster:", "--out=api").expect(2, words)


@pytest.mark.usefixtures("kubectl_asks_web")
@pytest.mark.parametrize("index", [None, {"paths": {}}])
def test_a_cluster_without_an_index_gives_its_swagger(web, index):
    web.serve(index, "/openapi/v3")
    web.serve(openapi({}, "2.0"), "/openapi/v2")
    project("cluster:")
    run("fetch").expect(0)
    assert read("upstream/api.json")["swagger"] == "2.0"


@pytest.mark.usefixtures("kubectl_asks_web")
def test_what_a_server_adds_to_any_crd_is_no_drift(web):
    own = crd("Pot", record(lid=TEXT | {"enum": None}))
    project(write("crd.json", own))
    run("drift", "--against=cluster:").expect(2, "none of the package's CRDs")

    served = crd("Pot", record(lid=TEXT))
    served["spec"] |= {"conversion": {"strategy": "None"}, "preserveUnknownFields": False}
    served["spec"]["names"] |= {"singular": "pot", "listKind": "PotList"}
    web.serve(served, f"{CRDS}/pots.example.org")
    assert run("drift", "--against=cluster:", "--format=json").expect(0).rows("changes") == []

    served["spec"]["names"]["singular"] = "pan"
    assert run("drift", "--against=cluster:", "--format=json").rows("changes")


def serve_index(web, documents, prefix=""):
    paths = {}
    for group, document in documents.items():
        paths[group] = {"serverRelativeURL": f"/openapi/v3/{group}?hash=1"}
        web.serve(document, f"{prefix}/openapi/v3/{group}")
    project(web.serve({"paths": paths}, f"{prefix}/openapi/v3"))


def down(request):
    request.reply(503, headers={"Retry-After": "0"})


def test_the_core_groups_schema_wins_and_a_group_that_is_down_is_named(web):
    groups = {
        "aggregated/v1": openapi({"Meta": record(old=TEXT), "Own": record()}),
        "api/v1": openapi({"Meta": record(new=TEXT)}),
        "apis/down/v1": down,
    }
    serve_index(web, groups, "/gateway")
    run("fetch").expect(0)
    pinned = read("upstream/api.json")
    assert pinned["components"]["schemas"] == {"Meta": record(new=TEXT), "Own": record()}
    assert pinned["x-specfix-unread"] == ["apis/down/v1"]


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ({"api/v1": down, "apis/a/v1": openapi({})}, "does not give the documents"),
        ({"apis/a/v1": down}, "does not give the documents"),
        ({"api/v1": openapi({}, "2.0")}, "api/v1 is not OpenAPI 3"),
    ],
)
def test_an_index_whose_documents_are_unusable_is_refused(web, groups, words):
    serve_index(web, groups)
    run("fetch").expect(2, words)


@pytest.mark.parametrize("scheme", ["", "http:"])
def test_an_index_may_list_only_paths(web, scheme):
    address = scheme + web.url.removeprefix("http:")
    project(web.serve({"paths": {"api/v1": {"serverRelativeURL": address}}}, "/openapi/v3"))
    run("fetch").expect(2, "no path on its own server")
    assert len(web.requests) == 1
