"""`--used-by`: only the changes that programs and manifests meet, each with its lines."""

import pytest

from tests.support import INTEGER, TEXT, array, as_json, openapi, project, record, ref, run, write


def api(pet, owner=None):
    reply = {"200": {"description": "", "content": as_json(ref("Pet"))["content"]}}
    post = {"operationId": "createPet", "tags": ["pets"], "requestBody": as_json(ref("Pet"))}
    schemas = {"Pet": pet, "Owner": owner or OWNER, "Toy": record(name=TEXT, size=INTEGER)}
    schemas["Cat"] = {"allOf": [ref("Pet"), record(lives=INTEGER)]}
    return openapi(schemas, paths={"/pets": {"post": post | {"responses": reply}}})


OWNER = record(login=TEXT, nickName=TEXT)
PET = record(name=TEXT, owners=array(ref("Owner")))
LOST_NICKNAME = api(PET, record(login=TEXT))
NEEDS_A_NAME = api(PET | {"required": ["name"]})


def uses(program, new, setting="", old=None, level="breaking"):
    """The lines that the one change affects, with a question mark after each possible one."""
    project(write("old.json", old or api(PET)), setting)
    options = "--against", write("new.json", new), "--used-by", write("app/main.py", program).parent
    done = run("drift", *options, "--format=json", "--fail-on", level)
    (found,) = done.rows("changes", "uses")
    assert done.status == bool(found)
    return [f"{use['line']}{'?' * use['possible']}" for use in found]


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("from api import Owner as O\nO(nick_name='x')", ["2"]),
        ("import api as a\nmake = a.Owner\no = make()\no.nick_name = 'x'", ["4"]),
        ("from api import *\nfor o in Pet.from_wire(x).owners:\n    o.nick_name", ["3"]),
        ("import api\ndef f(p: 'api.Pet | None'):\n    return p.owners[0].nick_name", ["3"]),
        ("import api\napi.Pet(owners=[\n{'nickName': 'x'}])", ["3"]),
        ("p = client.pets.create_pet(body=x)\n[o.nick_name for o in p.owners]", ["2"]),
        ("import api\ndef f():\n    return g().nick_name\ndef g() -> api.Owner: ...", ["3"]),
        ("def f(somebody):\n    return somebody.nick_name", ["2?"]),
        ("import api\napi.Owner(**more)", ["2?"]),
        ("from mine import Owner\nOwner(nick_name='x')", ["2?"]),
        ("patch = dict(owner={'nickName': 'x'})", ["1?"]),
        ("patch = [{'op': 'remove', 'path': '/owners/0/nickName'}]", ["1?"]),
        ("import api\nmatch x:\n    case api.Owner(nick_name=n): ...", ["3"]),
        ("import api.models\napi.models.Owner().nick_name", ["2"]),
        ("import api\nasync def f():\n    (await api.Owner()).nick_name", ["3"]),
        ("import api\n(None or api.Owner()).nick_name", ["2"]),
        ("import api\n(None if x else api.Owner()).nick_name", ["2"]),
        ("import api\n(api.Owner() if x else api.Toy()).nick_name", ["2?"]),
        ("import api\nfor o in [api.Owner()][:1]:\n    o.nick_name", ["3"]),
        ("import api\nfor x in y: ...\nelse: api.Owner().nick_name", ["3"]),
        (
            "import api\nasync def f():\n    async for x in y: x\n    else: api.Owner().nick_name",
            ["4"],
        ),
        (
            "import api\nasync def f():\n    async for o in api.Pet().owners:\n        o.nick_name",
            ["4"],
        ),
        ("import api\nfor x in api.Owner().nick_name: ...", ["2"]),
        ("import api\nwhile x: ...\nelse: api.Owner().nick_name", ["3"]),
        ("import api\n{1: o.nick_name for o in api.Pet().owners}", ["2"]),
        ("import api\n@wrap(api.Owner().nick_name)\ndef f(): ...", ["2"]),
        ("import api\ndef f(*, a=api.Owner().nick_name): ...", ["2"]),
        ("import api\n{o.nick_name: 1 for o in api.Pet().owners}", ["2"]),
        ("import api\n[1 for o in api.Pet().owners if o.nick_name]", ["2"]),
        ("import api\nwith api.Owner() as o:\n    o.nick_name", ["3"]),
        ("import api\nif o := api.Owner():\n    o.nick_name", ["3"]),
        ("import api\no: api.Owner = f()\no.nick_name", ["3"]),
        ("import api\no: 'not python' = api.Owner()\no.nick_name", ["3"]),
        ("import api\no, p = api.Owner()\no.nick_name", ["3?"]),
        ("import api\ndef f(*, o: Optional[api.Owner]):\n    o.nick_name", ["3"]),
        ("import api\ndef f(d: dict[str, api.Owner]):\n    d['a'].nick_name", ["3"]),
        ("import api\no = api.Owner()\nlambda o: o.nick_name", ["3?"]),
        ("import api\ndef f():\n    o = api.Owner()\no.nick_name", ["4?"]),
        ("import api\ndef f(a=api.Owner().nick_name): ...", ["2"]),
        ("import api\nclass Mine(api.Owner): ...\nMine().nick_name", ["3"]),
        (
            "import api\nclass A:\n    def f(self): self.o = api.Owner()\n"
            "    def g(self): self.o.nick_name",
            ["4"],
        ),
        (
            "import api\nclass A:\n    def f(self): self.g().nick_name\n"
            "    def g(self) -> api.Owner: ...",
            ["3"],
        ),
        ("class A:\n    def f(self): self.nick_name", []),
        ("import api\ngetattr(api.Owner(), 'nick_name')", ["2"]),
        ("import api\napi.Owner()['nickName']", ["2"]),
        ("import api\napi.Owner().get('nickName')", ["2"]),
        ("import api\napi.Owner().var_nick_name", ["2"]),
        ("import api\n(api.Owner()\n.nick_name)", ["3"]),
        ("import api\napi.Pet().owners = [\n{'nickName': 'x'}]", ["3"]),
        ("import api\napi.Owner.from_wire({\n'nickName': 'x'})", ["3"]),
        ("import api\napi.Owner('x')", ["2?"]),
        ("from kubernetes.client import Owner\nOwner().nick_name", ["2"]),
        ("import sdk\nsdk.PetsApi().create_pet_with_http_info().owners[0].nick_name", ["2"]),
        ("x.create_pet().owners[0].nick_name", ["1?"]),
        ("import api\napi.Toy(name='x').nick_name", []),
        ("import api\napi.Toy.from_wire({'nickName': 'x'})", []),
        ("import api\napi.Owner(login='x').login", []),
        ("import os\nos.nick_name\n'Owner.nick_name'", []),
    ],
)
def test_a_removed_property(program, expected):
    assert uses(program, LOST_NICKNAME) == expected


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("import api\napi.Pet()", ["2"]),
        ("import api\napi.Cat(lives=9, name=None)", ["2"]),
        ("import api\napi.Pet(name='x')", []),
        ("import api\napi.Pet(**more)", ["2?"]),
        ("import api\napi.Pet.from_wire(data)", ["2?"]),
        ("from sdk import PetsApi\nPetsApi().create_pet({'owners': []})", ["2"]),
        ("client.operation('POST /pets')(body={})", ["1"]),
        ("import api\ndef f(toy):\n    return api.Toy(name=toy.name)", []),
    ],
)
def test_a_newly_required_property(program, expected):
    assert uses(program, NEEDS_A_NAME, "api = true") == expected


@pytest.mark.parametrize("call", ["api.pets.create_pet()", "pool.submit(api.pets.create_pet, 1)"])
def test_a_removed_operation_that_is_called_or_handed_on(call):
    assert uses(call, api(PET) | {"paths": {}}, "api = true") == ["1"]


def with_operation(spec=None, **more):
    spec = spec or api(PET)
    spec["paths"]["/pets"]["post"] |= more
    return spec


def with_limit(**more):
    return with_operation(parameters=[{"name": "maxAge", "in": "query", "schema": INTEGER, **more}])


def with_toy(**properties):
    spec = api(PET)
    spec["components"]["schemas"]["Toy"] = record(**properties)
    return spec


def with_owner(**properties):
    return api(PET, record(**OWNER["properties"] | properties))


CALLS = """
client.pets.create_pet(max_age=1)
client.pets.create_pet()
client.pets.create_pet(**more)
"""
OWNERS = """
import api
api.Owner(login="x")
api.Owner(**more)
api.Pet.from_wire(data)
api.Toy.from_wire(data)
client.pets.create_pet(body=data)
"""
NO_TOY = api(PET)
del NO_TOY["components"]["schemas"]["Toy"]
SHORT = TEXT | {"maxLength": 1}


@pytest.mark.parametrize(
    ("old", "new", "program", "expected"),
    [
        (with_limit(), api(PET), CALLS, ["1", "2?", "3?"]),
        (with_limit(), with_limit(required=True), CALLS, ["2", "3", "1?"]),
        (with_limit(), with_limit(deprecated=True), CALLS, ["1", "2", "3"]),
        (api(PET), api(PET) | {"servers": [{"url": "/v2"}]}, OWNERS, ["2"]),
        (api(PET), NO_TOY, OWNERS, ["5"]),
        (api(PET), with_owner(age=INTEGER), OWNERS, ["2", "3"]),
        (api(PET), with_owner(login=TEXT | {"description": "A."}), OWNERS, ["2"]),
        (api(PET), with_owner(login=SHORT), OWNERS, ["2", "3?"]),
        # A model that holds an Owner would no longer load.
        (api(PET), with_owner(login=INTEGER), OWNERS, ["2", "3?", "4?", "6?"]),
        # The body comes from where specfix cannot see, unless the program builds it.
        (api(PET), with_owner(login=SHORT), "client.pets.create_pet(body=data)", ["1?"]),
        (api(PET), with_owner(login=SHORT), "client.pets.create_pet(body={})", []),
        (
            with_owner(login=TEXT | {"readOnly": True}),
            with_owner(login=SHORT | {"readOnly": True}),
            "client.pets.create_pet(body=data)",
            [],
        ),
        (
            api(PET),
            api(PET, OWNER | {"maxProperties": 1}),
            "import api\napi.Owner\napi.Pet().owners\nclient.pets.create_pet()\napi.Toy",
            ["2", "3", "4?"],
        ),
        # The name of an unknown object is likelier to be that of a class in use.
        (api(PET), with_toy(size=INTEGER), "import api\napi.Pet()\nthing.name", []),
        (api(PET), with_toy(size=INTEGER), "import api\napi.Owner()\nthing.name", ["3?"]),
        (with_operation(operationId="add"), api(PET) | {"paths": {}}, "x.add()\npets.add()", ["2"]),
        (
            with_operation(operationId="createPetsItem"),
            api(PET) | {"paths": {}},
            "pets_api.create_item()",
            ["1"],
        ),
    ],
)
def test_which_lines_a_change_affects(old, new, program, expected):
    assert uses(program, new, old=old, level="docs") == expected


def test_hidden_installed_and_generated_files_are_not_searched():
    program = "import api\napi.Owner().nick_name"
    for name in (".a.py", ".git/a.py", "node_modules/a.py", "env/a.py", "conda/a.py", "a.txt"):
        write(f"app/{name}", program)
    write("app/env/pyvenv.cfg", "")
    write("app/conda/conda-meta/history", "")
    write("app/other.yaml", "not: [a manifest")
    write("app/zoo/__init__.py", "from api import Owner as Keeper")
    run("regen", "--spec", write("old.json", api(PET)), "--out", "app/api").expect(0)
    assert uses("import zoo\nzoo.Keeper().nick_name", LOST_NICKNAME) == ["2"]
    run("diff", "old.json", "new.json", "--used-by=app").expect(0, "read 2 files", "this API in 2")


ZOO = """
apiVersion: v1
kind: List
items:
- apiVersion: example.com/v1
  kind: Zoo
  cages:
    north:
    - name: null
    - name: Tom
"""


def test_a_manifest_is_read_through_lists_and_maps_and_so_is_one_in_a_program():
    def spec(pet):
        kind = [{"group": "example.com", "version": "v1", "kind": "Zoo"}]
        zoo = record(cages={"type": "object", "additionalProperties": array(ref("Pet"))})
        return openapi({"Zoo": zoo | {"x-kubernetes-group-version-kind": kind}, "Pet": pet})

    write("app/zoo.yaml", ZOO)
    program = "{'apiVersion': 'example.com/v1', 'kind': 'Zoo', 'cages': {'a': [\n{}]}}"
    old = spec(record(name=TEXT))
    assert uses(program, spec(record("name", name=TEXT)), old=old) == ["2", "8"]
    assert uses(program, spec(record(name=INTEGER)), old=old) == ["8", "9"]


def test_a_name_that_another_module_passes_on_is_followed():
    write("app/zoo.py", "from api import Owner as Keeper")
    assert uses("from .zoo import Keeper\nKeeper(nick_name='x')", LOST_NICKNAME) == ["2"]


def test_what_cannot_be_read_is_no_all_clear():
    specs = write("old.json", api(PET)), write("new.json", LOST_NICKNAME)
    run("diff", *specs, "--used-by=missing").expect(2, "missing")
    run("diff", *specs, "--used-by", write("app/a.txt", "x").parent).expect(2, "no Python file")
    write("app/chart.yaml", "apiVersion: {{ .Values.x }}: [")
    write("app/a.py", "x = 1")
    run("diff", *specs, "--used-by=app").expect(0, "chart.yaml", "not counted", "this API in none")
    write("app/b.py", "x = 1\ndef (")
    run("diff", *specs, "--used-by=app").expect(2, "b.py:2")


CRON_JOB = """
from kubernetes import client as k
job = k.V1CronJob(metadata=k.V1ObjectMeta(name="x"))
"""
CONFIG_MAPS = """
from kubernetes import client
def name_of(thing):
    return thing.metadata.name
core = client.CoreV1Api()
core.create_namespaced_config_map("default", client.V1ConfigMap(metadata={"name": "x"}, data={}))
for each in core.list_namespaced_config_map("default").items:
    print(name_of(each), each.data)
"""
MANIFESTS = """
apiVersion: v1
kind: ConfigMap
---
apiVersion: batch/v1
kind: CronJob
"""


@pytest.mark.slow
def test_kubernetes_programs_and_manifests(corpus):
    old, new = (corpus / f"kubernetes/swagger-1.{minor}.json" for minor in (34, 36))
    project(old.as_posix())
    drift = "drift", "--against", new, "--fail-on=breaking", "--used-by"
    run(*drift, write("maps.py", CONFIG_MAPS)).expect(0, "nothing to do for your programs")
    files = write("job.py", CRON_JOB), "--used-by", write("all.yaml", MANIFESTS)
    rows = run(*drift, *files, "--format=json").expect(1).rows("changes", "level", "python", "uses")
    ((_, name, found),) = [row for row in rows if row[0] == "breaking" and row[2]]
    assert name == "V1CronJob.spec"
    assert [(each["file"], each["line"]) for each in found] == [("all.yaml", 4), ("job.py", 2)]
    run(*drift, "job.py", "--format=github").expect(1, "::error file=job.py,line=2")
