"""Building codecs from a model's annotations, which thus define what is checked."""

from __future__ import annotations

import sys
from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from types import NoneType, UnionType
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
from .choice import Choice, Hinted, union_codec
from .codecs import ANY, Codec, ListOf, MapOf, Time
from .scalars import SCALAR_CODECS, Day, enum_codec
from .times import SIX_DIGITS

Adapter: TypeAlias = Callable[[Codec, Any], Codec]
"""Given the usual codec for a hint, and that hint, it returns the one to use."""

_DATE_CODECS: dict[type, Codec] = {datetime: Time(is_micro=False), date: Day()}
_MICRO_TIME = Time(is_micro=True)


class Mark:
    """Something in `Annotated[...]` that changes the codec of the type before it."""

    def apply(self, codec: Codec, codec_for: Callable[[Any], Codec]) -> Codec:
        """Return the codec to use in the place of the type's own."""
        raise NotImplementedError


def _keep_codec(codec: Codec, hint: Any) -> Codec:
    return codec


def codec_for(
    hint: Any, may_be_absent: bool = False, adapt: Adapter = _keep_codec
) -> Codec:
    """Return the codec for an annotation, such as `list[Pet] | None`.

    With `may_be_absent`, None in the hint only says that the field is optional.
    """
    origin = get_origin(hint)
    arguments = get_args(hint)

    if origin in (Union, UnionType):
        members = []
        for argument in arguments:
            if argument is not NoneType:
                members.append(codec_for(argument, adapt=adapt))
        has_null = NoneType in arguments and not may_be_absent
        return union_codec(members, has_null)
    if origin in (Annotated, ClassVar):
        inner_hint, *marks = arguments
        if SIX_DIGITS in marks:
            # This is `MicroTime`, the Kubernetes time with six fraction digits.
            return adapt(_MICRO_TIME, hint)
        return _with_marks(codec_for(inner_hint, may_be_absent, adapt), marks, adapt)
    if origin is Literal:
        return enum_codec(arguments)
    if origin is list and arguments:
        return adapt(ListOf(codec_for(arguments[0], adapt=adapt)), hint)
    if origin is dict and arguments:
        return adapt(MapOf(codec_for(arguments[1], adapt=adapt)), hint)

    # A model class has its own codec.
    layout: Codec | None = getattr(hint, "__layout__", None)
    if layout is not None:
        return layout
    return adapt(SCALAR_CODECS.get(hint) or _DATE_CODECS.get(hint) or ANY, hint)


def _with_marks(codec: Codec, marks: list[Any], adapt: Adapter) -> Codec:
    for mark in marks:
        if isinstance(mark, Hinted) and isinstance(codec, Choice):
            # A `Choice` is a union's codec, and this tells it what to try first.
            codec.marks.append(mark)
        elif isinstance(mark, Mark):
            codec = mark.apply(codec, partial(codec_for, adapt=adapt))
    return codec


def hint_of(model: type, name: str) -> Any:
    """Return the annotation of an attribute, or None if the class has none for it.

    `typing.get_type_hints` would resolve all annotations, and those of a program's
    subclass may name types that do not exist at run time.
    """
    for owner in model.__mro__:
        annotations = vars(owner).get("__annotations__", {})
        if name not in annotations:
            continue
        hint = annotations[name]
        if isinstance(hint, str):
            return eval(hint, vars(sys.modules[owner.__module__]))
        return hint
    return None


def class_named(name: str) -> Any:
    """Return the class of this name in the generated package."""
    return getattr(sys.modules[PACKAGE], name)
