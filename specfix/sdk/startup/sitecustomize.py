"""Python runs this at start-up under `specfix run`, which puts its folder on PYTHONPATH.

It makes the project's packages importable, and installs each one when the program first imports
its SDK. Any Python 3 may run it, so it has no new syntax, and imports nothing that is not loaded.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# A line for each package, as running.py writes it: its name, the folder that it is imported
# from, the SDK that it is for, and whether it is installed "before" or "after" that is imported.
_PACKAGES = [line.split("\t") for line in os.environ.get("SPECFIX_RUN", "").split("\n") if line]


class _Packages:
    """Finds the project's packages. It comes last, so it never hides a module of the program."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        for package, folder, _, _ in _PACKAGES:
            if name == package.partition(".")[0]:
                return _spec_in(folder, name)
        return None


class _Watcher:
    """Waits for the first import of an SDK that a package is for."""

    def __init__(self, package: str, folder: str, sdk: str, moment: str) -> None:
        self.package, self.folder, self.sdk, self.moment = package, folder, sdk, moment
        self.is_waiting = True

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if not self.is_waiting or name.partition(".")[0] != self.sdk:
            return None
        self.is_waiting = False
        try:
            spec = _find_spec(name, path)
        finally:
            # Asking whether a module exists is not yet importing it.
            self.is_waiting = True
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec.loader, self, path)  # type: ignore[assignment]
        return spec

    def install(self) -> None:
        top, _, rest = self.package.partition(".")
        own = _spec_in(self.folder, top)
        if own is None:
            raise ImportError("specfix run cannot find " + self.package + " in " + self.folder)
        found = (
            getattr(sys.modules[top], "__spec__", None) if top in sys.modules else _find_spec(top)
        )
        if found is None or _real(found.origin) != _real(own.origin):
            # The program has another module of this name.
            top = "_specfix_" + top
            _load_as(top, own)
        __import__(top + "." + rest if rest else top, fromlist=["install"]).install()


class _Loader:
    """Stands in for the loader of an SDK's first module, to install a package around it."""

    def __init__(self, loader: "Any", watcher: _Watcher, path: "Any") -> None:
        self._loader, self._watcher, self._path = loader, watcher, path

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "ModuleType") -> None:
        spec: Any = module.__spec__
        watcher, loader = self._watcher, self._loader
        is_first, watcher.is_waiting = watcher.is_waiting, False
        try:
            if is_first and watcher.moment == "before":
                watcher.install()
                # The package has an import hook of its own, which must see this module too.
                loader = getattr(_find_spec(spec.name, self._path), "loader", loader)
            module.__loader__ = spec.loader = loader
            loader.exec_module(module)
            if is_first and watcher.moment == "after":
                watcher.install()
        except BaseException:
            # A program that tries the import again must not get an SDK without its corrections.
            watcher.is_waiting = is_first
            raise


def _find_spec(name: str, path: "Any" = None) -> "ModuleSpec | None":
    finders = [each for each in sys.meta_path if hasattr(each, "find_spec")]
    return next(filter(None, (each.find_spec(name, path) for each in finders)), None)


def _spec_in(folder: str, name: str) -> "ModuleSpec | None":
    from importlib.machinery import PathFinder

    return PathFinder.find_spec(name, [folder])


def _real(path: "str | None") -> "str | None":
    return path and os.path.realpath(path)


def _load_as(name: str, own: "ModuleSpec") -> None:
    from importlib.util import module_from_spec, spec_from_file_location

    if name not in sys.modules:
        spec: Any = spec_from_file_location(name, own.origin)
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])


def _run_hidden_sitecustomize() -> None:
    """This file hides any other of its name, which must still run."""
    here = _real(os.path.dirname(__file__))  # noqa: PTH120
    sys.path[:] = [each for each in sys.path if _real(each) != here]
    if _find_spec(__name__) is not None:
        # The classes above outlive this module's place in sys.modules.
        sys.modules["_specfix_startup"] = sys.modules.pop(__name__)
        __import__(__name__)


if __name__ == "sitecustomize":
    sys.meta_path.append(_Packages())
    sys.meta_path[:0] = [_Watcher(*entry) for entry in _PACKAGES if entry[2]]
    _run_hidden_sitecustomize()
