"""The dicts and keyword arguments in a program that stand for models.

A guess is one thing that an expression's value may be, such as a model or a list: see guesses.py.
"""

import ast
from typing import NamedTuple

from specfix.spec.shapes import Record
from specfix.uses.found import Call
from specfix.uses.guesses import Guess, Instance, instances_of, items_of
from specfix.uses.recorder import Recorder


class Entry(NamedTuple):
    """An item of a dict, or a keyword argument."""

    key: str | None
    """None if it is computed or unpacked."""
    node: ast.AST
    """Where the key is written."""
    value: ast.expr


class LiteralReader:
    """Notes the properties that one file's literals set."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._dicts: dict[ast.AST, list[Entry]] = {}
        self._understood: set[ast.AST] = set()
        """The dicts that are known to stand for a value of the API."""

    def add_dict(self, node: ast.Dict) -> None:
        """Remember a dict. If it has an `apiVersion` and a `kind`, read it as that kind."""
        entries = _entries_of(node)
        self._dicts[node] = entries

        texts = {}
        for key, _, value in entries:
            if isinstance(value, ast.Constant):
                texts[key] = str(value.value)
        plan = self._recorder.names.plan
        name = plan.spec.schema_for((texts.get("apiVersion", ""), texts.get("kind", "")))
        if name:
            self.read(node, instances_of([plan.shapes[name]], is_certain=True))

    def add_dict_call(self, node: ast.Call) -> None:
        """Remember a call such as `dict(key=value)`."""
        self._dicts[node] = keywords_of(node)

    def note_other_keys(self) -> None:
        """Note the keys of the dicts that were not understood. They may still reach the API."""
        for node, entries in self._dicts.items():
            if node in self._understood:
                continue
            for entry in entries:
                names = [entry.key]
                if entry.key == "path" and isinstance(entry.value, ast.Constant):
                    # A JSON Patch names properties in a pointer.
                    names += str(entry.value.value).split("/")
                for name in filter(None, names):
                    self._recorder.note_unresolved(name, entry.node)

    def read(self, node: ast.expr, expected: list[Guess]) -> None:
        """Read a dict or a list as one of the expected values. Any other node is left alone."""
        for guess in expected:
            if not isinstance(guess, Instance):
                continue
            items: list[ast.expr] = []
            if isinstance(node, ast.List | ast.Tuple):
                items = node.elts
            elif isinstance(node, ast.Dict):
                self._understood.add(node)
                if isinstance(guess.shape, Record):
                    self.read_object(guess.shape, node, _entries_of(node), guess.is_certain)
                else:
                    items = node.values
            for item in items:
                self.read(item, items_of([guess]))

    def read_object(
        self, record: Record, node: ast.AST, entries: list[Entry], is_certain: bool
    ) -> None:
        """Note that a dict or a call builds an object of a record from some entries."""
        recorder = self._recorder
        given = []
        for entry in entries:
            if not entry.key:
                continue
            key = recorder.names.key_for(record, entry.key)
            if not key:
                continue
            recorder.found.add_property(record, key, recorder.use_at(entry.node, is_certain))
            self.read(entry.value, instances_of([record.members[key].shape], is_certain))
            if not _is_none(entry.value):
                given.append(key)

        has_positional_arguments = isinstance(node, ast.Call) and bool(node.args)
        has_computed_keys = any(not entry.key for entry in entries)
        may_have_other_keys = has_positional_arguments or has_computed_keys
        use = recorder.use_at(node, is_certain)
        recorder.found.add_object(record, Call(use, given, may_have_other_keys))


def keywords_of(node: ast.Call) -> list[Entry]:
    """The keyword arguments of a call."""
    return [Entry(keyword.arg, keyword, keyword.value) for keyword in node.keywords]


def _entries_of(node: ast.Dict) -> list[Entry]:
    entries = []
    for key, value in zip(node.keys, node.values, strict=True):
        if isinstance(key, ast.Constant):
            entries.append(Entry(str(key.value), key, value))
        else:
            # For `**other`, the parser gives None as the key.
            entries.append(Entry(None, key or value, value))
    return entries


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None
