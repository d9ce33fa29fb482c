"""Operations and schemas that went together, because one part of an API was withdrawn."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from specfix.diff.change import Change
from specfix.document import text_at
from specfix.spec import Operation, Spec
from specfix.spec.kubernetes import GROUP_VERSION_KIND

_API_VERSION = re.compile(r"/apis/([^/]+\.[^/]+|[a-z]+)/(v[0-9]\w*)(?:/|$)")


class Api(NamedTuple):
    """A part of an API: a Kubernetes group's version, a tag, or the start of some paths."""

    name: str
    kinds: tuple[str, ...]
    """The Kubernetes kinds that it lost."""


class Losses:
    """Sorts the removals among some changes. It does no work until it is asked."""

    def __init__(self, old: Spec, changes: Sequence[Change]) -> None:
        self._old, self._changes = old, changes

    def api_of(self, change: Change) -> Api | None:
        """For a removed operation, or a schema that went with one, the API that lost it."""
        if change.id == "operation-removed":
            return self._apis.get(change.subject.operations[0])
        return (
            self._apis.get(change.subject.schema or "") if change.id == "schema-removed" else None
        )

    @cached_property
    def _apis(self) -> dict[str, Api]:
        """By an operation's label or a schema's name."""
        by_name: defaultdict[str, list[Operation]] = defaultdict(list)
        for change in self._changes:
            if change.id == "operation-removed":
                operation = self._old.operations_and_callbacks[change.subject.operations[0]]
                by_name[_name_of(operation)].append(operation)
        apis: dict[str, Api] = {}
        for name, operations in by_name.items():
            kinds = {text_at(each.keywords.get(GROUP_VERSION_KIND), "kind") for each in operations}
            slots = (slot for each in operations for slot in each.slots())
            schemas = self._old.reachable(
                s.ref for slot in slots for s in slot.schema.walk() if s.ref
            )
            keys = *(each.label for each in operations), *schemas
            apis = dict.fromkeys(keys, Api(name, tuple(sorted(kinds - {""})))) | apis
        return apis


def _name_of(operation: Operation) -> str:
    if found := _API_VERSION.match(operation.path):
        return f"{found[1]}/{found[2]}"
    return next(iter(operation.tags), "/".join(operation.path.split("/")[:2]))
