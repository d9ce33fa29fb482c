"""Applies corrections to the modules that are loaded, and to others as they load."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence
from enum import Enum
from types import ModuleType
from typing import NamedTuple

from ..import_hook import find_original, watch
from .correction import Correction, Gone


class _Job(NamedTuple):
    """A correction that can be applied now. `cls` is None if its class is gone."""

    cls: type | None
    correction: Correction


class Installer:
    """Provides a package's `install` function. It imports no SDK module early."""

    def __init__(self, package: str, corrections: Sequence[Correction]) -> None:
        self._package = package
        self._is_installed = False
        self._by_module: dict[str, list[Correction]] = {}
        for correction in corrections:
            self._by_module.setdefault(correction.module, []).append(correction)

        # The modules whose corrections have not been applied yet, as an ordered set.
        self._waiting = dict.fromkeys(self._by_module, True)
        # The corrections whose class is no longer in the module that they name. The
        # class may have moved, so it is looked for in that module's package.
        self._misplaced: list[Correction] = []
        # The modules that exist but are not loaded, so that each is looked for once.
        self._seen_on_disk: set[str] = set()

    def install(self) -> None:
        """Correct the SDK's classes in place, whether or not it is imported yet."""
        if self._is_installed or os.environ.get("SPECFIX_CORRECTIONS") == "off":
            return
        self._is_installed = True

        watched = set()
        for module in self._by_module:
            watched.update(_import_steps(module))
        watch(watched, self._on_import)
        self._catch_up(just_loaded="", new_modules=None)

    def _on_import(self, module: ModuleType, new_modules: list[str]) -> None:
        """`new_modules` are those that this import has loaded, with `module` last."""
        name = new_modules[-1]
        if name in self._by_module:
            # A module that is reloaded has new classes.
            self._waiting[name] = True
        self._catch_up(name, new_modules)

    def _catch_up(self, just_loaded: str, new_modules: list[str] | None) -> None:
        """Apply each pending correction whose class has been loaded.

        `just_loaded` is the module whose import led to this call, or "". `new_modules`
        limits the search for models that use a corrected class. None means all modules.
        """
        jobs = self._take_waiting(just_loaded)
        misplaced_jobs = self._take_misplaced(just_loaded)
        if misplaced_jobs:
            # A class that has moved may have been defined at any time.
            new_modules = None

        changed = []
        for cls, correction in jobs + misplaced_jobs:
            try:
                changed += _correct(cls, correction)
            except Exception as cause:  # noqa: BLE001
                # A later SDK may be unlike any known. Its import must still succeed.
                self._warn(correction, cause)

        if changed and "pydantic.main" in sys.modules:
            # `rebuilding` imports pydantic, which not every SDK has.
            from .rebuilding import rebuild_holders

            rebuild_holders(changed, new_modules)

    def _take_waiting(self, just_loaded: str) -> list[_Job]:
        """Take the corrections of each module that has loaded, or that never will."""
        jobs = []
        for module in list(self._waiting):
            is_settled = _has_loaded(module, just_loaded) or self._is_missing(module)
            if not is_settled:
                continue
            # Of several threads, only one can take a module off the list.
            if not self._waiting.pop(module, False):
                continue
            for correction in self._by_module[module]:
                cls = _find_class(module, correction.class_name)
                if cls is None:
                    self._misplaced.append(correction)
                else:
                    jobs.append(_Job(cls, correction))
        return jobs

    def _take_misplaced(self, just_loaded: str) -> list[_Job]:
        """Look for each misplaced class in its package, once that has loaded."""
        jobs = []
        for correction in list(self._misplaced):
            package = correction.module.rpartition(".")[0]
            is_importing = package in sys.modules and not _has_loaded(
                package, just_loaded
            )
            if is_importing:
                continue
            # Another thread may have taken it.
            if correction in self._misplaced:
                self._misplaced.remove(correction)
                cls = _find_class(package, correction.class_name)
                jobs.append(_Job(cls, correction))
        return jobs

    def _is_missing(self, module: str) -> bool:
        """Whether a module is known not to exist in the installed SDK.

        For `a.b.c` with only `a` loaded, this checks whether `a.b` exists. Nothing is
        imported.
        """
        unloaded = [step for step in _import_steps(module) if step not in sys.modules]
        if not unloaded:
            return False
        step = unloaded[0]

        package = sys.modules.get(step.rpartition(".")[0])
        if package is None or step in self._seen_on_disk:
            return False
        if find_original(step, getattr(package, "__path__", [])) is None:
            return True
        self._seen_on_disk.add(step)
        return False

    def _warn(self, correction: Correction, cause: Exception) -> None:
        subject = correction.class_name
        if correction.key:
            subject += f".{correction.key}"
        warnings.warn(
            f"{self._package} cannot correct {subject}: {cause}. "
            "Run `specfix drift` to see what has changed in the SDK.",
            RuntimeWarning,
            stacklevel=2,
        )


def _import_steps(module: str) -> list[str]:
    """Return `a`, `a.b` and `a.b.c` for `a.b.c`."""
    parts = module.split(".")
    return [".".join(parts[:size]) for size in range(1, len(parts) + 1)]


def _has_loaded(name: str, just_loaded: str) -> bool:
    """Whether a module has run to its end."""
    module = sys.modules.get(name)
    if module is None:
        return False
    if name == just_loaded:
        # It has run, but Python marks it as initializing until the hook returns.
        return True
    spec = getattr(module, "__spec__", None)
    return not getattr(spec, "_initializing", False)


def _find_class(module: str, class_name: str) -> type | None:
    """Return the class of a name such as `Pet` or `Pet.Kind`, if a module has it."""
    value: object = sys.modules.get(module)
    for name in class_name.split("."):
        value = getattr(value, name, None)
    return value if isinstance(value, type) else None


def _correct(cls: type | None, correction: Correction) -> list[type]:
    """Apply a correction, and return the classes that pydantic must rebuild.

    The kind of class is decided here, since an upgrade of the SDK can change it. The
    code for each kind is imported only if it is needed, which shortens the start.
    """
    if cls is None:
        raise Gone("the installed SDK has no such class")

    is_for_enum_class = not correction.key
    if is_for_enum_class:
        from .enums import correct_enum

        correct_enum(cls, correction)
        return [cls] if issubclass(cls, Enum) else []

    is_pydantic_model = hasattr(cls, "__pydantic_decorators__")
    if is_pydantic_model:
        from .pydantic_fields import correct_field

        return correct_field(cls, correction)

    from .setters import correct_property

    correct_property(cls, correction)
    return []
