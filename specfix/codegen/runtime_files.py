"""The support code that a package gets: the modules that it imports, directly or not."""

import re
from collections.abc import Iterable
from importlib.util import resolve_name
from pathlib import Path

import specfix.runtime
from specfix.codegen.target import Target

_SOURCE = Path(specfix.runtime.__file__).parent
_IMPORT_IN_PACKAGE = re.compile(r"from \._runtime\.([\w.]+) import")
_IMPORT_IN_RUNTIME = re.compile(r"^ *from (\.[\w.]*) import (.*)", re.MULTILINE)


def model_module(target: Target) -> str:
    """The module of the runtime that has the base class of a package's models."""
    folder = "kubernetes" if target.client else "models"
    if target.style == "pydantic":
        return f"{folder}.pydantic_model"
    return f"{folder}.plain"


def runtime_files(package_texts: Iterable[str]) -> dict[str, str]:
    """The text of each file under `_runtime/` that these files of a package need."""
    pending = set()
    for text in package_texts:
        for module in _IMPORT_IN_PACKAGE.findall(text):
            pending.add(f"_runtime.{module}")
    files = {}
    seen = set()
    while pending:
        module = pending.pop()
        seen.add(module)
        path = _path_of(module)
        if path is None:
            continue
        text = path.read_text(encoding="utf-8")
        files[f"_runtime/{path.relative_to(_SOURCE).as_posix()}"] = text
        folder = ".".join(("_runtime", *path.parent.relative_to(_SOURCE).parts))
        pending |= {folder, "_runtime", *_imported_by(text, folder)} - seen
    return files


def _path_of(module: str) -> Path | None:
    """None if the name is not that of a module, but of something within one."""
    path = _SOURCE.joinpath(*module.split(".")[1:])
    for candidate in (path / "__init__.py", path.with_name(f"{path.name}.py")):
        if candidate.is_file():
            return candidate
    return None


def _imported_by(text: str, folder: str) -> set[str]:
    modules = set()
    for origin, names in _IMPORT_IN_RUNTIME.findall(text):
        if names == "*":
            # That is the generated package itself.
            continue
        module = resolve_name(origin, folder)
        modules.add(module)
        # In `from . import times`, the name is a module too. A class is not, whatever its case.
        for name in re.findall(r"\b[a-z_]+\b", names):
            modules.add(f"{module}.{name}")
    return modules
