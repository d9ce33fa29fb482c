"""The file system as a commit has it, with its symlinks and submodules, copied out on demand."""

import os
from collections.abc import Callable
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.files import Disk, display, is_data_file, real_path
from specfix.project.git import FOLDER, SUBMODULE, SYMLINK, Commit, Entry
from specfix.project.wildcards import Tree
from specfix.review.checkout import Checkout

_MAX_LINKS = 40


class Snapshot(Disk, Tree):
    """Paths are those of the working tree, which is never touched.

    What git cannot hold, since it is ignored or outside the repository, is read as it is today.
    """

    def __init__(self, commit: Commit, scratch: Path) -> None:
        self.commit = commit
        self.assumed: list[str] = []
        """What had to be read as it is today."""
        self.read_today: set[Path] = set()
        """The real paths of all such files, and of the folders that were listed."""
        self.checkout = Checkout(commit.git, commit, scratch)
        self._scratch = scratch
        self._folders = {path: (commit, entries) for path, entries in commit.folders.items()}

    def resolve(self, path: Path) -> Path:
        """As `Path.resolve`, but by the commit's symlinks where it is within the repository."""
        steps, place, links = list(path.absolute().parts), Path(), 0
        while steps and links <= _MAX_LINKS:
            step = steps.pop(0)
            place = place.parent if step == ".." else place / step
            if target := self._link_at(place):
                steps, place, links = [*Path(target).parts, *steps], place.parent, links + 1
        if steps:
            raise SpecfixError.at(display(path), "Its symlinks loop.", "Point them at a file.")
        return place

    def locate(self, path: Path) -> Path:
        """A copy of the commit's file, or today's file if the commit has none."""
        if self.has(path):
            return self.copy(path)
        self.assume(display(path))
        return self.today(path)

    def today(self, path: Path) -> Path:
        """A path that the commit lacks, to read as it is."""
        self.refuse_new_link(path)
        self.read_today.add(self.resolve(path))
        return path

    def refuse_new_link(self, path: Path) -> None:
        """Raises if a path leads elsewhere today than it does by the commit's symlinks."""
        if real_path(path) != self.resolve(path):
            message = "The base does not hold this, and a new symlink leads it elsewhere."
            raise SpecfixError.at(display(path), message, "Put the file itself there, and no link.")

    def assume(self, name: str) -> None:
        """Note that something was read as it is today."""
        self.assumed.append(name)

    def has(self, path: Path) -> bool:
        """Whether the commit itself holds a file or a folder."""
        path = self.resolve(path)
        return path == self.commit.top or self._entry(path) is not None

    def exists(self, path: Path) -> bool:
        """Whether the commit has the file, or git cannot know of it."""
        return self.has(path) or self._is_beyond_git(self.resolve(path))

    def copy(self, path: Path, wanted: Callable[[Path], bool] = is_data_file) -> Path:
        """Copy a file, or a folder's wanted files, out of the commit, and give the copy's path.

        If the commit has no such file, nothing is at that path.
        """
        path = self.resolve(path)
        copy = self._scratch.joinpath(*path.parts[1:])
        files = {copy: path}
        if self._is_folder(path):
            copy.mkdir(parents=True, exist_ok=True)
            inner = [path / name for name in self._names_in(path) if wanted(path / name)]
            files = {copy / f.name: self.resolve(f) for f in inner if not self._is_folder(f)}
        batches: dict[Commit, dict[Path, tuple[Path, Entry]]] = {}
        for destination, real in files.items():
            if entry := self._entry(real):
                batches.setdefault(self._folders[real.parent][0], {})[destination] = real, entry
            elif self._is_beyond_git(real):
                self.assume(display(real))
                _write(destination, self.today(real).read_bytes())
        for commit, batch in batches.items():
            for destination, content in zip(batch, commit.read(list(batch.values())), strict=True):
                _write(destination, content)
        return copy

    def is_file(self, path: Path) -> bool:
        """Whether a glob may match the path."""
        return self.exists(path) and not self._is_folder(path)

    def names_in(self, folder: Path) -> list[str]:
        """The names in a folder that a wildcard may match."""
        real = self.resolve(folder)
        return [name for name in self._names_in(real) if not self._is_left_out(real / name)]

    def original(self, name: str) -> str:
        """For a message: the name of the file that `name` is a copy of, if it is one."""
        path = Path(name).absolute().resolve()
        if not path.is_relative_to(self._scratch):
            return name
        return display(self.original_path(path))

    def original_path(self, path: Path) -> Path:
        """The path in the working tree that a copy stands for. Any other stays as it is."""
        if not path.is_relative_to(self._scratch):
            return path
        return Path(self.commit.top.anchor, path.relative_to(self._scratch))

    def _is_folder(self, path: Path) -> bool:
        path = self.resolve(path)
        return self._entries(path) is not None or (path.is_dir() and self._is_beyond_git(path))

    def _names_in(self, folder: Path) -> list[str]:
        names = set(self._entries(folder) or ())
        # Behind a symlink that the commit lacks lies nothing of the commit's.
        if real_path(folder) == folder and folder.is_dir():
            self.read_today.add(folder)
            for path in folder.iterdir():
                if self._is_beyond_git(path):
                    names.add(path.name)
        return sorted(names - {".", ".."})

    def _is_beyond_git(self, path: Path) -> bool:
        is_inside = path.is_relative_to(self.commit.top)
        return (not is_inside or self.checkout.is_ignored(path)) and path.exists()

    def _is_left_out(self, path: Path) -> bool:
        """A submodule that is not checked out, in which a wildcard finds nothing today either."""
        entry = self._entry(path)
        return bool(entry and entry.mode == SUBMODULE and path.is_dir() and not any(path.iterdir()))

    def _entries(self, folder: Path) -> dict[str, Entry] | None:
        """None if the commit has no such folder."""
        if folder not in self._folders:
            entry = self._entry(folder)
            if entry is None or entry.mode not in (SUBMODULE, FOLDER):
                return None
            if entry.mode == FOLDER:
                return {}
            inner = self._folders[folder.parent][0].submodule(folder, entry)
            self._folders |= {path: (inner, entries) for path, entries in inner.folders.items()}
        return self._folders[folder][1]

    def _entry(self, path: Path) -> Entry | None:
        if not path.parent.is_relative_to(self.commit.top) or path == path.parent:
            return None
        return (self._entries(path.parent) or {}).get(path.name)

    def _link_at(self, path: Path) -> str | None:
        if not path.is_relative_to(self.commit.top):
            return str(path.readlink()) if path.is_symlink() else None
        entry = self._entry(path)
        if entry is None and self._is_own_link(path):
            return str(path.readlink())
        if entry is None or entry.mode != SYMLINK:
            return None
        return os.fsdecode(self._folders[path.parent][0].read([(path, entry)])[0])

    def _is_own_link(self, path: Path) -> bool:
        """Whether a path is a symlink that is kept out of git, and so came with no change."""
        if not path.is_symlink() or real_path(path.parent) != path.parent:
            return False
        return self.checkout.was_ignored(path)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
