"""Samples against a spec: each one's status, media type and body."""

from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from specfix.check.by_models import check_sample, may_be_data, show_enum
from specfix.check.discretion import without_data_keys
from specfix.check.effort import Effort
from specfix.check.finding import Finding
from specfix.check.samples import Sample
from specfix.check.vocabulary import Vocabulary
from specfix.document import (
    Json,
    Location,
    from_pointer,
    list_at,
    mapping_at,
    show,
    text_at,
    type_name,
    value_at,
)
from specfix.errors import SpecfixError, did_you_mean
from specfix.spec import Body, Operation, Schema, Spec
from specfix.spec.bounds import BOUNDS
from specfix.spec.dialects import SWAGGER
from specfix.spec.flatten import flatten
from specfix.spec.media import essence, is_json, preference
from specfix.spec.model import Direction
from specfix.spec.parts import located
from specfix.spec.references import objects_in
from specfix.spec.shaper import Shaper
from specfix.spec.trail import properties_in

if TYPE_CHECKING:
    from specfix.spec.strict.validator import StrictValidator as Letter
    from specfix.spec.strict.violations import Violation

_IDS = {
    **dict.fromkeys(("additionalProperties", "unevaluatedProperties"), "unknown-property"),
    **dict.fromkeys(("enum", "const"), "not-in-enum"),
    "required": "required-missing",
    "type": "wrong-type",
    "format": "wrong-format",
    "pattern": "pattern-mismatch",
    "oneOf": "several-alternatives",
    "anyOf": "no-alternative",
}
_BOUNDS = BOUNDS | {"multipleOf", "uniqueItems"}
_MESSAGES = {
    "undeclared-null": "Null, which the spec does not allow.",
    "required-missing": "Required, but missing.",
    "several-alternatives": "It fits several members of a `oneOf`.",
    "no-alternative": "It has the tag of no member of its union.",
}
_WITHOUT_BODY = (204, 205, 304)


class Judge:
    """Judges by one spec: by what its models can read, or with `strict` by its letter."""

    def __init__(self, spec: Spec, effort: Effort | None = None) -> None:
        self.spec = spec
        self.vocabulary = Vocabulary(spec.root)
        self.effort = effort or Effort()
        self.unjudged = 0
        """The number of values that were too deep or too odd to be judged."""
        self._letters: dict[Direction | None, Letter] = {}
        self._hint_for = cache(self._hint)

    @cached_property
    def shaper(self) -> Shaper:
        """Made on demand: `regen` has judges even where no action has evidence."""
        shaper = Shaper(self.spec)
        for name, raw in self.spec.raw_schemas.items():
            # A union lends its shared properties to its members, as it does in the models.
            if "discriminator" in mapping_at(raw):
                shaper.shape_of(name)
        return shaper

    @property
    def unapplied(self) -> set[Location]:
        """The keywords that `strict` has met and could not apply."""
        return {at for each in self._letters.values() for at in each.definitions.unapplied}

    @property
    def undecided(self) -> set[Location]:
        """The patterns that took too long to tell whether a value matches."""
        return {at for letter in self._letters.values() for at in letter.undecided}

    def findings(self, sample: Sample, strict: bool) -> list[Finding]:
        """Every way in which a sample does not fit. Raises if nothing says what it is."""
        return self._judged(sample, partial(self._of_value, strict=strict))

    def findings_by_letter(self, sample: Sample) -> list[Finding]:
        """What `strict` can add to a sample's findings, without the cost of finding those again."""
        return self._judged(sample, self._by_letter)

    def _judged(
        self, sample: Sample, of_value: Callable[[Sample, Schema], list[Finding]]
    ) -> list[Finding]:
        schema, findings = (
            self._of_exchange(sample) if sample.about.operation else self._of_payload(sample)
        )
        if schema is not None:
            self.effort.begin(sample.document)
            try:
                findings += of_value(sample, schema)
            except (RecursionError, ValueError):
                self.unjudged += 1
        return without_data_keys(findings, self.vocabulary)

    def body_for(self, sample: Sample) -> Body | None:
        """What the spec says of a sample's side of its operation."""
        operation, status = self.spec.operations[sample.about.operation], sample.about.status
        if not status:
            return operation.body
        responses = {key.upper(): each for key, each in operation.responses.items()}
        keys = (str(status), f"{status // 100}XX", "DEFAULT")
        return next((responses[key] for key in keys if key in responses), None)

    def is_form(self, sample: Sample) -> bool:
        """Whether Swagger describes a sample's body by form fields, and so without a schema."""
        body = sample.about.operation in self.spec.operations and self.body_for(sample)
        return bool(body and body.fields)

    def site_of(self, sample: Sample) -> Location:
        """Where the schema of an exchange's body is written."""
        schema, _ = self._of_exchange(sample)
        return _written_at(schema) if schema else ()

    def _of_payload(self, sample: Sample) -> tuple[Schema | None, list[Finding]]:
        if name := sample.about.schema or self.spec.schema_for(sample.kind):
            target = self.spec.find(name)
            if target is None:
                return None, [Finding("unknown-kind", sample, (), f"The spec has no {name}.")]
            at = self.spec.locations.get(name) or located(self.spec.root, from_pointer(name))
            return Schema(at, ref=name), []
        if all(sample.kind) and self.spec.kinds:
            wanted = " ".join(sample.kind)
            message = f"The spec has no {wanted}. {self._hint_for(wanted)}"
            return None, [Finding("unknown-kind", sample, (), message)]
        message = "Nothing says which schema this payload is of."
        next_step = "Give it apiVersion and kind, or use --schema or --operation."
        raise SpecfixError.at(sample.document.place(sample.location), message, next_step)

    def _hint(self, kind: str) -> str:
        return did_you_mean(kind, map(" ".join, self.spec.kinds), "Name a schema with --schema.")

    def _of_exchange(self, sample: Sample) -> tuple[Schema | None, list[Finding]]:
        about, side = sample.about, sample.about.side

        def fault(finding_id: str, message: str) -> list[Finding]:
            return [Finding(finding_id, sample, (), message, value=sample.data)]

        if about.operation not in self.spec.operations:
            return None, fault("unknown-operation", "The spec has no such operation.")
        operation, body = self.spec.operations[about.operation], self.body_for(sample)
        if body is None and about.status:
            return None, fault("undeclared-status", f"The spec lacks the status {about.status}.")
        if (
            about.content == "unknown"
            or operation.method == "HEAD"
            or about.status in _WITHOUT_BODY
        ):
            return None, []
        if about.content == "empty":
            is_success = 200 <= about.status < 300
            is_due = body and (_needs_json(body.content) if is_success else body.required)
            return None, fault("body-missing", f"The {side} has no body.") if is_due else []
        if body is None or not body.content:
            # A redirect's body is only a note for a browser.
            is_note = 300 <= about.status < 400 and about.content != "json"
            message = f"The {side} has a body that the spec does not describe."
            return None, [] if is_note else fault("undeclared-body", message)
        schema, findings = _schema_for(body.content, about.media_type), []
        if schema is None:
            message = f"The spec lacks the media type {about.media_type} for the {side}."
            findings = fault("undeclared-media-type", message)
            # In Swagger one schema serves every media type.
            schema = next(iter(body.content.values())) if self.spec.dialect == SWAGGER else None
        if schema is None or about.content == "other" or self._is_raw(schema, about.content):
            return None, findings
        if about.content == "malformed":
            return None, [
                *findings,
                *fault("not-json", f"The {side} says that it is JSON, and is not."),
            ]
        return schema, findings

    def _is_raw(self, schema: Schema, content: str) -> bool:
        """A file may hold JSON, and text is often sent under JSON's media type."""
        target = self.spec.resolve(schema)
        return target.format == "binary" or (content == "malformed" and target.types == ("string",))

    def _of_value(self, sample: Sample, schema: Schema, strict: bool) -> list[Finding]:
        is_named = schema.ref in self.spec.raw_schemas and not schema.nullable
        shape = self.shaper.shape_of(schema.ref or "") if is_named else self.shaper.shape_at(schema)
        findings = [self._placed(f, schema) for f in check_sample(sample, shape, self.effort)]
        if strict and not self.is_form(sample):
            by_letter = self._by_letter(sample, schema)
            # JSON Schema allows other properties, but no generated class has them.
            unknown = [each for each in findings if each.id == "unknown-property"]
            unknown = self._of_the_same_member(unknown, by_letter)
            typos = {each.location for each in findings if each.is_typo}
            told = {each.location for each in unknown}
            forbidden = {f.location: f.keyword for f in by_letter if f.id == "unknown-property"}
            unknown = [f._replace(keyword=forbidden.get(f.location, "")) for f in unknown]
            findings = unknown + [
                each._replace(is_typo=each.location in typos)
                for each in by_letter
                if each.id != "unknown-property" or each.location not in told
            ]
        return findings

    def _by_letter(self, sample: Sample, schema: Schema) -> list[Finding]:
        violations = self._letter(sample).violations(sample.data, _written_at(schema))
        return _without_repeats([self._finding(sample, each) for each in violations])

    def _of_the_same_member(self, unknown: list[Finding], others: list[Finding]) -> list[Finding]:
        """Without what the models say of a union's member that the letter did not choose.

        The letter, too, finds the unknown properties of a closed schema, if it chose that one.
        """
        found = {each.location for each in others if each.id == "unknown-property"}
        faulty = {f.location[:size] for f in others for size in range(len(f.location) + 1)}
        return [
            each
            for each in unknown
            if each.location in found
            or each.location[:-1] not in faulty
            or value_at(self.spec.root, (*each.origin, "additionalProperties")) is not False
        ]

    def _letter(self, sample: Sample) -> "Letter":
        from specfix.check.masks import MASKED
        from specfix.spec.strict.validator import StrictValidator as Letter

        direction: Direction | None = "reply" if sample.about.is_reply else "request"
        direction = direction if sample.about.has_direction else None
        if direction not in self._letters:
            self._letters[direction] = Letter(
                self.shaper, direction, self.effort.patterns, self.effort.spend, MASKED
            )
        return self._letters[direction]

    def _placed(self, finding: Finding, root: Schema) -> Finding:
        """A finding of the models, with the place in the spec that a fix would edit."""
        record, key = finding.record, finding.key
        if finding.id == "unknown-property" or (
            finding.id == "required-missing" and not _is_null(finding)
        ):
            at = record.schema.location if record else ()
            return finding._replace(site=at, origin=at)
        schema: object = root if key is None else None
        if record and key:
            schema = (
                record.members[key].schema if key in record.members else record.schema.additional
            )
        for step in finding.within:
            holders = _alternatives(self.spec, schema) if isinstance(schema, Schema) else ()
            schema = next(filter(None, (getattr(each, step) for each in holders)), None)
        if not isinstance(schema, Schema):
            return finding
        site = _written_at(schema)
        subject = self._subject(site) if key is None else ()
        return finding._replace(
            site=site, origin=self.spec.resolve(schema).location, subject=subject
        )

    def _finding(self, sample: Sample, violation: "Violation") -> Finding:
        keyword, location, value, site, origin = violation
        if keyword in _BOUNDS and keyword not in mapping_at(self.spec.root, *origin):
            # The bounds of an integer's format.
            keyword = "format"
            violation = violation._replace(keyword=keyword)
        finding_id = "out-of-bounds" if keyword in _BOUNDS else _IDS.get(keyword, "keyword-unmet")
        if value is None and keyword in ("type", "enum", "const"):
            finding_id = "undeclared-null"
        is_keyed = finding_id in ("required-missing", "unknown-property")
        key = str(location[-1]) if is_keyed else None
        subject = (*self._subject(origin), key) if key is not None else self._subject(site)
        is_data = False
        if finding_id == "not-in-enum":
            listed = self._listed(violation)
            is_data = may_be_data(sample, value, listed)
        message = _MESSAGES.get(finding_id) or self._message(violation, finding_id, is_data)
        finding = Finding(
            finding_id, sample, location, message, key=key, value=value, is_data=is_data
        )
        site = origin if is_keyed else site
        return finding._replace(site=site, origin=origin, keyword=keyword, subject=subject)

    def _listed(self, violation: "Violation") -> list[Json]:
        """The values of the `enum` or the `const` that is not met."""
        at = (*violation.origin, violation.keyword)
        if violation.keyword == "enum":
            return list_at(self.spec.root, *at)
        return [value_at(self.spec.root, at)]

    def _message(self, violation: "Violation", finding_id: str, is_data: bool) -> str:
        keyword, location, value, _, origin = violation
        demand = value_at(self.spec.root, (*origin, keyword))
        if finding_id == "unknown-property":
            return f"Unknown property {location[-1]!r}."
        if finding_id == "wrong-type":
            wanted = " or ".join(map(str, list_at(demand))) or text_at(demand)
            wanted = wanted or "a member of its union"
            return f"Expected {wanted}, got {type_name(value)}."
        if finding_id == "not-in-enum":
            shown = "The value" if is_data else show(value)
            return f"{shown} is not one of {show_enum(self._listed(violation))}."
        is_short = isinstance(demand, str | int | float)
        return f"It does not meet `{keyword}`{f': {show(demand)}' if is_short else ''}."

    def _subject(self, location: Location) -> tuple[str, ...]:
        """The schema around a location, and the properties that lead there."""
        path = properties_in(location)
        if owner := self.shaper.trail_to(location).owner:
            return owner, *path
        if location[0] == "paths" and len(location) > 4:
            side = f"response {location[4]}" if location[3] == "responses" else "request body"
            return f"{str(location[2]).upper()} {location[1]}, {side}", *path
        section_and_name = location[1:3] if location[0] == "components" else location[:2]
        return "/".join(map(str, section_and_name)), *path

    @cached_property
    def enum_values(self) -> set[str]:
        """The strings that the spec itself lists, and which are therefore no secret."""
        nodes = [node for _, node in objects_in(self.spec.root)]
        values = (
            v
            for n in nodes
            for v in (
                *list_at(n, "enum"),
                n.get("const"),
                *mapping_at(n, "discriminator", "mapping"),
            )
        )
        return {each for each in values if isinstance(each, str)}


def operation_named(spec: Spec, name: str) -> Operation:
    """By a label such as "GET /pets", or by its operationId. Raises if there is none."""
    method, _, path = name.strip().partition(" ")
    known = {each.id: each for each in spec.operations.values() if each.id} | spec.operations
    if found := known.get(name) or known.get(f"{method.upper()} {path.strip()}"):
        return found
    next_step = did_you_mean(name, known, 'Write it as the spec does, such as "GET /pets/{id}".')
    raise SpecfixError.at(spec.name, f"There is no operation {name!r}.", next_step)


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    """A null fails both `type` and `enum`, and is one fault."""
    keys = ((f.location if f.id == "undeclared-null" else n) for n, f in enumerate(findings))
    return list(dict(zip(keys, findings, strict=True)).values())


def _is_null(finding: Finding) -> bool:
    """Whether a required property is there, and null."""
    return value_at(finding.sample.data, finding.location) is None


def _needs_json(content: Mapping[str, Schema]) -> bool:
    return bool(content) and all(
        is_json(media_type) and (s.ref or s.types != ("string",))
        for media_type, s in content.items()
    )


def _schema_for(content: Mapping[str, Schema], actual: str) -> Schema | None:
    """The most exact of the media types that match. A body without one is taken for any."""
    if not actual:
        return content[min(content, key=preference)]
    fitting = [each for each in content if fnmatchcase(actual, essence(each).replace("[", ""))]
    return content[min(fitting, key=lambda each: (each.count("*"), len(each)))] if fitting else None


def _written_at(schema: Schema) -> Location:
    """A Schema stands for the only member of a wrapper. This is the wrapper's own location."""
    at = schema.location
    while at[-2:] in (("allOf", 0), ("oneOf", 0), ("anyOf", 0), ("oneOf", 1), ("anyOf", 1)):
        at = at[:-2]
    return at


def _alternatives(spec: Spec, schema: Schema) -> Iterator[Schema]:
    whole = flatten(spec, schema)
    yield whole
    yield from (flatten(spec, each) for each in (*whole.one_of, *whole.any_of))
