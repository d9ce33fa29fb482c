"""A diff as an overlay, which replays its changes or backports some of them."""

import json
import random
from copy import deepcopy
from pathlib import Path

import pytest

from specfix.document import same, value_at
from tests.diff.specs import serving
from tests.support import (
    TEXT,
    array,
    diff,
    holding,
    openapi,
    project,
    read,
    record,
    ref,
    run,
    write,
)
from tests.support.strategies import random_schemas


def edit_at_random(chance, schema):
    """Makes one edit to one property, and gives the row that it must cause."""
    name = chance.choice(sorted(schema["properties"]))
    required = schema.pop("required", [])
    kind = chance.choice(
        ["add", "toggle", "retype", "describe"] + ["remove"] * (len(schema["properties"]) > 1)
    )
    change = {"add": "property-added", "remove": "property-removed", "retype": "type-changed"}.get(
        kind, "description-changed"
    )
    if kind == "add":
        name = chance.choice(["it's", 'say "hi"', "a\\b", "new\nline"])
        schema["properties"][name] = array(TEXT)
    elif kind == "toggle":
        change = f"property-became-{'optional' if name in required else 'required'}"
        required = sorted({*required} ^ {name})
    elif kind == "remove":
        del schema["properties"][name]
        required = [each for each in required if each != name]
    elif kind == "retype":
        schema["properties"][name] = {"type": ["boolean", "object"]}
    else:
        schema["properties"][name]["description"] = "New words."
    schema.update({"required": required} if required else {})
    return change, name


@pytest.mark.parametrize("seed", range(25))
def test_every_random_edit_is_reported_and_the_overlay_replays_them(seed):
    chance = random.Random(seed)
    old = json.loads(json.dumps(random_schemas(chance, count=8)))
    new = deepcopy(old)
    expected = {
        (name, *edit_at_random(chance, new[name])) for name in chance.sample(sorted(new), 5)
    }
    rows = diff(openapi(old, "3.1.0"), openapi(new, "3.1.0")).rows(
        "changes", "schema", "id", "property"
    )
    assert expected <= set(rows) and {row[0] for row in rows} == {row[0] for row in expected}
    assert_replays("old.json", "new.json")


def assert_replays(old, new):
    write("fix.yaml", run("diff", old, new, "--format", "overlay").expect(0).out.encode())
    run("lint", "fix.yaml").expect(0)
    run("apply", old, "fix.yaml", "--strict", "-o", "replayed.json").expect(0)
    assert same(read("replayed.json"), read(new))


def test_no_difference_is_still_a_valid_overlay():
    write("spec.json", holding(TEXT))
    run("lint", "-", stdin=run("diff", "spec.json", "spec.json", "--format=overlay").out).expect(0)
    run("diff", "spec.json", "spec.json", "--only", "schema-adde").expect(2, "'schema-added'")


def test_docker_reads_in_one_page_and_replays(corpus):
    specs = [corpus / f"specs/docker-1.{minor}.yaml" for minor in (43, 44)]
    assert len(run("diff", *specs).expect(0, "ImageSummary.VirtualSize").out.splitlines()) < 40
    assert_replays(*specs)


def test_upstreams_later_fixes_can_be_backported(corpus):
    old, new = (corpus / f"kubernetes/swagger-1.{minor}.json" for minor in (33, 36))
    done = run("diff", old, new, "--only", "property-became-optional", "--format", "overlay")
    run(
        "apply", old, write("backport.yaml", done.out.encode()), "--strict", "-o", "out.json"
    ).expect(0)
    assert set(run("diff", old, "out.json", "--format=json").rows("changes", "id")) == {
        "property-became-optional"
    }
    assert "required" not in value_at(
        read(Path("out.json")), ("definitions", "io.k8s.api.networking.v1.NetworkPolicySpec")
    )


def test_a_backport_leaves_a_shared_schema_alone():
    colour = {"type": "string", "enum": ["red", "green"]}
    old = openapi({"Colour": colour, "Pet": record(colour=ref("Colour"))})
    new = openapi({"Colour": colour, "Pet": record(colour=colour | {"enum": ["red"]})})
    diff(old, new)
    done = run("diff", "old.json", "new.json", "--only", "enum-value-removed", "--format=overlay")
    run("apply", "old.json", write("fix.yaml", done.out.encode()), "-o", "out.json").expect(0)
    assert read("out.json") == new


def backported(old, new, change_id):
    diff(old, new)
    done = run("diff", "old.json", "new.json", "--only", change_id, "--format=overlay")
    run("apply", "old.json", write("fix.yaml", done.out.encode()), "-o", "out.json").expect(0)
    return read("out.json")


def test_a_backport_brings_the_new_schemas_that_it_refers_to():
    old = openapi({"Pet": record(name=TEXT)})
    schemas = {
        "Pet": record("toy", name=TEXT, toy=ref("Toy"), age=ref("Life/properties/age")),
        "Toy": record(maker=ref("Maker")),
        "Maker": TEXT,
        "Life": record(age=TEXT),
    }
    new = openapi(schemas | {"Unrelated": TEXT})
    assert backported(old, new, "property-added") == openapi(schemas)


def test_a_backport_removes_several_items_of_one_list():
    def taking(names):
        return serving(parameters=[{"name": name, "in": "query", "schema": TEXT} for name in names])

    old, new = taking("abcdefghijkl"), taking("abdefghijl")
    assert backported(old, new, "parameter-removed") == new


def test_a_change_to_the_python_alone_gives_no_action():
    def spec(name):
        operation = {"operationId": name, "responses": {"204": {"description": ""}}}
        return write(f"{name}.json", openapi({}, paths={"/a": {"get": operation}}))

    project(spec("old"), "api = true")
    options = ("--only", "method-renamed", "--format", "overlay")
    run("diff", "old.json", spec("new"), *options).expect(0, "There is no difference")
