"""Finds the classes of an SDK, also those that it loads lazily."""

from __future__ import annotations

import pkgutil
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.metadata import Distribution, distributions
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

# Modules with these names are skipped, since importing one could run a program or its tests.
_PROGRAMS = re.compile(r"__main__|setup|conftest|tests?|e2e_test|test_\w*|\w*_test|examples?")
_MAY_HOLD_MODELS = re.compile(
    r"""
    ^[ \t]*
    ( class[ ]\w+ (\[.*\])? \((?!object\))      # a class with a base other than `object`
    | attribute_map[ ]*[:=]
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
# If such a module cannot be imported, the user is told.
_SURELY_HOLDS_MODELS = re.compile(r"(?m)^[ \t]*(class \w+\(.*BaseModel|attribute_map *[:=])")

# An SDK from the generator Speakeasy reads a reply with a call such as
# `unmarshal_json_response(List[models.Pet], reply)`.
_REPLY_READER = "unmarshal_json_response("
_REPLY_CLASS = re.compile(
    rf"""
    {re.escape(_REPLY_READER)} \s*
    (?:\w+\[)*      # `List[`
    [\w.]*?         # `models.`
    (\w+)           # `Pet`
    \]*,
    """,
    re.VERBOSE,
)
_METHOD = re.compile(r"(?m)^    (?:async )?def (\w+)")


class Inventory(NamedTuple):
    """What a search of an SDK gave."""

    classes: list[type]
    unread: list[str]
    """Each module that has models but cannot be imported, with the error."""
    replies: dict[str, list[str]]
    """For a Speakeasy SDK, the classes that each `module.method` reads its replies into."""


class _Module(NamedTuple):
    name: str
    source: str | None
    """None for a module that is compiled."""


def search(root: ModuleType) -> Inventory:
    """Import the modules below `root` that may define a model, and gather their classes."""
    modules = [root]
    unread = []
    replies = {}
    for name, source in _modules_below(root.__name__, list(getattr(root, "__path__", ()))):
        # A compiled module has no source to go by, so it is always imported.
        if source is not None:
            if _REPLY_READER in source:
                replies.update(_replies_in(name, source))
            if not _MAY_HOLD_MODELS.search(source):
                continue
        try:
            modules.append(import_module(name))
        except (Exception, SystemExit) as error:
            # Most failures are optional parts, such as an async client without aiohttp.
            if source is None or _SURELY_HOLDS_MODELS.search(source):
                unread.append(f"{name} ({type(error).__name__}: {error})")

    top_package = root.__name__.partition(".")[0]
    classes: list[type] = []
    for module in modules:
        classes += _classes_in(module, top_package)
    return Inventory(list(dict.fromkeys(classes)), unread, replies)


def version_of(root: ModuleType) -> str:
    """Return the version of the distribution that installed a module, or else `__version__`."""
    for distribution in distributions():
        if _has_installed(distribution, root):
            return distribution.version

    top_package = sys.modules[root.__name__.partition(".")[0]]
    for module in (root, top_package):
        if hasattr(module, "__version__"):
            return str(module.__version__)
    return ""


def _has_installed(distribution: Distribution, module: ModuleType) -> bool:
    path = module.__name__.replace(".", "/")
    record = distribution.read_text("RECORD") or ""
    if not any(line.startswith((f"{path}/", f"{path}.py,")) for line in record.splitlines()):
        return False

    # Another copy of the module may come first on the path.
    installed_at = Path(str(distribution.locate_file(path))).as_posix()
    imported_from = Path(module.__file__ or next(iter(module.__path__))).as_posix()
    return imported_from.startswith(installed_at)


def _modules_below(package: str, folders: list[str]) -> Iterator[_Module]:
    """Yield the modules in a package's folders, at any depth. Nothing is imported."""
    listed = {module.name: module for module in pkgutil.iter_modules(folders)}
    # pkgutil passes over a package that has no __init__.py.
    subfolders = _subfolders_by_name(folders)

    for name in sorted({*listed, *subfolders}):
        if name == "__pycache__" or not name.isidentifier() or _PROGRAMS.fullmatch(name):
            continue
        full_name = f"{package}.{name}"
        if name in listed:
            finder: Any = listed[name].module_finder
            spec = finder.find_spec(full_name)
            yield _Module(full_name, _source_of(spec))
            inner_folders = list(spec.submodule_search_locations or ())
        else:
            inner_folders = subfolders[name]
        if inner_folders:
            yield from _modules_below(full_name, inner_folders)


def _source_of(spec: Any) -> str | None:
    """Return a module's source, or None if it has none that can be decoded."""
    try:
        source: str | None = spec.loader.get_source(spec.name)
    except (UnicodeDecodeError, SyntaxError):
        return None
    return source


def _subfolders_by_name(folders: list[str]) -> dict[str, list[str]]:
    subfolders: dict[str, list[str]] = {}
    for folder in folders:
        for path in Path(folder).glob("*"):
            # A symlink could lead in a circle.
            if path.is_dir() and not path.is_symlink():
                subfolders.setdefault(path.name, []).append(str(path))
    return subfolders


def _classes_in(holder: ModuleType | type, top_package: str) -> Iterator[type]:
    """Yield the classes that the SDK itself defines, and that can be found again by name."""
    holder_name = holder.__qualname__ if isinstance(holder, type) else ""
    for value in list(vars(holder).values()):
        # isinstance would ask a lazy proxy for its class, which may run something.
        if not issubclass(type(value), type):
            continue
        is_of_sdk = str(value.__module__).partition(".")[0] == top_package
        # The enclosing name is "" for a class at the top of a module, and `Pet` for `Pet.Kind`.
        enclosing_name, _, _ = value.__qualname__.rpartition(".")
        if is_of_sdk and enclosing_name == holder_name:
            yield value
            yield from _classes_in(value, top_package)


def _replies_in(module: str, source: str) -> dict[str, list[str]]:
    """Return the classes that each `module.method` of a Speakeasy module reads replies into.

    Speakeasy's errors name no class, but their tracebacks name the method.
    """
    short_name = module.rpartition(".")[2]
    # The split gives the text before the first method, then alternating names and bodies.
    parts = _METHOD.split(source)
    replies = {}
    for method, body in zip(parts[1::2], parts[2::2], strict=True):
        classes = _REPLY_CLASS.findall(body)
        if classes:
            replies[f"{short_name}.{method}"] = list(dict.fromkeys(classes))
    return replies
