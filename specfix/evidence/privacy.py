"""Which keys of a recorded value are names of properties, and which may be someone's data."""

import re

from specfix.document import Json, mapping_at
from specfix.spec.references import objects_in

HIDDEN = "*"
MASK = "REDACTED"
"""What a generated client records in the place of a secret."""

_NAME = re.compile(r"[$@_]?[A-Za-z][A-Za-z0-9_-]{0,59}")


def looks_like_a_name(key: str) -> bool:
    """False for an address, an id, a token, a path or a sentence."""
    return bool(_NAME.fullmatch(key)) and sum(map(str.isdigit, key)) <= 4


def property_names(root: Json) -> set[str]:
    """Every name that a spec gives to a property."""
    names: set[str] = set()
    for _, node in objects_in(root):
        if "properties" in node:
            names.update(mapping_at(node, "properties"))
        if isinstance(required := node.get("required"), list):
            names.update(map(str, required))
    return names
