"""Files as they were at a commit, copied out of git without touching the working tree."""

import glob
import subprocess
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.project.config import CONFIG_NAME, Package, configures, parse_config, portable
from specfix.project.files import DATA_ENDINGS, display
from specfix.project.lock import LOCK_NAME, UPSTREAM
from specfix.project.overlays import BUILTIN
from specfix.project.urls import expand_source, is_url


class Snapshot:
    def __init__(self, folder: Path, ref: str, scratch: Path) -> None:
        self._folder = folder
        self._scratch = scratch
        top = self._git("rev-parse", "--show-toplevel")
        if top is None:
            message = "This is not in a git repository."
            raise SpecfixError.at(display(folder), message, "Run `review` in a clone.")
        self._top = self._folder = Path(top.decode().strip()).resolve()
        self.commit = self._base_commit(ref)
        listing = self._git("ls-tree", "-r", "-z", "--name-only", self.commit) or b""
        self._tracked = set(listing.decode(errors="replace").split("\0")) - {""}

    def packages(self, config: Path) -> dict[str, Package]:
        """The packages that were configured, reading from copies of their files."""
        for name in (config.name, CONFIG_NAME, "pyproject.toml"):
            copy = self._copy_of(config.with_name(name))
            if copy.is_relative_to(self._scratch) and copy.is_file():
                content = copy.read_bytes()
                if name != "pyproject.toml" or configures(content):
                    packages = parse_config(content, config.with_name(name)).packages
                    return {key: self._relocated(package) for key, package in packages.items()}
        return {}

    def _relocated(self, package: Package) -> Package:
        source = expand_source(package.source)
        if is_url(source):
            self._copy_of(package.root / LOCK_NAME)
            self._copy_of(package.root / UPSTREAM)
        else:
            path = package.root / portable(source)
            self._copy_of(path.parent)
            # A source that git does not track is the same file on both sides.
            source = str(copy if (copy := self._copy_of(path)).exists() else path)
        overlays = []
        for name in package.overlays:
            if not name.startswith(BUILTIN):
                parts = portable(name).parts
                fixed = list(takewhile(lambda part: not glob.has_magic(part), parts))
                copy = self._copy_of(package.root.joinpath(*fixed))
                name = str(copy.joinpath(*parts[len(fixed) :]))
                # git keeps no empty folder.
                if not copy.exists():
                    continue
            overlays.append(name)
        root = self._scratch / package.root.resolve().relative_to(self._top)
        return replace(package, root=root, source=source, overlays=overlays, templates=None)

    def _copy_of(self, path: Path) -> Path:
        """Where a file or a folder's data files now are. A path outside the repository stays."""
        path = path.resolve()
        if not path.is_relative_to(self._top):
            return path
        relative = path.relative_to(self._top).as_posix()
        prefix = "" if relative == "." else f"{relative}/"
        names = [
            name
            for name in self._tracked
            if name == relative or (name.startswith(prefix) and name.lower().endswith(DATA_ENDINGS))
        ]
        self._extract([name for name in names if "\n" not in name and ".." not in name.split("/")])
        return self._scratch / relative

    def _extract(self, names: list[str]) -> None:
        names = [name for name in names if not (self._scratch / name).exists()]
        request = "".join(f"{self.commit}:{name}\n" for name in names).encode()
        output = self._git("cat-file", "--batch", "--follow-symlinks", feed=request) or b""
        offset = 0
        for name in names:
            end = output.index(b"\n", offset)
            header = output[offset:end].split()
            size = int(header[-1]) if header[-1].isdigit() else -1
            if header[1:2] == [b"blob"]:
                (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (self._scratch / name).write_bytes(output[end + 1 : end + 1 + size])
            offset = end + size + 2

    def _base_commit(self, ref: str) -> str:
        found = self._git(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"
        )
        if found is not None:
            return found.decode().strip()
        if (self._git("rev-parse", "--is-shallow-repository") or b"").strip() == b"true":
            next_step = "Fetch it with `git fetch --unshallow`, or `fetch-depth: 0` on GitHub."
            raise SpecfixError.at(ref, "This shallow clone lacks that commit.", next_step)
        raise SpecfixError.at(
            ref, "git knows no such commit.", "Check the name, or `git fetch` it."
        )

    def _git(self, *arguments: str, feed: bytes = b"") -> bytes | None:
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=self._folder, input=feed, capture_output=True
            )
        except FileNotFoundError:
            raise SpecfixError.at("git", "It is not installed.", "Install git.") from None
        return None if done.returncode else done.stdout
