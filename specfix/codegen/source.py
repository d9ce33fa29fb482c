"""Python source text: literals, docstrings, and expressions laid out as ruff lays them out."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, TypeAlias

from specfix.document import Json
from specfix.escaping import printable

WIDTH = 88
INDENT = "    "
QUOTE = '"'


class Brackets(NamedTuple):
    """Such as `dict[str, int]`, or a call."""

    opening: str
    items: tuple["Expression", ...]
    closing: str
    is_list: bool = False
    """Whether square brackets make a list. A lone subscript takes no comma."""

    def __str__(self) -> str:
        comma = "," if self.opening == "(" and len(self.items) == 1 else ""
        return f"{self.opening}{', '.join(map(str, self.items))}{comma}{self.closing}"


class Alternatives(NamedTuple):
    """A union, such as `int | None`."""

    members: tuple["Expression", ...]

    def __str__(self) -> str:
        return " | ".join(map(str, self.members))


Expression: TypeAlias = str | Brackets | Alternatives


def tuple_of(items: Iterable[Expression]) -> Brackets:
    """A tuple of any length."""
    return Brackets("(", tuple(items), ")")


def literal(value: Json) -> str:
    """A scalar as Python source, in the quotes that ruff prefers."""
    text = repr(value)
    if type(value) is str and text[0] == "'" and '"' not in text:
        return f'"{text[1:-1]}"'
    if isinstance(value, str) and text[0] == "'" and value.count('"') <= value.count("'"):
        inner = re.sub(
            r"""\\.|\"""", lambda m: {"\\'": "'", '"': '\\"'}.get(m[0], m[0]), text[1:-1]
        )
        return f'"{inner}"'
    return text


def lay_out(expression: Expression, indent: str, before: str = "", after: str = "") -> str:
    """The expression between `before` and `after`, on one line if it fits."""
    line = f"{indent}{before}{expression}{after}"
    if len(line) <= WIDTH or isinstance(expression, str):
        return line
    if isinstance(expression, Alternatives):
        return f"{indent}{before}(\n{_bare(expression, indent + INDENT)}\n{indent}){after}"
    is_single = len(expression.items) == 1 and expression.closing == "]" and not expression.is_list
    items = (_bare(item, indent + INDENT, "" if is_single else ",") for item in expression.items)
    lines = [
        f"{indent}{before}{expression.opening}",
        *items,
        f"{indent}{expression.closing}{after}",
    ]
    return "\n".join(lines)


def _bare(expression: Expression, indent: str, after: str = "") -> str:
    """An expression that brackets already enclose."""
    if not isinstance(expression, Alternatives):
        return lay_out(expression, indent, after=after)
    if len(line := f"{indent}{expression}{after}") <= WIDTH:
        return line
    last = len(expression.members) - 1
    return "\n".join(
        lay_out(member, indent, "| " if index else "", after if index == last else "")
        for index, member in enumerate(expression.members)
    )


def assignment(
    name: str, annotation: Expression | None, value: Expression | None, indent: str = INDENT
) -> str:
    """The statement `name: annotation = value`, either part of which may be absent."""
    if value is None:
        return lay_out(_splittable(annotation or "", indent), indent, f"{name}: ")
    head = f"{name} = " if annotation is None else f"{name}: {annotation} = "
    if len(line := f"{indent}{head}{value}") <= WIDTH:
        return line
    if isinstance(value, Brackets) and len(f"{indent}{head}{value.opening}") <= WIDTH:
        return lay_out(value, indent, head)
    if annotation is None and isinstance(value, Brackets):
        wrapped = f"{indent}{head}(\n{lay_out(value, indent + INDENT)}\n{indent})"
        fits = all(len(each) <= WIDTH for each in wrapped.split("\n"))
        return wrapped if fits else lay_out(value, indent, head)
    if annotation is None or len(f"{indent}{head}(") <= WIDTH:
        fits = len(inner := f"{indent}{INDENT}{value}") <= WIDTH
        return f"{indent}{head}(\n{inner}\n{indent})" if fits else line
    *lines, last = lay_out(annotation, indent, f"{name}: ", f" = {value}").split("\n")
    return "\n".join([*lines, lay_out(value, indent, last.strip().removesuffix(str(value)))])


def class_header(name: str, base: str) -> str:
    """The first line of a class, or three if its name is long."""
    line = f"class {name}({base}):"
    return line if len(line) <= WIDTH else f"class {name}(\n{INDENT}{base}\n):"


def parameter(name: str, annotation: Expression, default: str | None) -> str:
    """One line or more of a method's signature."""
    return lay_out(annotation, INDENT * 2, f"{name}: ", f" = {default}," if default else ",")


def returns(annotation: Expression) -> str:
    """The end of a method's signature, from its closing bracket."""
    return lay_out(_splittable(annotation, INDENT), INDENT, ") -> ", ":")


def _splittable(expression: Expression, indent: str) -> Expression:
    """A lone name goes into parentheses only if it then fits."""
    fits = isinstance(expression, str) and len(f"{indent}{INDENT}{expression}") <= WIDTH
    return Alternatives((expression,)) if fits else expression


def import_from(module: str, names: Sequence[str], indent: str = "") -> str:
    """A `from` import, on one line if it fits."""
    line = f"{indent}from {module} import {', '.join(names)}"
    if len(line) <= WIDTH:
        return line
    listed = "".join(f"{indent}{INDENT}{name},\n" for name in names)
    return f"{indent}from {module} import (\n{listed}{indent})"


def import_block(*groups: Sequence[str]) -> str:
    """The imports at the top of a module, with a blank line between groups of statements."""
    future = ["from __future__ import annotations"]
    return "\n\n".join("\n".join(group) for group in (future, *groups) if group)


@cache
def natural_order(name: str) -> list[str]:
    """The key by which ruff sorts imports and `__all__`: `v2` comes before `v10`."""
    parts = re.split(r"([1-9][0-9]*|0[0-9]*)", name)
    return [c for i, p in enumerate(parts) for c in ([_number_key(p)] if i % 2 else p)]


def _number_key(digits: str) -> str:
    return f"0{digits}" if digits[0] == "0" else f"1{digits:0>120}"


def docstring(paragraphs: Iterable[str], indent: str = INDENT) -> str:
    """Paragraphs as a wrapped docstring, escaped so that no text can end it."""
    text = "\n\n".join(filter(None, map(str.strip, paragraphs)))
    return _quoted(text, indent) if text else ""


@lru_cache(maxsize=4096)
def _quoted(text: str, indent: str) -> str:
    if not text.replace("\n", "").isprintable():
        lines = text.replace("\r\n", "\n").expandtabs(4).split("\n")
        text = "\n".join(printable(line).rstrip() for line in lines)
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    text = " " + text if text[0] == '"' else text
    width = WIDTH - len(indent)
    if (len(text) <= width - 3 or " " not in text) and "\n" not in text:
        closed = f'"""{text}{" " if text[-1] == QUOTE else ""}"""'
        if len(closed) <= width or " " not in text.strip():
            return indent + closed
        # A formatter would pull the closing quotes up to a single line, however long.
        text = "\n".join(text.rsplit(maxsplit=1))
    wrap = _line_pattern(width).findall
    lines = []
    for line in f'"""{text}'.split("\n"):
        if len(line) <= width:
            lines.append(line.rstrip())
        else:
            margin = " " * min(len(line) - len(line.lstrip()), 8)
            wrapped = _line_pattern(width - len(margin)).findall(line) if margin else wrap(line)
            lines += [margin + part for part in wrapped] if margin else wrapped
    if len(lines) > 1 and all(line[:1] in ("", " ") for line in lines[1:]):
        # A formatter would take their common margin away.
        common = min((len(x) - len(x.lstrip()) for x in lines[1:] if x), default=0)
        lines[1:] = [line[common:] for line in lines[1:]]
    body = "\n".join([indent + line if line else "" for line in lines])
    return f'{body}\n{indent}"""'


@cache
def _line_pattern(width: int) -> re.Pattern[str]:
    # Many times faster than textwrap.
    return re.compile(rf"\S.{{0,{width - 2}}}\S(?!\S)|\S+")
