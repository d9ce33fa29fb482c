"""The package's import hook, which lets it patch modules without importing them early.

The hook can report that a module has been imported, and it can answer an import with a
module of its own. It is added to `sys.meta_path` on first use.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Listener = Callable[[ModuleType, list[str]], None]
"""Gets a module that has just run, and the names of the modules that its import added.

The module's own name is the last of them.
"""


def watch(names: Iterable[str], listener: Listener) -> None:
    """From now on, call `listener` whenever one of these modules has been run.

    That includes a reload. A module's listeners are called in the order in which they
    were added.
    """
    for name in names:
        _HOOK.listeners.setdefault(name, []).append(listener)
    _HOOK.move_to_front()


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    """Call `action` with a module: now if it is imported, or else once it is."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        watch([name], lambda module, new_modules: action(module))


def provide(
    has_module: Callable[[str], bool], fill_module: Callable[[ModuleType], None]
) -> None:
    """Answer each import whose name `has_module` accepts, in place of any file.

    The module starts out empty, and `fill_module` gives it its attributes. If several
    providers accept a name, the latest one wins.
    """
    _HOOK.providers.insert(0, _Provider(has_module, fill_module))
    _HOOK.move_to_front()


def find_original(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    """Return the spec that a module would have without this hook, if it exists.

    `path` is the `__path__` of the module's package.
    """
    finders = list(sys.meta_path)
    if _HOOK in finders:
        # An earlier finder may be another package's hook, which would ask us in turn.
        finders = finders[finders.index(_HOOK) + 1 :]

    for finder in finders:
        if hasattr(finder, "find_spec"):
            spec = finder.find_spec(name, path)
            if spec is not None:
                return spec
    return None


class _Hook:
    """The finder on `sys.meta_path`."""

    def __init__(self) -> None:
        self.listeners: dict[str, list[Listener]] = {}
        self.providers: list[_Provider] = []

    def move_to_front(self) -> None:
        others = [finder for finder in sys.meta_path if finder is not self]
        # The list is changed in one step, since another thread may be importing.
        sys.meta_path[:] = [self, *others]

    def find_spec(
        self,
        name: str,
        path: Sequence[str] | None = None,
        target: ModuleType | None = None,
    ) -> ModuleSpec | None:
        spec = self._provided_spec(name)
        if name not in self.listeners:
            return spec

        if spec is None:
            spec = find_original(name, path)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            loader: Any = _ReportingLoader(spec.loader, self.listeners[name])
            spec.loader = loader
        return spec

    def _provided_spec(self, name: str) -> ModuleSpec | None:
        for provider in self.providers:
            if provider.has_module(name):
                loader: Any = provider
                return ModuleSpec(name, loader)
        return None


class _Provider:
    """The loader of modules that have no file."""

    def __init__(
        self,
        has_module: Callable[[str], bool],
        fill_module: Callable[[ModuleType], None],
    ) -> None:
        self.has_module = has_module
        self._fill_module = fill_module

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python to make an empty module."""

    def exec_module(self, module: ModuleType) -> None:
        self._fill_module(module)


class _ReportingLoader:
    """Stands in for a module's loader, and calls the listeners once it has run."""

    def __init__(self, loader: Any, listeners: list[Listener]) -> None:
        self._loader = loader
        self._listeners = listeners

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        # The real loader is put back, so that the module keeps no trace of the hook.
        spec: Any = module.__spec__
        spec.loader = self._loader
        module.__loader__ = self._loader

        old_modules = set(sys.modules)
        self._loader.exec_module(module)
        new_modules = [*(set(sys.modules) - old_modules), spec.name]

        for listener in list(self._listeners):
            listener(module, new_modules)


_HOOK = _Hook()
