"""Release notes for the people who use a generated package, in its Python names."""

from collections import Counter
from collections.abc import Iterator, Sequence

from specfix.commands.result import Result
from specfix.errors import counted
from specfix.escaping import markdown_code, markdown_text
from specfix.pipeline.changes import OLDER_SERVERS, ChangeRow
from specfix.report.causes import rank
from specfix.report.names import distinct, short_name

_SECTIONS = {
    "breaking": "Breaking changes",
    "caution": "Changes to check",
    "safe": "New and widened",
}
_DETAILS_IN_PYTHON_TERMS = {"schema-added": "New class.", "schema-removed": "The class is gone."}


def release_notes(results: Sequence[Result]) -> str:
    """The text for `update --notes`."""
    paragraphs: list[str] = []
    for result in results:
        paragraphs += _paragraphs_of(result)
    return "\n\n".join(paragraphs) + "\n"


def _paragraphs_of(result: Result) -> Iterator[str]:
    yield f"# {markdown_text(result.package or '')}"
    if result.changes is None:
        yield "The changes are unknown, since no earlier upstream was pinned."
        return
    if not result.changes:
        yield "Nothing has changed."
        return

    yield f"This is a {result.bump} release."
    for level, title in _SECTIONS.items():
        rows = [row for row in result.changes if row.level == level]
        if rows:
            yield f"## {title}"
            yield "\n".join(distinct(_list_items(sorted(rows, key=rank))))
    if result.bump == "patch":
        yield "Only descriptions have changed."
    elif any(row.level == "docs" for row in result.changes):
        yield "Descriptions have changed too."


def _list_items(rows: list[ChangeRow]) -> Iterator[str]:
    """The items of a section. Operations that have no method in the package are only counted."""
    # A removed operation is counted under the larger part of the API that was removed with it.
    # An operation without such a part, as every new one is, is counted under None.
    operations_by_api: Counter[str | None] = Counter()
    for row in rows:
        is_whole_operation = row.change.id in ("operation-added", "operation-removed")
        if is_whole_operation and not row.python:
            lost_api = row.lost_with()
            operations_by_api[lost_api.name if lost_api else None] += 1
        else:
            yield _list_item(row)

    for api, count in operations_by_api.items():
        if api is None:
            yield f"- {counted(count, 'new operation')}."
        else:
            yield f"- {markdown_code(api)}: {counted(count, 'removed operation')}."


def _list_item(row: ChangeRow) -> str:
    change = row.change
    # The old name comes first, since readers search their programs for it.
    name = row.old_python or row.new_python or short_name(row)

    text = change.detail
    if row.python:
        text = _DETAILS_IN_PYTHON_TERMS.get(change.id, text)
    text = text.replace(f"{name} is ", "It is ", 1)
    names_an_argument = "(" in name
    is_about_a_whole_part = change.subject.part and not change.subject.path
    if row.python and is_about_a_whole_part and not names_an_argument:
        # The name of a method alone does not say which part changed, such as "response 200".
        text = f"{change.subject.part}: {text}"
    if row.endangers_replies:
        text += f" {OLDER_SERVERS}"
    return f"- {markdown_code(name)}: {markdown_text(text)}"
