"""Which operation, response or media type of an old spec is which of a new one."""

import re

from specfix.spec import Body, Operation, Schema, Spec
from specfix.spec.media import essence

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def counterparts(old: Spec, new: Spec) -> dict[str, str]:
    """New labels by old ones. The names of a path's parameters make no other URL."""
    before, after = old.operations_and_callbacks, new.operations_and_callbacks
    pairs = {label: label for label in before if label in after}
    by_shape = {_PLACEHOLDER.sub("{}", label): label for label in after if label not in pairs}
    for label in before if by_shape else ():
        if label not in pairs and (found := by_shape.pop(_PLACEHOLDER.sub("{}", label), None)):
            pairs[label] = found
    return pairs


def renamed_parameters(old: Operation, new: Operation) -> dict[str, str]:
    """New names by old ones, for the parameters of two counterparts' paths."""
    if old.path == new.path:
        return {}
    names = zip(_PLACEHOLDER.findall(old.path), _PLACEHOLDER.findall(new.path), strict=True)
    return {before: after for before, after in names if before != after}


def response_for(operation: Operation, status: str) -> Body | None:
    """A status's own, or its range's. `default` stands for a success only if nothing else does."""
    responses = operation.responses
    if status in responses:
        return responses[status]
    by_range = next((r for key, r in responses.items() if key.upper() == f"{status[:1]}XX"), None)
    is_default = status[:1] == "2" and not any(key[:1] == "2" for key in responses)
    return by_range or (responses.get("default") if is_default else None)


def schema_for(body: Body, media_type: str) -> Schema | None:
    """That of a media type, however it is spelt, or of a wildcard that covers it."""
    if media_type in body.content:
        return body.content[media_type]
    known = {_plain(key): schema for key, schema in body.content.items()}
    wanted = _plain(media_type)
    keys = wanted, f"{essence(wanted).partition('/')[0]}/*", "*/*"
    return next((known[key] for key in keys if key in known), None)


def _plain(media_type: str) -> str:
    """Other parameters, such as a version, make another type."""
    return re.sub(r';charset="?utf-8"?', "", media_type.lower().replace(" ", ""))
