"""Groups changes by their cause, such as one withdrawn API, and sorts them by importance."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from specfix.diff.rules import LEVELS
from specfix.errors import counted
from specfix.pipeline.changes import ChangeRow
from specfix.report.names import and_more, distinct, first_few, short_name

_UNSTABLE_VERSION = re.compile(r"v[0-9]+(?P<stage>alpha|beta)[0-9]*")
_INSTABILITY = {"beta": 1, "alpha": 2}
_KEYS_SHOWN = 3
_DETAILS_SHOWN = 2
# Changes with these ids affect every program that uses the object or operation, whichever
# fields it touches.
_WIDE_REACHING = frozenset(
    {
        "parameter-added",
        "parameter-became-required",
        "property-added",
        "property-became-required",
        "security-changed",
        "target-changed",
        "type-changed",
    }
)


class Cause(NamedTuple):
    """One or more changes that share one line of a report."""

    rows: list[ChangeRow]
    what: str
    """What changed, by its name in the spec."""
    detail: str
    python: str
    """What changed, by its name in Python, or ""."""


class _Grouping(NamedTuple):
    """One way in which changes can share a cause."""

    key_of: Callable[[ChangeRow], Hashable]
    """Gives what the rows of a group have in common, or None for a row that is in no group."""
    as_cause: Callable[[list[ChangeRow]], Cause]
    min_size: int


def causes_of(rows: Sequence[ChangeRow]) -> list[Cause]:
    """Rows of one level, grouped by the API, the edit or the object that they share."""
    groupings = [
        _Grouping(_lost_api, _cause_for_an_api, min_size=2),
        _Grouping(_edit_key, _cause_for_an_edit, min_size=4),
        _Grouping(_object_key, _cause_for_an_object, min_size=2),
    ]
    causes = []
    ungrouped = list(rows)
    for grouping in groupings:
        groups = _grouped(sorted(ungrouped, key=rank), grouping.key_of)
        ungrouped = []
        for group in groups:
            if len(group) >= grouping.min_size:
                causes.append(grouping.as_cause(group))
            else:
                ungrouped += group

    causes += map(single_cause, ungrouped)
    return sorted(causes, key=lambda cause: rank(cause.rows[0]))


def single_cause(row: ChangeRow) -> Cause:
    """A `Cause` with only one change."""
    return Cause([row], short_name(row), row.change.detail, row.python or "")


def rank(row: ChangeRow) -> tuple[int, ...]:
    """The sort key that puts serious changes first, and then those likeliest to affect programs."""
    change = row.change
    is_certainly_used = any(use.is_certain for use in row.uses or ())

    instability = 0
    version = _UNSTABLE_VERSION.search(str(change.subject))
    if version:
        instability = _INSTABILITY[version["stage"]]

    operations = 0
    # Counting the affected operations is slow, so it is done only for serious changes. For a
    # removed schema it would take a walk through the old spec as well.
    if row.level in ("breaking", "caution") and change.id != "schema-removed":
        operations = row.reach().operations

    # False sorts before True, so each `not` puts the rows with that quality first.
    return (
        not row.is_relevant,
        -LEVELS.index(row.level),
        bool(row.accepted),
        not is_certainly_used,
        instability,
        change.id not in _WIDE_REACHING,
        -operations,
    )


def _grouped(
    rows: list[ChangeRow], key_of: Callable[[ChangeRow], Hashable]
) -> list[list[ChangeRow]]:
    """The rows in groups of equal keys. A row whose key is None is a group of its own."""
    groups: defaultdict[Hashable, list[ChangeRow]] = defaultdict(list)
    for row in rows:
        key = key_of(row)
        if key is None:
            groups[id(row)].append(row)
        else:
            # A group shows one reason for acceptance and one action, so its rows must share them.
            groups[key, row.accepted, row.action].append(row)
    return list(groups.values())


def _lost_api(row: ChangeRow) -> Hashable:
    """For a removal, the larger part of the API that was removed with it, or else None."""
    return row.lost_with()


def _edit_key(row: ChangeRow) -> Hashable:
    """A key that is equal for the same edit in many places. None keeps a row out of groups."""
    change = row.change
    if change.id in ("class-renamed", "class-removed"):
        return change.id, change.subject.schema
    if change.id == "property-became-required" and row.level == "breaking":
        # Which objects need one more property is too important to be reduced to a count.
        return None
    return change.id, change.subject.path[-1:], change.detail


def _object_key(row: ChangeRow) -> Hashable:
    """A key that is equal for changes of one id within one object."""
    change = row.change
    subject = change.subject
    # An owner is a schema that contains what changed, such as `Pet`.
    first_owner = tuple(subject.owners[:1])
    path_of_object = subject.path[:-1]
    if change.id.startswith("property-"):
        # These are several properties of one object, to which the same happened.
        return change.id, first_owner, path_of_object, change.detail
    if subject.schema:
        # These are several changes to one value, such as the values that its enum lost.
        return change.id, first_owner, subject.path
    return change.id, first_owner, path_of_object


def _cause_for_an_api(rows: list[ChangeRow]) -> Cause:
    """The cause for a withdrawn API: "batch/v1beta1 lost CronJob: 14 operations, 4 classes"."""
    api = rows[0].lost_with()
    assert api is not None
    operations = []
    classes = []
    for row in rows:
        if row.change.id == "operation-removed":
            operations.append(row)
        else:
            classes.append(row)

    counts = []
    if operations:
        counts.append(counted(len(operations), "operation"))
    if classes:
        counts.append(counted(len(classes), "class", "classes"))
    losses = ", ".join(counts)

    if api.kinds:
        detail = f"lost {first_few(api.kinds)}: {losses}."
    elif operations:
        detail = f"lost {losses}, such as {operations[0].change.subject}."
    else:
        detail = f"lost {losses}."
    return Cause(rows, api.name, detail, first_few(_python_names(classes + operations), shown=1))


def _cause_for_an_edit(rows: list[ChangeRow]) -> Cause:
    first = rows[0]
    what = short_name(first) + and_more(len(rows) - 1)
    return Cause(rows, what, first.change.detail, first_few(_python_names(rows), shown=1))


def _cause_for_an_object(rows: list[ChangeRow]) -> Cause:
    """The cause for changes within one object: "Pet.name, tag", or "Pet.name, .tag" in Python."""
    last_keys: list[str] = []
    for row in rows:
        last_keys += row.change.subject.path[-1:]
    keys = list(dict.fromkeys(last_keys))
    what = ", ".join([short_name(rows[0]), *keys[1:_KEYS_SHOWN]])
    what += and_more(len(keys) - _KEYS_SHOWN)

    details = distinct(row.change.detail for row in rows)
    detail = " ".join(details[:_DETAILS_SHOWN])
    if len(details) > _DETAILS_SHOWN:
        detail += f" And {len(details) - _DETAILS_SHOWN:,} more like that."

    python_names: list[str] = []
    for name in _python_names(rows):
        if python_names and "." in name:
            # Only the first name keeps its class.
            name = name[name.rfind(".") :]
        python_names.append(name)
    return Cause(rows, what, detail, first_few(python_names))


def _python_names(rows: list[ChangeRow]) -> list[str]:
    return distinct(row.python for row in rows)
