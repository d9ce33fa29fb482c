"""Suggests overlay actions for findings. A likely typo is never added to the spec.

A fault is one mistake in the spec, and `alike` is the list of all the findings that show it. A
finding's `site` is the schema that is written for its value, and its `origin` the schema with the
failing keyword. The two differ if the site is a `$ref`.
"""

from collections.abc import Hashable, Mapping, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from specfix.check.exchange_fixes import ExchangeFixer
from specfix.check.exchanges import is_form
from specfix.check.finding import Finding
from specfix.check.fixes import Fixer
from specfix.check.infer import Inferrer, format_of
from specfix.check.judge import Judge
from specfix.check.privacy import HIDDEN
from specfix.check.samples import About, Sample
from specfix.document import Json, Location, canonical, list_at, value_at
from specfix.spec.loosening import remove_bound

_REASONS = {
    "required-missing": "The spec requires {}, but it was missing.",
    "undeclared-null": "{} was null.",
    "unknown-property": "The spec lacks {}.",
    "wrong-type": "{} had a type that the spec does not allow.",
    "not-in-enum": "{} had a value that the spec does not list.",
    "wrong-format": "{} was not in the spec's format.",
    "pattern-mismatch": "{} did not match the spec's pattern.",
    "out-of-bounds": "{} was outside the spec's bounds.",
}
_NO_FIX = {
    "unknown-operation": "specfix does not invent operations",
    "unknown-kind": "specfix does not invent schemas for kinds",
    "not-json": "the server, and not the spec, is at fault",
    "body-missing": "a spec cannot say that a reply's body is optional",
    "several-alternatives": "only you can say what tells the members apart",
    "no-alternative": "the union may need a new member",
    "keyword-unmet": "no loosening of this keyword is clearly the right one",
}
_NO_PLACE = "no one place in the spec is clearly the one to edit"
_ABOUT_A_KEY = ("unknown-property", "required-missing")


class Fix(NamedTuple):
    """The actions for one fault. Without any, `reason` says why there is no safe fix."""

    findings: list[Finding]
    actions: list[Json]
    reason: str


class Suggester:
    """Works out fixes against one state of a spec."""

    def __init__(self, judge: Judge, samples: Sequence[Sample], mixed: Set[Location]) -> None:
        """`mixed` locates the schemas whose values are known to be in several formats."""
        self._judge = judge
        self._spec = judge.spec
        self._mixed = mixed
        self._document = samples[0].document
        self._inferrer = Inferrer(judge.spec, judge.vocabulary, self._can_read)
        self._exchanges = ExchangeFixer(judge.spec, samples, self._inferrer)

    def fixes(self, findings: Sequence[Finding], refusals: Mapping[object, str]) -> list[Fix]:
        """Return a fix for each fault.

        A fault within a schema that another fix rewrites is left out, to be fixed by a later call
        against the corrected spec. `refusals` maps actions that the caller has rejected, in
        `canonical` form, to the reason.
        """
        faults: dict[Hashable, list[Finding]] = {}
        for _, of_one_sample in groupby(findings, lambda finding: id(finding.sample)):
            # If a body has the wrong schema altogether, `reframed` merges its findings into one.
            for finding in self._exchanges.reframed(list(of_one_sample)):
                faults.setdefault(self._fault_of(finding), []).append(finding)

        fixes = []
        rewritten: set[Location] = set()
        # Outermost first, since rewriting a schema moves all that is within it.
        for alike in sorted(faults.values(), key=lambda alike: len(self._place_of(alike[0]))):
            place = self._place_of(alike[0])
            if any(place[:length] in rewritten for length in range(1, len(place) + 1)):
                continue
            fix = self._fix(alike)
            refusal = refusals.get(canonical(fix.actions))
            if refusal:
                fix = Fix(alike, [], refusal)
            fixes.append(fix)
            # Adding a property, or making one optional, moves nothing within the schema.
            if fix.actions and place and _kind_of(alike[0]) not in _ABOUT_A_KEY:
                rewritten.add(place)
        return _without_early_additions(fixes)

    def _place_of(self, finding: Finding) -> Location:
        """The place in the spec that a fix would edit. Empty if there is none."""
        if _kind_of(finding) in ("undeclared-null", "wrong-type"):
            return finding.site
        return finding.origin or self._exchanges.place_of(finding)

    def _fault_of(self, finding: Finding) -> Hashable:
        """Return a key that is equal for all the findings that one fix would correct."""
        kind = _kind_of(finding)
        detail = None
        if kind in _ABOUT_A_KEY:
            detail = finding.key
        elif kind == "out-of-bounds":
            detail = finding.keyword
        return (
            kind,
            self._place_of(finding) or finding.message,
            detail,
            finding.is_typo,
            finding.is_data,
            self._exchanges.reshaped_operation(finding),
        )

    def _fix(self, alike: list[Finding]) -> Fix:
        first = alike[0]
        kind = _kind_of(first)
        objection = self._objection_to(kind, alike)
        if objection:
            return Fix(alike, [], objection)
        exchange_fix = self._exchanges.fix(alike)
        if exchange_fix:
            return Fix(alike, exchange_fix.actions, exchange_fix.reason)
        if kind not in _REASONS or not self._place_of(first):
            return Fix(alike, [], _NO_FIX.get(kind, _NO_PLACE))

        distinct_values = {canonical(finding.value): finding.value for finding in alike}
        actions = self._actions(kind, first, list(distinct_values.values()))
        if not actions:
            return Fix(alike, [], _NO_PLACE)
        subject = ".".join(filter(None, (first.schema, first.property_path))) or "A value"
        return Fix(alike, actions, _REASONS[kind].format(subject))

    def _objection_to(self, kind: str, alike: list[Finding]) -> str | None:
        """Why the spec must not be made to fit these findings, if it must not."""
        samples = [finding.sample for finding in alike]
        if alike[0].is_typo:
            return "it is likely a typo in the payload"
        if kind == "wrong-type" and all(sample.about.is_example for sample in samples):
            return "the example, and not the schema, may be wrong"
        if alike[0].is_data:
            return "its value may be a secret or someone's data"
        if kind in _REASONS and any(is_form(self._spec, sample) for sample in samples):
            return "the spec describes this JSON body as form fields"
        return None

    def _actions(self, kind: str, finding: Finding, values: list[Json]) -> list[Json]:
        key = finding.key or ""
        place = self._place_of(finding)
        spec = self._spec.with_dialect_at(place)
        fixer = Fixer(spec)
        inferrer = self._inferrer
        if spec is not self._spec:
            # This part of the spec is written in another dialect, which new schemas must follow.
            inferrer = Inferrer(spec, self._judge.vocabulary, self._can_read)

        if kind == "required-missing" and finding.record:
            return fixer.optional(finding.record, key)
        if kind == "required-missing":
            return fixer.unrequire(place, key)
        if kind == "unknown-property" and key == HIDDEN:
            # The key looks like private data, so the object is taken for a map.
            return fixer.update(place, {"additionalProperties": True})
        if kind == "unknown-property":
            return fixer.add_property(place, key, inferrer.schema_for(values, holder=key))

        raw = value_at(spec.root, place)
        if not isinstance(raw, dict):
            return []
        schema = spec.written_at(place)
        if kind == "undeclared-null":
            # The schema may have a `nullable` that its dialect ignores, which must not count.
            return fixer.nullable(schema._replace(nullable=False))
        if kind == "wrong-type":
            # A whole body of another type probably still contains the schema that was expected.
            is_whole_body = not finding.location
            expected_name = self._exchanges.likely_at(place) if is_whole_body else ""
            _, _, property_name = (finding.property_path or "").rpartition(".")
            inferred = inferrer.schema_for(values, expected_name, holder=property_name)
            return fixer.widen(schema, values, inferred)
        if kind == "not-in-enum" and list_at(raw, "enum"):
            return fixer.update(place, {"enum": values})
        if kind == "not-in-enum":
            return fixer.enum(schema, values)
        if kind == "wrong-format":
            return fixer.reformat(schema, None if place in self._mixed else format_of(values))
        # What remains is a bound or a pattern that the values do not meet.
        return fixer.replace(place, *remove_bound(raw, finding.keyword))

    def _can_read(self, name: str, value: Json) -> bool:
        """Whether a value fits the named schema, apart from unknown properties and nulls."""
        sample = Sample(self._document, (), value, About(name, is_reply=True))
        faults = {finding.id for finding in self._judge.findings(sample, strict=True)}
        return faults <= {"unknown-property", "undeclared-null"}


def _without_early_additions(fixes: list[Fix]) -> list[Fix]:
    """Drop the fixes that add a property to an object that another fix changes.

    After that other fix, the object may match another member of a union, which has the property.
    """
    mended_objects = set()
    for fix in fixes:
        for finding in fix.findings:
            if fix.actions and finding.id != "unknown-property":
                for length in range(len(finding.location)):
                    mended_objects.add((id(finding.sample), finding.location[:length]))

    def must_wait(finding: Finding) -> bool:
        its_object = id(finding.sample), finding.location[:-1]
        return finding.id == "unknown-property" and its_object in mended_objects

    return [fix for fix in fixes if not any(map(must_wait, fix.findings))]


def _kind_of(finding: Finding) -> str:
    """Return a finding's id, but "undeclared-null" for a null reported as missing or mistyped."""
    is_null = value_at(finding.sample.data, finding.location) is None
    if is_null and finding.id in ("required-missing", "wrong-type"):
        return "undeclared-null"
    return finding.id
