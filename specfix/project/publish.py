"""A package's files onto the disk, all at once, touching only what specfix owns."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from specfix.project.owned import OWNED_LIST, Difference, compare, refuse_foreign, with_owned_list
from specfix.project.swap import swap_folders
from specfix.project.writing import exclusive, write_whole, writing


def publish(out: Path, files: Mapping[str, bytes], force: bool) -> Difference:
    """Make the folder `out` hold these files, and say what differed."""
    with writing(out):
        out = out.resolve()
        out.parent.mkdir(parents=True, exist_ok=True)
        staging, retired = (out.parent / f".{out.name}.specfix-{age}" for age in ("new", "old"))
        with exclusive(out.parent):
            # A run that was killed halfway through a swap left the package there.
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
    is_immovable = os.path.ismount(out) or Path.cwd().is_relative_to(out)
    if out.exists() and (is_immovable or not os.access(out.parent, os.W_OK)):
        _replace_in_place(out, files, difference)
        return
    if out.exists():
        # Hard links keep the other files as they are, even their times. Bytecode is left behind,
        # since it may be stale.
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
    # Until the end, the list owns both the new files and those that are to go.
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
