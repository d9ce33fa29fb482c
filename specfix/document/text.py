"""Bytes to text, and the files that turn out to be something other than a document."""

import codecs
import re

from specfix.errors import Place, SpecfixError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONFLICT_MARKER = re.compile(r"^<{7}(?: |$)", re.MULTILINE)
_MARKUP = re.compile(r"\s*<(?:!doctype|html|head|body|\?xml|!--|h1|title|div)", re.IGNORECASE)


def decode(content: bytes, name: str) -> str:
    """The text of a file, with LF line ends and no byte-order mark."""
    encoding = _encoding_of(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        if content.startswith((b"\x1f\x8b", b"PK\x03\x04")):
            raise SpecfixError.at(name, "This file is compressed.", "Unpack it first.") from None
        place = Place(name, content.count(b"\n", 0, error.start) + 1)
        message = f"This is not valid {encoding.upper()} text."
        raise SpecfixError.at(place, message, "Save the file as UTF-8.") from None
    text = text.lstrip("\ufeff")
    if "\r" in text:
        text = re.sub(r"\r+\n?", _line_ends, text)
    _refuse_other_content(text, name)
    return text


def line_at(text: str, offset: int) -> int:
    """The number of the line that holds a character, counted from 1."""
    return text.count("\n", 0, offset) + 1


def _line_ends(match: re.Match[str]) -> str:
    # A file that was converted twice ends its lines with CR CR LF.
    return "\n" if match[0].endswith("\n") else "\n" * len(match[0])


def _encoding_of(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    if content[1:2] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if content[:1] == b"\0" else "utf-8"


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
    if "<<<<<<<" in text and (marker := _CONFLICT_MARKER.search(text)):
        place = Place(name, line_at(text, marker.start()))
        raise SpecfixError.at(place, "There is a merge conflict marker here.", "Finish the merge.")
