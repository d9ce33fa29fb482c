"""What specfix reads from a spec: operations, identities and directions, in every dialect."""

import pytest

from specfix.codegen.plan import plan_package
from specfix.codegen.target import Target
from specfix.spec import Spec
from specfix.spec.inline import inline_schemas
from tests.support import TEXT, array, as_json, openapi, project, record, ref, run, write

THING = record(name=TEXT)
ID = {"name": "id", "in": "path", "required": True}
TAGS, TRACE = {"name": "tags", "in": "query"}, {"name": "X-Trace", "in": "header"}


def swagger_spec(step=1):
    parameters = [
        TAGS | array(TEXT) | {"collectionFormat": "pipes"},
        TRACE | TEXT,
        {"name": "thing", "in": "body", "schema": THING},
    ]
    reply = {"description": "", "schema": THING, "headers": {"ETag": TEXT}}
    put = {"tags": ["things"], "parameters": parameters[::step], "responses": {"200": reply}}
    item = {"parameters": [ID | TEXT], "put": put | {"produces": ["text/yaml", "application/json"]}}
    return Spec(openapi({}, "2.0", paths={"/things/{id}": item}), "spec")


def openapi_spec(step=1):
    parameters = [
        TAGS | {"schema": array(TEXT), "style": "pipeDelimited"},
        TRACE | {"schema": TEXT},
    ]
    reply = {"description": "", **as_json(THING), "headers": {"ETag": {"schema": TEXT}}}
    put = {"tags": ["things"], "parameters": parameters[::step], "responses": {"200": reply}}
    item = {"parameters": [ID | {"schema": TEXT}], "put": put | {"requestBody": as_json(THING)}}
    return Spec(openapi({}, paths={"/things/{id}": item}), "spec")


@pytest.mark.parametrize("spec", [swagger_spec(), openapi_spec()], ids=["2.0", "3.0"])
def test_an_operation_is_the_same_data_in_each_dialect(spec):
    operation = spec.operations["PUT /things/{id}"]
    assert (operation.method, operation.path, operation.tags) == (
        "PUT",
        "/things/{id}",
        ("things",),
    )
    parameters = [*operation.parameters.values(), *operation.responses["200"].headers.values()]
    assert [(each.name, each.place, each.style, each.explode) for each in parameters] == [
        ("id", "path", "simple", False),
        ("tags", "query", "pipeDelimited", False),
        ("X-Trace", "header", "simple", False),
        ("ETag", "header", "simple", False),
    ]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("spec_of", [swagger_spec, openapi_spec])
def test_inline_schemas_keep_their_identities_in_any_order_and_dialect(spec_of, step):
    assert sorted(each.identity for each in inline_schemas(spec_of(step)).values()) == [
        "PUT /things/{id}, request body",
        "PUT /things/{id}, response 200",
    ]


def test_the_class_of_a_request_is_not_that_of_its_reply():
    def holding(*parts):
        post = {
            "requestBody": as_json(THING),
            "responses": {"200": {"description": ""} | as_json(THING)},
        }
        targets = (f"#/paths/~1a/post/{part}/content/application~1json/schema" for part in parts)
        first, second = ({"$ref": target} for target in targets)
        return openapi({"Log": record(a=first, b=second)}, paths={"/a": {"post": post}})

    project(write("old.json", holding("requestBody", "responses/200")))
    swapped = write("new.json", holding("responses/200", "requestBody"))
    done = run("drift", "--against", swapped, "--format=json").expect(1)
    assert done.rows("changes", "id", "property") == [
        ("attribute-retyped", "a"),
        ("attribute-retyped", "b"),
    ]


def test_an_inline_object_that_becomes_a_schema_with_its_classs_name_breaks_nothing():
    project(write("old.json", openapi({"Task": record(status=THING)})))
    named = openapi({"Task": record(status=ref("TaskStatus")), "TaskStatus": THING})
    run("drift", "--against", write("new.json", named), "--fail-on=caution").expect(0)


def test_a_property_is_required_only_in_the_directions_in_which_it_travels():
    properties = {"id": ref("Id"), "secret": TEXT | {"writeOnly": True}, "name": TEXT}
    schemas = {
        "User": record(*properties, **properties, age=ref("Id")),
        "Id": TEXT | {"readOnly": True},
    }
    user = plan_package(Spec(openapi(schemas), "spec"), Target()).shapes["User"]
    assert {key: (each.directions, each.required_in) for key, each in user.members.items()} == {
        "id": ({"reply"}, {"reply"}),
        "secret": ({"request"}, {"request"}),
        "name": ({"request", "reply"}, {"request", "reply"}),
        "age": ({"reply"}, set()),
    }
