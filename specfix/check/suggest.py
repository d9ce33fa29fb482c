"""The fix that a maintainer would write for each fault. A likely typo is never adopted."""

from collections.abc import Mapping, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from specfix.check.exchange_fixes import ExchangeFixer
from specfix.check.finding import Finding
from specfix.check.fixes import Fixer
from specfix.check.infer import Inferrer, format_of
from specfix.check.judge import Judge
from specfix.check.privacy import HIDDEN
from specfix.check.samples import About, Sample
from specfix.document import Json, Location, canonical, list_at, mapping_at, value_at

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
_UNPLACED = "no one place in the spec is clearly the one to edit"
_ABOUT_A_KEY = ("unknown-property", "required-missing")


class Fix(NamedTuple):
    """The actions for one fault. Without any, `reason` says why there is no safe fix."""

    findings: list[Finding]
    actions: list[Json]
    reason: str


class Suggester:
    """Works out fixes against one state of a spec."""

    def __init__(self, judge: Judge, samples: Sequence[Sample], mixed: Set[Location]) -> None:
        """`mixed` has the schemas whose values are known to be in several formats."""
        self._judge, self._spec, self._mixed = judge, judge.spec, mixed
        self._document = samples[0].document
        self._inferrer = Inferrer(judge.spec, judge.vocabulary, self._can_read)
        self._exchanges = ExchangeFixer(judge, samples, Fixer(judge.spec), self._inferrer)

    def fixes(self, findings: Sequence[Finding], refusals: Mapping[object, str]) -> list[Fix]:
        """A fix for each fault. One within what another rewrites waits for a next round.

        `refusals` has the actions that were tried before, each with why it is not tried again.
        """
        faults: dict[object, list[Finding]] = {}
        for _, of_a_sample in groupby(findings, lambda each: id(each.sample)):
            for each in self._exchanges.reframed(list(of_a_sample)):
                faults.setdefault(self._fault_of(each), []).append(each)
        fixes, rewritten = [], set[Location]()
        # Outermost first, since rewriting a schema moves all that is within it.
        for alike in sorted(faults.values(), key=lambda each: len(self._place_of(each[0]))):
            at = self._place_of(alike[0])
            if any(at[:size] in rewritten for size in range(1, len(at) + 1)):
                continue
            fix = self._fix(alike)
            if refusal := refusals.get(canonical(fix.actions)):
                fix = Fix(alike, [], refusal)
            fixes.append(fix)
            if fix.actions and at and _kind_of(alike[0]) not in _ABOUT_A_KEY:
                rewritten.add(at)
        return _without_early_additions(fixes)

    def _place_of(self, finding: Finding) -> Location:
        kind = _kind_of(finding)
        if kind in ("undeclared-null", "wrong-type"):
            return finding.site
        return finding.origin or self._exchanges.place_of(finding)

    def _fault_of(self, finding: Finding) -> object:
        """A key that the findings which one fix would mend have in common."""
        kind, at = _kind_of(finding), self._place_of(finding)
        bound = finding.keyword if kind == "out-of-bounds" else ""
        detail = finding.key if kind in _ABOUT_A_KEY else bound
        return (
            kind,
            at or finding.message,
            detail,
            finding.is_typo,
            finding.is_data,
            self._exchanges.case_of(finding),
        )

    def _fix(self, alike: list[Finding]) -> Fix:
        first, kind = alike[0], _kind_of(alike[0])
        if first.is_typo:
            return Fix(alike, [], "it is likely a typo in the payload")
        if kind == "wrong-type" and all(each.sample.about.is_example for each in alike):
            return Fix(alike, [], "the example, and not the schema, may be wrong")
        if first.is_data:
            return Fix(alike, [], "its value may be a secret or someone's data")
        if kind in _REASONS and any(self._judge.is_form(each.sample) for each in alike):
            return Fix(alike, [], "the spec describes this JSON body as form fields")
        if found := self._exchanges.fix(alike):
            return Fix(alike, *found)
        if kind not in _REASONS or not self._place_of(first):
            return Fix(alike, [], _NO_FIX.get(kind, _UNPLACED))
        subject = ".".join(filter(None, (first.schema, first.property_path))) or "A value"
        actions = self._actions(
            kind, first, list({canonical(f.value): f.value for f in alike}.values())
        )
        return Fix(alike, actions, _REASONS[kind].format(subject) if actions else _UNPLACED)

    def _actions(self, kind: str, first: Finding, values: list[Json]) -> list[Json]:
        key, at = first.key or "", self._place_of(first)
        spec = self._spec.around(at)
        inferrer = self._inferrer
        if spec is not self._spec:
            inferrer = Inferrer(spec, self._judge.vocabulary, self._can_read)
        fixer = Fixer(spec)
        if kind == "required-missing":
            return fixer.optional(first.record, key) if first.record else fixer.unrequire(at, key)
        if kind == "unknown-property" and key == HIDDEN:
            return fixer.update(at, {"additionalProperties": True})
        if kind == "unknown-property":
            return fixer.add_property(at, key, inferrer.schema_for(values, holder=key))
        if not isinstance(value_at(self._spec.root, at), dict):
            return []
        schema = self._spec.written_at(at)
        if kind == "undeclared-null":
            return fixer.nullable(schema._replace(nullable=False))
        if kind == "wrong-type":
            likely = "" if first.location else self._exchanges.likely_at(at)
            holder = (first.property_path or "").rpartition(".")[2]
            return fixer.widen(schema, values, inferrer.schema_for(values, likely, holder=holder))
        if kind == "not-in-enum":
            is_listed = list_at(self._spec.root, *at, "enum")
            return fixer.update(at, {"enum": values}) if is_listed else fixer.enum(schema, values)
        if kind == "wrong-format":
            return fixer.reformat(schema, None if at in self._mixed else format_of(values))
        # In the older dialects, `exclusiveMinimum` is only a flag on `minimum`.
        bound = first.keyword.removeprefix("exclusive").lower()
        flag = f"exclusive{bound.title()}"
        is_pair = isinstance(mapping_at(self._spec.root, *at).get(flag), bool)
        return fixer.replace(at, [bound, flag] if is_pair else [first.keyword], {})

    def _can_read(self, name: str, value: Json) -> bool:
        sample = Sample(self._document, (), value, About(name, is_reply=True))
        faults = {each.id for each in self._judge.findings(sample, strict=True)}
        return faults <= {"unknown-property", "undeclared-null"}


def _without_early_additions(fixes: list[Fix]) -> list[Fix]:
    """A property is added only after its object is mended, which may make that another member."""
    mended = {
        (id(each.sample), each.location[:size])
        for fix in fixes
        for each in fix.findings
        if fix.actions and each.id != "unknown-property"
        for size in range(len(each.location))
    }
    return [
        fix
        for fix in fixes
        if not any(
            each.id == "unknown-property" and (id(each.sample), each.location[:-1]) in mended
            for each in fix.findings
        )
    ]


def _kind_of(finding: Finding) -> str:
    """The models report a null as a missing value or a wrong type. Its fix is the same."""
    is_null = value_at(finding.sample.data, finding.location) is None
    return (
        "undeclared-null"
        if is_null and finding.id in ("required-missing", "wrong-type")
        else finding.id
    )
