"""What `diff` proves about values. jsonschema confirms that each example is what it claims."""

from functools import cache

import pytest
from jsonschema import Draft202012Validator

from tests.diff.specs import changes_by_pair, receiving, sending
from tests.support import INTEGER, TEXT, array, record, ref

NUMBER = {"type": "number"}
OBJECT = {"type": "object"}
LIST = {"type": "array"}
SHORT = TEXT | {"maxLength": 1}
CLOSED = {"additionalProperties": False}
SHARED = {"Short": SHORT, "Cat": record("x", x=TEXT), "Dog": record("y", y=TEXT)}


def tagged(tag):
    return record("t", t={"const": tag})


def twice_negated(schema):
    """No rule on keywords looks into a `not`, so only a proof can judge this."""
    return {"not": {"not": schema}}


def keyed(schema):
    """No rule on keywords looks into `patternProperties` either."""
    return OBJECT | {"patternProperties": {"^k": schema}}


# Each row: a schema, one that allows only some of its values, and a value that is lost.
NARROWINGS = [
    (NUMBER | {"minimum": 1}, NUMBER | {"exclusiveMinimum": 1}, 1),
    (NUMBER | {"maximum": 1.5}, NUMBER | {"exclusiveMaximum": 1.5}, 1.5),
    (NUMBER | {"minimum": 0.5}, NUMBER | {"exclusiveMinimum": 0.5}, 0.5),
    (NUMBER | {"exclusiveMinimum": 0}, NUMBER | {"minimum": 1}, 0.5),
    (INTEGER | {"maximum": 99}, INTEGER | {"exclusiveMaximum": 99}, 99),
    (INTEGER | {"minimum": 0.5}, INTEGER | {"minimum": 1.5}, 1),
    (NUMBER, INTEGER, 0.5),
    (NUMBER, NUMBER | {"multipleOf": 1}, 0.5),
    (NUMBER | {"multipleOf": 2}, NUMBER | {"multipleOf": 4}, 2),
    (TEXT, TEXT | {"minLength": 1}, ""),
    (TEXT, TEXT | {"pattern": "a"}, "b"),
    (SHORT, TEXT | {"maxLength": 0}, "a"),
    (TEXT | {"pattern": "^a"}, TEXT | {"enum": ["ab"]}, "a"),
    ({"type": "boolean"}, {"type": "boolean", "const": True}, False),
    ({"enum": [[1], [2]]}, {"enum": [[1]]}, [2]),
    ({"enum": [1, 2.5]}, {"enum": [1.0]}, 2.5),
    (TEXT, False, "a"),
    (LIST, LIST | {"uniqueItems": True}, [1, 1]),
    (LIST | {"maxItems": 2}, LIST | {"maxItems": 2, "uniqueItems": True}, [1, 1]),
    (LIST, LIST | {"minItems": 1}, []),
    (LIST, array(TEXT), [1]),
    (array(TEXT), array(TEXT) | {"prefixItems": [SHORT]}, ["ab"]),
    (LIST | {"prefixItems": [TEXT]}, array(TEXT) | {"prefixItems": [TEXT]}, ["a", 1]),
    (LIST | {"contains": TEXT}, LIST | {"contains": SHORT}, ["ab"]),
    (LIST | {"contains": TEXT}, LIST | {"contains": TEXT, "minContains": 2}, ["a"]),
    (LIST | {"contains": TEXT}, LIST | {"contains": TEXT, "maxContains": 1}, ["a", "b"]),
    (LIST | {"unevaluatedItems": TEXT}, LIST | {"unevaluatedItems": SHORT}, ["ab"]),
    (OBJECT, OBJECT | {"required": ["a"]}, {}),
    (OBJECT, OBJECT | {"maxProperties": 0}, {"a": 1}),
    (OBJECT, OBJECT | CLOSED, {"a": 1}),
    (OBJECT, OBJECT | {"additionalProperties": TEXT}, {"a": 1}),
    (OBJECT, keyed(TEXT), {"k": 1}),
    (keyed(TEXT), keyed(SHORT), {"k": "ab"}),
    (keyed(TEXT) | CLOSED, OBJECT | CLOSED, {"k": "a"}),
    (record(a=TEXT), record(a=SHORT), {"a": "ab"}),
    (OBJECT | {"propertyNames": {"maxLength": 2}}, OBJECT | {"propertyNames": SHORT}, {"ab": 1}),
    (
        OBJECT | {"unevaluatedProperties": TEXT},
        OBJECT | {"unevaluatedProperties": False},
        {"a": ""},
    ),
    (OBJECT, OBJECT | {"dependentRequired": {"a": ["b"]}}, {"a": 1}),
    (OBJECT | {"dependentRequired": {"a": ["b"]}}, OBJECT | {"required": ["b"]}, {}),
    (OBJECT, OBJECT | {"dependentSchemas": {"a": {"required": ["b"]}}}, {"a": 1}),
    (
        OBJECT | {"dependentSchemas": {"a": {"maxProperties": 2}}},
        OBJECT | {"dependentSchemas": {"a": {"maxProperties": 1}}},
        {"a": 1, "b": 1},
    ),
    (TEXT, ref("Short"), "ab"),
    (TEXT, {"allOf": [TEXT, {"maxLength": 1}]}, "ab"),
    ({"anyOf": [SHORT, INTEGER]}, SHORT, 1),
    ({"anyOf": [SHORT, TEXT]}, {"oneOf": [SHORT, TEXT]}, "a"),
    ({"oneOf": [tagged(1), tagged(2)]}, {"oneOf": [tagged(1)]}, {"t": 2}),
    ({"oneOf": [ref("Cat"), ref("Dog")]}, {"oneOf": [ref("Cat")]}, {"y": ""}),
    (TEXT | {"not": SHORT}, TEXT | {"not": {"maxLength": 2}}, "ab"),
    (TEXT, TEXT | {"if": SHORT, "then": {"pattern": "a"}}, "b"),
    (TEXT, TEXT | {"if": SHORT, "else": {"pattern": "a"}}, "bb"),
    (
        TEXT | {"if": {"pattern": "a"}, "then": {"maxLength": 2}, "else": {"minLength": 1}},
        TEXT | {"if": {"pattern": "a"}, "then": {"maxLength": 1}, "else": {"minLength": 2}},
        "aa",
    ),
    # Exactly one member of a `oneOf` must fit: neither none, nor two.
    ({"enum": [1, 2]}, {"enum": [1, 2], "oneOf": [{"maximum": 1}, {"minimum": 1}]}, 1),
    ({"enum": [1, 2]}, {"enum": [1, 2], "oneOf": [{"maximum": 0}, {"minimum": 2}]}, 1),
    ({"enum": [1, 2]}, {"enum": [1, 2], "anyOf": [{"maximum": 0}, {"minimum": 2}]}, 1),
    ({"enum": [1, 2]}, {"enum": [1, 2], "multipleOf": 2}, 1),
    # A key such as `title` is not prose where it is a name.
    (record(title=TEXT), record(title=SHORT), {"title": "ab"}),
    (
        OBJECT | {"patternProperties": {"title": TEXT}},
        OBJECT | {"patternProperties": {"title": SHORT}},
        {"title": "ab"},
    ),
    (
        OBJECT | {"dependentRequired": {"title": ["a"]}},
        OBJECT | {"dependentRequired": {"title": ["a", "b"]}},
        {"title": 1, "a": 1},
    ),
    (
        OBJECT | {"dependentSchemas": {"title": {"maxProperties": 2}}},
        OBJECT | {"dependentSchemas": {"title": {"maxProperties": 1}}},
        {"title": 1, "a": 1},
    ),
]

SAME_VALUES = [
    (INTEGER | {"minimum": 1}, INTEGER | {"exclusiveMinimum": 0}),
    (INTEGER | {"maximum": 1}, INTEGER | {"exclusiveMaximum": 2}),
    (INTEGER | {"minimum": 1}, INTEGER | {"exclusiveMinimum": 0.5}),
    (INTEGER | {"maximum": 1}, INTEGER | {"maximum": 1.5}),
    (INTEGER, NUMBER | {"multipleOf": 1}),
    (INTEGER, INTEGER | {"multipleOf": 0.5}),
    (INTEGER | {"minimum": 1, "maximum": 3}, {"enum": [1, 2, 3]}),
    (TEXT | {"maxLength": 0}, {"const": ""}),
    (TEXT, TEXT | {"pattern": ".*"}),
    (TEXT, TEXT | {"pattern": "^.*"}),
    (TEXT, TEXT | {"minimum": 1, "required": ["a"], "uniqueItems": True}),
    (TEXT, TEXT | {"not": INTEGER}),
    (SHORT, SHORT | {"if": SHORT, "else": False}),
    (SHORT, ref("Short")),
    ({"enum": [1, 2]}, {"enum": [1, 2], "oneOf": [{"maximum": 1}, {"minimum": 2}]}),
    ({"enum": [1, 2]}, {"enum": [1, 2], "anyOf": [{"maximum": 1}, {"minimum": 1}]}),
    ({"enum": [1, 2]}, {"enum": [1, 2]} | twice_negated({"maximum": 2})),
    (LIST | {"maxItems": 1}, LIST | {"maxItems": 1, "uniqueItems": True}),
    (LIST | {"maxItems": 0}, array(TEXT) | {"maxItems": 0}),
    (OBJECT | {"required": ["a"]}, OBJECT | {"required": ["a"], "minProperties": 1}),
    (OBJECT, OBJECT | {"propertyNames": TEXT}),
    (OBJECT | CLOSED, OBJECT | CLOSED | {"dependentRequired": {"a": ["b"]}}),
    (False, TEXT | {"minLength": 2, "maxLength": 1}),
    (False, TEXT | {"not": {}}),
    (False, record("a", a=False)),
    (False, array(False) | {"minItems": 1}),
    ({"anyOf": [SHORT, INTEGER]}, {"oneOf": [SHORT, INTEGER]}),
    ({"anyOf": [tagged(1), tagged(2)]}, {"oneOf": [tagged(1), tagged(2)]}),
    (
        {"anyOf": [SHORT, TEXT]},
        {"oneOf": [SHORT, TEXT], "discriminator": {"propertyName": "t"}},
    ),
]


def is_valid(value, schema):
    return Draft202012Validator({"allOf": [schema], "components": {"schemas": SHARED}}).is_valid(
        value
    )


@cache
def levels(table, way):
    """For each row of a table, the levels of its changes forwards, and then backwards."""
    pairs = [(keyed(row[0]), keyed(row[1])) for row in TABLES[table]]
    backwards = [(new, old) for old, new in pairs]
    by_pair = changes_by_pair(pairs + backwards, way, **SHARED)
    all_levels = [[row["level"] for row in rows] for rows in by_pair]
    return list(zip(all_levels[: len(pairs)], all_levels[len(pairs) :], strict=True))


TABLES = {"narrowings": NARROWINGS, "same values": SAME_VALUES}


@pytest.mark.parametrize("number", range(len(NARROWINGS)))
def test_a_narrowing_is_told_from_a_widening(number):
    wide, narrow, lost = NARROWINGS[number]
    assert is_valid(lost, wide) and not is_valid(lost, narrow)
    assert levels("narrowings", sending)[number] == (["breaking"], ["safe"]), (wide, narrow)
    assert levels("narrowings", receiving)[number] == (["safe"], ["caution"]), (wide, narrow)


@pytest.mark.parametrize("number", range(len(SAME_VALUES)))
def test_the_same_values_are_no_change(number):
    assert levels("same values", sending)[number] == ([], []), SAME_VALUES[number]


@pytest.mark.parametrize("key", ["title", "description", "x-note"])
def test_no_key_of_an_allowed_value_is_prose(key):
    old, new = {key: "a"}, {key: "b"}
    pairs = [
        (keyed({"const": old}), keyed({"const": new})),
        (keyed({"enum": [old]}), keyed({"enum": [new]})),
    ]
    for rows in changes_by_pair(pairs, sending):
        assert [row["level"] for row in rows] == ["breaking"]
