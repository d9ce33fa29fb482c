"""The outcome of an action whose target matches nothing, and what its message suggests."""

import json

import pytest

from specfix.document import Stream
from specfix.overlay import apply_actions
from specfix.overlay.authoring import as_actions
from tests.support import TEXT, array, openapi, overlay, record, ref, run, write
from tests.support.clusters import crd

SCHEMAS = {
    "Pet": record("name", name=TEXT, properties=TEXT, kind={"enum": ["cat", "golden-hamster"]}),
    "io.k8s": TEXT,
    "io.k8s.Job": TEXT,
}
PATHS = {"/pets": {"get": {"parameters": [{"name": "limit", "in": "query"}]}}}
WIDGET = crd("Widget", record(size=TEXT))
GADGET = crd("Gadget", record(colour=TEXT))
DOCUMENTS = {
    "openapi": openapi(SCHEMAS, paths=PATHS),
    "swagger": openapi(SCHEMAS, "2.0"),
    "bare": {"openapi": "3.0.3"},
    "crd": WIDGET,
    "crds": Stream([WIDGET, GADGET]),
    "merged": {**openapi(SCHEMAS), "x-specfix-crds": [WIDGET, GADGET]},
}
PET = "$.components.schemas.Pet"
CRD_SPEC = "$.spec.versions[*].schema.openAPIV3Schema.properties.spec"


def result_of(document, **action):
    _, (result,) = apply_actions(document, as_actions([action]))
    return result


@pytest.mark.parametrize(
    ("document", "target", "outcome"),
    [
        ("openapi", "$.components.schemas.Dog.type", "skipped"),
        ("openapi", "$.components.schemas[?@.title]", "skipped"),
        ("openapi", "$.paths['/toys'].get", "skipped"),
        ("openapi", "$.definitions.Pet", "skipped"),
        ("openapi", "$..absent", "skipped"),
        ("openapi", CRD_SPEC, "skipped"),
        ("swagger", PET, "skipped"),
        ("bare", "$.paths['/pets']", "skipped"),
        ("crd", PET, "skipped"),
        ("crd", "$.definitions.Pet", "skipped"),
        ("crd", "$.spec.versions[?@.name == 'v9']", "skipped"),
        ("merged", "$.spec.versions[?@.name == 'v9']", "skipped"),
        ("merged", "$.components.schemas.Dog", "skipped"),
        ("openapi", f"{PET}.properties.age", "broken"),
        ("openapi", f"{PET}..absent", "broken"),
        ("openapi", "$.paths['/pets'].post", "broken"),
        ("openapi", "$.components.shemas.Pet", "broken"),
        ("crd", "$.spec.version", "broken"),
        ("crd", f"{CRD_SPEC}.properties[?@.absent]", "broken"),
        ("merged", f"{CRD_SPEC}.properties.absent", "broken"),
    ],
)
def test_only_a_whole_schema_path_or_version_may_be_missing(document, target, outcome):
    action = {"target": target, "update": {}}
    assert result_of(DOCUMENTS[document], **action).outcome == "broken"
    action["x-specfix"] = {"if-missing": "skip"}
    assert result_of(DOCUMENTS[document], **action).outcome == outcome


KEYWORDS = [
    "required",
    "enum",
    "const",
    "format",
    "pattern",
    "default",
    "nullable",
    "x-nullable",
    "multipleOf",
    "uniqueItems",
    "readOnly",
    "writeOnly",
    "deprecated",
    "additionalProperties",
    "minimum",
    "maxLength",
    "minItems",
]


@pytest.mark.parametrize("keyword", KEYWORDS)
def test_a_constraint_that_is_gone_is_redundant_to_remove_unless_it_has_moved(keyword):
    target = f"{PET}.{keyword}"
    gone = openapi({"Pet": ref("Base"), "Base": TEXT})
    assert result_of(gone, target=target, remove=True).outcome == "redundant"
    assert result_of(gone, target=target, update=1).outcome == "broken"
    moved = openapi({"Pet": ref("Base"), "Base": {keyword: [1]}})
    assert "still binds" in result_of(moved, target=target, remove=True).problem.message


@pytest.mark.parametrize(
    ("path", "outcome"),
    [
        (".description", "broken"),
        (".properties.format", "broken"),
        (".properties.properties.format", "redundant"),
        (".properties.age.format", "broken"),
        (".properties.name.enum[?@ == 'a']", "broken"),
        (".properties.age.required[?@ == 'name']", "broken"),
        (".required[5]", "broken"),
        (".properties.kind.enum[?@ == 'cab']", "redundant"),
        (".properties.kind.enum[?@ == 'golden-hamsters']", "broken"),
        (".properties.kind.enum[?@ == 1]", "redundant"),
    ],
)
def test_a_removal_is_redundant_only_if_it_has_no_slip(path, outcome):
    assert result_of(DOCUMENTS["openapi"], target=PET + path, remove=True).outcome == outcome


@pytest.mark.parametrize(
    ("schema", "path", "outcome"),
    [
        ({"allOf": [{"additionalProperties": True}]}, "additionalProperties", "redundant"),
        ({"allOf": [{"additionalProperties": TEXT}]}, "additionalProperties", "broken"),
        ({"allOf": [{"minimum": 0}]}, "minimum", "broken"),
        ({"x-nullable": True}, "nullable", "broken"),
        ({"type": ["string", "null"]}, "format", "redundant"),
        ({"enum": [1]}, "const", "broken"),
        ({"oneOf": [{"type": "null"}]}, "format", "redundant"),
        ({"oneOf": [ref("Pet")]}, "format", "redundant"),
        ({"allOf": [array(TEXT), array({"format": "a"})]}, "allOf[0].items.format", "broken"),
        ({"allOf": [{"required": ["b"]}, record(a=TEXT)]}, "required[?@ == 'a']", "redundant"),
    ],
)
def test_whether_a_constraint_still_binds(schema, path, outcome):
    result = result_of(openapi({"Pet": schema}), target=f"{PET}.{path}", remove=True)
    assert result.outcome == outcome


@pytest.mark.parametrize(("path", "has_doubt"), [("enum[?@ == 'a']", False), ("enum", True)])
def test_a_value_need_be_removed_from_only_one_of_two_enums(path, has_doubt):
    document = openapi({"Pet": {"enum": ["a", "b"], "allOf": [{"enum": ["a", "b"]}]}})
    result = result_of(document, target=f"{PET}.{path}", remove=True)
    assert (result.outcome, bool(result.doubt)) == ("applied", has_doubt)


@pytest.mark.parametrize(
    ("document", "target", "words"),
    [
        ("openapi", "$.paths.*.get.parameters[?@.name == 'limt']", "Did you mean 'limit'?"),
        ("openapi", f"{PET}.properties.kind.enum[?@ == 'kat']", "enum has no [?@ == 'kat']"),
        ("openapi", f"{PET}.properties.name.required[?@ == 'a']", "name has no property 'a'"),
        ("openapi", f"{PET}.required[?@ == 1]", "Pet.required has no [?@ == 1]"),
        ("openapi", f"{PET}.zzz", "Correct the target"),
        ("openapi", "$.components.schemas.io.k8s.Job.type", "as ['io.k8s.Job']."),
        ("openapi", "$.components.schemas.Pets", "Did you mean 'Pet'?"),
        ("crds", f"{CRD_SPEC}.properties.color", "Did you mean 'colour'?"),
        ("crds", f"{CRD_SPEC}.properties.colour.typ", "$[1].spec.versions[0]"),
        ("crds", f"{CRD_SPEC}.properties.size.typ", "size has no 'typ'. Did you mean 'type'?"),
    ],
)
def test_the_message_says_how_far_the_target_got(document, target, words):
    assert words in str(result_of(DOCUMENTS[document], target=target, update={}).problem)


@pytest.mark.parametrize(
    ("document", "target", "update", "matches"),
    [
        ("crds", "$", {"a": 1}, [(0,), (1,)]),
        ("crds", "$[1].spec", {"a": 1}, [(1, "spec")]),
        ("merged", "$", {"info": {"a": 1}}, [()]),
        ("merged", "$", {"spec": {"a": 1}}, [("x-specfix-crds", 0), ("x-specfix-crds", 1)]),
        ("merged", "$", {"metadata": {}}, [("x-specfix-crds", 0), ("x-specfix-crds", 1)]),
        ("merged", "$", {"status": {}}, [("x-specfix-crds", 0), ("x-specfix-crds", 1)]),
        ("openapi", "$", {"spec": 1}, [()]),
        ("openapi", "$['info', 'info']", {"a": 1}, [("info",)]),
    ],
)
def test_what_the_root_stands_for(document, target, update, matches):
    assert list(result_of(DOCUMENTS[document], target=target, update=update).matches) == matches


@pytest.mark.parametrize(
    ("target", "subject"),
    [
        ("$.definitions['io.k8s.Job'].required[?@ == 'items']", "Job.items"),
        (f"{PET}.allOf[0].oneOf[0].anyOf[0].properties.enum.items.enum", "Pet.enum"),
        (f"{CRD_SPEC}.properties.size", "spec.size"),
        (f"{PET}..name", f"{PET}..name"),
        ("$.components.schemas.*", "$.components.schemas.*"),
        ("$.components.responses.Gone", "$.components.responses.Gone"),
    ],
)
def test_an_action_is_named_after_its_schema_and_property(target, subject):
    assert as_actions([{"target": target}])[0].subject == subject


@pytest.mark.parametrize(
    "name", ["io.k8s.api.batch.v1.{}", "v1.{}", "batch.v1.{}"], ids=["full", "short", "grouped"]
)
@pytest.mark.parametrize("version", ["2.0", "3.0.3"])
def test_a_built_in_action_finds_its_schema_under_any_name(name, version):
    schemas = {name.format("PodFailurePolicyRule"): record("onPodConditions", onPodConditions=TEXT)}
    if not name.startswith("io.k8s"):
        schemas |= {"v1.ObjectMeta": record(), "v1.ManagedFieldsEntry": record()}
    done = run("apply", write("spec.json", openapi(schemas, version)), "builtin:kubernetes")
    assert "required" not in json.dumps(json.loads(done.expect(0).out))


def test_an_action_with_both_update_and_copy_is_broken_unless_it_removes():
    action = {"target": "$.a", "update": 2, "copy": "$.b"}
    write("in.json", {"a": 1, "b": 3})
    run("apply", "in.json", write("fix.json", overlay(action))).expect(0, "cancel each other")
    done = run("apply", "in.json", write("fix.json", overlay({**action, "remove": True})))
    assert json.loads(done.expect(0).out) == {"b": 3}
