"""Whether a change to security still accepts every client that was accepted before."""

from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

from specfix.document import Json, canonical, list_at, mapping_at, same


class _Credential(NamedTuple):
    """A login by a security scheme or, with `scope`, one permission of that login."""

    scheme: str
    scope: Hashable = None


_Requirement: TypeAlias = frozenset[_Credential]
"""All that a client must have to get in by one entry of a `security` list."""


def requirements_of(security: list[Json]) -> set[_Requirement]:
    """The entries of a `security` list. A client needs to meet only one of them."""
    requirements = set()
    # An empty list lets everyone in, just as an empty entry does.
    for entry in security or [{}]:
        credentials = set()
        for scheme, scopes in mapping_at(entry).items():
            credentials.add(_Credential(scheme))
            for scope in list_at(scopes):
                credentials.add(_Credential(scheme, canonical(scope)))
        requirements.add(frozenset(credentials))
    return requirements


def asks_for_less(old: list[Json], new: list[Json]) -> bool:
    """Whether every client that meets the old `security` list also meets the new one."""
    new_requirements = requirements_of(new)
    for credentials in requirements_of(old):
        if not any(requirement <= credentials for requirement in new_requirements):
            return False
    return True


def only_offers_more(old: Json, new: Json, key: str = "") -> bool:
    """Whether a security scheme only gained flows, scopes or keys.

    In a recursive call, `old` and `new` are values within the scheme, and `key` is their key.
    """
    if not isinstance(old, dict) or not isinstance(new, dict):
        if key == "scheme":
            # The name of an HTTP authentication scheme, such as "Bearer", is case-insensitive.
            return str(old).lower() == str(new).lower()
        return same(old, new)
    if key == "scopes":
        # The values only describe the scopes.
        return old.keys() <= new.keys()

    for name, value in old.items():
        if name == "description" or name.startswith("x-"):
            continue
        if name not in new or not only_offers_more(value, new[name], name):
            return False
    return True
