"""Which overlay action a change is tied to."""

import pytest

from specfix.api import diff
from tests.support import (
    INTEGER,
    TEXT,
    array,
    as_json,
    commit_all,
    make_optional,
    openapi,
    overlay,
    pets,
    project,
    record,
    ref,
    run,
    write,
)


@pytest.mark.parametrize("command", ["diff", "regen"])
@pytest.mark.parametrize("step", [1, -1])
def test_each_change_is_tied_to_its_own_action(command, step):
    age = "$.definitions.Pet.properties.age"
    causes = {
        ("Pet", "name", "property-became-optional"): make_optional("Pet", "name"),
        ("Pet", "tag", "property-became-optional"): make_optional("Pet", "tag"),
        ("Pet", "age", "type-changed"): {"target": age, "update": {"type": "number"}},
        ("Pet", "age", "description-changed"): {"target": age, "update": {"description": "Years."}},
        ("Owner", "name", "property-removed"): {"target": "$..Owner..name", "remove": True},
    }
    actions = list(causes.values())[::step]
    project(write("spec.json", pets(Owner=record(name=TEXT, title=TEXT))))
    write("overlays/fix.json", overlay(*actions))
    done = run(command, "--format=json").expect(0)
    by_index = dict(zip(done.rows("actions", "index"), actions, strict=True))
    rows = done.rows("changes", "schema", "property", "id", "action")
    assert {row[:3]: by_index[row[3]["index"]] for row in rows} == causes


def test_of_two_actions_that_make_one_change_the_last_is_named():
    owner = "$.definitions.Pet.properties.owner"
    actions = [{"target": f"{owner}['$ref']", "remove": True}, {"target": owner, "update": TEXT}]
    project(write("spec.json", pets()))
    write("overlays/fix.json", overlay(*actions))
    assert [each["target"] for each in run("diff", "--format=json").rows("changes", "action")] == [
        owner
    ]


def test_a_reply_that_now_refers_to_another_schema_is_tied_to_the_action_on_its_operation():
    reply = "$.paths['/pets'].get.responses['200']"
    spec = pets() | {
        "paths": {"/pets": {"get": {"responses": {"200": {"$ref": "#/responses/Many"}}}}},
        "responses": {"Many": {"description": "", "schema": array({"$ref": "#/definitions/Pet"})}},
    }
    actions = [
        {"target": f"{reply}['$ref']", "remove": True},
        {"target": reply, "update": {"description": "", "schema": {"$ref": "#/definitions/Pet"}}},
        {"target": "$.definitions.Owner", "update": {"properties": {"city": TEXT}}},
    ]
    project(write("spec.json", spec))
    write("overlays/fix.json", overlay(*actions))
    causes = dict(run("diff", "--format=json").rows("changes", "id", "action"))
    assert causes["type-changed"]["target"] == reply


def causes(spec, *actions):
    """The index of the action for each change, by the change's property or else its id."""
    project(write("spec.json", spec))
    write("overlays/fix.json", overlay(*actions))
    changes = diff().changes
    return {change.property or change.id: change.action.index for change in changes}


@pytest.mark.parametrize(
    "part",
    [
        "requestBody.content['application/json']",
        "responses['200'].content['application/json']",
        "parameters[0]",
    ],
)
def test_a_repointed_part_is_not_tied_to_a_later_action_on_another_part_of_its_operation(part):
    operation = {
        "parameters": [{"name": "q", "in": "query", "schema": ref("Old")}],
        "requestBody": as_json(ref("Old")),
        "responses": {
            "200": {"description": "", **as_json(ref("Old"))},
            "404": {"description": ""},
        },
    }
    spec = openapi({"Old": TEXT, "New": INTEGER}, paths={"/a": {"post": operation}})
    repoint = {"target": f"$.paths['/a'].post.{part}.schema", "update": ref("New")}
    describe = {"target": "$.paths['/a'].post.responses['404']", "update": {"description": "No."}}
    assert causes(spec, repoint, describe)["type-changed"] == 0


def test_an_item_of_a_list_is_tied_to_the_action_on_that_item_or_on_the_whole_list():
    required = "$.definitions.Pet.required"
    add_age = {"target": required, "update": ["age"]}
    assert causes(pets(), add_age, make_optional("Pet", "tag")) == {"age": 0, "tag": 1}

    remove_all = {"target": required, "remove": True}
    expected = {"name": 1, "tag": 1}
    assert causes(pets(), make_optional("Pet", "tag"), remove_all) == expected


def test_an_item_within_an_all_of_is_tied_to_its_own_action_and_not_to_a_namesakes():
    merged = {"allOf": [record("a", "b", "c", a=TEXT, b=TEXT, c=TEXT), record(d=TEXT)]}
    actions = [
        {"target": "$.definitions.Toy.allOf[0].required[?@ == 'a']", "remove": True},
        {"target": "$.definitions.Toy.allOf[0].required[?@ == 'b']", "remove": True},
        {"target": "$.definitions.Toy.allOf[1].properties.d", "update": {"maxLength": 9}},
    ]
    assert causes(pets(Toy=merged), *actions) == {"a": 0, "b": 1, "d": 2}


def test_a_change_that_upstream_made_is_tied_to_no_action_nearby():
    project(write("spec.json", pets()))
    commit_all()
    write("spec.json", pets(Owner=record(name=TEXT | {"maxLength": 9})))
    action = {"target": "$.definitions.Owner.properties.name", "update": {"minLength": 1}}
    write("overlays/fix.json", overlay(action))
    rows = run("review", "--base=HEAD", "--format=json").rows("changes", "pointer", "action")
    assert {pointer.rpartition("/")[2]: bool(cause) for pointer, cause in rows} == {
        "maxLength": False,
        "minLength": True,
    }


def test_an_edited_action_is_known_by_its_target_or_its_reason_and_causes_what_it_no_longer_does():
    def bound(name, description="", **keywords):
        target = f"$.definitions.Pet.properties.{name}"
        return {"target": target, "description": description, "update": keywords}

    project(write("spec.json", pets()))
    old = [bound("name", maxLength=9), make_optional("Pet", "tag"), bound("owner", title="A")]
    write("overlays/fix.json", overlay(*old))
    commit_all()
    new = [make_optional("Pet", "name"), bound("name", minLength=1), bound("age", minimum=0)]
    write("overlays/fix.json", overlay(*new))

    done = run("review", "--base=HEAD", "--format=json")
    assert done.rows("actions", "edit") == ["changed", "changed", "added", "removed"]
    rows = done.rows("changes", "property", "id", "action")
    indexes = {(name, change): cause["index"] for name, change, cause in rows if cause}
    assert indexes["name", "bound-loosened"] == indexes["name", "bound-tightened"] == 1
    assert indexes["name", "property-became-optional"] == 0
