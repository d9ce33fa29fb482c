"""The names by which programs know a package's classes and operations."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from specfix.codegen.plan import Plan, PlannedClass
from specfix.spec import Operation
from specfix.spec.shapes import Record, Shape, records_in

_SDK_SUFFIX = re.compile(r"(_with_http_info|_without_preload_content|_async)$")


def folded(name: str) -> str:
    """A name without its spelling, so that `host_ips`, `host_i_ps` and `hostIPs` are one."""
    return re.sub(r"[\W_]", "", name).lower()


class ApiNames:
    """For a generated package, and for the SDKs that other generators make of the same spec."""

    def __init__(self, plan: Plan, modules: Collection[str]) -> None:
        """`modules` has the packages that are known to hold the classes. If none, any may."""
        self.plan, self._modules = plan, modules
        self._keys: dict[Record, dict[str, str]] = {}

    def class_for(self, dotted: str) -> PlannedClass | None:
        """The class that an imported name may be."""
        return self.plan.meaning_of(dotted.rpartition(".")[2]) if "." in dotted else None

    def is_ours(self, dotted: str) -> bool:
        """Whether an imported name comes from the package or its SDK."""
        parts = dotted.split(".")
        is_client = parts[0] in ("kubernetes", "kubernetes_asyncio")
        return is_client or not self._modules or any(each in parts for each in self._modules)

    def key_for(self, record: Record, name: str) -> str | None:
        """The property that an attribute, an argument or a key stands for."""
        if record not in self._keys:
            planned = self.plan.by_name.get(self.plan.names.get(record, ""))
            own = {name: key for key, name in planned.attributes.items()} if planned else {}
            self._keys[record] = {folded(key): key for key in record.members} | own
        keys = self._keys[record]
        return keys.get(name) or keys.get(folded(name.removeprefix("var_")))

    def operations_for(
        self, method: str, receiver: Collection[str]
    ) -> tuple[list[Operation], bool]:
        """Those that a method may be, and whether the names of its receiver confirm that."""
        candidates = self._methods.get(folded(_SDK_SUFFIX.sub("", method)), [])
        groups = {folded(each).removesuffix("api") for each in receiver}
        if confirmed := [operation for group, operation in candidates if group in groups]:
            return confirmed, True
        # A single word, such as `get`, is the name of too many other methods.
        if "_" not in method.strip("_"):
            return [], False
        return [operation for _, operation in candidates], False

    def body_of(self, operation: Operation) -> list[Shape]:
        """What an operation is sent."""
        content = operation.body.content if operation.body else {}
        shapes = [self.plan.shaper.shape_at(each) for each in list(content.values())[:1]]
        # Kubernetes describes every patch as a free-form object.
        return [each for each in shapes if records_in(each)]

    def reply_of(self, operation: Operation) -> list[Shape]:
        """What an operation's method returns."""
        replies = (each for status, each in operation.responses.items() if status[:1] == "2")
        return [self.plan.shaper.shape_at(s) for r in replies for s in list(r.content.values())[:1]]

    @cached_property
    def _methods(self) -> dict[str, list[tuple[str, Operation]]]:
        methods = defaultdict(list)
        for label, operation in self.plan.spec.operations.items():
            tag, name = folded(next(iter(operation.tags), "default")), folded(operation.id)
            # Kubernetes' client takes the group out of each name, and others do so at the start.
            names = {name, name.replace(tag, "", 1)}
            if own := self.plan.methods.get(label):
                names.add(folded(own.name))
            for each in names - {""}:
                methods[each].append((tag, operation))
        return methods
