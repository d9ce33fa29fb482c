"""Gives an enum class more values. It stays the same class, with the same members."""

from __future__ import annotations

import re
from contextlib import suppress
from enum import Enum, EnumMeta
from typing import Any

from .correction import Correction, Gone


def correct_enum(cls: Any, correction: Correction) -> None:
    """Add the values that a correction lists, or with no list, allow any value."""
    values = (correction.also or {}).get("enum")
    if issubclass(cls, Enum):
        for value in values or ():
            if all(member.value != value for member in cls):
                _add_member(cls, value)
        if values is None:
            _allow_any(cls)
    elif getattr(cls, "attribute_map", None) == {}:
        # Such a class only names the values. The SDK reads any.
        for value in values or ():
            if value not in vars(cls).values():
                setattr(cls, _free_name(cls, value), value)
    else:
        raise Gone("it is no longer an enum")


def _add_member(cls: Any, value: Any) -> None:
    member = _new_member(cls, value)
    # Enum's own __setattr__ refuses members.
    type.__setattr__(cls, member.name, member)
    cls._member_names_.append(member.name)
    cls._member_map_[member.name] = cls._value2member_map_[value] = member


def _allow_any(cls: Any) -> None:
    if type(cls).__call__ is not EnumMeta.__call__:
        # Speakeasy's open enums hand back what they do not know.
        return
    kinds = {type(member.value) for member in cls}
    stock = cls._missing_

    def unlisted(cls: Any, value: Any) -> Any:
        with suppress(ValueError):
            if (member := stock(value)) is not None:
                return member
        if type(value) not in kinds:
            return None
        return cls._value2member_map_.setdefault(value, _new_member(cls, value))

    cls._missing_ = classmethod(unlisted)


def _new_member(cls: Any, value: Any) -> Any:
    base = cls._member_type_
    member = object.__new__(cls) if base is object else base.__new__(cls, value)
    vars(member).update(_name_=_free_name(cls, value), _value_=value, __objclass__=cls)
    return member


def _free_name(cls: type, value: Any) -> str:
    """`SMS` for "sms", as generators name their members."""
    name = re.sub(r"\W+", "_", str(value)).strip("_").upper()
    name = name if name.isidentifier() else f"VALUE_{name}"
    while hasattr(cls, name):
        name += "_"
    return name
