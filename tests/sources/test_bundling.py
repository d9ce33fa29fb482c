"""What a spec in several files, or with `$id`s, looks like as one document."""

from pathlib import Path

import pytest

from specfix.errors import SpecfixError
from specfix.project.sources import open_source
from specfix.sources.context import Context
from tests.support import INTEGER, TEXT, array, openapi, ref, run, write


def to(target):
    return {"$ref": target}


def read_whole(spec, **files):
    """The spec as a command reads it. Two underscores in a file's name stand for a slash."""
    for name, content in files.items():
        write(name.replace("__", "/") + ".json", content)
    source = open_source(str(write("api.json", spec)), Path.cwd())
    return source.read_spec(Context()).document.data


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_schemas_that_want_one_name_get_it_by_address(order):
    members = [to(f"{folder}/Pet.json") for folder in order]
    spec = openapi({"Pet": {}, "Any": {"oneOf": members}})
    schemas = read_whole(spec, a__Pet=TEXT, b__Pet=INTEGER)["components"]["schemas"]
    assert (schemas["Pet"], schemas["Pet_2"], schemas["Pet_3"]) == ({}, TEXT, INTEGER)
    names = {"a": "Pet_2", "b": "Pet_3"}
    assert schemas["Any"]["oneOf"] == [ref(names[folder]) for folder in order]


def test_a_schema_is_named_after_its_key_or_its_file():
    spec = openapi({"Any": {"oneOf": [to("my%20pet.json"), to("all.json#/a/b~1c")]}}, "2.0")
    whole = read_whole(spec, **{"my pet": TEXT, "all": {"a": {"b/c": INTEGER}}})
    assert (whole["definitions"]["my_pet"], whole["definitions"]["b_c"]) == (TEXT, INTEGER)


def test_the_first_name_that_the_spec_gives_a_file_is_its_name():
    spec = openapi({"Cat": {**to("pet.json"), "title": "Own"}, "Dog": to("pet.json")})
    schemas = read_whole(spec, pet={"title": "Pet", **array(to("#"))})["components"]["schemas"]
    assert schemas == {"Cat": {"title": "Own", **array(ref("Cat"))}, "Dog": ref("Cat")}


def test_whole_sections_may_be_in_other_folders():
    spec = openapi(to("schemas/all.json"), paths=to("paths/all.json"))
    whole = read_whole(
        spec,
        paths__all={"/a": to("a.json")},
        paths__a={"get": {"parameters": [to("#/x-limit")]}, "x-limit": {"name": "limit"}},
        schemas__all={"Pet": to("pets/pet.json"), "Pets": array(to("pets/pet.json"))},
        schemas__pets__pet=array(to("tag.json")),
        schemas__pets__tag=TEXT,
    )
    assert whole["paths"]["/a"]["get"] == {"parameters": [{"name": "limit"}]}
    schemas = {"Pet": array(ref("tag")), "Pets": array(ref("Pet")), "tag": TEXT}
    assert whole["components"]["schemas"] == schemas


def test_a_spec_without_schemas_gets_a_place_for_them():
    parameters = [{"schema": to("id.json")}, to("api.json#/x-limit")]
    spec = {"openapi": "3.0.3", "paths": {"/a": {"parameters": parameters}}, "x-limit": {}}
    whole = read_whole(spec, id=TEXT)
    assert whole["components"] == {"schemas": {"id": TEXT}}
    assert whole["paths"]["/a"]["parameters"] == [{"schema": ref("id")}, to("#/x-limit")]


def test_a_reference_to_the_specs_own_file_becomes_local():
    whole = read_whole(openapi({"A": to("api.json#/components/schemas/B"), "B": TEXT}))
    assert whole["components"]["schemas"] == {"A": ref("B"), "B": TEXT}


def test_a_discriminators_mapping_is_followed_unless_it_is_a_name():
    mapping = {"a": "cat.json", "b": "Dog", "c": ref("Dog")["$ref"], "d": "./cat.json"}
    pet = {"oneOf": [to("cat.json")], "discriminator": {"mapping": mapping}}
    schemas = read_whole(openapi({"Pet": pet}), cat=TEXT)["components"]["schemas"]
    cat = ref("cat")["$ref"]
    assert schemas["Pet"]["discriminator"]["mapping"] == {**mapping, "a": cat, "d": cat}


@pytest.mark.parametrize("target", ["cat.json", "cat.yaml", "cat.yml", "pets/cat", "cat#"])
def test_a_mapping_tells_a_file_from_a_name_by_its_spelling(target):
    write(target.removesuffix("#"), b'{"type": "string"}')
    names = {"b": "pets.Dog", "c": "Dog.json.V1", "d": "Dogyml"}
    pet = {"oneOf": [to(target)], "discriminator": {"mapping": {"a": target, **names}}}
    schemas = read_whole(openapi({"Pet": pet}))["components"]["schemas"]
    assert schemas["Pet"]["discriminator"]["mapping"] == {"a": ref("cat")["$ref"], **names}


def test_what_is_no_reference_to_follow_stays():
    spec = openapi({"A": {"example": to("absent.json"), "items": to("//[")}, "B": to("")})
    assert read_whole(spec) == spec


def test_a_reference_to_a_missing_part_of_a_file_is_an_error():
    with pytest.raises(SpecfixError, match=r"pet\.json#/Dog leads nowhere"):
        read_whole(openapi({"A": to("pet.json#/Dog")}), pet={"Cat": {}})


def test_a_spec_may_refer_to_only_so_many_files(monkeypatch):
    monkeypatch.setattr("specfix.sources.bundle.MAX_FILES", 2)
    read_whole(openapi({"A": to("a.json")}), a=array(to("b.json")), b=TEXT)
    with pytest.raises(SpecfixError, match="limit of 2 files"):
        read_whole(openapi({"A": to("a.json")}), b=array(to("c.json")), c=TEXT)


def test_a_file_may_be_copied_about_ten_times_past_the_limit(monkeypatch):
    monkeypatch.setattr("specfix.sources.bundle.MAX_ADDED_VALUES", 1000)

    def copied(count):
        paths = {f"/{number}": to("item.json") for number in range(count)}
        return read_whole(openapi({}, paths=paths), item={"x-a": [0] * 1000})

    copied(11)
    with pytest.raises(SpecfixError, match="expand past the limit"):
        copied(12)


def test_a_spec_from_stdin_refers_to_no_file():
    spec = write("api.json", openapi({"A": to(write("a.json", TEXT).resolve().as_uri())}))
    run("regen", "--spec=-", "--out=api", stdin=spec.read_bytes()).expect(2, "allow-refs")


PET = {
    "$id": "https://schemas.invalid/pet",
    "$anchor": "top",
    "$defs": {
        "tag": {"$anchor": "tag"},
        "old": {"$id": "#old"},
        "toy": {"$id": "toys/toy", "$anchor": "ball"},
    },
}
HOME = "#/components/schemas"


@pytest.mark.parametrize(
    ("written", "resolved"),
    [
        ("https://schemas.invalid/pet", f"{HOME}/Pet"),
        ("#top", f"{HOME}/Pet"),
        ("#tag", f"{HOME}/Pet/$defs/tag"),
        ("pet#old", f"{HOME}/Pet/$defs/old"),
        ("#/$defs/tag", f"{HOME}/Pet/$defs/tag"),
        ("toys/toy", f"{HOME}/Pet/$defs/toy"),
        ("toys/toy#ball", f"{HOME}/Pet/$defs/toy"),
        ("urn:a:b#c", f"{HOME}/Urn"),
        ("#/info", "#/info"),
        ("#ball", "#ball"),
        ("#/$defs/absent", "#/$defs/absent"),
    ],
)
def test_a_reference_to_an_id_or_an_anchor_becomes_a_pointer(written, resolved):
    pet = {**PET, "info": {}, "items": to(written)}
    schemas = {"Pet": pet, "Urn": {"$id": "urn:a:b", "$anchor": "c"}}
    whole = read_whole(openapi(schemas, "3.1.0"))
    assert whole["components"]["schemas"]["Pet"]["items"] == to(resolved)


def test_an_anchor_needs_no_id():
    whole = read_whole(openapi({"A": {"$anchor": "a"}, "B": to("#a")}, "3.1.0"))
    assert whole["components"]["schemas"]["B"] == ref("A")
