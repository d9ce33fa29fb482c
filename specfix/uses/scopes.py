"""The guesses for the value of each name in a program.

A guess is one thing that the value may be, such as a model or a module: see guesses.py.

Control flow is not followed, so an assignment adds to a name's guesses and does not replace them.
If a name collects more than `_MAX_GUESSES`, they are all replaced by `UNKNOWN`. Uses of that name's
attributes are then found by the attribute's name alone, and reported as possible.
"""

from collections import ChainMap
from typing import TypeAlias

from specfix.uses.api_names import ApiNames
from specfix.uses.guesses import UNKNOWN, Guess, Imported, ModelClass, known_among

Namespace: TypeAlias = dict[str, list[Guess]]

_MAX_GUESSES = 20
"""Bounds the work for a name, since every use of the name goes through all of its guesses."""


class Scopes:
    """The names of one module, and of the functions that are being read within it."""

    def __init__(self, api_names: ApiNames, exports: dict[str, Namespace]) -> None:
        """`exports` has the globals of the program's modules, by the last part of their names."""
        self.globals: Namespace = {}
        self._api_names = api_names
        self._exports = exports
        self._chain = ChainMap(self.globals)
        self._star_imports: list[str] = []

    def enter_function(self, parameters: Namespace) -> None:
        """Begin the scope of a function."""
        self._chain = self._chain.new_child(parameters)

    def leave_function(self) -> None:
        """End the innermost scope."""
        self._chain = self._chain.parents

    def bind(self, name: str, guesses: list[Guess]) -> None:
        """Add to what a name in the innermost scope may be."""
        self._chain[name] = _merged(self._chain.maps[0].get(name, []), guesses)

    def bind_on_self(self, name: str, guesses: list[Guess]) -> None:
        """Add to what `self.name` may be. All the classes of a module share these."""
        self.globals[f"self.{name}"] = _merged(self.on_self(name), guesses)

    def import_star(self, module: str) -> None:
        """Note a `from module import *`."""
        self._star_imports.append(module)

    def look_up(self, name: str) -> list[Guess]:
        """What a name may be."""
        if name in self._chain:
            return self._chain[name]
        guesses: list[Guess] = []
        for module in self._star_imports:
            for guess in self.imported(f"{module}.{name}"):
                # `imported` falls back on `Imported` for any name, so that is no sign that this
                # module defines it.
                if not isinstance(guess, Imported):
                    guesses.append(guess)
        return guesses or [UNKNOWN]

    def on_self(self, name: str) -> list[Guess]:
        """What `self.name` may be. Empty if the module never sets it."""
        return self.globals.get(f"self.{name}", [])

    def imported(self, dotted_name: str) -> list[Guess]:
        """What a name in another module, such as "api.models.Pet", may be."""
        *_, module, name = dotted_name.split(".")
        exported = self._exports.get(module, {}).get(name, [])
        if known_among(exported):
            return exported
        planned = self._api_names.class_for(dotted_name)
        if planned is not None:
            return [ModelClass(planned, is_certain=self._api_names.is_ours(dotted_name))]
        return [Imported(dotted_name)]


def _merged(earlier: list[Guess], added: list[Guess]) -> list[Guess]:
    """Both lists without duplicates, or only `UNKNOWN` if that makes too many guesses."""
    merged = list(dict.fromkeys([*earlier, *added]))
    if len(merged) > _MAX_GUESSES:
        return [UNKNOWN]
    return merged
