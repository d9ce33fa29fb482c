"""Python source text: literals, docstrings, and expressions laid out as ruff lays them out.

Running a formatter over a large package would take longer than all the rest of `regen`.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, TypeAlias

from specfix.document import Json
from specfix.escaping import printable

WIDTH = 88
INDENT = "    "

_ESCAPE_OR_DOUBLE_QUOTE = re.compile(r'\\.|"')
_NUMBER_OR_CHARACTER = re.compile(r"([0-9]+)|(.)", re.DOTALL)
_MAX_DOCSTRING_MARGIN = 8
_TRIPLE_QUOTE = '"""'
_SORT_KEY_DIGITS = 120
"""Numbers are padded to this width, which exceeds any name's, so that they sort by value."""


class Brackets(NamedTuple):
    """An expression with items in brackets, such as `dict[str, int]` or a call."""

    opening: str
    items: tuple["Expression", ...]
    closing: str
    is_list: bool = False
    """True for a list, False for a subscript, whose only item must not get a trailing comma."""

    def __str__(self) -> str:
        items = ", ".join(map(str, self.items))
        is_tuple = self.opening == "("
        if is_tuple and len(self.items) == 1:
            items += ","
        return f"{self.opening}{items}{self.closing}"


class Alternatives(NamedTuple):
    """A union, such as `int | None`."""

    members: tuple["Expression", ...]

    def __str__(self) -> str:
        return " | ".join(map(str, self.members))


Expression: TypeAlias = str | Brackets | Alternatives


def tuple_of(items: Iterable[Expression]) -> Brackets:
    """Returns a tuple expression with these items."""
    return Brackets("(", tuple(items), ")")


def literal(value: Json) -> str:
    """Returns a scalar as source. A string has double quotes, unless those need more escapes."""
    text = repr(value)
    if not text.startswith("'"):
        # This is not a string, or `repr` has chosen double quotes already.
        return text
    content = text[1:-1]
    if '"' not in content:
        return f'"{content}"'
    double_quotes_need_more_escapes = value.count('"') > value.count("'")
    if double_quotes_need_more_escapes:
        return text
    return '"' + _ESCAPE_OR_DOUBLE_QUOTE.sub(_respell_for_double_quotes, content) + '"'


def _respell_for_double_quotes(match: re.Match[str]) -> str:
    if match[0] == '"':
        return '\\"'
    if match[0] == "\\'":
        return "'"
    return match[0]


def lay_out(expression: Expression, indent: str, before: str = "", after: str = "") -> str:
    """Returns the expression between `before` and `after`, on one line if it fits."""
    line = f"{indent}{before}{expression}{after}"
    if len(line) <= WIDTH or isinstance(expression, str):
        return line
    if isinstance(expression, Alternatives):
        members = _lay_out_in_brackets(expression, indent + INDENT)
        return f"{indent}{before}(\n{members}\n{indent}){after}"

    is_subscript = expression.closing == "]" and not expression.is_list
    comma = "" if is_subscript and len(expression.items) == 1 else ","
    lines = [f"{indent}{before}{expression.opening}"]
    for item in expression.items:
        lines.append(_lay_out_in_brackets(item, indent + INDENT, comma))
    lines.append(f"{indent}{expression.closing}{after}")
    return "\n".join(lines)


def _lay_out_in_brackets(expression: Expression, indent: str, after: str = "") -> str:
    """Like `lay_out`, for an item within brackets, where a long union needs no parentheses."""
    if not isinstance(expression, Alternatives):
        return lay_out(expression, indent, after=after)
    line = f"{indent}{expression}{after}"
    if len(line) <= WIDTH:
        return line

    *leading_members, last_member = expression.members
    lines = []
    operator = ""
    for member in leading_members:
        lines.append(lay_out(member, indent, operator))
        operator = "| "
    lines.append(lay_out(last_member, indent, operator, after))
    return "\n".join(lines)


def assignment(
    name: str, annotation: Expression | None, value: Expression | None, indent: str = INDENT
) -> str:
    """Returns the statement `name: annotation = value`, either part of which may be absent."""
    if value is None:
        return lay_out(_splittable(annotation or "", indent), indent, f"{name}: ")

    target = f"{name} = " if annotation is None else f"{name}: {annotation} = "
    line = f"{indent}{target}{value}"
    if len(line) <= WIDTH:
        return line

    # The best split is within the value's own brackets.
    if isinstance(value, Brackets) and len(f"{indent}{target}{value.opening}") <= WIDTH:
        return lay_out(value, indent, target)

    # Next comes the value in parentheses.
    if annotation is None and isinstance(value, Brackets):
        return _split_in_parentheses(target, value, indent)
    if annotation is None or len(f"{indent}{target}(") <= WIDTH:
        return _whole_in_parentheses(target, value, indent)

    # Otherwise the annotation is split, and the value follows its last line.
    *lines, last_line = lay_out(annotation, indent, f"{name}: ", f" = {value}").split("\n")
    before_value = last_line.strip().removesuffix(str(value))
    lines.append(lay_out(value, indent, before_value))
    return "\n".join(lines)


def _split_in_parentheses(target: str, value: Brackets, indent: str) -> str:
    """Returns an assignment of a value that may be split, in parentheses if all lines then fit."""
    wrapped = f"{indent}{target}(\n{lay_out(value, indent + INDENT)}\n{indent})"
    if max(map(len, wrapped.split("\n"))) <= WIDTH:
        return wrapped
    return lay_out(value, indent, target)


def _whole_in_parentheses(target: str, value: Expression, indent: str) -> str:
    """Returns an assignment of an unsplit value, in parentheses if its own line then fits."""
    value_line = f"{indent}{INDENT}{value}"
    if len(value_line) <= WIDTH:
        return f"{indent}{target}(\n{value_line}\n{indent})"
    return f"{indent}{target}{value}"


def class_header(name: str, base: str) -> str:
    """Returns the first line of a class, or three lines if its name is long."""
    line = f"class {name}({base}):"
    if len(line) <= WIDTH:
        return line
    return f"class {name}(\n{INDENT}{base}\n):"


def parameter(name: str, annotation: Expression, default: str | None) -> str:
    """Returns one parameter of a method's signature, on one line or more."""
    after = f" = {default}," if default else ","
    return lay_out(annotation, INDENT * 2, f"{name}: ", after)


def returns(annotation: Expression) -> str:
    """Returns the end of a method's signature, from its closing bracket on."""
    return lay_out(_splittable(annotation, INDENT), INDENT, ") -> ", ":")


def _splittable(expression: Expression, indent: str) -> Expression:
    """Lets `lay_out` put a lone name into parentheses, but only if the name then fits."""
    if isinstance(expression, str) and len(f"{indent}{INDENT}{expression}") <= WIDTH:
        # `lay_out` puts a long union in parentheses, so the name poses as a union of one.
        return Alternatives((expression,))
    return expression


def import_from(module: str, names: Sequence[str], indent: str = "") -> str:
    """Returns a `from` import, on one line if it fits."""
    line = f"{indent}from {module} import {', '.join(names)}"
    if len(line) <= WIDTH:
        return line
    name_lines = "".join(f"{indent}{INDENT}{name},\n" for name in names)
    return f"{indent}from {module} import (\n{name_lines}{indent})"


def import_block(*groups: Sequence[str]) -> str:
    """Returns the imports at the top of a module, with a blank line between groups."""
    blocks = ["from __future__ import annotations"]
    for group in groups:
        if group:
            blocks.append("\n".join(group))
    return "\n\n".join(blocks)


@cache
def natural_order(name: str) -> list[str]:
    """Returns the key by which ruff sorts imports and `__all__`: `v2` comes before `v10`."""
    key = []
    for number, character in _NUMBER_OR_CHARACTER.findall(name):
        if character:
            key.append(character)
        elif number.startswith("0"):
            # With a leading zero, digits compare as text, and come before other numbers.
            key.append(f"0{number}")
        else:
            key.append(f"1{number.zfill(_SORT_KEY_DIGITS)}")
    return key


def docstring(paragraphs: Iterable[str], indent: str = INDENT) -> str:
    """Returns paragraphs as a wrapped docstring, escaped so that no text can end it."""
    stripped = map(str.strip, paragraphs)
    text = "\n\n".join(filter(None, stripped))
    if not text:
        return ""
    return _docstring_of(text, indent)


@lru_cache(maxsize=4096)
def _docstring_of(text: str, indent: str) -> str:
    text = _escape_for_docstring(text)
    width = WIDTH - len(indent)

    fits_first_line = len(_TRIPLE_QUOTE) + len(text) <= width
    if "\n" not in text and (fits_first_line or " " not in text):
        padding = " " if text.endswith('"') else ""
        one_line = f'"""{text}{padding}"""'
        is_one_word = " " not in text.strip()
        if len(one_line) <= width or is_one_word:
            return indent + one_line
        # Only the closing quotes do not fit. A formatter would pull them back up from a line of
        # their own, so the last word goes down with them.
        text = "\n".join(text.rsplit(maxsplit=1))

    first_line, *other_lines = _wrap(f'"""{text}', width)
    # A formatter would take the common margin of the other lines away.
    margin = min(map(_margin_of, filter(None, other_lines)), default=0)
    lines = [indent + first_line]
    for line in other_lines:
        if line:
            lines.append(indent + line[margin:])
        else:
            lines.append("")
    lines.append(f'{indent}"""')
    return "\n".join(lines)


def _escape_for_docstring(text: str) -> str:
    if not text.replace("\n", "").isprintable():
        lines = text.replace("\r\n", "\n").expandtabs(4).split("\n")
        text = "\n".join(printable(line).rstrip() for line in lines)
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    if text.startswith('"'):
        return " " + text
    return text


def _wrap(text: str, width: int) -> list[str]:
    """Returns the lines of a text. Each long one is split into parts that keep its margin."""
    lines = []
    for line in text.split("\n"):
        if len(line) <= width:
            lines.append(line.rstrip())
            continue
        margin = " " * min(_margin_of(line), _MAX_DOCSTRING_MARGIN)
        for part in _line_pattern(width - len(margin)).findall(line):
            lines.append(margin + part)
    return lines


def _margin_of(line: str) -> int:
    return len(line) - len(line.lstrip())


@cache
def _line_pattern(width: int) -> re.Pattern[str]:
    """Matches as many whole words as fit a line. This is many times faster than textwrap."""
    words_that_fit = rf"\S.{{0,{width - 2}}}\S(?!\S)"
    one_word_of_any_length = r"\S+"
    return re.compile(f"{words_that_fit}|{one_word_of_any_length}")
