"""Evidence for a fix: a minimal body that shows the fault, with none of the sample's data.

An "exhibit" is the stored form of that evidence. It has the `body`, the schema or operation that
the body belongs to, the finding's id (`fault`) and the fault's location in the body (`at`).
Throughout, `before` judges by the spec without the fix, and `after` by the spec with the fix.
A `Vocabulary` has a spec's own property names and enum values, which are safe to keep.
"""

from collections.abc import Iterator
from math import ceil, floor, inf

from specfix.check.finding import Finding
from specfix.check.infer import format_of
from specfix.check.judge import Judge
from specfix.check.samples import About, Content, Sample
from specfix.check.vocabulary import Vocabulary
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
_VERSION = 1
_CONTENTS: dict[str, Content] = {"other": "other", "empty": "empty", "malformed": "malformed"}
# The placeholders for a string, by its format, and for a number, by its type.
_BLANK_TEXTS = {"date-time": "2000-01-01T00:00:00Z", "date": "2000-01-01", None: ""}
_BLANK_NUMBERS = {"integer": 0, "number": 0.5}
_BLANK_KEY = "key"
_MAX_LENGTH = 10_000
_ODD_NUMBERS = (1, 0.1234567, 2**31, 2**63)
"""Numbers that are likely to break a `multipleOf`, or the format int32 or int64."""


def is_exhibit(data: Json) -> bool:
    """Whether a parsed file is an exhibit."""
    return bool(value_at(data, (_MARK,)) == _VERSION)


def sample_in(document: Document) -> Sample:
    """The sample that an exhibit holds."""
    exhibit = document.data
    status = exhibit.get("status")
    about = About(
        schema=text_at(exhibit, "schema"),
        operation=text_at(exhibit, "operation"),
        status=status if isinstance(status, int) else 0,
        media_type=text_at(exhibit, "media-type"),
        content=_CONTENTS.get(text_at(exhibit, "content"), "json"),
        is_reply=exhibit.get("side") == "reply",
    )
    return Sample(document, ("body",), exhibit.get("body"), about)


def check_exhibit(document: Document, before: Judge, after: Judge) -> tuple[bool, Finding | None]:
    """Return whether an exhibit shows a fault, and the finding that the fix leaves, if any.

    `(True, None)` means that the exhibit fails without the fix and passes with it.
    """
    old_faults = _faults_of(document, before)
    new_faults = _faults_of(document, after)
    location = tuple(list_at(document.data, "at"))
    remaining = new_faults.get((text_at(document.data, "fault"), location))
    # Any fault on the way counts as mended, since a cut-down body may fail at an outer place first.
    mended = old_faults.keys() - new_faults.keys()
    return bool(remaining or mended), remaining


def _faults_of(document: Document, judge: Judge) -> dict[tuple[str, Location], Finding]:
    """Return an exhibit's findings on the path to `at`, by their id and location.

    Other findings mean nothing, since an exhibit leaves out even required properties.
    """
    location = tuple(list_at(document.data, "at"))
    is_strict = document.data.get("strict") is True
    faults = {}
    for finding in judge.findings(sample_in(document), is_strict):
        if location[: len(finding.location)] == finding.location:
            faults[finding.id, finding.location] = finding
    return faults


def exhibit_for(finding: Finding, is_strict: bool, before: Judge, after: Judge) -> Json | None:
    """The smallest exhibit that fails `before` and passes `after`, if there is one."""
    about = finding.sample.about
    wrapper = {
        _MARK: _VERSION,
        "fault": finding.id,
        "strict": is_strict,
        "side": "reply" if about.is_reply else "request",
    }
    if about.operation:
        wrapper["operation"] = about.operation
        wrapper["status"] = about.status
        wrapper["content"] = about.content
        wrapper["media-type"] = about.media_type
    else:
        wrapper["schema"] = about.schema or before.spec.schema_for(finding.sample.kind)

    location = _public_location(finding.location, before.vocabulary, after.vocabulary)
    for body in _candidate_bodies(finding, location, before, after):
        exhibit = {**wrapper, "at": list(location), "body": body}
        fails, remaining = check_exhibit(Document("", exhibit, "json", ""), before, after)
        if fails and not remaining:
            return exhibit
    return None


def _public_location(location: Location, before: Vocabulary, after: Vocabulary) -> Location:
    """Return a location without private data: unknown keys become "key", and indexes 0."""
    steps: list[str | int] = []
    for step in location:
        if isinstance(step, int):
            steps.append(0)
        elif step in after.names or step in before.names:
            steps.append(step)
        else:
            steps.append(_BLANK_KEY)
    return tuple(steps)


def _candidate_bodies(
    finding: Finding, location: Location, before: Judge, after: Judge
) -> Iterator[Json]:
    """Yield bodies to try as the exhibit, the smallest first.

    The first bodies have only the path to the fault. Later bodies add blanked sibling properties,
    which may be needed to select the right member of a union.
    """
    data = finding.sample.data
    value = value_at(data, finding.location)
    if finding.id == "not-in-enum":
        # The fix adds this very value to the spec, so no placeholder would do.
        leaves = [value]
    else:
        # `origin` locates the schema whose rule the value broke.
        schema = mapping_at(before.spec.root, *finding.origin)
        leaves = [_blank(value, after.vocabulary.names, set(), depth=1)]
        leaves += _out_of_bounds(value, schema)
    for leaf in leaves:
        yield _cut_down(data, finding.location, location, leaf, vocabulary=None)
    for leaf in leaves:
        yield _cut_down(data, finding.location, location, leaf, after.vocabulary)


def _out_of_bounds(value: Json, schema: dict[str, Json]) -> list[Json]:
    """Values of the same type that break a schema's bounds. They come from the schema alone."""
    if isinstance(value, str):
        # "-" is likely to break a `minLength`, a `pattern` or a `format`.
        return ["-", "x" * _length_beyond(schema, "maxLength")]
    if isinstance(value, list):
        return [[None] * _length_beyond(schema, "maxItems")]
    if isinstance(value, dict):
        count = _length_beyond(schema, "maxProperties")
        return [{f"{_BLANK_KEY}{number}": None for number in range(count)}]
    if not _is_a_number(value):
        return []
    numbers = []
    for keyword in ("minimum", "exclusiveMinimum"):
        if _is_finite(schema.get(keyword)):
            numbers.append(floor(schema[keyword]) - 1)
    for keyword in ("maximum", "exclusiveMaximum"):
        if _is_finite(schema.get(keyword)):
            numbers.append(ceil(schema[keyword]) + 1)
    return [*numbers, *_ODD_NUMBERS]


def _is_a_number(value: Json) -> bool:
    return type_name(value) in _BLANK_NUMBERS


def _is_finite(value: Json) -> bool:
    return _is_a_number(value) and -inf < value < inf


def _length_beyond(schema: dict[str, Json], keyword: str) -> int:
    """Return a length just over the bound `keyword`, or 2 if the schema has no such bound."""
    bound = schema.get(keyword)
    if not isinstance(bound, int):
        return 2
    return min(bound + 1, _MAX_LENGTH)


def _cut_down(
    data: Json, path: Location, public_path: Location, leaf: Json, vocabulary: Vocabulary | None
) -> Json:
    """Return `data` reduced to `path`, with the keys of `public_path` and `leaf` at the end.

    With a `vocabulary`, the sibling properties along the path are kept too, with blank values.
    """
    if not path:
        return leaf
    key = path[0]
    public_key = public_path[0]
    inner = _cut_down(value_at(data, (key,)), path[1:], public_path[1:], leaf, vocabulary)
    if isinstance(public_key, int):
        return [inner]

    members = {}
    # Where a key was replaced, the object is a map, whose other keys are private too.
    if vocabulary and public_key == key:
        members = mapping_at(_blank(data, vocabulary.names, vocabulary.enum_values, depth=2))
        members.pop(public_key, None)
    # For a missing property the leaf is ABSENT, and the exhibit must lack the key too.
    if inner is not ABSENT:
        members[public_key] = inner
    return members


def _blank(value: Json, names: set[str], texts: set[str], depth: int) -> Json:
    """Return a placeholder of the same type. Only keys in `names` and strings in `texts` stay."""
    if isinstance(value, dict):
        members = {}
        for key, item in value.items():
            if depth > 0 and key in names:
                members[key] = _blank(item, names, texts, depth - 1)
        return members
    if isinstance(value, list):
        return [_blank(item, names, texts, depth) for item in value[:1]]
    if isinstance(value, str):
        return value if value in texts else _BLANK_TEXTS[format_of([value])]
    return _BLANK_NUMBERS.get(type_name(value), value)
