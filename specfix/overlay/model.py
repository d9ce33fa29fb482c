"""The data types for an overlay's actions and for the results of applying them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from specfix.document import ABSENT, Document, Json, Location
from specfix.errors import Place, Problem
from specfix.overlay.jsonpath import Query
from specfix.spec.dialects import OPENAPI_3_0, SWAGGER

Outcome: TypeAlias = Literal["applied", "redundant", "skipped", "broken"]
"""What came of an action.

- applied: it changed the document.
- redundant: it had nothing to change, as when upstream has made the same fix.
- skipped: its schema is absent, and it says `if-missing: skip`.
- broken: its target matches nothing, or its edit cannot be made.
"""

_STRUCTURAL_KEYS = frozenset(
    {*SWAGGER.schemas_at, *OPENAPI_3_0.schemas_at}
    | {"properties", "required", "items", "enum", "allOf", "oneOf", "anyOf"}
)
"""The keys that `Action.subject` leaves out, unless they are the names of properties."""


@dataclass(frozen=True, eq=False)
class Action:
    """One entry of an overlay's `actions`, parsed."""

    overlay: Document
    index: int
    target: Query
    description: str
    remove: bool
    update: Json
    """ABSENT if the action has no `update`."""
    copy: Query | None
    link: str
    """A URL that explains the action, such as that of a bug report, or empty."""
    may_skip: bool
    """Whether it says `if-missing: skip`."""
    evidence: tuple[str, ...]
    """The paths of sample payloads that show why the action is needed."""
    ignored: tuple[Problem, ...] = ()
    """A warning for each unknown key. The first action also carries the overlay's own warnings."""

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
        """What the action is about, in few words: `PodFailurePolicyRule.onPodConditions`.

        For a target that is not within one schema, this is the target itself.
        """
        names = self._names_within_schema()
        searches_at_any_depth = ".." in self.target.text
        if not names or searches_at_any_depth:
            return str(self.raw["target"])
        first_name, *inner_names = names
        # `io.k8s.api.batch.v1.Job` is shortened to `Job`.
        short_name = first_name.split(".")[-1]
        return ".".join([short_name, *inner_names])

    def _names_within_schema(self) -> list[str]:
        """The schema and property names in the target. Empty if it is not within a schema."""
        keys = self.target.names()
        if "openAPIV3Schema" in keys:
            # In a Kubernetes CRD, the schema starts under this key.
            keys = keys[keys.index("openAPIV3Schema") + 1 :]
        elif not _leads_to_named_schemas(keys):
            return []

        names = []
        previous_key = ""
        for key in keys:
            if key not in _STRUCTURAL_KEYS or previous_key in ("properties", "required"):
                names.append(key)
            previous_key = key
        return names


def _leads_to_named_schemas(keys: list[str]) -> bool:
    for dialect in (SWAGGER, OPENAPI_3_0):
        if tuple(keys[: len(dialect.schemas_at)]) == dialect.schemas_at:
            return True
    return False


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
    """Whether the Overlay standard itself defines this failure as an error."""
    doubt: Problem | None = None
    """Why an action that applies may not have its effect."""
