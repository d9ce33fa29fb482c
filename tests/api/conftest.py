import pytest

from tests.support import (
    INTEGER,
    TEXT,
    as_json,
    openapi,
    overlay,
    project,
    record,
    ref,
    write,
)

PATHS = {"/pet": {"get": {"responses": {"200": {"description": "One.", **as_json(ref("Pet"))}}}}}
OPTIONAL_TAG = {
    "target": "$.components.schemas.Pet.required[?@ == 'tag']",
    "description": "Strays have no tag.",
    "remove": True,
}


@pytest.fixture(autouse=True)
def shop(in_an_empty_folder):
    """The project that docs/python-api.md describes."""
    pet = record("name", "tag", name=TEXT | {"maxLength": 5}, tag=TEXT, age=INTEGER)
    newer_pet = record("name", "tag", name=TEXT | {"maxLength": 5}, tag=TEXT)
    project(write("openapi.json", openapi({"Pet": pet}, paths=PATHS)))
    write("newer.json", openapi({"Pet": newer_pet, "Toy": record(a=TEXT)}, paths=PATHS))
    write("overlays/fixes.yaml", overlay(OPTIONAL_TAG))
    write("reply.json", {"name": "Rex"})
