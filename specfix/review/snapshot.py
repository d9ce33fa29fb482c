"""The file system as a commit has it, with its symlinks and submodules, copied out on demand."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from specfix.errors import SpecfixError
from specfix.files import Disk, display, is_data_file, real_path
from specfix.project.git import FOLDER, SUBMODULE, SYMLINK, Commit, Entry
from specfix.project.wildcards import Tree
from specfix.review.checkout import Checkout

_MAX_LINKS = 40


class _Folder(NamedTuple):
    """The entries of a folder, and the commit that holds them: the base, or a submodule's."""

    commit: Commit
    entries: dict[str, Entry]


class _PendingCopy(NamedTuple):
    """A file of a commit that is to be written to `destination`."""

    path: Path
    entry: Entry
    destination: Path


class Snapshot(Disk, Tree):
    """Reads a commit by the paths of the working tree, which it never changes.

    A path is "beyond git" if it is ignored or outside the repository. No commit can hold such a
    file, so it is read as it is "today": from the disk. A `real` path has its symlinks followed.

    As a `Disk` it serves the reading of specs, and as a `Tree` the expanding of wildcards.
    """

    def __init__(self, commit: Commit, scratch: Path) -> None:
        self.commit = commit
        self.checkout = Checkout(commit.git, commit, scratch)
        self.assumed: list[str] = []
        """The names of the files and URLs that had to be read as they are today."""
        self.read_today: set[Path] = set()
        """The real paths of all such files, and of the folders that were listed."""
        self._scratch = scratch
        self._folders: dict[Path, _Folder] = {}
        self._add_folders_of(commit)

    def resolve(self, path: Path) -> Path:
        """Like `Path.resolve`, but within the repository it follows the commit's symlinks."""
        steps = list(path.absolute().parts)
        resolved = Path()
        links_followed = 0
        while steps:
            step = steps.pop(0)
            resolved = resolved.parent if step == ".." else resolved / step
            target = self._link_target(resolved)
            if not target:
                continue

            links_followed += 1
            if links_followed > _MAX_LINKS:
                raise SpecfixError.at(display(path), "Its symlinks loop.", "Point them at a file.")
            resolved = resolved.parent
            steps = [*Path(target).parts, *steps]
        return resolved

    def locate(self, path: Path) -> Path:
        """Return a copy of the commit's file, or today's file if the commit has none."""
        if self.has(path):
            return self.copy(path)
        self._accept_todays_file(path)
        return path

    def record_download(self, url: str) -> None:
        """A commit cannot hold what a URL served, so today's content has to stand in for it."""
        self.assume_unchanged(url)

    def assume_unchanged(self, name: str) -> None:
        """Record that today's version of a file or URL stands in for the one at the commit."""
        self.assumed.append(name)

    def refuse_new_link(self, path: Path) -> None:
        """Raise if a path leads elsewhere today than it does by the commit's symlinks."""
        if real_path(path) != self.resolve(path):
            message = "The base does not hold this, and a new symlink leads it elsewhere."
            raise SpecfixError.at(display(path), message, "Put the file itself there, and no link.")

    def has(self, path: Path) -> bool:
        """Whether the commit itself holds a file or a folder."""
        real = self.resolve(path)
        return real == self.commit.top or self._entry(real) is not None

    def exists(self, path: Path) -> bool:
        """Whether the commit has the file, or it exists where git cannot know of it."""
        return self.has(path) or self._exists_beyond_git(self.resolve(path))

    def is_file(self, path: Path) -> bool:
        """Whether a glob may match the path."""
        return self.exists(path) and not self._is_folder(path)

    def names_in(self, folder: Path) -> list[str]:
        """Return the names in a folder that a wildcard may match."""
        real = self.resolve(folder)
        names = self._all_names_in(real)
        return [name for name in names if not self._is_empty_submodule(real / name)]

    def copy(self, path: Path, wanted: Callable[[Path], bool] = is_data_file) -> Path:
        """Copy a file, or a folder's wanted files, out of the commit, and return the copy's path.

        If the commit has no such file, nothing is at that path.
        """
        real = self.resolve(path)
        # The scratch folder mirrors the whole file system. `original_path` is the inverse.
        copy = self._scratch / real.relative_to(real.anchor)
        if not self._is_folder(real):
            self._copy_files({copy: real})
            return copy

        copy.mkdir(parents=True, exist_ok=True)
        files = {}
        for name in self._all_names_in(real):
            if wanted(real / name) and not self._is_folder(real / name):
                files[copy / name] = self.resolve(real / name)
        self._copy_files(files)
        return copy

    def copy_unfiltered(self, path: Path) -> Path:
        """As `copy`, but with all the files of a folder."""
        return self.copy(path, wanted=lambda file: True)

    def original_name(self, name: str) -> str:
        """For a message, return the name of the file that `name` is a copy of, if it is one."""
        path = Path(name).absolute().resolve()
        if not path.is_relative_to(self._scratch):
            return name
        return display(self.original_path(path))

    def original_path(self, path: Path) -> Path:
        """Return the path in the working tree that a copy stands for. Any other stays as it is."""
        if not path.is_relative_to(self._scratch):
            return path
        return Path(self.commit.top.anchor, path.relative_to(self._scratch))

    def _copy_files(self, files: dict[Path, Path]) -> None:
        """Copy files to the scratch folder. `files` has the real path for each destination."""
        # git is run once for each commit, and not for each file.
        by_commit: dict[Commit, list[_PendingCopy]] = {}
        for destination, path in files.items():
            entry = self._entry(path)
            if entry is not None:
                commit = self._folders[path.parent].commit
                by_commit.setdefault(commit, []).append(_PendingCopy(path, entry, destination))
            elif self._exists_beyond_git(path):
                self._accept_todays_file(path)
                _write(destination, path.read_bytes())

        for commit, copies in by_commit.items():
            contents = commit.read([(copy.path, copy.entry) for copy in copies])
            for copy, content in zip(copies, contents, strict=True):
                _write(copy.destination, content)

    def _accept_todays_file(self, path: Path) -> None:
        """Note that a file which the commit lacks is to be read as it is."""
        self.assume_unchanged(display(path))
        self.refuse_new_link(path)
        self.read_today.add(self.resolve(path))

    def _is_folder(self, path: Path) -> bool:
        real = self.resolve(path)
        if self._entries(real) is not None:
            return True
        return real.is_dir() and self._exists_beyond_git(real)

    def _all_names_in(self, folder: Path) -> list[str]:
        """Return the commit's names in a folder, and those of today that git cannot know of."""
        names = set(self._entries(folder) or ())
        # Today's folder is listed only if no new symlink has taken its place.
        is_same_folder_today = real_path(folder) == folder and folder.is_dir()
        if is_same_folder_today:
            self.read_today.add(folder)
            for path in folder.iterdir():
                if self._exists_beyond_git(path):
                    names.add(path.name)
        # git itself never writes these two names, but a tree can be made by hand.
        return sorted(names - {".", ".."})

    def _exists_beyond_git(self, path: Path) -> bool:
        """Whether a path exists today, and is ignored by git or is outside the repository."""
        # Today's ignore rules will do here: `Confinement` decides whether the file may be read.
        if path.is_relative_to(self.commit.top) and not self.checkout.is_ignored(path):
            return False
        return path.exists()

    def _is_empty_submodule(self, path: Path) -> bool:
        """Whether a path is a submodule that is not checked out. Today's globs skip it too."""
        entry = self._entry(path)
        if entry is None or entry.mode != SUBMODULE:
            return False
        return path.is_dir() and not any(path.iterdir())

    def _add_folders_of(self, commit: Commit) -> None:
        for path, entries in commit.folders.items():
            self._folders[path] = _Folder(commit, entries)

    def _entries(self, folder: Path) -> dict[str, Entry] | None:
        """Return a folder's entries, or None if the commit has no such folder.

        This and `_entry` call each other, one level up each time, until they reach a known folder.
        A submodule on the way is loaded then.
        """
        if folder in self._folders:
            return self._folders[folder].entries

        entry = self._entry(folder)
        if entry is None:
            return None
        if entry.mode == FOLDER:
            # A commit lists only the folders that have entries.
            return {}
        if entry.mode == SUBMODULE:
            outer_commit = self._folders[folder.parent].commit
            self._add_folders_of(outer_commit.submodule(folder, entry))
            return self._folders[folder].entries
        return None

    def _entry(self, path: Path) -> Entry | None:
        """Return the commit's entry for a path, or None. The top folder has no entry."""
        is_file_system_root = path == path.parent
        if is_file_system_root or not path.parent.is_relative_to(self.commit.top):
            return None
        entries = self._entries(path.parent) or {}
        return entries.get(path.name)

    def _link_target(self, path: Path) -> str | None:
        """Return where a path points if, for the commit, it is a symlink."""
        if not path.is_relative_to(self.commit.top):
            return str(path.readlink()) if path.is_symlink() else None

        entry = self._entry(path)
        if entry is None:
            return str(path.readlink()) if self._is_ignored_link(path) else None
        if entry.mode != SYMLINK:
            return None
        (target,) = self._folders[path.parent].commit.read([(path, entry)])
        return os.fsdecode(target)

    def _is_ignored_link(self, path: Path) -> bool:
        """Whether a path is a symlink that git ignores, so no pull request can have added it."""
        if not path.is_symlink():
            return False
        if real_path(path.parent) != path.parent:
            # A folder above it is a symlink today, which the change may have added.
            return False
        # Only the base's ignore rules count, since the change can edit today's.
        return self.checkout.was_ignored(path)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
