"""An Overlay document to actions, with every fault in it reported."""

import re
from collections.abc import Iterator, Mapping

from specfix.document import ABSENT, Document, Json, Location, canonical, mapping_at, type_name
from specfix.errors import Problem, SpecfixError, did_you_mean, nearest
from specfix.escaping import without_link_secrets
from specfix.overlay.jsonpath import Query, QueryError, compile_query
from specfix.overlay.model import Action

_ANY = ()
_ROOT = {"overlay": (str,), "info": (dict,), "extends": (str,), "actions": (list,)}
_INFO = {"title": (str,), "version": (str,), "description": (str,)}
_ACTION = {
    "target": (str,),
    "description": (str,),
    "update": _ANY,
    "copy": (str,),
    "remove": (bool,),
    "x-specfix": (dict,),
}
_EXTENSION = {"link": (str,), "if-missing": (str,), "evidence": (str, list)}
_VERBS = ("update", "copy", "remove")
_WORDS = {str: "text", dict: "an object", list: "a list", bool: "true or false"}


def parse_overlay(document: Document, by_the_letter: bool = False) -> list[Action]:
    """The actions of an overlay.

    Raises with every fault in it. Other tools' keys are tolerated, unless `by_the_letter`.
    """
    parser = _Parser(document, by_the_letter)
    actions = parser.actions()
    if parser.problems:
        raise SpecfixError(*parser.problems)
    return actions


def advice_on(action: Action) -> Iterator[tuple[str, Problem]]:
    """What is legal but could be better, each with an id."""

    def advice(key: str, message: str, next_step: str) -> Problem:
        return Problem(action.overlay.place(("actions", action.index, key)), message, next_step)

    if not action.description.strip():
        yield "no-reason", advice("target", "This action gives no reason.", "Add a `description`.")
    for key, query in (("target", action.target), ("copy", action.copy)):
        if query and query.text != action.raw[key]:
            message = "This is not standard JSONPath, and other tools may refuse it."
            yield "non-standard-jsonpath", advice(key, message, f"Write {query.text}")
    verbs = sum((action.remove, action.update is not ABSENT, action.copy is not None))
    if verbs == 0:
        message = "This action does nothing."
        yield "no-effect", advice("target", message, "Add `update`, `copy` or `remove: true`.")
    elif verbs > 1:
        message = "This action has more than one of `update`, `copy` and `remove`."
        yield "several-verbs", advice("target", message, "Give each an action of its own.")


class _Parser:
    def __init__(self, document: Document, by_the_letter: bool) -> None:
        self.document = document
        self.by_the_letter = by_the_letter
        self.ignored: list[Problem] = []
        self.problems: list[Problem] = []

    def actions(self) -> list[Action]:
        root = self.document.data
        if "swagger" in mapping_at(root) or "openapi" in mapping_at(root):
            self.report((), "This is a spec, not an overlay.", "Name an Overlay document.")
            return []
        root = self.members(root, (), _ROOT, required=("overlay", "info", "actions"))
        if "overlay" in root and not re.fullmatch(r"1\.[01]\.\d+", root["overlay"]):
            message = f"Overlay version {root['overlay']!r} is not one that specfix knows."
            self.report(("overlay",), message, "Write `overlay: 1.1.0`.")
        if "info" in root:
            self.members(root["info"], ("info",), _INFO, required=("title", "version"))
        # The standard forbids an empty list. `specfix update` leaves one, to keep the comments.
        if root.get("actions") == [] and self.by_the_letter:
            self.report(("actions",), "`actions` is empty.", "Add one, or delete the overlay.")
        actions = []
        first_seen: dict[object, int] = {}
        for index, raw in enumerate(root.get("actions", ())):
            if first_seen.setdefault(canonical(raw), index) != index:
                self.report(("actions", index), "This action repeats an earlier one.", "Delete it.")
            if action := self.action(index, raw):
                actions.append(action)
        return actions

    def action(self, index: int, raw: Json) -> Action | None:
        at = ("actions", index)
        raw = self.members(raw, at, _ACTION, required=("target",))
        extension = self.members(raw.get("x-specfix", {}), (*at, "x-specfix"), _EXTENSION)
        if extension.get("if-missing", "skip") != "skip":
            message = "`if-missing` can only be `skip`."
            self.report((*at, "x-specfix", "if-missing"), message, "Write that, or leave it out.")
        evidence = extension.get("evidence", [])
        evidence = [evidence] if isinstance(evidence, str) else evidence
        if not all(isinstance(path, str) for path in evidence):
            message = "`evidence` must name files."
            self.report((*at, "x-specfix", "evidence"), message, "Give a path or a list of paths.")
        target, copy = (self.query(raw, (*at, key)) for key in ("target", "copy"))
        if target is None:
            return None
        ignored, self.ignored = tuple(self.ignored), []
        return Action(
            self.document,
            index,
            target,
            description=without_link_secrets(raw.get("description", "")),
            remove=raw.get("remove", False),
            update=raw.get("update", ABSENT),
            copy=copy,
            link=without_link_secrets(extension.get("link", "")),
            may_skip="if-missing" in extension,
            evidence=tuple(evidence),
            ignored=ignored,
        )

    def query(self, action: Json, at: Location) -> Query | None:
        if at[-1] not in action:
            return None
        try:
            return compile_query(action[at[-1]])
        except QueryError as error:
            next_step = "Start with `$`, and write a name that holds dots as ['a.b']."
            self.report(at, f"`{at[-1]}` is not valid JSONPath: {error}.", next_step)
            return None

    def members(
        self,
        raw: Json,
        at: Location,
        known: Mapping[str, tuple[type, ...]],
        required: tuple[str, ...] = (),
    ) -> dict[str, Json]:
        """The members of an object that are in order. The rest are reported."""
        if not isinstance(raw, dict):
            what = "An action" if at else "An overlay"
            next_step = f"Give it the keys {', '.join(required)}."
            self.report(
                at, f"{what} must be one object; this is of type {type_name(raw)}.", next_step
            )
            return {}
        for key in required:
            if key not in raw:
                self.report(at, f"`{key}` is missing.", "Add it.")
        sound = {}
        for key, value in raw.items():
            if key not in known:
                if not key.startswith("x-"):
                    self.unknown_key(raw, (*at, key), known)
            elif known[key] is _ANY or isinstance(value, known[key]):
                sound[key] = value
            else:
                message = f"`{key}` is of type {type_name(value)}."
                self.report((*at, key), message, f"Make it {_WORDS[known[key][0]]}.")
        return sound

    def unknown_key(self, holder: Json, at: Location, known: Mapping[str, object]) -> None:
        key = str(at[-1])
        # If an action does nothing, an unknown key such as `delete` was meant to be its verb.
        is_verb = known is _ACTION and holder.keys().isdisjoint(_VERBS)
        # Beside an `update`, `updates` is a slip, but a key such as `date` is another tool's.
        absent = [name for name in known if name not in holder]
        is_near = nearest(key, absent, 0.75) or nearest(key, known, 0.85)
        is_slip = is_verb or known is _EXTENSION or is_near
        if is_slip or self.by_the_letter:
            next_step = did_you_mean(key, known, f"The keys here are {', '.join(known)}.")
            self.report(at, f"Unknown key {key!r}.", next_step)
        else:
            next_step = f"The standard wants a key of your own to start with x-: 'x-{key}'."
            problem = Problem(
                self.document.place(at), f"Unknown key {key!r} is ignored.", next_step
            )
            self.ignored.append(problem)

    def report(self, at: Location, message: str, next_step: str) -> None:
        self.problems.append(Problem(self.document.place(at), message, next_step))
