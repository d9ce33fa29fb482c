"""CRDs and kubeconfigs for the real API servers."""

import base64
import time

from tests.support import TEXT, array, record, write

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
OPEN = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def crd(kind, spec, group="example.org", scope="Namespaced"):
    version = {"name": "v1", "served": True, "storage": True}
    schema = record(metadata={"type": "object"}, spec=spec)
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{group}"},
        "spec": {
            "group": group,
            "scope": scope,
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{**version, "schema": {"openAPIV3Schema": schema}}],
        },
    }


WIDGET = crd(
    "Widget",
    record(
        size=TEXT,
        parts=array(record(name=TEXT)),
        port={"anyOf": [{"type": "integer"}, TEXT], "x-kubernetes-int-or-string": True},
        free={"x-kubernetes-preserve-unknown-fields": True},
    ),
)


def install_crd(server, definition, published_text=None):
    """Creates or upgrades it. Waits until its objects are served, and its spec has some text."""
    spec = definition["spec"]
    installed = server.request(
        "PATCH",
        f"{CRDS}/{definition['metadata']['name']}",
        params={"fieldManager": "test", "force": "true"},
        json=definition,
        headers={"Content-Type": "application/apply-patch+yaml"},
    )
    assert installed.ok, installed.text
    api = f"/apis/{spec['group']}/{spec['versions'][-1]['name']}"
    text = published_text or spec["names"]["kind"]
    for _ in range(300):
        is_served = server.request("GET", f"{api}/{spec['names']['plural']}").ok
        if is_served and text in server.request("GET", f"/openapi/v3{api}").text:
            return
        time.sleep(0.1)
    raise TimeoutError(f"The server does not serve {api}.")


def embedded(data):
    return base64.b64encode(data).decode()


def kubeconfig(server, user=None, path="kubeconfig", **cluster):
    """A file with the contexts `test`, which is the current one, and `nobody@test`."""
    address = {"server": server.url, "certificate-authority-data": embedded(server.ca.read_bytes())}
    if user is None:
        user = {"token": server.token}
    return write(
        path,
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": address | cluster}],
            "users": [{"name": "test", "user": user}, {"name": "nobody", "user": {"token": "no"}}],
            "contexts": [
                {"name": "test", "context": {"cluster": "test", "user": "test"}},
                {"name": "nobody@test", "context": {"cluster": "test", "user": "nobody"}},
            ],
        },
    ).resolve()
