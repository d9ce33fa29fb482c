"""Schemas in the shape of public bug reports. Each stands for a kind of fault."""

import json
from datetime import datetime

import pytest
from support import INTEGER, REPO, TEXT, read, record, ref, run, write

CASES = REPO / "tests/model_cases"


@pytest.fixture
def case(build, style):
    return lambda name: build(CASES / name, "--style", style)


def schemas_of(name):
    return read(CASES / name)["components"]["schemas"]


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


def test_a_member_of_a_union_gets_only_a_required_tag_that_has_one_value(models):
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
    assert (api.A().to_wire(), api.B().to_wire()) == ({"k": 1}, {})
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
