"""Changes grouped by their cause, the likeliest to be met first."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from specfix.diff.rules import LEVELS
from specfix.errors import counted
from specfix.pipeline.changes import ChangeRow

_UNSTABLE = re.compile(r"v[0-9]+(alpha|beta)[0-9]*")
_FEW = 3
# Programs meet these without using anything rare: every object that they build or read has them.
_WIDE_REACHING = {"property-became-required", "property-added", "type-changed", "security-changed"}
_WIDE_REACHING |= {"target-changed", "parameter-added", "parameter-became-required"}


class Cause(NamedTuple):
    """One or more changes, told as one."""

    rows: list[ChangeRow]
    what: str
    detail: str
    python: str


def causes_of(rows: Sequence[ChangeRow]) -> list[Cause]:
    """Rows of one level, grouped by the API, the edit or the object that they share."""
    causes: list[Cause] = []
    left = sorted(rows, key=rank)
    groupings: list[tuple[Callable[[ChangeRow], Hashable], Callable[[list[ChangeRow]], Cause], int]]
    # Each has what rows share, how a group of them is told, and how many make a group.
    groupings = [
        (lambda row: row.lost_with(), _of_an_api, 2),
        (_same_edit, _of_one_edit, _FEW + 1),
        (_same_holder, _of_one_holder, 2),
    ]
    for key_of, tell, least in groupings:
        groups: defaultdict[Hashable, list[ChangeRow]] = defaultdict(list)
        for row in left:
            # A row that has a reason or an action of its own to show is not merged with others.
            key = key_of(row)
            groups[(key, row.accepted, row.action) if key else id(row)].append(row)
        causes += (tell(each) for each in groups.values() if len(each) >= least)
        left = sorted((r for each in groups.values() if len(each) < least for r in each), key=rank)
    causes += map(alone, left)
    return sorted(causes, key=lambda cause: rank(cause.rows[0]))


def rank(row: ChangeRow) -> tuple[object, ...]:
    """Sorts the gravest first, and within a level, what programs are likeliest to meet."""
    change = row.change
    stage = _UNSTABLE.search(str(change.subject))
    # The reach of a schema that is gone would take a walk through the old spec too.
    is_ranked_by_reach = row.level in ("breaking", "caution") and change.id != "schema-removed"
    return (
        not row.counts,
        -LEVELS.index(row.level),
        bool(row.accepted),
        not any(each.is_certain for each in row.uses or ()),
        ("", "beta", "alpha").index(stage[1] if stage else ""),
        change.id not in _WIDE_REACHING,
        -row.reach().operations if is_ranked_by_reach else 0,
    )


def alone(row: ChangeRow) -> Cause:
    """One change by itself."""
    return Cause([row], short_name(row), row.change.detail, row.python or "")


def short_name(row: ChangeRow) -> str:
    """What a change is about, without the start of a long dotted name."""
    subject = row.change.subject
    return (
        ".".join([*subject.schema.split(".")[-3:], *subject.path])
        if subject.schema
        else str(subject)
    )


def some(names: Sequence[str]) -> str:
    """The first few names, and the number of the others."""
    names = list(dict.fromkeys(filter(None, names)))
    return ", ".join(names[:_FEW]) + _and_more(len(names) - _FEW)


def _and_more(count: int) -> str:
    return f" and {count:,} more" if count > 0 else ""


def _same_edit(row: ChangeRow) -> Hashable:
    change = row.change
    if change.id in ("class-renamed", "class-removed"):
        return change.id, change.subject.schema
    # Which objects need one more property is too important to be told as a count.
    is_demand = change.id == "property-became-required" and row.level == "breaking"
    return None if is_demand else (change.id, change.subject.path[-1:], change.detail)


def _same_holder(row: ChangeRow) -> Hashable:
    subject = row.change.subject
    is_of_a_property = row.change.id.startswith("property-")
    holder = subject.path[:-1] if is_of_a_property or not subject.schema else subject.path
    return (
        row.change.id,
        tuple(subject.owners[:1]),
        holder,
        is_of_a_property and row.change.detail,
    )


def _of_an_api(rows: list[ChangeRow]) -> Cause:
    name, kinds = rows[0].lost_with() or ("", ())
    operations = [row for row in rows if row.change.id == "operation-removed"]
    classes = [row for row in rows if row.change.id != "operation-removed"]
    counts = [counted(len(operations), "operation")] * bool(operations)
    counts += [counted(len(classes), "class", "classes")] * bool(classes)
    detail = f"lost {some(kinds)}: {', '.join(counts)}" if kinds else f"lost {', '.join(counts)}"
    python = _first_of([row.python for row in (*classes, *operations)])
    example = "" if kinds or not operations else f", such as {operations[0].change.subject}"
    return Cause(rows, name, f"{detail}{example}.", python)


def _of_one_edit(rows: list[ChangeRow]) -> Cause:
    first = rows[0]
    what = short_name(first) + _and_more(len(rows) - 1)
    return Cause(rows, what, first.change.detail, _first_of([row.python for row in rows]))


def _first_of(python: list[str | None]) -> str:
    names = list(dict.fromkeys(filter(None, python)))
    return "".join(names[:1]) + _and_more(len(names) - 1)


def _of_one_holder(rows: list[ChangeRow]) -> Cause:
    first = rows[0]
    keys = list(dict.fromkeys(key for row in rows for key in row.change.subject.path[-1:]))
    what = short_name(first) + "".join(f", {key}" for key in keys[1:_FEW])
    what += _and_more(len(keys) - _FEW)
    details = list(dict.fromkeys(row.change.detail for row in rows))
    more = f" And {len(details) - 2:,} more like that." if len(details) > 2 else ""
    python = list(dict.fromkeys(filter(None, (row.python for row in rows))))
    names = [
        *python[:1],
        *(each[each.rfind(".") :] if "." in each else each for each in python[1:]),
    ]
    return Cause(rows, what, " ".join(details[:2]) + more, some(names))
