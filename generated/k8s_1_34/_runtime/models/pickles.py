"""Opens the pickles that specfix 0.1 wrote, which name support modules elsewhere."""

import sys

from .. import PACKAGE
from . import codecs, errors, times

_MOVED = {"_codecs": codecs, "_errors": errors, "_times": times}


def register_moved_modules() -> None:
    """Let pickle find each module under the name that it had."""
    for name, module in _MOVED.items():
        sys.modules[f"{PACKAGE}.{name}"] = module
