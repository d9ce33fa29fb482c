"""Warnings, such as for a misspelt key, that point at the calling program's line."""

from __future__ import annotations

import sys
import warnings
from types import FrameType

from .. import PACKAGE

_LIBRARIES = (f"{PACKAGE}.", "kubernetes.", "pydantic.")


def warn_program(message: str) -> None:
    """Give a warning that names the program's line, and not a library's."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith(_LIBRARIES):
        frame = frame.f_back
        level += 1
    warnings.warn(message, stacklevel=level)
