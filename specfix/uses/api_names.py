"""The names by which programs know a package's classes and operations."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from specfix.codegen.plan import Plan, PlannedClass
from specfix.spec import Body, Operation
from specfix.spec.shapes import Record, Shape, records_in

# Generated SDKs have variants of each method, with these suffixes.
_SDK_SUFFIX = re.compile(r"(_with_http_info|_without_preload_content|_async)$")
_KUBERNETES_CLIENTS = ("kubernetes", "kubernetes_asyncio")


class Candidates(NamedTuple):
    """The operations that a call of a method may run."""

    operations: list[Operation]
    is_certain: bool


def normalized(name: str) -> str:
    """A name in lower case without separators: "hostips" for `host_ips` and `hostIPs`."""
    return re.sub(r"[\W_]", "", name).lower()


class ApiNames:
    """The names in a generated package, and in SDKs that other generators make of its spec."""

    def __init__(self, plan: Plan, modules: Collection[str]) -> None:
        """`modules` names the packages that hold the classes. If it is empty, any package may."""
        self.plan = plan
        self._modules = modules
        self._keys: dict[Record, dict[str, str]] = {}

    def class_for(self, dotted_name: str) -> PlannedClass | None:
        """The class that an imported name, such as "api.Pet", may be."""
        return self.plan.by_name.get(dotted_name.rpartition(".")[2])

    def is_ours(self, dotted_name: str) -> bool:
        """Whether an imported name comes from the package or its SDK."""
        parts = dotted_name.split(".")
        if not self._modules or parts[0] in _KUBERNETES_CLIENTS:
            return True
        return any(module in parts for module in self._modules)

    def key_for(self, record: Record, name: str) -> str | None:
        """The property that an attribute, an argument or a key stands for."""
        if record not in self._keys:
            self._keys[record] = self._keys_of(record)
        keys = self._keys[record]
        # openapi-generator puts `var_` before a name that Python reserves.
        return keys.get(name) or keys.get(normalized(name.removeprefix("var_")))

    def _keys_of(self, record: Record) -> dict[str, str]:
        """A record's properties, by their normalized names and by their attributes."""
        keys = {normalized(key): key for key in record.members}
        planned = self.plan.by_name.get(self.plan.names.get(record, ""))
        if planned is not None:
            for key, attribute in planned.attributes.items():
                keys[attribute] = key
        return keys

    def operations_for(self, method: str, receiver_names: Collection[str]) -> Candidates:
        """The operations that a method name may stand for.

        The receiver is the object whose method is called. The operations are certain if it is
        named after their OpenAPI tag, as in `pets.list_pets` or `PetsApi().list_pets`.
        """
        operations = self._by_method.get(normalized(_SDK_SUFFIX.sub("", method)), [])
        tags = {normalized(name).removesuffix("api") for name in receiver_names}
        confirmed = [operation for operation in operations if _tag_of(operation) in tags]
        if confirmed:
            return Candidates(confirmed, is_certain=True)
        # A single word, such as `get`, is the name of too many other methods.
        if "_" not in method.strip("_"):
            return Candidates([], is_certain=False)
        return Candidates(operations, is_certain=False)

    def body_of(self, operation: Operation) -> list[Shape]:
        """A list with the shape of an operation's request body, or [] if that holds no model."""
        if operation.body is None:
            return []
        shape = self._shape_of(operation.body)
        # A body can lack a model: Kubernetes, for one, describes every patch as a free-form object.
        if shape is None or not records_in(shape):
            return []
        return [shape]

    def reply_of(self, operation: Operation) -> list[Shape]:
        """The shapes that an operation's method can return."""
        shapes = []
        for status, response in operation.responses.items():
            if status.startswith("2"):
                shape = self._shape_of(response)
                if shape is not None:
                    shapes.append(shape)
        return shapes

    def _shape_of(self, body: Body) -> Shape | None:
        """The shape of a body in its first media type."""
        if not body.content:
            return None
        return self.plan.shaper.shape_at(next(iter(body.content.values())))

    @cached_property
    def _by_method(self) -> dict[str, list[Operation]]:
        """The operations, by each normalized name that their methods may have."""
        operations = defaultdict(list)
        for label, operation in self.plan.spec.operations.items():
            name = normalized(operation.id)
            # SDKs drop the tag from the name: Kubernetes' client anywhere, and others at the start.
            names = {name, name.replace(_tag_of(operation), "", 1)}
            if label in self.plan.methods:
                names.add(normalized(self.plan.methods[label].name))
            for method in names - {""}:
                operations[method].append(operation)
        return operations


def _tag_of(operation: Operation) -> str:
    """The normalized name of the group of methods that an operation is in."""
    if operation.tags:
        return normalized(operation.tags[0])
    return "default"
