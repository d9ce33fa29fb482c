"""Values to JSON or YAML text."""

import json
from pathlib import PurePath
from typing import Literal, TypeAlias

from specfix.document.values import Json, Stream
from specfix.errors import SpecfixError

Syntax: TypeAlias = Literal["json", "yaml"]

_ENDINGS: dict[str, Syntax] = {".json": "json", ".yaml": "yaml", ".yml": "yaml"}


def syntax_for(path: PurePath, otherwise: Syntax) -> Syntax:
    return _ENDINGS.get(path.suffix.lower(), otherwise)


def dump(value: Json, syntax: Syntax) -> str:
    if syntax == "yaml":
        from specfix.document.yaml_writer import write_yaml

        return write_yaml(value)
    if isinstance(value, Stream):
        # One JSON file holds one value, and this is the one that kubectl takes for several.
        value = {"apiVersion": "v1", "kind": "List", "items": value}
    try:
        text = json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False)
    except ValueError:
        message = "The document holds .inf or .nan, which JSON cannot."
        raise SpecfixError.at("JSON output", message, "Write YAML instead.") from None
    # Half of a surrogate pair has no UTF-8 form, but it has a JSON escape.
    return text.encode("utf-8", "backslashreplace").decode() + "\n"
