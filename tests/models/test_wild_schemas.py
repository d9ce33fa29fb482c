"""Schemas as they are in the wild, in both styles."""

import random

import pytest

from tests.support import INTEGER, TEXT, array, openapi, read_back, record, ref, run, seeds, write
from tests.support.strategies import random_instance, random_schemas


def test_all_of_merges_its_parts_and_their_required(models):
    api = models(
        {
            "Base": record("id", id=INTEGER, name=TEXT, size=record(width=INTEGER)),
            "Pet": {
                "allOf": [
                    ref("Base"),
                    record(legs=INTEGER, size=record(height=INTEGER)),
                    {"required": ["name"]},
                ]
            },
            "Home": record(pet={"allOf": [ref("Pet"), {"description": "Lives here."}]}),
            "Alias": ref("Pet"),
            "Loop": {"allOf": [ref("Loop"), record(next=ref("Loop"))]},
        }
    )
    pet = read_back(
        api.Home, {"pet": {"id": 1, "name": "x", "legs": 4, "size": {"width": 1, "height": 2}}}
    ).pet
    assert (type(pet), pet.id, pet.legs, pet.size.width, pet.size.height) == (api.Pet, 1, 4, 1, 2)
    with pytest.raises(api.ModelError, match="name"):
        api.Pet.from_wire({"id": 1})
    assert api.Alias is api.Pet is api.model_for("Alias")
    assert read_back(api.Loop, {"next": {}}).next == api.Loop()


def test_a_child_may_narrow_a_recursive_property(models):
    api = models(
        {
            "Node": record(next=ref("Node"), other=ref("Node")),
            "Leaf": record(other=ref("Leaf")),
            "Named": {
                "allOf": [ref("Node"), record(name=TEXT, next=ref("Named"), other=ref("Leaf"))]
            },
        }
    )
    named = read_back(
        api.Named, {"next": {"name": "x"}, "other": {"next": {}, "other": {"other": {}}}}
    )
    assert type(named.next) is api.Named and type(named.other.next) is api.Node


def tagged(value, **more):
    return record("type", type={"type": "string", "enum": [value]}, **more)


UNIONS = {
    "by enum": {
        "Pet": {"oneOf": [ref("Cat"), ref("Dog")]},
        "Cat": tagged("cat", name=TEXT),
        "Dog": tagged("dog", name=TEXT),
    },
    "by mapping": {
        "Pet": {
            "oneOf": [ref("Cat"), ref("Dog")],
            "discriminator": {
                "propertyName": "type",
                "mapping": {"cat": ref("Cat")["$ref"], "dog": "Dog"},
            },
        },
        "Cat": record("type", type=TEXT, name=TEXT),
        "Dog": record("type", type=TEXT, name=TEXT),
    },
    "by inheritance": {
        "Pet": record("type", type=TEXT, name=TEXT)
        | {"discriminator": {"propertyName": "type", "mapping": {"cat": "Cat", "dog": "Dog"}}},
        "Cat": {"allOf": [ref("Pet"), record(lives=INTEGER)]},
        "Dog": {"allOf": [ref("Pet"), record(tricks=INTEGER)]},
    },
    "by both": {
        "Pet": record("type", type=TEXT, name=TEXT)
        | {"oneOf": [ref("cat"), ref("dog")], "discriminator": {"propertyName": "type"}},
        "cat": {"allOf": [ref("Pet"), record(lives=INTEGER)]},
        "dog": {"allOf": [ref("Pet"), record(tricks=INTEGER)]},
    },
}


@pytest.mark.parametrize("way", UNIONS)
def test_a_discriminated_union_gives_the_right_class(models, way):
    api = models({**UNIONS[way], "Home": record(pets=array(ref("Pet")))})
    data = {"pets": [{"type": each, "name": "x"} for each in ("dog", "cat", "bird")]}
    dog, cat, bird = read_back(api.Home, data).pets
    assert (type(dog), type(cat)) == (api.Dog, api.Cat)
    assert not isinstance(bird, api.Dog | api.Cat)
    assert (
        type(api.Pet.from_wire({"type": "dog"}))
        is type(api.Pet.from_dict({"type": "dog"}))
        is api.Dog
    )
    assert api.Home(pets=[dog, cat, bird]).to_wire() == data
    with pytest.raises(api.ModelError, match=r"pets\[0\]\.name"):
        api.Home.from_wire({"pets": [{"type": "dog", "name": 5}]})


def chosen_by(mapping, *names):
    discriminator = {"propertyName": "k", "mapping": mapping}
    return {"oneOf": [ref(name) for name in names], "discriminator": discriminator}


@pytest.mark.parametrize("tags", [("cat", "dog"), (1, 2), (True, False)])
def test_a_tag_that_may_be_null_still_picks_the_class(models, tags):
    def animal(tag):
        return record("type", type={"enum": [tag, None]}, age={"type": "integer"})

    schemas = {"Cat": animal(tags[0]), "Dog": animal(tags[1])}
    api = models(schemas | {"Pet": {"oneOf": [ref("Cat"), ref("Dog")]}}, version="3.1.0")
    for read_as in (api.Pet.from_wire, api.Pet.from_dict):
        assert [type(read_as({"type": tag})) for tag in tags] == [api.Cat, api.Dog]
    assert api.Pet.from_wire({"type": None}).to_wire() == {"type": None}
    with pytest.raises(api.ModelError, match="age"):
        api.Pet.from_wire({"type": tags[1], "age": "old"})


def test_a_second_tag_that_may_be_null_parts_classes_with_the_same_first(models):
    def event(kind, action):
        return record("kind", "action", kind={"const": kind}, action={"enum": [action, None]})

    schemas = {"Push": event("push", "a"), "Open": event("pull", "b"), "Close": event("pull", "c")}
    api = models(schemas | {"Event": {"oneOf": list(map(ref, schemas))}}, version="3.1.0")
    assert type(api.Event.from_wire({"kind": "pull", "action": "c"})) is api.Close


def test_a_discriminator_of_some_members_prefers_one_and_rules_none_out(models):
    pets = {"oneOf": [ref("Cat"), ref("Dog")], "discriminator": {"propertyName": "t"}}
    schemas = {"Cat": record(t=TEXT), "Dog": record(t=TEXT), "Plant": record("leaves", leaves=TEXT)}
    api = models(schemas | {"Thing": {"oneOf": [pets, ref("Plant")]}})
    chosen = [api.Thing.from_wire(data) for data in ({"t": "Dog"}, {"t": "new"}, {"leaves": "2"})]
    assert [type(each) for each in chosen] == [api.Dog, api.Cat, api.Plant]


def test_each_union_goes_by_its_own_discriminator(models):
    api = models(
        {
            "A": record(k={}),
            "B": record(k={}),
            "One": chosen_by({"x": "A", "2": "B"}, "A", "B"),
            "Other": chosen_by({"x": "B", "2": "A"}, "A", "B"),
            "Shared": record(k=TEXT, common=TEXT) | chosen_by({}, "A", "B"),
            "Holder": record("must", must=ref("One"), may=ref("Other")),
        }
    )
    held = read_back(api.Holder, {"must": {"k": "x"}, "may": {"k": "x"}})
    assert (type(held.must), type(held.may), type(api.One.from_wire({"k": 2}))) == (
        api.A,
        api.B,
        api.B,
    )
    shared = api.Shared.from_dict({"k": "B", "common": "c"})
    assert type(shared) is api.B and shared.to_wire() == {"k": "B", "common": "c"}


def test_a_discriminator_reaches_grandchildren(models):
    api = models(
        {
            "Animal": record(k=TEXT) | {"discriminator": {"propertyName": "k"}},
            "Bird": {"allOf": [ref("Animal"), record(wings=INTEGER)]},
            "Parrot": {"allOf": [ref("Bird"), record(words=INTEGER)]},
            "Cage": record(bird=ref("Bird")),
        }
    )
    parrot = read_back(api.Cage, {"bird": {"k": "Parrot", "words": 1}}).bird
    assert type(parrot) is api.Parrot and api.Cage(bird=parrot).bird is parrot


def test_unions_that_only_look_tagged_and_unions_of_lists(models):
    day, moment = ({"type": "string", "format": each} for each in ("date", "date-time"))
    api = models(
        {
            "Cat": tagged("cat"),
            "Dog": tagged("dog"),
            "Task": record("a", a=TEXT, status={"enum": ["open", "closed"]}),
            "Bill": record("b", b=TEXT, status={"enum": ["paid", "due"]}),
            "Holder": record(
                pets={"oneOf": [array(ref("Cat")), array(ref("Dog"))]},
                item={"anyOf": [ref("Task"), ref("Bill")]},
                when={"oneOf": [day, moment]},
                keyed={"additionalProperties": TEXT, "patternProperties": {"^x-": INTEGER}},
            ),
        }
    )
    data = {"pets": [{"type": "dog"}], "item": {"a": "", "status": "paid"}}
    held = read_back(api.Holder, {**data, "when": "2024-01-31T12:00:00Z", "keyed": {"x-n": 1}})
    assert (type(held.pets[0]), type(held.item), held.when.hour) == (api.Dog, api.Task, 12)
    both = {"item": {"a": "", "b": ""}}
    assert api.Holder.from_dict(both).to_wire() == both


def test_only_another_clients_spelling_counts_as_the_same_key(models):
    api = models({"Pod": record(hostIPs=TEXT, userId=TEXT)})
    assert api.Pod.from_dict({"host_i_ps": "a"}).to_wire() == {"hostIPs": "a"}
    for data in ({"us_erid": "a"}, {"host_ips": "a", "host_i_ps": "b"}):
        with pytest.raises(api.ModelError):
            api.Pod.from_dict(data)


def test_a_union_without_a_tag_goes_by_the_best_fit(models):
    api = models(
        {
            "Card": record(number=TEXT),
            "Bank": record(iban=TEXT),
            "Order": record(pay={"anyOf": [ref("Card"), ref("Bank"), TEXT, array(INTEGER)]}),
        }
    )
    values = ({"iban": "x"}, {"number": "x"}, "cash", [1])
    assert [type(read_back(api.Order, {"pay": v}).pay) for v in values] == [
        api.Bank,
        api.Card,
        str,
        list,
    ]
    with pytest.raises(api.ModelError):
        api.Order.from_wire({"pay": 5})


def test_alternatives_beside_properties_add_optional_ones(models):
    choices = [record("a", a=TEXT), record("b", b=INTEGER), {"required": ["id"]}]
    api = models({"Thing": record("id", id=INTEGER) | {"oneOf": choices}})
    assert read_back(api.Thing, {"id": 1, "b": 2}).b == 2


@pytest.mark.parametrize(
    ("version", "nullable"),
    [
        ("2.0", {"type": "string", "x-nullable": True}),
        ("3.0.3", {"type": "string", "nullable": True}),
        ("3.1.0", {"type": ["string", "null"]}),
        ("3.2.0", {"anyOf": [TEXT, {"type": "null"}]}),
    ],
)
def test_a_required_nullable_must_be_there_and_may_be_null(models, version, nullable):
    api = models({"Thing": record("a", a=nullable, many=array(nullable))}, version=version)
    read_back(api.Thing, {"a": None, "many": ["x", None]})
    assert api.Thing(a=None).to_wire() == api.Thing(a=api.NULL).to_wire() == {"a": None}
    for attempt in (
        lambda: api.Thing.from_wire({}),
        api.Thing,
        lambda: api.Thing.from_wire({"a": 1}),
    ):
        with pytest.raises(api.ModelError):
            attempt()


def test_const_aliases_maps_and_one_sided_fields(models):
    api = models(
        {
            "Names": array(ref("Name")),
            "Name": TEXT,
            "Thing": record(
                "id",
                "password",
                id={**INTEGER, "readOnly": True},
                password={**TEXT, "writeOnly": True},
                version={"const": 2},
                names=ref("Names"),
                tree=record(children=array({"$ref": "#/components/schemas/Thing/properties/tree"})),
            )
            | {"additionalProperties": INTEGER},
        },
        version="3.1.0",
    )
    thing = read_back(api.Thing, {"id": 1, "names": ["a"], "other": 2, "tree": {"children": [{}]}})
    assert thing.model_extra == {"other": 2} and type(thing.tree.children[0]) is api.ThingTree
    assert api.Thing.from_dict({"password": "x", "any_key": 1}).to_wire() == {
        "password": "x",
        "any_key": 1,
    }
    for bad in ({"version": 3}, {"other": "x"}, {"names": [1]}):
        with pytest.raises(api.ModelError):
            api.Thing.from_dict(bad)


def test_what_cannot_be_typed_is_free_form_with_a_warning_and_a_count(build):
    schemas = {
        "Nest": {"oneOf": [TEXT, ref("Nest")]},
        "Thing": record(a=ref("Lost"), b={"type": "strng"}, c=ref("Nest")),
    }
    spec = write("spec.json", openapi(schemas)).resolve()
    run("regen", "--spec", spec, "--out", "api").expect(
        0, "3 values free-form", "/Thing/properties/b"
    )
    read_back(build(spec).Thing, {"a": {"x": 1}, "b": 2, "c": [[[]]]})


@pytest.mark.parametrize("seed", seeds(12))
def test_random_instances_of_random_schemas_come_back_equal(models, seed):
    chance = random.Random(seed)
    schemas = random_schemas(chance)
    api = models(schemas, version="3.1.0")
    for name, schema in schemas.items():
        for _ in range(20):
            read_back(api.model_for(name), random_instance(chance, schema, schemas))
