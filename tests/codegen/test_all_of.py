"""What the parts of an `allOf` give when they are merged, and what a child inherits."""

import pytest

from specfix.spec import Spec
from specfix.spec.flatten import flatten
from specfix.spec.shaper import Shaper
from tests.support import INTEGER, TEXT, openapi, record, ref


def spec_of(schemas):
    return Spec(openapi(schemas, "3.1.0"), "spec")


def merged(*parts):
    spec = spec_of({"A": {"allOf": list(parts)}})
    return flatten(spec, spec["A"])


@pytest.mark.parametrize(
    ("part", "attribute"),
    [
        ({"type": "string"}, "types"),
        ({"type": ["string", "null"]}, "nullable"),
        ({"format": "date"}, "format"),
        ({"enum": ["a"]}, "enum"),
        ({"description": "Text."}, "description"),
        ({"required": ["a"]}, "required"),
        ({"items": TEXT}, "items"),
        ({"additionalProperties": True}, "additional"),
        ({"oneOf": [record(a=TEXT), record(b=TEXT)]}, "one_of"),
        ({"anyOf": [record(a=TEXT), record(b=TEXT)]}, "any_of"),
        ({"oneOf": [ref("B"), ref("C")], "discriminator": {"propertyName": "a"}}, "discriminator"),
        ({"readOnly": True}, "read_only"),
        ({"writeOnly": True}, "write_only"),
        ({"deprecated": True}, "deprecated"),
        ({"patternProperties": {"a": TEXT}}, "by_pattern"),
        ({"prefixItems": [TEXT]}, "by_position"),
        ({"items": [TEXT], "additionalItems": INTEGER}, "additional_items"),
    ],
)
def test_what_one_part_says_is_kept_in_either_order(part, attribute):
    other = {"minLength": 1}
    assert getattr(merged(part, other), attribute) and getattr(merged(other, part), attribute)


def test_the_later_part_wins_but_of_two_bounds_the_tighter_does():
    low = {"minimum": 1, "exclusiveMinimum": 1, "maxLength": 1, "exclusiveMaximum": 1}
    high = dict.fromkeys(low, 2)
    tighter = {"minimum": 2, "exclusiveMinimum": 2, "maxLength": 1, "exclusiveMaximum": 1}
    assert merged(low, high).keywords == merged(high, low).keywords == tighter

    earlier = {"default": 1, "description": "Earlier.", "multipleOf": 4}
    later = merged(earlier, {"default": None, "description": "Later.", "multipleOf": 2})
    assert (later.default, later.description, later.keywords) == (None, "Later.", {"multipleOf": 2})
    assert merged(earlier, low).default == 1


def test_a_child_passes_its_parents_discriminator_on_to_its_own_children_only():
    mapping = {name.lower(): ref(name)["$ref"] for name in ("Cat", "Kitten", "Dog")}
    discriminator = {"propertyName": "kind", "mapping": mapping}
    schemas = {"Pet": record(kind=TEXT) | {"discriminator": discriminator}}
    for child, parent in {"Cat": "Pet", "Dog": "Pet", "Kitten": "Cat"}.items():
        schemas[child] = {"allOf": [ref(parent), record(**{child: TEXT})]}

    shaper = Shaper(spec_of(schemas))
    variants = {name: list(shaper.shape_of(name).variants) for name in schemas}
    assert variants == {"Pet": ["cat", "kitten", "dog"], "Cat": ["kitten"], "Dog": [], "Kitten": []}
    assert shaper.shape_of("Cat").discriminator == "kind"
