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


def uses(program, new, setting=""):
    project(write("old.json", api(PET)), setting)
    options = "--against", write("new.json", new), "--used-by", write("app/main.py", program).parent
    done = run("drift", *options, "--format=json")
    (found,) = done.rows("changes", "uses")
    assert done.status == bool(found)
    return [f"{each['line']}{'?' * each['possible']}" for each in found]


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
