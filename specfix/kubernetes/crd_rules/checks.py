"""Why an API server would refuse a CRD.

A false alarm is worse than a miss, so the tests hold each rule against a real server. That has the
last word: it also compiles CEL rules, weighs their cost and checks the formats of defaults.
"""

from collections.abc import Iterator

from specfix.document import Json, Location, list_at, mapping_at, text_at
from specfix.document.limits import MAX_PATTERN_SECONDS, Allowance
from specfix.kubernetes.crd_rules.cel import cel_faults
from specfix.kubernetes.crd_rules.defaults import default_faults
from specfix.kubernetes.crd_rules.keywords import CrdFault, Schema, decode
from specfix.kubernetes.crd_rules.lists import list_faults
from specfix.kubernetes.crd_rules.manifest import manifest_faults
from specfix.kubernetes.crd_rules.nodes import Node, nodes_in
from specfix.kubernetes.crd_rules.patterns import pattern_fault
from specfix.kubernetes.crd_rules.structure import junctor_faults, root_faults, structure_faults


def crd_faults(
    location: Location, crd: Json, allowance: Allowance | None = None
) -> Iterator[CrdFault]:
    """Where and why an API server would refuse this CRD, as far as specfix can tell.

    Several CRDs may share one `allowance` for checking their defaults.
    """
    allowance = allowance or Allowance(MAX_PATTERN_SECONDS)
    for keys in (("spec", "group"), ("spec", "names", "kind")):
        if not text_at(crd, *keys):
            yield (*location, *keys), f"A CRD needs `{'.'.join(keys)}`."
    # The servers that took v1beta1 asked for much less, and none is at hand to say what.
    is_legacy = text_at(crd, "apiVersion").endswith("/v1beta1")
    if not is_legacy:
        yield from (((*location, *at), message) for at, message in manifest_faults(crd))
    for index, version in enumerate(list_at(crd, "spec", "versions")):
        if (raw := mapping_at(version, "schema").get("openAPIV3Schema")) is None:
            continue
        faults: list[CrdFault] = []
        root = decode(raw, (), faults, strict=not is_legacy)
        if not is_legacy:
            has_status = isinstance(mapping_at(version, "subresources").get("status"), dict)
            faults += _schema_faults(root, has_status, allowance)
        home = (*location, "spec", "versions", index, "schema", "openAPIV3Schema")
        yield from (((*home, *at), message) for at, message in faults)


def _schema_faults(root: Schema, has_status: bool, allowance: Allowance) -> Iterator[CrdFault]:
    yield from root_faults(root, has_status)
    for node in nodes_in(root):
        yield from junctor_faults(node)
        yield from ((node.location, message) for message in _node_faults(node, allowance))


def _node_faults(node: Node, allowance: Allowance) -> Iterator[str]:
    yield from structure_faults(node)
    if message := pattern_fault(node.schema.get("pattern", "")):
        yield message
    if not node.in_junctor:
        yield from list_faults(node.schema)
        yield from default_faults(node, allowance)
        yield from cel_faults(node)
