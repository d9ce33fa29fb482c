"""Which correction a change of a property gets, and what the SDK then takes and still refuses."""

import json
import re
from contextlib import chdir
from typing import NamedTuple

import pytest

from tests.support import INTEGER, TEXT, array, overlay, record, ref, run, write
from tests.support.sdks import (
    correct,
    optional,
    replace,
    setter_class,
    start,
    update,
    with_fixes,
    write_models,
)

NUMBER = {"type": "number"}
BOOLEAN = {"type": "boolean"}
NULLABLE = {"nullable": True}
TIME = TEXT | {"format": "date-time"}
DAY = TEXT | {"format": "date"}
NOON = "2024-01-31T12:00:00"
ID = "00000000-0000-0000-0000-000000000000"
TOY = {"name": "ball"}


def map_of(value):
    return {"type": "object", "additionalProperties": value}


def any_of(*members):
    return {"anyOf": list(members)}


class Case(NamedTuple):
    declared: str
    corrected: dict
    arguments: str
    """The fields that the generated `Correction` sets."""
    takes: list
    """Values that the model reads, and writes back unchanged."""
    refuses: list


# fmt: off
CASES = [
    Case("int = Field(le=5)", INTEGER | {"maximum": 9}, "also", [5, 9], [10, "a", None, 7.5]),
    Case("int = Field(ge=5)", INTEGER | {"minimum": 2}, "also", [2, 5], [1, True]),
    Case("int = Field(lt=5)", INTEGER | {"maximum": 5}, "also", [5], [6]),
    Case("int = Field(gt=5)", INTEGER | {"minimum": 5}, "also", [5], [4]),
    Case("int = Field(le=5)", INTEGER | {"maximum": 9, "exclusiveMaximum": True}, "also", [8], [9]),
    Case("int = Field(ge=5)", INTEGER | {"minimum": 2, "exclusiveMinimum": True}, "also", [3], [2]),
    Case("int = Field(ge=0)", INTEGER, "also", [-1], ["a"]),
    Case("int = Field(multiple_of=4)", INTEGER | {"multipleOf": 2}, "also", [6], [3]),
    Case("StrictInt", NUMBER, "also", [1, 1.5], ["1", True]),
    Case("str = Field(max_length=1)", TEXT | {"maxLength": 3}, "also", ["abc"], ["abcd", 1]),
    Case("str = Field(min_length=3)", TEXT | {"minLength": 1}, "also", ["a"], [""]),
    Case("str = Field(pattern='^a')", TEXT, "also", ["b"], [1]),
    Case("constr(pattern='b', max_length=1)", TEXT | {"pattern": "b"}, "also", ["ab"], ["aa"]),
    Case("conlist(int, max_length=1)", array(INTEGER) | {"maxItems": 2}, "also",
         [[1, 2]], [[1, 2, 3], [1, "a"]]),
    Case("conlist(int, min_length=2)", array(INTEGER) | {"minItems": 1}, "also", [[1]], [[]]),
    Case("dict = Field(max_length=0)", {"type": "object", "maxProperties": 1}, "also",
         [{"a": 1}], [{"a": 1, "b": 2}]),
    Case("dict = Field(min_length=2)", {"type": "object", "minProperties": 1}, "also",
         [{"a": 1}], [{}]),
    Case("Literal['a']", {"enum": ["a", "b"]}, "also", ["a", "b"], ["c"]),
    Case("Literal['a']", TEXT, "also", ["c"], [1]),
    Case("Size", TEXT, "also", ["small", "vast"], [1]),
    Case("UUID", TEXT, "also", [ID, "none"], [1]),
    Case("UUID", any_of(TEXT | {"format": "uuid"}, BOOLEAN), "also", [ID, True], ["none", 1]),
    Case("StrictStr", {}, "also", [1, [{}]], []),
    Case("StrictStr", any_of(TEXT, BOOLEAN), "also", ["a", True], [1]),
    Case("StrictStr", {"oneOf": [TEXT, INTEGER | NULLABLE]}, "nullable also", [1, None], [True]),
    Case("Literal[1]", INTEGER | any_of({"enum": [1]}, {"minimum": 5}), "also", [1, 5], [2, "a"]),
    Case("conint(le=1)", {"maximum": 9} | any_of(INTEGER, TEXT), "also", [9, "a"], [10]),
    Case("int", any_of(INTEGER, TEXT), "also", [7, "007"], [[]]),
    Case("list[int]", array(any_of(INTEGER, TEXT)), "also", [[7, "007"]], ["a"]),
    Case("dict[str, int]", map_of(any_of(INTEGER, TEXT)), "also", [{"a": "007"}], [{"a": []}]),
    Case("Toy", any_of(ref("Toy"), TEXT), "also", [TOY, "a"], [{}, 1]),
    Case("dict[str, Toy]", map_of(any_of(ref("Toy"), TEXT)), "also",
         [{"a": TOY}, {"a": TOY, "b": "c"}], [{"a": 1}]),
    Case("list[StrictStr]", array(TEXT | NULLABLE), "also", [["a", None]], [None, [1]]),
    Case("list[StrictStr]", array({}), "also", [[None, 1]], [1]),
    Case("StrictStr", TEXT | NULLABLE, "nullable", [None, "a"], [1]),
    Case("datetime", TEXT, "becomes was", ["never"], [1]),
    Case("date", TIME, "becomes was", [NOON], ["never"]),
    Case("str", TIME, "becomes was", [NOON], ["never", 1, None]),
    Case("str", DAY, "becomes was", ["2024-01-31"], [NOON]),
    Case("int", TEXT | {"format": "uuid"}, "becomes was", ["none"], [1]),
    Case("float", INTEGER, "becomes was", [1], [1.5, True]),
    Case("int", BOOLEAN, "becomes was", [True], [1]),
    Case("str", NUMBER | {"maximum": 2}, "becomes was", [1, 1.5], [3, "a"]),
    Case("int | str", INTEGER, "becomes was", [1], ["a"]),
    Case("Any = 1", INTEGER, "becomes was", [1], ["a"]),
    Case("str", ref("Toy"), "becomes was", [TOY], ["a", {}, None]),
    Case("int", ref("Size"), "becomes was", ["small"], ["vast"]),
    Case("Toy", {"type": "array", "items": ref("Toy")}, "becomes was", [[TOY]], [TOY, [None]]),
    Case("list[str]", array(INTEGER), "becomes was", [[1]], [["a"]]),
    Case("dict[str, str]", map_of(ref("Toy")), "becomes was", [{"a": TOY}], [{"a": "b"}]),
    Case("str", record("a", a=TEXT), "becomes was", [{"b": 1}], ["a"]),
    Case("str", TEXT | {"minLength": 0, "title": "A", "x-note": 1}, "", ["a"], [1]),
    Case("Union[int, str]", any_of(TEXT, INTEGER), "", ["a", 1], [[]]),
]

REFUSALS = [
    ("int = Field(le=5)", INTEGER | {"maximum": 4}, "refuses values"),
    ("int = Field(ge=5)", INTEGER | {"minimum": 6}, "refuses values"),
    ("int = Field(le=5)", INTEGER | {"maximum": 5, "exclusiveMaximum": True}, "refuses values"),
    ("int = Field(ge=5)", INTEGER | {"minimum": 5, "exclusiveMinimum": True}, "refuses values"),
    ("int", INTEGER | {"minimum": 0}, "refuses values"),
    ("int", INTEGER | {"multipleOf": 2}, "refuses values"),
    ("int = Field(multiple_of=2)", INTEGER | {"multipleOf": 4}, "refuses values"),
    ("float", NUMBER | {"maximum": 1}, "refuses values"),
    ("str", TEXT | {"minLength": 1}, "refuses values"),
    ("str", TEXT | {"maxLength": 1}, "refuses values"),
    ("str", TEXT | {"pattern": "a"}, "refuses values"),
    ("str = Field(pattern='a')", TEXT | {"pattern": "a|b"}, "refuses values"),
    ("str", TEXT | {"format": "uuid"}, "refuses values"),
    ("str", TEXT | {"format": "uri"}, "refuses values"),
    ("str", TEXT | {"format": "byte"}, "refuses values"),
    ("str", TEXT | {"format": "password"}, "refuses values"),
    ("str", TEXT | {"enum": ["a"]}, "refuses values"),
    ("Literal['a', 'b']", TEXT | {"enum": ["a", "c"]}, "refuses values"),
    ("list[int]", array(INTEGER) | {"minItems": 1}, "refuses values"),
    ("list[int]", array(INTEGER) | {"maxItems": 1}, "refuses values"),
    ("list[int | None]", array(INTEGER), "refuses values"),
    ("dict[str, int]", map_of(INTEGER | {"maximum": 1}), "refuses values"),
    ("dict", {"type": "object", "minProperties": 1}, "refuses values"),
    ("dict", {"type": "object", "maxProperties": 1}, "refuses values"),
    ("dict", {"type": "object", "additionalProperties": False}, "refuses values"),
    ("dict", {"type": "object", "required": ["a"]}, "refuses values"),
    ("dict", record(a=TEXT), "refuses values"),
    ("Optional[str]", TEXT, "forbids null"),
    ("str", TEXT | {"default": "a"}, "sets a default"),
    ("str", TEXT | {"readOnly": True}, "sets `readOnly`"),
    ("str", TEXT | {"writeOnly": True}, "sets `readOnly` or `writeOnly`"),
    ("list[int]", array(INTEGER) | {"uniqueItems": True}, "uses `uniqueItems`"),
    ("Toy", {"allOf": [ref("Toy"), record(a=TEXT)]}, "uses `allOf`"),
    ("Toy", {"oneOf": [ref("Toy"), ref("C0")], "discriminator": {"propertyName": "name"}},
     "uses `discriminator`"),
]
# fmt: on

# Prints, for each class, the fields that its correction sets and what becomes of each value.
TRY_VALUES = """
import json, pathlib, warnings, pydantic, shop
from fixes.corrections import CORRECTIONS
warnings.simplefilter("error")

def outcome(model, value):
    try:
        return json.loads(model(v=value).model_dump_json())["v"]
    except pydantic.ValidationError:
        return "refused"

results = {}
for name, values in json.loads(pathlib.Path("values.json").read_text()).items():
    results[name] = {"arguments": "", "values": [outcome(getattr(shop, name), v) for v in values]}
for correction in CORRECTIONS:
    fields = [f for f in correction._fields[2:-1] if getattr(correction, f) not in (None, 0, "")]
    results[correction.target.partition(":")[2]]["arguments"] = " ".join(fields)
print(json.dumps(results))
"""


def replacements(schemas):
    """Return the actions that give the field of the classes C0, C1 and so on these schemas."""
    actions = []
    for number, schema in enumerate(schemas):
        actions += replace(f"C{number}.v", schema)
    return actions


def numbered(items):
    return {f"C{number}": item for number, item in enumerate(items)}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("values")):
        write_models(numbered(case.declared for case in CASES))
        start("shop")
        correct(*replacements(case.corrected for case in CASES)).expect(0)
        write("values.json", numbered(case.takes + case.refuses for case in CASES))
        return json.loads(with_fixes(TRY_VALUES).expect(0).out)


@pytest.mark.parametrize("number", range(len(CASES)), ids=lambda number: CASES[number].declared)
def test_a_corrected_field_takes_what_the_spec_allows_and_no_more(outcomes, number):
    case = CASES[number]
    outcome = outcomes[f"C{number}"]
    assert outcome["arguments"] == case.arguments
    # As text, since 1, 1.0 and True are equal in Python.
    assert repr(outcome["values"]) == repr(case.takes + ["refused"] * len(case.refuses))


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("refusals")):
        write_models(numbered(declared for declared, _, _ in REFUSALS))
        start("shop")
        write("overlays/a.json", overlay(*replacements(schema for _, schema, _ in REFUSALS)))
        return run("regen", "--verbose").expect(1).err


@pytest.mark.parametrize("number", range(len(REFUSALS)))
def test_a_change_that_an_sdk_cannot_follow_is_refused(problems, number):
    words = REFUSALS[number][2]
    assert f"C{number}.v {words}" in problems


def test_a_change_of_a_class_is_refused_unless_it_adds_to_it():
    choice = "class Either(BaseModel):\n oneof_schema_1_validator: Toy\n actual_instance: Any"
    rank = "class Rank(enum.Enum):\n first = 1"
    write_models(dict.fromkeys("ABCDEFH", "str = ''") | {"G": "Size | Rank"}, f"{choice}\n{rank}")
    start("shop")
    run("fetch").expect(0)
    refused = {
        "A.v makes a property required": update("A", required=["v"]),
        "B.v removes a property": replace("B.v", {})[0],
        "C changes the class as a whole": update("C", minProperties=1),
        "D changes the class as a whole": update("D", maxProperties=1),
        "E changes the class as a whole": update("E", **{"not": TEXT}),
        "F.w sets a default": update("F", properties={"w": TEXT | {"default": ""}}),
        "Either changes a union": update("Either", oneOf=[TEXT]),
        "Size changes an enum class": update("Size", nullable=True, enum=["big"]),
        "Rank changes an enum class": update("Rank", type="number"),
        "Toy.w refers to New": update("Toy", properties={"w": ref("New")}),
        "New adds a class": {"target": "$.components.schemas", "update": {"New": TEXT}},
        "H removes a class": {"target": "$.components.schemas.H", "remove": True},
    }
    correct(*refused.values()).expect(1, *refused)


# fmt: off
UPGRADES = [
    # The field before and after the upgrade, its corrected schema, and whether that is needless.
    ("conint(le=1)", "conint(le=9)", INTEGER | {"maximum": 5}, True),
    ("conint(le=1)", "conint(le=4)", INTEGER | {"maximum": 5}, False),
    ("str", "Optional[str]", TEXT | NULLABLE, True),
    ("str", "str", TEXT | NULLABLE, False),
    ("str", "Optional[str]", INTEGER | NULLABLE, False),
    ("str", "int", INTEGER, True),
    ("str", "bool", INTEGER, False),
]
# fmt: on


def test_drift_names_the_corrections_that_an_upgrade_made_needless():
    optionals = {"Done": "str", "Needed": "str", "Added": "str", "Lacking": "str"}
    write_models(numbered(row[0] for row in UPGRADES) | optionals)
    start("shop")
    correct(
        *replacements(row[2] for row in UPGRADES),
        optional("Done.v"),
        optional("Needed.v"),
        update("Added", properties={"w": INTEGER}),
        update("Lacking", properties={"w": INTEGER}),
    ).expect(0)

    optionals |= {"Done": "str = ''", "Added": "str\n    w: float = 0"}
    write_models(numbered(row[1] for row in UPGRADES) | optionals)
    retired = set(re.findall(r"no longer needs (\w+)", run("drift").out))
    needless = {name for name, row in numbered(UPGRADES).items() if row[3]}
    assert retired == needless | {"Done", "Added"}

    code = "from shop import *; print(C0(v=9), C5(v='7'), C6(v=7), Done(), Added(v='', w=0.5))"
    done = with_fixes(code).expect(0)
    assert (done.out, done.err) == ("v=9 v=7 v=7 v='' v='' w=0.5\n", "")


def test_a_subclass_in_the_sdk_is_corrected_unless_it_declares_the_field_anew():
    family = """
class Pet(BaseModel):
    v: StrictStr
class Cat(Pet):
    pass
class Kitten(Cat):
    pass
class Dog(Pet):
    v: StrictInt
class Fish(Pet):
    pass
"""
    write_models({}, family)
    start("shop")
    correct(*replace("Pet.v", any_of(TEXT, BOOLEAN)), update("Fish.v", nullable=True)).expect(0)
    code = "from shop import *; print(Cat(v=True), Kitten(v=True), Fish(v=None)); Dog(v=True)"
    done = with_fixes(code)
    assert done.out == "v=True v=True v=None\n" and "error for Dog" in done.err


def test_new_members_of_an_enum_are_named_as_generators_name_them():
    write_models({"Pet": "Size | Rank"}, "class Rank(enum.Enum):\n first = 1")
    start("shop")
    values = ["extra large", "extra-large", "2x"]
    correct(update("Size", enum=values), {"target": "$..Rank.enum", "remove": True}).expect(0)
    code = "from shop import *; print(*Size.__members__, Size('2x') in list(Size), Rank(7).value)"
    done = with_fixes(f"{code}; assert Rank(7) is Rank(7); Rank('7')")
    assert done.out == "small EXTRA_LARGE EXTRA_LARGE_ VALUE_2X True 7\n"
    assert "'7' is not a valid Rank" in done.err


# A client that reads by the names of types, as swagger-codegen's does.
API_CLIENT = """
import datetime, re
from store import models

def read(data, name):
    if data is None or name == "object":
        return data
    if inner := re.fullmatch(r"list\\[(.*)\\]", name):
        return [read(item, inner[1]) for item in data]
    if inner := re.fullmatch(r"dict\\(str, (.*)\\)", name):
        return {key: read(item, inner[1]) for key, item in data.items()}
    if name in ("str", "int", "float", "bool"):
        return eval(name)(data)
    if name == "datetime":
        return datetime.datetime.fromisoformat(data)
    cls = getattr(models, name)
    model = cls(**{n: read(data[key], cls.openapi_types[n]) for n, key in cls.attribute_map.items()
                   if key in data})
    if hasattr(model, "get_real_child_model"):
        return read(data, model.get_real_child_model(data))
    return model

def show(name, data):
    try:
        value = read(data, name).v
    except (ValueError, TypeError):
        return "refused"
    return re.sub(r"<store.models.(\\w+) .*?>", r"\\1", repr(value))
"""
AT_MOST_5 = "v > 5", "must be a value less than or equal to `5`"
REQUIRED = "v is None", "must not be `None`"

# fmt: off
SETTER_CASES = [
    # The type, the setter's check, the corrected schema, and values with what the model holds.
    ("int", AT_MOST_5, INTEGER | {"maximum": 9}, [(9, "9"), ("3", "3"), (10, "refused")]),
    ("int", (), NUMBER, [(1, "1"), (1.5, "1.5")]),
    ("str", REQUIRED, TEXT | NULLABLE, [(None, "None"), (1, "'1'")]),
    ("str", REQUIRED, any_of(TEXT, INTEGER), [(1, "1"), ("1", "'1'"), (None, "refused")]),
    ("str", (), INTEGER | {"maximum": 9}, [("9", "9"), (10, "refused")]),
    ("str", (), TIME, [(NOON, "datetime.datetime(2024, 1, 31, 12, 0)")]),
    ("str", (), array(ref("Toy")), [([{}], "[Toy]")]),
    ("str", (), map_of(ref("Toy")), [({"a": {}}, "{'a': Toy}")]),
    ("str", (), map_of(INTEGER), [({"a": 1}, "{'a': 1}"), ("a", "'a'")]),
    ("Toy", (), any_of(ref("Toy"), TEXT), [({}, "Toy"), ("a", "'a'"), (1, "refused")]),
]
# fmt: on


def test_a_corrected_setter_takes_what_the_spec_allows_and_no_more():
    cases = numbered(SETTER_CASES)
    classes = [setter_class(name, row[0], *row[1]) for name, row in cases.items()]
    write("store/models.py", "".join([setter_class("Toy", "str"), *classes]))
    write("store/__init__.py", "from store.models import *\nimport store as models")
    write("client.py", API_CLIENT)
    start("store")
    correct(*replacements(row[2] for row in SETTER_CASES)).expect(0)

    calls, expected = [], []
    for name, row in cases.items():
        for value, held in row[3]:
            calls.append(f"print({name!r}, show({name!r}, {{'v': {value!r}}}))")
            expected.append(f"{name} {held}")
    done = with_fixes("\n".join(["from client import show", *calls])).expect(0)
    assert (done.out.splitlines(), done.err) == (expected, "")


def test_a_corrected_setter_keeps_to_the_ways_of_its_sdk():
    constants = "class Colour(object):\n RED = 'red'\n openapi_types = attribute_map = {}"
    pet = setter_class("Pet", "dict[str, Colour]").replace("self._v", "self.__v")
    write("store.py", pet + setter_class("Toy", "dict[str, str]") + constants)
    start("store")
    correct(
        update("Colour", enum=["sky blue"]),
        *replace("Pet.v", map_of(ref("Toy")) | {"maxProperties": 1}),
    ).expect(0)
    code = """
import store, types
pet = store.Pet({"a": 1})
chooser = getattr(store, pet.openapi_types["v"])()
print(store.Colour.SKY_BLUE, pet.v, chooser.get_real_child_model({}))
pet.local_vars_configuration = types.SimpleNamespace(client_side_validation=False)
pet.v = {"a": 1, "b": 2}
print("unchecked")
store.Pet(pet.v)
"""
    done = with_fixes(code)
    assert done.out == "sky blue {'a': 1} dict[str, Toy]\nunchecked\n"
    assert "must keep to its maxProperties 1" in done.err
