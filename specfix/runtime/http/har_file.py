"""Adding an entry to a HAR file, so that the file parses whatever happens meanwhile."""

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

_CREATOR = b'{"name": "specfix", "version": "1"}'
_HEAD = b'{"log": {"version": "1.2", "creator": ' + _CREATOR + b', "entries": ['
_TAIL = b"\n]}}\n"
_MAX_COPIED_FILE = 2**20
_MAX_ENTRY_IN_PLACE = 2**16
_LOCK_SECONDS = 10

if sys.platform == "win32":
    import msvcrt

    def _set_lock(file: FileIO, is_locked: bool) -> None:
        # A lock keeps readers out too, so it is on a byte far beyond the text.
        file.seek(2**31 - 2)
        mode = msvcrt.LK_NBLCK if is_locked else msvcrt.LK_UNLCK
        msvcrt.locking(file.fileno(), mode, 1)
else:
    import fcntl

    def _set_lock(file: FileIO, is_locked: bool) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if is_locked else fcntl.LOCK_UN)


def append(path: str, entry: bytes) -> None:
    """Add one line of JSON. Without one, only see to it that the file is a recording.

    Raises OSError if it cannot, and then the file has the entries that it had.
    """
    with _locked(path) as file:
        size = file.seek(0, os.SEEK_END)
        if size == 0:
            _begin(path, file, entry)
            return
        end, is_whole = _end_of_entries(file, size)
        if is_whole and not entry:
            return
        text = _TAIL
        if entry:
            joint = b"\n" if _read(file, end - 1, 1) == b"[" else b",\n"
            text = joint + entry + _TAIL
        # Only a rename is proof against a kill, but to copy a long recording for each
        # call would take quadratic time. There one short write has to do.
        if size <= _MAX_COPIED_FILE or len(text) > _MAX_ENTRY_IN_PLACE:
            # It fails on Windows, in a read-only folder and on a nearly full disk.
            with suppress(OSError):
                _write_by_rename(path, end, text)
                return
        _write_in_place(file, size, end, text)


@contextmanager
def _locked(path: str) -> Iterator[FileIO]:
    """Each call opens the file anew, so threads and forks exclude each other too."""
    deadline = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        with open(path, "r+b", buffering=0, opener=_for_the_owner) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise OSError("it is no regular file")
            try:
                _set_lock(file, True)
            except (BlockingIOError, PermissionError):
                time.sleep(0.002)
                continue
            try:
                # The lock's last holder may have put another file in its place.
                if os.path.exists(path) and os.path.samestat(status, os.stat(path)):
                    yield file
                    return
            finally:
                _set_lock(file, False)
    raise OSError(f"another program has kept it locked for {_LOCK_SECONDS} s")


def _for_the_owner(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)


def _begin(path: str, file: FileIO, entry: bytes) -> None:
    try:
        _write(file, 0, _HEAD + _TAIL)
    except OSError:
        # An empty file would not parse.
        file.truncate(0)
        os.remove(path)
        raise
    if entry:
        size = len(_HEAD + _TAIL)
        _write_in_place(file, size, len(_HEAD), b"\n" + entry + _TAIL)


def _end_of_entries(file: FileIO, size: int) -> tuple[int, bool]:
    """Where the last entry ends, and whether the file is whole."""
    has_head = _read(file, 0, len(_HEAD)) == _HEAD
    if has_head and _read(file, size - len(_TAIL), len(_TAIL)) == _TAIL:
        return size - len(_TAIL), True
    if not _read(file, 0, 4096).lstrip().startswith(b"{"):
        raise _no_recording()
    # A formatter has been over the file, or a crash has cut its last entry.
    file.seek(0)
    content = file.readall()
    body = content
    for bracket in (b"}", b"}", b"]"):
        body = body.rstrip().removesuffix(bracket)
    if _is_recording(content) and _is_recording(body + _TAIL):
        return len(body.rstrip()), True
    if has_head:
        for body in _before_a_cut(content):
            if _is_recording(body + _TAIL):
                return len(body), False
    raise _no_recording()


def _before_a_cut(content: bytes) -> Iterator[bytes]:
    """What may be left if the last write is taken back. Each entry has one line."""
    for _ in range(3):
        content = content.rstrip()
        yield content.removesuffix(b"]}}").rstrip(b",]\n")
        content = content.rpartition(b"\n")[0]


def _is_recording(content: bytes) -> bool:
    try:
        whole = json.loads(content)
        log = whole["log"]
        if list(whole)[-1] != "log" or list(log)[-1] != "entries":
            return False
        if log["creator"]["name"] != "specfix":
            return False
        return all("response" in entry for entry in log["entries"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _no_recording() -> OSError:
    return OSError("the file holds something other than a client's recording")


def _write_by_rename(path: str, end: int, text: bytes) -> None:
    folder, name = os.path.split(path)
    # The name is fixed, so that the next call clears away what a kill has left.
    copy = os.path.join(folder, f".{name}.new")
    with suppress(FileNotFoundError):
        os.remove(copy)
    try:
        with open(copy, "x+b", buffering=0, opener=_for_the_owner) as file:
            old, new = os.stat(path), os.stat(copy)
            if old.st_nlink > 1 or (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                raise OSError("a copy would not have the file's owner and links")
            shutil.copy(path, copy)
            _write(file, end, text)
            file.truncate()
        os.replace(copy, path)
    except BaseException:
        with suppress(OSError):
            os.remove(copy)
        raise


def _write_in_place(file: FileIO, size: int, end: int, text: bytes) -> None:
    old_tail = _read(file, end, size - end)
    try:
        # JSON may end in spaces, so a disk that fills up here does no harm.
        _write(file, size, b" " * (end + len(text) - size))
        _write(file, end, text)
        file.truncate()
    except BaseException:
        file.truncate(size)
        _write(file, end, old_tail)
        raise


def _read(file: FileIO, offset: int, length: int) -> bytes:
    file.seek(offset)
    return file.read(length)


def _write(file: FileIO, offset: int, content: bytes) -> None:
    file.seek(offset)
    while content:
        content = content[file.write(content) :]
