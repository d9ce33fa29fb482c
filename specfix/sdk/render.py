"""The files of a package that holds only corrections to an SDK."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.codegen import source
from specfix.codegen.render import ChangeEntry
from specfix.codegen.runtime_files import runtime_files
from specfix.codegen.templating import Templates
from specfix.document import Json
from specfix.escaping import printable
from specfix.sdk.corrections import Correction
from specfix.spec.sdk import Sdk

_INDENT = source.INDENT * 2


class CorrectionView(NamedTuple):
    """One correction, for a template. Each argument is laid out as Python already."""

    arguments: list[str]


def render_corrections(
    sdk: Sdk,
    corrections: Sequence[Correction],
    reasons: Mapping[tuple[str, str], str],
    entries: list[ChangeEntry],
    overrides: Path | None,
) -> dict[str, str]:
    """The text of each file, by name. `reasons` are by schema and property."""
    templates = Templates(overrides)
    # A parent comes before its subclasses, which inherit from it.
    ordered = sorted(corrections, key=lambda c: (len(sdk.classes[c.schema].bases), c.schema))
    views = [_view(each, sdk, reasons.get((each.origin, each.key), "")) for each in ordered]
    files = {
        "__init__.py": templates.render("corrections_init.py.jinja"),
        "corrections.py": templates.render("corrections.py.jinja", corrections=views),
        "CHANGES.md": templates.render("changes.md.jinja", entries=entries),
        "py.typed": "",
    }
    return files | runtime_files(files.values())


def _view(correction: Correction, sdk: Sdk, reason: str) -> CorrectionView:
    names = filter(None, (sdk.classes[correction.schema].path, correction.key))
    lines = [source.lay_out(source.literal(name), _INDENT, after=",") for name in names]
    for name, value in correction.arguments.items():
        lines.append(source.lay_out(_expression(value), _INDENT, f"{name}=", ","))
    return CorrectionView(lines + ([_reason(printable(reason))] if reason else []))


def _expression(value: Json, before: str = "") -> source.Expression:
    if isinstance(value, dict) and value:
        items = (_expression(item, f"{source.literal(key)}: ") for key, item in value.items())
        return source.Brackets(before + "{", tuple(items), "}")
    if isinstance(value, list) and value:
        return source.Brackets(before + "[", tuple(map(_expression, value)), "]", is_list=True)
    # A number that was read from a file remembers its spelling, which need not be Python's.
    return before + source.literal(float(value) if isinstance(value, float) else value)


def _reason(text: str) -> str:
    if len(line := f"{_INDENT}reason={source.literal(text)},") <= source.WIDTH:
        return line
    inner = _INDENT + source.INDENT
    parts = textwrap.wrap(
        text,
        source.WIDTH - len(inner) - 2,
        drop_whitespace=False,
        break_long_words=False,
        break_on_hyphens=False,
    )
    # A space that did not fit stays with the line before it.
    pieces = "\0".join(parts).replace("\0 ", " \0").split("\0")
    lines = [inner + source.literal(piece) for piece in pieces if piece]
    return "\n".join([f"{_INDENT}reason=(", *lines, f"{_INDENT}),"])
