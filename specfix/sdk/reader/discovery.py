"""Finds the classes of an SDK, also those that it loads lazily."""

from __future__ import annotations

import pkgutil
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

# Importing one of these could run something.
_PROGRAMS = re.compile(r"__main__|setup|conftest|tests?|e2e_test|test_\w*|\w*_test|examples?")
_MAY_HOLD_MODELS = re.compile(r"(?m)^[ \t]*(class \w+(\[.*\])?\((?!object\))|attribute_map *[:=])")
_SURELY_HOLDS_MODELS = re.compile(r"(?m)^[ \t]*(class \w+\(.*BaseModel|attribute_map *[:=])")
_REPLY_READER = "unmarshal_json_response("


class Found(NamedTuple):
    """What a search of an SDK gave."""

    classes: list[type]
    unread: list[str]
    """Each module that has models but cannot be imported, with the error."""
    replies: dict[str, list[str]]
    """For a Speakeasy SDK, the classes that each `module.method` reads its replies into."""


def search(root: ModuleType) -> Found:
    """Import the modules below `root` that may define a model, and gather their classes."""
    modules, unread = [root], []
    replies: dict[str, list[str]] = {}
    for name, source in _modules_below(root.__name__, list(getattr(root, "__path__", ()))):
        if source and _REPLY_READER in source:
            replies.update(_replies_in(name.rpartition(".")[2], source))
        if source is None or _MAY_HOLD_MODELS.search(source):
            try:
                modules.append(import_module(name))
            except (Exception, SystemExit) as error:
                # Most failures are optional parts, such as an async client without aiohttp.
                if source is None or _SURELY_HOLDS_MODELS.search(source):
                    unread.append(f"{name} ({type(error).__name__}: {error})")
    top = root.__name__.partition(".")[0]
    classes = (each for module in modules for each in _classes_in(module, top))
    return Found(list(dict.fromkeys(classes)), unread, replies)


def version_of(root: ModuleType) -> str:
    """The version of the distribution that installed a module, or else the one that it states."""
    from importlib.metadata import distributions

    path = root.__name__.replace(".", "/")
    location = Path(root.__file__ or next(iter(root.__path__))).as_posix()
    for distribution in distributions():
        files = (distribution.read_text("RECORD") or "").splitlines()
        is_listed = any(line.startswith((f"{path}/", f"{path}.py,")) for line in files)
        if is_listed and location.startswith(Path(str(distribution.locate_file(path))).as_posix()):
            return distribution.version
    holders = (root, sys.modules[root.__name__.partition(".")[0]])
    return next((str(each.__version__) for each in holders if hasattr(each, "__version__")), "")


def _modules_below(package: str, folders: list[str]) -> Iterator[tuple[str, str | None]]:
    """Each module's name, and its source if there is one. Nothing is imported."""
    listed = {each.name: each for each in pkgutil.iter_modules(folders)}
    # pkgutil passes over a package that has no __init__.py.
    subfolders = [path for folder in folders for path in Path(folder).glob("*") if path.is_dir()]
    for name in sorted({*listed, *(path.name for path in subfolders)} - {"__pycache__"}):
        if not name.isidentifier() or _PROGRAMS.fullmatch(name):
            continue
        full = f"{package}.{name}"
        inner = [str(path) for path in subfolders if path.name == name and not path.is_symlink()]
        if name in listed:
            finder: Any = listed[name].module_finder
            spec = finder.find_spec(full)
            yield full, spec.loader.get_source(full)
            inner = list(spec.submodule_search_locations or ())
        if inner:
            yield from _modules_below(full, inner)


def _classes_in(holder: object, top: str) -> Iterator[type]:
    """Those that the SDK itself defines, and that can be found again by name."""
    for value in list(vars(holder).values()):
        if not issubclass(type(value), type) or str(value.__module__).partition(".")[0] != top:
            continue
        outer = value.__qualname__.rpartition(".")[0]
        if outer == (holder.__qualname__ if isinstance(holder, type) else ""):
            yield value
            yield from _classes_in(value, top)


def _replies_in(module: str, source: str) -> Iterator[tuple[str, list[str]]]:
    """Speakeasy's errors name no class, but their tracebacks name the method."""
    parts = re.split(r"(?m)^    (?:async )?def (\w+)", source)
    for method, body in zip(parts[1::2], parts[2::2], strict=True):
        if names := re.findall(re.escape(_REPLY_READER) + r"\s*(?:\w+\[)*[\w.]*?(\w+)\]*,", body):
            yield f"{module}.{method}", list(dict.fromkeys(names))
