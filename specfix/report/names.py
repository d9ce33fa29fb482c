"""Short names for changes, and short lists of names."""

from collections.abc import Iterable

from specfix.pipeline.changes import ChangeRow

_FEW = 3
_PARTS_OF_A_NAME = 3


def short_name(row: ChangeRow) -> str:
    """What a change is about, without the start of a long dotted name such as Kubernetes has."""
    subject = row.change.subject
    if not subject.schema:
        return str(subject)
    last_parts = subject.schema.split(".")[-_PARTS_OF_A_NAME:]
    return ".".join([*last_parts, *subject.path])


def distinct(names: Iterable[str | None]) -> list[str]:
    """Each name once, in order, and none that is empty."""
    return list(dict.fromkeys(filter(None, names)))


def first_few(names: Iterable[str | None], shown: int = _FEW) -> str:
    """The first few names and the number of the others, such as "a, b, c and 2 more"."""
    names = distinct(names)
    return ", ".join(names[:shown]) + and_more(len(names) - shown)


def and_more(count: int) -> str:
    """A suffix such as " and 2 more", or "" if `count` is not positive."""
    if count > 0:
        return f" and {count:,} more"
    return ""
