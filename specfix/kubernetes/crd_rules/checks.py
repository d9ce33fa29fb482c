"""Runs all the rules on a CRD, to find why an API server would refuse it.

A false alarm is worse than a miss, so the tests hold each rule against a real server. A server can
still refuse a CRD that passes here: it also compiles CEL rules, estimates their cost and checks the
formats of defaults.
"""

from collections.abc import Iterator

from specfix.document import Json, Location, list_at, mapping_at, text_at
from specfix.document.limits import MAX_PATTERN_SECONDS, Allowance
from specfix.kubernetes.crd_rules.cel import cel_faults
from specfix.kubernetes.crd_rules.defaults import default_faults
from specfix.kubernetes.crd_rules.keywords import CrdFault, Decoder, Schema
from specfix.kubernetes.crd_rules.lists import list_faults
from specfix.kubernetes.crd_rules.manifest import identity_faults, manifest_faults
from specfix.kubernetes.crd_rules.nodes import Node, nodes_in
from specfix.kubernetes.crd_rules.patterns import pattern_fault
from specfix.kubernetes.crd_rules.structure import junctor_faults, root_faults, structure_faults


def crd_faults(
    location: Location, crd: Json, allowance: Allowance | None = None
) -> Iterator[CrdFault]:
    """Yield where and why an API server would refuse a CRD, as far as specfix can tell.

    `location` is where the CRD is in its document. Several CRDs may share one `allowance` of time
    for checking their defaults.
    """
    if allowance is None:
        allowance = Allowance(MAX_PATTERN_SECONDS)
    for fault in _faults_within(crd, allowance):
        yield CrdFault((*location, *fault.location), fault.message)


def _faults_within(crd: Json, allowance: Allowance) -> Iterator[CrdFault]:
    # The servers that took v1beta1 checked much less, and the tests have no such server.
    is_legacy = text_at(crd, "apiVersion").endswith("/v1beta1")
    yield from identity_faults(crd)
    if not is_legacy:
        yield from manifest_faults(crd)

    for index, version in enumerate(list_at(crd, "spec", "versions")):
        raw = mapping_at(version, "schema").get("openAPIV3Schema")
        if raw is None:
            continue
        faults: list[CrdFault] = []
        root = Decoder(faults, strict=not is_legacy).schema(raw)
        if not is_legacy:
            subresources = mapping_at(version, "subresources")
            has_status_subresource = isinstance(subresources.get("status"), dict)
            faults += _schema_faults(root, has_status_subresource, allowance)

        schema_location = ("spec", "versions", index, "schema", "openAPIV3Schema")
        for fault in faults:
            yield CrdFault((*schema_location, *fault.location), fault.message)


def _schema_faults(
    root: Schema, has_status_subresource: bool, allowance: Allowance
) -> Iterator[CrdFault]:
    yield from root_faults(root, has_status_subresource)
    for node in nodes_in(root):
        yield from junctor_faults(node)
        for message in _node_faults(node, allowance):
            yield CrdFault(node.location, message)


def _node_faults(node: Node, allowance: Allowance) -> Iterator[str]:
    yield from structure_faults(node)
    message = pattern_fault(node.schema.get("pattern", ""))
    if message:
        yield message
    # A junctor is `allOf`, `oneOf`, `anyOf` or `not`. Within one, `junctor_faults` has already
    # refused any list type, default or CEL rule.
    if not node.in_junctor:
        yield from list_faults(node.schema)
        yield from default_faults(node, allowance)
        yield from cel_faults(node)
