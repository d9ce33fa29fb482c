"""Gives an enum class more values. It stays the same class, with the same members."""

from __future__ import annotations

import re
from enum import Enum, EnumMeta
from typing import Any

from .correction import Correction, Gone


def correct_enum(cls: Any, correction: Correction) -> None:
    """Add the values that a correction lists. If it lists none, allow any value."""
    schema = correction.also or {}
    values = schema.get("enum", ())

    if issubclass(cls, Enum):
        if "enum" not in schema:
            _allow_any_value(cls)
        for value in values:
            if all(member.value != value for member in cls):
                _add_member(cls, value)
    elif getattr(cls, "attribute_map", None) == {}:
        # A class with an empty `attribute_map` is a list of constants. The SDK already
        # accepts any value, so only the constants are added.
        for value in values:
            if value not in vars(cls).values():
                setattr(cls, _free_name(cls, value), value)
    else:
        raise Gone("it is no longer an enum")


def _add_member(cls: Any, value: Any) -> None:
    member = _new_member(cls, value)
    # Enum's own __setattr__ refuses members.
    type.__setattr__(cls, member.name, member)
    cls._member_names_.append(member.name)
    cls._member_map_[member.name] = member
    cls._value2member_map_[value] = member


def _allow_any_value(cls: Any) -> None:
    """Have the class make a member for each unlisted value of its own type."""
    if type(cls).__call__ is not EnumMeta.__call__:
        # A metaclass with its own `__call__` is taken for Speakeasy's (an SDK
        # generator), whose enums already accept unknown values.
        return
    value_types = {type(member.value) for member in cls}
    original_missing = cls._missing_

    def missing(cls: Any, value: Any) -> Any:
        try:
            member = original_missing(value)
        except ValueError:
            member = None
        if member is not None:
            return member
        if type(value) not in value_types:
            return None
        return cls._value2member_map_.setdefault(value, _new_member(cls, value))

    cls._missing_ = classmethod(missing)


def _new_member(cls: Any, value: Any) -> Any:
    # `_member_type_` is the mixed-in type, such as `str`, or `object` if there is none.
    if cls._member_type_ is object:
        member = object.__new__(cls)
    else:
        member = cls._member_type_.__new__(cls, value)
    vars(member).update(_name_=_free_name(cls, value), _value_=value, __objclass__=cls)
    return member


def _free_name(cls: type, value: Any) -> str:
    """Return a name for a new member as a generator would, such as `SMS` for "sms"."""
    name = re.sub(r"\W+", "_", str(value)).strip("_").upper()
    if not name.isidentifier():
        name = f"VALUE_{name}"
    while hasattr(cls, name):
        name += "_"
    return name
