"""Finds a package's classes, and imports each when it is first asked for."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from .. import PACKAGE
from .errors import UnknownModelError, suggestion, wrong_type
from .pickles import register_moved_modules


class Catalog:
    """A package's classes, by name, by schema and by Kubernetes kind."""

    def __init__(
        self, modules: dict[str, str], schemas: dict[str, str], kinds: dict[str, str]
    ) -> None:
        """`modules` maps each class's name to its module.

        `schemas` and `kinds` map to class names. A key of `kinds` is an `apiVersion`
        and a `kind`, such as "apps/v1 Deployment".
        """
        self.package = PACKAGE
        self.modules = modules
        self.schemas = schemas
        self.kinds = kinds
        register_moved_modules()

    def load(self, name: str) -> Any:
        """Import the class of this name. Raises AttributeError if there is none."""
        if name not in self.modules:
            raise AttributeError(f"module {self.package!r} has no attribute {name!r}")
        module = import_module(f".{self.modules[name]}", self.package)
        model = getattr(module, name)
        setattr(sys.modules[self.package], name, model)
        return model

    def keep_function(self, name: str) -> None:
        """Stop a class's module from shadowing a package function of the same name.

        Importing the class `Partial` later would put its module in the place of the
        function `partial`. So the class is imported now, and the function is put back.
        """
        package = sys.modules[self.package]
        module_name = self.modules[name]
        function = getattr(package, module_name)
        self.load(name)
        setattr(package, module_name, function)

    def model_for(self, schema: str) -> Any:
        """The class of a schema, by its name in the spec."""
        if schema not in self.schemas:
            hint = suggestion(schema, self.schemas)
            raise UnknownModelError(f"{self.package} has no class for {schema!r}{hint}")
        return self.load(self.schemas[schema])

    def model_of(self, api_version: object, kind: object) -> Any:
        """Return the class for an `apiVersion` and a `kind`, or None."""
        name = self.kinds.get(f"{api_version} {kind}")
        if name is None:
            return None
        return self.load(name)

    def from_wire(self, data: Any, strict: bool = True) -> Any:
        """Read parsed JSON as the class that its `apiVersion` and `kind` name."""
        if not isinstance(data, Mapping):
            raise wrong_type(data, "an object")
        api_version = data.get("apiVersion")
        kind = data.get("kind")
        model = self.model_of(api_version, kind)
        if model is None:
            raise UnknownModelError(
                f"{self.package} has no class for apiVersion {api_version!r} and kind "
                f"{kind!r}; call from_wire on the class that you mean"
            )
        return model.from_wire(data, strict)
