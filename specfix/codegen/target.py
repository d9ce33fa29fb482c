"""What a package is generated for: a style, and perhaps a version of the Kubernetes client.

"The client" is the official `kubernetes` package. A "drop-in" is a generated package whose models
replace the client's own.
"""

from typing import Literal, NamedTuple, TypeAlias

from specfix.errors import Place, SpecfixError, did_you_mean

Style: TypeAlias = Literal["plain", "pydantic"]

STYLES: dict[str, Style] = {"plain": "plain", "pydantic": "pydantic"}


class Family(NamedTuple):
    """Versions of the official Kubernetes client that take the same models."""

    versions: range
    style: Style
    list_type: str
    """How `openapi_types` spells a list, with `{}` for the type of its items."""
    map_type: str
    byte_type: str
    splits_plurals: bool
    """Whether `clusterIPs` is `cluster_i_ps`."""
    discovery_kind: str | None
    """The class name of a GroupVersionKind in the client's API discovery models, if it has any."""


FAMILIES = (
    Family(
        versions=range(26, 36),
        style="plain",
        list_type="list[{}]",
        map_type="dict(str, {})",
        byte_type="str",
        splits_plurals=True,
        discovery_kind=None,
    ),
    Family(
        versions=range(36, 37),
        style="plain",
        list_type="list[{}]",
        map_type="dict[str, {}]",
        byte_type="str",
        splits_plurals=False,
        discovery_kind="IoK8sApimachineryPkgApisMetaV1GroupVersionKind",
    ),
    Family(
        versions=range(37, 38),
        style="pydantic",
        list_type="List[{}]",
        map_type="Dict[str, {}]",
        byte_type="bytes",
        splits_plurals=False,
        discovery_kind="V1GroupVersionKind",
    ),
)

_QUALIFIED_SINCE = {
    "V1EndpointPort": 26,
    "V1Event": 26,
    "V1EventList": 26,
    "V1EventSeries": 26,
    "V1ServiceReference": 26,
    "V1TokenRequest": 26,
    "V1WebhookClientConfig": 26,
    "V1Subject": 29,
    "V1ResourceClaim": 34,
}
"""The names that the client prefixes with their API group, and the first version that does so.

Each name occurs in two groups. They are listed since a partial spec may have only one of the two,
and so shows no clash.
"""


class Target(NamedTuple):
    """What a package is generated for. A drop-in replaces the official client's models."""

    style: Style = "plain"
    client: int | None = None
    """The major version of the official Kubernetes client, such as 36."""
    is_in_place: bool = False
    """Whether the classes are an installed SDK's, and the package only corrects them."""

    @property
    def is_drop_in(self) -> bool:
        """Whether the models replace those of the official Kubernetes client."""
        return self.client is not None

    @property
    def family(self) -> Family | None:
        """The family of the official client's version, or None if this is not a drop-in."""
        for family in FAMILIES:
            if self.client in family.versions:
                return family
        return None

    @property
    def qualified_names(self) -> set[str]:
        """The class names that its client always prefixes with their API group."""
        if self.client is None:
            return set()
        return {name for name, version in _QUALIFIED_SINCE.items() if self.client >= version}

    def __str__(self) -> str:
        if self.is_in_place:
            return "an installed SDK"
        if self.client:
            return f"kubernetes-{self.client}"
        return self.style


def target_for(style: str | None, client: str | None, place: Place) -> Target:
    """Returns the target for a package's settings. Raises if they are unknown or clash."""
    if style is not None and style not in STYLES:
        next_step = did_you_mean(style, STYLES, "Choose plain or pydantic.")
        raise SpecfixError.at(place, f"There is no style {style!r}.", next_step)
    if client is None:
        return Target(STYLES[style or "plain"])

    drop_ins = _drop_in_targets()
    if client not in drop_ins:
        oldest, *_, newest = drop_ins
        next_step = f"Choose from {oldest} to {newest}."
        raise SpecfixError.at(place, f"There is no client {client!r}.", next_step)

    target = drop_ins[client]
    if style is not None and style != target.style:
        message = f"{client} needs the {target.style} style, not {style}."
        raise SpecfixError.at(place, message, "Leave the style out.")
    return target


def _drop_in_targets() -> dict[str, Target]:
    """Returns the target for each value of `client`, the oldest first."""
    targets = {}
    for family in FAMILIES:
        for version in family.versions:
            target = Target(family.style, version)
            targets[str(target)] = target
    return targets
