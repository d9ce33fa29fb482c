"""A generated model reads a value exactly when `check` finds nothing unreadable in it.

For a longer run, set SPECFIX_AGREEMENT_SEEDS to the number of seeds.
"""

import os
import random

import pytest

from specfix.check.by_models import check_sample
from specfix.check.finding import UNREADABLE
from specfix.check.samples import Sample
from specfix.files import read_document
from specfix.spec import Spec
from specfix.spec.shaper import Shaper
from tests.agreement.generator import VERSIONS, SchemaMaker, ValueMaker
from tests.support import array, openapi, record, ref, write

SEEDS = range(int(os.environ.get("SPECFIX_AGREEMENT_SEEDS", "2")))
SCHEMAS = 14
VALUES_PER_SCHEMA = 60


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("seed", SEEDS)
def test_models_and_check_agree(build, version, seed):
    chance = random.Random(f"{version} {seed}")
    schemas = SchemaMaker(chance, version).named_schemas(SCHEMAS)
    names = [f"S{number}" for number in range(SCHEMAS)]
    # A list or a scalar has no class, and null is no model, so each value gets a holder.
    holder = record(**{name: array(ref(name)) for name in reversed(names)})
    path = write("spec.json", openapi(schemas | {"Top": holder}, version)).resolve()

    package = build(path, "--style", "pydantic" if seed % 2 else "plain")
    document = read_document(path)
    shape = Shaper(Spec(document.data, document.name)).shape_of("Top")
    values = ValueMaker(chance, schemas)

    disagreements = []
    verdicts = set()
    for name in names:
        for _ in range(VALUES_PER_SCHEMA):
            data = {name: [values.near(ref(name))]}
            findings = check_sample(Sample(document, (), data), shape)
            verdicts.add(is_readable(findings))
            fault = disagreement(package, data, findings)
            if fault:
                disagreements.append((fault, data))
    assert not disagreements, f"{len(disagreements)} in {path}"
    assert verdicts == {True, False}


def is_readable(findings):
    return not any(finding.id in UNREADABLE for finding in findings)


def disagreement(package, data, findings):
    """Say how the models differ from `check`, if they do."""
    try:
        model = package.Top.from_wire(data)
    except package.ModelError as error:
        places = [finding.location for finding in findings if finding.id in UNREADABLE]
        if not places:
            return f"only the models refuse it: {error}"
        if error.steps not in places:
            return f"they refuse other places: {error.steps} and {places}"
        return None

    if not is_readable(findings):
        return f"only check refuses it: {findings[0].path}: {findings[0].message}"
    if model.to_wire() != data:
        return f"the models change it: {model.to_wire()}"
    for finding in findings:
        if finding.id == "unknown-property":
            chosen = value_at(model, finding.location[:-1])
            if keys_of(chosen) != finding.record.members.keys():
                return f"they choose other classes: {chosen!r} and {finding.record.name}"
    return None


def value_at(value, location):
    for step in location:
        if hasattr(value, "__layout__"):
            value = value.__layout__.entries(value)
        value = value[step]
    return value


def keys_of(model):
    """Return the wire names of a model's fields, or None for a dict."""
    if isinstance(model, dict):
        return None
    return model.__layout__.fields.keys()
