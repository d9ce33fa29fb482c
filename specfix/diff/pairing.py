"""Matches the operations, responses and media types of an old spec with those of a new one."""

import re

from specfix.spec import Body, Operation, Schema, Spec
from specfix.spec.media import essence

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_UTF_8 = re.compile(r';charset="?utf-8"?')


def counterparts(old: Spec, new: Spec) -> dict[str, str]:
    """The new label of each old operation that is still there.

    "GET /pets/{id}" can become "GET /pets/{petId}", since both stand for the same URLs.
    """
    old_labels = old.operations_and_callbacks
    new_labels = new.operations_and_callbacks
    pairs = {label: label for label in old_labels if label in new_labels}

    unpaired = {}
    for label in new_labels:
        if label not in pairs:
            unpaired[_without_names(label)] = label
    for label in old_labels:
        if label not in pairs and _without_names(label) in unpaired:
            pairs[label] = unpaired.pop(_without_names(label))
    return pairs


def _without_names(label: str) -> str:
    return _PLACEHOLDER.sub("{}", label)


def renamed_parameters(old: Operation, new: Operation) -> dict[str, str]:
    """The new name of each path parameter that has another name in an operation's counterpart."""
    if old.path == new.path:
        return {}
    names = zip(_PLACEHOLDER.findall(old.path), _PLACEHOLDER.findall(new.path), strict=True)
    return {before: after for before, after in names if before != after}


def response_for(operation: Operation, status: str) -> Body | None:
    """The response for a status, or for its range such as 2XX.

    `default` stands for a success only if no other response does.
    """
    responses = operation.responses
    if status in responses:
        return responses[status]
    for key, response in responses.items():
        if key.upper() == f"{status[:1]}XX":
            return response
    if is_success(status) and not any(map(is_success, responses)):
        return responses.get("default")
    return None


def is_success(status: str) -> bool:
    """Whether a status, or a range such as 2XX, is one of success."""
    return status.startswith("2")


def schema_for(body: Body, media_type: str) -> Schema | None:
    """The schema of a media type, however that is spelt, or of a wildcard that covers it."""
    if media_type in body.content:
        return body.content[media_type]
    schemas = {_normalised(key): schema for key, schema in body.content.items()}
    wanted = _normalised(media_type)
    family = essence(wanted).partition("/")[0]
    for key in (wanted, f"{family}/*", "*/*"):
        if key in schemas:
            return schemas[key]
    return None


def _normalised(media_type: str) -> str:
    """A media type without its usual charset. Other parameters, such as a version, count."""
    return _UTF_8.sub("", media_type.lower().replace(" ", ""))
