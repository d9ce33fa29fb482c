"""A project as it was at a commit: its packages, set up to read that commit's files.

That commit is the trusted "base" of a review. The "change" under review is "today's" working tree.
A package's `parts` are one package for each of its sources.
"""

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

_PYPROJECT = "pyproject.toml"
_CONFIG_NAMES = (CONFIG_NAME, _PYPROJECT)


def packages_at(snapshot: Snapshot, config: Path) -> dict[str, Package]:
    """Return the packages of a config at the commit, where it may have had another name."""
    for name in (config.name, *_CONFIG_NAMES):
        packages = _packages_at_commit(snapshot, config.with_name(name))
        if packages:
            return packages
    return {}


def moved_packages(snapshot: Snapshot, name: str) -> list[Package]:
    """Return the packages of this name that another config had at the commit, and now lacks."""
    moved = []
    for config in _configs_at_commit(snapshot):
        try:
            packages = _packages_at_commit(snapshot, config)
            if name in packages and name not in _packages_today(config):
                moved.append(packages[name])
        except SpecfixError:
            # Another project's config may be faulty, which is none of this review's business.
            continue
    return moved


def relocated(snapshot: Snapshot, package: Package) -> Package:
    """Return a package of the commit, with its paths leading to copies of the commit's files."""
    overlays = []
    for entry in package.overlays:
        overlays += _copy_overlays(snapshot, package.root, entry)
    if not package.is_pinned:
        return replace(package, overlays=overlays)

    # The lock and the pinned copies are found from the package's folder, so that moves too.
    # It starts empty, and gets only those files.
    root = snapshot.copy(package.root, wanted=lambda file: False)
    for path in pinned_files(package):
        if snapshot.has(path):
            copy = root / path.relative_to(package.root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(snapshot.copy(path).read_bytes())

    sources = []
    for source, part in zip(package.sources, package.parts, strict=True):
        if part.is_pinned:
            sources.append(source)
        else:
            # A local source is read through the snapshot, by its path in the working tree.
            sources.append(str(package.root / portable(source)))
    return replace(package, root=root, sources=sources, overlays=overlays)


def access_at(snapshot: Snapshot, access: Access) -> Access:
    """Return a package's credentials, with the commit's own certificates and keys."""
    copies: dict[str, Any] = {}
    for option in OPTIONS:
        path = getattr(access, option)
        if not isinstance(path, Path):
            continue
        if snapshot.has(path):
            copies[option] = snapshot.copy_unfiltered(path)
        elif snapshot.checkout.tracks(snapshot.resolve(path)):
            message = "The change adds this file, and `review` takes certificates from the base."
            raise SpecfixError.at(display(path), message, "Merge it in a change of its own.")
        else:
            # An untracked file is used where it is. `snapshot.locate` is avoided on purpose: it
            # would record a private key as an input of the base, which the change may then read.
            snapshot.refuse_new_link(path)
    return replace(access, **copies)


def _configs_at_commit(snapshot: Snapshot) -> list[Path]:
    configs = []
    for folder, entries in snapshot.commit.folders.items():
        for name in _CONFIG_NAMES:
            if name in entries:
                configs.append(folder / name)
    return configs


def _packages_at_commit(snapshot: Snapshot, config: Path) -> dict[str, Package]:
    if not snapshot.has(config):
        return {}
    return _parse_packages(read_bytes(snapshot.copy(config)), config)


def _packages_today(config: Path) -> dict[str, Package]:
    if not config.is_file():
        return {}
    return _parse_packages(read_bytes(config), config)


def _parse_packages(content: bytes, config: Path) -> dict[str, Package]:
    if config.name == _PYPROJECT and not configures(content):
        return {}
    return parse_config(content, config).packages


def _copy_overlays(snapshot: Snapshot, root: Path, entry: str) -> list[str]:
    """Return the entries that stand for one entry of `overlays`: none, if it matched no file."""
    if entry.startswith(BUILTIN):
        return [entry]
    pattern = portable(entry)
    if snapshot.exists(root / pattern):
        paths = [root / pattern]
    else:
        paths = matching_files(root, pattern.parts, snapshot)
    return [str(snapshot.copy(path)) for path in paths]
