"""Gives every module the package's classes, as `models`.

With `from . import classes` in each module, pyright would list the whole package for
each, and run out of memory on a large one.
"""

from . import classes as models

__all__ = ["models"]
