"""Puts a package's classes in the place of the official Kubernetes client's.

"The client" is the `kubernetes` package, and 36 and 37 are major versions of it. A
stock class is one of the client's own. `MODELS` is "kubernetes.client.models".
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any, NamedTuple

from ..import_hook import find_original, provide
from ..models.catalog import Catalog
from ..models.times import Timestamp
from .aio import serve_aio
from .kinds import kinds_in
from .model import ClientModel
from .model_modules import ModelModules
from .reading import hook_reading
from .sending import hook_sending
from .server_warnings import hook_warnings
from .stock import MODELS, take_place_of

_INSTALLED_PACKAGE = "_models_installed_from"
_FIRST_PYDANTIC_CLIENT = 37


class _Swap(NamedTuple):
    """A class that the client has already imported, and the one that replaces it."""

    module: ModuleType
    name: str
    stock: Any
    model: Any


class Installer:
    """Provides a generated package's `install` function.

    `family` is the range of the client's major versions that the package supports.
    """

    def __init__(self, catalog: Catalog, family: range) -> None:
        self._catalog = catalog
        self._family = family
        self._modules = ModelModules(catalog, MODELS)
        self._is_pydantic = family[0] >= _FIRST_PYDANTIC_CLIENT
        self._is_client_folder = catalog.package == MODELS
        """Whether the package was written over the client's own `models` folder."""
        if self._is_client_folder:
            serve_aio(catalog)

    def install(self, strict: bool = True) -> None:
        """Make the installed `kubernetes` package build and read this package's models.

        With `strict=False`, a reply that lacks a required field or has a value of the
        wrong type is still read.
        """
        client = self._import_client()
        installed_package = getattr(client, _INSTALLED_PACKAGE, None)
        if installed_package is None:
            self._install_in(client)
        elif installed_package != self._catalog.package:
            raise RuntimeError(
                f"The client already uses the models of {installed_package}. "
                "Generate one package with all the overlays, and install that alone."
            )
        ClientModel.__strict_replies__ = strict

    def _import_client(self) -> Any:
        """Return `kubernetes.client`. Raises if no version that fits is installed."""
        wanted = f"kubernetes>={self._family[0]},<{self._family[-1] + 1}"
        try:
            version = import_module("kubernetes").__version__
        except ImportError as error:
            raise RuntimeError(f"Install the client: pip install '{wanted}'") from error

        major = int(version.partition(".")[0])
        if major not in self._family:
            raise RuntimeError(
                f"{self._catalog.package} was generated for {wanted}, but {version} is "
                f"installed. Regenerate it with --client kubernetes-{major}."
            )
        return import_module("kubernetes.client")

    def _install_in(self, client: Any) -> None:
        if not self._is_client_folder:
            self._leave_out_clashing_crds()
            self._refuse_if_late()
            self._swap_classes(client)

        hook_reading(client.ApiClient, sys.modules[MODELS])
        hook_sending(client.ApiClient, self._catalog)
        hook_warnings(import_module("kubernetes.client.rest").RESTClientObject)
        _teach_yaml_timestamps()
        setattr(client, _INSTALLED_PACKAGE, self._catalog.package)

    def _leave_out_clashing_crds(self) -> None:
        """Keep a CRD's class from replacing a stock class of the same name.

        For example, a CRD's kind may be called Service, but V1Service must stay.
        """
        custom_schemas = []
        for kind in kinds_in(self._catalog.package).values():
            if kind.is_custom:
                custom_schemas.append(kind.schema)
        prefixes = tuple(custom_schemas)

        stock_folder = import_module(MODELS).__path__
        for schema, class_name in self._catalog.schemas.items():
            if not schema.startswith(prefixes):
                continue
            module_name = f"{MODELS}.{self._catalog.modules[class_name]}"
            client_has_module = PathFinder.find_spec(module_name, stock_folder)
            if client_has_module:
                self._modules.class_names.pop(module_name, None)

    def _refuse_if_late(self) -> None:
        """Raise if a module already holds a stock class, which it would keep using."""
        for name, module in list(sys.modules.items()):
            if self._holds_stock_class(name, module):
                raise RuntimeError(
                    f"install() comes too late: {name} already has the client's own "
                    f"models. Call {self._catalog.package}.install() before anything "
                    "imports or uses a class from kubernetes.client."
                )

    def _holds_stock_class(self, module_name: str, module: ModuleType) -> bool:
        if module_name.partition(".")[0] == "kubernetes":
            # From 37 the client's own modules hold on to their classes. Up to 36 it
            # looks a class up by name each time, so a late swap does no harm.
            return self._is_pydantic and self._modules.has(module_name)

        for value in list(getattr(module, "__dict__", {}).values()):
            # `isinstance` would ask a lazy proxy for its `__class__`, and so load it.
            is_class = issubclass(type(value), type)
            if is_class and self._modules.has(getattr(value, "__module__", None)):
                return True
        return False

    def _swap_classes(self, client: ModuleType) -> None:
        # All classes are loaded first, so that a failure leaves the client as it was.
        swaps = []
        for module_name, name in self._modules.class_names.items():
            if module_name in sys.modules:
                module = sys.modules[module_name]
                model = self._catalog.load(name)
                swaps.append(_Swap(module, name, getattr(module, name), model))

        packages = (client, import_module(MODELS))
        for swap in swaps:
            for holder in (swap.module, *packages):
                setattr(holder, swap.name, swap.model)

        # `__getattr__` and the import hook serve the classes that the client lacks or
        # has not yet imported.
        for package in packages:
            vars(package)["__getattr__"] = self._getattr_for(package)
        provide(self._modules.has, self._modules.fill)

        for swap in swaps:
            # One class may serve under several names, but it passes only for the stock
            # class of its own name.
            if swap.model.__name__ == swap.name:
                take_place_of(swap.stock, swap.model, swap.module.__name__)
        if self._is_pydantic:
            self._replace_on_definition()

    def _getattr_for(self, package: ModuleType) -> Callable[[str], Any]:
        """Return a `__getattr__` for a package of the client, which asks ours first."""
        stock_getattr = vars(package).get("__getattr__")

        def look_up(name: str) -> Any:
            if self._modules.has(f"{MODELS}.{self._catalog.modules.get(name)}"):
                return self._catalog.load(name)
            if stock_getattr is None:
                raise AttributeError(
                    f"module {package.__name__!r} has no attribute {name!r}"
                )
            return stock_getattr(name)

        return look_up

    def _replace_on_definition(self) -> None:
        """Replace each stock class as soon as its generated class is defined.

        Both version 37 of the client and this package load their classes on demand.
        """
        # Only a package for version 37 has this module, which needs pydantic.
        base = import_module(".pydantic_model", __package__).Model
        subclasses = base.__subclasses__()
        base.__on_definition__.append(self._replace)
        for model in subclasses:
            is_generated = "__schema__" in vars(model)
            if is_generated:
                self._replace(model)

    def _replace(self, model: Any) -> None:
        """Make a generated class take the place of its stock class, if it has one."""
        file_name = model.__module__.rpartition(".")[2]
        module_name = f"{MODELS}.{file_name}"
        if not self._modules.has(module_name):
            return
        stock = _load_stock_class(module_name, model.__name__)
        if stock is not None:
            take_place_of(stock, model, module_name)


def _load_stock_class(module_name: str, class_name: str) -> Any:
    """Return a stock class or None, by running its module without importing it."""
    spec: Any = find_original(module_name, sys.modules[MODELS].__path__)
    if spec is None:
        return None
    # No module has this name, so pydantic cannot resolve the class's annotations, and
    # builds no validator.
    namespace = {"__name__": f"{module_name}_of_the_client"}
    exec(spec.loader.get_code(module_name), namespace)  # noqa: S102
    return namespace.get(class_name)


def _teach_yaml_timestamps() -> None:
    """Let PyYAML dump a Timestamp. By default it refuses subclasses of datetime."""
    yaml = import_module("yaml").representer
    for representer in (yaml.SafeRepresenter, yaml.Representer):
        representer.add_multi_representer(Timestamp, representer.represent_datetime)
