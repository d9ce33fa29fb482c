"""Compares the operations of two specs. A change that several operations share is merged.

An operation's *label* is its method and path, such as "GET /pets". A parameter's label is its
place and name, such as "query limit".
"""

from collections.abc import Callable, Hashable, Iterator

from specfix.diff.change import Change, Site, Subject
from specfix.diff.keywords import keyword_changes, without_keys
from specfix.diff.pairing import (
    counterparts,
    is_success,
    renamed_parameters,
    response_for,
    schema_for,
)
from specfix.diff.parameters import (
    ParameterComparer,
    deprecation_changes,
    prose_and_keyword_changes,
    requirement_changes,
)
from specfix.diff.schemas import SchemaComparer
from specfix.diff.security import asks_for_less, requirements_of
from specfix.diff.wording import required_or_optional, transition
from specfix.document import same
from specfix.spec import Body, Operation, Schema
from specfix.spec.sections import crosses_swagger

_THE_OPERATION = Subject()
"""The subject of a change to an operation as a whole, before its label is filled in."""


def operation_changes(
    schemas: SchemaComparer, cause_of: Callable[[Change], object]
) -> Iterator[Change]:
    """The removed operations, the added ones, and then the changes within the others.

    `cause_of` returns what caused a change, such as an overlay's action. Changes with different
    causes are not merged.
    """
    old_operations = schemas.old.operations_and_callbacks
    new_operations = schemas.new.operations_and_callbacks
    new_labels = counterparts(schemas.old, schemas.new)

    for label, operation in old_operations.items():
        if label not in new_labels:
            subject = Subject(operations=(label,))
            site = Site.of_value(operation.location)
            yield Change("operation-removed", subject, site, "The operation is gone.")

    paired = set(new_labels.values())
    for label, operation in new_operations.items():
        if label not in paired:
            subject = Subject(operations=(label,))
            site = Site.of_value(operation.location)
            yield Change("operation-added", subject, site, "New operation.")

    comparer = _OperationComparer(schemas)
    merger = _Merger(cause_of)
    for label, old in old_operations.items():
        if label not in new_labels:
            continue
        new = new_operations[new_labels[label]]
        # A corrected spec shares with upstream each operation that no overlay touched.
        if old is not new:
            for change in comparer.compare(old, new):
                merger.add(change, label)
    yield from merger.changes()


class _Merger:
    """Merges equal changes to several operations into one change that lists them all."""

    def __init__(self, cause_of: Callable[[Change], object]) -> None:
        self._cause_of = cause_of
        self._changes: dict[Hashable, Change] = {}
        self._labels: dict[Hashable, list[str]] = {}

    def add(self, change: Change, label: str) -> None:
        """Add a change to the operation `label`."""
        # The anchor is a location within one operation, and would keep equal changes apart.
        subject = change.subject._replace(anchor=())
        if change.id == "description-changed" and not subject.part:
            # Each operation's description is a change of its own, though the wording is equal.
            subject = subject._replace(operations=(label,))
        key = change.id, change.case, subject, change.detail, self._cause_of(change)
        self._changes.setdefault(key, change)
        self._labels.setdefault(key, []).append(label)

    def changes(self) -> Iterator[Change]:
        for key, change in self._changes.items():
            labels = tuple(dict.fromkeys(self._labels[key]))
            yield change._replace(subject=change.subject._replace(operations=labels))


class _OperationComparer:
    """Finds the changes within two operations. Their subjects do not name the operation yet."""

    def __init__(self, schemas: SchemaComparer) -> None:
        self._schemas = schemas
        self._parameters = ParameterComparer(schemas)
        self._is_only_one_swagger = crosses_swagger(schemas.old, schemas.new)

    def compare(self, old: Operation, new: Operation) -> Iterator[Change]:
        if old.id != new.id:
            site = Site(old.location, new.location, ("operationId",))
            detail = transition("operationId", old.id, new.id)
            yield Change("operation-id-changed", _THE_OPERATION, site, detail)
        yield from deprecation_changes(old, new, _THE_OPERATION)
        yield from _security_changes(old, new)
        yield from self._keyword_changes(old, new)

        # The server calls a webhook, so there the client receives requests and sends replies.
        request = Subject(direction="received" if new.is_webhook else "sent")
        yield from self._parameter_changes(old, new, request)
        yield from self._body_changes(old.body, new.body, request._replace(part="request body"))
        for status in {**old.responses, **new.responses}:
            yield from self._response_changes(old, new, status)

    def _keyword_changes(self, old: Operation, new: Operation) -> Iterator[Change]:
        if same(old.keywords, new.keywords):
            return
        ignored = []
        if self._is_only_one_swagger:
            # Only Swagger 2.0 has `schemes`, so its absence on the other side is no change.
            ignored.append("schemes")
        if not old.is_webhook:
            # Callbacks are compared as operations of their own, except those of a webhook.
            ignored.append("callbacks")
        before = without_keys(old.keywords, *ignored)
        after = without_keys(new.keywords, *ignored)
        yield from keyword_changes(before, after, _THE_OPERATION, old.location, new.location)

    def _parameter_changes(
        self, old: Operation, new: Operation, request: Subject
    ) -> Iterator[Change]:
        new_labels = {}
        for old_name, new_name in renamed_parameters(old, new).items():
            new_labels[f"path {old_name}"] = f"path {new_name}"
            subject = request._replace(part=f"path {old_name}")
            # The name is in the key of the path, two steps above the operation.
            site = Site(old.location[:-2], new.location[:-2], (old.path, new.path))
            detail = f"It is now called {new_name}. The URLs are the same."
            yield Change("parameter-renamed", subject, site, detail)

        parameters = {}
        for label, parameter in old.parameters.items():
            parameters[new_labels.get(label, label)] = parameter
        yield from self._parameters.compare(parameters, new.parameters, "parameter", request)

    def _body_changes(
        self, old: Body | None, new: Body | None, subject: Subject
    ) -> Iterator[Change]:
        if old is not None and new is not None:
            yield from requirement_changes("body", old, new, subject)
            yield from self._changes_within(old, new, subject)
        elif new is not None:
            detail = f"New {required_or_optional(new.required)} body."
            case = "required" if new.required else ""
            yield Change("body-added", subject, Site.of_value(new.location), detail, case)
        elif old is not None:
            yield Change("body-removed", subject, Site.of_value(old.location), "The body is gone.")

    def _response_changes(self, old: Operation, new: Operation, status: str) -> Iterator[Change]:
        subject = Subject(
            part=f"response {status}", direction="sent" if new.is_webhook else "received"
        )
        site = Site((*old.location, "responses"), (*new.location, "responses"), (status,))
        if status not in old.responses:
            yield Change("response-added", subject, site, "New response.")
        elif status not in new.responses:
            case = "success" if _loses_a_success(old, new, status) else ""
            yield Change("response-removed", subject, site, "The response is gone.", case)

        # A range or `default` may stand for the status on one side.
        before = response_for(old, status)
        after = response_for(new, status)
        if before is not None and after is not None:
            yield from self._changes_within(before, after, subject)

    def _changes_within(self, old: Body, new: Body, subject: Subject) -> Iterator[Change]:
        """The changes within a request body or a response."""
        if old.description != new.description or old.keywords or new.keywords:
            yield from prose_and_keyword_changes(old, new, subject)
        yield from self._content_changes(old, new, subject)
        if old.fields:
            yield from self._form_field_changes(old, new, subject)
        yield from self._parameters.compare(old.headers, new.headers, "header", subject)

    def _content_changes(self, old: Body, new: Body, subject: Subject) -> Iterator[Change]:
        """The changes to media types and their schemas. A shared schema is compared only once."""
        compared = set()
        for media_type in {**old.content, **new.content}:
            before = schema_for(old, media_type)
            after = schema_for(new, media_type)
            if before is None:
                site = _site_of_media_type(old, new, media_type)
                yield Change("media-type-added", subject, site, f"Now also as {media_type}.")
            elif after is None:
                site = _site_of_media_type(old, new, media_type)
                yield Change("media-type-removed", subject, site, f"No longer as {media_type}.")
            elif (id(before), id(after)) not in compared:
                compared.add((id(before), id(after)))
                if not _are_the_same_reference(before, after):
                    yield from self._schemas.compare(before, after, subject)

        if old.content and new.content and not compared:
            # The two share no media type, but the data may well be the same.
            before = next(iter(old.content.values()))
            after = next(iter(new.content.values()))
            yield from self._schemas.compare(before, after, subject)

    def _form_field_changes(self, old: Body, new: Body, subject: Subject) -> Iterator[Change]:
        """The changes to how form fields are serialized. The form's schema covers the rest."""
        for name, before in old.fields.items():
            if name not in new.fields:
                continue
            field = subject._replace(path=(name,))
            for change in self._parameters.serialization_changes(before, new.fields[name], field):
                if change.id != "description-changed":
                    yield change


def _site_of_media_type(old: Body, new: Body, media_type: str) -> Site:
    return Site((*old.location, "content"), (*new.location, "content"), (media_type,))


def _security_changes(old: Operation, new: Operation) -> Iterator[Change]:
    if old.security == new.security:
        return
    if requirements_of(old.security) != requirements_of(new.security):
        site = Site(old.location, new.location, ("security",))
        detail = transition("security", old.security, new.security)
        case = "extended" if asks_for_less(old.security, new.security) else ""
        yield Change("security-changed", _THE_OPERATION, site, detail, case)


def _loses_a_success(old: Operation, new: Operation, status: str) -> bool:
    """Whether a removed response was a success, and no other response replaces it."""
    stood_for_200 = response_for(old, "200") is old.responses[status]
    if not is_success(status) and not stood_for_200:
        return False
    if response_for(new, status) is not None:
        return False
    if status.isdigit():
        return True
    # The status is a range or `default`, and a 200 takes the place of those.
    return response_for(new, "200") is None


def _are_the_same_reference(old: Schema, new: Schema) -> bool:
    """Whether both are nothing but a reference to one schema. Most bodies are, so this is quick."""
    if old.ref is None:
        return False
    return old == Schema(old.location, old.ref) and new == Schema(new.location, old.ref)
