"""Notes the classes and the attributes that the lines of one program name.

A guess is one thing that an expression's value may be, such as a model or a module: see guesses.py.
"""

import ast

from specfix.codegen.plan import schema_path_of
from specfix.spec.shapes import Record
from specfix.uses.api_names import ApiNames
from specfix.uses.found import Found, Use
from specfix.uses.guesses import (
    UNKNOWN,
    Guess,
    Imported,
    Instance,
    ModelClass,
    instances_of,
    is_model,
)
from specfix.uses.scopes import Scopes


class Recorder:
    """Adds the uses of one file to `found`."""

    def __init__(self, file: str, names: ApiNames, scopes: Scopes, found: Found) -> None:
        self.names = names
        self.found = found
        self._file = file
        self._scopes = scopes

    def use_at(self, node: ast.AST, is_certain: bool = True) -> Use:
        """A `Use` on the line of a node."""
        if isinstance(node, ast.Attribute) and node.end_lineno:
            # In a chain over several lines, an attribute is on the last.
            return Use(self._file, node.end_lineno, is_certain)
        return Use(self._file, getattr(node, "lineno", 1), is_certain)

    def note_classes(self, guesses: list[Guess], node: ast.AST) -> None:
        """Note that a node names the classes among some guesses."""
        for guess in guesses:
            if not isinstance(guess, ModelClass):
                continue
            use = self.use_at(node, guess.is_certain)
            if guess.planned.record is None:
                # The class is a union, so it stands for a named schema as a whole.
                self.found.classes[guess.planned.schema, ()].append(use)
            else:
                self.found.classes[schema_path_of(guess.planned.record)].append(use)

    def note_unresolved(self, name: str, node: ast.AST) -> None:
        """Note an attribute or a key of an object whose class is unknown."""
        self.found.unresolved[name].append(self.use_at(node, is_certain=False))

    def read_attribute(
        self, owners: list[Guess], name: str, node: ast.AST, is_on_self: bool = False
    ) -> list[Guess]:
        """Record a use of `x.name` or `x["name"]`, and return the guesses for its value.

        `owners` has the guesses for `x`.
        """
        # If `x` may be any of several models, the use of each one's property is only possible.
        has_one_model = sum(map(is_model, owners)) == 1
        values: list[Guess] = []
        for owner in owners:
            match owner:
                case Imported(module, is_called=False):
                    imported = self._scopes.imported(f"{module}.{name}")
                    self.note_classes(imported, node)
                    values += imported
                case Instance(Record() as record, is_certain):
                    use = self.use_at(node, is_certain and has_one_model)
                    values += self._read_property(record, name, use, is_certain)
                case Instance() | ModelClass():
                    # A list, a scalar or a class is known, and has no properties.
                    pass
                case _:
                    # An unknown object may be a model, unless it is the program's own `self`.
                    if not is_on_self:
                        self.note_unresolved(name, node)
                    values.append(UNKNOWN)
        return values

    def _read_property(self, record: Record, name: str, use: Use, is_certain: bool) -> list[Guess]:
        """Record a use of a property, also in the subtypes that a discriminator can select."""
        values: list[Guess] = []
        for variant in (record, *record.variants.values()):
            key = self.names.key_for(variant, name)
            if key:
                self.found.add_property(variant, key, use)
                values += instances_of([variant.members[key].shape], is_certain)
        return values
