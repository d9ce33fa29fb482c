"""Which changes count, which fail a run, and which version they call for."""

import json

import pytest

from specfix.api import diff
from tests.support import INTEGER, TEXT, as_json, openapi, overlay, project, record, ref, run, write

LEVELS = ["docs", "safe", "caution", "breaking"]
BEFORE = record("name", name=TEXT, age=INTEGER)
AFTER = {
    "docs": record("name", name=TEXT | {"description": "New."}, age=INTEGER),
    "safe": record("name", name=TEXT, age=INTEGER, tag=TEXT),
    "caution": record(name=TEXT, age=INTEGER),
    "breaking": record("name", name=TEXT),
}
BUMPS = {"docs": "patch", "safe": "minor", "caution": "minor", "breaking": "major"}


def returning(name):
    return {"get": {"responses": {"200": {"description": "One.", **as_json(ref(name))}}}}


def drift(old, new, settings="", *options):
    project(write("old.json", old), settings)
    return run("drift", "--against", write("new.json", new), *options)


def accept(**keys):
    lines = [f'{key} = "{value}"' for key, value in ({"reason": "Unused."} | keys).items()]
    return "\n".join(["[[packages.api.accept]]", *lines, ""])


@pytest.mark.parametrize("level", LEVELS)
def test_a_change_fails_from_its_level_down_and_sets_the_bump(level):
    old = write("old.json", openapi({"Pet": BEFORE}))
    new = write("new.json", openapi({"Pet": AFTER[level]}))
    failing = [name for name in [*LEVELS, "never"] if not diff(old, new, fail_on=name).ok]
    assert failing == LEVELS[: LEVELS.index(level) + 1]
    assert diff(old, new).bump == BUMPS[level]
    assert diff(old, old).bump == "none"


def test_the_gravest_change_comes_first_and_only_hides_a_row_but_not_its_bump():
    old = write("old.json", openapi(dict.fromkeys(LEVELS, BEFORE)))
    new = write("new.json", openapi(AFTER))
    assert [change.level for change in diff(old, new).changes] == LEVELS[::-1]

    report = diff(old, new, only="property-added", fail_on="breaking")
    assert [change.id for change in report.changes] == ["property-added"]
    assert (report.ok, report.bump) == (True, "major")


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_of_several_packages_the_worst_sets_the_status_and_the_bump(names):
    write("spec.json", openapi({"Pet": BEFORE}))
    write("a.json", overlay({"target": "$..Pet.properties.age", "remove": True}))
    write("b.json", overlay({"target": "$..Pet.properties", "update": {"tag": TEXT}}))
    table = '[packages.{0}]\nsource = "spec.json"\noverlays = ["{0}.json"]\n'
    write("specfix.toml", "".join(table.format(name) for name in names))
    done = run("diff", "--fail-on=breaking", "--format=json").expect(1)
    assert json.loads(done.out)["bump"] == "major"
    assert done.rows("changes", "package") == list(names)
    assert diff(package="b", fail_on="breaking").ok


@pytest.mark.parametrize(
    ("keys", "is_accepted"),
    [
        ({"id": "property-removed"}, True),
        ({"id": "*-removed", "schema": "P*", "property": "age"}, True),
        ({"id": "property-added"}, False),
        ({"id": "property-removed", "schema": "pet"}, False),
        ({"id": "property-removed", "property": "name"}, False),
        ({"id": "property-removed", "operation": "GET *"}, False),
    ],
)
def test_an_accept_entry_must_match_in_every_key_and_never_lowers_the_bump(keys, is_accepted):
    specs = openapi({"Pet": BEFORE}), openapi({"Pet": AFTER["breaking"]})
    done = drift(*specs, accept(**keys), "--format=json").expect(0 if is_accepted else 1)
    assert done.rows("changes", "accepted") == ["Unused." if is_accepted else None]
    assert done.rows("problems", "id") == ([] if is_accepted else ["accept-unused"])
    assert json.loads(done.out)["bump"] == "major"


def test_the_last_accept_entry_gives_the_reason_and_none_that_matches_is_unused():
    entries = accept(id="*", reason="First.") + accept(id="property-*", reason="Last.")
    specs = openapi({"Pet": BEFORE}), openapi({"Pet": AFTER["breaking"]})
    done = drift(*specs, entries, "--format=json").expect(0)
    assert (done.rows("changes", "accepted"), done.rows("problems")) == (["Last."], [])


@pytest.mark.parametrize(("operation", "status"), [("GET /a", 1), ("GET /*", 0)])
def test_a_change_to_several_operations_is_accepted_only_for_all_of_them(operation, status):
    def spec(schema):
        replies = {"get": {"responses": {"200": {"$ref": "#/components/responses/One"}}}}
        document = openapi({}, paths={"/a": replies, "/b": replies})
        document["components"]["responses"] = {"One": {"description": "", **as_json(schema)}}
        return document

    entry = accept(id="*", operation=operation)
    done = drift(spec(TEXT), spec(INTEGER), entry, "--format=json").expect(status)
    assert done.rows("changes", "labels") == [["GET /a", "GET /b"]]


@pytest.mark.parametrize(("attribute", "lines"), [("age", [2]), ("name", [])])
def test_with_used_by_only_a_change_that_is_used_fails(attribute, lines):
    write("app.py", f"from api import Pet\nprint(Pet(name='Rex').{attribute})")
    specs = openapi({"Pet": BEFORE}), openapi({"Pet": AFTER["breaking"]})
    done = drift(*specs, "", "--used-by=app.py", "--format=json").expect(1 if lines else 0)
    uses = [{"file": "app.py", "line": line, "possible": False} for line in lines]
    assert done.rows("changes", "uses") == [uses]
    assert json.loads(done.out)["bump"] == "major"


def shop(pet=BEFORE, toy=BEFORE, pets_path="/pets", toys_path="/toys", server="/v1"):
    paths = {pets_path: returning("Pet"), toys_path: returning("Toy")}
    return openapi({"Pet": pet, "Toy": toy}, paths=paths, servers=[{"url": server}])


@pytest.mark.parametrize(
    ("settings", "new", "counts"),
    [
        ("", shop(pet=AFTER["breaking"]), True),
        ("", shop(pet=record("name", name=TEXT, age=INTEGER, toy=ref("Toy"))), True),
        ("", shop(toy=AFTER["breaking"]), False),
        ('patched-spec = "out.json"', shop(toy=AFTER["breaking"]), True),
        ("api = true", shop(toy=AFTER["breaking"]), False),
        ("api = true", shop(pets_path="/animals"), True),
        ("api = true", shop(toys_path="/things"), False),
        ("api = true", shop(server="/v2"), True),
        ("", shop(server="/v2"), False),
    ],
)
def test_with_include_only_what_reaches_the_packages_users_counts(settings, new, counts):
    done = drift(shop(), new, f'include = ["GET /pets"]\n{settings}', "--fail-on=docs")
    done.expect(1 if counts else 0)
    assert counts or "outside `include`" in done.out


@pytest.mark.parametrize(
    ("after", "is_received", "warns"),
    [
        (record("name", "age", name=TEXT, age=INTEGER), True, True),
        (record("name", "tag", name=TEXT, age=INTEGER, tag=TEXT), True, True),
        (record("name", "age", name=TEXT, age=INTEGER), False, False),
        (AFTER["safe"], True, False),
    ],
)
def test_only_a_new_requirement_of_replies_warns_of_older_servers(after, is_received, warns):
    sending = {"post": {"requestBody": as_json(ref("Pet")), "responses": {}}}
    paths = {"/pets": returning("Pet") if is_received else sending}
    old = write("old.json", openapi({"Pet": BEFORE}, paths=paths))
    (change,) = diff(old, write("new.json", openapi({"Pet": after}, paths=paths))).changes
    assert ("older server" in change.message) is warns


def test_a_schema_that_is_gone_has_the_use_that_it_had():
    old = write("old.json", openapi({"Pet": BEFORE}, paths={"/pets": returning("Pet")}))
    (change,) = diff(old, write("new.json", openapi({})), only="schema-removed").changes
    assert (change.use, change.operations, change.python) == ("received", 1, "Pet")


@pytest.mark.parametrize(
    ("after", "sent", "received"),
    [
        (AFTER["caution"], "safe", "caution"),
        (record("name", name=TEXT | {"maxLength": 9}, age=INTEGER), "breaking", "safe"),
    ],
)
def test_the_level_of_a_change_depends_on_who_sends_the_schema(after, sent, received):
    sending = {"post": {"requestBody": as_json(ref("Sent")), "responses": {}}}
    paths = {"/in": sending, "/out": returning("Received")}
    old = write("old.json", openapi({"Sent": BEFORE, "Received": BEFORE}, paths=paths))
    new = write("new.json", openapi({"Sent": after, "Received": after}, paths=paths))
    levels = {change.schema: change.level for change in diff(old, new).changes}
    assert levels == {"Sent": sent, "Received": received}


def test_folders_of_crds_are_compared_by_their_content():
    def folder(name, schema):
        version = {"name": "v1", "served": True, "storage": True}
        spec = {
            "group": "shop.test",
            "scope": "Cluster",
            "names": {"kind": "Pet", "plural": "pets"},
            "versions": [version | {"schema": {"openAPIV3Schema": schema}}],
        }
        crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
        write(f"{name}/pets.json", crd | {"metadata": {"name": "pets.shop.test"}, "spec": spec})
        return name

    project(folder("old", BEFORE))
    run("drift", "--against", folder("same", BEFORE)).expect(0, "Upstream is unchanged")
    run("drift", "--against", folder("new", AFTER["breaking"])).expect(1, "age")
