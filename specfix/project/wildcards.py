"""Finds the files that a glob matches. Unlike `glob.glob`, this is safe from symlink loops.

A "step" is one path component of the pattern.
"""

import os
from collections.abc import Sequence
from fnmatch import fnmatch
from glob import has_magic
from pathlib import Path
from typing import NamedTuple

from specfix.files import real_path


class _Progress(NamedTuple):
    """A path that the first steps of a pattern have led to."""

    path: Path
    steps_done: int


class Tree:
    """The folders that a glob walks: those on the disk, unless a subclass says otherwise."""

    def resolve(self, path: Path) -> Path:
        """Returns the path with its symlinks followed."""
        return real_path(path)

    def is_file(self, path: Path) -> bool:
        """Whether a glob may match the path."""
        return os.path.isfile(path)  # noqa: PTH113

    def names_in(self, folder: Path) -> list[str]:
        """Returns a folder's entries, sorted, or none if it cannot be listed."""
        try:
            return sorted(path.name for path in folder.iterdir())
        except OSError:
            return []


def matching_files(root: Path, pattern: Sequence[str], tree: Tree) -> list[Path]:
    """Returns the files under `root` that the steps of a pattern lead to, sorted by path.

    A wildcard passes over hidden names. A folder that several symlinks lead to is entered once.
    """
    files = set()
    entered = set()
    pending = [_Progress(root, 0)]
    while pending:
        path, steps_done = pending.pop()
        if steps_done == len(pattern):
            if tree.is_file(path):
                files.add(path)
        elif not has_magic(pattern[steps_done]):
            pending.append(_Progress(path / pattern[steps_done], steps_done + 1))
        else:
            real_progress = _Progress(tree.resolve(path), steps_done)
            if real_progress not in entered:
                entered.add(real_progress)
                # `pending` is a stack, so reversing makes it visit the names in sorted order.
                pending += reversed(_expand_wildcard(path, steps_done, pattern, tree))
    return sorted(files, key=Path.as_posix)


def _expand_wildcard(
    folder: Path, steps_done: int, pattern: Sequence[str], tree: Tree
) -> list[_Progress]:
    """Returns all that the next step of a pattern leads to from a folder."""
    step = pattern[steps_done]
    reached = []
    if step == "**":
        # `**` can also stand for zero folders.
        reached.append(_Progress(folder, steps_done + 1))

    for name in tree.names_in(folder):
        if name.startswith(".") and not step.startswith("."):
            continue
        if step == "**":
            is_last_step = steps_done == len(pattern) - 1
            if is_last_step:
                # A final `**` matches files too.
                reached.append(_Progress(folder / name, steps_done + 1))
            # The step is not used up, since it may match further folders below this one.
            reached.append(_Progress(folder / name, steps_done))
        elif fnmatch(name, step):
            reached.append(_Progress(folder / name, steps_done + 1))
    return reached
