"""The package's classes, for annotations. Each is imported when it is first asked for.

Importing them by name would load every class that a model refers to, directly or not.
Importing them for type checkers only would make `typing.get_type_hints` fail.
"""

import sys
from typing import TYPE_CHECKING

from . import PACKAGE

if TYPE_CHECKING:
    from .. import *
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(sys.modules[PACKAGE], name)
