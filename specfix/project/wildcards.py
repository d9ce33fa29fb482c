"""The files that a glob matches. Unlike `glob.glob`, this ends where symlinks loop."""

import os
from collections.abc import Sequence
from fnmatch import fnmatch
from glob import has_magic
from pathlib import Path

from specfix.files import real_path


class Tree:
    """The folders that a glob walks: those on the disk, unless a subclass says otherwise."""

    def resolve(self, path: Path) -> Path:
        """The path with its symlinks followed."""
        return real_path(path)

    def is_file(self, path: Path) -> bool:
        """Whether a glob may match the path."""
        return os.path.isfile(path)  # noqa: PTH113

    def names_in(self, folder: Path) -> list[str]:
        """A folder's entries, sorted. Empty for anything that cannot be listed."""
        try:
            return sorted(path.name for path in folder.iterdir())
        except OSError:
            return []


def matching_files(root: Path, pattern: Sequence[str], tree: Tree) -> list[Path]:
    """The files under `root` that the steps of a pattern lead to, sorted by path.

    A wildcard passes over hidden names. A folder that several symlinks lead to is entered once.
    """
    files = set()
    entered = set()
    pending = [(root, 0)]
    while pending:
        path, position = pending.pop()
        if position == len(pattern):
            if tree.is_file(path):
                files.add(path)
            continue
        step = pattern[position]
        if not has_magic(step):
            pending.append((path / step, position + 1))
            continue
        folder = tree.resolve(path)
        if (folder, position) in entered:
            continue
        entered.add((folder, position))
        # The last one in is the first one out, so that names are visited in their order.
        for name in reversed(tree.names_in(path)):
            if name.startswith(".") and not step.startswith("."):
                continue
            if step == "**":
                pending.append((path / name, position))
                if position == len(pattern) - 1:
                    pending.append((path / name, position + 1))
            elif fnmatch(name, step):
                pending.append((path / name, position + 1))
        if step == "**":
            pending.append((path, position + 1))
    return sorted(files, key=Path.as_posix)
