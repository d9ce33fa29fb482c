"""Scalars keep their digits, and a Kubernetes object means what it means to Kubernetes."""

import json
from decimal import Decimal
from pathlib import Path

import pytest
import yaml
from hypothesis import given

from specfix.document import dump
from tests.support import REPO, overlay, read, run, write
from tests.support.strategies import json_values

NUMBERS = ["1.10", "9999999999999.99999", "1e3", "1E-7", "0.000001", "1e400", "-0.0", "100.000"]
SPEC = """\
openapi: 3.0.3
info: {{title: t, version: '1'}}
paths: {{}}
components:
  schemas:
    Amount: {{type: object, properties: {{a: {{type: number, maximum: {0}, default: {0}}}}}}}
"""


def apply(content, name="out.json", update=1):
    write("fix.json", overlay({"target": "$", "update": {"x-new": update}}))
    run("apply", write("in", content), "fix.json", "-o", name).expect(0)
    return Path(name).read_text()


@pytest.mark.parametrize("number", NUMBERS)
def test_an_untouched_number_keeps_its_digits(number):
    assert f'"a": {number},' in apply(f'{{"a": {number}}}')
    assert f'"a": {number},' in apply(f"a: {number}")
    assert f"a: {number}\n" in apply(f"a: {number}", "out.yaml")
    for reader in (yaml.safe_load, lambda _: read("out.yaml")):
        assert reader(apply(f'{{"a": {number}}}', "out.yaml"))["a"] == float(number)


@pytest.mark.parametrize(
    ("number", "value"), [(".50", "0.5"), ("+1.", "1"), ("007", "7"), ("0x1F", "31"), ("09", "9")]
)
def test_a_spelling_that_only_yaml_has_stays_in_yaml_and_is_valid_in_json(number, value):
    assert f"a: {number}\n" in apply(f"a: {number}", "out.yaml")
    assert json.loads(apply(f"a: {number}"), parse_float=Decimal)["a"] == Decimal(value)


@given(json_values)
def test_json_is_laid_out_as_the_standard_library_does(value):
    assert dump(value, "json") == json.dumps(value, indent=2, ensure_ascii=False) + "\n"


@pytest.mark.parametrize("number", [*NUMBERS[:3], "0x10"])
def test_the_patched_spec_keeps_them_and_they_validate(number):
    write("spec.yaml", SPEC.format(number))
    write("specfix.toml", '[packages.api]\nsource = "spec.yaml"\npatched-spec = "out.yaml"\n')
    assert run("regen").expect(0).err == ""
    assert f"maximum: {number}\n" in Path("out.yaml").read_text()


def test_diff_goes_by_the_exact_value():
    def changes(old, new):
        files = write("old", SPEC.format(old)), write("new", SPEC.format(new))
        return run("diff", *files, "--format=json").rows("changes", "message")

    assert changes("1.10", "1.1") == changes("1e3", "1000") == []
    assert "9999999999999.99999" in changes("9999999999999.99999", "1e13")[0]


NUMBER_LIKE = "0400 0o17 0x1F 0b11 089 1_000 -0644 +5 0 00 1.50 1e3 1_0.5 12:30 0_ _1 0x . +"
SCALARS = f"{NUMBER_LIKE} yes No ON off y N true 2024-01-31 null ~ yEs".split()


@pytest.mark.server
def test_scalars_and_keys_are_read_as_the_api_server_reads_them(cluster):
    lines = ["apiVersion: apps/v1", "kind: ControllerRevision", "metadata: {name: a}", "data:"]
    lines.append(f"  values: [{', '.join(f'{{v: {text} }}' for text in SCALARS)}, 'yes', '0400']")
    lines.append("  keys: {on: 1, n: 2, 0400: 3, 'yes': 4, 1.50: 5, 1e3: 6}")
    text = "\n".join(lines)
    reply = cluster("1.34.3").request(
        "POST",
        "/apis/apps/v1/namespaces/default/controllerrevisions?dryRun=All",
        data=text,
        headers={"Content-Type": "application/yaml"},
    )
    assert json.loads(apply(text))["data"] == reply.json()["data"]
    assert yaml.safe_load(apply(text, "out.yaml"))["data"] == reply.json()["data"]


POD = """\
apiVersion: v1
kind: Pod
spec:
  hostNetwork: yes
  containers: [{name: c, env: [{name: A, value: on}]}]
  volumes: [{name: v, secret: {defaultMode: 0400}}]
"""


def test_check_reads_a_manifest_as_kubectl_does():
    options = ("--spec", REPO / "upstream/kubernetes-1.34.3.json", "--format=json")
    done = run("check", write("pod.yaml", POD), *options).expect(1)
    assert done.rows("findings", "path", "line") == [("spec.containers[0].env[0].value", 5)]


def test_only_the_kubernetes_objects_of_a_stream_are_read_so():
    write("fix.json", overlay({"target": "$[0]", "update": {"status": {}}}))
    write("in.yaml", f"{POD}---\nmode: 0400\non: yes\n")
    run("apply", "in.yaml", "fix.json", "-o", "out.json").expect(0)
    pod, other = read("out.json")["items"]
    assert pod["spec"]["volumes"][0]["secret"]["defaultMode"] == 0o400
    assert other == {"mode": 400, "on": "yes"}


def test_an_overlays_number_that_kubernetes_would_read_as_another_is_refused():
    head = "overlay: 1.1.0\ninfo: {title: t, version: '1'}\nactions:\n"
    action = "- {{target: $..secret, update: {{defaultMode: {}}}}}\n"
    write("pod.yaml", POD)
    run("apply", "pod.yaml", write("fix.yaml", head + action.format("0644"))).expect(
        2, "fix.yaml:4", "644 in an overlay, but 420"
    )
    done = run("apply", "pod.yaml", write("fix.yaml", head + action.format("0o644"))).expect(0)
    assert "defaultMode: 0o644" in done.out
