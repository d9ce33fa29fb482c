"""Decodes a file to text, and rejects common non-documents such as HTML pages and LFS pointers."""

import json
import re

from specfix.errors import Place, SpecfixError

GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_CONFLICT_MARKER = re.compile(r"^<{7}(?: |$)", re.MULTILINE)
_MARKUP = re.compile(r"\s*<(?:!doctype|html|head|body|\?xml|!--|h1|title|div)", re.IGNORECASE)


def decode(content: bytes, name: str) -> str:
    """The text of a file in UTF-8, -16 or -32, with LF line ends and no byte-order mark."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise _not_text(error, name) from None

    # A file that was converted twice may have a second byte-order mark, or CR CR LF line ends.
    text = text.lstrip("\ufeff")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")

    _refuse_other_content(text, name)
    return text


def line_at(text: str, offset: int) -> int:
    """The number of the line that holds a character, counted from 1."""
    return text.count("\n", 0, offset) + 1


def _not_text(error: UnicodeDecodeError, name: str) -> SpecfixError:
    if error.object.startswith((GZIP_MAGIC, _ZIP_MAGIC)):
        return SpecfixError.at(name, "This file is compressed.", "Unpack it first.")
    line = error.object.count(b"\n", 0, error.start) + 1
    message = f"This is not valid {error.encoding.upper()} text."
    return SpecfixError.at(Place(name, line), message, "Save the file as UTF-8.")


def _refuse_other_content(text: str, name: str) -> None:
    if text.startswith("version https://git-lfs"):
        message = "This is a Git LFS pointer, not the file itself."
        raise SpecfixError.at(Place(name, 1), message, "Run `git lfs pull`.")

    if _MARKUP.match(text):
        raise SpecfixError.at(
            Place(name, 1),
            "This is an HTML or XML page, not JSON or YAML.",
            "Use the address of the raw file, and check whether it needs a login.",
        )

    if text.startswith("```"):
        message = "The document is inside a Markdown code fence."
        raise SpecfixError.at(Place(name, 1), message, "Delete the lines with ```.")

    # The search for a plain substring is many times quicker than the pattern.
    if "<<<<<<<" in text:
        marker = _CONFLICT_MARKER.search(text)
        if marker:
            place = Place(name, line_at(text, marker.start()))
            message = "There is a merge conflict marker here."
            raise SpecfixError.at(place, message, "Finish the merge.")
