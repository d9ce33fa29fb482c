"""One folder in the place of another, in a single step where the system has one."""

import errno
import shutil
import sys
from pathlib import Path

_AT_FDCWD = -100
_EXCHANGE = 2
"""Both RENAME_EXCHANGE on Linux and RENAME_SWAP on macOS."""


def swap_folders(new: Path, current: Path, retired: Path) -> None:
    """Afterwards the old content is at `new` or at `retired`."""
    if _exchange(bytes(new), bytes(current)):
        return
    try:
        current.rename(retired)
    except OSError as error:
        # An overlay file system, as in containers, cannot rename a folder of a lower layer.
        if error.errno != errno.EXDEV:
            raise
        shutil.move(current, retired)
    try:
        new.rename(current)
    except OSError:
        retired.rename(current)
        raise


def _exchange(one: bytes, other: bytes) -> bool:
    if sys.platform == "win32":
        return False
    try:
        import ctypes

        system = ctypes.CDLL(None)
    except (ImportError, OSError):
        # Python can be built without ctypes, or linked statically.
        return False
    if hasattr(system, "renameat2"):
        return bool(system.renameat2(_AT_FDCWD, one, _AT_FDCWD, other, _EXCHANGE) == 0)
    return hasattr(system, "renamex_np") and system.renamex_np(one, other, _EXCHANGE) == 0
