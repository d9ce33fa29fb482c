"""The list of files that specfix owns in a package, and how the disk differs from a build."""

import ast
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from specfix.document import list_at, value_at
from specfix.errors import SpecfixError, counted, first_few
from specfix.files import display, has_content, read_bytes, read_document

OWNED_LIST = ".specfix-files.json"
INDEX = "_index.py"
_FORMAT = 1


class Difference(NamedTuple):
    """How a folder differs from the package that it should hold."""

    to_write: list[str]
    to_remove: list[str]
    foreign: list[str]
    """Those of `to_write` that exist, and are not specfix's."""

    @property
    def names(self) -> list[str]:
        """Every file that would be written or removed."""
        return sorted(self.to_write + self.to_remove)


def with_owned_list(files: Mapping[str, str]) -> dict[str, bytes]:
    """The files as bytes, together with the list that marks them as specfix's."""
    listing = json.dumps({"version": _FORMAT, "files": sorted(files)}, indent=2) + "\n"
    return {name: text.encode() for name, text in {**files, OWNED_LIST: listing}.items()}


def compare(out: Path, files: Mapping[str, bytes], force: bool = False) -> Difference:
    """What it would take for the folder `out` to hold these files."""
    if out.exists() and not out.is_dir():
        raise SpecfixError.at(display(out), "This is a file.", "Name a folder for the package.")
    listed = {OWNED_LIST, *_owned(out, force)}
    present = _entries_in(out, _folders_of({*listed, *files}))
    for folder in sorted(_folders_of(files)):
        if folder in present and not present[folder].is_dir(follow_symlinks=False):
            message = "The package needs a folder here, and this is a file or a link."
            raise SpecfixError.at(display(out / folder), message, "Move it away.")
    # The list only filters what is really in the folder, so no entry in it can lead elsewhere.
    owned = listed & present.keys()
    owned = {name for name in owned if not present[name].is_dir(follow_symlinks=False)}
    to_write = [
        name
        for name, content in files.items()
        if name not in present or present[name].is_symlink() or not has_content(out / name, content)
    ]
    strangers = {name.lower() for name in present.keys() - owned}
    foreign = [name for name in to_write if name.lower() in strangers]
    return Difference(to_write, sorted(owned - files.keys()), foreign)


def _folders_of(names: Iterable[str]) -> set[str]:
    """The folders on the way to some files: `a` and `a/b` for `a/b/c.py`."""
    folders = set()
    for name in names:
        folder = name.rpartition("/")[0]
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _entries_in(out: Path, subfolders: set[str]) -> dict[str, os.DirEntry[str]]:
    """What a folder and some of its subfolders hold, by relative path. No link is followed."""
    entries = {}
    pending = [""] if out.exists() else []
    while pending:
        prefix = pending.pop()
        for entry in os.scandir(out / prefix):
            name = prefix + entry.name
            entries[name] = entry
            if name in subfolders and entry.is_dir(follow_symlinks=False):
                pending.append(f"{name}/")
    return entries


def refuse_foreign(out: Path, difference: Difference) -> None:
    """Raises if writing would overwrite a file that is not specfix's."""
    if foreign := sorted(difference.foreign):
        shown = first_few(foreign)
        message = (
            f"specfix does not own {counted(len(foreign), 'file')} that it would write: {shown}."
        )
        raise SpecfixError.at(
            display(out), message, "Move them away, or overwrite them with `specfix regen --force`."
        )


def class_names_in(out: Path) -> dict[str, str]:
    """By schema, the class names of the package in a folder. Empty if it holds none."""
    with suppress(SpecfixError, ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        index = read_bytes(out / INDEX).decode() if (out / INDEX).is_file() else ""
        # The file is only parsed: a pull request can put anything there.
        _, _, rest = f"\n{index}".partition("\nSCHEMAS = {")
        table, end, _ = rest.partition("\n}")
        if end:
            names = dict(ast.literal_eval("{" + table + end))
            return {schema: name for schema, name in names.items() if isinstance(name, str)}
    return {}


def is_owned(out: Path, name: str) -> bool:
    """Whether the package in a folder has a file of this name, or is sure to get one."""
    return name in (OWNED_LIST, "CHANGES.md", "py.typed", *_owned(out, force=True))


def _owned(out: Path, force: bool) -> list[str]:
    path = out / OWNED_LIST
    if not path.is_file():
        return []
    try:
        listing = read_document(path).data
    except SpecfixError:
        listing = None
    if value_at(listing, ("version",)) != _FORMAT and not force:
        message = "This list of owned files is damaged, or is from a later specfix."
        raise SpecfixError.at(
            display(path), message, "Restore it, upgrade, or run `specfix regen --force`."
        )
    return [name for name in list_at(listing, "files") if isinstance(name, str)]
