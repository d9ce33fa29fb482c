"""The list of files that specfix owns in a package, and how the disk differs from a build.

specfix owns the files that it generated, and overwrites or removes only those. Any other file in
the package's folder is "foreign".
"""

import ast
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from specfix.document import list_at, value_at
from specfix.errors import SpecfixError, counted, first_few
from specfix.files import display, has_content, identity, read_bytes, read_document

OWNED_LIST = ".specfix-files.json"
INDEX = "_index.py"
RUNTIME_FOLDER = "_runtime"

_FORMAT = 1
_IN_EVERY_PACKAGE = (OWNED_LIST, "CHANGES.md", "py.typed")


class Difference(NamedTuple):
    """How a folder differs from the package that it should hold.

    Each name is relative to the folder and has forward slashes, such as `_runtime/lazy.py`.
    """

    to_write: list[str]
    to_remove: list[str]
    foreign: list[str]
    """The files of `to_write` that already exist, and that specfix does not own."""

    @property
    def names(self) -> list[str]:
        """Every file that would be written or removed."""
        return sorted(self.to_write + self.to_remove)


def owned_list(names: Iterable[str]) -> bytes:
    """Returns the content of the list that marks these files as specfix's."""
    listing = {"version": _FORMAT, "files": sorted(set(names) - {OWNED_LIST})}
    return (json.dumps(listing, indent=2) + "\n").encode()


def with_owned_list(files: Mapping[str, str]) -> dict[str, bytes]:
    """Returns the files as bytes, together with the list that marks them as specfix's."""
    contents = {name: text.encode() for name, text in files.items()}
    contents[OWNED_LIST] = owned_list(files)
    return contents


def compare(out: Path, files: Mapping[str, bytes], force: bool = False) -> Difference:
    """Returns what it would take for the folder `out` to hold these files.

    With `force`, a damaged list of owned files is no error.
    """
    if out.exists() and not out.is_dir():
        raise SpecfixError.at(display(out), "This is a file.", "Name a folder for the package.")
    listed = {OWNED_LIST, *_read_owned_list(out, may_be_damaged=force)}
    present = _entries_in(out, _folders_of(listed | files.keys()))
    for folder in sorted(_folders_of(files)):
        if folder in present and not present[folder].is_dir(follow_symlinks=False):
            message = "The package needs a folder here, and this is a file or a link."
            raise SpecfixError.at(display(out / folder), message, "Move it away.")
        if f"{folder}.py" in present:
            message = f"The package needs a folder `{folder}`, which would hide this module."
            raise SpecfixError.at(display(out / f"{folder}.py"), message, "Rename it.")

    # A listed name counts only if it was found in the folder, so `../x` in the list does no harm.
    owned = set()
    not_owned_in_lower_case = set()
    for name, entry in present.items():
        if name in listed and not entry.is_dir(follow_symlinks=False):
            owned.add(name)
        else:
            not_owned_in_lower_case.add(name.lower())

    to_write = []
    for name, content in files.items():
        is_file = name in present and not present[name].is_symlink()
        if not is_file or not has_content(out / name, content):
            to_write.append(name)

    # On macOS and Windows, writing `toy.py` would overwrite `Toy.py`.
    foreign = [name for name in to_write if name.lower() in not_owned_in_lower_case]
    return Difference(to_write, sorted(owned - files.keys()), foreign)


def refuse_foreign(out: Path, difference: Difference) -> None:
    """Raises if writing would overwrite a file that is not specfix's."""
    if not difference.foreign:
        return
    count = counted(len(difference.foreign), "file")
    names = first_few(sorted(difference.foreign))
    message = f"specfix does not own {count} that it would write: {names}."
    next_step = "Move them away, or overwrite them with `specfix regen --force`."
    raise SpecfixError.at(display(out), message, next_step)


def is_generated(out: Path, file: Path) -> bool:
    """Whether the package in the folder `out` has this file, or a later run may write it."""
    out_identity = identity(out)
    for folder in file.parents:
        if identity(folder) == out_identity:
            name = file.relative_to(folder).as_posix()
            may_hold_modules = "/" not in name or name.startswith(f"{RUNTIME_FOLDER}/")
            if may_hold_modules and name.endswith(".py"):
                return True
            return name in _IN_EVERY_PACKAGE or name in _read_owned_list(out, may_be_damaged=True)
    return False


def class_names_in(out: Path) -> dict[str, str]:
    """Returns each schema's class name in the package in `out`, or {} if there is no package."""
    if not (out / INDEX).is_file():
        return {}
    try:
        names = _schemas_table(read_bytes(out / INDEX).decode())
    except (SpecfixError, ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return {}
    return {schema: name for schema, name in names.items() if isinstance(name, str)}


def _schemas_table(index: str) -> dict[str, object]:
    """Returns the `SCHEMAS` dict from the source of an `_index.py`.

    The file is only parsed: a pull request can put anything there.
    """
    _, _, from_table_on = f"\n{index}".partition("\nSCHEMAS = {")
    entries, closing, _ = from_table_on.partition("\n}")
    if not closing:
        return {}
    return dict(ast.literal_eval("{" + entries + closing))


def _read_owned_list(out: Path, may_be_damaged: bool) -> list[str]:
    """Returns the names that a package's list has. Raises for a damaged list, unless allowed."""
    path = out / OWNED_LIST
    if not path.is_file():
        return []
    try:
        listing = read_document(path).data
    except SpecfixError:
        listing = None

    if value_at(listing, ("version",)) != _FORMAT and not may_be_damaged:
        message = "This list of owned files is damaged, or is from a later specfix."
        next_step = "Restore it, upgrade, or run `specfix regen --force`."
        raise SpecfixError.at(display(path), message, next_step)
    return [name for name in list_at(listing, "files") if isinstance(name, str)]


def _folders_of(names: Iterable[str]) -> set[str]:
    """Returns the folders on the way to some files: `a` and `a/b` for `a/b/c.py`."""
    folders = set()
    for name in names:
        folder = name.rpartition("/")[0]
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _entries_in(out: Path, subfolders: set[str]) -> dict[str, os.DirEntry[str]]:
    """Returns what a folder and some of its subfolders hold, by name. No link is followed."""
    if not out.exists():
        return {}

    entries = {}
    prefixes = [""]
    while prefixes:
        prefix = prefixes.pop()
        for entry in os.scandir(out / prefix):
            name = prefix + entry.name
            entries[name] = entry
            if name in subfolders and entry.is_dir(follow_symlinks=False):
                prefixes.append(f"{name}/")
    return entries
