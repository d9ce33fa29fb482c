"""The errors of pydantic 2. Each has a title, and then a path and a detail for every value:

1 validation error for Pet
owner.name
  Field required [type=missing, input_value={}, input_type=dict]

The class or method in the title, here `Pet`, is the *owner* of the errors below it.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from specfix.document import Json
from specfix.sdk.tracebacks.complaints import Complaint, enum_complaint, null_complaint
from specfix.sdk.tracebacks.frames import frame_in
from specfix.spec.bounds import LOWER_BOUNDS, UPPER_BOUNDS

_TITLE = re.compile(r"\d{1,9} validation errors? for (?P<owner>[\w.]+)")
_DETAIL = re.compile(
    r"""
    \[type=(?P<error_type>\w+)
    (?:,[ ]input_value=(?P<shown_value>.{0,120}?))?
    (?:,[ ]input_type=(?P<input_type>\w++))?
    \]
    \W{0,500}+$     # A log may add quotes or other punctuation.
    """,
    re.VERBOSE,
)

# These three are from the code that openapi-generator writes around its models.
_NO_MATCH = "No match found when deserializing"
_SEVERAL_MATCHES = re.compile(
    r"Multiple matches found when .{0,60} (?:into|in) (?P<union>\w+) with"
)
# For example `"owner": Person.from_dict(obj["owner"])`.
_NESTED_READ = re.compile(r"""["'](?P<key>[^\s"']+)["']: (?P<model>\w+)\.from_dict\(obj\[""")

_KEYWORDS_OF_BOUND = {
    "less_than": UPPER_BOUNDS,
    "less_than_equal": UPPER_BOUNDS,
    "too_long": UPPER_BOUNDS,
    "string_too_long": UPPER_BOUNDS,
    "greater_than": LOWER_BOUNDS,
    "greater_than_equal": LOWER_BOUNDS,
    "too_short": LOWER_BOUNDS,
    "string_too_short": LOWER_BOUNDS,
    "string_pattern_mismatch": ("pattern",),
    "multiple_of": ("multipleOf",),
}
_TYPE_ERROR_ENDINGS = ("_type", "_parsing", "int_from_float", "timezone_aware")
# A value of each Python type that an error can name.
_SAMPLES: dict[str, Json] = {
    "str": "",
    "int": 0,
    "float": 0.5,
    "bool": False,
    "list": [],
    "dict": {},
}


class _NestedRead(NamedTuple):
    """A line of a model's `from_dict` that reads the value under `key` as another model."""

    module: str
    key: str
    model: str


def has_detail(line: str) -> bool:
    """Whether a line ends as the detail of a pydantic error does."""
    return _DETAIL.search(line) is not None


def pydantic_complaints(lines: list[str]) -> Iterator[Complaint]:
    """Yield a complaint for each detail."""
    # What the latest title, frame and nested `from_dict` call have named.
    owner = ""
    module = ""
    nested_read = None
    # Whether a union has reported, since the latest frame, that no member or several members fit.
    had_no_match = False
    had_several_matches = False

    for previous_line, line in pairwise(["", *lines]):
        frame = frame_in(line)
        if frame:
            module = frame.module
            had_no_match = False
            had_several_matches = False
        else:
            nested_read = _nested_read_in(line, module) or nested_read

        several_matches = _SEVERAL_MATCHES.search(line)
        if several_matches:
            had_several_matches = True
            doubt = "The value fits several members of this union, and loosening cannot mend that."
            yield Complaint("unclear", several_matches["union"], (), doubt=doubt)
        if had_several_matches:
            # The errors that follow are those of the members that rightly refused the value.
            continue
        if _NO_MATCH in line:
            had_no_match = True

        # Where several classes were tried, the next title follows on the line of a detail.
        next_title = _TITLE.search(line)
        before_title = line[: next_title.start()] if next_title else line
        detail = _DETAIL.search(before_title) if owner else None
        if detail:
            complaint = _complaint_of(detail, owner, _path_in(previous_line))
            if not complaint.path and nested_read and nested_read.model == owner:
                # The error has no path, since the nested model was validated separately. The
                # traceback's line from the outer model shows which property it was.
                complaint = complaint._replace(owner=nested_read.module, path=(nested_read.key,))
            yield complaint._replace(is_alternative=had_no_match)
        if next_title:
            owner = next_title["owner"]


def _nested_read_in(line: str, module: str) -> _NestedRead | None:
    if ".from_dict(obj[" not in line:
        return None
    match = _NESTED_READ.search(line)
    if match is None:
        return None
    return _NestedRead(module, match["key"], match["model"])


def _path_in(line: str) -> tuple[str, ...]:
    """Return the steps of the path on the line before a detail.

    The line is read from its end, since a log may put a prefix before it. A key with dots is in
    backticks, and the label of a union's member may have dots within brackets.
    """
    if _TITLE.search(line):
        # The error is about the model as a whole.
        return ()

    reversed_steps = [""]
    bracket_depth = 0
    is_quoted = False
    for character in reversed(line.rstrip()):
        if character == "`":
            is_quoted = not is_quoted
        elif is_quoted:
            reversed_steps[-1] += character
        elif character == "." and not bracket_depth:
            reversed_steps.append("")
        elif character in " \t" and not bracket_depth:
            break
        else:
            reversed_steps[-1] += character
            if character == "]":
                bracket_depth += 1
            elif character == "[":
                bracket_depth -= 1
    return tuple(step[::-1] for step in reversed(reversed_steps) if step)


def _complaint_of(detail: re.Match[str], owner: str, path: tuple[str, ...]) -> Complaint:
    error_type, shown_value, input_type = detail.groups(default="")
    # A generated validator raises a plain ValueError, so only its words tell the fault.
    line = detail.string

    if error_type == "missing":
        return Complaint("absent", owner, path)
    if input_type == "NoneType":
        return null_complaint(owner, path)
    if error_type in ("enum", "literal_error") or "be one of" in line:
        return enum_complaint(owner, path, shown_value)
    if "must validate the regular expression" in line:
        return Complaint("bound", owner, path, ("pattern",))
    if error_type in _KEYWORDS_OF_BOUND:
        return Complaint("bound", owner, path, _KEYWORDS_OF_BOUND[error_type])

    is_about_type = error_type.endswith(_TYPE_ERROR_ENDINGS) or "be of type" in line
    if is_about_type and input_type in _SAMPLES:
        return Complaint("type", owner, path, (_SAMPLES[input_type],))
    doubt = f"specfix has no correction for a {error_type} error."
    return Complaint("unclear", owner, path, doubt=doubt)
