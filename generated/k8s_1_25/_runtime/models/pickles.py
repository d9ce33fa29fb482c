"""Lets pickles from specfix 0.1 load, although the modules they name have moved."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from .. import PACKAGE

_MOVED = {
    "_client_plain": "kubernetes.plain",
    "_client_pydantic": "kubernetes.pydantic_model",
    "_codecs": "models.values",
    "_errors": "models.errors",
    "_formats": "models.formats",
    "_http_replies": "http.replies",
    "_http_streams": "http.streams",
    "_json": "models.json_text",
    "_plain": "models.plain",
    "_pydantic": "models.pydantic_model",
    "_pydantic_errors": "models.pydantic_errors",
    "_results": "kubernetes.results",
    "_times": "models.times",
    "_values": "models.values",
}


class _MovedModule(ModuleType):
    """A proxy under a module's old name, which imports the new module on demand."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        old_name = self.__name__.removeprefix(f"{PACKAGE}.")
        module = import_module(f"{PACKAGE}._runtime.{_MOVED[old_name]}")
        return getattr(module, name)


def register_moved_modules() -> None:
    """Let pickle find each module under the name that it had."""
    for old_name in _MOVED:
        module = _MovedModule(f"{PACKAGE}.{old_name}")
        sys.modules[module.__name__] = module
