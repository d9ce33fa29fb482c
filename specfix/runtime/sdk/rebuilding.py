"""Has pydantic build a corrected class again, and every model and method that holds it.

Each is rebuilt when it is next used. An SDK has hundreds, and a program uses a few.
"""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Iterable, Iterator
from enum import EnumMeta
from typing import Annotated, Any, ForwardRef, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic._internal._mock_val_ser import set_model_mocks

_BUILT_PARTS = ("__pydantic_validator__", "__pydantic_serializer__")
_LOCK = threading.RLock()


def rebuild_holders(changed: list[type], new_modules: list[str] | None) -> None:
    """Only `new_modules` can hold those classes. With None, any module can."""
    sdks = {cls.__module__.partition(".")[0] for cls in changed}
    names = list(sys.modules) if new_modules is None else new_modules
    modules = [n for n in names if n.partition(".")[0] in sdks and sys.modules.get(n)]
    classes = _classes_in(modules)
    models: list[Any] = [each for each in classes if issubclass(each, BaseModel)]
    if new_modules is None:
        _supply_forward_references(models, modules)
        models = subclasses_of(BaseModel)
    holders: dict[str, list[type]] = {}
    for model in models:
        fields = model.model_fields.values()
        for name in set().union(*(names_in(field.annotation) for field in fields)):
            holders.setdefault(name, []).append(model)
    stale = list(dict.fromkeys(changed))
    for cls in stale:
        stale += [each for each in holders.pop(cls.__name__, ()) if each not in stale]
    built = [c for c in stale if issubclass(c, BaseModel) and c.__pydantic_complete__]
    for model in built:
        _rebuild_on_first_use(model)
    for model in built:
        # Before 2.8, pydantic has no placeholder for a schema, and would use the old.
        if isinstance(vars(model).get("__pydantic_core_schema__"), dict):
            del model.__pydantic_core_schema__
    for model in built:
        if "__pydantic_core_schema__" not in vars(model):
            _rebuild(model)
    for cls in classes:
        for method in list(vars(cls).values()):
            _forget_validator(method)


def subclasses_of(cls: type) -> list[Any]:
    """All of them, at any depth."""
    found: dict[type, None] = dict.fromkeys(cls.__subclasses__())
    for each in list(found):
        found.update(dict.fromkeys(subclasses_of(each)))
    return list(found)


def names_in(annotation: Any) -> set[str]:
    """The names of the classes in an annotation, also of those not yet defined."""
    names = set()
    for part, _ in _parts_of(annotation, ""):
        names.add(part if isinstance(part, str) else part.__name__)
        # These count as the JSON type that they are read from, too.
        if isinstance(part, EnumMeta):
            names.update(base.__name__ for base in part.__bases__)
        elif isinstance(part, type(BaseModel)):
            names.add("dict")
    return names


def models_in(annotation: Any) -> tuple[type, ...]:
    """The pydantic models in an annotation."""
    parts = (part for part, _ in _parts_of(annotation, ""))
    return tuple(part for part in parts if isinstance(part, type(BaseModel)))


def _parts_of(
    annotation: Any, module: str, aliases: tuple[Any, ...] = ()
) -> Iterator[tuple[type | str, str]]:
    """Each class or name in an annotation, and the module in which it is written."""
    if isinstance(annotation, ForwardRef):
        annotation = annotation.__forward_arg__
    origin, arguments = get_origin(annotation), get_args(annotation)
    head = origin or annotation
    if isinstance(annotation, str):
        yield from ((name, module) for name in re.findall(r"\w+", annotation))
    elif origin is Literal:
        yield from ((type(value), module) for value in arguments)
    elif origin is Annotated:
        yield from _parts_of(arguments[0], module, aliases)
    else:
        if isinstance(head, type):
            yield head, module
        elif type(head).__name__ == "TypeAliasType" and head not in aliases:
            yield from _parts_of(head.__value__, head.__module__, (*aliases, head))
        for argument in arguments:
            yield from _parts_of(argument, module, aliases)


def _supply_forward_references(models: Iterable[Any], sdk_modules: list[str]) -> None:
    """Give each module the classes that its annotations name but it does not import.

    An SDK with import cycles first built such models from another module's names.
    """
    homes = [vars(sys.modules[name]) for name in sdk_modules]
    for model in models:
        for field in model.model_fields.values():
            for name, module in _parts_of(field.annotation, model.__module__):
                own = getattr(sys.modules.get(module), "__dict__", {})
                is_open = (
                    isinstance(name, str) and name[0].isupper() and name not in own
                )
                if is_open and (found := [h[name] for h in homes if name in h]):
                    own[name] = found[0]


def _classes_in(modules: Iterable[str]) -> list[type]:
    def defined_in(holder: Any, module: str, prefix: str) -> Iterator[type]:
        for name, value in list(getattr(holder, "__dict__", {}).items()):
            is_own = isinstance(value, type) and value.__module__ == module
            if is_own and value.__qualname__ == prefix + name:
                yield value
                yield from defined_in(value, module, f"{prefix}{name}.")

    return [cls for m in modules for cls in defined_in(sys.modules.get(m), m, "")]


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
        self._model, self._name = model, name
        self._placeholder = vars(model)[name]

    def __get__(self, instance: object, owner: type) -> Any:
        with _LOCK:
            if not self._model.__pydantic_complete__ and self._model not in _building:
                _building.add(self._model)
                try:
                    _rebuild(self._model)
                finally:
                    _building.remove(self._model)
            built = vars(self._model).get(self._name, self)
        return self._placeholder if built is self else built


_building: set[type] = set()


def _rebuild(model: Any) -> None:
    if model.model_rebuild(raise_errors=False, _parent_namespace_depth=0) is False:
        # A program's model was first built from the local names of some function.
        known = {each.__name__: each for each in subclasses_of(BaseModel)}
        model.model_rebuild(_types_namespace=known)


def _forget_validator(method: Any) -> None:
    """`validate_call` keeps its own copy of each model's checks, for dict arguments."""
    if type(method).__name__ == "function" and hasattr(method, "raw_function"):
        for cell in method.__closure__ or ():
            wrapper: Any = getattr(cell.cell_contents, "__self__", None)
            if hasattr(wrapper, "_create_validators"):
                wrapper.__pydantic_complete__ = False
