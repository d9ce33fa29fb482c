"""Generated models inside the unmodified official clients."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import RULE, client_folder, overlay, project, read, run, write
from tests.support.official_clients import BUILTIN, CLIENTS, PROGRAMS, clients

pytestmark = pytest.mark.slow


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
            (version, "events", "io.k8s.api.events.v1.Event", "eventTime")
            for version in ("36.0.3", "37.0.2")
        ),
        *(
            (version, "csinode", "io.k8s.api.storage.v1.CSINodeSpec", "drivers")
            for version in ("36.0.3", "37.0.2")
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
        assert modules == {model["module"] for model in stock["classes"].values()}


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


PULL_POLICY = "$.definitions['io.k8s.api.core.v1.Container'].properties.imagePullPolicy"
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
pods = read(data, "V1PodList")
assert pods.to_wire() == data
sanitized = client.ApiClient().sanitize_for_serialization(pods)
assert sanitized == {"items": [{"spec": {"containers": [], "newer": {}}}]}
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


@clients(35, 36, 37)
def test_an_enum_binds_programs_whoever_they_are_and_never_a_reply(client):
    write("fix.json", overlay({"target": PULL_POLICY, "update": {"enum": ["Always"]}}))
    first = client.with_replaced_folder("enum", "--overlay", "fix.json")
    program = """
data = {"containers": [{"name": "a", "imagePullPolicy": "Newer"}]}
assert read(data, "V1PodSpec").containers[0].image_pull_policy == "Newer"
for caller in ("__main__", "kubernetes.client.api_client"):
    try:
        names = {"__name__": caller, "client": client}
        exec("client.V1Container(name='a', image_pull_policy='Newer')", names)
    except ValueError as error:
        print(error)
"""
    done = client.python("-c", READ.replace(" k8s,", "") + program, first=first).expect(0)
    assert done.out.count("'Newer' is not one of 'Always'") == 2


@clients(37)
@pytest.mark.parametrize("way", ["install", "replaced folder"])
def test_client_37_passes_its_tests_of_generated_code(client, way):
    shutil.copy(client.corpus / "kubernetes/client-37-tests/test_generated_api.py", ".")
    write(
        "conftest.py",
        f"import {client.generate('k8s', *BUILTIN)} as k8s\nk8s.install()\n" * (way == "install"),
    )
    write("test_in_use.py", "from kubernetes.client import V1Pod\ndef test(): assert V1Pod.to_wire")
    first = () if way == "install" else client.with_replaced_folder()
    client.python("-m", "pytest", "-p", "no:cacheprovider", first=first).expect(0, "23 passed")


ATTRIBUTES = """
import inspect, json, sys
for package in sys.argv[1:]:
    __import__(package).install()
from kubernetes import client
found = {}
for name in filter(lambda name: name[0].isupper(), dir(client.models)):
    model = getattr(client.models, name)
    fields = getattr(model, "model_fields", {}).keys() | dir(model)
    assert fields >= model.attribute_map.keys(), name
    arguments = list(inspect.signature(model).parameters)
    found[name] = model.attribute_map, model.openapi_types, arguments
print(json.dumps(found))
"""


@clients(26, 36, 37)
@pytest.mark.parametrize("spec", ["served-1.25.3.json", "swagger-1.36.json"])
def test_every_attribute_of_the_clients_own_stays_whatever_the_specs_age(client, spec):
    client.spec = client.corpus / "kubernetes" / spec
    package = client.generate(f"of_{spec[:6]}")
    stock, ours = (
        json.loads(client.python("-c", ATTRIBUTES, *packages).expect(0).out)
        for packages in ((), [package])
    )
    for name, (keys, types, arguments) in stock.items():
        assert keys.items() <= ours[name][0].items() and types.items() <= ours[name][1].items()
        assert set(arguments) <= set(ours[name][2])
        assert client.version == "37.0.2" or ours[name][2][: len(arguments)] == arguments


@clients(36, 37)
def test_only_an_overlay_makes_a_field_required_that_the_client_does_not_require(client):
    action = {
        "target": "$.definitions['io.k8s.api.core.v1.EnvVar']",
        "update": {"required": ["value"]},
    }
    client.spec = client.corpus / "kubernetes/served-1.25.3.json"
    client.generate("strict/k8s", "--overlay", write("fix.json", overlay(action)))
    program = """
k8s.install()
client.V1PodFailurePolicyRule(action="Count")
client.V1EnvVar(name="a")
"""
    done = client.python("-c", READ + program, first=[client.folder / "strict"])
    assert "`value` is required" in done.err


@clients(36, 37)
def test_a_patch_sends_a_programs_null_and_not_one_that_was_read(client, web):
    client.generate("k8s", *BUILTIN)
    web.serve({}, "/api/v1/namespaces/n/configmaps/a")
    program = f"""
import copy, pickle
k8s.install()
core = client.CoreV1Api(client.ApiClient(client.Configuration(host="{web.url}")))
body = read({{"data": None, "immutable": None}}, "V1ConfigMap")
body.immutable = k8s.NULL
for model in (body, copy.copy(body), pickle.loads(pickle.dumps(body))):
    core.patch_namespaced_config_map("a", "n", model)
core.replace_namespaced_config_map("a", "n", body)
"""
    client.python("-c", READ + program).expect(0)
    bodies = [json.loads(request.body) for request in web.requests]
    assert bodies == [{"immutable": None}] * 3 + [{"data": None, "immutable": None}]
