"""Changes to the generated Python, and the Python names of changes to the spec."""

import pytest

from specfix.api import diff
from tests.support import (
    INTEGER,
    TEXT,
    array,
    as_json,
    commit_all,
    openapi,
    project,
    record,
    ref,
    run,
    write,
)

OWNER = record(name=TEXT)
PYTHON_ONLY = [
    "argument-renamed",
    "attribute-renamed",
    "attribute-retyped",
    "class-removed",
    "class-renamed",
    "method-removed",
    "method-renamed",
    "target-changed",
]


def parameter(name, place="query", schema=TEXT):
    return {"name": name, "in": place, "required": place == "path", "schema": schema}


def api(*parameters, name="getPet", path="/pet", reply=TEXT, keys=0, **schemas):
    operation = {
        "operationId": name,
        "tags": ["pets"],
        "parameters": list(parameters),
        "responses": {"200": {"description": "One.", **as_json(reply)}},
    }
    spec = openapi(schemas, paths={path: {"get": operation}})
    spec["components"]["securitySchemes"] = {
        f"key{number}": {"type": "apiKey", "in": "header", "name": f"X-Key-{number}"}
        for number in range(keys)
    }
    return spec


def changes(old, new, **options):
    project(write("old.json", old), "api = true")
    return diff("old.json", write("new.json", new), **options).changes


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (api(), api(name="readPet"), ["method-renamed"]),
        (api(), api(path="/other", name="readOther"), []),
        (
            api(parameter("id", "path"), path="/pet/{id}"),
            api(parameter("petId", "path"), path="/pet/{petId}"),
            ["argument-renamed"],
        ),
        (api(parameter("xTag", "header")), api(parameter("xtag", "header")), ["argument-renamed"]),
        (api(parameter("tag", "header")), api(parameter("Tag", "header")), []),
        (api(parameter("tag")), api(), []),
        (api(keys=1), api(keys=2), ["target-changed"]),
        (api(keys=0), api(keys=2), []),
        (api(keys=2), api(keys=3), []),
        (api(keys=1), api(keys=1), []),
        # A class that goes with its schema, its property or its operation needs no row of its own.
        (api(Pet=OWNER), api(), []),
        (api(Pet=record(a=TEXT, owner=OWNER)), api(Pet=record(a=TEXT)), []),
        (api(reply=OWNER), api(path="/other", name="readOther"), []),
        (api(Pet=OWNER), api(Pet={"type": "object"}), ["class-removed"]),
        (api(reply=OWNER, Owner=OWNER), api(reply=ref("Owner"), Owner=OWNER), ["class-removed"]),
        # An inline class whose name a schema takes over is still there for programs.
        (api(Pet=record(owner=OWNER)), api(Pet=record(owner=ref("PetOwner")), PetOwner=OWNER), []),
        (
            api(Pet=record(owners=array(ref("A"))), A=OWNER, B=OWNER),
            api(Pet=record(owners=array(OWNER)), A=OWNER, B=OWNER),
            ["attribute-retyped"],
        ),
        # The spec has a change of type for this.
        (
            api(Pet=record(owner=ref("A")), A=OWNER, B=record(b=TEXT)),
            api(Pet=record(owner=ref("B")), A=OWNER, B=record(b=TEXT)),
            [],
        ),
        (
            api(Pet=record(owner=ref("a.v1.Man")), **{"a.v1.Man": OWNER}),
            api(Pet=record(owner=ref("a.v1.Man")), **{"a.v1.Man": OWNER, "b.v1.Man": OWNER}),
            ["class-renamed"],
        ),
    ],
)
def test_what_breaks_programs_although_no_change_to_the_spec_says_so(old, new, expected):
    assert [change.id for change in changes(old, new, only=PYTHON_ONLY)] == expected


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        (api(Pet=record(petAge=TEXT)), api(Pet=record(petAge=INTEGER)), "Pet.pet_age"),
        (api(Pet=record(a=TEXT, petAge=TEXT)), api(Pet=record(a=TEXT)), "Pet.pet_age"),
        (api(Pet=record(a=TEXT)), api(Pet=record(a=TEXT, petAge=TEXT)), "Pet.pet_age"),
        (
            api(Pet=record(owners=array(record(lastName=TEXT)))),
            api(Pet=record(owners=array(record(lastName=INTEGER)))),
            "PetOwners.last_name",
        ),
        (api(reply=record(a=TEXT)), api(reply=record(a=INTEGER)), "GetPetResponse.a"),
        (api(reply=OWNER), api(reply=OWNER | {"maxProperties": 3}), "GetPetResponse"),
        (api(reply=TEXT), api(reply=INTEGER), "pets.get_pet"),
        (
            api(parameter("page"), parameter("pageSize")),
            api(parameter("page"), parameter("pageSize", schema=INTEGER)),
            "pets.get_pet(page_size)",
        ),
        (api(Name=TEXT), api(Name=INTEGER), None),
    ],
)
def test_a_change_has_the_name_that_programs_know(old, new, name):
    assert [change.python for change in changes(old, new)] == [name]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", 'style = "pydantic"', ["target-changed"]),
        ('client = "kubernetes-36"', 'client = "kubernetes-37"', ["target-changed"]),
        ('include = ["Owner"]', 'include = ["Owner"]\nstyle = "pydantic"', ["target-changed"]),
        ("api = true", "", ["target-changed"]),
        ("", "api = true", []),
        ("api = true", 'api = true\ninclude = ["Owner"]', ["method-removed"]),
    ],
)
def test_a_setting_that_breaks_programs(before, after, expected):
    project(write("spec.json", api(Owner=OWNER)), before)
    commit_all()
    project("spec.json", after)
    assert run("review", "--base=HEAD", "--format=json").rows("changes", "id") == expected


def test_every_rename_is_found_also_after_something_that_is_gone():
    def spec(names, schemas):
        document = api(**schemas)
        document["paths"] = {}
        for path, name in names.items():
            document["paths"] |= api(name=name, path=path)["paths"]
        return document

    old_schemas = {"Gone": OWNER, "Pet": record(owner=record(lastName=TEXT))}
    new_schemas = {"Pet": record(owner=record(lastName=TEXT, last_name=TEXT))}
    old = spec({"/a": "gone", "/b": "getB", "/c": "getC"}, old_schemas)
    new = spec({"/b": "readB", "/c": "readC"}, new_schemas)
    found = changes(old, new, only=PYTHON_ONLY)
    assert [(change.id, change.schema, change.property, change.labels) for change in found] == [
        ("attribute-renamed", "Pet", "owner.lastName", []),
        ("method-renamed", None, None, ["GET /b"]),
        ("method-renamed", None, None, ["GET /c"]),
    ]
