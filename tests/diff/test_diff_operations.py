"""Changes to operations, to the rest of a spec, and to what a CRD says beside its schemas."""

import pytest

from tests.diff.specs import NO_CONTENT, receiving, rows, sending, serving
from tests.support import INTEGER, TEXT, array, as_json, diff, openapi, record, ref

STYLE = ["other-changed breaking"]
SHORT = TEXT | {"maxLength": 1}


def taking(schema=TEXT, name="p", place="query", **more):
    return serving(parameters=[{"name": name, "in": place, "schema": schema, **more}])


def answering(*statuses, **more):
    return serving(responses={status: {"description": "", **more} for status in statuses})


def replying_as(*media_types, schema=TEXT):
    return answering("200", content={media_type: {"schema": schema} for media_type in media_types})


def webhook(**operation):
    return openapi({}, "3.1.0", webhooks={"a": {"post": {"responses": NO_CONTENT, **operation}}})


def calling_back(schema):
    return serving(callbacks={"done": {"{$request.query.url}": {"post": sending(schema)}}})


def swagger(operation=None, **more):
    paths = {"/a": {"get": {"responses": NO_CONTENT, **(operation or {})}}}
    return openapi({}, "2.0", paths=paths, **more)


def with_components(**components):
    return serving() | {"components": components}


REQUIRED_HEADER = {"204": {"description": "", "headers": {"A": {"schema": TEXT, "required": True}}}}
ACCEPT = {"name": "Accept", "in": "header", "required": True, "type": "string"}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (serving(), serving(deprecated=True), ["deprecation-added caution"]),
        (taking(deprecated=True), taking(), ["deprecation-removed safe"]),
        (serving(), serving(summary="A."), ["description-changed docs"]),
        (serving(tags=["a", "b"]), serving(tags=["b", "a"]), []),
        (taking(), taking(description="A."), ["description-changed docs"]),
        (answering("204"), answering("204", description="A."), ["description-changed docs"]),
        (taking(), taking(allowEmptyValue=True), ["bound-loosened safe"]),
        (taking(allowEmptyValue=True), taking(), ["bound-tightened breaking"]),
        (taking(), taking(allowReserved=True), STYLE),
        (taking(), taking(allowReserved=False, allowEmptyValue=False), []),
        (taking(array(TEXT)), taking(array(TEXT), explode=False), STYLE),
        (taking(record(a=TEXT)), taking(record(a=TEXT), explode=False), STYLE),
        (taking({}), taking({}, explode=False), STYLE),
        (taking(), taking(style="pipeDelimited"), []),
        (taking(place="path"), taking(place="path", style="label"), STYLE),
        (taking(place="path", style="matrix"), taking(place="path"), STYLE),
        # OpenAPI 3 says to ignore a parameter for one of these headers. Swagger does not.
        (serving(), taking(name="Accept", place="header", required=True), ["parameter-added safe"]),
        (swagger(), swagger({"parameters": [ACCEPT]}), ["parameter-added breaking"]),
        (
            answering("200"),
            answering("2XX"),
            ["response-removed caution", "response-added caution"],
        ),
        (
            answering("default"),
            answering("200"),
            ["response-removed caution", "response-added caution"],
        ),
        (answering("default", "404"), answering("404"), ["response-removed breaking"]),
        (answering("200", "default"), answering("200"), ["response-removed caution"]),
        (
            answering("200", "201", "default"),
            answering("200", "default"),
            ["response-removed breaking"],
        ),
        (replying_as("a/b"), replying_as("a/*"), ["media-type-added safe"]),
        (replying_as("a/b"), replying_as("*/*"), ["media-type-added safe"]),
        (
            replying_as("a/b"),
            replying_as("a/b; v=2", schema=INTEGER),
            ["media-type-removed breaking", "type-changed breaking", "media-type-added safe"],
        ),
        (
            replying_as("a/b", "c/d"),
            replying_as("a/b", "c/d", schema=SHORT),
            ["bound-tightened safe"],
        ),
        (webhook(), webhook(responses=REQUIRED_HEADER), ["header-added breaking"]),
        (webhook(responses=REQUIRED_HEADER), webhook(), ["header-removed safe"]),
        (webhook(**sending(TEXT)), webhook(**sending(SHORT)), ["bound-tightened safe"]),
        (webhook(**receiving(TEXT)), webhook(**receiving(SHORT)), ["bound-tightened breaking"]),
        (calling_back(SHORT), calling_back(TEXT), ["bound-loosened caution"]),
        (swagger({"schemes": ["https"]}), serving(), []),
        (
            swagger({"schemes": ["https"]}),
            swagger({"schemes": ["http"]}),
            ["other-changed caution"],
        ),
        (swagger(host="a", basePath="/b"), serving() | {"servers": [{"url": "https://a/b"}]}, []),
        (swagger(basePath="/b"), serving() | {"servers": [{"url": "/b", "description": "B"}]}, []),
        (swagger(host="a"), swagger(host="a", schemes=["http"]), ["server-changed caution"]),
        (
            serving() | {"servers": [{"url": "/{a}", "variables": {"a": {"default": "1"}}}]},
            serving() | {"servers": [{"url": "/{a}", "variables": {"a": {"default": "2"}}}]},
            ["server-changed caution"],
        ),
        (
            serving(),
            with_components(responses={"A": {"description": ""}}),
            ["other-changed caution"],
        ),
        (swagger(), swagger(parameters={"A": ACCEPT}), ["other-changed caution"]),
        (serving(), with_components(examples={"A": {"value": 1}}), ["other-changed docs"]),
        (serving(), with_components(links={"A": {}}), ["other-changed docs"]),
        (serving(), with_components(**{"x-notes": {"A": 1}}), ["other-changed docs"]),
        (openapi({}), openapi({}, paths={"x-note": 1}), ["other-changed docs"]),
    ],
)
def test_an_edit(old, new, expected):
    assert rows(old, new) == expected


def test_an_edit_that_operations_share_is_one_row_but_their_descriptions_are_not():
    def spec(schema, summary):
        shared = {"$ref": "#/components/parameters/P"}
        item = {"get": {"summary": summary, "parameters": [shared], "responses": NO_CONTENT}}
        components = {"parameters": {"P": {"name": "p", "in": "query", "schema": schema}}}
        return openapi({}, paths={"/a": item, "/b": item}) | {"components": components}

    done = diff(spec(TEXT, "Old."), spec(SHORT, "New."))
    assert done.rows("changes", "id", "operations") == [
        ("bound-tightened", 2),
        ("description-changed", 1),
        ("description-changed", 1),
    ]


PARENT = record("t", t=TEXT) | {"discriminator": {"propertyName": "t"}}
MAPPED = record("t", t=TEXT) | {"discriminator": {"propertyName": "t", "mapping": {"b": "B"}}}
HEADER = {"responses": {"204": {"description": "", "headers": {"A": {"schema": ref("B")}}}}}


@pytest.mark.parametrize(
    ("operation", "holder", "use"),
    [
        (sending(array(ref("A"))), record(b=ref("B")), "sent"),
        (receiving(ref("A")), record(example=ref("B")), "received"),
        (receiving(ref("A")), {"example": ref("B"), "x-note": ref("B")}, None),
        (receiving(ref("A")), record(b=ref("B") | {"writeOnly": True}), None),
        (sending(ref("A")), record(b=ref("B") | {"writeOnly": True}), "sent"),
        (sending(record(b=ref("B") | {"readOnly": True})), {}, None),
        (receiving(ref("A")), MAPPED, "received"),
        (sending(ref("Parent")), {}, "sent"),
        (sending(ref("A")) | receiving(ref("B")), {"anyOf": [ref("B"), TEXT]}, "both"),
        ({"parameters": [{"name": "p", "in": "query", "schema": ref("B")}]}, {}, "sent"),
        ({"parameters": [{"name": "p", "in": "query", **as_json(ref("B"))}]}, {}, "sent"),
        (HEADER, {}, "received"),
    ],
)
def test_how_a_schema_travels(operation, holder, use):
    def spec(schema):
        child = {"allOf": [ref("Parent"), record(a=schema)]}
        schemas = {"A": holder, "B": child, "Parent": PARENT}
        return openapi(schemas, "3.1.0", paths={"/a": {"post": operation}})

    assert diff(spec(TEXT), spec(SHORT)).rows("changes", "use") == [use]


def crd(schema=TEXT, plural="cats", scope="Namespaced", short_names=(), **version):
    version = {
        "name": "v1",
        "served": True,
        "schema": {"openAPIV3Schema": record(a=schema)},
    } | version
    names = {"kind": "Cat", "plural": plural, "shortNames": list(short_names)}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "cats.example.com"},
        "spec": {"group": "example.com", "scope": scope, "names": names, "versions": [version]},
    }


@pytest.mark.parametrize(
    ("edit", "forwards", "backwards"),
    [
        ({"served": False}, "other-changed breaking", "other-changed caution"),
        ({"scope": "Cluster"}, "other-changed breaking", "other-changed breaking"),
        ({"plural": "kittens"}, "other-changed breaking", "other-changed breaking"),
        ({"short_names": ["c"]}, "other-changed caution", "other-changed caution"),
        ({"subresources": {"status": {}}}, "other-changed caution", "other-changed breaking"),
        ({"storage": True}, "other-changed caution", "other-changed caution"),
        ({"schema": SHORT}, "bound-tightened breaking", "bound-loosened caution"),
    ],
)
def test_a_crd(edit, forwards, backwards):
    assert rows(crd(), crd(**edit)) == [forwards]
    assert rows(crd(**edit), crd()) == [backwards]
