"""The file system as a commit has it, with its symlinks and submodules, copied out on demand."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.project.files import Disk, display, is_data_file
from specfix.project.git import FOLDER, SUBMODULE, SYMLINK, Commit, Entry

_MAX_LINKS = 40


class Snapshot(Disk):
    """Paths are those of the working tree, which is never touched."""

    def __init__(self, commit: Commit, scratch: Path) -> None:
        self.commit = commit
        self.assumed: list[str] = []
        """What the commit does not hold, so that today's had to stand in for it."""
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
        if self.has(path):
            return self.copy(path)
        self.assume(display(path))
        return path

    def assume(self, name: str) -> None:
        self.assumed.append(name)

    def has(self, path: Path) -> bool:
        path = self.resolve(path)
        return path == self.commit.top or self._entry(path) is not None

    def copy(
        self, path: Path, wanted: Callable[[Path], bool] = is_data_file, depth: int = 1
    ) -> Path:
        """Where a copy of a file, or of a folder's wanted files, is. It is absent if they were."""
        path = self.resolve(path)
        copy = self._place_for(path)
        files = {copy: path}
        if self._entries(path) is not None:
            copy.mkdir(parents=True, exist_ok=True)
            inner = self._files_in(path, wanted, depth)
            files = {copy / each.relative_to(path): self.resolve(each) for each in inner}
        batches: dict[Commit, dict[Path, tuple[Path, Entry]]] = {}
        for destination, real in files.items():
            if entry := self._entry(real):
                batches.setdefault(self._folders[real.parent][0], {})[destination] = real, entry
            elif real != path:
                # A symlink in the folder leads out of the commit.
                self.assume(display(real))
                _write(destination, real.read_bytes() if real.is_file() else b"")
        for commit, batch in batches.items():
            for destination, content in zip(batch, commit.read(list(batch.values())), strict=True):
                _write(destination, content)
        return copy

    def original(self, name: str) -> str:
        """The name of a copy in a message, as the name of what it is a copy of."""
        path = Path(name).absolute().resolve()
        if not path.is_relative_to(self._scratch):
            return name
        return display(Path(self.commit.top.anchor, path.relative_to(self._scratch)))

    def _place_for(self, path: Path) -> Path:
        return self._scratch.joinpath(*path.parts[1:])

    def _files_in(self, folder: Path, wanted: Callable[[Path], bool], depth: int) -> Iterator[Path]:
        for name in self._entries(self.resolve(folder)) or ():
            path = folder / name
            if (wanted(path) or depth > 1) and name not in (".", ".."):
                if self._entries(self.resolve(path)) is None:
                    yield from [path] * wanted(path)
                elif depth > 1:
                    yield from self._files_in(path, wanted, depth - 1)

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
