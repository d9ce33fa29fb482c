"""Marks the `to_dict()` of a model that was read from a server.

Sent as a patch, such a dict may hold values that another writer has changed since. It
must stay a plain dict, for YAML writers and the like, so the mark is in its keys. A
marked key equals the attribute's name but is a separate string object, which `is` can
recognise. That identity survives when the dict is copied or filtered.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

_marked_keys: dict[str, str] = {}


def marked_as_read(name: str) -> str:
    """Return the marked key for an attribute of a model that was read."""
    if name not in _marked_keys:
        # This makes a new string, whereas `str(name)` is `name` itself. If two threads
        # get here, `setdefault` lets both return the same one.
        _marked_keys.setdefault(name, name.encode().decode())
    return _marked_keys[name]


def marked_keys_in(body: Any) -> Iterator[str]:
    """Yield each marked key that has a value, anywhere in the body of a request."""
    if isinstance(body, Mapping):
        for key, value in body.items():
            is_marked = key in _marked_keys and _marked_keys[key] is key
            if is_marked and value is not None:
                yield key
            yield from marked_keys_in(value)
    elif isinstance(body, list | tuple):
        for item in body:
            yield from marked_keys_in(item)
    elif hasattr(body, "__layout__"):
        # Up to `kubernetes` 36, a model keeps a given dict as it is, marks included.
        for name in getattr(body, "openapi_types", ()):
            yield from marked_keys_in(getattr(body, name, None))
