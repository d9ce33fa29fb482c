"""Whether a change to security lets in everyone who got in before."""

from specfix.document import Json, canonical, list_at, mapping_at, same

_Way = frozenset[tuple[str, object]]


def ways_in(security: list[Json]) -> set[_Way]:
    """Each way to satisfy a `security` list, as all the schemes and scopes that it takes."""
    return {
        frozenset(
            (scheme, each)
            for scheme, scopes in mapping_at(way).items()
            for each in (None, *map(canonical, list_at(scopes)))
        )
        for way in security or [{}]
    }


def asks_for_less(old: list[Json], new: list[Json]) -> bool:
    """Whether the credentials for each old way are enough for a new one."""
    return all(any(now <= was for now in ways_in(new)) for was in ways_in(old))


def only_offers_more(old: Json, new: Json, key: str = "") -> bool:
    """Whether a security scheme only gained flows, scopes or other keys."""
    if not isinstance(old, dict) or not isinstance(new, dict):
        return str(old).lower() == str(new).lower() if key == "scheme" else same(old, new)
    if key == "scopes":
        return old.keys() <= new.keys()
    kept = (name for name in old if name != "description" and not name.startswith("x-"))
    return all(name in new and only_offers_more(old[name], new[name], name) for name in kept)
