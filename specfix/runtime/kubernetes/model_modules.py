"""The modules of a client's `models` folder, made from a package's classes."""

from __future__ import annotations

from types import ModuleType

from ..models.catalog import Catalog


class ModelModules:
    """Gives `import_hook.provide` a module such as `FOLDER.v1_pod` for each class."""

    def __init__(self, catalog: Catalog, folder: str) -> None:
        self._catalog = catalog
        self.class_names: dict[str, str] = {}
        """By the full name of a module, the name of the class in it."""
        for class_name, module_name in catalog.modules.items():
            self.class_names[f"{folder}.{module_name}"] = class_name

    def has(self, module_name: object) -> bool:
        return module_name in self.class_names

    def fill(self, module: ModuleType) -> None:
        """Put the package's class into a module that is being imported."""
        class_name = self.class_names[module.__name__]
        setattr(module, class_name, self._catalog.load(class_name))
