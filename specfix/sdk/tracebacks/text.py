"""Reads the output of a program, which may hold the errors of any kind of client.

A "complaint" is one error about one value. Speakeasy is a generator of SDKs.
"""

import re
from typing import NamedTuple

from specfix.check.privacy import HIDDEN, looks_like_a_secret
from specfix.sdk.tracebacks.complaints import Complaint
from specfix.sdk.tracebacks.frames import frame_in
from specfix.sdk.tracebacks.own_errors import own_complaints
from specfix.sdk.tracebacks.pydantic_errors import has_detail, pydantic_complaints
from specfix.sdk.tracebacks.setter_errors import setter_complaints

_MAX_LINE = 20_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")

# Speakeasy's errors name no class, but the lines of its code in a traceback may.
_SPEAKEASY_CLASS = re.compile(
    r"""
    (?:unmarshal\w{0,40}+|get_pydantic_model)\(     # a call that makes a model
    .{0,300}?                                       # its earlier arguments
    \b(?:models|errors)\.(?:\w+\.)*(\w+)            # the class, such as `models.shared.Pet`
    """,
    re.VERBOSE,
)
_SPEAKEASY_ARGUMENT = re.compile(r"\b(\w+)=utils\.get_pydantic_model\(")


class Traceback(NamedTuple):
    """The complaints in some text, and clues to the class that a reply was read into."""

    complaints: list[Complaint]
    classes: list[str]
    """The classes that a line of Speakeasy's code names."""
    methods: list[str]
    """The frames, each as `module.function`."""
    arguments: list[str]
    """The arguments that Speakeasy's code was turning into models."""


def read_traceback(text: str) -> Traceback:
    """Return what some text complains of. A complaint that is repeated counts once."""
    lines = _lines_of(text)

    # By repr, since a complaint may hold a list, and since 0 must differ from False.
    complaints = {}
    for read_complaints in (own_complaints, setter_complaints, pydantic_complaints):
        for complaint in read_complaints(lines):
            masked = _without_secrets(complaint)
            complaints[repr(masked)] = masked

    methods = []
    for line in lines:
        frame = frame_in(line)
        if frame:
            methods.append(f"{frame.module}.{frame.function}")

    return Traceback(
        complaints=list(complaints.values()),
        classes=_names_matching(_SPEAKEASY_CLASS, lines),
        methods=methods,
        arguments=_names_matching(_SPEAKEASY_ARGUMENT, lines),
    )


def _lines_of(text: str) -> list[str]:
    text = _COLOUR.sub("", text)
    # A traceback that was copied from a web page has no-break spaces.
    text = text.replace("\xa0", " ")

    lines = text.splitlines()
    # A log in JSON, or a repr, has the whole traceback on one line, with `\n` for each line break.
    # But a line that ends in pydantic's `[type=..., input_value=...]` is a sign of real breaks.
    # Then a `\n` belongs to a quoted value, and a split there would cut its error in two.
    has_real_line_breaks = any(_is_only_a_detail(line[:_MAX_LINE]) for line in lines)
    if not has_real_line_breaks:
        lines = "\n".join(lines).replace("\\n", "\n").split("\n")
    return [line[:_MAX_LINE] for line in lines]


def _is_only_a_detail(line: str) -> bool:
    """Whether a line has pydantic's detail of an error, and not that error's heading too."""
    return has_detail(line) and "validation error" not in line


def _names_matching(pattern: re.Pattern[str], lines: list[str]) -> list[str]:
    """Return the first group of the first match on each line."""
    names = []
    for line in lines:
        match = pattern.search(line)
        if match:
            names.append(match[1])
    return names


def _without_secrets(complaint: Complaint) -> Complaint:
    """Return a complaint without tokens or addresses, since it ends up in reports and overlays."""
    complaint = complaint._replace(path=tuple(_masked_step(step) for step in complaint.path))
    if complaint.fault != "enum":
        return complaint
    if any(looks_like_a_secret(str(value)) for value in complaint.values):
        doubt = "The value may be a secret or someone's data. If it is none, use `patch enum`."
        return complaint._replace(fault="unclear", values=(), doubt=doubt)
    return complaint


def _masked_step(step: str) -> str:
    """Return one step of the path to a value, or HIDDEN if it is a key that may be a secret."""
    is_index = step.isdecimal()
    # pydantic adds a step for the member of a union that it tried, such as `list[str]`.
    is_type_name = "[" in step
    if is_index or is_type_name or not looks_like_a_secret(step):
        return step
    return HIDDEN
