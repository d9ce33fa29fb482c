"""Finding files, reading them within limits, and naming them in messages."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Hashable
from pathlib import Path

from specfix.document import Document, parse
from specfix.document.limits import MAX_BYTES
from specfix.document.packing import max_unpacked, refuse_inflated
from specfix.document.text import GZIP_MAGIC
from specfix.errors import SpecfixError, did_you_mean
from specfix.escaping import without_secrets

STDIN = "-"
DATA_ENDINGS = (".json", ".yaml", ".yml", ".jsonl", ".ndjson")
_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


class Disk:
    """The files as they are now. `review` has subclasses that read a commit or restrict access."""

    def resolve(self, path: Path) -> Path:
        """The path with its symlinks followed."""
        return path.resolve()

    def locate(self, path: Path) -> Path:
        """The path to open in order to read a file or a folder. A subclass may return a copy."""
        return path

    def record_download(self, url: str) -> None:
        """A hook that is called when a spec refers to a URL. By default it does nothing.

        A review overrides it to learn which inputs of the base commit did not come from git.
        """


DISK = Disk()


def display(path: Path) -> str:
    """A path as messages show it: relative if it is near, and with forward slashes."""
    try:
        relative = Path(os.path.relpath(path)).as_posix()
    except (ValueError, OSError):
        return path.as_posix()

    is_far = relative.startswith("../../../")
    # Going up and down again is no help if the path as given is at least as short.
    is_detour = relative.startswith("..") and len(relative) >= len(str(path))
    if is_far or is_detour:
        return path.as_posix()
    return relative


def real_path(path: Path) -> Path:
    """The path with its symlinks followed. Unlike `resolve`, this does not raise for a loop."""
    return Path(os.path.realpath(path))


def identity(path: Path) -> Hashable:
    """A key that is equal for all names of a file or a folder, also before it exists."""
    try:
        status = path.stat()
    except OSError:
        return real_path(path)
    if not status.st_ino:
        # Some network drives give every file the number 0.
        return real_path(path)
    return (status.st_dev, status.st_ino)


def is_stream(path: Path) -> bool:
    """Whether it is a device or a pipe, or stands for an open file as /dev/stdout does."""
    if not path.exists() or path.is_dir():
        return False
    return not path.is_file() or path.parent in _DESCRIPTOR_FOLDERS


def refuse_url(name: str) -> None:
    """Raises if a file's name is a URL. The error for a missing file would show its secrets."""
    if re.match(r"(?i)https?:[/\\]", name):
        # A Path has lost one of the two slashes, and on Windows has turned the other around.
        url = without_secrets(re.sub(r":[/\\]+", "://", name, count=1))
        raise SpecfixError.at(url, "Only a spec can come from a URL.", "Download this file first.")


def read_bytes(path: Path) -> bytes:
    """The content of a file, or of stdin for `-`, unpacked and within the size limit."""
    refuse_url(str(path))
    if str(path) == STDIN:
        return decompress_within_limit(sys.stdin.buffer.read(MAX_BYTES + 1), "stdin")

    try:
        content = _read_up_to_limit(path)
    except FileNotFoundError:
        raise _no_such_file(path) from None
    except (OSError, ValueError) as error:
        message = f"The file cannot be read: {getattr(error, 'strerror', error)}."
        raise SpecfixError.at(display(path), message, "Check the path and its rights.") from None
    return decompress_within_limit(content, display(path))


def _read_up_to_limit(path: Path) -> bytes:
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size > MAX_BYTES:
            raise too_large(display(path))
        if size == 0:
            # A pipe or a device tells no size, and may never end.
            return file.read(MAX_BYTES + 1)
        return file.read()


def _no_such_file(path: Path) -> SpecfixError:
    sibling_names = []
    if path.parent.is_dir():
        sibling_names = [sibling.name for sibling in path.parent.iterdir()]
    next_step = did_you_mean(path.name, sibling_names, "Check the path.")
    return SpecfixError.at(display(path), "There is no such file.", next_step)


def stored_bytes(path: Path) -> bytes | None:
    """The bytes of a file that is to be edited, not unpacked if gzip. None if it is missing."""
    if not path.is_file():
        return None
    if path.stat().st_size > MAX_BYTES:
        raise too_large(display(path))
    return path.read_bytes()


def read_document(path: Path, name: str | None = None) -> Document:
    """Read and parse a JSON or YAML file. Messages call it `name`."""
    return parse(read_bytes(path), name or input_name(path))


def input_name(path: Path) -> str:
    """What messages call a file that is read, or stdin."""
    if str(path) == STDIN:
        return "stdin"
    return display(path)


def decompress_within_limit(content: bytes, name: str, packed_size: int | None = None) -> bytes:
    """The content, unpacked if it is gzip. Raises if it is over the size limit.

    `packed_size` is the size that was downloaded, if an HTTP encoding was already unpacked.
    """
    if content.startswith(GZIP_MAGIC):
        content = _gunzip(content, name, packed_size or len(content))
    if len(content) > MAX_BYTES:
        raise too_large(name)
    return content


def _gunzip(content: bytes, name: str, packed_size: int) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as file:
            unpacked = file.read(max_unpacked(packed_size) + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        message = "This is not one whole gzip file."
        raise SpecfixError.at(name, message, "Get a whole copy, or unpack it.") from None
    refuse_inflated(unpacked, packed_size, name)
    return unpacked


def too_large(name: str) -> SpecfixError:
    """The error for an input that is over the size limit."""
    message = f"The size is over the limit of {MAX_BYTES // 2**20} MiB."
    return SpecfixError.at(name, message, "Check that it is the right file, or split it.")


def is_data_file(path: Path) -> bool:
    """Whether its name ends like that of a JSON or YAML file, compressed or not."""
    return _has_ending(path, DATA_ENDINGS)


def data_files(folder: Path, recursive: bool = False, also: tuple[str, ...] = ()) -> list[Path]:
    """The JSON and YAML files of a folder, in the same order on every machine.

    `also` has further endings to take. Hidden files and folders are left out.
    """
    paths = folder.rglob("*") if recursive else folder.iterdir()
    files = []
    for path in paths:
        if not _has_ending(path, DATA_ENDINGS + also):
            continue
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if not is_hidden and not path.is_dir():
            files.append(path)
    return sorted(files, key=Path.as_posix)


def _has_ending(path: Path, endings: tuple[str, ...]) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(endings)


def has_content(path: Path, content: bytes) -> bool:
    """Whether a file has this content, whatever git has made of its line ends."""
    try:
        present = path.read_bytes()
    except OSError:
        return False
    return present == content or present.replace(b"\r\n", b"\n") == content


def portable(path: str) -> Path:
    """A path from a config that may have been written on Windows."""
    # `Path.expanduser` would raise for the `~name` of an unknown user. This leaves it as written.
    return Path(os.path.expanduser(path.replace("\\", "/")))  # noqa: PTH111
