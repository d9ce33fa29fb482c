"""Changes that only their meaning and their direction can judge."""

import csv

import pytest

from specfix.diff.rules import LEVELS
from tests.diff.specs import receiving, rows, sending, travelling
from tests.support import INTEGER, TEXT, as_json, diff, openapi, project, record, ref, run, write


def test_every_known_case(corpus):
    cases = corpus.with_name("cases") / "diff"
    _, *rows = csv.reader((cases / "expected.tsv").read_text().splitlines(), delimiter="\t")
    for name, expected, absent, _ in rows:
        (old,), (new,) = (list((cases / name).glob(f"{side}.*")) for side in ("old", "new"))
        project(old.as_posix())
        for command in (("diff", old, new), ("drift", "--against", new)):
            found = run(*command, "--format=json").rows("changes", "id", "level")
            highest = max((level for _, level in found), key=LEVELS.index, default="none")
            allowed = {"any": LEVELS, "not-breaking": ("none", *LEVELS[:3])}.get(
                expected, [expected]
            )
            assert highest in allowed and absent not in dict(found), (name, command[0], found)
    assert len(rows) > 20


NARROWINGS = [
    (TEXT, TEXT | {"pattern": "^a"}),
    (TEXT, TEXT | {"maxLength": 1}),
    (TEXT, TEXT | {"format": "email"}),
    (TEXT | {"enum": ["a", "b"]}, TEXT | {"enum": ["a"]}),
    ({"type": ["string", "null"]}, TEXT),
    (record(a=TEXT), record("a", a=TEXT)),
    (record(a=TEXT), record(a=TEXT) | {"additionalProperties": False}),
    (record(a=TEXT), record(a=TEXT) | {"propertyNames": {"maxLength": 3}}),
    ({"anyOf": [record(a=TEXT), TEXT]}, {"anyOf": [record(a=TEXT)]}),
]


@pytest.mark.parametrize(("wide", "narrow"), NARROWINGS)
@pytest.mark.parametrize("way", ["request", "reply", "webhook", "webhook's reply"])
def test_only_a_narrowing_of_what_is_sent_is_breaking(way, wide, narrow):
    wide, narrow = (travelling(way, record(x=each)) for each in (wide, narrow))
    is_sent = way in ("request", "webhook's reply")
    (narrowed,), (widened,) = rows(wide, narrow), rows(narrow, wide)
    assert narrowed.endswith("breaking") == is_sent
    assert widened.endswith("safe" if is_sent else "caution")


def test_a_schema_behind_a_read_only_property_is_never_sent():
    holder = record(status=ref("Status") | {"readOnly": True})
    old, new = (travelling("request", holder, Status=INTEGER | {"maximum": n}) for n in (2, 1))
    for each in (old, new):
        each["paths"]["/b"] = travelling("reply", {})["paths"]["/a"]
    assert rows(old, new) == ["bound-tightened safe"]


def test_a_one_of_refuses_what_now_fits_two_members():
    union = {"oneOf": [ref("Low"), INTEGER | {"minimum": 10}]}
    old, new = (travelling("request", union, Low=INTEGER | {"maximum": n}) for n in (5, 20))
    assert rows(old, new) == ["constraint-changed breaking", "bound-loosened safe"]
    apart = travelling("request", union, Low=INTEGER | {"maximum": 9})
    assert rows(old, apart) == ["bound-loosened safe"]


def getting(path="/a", **parameter):
    parameter = {"name": "p", "in": "query"} | parameter
    operation = {"operationId": "get", "parameters": [parameter], "responses": {}}
    return openapi({}, "3.1.0", paths={path: {"get": operation}})


def test_a_parameters_content_and_style():
    old, new = (getting(content=as_json(TEXT | {"maxLength": n})["content"]) for n in (2, 1))
    assert rows(old, new) == ["bound-tightened breaking"]
    assert rows(old, getting(schema=TEXT | {"maxLength": 2})) == ["other-changed breaking"]
    assert rows(getting(schema=TEXT), getting(schema=TEXT, explode=False)) == []


def test_a_renamed_path_parameter_breaks_only_a_generated_method():
    place = {"in": "path", "required": True, "schema": TEXT}
    old, new = (getting(f"/a/{{{name}}}", name=name, **place) for name in ("id", "key"))
    assert rows(old, new) == ["parameter-renamed caution"]
    project("old.json", "api = true")
    assert rows(old, new) == ["argument-renamed breaking", "parameter-renamed caution"]


def test_an_accept_entry_for_another_id_is_reported_as_unused():
    accept = '[[packages.api.accept]]\nid = "other-changed"\nreason = "Known."'
    project(write("old.json", travelling("request", TEXT)), accept)
    new = write("new.json", travelling("request", TEXT | {"not": {"const": "a"}}))
    done = run("drift", "--against", new, "--format=json").expect(1)
    assert done.rows("changes", "id", "accepted") == [("constraint-changed", None)]
    assert done.rows("problems", "id") == ["accept-unused"]


def test_an_enum_beside_a_const_and_an_empty_part_beside_a_union():
    old, new = (travelling("request", {"const": 1} | more) for more in ({}, {"enum": [2]}))
    assert rows(old, new)[0] == "constraint-changed breaking"
    union = {"anyOf": [record(a=TEXT), {"maximum": 0}]}
    assert rows(travelling("request", union), travelling("request", union | {"allOf": [{}]})) == []


def test_hundreds_of_changes_deep_in_a_small_spec_each_get_their_row():
    def spec(limit):
        schema = record(**{f"p{number}": TEXT | {"maxLength": limit} for number in range(600)})
        for _ in range(4):
            schema = record(a=schema)
        return travelling("request", schema)

    assert rows(spec(2), spec(1)) == ["bound-tightened breaking"] * 600


@pytest.mark.parametrize(
    ("operation", "expected"),
    [(sending, ("breaking", "POST /a, request, x")), (receiving, ("safe", "POST /a, reply, x"))],
)
def test_members_that_now_overlap_within_an_operation(operation, expected):
    union = record(x={"oneOf": [ref("Low"), INTEGER | {"minimum": 10}]})
    paths = {"/a": {"post": operation(union)}, "/b": {"post": operation(TEXT)}}
    old, new = (openapi({"Low": INTEGER | {"maximum": n}}, paths=paths) for n in (5, 20))
    (row,) = [row for row in diff(old, new).rows("changes") if row["id"] == "constraint-changed"]
    assert (row["level"], row["message"].partition(":")[0]) == expected


@pytest.mark.parametrize("is_response, use", [(False, "received"), (True, "sent")])
def test_members_that_now_overlap_within_a_webhook(is_response, use):
    body = as_json({"oneOf": [ref("Low"), INTEGER | {"minimum": 10}]})
    operation = {"responses": {"200": body}} if is_response else {"requestBody": body}
    hooks = {"hook": {"post": operation}}
    old, new = (
        openapi({"Low": INTEGER | {"maximum": n}}, "3.1.0", webhooks=hooks) for n in (5, 20)
    )
    assert ("constraint-changed", use) in diff(old, new).rows("changes", "id", "use")


def test_a_definition_within_a_schema_is_compared():
    holder = record(a={"$ref": "#/components/schemas/A/$defs/x"})
    old, new = (travelling("request", holder | {"$defs": {"x": each}}) for each in (TEXT, INTEGER))
    assert rows(old, new) == ["type-changed breaking"]


def test_a_required_property_that_changes_its_direction():
    holder = record("id", id=ref("Id"))
    old, new = (travelling("request", holder, Id=TEXT | {"readOnly": x}) for x in (True, False))
    assert rows(old, new) == ["read-only-changed breaking"]
    old, new = (travelling("reply", holder, Id=TEXT | {"writeOnly": x}) for x in (False, True))
    assert rows(old, new) == ["write-only-changed breaking"]


def answering(**responses):
    written = {
        status.strip("_"): {"description": "", "content": {media_type: {"schema": schema}}}
        for status, (media_type, schema) in responses.items()
    }
    return openapi({}, paths={"/a": {"get": {"responses": written}}})


def test_statuses_and_media_types_are_matched_by_what_they_cover():
    text = "application/json", TEXT
    assert (
        rows(answering(_200=text), answering(_200=("Application/JSON; charset=utf-8", TEXT))) == []
    )
    assert "breaking" not in str(rows(answering(_200=text), answering(_2XX=text)))
    specific = answering(_200=("application/json", INTEGER), default=text)
    assert rows(answering(default=text), specific)[0] == "type-changed breaking"


def test_a_replys_inline_schema_that_a_request_refers_to_is_sent_too():
    old, new = (answering(_200=("a/b", record(*keys, a=TEXT))) for keys in ((), ("a",)))
    lent = {"$ref": "#/paths/~1a/get/responses/200/content/a~1b/schema"}
    for each in (old, new):
        each["paths"]["/b"] = {"post": {"requestBody": as_json(lent), "responses": {}}}
    assert rows(old, new) == ["property-became-required breaking"]


def test_the_style_of_a_swagger_form_field():
    field = {"name": "tags", "in": "formData", "type": "array", "items": TEXT}
    old, new = (
        openapi({}, "2.0", paths={"/a": {"post": {"parameters": [each], "responses": {}}}})
        for each in (field, field | {"collectionFormat": "multi"})
    )
    assert rows(old, new) == ["other-changed breaking"]


def test_a_multiple_of_that_is_no_number_does_not_stop_the_diff():
    old, new = (travelling("request", INTEGER | more) for more in ({}, {"multipleOf": True}))
    assert "breaking" not in str(rows(old, new))
