"""Models for patches."""

import copy
import pickle

import pytest

from tests.support import INTEGER, TEXT, array, record, ref, run, write
from tests.support.clusters import crd

SCHEMAS = {
    "Shop": record("name", "owner", name=TEXT, owner=ref("Owner"), staff=array(ref("Owner"))),
    "Owner": record("fullName", "age", fullName=TEXT, age=INTEGER, role={**TEXT, "enum": ["a"]}),
}


def test_required_fields_may_be_missing_at_any_depth(models):
    api = models(SCHEMAS)
    shop = api.partial(api.Shop, owner={"age": 3}, staff=[api.partial(api.Owner, full_name="b")])
    wire = {"owner": {"age": 3}, "staff": [{"fullName": "b"}]}
    assert (type(shop), type(shop.owner), shop.name) == (api.Shop, api.Owner, None)
    for each in (shop, copy.deepcopy(shop), pickle.loads(pickle.dumps(shop))):
        assert each.to_wire() == wire
    shop.owner.age = 4
    assert shop.to_wire()["owner"] == {"age": 4}


def test_only_null_deletes(models):
    api = models(SCHEMAS)
    shop = api.partial(api.Shop, name=None, owner={"age": api.NULL, "role": None})
    assert shop.to_wire() == {"owner": {"age": None}}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"nmae": "a"}, "'name'"),
        ({"owner": {"fulName": "a"}}, "full"),
        ({"staff": [{"age": "3"}]}, r"staff\[0\].age"),
        ({"owner": {"role": "b"}}, "not one of"),
    ],
)
def test_names_and_types_are_still_checked(models, fields, words):
    api = models(SCHEMAS)
    with pytest.raises(api.ModelError, match=words):
        api.partial(api.Shop, **fields)


def test_a_constructors_hint_names_partial_before_the_spec_and_a_replys_does_not(models):
    api = models(SCHEMAS)
    with pytest.raises(
        api.ModelError, match=r"(?s)partial\(Owner, \.\.\.\).*specfix patch optional"
    ):
        api.Owner(age=3)
    with pytest.raises(api.ModelError) as reply:
        api.Owner.from_wire({"age": 3})
    assert "partial" not in str(reply.value)


def test_a_class_called_partial_does_not_hide_the_function(models):
    api = models({"Partial": record("a", a=TEXT)})
    assert api.partial(api.Partial).to_wire() == api.partial(api.Partial).to_wire() == {}
    with pytest.raises(TypeError, match="generated class"):
        api.partial(api.Partial(a="a"))


def test_a_crds_required_field_that_has_a_default_can_be_left_out(build, style):
    definition = crd("Fan", record("speed", "name", speed={**INTEGER, "default": 1}, name=TEXT))
    api = build(write("crd.json", definition).resolve(), "--style", style)
    assert api.V1FanSpec(name="a").to_wire() == {"name": "a"}
    with pytest.raises(api.ModelError, match="`name` is required"):
        api.V1FanSpec(speed=2)
    fan = {"apiVersion": "example.org/v1", "kind": "Fan", "spec": {"name": "a"}}
    run("check", write("fan.json", fan), "--spec", "crd.json").expect(0)
