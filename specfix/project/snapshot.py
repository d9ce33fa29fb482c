"""The file system as a commit has it, with its symlinks and submodules, copied out on demand."""

import os
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatch
from functools import cached_property
from glob import has_magic
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.files import Disk, display, is_data_file
from specfix.project.git import FOLDER, SUBMODULE, SYMLINK, Commit, Entry

_MAX_LINKS = 40


class Snapshot(Disk):
    """Paths are those of the working tree, which is never touched.

    What git cannot hold, since it is ignored or outside the repository, is read as it is today.
    """

    def __init__(self, commit: Commit, scratch: Path) -> None:
        self.commit = commit
        self.assumed: list[str] = []
        """What had to be read as it is today."""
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
        return path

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
                _write(destination, real.read_bytes())
        for commit, batch in batches.items():
            for destination, content in zip(batch, commit.read(list(batch.values())), strict=True):
                _write(destination, content)
        return copy

    def glob(
        self, path: Path, pattern: Sequence[str], above: Sequence[Path] = ()
    ) -> Iterator[Path]:
        """The files that `glob.glob` would find: a wildcard passes over hidden names."""
        if not pattern:
            if self.exists(path) and not self._is_folder(path):
                yield path
            return
        step, rest = pattern[0], pattern[1:]
        if not has_magic(step):
            yield from self.glob(path / step, rest, above)
            return
        if (real := self.resolve(path)) in above and step == "**":
            return
        if step == "**":
            yield from self.glob(path, rest or ["*"], above)
        for name in self._names_in(real):
            is_hidden = name.startswith(".") and not step.startswith(".")
            if not is_hidden and fnmatch(name, step) and not self._is_left_out(real / name):
                inner = (pattern, [*above, real]) if step == "**" else (rest, above)
                yield from self.glob(path / name, *inner)

    def original(self, name: str) -> str:
        """For a message: the name of the file that `name` is a copy of, if it is one."""
        path = Path(name).absolute().resolve()
        if not path.is_relative_to(self._scratch):
            return name
        return display(Path(self.commit.top.anchor, path.relative_to(self._scratch)))

    def _is_folder(self, path: Path) -> bool:
        path = self.resolve(path)
        return self._entries(path) is not None or (path.is_dir() and self._is_beyond_git(path))

    def _names_in(self, folder: Path) -> list[str]:
        today = folder.iterdir() if folder.is_dir() else ()
        names = {*(self._entries(folder) or ()), *(p.name for p in today if self._is_beyond_git(p))}
        return sorted(names - {".", ".."})

    def _is_beyond_git(self, path: Path) -> bool:
        is_inside = path.is_relative_to(self.commit.top)
        is_beyond = not is_inside or not self._ignored.isdisjoint((path, *path.parents))
        return is_beyond and path.exists()

    @cached_property
    def _ignored(self) -> set[Path]:
        options = ("--others", "--ignored", "--exclude-standard", "--directory", "-z")
        names = os.fsdecode(self.commit.git.output("ls-files", *options)).split("\0")
        return {self.commit.top / name for name in names if name}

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
        if entry is None or entry.mode != SYMLINK:
            return None
        return os.fsdecode(self._folders[path.parent][0].read([(path, entry)])[0])


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
