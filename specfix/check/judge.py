"""Checks samples against one spec.

The default check reports what the generated models would refuse or not know. The strict check also
validates against JSON Schema's exact rules, including bounds, patterns and formats.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import TYPE_CHECKING

from specfix.check.by_models import check_sample
from specfix.check.effort import Effort
from specfix.check.exchanges import Expectation, expectation_for, is_form
from specfix.check.finding import Finding
from specfix.check.hidden_keys import without_data_keys
from specfix.check.masks import MASKED
from specfix.check.places import with_place, written_location
from specfix.check.samples import Sample
from specfix.check.strict_findings import findings_for, with_unknown_properties
from specfix.check.vocabulary import Vocabulary
from specfix.document import Location, mapping_at
from specfix.errors import SpecfixError, did_you_mean
from specfix.spec import Schema, Spec
from specfix.spec.model import Direction
from specfix.spec.references import look_up
from specfix.spec.shaper import Shaper

if TYPE_CHECKING:
    from specfix.spec.strict.validator import StrictValidator


class Judge:
    """Finds the faults of samples, and caches the shapes and validators of its spec."""

    def __init__(self, spec: Spec, effort: Effort | None = None) -> None:
        self.spec = spec
        self.vocabulary = Vocabulary(spec.root)
        self.effort = effort or Effort()
        self.unjudged = 0
        """The number of values that were too deep or too odd to be judged."""
        self._validators: dict[Direction | None, StrictValidator] = {}
        self._hint_for_kind = cache(self._find_hint_for_kind)

    @cached_property
    def shaper(self) -> Shaper:
        """The spec's shaper. It is made on demand, since `regen` may never use its judges."""
        shaper = Shaper(self.spec)
        for name, raw in self.spec.raw_schemas.items():
            # Shaping a union adds its shared properties to its members. So unions are shaped
            # first, or a member that is checked by itself would differ from its model.
            if "discriminator" in mapping_at(raw):
                shaper.shape_of(name)
        return shaper

    @property
    def unapplied(self) -> set[Location]:
        """The locations of the keywords that strict validation could not apply."""
        locations: set[Location] = set()
        for validator in self._validators.values():
            locations |= validator.definitions.unapplied
        return locations

    @property
    def undecided(self) -> set[Location]:
        """The locations of the patterns whose match against a value took too long."""
        locations: set[Location] = set()
        for validator in self._validators.values():
            locations |= validator.undecided
        return locations

    def findings(self, sample: Sample, strict: bool) -> list[Finding]:
        """Every way in which a sample does not fit. Raises if its schema is not named."""
        # A Swagger form has no schema in the spec for the strict validator to apply.
        if strict and not is_form(self.spec, sample):
            return self._judge(sample, self._by_both)
        return self._judge(sample, self._by_models)

    def strict_findings(self, sample: Sample) -> list[Finding]:
        """Return the findings of strict validation alone, without running the models' check."""
        return self._judge(sample, self._by_validator)

    def _judge(
        self, sample: Sample, judge_value: Callable[[Sample, Schema], list[Finding]]
    ) -> list[Finding]:
        if sample.about.operation:
            schema, findings = expectation_for(self.spec, sample)
        else:
            schema, findings = self._expectation_for_payload(sample)
        if schema is not None:
            self.effort.begin(sample.document)
            try:
                findings += judge_value(sample, schema)
            except (RecursionError, ValueError):
                self.unjudged += 1
        return without_data_keys(findings, self.vocabulary)

    def _expectation_for_payload(self, sample: Sample) -> Expectation:
        name = sample.about.schema or self.spec.schema_for(sample.kind)
        if name:
            # This is the name of a schema, or else a JSON pointer to one.
            if name in self.spec.locations:
                return Expectation(Schema(self.spec.locations[name], ref=name), [])
            target = look_up(self.spec.root, name)
            if target:
                return Expectation(Schema(target.location, ref=name), [])
            message = f"The spec has no {name}."
        elif all(sample.kind) and self.spec.kinds:
            # The payload has an `apiVersion` and a `kind`, but the spec has only other kinds.
            kind = " ".join(sample.kind)
            message = f"The spec has no {kind}. {self._hint_for_kind(kind)}"
        else:
            raise SpecfixError.at(
                sample.document.place(sample.location),
                "Nothing says which schema this payload is of.",
                "Give it apiVersion and kind, or use --schema or --operation.",
            )
        return Expectation(None, [Finding("unknown-kind", sample, (), message)])

    def _find_hint_for_kind(self, kind: str) -> str:
        return did_you_mean(kind, map(" ".join, self.spec.kinds), "Name a schema with --schema.")

    def _by_models(self, sample: Sample, schema: Schema) -> list[Finding]:
        if schema.ref is not None and schema.ref in self.spec.raw_schemas and not schema.nullable:
            shape = self.shaper.shape_of(schema.ref)
        else:
            shape = self.shaper.shape_at(schema)
        findings = check_sample(sample, shape, self.effort)
        return [with_place(finding, schema, self.shaper) for finding in findings]

    def _by_validator(self, sample: Sample, schema: Schema) -> list[Finding]:
        validator = self._validator_for(sample.about.direction)
        violations = validator.violations(sample.data, written_location(schema))
        return findings_for(violations, sample, self.shaper)

    def _by_both(self, sample: Sample, schema: Schema) -> list[Finding]:
        model_findings = self._by_models(sample, schema)
        strict = self._by_validator(sample, schema)
        return with_unknown_properties(strict, model_findings, self.spec.root)

    def _validator_for(self, direction: Direction | None) -> "StrictValidator":
        if direction not in self._validators:
            # With jsonschema-rs, the import takes 25 ms, and `regen` seldom needs it.
            from specfix.spec.strict.validator import StrictValidator

            self._validators[direction] = StrictValidator(
                self.shaper, direction, self.effort.patterns, self.effort.spend, MASKED
            )
        return self._validators[direction]
