"""`update --notes`: putting release notes on top of a Markdown file."""

import codecs
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.commands.result import Result
from specfix.errors import SpecfixError
from specfix.files import display, is_data_file, is_stream, real_path, stored_bytes
from specfix.project.additions import with_line_ends_of
from specfix.project.inputs import Inputs
from specfix.project.writing import Batch

_NAME_ANOTHER = "Name another, such as NOTES.md."


class Notes(NamedTuple):
    """The file for the release notes, and the function that renders their text."""

    path: Path
    text_for: Callable[[Sequence[Result]], str]


def refuse_as_notes(path: Path, inputs: Inputs) -> None:
    """Raise if a file is one that the project needs, or looks like one."""
    inputs.refuse_as_output(path, "--notes")
    for spelling in (path, real_path(path)):
        if is_data_file(spelling) or spelling.suffix in (".toml", ".lock", ".py"):
            message = "Release notes are Markdown, and this may be a file that the project needs."
            raise SpecfixError.at(display(path), message, _NAME_ANOTHER)


def write_notes(batch: Batch, notes: Notes, results: Sequence[Result]) -> str:
    """Put the notes at the top of their file, and return a remark for the report."""
    name = display(notes.path)
    stored = None if is_stream(notes.path) else stored_bytes(notes.path)
    if stored is not None and not any(result.changes for result in results):
        return f"Left {name} as it was, since there is no change to tell of."

    history = stored or b""
    # A null byte gives away UTF-16 and binary files.
    if b"\0" in history:
        raise SpecfixError.at(name, "This is not UTF-8 text.", _NAME_ANOTHER)
    byte_order_mark = codecs.BOM_UTF8 if history.startswith(codecs.BOM_UTF8) else b""
    history = history.removeprefix(byte_order_mark)

    section = with_line_ends_of(history, notes.text_for(results)).encode()
    # An earlier `update` may have written these notes, and been killed before it pinned upstream.
    if not history.startswith(section):
        if history:
            section += with_line_ends_of(history, "\n").encode()
        batch.edit(notes.path, stored, byte_order_mark + section + history)
    return f"Wrote the release notes to {name}."
