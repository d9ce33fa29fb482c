"""What `check --strict` finds for each keyword, in each dialect."""

import pytest

from specfix.check.judge import Judge
from specfix.check.masks import MASKED
from specfix.check.samples import About, Sample
from specfix.document import Document
from specfix.spec import Spec
from tests.support import INTEGER, TEXT, array, openapi, record, ref

OTHERS = {
    "Text": TEXT,
    "Cat": record("kind", "claws", kind=TEXT, claws=INTEGER),
    "Dog": record("kind", "bark", kind=TEXT, bark=TEXT),
}
PETS = [ref("Cat"), ref("Dog")]


def judged(schema, value, version="3.1.0", **about):
    judge = Judge(Spec(openapi({"A": record(a=schema), **OTHERS}, version), "spec"))
    data = {"a": value}
    sample = Sample(Document("payload", data, "json", ""), (), data, About("A", **about))
    findings = judge.findings(sample, strict=True)
    return judge, findings


def faults(*arguments, **about):
    _, findings = judged(*arguments, **about)
    return sorted(f"{finding.id} {finding.path}" for finding in findings)


@pytest.mark.parametrize(
    "schema, allowed_in",
    [
        (TEXT, []),
        (TEXT | {"nullable": True}, ["2.0", "3.0.3"]),
        (TEXT | {"nullable": False}, []),
        (TEXT | {"x-nullable": True}, ["2.0", "3.0.3", "3.1.0"]),
        (ref("Text") | {"nullable": True}, []),
        (ref("Text") | {"x-nullable": True}, ["2.0", "3.0.3", "3.1.0"]),
        ({"allOf": [ref("Text")], "nullable": True}, ["2.0", "3.0.3"]),
        (TEXT | {"enum": ["a"], "nullable": True}, []),
        (TEXT | {"enum": ["a", None], "nullable": True}, ["2.0", "3.0.3"]),
        (TEXT | {"enum": ["a"], "x-nullable": True}, ["2.0", "3.0.3", "3.1.0"]),
        ({"type": ["string", None]}, ["2.0", "3.0.3", "3.1.0"]),
    ],
)
def test_where_null_is_allowed(schema, allowed_in):
    for version in ("2.0", "3.0.3", "3.1.0"):
        expected = [] if version in allowed_in else ["undeclared-null a"]
        assert faults(schema, None, version) == expected, version


@pytest.mark.parametrize("version, counts", [("2.0", False), ("3.0.3", False), ("3.1.0", True)])
def test_a_keyword_beside_a_reference(version, counts):
    expected = ["out-of-bounds a"] if counts else []
    assert faults(ref("Text") | {"maxLength": 1}, "ab", version) == expected


@pytest.mark.parametrize(
    "schema, good, bad, fault",
    [
        ({"minimum": 1, "exclusiveMinimum": True}, 2, 1, "out-of-bounds a"),
        ({"maximum": 1, "exclusiveMaximum": True}, 0, 1, "out-of-bounds a"),
        ({"maximum": 1, "exclusiveMaximum": False}, 1, 2, "out-of-bounds a"),
        ({"multipleOf": 3}, 6, 7, "out-of-bounds a"),
        ({"uniqueItems": True}, [1, 2], [1, 1], "out-of-bounds a"),
        ({"format": "int32"}, 2**31 - 1, 2**31, "wrong-format a"),
        ({"format": "int32"}, -(2**31), -(2**31) - 1, "wrong-format a"),
        ({"format": "int64"}, 2**63 - 1, 2**63, "wrong-format a"),
        ({"format": "byte"}, "YW\nJj-_8", "YWJjZ", "wrong-format a"),
        ({"x-kubernetes-int-or-string": True}, "80%", 1.5, "wrong-type a"),
        (TEXT | {"format": "int-or-string"}, 80, True, "wrong-type a"),
        ({"const": 1}, 1, 2, "not-in-enum a"),
        ({"pattern": "^a(?=b)"}, "ab", "ac", "pattern-mismatch a"),
        ({"pattern": "^a{1,999}$"}, "aa", "aa\n", "pattern-mismatch a"),
        ({"pattern": r"^(?!x)\d$"}, "1", "\u0663", "pattern-mismatch a"),
        ({"pattern": r"^\p{L}{1,9}$"}, "é", "1", "pattern-mismatch a"),
        ({"items": [TEXT], "additionalItems": INTEGER}, ["a", 1], ["a", "b"], "wrong-type a[1]"),
        ({"prefixItems": [TEXT]}, ["a", 1], [1], "wrong-type a[0]"),
        ({"contains": {"anyOf": [TEXT, INTEGER]}}, [[], 1], [[]], "keyword-unmet a"),
        ({"not": {"oneOf": [{}, TEXT]}}, "a", 1, "keyword-unmet a"),
        ({"if": TEXT, "then": {"minLength": 2}}, 1, "a", "out-of-bounds a"),
        ({"if": TEXT, "else": {"minimum": 2}}, "a", 1, "out-of-bounds a"),
        ({"patternProperties": {"^x": TEXT}}, {"y": 1}, {"x": 1}, "wrong-type a.x"),
        ({"additionalProperties": TEXT}, {"1": "a"}, {"1": 1}, "wrong-type a['1']"),
        ({"dependentRequired": {"x": ["y"]}}, {"y": 1}, {"x": 1}, "required-missing a.y"),
        ({"dependentSchemas": {"x": {"maxProperties": 0}}}, {}, {"x": 1}, "out-of-bounds a"),
        ({"oneOf": [INTEGER, {"minimum": 0}]}, -1, 1, "several-alternatives a"),
        ({"anyOf": [INTEGER, array(TEXT)]}, 1, "a", "wrong-type a"),
        ({"anyOf": [INTEGER, array(TEXT)]}, ["a"], [1], "wrong-type a[0]"),
        (
            {"anyOf": [record(x=TEXT)], "unevaluatedProperties": False},
            {"x": "a"},
            {"x": "a", "y": 1},
            "unknown-property a.y",
        ),
    ],
)
def test_each_keyword(schema, good, bad, fault):
    assert faults(schema, good) == []
    assert faults(schema, bad) == [fault]


@pytest.mark.parametrize(
    "about, missing",
    [({"is_reply": True}, ["id"]), ({}, ["password"]), ({"has_direction": False}, [])],
)
def test_a_property_is_required_only_where_it_travels(about, missing):
    properties = record(id=TEXT | {"readOnly": True}, password=TEXT | {"writeOnly": True})
    schema = {"allOf": [properties, {"required": ["id", "password"]}]}
    assert faults(schema, {}, **about) == [f"required-missing a.{name}" for name in missing]


@pytest.mark.parametrize(
    "mapping, value, expected",
    [
        ({}, {"kind": "Cat", "claws": 1}, []),
        ({}, {"kind": "Cat"}, ["required-missing a.claws"]),
        ({}, {"kind": "Dog"}, ["required-missing a.bark"]),
        ({}, {"kind": "Cow", "claws": 1}, ["no-alternative a"]),
        ({}, {"kind": MASKED, "bark": "loud"}, []),
        ({"d": "Dog"}, {"kind": "d"}, ["required-missing a.bark"]),
        ({"d": "Dog"}, {"kind": "Dog", "bark": "loud"}, ["no-alternative a"]),
        ({"t": "Text"}, {"kind": "any", "bark": "loud"}, []),
    ],
)
def test_a_discriminator_chooses_the_member(mapping, value, expected):
    schema = {"oneOf": PETS, "discriminator": {"propertyName": "kind", "mapping": mapping}}
    assert faults(schema, value) == expected


def test_the_member_with_the_right_tag_is_blamed_though_it_has_more_faults():
    first = record(kind={"const": "first"})
    second = record("x", "y", kind={"const": "second"}, x=TEXT, y=TEXT)
    union = {"anyOf": [first, second]}
    assert faults(union, {"kind": "second"}) == ["required-missing a.x", "required-missing a.y"]
    assert faults(union, {"kind": "third"}) == ["no-alternative a"]


@pytest.mark.parametrize(
    "schema, value, expected",
    [
        (array(INTEGER) | {"uniqueItems": True}, [MASKED, MASKED], []),
        (array(INTEGER) | {"maxItems": 1}, [MASKED, MASKED], ["out-of-bounds a"]),
        ({"if": record(x=INTEGER), "else": {"maxProperties": 0}}, {"x": MASKED}, []),
        ({"oneOf": [record(x=INTEGER), record(x=TEXT)]}, {"x": MASKED}, []),
        ({"pattern": "^a(?=b)"}, MASKED, []),
    ],
)
def test_nothing_is_found_that_a_masked_value_could_explain(schema, value, expected):
    assert faults(schema, value) == expected


@pytest.mark.parametrize(
    "schema, keyword",
    [
        ({"minimum": "1"}, ("minimum",)),
        ({"$dynamicRef": "#x"}, ("$dynamicRef",)),
        (ref("Nothing"), ("$ref",)),
        ({"patternProperties": {"(": TEXT}}, ("patternProperties", "(")),
    ],
)
def test_a_keyword_that_cannot_be_applied_is_noted(schema, keyword):
    judge, findings = judged(schema, 0)
    assert findings == []
    assert judge.unapplied == {("components", "schemas", "A", "properties", "a", *keyword)}


@pytest.mark.parametrize(
    "schema, value, message",
    [
        ({"type": ["string", "array"]}, 1, "Expected string or array, got integer."),
        ({"oneOf": PETS}, 1, "Expected a member of its union, got integer."),
        ({"maximum": 3}, 4, "It does not meet `maximum`: 3."),
        ({"not": {}}, 4, "It does not meet `not`."),
        ({"const": "red"}, "blue", '"blue" is not one of ["red"].'),
    ],
)
def test_messages(schema, value, message):
    _, (finding,) = judged(schema, value)
    assert (finding.message, finding.schema, finding.property_path) == (message, "A", "a")
