"""The type that each kind of schema gets, and what else its class says, all in one package."""

import ast
from pathlib import Path

import pytest

from tests.support import INTEGER, TEXT, array, as_json, openapi, record, ref, run, write

NUMBER = {"type": "number"}
OBJECT = {"type": "object"}
UUID = TEXT | {"format": "uuid"}
BINARY = TEXT | {"format": "binary"}
PAIR = {"type": "array", "prefixItems": [TEXT, INTEGER]}


def all_of(*parts, **more):
    return {"allOf": list(parts), **more}


def one_of(*members, **more):
    return {"oneOf": list(members), **more}


def by_pattern(pattern, **more):
    return {"type": "object", "patternProperties": {pattern: TEXT}, **more}


def by_position(*types):
    return f"Annotated[list[{types[0]}], ByPosition({', '.join(types[1:])})]"


TYPES = [
    (INTEGER | {"format": "date"}, "int"),
    (NUMBER | {"format": "decimal"}, "DecimalNumber"),
    (TEXT | {"format": "decimal"}, "DecimalText"),
    (TEXT | {"format": "date"}, "date"),
    (TEXT | {"format": "date-time"}, "datetime"),
    (UUID, "UuidText"),
    (BINARY, "Binary"),
    ({"type": "null"}, "Any"),
    ({"type": "money"}, "Any"),
    ({"type": ["string", "null"]}, "str | None"),
    ({"type": ["integer", "number"]}, "float"),
    ({"type": ["integer", "string"], "enum": ["a"]}, "Literal['a']"),
    (TEXT | {"enum": ["a", 1, "a"]}, "Literal['a']"),
    (TEXT | {"enum": [1]}, "str"),
    (INTEGER | {"enum": [1]}, "Literal[1]"),
    (INTEGER | {"enum": [1.0]}, "int"),
    (NUMBER | {"enum": [1]}, "Literal[1]"),
    (NUMBER | {"enum": [1, 1.5]}, "float"),
    ({"enum": ["a", 1]}, "Literal['a', 1]"),
    (
        one_of({"type": "boolean"}, {"enum": ["a"]}, INTEGER, {"enum": ["b"]}),
        "bool | Literal['a', 'b'] | int",
    ),
    (one_of({"type": "null"}, array(TEXT), INTEGER), "list[str] | int | None"),
    (one_of(TEXT, {}), "Any"),
    (one_of({"format": "date"}, {"enum": ["now"]}, type="string"), "date | Literal['now']"),
    (one_of({"minLength": 1}, {"maxLength": 0}, type="string"), "str"),
    (one_of({"items": TEXT}, type="array"), "list[str]"),
    (one_of({"additionalProperties": TEXT}, type="object"), "dict[str, str]"),
    (OBJECT, "dict[str, Any]"),
    (OBJECT | {"additionalProperties": False}, "dict[str, Any]"),
    ({"type": "array"}, "list[Any]"),
    ({"items": TEXT}, "Annotated[list[str], OrAnything(of_other_types=True)]"),
    ({"additionalProperties": TEXT}, "Annotated[dict[str, str], OrAnything(of_other_types=True)]"),
    (by_pattern("^x-"), "dict[str, Annotated[str, OrAnything()]]"),
    (by_pattern("^x-", additionalProperties=True), "dict[str, Annotated[str, OrAnything()]]"),
    (by_pattern("^x-", additionalProperties=False), "dict[str, str]"),
    (by_pattern("^x-", additionalProperties=INTEGER), "dict[str, str | int]"),
    (by_pattern(".*"), "dict[str, str]"),
    (by_pattern("^.+$"), "dict[str, str]"),
    (OBJECT | {"patternProperties": {"^x-": {}}}, "dict[str, Any]"),
    (PAIR, by_position("str | int", "str", "int", "Any")),
    (PAIR | {"maxItems": 3}, by_position("str | int", "str", "int", "Any")),
    (PAIR | {"maxItems": 2}, by_position("str | int", "str", "int", "str | int")),
    (PAIR | {"items": False}, by_position("str | int", "str", "int", "str | int")),
    (PAIR | {"items": TEXT}, by_position("str | int", "str", "int", "str")),
    (
        PAIR | {"items": {"type": "boolean"}, "maxItems": 2},
        by_position("str | int", "str", "int", "str | int"),
    ),
    (array(TEXT) | {"prefixItems": [TEXT]}, "list[str]"),
    (all_of(ref("Pet"), OBJECT, description="Only a comment."), "models.Pet"),
    (all_of(ref("Pet"), {"nullable": True}), "models.Pet | None"),
    (all_of(ref("Pet"), ref("Cat")), "models.Cat"),
    (all_of(ref("Cat"), ref("Pet")), "models.SELFValue"),
    (all_of(ref("Pet"), required=["name"]), "models.SELFValue"),
    (all_of(TEXT | {"enum": ["a", "b"]}, {"enum": ["b", "c"]}), "Literal['b']"),
    (all_of(TEXT | {"enum": ["a"]}, {"enum": ["c"]}), "Literal['c']"),
    (all_of(TEXT | {"enum": ["a"]}, {"minLength": 1}), "Literal['a']"),
    (all_of({"type": ["string", "integer"]}, {"type": ["boolean", "integer"]}), "int"),
    (all_of(TEXT, INTEGER), "int"),
    (all_of(UUID, {"format": "date"}), "date"),
    (all_of({"format": "date"}, TEXT), "date"),
    (all_of({"type": ["string", "null"]}, {"minLength": 1}), "str | None"),
    (all_of(array(TEXT), {"items": {"format": "date"}}), "list[date]"),
    (all_of(OBJECT | {"additionalProperties": TEXT}, OBJECT), "dict[str, str]"),
    (
        all_of(OBJECT | {"additionalProperties": TEXT}, {"additionalProperties": INTEGER}),
        "dict[str, int]",
    ),
    (all_of(by_pattern(".*"), {"patternProperties": {"a": INTEGER}}), "dict[str, str | int]"),
    (
        all_of(PAIR | {"maxItems": 2}, {"maxItems": 5}),
        by_position("str | int", "str", "int", "str | int"),
    ),
    (all_of(one_of(array(TEXT), INTEGER), {"description": "Either."}), "list[str] | int"),
    (ref("Names"), "list[str]"),
    (ref("Tree"), "list[Annotated[Any, Again('Tree')]]"),
    (ref("Loop"), "Any"),
    (ref("Empty"), "models.Empty"),
    (ref("Pet/properties/collar"), "models.PetCollar"),
]
PARAMETERS = [
    (UUID, "str | UUID"),
    (UUID | {"enum": ["a"]}, "Literal['a']"),
    (NUMBER | {"format": "decimal"}, "float | Decimal"),
    (BINARY, "Binary"),
    (ref("Tree"), "list[Any]"),
    (PAIR, "list[str | int]"),
    (by_pattern("^x-"), "dict[str, str]"),
    ({"items": TEXT}, "list[str]"),
    (one_of(ref("Home"), ref("Shop")), "models.Home | models.Shop"),
]
DOCSTRINGS = [
    (TEXT, None),
    (TEXT | {"description": " Its name. ", "deprecated": True}, "Its name.\n\nDeprecated."),
    (TEXT | {"readOnly": True}, "Only in replies."),
    (ref("Secret"), "Only in requests."),
    (all_of(TEXT, {"readOnly": True}), "Only in replies."),
    (INTEGER | {"default": 0}, "The spec's default is 0."),
    (TEXT | {"default": ""}, None),
    (OBJECT | {"default": {}}, None),
    (TEXT | {"default": None}, None),
]
ADDITIONAL = [
    ({}, None),
    ({"additionalProperties": False}, None),
    ({"additionalProperties": True}, "Any"),
    ({"additionalProperties": INTEGER}, "int"),
    (by_pattern("^x-"), "Any"),
    (by_pattern("^x-", additionalProperties=False), "str"),
    ({"x-kubernetes-preserve-unknown-fields": True}, "Any"),
    ({"x-kubernetes-preserve-unknown-fields": False}, None),
    ({"x-kubernetes-embedded-resource": True}, "Any"),
    ({"then": record(b=TEXT)}, "Any"),
    ({"else": record(b=TEXT)}, "Any"),
    ({"dependentSchemas": {"a": record(b=TEXT)}}, "Any"),
]
NAMED = {
    "Pet": record(name=TEXT, collar=record(bell=TEXT)) | {"title": "A pet."},
    "Cat": all_of(ref("Pet"), record(lives=INTEGER), description="A cat.", title="Not this."),
    "Kitten": all_of(ref("Cat"), {"required": ["name"]}),
    "Home": record(kind={"const": "home"}),
    "Shop": record(kind={"const": "shop"}),
    "Names": array(TEXT),
    "Tree": array(ref("Tree")),
    "Loop": one_of(ref("Loop"), TEXT),
    "Empty": OBJECT | {"additionalProperties": False},
    "Secret": TEXT | {"writeOnly": True},
    "Shadowing": record("list", "date", list=array(TEXT), date=TEXT | {"format": "date"}),
    "Either": record(id=TEXT)
    | one_of(record("id", "a", "b", a=TEXT, b=TEXT), record("id", "a", a=INTEGER, id=INTEGER)),
}


def numbered(cases):
    return [(number, case[1]) for number, case in enumerate(cases)]


@pytest.fixture(scope="module")
def folder(build, tmp_path_factory):
    schemas = dict(NAMED)
    for prefix, cases in {"Type": TYPES, "Parameter": PARAMETERS, "Doc": DOCSTRINGS}.items():
        for number, (schema, _) in enumerate(cases):
            schemas[f"{prefix}{number}"] = record("value", value=schema)
    for number, (keywords, _) in enumerate(ADDITIONAL):
        schemas[f"Additional{number}"] = record(a=TEXT) | keywords

    content = array(OBJECT | {"additionalProperties": one_of(ref("Pet"), UUID, BINARY)})
    responses = {"200": {"description": "", **as_json(content)}}
    body = {"required": True, **as_json(content)}
    post = {"operationId": "send", "tags": ["pets"], "requestBody": body, "responses": responses}
    spec = openapi(schemas, "3.1.0", paths={"/pets": {"post": post}})
    package = build(write(tmp_path_factory.mktemp("types") / "spec.json", spec), "--api")
    return Path(package.__file__).parent


def class_in(folder, module):
    return ast.parse((folder / f"{module}.py").read_bytes()).body[-1]


def annotations_in(folder, module):
    annotations = {}
    for statement in class_in(folder, module).body:
        if isinstance(statement, ast.AnnAssign):
            annotations[statement.target.id] = ast.unparse(statement.annotation)
    return annotations


@pytest.mark.parametrize(("number", "expected"), numbered(TYPES))
def test_the_type_of_a_field(folder, number, expected):
    annotation = annotations_in(folder, f"type{number}")["value"]
    assert annotation == expected.replace("SELF", f"Type{number}"), TYPES[number]


@pytest.mark.parametrize(("number", "expected"), numbered(PARAMETERS))
def test_a_constructor_takes_a_type_without_marks(folder, number, expected):
    constructor = class_in(folder, f"parameter{number}").body[-1]
    assert ast.unparse(constructor.args) == f"self, *, value: {expected}"


def test_a_method_takes_more_than_it_returns(folder):
    signatures = set()
    for path in folder.glob("*pets*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if getattr(node, "name", None) == "send":
                (body,) = [
                    arg for arg in node.args.args + node.args.kwonlyargs if arg.arg == "body"
                ]
                signatures.add((ast.unparse(body.annotation), ast.unparse(node.returns)))
    taken = "Sequence[Mapping[str, models.Pet | str | Binary | UUID | Mapping[str, Any]]]"
    assert signatures == {(taken, "list[dict[str, models.Pet | str]]")}


@pytest.mark.parametrize(("number", "expected"), numbered(DOCSTRINGS))
def test_the_docstring_of_a_field(folder, number, expected):
    after_field = class_in(folder, f"doc{number}").body[2]
    assert ast.get_docstring(ast.Module([after_field], [])) == expected


@pytest.mark.parametrize(("number", "expected"), numbered(ADDITIONAL))
def test_which_classes_invite_other_properties(folder, number, expected):
    annotation = annotations_in(folder, f"additional{number}").get("__additional__")
    assert annotation == (expected and f"ClassVar[{expected}]")


def test_a_class_has_its_description_or_else_its_title(folder):
    assert ast.get_docstring(class_in(folder, "pet")) == "A pet."
    assert ast.get_docstring(class_in(folder, "cat")) == "A cat."


def test_a_child_has_its_parents_fields_first_and_shares_their_classes(folder):
    assert list(annotations_in(folder, "kitten").items()) == [
        ("name", "str"),
        ("collar", "models.PetCollar | None"),
        ("lives", "int | None"),
    ]
    assert "__parents__ = ('Cat', 'Pet')" in ast.unparse(class_in(folder, "kitten"))


def test_alternatives_widen_what_they_share_and_leave_the_objects_own_properties(folder):
    assert annotations_in(folder, "either") == {"id": "str", "a": "str | int", "b": "str | None"}


def test_a_type_that_a_field_shadows_is_imported_under_another_name(folder):
    assert annotations_in(folder, "shadowing") == {"list": "_list[str]", "date": "_date"}


@pytest.mark.parametrize(("size", "is_typed"), [(500, True), (501, False)])
def test_a_type_that_is_too_long_to_spell_out_is_free_form(size, is_typed):
    lists = [{"type": "array", "items": {"const": number}} for number in range(249)]
    scalars = [TEXT, INTEGER, {"type": "boolean"}][: size - 498]
    spec = write("spec.json", openapi({"A": {"oneOf": lists + scalars}}, "3.1.0"))
    done = run("regen", "--spec", spec, "--out=api").expect(0)
    assert ("too long to spell out" not in done.err) == is_typed
