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
from specfix.sdk.corrections import WHOLE_CLASS, Correction
from specfix.spec.sdk import Sdk

# In corrections.py, an argument is two levels deep: in a `Correction(...)`, which is in a list.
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
    """Return the text of each file, by name.

    `reasons` has the overlays' reasons, by the names of a schema and a property. `entries` are the
    content of CHANGES.md. `overrides` is the user's folder of templates.
    """

    def parents_first(correction: Correction) -> tuple[int, str]:
        ancestors = sdk.classes[correction.schema].bases
        return len(ancestors), correction.schema

    views = []
    for correction in sorted(corrections, key=parents_first):
        reason = reasons.get((correction.origin, correction.key), "")
        views.append(_view(correction, sdk, reason))

    templates = Templates(overrides)
    files = {
        "__init__.py": templates.render("corrections_init.py.jinja"),
        "corrections.py": templates.render("corrections.py.jinja", corrections=views),
        "CHANGES.md": templates.render("changes.md.jinja", entries=entries),
        "py.typed": "",
    }
    return files | runtime_files(files.values())


def _view(correction: Correction, sdk: Sdk, reason: str) -> CorrectionView:
    arguments = [_argument(sdk.classes[correction.schema].path)]
    if correction.key != WHOLE_CLASS:
        arguments.append(_argument(correction.key))
    for name, value in correction.arguments.items():
        arguments.append(_argument(value, prefix=f"{name}="))
    if reason:
        arguments.append(_reason_argument(printable(reason)))
    return CorrectionView(arguments)


def _argument(value: Json, prefix: str = "") -> str:
    return source.lay_out(_expression(value), _INDENT, prefix, ",")


def _expression(value: Json, prefix: str = "") -> source.Expression:
    """Return JSON data as a Python expression. `prefix` is its key, within a dict."""
    if isinstance(value, dict) and value:
        entries = [_expression(item, f"{source.literal(key)}: ") for key, item in value.items()]
        return source.Brackets(prefix + "{", tuple(entries), "}")
    if isinstance(value, list) and value:
        items = [_expression(item) for item in value]
        return source.Brackets(prefix + "[", tuple(items), "]", is_list=True)
    if isinstance(value, float):
        # A number that was read from a file remembers its spelling, which need not be Python's.
        value = float(value)
    return prefix + source.literal(value)


def _reason_argument(reason: str) -> str:
    """Return `reason=...`, with the text split over several literals if it is long."""
    line = f"{_INDENT}reason={source.literal(reason)},"
    if len(line) <= source.WIDTH:
        return line

    inner_indent = _INDENT + source.INDENT
    lines = [f"{_INDENT}reason=("]
    for piece in _split_text(reason, width=source.WIDTH - len(inner_indent) - len('""')):
        lines.append(inner_indent + source.literal(piece))
    lines.append(f"{_INDENT}),")
    return "\n".join(lines)


def _split_text(text: str, width: int) -> list[str]:
    """Split text between words, so that joining the pieces gives the same text."""
    lines = textwrap.wrap(
        text, width, drop_whitespace=False, break_long_words=False, break_on_hyphens=False
    )
    pieces: list[str] = []
    for line in lines:
        if pieces and line.startswith(" "):
            # A space that did not fit stays with the piece before it.
            pieces[-1] += " "
            line = line[1:]
        if line:
            pieces.append(line)
    return pieces
