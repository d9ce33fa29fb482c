"""Every action is applied, redundant, skipped or broken."""

from pathlib import Path

import pytest
from support import TEXT, make_optional, overlay, pets, record, ref, run, snapshot, write

SKIP = {"x-specfix": {"if-missing": "skip"}}
SPEC = pets(
    Colour={"type": "string", "enum": ["red", "green"]},
    Cat={"allOf": [ref("Pet"), record("lives", lives=TEXT)]},
)


def regen(*actions, options=()):
    write("spec.json", SPEC)
    write("fix.json", overlay(*actions))
    return run("regen", "--spec", "spec.json", "--overlay", "fix.json", "--out", "api", *options)


def remove(path):
    return {"target": f"$.definitions.{path}", "remove": True}


@pytest.mark.parametrize(
    ("action", "outcome"),
    [
        (make_optional("Pet", "tag"), "applied"),
        (make_optional("Pet", "age"), "redundant"),
        (make_optional("Owner", "name"), "redundant"),
        (remove("Cat.allOf[1].required[?@ == 'age']"), "redundant"),
        (remove("Colour.enum[?@ == 'blue']"), "redundant"),
        (remove("Pet.properties.name.enum"), "redundant"),
        ({"target": "$.definitions.Pet", "update": {"required": ["name"]}}, "redundant"),
        ({"target": "$.definitions.Pet.properties.age.type", "update": "integer"}, "redundant"),
        (make_optional("Dog", "tag", **SKIP), "skipped"),
        (make_optional("Dog", "tag"), "broken"),
        (make_optional("Pet", "tga"), "broken"),
        (make_optional("Pet", "tga", **SKIP), "broken"),
        (make_optional("Owner", "nmae"), "broken"),
        (remove("Colour.enum[?@ == 'Green']"), "broken"),
        (remove("Colour.enum[?@ == 'rde']"), "broken"),
        (remove("Pet.properties.format"), "broken"),
        ({"target": "$.definitons.Pet", "remove": True, **SKIP}, "broken"),
        ({"target": "$.definitions.Pet", "copy": "$.definitions.*"}, "broken"),
    ],
)
def test_outcome(action, outcome):
    done = regen(action, options=["--format", "json"]).expect(int(outcome == "broken"))
    assert done.rows("actions", "overlay", "index", "outcome") == [("fix.json", 0, outcome)]
    assert Path("api").exists() == (outcome != "broken")


def test_a_misspelt_target_names_its_line_and_the_nearest_key_and_writes_nothing():
    regen(make_optional("Pet", "tag")).expect(0)
    write(
        "typos.yaml",
        """
        overlay: 1.1.0
        info: {title: t, version: '1'}
        actions:
          - target: $.definitions.Pet.properties.ownr.description
            update: x
          - target: $.definitions.Pet.required[?@ == 'nmae']
            remove: true
        """,
    )
    before = snapshot()
    run("regen", "--spec", "spec.json", "--overlay", "typos.yaml", "--out", "api").expect(
        1,
        "typos.yaml:4: The target matches nothing: $.definitions.Pet.properties has no 'ownr'. "
        "Did you mean 'owner'?",
        "typos.yaml:6: The target matches nothing: $.definitions.Pet has no property 'nmae'. "
        "Did you mean 'name'?",
    )
    assert snapshot() == before


def test_a_dotted_name_without_brackets_is_explained():
    write("spec.json", pets(**{"io.k8s.Job": record(a=TEXT)}))
    write("fix.json", overlay(remove("io.k8s.Job")))
    run("apply", "spec.json", "fix.json").expect(0, "['io.k8s.Job']")


def test_strict_fails_on_a_redundant_action():
    regen(make_optional("Pet", "age"), options=["--strict"]).expect(1, "redundant")
    run("apply", "spec.json", "fix.json", "--strict").expect(1, "redundant")


def test_apply_only_warns_of_a_broken_action_unless_strict():
    regen(make_optional("Pet", "tga"))
    run("apply", "spec.json", "fix.json").expect(0, "warning: fix.json")
    run("apply", "spec.json", "fix.json", "--strict", "-o", "out.json").expect(1, "error: fix.json")
    assert not Path("out.json").exists()


def test_folders_and_globs_apply_in_name_order():
    for name in ("2", "10", "1"):
        write(f"fixes/{name}.yaml", overlay({"target": "$.order", "update": name}))
    write("fixes/notes.txt", "not an overlay")
    for overlays in ("fixes", "fixes/*.yaml"):
        assert (
            run("apply", "-", overlays, stdin="order: []").out == "order:\n- '1'\n- '10'\n- '2'\n"
        )
    run("apply", "-", "fixes/*.yml", stdin="{}").expect(2, "No overlay matches")
    run("apply", "-", "builtin:kubernets", stdin="{}").expect(2, "'builtin:kubernetes'")
