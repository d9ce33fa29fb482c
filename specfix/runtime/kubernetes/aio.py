"""A package that replaces the client's `models` folder serves `kubernetes.aio` too."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

from ..models.catalog import Catalog
from .hooks import hook_reading
from .imports import ModelFinder, after_import
from .sending import hook_sending

_CLIENT = "kubernetes.aio.client"
_MODELS = f"{_CLIENT}.models"


class AioModels(ModelFinder):
    """Answers the imports of aio's model modules, which are copies of the client's."""

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog, _MODELS)

    def serve(self) -> None:
        """Take effect when `kubernetes.aio` is imported, if it ever is."""
        sys.meta_path.insert(0, self)
        after_import(f"{_CLIENT}.api_client", self._hook)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return None if _is_replaced_itself() else super().find_spec(name)

    def _hook(self, module: ModuleType) -> None:
        if not _is_replaced_itself():
            hook_reading(module.ApiClient, sys.modules[self._catalog.package])
            hook_sending(module.ApiClient, self._catalog)


def _is_replaced_itself() -> bool:
    return f"{_MODELS}._runtime" in sys.modules
