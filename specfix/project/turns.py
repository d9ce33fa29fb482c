"""One run of specfix at a time.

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
    """Wait until no other run changes this project. Download nothing within the block."""
    with exclusive([config.path] if config and config.path.is_file() else []):
        yield


@contextmanager
def exclusive(paths: Iterable[Path]) -> Iterator[None]:
    """Wait until no other run has locked any of these files or folders.

    The locks are on those themselves, so they bind every user, and a killed run leaves none behind.
    """
    by_inode = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            by_inode[status.st_ino, status.st_dev] = path
    with ExitStack() as stack:
        for (inode, device), path in sorted(by_inode.items()):
            from filelock import lock_descriptor

            # Some network file systems have no locks. There, a run that finds a file changed stops.
            with suppress(OSError):
                if sys.platform == "win32":
                    # Windows cannot open a folder, and its locks keep readers out.
                    stand_in = Path(tempfile.gettempdir(), f"specfix-{device:x}-{inode:x}.lock")
                    descriptor = os.open(stand_in, os.O_RDWR | os.O_CREAT)
                else:
                    descriptor = os.open(path, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                lock_descriptor(descriptor)
        yield
