"""A project as it was at a commit: its packages, set up to read that commit's files."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from specfix.errors import SpecfixError
from specfix.files import display, portable, read_bytes
from specfix.project.config import CONFIG_NAME, Package, configures, parse_config
from specfix.project.lock import pinned_files
from specfix.project.overlays import BUILTIN
from specfix.project.wildcards import matching_files
from specfix.review.snapshot import Snapshot
from specfix.sources.access import OPTIONS, Access


def packages_at(snapshot: Snapshot, config: Path) -> dict[str, Package]:
    """The packages of a config at the commit, as they are written there."""
    for name in (config.name, CONFIG_NAME, "pyproject.toml"):
        if packages := _packages_in(snapshot, config.with_name(name)):
            return packages
    return {}


def moved_packages(snapshot: Snapshot, name: str) -> list[Package]:
    """The packages of this name that were in another config at the commit, and have left it."""
    moved = []
    for folder, entries in snapshot.commit.folders.items():
        for path in (folder / each for each in (CONFIG_NAME, "pyproject.toml") if each in entries):
            # Another project's config may be faulty, which is none of this review's business.
            with suppress(SpecfixError):
                before = _packages_in(snapshot, path).get(name)
                if before and name not in (_packages(path, path) if path.is_file() else ()):
                    moved.append(before)
    return moved


def relocated(snapshot: Snapshot, package: Package) -> Package:
    """A package of the commit, with its paths leading to copies of the commit's files."""
    overlays = [found for name in package.overlays for found in _overlays(snapshot, package, name)]
    if not package.is_pinned:
        return replace(package, overlays=overlays)
    root = snapshot.copy(package.root, wanted=lambda _: False)
    for path in filter(snapshot.has, pinned_files(package)):
        copy = root / path.relative_to(package.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(snapshot.copy(path).read_bytes())
    # A local source is read through the snapshot, by its path in the working tree.
    sources = [
        source if part.is_pinned else str(package.root / portable(source))
        for source, part in zip(package.sources, package.parts, strict=True)
    ]
    return replace(package, root=root, sources=sources, overlays=overlays)


def access_at(snapshot: Snapshot, access: Access) -> Access:
    """A package's credentials, with the commit's own certificates and keys."""
    files: dict[str, Any] = {}
    for name in OPTIONS:
        path = getattr(access, name)
        if not isinstance(path, Path):
            continue
        if snapshot.has(path):
            files[name] = snapshot.copy(path, wanted=lambda _: True)
        elif snapshot.checkout.tracks(snapshot.resolve(path)):
            message = "The change adds this file, and `review` takes certificates from the base."
            raise SpecfixError.at(display(path), message, "Merge it in a change of its own.")
        else:
            # Not through `today`, which would let the change quote a key as a file of the base's.
            snapshot.refuse_new_link(path)
    return replace(access, **files)


def _packages_in(snapshot: Snapshot, path: Path) -> dict[str, Package]:
    return _packages(snapshot.copy(path), path) if snapshot.has(path) else {}


def _packages(file: Path, path: Path) -> dict[str, Package]:
    """Those of the config in `file`, read as if it were at `path`."""
    content = read_bytes(file)
    is_config = path.name != "pyproject.toml" or configures(content)
    return parse_config(content, path).packages if is_config else {}


def _overlays(snapshot: Snapshot, package: Package, name: str) -> list[str]:
    """What stands for one entry of `overlays`: nothing, if there was no such file."""
    if name.startswith(BUILTIN):
        return [name]
    paths = [package.root / portable(name)]
    if not snapshot.exists(paths[0]):
        paths = matching_files(package.root, portable(name).parts, snapshot)
    return [str(snapshot.copy(path)) for path in paths]
