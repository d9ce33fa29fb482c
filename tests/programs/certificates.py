"""A typed custom resource from its creation to its end. mypy checks this file too."""

import sys
from typing import assert_type

import k8s
from kubernetes import client, config  # type: ignore

config.load_kube_config()
namespace = sys.argv[1]
k8s.resource(k8s.V1Namespace).create(k8s.V1Namespace(metadata=k8s.V1ObjectMeta(name=namespace)))
certificates = k8s.resource(k8s.V1Certificate, field_manager="certificates")


def certificate(name: str) -> k8s.V1Certificate:
    issuer = k8s.V1CertificateSpecIssuerRef(name="ca")
    spec = k8s.V1CertificateSpec(secret_name=name, issuer_ref=issuer, dns_names=["a.test"])
    return k8s.V1Certificate(metadata=k8s.V1ObjectMeta(name=name, labels={"a": name}), spec=spec)


def spec_of(stored: k8s.V1Certificate) -> k8s.V1CertificateSpec:
    assert stored.spec
    return stored.spec


def status_of_refusal(name: str) -> int:
    try:
        certificates.get(name, namespace=namespace)
    except client.ApiException as error:
        return int(error.status)
    return 200


created = assert_type(certificates.create(certificate("web"), namespace), k8s.V1Certificate)
assert (created.api_version, created.kind) == ("cert-manager.io/v1", "Certificate")
assert type(created.metadata) is k8s.V1ObjectMeta and created.metadata.uid
assert certificates.get("web", namespace=namespace) == created
events = certificates.watch(namespace, label_selector="a=web", timeout_seconds=60)

for name in "abcd":
    certificates.create(certificate(name), namespace)
certificates.create(certificate("dry"), namespace, dry_run=True)
listed = certificates.list(namespace, page_size=2)
assert_type(listed[0], k8s.V1Certificate)
assert [spec_of(item).secret_name for item in listed] == ["a", "b", "c", "d", "web"]

change = k8s.partial(k8s.V1Certificate, spec={"duration": "2160h", "dns_names": k8s.NULL})
assert_type(change, k8s.V1Certificate)
patched = certificates.patch("web", change, namespace=namespace)
assert (spec_of(patched).duration, spec_of(patched).dns_names) == ("2160h", None)
assert spec_of(patched).secret_name == "web"

spec_of(patched).common_name = "replaced"
assert spec_of(certificates.replace(patched)).common_name == "replaced"

wanted = certificate("web")
spec_of(wanted).common_name = "applied"
try:
    certificates.apply(wanted, namespace)
    raise AssertionError("Another manager has set that field.")
except client.ApiException as error:
    assert error.status == 409
applied = certificates.apply(wanted, namespace, force=True)
assert (spec_of(applied).common_name, spec_of(applied).duration) == ("applied", "2160h")

ready = k8s.partial(k8s.V1Certificate, status={"revision": 3})
status = certificates.patch_status("web", ready, namespace).status
assert status and assert_type(status.revision, int | None) == 3

certificates.delete("web", namespace=namespace)
assert (status_of_refusal("web"), status_of_refusal("a")) == (404, 200)

seen = []
for event in events:
    seen.append((event.type, spec_of(assert_type(event.object, k8s.V1Certificate)).common_name))
    if event.type == "DELETED":
        break
assert seen == [
    ("ADDED", None),
    ("MODIFIED", None),
    ("MODIFIED", "replaced"),
    ("MODIFIED", "applied"),
    ("MODIFIED", "applied"),
    ("DELETED", "applied"),
], seen
print("all done")
