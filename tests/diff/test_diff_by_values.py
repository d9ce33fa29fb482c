"""Random edits of random schemas. A validator is the judge of what they mean.

That is the jsonschema library for OpenAPI 3.1, and strict validation from dialect to dialect.
"""

import json
import random
from copy import deepcopy

import pytest
from jsonschema import Draft202012Validator

from specfix.diff.compare import compare_specs
from specfix.diff.rules import RULES
from specfix.spec import Spec
from specfix.spec.patterns import Patterns
from specfix.spec.shaper import Shaper
from specfix.spec.strict.validator import StrictValidator
from tests.diff.specs import sending
from tests.support import openapi, ref, run, seeds, write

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
    return openapi({"A": sent}, "3.1.0", paths={"/a": {"post": sending(ref("A"))}})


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


VERSIONS = ["2.0", "3.0.3", "3.1.0"]
BODY = ("paths", "/a", "post", "requestBody", "content", "application/json", "schema")
NULL = {"type": "null"}
# Each is put in the place of a schema. What it means depends on the dialect.
DIALECT_EDITS = [
    lambda node: node | {"nullable": True},
    lambda node: node | {"x-nullable": True},
    lambda node: {key: node[key] for key in node if "nullable" not in key},
    lambda node: node | {"type": ["string", "null"]},
    lambda node: node | {"type": "string", "nullable": True},
    lambda node: node | {"enum": ["a", 1], "nullable": True},
    lambda node: node | {"enum": ["a", 1, None], "nullable": True},
    lambda node: {"allOf": [node], "nullable": True},
    lambda node: {"anyOf": [node, NULL]},
    lambda node: {"oneOf": [node, NULL]},
    lambda node: node | {"minimum": 1, "exclusiveMinimum": True},
    lambda node: node | {"maximum": 2, "exclusiveMaximum": True},
    lambda node: node | {"maximum": 2, "exclusiveMaximum": False},
    lambda node: node | ref("Shared"),
    lambda node: node | ref("Fixed"),
    lambda node: ref("Shared") | {"nullable": True},
    lambda node: ref("Shared") | {"x-nullable": True},
    lambda node: {"allOf": [ref("Shared")], "nullable": True},
    lambda node: {"allOf": [ref("Shared") | {"maxLength": 1}]},
    lambda node: {"allOf": [ref("Shared")], "maxLength": 1},
]
SHARED = [
    {"type": "string"},
    {"type": "string", "nullable": True},
    {"type": "integer", "x-nullable": True},
    {"type": ["string", "null"]},
    ref("Fixed") | {"nullable": True, "minimum": 1},
]


def with_a_dialects_keyword(chance, old):
    new = deepcopy(old)
    # As in `edited`, no property may come or go, which one beside a `$ref` would.
    nodes = [node for node in within(new) if "properties" not in str(node)]
    node = chance.choice(nodes)
    replacement = deepcopy(chance.choice(DIALECT_EDITS)(node.copy()))
    node.clear()
    node.update(replacement)
    return new


def pair_of_specs(chance):
    """Two specs, each with the location of its schema. They may differ only in their dialect."""
    old = schema(chance, depth=chance.randrange(3))
    for _ in range(chance.randrange(3)):
        old = with_a_dialects_keyword(chance, old)
    new = chance.choice([with_a_dialects_keyword, edited, lambda _, same: same])(chance, old)
    if any(f'"{key}"' in json.dumps([old, new]) for key in ("not", "if", "oneOf")):
        # A named schema's change is judged as written, even where these reverse its effect.
        old, new = json.loads(json.dumps([old, new]).replace("Shared", "Fixed"))

    versions = chance.choices(VERSIONS, k=2)
    is_inline = "2.0" not in versions and chance.random() < 0.3
    shared = {"Fixed": {"type": ["string", "integer"]}, "Shared": chance.choice(SHARED)}
    sides = []
    for version, written in zip(versions, (old, new), strict=True):
        if is_inline:
            root = openapi(shared, version, paths={"/a": {"post": sending(written)}})
        else:
            root = openapi(shared | {"A": written}, version)
        spec = Spec(root, version)
        sides.append((spec, BODY if is_inline else spec.locations["A"]))
    return sides


def valid_among(values, spec, location):
    """The indexes of the values that pass strict validation."""
    validator = StrictValidator(Shaper(spec), None, Patterns(), lambda steps: None, "(masked)")
    return {n for n, value in enumerate(values) if not validator.violations(value, location)}


@pytest.mark.parametrize("seed", seeds(8))
def test_diff_agrees_with_strict_validation_in_and_between_all_dialects(seed):
    chance = random.Random(seed)
    values = SCALARS + [[None], {"a": None}, {"b": None}] + [value(chance) for _ in range(40)]
    losses = gains = 0
    for _ in range(150):
        old, new = pair_of_specs(chance)
        was, now = valid_among(values, *old), valid_among(values, *new)
        rules = [RULES[change.id, change.case] for change in compare_specs(old[0], new[0])]
        if was - now:
            losses += 1
            sent = {rule.level_for("sent") for rule in rules}
            assert "breaking" in sent, (old[0].root, new[0].root, values[min(was - now)])
        if now - was:
            gains += 1
            received = {rule.level_for("received") for rule in rules}
            assert received - {"safe", "docs"}, (old[0].root, new[0].root, values[min(now - was)])
    assert losses > 10 and gains > 10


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
