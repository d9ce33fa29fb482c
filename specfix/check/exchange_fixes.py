"""Fixes for an operation as a whole: its statuses, its media types, and the shape of its bodies.

A finding's `location` is its path within the body, so it is empty for all the faults fixed here.
Its `site` is where the spec declares the schema. Its `origin` is where that leads if it is a
`$ref`, and is otherwise the same place.

A `Body` is the spec's request body or response, which several operations may share by `$ref`.
`likely` names a schema that a body probably contains, which the `Inferrer` then tries first.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from specfix.check.exchanges import body_for, expectation_for
from specfix.check.finding import Finding
from specfix.check.fixes import Fixer
from specfix.check.infer import Inferrer
from specfix.check.places import written_location
from specfix.check.samples import Sample
from specfix.document import Json, Location, list_at, mapping_at, value_at
from specfix.spec import Body, Operation, Spec
from specfix.spec.dialects import SWAGGER
from specfix.spec.media import kind_of
from specfix.spec.references import reference_in
from specfix.spec.shapes import Record

_DEFAULT_MEDIA_TYPES = {"json": "application/json", "other": "*/*"}
"""For each kind of content that a spec can describe, the media type to use if none was recorded."""


class ExchangeFix(NamedTuple):
    """Some actions, and the reason for them."""

    actions: list[Json]
    reason: str


class ExchangeFixer:
    """Fixes the statuses, media types and bodies of operations, but no value inside a body."""

    def __init__(self, spec: Spec, samples: Sequence[Sample], inferrer: Inferrer) -> None:
        self._spec = spec
        self._samples = samples
        self._inferrer = inferrer
        self._fixer = Fixer(spec)
        self._is_swagger = spec.dialect == SWAGGER

    def reframed(self, findings: list[Finding]) -> list[Finding]:
        """Return one sample's findings, or a single finding if the whole schema is the wrong one.

        That is so if a success falls under a `default` response that describes errors, or if the
        body is an envelope around the expected object. Fixing each property would then spoil a
        schema that is right everywhere else.
        """
        sample = findings[0].sample
        message = findings[0].message
        body = body_for(self._spec, sample)
        if body is None:
            return findings

        responses = self._spec.operations[sample.about.operation].responses
        is_success = sample.about.status // 100 == 2
        has_own_success = any(status.startswith("2") for status in responses)
        if is_success and has_own_success and body is responses.get("default"):
            # Beside a 2xx response, `default` describes the errors.
            return [Finding("undeclared-status", sample, (), message)]

        for finding in findings:
            is_outermost = finding.id == "unknown-property" and len(finding.location) == 1
            if is_outermost and finding.record and _is_wrapped(sample.data, finding.record):
                schema = expectation_for(self._spec, sample).schema
                site = written_location(schema) if schema else ()
                whole = Finding("wrong-type", sample, (), message, value=sample.data)
                # The fault is in the choice of schema, so `origin` does not follow the `$ref`.
                return [whole._replace(site=site, origin=site)]
        return findings

    def likely_at(self, site: Location) -> str:
        """Return the name that the schema at `site`, or its `items`, refers to, or else "".

        If a body has another shape than the spec says, it probably still contains that schema.
        """
        schema = self._spec.written_at(site)
        name = (self._spec.resolve(schema).items or schema).ref
        if name is None or name not in self._spec.raw_schemas:
            return ""
        return name

    def place_of(self, finding: Finding) -> Location:
        """Return what the fix for a status, a body or a media type would edit, or else ()."""
        about = finding.sample.about
        operation = self._spec.operations.get(about.operation)
        if operation is None or finding.location:
            return ()
        if finding.id == "undeclared-status":
            return (*operation.location, "responses", str(about.status))
        if finding.id == "undeclared-media-type" and self._is_swagger:
            return (*operation.location, _media_types_key(finding.sample))
        body = body_for(self._spec, finding.sample)
        if body is None:
            return (*operation.location, "requestBody")
        if finding.id == "undeclared-body" and not self._has_one_purpose(body):
            # `_add_body` leaves such a body alone, and replaces the operation's `$ref` to it.
            return _own_place(operation, body)
        return body.location

    def reshaped_operation(self, finding: Finding) -> str:
        """Return the operation's label if the whole body has the wrong type, and otherwise "".

        Such a fault is fixed for each operation separately, even if several share the response.
        """
        if finding.id == "wrong-type" and not finding.location and finding.value is not None:
            return finding.sample.about.operation
        return ""

    def fix(self, alike: list[Finding]) -> ExchangeFix | None:
        """Return the fix for the findings of one fault, or None if the fault is inside a body."""
        first = alike[0]
        about = first.sample.about
        operation = self._spec.operations.get(about.operation)
        if operation is None or first.location:
            return None
        samples = [finding.sample for finding in alike]
        body = body_for(self._spec, first.sample)

        if first.id == "undeclared-status":
            actions = self._add_status(operation, samples)
            return ExchangeFix(actions, f"{operation.label} answered {about.status}.")
        if first.id == "undeclared-body":
            return self._add_body(operation, body, samples)
        if body is None:
            return None
        if first.id == "undeclared-media-type":
            actions = self._add_media_types(operation, body, samples)
            return ExchangeFix(actions, f"The {about.side} came in another media type.")
        is_request = not about.has_status
        if first.id == "body-missing" and is_request:
            actions = self._fixer.update(body.location, {"required": False})
            return ExchangeFix(actions, f"{operation.label} accepted a request without a body.")
        if self.reshaped_operation(first):
            actions = self._replace_shape(operation, body, alike)
            if actions:
                reason = f"The {about.side} of {operation.label} has another shape."
                return ExchangeFix(actions, reason)
        return None

    def _add_status(self, operation: Operation, samples: list[Sample]) -> list[Json]:
        status = str(samples[0].about.status)
        if status in self._usual_errors:
            response = {"$ref": self._usual_errors[status]}
        else:
            response = {"description": "Seen in real traffic.", **self._content(samples)}
        return self._fixer.update(operation.location, {"responses": {status: response}})

    def _add_body(
        self, operation: Operation, body: Body | None, samples: list[Sample]
    ) -> ExchangeFix | None:
        side = samples[0].about.side
        if body is None and self._is_swagger:
            # Swagger has no `requestBody` to add.
            return None
        if body is None:
            update = {"requestBody": self._content(samples)}
            actions = self._fixer.update(operation.location, update)
            return ExchangeFix(actions, f"The {side} has a body.")
        if self._has_one_purpose(body):
            # The content is then taken to be right for every operation that shares the body.
            actions = self._fixer.update(body.location, self._content(samples))
            return ExchangeFix(actions, f"The {side} has a body.")
        # The operation gets a response of its own, in the place of the one that it refers to.
        own = {"description": body.description, **self._content(samples, self._schema_name(body))}
        actions = self._fixer.replace(_own_place(operation, body), ["$ref"], own)
        return ExchangeFix(actions, f"The {side} of {operation.label} has a body.")

    def _add_media_types(
        self, operation: Operation, body: Body, samples: list[Sample]
    ) -> list[Json]:
        if not self._is_swagger:
            likely = ""
            for schema in body.content.values():
                likely = likely or self.likely_at(schema.location)
            return self._fixer.update(body.location, self._content(samples, likely))

        key = _media_types_key(samples[0])
        media_types = list(dict.fromkeys(sample.about.media_type for sample in samples))
        if not list_at(self._spec.root, *operation.location, key):
            # An operation's own list takes the place of the spec's, so it starts with that.
            media_types = [*body.content, *media_types]
        return self._fixer.update(operation.location, {key: media_types})

    def _replace_shape(self, operation: Operation, body: Body, alike: list[Finding]) -> list[Json]:
        """Replace a body's schema if no sample fits it. Otherwise return no actions.

        A schema that some samples fit is widened instead, by the `Suggester`.
        """
        site = alike[0].site
        status = alike[0].sample.about.status
        sample_count = self._json_sample_counts[operation.label, status]
        some_sample_fits = sample_count > len(alike)
        if not site or some_sample_fits:
            return []
        values = [finding.value for finding in alike]
        if all(value in ([], {}) for value in values):
            # Some servers send [] or {} for "no result", whatever the usual shape.
            return []

        schema = self._inferrer.schema_for(values, self.likely_at(site))
        is_used_once = len(self._statuses[body.location]) == 1
        if is_used_once:
            return self._fixer.replace(site[:-1], ["schema"], {"schema": schema})
        # Other operations share this response, and nothing says that they are wrong too.
        shared = value_at(self._spec.root, body.location)
        own = _copy_with(shared, site[len(body.location) :], schema)
        return self._fixer.replace(_own_place(operation, body), ["$ref"], own)

    def _has_one_purpose(self, body: Body) -> bool:
        """Whether a body describes one kind of message, so that one content suits all its uses."""
        statuses = self._statuses[body.location]
        first_digits = {status[:1] for status in statuses}
        # A success and a client's error do not have the same content, and a 204 has none at all.
        # A response that serves them is a placeholder, such as a shared "empty".
        if {"2", "4"} <= first_digits or "204" in statuses:
            return False
        # A `$ref` may wrongly lead to a schema, whose own purpose is to describe values.
        is_really_a_schema = bool(self._schema_name(body))
        return not is_really_a_schema

    def _schema_name(self, body: Body) -> str:
        """Return the schema's name if a body's `$ref` wrongly leads to a schema, or else ""."""
        name = str(body.location[-1])
        return name if self._spec.locations.get(name) == body.location else ""

    def _content(self, samples: list[Sample], likely: str = "") -> dict[str, Json]:
        """The keys with which a response, or OpenAPI 3's request body, describes these bodies."""
        bodies = [sample for sample in samples if sample.about.content in _DEFAULT_MEDIA_TYPES]
        if not bodies:
            return {}
        if self._is_swagger:
            return {"schema": self._schema_for(bodies, likely)}
        by_media_type = defaultdict(list)
        for sample in bodies:
            media_type = sample.about.media_type or _DEFAULT_MEDIA_TYPES[sample.about.content]
            by_media_type[media_type].append(sample)
        content = {}
        for media_type, alike in by_media_type.items():
            content[media_type] = {"schema": self._schema_for(alike, likely)}
        return {"content": content}

    def _schema_for(self, samples: list[Sample], likely: str) -> Json:
        values = [sample.data for sample in samples if sample.about.content == "json"]
        if values:
            return self._inferrer.schema_for(values, likely)
        kinds = {kind_of(sample.about.media_type) for sample in samples}
        if kinds <= {"form", "multipart"}:
            return {"type": "object"}
        if kinds == {"text"}:
            return {"type": "string"}
        return {"type": "string", "format": "binary"}

    @cached_property
    def _usual_errors(self) -> dict[str, str]:
        """By status, the reference to the response that most operations give for that error."""
        uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for operation in self._spec.operations.values():
            written = mapping_at(self._spec.root, *operation.location, "responses")
            for status, response in operation.responses.items():
                ref = reference_in(written.get(status))
                is_error = status.startswith(("4", "5"))
                # A response that also has another purpose does not say what this error looks like.
                if ref and is_error and self._has_one_purpose(response):
                    uses[status][ref] += 1
        return {status: refs.most_common(1)[0][0] for status, refs in uses.items()}

    @cached_property
    def _json_sample_counts(self) -> Counter[tuple[str, int]]:
        """By operation and status, the number of samples whose body is JSON other than null."""
        counts: Counter[tuple[str, int]] = Counter()
        for sample in self._samples:
            if sample.about.content == "json" and sample.data is not None:
                counts[sample.about.operation, sample.about.status] += 1
        return counts

    @cached_property
    def _statuses(self) -> dict[Location, list[str]]:
        """By a body's location, the status of each of its uses. A request has the status ""."""
        statuses = defaultdict(list)
        for operation in self._spec.operations.values():
            if operation.body:
                statuses[operation.body.location].append("")
            for status, response in operation.responses.items():
                statuses[response.location].append(status)
        return statuses


def _media_types_key(sample: Sample) -> str:
    """Swagger's key for the media types of replies or of requests, whichever the sample is."""
    is_reply = sample.about.has_status
    return "produces" if is_reply else "consumes"


def _own_place(operation: Operation, body: Body) -> Location:
    """Where an operation refers to a body that it may share."""
    for status, response in operation.responses.items():
        if response is body:
            return (*operation.location, "responses", status)
    return (*operation.location, "requestBody")


def _is_wrapped(data: Json, record: Record) -> bool:
    """Whether `data` is an envelope: it has none of a record's keys, but holds such a record."""
    properties = record.members.keys()
    if not properties.isdisjoint(data):
        return False
    for value in data.values():
        if list_at(value):
            value = value[0]
        keys = mapping_at(value).keys()
        has_mostly_known_keys = len(properties & keys) > len(keys) / 2
        if has_mostly_known_keys:
            return True
    return False


def _copy_with(raw: Json, path: Location, value: Json) -> Json:
    """A copy of `raw` that has `value` at `path`."""
    if not path:
        return value
    key = path[0]
    return {**raw, key: _copy_with(raw[key], path[1:], value)}
