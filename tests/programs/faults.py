"""Calls that crash the stock client. Arguments: the fault, and any package to install()."""

import importlib
import os
import sys
import uuid

from kubernetes import client

fault, *packages = sys.argv[1:]
for package in packages:
    importlib.import_module(package).install()

configuration = client.Configuration(host=os.environ["SERVER"])
configuration.ssl_ca_cert = os.environ["CA"]
api = client.ApiClient(configuration, "Authorization", f"Bearer {os.environ['TOKEN']}")
metadata = {"name": uuid.uuid4().hex}

if fault == "job":
    codes = client.V1PodFailurePolicyOnExitCodesRequirement(
        container_name="main", operator="In", values=[42]
    )
    rule = client.V1PodFailurePolicyRule(action="FailJob", on_exit_codes=codes)
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": "app:1"}]}
    spec = client.V1JobSpec(
        template={"spec": pod}, pod_failure_policy=client.V1PodFailurePolicy(rules=[rule])
    )
    job = client.BatchV1Api(api).create_namespaced_job(
        "default", client.V1Job(metadata=metadata, spec=spec)
    )
    assert job.spec.pod_failure_policy.rules == [rule]
elif fault == "events":
    event = {"metadata": metadata, "involvedObject": {"namespace": "default"}}
    client.CoreV1Api(api).create_namespaced_event("default", event)
    events = client.EventsV1Api(api).list_namespaced_event("default").items
    assert metadata["name"] in [listed.metadata.name for listed in events]
else:
    node = client.StorageV1Api(api).create_csi_node({"metadata": metadata, "spec": {"drivers": []}})
    assert node.spec.drivers is None
