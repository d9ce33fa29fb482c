"""Import hooks for the client's modules. Nothing is imported only to be patched."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ..models.catalog import Catalog


class ModelFinder:
    """Answers the imports from a folder of models with a package's classes."""

    def __init__(self, catalog: Catalog, folder: str) -> None:
        self._catalog = catalog
        self._classes = {f"{folder}.{m}": name for name, m in catalog.modules.items()}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader) if name in self._classes else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = self._classes[module.__name__]
        setattr(module, name, self._catalog.load(name))


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    """Call `action` with a module: now if it is loaded, or else once it is."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Waiter(name, action))


def find_after(finder: Any, name: str, path: Any) -> Any:
    """The spec of a module, as the finders that come after this one give it."""
    later = sys.meta_path[sys.meta_path.index(finder) + 1 :]
    specs = (each.find_spec(name, path) for each in later if hasattr(each, "find_spec"))
    return next(filter(None, specs), None)


class _Waiter:
    """Finds one module, and stands in for its loader until it has run."""

    def __init__(self, name: str, action: Callable[[ModuleType], None]) -> None:
        self._name, self._action = name, action
        self._loader: Any = None

    def find_spec(self, name: str, path: Any = None, *_: object) -> ModuleSpec | None:
        spec = find_after(self, name, path) if name == self._name else None
        if spec:
            self._loader, spec.loader = spec.loader, self
        return spec

    def create_module(self, spec: ModuleSpec) -> Any:
        return self._loader.create_module(spec)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._action(module)
