"""Release notes for the people who use a generated package, in its Python names."""

from collections.abc import Iterator, Sequence

from specfix.commands.result import Result
from specfix.errors import counted
from specfix.escaping import markdown_code, markdown_text
from specfix.pipeline.changes import OLDER_SERVERS, ChangeRow
from specfix.report.causes import rank, short_name

_SECTIONS = {
    "breaking": "Breaking changes",
    "caution": "Changes to check",
    "safe": "New and widened",
}
_WORDING = {"schema-added": "New class.", "schema-removed": "The class is gone."}


def release_notes(results: Sequence[Result]) -> str:
    """The text for `update --notes`."""
    return "\n\n".join(part for result in results for part in _parts(result)) + "\n"


def _parts(result: Result) -> Iterator[str]:
    yield f"# {markdown_text(result.package or '')}"
    if result.changes is None:
        yield "The changes are unknown, since no earlier upstream was pinned."
        return
    yield f"This is a {result.bump} release." if result.changes else "Nothing has changed."
    for level, title in _SECTIONS.items():
        rows = sorted((row for row in result.changes if row.level == level), key=rank)
        if lines := list(dict.fromkeys(_lines(rows))):
            yield from (f"## {title}", "\n".join(lines))
    if any(row.level == "docs" for row in result.changes):
        yield (
            "Descriptions have changed too."
            if result.bump != "patch"
            else "Only descriptions have changed."
        )


def _lines(rows: list[ChangeRow]) -> Iterator[str]:
    # An operation that has no method concerns the package's users only as part of a whole API.
    counts: dict[tuple[str, str], int] = {}
    for row in rows:
        change = row.change
        if change.id in ("operation-added", "operation-removed") and not row.python:
            api = row.lost_with()
            key = (api.name if api else "", "removed" if api else "new")
            counts[key] = counts.get(key, 0) + 1
            continue
        # A program that is to be adapted has the old name.
        name = row.old_python or row.new_python or short_name(row)
        part = f"{change.subject.part}: " if change.subject.part and not change.subject.path else ""
        detail = _WORDING.get(change.id, change.detail) if row.python else change.detail
        warning = f" {OLDER_SERVERS}" if row.endangers_replies else ""
        detail = detail.replace(f"{name} is ", "It is ", 1)
        text = part * bool(row.python and "(" not in name) + detail + warning
        yield f"- {markdown_code(name)}: {markdown_text(text)}"
    for (name, state), count in counts.items():
        where = f"{markdown_code(name)}: " if name else ""
        yield f"- {where}{counted(count, f'{state} operation')}."
