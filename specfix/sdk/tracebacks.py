"""What a Python client's traceback complains of. It knows nothing of any spec."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias

from specfix.check.privacy import HIDDEN, looks_like_a_secret
from specfix.document import Json
from specfix.spec.bounds import LOWER_BOUNDS, UPPER_BOUNDS

Fault: TypeAlias = Literal["absent", "enum", "type", "bound", "unclear"]

_MAX_LINE = 20_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_FILE = re.compile(
    r"(?<![^/\\\s])([^/\\\s]*+)[/\\](\w++)\.py\b(?:\"?, line \d+, in |:\d+:? in )?(\w*)"
)
_MODEL_FOLDERS = ("models", "model", "domain")

_OWN_HINT = re.compile(r"specfix patch (optional|type|--from-error) (\S.*)")
_OWN_SCHEMA = re.compile(r" \(in (.{0,300}?)\)(?: \[type=|\s*+$)")
_OWN_GOT = re.compile(r", got (an object|a list|a string|an integer|a number|a boolean|null) \(in ")
_OWN_STEP = re.compile(r"""\[(?:(\d+)|\*|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")\]""")
_OWN_SAMPLES: dict[str, Json] = {
    "an object": {},
    "a list": [],
    "a string": "",
    "an integer": 0,
    "a number": 0.5,
    "a boolean": False,
    "null": None,
}
# The atomic group tries only a line's first error. To try each would take quadratic time.
_SETTER = re.compile(r"(?>.*?Invalid (?:values? for|keys in) `)(\w+)`(?: [(\[](.*)[)\]])?, (.*)")
_SETTER_BOUND = re.compile(r"(less|greater) than|pattern")
_ENUM_CLASS = re.compile(r"(?>.*?ValueError: )(.*) is not a valid (\w++)\s*+$")
_PRIMITIVE = re.compile(
    r"invalid literal for int\(\)|could not convert string to float|Failed to parse `"
)

_TITLE = re.compile(r"\d{1,9} validation errors? for ([\w.]+)")
_DETAIL = re.compile(
    r"\[type=(\w+)(?:, input_value=(.{0,120}?))?(?:, input_type=(\w++))?\]\W{0,500}+$"
)
_SEVERAL_MATCHES = re.compile(r"Multiple matches found when .{0,60} (?:into|in) (\w+) with")
_NESTED_READ = re.compile(r"""["']([^\s"']+)["']: (\w+)\.from_dict\(obj\[""")
_REPLY_CLASS = re.compile(
    r"(?:unmarshal\w{0,40}+|get_pydantic_model)\(.{0,300}?\b(?:models|errors)\.(?:\w+\.)*(\w+)"
)
_ARGUMENT = re.compile(r"\b(\w+)=utils\.get_pydantic_model\(")

_BOUNDS = {
    **dict.fromkeys(
        ("less", "less_than", "less_than_equal", "too_long", "string_too_long"), UPPER_BOUNDS
    ),
    **dict.fromkeys(("greater", "greater_than", "greater_than_equal"), LOWER_BOUNDS),
    **dict.fromkeys(("too_short", "string_too_short"), LOWER_BOUNDS),
    **dict.fromkeys(("pattern", "string_pattern_mismatch"), ("pattern",)),
    "multiple_of": ("multipleOf",),
}
_SAMPLES: dict[str, Json] = {
    "str": "",
    "int": 0,
    "float": 0.5,
    "bool": False,
    "list": [],
    "dict": {},
}


class Complaint(NamedTuple):
    """One error about one value."""

    fault: Fault
    owner: str
    """A class, a module, a schema or an API method, as the traceback spells it."""
    path: tuple[str, ...]
    values: tuple[Json, ...] = ()
    """The enum's new values, a sample of the wrong type, the bound's keywords, or a null."""
    is_alternative: bool = False
    """Whether `owner` is only one of several classes that were tried for the value."""
    doubt: str = ""
    """If the fault is unclear, why."""


class Traceback(NamedTuple):
    """The complaints in some text, and clues to the class that a reply was read into."""

    complaints: list[Complaint]
    classes: list[str]
    """Those that a line of Speakeasy's code names."""
    methods: list[str]
    """The frames, each as `module.function`."""
    arguments: list[str]
    """Those that Speakeasy's code was turning into models."""


def read_traceback(text: str) -> Traceback:
    """Read the output of a program. Each complaint comes once."""
    # A traceback that was copied from a web page has no-break spaces.
    lines = _COLOUR.sub("", text).replace("\xa0", " ").splitlines()
    if not any(_DETAIL.search(line[:_MAX_LINE]) for line in lines):
        # A log in JSON, or a repr, has the whole traceback on one line.
        lines = [part for line in lines for part in line.split("\\n")]
    lines = [line[:_MAX_LINE] for line in lines]
    complaints = {}
    for complaint in (*_from_own(lines), *_from_setters(lines), *_from_pydantic(lines)):
        discreet = _without_data(complaint)
        complaints[repr(discreet)] = discreet
    classes = [found[1] for line in lines if (found := _REPLY_CLASS.search(line))]
    arguments = [found[1] for line in lines if (found := _ARGUMENT.search(line))]
    methods = [f"{found[2]}.{found[3]}" for line in lines if (found := _frame_in(line))]
    return Traceback(list(complaints.values()), classes, methods, arguments)


def _without_data(complaint: Complaint) -> Complaint:
    """A complaint ends up in a report and an overlay, so it may hold no token or address."""
    path = []
    for step in complaint.path:
        # A step with brackets is the label of a union's member.
        is_data = "[" not in step and not step.isdecimal() and looks_like_a_secret(step)
        path.append(HIDDEN if is_data else step)
    complaint = complaint._replace(path=tuple(path))
    if complaint.fault == "enum" and any(
        looks_like_a_secret(str(value)) for value in complaint.values
    ):
        doubt = "The value may be a secret or someone's data. If it is none, use `patch enum`."
        return complaint._replace(fault="unclear", values=(), doubt=doubt)
    return complaint


def _frame_in(line: str) -> re.Match[str] | None:
    return _FILE.search(line[-500:]) if ".py" in line else None


def _from_own(lines: list[str]) -> Iterator[Complaint]:
    """The errors of specfix's own models: a line with the fault, and then one with a hint."""
    for before, line in zip(["", *lines], lines, strict=False):
        if not (hint := _OWN_HINT.search(line)):
            continue
        named = _OWN_SCHEMA.search(before)
        subject = _first_word(hint[2])
        owner = named[1] if named else subject.rpartition(".")[0]
        path: tuple[str, ...] = (subject.removeprefix(f"{owner}."),)
        path = () if hint[1] == "--from-error" else path
        if hint[1] == "optional":
            yield Complaint("absent", owner, path)
        elif got := _OWN_GOT.search(before):
            path += _steps_within(before.partition(": expected ")[0][-2000:])
            sample = _OWN_SAMPLES[got[1]]
            yield Complaint("absent" if sample is None else "type", owner, path, (sample,))


def _steps_within(place: str) -> tuple[str, ...]:
    """A place ends in a pair of brackets for each list or map that holds the value.

    A map's key is `*`. In the errors of the first release it is quoted.
    """
    steps: list[str] = []
    end = 0
    for step in _OWN_STEP.finditer(place):
        if step.start() != end:
            steps.clear()
        steps.append(step[1] or HIDDEN)
        end = step.end()
    return tuple(steps) if end == len(place) else ()


def _first_word(text: str) -> str:
    """As a shell reads it. pydantic adds more to the line."""
    quoted = re.match(r"'((?:[^']|'\"'\"')*)'", text)
    return quoted[1].replace("'\"'\"'", "'") if quoted else text.split()[0]


def _from_setters(lines: list[str]) -> Iterator[Complaint]:
    """The errors of classes with `attribute_map`, and of enum classes."""
    module = ""
    for line in lines:
        if (frame := _frame_in(line)) and frame[1] in _MODEL_FOLDERS:
            module = frame[2]
        if (found := _SETTER.match(line)) and "{0}" not in line:
            path, value, demand = (found[1],), found[2], found[3]
            if "must not be `None`" in demand:
                yield Complaint("absent", module, path)
            elif value is not None and "be one of" in demand:
                yield Complaint("enum", module, path, (value,))
            elif value is not None and "subset of" in demand:
                yield Complaint("enum", module, path, tuple(value.split(", ")))
            elif bound := _SETTER_BOUND.search(demand):
                yield Complaint("bound", module, path, _BOUNDS[bound[1] or bound[0]])
        elif found := _ENUM_CLASS.match(line):
            yield _of_enum(found[2], (), found[1])
        elif "Error" in line and _PRIMITIVE.search(line) and "raise " not in line:
            doubt = "A value has the wrong type, but this SDK's error names no property."
            yield Complaint("unclear", "", (), doubt=doubt)


def _from_pydantic(lines: list[str]) -> Iterator[Complaint]:
    owner, module, nested, is_alternative = "", "", None, False
    is_moot = False
    for before, line in zip(["", *lines], lines, strict=False):
        if frame := _frame_in(line):
            module, is_alternative = frame[2], False
        elif ".from_dict(obj[" in line and (read := _NESTED_READ.search(line)):
            nested = module, read[1], read[2]
        if several := _SEVERAL_MATCHES.search(line):
            doubt = "The value fits several members of this union, and loosening cannot mend that."
            yield Complaint("unclear", several[1], (), doubt=doubt)
        # The errors that follow are those of the members that rightly refused the value.
        is_moot = bool(several) or (is_moot and not frame)
        if is_moot:
            continue
        is_alternative = is_alternative or "No match found when deserializing" in line
        # Where several classes were tried, the next title follows on the line of a detail.
        title = _TITLE.search(line)
        own = line[: title.start()] if title else line
        if owner and (detail := _DETAIL.search(own)):
            path = () if _TITLE.search(before) else _steps(before)
            holder = owner
            if not path and nested and nested[2] == owner:
                # openapi-generator read a nested model by itself, so only its code has the place.
                holder, path = nested[0], (nested[1],)
            yield _of_detail(holder, path, own, detail)._replace(is_alternative=is_alternative)
        owner = title[1] if title else owner


def _steps(line: str) -> tuple[str, ...]:
    """The steps of a path, read from its end, since a log may put a prefix before it.

    A key with dots is in backticks, and the label of a union's member may have some in brackets.
    """
    steps, depth, is_quoted = [""], 0, False
    for char in reversed(line.rstrip()):
        if char == "`":
            is_quoted = not is_quoted
        elif is_quoted or depth or char not in ". \t":
            depth += 0 if is_quoted else (char == "]") - (char == "[")
            steps[-1] += char
        elif char == ".":
            steps.append("")
        else:
            break
    return tuple(step[::-1] for step in reversed(steps) if step)


def _of_detail(owner: str, path: tuple[str, ...], line: str, detail: re.Match[str]) -> Complaint:
    kind, value, value_type = detail.groups(default="")
    if kind == "missing" or value_type == "NoneType":
        return Complaint("absent", owner, path, () if kind == "missing" else (None,))
    if kind in ("enum", "literal_error") or "be one of" in line:
        return _of_enum(owner, path, value)
    if "must validate the regular expression" in line:
        kind = "pattern"
    if kind in _BOUNDS:
        return Complaint("bound", owner, path, _BOUNDS[kind])
    is_type = (
        kind.endswith(("_type", "_parsing", "int_from_float", "timezone_aware"))
        or "be of type" in line
    )
    if is_type and value_type in _SAMPLES:
        return Complaint("type", owner, path, (_SAMPLES[value_type],))
    return Complaint("unclear", owner, path, doubt=f"specfix has no correction for a {kind} error.")


def _of_enum(owner: str, path: tuple[str, ...], shown: str) -> Complaint:
    # pydantic cuts the middle out of a value that is longer than 50 characters.
    if len(shown) < 50 or "..." not in shown:
        with suppress(ValueError, SyntaxError, MemoryError, RecursionError):
            value = ast.literal_eval(shown)
            values = tuple(value) if isinstance(value, list) else (value,)
            if all(isinstance(each, str | int | float) for each in values):
                return Complaint("enum", owner, path, values)
    return Complaint("unclear", owner, path, doubt="The error does not show the whole value.")
