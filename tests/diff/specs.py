"""Small specs to compare, and the rows that `diff` gives for them."""

from collections import defaultdict

from tests.support import as_json, diff, openapi, ref

NO_CONTENT = {"204": {"description": ""}}


def rows(old, new):
    """Each change as its id and its level, such as "type-changed breaking"."""
    return [" ".join(row) for row in diff(old, new).rows("changes", "id", "level")]


def sending(schema):
    return {"requestBody": as_json(schema), "responses": NO_CONTENT}


def receiving(schema):
    return {"responses": {"200": {"description": "", **as_json(schema)}}}


def travelling(way, schema, version="3.1.0", **others):
    """A spec in which a client sends the schema A, or receives it."""
    operation = sending(ref("A")) if way in ("request", "webhook") else receiving(ref("A"))
    home = "webhooks" if way.startswith("webhook") else "paths"
    return openapi({"A": schema, **others}, version) | {home: {"/a": {"post": operation}}}


def serving(**operation):
    return openapi({}, paths={"/a": {"get": {"responses": NO_CONTENT, **operation}}})


def changes_by_pair(pairs, operation_for, **shared):
    """The JSON rows for each pair of an old and a new schema. One run compares them all."""
    specs = []
    for side in zip(*pairs, strict=True):
        schemas = {f"S{number}": schema for number, schema in enumerate(side)}
        paths = {f"/{name}": {"post": operation_for(ref(name))} for name in schemas}
        specs.append(openapi(schemas | shared, "3.1.0", paths=paths))
    by_schema = defaultdict(list)
    for row in diff(*specs).expect(0).rows("changes"):
        by_schema[row["schema"]].append(row)
    return [by_schema[f"S{number}"] for number in range(len(pairs))]
