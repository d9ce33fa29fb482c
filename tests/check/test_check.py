"""check: payloads against the spec, suggested overlays, and sent against returned."""

import json
import random
from pathlib import Path

import pytest

from tests.support import (
    INTEGER,
    TEXT,
    array,
    make_optional,
    openapi,
    overlay,
    project,
    read,
    record,
    ref,
    run,
    seeds,
    write,
)
from tests.support.strategies import (
    TAG_SCHEMAS,
    UNION_WAYS,
    random_instance,
    random_member,
    random_schemas,
    random_union,
)


def served(kind, schema):
    schema["properties"] |= {"apiVersion": TEXT, "kind": TEXT}
    return schema | {
        "x-kubernetes-group-version-kind": [{"group": "", "version": "v1", "kind": kind}]
    }


POLICY = {"type": "string", "enum": ["Always", "IfNotPresent", "Never"]}
SCHEMAS = {
    "Pod": served("Pod", record(containers=array(ref("Container")))),
    "Container": record("name", name=TEXT, imagePullPolicy=POLICY, port=INTEGER, args=array(TEXT)),
    "Secret": served(
        "Secret", record(data={"type": "object", "additionalProperties": TEXT}, type=POLICY)
    ),
}


def pod(**container):
    return {"apiVersion": "v1", "kind": "Pod", "containers": [container]}


def check(payload, *options, version="2.0"):
    write("spec.json", openapi(SCHEMAS, version))
    return run("check", write("payload", payload), "--spec", "spec.json", "--format=json", *options)


@pytest.mark.parametrize(
    ("container", "finding", "key", "words"),
    [
        ({}, "required-missing", "name", "missing"),
        ({"name": None}, "required-missing", "name", "null"),
        ({"name": "a", "port": "80"}, "wrong-type", "port", "Expected integer, got string"),
        (
            {"name": "a", "imagePullPolicy": "NotIfPresent"},
            "not-in-enum",
            "imagePullPolicy",
            "mean 'IfNotPresent'",
        ),
        (
            {"name": "a", "image_pull_policy": "Always"},
            "unknown-property",
            "image_pull_policy",
            "mean 'imagePullPolicy'",
        ),
    ],
)
def test_a_finding(container, finding, key, words):
    rows = (
        check(pod(**container))
        .expect(1, words)
        .rows("findings", "id", "file", "path", "schema", "property")
    )
    assert rows == [(finding, "payload", f"containers[0].{key}", "Container", key)]


def test_every_wrapping_is_read_and_equal_findings_are_counted():
    bad, good = json.dumps(pod()), json.dumps(pod(name="a", port=None))
    bookmark = json.dumps({"type": "BOOKMARK", "object": pod()})
    write("in/lines.jsonl", f"{good}\n{bad}\n")
    write("in/stream.yaml", f"---\n{bad}\n---\n# nothing\n---\n{good}\n")
    write("in/deeper/list.json", {"apiVersion": "v1", "kind": "List", "items": [pod(), pod()]})
    write("in/watch.json", f'{{"type": "ADDED", "object": {bad}}}\n{bookmark}\n')
    project(write("spec.json", openapi(SCHEMAS, "2.0")))
    assert run("check", "in", "-", "--format=json", stdin=bad).expect(1).rows(
        "findings", "count"
    ) == [6]
    run("check", "in/lines.jsonl").expect(1, "in/lines.jsonl:2", "2 payloads: 1 failing")
    write("overlays/fix.json", overlay(make_optional("Container", "name")))
    run("check", "in").expect(0, "7 payloads: all fit")


def test_a_payload_of_no_known_schema_never_passes():
    check({"name": "a"}).expect(2, "--schema")
    check({"name": "a"}, "--schema", "Container").expect(0)
    check({"name": "a"}, "--schema", "Contaner").expect(2, "'Container'")
    check({"apiVersion": "v1", "kind": "Pood"}).expect(1, "unknown-kind", "'v1 Pod'")
    check({"kind": "List", "items": []}).expect(2, "nothing was checked")


def test_values_from_secrets_are_never_shown():
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "data": {"a": ["s3cret"]},
        "type": "s3cret",
        "x": "s3cret",
    }
    said = [check(secret, "--suggest", "fix.yaml").expect(1), Path("fix.yaml").read_text()]
    write("got.json", {**secret, "data": {}, "type": "s3cret2"})
    said.append(run("check", "payload", "--returned", "got.json").expect(1))
    assert "s3cret" not in str(said)


@pytest.mark.parametrize("version", ["2.0", "3.0.3", "3.1.0"])
def test_a_suggestion_makes_the_payloads_pass_and_keeps_the_spec_valid(version):
    payloads = [
        pod(port="http", imagePullPolicy="Sometimes", resources={"cpu": 1}, args=["a", None, 1]),
        pod(name=["a"], port=80, imagePullPolicy="Always"),
    ]
    check(payloads, "--suggest", "fix.yaml", version=version).expect(1)
    assert all(action["description"] for action in read("fix.yaml")["actions"])
    check(payloads, "--overlay", "fix.yaml", version=version).expect(0)
    run("regen", "--spec", "spec.json", "--overlay", "fix.yaml", "--out", "api", "--strict").expect(
        0
    )


def test_a_likely_typo_is_never_adopted():
    payloads = [
        pod(name="a", imagePullPolicy="NotIfPresent"),
        pod(nmae="a", image_pull_policy="Always"),
    ]
    check(payloads, "--suggest", "fix.yaml").expect(1)
    assert not Path("fix.yaml").exists()


@pytest.mark.parametrize("seed", seeds(8))
def test_check_and_the_models_agree_on_what_is_readable(build, seed):
    chance = random.Random(seed)
    schemas = random_schemas(chance)
    spec = write("spec.json", openapi(schemas, "3.1.0")).resolve()
    api, verdicts = build(spec), set()
    for _ in range(40):
        name = chance.choice(sorted(schemas))
        data = holder = random_instance(chance, schemas[name], schemas)
        while inner := [
            v for v in holder.values() if isinstance(v, dict) and chance.random() < 0.7
        ]:
            holder = inner[0]
        holder[chance.choice([*holder, "name"])] = chance.choice(
            [None, 1, 1.5, "x", True, [None], [1], {}]
        )
        verdict = is_readable(data, spec, name)
        try:
            api.model_for(name).from_wire(data)
        except api.ModelError:
            assert not verdict, data
        else:
            assert verdict, data
        verdicts.add(verdict)
    assert verdicts == {True, False}


@pytest.mark.parametrize("way", UNION_WAYS)
@pytest.mark.parametrize("tag", TAG_SCHEMAS)
@pytest.mark.slow
def test_check_and_the_models_agree_on_tags_and_discriminators(build, way, tag):
    chance = random.Random(way + tag)
    spec = write("spec.json", openapi(random_union(chance, way, tag), "3.1.0")).resolve()
    api = build(spec, "--style", chance.choice(["plain", "pydantic"]))
    accepted, refused = [], []
    for data in ({"it": random_member(chance)} for _ in range(150)):
        try:
            api.Holder.from_wire(data)
            accepted.append(data)
        except api.ModelError:
            refused.append(data)
    assert accepted and refused
    assert is_readable("\n".join(map(json.dumps, accepted)), spec, "Holder")
    assert [data for data in refused[:20] if is_readable(data, spec, "Holder")] == []


def is_readable(payload, spec, schema):
    options = "--spec", spec, "--schema", schema, "--format=json"
    done = run("check", write("payload", payload), *options)
    assert done.status in (0, 1), done.err
    return not {"required-missing", "wrong-type"} & set(done.rows("findings", "id"))


@pytest.mark.slow
def test_each_failing_real_reply_gets_an_overlay_that_mends_only_its_faults(corpus):
    failing = 0
    for path in sorted((corpus / "kubernetes/replies").iterdir()):
        case = read(path)
        spec = corpus / f"kubernetes/served-{case['server'].lstrip('v')}.json"
        options = (
            write("reply.json", case["reply"]),
            "--spec",
            spec,
            "--schema",
            case["definition"],
        )
        done = run("check", *options, "--suggest", f"{path.stem}.yaml", "--format=json")
        if done.status:
            failing += 1
            run("check", *options, "--overlay", f"{path.stem}.yaml").expect(0)
            project(spec.as_posix())
            Path(f"{path.stem}.yaml").replace("overlays/fix.yaml")
            changed = run("diff", "--format=json").expect(0).rows("changes", "schema", "property")
            assert set(changed) == set(done.rows("findings", "schema", "property")), path.name
    assert failing == 9


def returned(sent, got, *options):
    return run(
        "check",
        write("sent.json", sent),
        "--returned",
        write("got.json", got),
        "--format=json",
        *options,
    )


def test_returned_explains_an_ignored_key():
    done = returned(
        pod(name="a", image_pull_policy="Always"), pod(name="a", imagePullPolicy="IfNotPresent")
    )
    done.expect(1, "Always", "Did you mean 'imagePullPolicy'? That came back as", "IfNotPresent")
    assert done.rows("findings", "id", "path") == [
        ("value-dropped", "containers[0].image_pull_policy")
    ]
    write("spec.json", openapi(SCHEMAS))
    returned(pod(name="a", Port=1), pod(name="a"), "--spec", "spec.json").expect(
        1, "Did you mean 'port'?"
    )


def test_returned_ignores_what_the_server_added():
    sent = {
        "containers": [{"name": "a", "port": 1}, {"name": "b"}],
        "args": ["x"],
        "labels": {},
        "old": None,
    }
    got = {
        "containers": [{"name": "sidecar"}, {"name": "a", "port": 1, "x": 1}, {"name": "b"}],
        "args": ["w", "x"],
    }
    returned(sent, got).expect(0)
    returned({"args": ["a", "b"]}, {"args": ["b", "a"]}).expect(1, "another order")
    got["containers"][1]["port"] = 2
    del got["containers"][2]
    rows = returned(sent, got).expect(1).rows("findings", "id", "path")
    assert rows == [("value-changed", "containers[0].port"), ("value-dropped", "containers[1]")]
    returned(
        {"kind": "Secret", "stringData": {"a": "x"}}, {"kind": "Secret", "data": {"a": "eA=="}}
    ).expect(0)


@pytest.mark.parametrize(
    ("evidence", "status", "words"),
    [
        (pod(), 0, "fails upstream and passes corrected"),
        ({"port": 1}, 0, "fails upstream and passes corrected"),
        (pod(name="a"), 1, "proves nothing"),
        (pod(port="x"), 1, "still fails at containers[0].port"),
        (None, 2, "no such file"),
    ],
)
def test_evidence_must_fail_upstream_and_pass_corrected(evidence, status, words):
    project(write("spec.json", openapi(SCHEMAS, "2.0")))
    action = make_optional("Container", "name", **{"x-specfix": {"evidence": "evidence/pod.json"}})
    write("overlays/fix.json", overlay(action))
    if evidence:
        write("overlays/evidence/pod.json", evidence)
    run("regen", "--format=json").expect(status, words)
    assert Path("generated").exists() == (status == 0)
