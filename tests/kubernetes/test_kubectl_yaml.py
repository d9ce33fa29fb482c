"""A Kubernetes document means what it means to kubectl, wherever it comes in or goes out."""

import json
import random
from pathlib import Path

import pytest

from tests.support import commit_all, overlay, pets, project, read, run, seeds, spawn, write
from tests.support.clusters import CRDS

CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dials.yaml.example.org}
spec:
  group: yaml.example.org
  scope: Namespaced
  names: {kind: Dial, plural: dials}
  versions:
  - name: v1
    served: yes
    storage: on
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              mode: {type: integer, default: 0644}
              lit: {type: boolean, default: yes}
              size: {type: integer, default: 1e3, maximum: 1_000_000}
              "y": {type: string}
              n: {type: string}
"""
PROPERTIES = "$.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties"
HEAD = "overlay: 1.1.0\ninfo: {title: t, version: '1'}\nactions:\n"


def indented(text):
    return "- " + text.replace("\n", "\n  ").rstrip(" ")


FORMS = {
    "alone": CRD,
    "stream": f"---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: a}}\n---\n{CRD}---\n",
    "List": f"apiVersion: v1\nkind: List\nitems:\n{indented(CRD)}",
    "sequence": f"- {{note: first}}\n{indented(CRD)}",
    "quoted keys": CRD.replace("\nkind:", '\n"kind":'),
    "no apiVersion": CRD.partition("\n")[2],
}


@pytest.fixture
def server(cluster, use_kubeconfig):
    running = cluster("1.34.3")
    use_kubeconfig(running)
    return running


def as_kubectl_reads(path):
    command = ["kubectl", "patch", "--local", "--type=merge", "--patch={}", "--output=json"]
    return json.loads(spawn(*command, "--filename", path).expect(0).out)


def properties_of(crd):
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    return schema["properties"]["spec"]["properties"]


def holding(value):
    return f"apiVersion: example.org/v1\nkind: A\nmetadata: {{name: a}}\nspec: {value}"


def assert_read_and_written_as_by_kubectl(text):
    expected = as_kubectl_reads(write("in.yaml", text.encode()))
    assert as_go_rounds(read("in.yaml")) == as_go_rounds(expected)
    nothing = write("fix.json", overlay({"target": "$"}))
    for name in ("out.yaml", "out.json"):
        run("apply", "in.yaml", nothing, "-o", name).expect(0)
        assert as_go_rounds(as_kubectl_reads(name)) == as_go_rounds(expected)


def as_go_rounds(value):
    """As lines, in which true is not 1, but 1.0 is, and -0.0 is 0."""
    floats = json.loads(json.dumps(value), parse_int=float, parse_float=lambda n: float(n) + 0)
    return json.dumps(floats, sort_keys=True, indent=0).splitlines()


@pytest.mark.server
@pytest.mark.parametrize(
    "value",
    [
        "[1e999, .5_0, ._5, 0b-101, 0B11, 0x_1F, 1__0, 0o8, 1.e3, 089, -09, 2001-01-01, =, <<]",
        "[0xFFFFFFFFFFFFFFFF, 0xFFFFFFFFFFFFFFFFF, +0xFFFFFFFFFFFFFFFF, 0777777777777777777777777]",
        "[!!binary aGk=, !!binary 4oI=, !!str 0644, !!int '0644', !!bool 'yes', ! 12, '.inf']",
        "[{a: 1, <<: {a: 2, b: 3}}, {<<: {a: 2}, a: 1}, {<<: {a: 2}, <<: {a: 3}}]",
        "[{<<: [{a: 2}, {a: 3}]}, {'<<': {a: 2}}, {!!str <<: {a: 2}}]",
        "{1e6: a, 3.14159265: b, 1.10: c, 0.00001: d, 1e5: e, 123456789.0: f, .inf: g, -0.0: h}",
        "[{a: &a yes, *a : 1}, {&b on: 1, b: *b}, {!!int 010: 1, !!str on: 2}, {y: 1, 'y': 2}]",
        "|\n  The file's last line has no end.",
    ],
)
def test_an_object_is_read_and_written_as_kubectl_reads_it(server, value):
    assert_read_and_written_as_by_kubectl(holding(value))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("[y, Y, yes, Yes, YES, on, On, ON, true, True, TRUE]", [True] * 11),
        ("[n, N, no, No, NO, off, Off, OFF, false, False, FALSE]", [False] * 11),
        ("[~, null, Null, NULL, yEs]", [None, None, None, None, "yEs"]),
        ("[0400, -0o17, 0x_1F, 0B11, 0b-101, +1__0, 089]", [256, -15, 31, 3, -5, 10, 89]),
        ("[.5_0, ._5, 1.e3, 1e999, 0o8]", [0.5, "._5", 1000, "1e999", "0o8"]),
        ("[0x7FFFFFFFFFFFFFFF, 0x8000000000000001]", [2**63 - 1, 2**63]),
        (
            "[+0xFFFFFFFFFFFFFFFF, 0x10000000000000000]",
            ["+0xFFFFFFFFFFFFFFFF", "0x10000000000000000"],
        ),
        ("{on: 1, 010: 1, 1e6: 1, 1e5: 1}", {"true": 1, "8": 1, "1e+06": 1, "100000": 1}),
        ("{3.14159265: 1, 1e39: 1, -1e39: 1}", {"3.1415927": 1, ".inf": 1, "-.inf": 1}),
    ],
)
def test_what_a_scalar_means(value, expected):
    assert read(write("in.yaml", holding(value)))["spec"] == expected


@pytest.mark.parametrize(
    ("text", "is_kubernetes"),
    [
        ("{kind: A, apiVersion: v1, a: yes}", True),
        ("{object: {kind: A, apiVersion: v1}, a: yes}", True),
        ("{kind: CustomResourceDefinitionList, a: yes}", True),
        ("{kind: List, items: [{kind: A, apiVersion: v1}], a: yes}", True),
        ("{kind: Other, items: [{kind: A, apiVersion: v1}], a: yes}", False),
        ("{kind: List, items: [{kind: A}], a: yes}", False),
        ("{apiVersion: v1, a: yes}", False),
    ],
)
def test_which_documents_are_read_so(text, is_kubernetes):
    assert read(write("in.yaml", text))["a"] == (True if is_kubernetes else "yes")


@pytest.mark.server
@pytest.mark.parametrize("seed", seeds(4))
def test_so_is_any_text_that_looks_like_a_number(server, seed):
    chance = random.Random(seed)
    pieces = [*"0011789_.e+-", "0x", "0b", "0o", "F", "E", "9" * 9, "7" * 11]
    lines = []
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 5)))
        if text.strip("-."):
            lines += [f"- {text}", f"- '{text}'"]
        if text.strip("-.") and len(text) < 16:
            lines.append(f"- {text}: key")
    assert_read_and_written_as_by_kubectl(holding("\n" + "\n".join(lines)))


@pytest.mark.server
@pytest.mark.parametrize("value", [".inf", "[.NaN]", "{~: 1}", "!!binary '*'"])
def test_what_kubectl_refuses_is_refused(server, value):
    path = write("in.yaml", holding(value))
    spawn("kubectl", "label", "--local", "--filename", path, "a=b").expect(1, "YAML")
    run("apply", path, write("fix.json", overlay({"target": "$"}))).expect(2, "in.yaml:4")


@pytest.mark.server
def test_patched_spec_means_to_the_cluster_what_the_source_does(server):
    project("crd.yaml", 'patched-spec = "patched.yaml"')
    write("crd.yaml", CRD)
    write(
        "overlays/fix.yaml", f"{HEAD}- target: {PROPERTIES}.y\n  update: {{enum: [on, '0644']}}\n"
    )
    run("regen").expect(0)
    expected = as_kubectl_reads("crd.yaml")
    properties_of(expected)["y"]["enum"] = ["on", "0644"]
    assert as_kubectl_reads("patched.yaml") == expected
    spawn("kubectl", "apply", "--filename=patched.yaml").expect(0)
    stored = server.request("GET", f"{CRDS}/dials.yaml.example.org").json()
    assert properties_of(stored) == properties_of(read("patched.yaml"))
    assert run("drift", "--against=cluster:", "--format=json").rows("changes") == []


def assert_dial_is_right():
    models = Path("generated/api/v1_dial_spec.py").read_text()
    assert "false" in models and "420" in models and "644" not in models


@pytest.mark.parametrize("form", FORMS)
def test_a_crd_in_any_form_is_read_so(form):
    project("crd.yaml")
    write("crd.yaml", FORMS[form])
    run("regen").expect(0)
    assert_dial_is_right()


def test_a_crd_from_any_place_is_read_so(web):
    write("crds/dial.yaml", CRD)
    write("spec.json", pets())
    url = web.serve(CRD.encode())
    for source in ('"crds"', f'"{url}"', '["spec.json", "crds"]'):
        write("specfix.toml", f"[packages.api]\nsource = {source}\n")
        run("regen").expect(0)
        assert_dial_is_right()
        # For a URL, this reads the pinned copy.
        run("regen", "--check").expect(0)
    run("regen", "--spec=-", "--out=generated/api", stdin=CRD).expect(0)
    assert_dial_is_right()


def test_comparisons_go_by_what_the_cluster_would_get():
    respelt = CRD.replace("0644", "420").replace("yes", "true").replace(" n:", " 'false':")
    project("crd.yaml")
    write("crd.yaml", CRD)
    run("regen").expect(0)
    commit_all()
    for text, count in ((respelt, 0), (CRD.replace("0644", "644"), 1)):
        write("new.yaml", text)
        write("crd.yaml", CRD)
        for command in (["diff", "crd.yaml", "new.yaml"], ["drift", "--against=new.yaml"]):
            assert len(run(*command, "--format=json").rows("changes")) == count
        write("crd.yaml", text)
        assert len(run("review", "--base=HEAD", "--format=json").rows("changes")) == count


@pytest.mark.parametrize("source", ['"crd.yaml"', '["spec.json", "crd.yaml"]'])
def test_an_overlays_0644_is_refused_in_a_crd_that_is_a_source(source):
    write("crd.yaml", CRD)
    write("spec.json", pets())
    write("specfix.toml", f'[packages.api]\nsource = {source}\noverlays = ["fix.yaml"]\n')
    action = f"{HEAD}- target: {PROPERTIES}.mode\n  update: {{default: NUMBER}}\n"
    write("fix.yaml", action.replace("NUMBER", "0600"))
    run("regen").expect(1, "fix.yaml:4", "600 in an overlay, but 384")
    write("fix.yaml", action.replace("NUMBER", "0o600"))
    run("regen").expect(0)


def test_a_key_that_kubectl_respells_keeps_its_line():
    write("crd.yaml", CRD)
    dial = "apiVersion: yaml.example.org/v1\nkind: Dial\nspec:\n  lit: off\n  no: 1\n"
    done = run("check", write("dial.yaml", dial), "--spec=crd.yaml", "--format=json").expect(1)
    assert done.rows("findings", "path", "line") == [("spec.false", 5)]
