"""The support code that a package gets under `_runtime/`: only the modules that it imports."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import specfix.runtime
from specfix.codegen.target import Target

_SOURCE_FOLDER = Path(specfix.runtime.__file__).parent

# Parsing every file would take far longer than these patterns do. Each has two groups: the module,
# and the imported names.
_NAMES_IN_PARENTHESES = r"\([\w\s,]*"
_NAMES_ON_ONE_LINE = r"[\w ,]*"
_NAMES = f"({_NAMES_IN_PARENTHESES}|{_NAMES_ON_ONE_LINE})"
_IMPORT_OF_RUNTIME = re.compile(rf"from \.(_runtime[\w.]*) import {_NAMES}")
_RELATIVE_IMPORT = re.compile(rf"^ *from (\.[\w.]*) import {_NAMES}", re.MULTILINE)

_FORMER_MODULE = re.compile(
    r"_(base|catalog|choice|client_plain|client_pydantic|codecs|correction|errors|formats|hints"
    r"|http_\w+|install|installer|layout|lazy|marks|packed|partial|plain|pydantic|resource|times)"
)
"""Where packages had their support code before `_runtime/`. A user's template may name these."""


def model_module(target: Target) -> str:
    """Returns the module of the runtime that has the base class of a package's models."""
    folder = "kubernetes" if target.is_drop_in else "models"
    if target.style == "pydantic":
        return f"{folder}.pydantic_model"
    return f"{folder}.plain"


def runtime_files(package_texts: Iterable[str]) -> dict[str, str]:
    """Returns the text of each file under `_runtime/` that these files of a package need."""
    imports = set()
    for text in package_texts:
        imports.update(_IMPORT_OF_RUNTIME.findall(text))
    pending = []
    for module, names in sorted(imports):
        pending += _modules_imported(module, names)

    files = {}
    while pending:
        file_name = _runtime_modules().get(pending.pop())
        # An imported name that has no file is a class or a function.
        if file_name is None or file_name in files:
            continue
        text = (_SOURCE_FOLDER / file_name.removeprefix("_runtime/")).read_text(encoding="utf-8")
        files[file_name] = text

        package = file_name.rpartition("/")[0].replace("/", ".")
        # A module needs the `__init__.py` of the packages above it.
        pending += [package, "_runtime"]
        for relative_module, names in _RELATIVE_IMPORT.findall(text):
            # An import may lead above `_runtime`, into the generated package. The prefix
            # `package.` stands for that level while the name is resolved.
            module = resolve_name(relative_module, f"package.{package}")
            pending += _modules_imported(module.removeprefix("package."), names)
    return files


def missing_support_module(text: str) -> str | None:
    """Returns a support module that a file of a package imports, but that no package has."""
    for relative_module, names in _RELATIVE_IMPORT.findall(text):
        module: str = relative_module.removeprefix(".")
        if module.partition(".")[0] == "_runtime" and module not in _runtime_modules():
            return module
        if _FORMER_MODULE.fullmatch(module):
            return module
        if relative_module == ".":
            # In `from . import _base`, the names are the modules.
            for name in _names_in(names):
                if _FORMER_MODULE.fullmatch(name):
                    return name
    return None


@cache
def _runtime_modules() -> dict[str, str]:
    """Returns the file of each module in a package: `_runtime/lazy.py` for `_runtime.lazy`."""
    modules = {}
    for path in _SOURCE_FOLDER.rglob("*.py"):
        file_name = f"_runtime/{path.relative_to(_SOURCE_FOLDER).as_posix()}"
        module = file_name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        modules[module] = file_name
    return modules


def _modules_imported(module: str, names: str) -> list[str]:
    """Returns all that `from module import names` may load, since each name may be a module."""
    modules = [module]
    for name in _names_in(names):
        modules.append(f"{module}.{name}")
    return modules


def _names_in(names: str) -> list[str]:
    """Returns the names that an import pattern captured: `["a", "b"]` for the text `(a, b as c`."""
    return re.findall(r"(?:^|[(,])\s*(\w+)", names)
