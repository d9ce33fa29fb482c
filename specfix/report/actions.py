"""The overlay actions in a report: after a `regen`, in a review, and against a new upstream.

An action's outcome is "applied" if it changed the spec, "redundant" if it changes nothing,
"skipped" if its schema is absent and it has `if-missing: skip`, and "broken" if it fails to apply.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from specfix.errors import counted
from specfix.pipeline.actions import ActionRow
from specfix.pipeline.changes import ChangeRow
from specfix.report.blocks import Block, Cell, Code, Link, Mark, Paragraph, Row, Table
from specfix.report.names import first_few

_OUTCOMES = ("broken", "applied", "redundant", "skipped")


def applied_actions(
    rows: Sequence[ActionRow], changes: Sequence[ChangeRow], max_rows: int | None
) -> Iterator[Block]:
    """Each action with what it changed. All broken ones are shown, and `max_rows` others."""
    if not rows:
        yield Paragraph("No overlays.")
        return

    changes_by_action = defaultdict(list)
    for change in changes:
        changes_by_action[change.action].append(change)

    table_rows: list[Row] = []
    for row in _chosen(rows, max_rows):
        action = row.result.action
        effect = _effect(changes_by_action[action], action.subject)
        is_proven = row.proofs and all(proof.holds for proof in row.proofs)
        evidence = "proven" if is_proven else ""
        table_rows.append((Mark(row.result.outcome), Code(action.subject), effect, evidence))
    yield Table("", ("Outcome", "Action", "Change", "Evidence"), table_rows)

    text = f"{counted(len(rows), 'action')}: {_outcome_counts(rows)}."
    if len(table_rows) < len(rows):
        text += " --verbose lists all."
    yield Paragraph(text)


def _chosen(rows: Sequence[ActionRow], max_rows: int | None) -> list[ActionRow]:
    """The actions to show, sorted by outcome.

    Applied and redundant ones are picked alternately, so that a short table has some of each.
    """
    by_outcome = defaultdict(list)
    for row in rows:
        by_outcome[row.result.outcome].append(row)

    candidates: list[ActionRow] = []
    for turn in zip_longest(by_outcome["applied"], by_outcome["redundant"]):
        candidates += filter(None, turn)
    candidates += by_outcome["skipped"]
    chosen = by_outcome["broken"] + candidates[:max_rows]
    return sorted(chosen, key=lambda row: _OUTCOMES.index(row.result.outcome))


def _effect(changes: Sequence[ChangeRow], action_subject: str) -> Cell:
    """The first of an action's changes, and the number of the others."""
    if not changes:
        return ""
    first = changes[0]
    name = ".".join(first.change.subject.path) or first.change.subject.schema or ""
    *_, last_part = name.split(".")
    # What changed is named only if the action's own cell does not already end in that name.
    lead = ""
    if not action_subject.endswith(last_part):
        lead = f"{name}:"
    others = ""
    if len(changes) > 1:
        others = f"(and {len(changes) - 1} more)"
    return Mark(first.level), lead, first.change.detail, others


def _outcome_counts(rows: Sequence[ActionRow]) -> str:
    """Such as "1 broken, 4 applied"."""
    counts = Counter(str(row.result.outcome) for row in rows)
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in _OUTCOMES if counts[outcome])


def reviewed_actions(rows: Sequence[ActionRow]) -> Table:
    """The actions that a pull request edits, or whose outcome calls for a look."""
    return _table("Actions", [row for row in rows if row.edit or _needs_a_look(row)])


def replayed_actions(rows: Sequence[ActionRow], is_brief: bool) -> Iterator[Block]:
    """The outcomes of the actions when they are applied to a new upstream."""
    built_in = []
    retired = []
    to_look_at = []
    unchanged = []
    for row in rows:
        # A user cannot edit a built-in action, and needs to see it only if it stops the update.
        if is_brief and row.result.action.is_builtin and row.result.outcome != "broken":
            built_in.append(row)
        elif row.edit:
            # The only edit that an update makes is to remove an action that is no longer needed.
            retired.append(row.result.action.subject)
        elif _needs_a_look(row):
            to_look_at.append(row)
        else:
            unchanged.append(row)

    yield _table("Actions to look at", to_look_at)
    if retired:
        subjects = first_few(retired) if is_brief else ", ".join(retired)
        yield Paragraph(f"No longer needed: {subjects}.")
    if not is_brief:
        yield _table_of_outcomes(f"Actions with the same outcome ({len(unchanged)})", unchanged)
    elif unchanged:
        yield Paragraph(f"{counted(len(unchanged), 'action')} with the same outcome.")
    if built_in:
        yield _built_in_summary(built_in)


def _needs_a_look(row: ActionRow) -> bool:
    return row.has_new_outcome or row.upstream_changed or row.result.outcome == "broken"


def _built_in_summary(rows: list[ActionRow]) -> Paragraph:
    text = f"Built-in actions: {_outcome_counts(rows)}."
    changed = [row for row in rows if row.has_new_outcome]
    if changed:
        text += f" {len(changed)} changed outcome."
    return Paragraph(text)


def _table_of_outcomes(title: str, rows: list[ActionRow]) -> Table:
    table_rows: list[Row] = []
    for row in rows:
        table_rows.append((Mark(row.result.outcome), Code(row.result.action.subject)))
    return Table(title, ("Outcome", "Action"), table_rows, is_minor=True)


def _table(title: str, rows: list[ActionRow]) -> Table:
    table_rows: list[Row] = []
    for row in rows:
        action = row.result.action
        reason = action.description or "No reason is given.", Link(action.link)
        table_rows.append(
            (row.edit or "", _outcome(row), Code(action.subject), reason, _notes(row))
        )
    columns = ("Edit", "Outcome", "Action", "Reason", "Notes")
    return Table(f"{title} ({len(rows)})", columns, table_rows)


def _outcome(row: ActionRow) -> Cell:
    outcome = Mark(row.result.outcome)
    if row.edit == "removed":
        return "was", outcome
    if row.has_new_outcome:
        return outcome, f"(was {row.previous})"
    return outcome


def _notes(row: ActionRow) -> Cell:
    notes = [f"{proof.file} {proof.message}." for proof in row.proofs]
    if row.upstream_changed:
        notes.append("Upstream changed its target.")
    is_newly_redundant = row.has_new_outcome and row.result.outcome == "redundant"
    if is_newly_redundant and not row.result.action.is_builtin:
        notes.append("It can be retired.")
    return tuple(notes)
