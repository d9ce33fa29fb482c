"""`check` and the models choose the same member of a union."""

import pytest

from specfix.spec import Spec
from specfix.spec.shaper import Shaper
from specfix.spec.unions import variant_for
from tests.support import INTEGER, TEXT, openapi, record, ref, run, write


def check(schemas, payload, *options):
    spec, path = write("spec.json", openapi(schemas)), write("payload.json", payload)
    return run("check", path, "--spec", spec, "--schema", "Either", *options)


@pytest.mark.parametrize(
    ("kind", "values"),
    [("integer", {"1": 1, "-1": -1}), ("boolean", {"false": False, "true": True})],
)
@pytest.mark.parametrize("by_parent", [False, True])
def test_a_tag_may_be_a_negative_number_or_a_boolean(models, kind, values, by_parent):
    mapping = {text: ref(name)["$ref"] for text, name in zip(values, "AB", strict=True)}
    tag = {"discriminator": {"propertyName": "t", "mapping": mapping}}
    shared = record("t", t={"type": kind})
    parent = ref("Either") if by_parent else shared
    schemas = {
        "Either": (shared if by_parent else {"oneOf": [ref("A"), ref("B")]}) | tag,
        "A": {"allOf": [parent, record(a=TEXT)]},
        "B": {"allOf": [parent, record(b=TEXT)]},
    }
    payload = {"t": list(values.values())[1], "b": "x"}
    check(schemas, payload).expect(0, "all fit")
    api = models(schemas)
    assert type(api.Either.from_dict(payload)) is type(api.Either.from_wire(payload)) is api.B


@pytest.mark.parametrize("order", ["ABC", "BAC"])
def test_the_order_of_members_does_not_decide_whether_there_is_a_tag(order):
    tags = {"A": ["x", "y"], "B": ["x"], "C": ["y"]}
    schemas = {name: record("t", t=TEXT | {"enum": values}) for name, values in tags.items()}
    schemas["B"]["properties"]["b"] = TEXT
    schemas["Either"] = {"oneOf": [ref(name) for name in order]}
    check(schemas, {"t": "y", "b": "text"}).expect(1, "Unknown property 'b'")


def test_a_discriminator_of_only_some_members_leads_check_to_the_models_class(models):
    members = [ref("Cat"), ref("Dog"), record(z=TEXT)]
    schemas = {
        "Cat": record(t=TEXT),
        "Dog": record(t=TEXT),
        "Either": {"oneOf": members, "discriminator": {"propertyName": "t"}},
    }
    payload = {"t": "Dog", "bark": 1}
    assert type(models(schemas).Either.from_wire(payload)).__name__ == "Dog"
    assert check(schemas, payload, "--format=json").rows("findings", "schema") == ["Dog"]


def test_with_a_null_tag_a_value_may_be_several_members_at_once(models):
    tag = TEXT | {"nullable": True}
    api = models(
        {
            "A": record("t", "x", t=tag | {"enum": ["a"]}, x=INTEGER),
            "B": record("t", "y", t=tag | {"enum": ["b"]}, y=TEXT),
            "Either": {"anyOf": [ref("A"), ref("B")]},
        }
    )
    assert api.Either.from_dict({"t": None, "x": 1, "y": "s"}).to_wire()["y"] == "s"
    with pytest.raises(api.ModelError, match="unknown key 'y'"):
        api.Either.from_dict({"t": "a", "x": 1, "y": "s"})


@pytest.mark.parametrize("payload", [{}, {"t": None}])
def test_an_absent_or_null_tag_does_not_match_the_key_none(models, payload):
    mapping = {"None": ref("NoAuth")["$ref"], "Basic": ref("BasicAuth")["$ref"]}
    tag = {"discriminator": {"propertyName": "t", "mapping": mapping}}
    schemas = {
        "Either": record(t=TEXT | {"nullable": True}) | tag,
        "NoAuth": {"allOf": [ref("Either"), record("reason", reason=TEXT)]},
        "BasicAuth": {"allOf": [ref("Either"), record(user=TEXT)]},
    }
    for options in ([], ["--strict"]):
        check(schemas, payload, *options).expect(0, "all fit")
        check(schemas, {"t": "None"}, *options).expect(1, "Required, but missing")

    api = models(schemas)
    assert type(api.Either.from_wire(payload)) is type(api.Either.from_dict(payload)) is api.Either
    assert type(api.Either.from_wire({"t": "None", "reason": "r"})) is api.NoAuth
    assert api.BasicAuth(t=api.NULL).to_wire() == {"t": None}
    with pytest.raises(api.ModelError, match="stands for NoAuth"):
        api.BasicAuth(t="None")

    base = Shaper(Spec(openapi(schemas), "spec")).shape_of("Either")
    assert variant_for(base, payload) is base
    assert variant_for(base, {"t": "None"}).owner == "NoAuth"
