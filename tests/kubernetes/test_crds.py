"""CustomResourceDefinitions as sources, and the two operators of the worked examples."""

import pytest

from specfix.document import Stream, dump
from tests.support import REPO, TEXT, overlay, pets, read, record, run, snapshot, write
from tests.support.clusters import WIDGET, crd, install_crd

SIZE = "$.spec.versions[*].schema.openAPIV3Schema.properties.spec.properties.size"


GADGET = crd("Gadget", record(colour=TEXT))


def test_a_stream_a_list_and_a_folder_give_the_same_package():
    write("fix.json", overlay({"target": SIZE, "update": {"enum": ["S", "L"]}}))
    write("stream.yaml", dump(Stream([WIDGET, {"kind": "Namespace"}, GADGET]), "yaml"))
    write("list.json", {"apiVersion": "v1", "kind": "List", "items": [GADGET, WIDGET]})
    write("folder/a.yaml", GADGET)
    write("folder/b.json", WIDGET)
    packages = []
    for source in ("stream.yaml", "list.json", "folder"):
        run("regen", "--spec", source, "--overlay", "fix.json", "--out", "api").expect(
            0, "1 applied"
        )
        packages.append(snapshot("api"))
    assert packages[0] == packages[1] == packages[2]
    run("apply", "stream.yaml", "fix.json", "-o", "out.yaml").expect(0)
    assert [document["kind"] for document in read("out.yaml")] == [
        WIDGET["kind"],
        "Namespace",
        GADGET["kind"],
    ]


def test_a_custom_resource_has_real_metadata_and_short_names(build, style):
    crds = [WIDGET, GADGET, crd("Gadget", record(a=TEXT), group="other.org")]
    api = build(write("crds.json", {"kind": "List", "items": crds}).resolve(), "--style", style)
    data = {
        "apiVersion": "example.org/v1",
        "kind": "Widget",
        "metadata": {"name": "w", "creationTimestamp": "2024-01-31T12:00:00Z"},
        "spec": {"parts": [{"name": "p"}], "port": "http", "free": {"a": None}},
    }
    widget = api.from_wire(data)
    assert type(widget) is api.V1Widget is api.model_for("org.example.v1.Widget")
    assert type(widget.spec.parts[0]) is api.V1WidgetSpecParts
    assert widget.metadata.creation_timestamp.year == 2024 and widget.to_wire() == data
    assert api.ExampleV1Gadget is not api.OtherV1Gadget


def test_an_overlay_that_a_server_would_refuse_is_stopped():
    write("fix.json", overlay({"target": f"{SIZE}.type", "remove": True}))
    run(
        "regen", "--spec", write("crd.json", WIDGET), "--overlay", "fix.json", "--out", "api"
    ).expect(1, "needs a `type`")


OPERATORS = {
    "nvidia-driver": (
        "nvidiadrivers.yaml",
        "com.nvidia.v1alpha1.NVIDIADriver",
        lambda policy: {"default": False, "driverType": "gpu", "image": "driver", "gds": policy},
        "gds",
    ),
    "cc-runtime": (
        "ccruntimes.yaml",
        "org.confidentialcontainers.v1beta1.CcRuntime",
        lambda policy: {
            "runtimeName": "kata",
            "config": {"installType": "bundle", "payloadImage": "payload", **policy},
        },
        "config",
    ),
}
LEGAL = [{}, *({"imagePullPolicy": policy} for policy in ("Always", "IfNotPresent", "Never"))]


@pytest.mark.server
@pytest.mark.parametrize("operator", OPERATORS)
def test_a_pull_policy_is_stored_as_set_and_a_misspelt_one_is_refused(
    build, corpus, cluster, style, operator
):
    file, schema, spec_with, section = OPERATORS[operator]
    source, fixes = corpus / "crds" / file, REPO / "overlays" / operator
    api = build(source, "--overlay", fixes, "--style", style)
    run("apply", source, fixes, "--strict", "-o", "patched.yaml").expect(0)
    server, definition = cluster("1.34.3"), read("patched.yaml")
    install_crd(server, definition)
    names, version = (
        definition["spec"]["names"],
        f"{definition['spec']['group']}/{schema.split('.')[-2]}",
    )
    path = f"/apis/{version}/{names['plural']}"

    def resource(policy):
        head = {"apiVersion": version, "kind": names["kind"], "metadata": {"generateName": "test-"}}
        return {**head, "spec": spec_with(policy)}

    for policy in LEGAL:
        sent = api.model_for(schema).from_dict(resource(policy)).to_wire()
        assert sent == resource(policy)
        stored = api.from_wire(server.request("POST", path, json=sent).json())
        assert getattr(stored.spec, section).image_pull_policy == policy.get("imagePullPolicy")
    misspelt = resource({"imagePullPolicy": "NotIfPresent"})
    with pytest.raises(api.ModelError, match="'Always', 'IfNotPresent', 'Never'"):
        api.model_for(schema).from_dict(misspelt)
    assert server.request("POST", path, json=misspelt).status_code == 422


def test_a_spec_beside_crds_is_refused():
    write("crds/widget.json", WIDGET)
    write("crds/swagger.json", pets())
    write("both.yaml", dump(Stream([WIDGET, pets()]), "yaml"))
    for source, culprit in (("crds", "crds/swagger.json"), ("both.yaml", "both.yaml")):
        run("regen", "--spec", source, "--out", "api").expect(2, culprit, "cannot merge")


def test_patch_gives_an_int_or_string_field_one_type(build):
    spec = write("crd.json", WIDGET).resolve()
    options = ("--spec", spec, "--to", "fix.yaml", "--reason", "Only names are taken.")
    run("patch", "type", "V1WidgetSpec.port", "string", *options).expect(0)
    api = build(spec, "--overlay", "fix.yaml")
    with pytest.raises(api.ModelError, match="a string"):
        api.V1WidgetSpec(port=80)


def test_a_crd_that_is_gone_is_one_breaking_row():
    both = write("both.json", {"kind": "List", "items": [WIDGET, GADGET]})
    done = run("diff", both, write("one.json", WIDGET), "--format=json")
    assert done.rows("changes", "id", "level") == [("schema-removed", "breaking")]
