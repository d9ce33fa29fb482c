"""A program that uses the package without `install()`, and then calls that in each wrong way."""

import sys
from types import ModuleType

import k8s
import second

# A class is used before the client is imported, so the package has to wait for that.
patch = k8s.V1ConfigMap(immutable=k8s.NULL)
from kubernetes import client  # noqa: E402


def write(body):
    return client.ApiClient().sanitize_for_serialization(body)


assert write(patch) == {"immutable": None}
as_dict = {"apiVersion": "v1", "kind": "ConfigMap", "binary_data": {}}
assert write(as_dict) == as_dict


def refusal(install):
    try:
        install()
    except RuntimeError as error:
        return str(error)
    return ""


kubernetes = sys.modules["kubernetes"]
version = kubernetes.__version__
kubernetes.__version__ = "25.3.0"
assert "--client kubernetes-25" in refusal(k8s.install)
kubernetes.__version__ = version

sys.modules["early"] = ModuleType("early")
sys.modules["early"].held = type("V1Pod", (), {"__module__": "kubernetes.client.models.v1_pod"})
assert "too late: early" in refusal(k8s.install)
del sys.modules["early"]

k8s.install()
assert client.V1ConfigMap is k8s.V1ConfigMap and "binaryData" in write(as_dict)
assert k8s.V1ConfigMap.__module__ == "kubernetes.client.models.v1_config_map"
assert "already uses the models of k8s" in refusal(second.install)

gadget = second.V1Gadget(spec={"max_size": second.NULL})
assert write(gadget) == {"spec": {"maxSize": None}}
print("all done")
