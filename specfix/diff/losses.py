"""Groups removed operations and schemas by the part of the API that they belonged to."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from specfix.diff.change import Change
from specfix.document import text_at
from specfix.spec import Operation, Spec
from specfix.spec.kubernetes import GROUP_VERSION_KIND

_KUBERNETES_PATH = re.compile(
    r"""
    /apis
    /(?P<group> [^/]+\.[^/]+ | [a-z]+ )  # "networking.k8s.io" or "batch"
    /(?P<version> v[0-9]\w* )            # "v1" or "v1beta1"
    (?: / | $ )
    """,
    re.VERBOSE,
)


class Api(NamedTuple):
    """A part of an API: a version of a Kubernetes group, a tag, or the start of some paths."""

    name: str
    kinds: tuple[str, ...]
    """The Kubernetes kinds that it lost."""


class Losses:
    """Finds the `Api` of each removal among some changes. The work is done on first use."""

    def __init__(self, old: Spec, changes: Sequence[Change]) -> None:
        self._old = old
        self._changes = changes

    def api_of(self, change: Change) -> Api | None:
        """The API of a removed operation, or of a removed schema that such an operation used."""
        if change.id == "operation-removed":
            return self._apis.get(change.subject.operations[0])
        if change.id == "schema-removed":
            return self._apis.get(change.subject.schema or "")
        return None

    @cached_property
    def _apis(self) -> dict[str, Api]:
        """The API for each removed operation's label, and for the name of each schema it used."""
        removed: defaultdict[str, list[Operation]] = defaultdict(list)
        for change in self._changes:
            if change.id == "operation-removed":
                operation = self._old.operations_and_callbacks[change.subject.operations[0]]
                removed[_api_name(operation)].append(operation)

        apis: dict[str, Api] = {}
        for name, operations in removed.items():
            api = Api(name, _kinds_of(operations))
            for operation in operations:
                apis[operation.label] = api
            # A schema that several APIs used goes with the first.
            for schema in self._schemas_of(operations):
                apis.setdefault(schema, api)
        return apis

    def _schemas_of(self, operations: list[Operation]) -> set[str]:
        """The named schemas that some operations use, directly or not."""
        names = set()
        for operation in operations:
            for slot in operation.slots():
                for schema in slot.schema.walk():
                    if schema.ref:
                        names.add(schema.ref)
        return self._old.reachable(names)


def _api_name(operation: Operation) -> str:
    """Such as "batch/v1", "pets" for a tag, or "/pets"."""
    match = _KUBERNETES_PATH.match(operation.path)
    if match:
        return f"{match['group']}/{match['version']}"
    if operation.tags:
        return operation.tags[0]
    return "/".join(operation.path.split("/")[:2])


def _kinds_of(operations: list[Operation]) -> tuple[str, ...]:
    kinds = set()
    for operation in operations:
        kind = text_at(operation.keywords.get(GROUP_VERSION_KIND), "kind")
        if kind:
            kinds.add(kind)
    return tuple(sorted(kinds))
