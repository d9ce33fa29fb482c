"""`check --strict`, and the fixes that `--suggest` writes for each kind of fault."""

import json
import random
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from specfix.check.judge import Judge
from specfix.check.samples import About, Sample
from specfix.document import Document
from specfix.spec import Spec
from tests.support import (
    INTEGER,
    REPO,
    TEXT,
    array,
    capped,
    openapi,
    project,
    read,
    record,
    ref,
    run,
    seeds,
    write,
)

CASES = REPO / "tests/check/cases"
DIALECTS = ["2.0", "3.0.3", "3.1.0"]


def mended(payload, spec, *options):
    """Suggests, and holds the result to all that must be so. Gives the ids and the new spec."""
    project(Path(spec).as_posix(), 'patched-spec = "corrected.json"')
    check = "check", payload, "--strict", "--suggest=overlays/fixes.yaml", *options
    found = run(*check, "--format=json").expect(1).rows("findings", "id")
    written = Path("overlays/fixes.yaml").read_text()
    run(*check).expect(0, "no action to add")
    done = run("regen", "--strict", "--format=json").expect(0)
    assert Path("overlays/fixes.yaml").read_text() == written and not done.rows("problems")
    assert all(done.rows("actions", "evidence"))
    return sorted(found), read("corrected.json")


def case(name, *options):
    found, spec = mended(CASES / name / "reply.json", CASES / name / "spec.yaml", *options)
    return found, spec.get("definitions") or spec["components"]["schemas"], spec


def test_undeclared_nulls_are_allowed_where_they_were_seen():
    found, schemas, _ = case("undeclared-null", "--schema=Net")
    assert found == ["undeclared-null"] * 2 and len(read("overlays/fixes.yaml")["actions"]) == 2
    assert schemas["PortMap"]["additionalProperties"]["x-nullable"]
    assert schemas["Net"]["properties"]["List"]["x-nullable"]
    folder = CASES / "undeclared-null"
    lenient = run("check", folder / "reply.json", "--spec", folder / "spec.yaml", "--schema=Net")
    lenient.expect(0, "all fit", "--strict would find 2 more faults")


def test_a_null_reference_becomes_nullable_and_stays_required():
    _, schemas, _ = case("null-reference", "--schema=Pull")
    head = schemas["Pull"]["properties"]["head"]
    assert head["required"] == ["repo"] and "nullable" not in schemas["Repo"]
    assert head["properties"]["repo"] == {"allOf": [ref("Repo")], "nullable": True}


def test_a_reply_must_have_its_required_read_only_fields():
    found, schemas, _ = case("readonly-missing", "--schema=Device")
    assert (found, schemas["Maker"]["required"]) == (["required-missing"], ["id"])


def test_formats_of_dates_are_corrected():
    _, schemas, _ = case("date-format", "--schema=Rel")
    assert [each["format"] for each in schemas["Rel"]["properties"].values()] == [
        "date",
        "date-time",
    ]


def test_a_second_type_in_swagger_joins_the_first():
    _, schemas, _ = case("other-type", "--schema=Box")
    command, mounts = schemas["Box"]["properties"].values()
    assert command == {"type": ["string", "array"], "items": TEXT}
    assert mounts["items"] == schemas["Mount"] | {"type": ["object", "string"]}


def test_a_wrapped_list_corrects_the_reply_and_not_the_item():
    _, schemas, spec = case("wrapped-list", "--operation=GET /topics")
    topics = array({"$ref": "#/definitions/Topic"})
    assert spec["responses"]["TopicList"]["schema"] == record(topics=topics)
    assert schemas["Topic"] == record(name=TEXT)


def test_a_servers_spelling_of_an_enum_is_added():
    _, schemas, _ = case("enum-case", "--schema=Show")
    assert schemas["Show"]["properties"]["season"]["enum"] == [
        "Summer",
        "Winter",
        "summer",
        "winter",
    ]


@pytest.mark.parametrize("options", [(), ("--strict",)])
def test_a_value_may_be_two_alternatives_at_once(options):
    folder = CASES / "both-alternatives"
    check = "--spec", folder / "spec.yaml", "--schema=A", *options
    run("check", folder / "reply.json", *check).expect(0, "all fit")
    run("check", write("more.json", {"v": {"a": "x", "b": "y", "c": 1}}), *check).expect(1, "'c'")


@pytest.mark.parametrize("version", DIALECTS)
def test_every_kind_of_fault_in_each_dialect(version):
    exclusive = (
        {"minimum": 0, "exclusiveMinimum": True} if version < "3.1" else {"exclusiveMinimum": 0}
    )
    thing = record(
        "gone",
        "nothing",
        gone=TEXT,
        nothing=TEXT | {"enum": ["a"]},
        twice=ref("Part"),
        count=INTEGER | exclusive,
        code=TEXT | {"pattern": "^[a-z]+$", "maxLength": 3},
        when=TEXT | {"format": "date-time"},
        parts=array(ref("Part")),
    )
    spec = write(
        "spec.json", openapi({"Thing": thing, "Part": record(id=INTEGER, name=TEXT)}, version)
    )
    first = {"nothing": None, "twice": 5, "count": 0, "code": "ABCD", "when": "2024-01-31"}
    second = {"nothing": "b", "twice": None, "count": 1.5, "when": "2024-01-31T12:00:00Z"}
    first["new"], second["new"] = {"id": 1, "name": "x"}, None
    second |= {"parts": [None, {"extra": [1]}], "tree": {"a": [{"b": 1}, {"c": "2024-01-31"}]}}
    found, corrected = mended(write("things.json", [first, second]), spec, "--schema=Thing")
    assert set(found) == {
        *("required-missing", "undeclared-null", "wrong-type", "out-of-bounds", "not-in-enum"),
        *("pattern-mismatch", "wrong-format", "unknown-property"),
    }
    schemas = corrected.get("definitions") or corrected["components"]["schemas"]
    properties = schemas["Thing"]["properties"]
    assert schemas["Thing"]["required"] == ["nothing"] and properties["when"] == TEXT
    assert "/Part" in json.dumps(properties["new"]) and properties["count"] == {"type": "number"}
    assert properties["tree"] == record(a=array(record(b=INTEGER, c=TEXT | {"format": "date"})))
    assert schemas["Part"] == record(id=INTEGER, name=TEXT, extra=array(INTEGER))


def test_where_there_is_no_safe_fix_it_says_why():
    tagged = [record("t", t={"enum": [each]}) for each in "ab"]
    schemas = {
        "A": record(
            one={"oneOf": [TEXT, TEXT | {"minLength": 1}]}, tag={"oneOf": tagged}, no={"not": TEXT}
        )
    }
    spec, payload = write("spec.json", openapi(schemas)), {"one": "x", "tag": {"t": "c"}, "no": "x"}
    done = run(
        "check",
        write("a.json", payload),
        "--spec",
        spec,
        "--schema=A",
        "--strict",
        "--suggest=f.yaml",
    )
    done.expect(1, "No safe fix for A.one", "No safe fix for A.tag", "No safe fix for A.no")
    assert not Path("f.yaml").exists()


def test_a_discriminator_leads_strict_to_the_child():
    schemas = {
        "Pet": record("t", t=TEXT) | {"discriminator": {"propertyName": "t"}},
        "Cat": {"allOf": [ref("Pet"), record(lives=INTEGER | {"maximum": 9})]},
    }
    check = "--spec", write("spec.json", openapi(schemas)), "--schema=Pet", "--strict"
    run("check", write("a.json", {"t": "Cat", "lives": 9}), *check).expect(0)
    run("check", write("a.json", {"t": "Cat", "lives": 10}), *check).expect(
        1, "`maximum`: 9", "In Cat"
    )


@pytest.mark.parametrize("mapping", [{}, {"cat": "#/components/schemas/Cat", "dog": "Dog"}])
def test_a_unions_discriminator_names_the_member_that_is_judged(mapping):
    schemas = {"Cat": record(t=TEXT, n=INTEGER | {"maximum": 9}), "Dog": record(t=TEXT, n=INTEGER)}
    discriminator = {"propertyName": "t", "mapping": mapping}
    schemas["Pet"] = {"oneOf": [ref("Cat"), ref("Dog")], "discriminator": discriminator}
    check = "--spec", write("spec.json", openapi(schemas)), "--schema=Pet", "--strict"
    cat, dog = mapping or ("Cat", "Dog")
    run("check", write("a.json", {"t": dog, "n": 10}), *check).expect(0)
    run("check", write("a.json", {"t": cat, "n": 10}), *check).expect(1, "In Cat")
    run("check", write("a.json", {"t": "Eel", "n": 1}), *check).expect(1, "no-alternative")


def test_only_the_nearest_member_of_a_union_is_mended():
    empty = {"type": "object", "properties": {}, "additionalProperties": False}
    schemas = {"Empty": empty, "Full": record("a", "b", a=TEXT, b=TEXT, c=TEXT)}
    schemas["A"] = {"oneOf": [ref("Empty"), ref("Full")]}
    payload = write("a.json", {"a": None, "b": "x", "c": "x"})
    found, spec = mended(payload, write("spec.json", openapi(schemas)), "--schema=A")
    assert found == ["undeclared-null"] and spec["components"]["schemas"]["Empty"] == empty


def test_a_fix_that_would_make_a_union_ambiguous_is_withheld():
    schemas = {"A": record(n=INTEGER, u=array({"oneOf": [array(TEXT), array(INTEGER)]}))}
    payload = write("a.json", {"n": None, "u": [["a", "b", 1], [1]]})
    check = "check", payload, "--spec", write("spec.json", openapi(schemas)), "--schema=A"
    run(*check, "--strict", "--suggest=f.yaml").expect(1, "several members of a `oneOf`")
    done = run(*check, "--strict", "--overlay=f.yaml", "--format=json")
    assert done.rows("findings", "id") == ["wrong-type"]


def test_formats_of_integers_and_bytes_and_a_default_that_stays():
    small, packed = INTEGER | {"format": "int32"}, TEXT | {"format": "byte"}
    thing = record(a=small, b=small, c=small, d=packed, e=packed, f=TEXT | {"default": "x"})
    payload = write(
        "a.json", {"a": 2**31, "b": 2**63, "c": -(2**31), "d": "!", "e": "YQ==", "f": 1}
    )
    found, spec = mended(payload, write("spec.json", openapi({"A": thing})), "--schema=A")
    a, b, c, d, e, f = spec["components"]["schemas"]["A"]["properties"].values()
    assert (a["format"], b, c, d, e) == ("int64", INTEGER, small, TEXT, packed)
    assert f == {"default": "x", "anyOf": [TEXT, INTEGER]} and found.count("wrong-format") == 3


def test_a_null_in_an_enum_counts_once():
    spec = write("spec.json", openapi({"A": record(a=TEXT | {"enum": ["x"]})}))
    options = "--spec", spec, "--schema=A", "--strict", "--format=json"
    done = run("check", write("a.json", {"a": None}), *options)
    assert done.rows("findings", "id", "count") == [("undeclared-null", 1)]


def test_a_keyword_that_cannot_be_applied_is_named():
    spec = write("spec.json", openapi({"A": record(a=TEXT | {"pattern": "(("}, b=ref("Lost"))}))
    done = run("check", write("a.json", {"a": "x"}), "--spec", spec, "--schema=A", "--strict")
    done.expect(0, "Not applied", "a/pattern", "b/$ref")


def test_nested_unions_cycles_and_slow_patterns_end_in_good_time():
    members = [record("next", next=ref("E"), **{key: TEXT}) for key in "abc"]
    loop = {"allOf": [ref("Loop")], "anyOf": [ref("Loop"), TEXT]}
    schemas = {"E": {"oneOf": members}, "Loop": loop}
    schemas["A"] = record(e=ref("E"), loop=ref("Loop"), slow=TEXT | {"pattern": r"^(a+)+\1$"})
    write(
        "a.json",
        '{"loop": 1, "slow": "' + "a" * 60 + '!", "e": ' + '{"next": ' * 40 + "5" + "}" * 41,
    )
    spec = write("spec.json", openapi(schemas, "3.1.0"))
    capped("check", "a.json", "--spec", spec, "--schema=A", "--strict").expect(1, "got integer")


def random_schema(chance, depth=0):
    def inner():
        return random_schema(chance, depth + 1)

    leaves = {
        "type": lambda: chance.sample(
            ["string", "integer", "number", "object", "array", "null"], 3
        ),
        "enum": lambda: chance.sample([None, 1, "a", "bb", [], 2.5], 4),
        "minimum": lambda: 1,
        "exclusiveMaximum": lambda: 2.5,
        "multipleOf": lambda: 2,
        "maxLength": lambda: 1,
        "pattern": lambda: "^a",
        "format": lambda: "date",
        "minItems": lambda: 1,
        "uniqueItems": lambda: True,
        "required": lambda: [chance.choice("ab")],
        "dependentRequired": lambda: {"a": ["b"]},
        "maxProperties": lambda: 1,
        "unevaluatedProperties": lambda: False,
    }
    branches = {
        "properties": lambda: {"a": inner(), "b": chance.choice([inner(), ref("Other"), False])},
        "patternProperties": lambda: {"^1": inner()},
        **dict.fromkeys(("items", "additionalProperties", "not", "contains"), inner),
        **dict.fromkeys(("if", "then", "else", "propertyNames"), inner),
        **dict.fromkeys(("allOf", "oneOf", "anyOf", "prefixItems"), lambda: [inner(), inner()]),
    }
    makers = leaves | (branches if depth < 2 else {})
    return {key: makers[key]() for key in chance.sample(sorted(makers), 3 if depth < 2 else 1)}


def random_value(chance, depth=0):
    kind = chance.choice("sldd" if depth < 2 else "s")
    if kind == "l":
        return [random_value(chance, depth + 1) for _ in range(chance.randrange(3))]
    if kind == "d":
        return {
            key: random_value(chance, depth + 1)
            for key in chance.sample("ab1", chance.randrange(3))
        }
    return chance.choice([None, True, 0, 1, 2.5, 4, "a", "bb", "2024-01-31"])


@pytest.mark.parametrize("seed", seeds(4))
def test_strict_agrees_with_the_jsonschema_library(seed):
    chance = random.Random(seed)
    schemas = {f"S{number}": random_schema(chance) for number in range(60)}
    values = {f"{name}_{n}": random_value(chance) for name in schemas for n in range(15)}
    holder = record(**{key: ref(key.partition("_")[0]) for key in values})
    spec = openapi(schemas | {"Other": random_schema(chance, 2), "All": holder}, "3.1.0")
    judge = Draft202012Validator(
        spec | ref("All"), format_checker=Draft202012Validator.FORMAT_CHECKER
    )
    expected = {error.path[0] for error in judge.iter_errors(values) if error.path}
    ours = Judge(Spec(spec, "spec"))
    sample = Sample(Document("values", values, "json", ""), (), values, About("All", is_reply=True))
    # An undeclared property is reported too, although JSON Schema allows it.
    findings = ours.findings(sample, strict=True)
    assert {f.location[0] for f in findings if f.keyword} == expected
    assert 100 < len(expected) < 800 and not ours.unjudged and not ours.unapplied
