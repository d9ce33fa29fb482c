"""The schema that each declaration in an SDK is read as."""

from contextlib import chdir
from pathlib import Path

import pytest

from tests.support import INTEGER, TEXT, array, read, ref, run, write
from tests.support.sdks import setter_class, start, write_models

NUMBER = {"type": "number"}
NULLABLE = {"nullable": True}
OBJECT = {"type": "object"}


def text(text_format):
    return TEXT | {"format": text_format}


# fmt: off
ANNOTATIONS = {
    "bool": {"type": "boolean"},
    "float": NUMBER,
    "Union[float, int]": NUMBER,
    "bytes": text("byte"),
    "Union[bytes, str]": text("byte"),
    "date": text("date"),
    "datetime": text("date-time"),
    "AwareDatetime": text("date-time"),
    "NaiveDatetime": text("date-time"),
    "UUID": text("uuid"),
    "HttpUrl": text("uri"),
    "SecretStr": text("password"),
    "Any": NULLABLE,
    "Any = 1": {},
    "Union[int, Any] = 1": {},
    "int | str | StrictInt": {"anyOf": [INTEGER, TEXT]},
    "Optional[int]": INTEGER | NULLABLE,
    "Optional[int] = None": INTEGER,
    "Optional[Toy]": {"allOf": [ref("Toy")]} | NULLABLE,
    "Union[int, Unset, NotGiven, Omit]": INTEGER,
    "list": array({}),
    "list[Any]": array({}),
    "list[int | None]": array(INTEGER | NULLABLE),
    "set[Size]": array(ref("Size")),
    "Iterable[int]": array(INTEGER),
    "tuple[int, ...]": array(INTEGER),
    "tuple[int, str]": array({}),
    "dict": OBJECT,
    "dict[str, Any]": OBJECT,
    "Mapping[str, int]": OBJECT | {"additionalProperties": INTEGER},
    "Literal['a', None]": TEXT | {"enum": ["a"]} | NULLABLE,
    "Literal['a', 1]": {"enum": ["a", 1]},
    "Literal[Size.small]": TEXT | {"enum": ["small"]},
    "NewType('Name', str)": TEXT,
    "Pair[int]": array(INTEGER),
    "Tree": {"anyOf": [INTEGER, array({})]},
    "conint(ge=1, le=2)": INTEGER | {"minimum": 1, "maximum": 2},
    "float = Field(gt=0)": NUMBER | {"minimum": 0, "exclusiveMinimum": True},
    "float = Field(lt=1)": NUMBER | {"maximum": 1, "exclusiveMaximum": True},
    "int = Field(multiple_of=2)": INTEGER | {"multipleOf": 2},
    "constr(min_length=1, pattern='a')": TEXT | {"minLength": 1, "pattern": "a"},
    "list[Annotated[str, Field(max_length=2)]]": array(TEXT | {"maxLength": 2}),
    "list[int] = Field(min_length=1)": array(INTEGER) | {"minItems": 1},
    "dict = Field(max_length=1)": OBJECT | {"maxProperties": 1},
}

SETTERS = [
    # The name of the type, the setter's condition and message, and the schema.
    ("long", "v > 5", "must be a value less than `5`",
     INTEGER | {"maximum": 5, "exclusiveMaximum": True}),
    ("int", "v < 5", "must be a value greater than or equal to `5`", INTEGER | {"minimum": 5}),
    ("int", "v < 5", "must be a value greater than `5`",
     INTEGER | {"minimum": 5, "exclusiveMinimum": True}),
    ("str", "v", "length must be less than or equal to `5`", TEXT | {"maxLength": 5}),
    ("list[str]", "v", "number of items must be greater than or equal to `1`",
     array(TEXT) | {"minItems": 1}),
    ("str", "v", "must be a follow pattern or equal to `/^a$/gi`", TEXT | {"pattern": "(?i)^a$"}),
    ("str", "v", "must validate the regular expression /a/", TEXT | {"pattern": "a"}),
    ("str", "v not in [None, 'a', 'a']", "must be one of", TEXT | {"enum": ["a"]}),
    ("List[str]", "v not in ('a',)", "must be a subset of", array(TEXT | {"enum": ["a"]})),
    ("dict(str, str)", "v not in {'a'}", "must be one of",
     OBJECT | {"additionalProperties": TEXT | {"enum": ["a"]}}),
    ("list[Box]", "v not in ['a']", "must be one of", array(ref("Box"))),
    ("Box", "v", "length must be less than `5`", ref("Box")),
    ("dict[str, Size]", "v", "", OBJECT | {"additionalProperties": ref("Size")}),
    ("bytearray", "v", "", text("byte")),
    ("Unset", "v", "", {}),
]
# fmt: on

MORE = """
from typing_extensions import TypeAliasType
T = TypeVar("T")
Pair = TypeAliasType("Pair", list[T], type_params=(T,))
Tree = TypeAliasType("Tree", Union[int, list["Tree"]])
class Unset(BaseModel): pass
class NotGiven(BaseModel): pass
class Omit(BaseModel): pass
class ApiResponse(BaseModel):
    status: int
class Page(BaseModel, Generic[T]):
    items: list[T]
class Names(Toy):
    a: int = Field(0, alias="given", serialization_alias="sent")
    b: int = Field(0, validation_alias="read")
    class Inner(BaseModel):
        n: int
class Generated(BaseModel):
    kept: Optional[int] = None
    sent: Optional[int] = None
    additional_properties: dict = {}
    def from_dict(): pass
    def to_dict(self): return {"sent": None}
class Empty(BaseModel):
    def from_dict(): pass
class Either(BaseModel):
    anyof_schema_1_validator: Optional[Toy] = None
    anyof_schema_2_validator: Optional[int] = None
    actual_instance: Any = None
class Colour(object):
    RED = "red"
    openapi_types = attribute_map = {}
"""


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    declarations = {f"P{number}": text for number, text in enumerate(ANNOTATIONS)}
    setters = [setter_class(f"S{number}", *row[:3]) for number, row in enumerate(SETTERS)]
    box = setter_class("Box", "str", "v is None", "must not be `None`")
    with chdir(tmp_path_factory.mktemp("reader")):
        write_models(declarations, "".join([MORE, box, *setters]))
        start("shop")
        run("fetch").expect(0)
        return read("upstream/fixes.json")


@pytest.fixture
def schemas(document):
    return document["components"]["schemas"]


@pytest.mark.parametrize(("number", "declared"), list(enumerate(ANNOTATIONS)))
def test_an_annotation(schemas, number, declared):
    assert schemas[f"P{number}"]["properties"]["v"] == ANNOTATIONS[declared]


@pytest.mark.parametrize("number", range(len(SETTERS)))
def test_a_setter(schemas, number):
    assert schemas[f"S{number}"] == OBJECT | {"properties": {"v": SETTERS[number][3]}}


def test_which_classes_are_models_and_of_what_kind(document, schemas):
    classes = document["x-python-sdk"]["classes"]
    assert not {"ApiResponse", "Page", "Unset"} & schemas.keys()
    assert schemas["Box"]["required"] == ["v"]
    assert schemas["Empty"] == OBJECT | {"properties": {}}
    assert schemas["Generated"]["properties"] == {"kept": INTEGER, "sent": INTEGER | NULLABLE}
    assert schemas["Either"] == {"anyOf": [ref("Toy"), INTEGER]}
    assert schemas["Colour"] == TEXT | {"enum": ["red"]}
    assert [classes[name]["kind"] for name in ("Either", "Colour")] == ["choice", "enum"]
    assert classes["Names.Inner"] == {"class": "shop:Names.Inner", "kind": "model"}
    assert classes["Names"] == {
        "class": "shop:Names",
        "kind": "model",
        "bases": ["Toy"],
        "attributes": {"sent": "a", "read": "b"},
    }


def test_no_program_of_an_sdk_is_run_and_the_nearest_namesake_keeps_its_name():
    programs = ["setup", "conftest", "tests/a", "test/a", "test_a", "a_test", "examples/a"]
    for name in programs:
        write(f"store/{name}.py", "open('ran', 'a')\nclass Boom(Exception): pass")
    write("store/helpers.py", "open('ran', 'a')\nclass Helper(object): pass")
    write("store/optional.py", "import absent\nclass Client(absent.Base): pass")
    write("store/__init__.py", "__version__ = '1.2'")
    for name in ("api/pet", "models/pet", "models/a/pet"):
        write(f"store/{name}.py", setter_class("Pet", "str"))
    start("store")
    assert run("regen").expect(0).err == ""

    document = read("upstream/fixes.json")
    classes = document["x-python-sdk"]["classes"]
    assert list(classes) == ["Pet", "store.api.pet.Pet", "store.models.a.pet.Pet"]
    assert document["info"]["version"] == "1.2"
    assert not Path("ran").exists()


def test_a_module_that_cannot_be_decoded_does_not_stop_the_search():
    write("store/__init__.py", "")
    write("store/legacy.py", b"\n\n\n# caf\xe9\n")
    write("store/pet.py", setter_class("Pet", "str"))
    start("store")
    run("regen").expect(0)
    assert list(read("upstream/fixes.json")["x-python-sdk"]["classes"]) == ["Pet"]
