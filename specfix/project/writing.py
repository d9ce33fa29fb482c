"""Writes all the files of one run as a batch.

Each new file is first "staged": written under a hidden name in its destination folder. Only when
all are flushed to the disk are they renamed, so a full disk or an error changes nothing.
"""

import errno
import os
import signal
import sys
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.files import display, is_stream, real_path, stored_bytes
from specfix.project.locking import exclusive
from specfix.project.storage import flush_files, flush_folder, overwrite, write_replacement

_STAGED_SUFFIX = ".specfix-new"


@dataclass
class _Change:
    """What is to happen to one file."""

    path: Path
    content: bytes | None
    """None if the file is to be removed."""
    staged: Path | None = None
    """The staged file to rename to `path`. None if `path` is overwritten in place."""
    must_be_absent: bool = False
    must_hold: bytes | None = None
    """For an edit of a user's file, the content that it must still have when it is changed."""


class Batch:
    """Changes to files, made in the order in which they are asked for. See `batch_in`."""

    def __init__(self) -> None:
        self._id = os.urandom(6).hex()
        self._steps: list[list[_Change]] = []
        """All the changes of one step are flushed to the disk before the next step begins."""
        self._stream_writes: list[tuple[Path, bytes]] = []
        """What goes to pipes and devices, such as /dev/stdout, which cannot be staged."""
        self._staged_files: list[Path] = []
        self._prepared_folders: set[Path] = set()
        self._new_folders: list[Path] = []
        self._maybe_empty_folders: set[Path] = set()

    def write(self, path: Path, content: bytes) -> None:
        """Replaces a file, or the one that a symlink leads to. Its owner and its mode stay."""
        if is_stream(path):
            self._stream_writes.append((path, content))
            return

        change = _Change(real_path(path), content)
        with _reporting_errors(path):
            self._stage(change)
        self._steps.append([change])

    def edit(self, path: Path, old: bytes | None, new: bytes) -> None:
        """Changes a user's file, keeping its hard links. `old` is None if the file is new.

        The batch raises if the file no longer holds `old` when the changes are made.
        """
        if is_stream(path):
            self._stream_writes.append((path, new))
            return

        exists = old is not None
        change = _Change(real_path(path), new, must_be_absent=not exists, must_hold=old)
        with _reporting_errors(path):
            if exists and not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, "the file is read-only")
            keeps_owner = self._stage(change)
            if exists and (not keeps_owner or path.stat().st_nlink > 1):
                # A rename would lose its owner or its other names, so it is overwritten in place.
                change.staged = None
        self._steps.append([change])

    def write_in(
        self, folder: Path, files: Mapping[str, bytes], absent: Container[str] = ()
    ) -> None:
        """Writes files in a folder, following no symlink.

        `absent` has the names that did not exist. The batch raises if one appears in the meantime.
        """
        step = []
        with _reporting_errors(folder):
            for name, content in files.items():
                change = _Change(folder / name, content, must_be_absent=name in absent)
                self._stage(change)
                step.append(change)
        self._add_step(step)

    def remove_from(self, folder: Path, names: Iterable[str]) -> None:
        """Removes files from a folder, and the subfolders that this leaves empty."""
        step = []
        for name in names:
            step.append(_Change(folder / name, content=None))
            for subfolder in Path(name).parents:
                if subfolder != Path():
                    self._maybe_empty_folders.add(folder / subfolder)
        self._add_step(step)

    def tidy_subfolder(self, folder: Path) -> None:
        """Removes what a killed run has staged in a folder, and the folder if that was all."""
        if self._remove_leftovers(folder):
            self._maybe_empty_folders.add(folder)

    def _add_step(self, step: list[_Change]) -> None:
        if step:
            self._steps.append(step)

    def _stage(self, change: _Change) -> bool:
        """Writes the staged file. Returns False if it could not be given the original's owner."""
        assert change.content is not None
        folder = change.path.parent
        if folder not in self._prepared_folders:
            self._prepared_folders.add(folder)
            self._make_folder(folder)
            self._remove_leftovers(folder)
            if not os.access(folder, os.W_OK):
                raise PermissionError(errno.EACCES, "the folder is read-only")

        change.staged = folder / f".{self._id}-{len(self._staged_files)}{_STAGED_SUFFIX}"
        self._staged_files.append(change.staged)
        return write_replacement(change.staged, change.content, change.path)

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            folder.mkdir(exist_ok=True)
            self._new_folders.append(folder)

    def _remove_leftovers(self, folder: Path) -> bool:
        """Removes the files that a killed run has staged. Returns whether there were any."""
        has_leftovers = False
        for path in folder.glob(f".*{_STAGED_SUFFIX}"):
            if self._id not in path.name:
                has_leftovers = True
                with suppress(OSError):
                    path.unlink()
        return has_leftovers

    def _commit(self) -> None:
        self._flush_staged_files()
        for step in self._steps:
            for change in step:
                _require_unchanged(change, "Nothing was written.")

        with _uninterrupted():
            for step in self._steps:
                _apply_step(step)

        # In reverse order, a subfolder comes before its parent.
        for folder in sorted(self._maybe_empty_folders, reverse=True):
            _remove_if_empty(folder)
        for path, content in self._stream_writes:
            with _reporting_errors(path, "The text may be cut."), path.open("ab") as stream:
                stream.write(content)

    def _flush_staged_files(self) -> None:
        if not self._steps:
            return
        first_change = self._steps[0][0]
        with _reporting_errors(first_change.path):
            flush_files(self._staged_files)
            for folder in self._new_folders:
                flush_folder(folder.parent)

    def _clean_up(self) -> None:
        """Removes the staged files and the new folders that were not used after all."""
        for path in self._staged_files:
            with suppress(OSError):
                path.unlink()
        for folder in reversed(self._new_folders):
            _remove_if_empty(folder)


@contextmanager
def batch_in(*folders: Path) -> Iterator[Batch]:
    """Locks these folders, and makes a batch's changes when the block ends, unless it raises.

    No other run of specfix changes what is read within the block.
    """
    batch = Batch()
    real_folders = [real_path(folder) for folder in folders]
    try:
        for folder in real_folders:
            with _reporting_errors(folder):
                batch._make_folder(folder)
        with exclusive(real_folders):
            for folder in real_folders:
                batch._remove_leftovers(folder)
            yield batch
            batch._commit()
    finally:
        batch._clean_up()


def folders_of(*paths: Path) -> list[Path]:
    """Returns the folders to lock for writing these files."""
    folders = []
    for path in paths:
        if not is_stream(path):
            folders.append(real_path(path).parent)
    return folders


def changed_meanwhile(path: Path, outcome: str = "Nothing was written.") -> SpecfixError:
    """Returns the error for a file that something else wrote while specfix was working on it."""
    message = f"Something else changed this file while specfix was at work. {outcome}"
    return SpecfixError.at(display(path), message, "Run the command again.")


def _apply_step(step: list[_Change]) -> None:
    with _reporting_errors(step[0].path, "The next run completes what was begun."):
        for change in step:
            _apply(change)
        for folder in {change.path.parent for change in step}:
            flush_folder(folder)


def _apply(change: _Change) -> None:
    # The user's text editor ignores our lock, so check once more at the last moment.
    _require_unchanged(change, "It is left as it is.")
    if change.content is None:
        change.path.unlink(missing_ok=True)
    elif change.staged:
        change.staged.replace(change.path)
    else:
        overwrite(change.path, change.content)


def _require_unchanged(change: _Change, outcome: str) -> None:
    path = change.path
    if change.must_be_absent and os.path.lexists(path):
        raise changed_meanwhile(path, outcome)
    if change.must_hold is not None and stored_bytes(path) != change.must_hold:
        raise changed_meanwhile(path, outcome)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Delays SIGINT, SIGTERM and SIGHUP until the block ends."""
    if sys.platform == "win32":
        yield
        return

    delayed_signals = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, delayed_signals)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


@contextmanager
def _reporting_errors(path: Path, outcome: str = "What was there is unchanged.") -> Iterator[None]:
    """Turns an OSError within the block into a short error about `path`."""
    try:
        yield
    except OSError as error:
        message = f"Cannot write here: {error.strerror or error}. {outcome}"
        raise SpecfixError.at(display(path), message, "Check the space and the rights.") from None
