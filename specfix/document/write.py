"""Values to JSON or YAML text."""

import json
import math
from json.encoder import encode_basestring
from pathlib import PurePath
from typing import Literal, TypeAlias

from specfix.document.numbers import SpeltFloat
from specfix.document.values import Json, Stream
from specfix.errors import SpecfixError

Syntax: TypeAlias = Literal["json", "yaml"]

_ENDINGS: dict[str, Syntax] = {".json": "json", ".yaml": "yaml", ".yml": "yaml"}


def syntax_for(path: PurePath, otherwise: Syntax) -> Syntax:
    """The syntax that a file's ending implies, or `otherwise`."""
    return _ENDINGS.get(path.suffix.lower(), otherwise)


def dump(value: Json, syntax: Syntax) -> str:
    """A value as the text of a JSON or YAML file. Numbers keep the digits they were read with."""
    if syntax == "yaml":
        # Imported here, so that a run with JSON alone is spared the import of PyYAML.
        from specfix.document.yaml_writer import write_yaml

        return write_yaml(value)

    if isinstance(value, Stream):
        # A JSON file holds one value, so several documents are wrapped in a Kubernetes List.
        value = {"apiVersion": "v1", "kind": "List", "items": value}
    text = _json_text(value, "\n")
    # Half of a surrogate pair has no UTF-8 form, but it has a JSON escape.
    return text.encode("utf-8", "backslashreplace").decode() + "\n"


def _json_text(value: Json, newline: str) -> str:
    """Lay a value out like `json.dumps(indent=2)`, but keep each number's digits, which it cannot.

    `newline` is a line end, with the indentation of the line on which the value starts.
    """
    if isinstance(value, str):
        return encode_basestring(value)

    inner_newline = newline + "  "
    if isinstance(value, dict) and value:
        members = []
        for key, member in value.items():
            members.append(f"{encode_basestring(key)}: {_json_text(member, inner_newline)}")
        body = f",{inner_newline}".join(members)
        return f"{{{inner_newline}{body}{newline}}}"
    if isinstance(value, (list, tuple)) and value:
        items = [_json_text(item, inner_newline) for item in value]
        body = f",{inner_newline}".join(items)
        return f"[{inner_newline}{body}{newline}]"

    if isinstance(value, SpeltFloat):
        return value.as_json
    if isinstance(value, float) and not math.isfinite(value):
        message = "The document holds .inf or .nan, which JSON cannot."
        raise SpecfixError.at("JSON output", message, "Write YAML instead.")
    return json.dumps(value)
