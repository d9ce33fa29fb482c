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
_NOT_THE_USERS = ("node_modules", "site-packages", "__pycache__")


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
    """Raises if a program cannot be read, or if there is nothing to read."""
    inputs = Inputs([], [], [])
    for path in paths:
        files = list(files_in(path)) if path.is_dir() else [path]
        if not files:
            message = "There is no Python file and no manifest here."
            raise SpecfixError.at(display(path), message, "Name your programs or their folder.")
        for file in files:
            if not is_data_file(file):
                inputs.programs.append(_program(file))
            elif file is path:
                inputs.documents.append(read_document(file))
            elif b"apiVersion" in read_bytes(file):
                _add_manifest(inputs, file)
    return inputs


def files_in(folder: Path) -> Iterator[Path]:
    """The programs and data files under a folder, without installed or generated ones."""
    count = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(each for each in folders if _is_the_users(Path(parent, each)))
        for path in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            if path.is_file() and (path.suffix == ".py" or is_data_file(path)):
                if (count := count + 1) > MAX_FILES:
                    message = f"This has more than the limit of {MAX_FILES:,} files."
                    raise SpecfixError.at(display(folder), message, "Name a folder within it.")
                yield path


def _is_the_users(folder: Path) -> bool:
    is_installed = any(
        (folder / mark).exists() for mark in ("pyvenv.cfg", "conda-meta", OWNED_LIST)
    )
    is_skipped = folder.name[0] == "." or folder.name in _NOT_THE_USERS
    return not (is_skipped or is_installed)


def _program(path: Path) -> Program:
    name, content = display(path), read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
    except (SyntaxError, ValueError) as error:
        message = f"This is no Python that specfix can read: {getattr(error, 'msg', error)}."
        next_step = "Correct it, leave it out, or run specfix on the Python that it is for."
        raise SpecfixError.at(
            Place(name, getattr(error, "lineno", None)), message, next_step
        ) from None
    return Program(name, path.parent.name if path.stem == "__init__" else path.stem, tree)


def _add_manifest(inputs: Inputs, path: Path) -> None:
    try:
        inputs.documents.append(read_document(path))
    except SpecfixError as error:
        message = "This cannot be read, so what it uses is not counted."
        problem = Problem(error.problems[0].place, message, "If it is a template, render it first.")
        inputs.notices.append(problem.as_warning("not-read"))
