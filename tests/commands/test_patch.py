"""patch: an action from a name, or from a traceback."""

import sys
from pathlib import Path

import pytest

from tests.kubernetes.test_crds import GADGET, WIDGET
from tests.support import (
    INTEGER,
    REPO,
    RULE,
    TEXT,
    array,
    openapi,
    overlay,
    project,
    read,
    record,
    ref,
    run,
    spawn,
    write,
)

SCHEMAS = {
    RULE: record(
        "onPodConditions",
        onPodConditions=array(ref("Owner")),
        action={"type": "string", "enum": ["Fail"]},
        code=INTEGER | {"enum": [1], "format": "int32"},
        owner=ref("Owner"),
    ),
    "Owner": record(name=TEXT),
}


def patch(*arguments):
    return run("patch", *arguments, "--reason", "The server says so.")


def changes():
    return run("regen", "--strict", "--format=json").expect(0).rows("changes", "id", "property")


@pytest.mark.parametrize("version", ["2.0", "3.0.3", "3.1.0"])
@pytest.mark.parametrize(
    ("arguments", "change"),
    [
        (["optional", f"{RULE}.onPodConditions"], ("property-became-optional", "onPodConditions")),
        (
            ["optional", "V1PodFailurePolicyRule.on_pod_conditions"],
            ("property-became-optional", "onPodConditions"),
        ),
        (["required", "PodFailurePolicyRule.action"], ("property-became-required", "action")),
        (["required", "PodFailurePolicyRule.owner.name"], ("property-became-required", "name")),
        (["nullable", "PodFailurePolicyRule.action"], ("nullable-added", "action")),
        (["nullable", "PodFailurePolicyRule.owner"], ("nullable-added", "owner")),
        (["enum", "PodFailurePolicyRule.action", "Fail", "1"], ("enum-value-added", "action")),
        (["enum", "PodFailurePolicyRule.code", "2"], ("enum-value-added", "code")),
        (["type", "Owner.name", "integer"], ("type-changed", "name")),
        (["format", "PodFailurePolicyRule.code", "none"], ("format-changed", "code")),
        (["type", "PodFailurePolicyRule.owner", "string"], ("type-changed", "owner")),
    ],
)
def test_an_edit_makes_its_change_and_no_other(version, arguments, change):
    project(write("spec.json", openapi(SCHEMAS, version)))
    patch(*arguments).expect(0, "overlays/fixes.yaml")
    assert changes() == [change]
    written = Path("overlays/fixes.yaml").read_text()
    patch(*arguments).expect(0, "already")
    assert Path("overlays/fixes.yaml").read_text() == written


def test_a_property_deep_in_one_of_several_crds():
    project(write("crds.json", {"kind": "List", "items": [WIDGET, GADGET]}))
    patch("enum", "V1Widget.spec.size", "S", "L").expect(0)
    patch("required", "V1GadgetSpec.colour").expect(0)
    patch("add", "V1GadgetSpec.twin", "V1Widget").expect(2, "outside a CRD")
    assert set(changes()) == {
        ("enum-added", "spec.size"),
        ("property-became-required", "spec.colour"),
    }


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "# Top\noverlay: 1.0.0\ninfo: {title: t, version: '1'}\n"
        "actions:\n- target: $  # Why\n# End",
        "overlay: 1.0.0\nactions:\n    -   target: $\n        description: |\n          # Text\n"
        "\n# Of info\ninfo: {title: t, version: '1'}\n",
        "overlay: 1.0.0\ninfo: {title: t, version: '1'}\nactions: []  # None yet\n",
    ],
)
def test_the_files_comments_and_layout_are_kept(text, line_end):
    write("spec.json", openapi(SCHEMAS))
    before = read(write("mine.yaml", text.replace("\n", line_end).encode()))["actions"]
    patch(
        "required",
        "Owner.name",
        "--spec",
        "spec.json",
        "--to",
        "mine.yaml",
        "--link",
        "https://example.org",
    ).expect(0)
    *kept, added = read("mine.yaml")["actions"]
    assert kept == before and added["x-specfix"] == {"link": "https://example.org"}
    lines = iter(Path("mine.yaml").read_bytes().decode().split(line_end))
    assert all(line in lines for line in text.replace(" []", "").splitlines())


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["optional", "V1PodFailurePolicyRule.on_pod_condition"], 2, "'onPodConditions'"),
        (["optional", "V1PodFailurePolicyRul.action"], 2, "'V1PodFailurePolicyRule'"),
        (["optinal", "Owner.name"], 2, "'optional'"),
        (["enum", "Owner.name"], 2, "values"),
        (["enum", "PodFailurePolicyRule.code", "big"], 2, "of type integer"),
        (["optional", "Owner.name", "a"], 2, "takes no values"),
        (["rename", "Owner.name", "a", "b"], 2, "takes one new name"),
        (["format", "Owner.name", "a", "b"], 2, "takes one format"),
        (["type", "Owner.name", "null"], 2, "no type by itself"),
        (["type", "Owner.name", "string", "Owner"], 2, "takes types"),
        (["add", "Owner.pet", "Owner", "string"], 2, "the name of one schema"),
        (["add", "Owner", "string"], 2, "names no property"),
        (["add", "Owner.name.first", "string"], 2, "no object with properties"),
        (["add", "Owner.name", "integer"], 1, "already"),
        (["optional", "Owner.name"], 1, "already"),
        (["--from-error", "spec.json"], 2, "no client error"),
    ],
)
def test_a_patch_that_cannot_be_made_writes_nothing(arguments, status, words):
    project(write("spec.json", openapi(SCHEMAS)))
    patch(*arguments).expect(status, words)
    assert not Path("overlays/fixes.yaml").exists()


def test_a_generated_models_own_error_is_understood(build):
    project(write("spec.json", openapi(SCHEMAS)))
    api = build(Path("spec.json").resolve())
    with pytest.raises(api.ModelError) as caught:
        api.V1PodFailurePolicyRule.from_wire({})
    run("patch", "--from-error", "-", stdin=str(caught.value)).expect(0)
    assert changes() == [("property-became-optional", "onPodConditions")]


def test_optional_reaches_each_place_of_a_yaml_alias():
    spec = """
        openapi: 3.0.3
        info: {title: t, version: "1"}
        paths: {}
        components:
          schemas:
            Base: {allOf: [&part {required: [a], properties: {a: {type: string}}}]}
            Thing: {allOf: [{$ref: "#/components/schemas/Base"}, *part]}
    """
    project(write("spec.yaml", spec))
    run("patch", "optional", "Thing.a", "--reason", "It can be absent.").expect(0)
    run("check", write("thing.json", {}), "--schema", "Thing").expect(0)


@pytest.mark.parametrize("version", ["2.0", "3.0.3", "3.1.0"])
def test_a_property_is_added_removed_renamed_and_given_a_format_or_several_types(version):
    base = record("old", "gone", old=ref("Toy"), gone=TEXT)
    pet = {"allOf": [ref("Base"), record(born=TEXT, age=TEXT)]}
    project(write("spec.json", openapi({"Base": base, "Pet": pet, "Toy": record(n=TEXT)}, version)))
    for edit in (
        *("add Pet.spare Toy", "add Pet.old.size integer string", "remove Pet.gone"),
        *("rename Pet.old newName", "format Pet.born date", "type Pet.age integer array"),
    ):
        run("patch", *edit.split(), "--reason=So it is.").expect(0, "Wrote")
        run("patch", *edit.split(), "--reason=So it is.").expect(0, "already")
    assert not run("regen", "--strict", "--format=json").expect(0).rows("problems")
    program = """
import api
pet = api.Pet.from_wire({"newName": {"size": 1}, "spare": {}, "born": "2024-01-31", "age": [1]})
assert (pet.new_name.size, type(pet.spare), pet.born.day) == (1, api.Toy, 31)
assert not pet.model_extra
assert api.Pet(new_name={"size": "big"}, age=1)
assert not hasattr(pet, "gone") and not hasattr(pet, "old")
api.Pet(age=1)
"""
    done = spawn(sys.executable, "-c", program, env={"PYTHONPATH": "generated"})
    assert "`new_name` is required" in done.err
    run("patch", "rename", "Pet.age", "born", "--reason=x").expect(2, "already")


@pytest.mark.parametrize("version", ["2.0", "3.0.3", "3.1.0"])
def test_null_may_be_one_of_several_types(version):
    project(write("spec.json", openapi({"A": record(a=TEXT, b=TEXT)}, version)))
    for edit in ("type A.a string null", "type A.b integer null", "add A.c boolean null"):
        run("patch", *edit.split(), "--reason=So it is.").expect(0, "Wrote")
    payloads = write("a.json", [dict.fromkeys("abc"), {"a": "", "b": 1, "c": True}])
    run("check", payloads, "--schema=A", "--strict").expect(0)
    run("regen", "--strict").expect(0)
    run("patch", "add", "A.d", "null", "--reason=x").expect(2, "no type by itself")


def test_an_edit_that_would_leave_the_spec_senseless_is_refused():
    pet = record("t", t=TEXT, n={"type": "integer"}) | {"discriminator": {"propertyName": "t"}}
    project(
        write("spec.json", openapi({"Pet": pet, "Cat": {"allOf": [ref("Pet"), record(a=TEXT)]}}))
    )
    for edit in ("remove Pet.t", "rename Cat.t kind"):
        run("patch", *edit.split(), "--reason=x").expect(2, "A discriminator")
    run("patch", "format", "Pet.n", "date", "--reason=x").expect(2, "is for strings")


@pytest.mark.parametrize(
    "name",
    [
        "NewNoteBody.text",
        "requestBodies/NewNote.text",
        "CreateNoteResponse.id",
        "POST /notes, response 200.id",
    ],
)
def test_a_property_of_an_inline_schema_can_be_named(name):
    project((REPO / "tests/models/cases/inline.yaml").as_posix())
    run("patch", "required", name, "--reason=It is always there.").expect(0, "Wrote")
    assert run("diff", "--format=json").rows("changes", "id") == ["property-became-required"]


@pytest.mark.parametrize(
    ("overlays", "written"),
    [
        (["one", "two", "b.json"], "two/fixes.yaml"),
        (["a.json", "b.json"], "b.json"),
        ([], "overlays/fixes.yaml"),
    ],
)
def test_an_action_goes_to_the_last_folder_or_else_the_last_file(overlays, written):
    write("spec.json", openapi(SCHEMAS))
    for name in ("one/a.json", "two/a.json", "a.json", "b.json"):
        write(name, overlay({"target": "$.info", "update": {"x-name": name}}))
    write("specfix.toml", f'[packages.api]\nsource = "spec.json"\noverlays = {overlays}')
    done = patch("required", "Owner.name").expect(0, "specfix regen")
    assert "Owner" in read(written)["actions"][-1]["target"]
    assert ("to the package's `overlays`" in done.out) == (not overlays)


def test_an_action_with_the_same_effect_is_not_added_again():
    project(write("spec.json", openapi(SCHEMAS)))
    write("overlays/b.json", overlay({"target": "$..Owner..name", "update": {"nullable": True}}))
    patch("nullable", "Owner.name").expect(0, "corrects this already")
    assert not Path("overlays/fixes.yaml").exists()


def test_a_traceback_need_not_be_valid_text_and_takes_a_reason():
    project(write("spec.json", openapi(SCHEMAS)))
    traceback = b"\xff\n1 validation error for PodFailurePolicyRule\nonPodConditions\n"
    traceback += b"  Field required [type=missing]"
    run("patch", "--from-error=-", "--reason=Mine.", stdin=traceback).expect(0)
    assert read("overlays/fixes.yaml")["actions"][0]["description"] == "Mine."
