"""Generated models inside the unmodified official clients."""

import json
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import REPO, RULE, client_folder, project, read, run, spawn, write

pytestmark = pytest.mark.slow

PROGRAMS = REPO / "tests/programs"
CLIENTS = {
    "26.1.0": ("served-1.25.3.json", "1.25.3"),
    "35.0.0": ("swagger-1.35.json", "1.34.3"),
    "36.0.3": ("swagger-1.36.json", "1.34.3"),
    "37.0.2": ("swagger-1.36.json", "1.34.3"),
}
BUILTIN = ("--overlay", "builtin:kubernetes")


class Client:
    def __init__(self, version, corpus, folder):
        self.version, self.folder = version, folder
        self.installed = client_folder(version)
        self.spec = corpus / "kubernetes" / CLIENTS[version][0]
        self.family = ("--client", f"kubernetes-{version[:2]}")

    def generate(self, out, *options):
        if not (self.folder / out / "py.typed").exists():
            run(
                "regen", "--spec", self.spec, *self.family, "--out", self.folder / out, *options
            ).expect(0)
        return out

    def python(self, *arguments, first=(), server=None):
        path = os.pathsep.join(map(str, (*first, self.installed, self.folder)))
        access = {"SERVER": server.url, "TOKEN": server.token, "CA": server.ca} if server else {}
        return spawn(sys.executable, *arguments, env={"PYTHONPATH": path, **access})

    def with_replaced_folder(self):
        copy = self.folder / "replaced"
        if not copy.exists():
            shutil.copytree(self.installed / "kubernetes", copy / "kubernetes")
            shutil.rmtree(copy / "kubernetes/client/models")
            self.generate("replaced/kubernetes/client/models", *BUILTIN)
        return [copy]


@pytest.fixture
def client(request, corpus, tmp_path_factory):
    return Client(request.param, corpus, tmp_path_factory.getbasetemp() / request.param)


def clients(*majors):
    versions = [version for version in CLIENTS if int(version[:2]) in majors]
    return pytest.mark.parametrize("client", versions, indirect=True)


@pytest.mark.server
@clients(26, 35, 36, 37)
def test_everyday_calls_work_through_install(client, cluster):
    server = cluster(CLIENTS[client.version][1])
    client.python(
        PROGRAMS / "operations.py", client.generate("k8s", *BUILTIN), server=server
    ).expect(0)


@pytest.mark.server
@clients(35, 36, 37)
def test_everyday_calls_work_through_a_replaced_folder(client, cluster):
    options = {"first": client.with_replaced_folder(), "server": cluster("1.34.3")}
    client.python(PROGRAMS / "operations.py", "folder", **options).expect(0)
    client.python(PROGRAMS / "faults.py", "events", **options).expect(0)


@pytest.mark.server
@pytest.mark.parametrize(
    ("client", "fault", "schema", "key"),
    [
        ("26.1.0", "job", RULE, "onPodConditions"),
        *(
            (each, "events", "io.k8s.api.events.v1.Event", "eventTime")
            for each in ("36.0.3", "37.0.2")
        ),
        *(
            (each, "csinode", "io.k8s.api.storage.v1.CSINodeSpec", "drivers")
            for each in ("36.0.3", "37.0.2")
        ),
    ],
    indirect=["client"],
)
def test_a_crash_of_the_stock_client_names_its_fix_and_is_gone_with_install(
    client, cluster, fault, schema, key
):
    server = cluster(CLIENTS[client.version][1])
    crash = client.python(PROGRAMS / "faults.py", fault, server=server)
    assert crash.status == 1 and re.search("must not be `None`|validation error", crash.err)
    run(
        "patch", "--from-error", "-", "--spec", client.spec, "--to", "fix.yaml", stdin=crash.err
    ).expect(0)
    targets = [action["target"] for action in read("fix.yaml")["actions"]]
    assert targets == [f"$.definitions['{schema}'].required[?@ == '{key}']"]
    client.python(
        PROGRAMS / "faults.py", fault, client.generate("k8s", *BUILTIN), server=server
    ).expect(0)


@clients(37)
def test_a_body_that_client_37_refuses_names_its_fix(client):
    call = "client.AppsV1Api().create_namespaced_deployment('x', {'spec': {'template': {}}})"
    crash = client.python("-c", f"from kubernetes import client; {call}")
    project(client.spec.as_posix())
    run("patch", "--from-error", write("crash.txt", crash.err)).expect(
        0, "apps.v1.DeploymentSpec.selector"
    )


@clients(35, 36, 37)
def test_models_look_and_behave_as_the_clients_own(client):
    stock = json.loads(client.python(PROGRAMS / "describe.py").expect(0).out)
    package = client.generate("bare")
    ours = json.loads(client.python(PROGRAMS / "describe.py", package).expect(0).out)
    assert (stock.pop("is_ours"), ours.pop("is_ours")) == (False, True)
    assert ours == stock
    if client.version != "37.0.2":
        modules = {path.stem for path in (client.folder / package).glob("[a-z]*.py")}
        assert modules == {each["module"] for each in stock["classes"].values()}


@clients(36, 37)
def test_the_clients_own_tests_give_the_same_results(client):
    write("installing.py", f"import {client.generate('k8s', *BUILTIN)} as k8s\nk8s.install()\n")

    def results(*options, first=()):
        modules = ("kubernetes.watch.watch_test", "kubernetes.leaderelection.leaderelection_test")
        arguments = ("-m", "pytest", "-v", "-p", "no:cacheprovider", *options, "--pyargs", *modules)
        return re.findall(
            r"(::\S+) (PASSED|FAILED|ERROR)", client.python(*arguments, first=first).out
        )

    # They mostly sleep.
    with ThreadPoolExecutor() as pool:
        replaced = pool.submit(results, first=client.with_replaced_folder())
        installed, stock = pool.submit(results, "-p", "installing"), results()
    assert sum(outcome == "PASSED" for _, outcome in stock) > 15
    assert installed.result() == replaced.result() == stock


READ = """
import json, types, k8s, kubernetes
from kubernetes import client
def read(data, name):
    text, api = json.dumps(data), client.ApiClient()
    if kubernetes.__version__ >= "37":
        return api.deserialize(text, name, "application/json")
    return api.deserialize(types.SimpleNamespace(data=text), name)
"""


@clients(36, 37)
def test_install_keeps_unknown_fields_and_can_tolerate_an_odd_item(client):
    client.generate("k8s", *BUILTIN)
    program = """
k8s.install()
k8s.install()
data = {"items": [{"spec": {"containers": [], "newer": {"a": None}}, "status": None}]}
assert client.ApiClient().sanitize_for_serialization(read(data, "V1PodList")) == data
from kubernetes.client.models.v1_pod import V1Pod
assert V1Pod is client.V1Pod is client.models.V1Pod is k8s.V1Pod
odd = {"items": [{"spec": {"containers": None}}]}
k8s.install(strict=False)
assert read(odd, "V1PodList").items[0].spec.containers is None
k8s.install()
read(odd, "V1PodList")
"""
    assert (
        "items[0].spec.containers: `containers` is required"
        in client.python("-c", READ + program).err
    )


@clients(36, 37)
def test_classes_that_the_package_lacks_stay_the_clients_own(client):
    client.generate("part/k8s", "--include", "io.k8s.api.core.v1.PodTemplateSpec")
    program = """
k8s.install()
data = {"metadata": {"name": "a"}, "spec": {"template": {"spec": {"containers": [], "newer": 1}}}}
job = read(data, "V1Job")
assert not hasattr(job, "to_wire") and type(job.spec.template) is k8s.V1PodTemplateSpec
assert client.ApiClient().sanitize_for_serialization(job) == data
"""
    client.python("-c", READ + program, first=[client.folder / "part"]).expect(0)


@pytest.mark.parametrize(
    ("client", "before", "other", "words"),
    [
        ("36.0.3", "from kubernetes.client import V1Pod", None, "too late: __main__"),
        ("37.0.2", "client.CoreV1Api", None, "too late"),
        ("36.0.3", "", "35.0.0", "--client kubernetes-35"),
        ("37.0.2", "", "36.0.3", "--client kubernetes-36"),
    ],
    indirect=["client"],
)
def test_install_that_cannot_work_raises_and_changes_nothing(client, before, other, words):
    client.generate("k8s", *BUILTIN)
    program = f"""
{before}
try:
    k8s.install()
except RuntimeError as error:
    print(error)
assert not hasattr(read({{}}, "V1Pod"), "to_wire") and not hasattr(client.V1Secret, "to_wire")
"""
    client.python("-c", READ + program, first=[client_folder(other)] if other else []).expect(
        0, words
    )


@clients(36)
def test_a_replaced_folder_reads_a_value_outside_a_served_enum(client):
    client.spec = REPO / "upstream/kubernetes-1.34.3.json"
    client.generate("served/k8s", "--include", "io.k8s.api.core.v1.Container")
    program = """
client.models.V1Container = k8s.V1Container
assert read({"name": "a", "imagePullPolicy": "Newer"}, "V1Container").image_pull_policy == "Newer"
k8s.V1Container(name="a", image_pull_policy="Newer")
"""
    assert "line 12" in (
        error := client.python("-c", READ + program, first=[client.folder / "served"]).err
    )
    assert "'Newer' is not one of 'Always'" in error
