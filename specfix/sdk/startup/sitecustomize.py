"""Python runs this at start-up under `specfix run`, which puts its folder on PYTHONPATH.

It makes the project's generated packages importable, and calls the `install()` of each when the
program first imports the SDK that it corrects. A package's own import hook cannot do that, since
a program that never imports the SDK should not load the package at all.

Any Python 3 may run this file, so it has no new syntax. At start-up it imports only modules that
Python has loaded already. A "spec" here is importlib's `ModuleSpec`, and not an OpenAPI spec.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


class _Package:
    """One line of SPECFIX_RUN, as running.py writes it."""

    def __init__(self, name: str, folder: str, sdk: str, moment: str) -> None:
        # Its dotted name, and the folder that it is imported from.
        self.name = name
        self.top_name = name.partition(".")[0]
        self.folder = folder
        # The top-level module of the SDK that it corrects, or "" if it corrects none.
        self.sdk = sdk
        # Whether it is installed "before" or "after" the SDK is imported.
        self.moment = moment

    def find_top_spec(self) -> "ModuleSpec | None":
        from importlib.machinery import PathFinder

        return PathFinder.find_spec(self.top_name, [self.folder])

    def install(self) -> None:
        spec = self.find_top_spec()
        if spec is None:
            raise ImportError("specfix run cannot find " + self.name + " in " + self.folder)

        name = self.name
        if not _is_what_import_gives(spec):
            # The program has another module of this name.
            _load_as("_specfix_" + self.top_name, spec)
            name = "_specfix_" + name
        __import__(name, fromlist=["install"]).install()


class _PackageFinder:
    """Finds the project's packages. It comes last, so it never hides a module of the program."""

    def __init__(self, packages: "list[_Package]") -> None:
        self._packages = packages

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        for package in self._packages:
            if name == package.top_name:
                return package.find_top_spec()
        return None


class _SdkWatcher:
    """Waits for the first import of the SDK that a package is for."""

    def __init__(self, package: _Package) -> None:
        self.package = package
        self.is_waiting = True

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if not self.is_waiting or name.partition(".")[0] != self.package.sdk:
            return None

        # This finder stands aside while all the finders are asked.
        self.is_waiting = False
        try:
            spec = _find_spec(name, path)
        finally:
            # The watcher waits on, since the program may only be asking whether the module exists.
            self.is_waiting = True

        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _InstallingLoader(spec.loader, self, path)  # type: ignore[assignment]
        return spec


class _InstallingLoader:
    """Stands in for the loader of an SDK's first module, and installs the package as it runs."""

    def __init__(self, loader: "Any", watcher: _SdkWatcher, path: "Any") -> None:
        self._loader = loader
        self._watcher = watcher
        self._path = path

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "ModuleType") -> None:
        if not self._watcher.is_waiting:
            _execute(module, self._loader)
            return

        self._watcher.is_waiting = False
        try:
            self._execute_and_install(module)
        except BaseException:
            # A program that tries the import again must not get an SDK without its corrections.
            self._watcher.is_waiting = True
            raise

    def _execute_and_install(self, module: "ModuleType") -> None:
        package = self._watcher.package
        if package.moment == "after":
            _execute(module, self._loader)
            package.install()
            return

        package.install()
        # The package has an import hook of its own, which must see this module too.
        spec = _find_spec(module.__name__, self._path)
        _execute(module, spec.loader if spec else self._loader)


def _execute(module: "Any", loader: "Any") -> None:
    """Run a module with a loader, which it then keeps as its own."""
    module.__loader__ = loader
    module.__spec__.loader = loader
    loader.exec_module(module)


def _find_spec(name: str, path: "Any" = None) -> "ModuleSpec | None":
    """Return the spec that an import would find, whether or not the module is loaded."""
    for finder in list(sys.meta_path):
        if hasattr(finder, "find_spec"):
            spec = finder.find_spec(name, path)
            if spec is not None:
                return spec
    return None


def _is_what_import_gives(spec: "ModuleSpec") -> bool:
    """Whether importing the name of a top-level module gives this very module."""
    if spec.name in sys.modules:
        imported = getattr(sys.modules[spec.name], "__spec__", None)
    else:
        imported = _find_spec(spec.name)
    return imported is not None and _real_path(imported.origin) == _real_path(spec.origin)


def _real_path(path: "str | None") -> "str | None":
    if not path:
        return path
    return os.path.realpath(path)


def _load_as(name: str, original: "ModuleSpec") -> None:
    """Import a module under another name than its own."""
    from importlib.util import module_from_spec, spec_from_file_location

    if name in sys.modules:
        return
    spec: Any = spec_from_file_location(name, original.origin)
    sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def _add_finders() -> None:
    packages = []
    for line in os.environ.get("SPECFIX_RUN", "").split("\n"):
        if line:
            packages.append(_Package(*line.split("\t")))

    sys.meta_path.append(_PackageFinder(packages))
    # The watchers go first, to see an import before any other finder answers it.
    watchers = [_SdkWatcher(package) for package in packages if package.sdk]
    sys.meta_path[:0] = watchers


def _run_shadowed_sitecustomize() -> None:
    """Run the `sitecustomize` module that this file shadows, if there is one."""
    own_folder = _real_path(os.path.dirname(__file__))  # noqa: PTH120
    sys.path[:] = [folder for folder in sys.path if _real_path(folder) != own_folder]
    if _find_spec(__name__) is not None:
        # The classes above need this module to stay alive, under whatever name.
        sys.modules["_specfix_startup"] = sys.modules.pop(__name__)
        __import__(__name__)


if __name__ == "sitecustomize":
    _add_finders()
    _run_shadowed_sitecustomize()
