"""Fixes for an operation as a whole: its statuses, its media types, and the shape of its bodies."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from specfix.check.finding import Finding
from specfix.check.fixes import Fixer
from specfix.check.infer import Inferrer
from specfix.check.judge import Judge
from specfix.check.samples import Sample
from specfix.document import Json, Location, list_at, mapping_at, text_at, value_at
from specfix.spec import Body, Operation
from specfix.spec.dialects import SWAGGER
from specfix.spec.media import kind_of
from specfix.spec.shapes import Record

_JSON = "application/json"


class ExchangeFixer:
    """Each fix is a list of actions, and the reason for them."""

    def __init__(
        self, judge: Judge, samples: Sequence[Sample], fixer: Fixer, inferrer: Inferrer
    ) -> None:
        self._judge, self._spec, self._samples = judge, judge.spec, samples
        self._fixer, self._inferrer = fixer, inferrer
        self._is_swagger = judge.spec.dialect == SWAGGER

    def reframed(self, findings: list[Finding]) -> list[Finding]:
        """One sample's findings, or one in their place if its schema is meant for something else.

        To mend them one by one would spoil a schema that is right wherever else it is used.
        """
        first = findings[0]
        sample, about = first.sample, first.sample.about
        operation = self._spec.operations.get(about.operation)
        body = operation and self._judge.body_for(sample)
        if not operation or not body:
            return findings
        has_success = any(each.startswith("2") for each in operation.responses)
        if about.status // 100 == 2 and has_success and body is operation.responses.get("default"):
            return [Finding("undeclared-status", sample, (), first.message)]
        for each in findings:
            is_outermost = each.id == "unknown-property" and len(each.location) == 1
            if is_outermost and each.record and _is_wrapped(sample.data, each.record):
                site = self._judge.site_of(sample)
                whole = Finding("wrong-type", sample, (), first.message, value=sample.data)
                return [whole._replace(site=site, origin=site)]
        return findings

    def likely_at(self, site: Location) -> str:
        """The named schema of a value, or of its items. A value of another shape may hold it."""
        written = self._spec.written_at(site)
        name = (self._spec.resolve(written).items or written).ref
        return name if name and name in self._spec.raw_schemas else ""

    def place_of(self, finding: Finding) -> Location:
        """What a finding about a status, a body or a media type would edit."""
        about = finding.sample.about
        operation = self._spec.operations.get(about.operation)
        if operation is None or finding.location:
            return ()
        if finding.id == "undeclared-status":
            return (*operation.location, "responses", str(about.status))
        if finding.id == "undeclared-media-type" and self._is_swagger:
            return (*operation.location, "produces" if about.status else "consumes")
        body = self._judge.body_for(finding.sample)
        if finding.id == "undeclared-body" and body and not self._may_get_content(body):
            return self._own_place(operation, body)
        return body.location if body else (*operation.location, "requestBody")

    def case_of(self, finding: Finding) -> str:
        """For a body of another shape, its operation's label. Otherwise empty.

        Such a body is each operation's own fault, even if they share a response.
        """
        is_reshaped = (
            finding.id == "wrong-type" and not finding.location and finding.value is not None
        )
        return finding.sample.about.operation if is_reshaped else ""

    def fix(self, alike: list[Finding]) -> tuple[list[Json], str] | None:
        """None for a fault that lies within a body."""
        first = alike[0]
        about = first.sample.about
        operation = self._spec.operations.get(about.operation)
        if operation is None or first.location:
            return None
        samples, body = [each.sample for each in alike], self._judge.body_for(first.sample)
        if first.id == "undeclared-status":
            return self._status(operation, samples), f"{operation.label} answered {about.status}."
        if first.id == "undeclared-body" and body and not self._may_get_content(body):
            own = {"description": body.description, **self._content(samples, self._named_as(body))}
            actions = self._fixer.replace(self._own_place(operation, body), ["$ref"], own)
            return actions, f"The {about.side} of {operation.label} has a body."
        if first.id == "undeclared-body" and (body or not self._is_swagger):
            at = body.location if body else operation.location
            content = self._content(samples)
            actions = self._fixer.update(at, content if body else {"requestBody": content})
            return actions, f"The {about.side} has a body."
        if first.id == "undeclared-media-type" and body:
            actions = self._media_types(first, body, samples)
            return actions, f"The {about.side} came in another media type."
        if first.id == "body-missing" and body and not about.status:
            actions = self._fixer.update(body.location, {"required": False})
            return actions, f"{operation.label} accepted a request without a body."
        if self.case_of(first) and body and (actions := self._reshaped(operation, body, alike)):
            return actions, f"The {about.side} of {operation.label} has another shape."
        return None

    def _may_get_content(self, body: Body) -> bool:
        """Not if it is shared with a status that has no body, or is a schema by mistake."""
        statuses = self._users[body.location]
        is_mixed = len({each[:1] for each in statuses} & {"2", "4"}) > 1 or "204" in statuses
        return not is_mixed and not self._named_as(body)

    def _named_as(self, body: Body) -> str:
        """The schema that an operation refers to in the place of a response, if it does."""
        name = str(body.location[-1])
        return name if self._spec.locations.get(name) == body.location else ""

    def _own_place(self, operation: Operation, body: Body) -> Location:
        key = next((key for key, each in operation.responses.items() if each is body), None)
        return (*operation.location, *(("responses", key) if key else ("requestBody",)))

    def _status(self, operation: Operation, samples: list[Sample]) -> list[Json]:
        status = str(samples[0].about.status)
        response = {"description": "Seen in real traffic.", **self._content(samples)}
        if status in self._usual_errors:
            response = {"$ref": self._usual_errors[status]}
        return self._fixer.update(operation.location, {"responses": {status: response}})

    @cached_property
    def _usual_errors(self) -> dict[str, str]:
        """By status, the shared response that most other operations give for that error."""
        uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for operation in self._spec.operations.values():
            written = mapping_at(self._spec.root, *operation.location, "responses")
            for status, raw in written.items():
                body, ref = operation.responses.get(status), text_at(raw, "$ref")
                if status[:1] in ("4", "5") and ref and body and self._may_get_content(body):
                    uses[status][ref] += 1
        return {status: refs.most_common(1)[0][0] for status, refs in uses.items()}

    def _content(self, samples: list[Sample], likely: str = "") -> dict[str, Json]:
        """The keys with which a response, or OpenAPI 3's request body, describes these bodies."""
        by_type: defaultdict[str, list[Sample]] = defaultdict(list)
        for each in samples:
            if each.about.content in ("json", "other"):
                fallback = _JSON if each.about.content == "json" else "*/*"
                by_type[each.about.media_type or fallback].append(each)
        if not by_type:
            return {}
        if self._is_swagger:
            bodies = [each for alike in by_type.values() for each in alike]
            return {"schema": self._schema(bodies, likely)}
        return {
            "content": {
                key: {"schema": self._schema(each, likely)} for key, each in by_type.items()
            }
        }

    def _schema(self, samples: list[Sample], likely: str) -> Json:
        if values := [each.data for each in samples if each.about.content == "json"]:
            return self._inferrer.schema_for(values, likely)
        kinds = {kind_of(each.about.media_type) for each in samples}
        if kinds <= {"form", "multipart"}:
            return {"type": "object"}
        return {"type": "string"} | ({} if kinds == {"text"} else {"format": "binary"})

    def _media_types(self, first: Finding, body: Body, samples: list[Sample]) -> list[Json]:
        if not self._is_swagger:
            names = (self.likely_at(each.location) for each in body.content.values())
            likely = next(filter(None, names), "")
            return self._fixer.update(body.location, self._content(samples, likely))
        *at, key = self.place_of(first)
        seen = list(dict.fromkeys(each.about.media_type for each in samples))
        # An operation's own list takes the place of the spec's.
        has_own = bool(list_at(self._spec.root, *at, key))
        return self._fixer.update(tuple(at), {key: seen if has_own else [*body.content, *seen]})

    def _reshaped(self, operation: Operation, body: Body, alike: list[Finding]) -> list[Json]:
        """If no body had the spec's shape, that is replaced. Otherwise it is only widened."""
        first, status = alike[0], alike[0].sample.about.status
        if not first.site or self._json_bodies[operation.label, status] > len(alike):
            return []
        values = [each.value for each in alike]
        if all(each in ([], {}) for each in values):
            # Some servers write "nothing" so, whatever the shape.
            return []
        schema = self._inferrer.schema_for(values, self.likely_at(first.site))
        if len(self._users[body.location]) == 1:
            return self._fixer.replace(first.site[:-1], ["schema"], {"schema": schema})
        # Other operations share this response, and nothing says that they are wrong too.
        shared = value_at(self._spec.root, body.location)
        own = _with(shared, first.site[len(body.location) :], schema)
        return self._fixer.replace(self._own_place(operation, body), ["$ref"], own)

    @cached_property
    def _json_bodies(self) -> Counter[tuple[str, int]]:
        bodies = (each for each in self._samples if each.about.content == "json")
        return Counter((b.about.operation, b.about.status) for b in bodies if b.data is not None)

    @cached_property
    def _users(self) -> dict[Location, list[str]]:
        """For each body and response, the status under which each operation has it."""
        users = defaultdict(list)
        for operation in self._spec.operations.values():
            for status, body in (("", operation.body), *operation.responses.items()):
                if body:
                    users[body.location].append(status)
        return users


def _is_wrapped(data: Json, record: Record) -> bool:
    """Whether an object has none of a record's properties, and one within it has mostly those."""
    known = record.members.keys()
    inner = (each[0] if list_at(each) else each for each in data.values())
    return known.isdisjoint(data) and any(
        len(known & mapping_at(each).keys()) * 2 > len(mapping_at(each)) for each in inner
    )


def _with(raw: Json, path: Location, value: Json) -> Json:
    """A copy of `raw` that has `value` at `path`."""
    return {**raw, path[0]: _with(raw[path[0]], path[1:], value)} if path else value
