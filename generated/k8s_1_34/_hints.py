"""Codecs from a model's annotations, so that what a class says is what it checks."""

from __future__ import annotations

import sys
from datetime import date, datetime
from types import UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin

from ._choice import Choice, Nullable, Tagged
from ._codecs import ANY, TEXT, Codec, Day, ListOf, MapOf, OneOfValues, Scalar, Time
from ._times import SIX_DIGITS

_SCALARS: dict[type, Scalar] = {
    str: TEXT,
    int: Scalar(int, "an integer"),
    float: Scalar(float, "a number"),
    bool: Scalar(bool, "a boolean"),
}
_SIMPLE: dict[object, Codec] = {datetime: Time(is_micro=False), date: Day()}
_MICRO_TIME = Time(is_micro=True)


def codec_for(hint: Any, may_be_absent: bool = False) -> Codec:
    """With `may_be_absent`, None in the hint only says that the field is optional."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        members = [codec_for(each) for each in arguments if each is not type(None)]
        nullable = len(members) < len(arguments) and not may_be_absent
        if ANY in members:
            return ANY
        if len(members) > 1:
            return Choice(members, nullable)
        return Nullable(members[0]) if nullable else members[0]
    if origin is Annotated and SIX_DIGITS in arguments[1:]:
        return _MICRO_TIME
    if origin in (Annotated, ClassVar):
        codec = codec_for(arguments[0], may_be_absent)
        if isinstance(codec, Choice):
            codec.tags += [mark for mark in arguments if isinstance(mark, Tagged)]
        return codec
    if origin is Literal:
        kinds = dict.fromkeys(type(value) for value in arguments)
        return OneOfValues(arguments, [_SCALARS.get(kind, TEXT) for kind in kinds])
    if origin is list and arguments:
        return ListOf(codec_for(arguments[0]))
    if origin is dict and arguments:
        return MapOf(codec_for(arguments[1]))
    layout: Codec | None = getattr(hint, "__layout__", None)
    return layout or _SCALARS.get(hint) or _SIMPLE.get(hint) or ANY


def hint_of(model: type, name: str) -> Any:
    """The annotation of an attribute, or None if the class has none for it."""
    for owner in model.__mro__:
        if name in (annotations := getattr(owner, "__annotations__", {})):
            hint = annotations[name]
            if not isinstance(hint, str):
                return hint
            # As typing.get_type_hints does, but with classes loaded on demand.
            return eval(hint, {}, _Names(vars(sys.modules[owner.__module__])))
    return None


def class_named(name: str) -> Any:
    return getattr(sys.modules[__name__.rpartition(".")[0]], name)


class _Names(dict[str, Any]):
    """A module's names, and the classes that it imports for type checkers only."""

    def __missing__(self, name: str) -> Any:
        if name.islower():
            raise KeyError(name)
        return class_named(name)
