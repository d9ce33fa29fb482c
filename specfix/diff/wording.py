"""Sentences that say how something changed."""

from specfix.document import ABSENT, Json, show


def transition(what: str, before: Json, after: Json) -> str:
    """Such as "The maximum went from 2 to 1." Either value may be ABSENT."""
    if before is ABSENT:
        return f"Now has {what}: {show(after)}."
    if after is ABSENT:
        return f"No longer has {what}: {show(before)}."
    if show(before) == show(after):
        # They differ only in what is too long to show.
        return f"The {what} changed."
    return f"The {what} went from {show(before)} to {show(after)}."


def now_or_no_longer(is_so: bool, what: str) -> str:
    """Such as "Now required." or "No longer required."."""
    if is_so:
        return f"Now {what}."
    return f"No longer {what}."


def required_or_optional(is_required: bool) -> str:
    """The word for whether something must be there."""
    return "required" if is_required else "optional"
