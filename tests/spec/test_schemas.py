"""The one reading of a schema, of a reference, and of whether a single value fits."""

import pytest

from specfix.errors import SpecfixError
from specfix.spec import Spec, dialect_of
from specfix.spec.patterns import TooIntricate, has_pattern
from specfix.spec.raw_schema import RawSchema
from specfix.spec.references import Follower, look_up, objects_in, reference_to
from specfix.spec.sdk import SDK_FACTS
from specfix.spec.strict.scalars import fits
from tests.support import INTEGER, TEXT, array, openapi, record, ref


def spec_with(raw, version="3.0.3"):
    return Spec(openapi({"A": raw, "B": TEXT, "a/b": TEXT}, version), "spec")


@pytest.mark.parametrize(
    "root, name",
    [
        ({"swagger": "2.0"}, "2.0"),
        ({"openapi": "3.0.4"}, "3.0"),
        ({"openapi": "3.1"}, "3.1"),
        ({"openapi": "3.2.0"}, "3.2"),
        ({"openapi": "3.10.0"}, None),
        ({"kind": "CustomResourceDefinitionList", "items": [{}]}, "crd"),
        ({"kind": "List", "items": [{}]}, None),
    ],
)
def test_the_dialect_of_a_document(root, name):
    assert getattr(dialect_of(root), "name", None) == name


@pytest.mark.parametrize(
    "raw, expected",
    [
        ({"type": "file"}, {"types": ("string",), "format": "binary"}),
        (TEXT | {"contentMediaType": "image/png"}, {"format": "binary"}),
        (TEXT | {"contentMediaType": "image/png", "contentEncoding": "base64"}, {"format": None}),
        (TEXT | {"contentMediaType": "application/json"}, {"format": None}),
        ({"type": ["string", None]}, {"types": ("string",), "nullable": True}),
        ({"type": ["null"]}, {"types": ("null",), "nullable": True}),
        ({"x-nullable": True, "nullable": False}, {"nullable": True}),
        ({"nullable": False}, {"nullable": False}),
        (ref("B") | {"nullable": True}, {"ref": "B", "nullable": True}),
        (ref("a~1b"), {"ref": "a/b"}),
        (ref("B/items"), {"ref": "#/components/schemas/B/items"}),
        ({"enum": ["a", None]}, {"enum": ("a",), "nullable": True}),
        ({"const": "a", "enum": ["a", "b"]}, {"enum": ("a",)}),
        ({"required": ["a", "a", 1]}, {"required": ("a",)}),
        ({"additionalProperties": {}}, {"additional": True}),
        ({"additionalProperties": False}, {"additional": False}),
        ({"minimum": 1, "exclusiveMinimum": True}, {"keywords": {"exclusiveMinimum": 1}}),
        ({"minimum": 1, "exclusiveMinimum": False}, {"keywords": {"minimum": 1}}),
        ({"x-kubernetes-int-or-string": True}, {"types": ("integer", "string")}),
        ({"oneOf": [TEXT, INTEGER]}, {"types": ("integer", "string"), "one_of": ()}),
        ({"anyOf": [ref("B"), {"type": "null"}]}, {"ref": "B", "nullable": True}),
        ({"anyOf": [ref("B"), {"enum": [None]}]}, {"ref": "B", "nullable": True}),
        ({"allOf": [TEXT | {"default": "a"}], "default": ""}, {"default": ""}),
        ({"allOf": [{"description": "In."}], "description": "Out."}, {"description": "Out."}),
        ({"allOf": [{"maximum": 1}], "maximum": 2}, {"keywords": {"maximum": 2}}),
        ({"discriminator": "kind"}, {"discriminator": ("kind", {})}),
        ({"readOnly": True}, {"read_only": True, "write_only": False}),
        (False, {"keywords": {"not": {}}}),
    ],
)
def test_what_a_schema_is_read_as(raw, expected):
    schema = spec_with(raw)["A"]
    assert {name: getattr(schema, name) for name in expected} == expected


def test_properties_beside_a_reference_count_only_from_openapi_3_1():
    raw = ref("B") | {"properties": {"a": TEXT}}
    old, new = spec_with(raw)["A"], spec_with(raw, "3.1.0")["A"]
    assert (old.ref, list(old.properties)) == ("B", [])
    assert ([part.ref for part in new.all_of], list(new.properties)) == (["B"], ["a"])


def test_what_a_schema_reaches():
    schemas = {
        "A": record(a=array(ref("B")), b={"additionalProperties": ref("C")}),
        "B": {"prefixItems": [ref("D")], "patternProperties": {"a": ref("E")}},
        "C": record(kind=TEXT) | {"discriminator": {"propertyName": "kind"}},
        "Child": {"allOf": [ref("C"), record(a=TEXT)]},
        **dict.fromkeys(("D", "E", "Unused"), TEXT),
    }
    spec = Spec(openapi(schemas, "3.1.0"), "spec")
    assert spec.reachable(["A"]) == set(schemas) - {"Unused"}
    assert spec.owner_of("#/components/schemas/A/properties/a") == "A"
    assert spec.owner_of("#/components/responses/A") is None


def test_a_chain_of_references_has_a_limit():
    chain = {f"S{number}": ref(f"S{number + 1}") for number in range(101)}
    spec = Spec(openapi(chain | {"S101": TEXT}), "spec")
    assert spec.resolve(spec["S1"]).types == ("string",)
    with pytest.raises(SpecfixError, match="100 links"):
        spec.resolve(spec["S0"])


def test_references_are_written_and_followed():
    root = {"a/b c%": [{"$ref": "#/end"}], "end": {"x": 1}, "loop": {"$ref": "#/loop"}}
    reference = reference_to(("a/b c%", 0))
    assert look_up(root, reference["$ref"]).location == ("a/b c%", 0)
    assert Follower(root).follow((), reference) == (("end",), {"x": 1})
    for broken in ("#/loop", "#/none", "other.json#/end"):
        assert Follower(root).follow((), {"$ref": broken}).value == {}


def test_examples_and_extensions_are_no_part_of_the_spec():
    inner = {"$ref": "#/a"}
    root = {"properties": {"default": inner}, "default": inner, "x-a": inner, "examples": [inner]}
    assert [location for location, _ in objects_in(root)] == [(), ("properties", "default")]


@pytest.mark.parametrize(
    "raw, good, bad",
    [
        (TEXT | {"nullable": True}, None, 1),
        (ref("B") | {"nullable": True, "maxLength": 0}, "a", None),
        ({"oneOf": [INTEGER, {"minimum": 0}]}, -1, 1),
        ({"oneOf": [INTEGER, {"type": "number"}], "discriminator": {}}, 1, "a"),
        ({"anyOf": [INTEGER, {"type": "number"}]}, 1, "a"),
        ({"allOf": [ref("A"), INTEGER]}, 1.0, 1.5),
        ({"not": TEXT}, 1, "a"),
        ({"if": TEXT, "then": {"minLength": 1}, "else": INTEGER}, 1, ""),
        ({"pattern": "^a(?=b)"}, "ab", "ac"),
        (TEXT | {"format": "date", "pattern": "("}, "\ud800", 1),
    ],
)
def test_whether_a_single_value_fits(raw, good, bad):
    spec = spec_with(raw)
    schema = RawSchema(spec, spec.raw_schemas["A"])
    assert fits(good, schema) and not fits(bad, schema)


def test_what_would_take_too_long_is_not_decided():
    diamonds = {f"S{n}": {"allOf": [ref(f"S{n + 1}"), ref(f"S{n + 1}")]} for n in range(40)}
    spec = Spec(openapi(diamonds | {"S40": TEXT}), "spec")
    with pytest.raises(TooIntricate):
        fits("a", RawSchema(spec, ref("S0")))
    with pytest.raises(TooIntricate):
        has_pattern("a", "(a{9999}){9999}")
    assert has_pattern("a", "(")


@pytest.mark.parametrize(
    "kind, name",
    [
        (("v1", "Event"), "CoreV1Event"),
        (("events.k8s.io/v1", "Event"), "EventsV1Event"),
        (("batch/v1", "Job"), "V1Job"),
        (("networking.k8s.io/v1", "Ingress"), "V1Ingress"),
        (("example.org/v1", "Job"), None),
        (("cluster.x-k8s.io/v1", "Job"), None),
        (("v1", "Absent"), None),
        (("", "V1Job"), None),
        (("v1", ""), None),
    ],
)
def test_an_installed_clients_class_is_found_by_a_built_in_kind(kind, name):
    names = ("CoreV1Event", "EventsV1Event", "V1Job", "V1Ingress", "V1")
    root = openapi({each: record() for each in names})
    assert Spec(root | {SDK_FACTS: {"package": "kubernetes"}}, "spec").schema_for(kind) == name
    assert Spec(root, "spec").schema_for(kind) is None
