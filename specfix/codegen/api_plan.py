"""Which methods a client has, and what they, their groups and their arguments are called."""

import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from specfix.codegen.names import MAX_NAME, digest, module_name, pascal_case, snake_case
from specfix.spec import Operation, Parameter, Schema, Spec
from specfix.spec.inline import words_for

UNTAGGED = "default"

# Names that no group of a client may have, and that no argument of a method may.
_CLIENTS_OWN = {"close", "aclose", "operation", "with_options", "detailed", "paginate", "stream"}
_CLIENTS_OWN |= {"cached_property"}
_METHODS_OWN = {"self", "locals", "body", "content_type"}
_PLACES = ("path", "query", "header", "cookie", "formData")
# OpenAPI leaves these to the client, whatever a parameter says.
_SET_BY_CLIENT = ("accept", "content-type", "authorization")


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
    """By label. The whole spec is named, so that `include` never changes a name."""
    by_group: defaultdict[str, list[Operation]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for operation in spec.operations.values():
        if not operation.is_webhook:
            group = _identifier(next(iter(operation.tags), ""), _CLIENTS_OWN) or UNTAGGED
            # Tags that differ only in their spelling would need the same class.
            by_group[spellings.setdefault(pascal_case(group), group)].append(operation)
    labels = {each.label for each in wanted}
    return {
        operation.label: Method(operation, group, name, _arguments(operation))
        for group, operations in sorted(by_group.items())
        for operation, name in zip(operations, _method_names(group, operations), strict=True)
        if operation.label in labels
    }


def group_module(group: str) -> str:
    """What the names of a group's modules end in."""
    return module_name(group.strip("_")) if not group.isascii() else group.strip("_")


def place_of(parameter: Parameter) -> str:
    """Where an argument goes: path, query, header, cookie or form."""
    return parameter.place.removesuffix("Data")


def _method_names(group: str, operations: list[Operation]) -> list[str]:
    """`issueCreateIssue` becomes `issue.create_issue`, unless another is called so already."""
    whole = [_identifier(words_for(each), ()) for each in operations]
    prefix, taken = group.rstrip("_") + "_", set(whole)
    short = [_identifier(name.removeprefix(prefix), ()) for name in whole]
    names = [
        cut if cut and cut not in taken and not name.removeprefix(prefix)[:1].isdigit() else name
        for name, cut in zip(whole, short, strict=True)
    ]
    for tell_apart in (lambda each: each.method.lower(), lambda each: digest(each.label)):
        uses = Counter(names)
        names = [
            f"{name.rstrip('_')}_{tell_apart(each)}" if uses[name] > 1 else name
            for name, each in zip(names, operations, strict=True)
        ]
    return _numbered(names)


def _arguments(operation: Operation) -> dict[str, Parameter]:
    """Of two with one name, the later place gets its place as a suffix: `id`, `id_query`."""
    fields = operation.body.fields if operation.body else {}
    parameters = [
        *_declared(operation),
        *(p._replace(required=False, content=None) for p in fields.values()),
    ]
    parameters.sort(key=lambda each: _PLACES.index(each.place))
    plain = [_identifier(each.name, ()) or "value" for each in parameters]
    places: dict[str, str] = dict.fromkeys(_METHODS_OWN, "")
    names = [
        name if places.setdefault(name, each.place) == each.place else f"{name}_{place_of(each)}"
        for name, each in zip(plain, parameters, strict=True)
    ]
    return dict(zip(_numbered(names, [each.name for each in parameters]), parameters, strict=True))


def _declared(operation: Operation) -> Iterable[Parameter]:
    """The parameters, where the path's placeholders have the last word on those of the path."""
    for name in dict.fromkeys(re.findall(r"\{([^{}/]*)\}", re.split("[?#]", operation.path)[0])):
        undeclared = Parameter(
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
        yield operation.parameters.get(f"path {name}", undeclared)._replace(required=True)
    for each in operation.parameters.values():
        if each.place == "header" and each.name.lower() in _SET_BY_CLIENT:
            yield each._replace(required=False)
        elif each.place in ("query", "header", "cookie") and each.name:
            yield each


def _numbered(names: list[str], keys: Sequence[str] = ()) -> list[str]:
    """Each name once. A key that is spelt so already keeps it, whatever the order."""
    if len(set(names)) == len(names):
        return names
    keys, result, taken = keys or names, list(names), set()
    for index in sorted(range(len(names)), key=lambda i: (keys[i] != names[i], keys[i])):
        number = 1
        while result[index] in taken or (number > 1 and result[index] in names):
            number += 1
            result[index] = f"{names[index].rstrip('_')}_{number}"
        taken.add(result[index])
    return result


def _identifier(text: str, reserved: Iterable[str]) -> str:
    name = snake_case(text)
    if len(name) > MAX_NAME:
        name = f"{name[:MAX_NAME]}_{digest(name)}"
    if name and not name[0].isidentifier():
        return f"n{name}"
    return f"{name}_" if keyword.iskeyword(name) or name in reserved else name
