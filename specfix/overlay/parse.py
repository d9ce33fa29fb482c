"""Parses an Overlay document into actions, and reports every fault in it."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from specfix.document import ABSENT, Document, Json, Location, canonical, mapping_at, type_name
from specfix.errors import Problem, SpecfixError, did_you_mean, nearest
from specfix.escaping import without_link_secrets
from specfix.overlay.jsonpath import Query, QueryError, compile_query
from specfix.overlay.model import Action


class _Type(NamedTuple):
    """What the value of a key may be, and how a message says so."""

    classes: type | tuple[type, ...]
    description: str


class _Keys(NamedTuple):
    """The keys that one kind of object may have, and those that it must have."""

    types: dict[str, _Type]
    required: tuple[str, ...]


_TEXT = _Type(str, "text")
_OBJECT = _Type(dict, "an object")

_OVERLAY = _Keys(
    {"overlay": _TEXT, "info": _OBJECT, "extends": _TEXT, "actions": _Type(list, "a list")},
    required=("overlay", "info", "actions"),
)
_INFO = _Keys(
    {"title": _TEXT, "version": _TEXT, "description": _TEXT}, required=("title", "version")
)
_ACTION = _Keys(
    {
        "target": _TEXT,
        "description": _TEXT,
        "update": _Type(object, "any value"),
        "copy": _TEXT,
        "remove": _Type(bool, "true or false"),
        "x-specfix": _OBJECT,
    },
    required=("target",),
)
_EXTENSION = _Keys(
    {"link": _TEXT, "if-missing": _TEXT, "evidence": _Type((str, list), "text")}, required=()
)
_VERBS = ("update", "copy", "remove")

# How alike two keys must be, from 0 to 1, for one to count as a misspelling of the other.
_SIMILAR = 0.75
_VERY_SIMILAR = 0.85


class Advice(NamedTuple):
    """Something in an action that is legal, but could be better."""

    id: str
    problem: Problem


def parse_overlay(document: Document, strict: bool = False) -> list[Action]:
    """The actions of an overlay. Raises one error that lists all its faults.

    `strict` enforces the standard strictly: other tools' keys and an empty `actions` list
    are then faults too.
    """
    parser = _Parser(document, strict)
    actions = parser.parse()
    if parser.problems:
        raise SpecfixError(*parser.problems)
    return actions


def advice_on(action: Action) -> Iterator[Advice]:
    """Yield what `lint` has to say of an action that is legal."""
    if not action.description.strip():
        problem = Problem(action.place, "This action gives no reason.", "Add a `description`.")
        yield Advice("no-reason", problem)

    for key, query in (("target", action.target), ("copy", action.copy)):
        # The query's text differs from the written one only if it had to be respelt.
        if query and query.text != action.raw[key]:
            place = action.overlay.place(("actions", action.index, key))
            message = "This is not standard JSONPath, and other tools may refuse it."
            yield Advice("non-standard-jsonpath", Problem(place, message, f"Write {query.text}"))

    verbs_used = [action.remove, action.update is not ABSENT, action.copy is not None]
    if not any(verbs_used):
        next_step = "Add `update`, `copy` or `remove: true`."
        yield Advice("no-effect", Problem(action.place, "This action does nothing.", next_step))
    elif verbs_used.count(True) > 1:
        message = "This action has more than one of `update`, `copy` and `remove`."
        problem = Problem(action.place, message, "Give each an action of its own.")
        yield Advice("several-verbs", problem)


class _Parser:
    """Reads one overlay. It goes on past a fault, so that `problems` ends up with all of them."""

    def __init__(self, document: Document, strict: bool) -> None:
        self.problems: list[Problem] = []
        self._document = document
        self._is_strict = strict
        self._ignored_keys: list[Problem] = []
        """The warnings that the next action is to carry."""

    def parse(self) -> list[Action]:
        root = mapping_at(self._document.data)
        if "swagger" in root or "openapi" in root:
            self._report((), "This is a spec, not an overlay.", "Name an Overlay document.")
            return []

        overlay = self._valid_members(self._document.data, (), _OVERLAY)
        if "overlay" in overlay and not re.fullmatch(r"1\.[01]\.\d+", overlay["overlay"]):
            message = f"Overlay version {overlay['overlay']!r} is not one that specfix knows."
            self._report(("overlay",), message, "Write `overlay: 1.1.0`.")
        if "info" in overlay:
            self._valid_members(overlay["info"], ("info",), _INFO)
        # The standard forbids an empty list. It is normally accepted, because `specfix update`
        # leaves one when it deletes the last action, to keep the file's comments.
        if overlay.get("actions") == [] and self._is_strict:
            self._report(("actions",), "`actions` is empty.", "Add one, or delete the overlay.")
        return self._actions(overlay.get("actions", []))

    def _actions(self, raw_actions: list[Json]) -> list[Action]:
        actions = []
        seen: set[Hashable] = set()
        for index, raw in enumerate(raw_actions):
            key = canonical(raw)
            if key in seen:
                message = "This action repeats an earlier one."
                self._report(("actions", index), message, "Delete it.")
            seen.add(key)

            action = self._action(index, raw)
            if action:
                actions.append(action)
        return actions

    def _action(self, index: int, raw: Json) -> Action | None:
        location = ("actions", index)
        members = self._valid_members(raw, location, _ACTION)
        extension = self._extension(members.get("x-specfix", {}), (*location, "x-specfix"))
        target = self._query(members, location, "target")
        copy = self._query(members, location, "copy")
        if target is None:
            return None

        ignored_keys = tuple(self._ignored_keys)
        self._ignored_keys.clear()
        return Action(
            self._document,
            index,
            target,
            description=without_link_secrets(members.get("description", "")),
            remove=members.get("remove", False),
            update=members.get("update", ABSENT),
            copy=copy,
            link=without_link_secrets(extension.get("link", "")),
            may_skip="if-missing" in extension,
            evidence=tuple(extension.get("evidence", [])),
            ignored=ignored_keys,
        )

    def _extension(self, raw: Json, location: Location) -> dict[str, Json]:
        """The members of `x-specfix`, with `evidence` always as a list."""
        extension = self._valid_members(raw, location, _EXTENSION)
        if extension.get("if-missing", "skip") != "skip":
            message = "`if-missing` can only be `skip`."
            self._report((*location, "if-missing"), message, "Write that, or leave it out.")

        evidence = extension.get("evidence", [])
        if isinstance(evidence, str):
            extension["evidence"] = [evidence]
        elif not all(isinstance(path, str) for path in evidence):
            message = "`evidence` must name files."
            self._report((*location, "evidence"), message, "Give a path or a list of paths.")
        return extension

    def _query(self, action: dict[str, Json], location: Location, key: str) -> Query | None:
        if key not in action:
            return None
        try:
            return compile_query(action[key])
        except QueryError as error:
            next_step = "Start with `$`, and write a name that holds dots as ['a.b']."
            self._report((*location, key), f"`{key}` is not valid JSONPath: {error}.", next_step)
            return None

    def _valid_members(self, raw: Json, location: Location, allowed: _Keys) -> dict[str, Json]:
        """The members of an object whose key and type are allowed. The rest are reported."""
        if not isinstance(raw, dict):
            subject = "An action" if allowed is _ACTION else "An overlay"
            message = f"{subject} must be one object; this is of type {type_name(raw)}."
            self._report(location, message, f"Give it the keys {', '.join(allowed.required)}.")
            return {}

        for key in allowed.required:
            if key not in raw:
                self._report(location, f"`{key}` is missing.", "Add it.")

        members = {}
        for key, value in raw.items():
            expected = allowed.types.get(key)
            if expected is None:
                if not key.startswith("x-"):
                    self._unknown_key(raw, location, key, allowed)
            elif isinstance(value, expected.classes):
                members[key] = value
            else:
                message = f"`{key}` is of type {type_name(value)}."
                self._report((*location, key), message, f"Make it {expected.description}.")
        return members

    def _unknown_key(self, raw: Json, location: Location, key: str, allowed: _Keys) -> None:
        if self._is_strict or _is_mistake(key, raw, allowed):
            known_keys = f"The keys here are {', '.join(allowed.types)}."
            next_step = did_you_mean(key, allowed.types, known_keys)
            self._report((*location, key), f"Unknown key {key!r}.", next_step)
        else:
            place = self._document.place((*location, key))
            next_step = f"The standard wants a key of your own to start with x-: 'x-{key}'."
            self._ignored_keys.append(Problem(place, f"Unknown key {key!r} is ignored.", next_step))

    def _report(self, location: Location, message: str, next_step: str) -> None:
        self.problems.append(Problem(self._document.place(location), message, next_step))


def _is_mistake(key: str, raw: dict[str, Json], allowed: _Keys) -> bool:
    """Whether an unknown key looks like a mistake, as opposed to another tool's extension."""
    if allowed is _EXTENSION:
        # No other tool writes into `x-specfix`.
        return True
    # If an action does nothing, an unknown key such as `delete` was meant to be its verb.
    if allowed is _ACTION and raw.keys().isdisjoint(_VERBS):
        return True

    # A key that resembles an absent key was probably meant as that key. If the known key is there
    # too, the likeness must be closer: beside `update`, `updates` is a mistake, but `date` is not.
    absent_keys = [known_key for known_key in allowed.types if known_key not in raw]
    if nearest(key, absent_keys, cutoff=_SIMILAR):
        return True
    return nearest(key, allowed.types, cutoff=_VERY_SIMILAR) is not None
