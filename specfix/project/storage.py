"""Single files on the disk: writing one in another's likeness, and making that last."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_FLUSHES_AT_ONCE = 8
_CANNOT_FLUSH = (errno.EINVAL, errno.ENOTSUP, errno.EACCES, errno.EBADF)


def write_like(new: Path, content: bytes, model: Path) -> bool:
    """Create a file with the owner, mode and attributes of `model`, if there is such a file.

    False if we may not give it that owner.
    """
    try:
        status = model.lstat()
    except FileNotFoundError:
        status = None
    if status and stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, f"{model.name} is a folder")
    if status is None or not stat.S_ISREG(status.st_mode):
        with new.open("xb") as file:
            file.write(content)
        return True
    with open(new, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        has_owner = _give_owner(file.fileno(), status)
        # Some file systems keep no modes. This copies the times too, which the write renews.
        with suppress(OSError):
            shutil.copystat(model, new)
        file.write(content)
    return has_owner


def _give_owner(descriptor: int, model: os.stat_result) -> bool:
    own = os.fstat(descriptor)
    if sys.platform == "win32" or (own.st_uid, own.st_gid) == (model.st_uid, model.st_gid):
        return True
    try:
        # Any member of a group may set that, but only root may set the owner.
        os.fchown(descriptor, -1, model.st_gid)
        os.fchown(descriptor, model.st_uid, -1)
    except OSError:
        return False
    return True


def overwrite(path: Path, content: bytes) -> None:
    """Give a file of text new content, while it stays the same file.

    Blank lines fill it up between the steps, so it reads as the old text or the new after each.
    """
    with path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            # If the disk is full, this is where it shows.
            _write_all(file.fileno(), b"\n" * (len(content) - size))
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise
        file.seek(0)
        _write_all(file.fileno(), content.ljust(size, b"\n"))
        file.truncate(len(content))
        os.fsync(file.fileno())


def _write_all(descriptor: int, content: bytes) -> None:
    while content:
        content = content[os.write(descriptor, content) :]


def flush_files(paths: Sequence[Path]) -> None:
    """Wait until the disk has these files."""
    from concurrent.futures import ThreadPoolExecutor

    # A file system serves flushes that wait at the same time with one write of its journal.
    shares = [paths[start::_FLUSHES_AT_ONCE] for start in range(_FLUSHES_AT_ONCE)]
    try:
        with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as pool:
            list(pool.map(_flush_in_turn, filter(None, shares)))
    except RuntimeError:
        # The system allows no more threads.
        _flush_in_turn(paths)
    if paths:
        _empty_drive_cache(paths[-1])


def _flush_in_turn(paths: Sequence[Path]) -> None:
    for path in paths:
        _flush(path)


def flush_folder(folder: Path) -> None:
    """Wait until the disk has the names in a folder. Windows has no call for that."""
    if sys.platform != "win32":
        _flush(folder)
        _empty_drive_cache(folder)


def _flush(path: Path) -> None:
    try:
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_FLUSH:
            raise


def _empty_drive_cache(path: Path) -> None:
    """On macOS, fsync leaves the data in the drive's cache. One call empties it for all files."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            finally:
                os.close(descriptor)
