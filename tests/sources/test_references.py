"""Specs in several files."""

import os
from pathlib import Path

import pytest

from tests.support import TEXT, array, openapi, overlay, project, read, record, run, write
from tests.support.webserver import WebServer

RESPONSE = {"description": "ok", "content": {"a/b": {"schema": {"$ref": "../models/pet.yaml"}}}}
FILES = {
    "api.json": openapi(
        {"Pet": {"$ref": "models/pet.yaml"}, "Tag": record(name=TEXT)},
        paths={"/pets": {"$ref": "paths/pets.json"}},
    ),
    "paths/pets.json": {"get": {"responses": {"200": RESPONSE}}},
    "models/pet.yaml": record(
        "owner",
        owner={"$ref": "people.json#/Owner"},
        tag={"$ref": "../api.json#/components/schemas/Tag"},
    ),
    "models/people.json": {
        "Owner": record(pets=array({"$ref": "pet.yaml"}), home={"$ref": "#/Address"}),
        "Address": record(city=TEXT),
    },
}


def referring_to(target):
    return openapi({"Pet": record(owner={"$ref": target})})


def test_relative_references_become_named_schemas_that_overlays_can_address(build):
    for name, content in FILES.items():
        write(f"specs/{name}", content)
    write(
        "fix.json",
        overlay({"target": "$.components.schemas.Address", "update": {"required": ["city"]}}),
    )
    api = build(Path("specs/api.json").resolve(), "--overlay", "fix.json")
    pet = api.Pet.from_wire({"owner": {"pets": [{"owner": {}}], "home": {"city": "x"}}, "tag": {}})
    assert [type(model) for model in (pet.owner.pets[0], pet.owner.home, pet.tag)] == [
        api.Pet,
        api.Address,
        api.Tag,
    ]
    with pytest.raises(api.ModelError):
        api.Address()


def test_the_files_of_a_url_are_pinned_with_it_and_watched_for_drift(web):
    for name, content in FILES.items():
        web.serve(content, f"/v1/{name}")
    project(f"{web.url}/v1/api.json")
    assert run("regen", "--format=json").expect(0).rows("problems") == []
    assert "get" in read("upstream/api.json")["paths"]["/pets"]
    asked = len(web.requests)
    run("regen", "--check").expect(0)
    assert len(web.requests) == asked
    web.serve(
        {**FILES["models/people.json"], "Address": record(town=TEXT)}, "/v1/models/people.json"
    )
    run("drift").expect(1, "Address.city")


def test_other_references_are_refused_by_name_and_never_followed(web):
    outside = write("secret/owner.json", record(name=TEXT)).resolve()
    targets = [
        "../secret/owner.json",
        "%2e%2e/secret/owner.json",
        outside.as_uri(),
        web.serve(record(name=TEXT)),
    ]
    if os.name == "posix":
        Path("specs").mkdir()
        Path("specs/link.json").symlink_to(outside)
        targets.append("link.json")
    for target in targets:
        write("specs/api.json", referring_to(target))
        run("regen", "--spec", "specs/api.json", "--out", "api").expect(2, target, "allow-refs")
        run("diff", "specs/api.json", "specs/api.json").expect(2, target)
    assert web.requests == []
    for target in (outside.as_uri(), targets[3]):
        with WebServer() as other:
            run("regen", "--spec", other.serve(referring_to(target)), "--out", "api").expect(
                2, target
            )
    assert web.requests == []


def test_the_config_can_allow_a_place_and_an_overlay_can_remove_a_reference(web):
    write("common/owner.json", record(name=TEXT))
    for target in ("../common/owner.json", web.serve(record(name=TEXT), "/common/owner.json")):
        write("specs/api.json", referring_to(target))
        project("specs/api.json", f'allow-refs = ["common", "{web.url}/common"]')
        run("regen").expect(0, "2 classes")
    project("specs/api.json")
    write("overlays/fix.json", overlay({"target": "$..owner['$ref']", "remove": True}))
    run("regen").expect(0, "1 class;")


def test_files_that_refer_to_each_other_without_end_are_refused():
    write("a.json", {"$ref": "b.json"})
    write("b.json", {"$ref": "a.json"})
    write("api.json", openapi({}, paths={"/a": {"$ref": "a.json"}}))
    run("regen", "--spec", "api.json", "--out", "api").expect(2, "loop")


def test_a_spec_on_the_command_line_goes_by_the_projects_allow_refs():
    for name in ("old", "new"):
        write(f"common/{name}.json", record(**{name: TEXT}))
        write(f"specs/{name}.json", openapi({"Pet": {"$ref": f"../common/{name}.json"}}))
    commands = (
        ("diff", "specs/old.json", "specs/new.json"),
        ("check", write("pet.json", {}), "--schema=Pet", "--spec=specs/old.json"),
        ("regen", "--spec=specs/old.json", "--out=api"),
    )
    for command in commands:
        run(*command).expect(2, "allow-refs")
    project("specs/old.json", 'allow-refs = ["common"]')
    for command in commands:
        run(*command).expect(0)
    run(*commands[0], "--fail-on=breaking").expect(1, "Pet.old")
