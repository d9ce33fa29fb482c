"""probe, and the first bug itself, on real API servers."""

import json
import time
from pathlib import Path

import pytest

from tests.support import REPO, RULE, TEXT, openapi, read, record, run, write
from tests.support.webserver import WebServer

pytestmark = pytest.mark.server

MANIFESTS = REPO / "tests/kubernetes/manifests"


@pytest.fixture
def signed(monkeypatch):
    def options(server):
        monkeypatch.setenv("TOKEN", server.token)
        return "--token-env", "TOKEN", "--ca", server.ca

    return options


def test_the_job_is_built_created_and_read_only_with_the_overlay(cluster, signed, build):
    server = cluster("1.25.3")
    options = (f"{server.url}/openapi/v2", *signed(server), "--include", "io.k8s.api.batch.v1.Job")
    fixed, stock = build(*options, "--overlay", "builtin:kubernetes"), build(*options)

    def job(k8s):
        codes = k8s.V1PodFailurePolicyOnExitCodesRequirement(
            container_name="main", operator="In", values=[42]
        )
        rule = k8s.V1PodFailurePolicyRule(action="FailJob", on_exit_codes=codes)
        pod = k8s.V1PodSpec(
            restart_policy="Never", containers=[k8s.V1Container(name="main", image="x")]
        )
        spec = k8s.V1JobSpec(
            template=k8s.V1PodTemplateSpec(spec=pod),
            pod_failure_policy=k8s.V1PodFailurePolicy(rules=[rule]),
        )
        return k8s.V1Job(metadata=k8s.V1ObjectMeta(name="first-bug"), spec=spec)

    reply = server.request(
        "POST", "/apis/batch/v1/namespaces/default/jobs", json=job(fixed).to_wire()
    ).json()
    created = fixed.from_wire(reply)
    assert created.spec.pod_failure_policy.rules[0].on_exit_codes.values == [42]
    assert created.to_wire() == reply
    for step in (lambda: job(stock), lambda: stock.from_wire(reply)):
        with pytest.raises(stock.ModelError, match="onPodConditions"):
            step()


def test_probe_finds_the_first_bug_and_stores_nothing(cluster, signed):
    server = cluster("1.25.3")

    def jobs():
        return server.request("GET", "/apis/batch/v1/jobs").json()["items"]

    before = jobs()
    done = run(
        "probe",
        MANIFESTS / "job.yaml",
        "--server",
        server.url,
        *signed(server),
        "--suggest",
        "fix.yaml",
        "--format=json",
    )
    verdicts = {
        (s.rpartition(".")[2], p): v
        for s, p, v in done.expect(1).rows("findings", "schema", "property", "id")
    }
    assert verdicts["PodFailurePolicyRule", "onPodConditions"] == "comes-back-null"
    assert verdicts["PodFailurePolicyOnPodConditionsPattern", "status"] == "defaulted"
    assert verdicts["Container", "name"] == "required"
    targets = [action["target"] for action in read("fix.yaml")["actions"]]
    assert f"$.definitions['{RULE}'].required[?@ == 'onPodConditions']" in targets
    assert len(targets) == sum(v in ("comes-back-null", "defaulted") for v in verdicts.values())
    assert jobs() == before


@pytest.mark.slow
def test_the_built_in_overlays_cover_all_that_probe_finds(cluster, signed):
    server = cluster("1.34.3")
    options = (
        "--server",
        server.url,
        *signed(server),
        "--rate=500",
        "--suggest=found.yaml",
        "--format=json",
    )
    rows = run("probe", MANIFESTS, *options).expect(1).rows("findings")
    assert {row["id"] for row in rows} >= {
        "comes-back-null",
        "defaulted",
        "required",
        "zero-filled",
    }
    assert [row for row in rows if row["schema"] is None] == []
    kinds = {manifest["kind"] for path in MANIFESTS.iterdir() for manifest in as_list(read(path))}
    assert len(kinds) >= 50
    spec = REPO / "upstream/kubernetes-1.34.3.json"
    done = run("apply", spec, "builtin:kubernetes", "found.yaml", "-o", "out.json", "--format=json")
    assert {
        outcome
        for file, outcome in done.rows("actions", "overlay", "outcome")
        if file == "found.yaml"
    } == {"redundant"}


def as_list(documents):
    return documents if isinstance(documents, list) else [documents]


def test_a_refusal_for_another_cause_is_inconclusive(cluster, signed, monkeypatch):
    server = cluster("1.34.3")
    job = read(MANIFESTS / "job.yaml")
    bad = json.loads(json.dumps(job).replace('"Never"', '"Sometimes"'))
    options = ("--server", server.url, *signed(server), "--format=json")
    write(
        "bad.json",
        [bad, {**job, "kind": "Jobb"}, {**job, "metadata": {"name": "x", "namespace": "../x"}}],
    )
    assert (
        run("probe", "bad.json", *options).expect(2).rows("findings", "id") == ["inconclusive"] * 3
    )

    accounts = "/api/v1/namespaces/default/serviceaccounts"
    server.request("POST", accounts, json={"metadata": {"name": "powerless"}})
    token = server.request("POST", f"{accounts}/powerless/token", json={"spec": {}}).json()
    monkeypatch.setenv("TOKEN", token["status"]["token"])
    done = run("probe", MANIFESTS / "job.yaml", *options, "--suggest", "fix.yaml").expect(2, "403")
    assert done.rows("findings", "id") == ["inconclusive"] and not Path("fix.yaml").exists()


def test_probe_follows_no_redirect_to_another_server(web):
    with WebServer() as other:
        web.serve(lambda request: request.reply(302, b"", {"Location": other.url}), "/openapi/v2")
        run("probe", MANIFESTS / "job.yaml", "--server", web.url).expect(2, "another server")
    assert other.requests == []


def create(server, path, manifest):
    reply = server.request("POST", path, json=manifest)
    assert reply.ok, reply.text


def eventually(is_so):
    assert any(is_so() or time.sleep(0.2) for _ in range(150))


def verdicts(server, options, manifest):
    done = run(
        "probe", write("m.json", manifest), "--server", server.url, *options, "--format=json"
    )
    return dict(done.rows("findings", "path", "id"))


def test_a_policys_denial_is_no_verdict_and_a_name_is_no_denial(cluster, signed):
    server = cluster("1.34.3")
    group = "/apis/admissionregistration.k8s.io/v1"
    rule = {
        "apiGroups": [""],
        "apiVersions": ["v1"],
        "operations": ["CREATE"],
        "resources": ["pods"],
    }
    header = "spec.containers[0].livenessProbe.httpGet.httpHeaders[0].value"
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "matchConditions": [{"name": "own", "expression": "object.metadata.name == 'webhook'"}],
        "validations": [{"expression": f"object.{header} != ''"}],
    }
    create(
        server, f"{group}/validatingadmissionpolicies", {"metadata": {"name": "p"}, "spec": policy}
    )
    binding = {"policyName": "p", "validationActions": ["Deny"]}
    create(
        server,
        f"{group}/validatingadmissionpolicybindings",
        {"metadata": {"name": "p"}, "spec": binding},
    )

    def pod(value, port=80):
        probe = {"httpGet": {"port": port, "httpHeaders": [{"name": "a", "value": value}]}}
        spec = {"containers": [{"name": "a", "image": "a", "livenessProbe": probe}]}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "webhook"}, "spec": spec}

    dry_run = "/api/v1/namespaces/default/pods?dryRun=All"
    eventually(lambda: server.request("POST", dry_run, json=pod("")).status_code == 422)
    found = verdicts(server, signed(server), pod("b", port=80.0))
    assert found["spec.containers[0].name"] == "required"
    assert found[header] == "inconclusive"


def test_a_custom_resource_with_a_hyphen_in_its_plural_is_probed(cluster, signed):
    server = cluster("1.34.3")
    schema = {"openAPIV3Schema": record(spec=record("size", size=TEXT))}
    spec = {
        "group": "probe.example",
        "scope": "Cluster",
        "names": {"kind": "NetThing", "plural": "net-things"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
    create(server, crds, {"metadata": {"name": "net-things.probe.example"}, "spec": spec})
    eventually(lambda: "net-things" in server.request("GET", "/openapi/v2").text)
    head = {"apiVersion": "probe.example/v1", "kind": "NetThing", "metadata": {"name": "a"}}
    assert verdicts(server, signed(server), {**head, "spec": {"size": "s"}}) == {
        "spec.size": "required"
    }


@pytest.mark.parametrize(
    "api_service", [{"kind": "APIService", "spec": {"service": {"name": "openshift"}}}, None]
)
def test_a_kind_whose_server_may_ignore_dry_run_is_sent_only_on_request(web, api_service):
    kind = {"group": "project.example", "version": "v1", "kind": "ProjectRequest"}
    base = "/apis/project.example/v1"
    post = {"parameters": [{"in": "query", "name": "dryRun", "type": "string"}], "responses": {}}
    schemas = {"Request": record("a", a=TEXT) | {"x-kubernetes-group-version-kind": [kind]}}
    web.serve(openapi(schemas, "2.0", paths={f"{base}/requests": {"post": post}}), "/openapi/v2")
    web.serve({"resources": [{"name": "requests", "kind": "ProjectRequest"}]}, base)
    web.serve(api_service, "/apis/apiregistration.k8s.io/v1/apiservices/v1.project.example")
    web.serve(lambda request: request.reply(409, b"{}"), f"{base}/requests")
    head = {"apiVersion": "project.example/v1", "kind": "ProjectRequest"}
    command = (
        "probe",
        write("m.json", {**head, "metadata": {"name": "taken"}}),
        "--server",
        web.url,
    )

    def names_sent():
        return [json.loads(r.body)["metadata"]["name"] for r in web.requests if r.command == "POST"]

    run(*command).expect(2, "--aggregated")
    assert names_sent() == []
    run(*command, "--aggregated").expect(2, "409")
    assert names_sent() == ["taken"]
