"""Writes single files, keeping their owners and modes, and flushes them to the disk."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

if sys.platform == "darwin":
    import fcntl

_UNCHANGED_ID = -1
_FLUSH_THREADS = 8
_CANNOT_FLUSH = (errno.EINVAL, errno.ENOTSUP, errno.EACCES, errno.EBADF)
"""The errors of a file system that has no way to flush, as opposed to one that failed to."""


def write_replacement(new: Path, content: bytes, original: Path) -> bool:
    """Creates a file with the owner, mode and attributes of `original`, if there is such a file.

    Returns False if this process may not give it that owner.
    """
    status = _regular_file_status(original)
    if status is None:
        with new.open("xb") as file:
            file.write(content)
        return True

    with open(new, "xb", opener=_open_private) as file:
        has_owner = _give_owner(file.fileno(), status)
        # This fails on a file system that keeps no modes. It also copies the modification time,
        # so it comes before the write, which sets that time anew.
        with suppress(OSError):
            shutil.copystat(original, new)
        file.write(content)
    return has_owner


def _regular_file_status(path: Path) -> os.stat_result | None:
    """Returns None if there is nothing at a path, or a link. Raises if there is a folder."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, f"{path.name} is a folder")
    if stat.S_ISREG(status.st_mode):
        return status
    return None


def _open_private(path: str, flags: int) -> int:
    """Opens a file with mode 0600, so that it is private until it gets the original's mode."""
    return os.open(path, flags, 0o600)


def _give_owner(descriptor: int, original: os.stat_result) -> bool:
    """Gives an open file the original's owner and group. Returns whether that succeeded."""
    if sys.platform == "win32":
        return True
    current = os.fstat(descriptor)
    if (current.st_uid, current.st_gid) == (original.st_uid, original.st_gid):
        return True

    try:
        # The group comes first: any of its members may set it, but only root may set the owner.
        os.fchown(descriptor, _UNCHANGED_ID, original.st_gid)
        os.fchown(descriptor, original.st_uid, _UNCHANGED_ID)
    except OSError:
        return False
    return True


def overwrite(path: Path, content: bytes) -> None:
    """Overwrites a text file in place, keeping its inode.

    The file is padded with newlines between the steps, so that after each step it parses as either
    the old text or the new text.
    """
    with path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            # Growing the file first makes a full disk fail before the old text is touched.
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
        written = os.write(descriptor, content)
        content = content[written:]


def flush_files(paths: Sequence[Path]) -> None:
    """Waits until the disk has these files."""
    if not paths:
        return
    # This takes a while to import, and a run that only reads flushes nothing.
    from concurrent.futures import ThreadPoolExecutor

    # Threads are faster, since a file system serves concurrent flushes with one journal write.
    thread_count = min(len(paths), _FLUSH_THREADS)
    shares = [paths[start::thread_count] for start in range(thread_count)]
    try:
        with ThreadPoolExecutor(thread_count) as pool:
            # Asking for the results raises the error of any thread.
            list(pool.map(_flush_in_turn, shares))
    except RuntimeError:
        # The system allows no more threads.
        _flush_in_turn(paths)
    _empty_drive_cache(paths[-1])


def _flush_in_turn(paths: Sequence[Path]) -> None:
    for path in paths:
        _flush(path)


def flush_folder(folder: Path) -> None:
    """Waits until the disk has the names in a folder. Windows has no call for that."""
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
        with suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            finally:
                os.close(descriptor)
