"""Which keys of a recorded value are names of properties, and which may be someone's data."""

import re
from functools import lru_cache

from specfix.document import Json, mapping_at
from specfix.spec.references import objects_in

HIDDEN = "*"
MASK = "REDACTED"
"""What a generated client records in the place of a secret."""

_NAME = re.compile(r"[$@_]?[A-Za-z][A-Za-z0-9_-]{0,59}")
_TOKEN = re.compile(r"[a-z]{2}_(live|test)_|gh[pousr]_|xox[a-z]-|glpat-|sk-|AKIA|ASIA|AIza")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")


@lru_cache(maxsize=4096)
def looks_like_a_name(key: str) -> bool:
    """False for an address, an id, a token, a path or a sentence."""
    if not _NAME.fullmatch(key) or _TOKEN.match(key) or sum(map(str.isdigit, key)) > 4:
        return False
    return not any(map(_looks_random, re.split("[_-]", key)))


def _looks_random(text: str) -> bool:
    """Random letters and digits fall into pieces that are too short, or too long, for words."""
    pieces = _WORD.findall(text)
    return len(text) >= 12 and (len(text) < 2.7 * len(pieces) or max(map(len, pieces)) > 28)


def property_names(root: Json) -> set[str]:
    """Every name that a spec gives to a property."""
    names: set[str] = set()
    for _, node in objects_in(root):
        if "properties" in node:
            names.update(mapping_at(node, "properties"))
        if isinstance(required := node.get("required"), list):
            names.update(map(str, required))
    return names
