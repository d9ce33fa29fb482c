"""How parameters, bodies and what operations inherit are read."""

import pytest

from specfix.spec import Spec
from tests.support import TEXT, array, openapi

QUERY = {"name": "a", "in": "query"}


def operation(raw, version="3.0.3", item=None, **root):
    paths = {"/a": {"get": raw, **(item or {})}}
    return Spec(openapi({}, version, paths=paths, **root), "spec").operations["GET /a"]


@pytest.mark.parametrize(
    "version, raw, style, explode",
    [
        ("3.0.3", QUERY, "form", True),
        ("3.0.3", QUERY | {"in": "cookie"}, "form", True),
        ("3.0.3", QUERY | {"in": "header"}, "simple", False),
        ("3.0.3", QUERY | {"explode": False}, "form", False),
        ("3.0.3", QUERY | {"style": "deepObject"}, "deepObject", False),
        ("2.0", QUERY | array(TEXT), "form", False),
        ("2.0", QUERY | array(TEXT) | {"collectionFormat": "multi"}, "form", True),
        ("2.0", QUERY | array(TEXT) | {"collectionFormat": "ssv"}, "spaceDelimited", False),
        ("2.0", QUERY | array(TEXT) | {"collectionFormat": "pipes"}, "pipeDelimited", False),
        ("2.0", QUERY | array(TEXT) | {"collectionFormat": "tsv"}, "tabDelimited", False),
    ],
)
def test_a_parameters_style(version, raw, style, explode):
    (parameter,) = operation({"parameters": [raw]}, version).parameters.values()
    assert (parameter.style, parameter.explode) == (style, explode)


def test_a_default_style_that_is_spelt_out_leaves_no_keyword():
    raw = {"parameters": [QUERY | {"style": "form", "explode": True}]}
    assert operation(raw).parameters["query a"].keywords == {}


def test_an_operations_parameter_replaces_that_of_its_path():
    shared = [{"name": "X-A", "in": "header"}, QUERY]
    own = [{"name": "x-a", "in": "header", "required": True}]
    parameters = operation({"parameters": own}, item={"parameters": shared}).parameters
    assert {key: parameters[key].required for key in parameters} == {
        "header x-a": True,
        "query a": False,
    }


def test_an_operations_own_list_replaces_the_documents_even_if_it_is_empty():
    root = {"security": [{"key": []}], "produces": ["text/plain"]}
    responses = {"200": {"schema": TEXT}, "x-note": {}}
    inheriting = operation({"responses": responses}, "2.0", **root)
    own = operation({"responses": responses, "security": [], "produces": []}, "2.0", **root)
    assert (inheriting.security, own.security) == ([{"key": []}], [])
    assert list(inheriting.responses) == ["200"]
    assert list(inheriting.responses["200"].content) == ["text/plain"]
    assert list(own.responses["200"].content) == ["application/json"]


def test_swaggers_form_fields_make_one_body():
    fields = [{"name": name, "in": "formData", "required": name == "a"} | TEXT for name in "ab"]
    read = operation({"parameters": fields, "consumes": ["multipart/form-data"]}, "2.0")
    schema = read.body.content["multipart/form-data"]
    assert (read.parameters, read.body.required) == ({}, True)
    assert (list(schema.properties), schema.required) == (["a", "b"], ("a",))


def test_a_path_item_has_its_own_operations_beside_a_reference():
    paths = {"/a": {"$ref": "#/paths/~1b", "put": {}}, "/b": {"get": {}}, "x-c": {"get": {}}}
    operations = Spec(openapi({}, paths=paths), "spec").operations
    assert {label: operations[label].location[1] for label in operations} == {
        "GET /a": "/b",
        "PUT /a": "/a",
        "GET /b": "/b",
    }


@pytest.mark.parametrize(
    "change", [{"security": [{"key": []}]}, {"parameters": {"P": QUERY | {"required": True}}}]
)
def test_operations_are_reused_only_if_what_they_share_is_the_same(change):
    paths = {"/a": {"get": {"parameters": [{"$ref": "#/parameters/P"}]}}}
    root = openapi({}, "2.0", paths=paths, parameters={"P": QUERY})
    first = Spec(root, "spec")
    read = first.operations["GET /a"]
    same, changed = Spec(dict(root), "spec"), Spec(root | change, "spec")
    for spec in (same, changed):
        spec.reuse_from(first)
    assert same.operations["GET /a"] is read
    assert changed.operations["GET /a"] != read
