"""Evidence for one fault: the least of a sample that shows it, and none of its strings."""

from collections.abc import Iterator

from specfix.document import (
    ABSENT,
    Document,
    Json,
    Location,
    list_at,
    mapping_at,
    text_at,
    type_name,
    value_at,
)
from specfix.evidence.finding import Finding
from specfix.evidence.infer import format_of, is_map
from specfix.evidence.judge import Judge
from specfix.evidence.privacy import HIDDEN, looks_like_a_name
from specfix.evidence.samples import About, Content, Sample

_MARK = "specfix-evidence"
_FORMAT = 1
_TEXTS = {"date-time": "2000-01-01T00:00:00Z", "date": "2000-01-01", None: ""}
_CONTENTS: tuple[Content, ...] = ("json", "other", "empty", "malformed")
_KEY = "key"


def is_exhibit(data: Json) -> bool:
    """Whether a parsed file is evidence in this form."""
    return bool(value_at(data, (_MARK,)) == _FORMAT)


def sample_in(document: Document) -> Sample:
    """The sample that an exhibit holds."""
    data, status = document.data, document.data.get("status")
    about = About(
        schema=text_at(data, "schema"),
        operation=text_at(data, "operation"),
        status=status if isinstance(status, int) else 0,
        media_type=text_at(data, "media-type"),
        content=next((each for each in _CONTENTS if each == data.get("content")), "json"),
        is_reply=data.get("side") == "reply",
    )
    return Sample(document, ("body",), data.get("body"), about)


def shows_a_mend(document: Document, before: Judge, after: Judge) -> tuple[bool, Finding | None]:
    """Whether an exhibit's fault is found `before`, and the finding if it is still there `after`.

    An exhibit lacks all else that its schema demands, so only faults on the way to `at` count.
    """
    sample, at = sample_in(document), tuple(list_at(document.data, "at"))
    fault, is_strict = document.data.get("fault"), document.data.get("strict") is True
    was, now = (
        {
            (f.id, f.location): f
            for f in judge.findings(sample, is_strict)
            if at[: len(f.location)] == f.location
        }
        for judge in (before, after)
    )
    left = now.get((fault, at))
    return bool(left or was.keys() - now.keys()), left


def exhibit_for(finding: Finding, is_strict: bool, before: Judge, after: Judge) -> Json | None:
    """The smallest exhibit that fails `before` and passes `after`, if there is one."""
    about = finding.sample.about
    head = {
        _MARK: _FORMAT,
        "fault": finding.id,
        "strict": is_strict,
        "side": "reply" if about.is_reply else "request",
    }
    if about.operation:
        head |= {"operation": about.operation, "status": about.status, "content": about.content}
        head["media-type"] = about.media_type
    else:
        head["schema"] = about.schema or before.spec.schema_for(finding.sample.kind)
    for at, body in _candidates(finding, after):
        exhibit = {**head, "at": list(at), "body": body}
        fails, left = shows_a_mend(Document("", exhibit, "json", ""), before, after)
        if fails and not left:
            return exhibit
    return None


def _candidates(finding: Finding, judge: Judge) -> Iterator[tuple[Location, Json]]:
    """First the path to the fault alone, and then with its neighbours, by which unions are told."""
    data, location = finding.sample.data, finding.location
    shown = judge.discreet(finding).shown or ()
    at = tuple(0 if isinstance(s, int) else _KEY if s == HIDDEN else s for s in shown)
    value = value_at(data, location)
    leaves = [value if finding.id == "not-in-enum" else _blank(value, set(), depth=1)]
    if isinstance(value, str):
        leaves += ["-", "x" * min(len(value), 10_000)]
    elif isinstance(value, int | float):
        leaves.append(value)
    elif isinstance(value, list):
        leaves.append([None] * min(len(value), 10_000))
    for tags in (None, judge.enum_values):
        for leaf in leaves:
            yield at, _along(data, location, at, leaf, tags)


def _along(data: Json, path: Location, at: Location, leaf: Json, tags: set[str] | None) -> Json:
    """`data` cut down to `path`, spelt as `at`. With `tags`, its neighbours stay, blanked."""
    if not path:
        return leaf
    inner = _along(value_at(data, path[:1]), path[1:], at[1:], leaf, tags)
    if isinstance(at[0], int):
        return [inner]
    others = {} if tags is None or at[0] == _KEY else mapping_at(_blank(data, tags, depth=2))
    others.pop(str(path[0]), None)
    return others if inner is ABSENT else others | {at[0]: inner}


def _blank(value: Json, tags: set[str], depth: int) -> Json:
    """A value of the same type that tells nothing. Strings that an enum lists may stay."""
    if isinstance(value, dict):
        keys = [] if is_map([value]) or depth < 1 else filter(looks_like_a_name, value)
        return {key: _blank(value[key], tags, depth - 1) for key in keys}
    if isinstance(value, list):
        return [_blank(each, tags, depth) for each in value[:1]]
    if isinstance(value, str):
        return value if value in tags else _TEXTS[format_of([value])]
    return {"integer": 0, "number": 0.5}.get(type_name(value), value)
