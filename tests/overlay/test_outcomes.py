"""Every action is applied, redundant, skipped or broken."""

from pathlib import Path

import pytest

from tests.support import (
    TEXT,
    array,
    commit_all,
    make_optional,
    overlay,
    pets,
    project,
    read,
    record,
    ref,
    run,
    snapshot,
    write,
)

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


def outcomes(schemas, *actions):
    write("spec.json", pets(**schemas))
    done = run(
        "apply",
        "spec.json",
        write("fix.json", overlay(*actions)),
        "-o",
        "out.json",
        "--format=json",
    )
    return done.rows("actions", "outcome"), done.err


STATUS = {"type": "string", "enum": ["a"], "pattern": "a"}
NEEDS_A = record("a", a=STATUS)
NULL = {"type": "null"}


@pytest.mark.parametrize(
    ("cat", "path", "place"),
    [
        (record(a=ref("Status")), "properties.a.enum", "Status"),
        (record(a=ref("Status")), "properties.a.pattern", "Status"),
        (record(a={"allOf": [ref("Status")]}), "properties.a.enum", "Status"),
        (record(a={"anyOf": [ref("Status"), NULL]}), "properties.a.enum", "Status"),
        (record(a={"oneOf": [{"const": "a"}, {"const": "b"}]}), "properties.a.enum", "Cat"),
        (record(a={"type": ["string", "null"]}), "properties.a.nullable", "Cat"),
        ({"unevaluatedProperties": False}, "additionalProperties", "Cat"),
        (record(a={"const": "a"}), "properties.a.enum", "Cat"),
        (record(a=array(ref("Status"))), "properties.a.items.enum", "Status"),
        ({"allOf": [ref("Base"), record(a=TEXT)]}, "allOf[1].properties.a.enum", "Base"),
        (ref("Base"), "required[?@ == 'a']", "Base"),
        ({"allOf": [ref("Base")]}, "required", "Base"),
        ({"allOf": [ref("Base")], **record("b", b=TEXT)}, "required[?@ == 'a']", "Base"),
        ({"allOf": [ref("Base"), record(b=TEXT)]}, "allOf[1].required[?@ == 'a']", "Base"),
        ({"allOf": [record(a=TEXT)], "required": ["a"]}, "allOf[0].required[?@ == 'a']", "Cat"),
    ],
)
def test_a_constraint_that_moved_and_still_binds_breaks_its_removal(cat, path, place):
    results, said = outcomes({"Cat": cat, "Status": STATUS, "Base": NEEDS_A}, remove(f"Cat.{path}"))
    assert results == ["broken"] and f"still binds, from $.definitions.{place}" in said


@pytest.mark.parametrize(
    ("cat", "path"),
    [
        (record(a=ref("Status")), "properties.a.maxLength"),
        (record(a={"anyOf": [ref("Status"), TEXT]}), "properties.a.enum"),
        (record(a={"allOf": [{"readOnly": False}]}), "properties.a.readOnly"),
        (record(a=ref("Cat/properties/a")), "properties.a.enum"),
        (record(a=TEXT) | {"oneOf": [{"required": ["a"]}, record()]}, "required[?@ == 'a']"),
    ],
)
def test_a_constraint_that_no_longer_binds_leaves_its_removal_redundant(cat, path):
    assert outcomes({"Cat": cat, "Status": STATUS}, remove(f"Cat.{path}"))[0] == ["redundant"]


def test_an_overlay_may_remove_a_constraint_from_its_old_place_and_its_new():
    schemas = {"Cat": record(a=ref("Status")), "Status": STATUS}
    actions = remove("Cat.properties.a.enum"), remove("Status.enum")
    assert outcomes(schemas, *actions)[0] == ["redundant", "applied"]


def test_an_emptied_required_can_be_filled_again_and_is_never_copied():
    schemas = {"A": record("a", a=TEXT, b=TEXT), "B": {}}
    actions = (
        make_optional("A", "a"),
        {"target": "$.definitions.B", "copy": "$.definitions.A"},
        {"target": "$.definitions.A.required", "update": ["b"]},
    )
    assert outcomes(schemas, *actions)[0] == ["applied"] * 3
    corrected = read("out.json")["definitions"]
    assert corrected["A"]["required"] == ["b"] and "required" not in corrected["B"]


def test_another_tools_key_warns_and_fails_only_lint():
    write("spec.json", SPEC)
    fix = {**overlay(make_optional("Pet", "tag", owner="docs")), "generator": "x"}
    write("fix.json", {**fix, "info": {**fix["info"], "contact": "x"}})
    for command in (
        ("apply", "spec.json"),
        ("regen", "--spec=spec.json", "--out=api", "--overlay"),
    ):
        done = run(*command, "fix.json").expect(0, "1 applied", "warning: fix.json:", "'owner'")
        assert done.err.count("is ignored") == 3
    run("lint", "fix.json").expect(1, "Unknown key 'owner'")


@pytest.mark.parametrize(
    "keys",
    [
        {"updates": {}},
        {"update": {"a": 1}, "Remove": True},
        {"delete": True},
        {"remove": True, "x_specfix": {}},
        {"remove": True, "x-specfix": {"owner": "docs"}},
    ],
)
def test_a_key_that_was_meant_to_have_an_effect_is_an_error(keys):
    regen({"target": "$.info", **keys}).expect(2, "Unknown key")


def test_equal_changes_by_two_actions_keep_both_reasons():
    reply = {"200": {"description": "ok", "schema": array(TEXT)}}
    write("spec.json", {**SPEC, "paths": {f"/{n}": {"get": {"responses": reply}} for n in "abc"}})
    actions = [
        {"target": f"$.paths[{paths}]..schema", "description": reason, "update": {"type": "object"}}
        for paths, reason in (("'/a'", "REASON-A"), ("'/b', '/c'", "REASON-B"))
    ]
    project()
    run("regen").expect(0)
    commit_all()
    write("overlays/fix.json", overlay(*actions))
    for command in (["regen"], ["diff"], ["review", "--base=main"]):
        rows = run(*command, "--format=json").rows("changes", "action", "operations")
        assert [(action["index"], count) for action, count in rows] == [(0, 1), (1, 2)]
    changes = Path("generated/api/CHANGES.md").read_text()
    assert "REASON-A" in changes and "REASON-B" in changes


def test_credentials_in_a_link_reach_no_file_and_no_report():
    link = "https://me:s3cret@bugs.example/show?id=7&private_token=s3cret&x=s3cret#key=s3cret"
    project()
    write("spec.json", SPEC)
    run("regen").expect(0)
    commit_all()
    action = make_optional(
        "Pet", "tag", description=f"See {link}.", **{"x-specfix": {"link": link}}
    )
    write("overlays/fix.json", overlay(action))
    said = [run("patch", "optional", "Pet.name", "--reason", link, "--link", link).expect(0)]
    for report_format in ("text", "json", "markdown", "github"):
        said.append(run("regen", "--format", report_format).expect(0))
        said.append(run("review", "--base=main", "--format", report_format).expect(0))
    Path("overlays/fix.json").unlink()
    assert "s3cret" not in str(said) + str(snapshot())
    assert "https://bugs.example/show?id=7&" in Path("generated/api/pet.py").read_text()


def test_a_removal_that_applies_but_lifts_nothing_warns():
    schemas = {"Cat": {"allOf": [ref("Base")], "required": ["a"]}, "Base": NEEDS_A}
    results, said = outcomes(schemas, make_optional("Cat", "a"))
    assert results == ["applied"] and "applies, but the constraint still binds" in said
    assert outcomes(schemas, make_optional("Cat", "a"), make_optional("Base", "a"))[1] == ""


def test_replacing_an_enum_that_has_moved_is_broken():
    schemas = {"Cat": record(a={"allOf": [ref("Status")]}), "Status": STATUS}
    wider = {"target": "$.definitions.Cat.properties.a", "update": {"enum": ["a", "b"]}}
    assert outcomes(schemas, remove("Cat.properties.a.enum"), wider)[0] == ["broken", "applied"]
    assert "Status" in outcomes(schemas, remove("Cat.properties.a.enum[?@ == 'a']"))[1]


def test_an_action_that_a_later_one_builds_on_keeps_its_reason():
    home = "$.definitions.Pet.properties"
    first = {"target": home, "description": "REASON-A", "update": {"n": TEXT}, "date": 2024}
    regen(first, {"target": f"{home}.n", "description": "REASON-B", "update": {"x-nullable": True}})
    assert all(why in Path("api/CHANGES.md").read_text() for why in ("REASON-A", "REASON-B"))
