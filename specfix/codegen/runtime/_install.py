"""Puts a package's classes in the place of the official Kubernetes client's."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ._base import without_collecting
from ._catalog import Catalog
from ._client import ClientModel
from ._times import Timestamp

_MODELS = "kubernetes.client.models"
_MARK = "_models_installed_from"
_FIRST_PYDANTIC_CLIENT = 37


class Installer:
    def __init__(self, catalog: Catalog, family: range) -> None:
        self._catalog = catalog
        self._family = family
        self._classes = {f"{_MODELS}.{m}": name for name, m in catalog.modules.items()}

    def install(self, strict: bool = True) -> None:
        """Make the installed `kubernetes` package build and read this package's models.

        With `strict=False`, a reply that lacks a required field or has a value of the
        wrong type is still read.
        """
        client = self._client()
        if not hasattr(client, _MARK):
            self._refuse_if_late()
            self._swap_classes(client)
            _hook(client.ApiClient, self._catalog)
            _teach_yaml()
            setattr(client, _MARK, self._catalog.package)
        elif getattr(client, _MARK) != self._catalog.package:
            raise RuntimeError(
                f"The client already uses the models of {getattr(client, _MARK)}. "
                "Generate one package with all the overlays, and install that alone."
            )
        ClientModel.__strict_replies__ = strict

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader) if name in self._classes else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = self._classes[module.__name__]
        setattr(module, name, self._catalog.load(name))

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
        binds_classes = self._family[0] >= _FIRST_PYDANTIC_CLIENT
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == "kubernetes":
                is_late = binds_classes and name in self._classes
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
        packages = (client, import_module(_MODELS))
        # Loaded first, so that a failure leaves the client as it was.
        loaded = {
            (sys.modules[module], name): self._catalog.load(name)
            for module, name in self._classes.items()
            if module in sys.modules
        }
        for (module, name), model in loaded.items():
            for holder in (module, *packages):
                setattr(holder, name, model)
        for package in packages:
            vars(package)["__getattr__"] = self._lookup(package)
        sys.meta_path.insert(0, self)

    def _lookup(self, package: ModuleType) -> Callable[[str], Any]:
        own = vars(package).get("__getattr__")

        def lookup(name: str) -> Any:
            if name in self._catalog.modules:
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


def _hook(api_client: Any, catalog: Catalog) -> None:
    """Send and read through the models' own path, which keeps what they do not know."""
    own_read = api_client._ApiClient__deserialize_model
    own_write = api_client.sanitize_for_serialization
    own_parse = api_client.deserialize
    state = threading.local()

    @wraps(own_parse)
    def parse(*arguments: Any, **options: Any) -> Any:
        return without_collecting(lambda: own_parse(*arguments, **options))

    def read(self: Any, data: Any, model: Any) -> Any:
        if isinstance(data, dict) and issubclass(model, ClientModel):
            validate = getattr(self.configuration, "client_side_validation", True)
            return model._read_reply(data, validate)
        return own_read(self, data, model)

    def write(self: Any, obj: Any) -> Any:
        if isinstance(obj, ClientModel):
            return obj.to_wire()
        # Only a whole body goes by its kind: an owner reference names a kind too.
        if getattr(state, "is_within", False):
            return own_write(self, obj)
        if isinstance(obj, dict):
            version = obj.get("apiVersion", obj.get("api_version"))
            if model := catalog.model_of(version, obj.get("kind")):
                return model.__layout__.write(obj)
        state.is_within = True
        try:
            return own_write(self, obj)
        finally:
            state.is_within = False

    api_client.deserialize = parse
    api_client._ApiClient__deserialize_model = read
    api_client.sanitize_for_serialization = write
