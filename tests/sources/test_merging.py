"""Several sources in one package."""

import json
from pathlib import Path

import pytest
from openapi_spec_validator import validate

from specfix.document import parse
from specfix.errors import SpecfixError
from specfix.sources.merging import as_openapi
from specfix.sources.upstream import Upstream
from specfix.spec import Spec
from tests.support import (
    INTEGER,
    TEXT,
    commit_all,
    make_optional,
    openapi,
    overlay,
    pets,
    read,
    record,
    ref,
    run,
    snapshot,
    write,
)
from tests.support.clusters import WIDGET, crd

META = "io.k8s.apimachinery.pkg.apis.meta.v1."
SPEC = "$.spec.versions[*].schema.openAPIV3Schema.properties.spec"
SIZES = {"target": f"{SPEC}.properties.size", "update": {"enum": ["S", "L"]}}
GADGET = crd("Gadget", record("colour", colour=TEXT))
A_GADGET = {"apiVersion": "example.org/v1", "kind": "Gadget", "spec": {"colour": None}}


def kubernetes(version="2.0"):
    schemas = {
        f"{META}ObjectMeta": record(name=TEXT, onlyHere=TEXT),
        f"{META}ListMeta": record(resourceVersion=TEXT),
        "io.k8s.api.core.v1.Pod": record("node", metadata=ref(f"{META}ObjectMeta"), node=TEXT),
    }
    return openapi(schemas, version)


def project(*sources, extra=""):
    write("overlays/.gitkeep", "")
    config = f"source = {json.dumps(list(map(str, sources)))}\noverlays = ['overlays']\n{extra}"
    write("specfix.toml", f"[packages.api]\n{config}")


@pytest.mark.parametrize("version", ["2.0", "3.0.3", "3.1.0"])
def test_a_crd_shares_the_specs_metadata_and_gets_a_list(build, style, version):
    spec, widget = write("spec.json", kubernetes(version)), write("crds/widget.json", WIDGET)
    fixes = write("fix.json", overlay(SIZES)).resolve()
    api = build(spec.resolve(), "--spec", widget.parent, "--overlay", fixes, "--style", style)
    item = {"metadata": {"onlyHere": "a"}, "spec": {"port": 1, "free": {"a": None}}}
    data = {"apiVersion": "example.org/v1", "kind": "WidgetList", "items": [item], "metadata": {}}
    listed = api.from_wire(data)
    assert (type(listed), type(listed.metadata)) == (api.V1WidgetList, api.V1ListMeta)
    assert listed.items[0].metadata.only_here == "a" and listed.to_wire() == data
    assert api.V1Pod(node="a", metadata=listed.items[0].metadata)
    with pytest.raises(api.ModelError, match="'S', 'L'"):
        api.V1WidgetSpec(size="M")


def test_the_order_of_the_sources_changes_no_model():
    sources = write("spec.json", kubernetes()), write("a.json", WIDGET), write("b.json", GADGET)
    packages = []
    for order in (sources, sources[::-1]):
        run("regen", *(f"--spec={source}" for source in order), "--out", "api").expect(0)
        packages.append(snapshot("api"))
    assert packages[0] == packages[1]


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (WIDGET, WIDGET, "define Widget of example.org/v1"),
        (openapi({"org.example.v1.Widget": TEXT}), WIDGET, "define Widget"),
        (pets(), pets(Owner=record(age=INTEGER)), "definitions.Owner, and differ"),
        (pets(), openapi({}), "OpenAPI 3.0, but one.json is 2.0"),
    ],
)
def test_a_clash_names_both_sources(first, second, words):
    project(write("one.json", first), write("other.json", second))
    run("regen").expect(2, "one.json", "other.json", words)
    assert not Path("generated").exists()


def test_two_specs_may_have_the_same_schema(build):
    toys = write("toys.json", pets(Toy=record(owner=ref("Owner"))))
    api = build(write("pets.json", pets()).resolve(), "--spec", toys)
    assert type(api.Toy(owner={"name": "a"}).owner) is api.Owner


def test_an_overlay_is_judged_as_it_would_be_on_the_crd_alone():
    project(write("spec.json", kubernetes()), write("widget.json", WIDGET))
    pod = make_optional("io.k8s.api.core.v1.Pod", "node")
    write("overlays/fix.json", overlay(SIZES, pod))
    run("regen", "--strict").expect(0, "2 applied")
    write("overlays/fix.json", overlay({**SIZES, "target": f"{SPEC}.properties.sise"}))
    run("regen").expect(1, "'size'")
    write("overlays/fix.json", overlay({"target": f"{SIZES['target']}.type", "remove": True}))
    run("regen").expect(1, "needs a `type`")


@pytest.mark.parametrize(
    "command",
    [
        "check gadget.json --suggest overlays/fix.yaml --strict",
        "patch nullable V1GadgetSpec.colour --reason Because. --to overlays/fix.yaml",
    ],
)
def test_an_action_that_specfix_writes_for_a_crd_applies_to_the_crds_own_file(command):
    project(write("spec.json", kubernetes()), write("crd.json", GADGET))
    write("gadget.json", A_GADGET)
    run(*command.split())
    run("regen", "--strict").expect(0)
    run("check", "gadget.json").expect(0)
    run("apply", "crd.json", "overlays/fix.yaml", "--strict", "-o", "out.json").expect(0)
    schema = read("out.json")["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    assert schema["properties"]["spec"]["properties"]["colour"] == {**TEXT, "nullable": True}


@pytest.mark.parametrize("version", ["2.0", "3.0.3"])
def test_the_patched_spec_is_valid_openapi_with_the_crds_among_its_schemas(version):
    sources = write("spec.json", kubernetes(version)), write("widget.json", WIDGET)
    project(*sources, extra="patched-spec = 'out.json'")
    run("regen").expect(0)
    validate(read("out.json"))
    assert '"org.example.v1.Widget"' in Path("out.json").read_text()


def test_each_url_is_pinned_and_takes_part_in_drift_update_and_review(web):
    urls = web.serve(kubernetes()), web.serve(GADGET, "/gadget.json")
    run("init", urls[0], write("widget.json", WIDGET), urls[1], "--name", "api").expect(0)
    run("regen").expect(0)
    assert sorted(snapshot("upstream")) == ["api.2.json", "api.json"]
    commit_all()
    run("drift").expect(0)

    web.serve(crd("Gadget", record(shape=TEXT)), "/gadget.json")
    run("regen", "--check").expect(0)
    run("drift").expect(1, "colour")
    run("update", "--notes", "notes.md").expect(0)
    assert "V1GadgetSpec.colour" in Path("notes.md").read_text()

    write("widget.json", crd("Widget", record(size=TEXT)))
    run("regen").expect(0)
    web.requests.clear()
    rows = run("review", "--base", "HEAD", "--format=json").expect(1).rows("changes", "property")
    assert {"spec.colour", "spec.parts"} <= set(rows) and not web.requests


def test_drift_against_a_file_replaces_the_source_that_it_is_a_version_of():
    project(write("spec.json", kubernetes()), write("gadget.json", GADGET))
    newer = write("newer.json", crd("Gadget", record("colour", colour=TEXT, shape=TEXT)))
    done = run("drift", "--against", newer, "--format=json").expect(1)
    assert done.rows("changes", "id", "property") == [("property-added", "spec.shape")]


def test_a_token_is_not_sent_to_two_servers(web, monkeypatch):
    monkeypatch.setenv("TOKEN", "secret")
    other = web.serve(GADGET, "/gadget.json").replace("127.0.0.1", "localhost")
    project(web.serve(kubernetes()), other, extra="token-env = 'TOKEN'")
    run("regen").expect(2, "several servers")
    assert not web.requests


def merged(*roots):
    documents = []
    for number, root in enumerate(roots):
        documents.append(parse(json.dumps(root).encode(), f"{number}.json"))
    return Upstream.of([Upstream(document) for document in documents])


@pytest.mark.parametrize("key", ["servers", "host", "basePath", "schemes", "security"])
def test_two_specs_with_operations_must_agree_on_how_they_are_called(key):
    first = openapi({}, paths={"/a": {}}, **{key: ["a"]})
    assert merged(first, openapi({}, **{key: ["b"]})).document.data[key] == ["a"]
    assert merged(openapi({}, **{key: ["b"]}), first).document.data[key] == ["b"]
    with pytest.raises(SpecfixError, match=f"1.json: Both this and 0.json .* another `{key}`"):
        merged(first, openapi({}, paths={"/b": {}}))


@pytest.mark.parametrize(
    "section",
    ["paths", "definitions", "parameters", "responses", "securityDefinitions", "webhooks"],
)
def test_each_section_is_joined_and_checked(section):
    first, second, third = ({"swagger": "2.0", section: {name: {}}} for name in "abc")
    assert list(merged(first, second, third).document.data[section]) == ["a", "b", "c"]
    with pytest.raises(SpecfixError, match=f"2.json: Both this and 0.json define ..{section}.a"):
        merged(first, second, {"swagger": "2.0", section: {"a": TEXT}})


def test_a_shared_schema_may_list_other_kinds_and_the_sources_stay_as_they_were():
    first = openapi({"Options": {"x-kubernetes-group-version-kind": [1]}})
    second = openapi({"Options": {"x-kubernetes-group-version-kind": [2]}, "Pet": TEXT})
    second["components"]["responses"] = {"Gone": {}}
    upstream = merged(first, second)
    schemas = {**first["components"]["schemas"], "Pet": TEXT}
    assert upstream.document.data["components"] == {"schemas": schemas, "responses": {"Gone": {}}}
    assert [part.document.data for part in upstream.parts] == [first, second]


@pytest.mark.parametrize(
    ("location", "place"),
    [
        (("definitions", "Pet"), "0.json at /definitions/Pet"),
        (("definitions", "Toy"), "1.json at /definitions/Toy"),
        (("x-specfix-crds", 1, "spec"), "2.json at /items/1/spec"),
        (("definitions", "Absent"), "0.json + 1.json + 2.json at /definitions/Absent"),
    ],
)
def test_a_location_is_traced_to_its_source(location, place):
    crds = {"apiVersion": "v1", "kind": "List", "items": [WIDGET, GADGET]}
    assert str(merged(pets(), pets(Toy=TEXT), crds).place(location)) == place


@pytest.mark.parametrize("version", ["2.0", "3.0.3"])
def test_only_swagger_loses_a_crds_unions(version):
    def holding(leaf):
        return record(a={"items": leaf, "additionalProperties": leaf, "allOf": [leaf]})

    leaf = {"nullable": True, "oneOf": [{}], "anyOf": [{}], "not": {}}
    upstream = merged(openapi({"Own": leaf}, version), crd("Gadget", holding(leaf)))
    schemas = Spec(as_openapi(upstream.spec), "out").raw_schemas
    if version == "2.0":
        assert schemas["org.example.v1.Gadget"]["properties"]["spec"] == holding(
            {"x-nullable": True}
        )
    else:
        assert schemas["org.example.v1.Gadget"]["properties"]["spec"] == holding(leaf)
    assert schemas["Own"] == leaf


def test_a_folder_must_hold_crds_and_no_spec():
    write("specs/spec.json", pets())
    run("regen", "--spec=specs", "--out=api").expect(2, "holds no CustomResourceDefinition")
    write("specs/widget.json", WIDGET)
    run("regen", "--spec=specs", "--out=api").expect(2, "specs/spec.json", "beside CRDs")
