"""What a package is generated for: a style, and perhaps a version of the official client."""

import re
from typing import Literal, NamedTuple, TypeAlias

from specfix.errors import Place, SpecfixError, did_you_mean

Style: TypeAlias = Literal["plain", "pydantic"]

STYLES: dict[str, Style] = {"plain": "plain", "pydantic": "pydantic"}


class Family(NamedTuple):
    """Versions of the official Kubernetes client that take the same models."""

    versions: range
    style: Style
    list_type: str
    map_type: str
    byte_type: str
    splits_plurals: bool
    """Whether `clusterIPs` is `cluster_i_ps`."""
    discovery_kind: str | None
    """What its API discovery models call a GroupVersionKind, if it has those models."""


_LEGACY_KIND = "IoK8sApimachineryPkgApisMetaV1GroupVersionKind"
FAMILIES = (
    Family(range(26, 36), "plain", "list[{}]", "dict(str, {})", "str", True, None),
    Family(range(36, 37), "plain", "list[{}]", "dict[str, {}]", "str", False, _LEGACY_KIND),
    Family(
        range(37, 38), "pydantic", "List[{}]", "Dict[str, {}]", "bytes", False, "V1GroupVersionKind"
    ),
)

# Names that the client qualifies with their group, from which version on. A part of the spec
# need not hold both sides of such a clash.
_QUALIFIED_SINCE = {
    **dict.fromkeys(("Event", "EventList", "EventSeries", "EndpointPort", "TokenRequest"), 26),
    **dict.fromkeys(("ServiceReference", "WebhookClientConfig"), 26),
    "Subject": 29,
    "ResourceClaim": 34,
}


class Target(NamedTuple):
    """A style, and the major version of the official client if the package is a drop-in."""

    style: Style = "plain"
    client: int | None = None
    is_in_place: bool = False
    """Whether the classes are an installed SDK's, and the package only corrects them."""

    @property
    def family(self) -> Family | None:
        """The family of its client, if it has a client."""
        return next((each for each in FAMILIES if self.client in each.versions), None)

    @property
    def qualified_names(self) -> set[str]:
        """The class names that its client always prefixes with their API group."""
        since = _QUALIFIED_SINCE.items()
        return {f"V1{name}" for name, first in since if self.client and self.client >= first}

    def __str__(self) -> str:
        if self.is_in_place:
            return "an installed SDK"
        return f"kubernetes-{self.client}" if self.client else self.style


def target_for(style: str | None, client: str | None, place: Place) -> Target:
    """The target for a package's `style` and `client`. Raises if they are unknown or clash."""
    if style is not None and style not in STYLES:
        next_step = did_you_mean(style, STYLES, "Choose plain or pydantic.")
        raise SpecfixError.at(place, f"There is no style {style!r}.", next_step)
    if client is None:
        return Target(STYLES[style or "plain"])
    match = re.fullmatch(r"kubernetes-([0-9]{2})", client)
    target = Target(client=int(match[1]) if match else None)
    if target.family is None:
        first, last = FAMILIES[0].versions[0], FAMILIES[-1].versions[-1]
        next_step = f"Choose from kubernetes-{first} to kubernetes-{last}."
        raise SpecfixError.at(place, f"There is no client {client!r}.", next_step)
    if style not in (None, target.family.style):
        message = f"{client} needs the {target.family.style} style, not {style}."
        raise SpecfixError.at(place, message, "Leave the style out.")
    return target._replace(style=target.family.style)
