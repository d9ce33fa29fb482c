"""Makes pydantic rebuild each corrected class, and everything that uses the class.

pydantic copies a class's validation into its holders: the models that have it as a
field, and the methods that take it as an argument. Each is rebuilt on its next use,
since an SDK has hundreds and a program uses only a few.
"""

from __future__ import annotations

import sys
import threading
from types import FunctionType
from typing import Any

from pydantic import BaseModel
from pydantic._internal._mock_val_ser import set_model_mocks

from .pydantic_annotations import ForwardName, names_in, parts_of

_BUILT_PARTS = ("__pydantic_validator__", "__pydantic_serializer__")
_LOCK = threading.RLock()
_being_built: set[type] = set()


def rebuild_holders(changed: list[type], new_modules: list[str] | None) -> None:
    """Discard what pydantic has built from classes that have changed since.

    Only `new_modules` can hold those classes. With None, any module can.
    """
    if new_modules is None:
        sdk_modules = _modules_of_sdk(changed, list(sys.modules))
    else:
        sdk_modules = _modules_of_sdk(changed, new_modules)
    sdk_classes = []
    for module in sdk_modules:
        sdk_classes += _classes_defined_in(sys.modules.get(module), module)

    models = [cls for cls in sdk_classes if issubclass(cls, BaseModel)]
    if new_modules is None:
        _supply_forward_references(models, sdk_modules)
        # The program's own models may hold a changed class too.
        models = subclasses_of(BaseModel)

    _discard_built_models(_with_holders(changed, models))
    for cls in sdk_classes:
        for member in list(vars(cls).values()):
            _discard_call_validator(member)


def subclasses_of(cls: type) -> list[Any]:
    """Return the subclasses of a class at any depth, each once."""
    children: list[type] = cls.__subclasses__()
    subclasses = list(children)
    for child in children:
        subclasses += subclasses_of(child)
    return list(dict.fromkeys(subclasses))


def top_package(cls: type) -> str:
    """Return the top-level package of a class, which tells whose class it is."""
    return cls.__module__.partition(".")[0]


def _modules_of_sdk(sdk_classes: list[type], modules: list[str]) -> list[str]:
    """Return the loaded `modules` that share a top-level package with a class."""
    packages = {top_package(cls) for cls in sdk_classes}
    sdk_modules = []
    for name in modules:
        if name.partition(".")[0] in packages and sys.modules.get(name):
            sdk_modules.append(name)
    return sdk_modules


def _classes_defined_in(holder: Any, module: str, prefix: str = "") -> list[type]:
    """Return the classes that a module or a class defines, with their inner classes."""
    classes = []
    for name, value in list(getattr(holder, "__dict__", {}).items()):
        if not isinstance(value, type) or value.__module__ != module:
            continue
        if value.__qualname__ == prefix + name:
            classes.append(value)
            classes += _classes_defined_in(value, module, f"{prefix}{name}.")
    return classes


def _with_holders(changed: list[type], models: list[Any]) -> list[type]:
    """Return the changed classes, and each of `models` that holds one at any depth."""
    holders_by_name: dict[str, list[type]] = {}
    for model in models:
        names = set()
        for field in model.model_fields.values():
            names |= names_in(field.annotation)
        for name in names:
            holders_by_name.setdefault(name, []).append(model)

    stale = list(dict.fromkeys(changed))
    seen = set(stale)
    # The list grows while it is read, so the holders of holders are found too.
    for cls in stale:
        for holder in holders_by_name.pop(cls.__name__, ()):
            if holder not in seen:
                seen.add(holder)
                stale.append(holder)
    return stale


def _supply_forward_references(models: list[Any], sdk_modules: list[str]) -> None:
    """Give each module the classes that its annotations name but it does not import.

    An SDK with import cycles builds such a model from another module, which has the
    names. A rebuild looks only in the model's own module.
    """
    namespaces = [vars(sys.modules[name]) for name in sdk_modules]
    for model in models:
        for field in model.model_fields.values():
            for part in parts_of(field.annotation, model.__module__):
                # A name in lower case is a builtin or a module, not a class of the SDK.
                if isinstance(part, ForwardName) and part.name[0].isupper():
                    _supply_name(part, namespaces)


def _supply_name(forward: ForwardName, namespaces: list[dict[str, Any]]) -> None:
    own_namespace = getattr(sys.modules.get(forward.module), "__dict__", {})
    if forward.name in own_namespace:
        return
    for namespace in namespaces:
        if forward.name in namespace:
            own_namespace[forward.name] = namespace[forward.name]
            return


def _discard_built_models(classes: list[type]) -> None:
    built = []
    for cls in classes:
        if issubclass(cls, BaseModel) and cls.__pydantic_complete__:
            built.append(cls)

    for model in built:
        _rebuild_on_first_use(model)

    # Before 2.8, pydantic has no placeholder for a schema, and would use the old one.
    # So there all the old schemas are deleted, and then the models are built at once.
    for model in built:
        if isinstance(vars(model).get("__pydantic_core_schema__"), dict):
            del model.__pydantic_core_schema__
    for model in built:
        if "__pydantic_core_schema__" not in vars(model):
            _rebuild(model)


def _rebuild_on_first_use(model: Any) -> None:
    model.__pydantic_complete__ = False
    set_model_mocks(model, model.__name__)
    for name in _BUILT_PARTS:
        setattr(model, name, _Unbuilt(model, name))


class _Unbuilt:
    """A validator or serializer that is built when it is asked for.

    pydantic's own placeholder does that for Python code, but not for pydantic-core.
    """

    def __init__(self, model: Any, name: str) -> None:
        self._model = model
        self._name = name
        self._placeholder = vars(model)[name]

    def __get__(self, instance: object, owner: type) -> Any:
        model = self._model
        with _LOCK:
            if not model.__pydantic_complete__ and model not in _being_built:
                _being_built.add(model)
                try:
                    _rebuild(model)
                finally:
                    _being_built.remove(model)
            built = vars(model).get(self._name, self)
        if built is self:
            # pydantic itself asks for it while it builds the model.
            return self._placeholder
        return built


def _rebuild(model: Any) -> None:
    # pydantic returns True if it built the model, and None if there was no need to.
    outcome = model.model_rebuild(raise_errors=False, _parent_namespace_depth=0)
    has_undefined_names = outcome is False
    if has_undefined_names:
        # A model that is defined in a function may name that function's local classes.
        # Those names are gone, so offer pydantic every model by its name.
        all_models = {cls.__name__: cls for cls in subclasses_of(BaseModel)}
        model.model_rebuild(_types_namespace=all_models)


def _discard_call_validator(member: Any) -> None:
    """Make a method with `validate_call` rebuild its validator on the next call.

    That validator has its own copy of each model's checks, for dict arguments.
    """
    if type(member) is not FunctionType or not hasattr(member, "raw_function"):
        return
    # pydantic's wrapper object is reachable only through a bound method in the closure.
    for cell in member.__closure__ or ():
        wrapper: Any = getattr(cell.cell_contents, "__self__", None)
        if hasattr(wrapper, "_create_validators"):
            wrapper.__pydantic_complete__ = False
