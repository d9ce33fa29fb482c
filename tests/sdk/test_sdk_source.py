"""python:MODULE as a source: reading an SDK, pinning it, and living through its upgrades."""

import json
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest

from tests.support import INTEGER, TEXT, commit_all, read, record, run, spawn, tool, write
from tests.support.sdks import correct, drop, optional, sdks, update

SHOP = """
    import enum, pathlib, typing, pydantic
    pathlib.Path("imported").touch()
    print("Chatter at import.")

    class Size(enum.IntEnum):
        small = 1

    class Tags(pydantic.RootModel):
        root: list[typing.Literal["new"]]

    class Pet(pydantic.BaseModel):
        name: pydantic.constr(max_length=3) = pydantic.Field(alias="petName")
        size: Size = Size.small
        tags: Tags | None = None
        owner: "Owner"

    class Owner(pydantic.BaseModel):
        pets: dict[str, Pet]
"""
PET_STORE = """
    class Pet:
        swagger_types = {"kind": "str", "toys": "list[str]"}
        attribute_map = {"kind": "petKind", "toys": "toys"}

        def __init__(self, kind=None, toys=None):
            self.kind, self.toys = kind, toys or []

        @property
        def kind(self):
            return self._kind

        @kind.setter
        def kind(self, kind):
            allowed_values = ["cat", "it's a dog"]
            if kind not in allowed_values:
                raise ValueError(
                    "Invalid value for `kind` ({0}), must be one of {1}"
                    .format(kind, allowed_values)
                )
            self._kind = kind

        @property
        def toys(self):
            return self._toys

        @toys.setter
        def toys(self, toys):
            allowed_values = ["ball"]
            if not set(toys).issubset(set(allowed_values)):
                raise ValueError(
                    "Invalid values for `toys` [{0}], must be a subset of [{1}]".format(
                        ", ".join(set(toys) - set(allowed_values)), ", ".join(allowed_values)
                    )
                )
            self._toys = toys
"""


def start(module):
    run("init", f"python:{module}", "--name=fixes", "--python", sys.executable).expect(0)


def corrected(code):
    return spawn(sys.executable, "-m", "specfix", "run", sys.executable, "-c", code)


def test_any_pydantic_models_are_read_also_in_a_namespace_package():
    write("acme/shop/generated/pets.py", SHOP)
    write("acme/shop/__main__.py", "class Boom(Exception): ...\nopen('ran', 'w')")
    start("acme.shop")
    run("fetch").expect(0, "Pinned")
    assert not Path("ran").exists()
    document = read("upstream/fixes.json")
    pet = jsonschema.Draft4Validator({**document, "$ref": "#/components/schemas/Pet"})
    good = {"petName": "Rex", "size": 1, "tags": ["new"], "owner": {"pets": {}}}
    assert pet.is_valid(good)
    faults = {"petName": "Rexy", "size": 2, "tags": ["old"], "owner": {"pets": {"a": {}}}}
    assert not any(pet.is_valid(good | {key: value}) for key, value in faults.items())

    items = {"target": "$.components.schemas.Tags.items", "update": {"enum": ["old"]}}
    actions = update("Pet.petName", maxLength=4), update("Size", enum=[2]), optional("Pet.owner")
    correct(*actions, items).expect(0, "Pet.owner")
    assert "Pet.name" in run("diff", "--format=json").rows("changes", "python")
    pet = {**faults, "owner": None}
    code = "from acme.shop.generated.pets import Owner\n"
    code += f"print(Owner(pets={{'a': {pet}}}).model_dump_json())"
    corrected(code).expect(0, '{"name":"Rexy","size":2,"tags":["old"],"owner":null}')


def test_the_enums_in_setters_are_read_and_corrected():
    write("store/models/pet.py", PET_STORE)
    start("store")
    for arguments in ("'bird'", "'cat', ['rope', 'ball']"):
        code = f"from store.models.pet import Pet; print(vars(Pet({arguments})))"
        run("patch", "--from-error", "-", stdin=spawn(sys.executable, "-c", code).err).expect(0)
        run("regen").expect(0)
        corrected(code).expect(0, arguments[-6:])
    schema = read("upstream/fixes.json")["components"]["schemas"]["Pet"]
    assert schema["properties"]["petKind"]["enum"] == ["cat", "it's a dog"]
    assert "must be one of" in corrected("from store.models.pet import Pet; Pet('fish')").err


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import attrs\n@attrs.define\nclass Pet: name: str", "attrs: 1"),
        ("from pydantic.v1 import BaseModel\nclass Pet(BaseModel): name: str", "pydantic 1: 1"),
        ("class Pet:\n attribute_map = {'a': 'a'}", "no setters: 1"),
        (
            "class Pet:\n attribute_map = {'a': 'a'}\n"
            "class Kind:\n attribute_map = openapi_types = {}",
            "no setters",
        ),
        ("NAME = 1", "no class"),
        ("import absent", "No module named 'absent'"),
        ("raise SystemExit('Log in first')", "Log in first"),
        ("import os; os._exit(3)", "status 3"),
    ],
)
def test_anything_else_is_refused_with_what_was_found(code, words):
    write("other.py", code)
    start("other")
    run("regen").expect(2, "python:other", words)
    assert not Path("specfix.lock").exists()


def test_a_part_that_cannot_be_read_is_named():
    write("shop/pets.py", SHOP)
    write("shop/toys.py", "import absent, pydantic\nclass Toy(pydantic.BaseModel): name: str")
    start("shop")
    run("regen").expect(0, "could not read shop.toys", "'absent'")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["python:ory-kratos-client"], "not the name of a module"),
        (["python:", "--name=a"], "not the name of a module"),
        (["python:shop", "--style=plain"], "does not go with"),
        (["python:shop.models", "--name=shop"], "would hide the SDK"),
    ],
)
def test_init_refuses_what_cannot_work(arguments, words):
    run("init", *arguments).expect(2, words)
    assert not Path("specfix.toml").exists()


def test_only_a_new_pin_and_drift_import_the_sdk():
    def imports(*command, status=0):
        Path("imported").unlink(missing_ok=True)
        run(*command).expect(status)
        return Path("imported").exists()

    write("shop.py", SHOP)
    write(".gitignore", "imported\n__pycache__\n")
    assert not imports("init", "python:shop", "--python", sys.executable)
    commit_all()
    review, check = ("review", "--base", "HEAD"), ("regen", "--check")
    for command in (review, check, (*check, "--update"), (*check, "--spec=python:shop", "--out=o")):
        assert not imports(*command, status=2)
    assert imports("patch", "optional", "Pet.name", "--reason", "Strays.")
    assert not imports("regen") and Path("generated/shop_fixes/corrections.py").exists()
    commit_all()
    run("patch", "optional", "Owner.pets", "--reason", "None yet.").expect(0)
    assert not imports(*review, status=1) and not imports("regen")
    assert run(*review, "--format=json").expect(0).rows("changes", "python") == ["Owner.pets"]
    payload = write("pet.json", {"owner": {}})
    for command in (check, ("diff",), ("check", payload, "--schema=Pet")):
        assert not imports(*command)
    assert imports("drift") and imports("fetch") and imports("regen", "--update")
    Path("upstream/shop_fixes.json").unlink()
    assert not imports(*review, status=2) and not imports(*check, status=2)


def test_the_interpreter_comes_from_the_flag_the_config_or_the_path(monkeypatch):
    write("shop.py", SHOP)
    run("init", "python:shop").expect(0)
    monkeypatch.setenv("PATH", "nowhere")
    run("fetch").expect(2, "no interpreter 'python'")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    run("fetch").expect(0)
    config = Path("specfix.toml")
    config.write_text(config.read_text() + 'python = "env/python"\n')
    monkeypatch.chdir("overlays")
    run("fetch").expect(2, str(Path("../env/python").resolve()))
    run("fetch", "--python", tool("python-3.10") / "bin/python").expect(0, "unchanged")


@pytest.mark.slow
@sdks("kratos", "influx", "glean", "36", "37")
def test_a_published_sdk_gives_a_valid_spec_and_its_version(sdk):
    assert run("regen").expect(0).err == ""
    (entry,) = tomllib.loads(Path("specfix.lock").read_text())["packages"].values()
    (installed,) = sdk.folder.glob(f"*-{entry['sdk-version']}.dist-info")
    assert sdk.module.partition(".")[0] in installed.name


@pytest.mark.slow
@sdks("kratos")
def test_the_reading_agrees_with_the_spec_that_the_sdk_was_made_from(sdk, corpus):
    spec = read(corpus / "specs/kratos.json")["components"]["schemas"]
    original = {name.lower(): schema for name, schema in spec.items() if "properties" in schema}
    pairs = [
        (ours, original[n.lower()]) for n, ours in sdk.schemas.items() if n.lower() in original
    ]

    def facts(schema):
        enums = {key: each.get("enum") for key, each in schema["properties"].items()}
        return sorted(schema.get("required", ())), enums

    # The spec is of a later release, in which a few schemas have changed.
    assert sum(facts(ours) == facts(theirs) for ours, theirs in pairs) > 0.8 * len(pairs) > 60


UI_TEXT = "models/ui_text.py"
USE = """
import ory_kratos_client as k
print(k.UiText.from_dict({"id": "7", "type": "hint", "level": 2}).to_dict())
print(k.UiText(id=1, type="newer", level=0.5), k.Version(version=dict(id=1, type="hint")))
"""


@pytest.mark.slow
@sdks("kratos")
def test_after_an_upgrade_a_needless_correction_does_nothing_and_drift_says_so(sdk):
    correct(
        optional("UiText.text"),
        update("UiText.type", enum=["hint"]),
        drop("UiText.id", "type"),
        update("UiText.id", anyOf=[INTEGER, TEXT]),
        update("UiText", properties={"level": INTEGER}),
        update("Version.version", type="object"),
        update("Identity.state", enum=["locked"]),
    ).expect(0)
    run("drift").expect(0, "unchanged")
    sdk.upgraded(
        UI_TEXT,
        *("text: StrictStr = Field(", "text: Optional[StrictStr] = Field(default=None, "),
        *("'success'])", "'success', 'hint', 'newer'])"),
        *("id: StrictInt", "id: StrictInt | StrictStr\n    level: Optional[float] = 1.0"),
    )
    sdk.upgraded(
        "models/version.py",
        "[StrictStr] = ",
        "[UiText] = ",
        "class V",
        "from .ui_text import UiText\nclass V",
    )
    sdk.upgraded("models/identity.py", "'inactive'])", "'inactive', 'other'])")
    assert sdk.corrected("-c", USE).expect(0) == sdk.stock("-c", USE)
    said = run("drift").expect(1).out
    retired = [line.split()[5] for line in said.splitlines() if "no longer needs" in line]
    assert retired == ["UiText.text", "UiText.type", "UiText.id.type", "UiText.id", "UiText"]


@pytest.mark.slow
@sdks("kratos")
@pytest.mark.parametrize(
    "moment", ["install(); import ory_kratos_client", "import ory_kratos_client; install()"]
)
def test_after_an_upgrade_what_is_gone_warns_and_the_rest_still_holds(sdk, moment):
    names = "UiText.text", "UiText.id", "IsAlive200Response.status", "IsReady503Response.errors"
    correct(*map(optional, names)).expect(0)
    sdk.upgraded(UI_TEXT, "    text: Strict", "    words: Strict")
    alive = "from ory_kratos_client.models.is_alive200_response import IsAlive200Response\n"
    for file in ("__init__.py", "models/__init__.py", "api/metadata_api.py"):
        sdk.upgraded(file, alive, "IsAlive200Response = None\n")
    for file in ("__init__.py", "models/__init__.py"):
        sdk.upgraded(file, "is_ready503_response", "moved")
    models = Path("upgraded/ory_kratos_client/models")
    (models / "is_alive200_response.py").unlink()
    (models / "is_ready503_response.py").rename(models / "moved.py")
    uses = "k = ory_kratos_client; k.UiText(words='', type='info'), k.IsReady503Response()"
    done = sdk.importable("-c", f"from fixes import install; {moment}; {uses}").expect(0)
    assert sorted(
        line.split("correct ")[1][:6] for line in done.err.splitlines() if "Warning" in line
    ) == ["IsAliv", "UiText"]


@pytest.mark.slow
@sdks("36")
def test_corrections_outlive_an_upgrade_to_the_other_family(sdk):
    run("regen").expect(0)
    sdk.use(tool("client-37.0.2"))
    code = "from kubernetes import client; print(client.EventsV1Event().event_time)"
    assert sdk.corrected("-c", code).expect(0, "None").err == ""
    run("drift").expect(1, "The SDK was 36.0.3, and is now 37.0.2")


@pytest.mark.slow
@sdks("37")
def test_a_manifest_finds_its_class_by_its_kind(sdk):
    event = {"apiVersion": "events.k8s.io/v1", "kind": "Event", "count": 1}
    found = run("check", write("event.json", event), "--format=json").expect(1)
    assert found.rows("findings", "schema", "property") == [("EventsV1Event", "count")]


@pytest.mark.parametrize(
    ("arguments", "is_added"),
    [
        (["python:kubernetes.aio.client"], True),
        (["python:kubernetes_asyncio.client"], True),
        (["absent.json", "--client=kubernetes-36"], True),
        (["kubernetes.json"], True),
        (["pets.json"], False),
        (["python:shop"], False),
    ],
)
def test_init_adds_the_kubernetes_overlays_where_they_belong(arguments, is_added):
    for file, name in (("kubernetes.json", "io.k8s.api.core.v1.Pod"), ("pets.json", "Pet")):
        Path(file).write_text(json.dumps({"swagger": "2.0", "definitions": {name: record()}}))
    run("init", *arguments).expect(0)
    (package,) = tomllib.loads(Path("specfix.toml").read_text())["packages"].values()
    assert package["overlays"] == ["builtin:kubernetes"] * is_added + ["overlays"]


@pytest.mark.slow
@sdks("influx")
def test_a_setters_bound_is_read_as_one_of_its_type(sdk):
    properties = [each for s in sdk.schemas.values() for each in s.get("properties", {}).values()]
    kinds = {
        (each["type"], key) for each in properties for key in each if key[:3] in ("min", "max")
    }
    assert kinds == {("string", "minLength"), ("string", "maxLength"), ("integer", "minimum")}
