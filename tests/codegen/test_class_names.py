"""A class for every object, under a name that says what it is and that stays."""

import json
import random
import re
import runpy
import sys
from pathlib import Path

import pytest

from specfix.codegen.plan import plan_package
from specfix.codegen.target import Target
from specfix.spec import Spec
from tests.support import (
    INTEGER,
    REPO,
    TEXT,
    array,
    as_json,
    commit_all,
    openapi,
    project,
    read,
    record,
    ref,
    run,
    spawn,
    write,
)

THING = record(name=TEXT)


def classes(spec, settings=""):
    """Regenerates the project in the current folder. Gives class names by schema."""
    project(write("spec.json", spec), settings)
    run("regen").expect(0)
    return runpy.run_path("generated/api/_index.py")["SCHEMAS"]


def python(program):
    return spawn(sys.executable, "-B", "-c", program, env={"PYTHONPATH": "generated"})


def test_inline_bodies_and_replies_get_classes(build, style):
    api = build(REPO / "tests/models/cases/inline.yaml", "--style", style)
    assert api.NewNoteBody(text="t").to_wire() == {"text": "t"}
    assert api.CreateNoteResponse.from_json('{"id": 1}').id == 1
    assert api.model_for("POST /notes, response 200") is api.CreateNoteResponse


def test_every_place_that_can_hold_an_object():
    def reply(schema, **more):
        return {"description": "", **as_json(schema), **more}

    hook = {"post": {"requestBody": as_json(THING), "responses": {"204": {"description": ""}}}}
    body = as_json(record(inner=THING))
    body["content"] |= {
        "multipart/form-data": {"schema": THING},
        "text/xml": {"schema": record(inner=THING)},
    }
    post = {
        "operationId": "addPet",
        "parameters": [
            {"name": "filter", "in": "query", "schema": THING},
            {"name": "X-Ids", "in": "header", **as_json(array(THING))},
        ],
        "requestBody": body,
        "responses": {
            "201": reply(THING, headers={"Rate": {"schema": THING}}),
            "default": reply(THING),
        },
        "callbacks": {"added": {"{$request.body#/url}": hook}},
    }
    item = {"post": post, "get": {"responses": {"200": reply(array(THING))}}}
    spec = openapi({}, "3.1.0", paths={"/pets": item}, webhooks={"petSold": hook})
    spec["components"] |= {
        "responses": {"NotFound": reply(THING)},
        "parameters": {"Page": {"name": "page", "in": "query", "schema": THING}},
    }
    assert set(classes(spec).values()) == {
        *("AddPetFilterParameter", "AddPetXIdsParameterItem", "GetPetsResponseItem"),
        *("AddPetBody", "AddPetBodyInner", "AddPetBodyMultipart", "AddPetAddedBody"),
        *("AddPetResponse201", "AddPetResponse201RateHeader", "AddPetResponseDefault"),
        *("PetSoldBody", "NotFoundResponse", "PageParameter"),
    }


ALTERNATIVES = {
    "UCard": record(a=TEXT) | {"title": "Card"},
    "UCash": record(kind={"enum": ["cash"]}, b=TEXT),
    "UCreation": {"allOf": [ref("Tagged"), ref("Info")]},
    "UPlain": {"allOf": [ref("Plain"), ref("Info")]},
    "UItem": array(record(c=TEXT)),
    "UWithIban": record("iban", iban=TEXT, c=TEXT),
    "UWithStringD": record(d=TEXT),
    "UWithIntegerD": record(d=INTEGER),
}
PARTS = {"Tagged": record(t={"enum": ["creation"]}), "Plain": THING, "Info": record(id=INTEGER)}


@pytest.mark.parametrize("seed", range(4))
def test_an_alternative_is_named_by_what_it_is_in_any_order(build, seed):
    order = random.Random(seed).sample(list(ALTERNATIVES), len(ALTERNATIVES))
    spec = openapi({"U": {"oneOf": [ALTERNATIVES[name] for name in order]}, **PARTS})
    plan = plan_package(Spec(spec, "spec"), Target())
    places = {each.name: each.record.schema.location for each in plan.classes if each.record}
    assert [places[name][4] for name in order] == list(range(len(order)))


def test_alternatives_that_no_word_tells_apart_still_ignore_their_order():
    twins = [record(a=record(b=each)) for each in (TEXT, INTEGER)]
    meanings = []
    for order in (twins, twins[::-1]):
        plan = plan_package(Spec(openapi({"U": {"oneOf": order}}), "spec"), Target())
        outer = [each for each in plan.classes if "a" in each.attributes]
        meanings.append({c.name: order[c.record.schema.location[4]] for c in outer})
    assert meanings[0] == meanings[1] and len(meanings[0]) == 2


def test_drift_says_when_an_inline_class_goes_and_its_data_stays():
    def spec(schema):
        post = {"requestBody": as_json(schema), "responses": {"204": {"description": ""}}}
        return openapi({"Thing": THING}, paths={"/a": {"post": post}})

    classes(spec(THING))
    run("drift", "--against", write("new.json", spec(ref("Thing")))).expect(1, "PostABody is gone")


def test_adding_a_schema_renames_nothing():
    schemas = {"Pet": record(collar=record(bell=THING)), "a.v1.Event": THING, "toy": THING}
    before = classes(openapi(schemas))
    commit_all()
    schemas |= dict.fromkeys(("PetCollar", "b.v1.Event", "Toy"), record(other=TEXT))
    after = classes(openapi(schemas))
    added = {"PetCollar": "PetCollarSchema", "b.v1.Event": "BV1Event", "Toy": "ToySchema"}
    assert after == before | added
    run("regen", "--check").expect(0)
    run("review", "--base=HEAD").expect(0)


def test_review_sees_a_rename_that_comes_from_deleting_the_package():
    classes(openapi({"Pet": record(collar=THING)}))
    commit_all()
    Path("generated/api/_index.py").unlink()
    classes(openapi({"Pet": record(collar=THING), "PetCollar": record(other=TEXT)}))
    run("review", "--base=HEAD").expect(1, "PetCollar is now PetCollarInline")


def test_names_of_your_own():
    schemas = {"nullable-simple-user": record(plan=THING), "Team": record(lead=THING)}
    table = '[packages.api.names]\n"nullable-simple-user" = "User"\nTeamLead = "Lead"\n'
    names = classes(openapi(schemas), table)
    assert sorted(names.values()) == ["Lead", "Team", "User", "UserPlan"]
    python("import api; assert api.User(plan={}).plan == api.UserPlan()").expect(0)
    assert classes(openapi(schemas))["nullable-simple-user"] == "NullableSimpleUser"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('Pets = "A"', "Did you mean 'Pet'"),
        ('Pet = "Toy"', "but 'Toy' has it"),
        ('Pet = "TOY"', "but 'Toy' has it"),
        ('Pet = "A"\nToy = "A"', "but 'Pet' has it"),
        ('Pet = "A; import os"', "cannot be the name"),
        ('Pet = "None"', "cannot be the name"),
        ('a.Pet = "A"', "in quotes"),
    ],
)
def test_a_name_that_cannot_be_is_refused(entry, message):
    project(
        write("spec.json", openapi({"Pet": THING, "Toy": THING})), f"[packages.api.names]\n{entry}"
    )
    run("regen").expect(2, message)
    assert not Path("generated").exists()


@pytest.mark.slow
def test_the_classes_of_common_crds_have_words_for_names(corpus):
    project((corpus / "crds").as_posix())
    run("regen").expect(0)
    names = runpy.run_path("generated/api/_index.py")["SCHEMAS"]
    assert len(names) > 300
    for schema, name in names.items():
        last = re.sub(r"\W", "", schema.rpartition(".")[2])
        assert name.lower().endswith(last.lower()) and len(name) <= 80


@pytest.mark.slow
def test_no_class_of_github_changes_its_meaning(corpus):
    def meanings(version):
        spec = Spec(read(corpus / f"specs/github-{version}.json.gz"), "github")
        plan = plan_package(spec, Target())
        return {each.name: each for each in plan.classes if each.record}

    def tags(record):
        enums = {key: record.enum_of(key) for key in record.members}
        return {key: json.dumps(enum) for key, enum in enums.items() if len(enum) == 1}

    old, new = meanings(22), meanings(23)
    shared = old.keys() & new.keys()
    assert len(shared) > 3000 and "RepositoryRuleDetailedWorkflows" in shared
    for name in shared:
        was, now = tags(old[name].record), tags(new[name].record)
        assert all(was[key] == now[key] for key in was.keys() & now.keys()), name
        assert old[name].attributes.keys() & new[name].attributes or not old[name].attributes, name


def test_words_are_looked_for_within_properties_and_only_equal_objects_are_counted():
    schemas = {
        "U": {"oneOf": [record(t=record(a=TEXT)), record(t=record(b=TEXT))]},
        "Same": {"oneOf": [THING | {"description": each} for each in "12"]},
        "Both": record(t=THING | {"type": ["object", "array"], "items": record(a=TEXT)}),
    }
    assert set(classes(openapi(schemas, "3.1.0")).values()) == {
        *("U", "UWithTA", "UWithTAT", "UWithTB", "UWithTBT", "Both", "BothT", "BothTItem"),
        *("Same", "SameWithName", "SameWithName2"),
    }


def test_include_takes_the_class_of_an_inline_object():
    spec = openapi({"Pet": record(collar=record(tag=ref("Tag")), toy=THING), "Tag": THING})
    assert set(classes(spec, 'include = ["PetCollar"]').values()) == {"PetCollar", "Tag"}
