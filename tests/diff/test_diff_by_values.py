"""Random edits of random schemas, with the jsonschema library as the judge of what they mean."""

import random
from copy import deepcopy

import pytest
from jsonschema import Draft202012Validator

from specfix.diff.compare import compare_specs
from specfix.diff.rules import RULES
from specfix.spec import Spec
from tests.support import as_json, openapi, ref, run, seeds, write

TYPES = ["string", "integer", "number", "boolean", "object", "array", "null"]
SCALARS = [None, True, False, -1, 0, 1, 2, 3, 4, 6, 0.5, 2.5, "", "a", "b", "ab", "abc", "xabcd"]


def keyword(chance, depth):
    def inner():
        return schema(chance, depth + 1)

    def number():
        return chance.choice([0, 1, 2, 3])

    leaves = {
        "type": lambda: chance.choice([chance.choice(TYPES), chance.sample(TYPES, 2)]),
        "enum": lambda: chance.sample(SCALARS[3:], 3) + [None] * chance.randrange(2),
        "const": lambda: chance.choice(SCALARS),
        **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), number),
        **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), number),
        **dict.fromkeys(("minProperties", "maxProperties"), number),
        "multipleOf": lambda: chance.choice([0.5, 2, 3]),
        "pattern": lambda: chance.choice(["^a", "b"]),
        "uniqueItems": lambda: True,
        "required": lambda: chance.sample("ab", chance.randint(1, 2)),
        "dependentRequired": lambda: {"a": ["b"]},
    }
    branches = {
        **dict.fromkeys(("items", "not", "contains", "if", "then", "else"), inner),
        **dict.fromkeys(("allOf", "anyOf", "oneOf", "prefixItems"), lambda: [inner(), inner()]),
        "additionalProperties": lambda: chance.choice([False, inner()]),
        "patternProperties": lambda: {"^x": inner()},
        "dependentSchemas": lambda: {"a": inner()},
    }
    makers = leaves | (branches if depth < 2 else {})
    key = chance.choice([*sorted(makers), *["type"] * 6])
    return {key: makers[key]()}


def schema(chance, depth=0):
    made = {k: v for _ in range(chance.randint(1, 3)) for k, v in keyword(chance, depth).items()}
    if depth < 2 and chance.random() < 0.3:
        made["properties"] = {key: schema(chance, depth + 1) for key in "ab"}
    return made


def value(chance, depth=0):
    kind = chance.choice("sslo" if depth < 2 else "s")
    if kind == "l":
        return [value(chance, depth + 1) for _ in range(chance.randrange(4))]
    if kind == "o":
        keys = chance.sample(["a", "b", "x", "z"], chance.randrange(4))
        return {key: value(chance, depth + 1) for key in keys}
    return chance.choice(SCALARS)


def within(node):
    yield node
    for key, inner in node.items():
        if key in ("properties", "patternProperties", "dependentSchemas"):
            inner = list(inner.values())
        elif key in ("enum", "required", "type", "dependentRequired"):
            continue
        for each in inner if isinstance(inner, list) else [inner]:
            yield from within(each) if isinstance(each, dict) else ()


def edited(chance, old):
    """No edit adds or removes a property: that is a change of its own, whatever the values."""
    new = deepcopy(old)
    node = chance.choice(list(within(new)))
    keys = [key for key in node if "properties" not in str({key: node[key]})]
    more = keyword(chance, 1)
    if keys and chance.random() < 0.4:
        del node[chance.choice(keys)]
    elif "properties" not in str([more, *map(node.get, more)]):
        node |= more
    return new


def spec_of(sent):
    operation = {"requestBody": as_json(ref("A")), "responses": {"204": {"description": ""}}}
    return openapi({"A": sent}, "3.1.0", paths={"/a": {"post": operation}})


def levels(old, new):
    changes = compare_specs(Spec(spec_of(old), "old"), Spec(spec_of(new), "new"))
    return [RULES[each.id, each.case].level_for("sent") for each in changes]


@pytest.mark.parametrize("seed", seeds(8))
def test_a_value_that_tells_two_schemas_apart_has_a_row_and_a_loss_is_breaking(seed):
    chance = random.Random(seed)
    values = SCALARS + [value(chance) for _ in range(150)]
    losses = 0
    for _ in range(120):
        old = schema(chance)
        new = edited(chance, old)
        was, now = (list(map(Draft202012Validator(s).is_valid, values)) for s in (old, new))
        lost = [v for v, before, after in zip(values, was, now, strict=True) if before > after]
        found = levels(old, new)
        assert found or was == now, (old, new)
        assert "breaking" in found or not lost, (old, new, lost[0])
        losses += bool(lost)
    assert losses > 10


def respelt(chance, old):
    """Another spelling of the same values, for which the same code is generated."""
    new = deepcopy(old)
    node = chance.choice(list(within(new)))
    spellings = [{"description": "New."}, {"x-note": 1}, {"minLength": 0}, {"allOf": [{}]}]
    if node.get("type") in ("string", "boolean"):
        spellings += [{"maximum": 1}, {"minItems": 2}, {"multipleOf": 2}]
    if node.get("type") == "integer":
        spellings += [{"multipleOf": 1}, {"pattern": "a"}]
        spellings += [{"exclusiveMinimum": node["minimum"] - 1}] if "minimum" in node else []
    if "maxLength" in node:
        spellings += [{"allOf": [{"maxLength": node["maxLength"] + 1}]}]
    if "enum" in node:
        chance.shuffle(node["enum"])
        spellings += [{"maxLength": 9}, {"maximum": 99}]
    for key in {"anyOf", "oneOf", "allOf"} & node.keys():
        node[key].reverse()
    node |= chance.choice(spellings) | node
    return new


@pytest.mark.parametrize("seed", seeds(4))
def test_nothing_is_breaking_if_no_value_tells_them_apart(seed):
    chance = random.Random(seed)
    values = SCALARS + [value(chance) for _ in range(30)]
    for _ in range(150):
        old = schema(chance)
        new = respelt(chance, old)
        was, now = (list(map(Draft202012Validator(s).is_valid, values)) for s in (old, new))
        assert was == now and "breaking" not in levels(old, new) + levels(new, old), (old, new)


@pytest.mark.slow
def test_two_thousand_changed_alternatives_each_get_their_row():
    def union(limit):
        def member(number):
            properties = {"t": {"const": number}, "n": {"type": "integer", "maximum": limit}}
            return {"type": "object", "required": ["t"], "properties": properties}

        return spec_of({"oneOf": [member(number) for number in range(2000)][:: 1 if limit else -1]})

    done = run("diff", write("old.json", union(1)), write("new.json", union(0)), "--format=json")
    assert done.rows("changes", "id", "level").count(("bound-tightened", "breaking")) == 2000
