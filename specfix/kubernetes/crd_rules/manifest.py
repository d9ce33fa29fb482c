"""The rules for what a CRD says beside its schemas: its names, scope and versions."""

import re
from collections import Counter
from collections.abc import Iterator

from specfix.document import Json, list_at, mapping_at, text_at, value_at
from specfix.kubernetes.crd_rules.keywords import CrdFault

# At most 63 characters, with a letter first and no dash last.
_DNS_LABEL = re.compile(r"[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?")
_COLUMN_TYPES = ("integer", "number", "string", "boolean", "date")
_VERSIONS = ("spec", "versions")


def identity_faults(crd: Json) -> Iterator[CrdFault]:
    """Yield a fault for a missing group or kind, which even a v1beta1 CRD needs."""
    for location in (("spec", "group"), ("spec", "names", "kind")):
        if not text_at(crd, *location):
            yield CrdFault(location, f"A CRD needs `{'.'.join(location)}`.")


def manifest_faults(crd: Json) -> Iterator[CrdFault]:
    """Yield the faults of an `apiextensions.k8s.io/v1` CRD that lie outside its schemas."""
    spec = mapping_at(crd, "spec")
    proper_name = f"{text_at(spec, 'names', 'plural')}.{text_at(spec, 'group')}"
    if text_at(crd, "metadata", "name") != proper_name:
        message = "The name of a CRD must be its plural, a dot and its group."
        yield CrdFault(("metadata", "name"), message)
    if spec.get("scope") not in ("Namespaced", "Cluster"):
        yield CrdFault(("spec", "scope"), "`scope` must be Namespaced or Cluster.")
    if spec.get("preserveUnknownFields") is True:
        yield CrdFault(("spec", "preserveUnknownFields"), "`preserveUnknownFields` cannot be true.")

    versions = list_at(spec, "versions")
    for message in _version_list_faults(versions):
        yield CrdFault(_VERSIONS, message)
    for index, version in enumerate(versions):
        for message in _version_faults(version):
            yield CrdFault((*_VERSIONS, index), message)


def _version_list_faults(versions: list[Json]) -> Iterator[str]:
    storage_count = 0
    name_counts: Counter[str] = Counter()
    for version in versions:
        name_counts[text_at(version, "name")] += 1
        if value_at(version, ("storage",)) is True:
            storage_count += 1

    if storage_count != 1:
        yield "Exactly one version must be the storage version."
    for name, count in name_counts.items():
        if count > 1:
            yield f"There are several versions called {name!r}."
        if not _DNS_LABEL.fullmatch(name):
            yield f"The version {name!r} is no lower-case DNS label."


def _version_faults(version: Json) -> Iterator[str]:
    if mapping_at(version, "schema").get("openAPIV3Schema") is None:
        yield f"The version {text_at(version, 'name')!r} needs a schema."

    for column in list_at(version, "additionalPrinterColumns"):
        name = text_at(column, "name")
        if not name:
            yield "A printer column needs a `name`."
        if text_at(column, "type") not in _COLUMN_TYPES:
            yield f"The type of the column {name!r} must be one of {', '.join(_COLUMN_TYPES)}."
        if not text_at(column, "jsonPath").startswith("."):
            yield f"The `jsonPath` of the column {name!r} must begin with a dot."
