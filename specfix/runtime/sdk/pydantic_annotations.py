"""Finds the classes that the annotation of a pydantic field mentions."""

from __future__ import annotations

import re
from enum import EnumMeta
from typing import (
    Annotated,
    Any,
    ForwardRef,
    Literal,
    NamedTuple,
    get_args,
    get_origin,
)

from pydantic import BaseModel

_ModelMeta = type(BaseModel)


class ForwardName(NamedTuple):
    """A name in a quoted annotation, and the module in which it is written."""

    name: str
    module: str


def names_in(annotation: Any) -> set[str]:
    """Return the names of the classes in an annotation, even of undefined ones.

    An enum or a model also counts as the JSON type that it is read from.
    """
    names = set()
    for part in parts_of(annotation):
        if isinstance(part, ForwardName):
            names.add(part.name)
            continue
        names.add(part.__name__)
        if isinstance(part, EnumMeta):
            names.update(base.__name__ for base in part.__bases__)
        elif isinstance(part, _ModelMeta):
            names.add("dict")
    return names


def models_in(annotation: Any) -> tuple[type, ...]:
    """Return the pydantic models in an annotation."""
    return tuple(part for part in parts_of(annotation) if isinstance(part, _ModelMeta))


def parts_of(
    annotation: Any, module: str = "", open_aliases: tuple[Any, ...] = ()
) -> list[type | ForwardName]:
    """Return each class and each quoted name in an annotation of `module`.

    `open_aliases` are the type aliases that are being read. One may refer to itself.
    """
    if type(annotation) is type:
        # This is the common case, and an SDK has thousands of annotations.
        return [annotation]
    if isinstance(annotation, ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        return [ForwardName(name, module) for name in re.findall(r"\w+", annotation)]

    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Literal:
        return [type(value) for value in arguments]
    if origin is Annotated:
        return parts_of(arguments[0], module, open_aliases)

    parts: list[type | ForwardName] = []
    head = origin or annotation
    if isinstance(head, type):
        parts.append(head)
    elif type(head).__name__ == "TypeAliasType" and head not in open_aliases:
        parts += parts_of(head.__value__, head.__module__, (*open_aliases, head))
    for argument in arguments:
        parts += parts_of(argument, module, open_aliases)
    return parts
