"""A project as it was at a commit: its packages, set up to read that commit's files."""

import glob
from dataclasses import replace
from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.project.config import CONFIG_NAME, Package, configures, parse_config, portable
from specfix.project.files import display, read_bytes
from specfix.project.lock import pinned_files
from specfix.project.overlays import BUILTIN
from specfix.project.snapshot import Snapshot
from specfix.project.urls import expand_source, is_url

_MAX_GLOB_DEPTH = 20


def packages_at(snapshot: Snapshot, config: Path) -> dict[str, Package]:
    """The packages that the commit configures, as they are written there."""
    beside = [config.with_name(name) for name in (config.name, CONFIG_NAME, "pyproject.toml")]
    found = _configs(snapshot, beside)[:1] or _configs(snapshot, _moved_configs(snapshot))
    if len(found) > 1:
        message = "This config is new, and several others are gone, so its base is unknown."
        raise SpecfixError.at(display(config), message, "Move one config at a time.")
    return parse_config(*found[0]).packages if found else {}


def relocated(snapshot: Snapshot, package: Package) -> Package:
    """One of those packages, reading from copies of its files."""
    overlays = [found for name in package.overlays for found in _overlays(snapshot, package, name)]
    if not is_url(expand_source(package.source)):
        return replace(package, overlays=overlays)
    root = snapshot.copy(package.root, wanted=lambda _: False)
    for path in filter(snapshot.has, pinned_files(package)):
        copy = root / path.relative_to(package.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(snapshot.copy(path).read_bytes())
    return replace(package, root=root, overlays=overlays)


def _configs(snapshot: Snapshot, paths: list[Path]) -> list[tuple[bytes, Path]]:
    contents = [(read_bytes(snapshot.copy(path)), path) for path in paths if snapshot.has(path)]
    return [(c, path) for c, path in contents if path.name != "pyproject.toml" or configures(c)]


def _moved_configs(snapshot: Snapshot) -> list[Path]:
    """Those that the commit has, and the working tree no longer does."""
    folders = snapshot.commit.folders.items()
    paths = (
        f / name for f, has in folders for name in (CONFIG_NAME, "pyproject.toml") if name in has
    )
    return [
        path
        for path in paths
        if not path.is_file() or (path.name != CONFIG_NAME and not configures(read_bytes(path)))
    ]


def _overlays(snapshot: Snapshot, package: Package, name: str) -> list[str]:
    """What stands for one entry of `overlays`: nothing, if the commit has no such file."""
    if name.startswith(BUILTIN):
        return [name]
    parts = portable(name).parts
    fixed = list(takewhile(lambda part: not glob.has_magic(part), parts))
    path, pattern = package.root.joinpath(*fixed), parts[len(fixed) :]
    if not snapshot.resolve(path).is_relative_to(snapshot.commit.top):
        snapshot.assume(display(path))
        return [str(path.joinpath(*pattern))]
    if not pattern:
        # git keeps no empty folder.
        return [str(snapshot.copy(path))] if snapshot.has(path) else []
    depth = _MAX_GLOB_DEPTH if "**" in pattern else len(pattern)
    folder = snapshot.copy(path, lambda file: fnmatch(file.name, pattern[-1]), depth)
    matches = sorted(folder.glob("/".join(pattern)), key=Path.as_posix)
    return [str(m) for m in matches if m.is_file() and not m.name.startswith(".")]
