"""One commit of a git repository: its entries, and their content."""

import hashlib
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.errors import SpecfixError, shorten
from specfix.files import display

SYMLINK, SUBMODULE, FOLDER = "120000", "160000", "040000"

_LFS_POINTER = re.compile(rb"version https://git-lfs\S*\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})")
# A commit can hold a folder that looks like a bare repository, whose config names programs to run.
_SAFE_SETTINGS = ("-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=")


class Entry(NamedTuple):
    """One name in a folder of a commit: its mode, and the id of its content."""

    mode: str
    object: str


class Git:
    """git, run in one folder."""

    def __init__(self, folder: Path, git_dir: Path | None = None) -> None:
        """`git_dir` names a repository that git would not find by itself, as a submodule's."""
        self.folder = folder
        self._environment = {**os.environ, "LC_ALL": "C", "GIT_LFS_SKIP_SMUDGE": "1"}
        if git_dir:
            self._environment |= {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(folder)}
            # In a hook, this names the index of the outer repository.
            self._environment.pop("GIT_INDEX_FILE", None)
        elif "GIT_WORK_TREE" not in os.environ:
            # A hook sets this alone, and git then takes the current folder for the top.
            self._environment.pop("GIT_DIR", None)

    def attempt(self, *arguments: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", *_SAFE_SETTINGS, *arguments],
                cwd=self.folder,
                env=self._environment,
                input=feed,
                capture_output=True,
            )
        except FileNotFoundError:
            raise SpecfixError.at("git", "It is not installed.", "Install git.") from None

    def output(self, *arguments: str, feed: bytes = b"") -> bytes:
        """What a git command prints. Raises, with git's reason, if it fails."""
        done = self.attempt(*arguments, feed=feed)
        if done.returncode:
            raise self._refusal(done.stderr.decode(errors="replace"))
        return done.stdout

    def line(self, *arguments: str) -> str:
        """The one line that a git command prints."""
        return os.fsdecode(self.output(*arguments)).rstrip("\r\n")

    def find_commit(self, ref: str) -> str | None:
        done = self.attempt("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if b"dubious ownership" in done.stderr:
            raise self._refusal(done.stderr.decode(errors="replace"))
        return None if done.returncode else done.stdout.decode().strip()

    def _refusal(self, said: str) -> SpecfixError:
        place = display(self.folder)
        if "not a git repository" in said:
            message = "This is not in a git repository."
            return SpecfixError.at(place, message, "Run `review` in a clone.")
        if "dubious ownership" in said:
            message = "git finds dubious ownership: this repository belongs to another user."
            remedy = re.search(r"git config --global --add safe\.directory .*", said)
            command = remedy[0] if remedy else "git config --global --add safe.directory FOLDER"
            return SpecfixError.at(place, message, f"If you trust it, run `{command}`.")
        if "cannot use bare repository" in said:
            message = "This folder has the files of a bare git repository, which git must not obey."
            return SpecfixError.at(place, message, "Remove its HEAD, objects and refs.")
        cause = shorten(said.strip().partition("\n")[0].removeprefix("fatal: ").rstrip("."))
        return SpecfixError.at(place, f"git fails: {cause}.", "Mend that, and try again.")


class Commit:
    """The files of one commit, read without checking it out."""

    def __init__(self, git: Git, top: Path, commit: str) -> None:
        self.git = git
        self.top = top
        """Where its files are when they are checked out."""
        self.id = commit
        self.folders: dict[Path, dict[str, Entry]] = {top: {}}
        """Each folder's entries, by name."""
        listing = git.output("ls-tree", "-r", "-t", "-z", "--full-tree", commit)
        for line in filter(None, os.fsdecode(listing).split("\0")):
            details, _, name = line.partition("\t")
            mode, _, object_id = details.split()
            folder, _, name = name.rpartition("/")
            self.folders.setdefault(top / folder, {})[name] = Entry(mode, object_id)

    def read(self, files: Sequence[tuple[Path, Entry]]) -> list[bytes]:
        """The content of files. For one in Git LFS that is the file itself, not its pointer."""
        request = "".join(f"{entry.object}\n" for _, entry in files).encode()
        output, offset, contents = self.git.output("cat-file", "--batch", feed=request), 0, []
        for path, _ in files:
            start = output.index(b"\n", offset) + 1
            size = output[offset:start].split()[-1]
            if not size.isdigit():
                message = "This clone lacks the file's content at that commit."
                raise SpecfixError.at(display(path), message, "Fetch it, or use a full clone.")
            content, offset = output[start : start + int(size)], start + int(size) + 1
            pointer = _LFS_POINTER.match(content)
            contents.append(self._large_file(path, pointer[1].decode()) if pointer else content)
        return contents

    def submodule(self, path: Path, entry: Entry) -> "Commit":
        """A submodule, at the commit that this one records for it."""
        # One that has been removed or moved since is still in git's own folder.
        name = self._submodule_name(path.relative_to(self.top).as_posix())
        stored = self.git.folder / self.git.line("rev-parse", "--git-path", f"modules/{name}")
        for git_dir in (path / ".git", stored):
            git = Git(self.git.folder, git_dir)
            if git.find_commit(entry.object):
                return Commit(git, path, entry.object)
        message = f"This clone lacks the submodule's commit {entry.object[:12]}."
        next_step = f"Check it out, and run `git -C {display(path)} fetch origin {entry.object}`."
        raise SpecfixError.at(display(path), message, next_step)

    def _submodule_name(self, path: str) -> str:
        listing = self.git.attempt("config", "--blob", f"{self.id}:.gitmodules", "--list").stdout
        found = re.search(rf"(?m)^submodule\.(.*)\.path={re.escape(path)}$", os.fsdecode(listing))
        return found[1] if found else path

    def _large_file(self, path: Path, digest: str) -> bytes:
        """From LFS's own store, or the working tree if it is unchanged. Nothing is downloaded."""
        home = self.git.folder / self.git.line("rev-parse", "--git-common-dir")
        store = os.fsdecode(self.git.attempt("config", "lfs.storage").stdout).strip() or "lfs"
        for place in (home / store / "objects" / digest[:2] / digest[2:4] / digest, path):
            if place.is_file():
                content = place.read_bytes()
                if hashlib.sha256(content).hexdigest() == digest:
                    return content
        message = "This file is in Git LFS, and this clone lacks its content at that commit."
        raise SpecfixError.at(display(path), message, f"Run `git lfs fetch origin {self.id}`.")


def open_commit(folder: Path, ref: str) -> Commit:
    """The commit that `ref` names, in the repository around a folder."""
    top = Path(Git(_before_any_link(folder)).line("rev-parse", "--show-toplevel")).resolve()
    git = Git(top)
    if commit := git.find_commit(ref):
        return Commit(git, top, commit)
    if git.line("rev-parse", "--is-shallow-repository") == "true":
        next_step = "Fetch it with `git fetch --unshallow`, or `fetch-depth: 0` on GitHub."
        raise SpecfixError.at(ref, "This shallow clone lacks that commit.", next_step)
    raise SpecfixError.at(ref, "git knows no such commit.", "Check the name, or `git fetch` it.")


def _before_any_link(folder: Path) -> Path:
    """A symlink in the current checkout may be a change's, and lead to another repository."""
    here = Path.cwd()
    if any((above / ".git").exists() for above in (here, *here.parents)):
        for step in reversed((folder, *folder.parents)):
            if step.is_relative_to(here) and step.is_symlink():
                return step.parent
    return folder
