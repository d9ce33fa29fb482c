"""Writing a file whole or not at all, and one run at a time."""

import os
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.files import display


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that no reader and no killed run sees half of it."""
    with writing(path):
        if path.exists() and not path.is_file() and not path.is_dir():
            # A device or a pipe, such as /dev/stdout, must not be replaced.
            path.write_bytes(content)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary = path.with_name(f".{path.name}.specfix-new")
        with exclusive(path.parent):
            try:
                temporary.unlink(missing_ok=True)
                with temporary.open("xb") as file:
                    file.write(content)
                if path.is_file():
                    temporary.chmod(path.stat().st_mode)
                temporary.replace(path)
            finally:
                temporary.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn an OSError within the block into a short error about `path`."""
    try:
        yield
    except OSError as error:
        message = f"Cannot write here: {error.strerror or error}. What was there is unchanged."
        raise SpecfixError.at(display(path), message, "Check the space and the rights.") from None


_held: set[Path] = set()


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Wait until no other specfix writes in a folder. A killed run leaves no lock behind."""
    folder = folder.resolve()
    if folder in _held:
        yield
        return
    _held.add(folder)
    try:
        with _system_lock(folder):
            yield
    finally:
        _held.discard(folder)


@contextmanager
def _system_lock(folder: Path) -> Iterator[None]:
    """The lock is on the folder itself, so it binds every user and leaves no file there."""
    from filelock import lock_descriptor

    if sys.platform == "win32":
        # Windows cannot open a folder.
        stand_in = Path(tempfile.gettempdir(), f"specfix-{zlib.crc32(bytes(folder)):x}.lock")
        descriptor = os.open(stand_in, os.O_RDWR | os.O_CREAT)
    else:
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems have no locks. One run at a time still works there.
        with suppress(OSError):
            lock_descriptor(descriptor)
        yield
    finally:
        os.close(descriptor)
