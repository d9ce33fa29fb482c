"""The working tree of a repository: which files git tracks, which are new, and which it ignores.

The "change" is what is under review, and the "base" is the trusted commit that it is compared with.
"""

import os
import tempfile
from functools import cached_property
from pathlib import Path

from specfix.project.git import SUBMODULE, Commit, Git

_EXIT_NOT_IGNORED = 1
"""The exit status of `git check-ignore` for a path that no rule ignores."""


class Checkout:
    """Tells the git status of paths. Symlinks in their folders must already be resolved."""

    def __init__(self, git: Git, base: Commit | None, scratch: Path) -> None:
        """`base` supplies trusted ignore rules, since the change can edit .gitignore.

        It is None for a submodule's checkout.
        """
        self.top = git.folder
        self._git = git
        self._base = base
        self._scratch = scratch
        self._submodules: dict[Path, Checkout] = {}
        self._ignored_at_base: dict[Path, bool] = {}

    def tracks(self, path: Path) -> bool:
        """Whether a file is committed or staged, here or in a submodule."""
        submodule = self._submodule_around(path)
        if submodule:
            return submodule.tracks(path)
        return path in self._modes

    def is_new(self, path: Path) -> bool:
        """Whether a file is neither tracked nor ignored."""
        submodule = self._submodule_around(path)
        if submodule:
            return submodule.is_new(path)
        return path in self._untracked and not self.was_ignored(path)

    def is_ignored(self, path: Path) -> bool:
        """Whether today's rules keep a file, or a folder around it, out of git."""
        return not self._ignored.isdisjoint((path, *path.parents))

    def was_ignored(self, path: Path) -> bool:
        """Whether the base's rules keep a path out of git, and it is still not tracked."""
        return not self.tracks(path) and self._base_ignores(path)

    def is_overwritten(self, path: Path) -> bool:
        """Whether the change adds a file that the base ignores, and it was modified after checkout.

        A change can commit a `.env`, into which a step of the CI job then writes its secrets.
        """
        if path not in self._modified or self._base is None:
            return False
        is_added = path.name not in self._base.folders.get(path.parent, {})
        return is_added and self._base_ignores(path)

    def _base_ignores(self, path: Path) -> bool:
        if self._base is None:
            return False
        if path not in self._ignored_at_base:
            name = os.fsencode(f"./{path.relative_to(self.top).as_posix()}")
            options = ("--no-index", "--stdin", "-z")
            check = self._base_rules.attempt("check-ignore", *options, stdin=name + b"\0")
            # If git fails, the path counts as ignored, so that the review leaves it unread.
            self._ignored_at_base[path] = check.returncode != _EXIT_NOT_IGNORED
        return self._ignored_at_base[path]

    @cached_property
    def is_edited(self) -> bool:
        """Whether anyone has changed a tracked file since it was checked out."""
        for name in self._names("diff", "--name-only", "--ignore-submodules", "HEAD", "--"):
            path = self.top / name
            if path.is_symlink() or not path.is_file():
                return True
            # With .gitattributes, a commit can make `git diff` list a file that nobody touched.
            # So the file is compared with what a checkout would write.
            as_checked_out = self._git.attempt("cat-file", "--filters", f"HEAD:{name}")
            if as_checked_out.stdout != path.read_bytes():
                return True
        return False

    @cached_property
    def _modes(self) -> dict[Path, str]:
        """git's mode of each tracked path."""
        modes = {}
        for line in self._names("ls-files", "--stage"):
            details, _, name = line.partition("\t")
            mode, _object_id, _stage = details.split()
            modes[self.top / name] = mode
        return modes

    @cached_property
    def _modified(self) -> set[Path]:
        return self._listed_paths("--modified")

    @cached_property
    def _untracked(self) -> set[Path]:
        return self._listed_paths("--others", "--exclude-standard")

    @cached_property
    def _ignored(self) -> set[Path]:
        return self._listed_paths("--others", "--ignored", "--exclude-standard", "--directory")

    @cached_property
    def _base_rules(self) -> Git:
        """git, in a working tree that holds only the base's .gitignore files."""
        assert self._base is not None
        ignore_files = {}
        for folder, entries in self._base.folders.items():
            if ".gitignore" in entries:
                ignore_files[folder / ".gitignore"] = entries[".gitignore"]
        contents = self._base.read(list(ignore_files.items()))

        tree = Path(tempfile.mkdtemp(dir=self._scratch))
        for path, content in zip(ignore_files, contents, strict=True):
            copy = tree / path.relative_to(self.top)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
        git_dir = Path(self._git.line("rev-parse", "--absolute-git-dir"))
        return Git(tree, git_dir)

    def _submodule_around(self, path: Path) -> "Checkout | None":
        """Return the submodule that holds a path, if there is one and it is checked out."""
        for folder in path.parents:
            if self._modes.get(folder) == SUBMODULE and (folder / ".git").exists():
                if folder not in self._submodules:
                    git = Git(folder, folder / ".git")
                    self._submodules[folder] = Checkout(git, None, self._scratch)
                return self._submodules[folder]
        return None

    def _listed_paths(self, *options: str) -> set[Path]:
        return {self.top / name for name in self._names("ls-files", *options)}

    def _names(self, command: str, *options: str) -> list[str]:
        """Return the entries that a git command lists."""
        listing = os.fsdecode(self._git.output(command, "-z", *options))
        return [name for name in listing.split("\0") if name]
