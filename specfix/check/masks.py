"""The values that a recorder has masked. Nothing is known of them, so nothing is judged."""

import re

from specfix.document import ABSENT, Json, list_at, mapping_at, text_at, value_at

MASKED = "\0masked\0"
"""Stands in a sample for each masked value, of whatever type."""
MASK = "REDACTED"
"""What a generated client writes in the place of a secret."""

# A client of specfix 0.1 marked nothing, and wrote 0 for each number under such a name.
_UNMARKED_SECRET_NAME = re.compile(
    r"""
    ( pass(word|wd|phrase|code)? | secret | token | credential | auth(orization)? | cookie
    | (api|access|private|secret|subscription)[-_]?key | signature | session | otp
    | ^key | ^sig    # only as the whole name
    )
    s? \]? $         # at the end of the name, as in `tokens` or `user[token]`
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_by_a_client(har: Json) -> bool:
    """Whether a generated client wrote a HAR file."""
    return text_at(har, "log", "creator", "name") == "specfix"


def has_marks(entry: Json) -> bool:
    """Whether an entry of a HAR file says what is masked in it."""
    return bool(mapping_at(entry, "_masked"))


def with_marked_values(data: Json, entry: Json, side: str) -> Json:
    """Put MASKED wherever an entry says that the body of its request or response is masked."""
    for pointer in list_at(entry, "_masked", side):
        # A JSON pointer starts with "/". The empty pointer means the whole body.
        steps = []
        for step in str(pointer).split("/")[1:]:
            steps.append(step.replace("~1", "/").replace("~0", "~"))
        if not steps:
            return MASKED
        parent = value_at(data, tuple(steps[:-1]))
        key = steps[-1]
        if isinstance(parent, dict) and key in parent:
            parent[key] = MASKED
        elif isinstance(parent, list) and value_at(parent, (key,)) is not ABSENT:
            parent[int(key)] = MASKED
    return data


def with_unmarked_masks(value: Json, is_secret: bool = False) -> Json:
    """Put MASKED for each value that a client of specfix 0.1 may have masked.

    `is_secret` says that the value lies under a key that looks like the name of a secret.
    """
    if isinstance(value, list):
        return [with_unmarked_masks(item, is_secret) for item in value]
    if isinstance(value, dict):
        members = {}
        for key, item in value.items():
            # A number under a plural, such as `max_tokens`, is a count and was not masked.
            is_count = type(item) is int and key.lower().endswith("s")
            hides = not is_count and bool(_UNMARKED_SECRET_NAME.search(key))
            members[key] = with_unmarked_masks(item, is_secret or hides)
        return members
    if isinstance(value, str) and MASK in value:
        return MASKED
    if is_secret and type(value) is int and value == 0:
        return MASKED
    return value


def with_plain_masks(value: Json) -> Json:
    """Put MASKED for each string that is just REDACTED, as people and other tools write."""
    if isinstance(value, list):
        return [with_plain_masks(item) for item in value]
    if isinstance(value, dict):
        return {key: with_plain_masks(item) for key, item in value.items()}
    return MASKED if value == MASK else value


def count_masked(value: Json) -> int:
    """The number of masked values within a value."""
    count = 0
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list):
            pending += value
        elif value == MASKED:
            count += 1
    return count
