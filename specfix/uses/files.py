"""The programs and manifests under some paths."""

import ast
import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.document import Document
from specfix.errors import Notice, Place, Problem, SpecfixError
from specfix.files import display, is_data_file, read_bytes, read_document
from specfix.project.owned import OWNED_LIST

MAX_FILES = 50_000
_SKIPPED_FOLDERS = ("node_modules", "site-packages", "__pycache__")
# A folder with one of these is a Python environment, or a package that specfix has generated.
_MARKERS = ("pyvenv.cfg", "conda-meta", OWNED_LIST)


class Program(NamedTuple):
    """One file of Python."""

    name: str
    module: str
    """The last part of the name that it is imported by."""
    tree: ast.Module


class Inputs(NamedTuple):
    """What `--used-by` names."""

    programs: list[Program]
    documents: list[Document]
    notices: list[Notice]
    """One for each file that may be a manifest, and cannot be read."""


def read_inputs(paths: Sequence[Path]) -> Inputs:
    """Read files and folders. Raises if a program cannot be read, or if a folder has nothing."""
    inputs = Inputs([], [], [])
    for path in paths:
        if path.is_dir():
            _read_folder(path, inputs)
        elif is_data_file(path):
            inputs.documents.append(read_document(path))
        else:
            inputs.programs.append(_read_program(path))
    return inputs


def files_in(folder: Path) -> Iterator[Path]:
    """The programs and data files under a folder, without hidden, installed or generated ones."""
    count = 0
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in sorted(subfolders) if _is_searched(Path(parent, name))]
        for name in sorted(names):
            path = Path(parent, name)
            if not _is_an_input(path):
                continue
            count += 1
            if count > MAX_FILES:
                message = f"This has more than the limit of {MAX_FILES:,} files."
                raise SpecfixError.at(display(folder), message, "Name a folder within it.")
            yield path


def _is_searched(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _SKIPPED_FOLDERS:
        return False
    return not any((folder / marker).exists() for marker in _MARKERS)


def _is_an_input(path: Path) -> bool:
    if path.name.startswith(".") or not path.is_file():
        return False
    return path.suffix == ".py" or is_data_file(path)


def _read_folder(folder: Path, inputs: Inputs) -> None:
    files = list(files_in(folder))
    if not files:
        message = "There is no Python file and no manifest here."
        raise SpecfixError.at(display(folder), message, "Name your programs or their folder.")
    for file in files:
        if not is_data_file(file):
            inputs.programs.append(_read_program(file))
        elif b"apiVersion" in read_bytes(file):
            _read_manifest(file, inputs)


def _read_program(path: Path) -> Program:
    name = display(path)
    content = read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
    except (SyntaxError, ValueError) as error:
        place = Place(name, getattr(error, "lineno", None))
        message = f"This is no Python that specfix can read: {getattr(error, 'msg', error)}."
        next_step = "Correct it, leave it out, or run specfix on the Python that it is for."
        raise SpecfixError.at(place, message, next_step) from None

    module = path.parent.name if path.stem == "__init__" else path.stem
    return Program(name, module, tree)


def _read_manifest(path: Path, inputs: Inputs) -> None:
    """Add a manifest to `inputs`, or a warning if it is unreadable: it may be a Helm template."""
    try:
        inputs.documents.append(read_document(path))
    except SpecfixError as error:
        message = "This cannot be read, so what it uses is not counted."
        problem = Problem(error.problems[0].place, message, "If it is a template, render it first.")
        inputs.notices.append(problem.as_warning("not-read"))
