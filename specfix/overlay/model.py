"""An action, and what became of it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from specfix.document import ABSENT, Document, Json, Location
from specfix.errors import Place, Problem
from specfix.overlay.jsonpath import Query

Outcome: TypeAlias = Literal["applied", "redundant", "skipped", "broken"]

_PLUMBING = frozenset(
    {"definitions", "components", "schemas", "properties", "required", "items", "enum"}
    | {"allOf", "oneOf", "anyOf"}
)


@dataclass(frozen=True, eq=False)
class Action:
    """One entry of an overlay's `actions`, parsed."""

    overlay: Document
    index: int
    target: Query
    description: str
    remove: bool
    update: Json
    copy: Query | None
    link: str
    may_skip: bool
    evidence: tuple[str, ...]
    ignored: tuple[Problem, ...] = ()
    """Other tools' keys in it. The first action also has those of the overlay as a whole."""

    @property
    def raw(self) -> Json:
        """The entry as it is written."""
        return self.overlay.data["actions"][self.index]

    @property
    def place(self) -> Place:
        """The line of its target."""
        return self.overlay.place(("actions", self.index, "target"))

    @property
    def is_builtin(self) -> bool:
        """Whether it ships with specfix, so that the user cannot edit it."""
        return self.overlay.name.startswith("builtin:")

    @property
    def subject(self) -> str:
        """What the action is about, in few words: `PodFailurePolicyRule.onPodConditions`."""
        names = self.target.names()
        if "openAPIV3Schema" in names:
            names = names[names.index("openAPIV3Schema") + 1 :]
        elif names[:1] != ["definitions"] and names[:2] != ["components", "schemas"]:
            return str(self.raw["target"])
        words = [
            name
            for before, name in zip(["", *names], names, strict=False)
            if name not in _PLUMBING or before in ("properties", "required")
        ]
        if not words or ".." in self.target.text:
            return str(self.raw["target"])
        return ".".join([words[0].rpartition(".")[2], *words[1:]])


class Edit(NamedTuple):
    """A value that an action set or removed."""

    location: Location
    item: Json = ABSENT
    """For a list that gained or lost an item, that item."""


class ActionResult(NamedTuple):
    """What applying one action did."""

    action: Action
    outcome: Outcome
    matches: tuple[Location, ...] = ()
    edits: tuple[Edit, ...] = ()
    problem: Problem | None = None
    """Why it is broken."""
    is_incompatible: bool = False
    """Whether the standard itself calls it an error."""
    doubt: Problem | None = None
    """Why an action that applies may not have its effect."""
