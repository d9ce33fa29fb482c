"""All that one run writes, as a batch: every new file is on the disk before any is replaced."""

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
from specfix.project.storage import flush_files, flush_folder, overwrite, write_like
from specfix.project.turns import exclusive

_STAGED = ".specfix-new"


@dataclass
class _Change:
    path: Path
    content: bytes | None
    """None if the file is to be removed."""
    staged: Path | None = None
    """The file that takes its place. None if it is written where it lies."""
    must_be_absent: bool = False
    must_hold: bytes | None = None


class Batch:
    """Changes to files, made in the order in which they are asked for. See `batch_in`."""

    def __init__(self) -> None:
        self._steps: list[list[_Change]] = []
        """The disk has each step before the next begins."""
        self._streams: list[tuple[Path, bytes]] = []
        self._staged: list[Path] = []
        self._entered: set[Path] = set()
        self._new_folders: list[Path] = []
        self._emptied: set[Path] = set()
        self._name = os.urandom(6).hex()

    def write(self, path: Path, content: bytes) -> None:
        """Replace a file, or the one that a symlink leads to. Its owner and its mode stay."""
        if is_stream(path):
            self._streams.append((path, content))
            return
        change = _Change(real_path(path), content)
        with _writing(path):
            self._stage(change)
        self._steps.append([change])

    def edit(self, path: Path, old: bytes | None, new: bytes) -> None:
        """Change a user's file, which held `old` or was absent. Its hard links stay too.

        If something else has changed it by the end of the batch, that raises.
        """
        if is_stream(path):
            self._streams.append((path, new))
            return
        change = _Change(real_path(path), new, must_be_absent=old is None, must_hold=old)
        with _writing(path):
            if old is not None and not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, "the file is read-only")
            has_owner = self._stage(change)
            if old is not None and (not has_owner or path.stat().st_nlink > 1):
                change.staged = None
        self._steps.append([change])

    def write_in(self, folder: Path, files: Mapping[str, bytes], absent: Container[str]) -> None:
        """Replace files in a folder, following no symlink. Those in `absent` must not appear."""
        step = []
        with _writing(folder):
            for name, content in files.items():
                step.append(_Change(folder / name, content, must_be_absent=name in absent))
                self._stage(step[-1])
        self._steps.append(step)

    def remove_from(self, folder: Path, names: Iterable[str]) -> None:
        """Remove files from a folder, and the subfolders that this leaves empty."""
        step = []
        for name in names:
            step.append(_Change(folder / name, None))
            for subfolder in Path(name).parents[:-1]:
                self._emptied.add(folder / subfolder)
        self._steps.append(step)

    def _stage(self, change: _Change) -> bool:
        """Write a file's content beside it. False if that could not be given the file's owner."""
        assert change.content is not None
        folder = change.path.parent
        if folder not in self._entered:
            self._entered.add(folder)
            self._make_folder(folder)
            self._sweep(folder)
            if not os.access(folder, os.W_OK):
                raise PermissionError(errno.EACCES, "the folder is read-only")
        change.staged = folder / f".{self._name}-{len(self._staged)}{_STAGED}"
        self._staged.append(change.staged)
        return write_like(change.staged, change.content, change.path)

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            folder.mkdir(exist_ok=True)
            self._new_folders.append(folder)

    def _sweep(self, folder: Path) -> None:
        """Remove what a run that was killed has left."""
        for path in folder.glob(f".*{_STAGED}"):
            if self._name not in path.name:
                with suppress(OSError):
                    path.unlink()

    def _commit(self) -> None:
        steps = [step for step in self._steps if step]
        if steps:
            with _writing(steps[0][0].path):
                flush_files(self._staged)
                for folder in self._new_folders:
                    flush_folder(folder.parent)
        for step in steps:
            for change in step:
                _require_unchanged(change, "Nothing was written.")
        with _uninterrupted():
            for step in steps:
                with _writing(step[0].path, "The next run completes what was begun."):
                    for change in step:
                        _make(change)
                    for folder in {change.path.parent for change in step}:
                        flush_folder(folder)
        for folder in sorted(self._emptied, reverse=True):
            # This fails unless the folder is empty.
            with suppress(OSError):
                folder.rmdir()
        for path, content in self._streams:
            with _writing(path, "The text may be cut."), path.open("ab") as file:
                file.write(content)

    def _clean_up(self) -> None:
        for path in self._staged:
            with suppress(OSError):
                path.unlink()
        for folder in reversed(self._new_folders):
            # This fails unless the folder has stayed empty.
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def batch_in(*folders: Path) -> Iterator[Batch]:
    """Lock these folders, and make a batch's changes when the block ends, unless it raises.

    What is read within the block, no other run of specfix changes.
    """
    batch = Batch()
    folders = tuple(map(real_path, folders))
    try:
        for folder in folders:
            with _writing(folder):
                batch._make_folder(folder)
        with exclusive(folders):
            for folder in folders:
                batch._sweep(folder)
            yield batch
            batch._commit()
    finally:
        batch._clean_up()


def folders_of(*paths: Path) -> list[Path]:
    """The folders to lock for writing these files."""
    return [real_path(path).parent for path in paths if not is_stream(path)]


def changed_meanwhile(path: Path, outcome: str = "Nothing was written.") -> SpecfixError:
    """The error for a file that something else wrote while specfix was working on it."""
    message = f"Something else changed this file while specfix was at work. {outcome}"
    return SpecfixError.at(display(path), message, "Run the command again.")


def _make(change: _Change) -> None:
    # An editor takes no lock, so look once more at the last moment.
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


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C and a request to end take effect after the block."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _writing(path: Path, outcome: str = "What was there is unchanged.") -> Iterator[None]:
    """Turn an OSError within the block into a short error about `path`."""
    try:
        yield
    except OSError as error:
        message = f"Cannot write here: {error.strerror or error}. {outcome}"
        raise SpecfixError.at(display(path), message, "Check the space and the rights.") from None
