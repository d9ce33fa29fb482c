"""Which methods a client has, and what they, their groups and their arguments are called.

A group is the operations that have the same first tag: `pets` in `client.pets.list_pets()`. A
parameter's place is OpenAPI's `in`, such as "query".
"""

import keyword
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from specfix.codegen.names import MAX_NAME, digest, module_name, pascal_case, snake_case
from specfix.spec import Operation, Parameter, Schema, Spec
from specfix.spec.inline import words_for

UNTAGGED = "default"

# The class of a client uses these names itself.
_RESERVED_FOR_GROUPS = {
    "aclose",
    "cached_property",
    "close",
    "detailed",
    "operation",
    "paginate",
    "stream",
    "with_options",
}
_RESERVED_FOR_ARGUMENTS = {"self", "locals", "body", "content_type"}
_ORDER_OF_PLACES = ("path", "query", "header", "cookie", "formData")
# OpenAPI leaves these headers to the client, whatever a parameter says.
_HEADERS_OF_THE_CLIENT = ("accept", "content-type", "authorization")
_PLACEHOLDER = re.compile(r"\{([^{}/]*)\}")


class Method(NamedTuple):
    """The method of one operation."""

    operation: Operation
    group: str
    name: str
    arguments: dict[str, Parameter]
    """By their names in Python."""

    @property
    def dotted(self) -> str:
        """Such as `pets.list_pets`."""
        return f"{self.group}.{self.name}"


def plan_methods(spec: Spec, wanted: Sequence[Operation]) -> dict[str, Method]:
    """The methods of the wanted operations by label, such as `GET /pets`, sorted by group.

    All of the spec's operations are named, so that `include` never changes a name.
    """
    wanted_labels = {operation.label for operation in wanted}
    methods = {}
    for group, operations in sorted(_operations_by_group(spec).items()):
        names = _method_names(group, operations)
        for operation, name in zip(operations, names, strict=True):
            if operation.label in wanted_labels:
                methods[operation.label] = Method(operation, group, name, _arguments(operation))
    return methods


def first_tag(operation: Operation) -> str:
    """The tag that decides an operation's group, or "" if it has none."""
    return operation.tags[0] if operation.tags else ""


def group_module(group: str) -> str:
    """What the names of a group's modules end in, such as `pets` in `_sync_pets`."""
    name = group.strip("_")
    if name.isascii():
        return name
    return module_name(name)


def argument_place(parameter: Parameter) -> str:
    """Where an argument goes: path, query, header, cookie or form."""
    if parameter.place == "formData":
        return "form"
    return parameter.place


def _operations_by_group(spec: Spec) -> dict[str, list[Operation]]:
    by_group: dict[str, list[Operation]] = {}
    group_by_class: dict[str, str] = {}
    for operation in spec.operations.values():
        if operation.is_webhook:
            continue
        group = _identifier(first_tag(operation), _RESERVED_FOR_GROUPS) or UNTAGGED
        # Tags such as `v2` and `v_2` would need the same class, so they share the first's group.
        group = group_by_class.setdefault(pascal_case(group), group)
        by_group.setdefault(group, []).append(operation)
    return by_group


def _method_names(group: str, operations: list[Operation]) -> list[str]:
    """A distinct name for each of a group's operations."""
    full_names = [_identifier(words_for(operation)) for operation in operations]
    taken = set(full_names)
    names = [_without_group(name, group, taken) for name in full_names]

    # Names that clash get their HTTP method, then a digest, and as a last resort a number.
    for index in _clashing(names):
        names[index] = _suffixed(names[index], operations[index].method.lower())
    for index in _clashing(names):
        names[index] = _suffixed(names[index], digest(operations[index].label))
    return _numbered(names, originals=names)


def _without_group(name: str, group: str, taken: set[str]) -> str:
    """`issue_create_issue` is `create_issue` in the group `issue`, unless that name is taken."""
    rest = name.removeprefix(group.rstrip("_") + "_")
    short_name = _identifier(rest)
    if not short_name or short_name in taken or rest[0].isdigit():
        return name
    return short_name


def _clashing(names: list[str]) -> list[int]:
    """The indexes of the names that occur more than once."""
    counts = Counter(names)
    return [index for index, name in enumerate(names) if counts[name] > 1]


def _suffixed(name: str, suffix: str | int) -> str:
    return f"{name.rstrip('_')}_{suffix}"


def _arguments(operation: Operation) -> dict[str, Parameter]:
    """An operation's parameters by their names in Python."""
    parameters = _path_parameters(operation) + _other_parameters(operation)
    parameters.sort(key=lambda parameter: _ORDER_OF_PLACES.index(parameter.place))

    # If parameters in two places share a name, the later one gets a suffix: `id`, `id_query`.
    names = []
    first_places: dict[str, str] = {}
    for parameter in parameters:
        name = _identifier(parameter.name) or "value"
        first_place = first_places.setdefault(name, parameter.place)
        if name in _RESERVED_FOR_ARGUMENTS or parameter.place != first_place:
            name = f"{name}_{argument_place(parameter)}"
        names.append(name)

    wire_names = [parameter.name for parameter in parameters]
    return dict(zip(_numbered(names, wire_names), parameters, strict=True))


def _path_parameters(operation: Operation) -> list[Parameter]:
    """A required parameter for each placeholder in the path, whatever the spec declares."""
    # Some specs have a query or a fragment in a path.
    path, *_ = re.split("[?#]", operation.path)
    parameters = []
    for name in dict.fromkeys(_PLACEHOLDER.findall(path)):
        # An operation's parameters are keyed by place and name, such as "path id".
        declared = operation.parameters.get(f"path {name}")
        if declared is None:
            parameters.append(_undeclared_path_parameter(operation, name))
        else:
            parameters.append(declared._replace(required=True))
    return parameters


def _undeclared_path_parameter(operation: Operation, name: str) -> Parameter:
    return Parameter(
        location=(),
        name=name,
        place="path",
        style="simple",
        explode=False,
        required=True,
        deprecated=False,
        description="",
        schema=Schema(operation.location, types=("string",)),
        keywords={},
    )


def _other_parameters(operation: Operation) -> list[Parameter]:
    """The parameters outside the path, with the fields of a form in Swagger."""
    parameters = []
    for parameter in operation.parameters.values():
        if parameter.place == "header" and parameter.name.lower() in _HEADERS_OF_THE_CLIENT:
            parameters.append(parameter._replace(required=False))
        elif parameter.place in ("query", "header", "cookie") and parameter.name:
            parameters.append(parameter)

    if operation.body:
        # A field may be given in `body` instead, so none is required as an argument.
        for field in operation.body.fields.values():
            parameters.append(field._replace(required=False, content=None))
    return parameters


def _numbered(names: list[str], originals: list[str]) -> list[str]:
    """The names, with a number on each repeated one: `page_size`, `page_size_2`.

    `originals` has the text that each name was made from. Among equal names, the one that equals
    its original gets no number, or else the one whose original sorts first. The order in the spec
    therefore never changes a name.
    """
    if len(set(names)) == len(names):
        return names

    def priority(index: int) -> tuple[bool, str]:
        is_renamed = originals[index] != names[index]
        return is_renamed, originals[index]

    distinct_names = list(names)
    taken = set(names)
    kept = set()
    for index in sorted(range(len(names)), key=priority):
        name = names[index]
        if name in kept:
            distinct_names[index] = _with_free_number(name, taken)
            taken.add(distinct_names[index])
        else:
            kept.add(name)
    return distinct_names


def _with_free_number(name: str, taken: set[str]) -> str:
    number = 2
    while _suffixed(name, number) in taken:
        number += 1
    return _suffixed(name, number)


def _identifier(text: str, reserved: Collection[str] = ()) -> str:
    """A text as a Python name in snake_case, or "" if it has no letter or digit."""
    name = snake_case(text)
    if len(name) > MAX_NAME:
        name = f"{name[:MAX_NAME]}_{digest(name)}"
    if name and not name[0].isidentifier():
        # A name cannot start with a digit, so `2fa` becomes `n2fa`.
        return f"n{name}"
    if keyword.iskeyword(name) or name in reserved:
        return f"{name}_"
    return name
