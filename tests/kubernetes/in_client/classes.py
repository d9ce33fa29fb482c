"""How the installed classes read a reply, and what they keep of the client's own."""

import pickle
from datetime import UTC, datetime
from enum import Enum

import k8s
import pytest
import yaml
from kubernetes import client
from recording import IS_PYDANTIC, read

pydantic_only = pytest.mark.skipif(not IS_PYDANTIC, reason="It is about client 37.")
plain_only = pytest.mark.skipif(IS_PYDANTIC, reason="It is about the clients up to 36.")


@pytest.mark.parametrize(
    ("class_name", "key", "text", "is_plain"),
    [
        ("V1ObjectMeta", "creationTimestamp", "2024-01-31T12:00:00Z", True),
        ("V1ObjectMeta", "creationTimestamp", "2024-01-31T12:00:00+00:00", True),
        ("V1ObjectMeta", "creationTimestamp", "2024-01-31T12:00:00+02:00", True),
        ("V1ObjectMeta", "creationTimestamp", "2024-01-31T12:00:00.123456789Z", False),
        ("V1LeaseSpec", "renewTime", "2024-01-31T12:00:00.123456Z", True),
        ("V1LeaseSpec", "renewTime", "2024-01-31T12:00:00.000000Z", False),
    ],
)
def test_a_time_is_a_plain_datetime_unless_that_would_be_written_otherwise(
    class_name, key, text, is_plain
):
    model = read(class_name, {key: text})
    (name,) = [name for name in model.attribute_map if model.attribute_map[name] == key]
    moment = getattr(model, name)
    assert (type(moment) is datetime) == is_plain
    assert type(model.to_dict()[name]) is datetime and model.to_dict()[name] == moment
    assert model.to_wire() == {key: text}
    assert yaml.safe_dump(moment).startswith("2024-01-31 12:00:00")


def test_a_micro_time_on_a_whole_second_keeps_its_digits():
    spec = k8s.V1LeaseSpec(renew_time=datetime(2024, 1, 31, tzinfo=UTC))
    assert spec.to_wire() == {"renewTime": "2024-01-31T00:00:00.000000Z"}
    if not IS_PYDANTIC:
        assert ".000000" in spec.renew_time.isoformat()


def test_to_dict_has_every_attribute_and_the_unknown_fields():
    pod = read("V1Pod", {"apiVersion": "v1", "metadata": {"generateName": "a"}, "newer": [1]})
    unset = {"kind": None, "spec": None, "status": None, "newer": [1]}
    assert pod.to_dict() == {"api_version": "v1", "metadata": pod.metadata.to_dict(), **unset}
    assert pod.to_dict(serialize=True)["metadata"]["generateName"] == "a"
    assert pod == pickle.loads(pickle.dumps(pod)) != read("V1Pod", {})
    assert k8s.V1Gadget() != k8s.V1Lamp()


def test_a_class_keeps_the_attributes_that_its_older_spec_lacks():
    data = {"containers": [], "schedulingGates": [{"name": "a"}], "hostUsers": True}
    for spec in (read("V1PodSpec", data), k8s.V1PodSpec.from_wire(data)):
        assert type(spec.scheduling_gates[0]) is client.V1PodSchedulingGate
        assert spec.to_wire() == data and not spec.model_extra
    assert k8s.V1PodSpec.__module__ == "kubernetes.client.models.v1_pod_spec"

    odd = {"containers": [], "schedulingGates": [{}]}
    assert k8s.V1PodSpec.from_wire(odd, strict=False).scheduling_gates == [{}]
    with pytest.raises(ValueError, match="name"):
        k8s.V1PodSpec.from_wire(odd)


def test_a_class_requires_only_what_the_clients_own_does():
    assert k8s.model_for("io.k8s.api.authentication.v1.TokenRequest")().spec is None
    with pytest.raises(ValueError, match="`name` is required"):
        k8s.V1Container()


def test_a_fault_in_a_reply_has_its_place():
    with pytest.raises(ValueError, match=r"spec.containers\[1\].name"):
        read("V1Pod", {"spec": {"containers": [{"name": "a"}, {}]}})


def test_a_lenient_install_reads_an_odd_reply(lenient):
    spec = read("V1PodSpec", {"containers": [{}], "priority": "high"})
    assert (spec.containers[0].name, spec.priority) == (None, "high")


def test_a_reply_of_another_kind_is_read_as_far_as_it_fits():
    assert read("V1Binding", {"apiVersion": "v1", "kind": "Status"}).target is None
    assert read("V1Status", {"kind": "Stranger", "code": "a"}).code == "a"
    for class_name, data in [
        ("V1Binding", {"apiVersion": "v1", "kind": "Binding"}),
        ("V1Status", {"code": "a"}),
    ]:
        with pytest.raises(ValueError):
            read(class_name, data)


def test_any_model_fits_a_crds_copy_of_it_but_not_a_built_in_class():
    reference = k8s.V1LocalObjectReference(name="a")
    assert k8s.partial(k8s.V1GadgetSpec, owner=reference).to_wire() == {"owner": {"name": "a"}}
    with pytest.raises(ValueError, match="V1ObjectMeta"):
        k8s.partial(k8s.V1Pod, metadata=reference)


@plain_only
def test_the_client_converts_a_value_of_another_type():
    metadata = read("V1ObjectMeta", {"labels": {"a": 1, "b": None}, "finalizers": [2, None]})
    assert (metadata.labels, metadata.finalizers) == ({"a": "1", "b": None}, ["2", None])
    assert read("V1ObjectMeta", {"creationTimestamp": "2024-01-31"}).creation_timestamp.day == 31
    assert read("V1ObjectMeta", {"creationTimestamp": "never"}).creation_timestamp == "never"


@plain_only
def test_a_reply_goes_through_a_setter_that_a_program_has_patched(monkeypatch):
    def shout(model, value):
        model._name = value.upper()

    monkeypatch.setattr(k8s.V1ObjectMeta, "name", k8s.V1ObjectMeta.name.setter(shout))
    metadata = read("V1ObjectMeta", {"name": "a", "newer": 1})
    assert metadata.to_wire() == {"name": "A", "newer": 1}


@plain_only
def test_a_configuration_can_switch_checks_off_and_its_token_reaches_no_pickle():
    configuration = client.Configuration(api_key={"BearerToken": "secret"})
    configuration.client_side_validation = False
    container = k8s.V1Container(local_vars_configuration=configuration)
    pickled = pickle.dumps(container)
    assert b"secret" not in pickled
    pickle.loads(pickled).name = None


@pydantic_only
def test_a_field_takes_what_the_clients_own_takes():
    class Name(str, Enum):  # noqa: UP042
        FIRST = "a"

    metadata = k8s.V1ObjectMeta(name=Name.FIRST, finalizers={"b"}, creation_timestamp=0)
    assert type(metadata.name) is str and metadata.finalizers == ["b"]
    assert metadata.creation_timestamp.year == 1970
    assert k8s.V1Secret(data={"a": b"YQ=="}).to_wire() == {"data": {"a": "YQ=="}}
    schema = k8s.V1JSONSchemaProps(additional_properties=False, additional_items=True)
    assert schema.to_wire() == {"additionalProperties": False, "additionalItems": True}
    with pytest.raises(ValueError, match="an object or a boolean"):
        k8s.V1JSONSchemaProps(additional_properties="a")
    for fields in ({"finalizers": "b"}, {"finalizers": {"b": 1}}, {"creation_timestamp": "a"}):
        with pytest.raises(ValueError):
            k8s.V1ObjectMeta(**fields)


@pydantic_only
def test_of_two_spellings_the_wires_wins_unless_the_name_is_a_keyword():
    both = {"generate_name": "a", "generateName": "b"}
    assert k8s.V1ObjectMeta.from_dict(both).to_wire() == {"generateName": "b"}
    with pytest.raises(ValueError, match="same field"):
        k8s.V1JSONSchemaProps.from_dict({"_not": {}, "not": {}})


def test_only_client_37_sends_a_subclasss_own_to_dict():
    class Own(k8s.V1ObjectMeta):
        def to_dict(self):
            return {"name": "own"}

    write = client.ApiClient().sanitize_for_serialization
    expected = {"name": "own"} if IS_PYDANTIC else {}
    assert write(Own()) == expected
    assert write(k8s.V1Pod(metadata=Own())) == {"metadata": expected}
