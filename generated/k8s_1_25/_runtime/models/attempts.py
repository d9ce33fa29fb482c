"""A cache that lets each class try each object only once within a union.

The members of a union often hold the same classes. If each member read them anew,
nested unions would take exponential time.

An attempt is one call of a class's codec to convert one object. The cache of their
results and errors is `options.attempts`, which the outermost union creates.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any

from .codecs import Codec, Policy, Reading
from .errors import ModelError


def once(
    codec: Codec,
    attempt: Callable[[Any, Any], Any],
    value: Any,
    options: Reading | Policy,
) -> Any:
    """Return `attempt(value, options)`. Within a union, cache the result or error."""
    attempts = options.attempts
    if attempts is None:
        # The value is not within a union, so it is tried only once anyway.
        return attempt(value, options)

    # The cache itself, the last field of a Reading or a Policy, is no part of the key.
    other_options = options[:-1]
    key = (codec, id(value), other_options)
    if key in attempts:
        outcome, _ = attempts[key]
    else:
        try:
            outcome = attempt(value, options)
        except ModelError as error:
            outcome = copy(error)
        # The value is kept too, so that no other object can get its id.
        attempts[key] = (outcome, value)

    if isinstance(outcome, ModelError):
        # A copy, since each caller adds its own path to it.
        raise copy(outcome)
    return outcome
