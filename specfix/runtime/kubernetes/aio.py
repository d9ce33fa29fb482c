"""Makes `kubernetes.aio` use a package that replaces the client's `models` folder.

`kubernetes.aio` is the asyncio client. It has a `models` folder of its own.
"""

from __future__ import annotations

import sys
from types import ModuleType

from ..import_hook import after_import, provide
from ..models.catalog import Catalog
from .model_modules import ModelModules
from .reading import hook_reading
from .sending import hook_sending

_AIO_CLIENT = "kubernetes.aio.client"
_AIO_MODELS = f"{_AIO_CLIENT}.models"


def serve_aio(catalog: Catalog) -> None:
    """Have `kubernetes.aio`, if it is ever imported, use the package's classes.

    Its own models are only a copy of those that the package has replaced.
    """
    modules = ModelModules(catalog, _AIO_MODELS)

    def has_module(name: str) -> bool:
        return modules.has(name) and not _aio_models_are_generated()

    def hook_api_client(module: ModuleType) -> None:
        if not _aio_models_are_generated():
            hook_reading(module.ApiClient, sys.modules[catalog.package])
            hook_sending(module.ApiClient, catalog)

    provide(has_module, modules.fill)
    after_import(f"{_AIO_CLIENT}.api_client", hook_api_client)


def _aio_models_are_generated() -> bool:
    """Whether a generated package has replaced aio's `models` folder as well."""
    return f"{_AIO_MODELS}._runtime" in sys.modules
