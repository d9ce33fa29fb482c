"""Schemas in the shape of public bug reports. Each stands for a kind of fault."""

import json
import pickle
import sys
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pytest

from tests.support import INTEGER, REPO, TEXT, array, capped, openapi, record, ref, run, write
from tests.support.linters import assert_passes_the_linters

CASES = REPO / "tests/models/cases"


@pytest.fixture
def case(build, style):
    return lambda name: build(CASES / name, "--style", style)


def check(name, schema, payload):
    return run("check", write("payload.json", payload), "--spec", CASES / name, "--schema", schema)


def test_an_inherited_enum_does_not_make_the_last_subclass_claim_every_value(case):
    api = case("inherited-enum.yaml")
    assert type(api.Pet.from_wire({"kind": "cat", "purr": "p"})) is api.Cat
    assert type(api.Pet.from_wire({"kind": "dog", "bark": "b"})) is api.Dog
    check("inherited-enum.yaml", "Pet", {"kind": "cat", "purr": "p"}).expect(0)


@pytest.mark.parametrize("as_union", [False, True])
def test_without_a_value_of_its_own_a_subclass_goes_by_its_name_or_not_at_all(models, as_union):
    tag = {"discriminator": {"propertyName": "kind"}}
    base = record("kind", kind=TEXT | {"enum": ["cat", "dog", "bird"]})
    schemas = {
        "Base": base if as_union else base | tag,
        "Cat": {"allOf": [ref("Base"), record(purr=TEXT)]},
        "Dog": {"allOf": [ref("Base"), record(bark=TEXT)]},
        "Pet": {"oneOf": [ref("Dog"), ref("Cat")]} | tag if as_union else ref("Base"),
    }
    api = models(schemas)
    cat, dog, bird = (api.Pet.from_wire({"kind": each}) for each in ("cat", "dog", "bird"))
    assert (type(cat), type(dog)) == (api.Cat, api.Dog)
    assert not isinstance(bird, api.Cat | api.Dog) and bird.to_wire() == {"kind": "bird"}


def test_a_grandchild_does_not_claim_the_value_that_it_inherits(models):
    api = models(
        {
            "Animal": record(k=TEXT) | {"discriminator": {"propertyName": "k"}},
            "Bird": {"allOf": [ref("Animal"), record(k={"enum": ["flier"]})]},
            "Parrot": {"allOf": [ref("Bird"), record(words=INTEGER)]},
        }
    )
    assert type(api.Animal.from_wire({"k": "flier"})) is api.Bird
    assert type(api.Bird.from_wire({"k": "flier"})) is api.Bird


@pytest.mark.parametrize("name", ["Cat", "Pet"], ids=["a class", "a named union"])
@pytest.mark.parametrize("wire", [{"kind": "Cat"}, {"kind": "Cat", "lives": "nine"}])
def test_both_readers_are_strict_unless_told_otherwise(models, name, wire):
    tag = {"discriminator": {"propertyName": "kind"}}
    api = models(
        {
            "Cat": record("kind", "lives", kind=TEXT, lives=INTEGER),
            "Dog": record("kind", kind=TEXT),
            "Pet": {"oneOf": [ref("Cat"), ref("Dog")]} | tag,
        }
    )
    model = getattr(api, name)
    for read, data in ((model.from_wire, wire), (model.from_json, json.dumps(wire))):
        with pytest.raises(ValueError, match="lives"):
            read(data)
        cat = read(data, strict=False)
        assert type(cat) is api.Cat and cat.to_wire() == wire


def test_a_tag_that_may_be_null(case):
    api = case("nullable-tag.yaml")
    assert type(api.Pet.from_wire({"type": "dog"})) is api.Dog
    assert type(api.Pet.from_json('{"type": "cat"}')) is api.Cat


def test_a_subclass_sends_its_own_tag_and_refuses_a_siblings(case):
    api = case("own-tag.yaml")
    home = api.Home(floors=2)
    assert home.to_wire() == {"type": "homes", "floors": 2}
    assert api.Home.from_dict({"floors": 2}) == home
    for attempt in (
        lambda: api.Home(type="shops"),
        lambda: api.Home.from_dict({"type": "shops"}),
        lambda: setattr(home, "type", "shops"),
    ):
        with pytest.raises(api.ModelError, match="stands for Shop"):
            attempt()
    # A value that the spec does not know may be right, and a reply is never filled in.
    assert api.Home(type="villas").type == "villas"
    with pytest.raises(api.ModelError, match="required"):
        api.Home.from_wire({"floors": 2})


def test_a_member_of_a_union_gets_the_tag_if_only_one_value_chooses_it(models):
    mapping = {"1": "A", "2": "B", "3": "C", "4": "C"}
    api = models(
        {
            "A": record("k", k=INTEGER),
            "B": record(k=INTEGER),
            "C": record("k", k=INTEGER),
            "Any": {
                "oneOf": [ref(name) for name in "ABC"],
                "discriminator": {"propertyName": "k", "mapping": mapping},
            },
        }
    )
    assert (api.A().to_wire(), api.B().to_wire()) == ({"k": 1}, {"k": 2})
    with pytest.raises(api.ModelError, match="required"):
        api.C()


def test_properties_beside_a_discriminated_union_are_typed_and_required(case):
    api = case("shared-properties.yaml")
    data = {"method": "card", "amount": 5, "paidAt": "2024-01-31T12:00:00Z", "last4": "1"}
    for make in (api.Order.from_wire, api.Order.from_dict):
        payment = make({"payment": data}).payment
        assert (type(payment), payment.amount, payment.last4) == (api.Card, 5, "1")
        assert isinstance(payment.paid_at, datetime) and payment.to_wire() == data
        for bad in ({"method": "card"}, {"method": "card", "amount": "five"}):
            with pytest.raises(api.ModelError, match="amount"):
                make({"payment": bad})
            check("shared-properties.yaml", "Order", {"payment": bad}).expect(1, "amount")
    check("shared-properties.yaml", "Order", {"payment": data}).expect(0)
    assert api.Card(last4="1").to_wire() == {"last4": "1"}


def test_what_every_alternative_requires_is_required(case):
    api = case("allof-beside-oneof.yaml")
    assert api.Result.from_wire({"status": "failed", "value": {"code": 1}}).value.code == 1
    for lacking in ({"status": "done"}, {"value": "v"}):
        with pytest.raises(api.ModelError, match="required"):
            api.Result.from_wire(lacking)
        check("allof-beside-oneof.yaml", "Result", lacking).expect(1, "Required")


@pytest.mark.filterwarnings("error")
def test_a_child_is_taken_where_its_base_is_wanted(case):
    api = case("child-for-base.yaml")
    detailed = api.DetailedProblem(message="m", cause="c")
    report = api.Report(problem=detailed)
    assert report.problem is detailed
    assert json.loads(report.to_json()) == {"problem": {"message": "m", "cause": "c"}}
    with pytest.raises(api.ModelError):
        api.Report(problem=report)


def test_a_map_or_a_string(case):
    api = case("map-or-string.yaml")
    for meta in ({"k": "v"}, {}, "text"):
        assert api.A(meta=meta).to_wire() == {"meta": meta}


def test_a_hint_blames_the_spec_only_where_it_may_be_at_fault(models):
    api = models({"A": record(n=INTEGER, size={"enum": ["Small"]}, inner=record(n=INTEGER))})
    for slip in ({"n": "1"}, {"inner": {"n": []}}, {"size": "small"}, {"size": 1}):
        with pytest.raises(api.ModelError) as caught:
            api.A(**slip)
        assert "specfix patch" not in str(caught.value)
    with pytest.raises(api.ModelError, match=r"specfix patch type A\.n"):
        api.A.from_wire({"n": "1"})
    with pytest.raises(api.ModelError, match=r"specfix patch enum A\.size"):
        api.A(size="Huge")


def test_a_recursive_union_has_models_at_any_depth(case):
    api = case("recursive-union.yaml")
    data = {"where": [[{"fieldName": "a"}, [[{"fieldName": "b"}]]]]}
    query = api.Query.from_wire(data)
    assert query.where[0][1][0][0] == api.Leaf(field_name="b")
    assert api.Query(where=[[{"field_name": "a"}, [[{"field_name": "b"}]]]]).to_wire() == data
    with pytest.raises(api.ModelError, match=r"where\[0\]\[0\]\.fieldName"):
        api.Query.from_wire({"where": [[{}]]})
    check("recursive-union.yaml", "Query", data).expect(0)
    check("recursive-union.yaml", "Query", {"where": [[[{}]]]}).expect(1, "Required")


def test_recursion_through_two_schemas_or_a_map(models):
    node = {"oneOf": [record("n", n=INTEGER), ref("Nodes"), {"type": "null"}]}
    schemas = {
        "Nodes": array(ref("Node")),
        "Node": node,
        "Top": record(a=ref("Nodes"), m=ref("Map")),
    }
    schemas["Map"] = {"type": "object", "additionalProperties": {"anyOf": [ref("Map"), ref("Top")]}}
    api = models(schemas, version="3.1.0")
    data = {"a": [[[{"n": 1}, None]]], "m": {"x": {"y": {"a": []}}}}
    for top in (api.Top.from_wire(data), api.Top.from_dict(data)):
        assert top.a[0][0][0].n == 1 and type(top.m["x"]["y"]) is api.Top and top.to_wire() == data


def test_a_deep_value_of_a_recursive_union_is_refused_in_good_time():
    lists = [array({"oneOf": [ref("T"), each]}) for each in (TEXT, {"type": "boolean"})]
    spec = write("spec.json", openapi({"T": {"oneOf": lists}}))
    write("deep.json", "[" * 40 + "5" + "]" * 40)
    capped("check", "deep.json", "--spec", spec, "--schema=T").expect(1)
    run("regen", "--spec", spec, "--out=api").expect(0)
    program = "import api; api.T.from_json(open('deep.json').read())"
    assert "ModelError" in capped("-c", program, program=[sys.executable]).err


def test_pattern_properties_type_a_maps_values(case):
    api = case("pattern-properties.yaml")
    quota = api.Quota.from_wire(
        {"limits": {"cpu": {"maxCount": 1}}, "opts": {"a": ["x"], "b": "y"}}
    )
    assert quota.limits == {"cpu": api.Limit(max_count=1)}
    for bad in ({"limits": {"cpu": 1}}, {"opts": {"a": 1}}):
        with pytest.raises(api.ModelError):
            api.Quota.from_wire(bad)
        check("pattern-properties.yaml", "Quota", bad).expect(1)


def test_a_key_outside_the_patterns_of_an_open_map_may_hold_anything(models):
    open_map = {"type": "object", "patternProperties": {"^x-": record("n", n=INTEGER)}}
    api = models({"A": record(m=open_map)}, version="3.1.0")
    data = {"m": {"x-a": {"n": 1}, "b": {"other": 1}, "c": 5}}
    for model in (api.A.from_wire(data), api.A.from_dict(data)):
        assert model.m["x-a"].n == 1 and model.to_wire() == data


def test_prefix_items_are_typed(case):
    api = case("prefix-items.yaml")
    assert api.Place(point=(1, 2.5)).to_wire() == {"point": [1, 2.5]}
    for make in (api.Place.from_wire, api.Place.from_dict):
        with pytest.raises(api.ModelError, match="expected a number"):
            make({"point": ["a", "b"]})


def test_each_position_has_its_own_type(models):
    row = {"type": "array", "prefixItems": [TEXT, record(n=INTEGER)]}
    schemas = {"A": record(open=row, rest=row | {"items": INTEGER})}
    api, spec = models(schemas, version="3.1.0"), write("spec.json", openapi(schemas, "3.1.0"))
    data = {"open": ["a", {"n": 1}, True], "rest": ["a", {"n": 1}, 2, 3]}
    assert api.A.from_wire(data).open[1].n == 1 and api.A.from_dict(data).to_wire() == data
    run("check", write("a.json", data), "--spec", spec, "--schema=A").expect(0)
    for bad in ({"open": [{"n": 1}, "a"]}, {"rest": ["a", {}, "b"]}):
        with pytest.raises(api.ModelError):
            api.A.from_wire(bad)
        run("check", write("a.json", bad), "--spec", spec, "--schema=A").expect(1)


def test_a_schema_without_a_type_allows_values_of_other_types(case, models):
    api = case("no-type.yaml")
    for make in (api.A.from_wire, api.A.from_dict):
        assert make({"v": "text"}).to_wire() == {"v": "text"} and make({"v": {"n": "x"}}).v.n == "x"
        with pytest.raises(api.ModelError):
            make({"v": {"n": 1}})
    check("no-type.yaml", "A", {"v": "text"}).expect(0)
    api = models(
        {"B": record(a={"items": TEXT}, m={"additionalProperties": TEXT})}, version="3.1.0"
    )
    assert api.B.from_wire({"a": 1, "m": [2]}).to_wire() == {"a": 1, "m": [2]}
    with pytest.raises(api.ModelError):
        api.B.from_wire({"a": [1]})


def test_a_decimal_keeps_every_digit(case):
    api = case("decimal.yaml")
    for digits in ("12345678901234567.89", "1.10", "1E+2", "7"):
        text = f'{{"total": {digits}}}'
        for bill in (api.Bill.from_json(text), api.Bill(total=Decimal(digits))):
            assert pickle.loads(pickle.dumps(bill)).to_json() == text
            assert Decimal(str(bill.total)) == Decimal(digits) and bill.total * 1.0 == float(digits)
    with pytest.raises(api.ModelError, match="finite"):
        api.Bill(total=Decimal("NaN"))


def test_a_uuid_is_taken(case):
    api, given = case("uuid.yaml"), UUID(int=5)
    assert api.Bill(id=given).to_wire() == {"id": str(given)}
    assert api.Bill.from_wire({"id": "not one"}).id == "not one"


def test_a_reference_finds_an_id_in_the_same_file(case):
    api = case("id-reference.json")
    assert type(api.A.from_wire({"p": {"n": "x"}}).p) is api.Pet


def test_anchors_relative_ids_and_pointers_within_an_id(models):
    pet = record(toy={"$ref": "#/$defs/Toy"}, home={"$ref": "home"}, tag=ref("Tag"))
    schemas = {
        "Pet": pet | {"$id": "https://example.org/pet", "$defs": {"Toy": record(n=TEXT)}},
        "Home": record(n=TEXT) | {"$id": "https://example.org/home"},
        "Tag": record(n=TEXT) | {"$anchor": "tag"},
        "Holder": record(tag={"$ref": "#tag"}),
    }
    api = models(schemas, version="3.1.0")
    found = api.Pet.from_wire({key: {"n": "x"} for key in ("toy", "home", "tag")})
    assert (found.toy.n, type(found.home), type(found.tag)) == ("x", api.Home, api.Tag)
    assert type(api.Holder.from_wire({"tag": {}}).tag) is api.Tag


@pytest.mark.slow
def test_the_packages_of_all_cases_pass_the_linters(style, tmp_path_factory):
    for path in CASES.iterdir():
        out = Path("packages", "case_" + path.stem.replace("-", "_"))
        run("regen", "--spec", path, "--out", out, "--style", style).expect(0)
    assert_passes_the_linters(Path("packages"), tmp_path_factory)


def test_a_unions_shared_properties_do_not_bind_a_member_that_stands_alone(case):
    card = {"last4": "1", "amount": "12.50"}
    api = case("shared-properties.yaml")
    assert api.Card.from_wire(card).to_wire() == api.Card.from_dict(card).to_wire() == card
    check("shared-properties.yaml", "Card", card).expect(0)


def test_a_property_that_one_alternative_leaves_untyped_may_be_null(models):
    alternatives = [record("v", v=TEXT), record("v", other=TEXT)]
    api = models({"R": record(id=TEXT) | {"oneOf": alternatives}})
    assert api.R.from_wire({"v": None}).to_wire() == {"v": None}


def test_a_schemas_name_is_sent_as_its_tag_only_where_nothing_speaks_against_it(models):
    def family(name, *required, **mapping):
        tag = {"discriminator": {"propertyName": "t", "mapping": mapping}}
        children = {name + each: {"allOf": [ref(name), record(a=TEXT)]} for each in "12"}
        return {name: record(*required, t=TEXT) | tag, **children}

    api = models(family("A", "t") | family("B") | family("C", "t", one="C1"))
    assert [each().to_wire() for each in (api.A1, api.B1, api.C1)] == [
        {"t": "A1"},
        {},
        {"t": "one"},
    ]
    with pytest.raises(api.ModelError, match="required"):
        api.C2()


def test_a_position_may_extend_the_schema_that_it_is_in(models):
    item = {"allOf": [ref("A"), record(b=TEXT)]}
    patterns = {"patternProperties": {".*": item}}
    api = models({"A": record(a=TEXT) | patterns | {"prefixItems": [item]}}, version="3.1.0")
    assert api.A.from_wire({"x": {"y": {"b": "b"}}}).model_extra["x"].model_extra["y"].b == "b"


@pytest.mark.parametrize("build_it", ["from_wire", "from_dict"])
@pytest.mark.parametrize(
    ("data", "place"),
    [
        ({"counts": {"ann@example.org": "x"}}, "counts[*]:"),
        ({"pets": {"ann@example.org": {"age": "x"}}}, "pets[*].age:"),
        ({"open": {"ann@example.org": "x"}}, "open.*:"),
    ],
)
def test_an_error_does_not_quote_the_key_of_a_map(models, build_it, data, place):
    counts = {"type": "object", "additionalProperties": INTEGER}
    pets = {"type": "object", "additionalProperties": record(age=INTEGER)}
    api = models({"A": record(counts=counts, pets=pets, open=counts | record(a=TEXT))})
    with pytest.raises(api.ModelError) as caught:
        getattr(api.A, build_it)(data)
    error = caught.value
    assert str(error).startswith(place) and "ann@" not in f"{error} {error!r} {error.path}"
    assert "ann@example.org" in error.steps
