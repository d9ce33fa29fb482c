"""The files behind an overlay's name: a path, a glob, a folder or `builtin:NAME`."""

import glob
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from specfix.errors import SpecfixError, did_you_mean
from specfix.files import STDIN, data_files, display, portable, refuse_url
from specfix.project.wildcards import Tree, matching_files

BUILTIN = "builtin:"
_BUILTIN_NAMES = ("builtin:kubernetes",)


class OverlayFile(NamedTuple):
    """An overlay's path, and what reports call it."""

    path: Path
    name: str


def overlay_files(names: Iterable[str], root: Path) -> list[OverlayFile]:
    """Returns the files that these names stand for, in order, and each once."""
    files: dict[Path, OverlayFile] = {}
    for name in names:
        for file in _expand(name, root):
            files.setdefault(file.path.resolve(), file)
    return list(files.values())


def _expand(name: str, root: Path) -> list[OverlayFile]:
    if name == STDIN:
        return [OverlayFile(Path(STDIN), "stdin")]
    if name.startswith(BUILTIN):
        paths = data_files(_builtin_folder(name))
        return [OverlayFile(path, f"{name}/{path.name}") for path in paths]

    refuse_url(name)
    path = root / portable(name)
    paths = [path]
    if path.is_dir():
        paths = data_files(path)
    elif not path.exists() and glob.has_magic(name):
        paths = matching_files(root, portable(name).parts, Tree())
        if not paths:
            raise SpecfixError.at(name, "No overlay matches this pattern.", "Check the pattern.")
    return [OverlayFile(path, display(path)) for path in paths]


def _builtin_folder(name: str) -> Path:
    if name not in _BUILTIN_NAMES:
        next_step = did_you_mean(name, _BUILTIN_NAMES, f"Choose from {', '.join(_BUILTIN_NAMES)}.")
        raise SpecfixError.at(name, "There is no such built-in overlay.", next_step)

    # A wheel carries the overlays inside the package. A checkout has them beside it.
    package = Path(__file__).parent.parent
    folder = package / "builtin"
    if not folder.is_dir():
        folder = package.parent / "overlays"
    return folder / name.removeprefix(BUILTIN)
