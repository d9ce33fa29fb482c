"""Evidence for one fault: the least of a sample that shows it, and none of its data."""

from collections.abc import Iterator
from math import ceil, floor, inf

from specfix.check.finding import Finding
from specfix.check.infer import format_of
from specfix.check.judge import Judge
from specfix.check.samples import About, Content, Sample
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

_MARK = "specfix-evidence"
_FORMAT = 1
_TEXTS = {"date-time": "2000-01-01T00:00:00Z", "date": "2000-01-01", None: ""}
_CONTENTS: tuple[Content, ...] = ("json", "other", "empty", "malformed")
_KEY = "key"
_LONGEST = 10_000
_LOWER_BOUNDS = ("minimum", "exclusiveMinimum")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum")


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
    for at, body in _candidates(finding, before, after):
        exhibit = {**head, "at": list(at), "body": body}
        fails, left = shows_a_mend(Document("", exhibit, "json", ""), before, after)
        if fails and not left:
            return exhibit
    return None


def _candidates(finding: Finding, before: Judge, after: Judge) -> Iterator[tuple[Location, Json]]:
    """First the path to the fault alone, and then with its neighbours, by which unions are told.

    Each key is one that the corrected spec has, and so is public.
    """
    names = after.vocabulary.names
    steps: list[str | int] = []
    for step in finding.location:
        if isinstance(step, int):
            steps.append(0)
        else:
            steps.append(step if step in names or step in before.vocabulary.names else _KEY)
    at = tuple(steps)
    value = value_at(finding.sample.data, finding.location)
    if finding.id == "not-in-enum":
        leaves = [value]
    else:
        schema = mapping_at(before.spec.root, *finding.origin)
        leaves = [_blank(value, names, set(), depth=1), *_made_up(value, schema)]
    for with_neighbours in (False, True):
        for leaf in leaves:
            judge = after if with_neighbours else None
            yield at, _along(finding.sample.data, finding.location, at, leaf, judge)


def _made_up(value: Json, schema: dict[str, Json]) -> list[Json]:
    """Values of the same type that break a schema's bounds. They come from the schema alone."""
    if isinstance(value, str):
        return ["-", "x" * _beyond(schema, "maxLength")]
    if isinstance(value, list):
        return [[None] * _beyond(schema, "maxItems")]
    if isinstance(value, dict):
        return [{f"{_KEY}{number}": None for number in range(_beyond(schema, "maxProperties"))}]
    if type_name(value) not in ("integer", "number"):
        return []
    numbers = []
    for keyword in (*_LOWER_BOUNDS, *_UPPER_BOUNDS):
        bound: Json = schema.get(keyword)
        if type_name(bound) in ("integer", "number") and -inf < bound < inf:
            numbers.append(floor(bound) - 1 if keyword in _LOWER_BOUNDS else ceil(bound) + 1)
    # For `multipleOf`, and the formats of integers.
    return [*numbers, 1, 0.1234567, 2**31, 2**63]


def _beyond(schema: dict[str, Json], keyword: str) -> int:
    """A length that is over a bound, or else 2."""
    bound = schema.get(keyword)
    return min(bound + 1, _LONGEST) if isinstance(bound, int) else 2


def _along(data: Json, path: Location, at: Location, leaf: Json, judge: Judge | None) -> Json:
    """`data` cut down to `path`, spelt as `at`. With `judge`, its neighbours stay, blanked."""
    if not path:
        return leaf
    inner = _along(value_at(data, path[:1]), path[1:], at[1:], leaf, judge)
    if isinstance(at[0], int):
        return [inner]
    others = {}
    if judge and at[0] == path[0]:
        others = mapping_at(_blank(data, judge.vocabulary.names, judge.enum_values, depth=2))
        others.pop(str(path[0]), None)
    return others if inner is ABSENT else others | {at[0]: inner}


def _blank(value: Json, names: set[str], tags: set[str], depth: int) -> Json:
    """A value of the same type that tells nothing. The spec's own names and tags may stay."""
    if isinstance(value, dict):
        keys = [key for key in value if key in names and depth > 0]
        return {key: _blank(value[key], names, tags, depth - 1) for key in keys}
    if isinstance(value, list):
        return [_blank(item, names, tags, depth) for item in value[:1]]
    if isinstance(value, str):
        return value if value in tags else _TEXTS[format_of([value])]
    return {"integer": 0, "number": 0.5}.get(type_name(value), value)
