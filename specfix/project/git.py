"""Runs git, and reads the files of one commit without checking it out."""

import hashlib
import io
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.errors import SpecfixError, shorten
from specfix.files import display

# The modes of the entries that are not plain files.
SYMLINK = "120000"
SUBMODULE = "160000"
FOLDER = "040000"

_LFS_POINTER = re.compile(
    rb"version https://git-lfs\S*\r?\n"
    rb"(?:ext-.*\n)*"  # One line for each extension.
    rb"oid sha256:(?P<digest>[0-9a-f]{64})"
)
# A commit can hold a folder that looks like a bare repository, whose config names programs to run.
# These settings keep git from using such a folder, and from starting an `fsmonitor` program.
_SAFE_SETTINGS = ("-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=")


class Entry(NamedTuple):
    """One name in a folder of a commit: its mode, and the id of its content."""

    mode: str
    object: str


class Git:
    """Runs git commands in one folder."""

    def __init__(self, folder: Path, git_dir: Path | None = None) -> None:
        """`git_dir` names a repository that git would not find by itself, as a submodule's."""
        self.folder = folder
        self._environment = {**os.environ, "LC_ALL": "C", "GIT_LFS_SKIP_SMUDGE": "1"}
        if git_dir:
            self._environment |= {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(folder)}
            # In a git hook, this names the index of the outer repository.
            self._environment.pop("GIT_INDEX_FILE", None)
        elif "GIT_WORK_TREE" not in os.environ:
            # A git hook gets GIT_DIR alone, with which git takes the current folder for the root.
            self._environment.pop("GIT_DIR", None)

    def attempt(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Runs a git command. The caller must check whether it failed."""
        try:
            return subprocess.run(
                ["git", *_SAFE_SETTINGS, *arguments],
                cwd=self.folder,
                env=self._environment,
                input=stdin,
                capture_output=True,
            )
        except FileNotFoundError:
            raise SpecfixError.at("git", "It is not installed.", "Install git.") from None

    def output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Returns what a git command prints. Raises, with git's reason, if it fails."""
        process = self.attempt(*arguments, stdin=stdin)
        if process.returncode:
            raise self._error_from(process.stderr)
        return process.stdout

    def line(self, *arguments: str) -> str:
        """Returns the one line that a git command prints."""
        return os.fsdecode(self.output(*arguments)).rstrip("\r\n")

    def find_commit(self, ref: str) -> str | None:
        """Returns the id of the commit that `ref` names, or None if this clone lacks it."""
        process = self.attempt("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if b"dubious ownership" in process.stderr:
            raise self._error_from(process.stderr)
        if process.returncode:
            return None
        return process.stdout.decode().strip()

    def _error_from(self, stderr: bytes) -> SpecfixError:
        complaint = stderr.decode(errors="replace")
        if "not a git repository" in complaint:
            message = "This is not in a git repository."
            next_step = "Run `review` in a clone."
        elif "dubious ownership" in complaint:
            message = "git finds dubious ownership: this repository belongs to another user."
            remedy = re.search(r"git config --global --add safe\.directory .*", complaint)
            command = remedy[0] if remedy else "git config --global --add safe.directory FOLDER"
            next_step = f"If you trust it, run `{command}`."
        elif "cannot use bare repository" in complaint:
            message = "This folder has the files of a bare git repository, which git must not obey."
            next_step = "Remove its HEAD, objects and refs."
        else:
            first_line = complaint.strip().partition("\n")[0]
            cause = first_line.removeprefix("fatal: ").rstrip(".")
            message = f"git fails: {shorten(cause)}."
            next_step = "Mend that, and try again."
        return SpecfixError.at(display(self.folder), message, next_step)


class Commit:
    """The files of one commit, read without checking it out."""

    def __init__(self, git: Git, top: Path, commit: str) -> None:
        self.git = git
        self.top = top
        """The root of the working tree. The commit's files are addressed by paths under it."""
        self.id = commit
        self.folders: dict[Path, dict[str, Entry]] = {top: {}}
        """Each folder's entries, by name."""

        listing = git.output("ls-tree", "-r", "-t", "-z", "--full-tree", commit)
        # Each line is "MODE TYPE ID<tab>PATH", and ends in a NUL.
        for line in os.fsdecode(listing).split("\0")[:-1]:
            details, _, path = line.partition("\t")
            mode, _, object_id = details.split()
            folder, _, name = path.rpartition("/")
            self.folders.setdefault(top / folder, {})[name] = Entry(mode, object_id)

    def read(self, files: Sequence[tuple[Path, Entry]]) -> list[bytes]:
        """Returns the content of each file. Git LFS pointers are replaced by the real content."""
        request = "".join(f"{entry.object}\n" for _, entry in files)
        output = io.BytesIO(self.git.output("cat-file", "--batch", stdin=request.encode()))

        contents = []
        for path, _ in files:
            # git answers "ID blob SIZE", the content and a newline, or else "ID missing".
            *_, size = output.readline().split()
            if not size.isdigit():
                message = "This clone lacks the file's content at that commit."
                raise SpecfixError.at(display(path), message, "Fetch it, or use a full clone.")
            content = output.read(int(size))
            output.readline()

            pointer = _LFS_POINTER.match(content)
            if pointer:
                content = self._lfs_content(path, pointer["digest"].decode())
            contents.append(content)
        return contents

    def submodule(self, path: Path, entry: Entry) -> "Commit":
        """Returns a submodule, at the commit that this one records for it."""
        # A submodule that has since been removed or moved is still under .git/modules.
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
        match = re.search(rf"(?m)^submodule\.(.*)\.path={re.escape(path)}$", os.fsdecode(listing))
        if match:
            return match[1]
        return path

    def _lfs_content(self, path: Path, digest: str) -> bytes:
        """Reads a file from LFS's own store, or from the working tree if it is unchanged there.

        Nothing is downloaded.
        """
        git_dir = self.git.folder / self.git.line("rev-parse", "--git-common-dir")
        store = os.fsdecode(self.git.attempt("config", "lfs.storage").stdout).strip() or "lfs"
        stored_file = git_dir / store / "objects" / digest[:2] / digest[2:4] / digest
        for candidate in (stored_file, path):
            if candidate.is_file():
                content = candidate.read_bytes()
                if hashlib.sha256(content).hexdigest() == digest:
                    return content

        message = "This file is in Git LFS, and this clone lacks its content at that commit."
        raise SpecfixError.at(display(path), message, f"Run `git lfs fetch origin {self.id}`.")


def open_commit(folder: Path, ref: str) -> Commit:
    """Returns the commit that `ref` names, in the repository around a folder."""
    top = Path(Git(_before_any_link(folder)).line("rev-parse", "--show-toplevel")).resolve()
    git = Git(top)
    commit = git.find_commit(ref)
    if commit:
        return Commit(git, top, commit)

    if git.line("rev-parse", "--is-shallow-repository") == "true":
        next_step = "Fetch it with `git fetch --unshallow`, or `fetch-depth: 0` on GitHub."
        raise SpecfixError.at(ref, "This shallow clone lacks that commit.", next_step)
    raise SpecfixError.at(ref, "git knows no such commit.", "Check the name, or `git fetch` it.")


def _before_any_link(folder: Path) -> Path:
    """Returns the parent of the first symlink in a folder's path, or else the folder itself.

    A symlink in the current checkout may come from the change under review, and lead to another
    repository.
    """
    current = Path.cwd()
    is_in_checkout = any((parent / ".git").exists() for parent in (current, *current.parents))
    if is_in_checkout:
        for step in reversed((folder, *folder.parents)):
            if step.is_relative_to(current) and step.is_symlink():
                return step.parent
    return folder
