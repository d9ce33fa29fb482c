"""What a fix or an inferred schema looks like in each dialect."""

import pytest

from specfix.check.infer import Inferrer
from specfix.check.vocabulary import Vocabulary
from specfix.spec import Spec
from specfix.spec.dialects import CRD, OPENAPI_3_0, OPENAPI_3_1, SWAGGER
from specfix.spec.spelling import Speller
from tests.support import INTEGER, TEXT, array, openapi, project, read, record, ref, run, write

NULL = {"type": "null"}
KEEP = {"x-kubernetes-preserve-unknown-fields": True}
OTHERS = {"B": record("id", id=INTEGER, name=TEXT)}


def suggested(version, schema, value):
    write("spec.json", openapi({"A": record(a=schema), **OTHERS}, version))
    project(extra='patched-spec = "corrected.json"')
    check = "check", write("payload.json", {"a": value}), "--schema=A", "--strict"
    run(*check, "--suggest=overlays/fixes.yaml").expect(1)
    run(*check).expect(0)
    run("apply", "spec.json", "overlays/fixes.yaml", "-o", "out.json").expect(0)
    corrected = read("out.json")
    schemas = corrected.get("definitions") or corrected["components"]["schemas"]
    return schemas["A"]["properties"]["a"]


@pytest.mark.parametrize(
    "version, schema, value, expected",
    [
        ("2.0", TEXT | {"enum": ["a"]}, None, TEXT | {"enum": ["a"], "x-nullable": True}),
        ("3.0.3", TEXT | {"enum": ["a"]}, None, TEXT | {"enum": ["a", None], "nullable": True}),
        ("3.1.0", TEXT | {"enum": ["a"]}, None, {"type": ["string", "null"], "enum": ["a", None]}),
        ("3.1.0", {"type": ["string", "array"]}, None, {"type": ["string", "array", "null"]}),
        ("3.1.0", {"oneOf": [TEXT, ref("B")]}, None, {"oneOf": [TEXT, ref("B"), NULL]}),
        ("3.1.0", ref("B"), None, {"anyOf": [ref("B"), NULL]}),
        ("3.1.0", {"const": "a"}, "sms", {"enum": ["a", "sms"]}),
        ("3.0.3", INTEGER | {"format": "int32"}, 1.5, {"type": "number"}),
        ("3.0.3", INTEGER | {"default": 1}, "a", {"default": 1, "anyOf": [INTEGER, TEXT]}),
        ("3.0.3", {"anyOf": [ref("B"), INTEGER]}, "a", {"anyOf": [ref("B"), INTEGER, TEXT]}),
        ("2.0", INTEGER, [], {"type": ["integer", "array"], "items": {}}),
        ("3.0.3", {"maximum": 1, "exclusiveMaximum": True, "minimum": 0}, 1, {"minimum": 0}),
        ("3.1.0", {"maximum": 5, "exclusiveMaximum": 1}, 1, {"maximum": 5}),
        ("3.1.0", INTEGER | {"format": "int32"}, 2**40, INTEGER | {"format": "int64"}),
        ("3.1.0", INTEGER | {"format": "int64"}, 2**63, INTEGER),
    ],
)
def test_a_suggested_fix(version, schema, value, expected):
    assert suggested(version, schema, value) == expected


@pytest.mark.parametrize(
    "dialect, names, expected",
    [
        (SWAGGER, ["string", "null"], TEXT | {"x-nullable": True}),
        (SWAGGER, ["string", "array"], {"type": ["string", "array"], "items": {}}),
        (OPENAPI_3_0, ["string", "integer", "null"], {"anyOf": [TEXT, INTEGER], "nullable": True}),
        (OPENAPI_3_1, ["string", "null"], {"type": ["string", "null"]}),
        (CRD, ["string", "integer"], {"x-kubernetes-int-or-string": True}),
        (CRD, ["string", "boolean"], KEEP),
        (CRD, ["array"], array(KEEP)),
        (CRD, ["object"], {"type": "object"} | KEEP),
    ],
)
def test_a_schema_of_some_types(dialect, names, expected):
    assert Speller(dialect).of_types(names) == expected


@pytest.mark.parametrize(
    "version, values, expected",
    [
        ("3.0.3", [1, 1.5], {"type": "number"}),
        ("3.0.3", ["2024-01-31"], TEXT | {"format": "date"}),
        ("3.0.3", ["2024-01-31", "soon"], TEXT),
        ("3.0.3", [[1], ["a"]], array({"anyOf": [INTEGER, TEXT]})),
        ("2.0", [1, "2024-01-31"], {"type": ["integer", "string"]}),
        ("3.1.0", [1, None], {"type": ["integer", "null"]}),
        ("3.1.0", [1, "a", None], {"anyOf": [INTEGER, TEXT, NULL]}),
        ("3.1.0", [None], {}),
        ("3.0.3", [{}], {"type": "object"}),
        ("3.0.3", [{"id": 1, "name": "a"}, None], {"allOf": [ref("B")], "nullable": True}),
        ("3.0.3", [{"id": "1", "name": "a"}], record(id=TEXT, name=TEXT)),
        ("3.0.3", [{"id": 1}], record(id=INTEGER)),
        (
            "3.0.3",
            [{"id": 1, "name": "a", "size": 1, "url": "a"}],
            record(id=INTEGER, name=TEXT, size=INTEGER, url=TEXT),
        ),
        ("3.0.3", [{"a@b.test": 1}], {"type": "object", "additionalProperties": INTEGER}),
    ],
)
def test_an_inferred_schema(version, values, expected):
    spec = Spec(openapi(OTHERS, version), "spec")

    def can_read(name, value):
        return isinstance(value["id"], int)

    assert Inferrer(spec, Vocabulary(spec.root), can_read).schema_for(values) == expected
