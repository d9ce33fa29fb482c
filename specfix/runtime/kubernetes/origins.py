"""Tells the `to_dict()` of a model that was read from that of one that a program built.

In a patch, the first may hold values that another writer has changed since. Both must
be plain dicts, for YAML writers and the like, so the sign is in the keys: the first has
copies of the attributes' names, which equal them but are other objects. Those stay the
same objects when a dict is copied or filtered.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

_copies: dict[str, str] = {}


def as_read(name: str) -> str:
    """The key for an attribute of a model that was read."""
    if name not in _copies:
        # Python makes a new string for this, whereas `str(name)` is `name` itself.
        _copies.setdefault(name, name.encode().decode())
    return _copies[name]


def read_keys_in(body: Any) -> Iterator[str]:
    """The keys from `as_read` that have a value, anywhere in the body of a request."""
    if isinstance(body, Mapping):
        for key, value in body.items():
            if value is not None and key in _copies and _copies[key] is key:
                yield key
            yield from read_keys_in(value)
    elif isinstance(body, list | tuple):
        for item in body:
            yield from read_keys_in(item)
    elif hasattr(body, "__layout__"):
        # Up to client 36, a model holds the very dict that it was given.
        for name in getattr(body, "openapi_types", ()):
            yield from read_keys_in(getattr(body, name, None))
