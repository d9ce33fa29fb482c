"""The rules for what a CRD says beside its schemas: its names, scope and versions."""

import re
from collections import Counter
from collections.abc import Iterator

from specfix.document import Json, list_at, mapping_at, text_at, value_at
from specfix.kubernetes.crd_rules.keywords import CrdFault

_LABEL = re.compile(r"[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?")
_COLUMN_TYPES = ("integer", "number", "string", "boolean", "date")


def manifest_faults(crd: Json) -> Iterator[CrdFault]:
    """Where and why a server would refuse the rest of an `apiextensions.k8s.io/v1` CRD."""
    spec = mapping_at(crd, "spec")
    name = f"{text_at(spec, 'names', 'plural')}.{text_at(spec, 'group')}"
    if text_at(crd, "metadata", "name") != name:
        yield ("metadata", "name"), "The name of a CRD must be its plural, a dot and its group."
    if spec.get("scope") not in ("Namespaced", "Cluster"):
        yield ("spec", "scope"), "`scope` must be Namespaced or Cluster."
    if spec.get("preserveUnknownFields") is True:
        yield ("spec", "preserveUnknownFields"), "`preserveUnknownFields` cannot be true."
    versions = list_at(spec, "versions")
    if sum(value_at(each, ("storage",)) is True for each in versions) != 1:
        yield ("spec", "versions"), "Exactly one version must be the storage version."
    for version, count in Counter(text_at(each, "name") for each in versions).items():
        if count > 1:
            yield ("spec", "versions"), f"There are several versions called {version!r}."
        if not _LABEL.fullmatch(version):
            yield ("spec", "versions"), f"The version {version!r} is no lower-case DNS label."
    for index, each in enumerate(versions):
        for message in _version_faults(each):
            yield ("spec", "versions", index), message


def _version_faults(version: Json) -> Iterator[str]:
    if mapping_at(version, "schema").get("openAPIV3Schema") is None:
        yield f"The version {text_at(version, 'name')!r} needs a schema."
    for column in list_at(version, "additionalPrinterColumns"):
        if not (name := text_at(column, "name")):
            yield "A printer column needs a `name`."
        if text_at(column, "type") not in _COLUMN_TYPES:
            yield f"The type of the column {name!r} must be one of {', '.join(_COLUMN_TYPES)}."
        if not text_at(column, "jsonPath").startswith("."):
            yield f"The `jsonPath` of the column {name!r} must begin with a dot."
