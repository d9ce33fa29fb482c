"""The errors of enum classes, and of the setters that check the values of a generated model.

swagger-codegen and older openapi-generators write such setters. An error reads, for example,
"Invalid value for `name`, must not be `None`".
"""

import re
from collections.abc import Iterator

from specfix.sdk.tracebacks.complaints import Complaint, enum_complaint
from specfix.sdk.tracebacks.frames import frame_in
from specfix.spec.bounds import LOWER_BOUNDS, UPPER_BOUNDS

_MODEL_FOLDERS = ("models", "model", "domain")

# The atomic groups try only a line's first error. To try each would take quadratic time.
_SETTER_ERROR = re.compile(
    r"""
    (?>.*?Invalid[ ](?:values?[ ]for|keys[ ]in)[ ]`)
    (?P<name>\w+)`
    (?:[ ][(\[](?P<value>.*)[)\]])?     # the refused value, in parentheses or brackets
    ,[ ](?P<demand>.*)                  # such as "must be one of ['a', 'b']"
    """,
    re.VERBOSE,
)
# For example "ValueError: 'huge' is not a valid Size".
_ENUM_ERROR = re.compile(r"(?>.*?ValueError: )(?P<value>.*) is not a valid (?P<name>\w++)\s*+$")
_CONVERSION_ERROR = re.compile(
    r"invalid literal for int\(\)|could not convert string to float|Failed to parse `"
)

_KEYWORDS_OF_BOUND = {
    "less than": UPPER_BOUNDS,
    "greater than": LOWER_BOUNDS,
    "pattern": ("pattern",),
}
_BOUND = re.compile("|".join(_KEYWORDS_OF_BOUND))


def setter_complaints(lines: list[str]) -> Iterator[Complaint]:
    """Yield a complaint for each error.

    A setter's error does not name its class, so the complaint names a module in its place: that of
    the traceback's latest frame in a folder of models.
    """
    module = ""
    for line in lines:
        frame = frame_in(line)
        if frame and frame.folder in _MODEL_FOLDERS:
            module = frame.module
        complaint = _complaint_in(line, module)
        if complaint:
            yield complaint


def _complaint_in(line: str, module: str) -> Complaint | None:
    # A traceback also shows the source of each `raise`, which has the message's template.
    is_template = "{0}" in line
    is_raise_statement = "raise " in line

    setter_error = _SETTER_ERROR.match(line)
    if setter_error and not is_template:
        return _setter_complaint(setter_error, module)

    enum_error = _ENUM_ERROR.match(line)
    if enum_error:
        return enum_complaint(enum_error["name"], (), enum_error["value"])

    if "Error" in line and _CONVERSION_ERROR.search(line) and not is_raise_statement:
        doubt = "A value has the wrong type, but this SDK's error names no property."
        return Complaint("unclear", "", (), doubt=doubt)
    return None


def _setter_complaint(error: re.Match[str], module: str) -> Complaint | None:
    path = (error["name"],)
    value = error["value"]
    demand = error["demand"]

    if "must not be `None`" in demand:
        return Complaint("absent", module, path)
    if value is not None and "be one of" in demand:
        return Complaint("enum", module, path, (value,))
    if value is not None and "subset of" in demand:
        return Complaint("enum", module, path, tuple(value.split(", ")))
    bound = _BOUND.search(demand)
    if bound:
        return Complaint("bound", module, path, _KEYWORDS_OF_BOUND[bound[0]])
    return None
