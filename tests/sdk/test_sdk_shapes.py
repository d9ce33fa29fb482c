"""Shapes of model that the published SDKs in the other tests do not have."""

import sys

import pytest

from tests.support import SPECFIX, TEXT, array, ref, run, spawn, write
from tests.support.sdks import correct, drop, optional, update, with_fixes

HEADER = "from typing import *\nfrom pydantic import *\n"
PETS = """
class Cat(BaseModel):
    kind: Literal["cat"]
    name: str
class Dog(BaseModel):
    kind: Literal["dog"]
    name: str
    dog: str = ""
class Home(BaseModel):
    pets: Union[str, list[{}], None]
"""
BY_NAME = 'Annotated[Cat | Dog, Field(discriminator="kind")]'
BY_CALL = (
    'Annotated[Annotated[Cat, Tag("cat")] | Annotated[Dog, Tag("dog")],'
    ' Discriminator(lambda pet: pet["kind"])]'
)


def start(code):
    write("shop.py", HEADER + code)
    run("init", "python:shop", "--name=fixes", "--python", sys.executable).expect(0)


def stock(code):
    return spawn(sys.executable, "-c", f"from shop import *\n{code}")


def corrected(code):
    return spawn(*SPECFIX, "run", sys.executable, "-c", f"from shop import *\n{code}")


def mend(code):
    return run("patch", "--from-error", "-", stdin=stock(code).err)


@pytest.mark.parametrize("union", [BY_NAME, BY_CALL])
def test_a_member_of_a_tagged_union_is_corrected_but_never_its_tag(union):
    start(PETS.format(union))
    code = "print(Home(pets=[{'kind': 'dog', 'name': None}]))"
    assert "Cat" not in mend(code).expect(0, "Dog.name: optional").out
    run("regen").expect(0)
    corrected(code).expect(0, "Dog(kind='dog', name=None, dog='')")
    correct(update("Cat.kind", enum=["lion"])).expect(1, "by which a union picks its member")
    correct(optional("Cat.kind")).expect(1 if union == BY_NAME else 0)
    corrected(code).expect(0, "Dog(kind='dog'")


def test_an_added_property_keeps_the_name_that_it_had_as_an_extra():
    start("class Pet(BaseModel, extra='allow'):\n    name: str")
    correct(update("Pet", properties={"nickName": TEXT})).expect(0)
    code = "p = Pet(name='a', nickName='b'); p.nickName += 'c'; print(p.model_dump(by_alias=True))"
    assert corrected(code).expect(0) == stock(code)


def test_text_that_is_no_url_or_no_aware_time_is_mended():
    start("class Pet(BaseModel):\n    home: HttpUrl\n    born: AwareDatetime")
    code = "print(Pet(home='', born='2024-01-31T12:00:00').model_dump_json())"
    mend(code).expect(0)
    run("regen").expect(0)
    assert corrected(code).expect(0, '{"home":"","born":"2024-01-31T12:00:00"}').err == ""


def test_a_crash_that_the_pinned_sdk_does_not_explain_is_no_all_clear():
    start("class Pet(BaseModel):\n    age: int | str")
    run("fetch").expect(0)
    write("shop.py", HEADER + "class Pet(BaseModel):\n    age: int")
    mend("Pet(age='old')").expect(2, "another version")


def test_several_matches_in_a_union_are_not_mended_by_loosening_the_other_members():
    start(PETS.format(BY_NAME))
    refusal = stock("Cat(kind='cat')").err.partition("ValidationError: ")[2]
    said = "Multiple matches found when deserializing the JSON string into Home with oneOf schemas"
    crash = f"ValueError: {said}: Cat, Dog. Details: {refusal}"
    run("patch", "--from-error", "-", stdin=crash).expect(2, "several members")


def test_a_programs_subclass_that_declares_the_name_itself_is_left_alone():
    start("class Pet(BaseModel):\n    code: str = ''")
    correct(
        update("Pet", properties={"home": {}, "nick": TEXT}), update("Pet.code", type="integer")
    ).expect(0)
    code = """
class Home(BaseModel):
    street: str
class Mine(Pet):
    home: Home
    code: str
    nick = property(lambda self: "Rex")
pet = Mine(home={"street": "a"}, code="b")
print(pet.home.street, pet.nick, pet.model_dump_json(include={"home", "nick"}))
"""
    assert corrected(code).expect(0).out == stock(code).out


def test_a_widened_field_still_writes_a_subclass_as_its_parent():
    start("class Toy(BaseModel):\n    name: str\nclass Pet(BaseModel):\n    toys: list[Toy]")
    items = {"target": "$..toys.items", "update": {"nullable": True}}
    correct(
        drop("Pet.toys", "items"), update("Pet.toys", items={"allOf": [ref("Toy")]}), items
    ).expect(0)
    code = "class Mine(Toy): token: str\n"
    code += "print(Pet(toys=[Mine(name='a', token='b'), None]).model_dump())"
    assert corrected(code).expect(0, "{'toys': [{'name': 'a'}, None]}").err == ""


def test_a_dropped_enum_keeps_its_own_way_with_unlisted_values():
    missing = (
        "_missing_ = classmethod(lambda cls, value: cls.big if value.lower() == 'big' else None)"
    )
    start(
        f"import enum\nclass Size(enum.Enum):\n big = 'big'\n {missing}\n"
        "class Pet(BaseModel):\n size: Size"
    )
    correct(drop("Size", "enum")).expect(0)
    corrected("print(Size('BIG') is Size.big, Pet(size='vast').size.value)").expect(0, "True vast")


def test_a_deeper_list_and_a_lookalike_property_take_effect():
    start("class Pet(BaseModel):\n    id: int\n    tags: list[str]")
    deeper = update("Pet.tags", items=array(TEXT))
    correct(deeper, update("Pet", properties={"_id": TEXT})).expect(0)
    code = "print(Pet(id=1, tags=[['a']], _id='b').model_dump(by_alias=True))"
    corrected(code).expect(0, "{'id': 1, 'tags': [['a']], '_id': 'b'}")


def test_a_value_past_a_removed_bound_has_the_fields_own_type():
    fields = "key: SecretStr = Field(max_length=1)\n ids: list[uuid.UUID] = Field(max_length=1)"
    start(f"import uuid\nclass Pet(BaseModel):\n {fields}")
    correct(drop("Pet.key", "maxLength"), drop("Pet.ids", "maxItems")).expect(0)
    code = "print(Pet(key='hunter', ids=[uuid.UUID(int=0), '0' * 32]))"
    assert corrected(code).expect(0, "SecretStr('***").out.count("UUID(") == 2


def test_a_null_in_a_field_with_a_default_makes_it_nullable_past_any_validator():
    check = "_check = field_validator('*')(lambda value: value + 0)"
    start(f"class Pet(BaseModel):\n    size: int = 10\n    {check}")
    mend("Pet(size=None)").expect(0, "Pet.size: nullable")
    run("regen").expect(0)
    corrected("print(Pet(size=None), Pet())").expect(0, "size=None size=10")


def test_corrections_can_be_turned_off_and_are_installed_only_once(monkeypatch):
    start("class Pet(BaseModel):\n    name: str")
    correct(optional("Pet.name")).expect(0)
    code = "import sys, shop; hooks = list(sys.meta_path); fixes.install()\n"
    code += "print(shop.Pet(), sys.meta_path == hooks)"
    with_fixes(code).expect(0, "name=None True")
    monkeypatch.setenv("SPECFIX_CORRECTIONS", "off")
    assert "Field required" in with_fixes(code).err
