"""The dicts and keyword arguments in a program that stand for models."""

import ast
from collections.abc import Sequence

from specfix.spec.shapes import Record
from specfix.uses.api_names import ApiNames
from specfix.uses.found import Found, Given, Use
from specfix.uses.guesses import Guess, Instance, instances, items_of

Entries = Sequence[tuple[str | None, ast.AST, ast.expr]]
"""The keys of a dict or the keywords of a call, each with its node and its value."""


class Literals:
    """Notes the properties that one file's literals set."""

    def __init__(self, file: str, names: ApiNames, found: Found) -> None:
        self.file, self.names, self.found = file, names, found
        self.loose: dict[ast.AST, Entries] = {}
        """The dicts that are not known to stand for anything."""
        self.placed: set[ast.AST] = set()

    def add_loose_keys(self) -> None:
        """Note the keys of the loose dicts, which may still reach the API, as a patch does."""
        for node, entries in self.loose.items():
            for key, at, value in () if node in self.placed else entries:
                is_pointer = key == "path" and isinstance(value, ast.Constant)
                steps = str(getattr(value, "value", "")).split("/") if is_pointer else []
                for name in filter(None, (key, *steps)):
                    self.found.strays[name].append(self.use(at, is_certain=False))

    def use(self, node: ast.AST, is_certain: bool = True) -> Use:
        """The line of a node."""
        # In a chain over several lines, an attribute is on the last.
        line = getattr(node, "end_lineno" if isinstance(node, ast.Attribute) else "lineno", 1)
        return Use(self.file, line, is_certain)

    def build(
        self,
        record: Record,
        node: ast.AST,
        entries: Entries,
        is_certain: bool,
        is_whole: bool = True,
    ) -> None:
        """An object is built from these entries."""
        given = []
        for name, at, value in entries:
            if key := name and self.names.key_for(record, name):
                self.found.add_property(record, key, self.use(at, is_certain))
                self.read(value, instances([record.members[key].shape], is_certain))
                is_null = isinstance(value, ast.Constant) and value.value is None
                given += [] if is_null else [key]
        is_whole = is_whole and all(name for name, _, _ in entries)
        self.found.add_object(record, Given(self.use(node, is_certain), given, is_whole))

    def read(self, node: ast.expr, expected: list[Guess]) -> bool:
        """Read a dict or a list that stands for a model. False if the node is neither."""
        for each in (each for each in expected if isinstance(each, Instance)):
            self.placed.update([node] if isinstance(node, ast.Dict) else ())
            if isinstance(node, ast.Dict) and isinstance(each.shape, Record):
                self.build(each.shape, node, entries_of(node), each.is_certain)
            elif isinstance(node, ast.Dict | ast.List | ast.Tuple):
                for item in node.values if isinstance(node, ast.Dict) else node.elts:
                    self.read(item, list(items_of([each])))
        return isinstance(node, ast.Dict | ast.List | ast.Tuple)

    def manifest(self, node: ast.Dict) -> None:
        """Read a dict by its `apiVersion` and `kind`, if it has them."""
        texts = {k: str(v.value) for k, _, v in entries_of(node) if isinstance(v, ast.Constant)}
        plan = self.names.plan
        if name := plan.spec.schema_for((texts.get("apiVersion", ""), texts.get("kind", ""))):
            self.read(node, instances([plan.shapes[name]], is_certain=True))


def entries_of(node: ast.Dict) -> Entries:
    """A key that is computed or unpacked is None."""
    return [
        (str(key.value) if isinstance(key, ast.Constant) else None, key or value, value)
        for key, value in zip(node.keys, node.values, strict=True)
    ]
