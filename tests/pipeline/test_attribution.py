"""Which overlay action a change is tied to."""

import pytest

from tests.support import TEXT, array, make_optional, overlay, pets, project, record, run, write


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
