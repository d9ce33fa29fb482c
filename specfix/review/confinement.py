"""Which files a review may read: those of the change, and those that its base reads too.

The "change" is the working tree under review, and its "base" is the trusted commit before it.
A pull request can name any path, and whatever is read may be quoted in a public log.
"""

import os
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.files import Disk, display, real_path
from specfix.review.base import Base

_POLICY = "`review` reads only the change's own files, and those that the base reads."
_OUTSIDE = "This leads out of the repository."
_IN_GIT_FOLDER = "This leads to git's own files."
_IGNORED = "This leads to a file that git ignores."
_UNTRACKED = "This leads to a file that git does not track."
_COMMIT_IT = "Commit a copy of it, or check a change that you trust with `specfix regen --check`."


class Confinement(Disk):
    """Each `admit` method raises unless the path may be read. None of them opens it.

    Here a `real` path is one whose symlinks have been followed.
    """

    def __init__(self, base: Base) -> None:
        self._base = base
        self._checkout = base.snapshot.checkout
        self.is_config_untracked = False
        """Whether the config is untracked, which means that no pull request wrote it."""

    def resolve(self, path: Path) -> Path:
        """Return the path with its symlinks followed. Where they loop, opening it will say so."""
        return real_path(path)

    def locate(self, path: Path) -> Path:
        """Admit a source, or a file that a spec refers to."""
        if not self._is_under_allowed_refs(self.resolve(path)):
            self.admit_file(path)
        return path

    def admit_file(self, path: Path, may_be_untracked: bool = False) -> None:
        """Admit a file that the change names.

        Set `may_be_untracked` if the file is named by an untracked file, which cannot come from a
        pull request.
        """
        real = self.resolve(path)
        cause = self._fault_of_place(real) or self._fault_of_file(real, may_be_untracked)
        if cause is None:
            return
        # git's own files can hold the CI job's token. They are refused even if the base reads them.
        if cause == _IN_GIT_FOLDER or not self._base.reads_beyond_git(real):
            raise _refusal(path, cause)

    def admit_chosen(self, path: Path) -> None:
        """Admit a path that the user or the base chose, unless a new symlink diverts it."""
        real = self.resolve(path)
        if self._is_committed(real) or not self._is_behind_new_link(path):
            return
        if real.is_dir():
            self.admit_place(path)
        else:
            self.admit_file(path)

    def admit_place(self, path: Path) -> None:
        """Admit a folder to list, or output to compare with, even if git ignores it."""
        real = self.resolve(path)
        cause = self._fault_of_place(real)
        if cause is not None and not self._base.reads_beyond_git(real):
            raise _refusal(path, cause)

    def is_untracked(self, path: Path) -> bool:
        """Whether a file is in the working tree, but cannot have come with a pull request."""
        return not self._is_behind_new_link(path) and self._checkout.is_new(self.resolve(path))

    def _is_behind_new_link(self, path: Path) -> bool:
        """Whether the working tree's symlinks lead a path elsewhere than the base's do."""
        return self._base.snapshot.resolve(path) != self.resolve(path)

    def _is_committed(self, real: Path) -> bool:
        return self._checkout.tracks(real) and not self._checkout.is_overwritten(real)

    def _fault_of_place(self, real: Path) -> str | None:
        """Return the reason if a path is outside the working tree or in `.git`, or else None."""
        if not real.is_relative_to(self._checkout.top):
            return _OUTSIDE
        steps = real.relative_to(self._checkout.top).parts
        if any(step.lower() == ".git" for step in steps):
            return _IN_GIT_FOLDER
        return None

    def _fault_of_file(self, real: Path, may_be_untracked: bool) -> str | None:
        """Return the reason if a file in the working tree is not part of the change, or None."""
        checkout = self._checkout
        if checkout.is_overwritten(real):
            # The change commits a file such as `.env`, and the CI job has since written to it.
            return _IGNORED
        if checkout.tracks(real):
            return None

        if checkout.is_new(real):
            # Each of these shows that a developer is at work here, and the file is their own.
            if may_be_untracked or self.is_config_untracked or checkout.is_edited:
                return None
            # In a fresh checkout, an untracked file is the CI job's, and may hold credentials.
            return _UNTRACKED

        if checkout.is_ignored(real) or checkout.was_ignored(real):
            return _IGNORED
        if os.path.lexists(real) and not real.is_dir():
            return _UNTRACKED
        # Reading it will say that there is no such file.
        return None

    def _is_under_allowed_refs(self, real: Path) -> bool:
        """Whether the base's `allow-refs` covers a path. Hidden files, like `.env`, never count."""
        top = self._checkout.top
        for folder in self._base.allowed_folders:
            if not real.is_relative_to(folder):
                continue
            # Allowing a folder around the whole checkout must not expose its ignored files.
            if top.is_relative_to(folder) and real.is_relative_to(top):
                continue
            if not any(step.startswith(".") for step in real.relative_to(folder).parts):
                return True
        return False


def _refusal(path: Path, cause: str) -> SpecfixError:
    next_step = _COMMIT_IT
    if cause == _UNTRACKED:
        next_step = "If it belongs to the change, `git add` it."
    return SpecfixError.at(display(path), f"{cause} {_POLICY}", next_step)
