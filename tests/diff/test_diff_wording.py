"""The id, the level and the wording of each kind of change within a schema that is sent."""

from functools import cache

import pytest

from tests.diff.specs import changes_by_pair, sending
from tests.support import INTEGER, TEXT, array, record, ref

NUMBER = {"type": "number"}
SHARED = {
    "Cat": record("x", x=TEXT),
    "Dog": record("y", y=TEXT),
    "Twin": record("x", x=TEXT),
    "Alias": ref("Cat"),
    "Word": TEXT,
    "Name": TEXT,
    "Base": record(a=TEXT | {"maxLength": 5}, b=TEXT),
}


def formats(old, new, level):
    detail = f'The format went from "{old}" to "{new}".'
    return {"format": old}, {"format": new}, [f"format-changed {level}: {detail}"]


def tagged(tag, **properties):
    return record("t", t={"const": tag}, **properties)


def extending(**properties):
    return {"allOf": [ref("Base"), record(**properties)]}


def rules(*texts, **more):
    return {"x-kubernetes-validations": [{"rule": text, **more} for text in texts]}


def discriminated(key, **mapping):
    discriminator = {"propertyName": key, "mapping": mapping}
    return {"oneOf": [ref("Cat"), ref("Dog")], "discriminator": discriminator}


# Each row: a schema before and after, and how each of its changes begins.
CASES = [
    formats("int32", "int64", "safe"),
    formats("int64", "int32", "breaking"),
    formats("uint8", "uint16", "safe"),
    formats("float", "double", "safe"),
    formats("double", "float", "breaking"),
    formats("int32", "uint64", "breaking"),
    formats("uuid", "email", "breaking"),
    formats("uuid", "slug", "safe"),
    formats("slug", "uuid", "breaking"),
    formats("slug", "word", "caution"),
    formats("date-time", "slug", "breaking"),
    (INTEGER, NUMBER, ["type-changed safe: The type went from integer to number."]),
    (NUMBER, INTEGER, ["type-changed breaking"]),
    (TEXT, {"type": ["string", "integer"]}, ["type-changed safe"]),
    (TEXT, array(TEXT) | {"minItems": 1}, ["type-changed breaking: The type went from string to"]),
    (TEXT, record(a=TEXT), ["type-changed breaking: The type went from string to object."]),
    (TEXT, {}, ["type-changed safe: The type went from string to anything."]),
    ({"items": TEXT}, array(TEXT), ['constraint-changed breaking: Now has type: "array".']),
    (record(a=TEXT), {"properties": {"a": TEXT}}, ["constraint-changed safe: No longer has type"]),
    ({"type": "array"}, array(TEXT), ["type-changed breaking: Items: The type went from anything"]),
    (array(TEXT), {"type": "array"}, ["type-changed safe: Items: The type went from string to"]),
    ({"type": "array"}, array({}), []),
    (array(TEXT), array(TEXT | {"maxLength": 1}), ["bound-tightened breaking: Items: Now has"]),
    (array(record(a=TEXT)), array(record("a", a=TEXT)), ["property-became-required breaking: Now"]),
    (
        {"additionalProperties": TEXT},
        {"additionalProperties": INTEGER},
        ["type-changed breaking: Values: The type went from string to integer."],
    ),
    ({}, {"additionalProperties": True}, []),
    (
        record(a=TEXT) | {"additionalProperties": False},
        record(a=TEXT),
        ["additional-properties-changed safe: Now allows other properties."],
    ),
    (ref("Cat"), ref("Twin"), ["type-changed breaking: The type went from Cat to Twin."]),
    (ref("Word"), ref("Name"), []),
    (ref("Cat"), ref("Alias"), []),
    (
        record(a=TEXT) | {"anyOf": [ref("Cat"), ref("Dog")]},
        record(a=TEXT),
        ["alternative-removed breaking", "alternative-removed breaking", "constraint-changed safe"],
    ),
    ({"maximum": 1}, {"maximum": "1"}, ["other-changed caution", "constraint-changed safe"]),
    ({"pattern": "a"}, {"pattern": "b"}, ["pattern-changed breaking"]),
    (
        {"default": "a" * 99},
        {"default": "a" * 98},
        ["default-changed caution: The default changed"],
    ),
    ({"required": ["a"]}, {}, ["property-became-optional safe"]),
    (
        {"allOf": [ref("Cat")], "minProperties": 0},
        {"allOf": [ref("Cat")], "required": ["x"]},
        [],
    ),
    (record(a=TEXT), record(a=TEXT, b=TEXT), ["property-added safe: New optional property."]),
    (record(a=TEXT), record("b", a=TEXT, b=TEXT), ["property-added breaking: New required"]),
    (record("a", a=TEXT), record(a=TEXT), ["property-became-optional safe: No longer required."]),
    (
        record(a=TEXT | {"readOnly": True}),
        record("a", a=TEXT | {"readOnly": True}),
        ["property-became-required caution"],
    ),
    (record(a=TEXT | {"readOnly": True}), record(a=TEXT), ["read-only-changed caution: No longer"]),
    (
        record("a", a=TEXT | {"readOnly": True}),
        record("a", a=TEXT),
        ["read-only-changed breaking"],
    ),
    (record("a", a=TEXT), record("a", a=TEXT | {"readOnly": True}), ["read-only-changed caution"]),
    (record("a", a=TEXT), record("a", a=TEXT | {"writeOnly": True}), ["write-only-changed safe"]),
    (TEXT, TEXT | {"deprecated": True}, ["deprecation-added caution: Now deprecated."]),
    (TEXT, TEXT | {"default": "a"}, ['default-changed caution: Now has default: "a".']),
    (TEXT, TEXT | {"title": "A"}, ["description-changed docs: The title changed."]),
    (TEXT, TEXT | {"enum": ["a"]}, ['enum-added breaking: Now limited to ["a"].']),
    (TEXT | {"enum": ["a"]}, TEXT, ['enum-removed safe: No longer limited to ["a"].']),
    (
        {"enum": ["a", "b"]},
        {"enum": ["a", "c"]},
        [
            'enum-value-removed breaking: No longer allows "b"',
            'enum-value-added safe: Now allows "c',
        ],
    ),
    (TEXT | {"enum": ["a", 1]}, TEXT | {"enum": ["a"]}, ["enum-value-removed caution"]),
    ({"type": "boolean"}, {"type": "boolean", "enum": [True, False]}, ["enum-added safe"]),
    (TEXT | {"nullable": True}, TEXT, ["nullable-removed caution: No longer nullable."]),
    ({"type": ["string", "null"]}, TEXT, ["nullable-removed breaking: No longer nullable."]),
    ({"maximum": 2}, {"maximum": 1}, ["bound-tightened breaking: The maximum went from 2 to 1."]),
    ({"minimum": 2}, {"minimum": 1}, ["bound-loosened safe"]),
    ({"maxItems": 2}, {}, ["bound-loosened safe: No longer has maxItems: 2."]),
    ({"multipleOf": 2}, {"multipleOf": 4}, ["bound-tightened breaking"]),
    ({}, {"uniqueItems": True}, ["bound-tightened breaking"]),
    ({"uniqueItems": True}, {"uniqueItems": False}, ["bound-loosened safe"]),
    ({}, {"uniqueItems": False, "minLength": 0, "minItems": 0, "minProperties": 0}, []),
    ({}, {"unheardOf": 1}, ["other-changed caution: Now has unheardOf: 1. specfix cannot tell"]),
    ({}, {"x-ms-examples": 1}, ["other-changed docs"]),
    ({}, {"x-enum-varnames": ["A"]}, ["other-changed caution"]),
    ({}, {"x-extensible-enum": ["a"]}, ["enum-added breaking"]),
    ({"x-extensible-enum": ["a"]}, {}, ["enum-removed safe"]),
    ({"x-extensible-enum": ["a"]}, {"x-extensible-enum": ["b"]}, ["enum-value-removed breaking"]),
    ({"x-extensible-enum": ["a"]}, {"x-extensible-enum": ["b", "a"]}, ["enum-value-added safe"]),
    ({"x-extensible-enum": ["a", "b"]}, {"x-extensible-enum": ["b", "a"]}, []),
    (rules("a"), rules("b"), ["kubernetes-extension-changed breaking"]),
    (rules("a"), rules("a", message="No."), ["kubernetes-extension-changed caution"]),
    (rules("a", "b"), rules("b", "a"), []),
    ({"x-kubernetes-preserve-unknown-fields": True}, {}, ["kubernetes-extension-changed breaking"]),
    ({}, {"x-kubernetes-preserve-unknown-fields": True}, ["kubernetes-extension-changed caution"]),
    (
        discriminated("t", c="Cat"),
        discriminated("t", c="Cat", d="Dog"),
        ["discriminator-changed safe: The discriminator has new values."],
    ),
    (
        discriminated("t", c="Cat"),
        discriminated("u", c="Cat", d="Dog"),
        ["discriminator-changed breaking: The discriminator changed."],
    ),
    (ref("Cat"), {"anyOf": [ref("Cat"), ref("Dog")]}, ["alternative-added safe: Can now be Dog."]),
    (
        {"oneOf": [ref("Cat"), ref("Dog")]},
        ref("Cat"),
        ["alternative-removed breaking: Can no longer be Dog."],
    ),
    (
        {"anyOf": [ref("Cat"), ref("Twin"), TEXT]},
        {"anyOf": [ref("Cat"), TEXT]},
        ["alternative-removed breaking: Can no longer be Twin."],
    ),
    (
        {"anyOf": [TEXT, TEXT | {"maxLength": 1}, ref("Cat")]},
        {"anyOf": [TEXT, ref("Cat")]},
        ["alternative-removed caution"],
    ),
    (
        {"anyOf": [ref("Cat"), TEXT]},
        {"anyOf": [ref("Dog"), TEXT]},
        ["alternative-removed breaking", "alternative-added safe"],
    ),
    (
        {"oneOf": [tagged(1, a=TEXT), tagged(2, b=TEXT)]},
        {"oneOf": [tagged(2, b=TEXT, c=TEXT), tagged(1, a=TEXT, d=TEXT)]},
        ["property-added safe", "property-added safe"],
    ),
    (
        {"anyOf": [record(a=TEXT), record(b=TEXT)]},
        {"anyOf": [record(b=TEXT | {"default": ""}), record(a=TEXT | {"default": ""})]},
        ["default-changed caution", "default-changed caution"],
    ),
    (
        {"anyOf": [TEXT | {"maxLength": 1}, TEXT]},
        {"oneOf": [TEXT | {"maxLength": 1}, TEXT]},
        ["constraint-changed breaking: `oneOf` and `anyOf` changed places."],
    ),
    (
        {"oneOf": [TEXT | {"maxLength": 1}, TEXT | {"minLength": 2}]},
        {"oneOf": [TEXT | {"maxLength": 2}, TEXT | {"minLength": 2}]},
        [
            "constraint-changed breaking: A value that was valid may now fit none or several",
            "bound-loosened safe",
        ],
    ),
    (
        {"const": 1},
        {"const": 1, "enum": [2]},
        [
            "constraint-changed breaking: A value that was valid may now be refused.",
            "other-changed",
        ],
    ),
    (
        {"const": 1, "enum": [2]},
        {"const": 1},
        ["other-changed", "constraint-changed safe: It may allow other values now."],
    ),
    (extending(a={"maxLength": 9}), extending(a={"maxLength": 7}), []),
    (extending(a={"maxLength": 9}), extending(a={"maxLength": 3}), ["bound-tightened breaking"]),
    (extending(c=TEXT), extending(c=TEXT, b=TEXT), []),
]


@cache
def changes():
    return changes_by_pair([case[:2] for case in CASES], sending, **SHARED)


@pytest.mark.parametrize("number", range(len(CASES)))
def test_a_change_within_a_schema(number):
    old, new, expected = CASES[number]
    lines = []
    for row in changes()[number]:
        _subject, detail = row["message"].split(": ", 1)
        lines.append(f"{row['id']} {row['level']}: {detail}")
    assert len(lines) == len(expected), (old, new, lines)
    assert all(map(str.startswith, lines, expected)), (old, new, lines)
