"""Turns the violations that strict validation reports into findings with an id and a message.

A violation's `location` is in the payload. Its `site` is the schema that is written for the value,
and its `origin` the schema with the failing keyword. The two differ if the site is a `$ref`.
"""

from specfix.check.by_models import may_be_data, show_enum
from specfix.check.finding import Finding
from specfix.check.places import subject_at
from specfix.check.samples import Sample
from specfix.document import Json, Location, list_at, mapping_at, show, text_at, type_name, value_at
from specfix.spec.bounds import BOUNDS
from specfix.spec.shaper import Shaper
from specfix.spec.strict.violations import ABOUT_A_KEY, Violation

_BOUNDS = BOUNDS | {"multipleOf", "uniqueItems"}
_IDS = {
    "additionalProperties": "unknown-property",
    "unevaluatedProperties": "unknown-property",
    "enum": "not-in-enum",
    "const": "not-in-enum",
    "required": "required-missing",
    "type": "wrong-type",
    "format": "wrong-format",
    "pattern": "pattern-mismatch",
    "oneOf": "several-alternatives",
    "anyOf": "no-alternative",
}
_MESSAGES = {
    "undeclared-null": "Null, which the spec does not allow.",
    "required-missing": "Required, but missing.",
    "several-alternatives": "It fits several members of a `oneOf`.",
    "no-alternative": "It has the tag of no member of its union.",
}


def findings_for(violations: list[Violation], sample: Sample, shaper: Shaper) -> list[Finding]:
    """Returns a finding for each violation, but only one for a null that fails several keywords."""
    # The findings for one null share a key, its location. Every other finding has its own key.
    findings: dict[int | Location, Finding] = {}
    for number, violation in enumerate(violations):
        finding = _finding_for(violation, sample, shaper)
        if finding.id == "undeclared-null":
            findings[finding.location] = finding
        else:
            findings[number] = finding
    return list(findings.values())


def with_unknown_properties(
    strict: list[Finding], model_findings: list[Finding], root: Json
) -> list[Finding]:
    """Adds the unknown properties and typos that the models' check found to the strict findings.

    JSON Schema allows properties that a schema does not name, but no generated class has them.
    """
    # By location, the keyword with which the validator forbids a property.
    forbidden = {}
    # The locations of the validator's findings, and of all the values around them.
    faulty: set[Location] = set()
    for finding in strict:
        if finding.id == "unknown-property":
            forbidden[finding.location] = finding.keyword
        for length in range(len(finding.location) + 1):
            faulty.add(finding.location[:length])

    unknown = []
    for finding in model_findings:
        if finding.id != "unknown-property":
            continue
        # The validator finds the unknown properties of a closed schema too. If it found only other
        # faults in that object, it chose another member of a union than the models, and it wins.
        is_closed = value_at(root, (*finding.origin, "additionalProperties")) is False
        object_has_faults = finding.location[:-1] in faulty
        if is_closed and object_has_faults and finding.location not in forbidden:
            continue
        unknown.append(finding._replace(keyword=forbidden.get(finding.location, "")))

    reported = {finding.location for finding in unknown}
    typos = {finding.location for finding in model_findings if finding.is_typo}
    others = []
    for finding in strict:
        if finding.id != "unknown-property" or finding.location not in reported:
            others.append(finding._replace(is_typo=finding.location in typos))
    return unknown + others


def _finding_for(violation: Violation, sample: Sample, shaper: Shaper) -> Finding:
    schema = mapping_at(shaper.spec.root, *violation.origin)
    if violation.keyword in _BOUNDS and violation.keyword not in schema:
        # This bound comes from a format such as int32.
        violation = violation._replace(keyword="format")
    finding_id = _id_of(violation)

    may_be_private = False
    if finding_id == "not-in-enum":
        allowed = _allowed_values(schema, violation.keyword)
        may_be_private = may_be_data(sample, violation.value, allowed)
    if violation.keyword in ABOUT_A_KEY:
        # A key is missing or forbidden, so the place in the spec is the schema of its object.
        key = str(violation.location[-1])
        site = violation.origin
        subject = (*subject_at(shaper, site), key)
    else:
        key = None
        site = violation.site
        subject = subject_at(shaper, site)
    return Finding(
        finding_id,
        sample,
        violation.location,
        _message(finding_id, violation, schema, may_be_private),
        key=key,
        value=violation.value,
        site=site,
        origin=violation.origin,
        keyword=violation.keyword,
        subject=subject,
        is_data=may_be_private,
    )


def _id_of(violation: Violation) -> str:
    if violation.value is None and violation.keyword in ("type", "enum", "const"):
        return "undeclared-null"
    if violation.keyword in _BOUNDS:
        return "out-of-bounds"
    return _IDS.get(violation.keyword, "keyword-unmet")


def _allowed_values(schema: dict[str, Json], keyword: str) -> list[Json]:
    """Returns the values that a schema's `enum` or `const` allows."""
    if keyword == "enum":
        return list_at(schema, keyword)
    return [schema.get(keyword)]


def _message(
    finding_id: str, violation: Violation, schema: dict[str, Json], may_be_private: bool
) -> str:
    if finding_id in _MESSAGES:
        return _MESSAGES[finding_id]
    keyword_value = schema.get(violation.keyword)
    if finding_id == "unknown-property":
        return f"Unknown property {violation.location[-1]!r}."
    if finding_id == "wrong-type":
        expected = " or ".join(map(str, list_at(keyword_value))) or text_at(keyword_value)
        return f"Expected {expected or 'a member of its union'}, got {type_name(violation.value)}."
    if finding_id == "not-in-enum":
        shown = "The value" if may_be_private else show(violation.value)
        return f"{shown} is not one of {show_enum(_allowed_values(schema, violation.keyword))}."
    if isinstance(keyword_value, str | int | float):
        return f"It does not meet `{violation.keyword}`: {show(keyword_value)}."
    return f"It does not meet `{violation.keyword}`."
