"""Checks the keys of a config's tables, and collects a problem for each fault."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from specfix.document import Json
from specfix.errors import Place, Problem, did_you_mean
from specfix.project.toml import TomlFile

KeyPath: TypeAlias = tuple[str, ...]
"""The keys that lead to a value of the config, such as `("packages", "api", "out")`."""

_MAX_PROBLEMS = 50
"""Further problems are dropped, since finding each one's line takes a search of the file."""
_TYPE_WORDS: dict[type, str] = {
    str: "text in quotes",
    list: "a list in brackets",
    dict: "a table",
    bool: "true or false",
}


class TableRules(NamedTuple):
    """The keys that one kind of table may have."""

    types: Mapping[str, type]
    required: Sequence[str] = ()
    retired: Sequence[str] = ()
    """Keys that an earlier specfix knew. They are allowed, and have no effect."""
    is_repeated: bool = False
    """Whether there is a list of such tables, which TOML heads with two brackets."""


class TableChecker:
    """Checks the tables of one config file."""

    def __init__(self, file: TomlFile, prefix: KeyPath) -> None:
        """`prefix` leads to specfix's own table in a pyproject.toml, and is empty otherwise."""
        self.problems: list[Problem] = []
        self._file = file
        self._prefix = prefix

    def valid_keys(self, table: Json, at: KeyPath, rules: TableRules) -> dict[str, Json]:
        """Returns the entries of a table that are valid, and reports the others."""
        if not isinstance(table, dict):
            header = f"[{'.'.join(self._prefix + at)}]"
            if rules.is_repeated:
                header = f"[{header}]"
            self.report(at, f"`{at[-1]}` must be a table.", f"Write {header}.")
            return {}

        valid = {}
        for key, value in table.items():
            if key in rules.retired:
                continue
            if key not in rules.types:
                listing = f"The keys here are {', '.join(rules.types)}."
                next_step = did_you_mean(key, rules.types, listing)
                self.report((*at, key), f"Unknown key {key!r}.", next_step)
            elif not has_type(value, rules.types[key]):
                wanted = _TYPE_WORDS[rules.types[key]]
                if key == "source":
                    # Its rule says `list`, but the config's reader wraps a single text in one.
                    wanted = "text in quotes, or a list"
                self.report((*at, key), f"`{key}` has the wrong type.", f"Make it {wanted}.")
            else:
                valid[key] = value

        for key in rules.required:
            if not table.get(key):
                self.report(at, f"`{key}` is missing.", "Add it.")
        return valid

    def report(self, at: KeyPath, message: str, next_step: str) -> None:
        """Notes a problem at the line of a key."""
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(Problem(self.place(at), message, next_step))

    def place(self, at: KeyPath) -> Place:
        """Returns the file and the line of a key."""
        return self._file.place(*self._prefix, *at)


def has_type(value: Json, wanted: type) -> bool:
    """Whether a value is of a type. Text with a NUL is not text, since no path can hold one."""
    if isinstance(value, str) and "\0" in value:
        return False
    return isinstance(value, wanted)
