"""Puts a package's classes in the place of the official Kubernetes client's."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any

from ..models.catalog import Catalog
from ..models.times import Timestamp
from . import hooks as _hooks
from .aio import AioModels
from .imports import ModelFinder, find_after
from .kinds import kinds_in
from .model import ClientModel
from .sending import hook_sending
from .server_warnings import hook_warnings
from .stock import MODELS, take_place_of

_MARK = "_models_installed_from"
_FIRST_PYDANTIC_CLIENT = 37


class Installer(ModelFinder):
    """Has a package's `install`. `family` is the versions of the client that fit."""

    def __init__(self, catalog: Catalog, family: range) -> None:
        super().__init__(catalog, MODELS)
        self._family = family
        self._is_pydantic = family[0] >= _FIRST_PYDANTIC_CLIENT
        if catalog.package == MODELS:
            AioModels(catalog).serve()

    def install(self, strict: bool = True) -> None:
        """Make the installed `kubernetes` package build and read this package's models.

        With `strict=False`, a reply that lacks a required field or has a value of the
        wrong type is still read.
        """
        client = self._client()
        if not hasattr(client, _MARK):
            if self._catalog.package != MODELS:
                self._spare_namesakes()
                self._refuse_if_late()
                self._swap_classes(client)
            _hooks.hook_reading(client.ApiClient, sys.modules[MODELS])
            hook_sending(client.ApiClient, self._catalog)
            hook_warnings(import_module("kubernetes.client.rest").RESTClientObject)
            _teach_yaml()
            setattr(client, _MARK, self._catalog.package)
        elif getattr(client, _MARK) != self._catalog.package:
            raise RuntimeError(
                f"The client already uses the models of {getattr(client, _MARK)}. "
                "Generate one package with all the overlays, and install that alone."
            )
        ClientModel.__strict_replies__ = strict

    def _spare_namesakes(self) -> None:
        """A CRD's kind may be called Service too. The client's own V1Service stays."""
        catalog, path = self._catalog, import_module(MODELS).__path__
        kinds = kinds_in(catalog.package).values()
        custom = tuple(kind.schema for kind in kinds if kind.is_custom)
        for schema, name in catalog.schemas.items():
            module = f"{MODELS}.{catalog.modules[name]}"
            if schema.startswith(custom) and PathFinder.find_spec(module, path):
                self._classes.pop(module, None)

    def _client(self) -> Any:
        first, last = self._family[0], self._family[-1]
        wanted = f"kubernetes>={first},<{last + 1}"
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

    def _refuse_if_late(self) -> None:
        """Whoever already holds one of the client's classes would go on using it."""
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == "kubernetes":
                is_late = self._is_pydantic and name in self._classes
            else:
                values = list(getattr(module, "__dict__", {}).values())
                is_late = any(map(self._is_replaced, values))
            if is_late:
                raise RuntimeError(
                    f"install() comes too late: {name} already has the client's own "
                    f"models. Call {self._catalog.package}.install() before anything "
                    "imports or uses a class from kubernetes.client."
                )

    def _is_replaced(self, value: object) -> bool:
        is_class = issubclass(type(value), type)
        return is_class and getattr(value, "__module__", None) in self._classes

    def _swap_classes(self, client: Any) -> None:
        packages = (client, import_module(MODELS))
        # Loaded first, so that a failure leaves the client as it was.
        loaded = {
            (sys.modules[module], name): self._catalog.load(name)
            for module, name in self._classes.items()
            if module in sys.modules
        }
        stock = {name: getattr(module, name) for module, name in loaded}
        for (module, name), model in loaded.items():
            for holder in (module, *packages):
                setattr(holder, name, model)
        for package in packages:
            vars(package)["__getattr__"] = self._lookup(package)
        sys.meta_path.insert(0, self)
        for (module, name), model in loaded.items():
            if model.__name__ == name:
                take_place_of(stock[name], model, module.__name__)
        if self._is_pydantic:
            self._replace_on_definition()

    def _replace_on_definition(self) -> None:
        """Client 37 loads its classes on demand, and so does this package."""
        base = import_module(".pydantic_model", __package__).Model
        existing = [
            each for each in base.__subclasses__() if "__schema__" in vars(each)
        ]
        base.__on_definition__.append(self._replace)
        for model in existing:
            self._replace(model)

    def _replace(self, model: Any) -> None:
        module_name = f"{MODELS}.{model.__module__.rpartition('.')[2]}"
        is_ours = module_name in self._classes
        if is_ours and (stock := self._stock_class(module_name, model.__name__)):
            take_place_of(stock, model, module_name)

    def _stock_class(self, module_name: str, name: str) -> Any:
        """The client's own class, if any, from a module that nobody else sees."""
        spec = find_after(self, module_name, sys.modules[MODELS].__path__)
        if spec is None:
            return None
        # Under this name pydantic resolves no annotation, and so builds no validator.
        namespace = {"__name__": f"{module_name}_of_the_client"}
        exec(spec.loader.get_code(module_name), namespace)  # noqa: S102
        return namespace.get(name)

    def _lookup(self, package: ModuleType) -> Callable[[str], Any]:
        own = vars(package).get("__getattr__")

        def lookup(name: str) -> Any:
            if f"{MODELS}.{self._catalog.modules.get(name)}" in self._classes:
                return self._catalog.load(name)
            if own is None:
                raise AttributeError(
                    f"module {package.__name__!r} has no attribute {name!r}"
                )
            return own(name)

        return lookup


def _teach_yaml() -> None:
    """PyYAML, which the client brings, knows datetime but none of its subclasses."""
    yaml = import_module("yaml").representer
    for each in (yaml.SafeRepresenter, yaml.Representer):
        each.add_multi_representer(Timestamp, each.represent_datetime)
