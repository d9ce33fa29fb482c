"""probe, and the first bug itself, on real API servers."""

import json
from pathlib import Path

import pytest
from support import REPO, RULE, read, run, write
from webserver import WebServer

pytestmark = pytest.mark.server

MANIFESTS = REPO / "tests/manifests"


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
    kinds = {each["kind"] for path in MANIFESTS.iterdir() for each in as_list(read(path))}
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
