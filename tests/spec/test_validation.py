"""Faults that an overlay brings stop the run. Upstream's own only warn."""

import random
from copy import deepcopy
from pathlib import Path

import openapi_spec_validator
import pytest

from specfix.document import value_at
from specfix.spec.dialects import dialect_of
from specfix.spec.library_checks import library_faults
from tests.support import (
    INTEGER,
    TEXT,
    make_optional,
    openapi,
    overlay,
    pets,
    record,
    ref,
    run,
    write,
)


def regen(spec, *actions):
    overlays = ["--overlay", write("fix.json", overlay(*actions))] if actions else []
    return run(
        "regen", "--spec", write("spec.json", spec), "--out", "api", "--format=json", *overlays
    )


def on_age(**update):
    return {"target": "$.definitions.Pet.properties.age", "update": update}


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (on_age(type="integr"), "age"),
        (on_age(default="old"), "default"),
        (on_age(minimum="1"), "minimum"),
        (on_age(**{"$ref": "#/definitions/Ownr"}), "Did you mean 'Owner'?"),
        (on_age(**{"$ref": "other.json"}), "leads out"),
        ({"target": "$.definitions.Owner", "remove": True}, "leads nowhere"),
        ({"target": "$.definitions.Pet", "update": {"required": ["agee"]}}, "Did you mean 'age'?"),
        ({"target": "$.info.title", "remove": True}, "title"),
        ({"target": "$.swagger", "remove": True}, "no longer a spec"),
    ],
)
def test_a_fault_from_an_overlay_names_its_action(action, cause):
    done = regen(pets(), make_optional("Pet", "tag"), action, on_age(description="Years."))
    line = done.expect(1, cause).rows("actions", "line")[1]
    assert set(done.rows("problems", "id", "file", "line")) == {
        ("overlay-invalid", "fix.json", line)
    }
    assert not Path("api").exists()


def test_a_fault_that_a_later_action_mends_is_none():
    regen(pets(), on_age(type="integr"), on_age(type="number")).expect(0)


def test_upstreams_own_faults_warn_but_hide_no_new_one():
    spec = {**pets(Lost=record(where=ref("Nowhere"))), "paths": None}
    regen(spec, make_optional("Pet", "tag")).expect(0, "warning: spec.json at /paths", "Nowhere")
    regen(spec, on_age(**{"$ref": "#/definitions/Nowhere"})).expect(1)


def test_what_the_library_cannot_take_is_no_fault():
    schemas = {"A": {"allOf": [ref("A"), record(name={**TEXT, "pattern": r"^\p{L}+$"})]}}
    schemas["B"] = record(**{"$ref": TEXT}) | {"example": {"$ref": "#/nowhere"}}
    for version in ("2.0", "3.0.3", "3.1.0"):
        assert regen(openapi(schemas, version)).expect(0).rows("problems") == []


def valid_spec(version):
    schema = {"schema": ref("Pet")}
    is_swagger = version == "2.0"
    parameter = {"name": "id", "in": "path", "required": True}
    operation = {
        "operationId": "getPet",
        "parameters": [parameter | (INTEGER if is_swagger else {"schema": INTEGER})],
        "responses": {
            "200": {"description": "ok", **(schema if is_swagger else {"content": {"a/b": schema}})}
        },
    }
    paths = {"/pets/{id}": {"get": operation, "put": {**operation, "operationId": "putPet"}}}
    pet = record(
        "name", name={**TEXT, "default": "x", "enum": ["x"]}, age={**INTEGER, "minimum": 0}
    )
    return deepcopy(
        openapi({"Pet": pet}, version, paths=paths, tags=[{"name": "x"}, {"name": "y"}])
    )


def locations(value, at=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*at, key)
            yield from locations(value[key], (*at, key))


@pytest.mark.parametrize("version", ["2.0", "3.0.3", "3.1.0"])
def test_the_verdicts_are_those_of_the_stock_library(version):
    chance = random.Random(version)
    verdicts = []
    for _ in range(100):
        spec = valid_spec(version)
        at = chance.choice(
            [each for each in locations(spec) if each[-1] not in ("$ref", "swagger", "openapi")]
        )
        holder = value_at(spec, at[:-1])
        holder[at[-1]] = chance.choice([..., ..., "x", "getPet", "query", 5, [], {}, None])
        if holder[at[-1]] is ...:
            del holder[at[-1]]
        if not isinstance(
            value_at(
                spec,
                ("definitions", "Pet") if version == "2.0" else ("components", "schemas", "Pet"),
            ),
            dict,
        ):
            continue
        try:
            openapi_spec_validator.validate(spec)
            is_valid = True
        except Exception:
            is_valid = False
        assert (not list(library_faults(spec, dialect_of(spec)))) == is_valid, (at, spec)
        verdicts.append(is_valid)
    assert 10 < verdicts.count(True) < 80


@pytest.mark.parametrize("version", ["3.1.0", "3.2.0"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"discriminator": {"propertyName": "a"}},
        {"discriminator": {"propertyName": 5}},
        {"xml": {"wrapped": "yes"}},
        {"externalDocs": {}},
        {"prefixItems": [{"minLength": -1}]},
        {"if": {"type": "text"}},
        {"exclusiveMinimum": True},
        {"$schema": "https://example.org/unknown"},
        {"$schema": "http://json-schema.org/draft-04/schema#", "exclusiveMinimum": 1},
    ],
)
def test_the_verdicts_on_json_schemas_keywords_are_the_stock_librarys(version, keywords):
    for schema in (keywords, record(a={"items": keywords})):
        spec = openapi({"A": schema}, version)
        try:
            openapi_spec_validator.validate(spec)
            is_valid = True
        except Exception:
            is_valid = False
        assert (not list(library_faults(spec, dialect_of(spec)))) == is_valid


@pytest.mark.parametrize("keyword", ["allOf", "anyOf", "oneOf", "items", "not"])
@pytest.mark.parametrize(("required", "is_valid"), [("name", True), ("other", False)])
def test_a_required_property_may_be_declared_in_a_nested_part(keyword, required, is_valid):
    part = record(name=TEXT)
    member = {keyword: [part] if keyword.endswith("Of") else part}
    spec = openapi({"A": {"allOf": [member], "required": [required]}}, "3.0.3")
    assert (not library_faults(spec, dialect_of(spec))) == is_valid
