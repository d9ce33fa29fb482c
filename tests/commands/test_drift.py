"""drift, against a server on loopback."""

import pytest

from tests.support import (
    INTEGER,
    TEXT,
    make_optional,
    openapi,
    overlay,
    pets,
    project,
    record,
    run,
    snapshot,
    write,
)


@pytest.fixture
def pinned(web):
    project(web.serve(pets()))
    limit = {"target": "$.definitions.Owner.properties.name", "update": {"maxLength": 9}}
    write("overlays/fix.json", overlay(make_optional("Pet", "tag"), limit))
    run("regen").expect(0)
    before = snapshot()
    yield web
    assert snapshot() == before


def test_an_action_becomes_redundant_from_kubernetes_1_33_to_1_34(web, corpus):
    def release(minor):
        return web.serve((corpus / f"kubernetes/swagger-1.{minor}.json").read_bytes())

    project(release(33))
    write(
        "overlays/fix.json",
        overlay(make_optional("io.k8s.api.networking.v1.NetworkPolicySpec", "podSelector")),
    )
    run("fetch").expect(0)
    release(34)
    text = run("drift").expect(1, "redundant (was applied)  NetworkPolicySpec.podSelector").out
    assert text.index("Breaking") < text.index("redundant") < text.index("Safe")
    assert text.endswith("specfix update api\n")
    run("drift", "--fail-on", "never").expect(1)


def test_unchanged_upstream_and_new_descriptions_pass(pinned):
    run("drift").expect(0, "unchanged")
    pinned.serve(pets(Owner=record(name=TEXT | {"description": "New."})))
    run("drift").expect(0, "1 change: 1 docs")
    run("drift", "--fail-on", "docs").expect(1)


def test_a_safe_change_fails_by_default(pinned):
    pinned.serve(pets(Toy=record(a=TEXT)))
    run("drift").expect(1, "Toy")
    run("drift", "--fail-on", "caution").expect(0)


def test_a_change_beneath_an_action_is_flagged(pinned):
    pinned.serve(pets(Owner=record(name=INTEGER)))
    rows = run("drift", "--format=json").rows("actions", "outcome", "upstream_changed")
    assert rows == [("applied", False), ("applied", True)]


@pytest.mark.parametrize("owner", [record(title=TEXT), record(name=True)])
def test_an_action_that_breaks_is_a_finding(pinned, owner):
    pinned.serve(pets(Owner=owner))
    done = run("drift", "--format=json", "--fail-on=never").expect(1)
    assert done.rows("actions", "previous_outcome", "outcome")[1] == ("applied", "broken")


def test_what_cannot_be_compared_is_never_an_all_clear(web):
    project(web.serve(pets()))
    run("drift").expect(2, "Nothing is pinned")
    project(write("spec.json", pets()))
    run("drift").expect(2, "--against")
    run("drift", "--against", write("new.json", pets(Toy=TEXT))).expect(1)


def test_changes_outside_include_do_not_count():
    project(write("spec.json", pets()), 'include = ["Owner"]')
    run("drift", "--against", write("new.json", pets(Pet=record(a=TEXT)))).expect(
        0, "outside `include`"
    )
    gone = pets()
    del gone["definitions"]["Owner"]
    run("drift", "--against", write("new.json", gone)).expect(1, "The schema is gone")


def test_a_token_from_the_command_line_reaches_the_source(pinned, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret")
    run("drift", "--token-env", "TOKEN").expect(0)
    assert pinned.requests[-1].headers["Authorization"] == "Bearer s3cret"


def test_an_action_that_makes_todays_upstream_invalid_fails():
    project(write("spec.json", pets()))
    default = {"target": "$.definitions.Owner.properties.name", "update": {"default": "nobody"}}
    write("overlays/fix.json", overlay(default))
    run("regen").expect(0)
    today = write("new.json", pets(Owner=record(name=TEXT | {"maxLength": 3})))
    done = run("drift", "--against", today, "--fail-on=never", "--format=json").expect(1)
    assert ("overlay-invalid", "error") in done.rows("problems", "id", "severity")


def dotted(*names):
    return pets(**{name: record(a=TEXT) for name in names})


INLINED = pets(Pet=record("name", "tag", name=TEXT, tag=TEXT, age=INTEGER, owner=record(name=TEXT)))


@pytest.mark.parametrize(
    ("setting", "old", "new", "expected"),
    [
        ("", pets(), INLINED, "attribute-retyped"),
        ("", INLINED, pets(), "attribute-retyped"),
        ("", dotted("a.v1.Toy"), dotted("a.v1.Toy", "b.v1.Toy"), "class-renamed"),
        (
            'client = "kubernetes-35"',
            pets(Toy=record(hostIPs=TEXT)),
            pets(Toy=record(hostIPs=TEXT, host_i_ps=TEXT)),
            "attribute-renamed",
        ),
    ],
)
def test_diff_and_drift_agree_on_the_same_two_files(setting, old, new, expected):
    project(write("old.json", old), setting)
    options = write("new.json", new), "--fail-on=breaking", "--format=json"
    drifted = run("drift", "--against", *options).expect(1)
    compared = run("diff", "old.json", *options).expect(1)
    assert [row | {"package": "api"} for row in compared.rows("changes")] == drifted.rows("changes")
    assert expected in drifted.rows("changes", "id")


def test_outside_a_project_diff_mentions_an_attribute_that_would_take_another_class():
    files = write("old.json", pets()), write("new.json", INLINED)
    run("diff", *files, "--fail-on=docs").expect(0, "another class for Pet.owner")


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        ('id = "operation-removed"\noperation = "GET /old"', 0),
        ('id = "operation-*"\noperation = "* /old"', 0),
        ('id = "operation-removed"\noperation = "GET /other"', 1),
        ('id = "property-removed"\noperation = "GET /old"', 1),
    ],
)
def test_an_accept_entry_needs_its_id_and_its_operation_to_match(entry, status):
    paths = {"/old": {"get": {"responses": {"200": {"description": "Fine."}}}}}
    accept = f'[[packages.api.accept]]\n{entry}\nreason = "Unused."'
    project(write("old.json", pets() | {"paths": paths}), accept)
    run("drift", "--against", write("new.json", pets())).expect(status)


def test_a_malformed_address_is_named(web):
    project(web.serve(pets()))
    run("fetch").expect(0)
    run("drift", "--against", "http://127.0.0.1:abc/x").expect(2, "127.0.0.1:abc")


PET = "$.definitions.Pet"
NEW_SIZE = {"target": f"{PET}.properties", "update": {"size": INTEGER}}
SHORT_TAG = {"target": f"{PET}.properties.tag", "update": {"maxLength": 9}}


def pet(*required, **properties):
    own = pets()["definitions"]["Pet"]["properties"]
    return pets(Pet=record(*required or ("name", "tag"), **own | properties))


@pytest.mark.parametrize(
    ("action", "today", "is_flagged"),
    [
        (SHORT_TAG, pet(tag=TEXT | {"minLength": 1}), True),
        (SHORT_TAG, pet("name"), True),
        (SHORT_TAG, pet("tag"), False),
        (SHORT_TAG, pet(tag=TEXT | {"description": "New."}), False),
        (SHORT_TAG, pet(name=INTEGER), False),
        (make_optional("Pet", "tag"), pet(tag=INTEGER), True),
        (make_optional("Pet", "tag"), pet("name", "tag", "age"), False),
        (NEW_SIZE, pet(size=TEXT), True),
        (NEW_SIZE, pet(name=INTEGER), False),
    ],
)
def test_an_action_is_flagged_only_if_what_it_was_written_for_has_changed(
    action, today, is_flagged
):
    project(write("spec.json", pets()))
    write("overlays/fix.json", overlay(action))
    today = write("new.json", today)
    done = run("drift", "--against", today, "--fail-on=never", "--format=json").expect(0)
    assert done.rows("actions", "upstream_changed") == [is_flagged]
    assert done.rows("problems", "id") == (["upstream-changed"] if is_flagged else [])


def test_the_next_step_is_named_only_if_there_is_something_to_take():
    project(write("spec.json", pets()))
    assert "update" not in run("drift", "--against", write("new.json", pets())).expect(0).out
    run("drift", "--against=new.json", "--used-by=absent.py").expect(2, "absent.py")

    faulty = pets(Toy=record(a={"$ref": "#/nowhere"}))
    done = run("drift", "--against", write("new.json", faulty))
    done.expect(1, "Make new.json the package's `source` first", "specfix update api")
    assert done.err == ""


def test_a_local_package_beside_a_pinned_one_is_passed_over(web):
    write("spec.json", pets())
    project(web.serve(pets()), '[packages.local]\nsource = "spec.json"')
    run("fetch").expect(0, "Pinned upstream/api.json", "spec.json is local")
    run("fetch", "api").expect(0, "Upstream is unchanged")
    run("drift").expect(0, "Upstream is unchanged", "Not checked: its source is local")


@pytest.mark.parametrize(
    ("against", "expected"),
    [
        ({"B": record(b=TEXT, new=TEXT)}, ["property-added"]),
        ({"C": record(c=TEXT)}, ["schema-added"]),
        ({"A": record(a=TEXT), "B": record(b=TEXT)}, []),
    ],
)
def test_against_replaces_the_sources_that_share_a_schema_with_it(against, expected):
    write("a.json", openapi({"A": record(a=TEXT)}))
    write("b.json", openapi({"B": record(b=TEXT)}))
    write("specfix.toml", '[packages.api]\nsource = ["a.json", "b.json"]')
    done = run("drift", "--against", write("new.json", openapi(against)), "--format=json")
    assert done.rows("changes", "id") == expected
