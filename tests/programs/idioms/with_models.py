"""What programs do with the client's models, with no server.

An idiom returns None on a client that does not support it.
"""

import collections
import contextlib
import copy
import datetime
import enum
import inspect
import json
import os
import pickle
import subprocess
import sys
from unittest import mock

import kopf
import orjson
import pydantic
import yaml
from common import IS_PYDANTIC, api, container, pod, read, sent, without_nones
from kubernetes import client

NOON = datetime.datetime(2024, 1, 31, 12, tzinfo=datetime.UTC)
META = {"name": "a", "creationTimestamp": "2024-01-31T12:00:00Z"}


def to_dict():
    return without_nones(pod(node_selector={"a_b": "c"}).to_dict())


def to_dict_with_wire_names():
    return without_nones(pod(restart_policy="Never").to_dict(serialize=True))


def printing():
    return str(read(META, "V1ObjectMeta")), repr(client.V1EnvVar(name="a"))


def comparing():
    return pod() == pod(), pod() != pod(hostname="b"), pod() == pod().to_dict(), pod() in [pod()]


def copying():
    original = pod()
    shallow, deep = copy.copy(original), copy.deepcopy(original)
    shallow.kind = "Other"
    deep.spec.containers[0].image = "app:2"
    return shallow.spec is original.spec, sent(original), sent(deep)


def pickling_for_a_process_that_has_only_the_client():
    model = read({"metadata": META, "spec": sent(pod().spec)}, "V1Pod")
    program = """
import pickle, sys
pod = pickle.load(sys.stdin.buffer)
pod.spec.containers[0].name = "b"
print(type(pod), pod.metadata.creation_timestamp, pod.spec.containers[0].name, "k8s" in sys.modules)
"""
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, input=pickle.dumps(model), env=os.environ)


def the_name_of_a_class():
    return type(pod()).__module__, type(pod()).__qualname__


def importing_a_class_from_its_module():
    from kubernetes.client.models import v1_pod
    from kubernetes.client.models.v1_pod_spec import V1PodSpec

    return v1_pod.V1Pod is client.V1Pod, isinstance(pod().spec, V1PodSpec)


def vars_of_a_model():
    held = vars(client.V1Probe(_exec=client.V1ExecAction(), period_seconds=1))
    return sorted(held), held.get("_period_seconds", held.get("period_seconds"))


def walking_the_attribute_map():
    model = client.V1EnvVar(name="a")
    rows = []
    for name, key in model.attribute_map.items():
        rows.append((name, key, model.openapi_types[name], getattr(model, name)))
    return rows


def positional_arguments():
    if IS_PYDANTIC:
        return None
    return sent(client.V1Container(["x"], None, None, None, "i", None, None, None, "n"))


def the_signature():
    return list(inspect.signature(client.V1ListMeta).parameters)


def keywords_as_attributes():
    rule = client.V1NetworkPolicyIngressRule(_from=[client.V1NetworkPolicyPeer()])
    listing = client.V1ListMeta()
    listing._continue = "next"
    return sent([rule, listing]), len(rule._from)


def a_missing_required_field():
    return client.V1Container(image="app:1")


def clearing_a_required_field():
    container().name = None


def clearing_an_optional_field():
    model = container(args=["a"])
    model.args = None
    return sent(model)


def validation_switched_off():
    if not IS_PYDANTIC:
        lax = client.Configuration()
        lax.client_side_validation = False
        return sent(client.V1PodSpec(hostname="a", local_vars_configuration=lax))
    return sent(client.V1PodSpec.model_construct(containers=[], hostname="a", node_name=None))


def a_list_that_is_changed_afterwards():
    arguments = ["a"]
    model = container(args=arguments)
    arguments.append("b")
    model.args.append("c")
    return sent(model)


def dicts_in_the_place_of_models():
    return sent(pod(containers=[{"name": "a", "imagePullPolicy": "Never"}], os={"name": "linux"}))


def other_collections_in_the_place_of_lists():
    arguments = {"a": 1}.keys() if IS_PYDANTIC else ("a",)
    labels = collections.OrderedDict(a="b")
    return json.dumps(sent([container(args=arguments), client.V1ObjectMeta(labels=labels)]))


def an_enum_member_for_text():
    policy = enum.StrEnum("Policy", {"NEVER": "Never"})
    return json.dumps(sent(container(image_pull_policy=policy.NEVER)))


def the_empty_value_of_an_enum():
    return sent(client.V1Toleration(operator="Exists", effect=""))


def a_naive_datetime():
    return sent(client.V1ObjectMeta(creation_timestamp=NOON.replace(tzinfo=None)))


def a_timestamp_is_a_plain_datetime():
    moment = read(META, "V1ObjectMeta").creation_timestamp
    return type(moment), repr(moment), moment - NOON, orjson.dumps(moment)


def dumping_as_yaml_and_json():
    data = without_nones(read(META, "V1ObjectMeta").to_dict())
    return yaml.safe_dump(data), json.dumps(data, default=str)


def bytes_in_a_secret():
    return client.V1Secret(data={"a": b"YQ=="}).data


def a_subclass_with_a_method():
    class Labelled(client.V1ObjectMeta):
        def first_label(self):
            return next(iter(self.labels))

    metadata = Labelled(labels={"a": "b"})
    return metadata.first_label(), sent(client.V1Pod(metadata=metadata))


def a_subclass_that_skips_super_init():
    if IS_PYDANTIC:
        return None

    class Pair(client.V1HTTPHeader):
        def __init__(self, name, value):
            self._name, self._value = name, value

    class Lax(client.V1ExecAction):
        def __init__(self):
            self.command = ["a"]

    return sent([Pair("a", "b"), Lax()]), Pair("a", "b").to_dict()


def a_subclass_with_a_field_of_its_own():
    if IS_PYDANTIC:

        class Newer(client.V1EnvVar):
            scope: str = "all"

        return sent([Newer(name="a"), Newer.from_dict({"name": "b"})])

    class Newer(client.V1EnvVar):
        openapi_types = client.V1EnvVar.openapi_types | {"new_scope": "str"}
        attribute_map = client.V1EnvVar.attribute_map | {"new_scope": "newScope"}

        def __init__(self, new_scope=None, **others):
            super().__init__(**others)
            self.new_scope = new_scope

    return sent(api._ApiClient__deserialize_model({"name": "a", "newScope": "all"}, Newer))


def patching_a_check_away():
    model = client.V1HTTPHeader
    if IS_PYDANTIC:
        original = model.from_dict.__func__
        lax = classmethod(lambda cls, data: original(cls, {"value": "", **data}))
        patch = mock.patch.object(model, "from_dict", lax)
    else:
        lax = model.value.setter(lambda self, value: setattr(self, "_value", value))
        patch = mock.patch.object(model, "value", lax)
    with patch:
        return sent(read({"port": 80, "httpHeaders": [{"name": "a"}]}, "V1HTTPGetAction"))


def a_mock_with_a_models_attributes():
    return hasattr(mock.Mock(spec=pod()), "metadata"), hasattr(mock.Mock(spec=pod()), "absent")


def reading_yaml_that_people_wrote():
    # Client 37 converts no value, and the others convert between numbers and text.
    if IS_PYDANTIC:
        version, port, cpu = "'1'", "80", "'0.5'"
    else:
        version, port, cpu = "1", "'80'", "0.5"
    text = f"""
    metadata:
      labels:
        version: {version}
    spec:
      containers:
        - name: a
          ports:
            - containerPort: {port}
          resources:
            limits:
              cpu: {cpu}
    """
    return sent(api._ApiClient__deserialize_model(yaml.safe_load(text), client.V1Pod))


def reading_a_reply_that_lacks_a_required_field():
    return read({"spec": {"containers": [{}]}}, "V1Pod")


def reading_a_value_outside_an_enum():
    return read({"name": "a", "imagePullPolicy": "Newer"}, "V1Container").image_pull_policy


def reading_a_list_of_models():
    name = "List[V1ObjectMeta]" if IS_PYDANTIC else "list[V1ObjectMeta]"
    return [metadata.name for metadata in read([META, META], name)]


def there_and_back_through_a_dict():
    if not IS_PYDANTIC:
        return sent(client.V1ObjectMeta(**pod().metadata.to_dict()))
    data = pod(node_name="n").to_dict()
    pods = [client.V1Pod.from_dict(data), client.V1Pod.model_validate(data), read(data, "V1Pod")]
    return without_nones(sent(pods)), "null" in json.dumps(sent(pods[0]))


def pydantics_own_methods():
    if not IS_PYDANTIC:
        return None
    changed = pod().model_copy(update={"kind": None})
    dump = changed.model_dump(by_alias=True, exclude_none=True)
    through_json = client.V1Pod.from_json(pod().to_json())
    return without_nones(dump), "kind" in sent(changed), sent(through_json)


def from_dict_with_a_newer_field():
    if not IS_PYDANTIC:
        return None
    return client.V1ObjectMeta.from_dict({"name": "a", "newer": 1}).name


def a_field_that_older_clusters_lack():
    gate = client.V1PodSchedulingGate(name="a")
    model = pod(scheduling_gates=[gate], containers=[container(restart_policy="Always")])
    back = read(sent(model), "V1Pod")
    return without_nones(sent(back)), back.spec.scheduling_gates[0].name, back == model


def a_field_whose_class_older_clusters_name_otherwise():
    wanted = client.V1VolumeResourceRequirements(requests={"storage": "1Gi"})
    claim = read(
        sent(client.V1PersistentVolumeClaimSpec(resources=wanted)), "V1PersistentVolumeClaimSpec"
    )
    return type(claim.resources).__name__, sent(claim)


def a_field_that_older_clusters_require():
    return sent(client.V1PodFailurePolicyRule(action="FailJob"))


def adopting_with_kopf():
    owner = {
        "apiVersion": "a/v1",
        "kind": "A",
        "metadata": {"name": "o", "namespace": "n", "uid": "u"},
    }
    empty, full = client.V1Pod(), pod()
    kopf.adopt([empty, full], owner=kopf.Body(owner))
    kopf.label(full, {"b": "c"})
    return without_nones(sent([empty, full]))


def an_enum_member_in_a_dump():
    if not IS_PYDANTIC:
        return None
    word = enum.Enum("Word", {"A": "a"}, type=str)
    return yaml.safe_dump(sent(client.V1ObjectMeta(name=word.A)))


def a_timestamp_as_the_client_writes_it():
    moment = read({"creationTimestamp": NOON.isoformat()}, "V1ObjectMeta").creation_timestamp
    return type(moment), orjson.dumps(moment)


def an_api_client_that_fills_in_values():
    class Filling(client.ApiClient):
        def sanitize_for_serialization(self, obj):
            return "1" if obj == "$TAG" else super().sanitize_for_serialization(obj)

    return Filling().sanitize_for_serialization(pod(hostname="$TAG"))


def a_pickle_from_a_process_that_has_only_the_client():
    program = """
import pickle, sys
from kubernetes import client
model = client.ApiClient()._ApiClient__deserialize({"metadata": {"name": "a"}}, "V1ConfigMap")
pickle.dump(model, sys.stdout.buffer)
"""
    return sent(pickle.loads(subprocess.check_output([sys.executable, "-c", program])))


def nones_in_yaml_that_people_wrote():
    return sent(api._ApiClient__deserialize(yaml.safe_load("name: a\nlabels:"), "V1ObjectMeta"))


def a_subclass_that_uses_pydantic():
    if not IS_PYDANTIC:
        return None

    class Own(client.V1EnvVar):
        note: str = pydantic.Field("secret", exclude=True)
        new_count: int = pydantic.Field(1, le=5, serialization_alias="newCount")

        @pydantic.field_validator("value", mode="before")
        @classmethod
        def as_text(cls, value):
            return str(value) or None

    class Flat(client.V1EnvVar):
        def to_dict(self, serialize=False):
            return {"name": self.name.upper()}

    own = Own(name="a", value=1, new_count="3")
    own.value = 2
    with contextlib.suppress(ValueError):
        own.new_count = 9
    return sent(container(env=[own, Own(name="b", value=""), Flat(name="c")]))
