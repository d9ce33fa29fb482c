"""The correction that each line of a traceback leads to. pydantic writes its own errors here."""

import enum
from datetime import datetime
from typing import Annotated, Literal

import pydantic
import pytest
from pydantic import BaseModel, Field, StrictInt, StrictStr

from tests.support import INTEGER, TEXT, array, openapi, read, record, ref, run, write

SCHEMAS = {
    "Pet": record(
        "name",
        name=TEXT | {"minLength": 2, "maxLength": 3, "pattern": "^a"},
        age=INTEGER | {"minimum": 1, "maximum": 8, "multipleOf": 2},
        weight=INTEGER | {"minimum": 1, "maximum": 8},
        kind=TEXT | {"enum": ["cat"]},
        rank=INTEGER | {"enum": [1]},
        born=TEXT | {"format": "date-time"},
        tags=array(TEXT | {"enum": ["new"]}) | {"minItems": 1, "maxItems": 1},
        toys={"type": "object", "additionalProperties": ref("Toy")},
        scores={"type": "object", "additionalProperties": INTEGER},
        friend={"oneOf": [ref("Cat"), ref("Dog")]},
        size=ref("Size"),
        note=TEXT,
        bestToy=ref("Toy"),
    ),
    "Toy": record("name", name=TEXT),
    "Cat": record("kind", "lives", kind=TEXT | {"enum": ["cat"]}, lives=INTEGER, home=TEXT),
    "Dog": record("kind", "home", kind=TEXT | {"enum": ["dog"]}, home=TEXT),
    "Size": TEXT | {"enum": ["small"]},
}


class Size(enum.Enum):
    small = "small"


class Toy(BaseModel):
    name: str


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int


class Dog(BaseModel):
    kind: Literal["dog"]
    home: str


class Pet(BaseModel):
    name: str = Field("aa", min_length=2, max_length=3, pattern="^a")
    age: int = Field(2, ge=1, le=8, multiple_of=2)
    weight: int = Field(2, gt=1, lt=8)
    kind: Literal["cat"] = "cat"
    rank: Literal[1] = 1
    born: pydantic.AwareDatetime = datetime.min
    tags: list[Literal["new"]] = Field([], min_length=1, max_length=1)
    toys: dict[str, Toy] = {}
    scores: dict[str, StrictInt] = {}
    friend: Cat | Dog | None = None
    size: Size = Size.small
    note: StrictStr = ""


def error(call, *arguments, **options):
    with pytest.raises(ValueError) as caught:
        call(*arguments, **options)
    return f"{type(caught.value).__name__}: {caught.value}"


def tagged(value):
    model = pydantic.create_model("Pet", friend=Annotated[Cat | Dog, Field(discriminator="kind")])
    return error(model, friend=value)


def from_setter(message, folder="models"):
    return f'  File "/lib/shop/{folder}/pet.py", line 9, in name\nValueError: {message}'


def from_validator(key, message, value):
    detail = f"[type=value_error, input_value={value!r}, input_type={type(value).__name__}]"
    return f"1 validation error for Pet\n{key}\n  Value error, {message} {detail}"


def as_argument(method, argument):
    return error(Toy).replace("for Toy\nname", f"for {method}\n{argument}.name")


def as_reply(source_line):
    return f"{source_line}\n{as_argument('Unmarshaller', 'body')}"


NESTED_READ = (
    '  File "/lib/shop/models/pet.py", line 9, in from_dict\n'
    '    "bestToy": Toy.from_dict(obj["bestToy"])\n'
    '  File "/lib/shop/models/toy.py", line 9, in from_dict\n'
)
NO_MATCH = "No match found when deserializing the JSON string into Friend. Details: "

# fmt: off
# Each traceback, with the correction that it gets and some words of that action.
MENDED = [
    (error(Toy), "Toy.name: optional", "required"),
    (error(Toy, name=None), "Toy.name: optional", "required"),
    (error(Pet, tags=[None]), "Pet.tags: nullable", "items"),
    (error(Pet, scores={"a": None}), "Pet.scores: nullable", "additionalProperties"),
    (error(Pet, toys={"a.b": {}}), "Toy.name: optional", "required"),
    (error(Pet, kind="dog"), "Pet.kind: enum", "'dog'"),
    (error(Pet, kind="a...b"), "Pet.kind: enum", "'a...b'"),
    (error(Pet, rank=2), "Pet.rank: enum", "[2]"),
    (error(Pet, rank="top"), "Pet.rank: type", "string"),
    (error(Pet, size="big"), "Pet.size: enum", "'big'"),
    (error(Size, "big"), "Size: enum", "'big'"),
    (error(Pet, name="a"), "Pet.name: bound", "minLength"),
    (error(Pet, name="aaaa"), "Pet.name: bound", "maxLength"),
    (error(Pet, name="bb"), "Pet.name: bound", "pattern"),
    (error(Pet, age=0), "Pet.age: bound", "minimum"),
    (error(Pet, age=10), "Pet.age: bound", "maximum"),
    (error(Pet, age=3), "Pet.age: bound", "multipleOf"),
    (error(Pet, weight=0), "Pet.weight: bound", "minimum"),
    (error(Pet, weight=9), "Pet.weight: bound", "maximum"),
    (error(Pet, tags=[]), "Pet.tags: bound", "minItems"),
    (error(Pet, tags=["new", "new"]), "Pet.tags: bound", "maxItems"),
    (error(Pet, note=1), "Pet.note: type", "integer"),
    (error(Pet, note=0.5), "Pet.note: type", "number"),
    (error(Pet, note=True), "Pet.note: type", "boolean"),
    (error(Pet, note=[]), "Pet.note: type", "array"),
    (error(Pet, note={}), "Pet.note: type", "object"),
    (error(Pet, age="old"), "Pet.age: type", "string"),
    (error(Pet, age=2.5), "Pet.age: type", "number"),
    (error(Pet, born="never"), "Pet.born: type", "born"),
    (error(Pet, born="2024-01-31T12:00:00"), "Pet.born: type", "born"),
    (error(Pet, friend={"kind": "cat"}), "Cat.lives: optional", "required"),
    (tagged({"kind": "dog"}), "Dog.home: optional", "required"),
    (error(Toy).replace(" ", "\xa0"), "Toy.name: optional", "required"),
    (NO_MATCH + error(Cat, kind="dog") + error(Dog, kind="dog"), "Dog.home: optional", "required"),
    (NO_MATCH + error(Cat, kind="dog", lives=1), "Cat.kind: enum", "'dog'"),
    (NESTED_READ + error(Toy.model_validate, "a"), "Pet.bestToy: type", "string"),
    (as_argument("ToyApi.create", "toy"), "Toy.name: optional", "required"),
    (as_argument("create_toy", "toy.0"), "Toy.name: optional", "required"),
    (as_reply("unmarshal_json(text, models.Toy)"), "Toy.name: optional", "required"),
    (from_validator("kind", "must be one of", "dog"), "Pet.kind: enum", "'dog'"),
    (from_validator("tags", "must be one of", ["new", "old"]), "Pet.tags: enum", "'old'"),
    (from_validator("name", "must validate the regular expression", "b"), "name: bound", "pattern"),
    (from_validator("note", "should be of type str", 1), "Pet.note: type", "integer"),
    (from_setter("Invalid value for `name`, must not be `None`"), "Pet.name: optional", "required"),
    (from_setter("Invalid value for `kind` (dog), must be one of", "model"), "kind: enum", "'dog'"),
    (from_setter("Invalid value for `rank` (2), must be one of", "domain"), "rank: enum", "[2]"),
    (from_setter("Invalid values for `tags` [a, b], must be a subset of"), "enum", "['a', 'b']"),
    (from_setter("Invalid value for `age`, must be a value less than `8`"), "bound", "maximum"),
    (from_setter("Invalid value for `age`, must be a value greater than `1`"), "bound", "minimum"),
    (from_setter("Invalid value for `name`, must be a follow pattern `/a/`"), "bound", "pattern"),
]

UNCLEAR = [
    (error(Pet, kind="long" * 20), "whole value"),
    (error(Pet, kind={}), "whole value"),
    (error(Pet, kind="someone@example.org"), "may be a secret"),
    (error(Pet, note=b""), "no correction for a string_type error"),
    (error(Pet, friend={"kind": "fish"}), "fits none of Cat"),
    (error(Pet, friend={}), "fits none of Cat"),
    (error(Toy).replace("name", "nome"), "has no property 'nome'"),
    (error(Toy).replace("Toy", "Boy"), "There is no schema 'Boy'"),
    (error(Toy.model_validate, "a"), "which class and property"),
    (as_argument("create_it", "body"), "nothing at create_it.body.name"),
    (error(int, "a"), "names no property"),
    (error(float, "a"), "names no property"),
    (from_setter("Invalid value for `name`, must not be `None`", "api"), "which class"),
    (from_setter("Invalid value for `kind` ({0}), must be one of {1}"), "no client error"),
    ("    raise ValueError('Failed to parse `{0}`')", "no client error"),
]

# The spec allows these values already, so the client must have been made from another.
NEEDLESS = [
    error(Pet, note=None),
    from_validator("note", "must be one of", "a"),
    from_validator("note", "should be of type int", "a"),
    from_validator("bestToy", "should be of type str", {}),
    from_validator("friend", "should be of type str", {}),
]
# fmt: on


def mend(traceback):
    write("spec.json", openapi(SCHEMAS))
    return run("patch", "--from-error=-", "--spec=spec.json", "--to=fix.yaml", stdin=traceback)


@pytest.mark.parametrize("number", range(len(MENDED)))
def test_an_error_gets_one_correction(number):
    traceback, correction, words = MENDED[number]
    assert mend(traceback).expect(0, correction).out.count(", at $") == 1
    edits = [(action["target"], action.get("update")) for action in read("fix.yaml")["actions"]]
    assert words in str(edits)


@pytest.mark.parametrize("number", range(len(UNCLEAR)))
def test_an_unclear_error_gets_none(number):
    traceback, words = UNCLEAR[number]
    assert "someone@" not in mend(traceback).expect(2, words).err


@pytest.mark.parametrize("number", range(len(NEEDLESS)))
def test_an_error_about_a_value_that_the_spec_allows_gets_none(number):
    assert "Wrote" not in mend(NEEDLESS[number]).expect(0, "upstream is right already").out


def test_errors_about_one_property_build_on_each_other():
    tracebacks = [error(Pet, kind=value) for value in ("dog", "fish", "dog")]
    mend("\n".join([*tracebacks, error(Toy), error(Toy, name=None)])).expect(0)
    corrected = run("apply", "spec.json", "fix.yaml").expect(0).out
    assert (corrected.count('"dog"'), corrected.count('"fish"')) == (2, 1)
    assert len(read("fix.yaml")["actions"]) == 3


@pytest.mark.parametrize(
    ("data", "correction", "words"),
    [
        ({"note": {}}, "Pet.note: type", "object"),
        ({"note": []}, "Pet.note: type", "array"),
        ({"note": 1}, "Pet.note: type", "integer"),
        ({"note": 0.5}, "Pet.note: type", "number"),
        ({"note": True}, "Pet.note: type", "boolean"),
        ({"weight": "a"}, "Pet.weight: type", "string"),
        ({"tags": [None]}, "Pet.tags: nullable", "items"),
        ({"scores": {"a": "b"}}, "Pet.scores: type", "additionalProperties"),
        ({"toys": {"a": {"name": 1}}}, "Toy.name: type", "integer"),
    ],
)
def test_an_error_of_a_generated_model_gets_one_correction(models, data, correction, words):
    traceback = error(models(SCHEMAS).Pet.from_wire, {"name": "aa", **data})
    mend(traceback).expect(0, correction)
    assert words in str(read("fix.yaml")["actions"])


# Three classes have a property `name`, so only a clue tells which of them an error is about.
NAMESAKES = {
    "Pet": record("name", name=TEXT, toy=ref("Toy")),
    "Toy": record("name", name=TEXT),
    "AdoptPetBody": record("name", name=TEXT),
    "Box": record("size", size=TEXT),
    "Bag": record(size=TEXT),
}


@pytest.mark.parametrize(
    ("traceback", "words"),
    [
        (as_reply("unmarshal_json(text, models.Pet)"), "Pet.name: optional"),
        (as_reply('File "shop/toys.py", line 1, in get'), "Toy.name: optional"),
        (as_reply("shop/toys.py:1: in get"), "Toy.name: optional"),
        (as_reply("toy=utils.get_pydantic_model(toy, Unknown)"), "Toy.name: optional"),
        (as_argument("PetApi.adopt_pet", "1"), "AdoptPetBody.name: optional"),
        (as_argument("PetApi.adopt_pet", "toy"), "Toy.name: optional"),
        (as_argument("Marshaller", "body").replace("name", "size"), "Box.size: optional"),
        (as_argument("PetApi.other", "body"), "could be any of"),
        (as_argument("some_function", "body"), "nothing at"),
    ],
    ids=range(9),
)
def test_the_class_of_an_argument_or_a_reply_is_told_from_clues(traceback, words):
    classes = {name: {"class": f"shop:{name}", "kind": "model"} for name in NAMESAKES}
    facts = {"classes": classes, "replies": {"toys.get": ["Toy"]}}
    write("spec.json", openapi(NAMESAKES, **{"x-python-sdk": facts}))
    done = run("patch", "--from-error=-", "--spec=spec.json", "--to=fix.yaml", stdin=traceback)
    assert f"\n{words}" in f"\n{done.out}" or words in done.err
