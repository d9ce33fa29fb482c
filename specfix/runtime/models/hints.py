"""Codecs from a model's annotations, so that what a class says is what it checks."""

from __future__ import annotations

import sys
from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from types import UnionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    TypeAlias,
    Union,
    get_args,
    get_origin,
)

from .. import PACKAGE
from .choice import Choice, Hinted
from .codecs import (
    ANY,
    TEXT,
    Codec,
    Day,
    ListOf,
    MapOf,
    Mark,
    Nullable,
    Number,
    OneOfValues,
    Scalar,
    Time,
)
from .times import SIX_DIGITS

Adapter: TypeAlias = Callable[[Codec, Any], Codec]
"""Given the usual codec for a hint, and that hint, gives the one to use."""

_SCALARS: dict[type, Scalar] = {
    str: TEXT,
    int: Scalar(int, "an integer"),
    float: Number(),
    bool: Scalar(bool, "a boolean"),
}
_SIMPLE: dict[object, Codec] = {datetime: Time(is_micro=False), date: Day()}
_MICRO_TIME = Time(is_micro=True)


def codec_for(
    hint: Any, may_be_absent: bool = False, adapt: Adapter = lambda codec, _: codec
) -> Codec:
    """With `may_be_absent`, None in the hint only says that the field is optional."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        members = [codec_for(a, adapt=adapt) for a in arguments if a is not type(None)]
        nullable = len(members) < len(arguments) and not may_be_absent
        if ANY in members:
            return ANY
        if len(members) > 1:
            return Choice(members, nullable)
        return Nullable(members[0]) if nullable else members[0]
    if origin is Annotated and SIX_DIGITS in arguments[1:]:
        return adapt(_MICRO_TIME, hint)
    if origin in (Annotated, ClassVar):
        codec = codec_for(arguments[0], may_be_absent, adapt)
        for mark in arguments[1:]:
            if isinstance(mark, Hinted) and isinstance(codec, Choice):
                codec.marks.append(mark)
            elif isinstance(mark, Mark):
                codec = mark.apply(codec, partial(codec_for, adapt=adapt))
        return codec
    if origin is Literal:
        kinds = dict.fromkeys(type(value) for value in arguments)
        return OneOfValues(arguments, [_SCALARS.get(kind, TEXT) for kind in kinds])
    if origin is list and arguments:
        return adapt(ListOf(codec_for(arguments[0], adapt=adapt)), hint)
    if origin is dict and arguments:
        return adapt(MapOf(codec_for(arguments[1], adapt=adapt)), hint)
    layout: Codec | None = getattr(hint, "__layout__", None)
    return layout or adapt(_SCALARS.get(hint) or _SIMPLE.get(hint) or ANY, hint)


def hint_of(model: type, name: str) -> Any:
    """The annotation of an attribute, or None if the class has none for it.

    `typing.get_type_hints` would also resolve those of a subclass, which may not exist.
    """
    for owner in model.__mro__:
        if name in (annotations := vars(owner).get("__annotations__", {})):
            hint = annotations[name]
            names = vars(sys.modules[owner.__module__])
            return eval(hint, names) if isinstance(hint, str) else hint
    return None


def class_named(name: str) -> Any:
    """The class of this name in the same package."""
    return getattr(sys.modules[PACKAGE], name)
