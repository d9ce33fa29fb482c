"""The findings in a report: faults in payloads, traffic and overlays, and a probe's verdicts.

A verdict is what `specfix probe` saw a Kubernetes server do when a field was left out.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from specfix.commands.result import FindingRow
from specfix.report.blocks import Code, Mark, Row, Table

_FAULTS_THAT_CRASH = ("required-missing", "wrong-type", "undeclared-null", "not-in-enum")
# For these, the message only repeats the title and the field, unless it has a "Did you mean?".
_SELF_EXPLANATORY = ("undeclared-null", "unknown-property")
# The server refuses the object without the field, or fills in Go's zero value, such as "" or 0.
_MINOR_VERDICTS = ("required", "zero-filled")


def finding_tables(command: str, rows: Sequence[FindingRow]) -> Iterator[Table]:
    """The tables that suit a command's findings."""
    # Only the findings in recorded traffic name operations.
    if any(row.operations for row in rows):
        yield from _traffic_tables(rows)
    elif command == "probe":
        yield from _probe_tables(rows)
    else:
        table_rows = [_finding_row(command, row) for row in rows]
        yield Table("", ("Finding", "Where", "Path", "Message"), table_rows)


def _by_id(rows: Sequence[FindingRow]) -> dict[str, list[FindingRow]]:
    by_id = defaultdict(list)
    for row in rows:
        by_id[row.id].append(row)
    return by_id


def _finding_row(command: str, row: FindingRow) -> Row:
    label = row.id
    if command == "lint":
        label = "error" if row.is_failure else "warning"
    message = [row.message]
    if row.schema:
        message.append(f"In {row.schema}.")
    if row.times > 1:
        message.append(f"({row.times:,} times)")
    return Mark(label), Code(str(row.place)), Code(row.path), tuple(message)


def _probe_tables(rows: Sequence[FindingRow]) -> Iterator[Table]:
    """A table for each verdict."""
    for verdict, findings in _by_id(rows).items():
        table_rows: list[Row] = []
        for row in findings:
            field = f"{row.schema}.{row.property}" if row.schema else str(row.place)
            table_rows.append((Code(field), row.message))
        title = f"{verdict.replace('-', ' ').capitalize()} ({len(findings)})"
        is_minor = verdict in _MINOR_VERDICTS
        yield Table(title, ("Field", "What happens"), table_rows, is_minor)


def _traffic_tables(rows: Sequence[FindingRow]) -> Iterator[Table]:
    """A table for each kind of fault in recorded traffic. Those that crash a client come first."""
    by_id = _by_id(rows)
    for fault in sorted(by_id, key=lambda fault: (fault not in _FAULTS_THAT_CRASH, fault)):
        most_frequent_first = sorted(by_id[fault], key=lambda row: -row.times)
        table_rows = list(map(_traffic_row, most_frequent_first))
        columns = ("Fault", "Times", "Operations", "First at")
        yield Table(f"{fault} ({len(table_rows)})", columns, table_rows, is_minor=True)


def _traffic_row(row: FindingRow) -> Row:
    field = ".".join(filter(None, (row.schema, row.property)))
    message = row.message
    has_suggestion = "?" in message
    if field and row.id in _SELF_EXPLANATORY and not has_suggestion:
        message = ""

    operations = ""
    if row.operations:
        operations = row.operations[0]
    if len(row.operations) > 1:
        operations += f" and {len(row.operations) - 1} more"
    return (Code(field), message), f"{row.times:,}x", Code(operations), Code(str(row.place))
