"""Checks a recorded request or reply against its operation: status, body and media type."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from specfix.check.finding import Finding
from specfix.check.samples import Sample
from specfix.errors import SpecfixError, did_you_mean
from specfix.spec import Body, Operation, Schema, Spec
from specfix.spec.dialects import SWAGGER
from specfix.spec.media import essence, is_json, preference

_STATUSES_WITHOUT_BODY = (204, 205, 304)


class Expectation(NamedTuple):
    """The schema to check a sample's body against, and the findings made before that check."""

    schema: Schema | None
    """None if the value is not to be judged."""
    findings: list[Finding]


def operation_named(spec: Spec, name: str) -> Operation:
    """Return the operation with this operationId or label ("GET /pets"), or else raise."""
    known = {operation.id: operation for operation in spec.operations.values() if operation.id}
    known |= spec.operations
    method, _, path = name.strip().partition(" ")
    operation = known.get(name) or known.get(f"{method.upper()} {path.strip()}")
    if operation:
        return operation
    next_step = did_you_mean(name, known, 'Write it as the spec does, such as "GET /pets/{id}".')
    raise SpecfixError.at(spec.name, f"There is no operation {name!r}.", next_step)


def body_for(spec: Spec, sample: Sample) -> Body | None:
    """Return the request body or the response that describes a sample, or None if none does."""
    if not sample.about.operation:
        return None
    operation = spec.operations.get(sample.about.operation)
    status = sample.about.status
    if operation is None:
        return None
    is_request = not sample.about.has_status
    if is_request:
        return operation.body
    responses = {key.upper(): response for key, response in operation.responses.items()}
    for key in (str(status), f"{status // 100}XX", "DEFAULT"):
        if key in responses:
            return responses[key]
    return None


def is_form(spec: Spec, sample: Sample) -> bool:
    """Whether Swagger describes a sample's body by form fields, and so without a schema."""
    body = body_for(spec, sample)
    return body is not None and bool(body.fields)


def expectation_for(spec: Spec, sample: Sample) -> Expectation:
    """The schema of a request's or a reply's body, and the faults of its status and media type."""
    about = sample.about
    operation = spec.operations.get(about.operation)
    if operation is None:
        return _expect_only_fault(sample, "unknown-operation", "The spec has no such operation.")
    body = body_for(spec, sample)
    is_reply = about.has_status
    if body is None and is_reply:
        return _expect_only_fault(
            sample, "undeclared-status", f"The spec lacks the status {about.status}."
        )
    is_without_body = operation.method == "HEAD" or about.status in _STATUSES_WITHOUT_BODY
    if about.content == "unknown" or is_without_body:
        return Expectation(None, [])

    if about.content == "empty":
        if body is not None and _must_have_content(body, about.status):
            return _expect_only_fault(sample, "body-missing", f"The {about.side} has no body.")
        return Expectation(None, [])
    if body is None or not body.content:
        # A redirect's body is only a note for a browser.
        if 300 <= about.status < 400 and about.content != "json":
            return Expectation(None, [])
        message = f"The {about.side} has a body that the spec does not describe."
        return _expect_only_fault(sample, "undeclared-body", message)
    return _expectation_for_content(spec, sample, body.content)


def _expectation_for_content(
    spec: Spec, sample: Sample, content: Mapping[str, Schema]
) -> Expectation:
    about = sample.about
    findings = []
    schema = _schema_for(content, about.media_type)
    if schema is None:
        message = f"The spec lacks the media type {about.media_type} for the {about.side}."
        findings.append(_fault(sample, "undeclared-media-type", message))
        if spec.dialect == SWAGGER:
            # In Swagger, one schema serves every media type.
            schema = next(iter(content.values()))
    if schema is None or about.content == "other":
        return Expectation(None, findings)

    target = spec.resolve(schema)
    if target.format == "binary":
        # A file may hold anything, even JSON.
        return Expectation(None, findings)
    if about.content == "malformed":
        # Plain text is often sent under JSON's media type, which is no fault for a string.
        if target.types != ("string",):
            message = f"The {about.side} says that it is JSON, and is not."
            findings.append(_fault(sample, "not-json", message))
        return Expectation(None, findings)
    return Expectation(schema, findings)


def _fault(sample: Sample, finding_id: str, message: str) -> Finding:
    return Finding(finding_id, sample, (), message, value=sample.data)


def _expect_only_fault(sample: Sample, finding_id: str, message: str) -> Expectation:
    return Expectation(None, [_fault(sample, finding_id, message)])


def _must_have_content(body: Body, status: int) -> bool:
    """Whether an empty body is a fault. `status` is 0 for a request."""
    is_success = 200 <= status < 300
    if not is_success:
        # Only a request's body can be `required`, so an empty error reply is no fault.
        return body.required
    # A client crashes on an empty success only if it must parse that as JSON.
    for media_type, schema in body.content.items():
        is_text = not schema.ref and schema.types == ("string",)
        if is_text or not is_json(media_type):
            return False
    return bool(body.content)


def _schema_for(content: Mapping[str, Schema], media_type: str) -> Schema | None:
    """Return the schema of the most specific matching media type, or None if none matches.

    A body without a media type gets the schema of the preferred type.
    """
    if not media_type:
        return content[min(content, key=preference)]
    matching = []
    for declared in content:
        # A bracket is dropped, since fnmatch would take it for the start of a wildcard.
        if fnmatchcase(media_type, essence(declared).replace("[", "")):
            matching.append(declared)
    if not matching:
        return None
    # The fewest wildcards win, and then the fewest parameters.
    return content[min(matching, key=lambda declared: (declared.count("*"), len(declared)))]
