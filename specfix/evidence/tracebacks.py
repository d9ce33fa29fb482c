"""The properties that a Python client's traceback complains of."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_MODEL_FRAME = re.compile(r"[/\\]models[/\\](\w+)\.py")
_PLAIN = re.compile(r"Invalid value for `(\w+)`(?:, must not be `None`| \((.*)\), must be one of)")
_OWN = re.compile(r"specfix patch (optional) (\S+)\.(\S+)")
_PYDANTIC = re.compile(r"\d+ validation errors? for ([\w.]+)")
_PYDANTIC_DETAIL = re.compile(r"\[type=(\w+), input_value=(.*), input_type=(\w+)\]")


class Complaint(NamedTuple):
    edit: str
    owner: str
    """A class, a module, a schema or an API method, as the traceback spells it."""
    path: tuple[str, ...]
    value: str = ""


def complaints_in(traceback: str) -> list[Complaint]:
    """Each property that the traceback complains of, once."""
    # A traceback that was copied from a web page has no-break spaces.
    lines = _COLOUR.sub("", traceback).replace("\xa0", " ").splitlines()
    return list(dict.fromkeys(_complaints(lines)))


def _complaints(lines: list[str]) -> Iterator[Complaint]:
    module = model = ""
    for before, line in zip(["", *lines], lines, strict=False):
        if frame := _MODEL_FRAME.search(line):
            module = frame[1]
        if title := _PYDANTIC.search(line):
            model = title[1]
        elif own := _OWN.search(line):
            yield Complaint(own[1], own[2], (own[3],))
        elif (plain := _PLAIN.search(line)) and "{0}" not in line:
            yield Complaint("enum" if plain[2] else "optional", module, (plain[1],), plain[2] or "")
        elif model and (detail := _PYDANTIC_DETAIL.search(line)) and before.split():
            path = tuple(step for step in before.split()[-1].split(".") if not step.isdecimal())
            if detail[1] == "missing" or detail[3] == "NoneType":
                yield Complaint("optional", model, path)
            elif "must be one of" in line or detail[1] in ("enum", "literal_error"):
                yield Complaint("enum", model, path, detail[2].strip("'"))
