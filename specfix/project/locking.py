"""File locks that let one run of specfix at a time change a project.

A run locks its project's config first, and then all the folders that it writes in at once. So no
two runs can wait for each other.
"""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from specfix.project.config import Config


@contextmanager
def exclusive_project(config: Config | None) -> Iterator[None]:
    """Locks a project for the block. Other runs wait, so download nothing within it."""
    paths = []
    if config and config.path.is_file():
        paths.append(config.path)
    with exclusive(paths):
        yield


@contextmanager
def exclusive(paths: Iterable[Path]) -> Iterator[None]:
    """Locks these files or folders for the block, waiting for any other run that holds one.

    There are no separate lock files, except on Windows. So the locks work across users, and a
    killed run leaves none behind.
    """
    paths_by_inode = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            paths_by_inode[status.st_ino, status.st_dev] = path

    with ExitStack() as stack:
        # Every run locks in the same order, whatever names it has for the files.
        for (inode, device), path in sorted(paths_by_inode.items()):
            # filelock takes a while to import, and a run that only reads locks nothing.
            from filelock import lock_descriptor

            # Some network file systems have no locks, so the run goes on without one. It still
            # stops if `writing.Batch` finds that a file was changed in the meantime.
            with suppress(OSError):
                descriptor = _open_for_locking(path, inode, device)
                stack.callback(os.close, descriptor)
                lock_descriptor(descriptor)
        yield


def _open_for_locking(path: Path, inode: int, device: int) -> int:
    if sys.platform == "win32":
        # Windows cannot open a folder, and its locks keep readers out, so another file is locked.
        lock_file = Path(tempfile.gettempdir(), f"specfix-{device:x}-{inode:x}.lock")
        return os.open(lock_file, os.O_RDWR | os.O_CREAT)
    return os.open(path, os.O_RDONLY)
