"""Applies corrections to the modules that are loaded, and to others as they load."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .correction import Correction, Gone


class Installer:
    """An import hook. It imports no part of the SDK that the program does not."""

    def __init__(self, package: str, corrections: Sequence[Correction]) -> None:
        self._package = package
        self._by_module: dict[str, list[Correction]] = {}
        for correction in corrections:
            module = correction.target.partition(":")[0]
            self._by_module.setdefault(module, []).append(correction)
        self._watched = {name for each in self._by_module for name in _lineage(each)}
        self._waiting = dict.fromkeys(self._by_module, True)
        self._seen_on_disk: set[str] = set()
        self._misplaced: list[Correction] = []
        """Those whose class is not in its module. Its package may still have it."""

    def install(self) -> None:
        """Correct the SDK's classes in place, whether or not it is imported yet."""
        if self in sys.meta_path or os.environ.get("SPECFIX_CORRECTIONS") == "off":
            return
        sys.meta_path.insert(0, self)
        self._catch_up(just_loaded="", new_modules=None)

    def find_spec(
        self, name: str, path: Any = None, target: Any = None
    ) -> ModuleSpec | None:
        if name not in self._watched:
            return None
        spec = self._find_with_others(name, path)
        if spec and hasattr(spec.loader, "exec_module"):
            loader: Any = _NotifyingLoader(spec.loader, self._catch_up)
            spec.loader = loader
        return spec

    def _find_with_others(self, name: str, path: Any) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (f.find_spec(name, path) for f in later if hasattr(f, "find_spec"))
        return next(filter(None, specs), None)

    def _catch_up(self, just_loaded: str, new_modules: list[str] | None) -> None:
        """Apply all that can be applied now.

        Only `new_modules` can hold a corrected class yet. With None, any module can.
        """

        def is_loaded(name: str) -> bool:
            spec = getattr(sys.modules.get(name), "__spec__", None)
            is_running = getattr(spec, "_initializing", False) and name != just_loaded
            return sys.modules.get(name) is not None and not is_running

        due: list[tuple[Any, Correction]] = []
        if just_loaded in self._by_module:
            # A module that is reloaded has new classes.
            self._waiting[just_loaded] = True
        for name in list(self._waiting):
            is_due = is_loaded(name) or self._is_missing(name)
            # Of several threads, only one can take a module off the list.
            if is_due and self._waiting.pop(name, False):
                for correction in self._by_module[name]:
                    if cls := _class_in(name, correction):
                        due.append((cls, correction))
                    else:
                        self._misplaced.append(correction)
        for correction in list(self._misplaced):
            package = correction.target.partition(":")[0].rpartition(".")[0]
            is_ready = package not in sys.modules or is_loaded(package)
            if is_ready and correction in self._misplaced:
                self._misplaced.remove(correction)
                due.append((_class_in(package, correction), correction))
                new_modules = None
        self._apply(due, new_modules)

    def _is_missing(self, module: str) -> bool:
        """Whether a package that is loaded lacks the next step towards a module."""
        name = next((each for each in _lineage(module) if each not in sys.modules), "")
        parent = sys.modules.get(name.rpartition(".")[0])
        if parent is None or name in self._seen_on_disk:
            return False
        if self._find_with_others(name, getattr(parent, "__path__", [])) is None:
            return True
        self._seen_on_disk.add(name)
        return False

    def _apply(
        self, due: list[tuple[Any, Correction]], new_modules: list[str] | None
    ) -> None:
        changed = []
        for cls, correction in due:
            try:
                changed += _correct(cls, correction)
            except Exception as cause:  # noqa: BLE001
                # A later SDK may be unlike any known. Its import must still succeed.
                name = f"{correction.target.partition(':')[2]}.{correction.key}"
                warnings.warn(
                    f"{self._package} cannot correct {name.rstrip('.')}: {cause}. "
                    "Run `specfix drift` to see what has changed in the SDK.",
                    RuntimeWarning,
                    stacklevel=2,
                )
        if changed and "pydantic.main" in sys.modules:
            from .rebuilding import rebuild_holders

            rebuild_holders(changed, new_modules)


class _NotifyingLoader:
    """Stands in for a module's loader, and reports when the module has run."""

    def __init__(self, loader: Any, notify: Callable[[str, list[str]], None]) -> None:
        self._loader = loader
        self._notify = notify

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        spec: Any = module.__spec__
        module.__loader__ = spec.loader = self._loader
        before = set(sys.modules)
        self._loader.exec_module(module)
        self._notify(spec.name, [*(set(sys.modules) - before), spec.name])


def _lineage(module: str) -> Iterable[str]:
    """`a`, `a.b` and `a.b.c`, for `a.b.c`."""
    parts = module.split(".")
    return (".".join(parts[:size]) for size in range(1, len(parts) + 1))


def _class_in(module: str, correction: Correction) -> type | None:
    found: object = sys.modules.get(module)
    for name in correction.target.partition(":")[2].split("."):
        found = getattr(found, name, None)
    return found if isinstance(found, type) else None


def _correct(cls: Any, correction: Correction) -> list[type]:
    """Gives the classes that pydantic must look at again.

    Which family a class is of is decided here, since an upgrade can change it.
    """
    if cls is None:
        raise Gone("the installed SDK has no such class")
    if not correction.key:
        from .enums import correct_enum

        correct_enum(cls, correction)
        return [cls] if issubclass(cls, Enum) else []
    if hasattr(cls, "__pydantic_decorators__"):
        from .pydantic_fields import correct_field

        return correct_field(cls, correction)
    from .setters import correct_property

    correct_property(cls, correction)
    return []
