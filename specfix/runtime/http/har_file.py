"""Appends to a HAR file, which stays valid despite crashes and concurrent writers.

A recording is a fixed head, one line for each entry, and a fixed tail. So an entry is
added by writing over the tail.
"""

from __future__ import annotations

import json
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from typing import NamedTuple

_CREATOR = b'{"name": "specfix", "version": "1"}'
_HEAD = b'{"log": {"version": "1.2", "creator": ' + _CREATOR + b', "entries": ['
_TAIL = b"\n]}}\n"
_NO_RECORDING = "the file holds something other than a client's recording"
_MAX_COPIED_FILE = 2**20
_MAX_ENTRY_IN_PLACE = 2**16
_MAX_DAMAGED_LINES = 3
_SAMPLE_SIZE = 4096
_LOCK_SECONDS = 10
_SECONDS_BETWEEN_LOCK_ATTEMPTS = 0.002

if sys.platform == "win32":
    import msvcrt

    # On Windows a lock keeps readers out too, so it is on a byte far beyond the text.
    _LOCKED_BYTE = 2**31 - 2

    def _lock(file: FileIO) -> None:
        file.seek(_LOCKED_BYTE)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

    def _unlock(file: FileIO) -> None:
        file.seek(_LOCKED_BYTE)
        msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)
else:
    import fcntl

    def _lock(file: FileIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _unlock(file: FileIO) -> None:
        fcntl.flock(file, fcntl.LOCK_UN)


class _End(NamedTuple):
    """Where a recording's last whole entry ends."""

    offset: int
    is_damaged: bool = False
    """Whether what follows there is the rest of a write that was cut short."""


def prepare(path: str) -> None:
    """Create a recording, or check an existing one and repair it if it is damaged.

    Raises OSError if entries could not be added to the file.
    """
    with _open_locked(path) as file:
        size = file.seek(0, os.SEEK_END)
        if size == 0:
            _start_recording(path, file)
            return

        end = _end_of_entries(file, size)
        if end.is_damaged:
            _replace_ending(path, file, size, end.offset, _TAIL)


def append(path: str, entry: bytes) -> None:
    """Add an entry, which is one line of JSON.

    Raises OSError on failure, and then the file keeps its earlier entries.
    """
    with _open_locked(path) as file:
        size = file.seek(0, os.SEEK_END)
        if size == 0:
            _start_recording(path, file)
            size = len(_HEAD + _TAIL)
            _write_in_place(file, size, len(_HEAD), b"\n" + entry + _TAIL)
            return

        end = _end_of_entries(file, size)
        is_first_entry = _read(file, end.offset - 1, 1) == b"["
        separator = b"\n" if is_first_entry else b",\n"
        _replace_ending(path, file, size, end.offset, separator + entry + _TAIL)


def _replace_ending(
    path: str, file: FileIO, size: int, offset: int, ending: bytes
) -> None:
    """Replace everything from `offset` on by `ending`, as safely as is affordable."""
    # Only a rename is safe if the process is killed. But copying a long recording for
    # each call would take quadratic time, so then a short ending is written in place.
    if size <= _MAX_COPIED_FILE or len(ending) > _MAX_ENTRY_IN_PLACE:
        # The rename fails on Windows, in a read-only folder and on a nearly full disk.
        with suppress(OSError):
            _write_by_rename(path, offset, ending)
            return
    _write_in_place(file, size, offset, ending)


@contextmanager
def _open_locked(path: str) -> Iterator[FileIO]:
    """Open and lock a file. Each call opens it anew, so threads and forks wait too."""
    deadline = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        with open(path, "r+b", buffering=0, opener=_open_for_the_owner) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise OSError("it is no regular file")

            try:
                _lock(file)
            except (BlockingIOError, PermissionError):
                time.sleep(_SECONDS_BETWEEN_LOCK_ATTEMPTS)
                continue

            try:
                # The lock's last holder may have put another file in its place.
                if os.path.exists(path) and os.path.samestat(status, os.stat(path)):
                    yield file
                    return
            finally:
                _unlock(file)
    raise OSError(f"another program has kept it locked for {_LOCK_SECONDS} s")


def _open_for_the_owner(path: str, flags: int) -> int:
    """Open a file. If it is new, only its owner may read it."""
    return os.open(path, flags | os.O_CREAT, 0o600)


def _start_recording(path: str, file: FileIO) -> None:
    """Write a recording without entries into an empty file."""
    try:
        _write(file, 0, _HEAD + _TAIL)
    except OSError:
        # An empty file would not parse.
        file.truncate(0)
        os.remove(path)
        raise


def _end_of_entries(file: FileIO, size: int) -> _End:
    """Find where to add an entry. Raises OSError if the file is no recording."""
    has_head = _read(file, 0, len(_HEAD)) == _HEAD
    if has_head and _read(file, size - len(_TAIL), len(_TAIL)) == _TAIL:
        return _End(size - len(_TAIL))
    # A file that does not even start like JSON is refused without reading all of it.
    if not _read(file, 0, _SAMPLE_SIZE).lstrip().startswith(b"{"):
        raise OSError(_NO_RECORDING)

    # The user may have reformatted the file, which changes its head and tail.
    file.seek(0)
    content = file.readall()
    without_tail = content
    for bracket in (b"}", b"}", b"]"):
        without_tail = without_tail.rstrip().removesuffix(bracket)
    if _is_recording(content) and _is_recording(without_tail + _TAIL):
        return _End(len(without_tail.rstrip()))

    # Or a crash has cut the last write. Then its lines are dropped one by one.
    if has_head:
        for _ in range(_MAX_DAMAGED_LINES):
            content = content.rstrip()
            without_tail = content.removesuffix(b"]}}").rstrip(b",]\n")
            if _is_recording(without_tail + _TAIL):
                return _End(len(without_tail), is_damaged=True)
            content = content.rpartition(b"\n")[0]
    raise OSError(_NO_RECORDING)


def _is_recording(content: bytes) -> bool:
    """Whether some bytes are a client's recording that ends with its entries."""
    try:
        document = json.loads(content)
        log = document["log"]
        if list(document)[-1] != "log" or list(log)[-1] != "entries":
            return False
        if log["creator"]["name"] != "specfix":
            return False
        return all("response" in entry for entry in log["entries"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _write_by_rename(path: str, offset: int, ending: bytes) -> None:
    """Replace the file by a copy that has `ending` from `offset` on."""
    folder, name = os.path.split(path)
    # The name is fixed, so that the next call clears away what a kill has left.
    copy_path = os.path.join(folder, f".{name}.new")
    with suppress(FileNotFoundError):
        os.remove(copy_path)

    try:
        with open(copy_path, "x+b", buffering=0, opener=_open_for_the_owner) as file:
            old = os.stat(path)
            new = os.stat(copy_path)
            if old.st_nlink > 1 or (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                raise OSError("a copy would not have the file's owner and links")
            shutil.copy(path, copy_path)
            _write(file, offset, ending)
            file.truncate()
        os.replace(copy_path, path)
    except BaseException:
        with suppress(OSError):
            os.remove(copy_path)
        raise


def _write_in_place(file: FileIO, size: int, offset: int, ending: bytes) -> None:
    """Write `ending` from `offset` on. If that fails, put the old ending back."""
    old_ending = _read(file, offset, size - offset)
    try:
        # Reserve the space first. JSON allows trailing spaces, so the file stays valid
        # if the disk fills up.
        _write(file, size, b" " * (offset + len(ending) - size))
        _write(file, offset, ending)
        file.truncate()
    except BaseException:
        file.truncate(size)
        _write(file, offset, old_ending)
        raise


def _read(file: FileIO, offset: int, length: int) -> bytes:
    file.seek(offset)
    return file.read(length)


def _write(file: FileIO, offset: int, content: bytes) -> None:
    file.seek(offset)
    while content:
        written = file.write(content)
        content = content[written:]
