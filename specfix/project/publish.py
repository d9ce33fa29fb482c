"""A package's files onto the disk, all at once, touching only what specfix owns."""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from specfix.document import list_at, value_at
from specfix.errors import SpecfixError, counted, first_few
from specfix.project.files import display, exclusive, holds, read_document, write_whole, writing
from specfix.project.swap import swap_folders

OWNED_LIST = ".specfix-files.json"
_FORMAT = 1


class Difference(NamedTuple):
    """How a folder differs from the package that it should hold."""

    to_write: list[str]
    to_remove: list[str]
    foreign: list[str]
    """Those of `to_write` that exist, and are not specfix's."""

    @property
    def names(self) -> list[str]:
        return sorted(self.to_write + self.to_remove)


def with_owned_list(files: Mapping[str, str]) -> dict[str, bytes]:
    listing = json.dumps({"version": _FORMAT, "files": sorted(files)}, indent=2) + "\n"
    return {name: text.encode() for name, text in {**files, OWNED_LIST: listing}.items()}


def compare(out: Path, files: Mapping[str, bytes], force: bool = False) -> Difference:
    if out.exists() and not out.is_dir():
        raise SpecfixError.at(display(out), "This is a file.", "Name a folder for the package.")
    present = {entry.name: entry for entry in os.scandir(out)} if out.exists() else {}
    # The list only filters what is really in the folder, so no entry in it can lead elsewhere.
    owned = {OWNED_LIST, *_owned(out, force)} & present.keys()
    owned = {name for name in owned if not present[name].is_dir(follow_symlinks=False)}
    to_write = [
        name
        for name, content in files.items()
        if name not in present or present[name].is_symlink() or not holds(out / name, content)
    ]
    strangers = {name.lower() for name in present.keys() - owned}
    foreign = [name for name in to_write if name.lower() in strangers]
    return Difference(to_write, sorted(owned - files.keys()), foreign)


def refuse_foreign(out: Path, difference: Difference) -> None:
    if foreign := sorted(difference.foreign):
        shown = first_few(foreign)
        message = (
            f"specfix does not own {counted(len(foreign), 'file')} that it would write: {shown}."
        )
        raise SpecfixError.at(display(out), message, "Move them away, or overwrite with --force.")


def publish(out: Path, files: Mapping[str, bytes], force: bool) -> Difference:
    with writing(out):
        out = out.resolve()
        out.parent.mkdir(parents=True, exist_ok=True)
        staging, retired = (out.parent / f".{out.name}.specfix-{age}" for age in ("new", "old"))
        with exclusive(out.parent):
            if retired.is_dir() and not retired.is_symlink() and not out.exists():
                retired.rename(out)
            try:
                _discard(staging, retired)
                difference = compare(out, files, force)
                if not force:
                    refuse_foreign(out, difference)
                if difference.names:
                    _replace(out, staging, retired, files, difference)
            finally:
                _discard(staging, *([retired] if out.exists() else []))
    return difference


def _replace(
    out: Path, staging: Path, retired: Path, files: Mapping[str, bytes], difference: Difference
) -> None:
    if out.exists() and not os.access(out, os.W_OK):
        raise PermissionError(0, "the folder is read-only")
    if folders := [
        n for n in difference.foreign if (out / n).is_dir() and not (out / n).is_symlink()
    ]:
        raise IsADirectoryError(0, f"{folders[0]} is a folder")
    is_fixed = os.path.ismount(out) or Path.cwd().is_relative_to(out)
    if out.exists() and (is_fixed or not os.access(out.parent, os.W_OK)):
        _replace_in_place(out, files, difference)
        return
    if out.exists():
        # Links keep every other file as it is, down to its time. Bytecode may be of old text.
        left_out = {*difference.names, "__pycache__"}
        shutil.copytree(
            out,
            staging,
            symlinks=True,
            ignore=lambda folder, _: left_out if Path(folder) == out else (),
            copy_function=_link_or_copy,
        )
    else:
        staging.mkdir()
    for name in difference.to_write:
        with open(f"{staging}{os.sep}{name}", "xb", buffering=0) as file:  # noqa: PTH123
            content = files[name]
            while content:
                content = content[file.write(content) :]
    if out.exists():
        swap_folders(staging, out, retired)
    else:
        staging.rename(out)


def _replace_in_place(out: Path, files: Mapping[str, bytes], difference: Difference) -> None:
    """For a folder that cannot be swapped. Each file is whole, and a next run finishes."""
    both = dict.fromkeys([*files.keys() - {OWNED_LIST}, *difference.to_remove], "")
    write_whole(out / OWNED_LIST, with_owned_list(both)[OWNED_LIST])
    for name in difference.to_write:
        if name != OWNED_LIST:
            write_whole(out / name, files[name])
    for name in difference.to_remove:
        (out / name).unlink()
    write_whole(out / OWNED_LIST, files[OWNED_LIST])
    _discard(out / "__pycache__")


def _link_or_copy(source: str, destination: str) -> None:
    try:
        os.link(source, destination)
    except OSError:
        shutil.copy2(source, destination)


def _discard(*paths: Path) -> None:
    for path in paths:
        if path.is_symlink():
            path.unlink()
        else:
            shutil.rmtree(path, ignore_errors=True)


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
        raise SpecfixError.at(display(path), message, "Restore it, upgrade, or use --force.")
    return [name for name in list_at(listing, "files") if isinstance(name, str)]
