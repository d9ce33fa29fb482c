"""Keys that a program spells otherwise than the wire does."""

from __future__ import annotations

import re
import warnings
from typing import TYPE_CHECKING, Any

from .. import PACKAGE
from .errors import ModelError, suggestion

if TYPE_CHECKING:
    from .codecs import Policy
    from .layout import Layout


def name_stem(name: str) -> str:
    """Clients differ in where they put underscores: `cluster_i_ps`, `_from`."""
    return re.sub(r"_(?=[a-z]s$)", "", name.removeprefix("var_").strip("_"))


def report_stray_key(layout: Layout, key: Any, policy: Policy) -> None:
    """Raise or warn for a key that is no field, or is a second spelling of one."""
    # Keys with `$` are the directives of a strategic merge patch.
    may_be_patch = policy.is_partial or policy.unknown_keys == "warn"
    if policy.unknown_keys == "keep" or (may_be_patch and str(key).startswith("$")):
        return
    if twin := layout.field_for(key):
        reason = f"{key!r} and {twin.key!r} are the same field"
    else:
        known = [*layout.fields, *layout.by_name]
        reason = f"unknown key {key!r}{suggestion(key, known)}"
    if policy.unknown_keys == "refuse":
        raise ModelError(reason).at(key, layout.schema)
    warn_program(f"{layout.model.__name__}: {reason} (it is sent as it is)")


def warn_program(message: str) -> None:
    """Give a warning that names the program's line, and not a library's."""
    warnings.warn(message, stacklevel=_level_of_program())


def _level_of_program() -> int:
    from inspect import currentframe

    libraries = (f"{PACKAGE}.", "kubernetes.", "pydantic.")
    frame, level = currentframe(), 0
    while frame and frame.f_globals.get("__name__", "").startswith(libraries):
        frame, level = frame.f_back, level + 1
    return level
