"""Real packages, `check` and `diff` tell one story about a random edit of a random spec.

For a longer run, set SPECFIX_AGREEMENT_SEEDS to the number of seeds.
"""

import copy
import os
import random

import pytest

from specfix.check.finding import UNREADABLE
from specfix.check.judge import Judge
from specfix.check.samples import About, Sample
from specfix.files import read_document
from specfix.spec import Spec
from specfix.spec.references import objects_in
from tests.agreement.generator import VERSIONS, SchemaMaker, ValueMaker
from tests.support import array, openapi, record, ref, run, write

SEEDS = range(int(os.environ.get("SPECFIX_AGREEMENT_SEEDS", "2")))
NAMES = [f"S{number}" for number in range(14)]
VALUES_PER_SCHEMA = 20
EDITS = 5


class Side:
    """A spec, and the package that is generated from it."""

    def __init__(self, build, file, schemas, version):
        holder = record(**{name: array(ref(name)) for name in NAMES})
        self.path = write(file, openapi(schemas | {"Top": holder}, version)).resolve()
        self.package = build(self.path)
        self.document = read_document(self.path)
        self.judge = Judge(Spec(self.document.data, file))

    def findings(self, data, strict):
        sample = Sample(self.document, (), data, About("Top", is_reply=True))
        findings = self.judge.findings(sample, strict)
        return [finding for finding in findings if finding.id != "unknown-property"]

    def verdicts(self, data):
        """Return whether the models read a value, and whether it is valid."""
        try:
            self.package.Top.from_wire(data)
            is_read = True
        except self.package.ModelError:
            is_read = False
        unreadable = [f for f in self.findings(data, strict=False) if f.id in UNREADABLE]
        assert is_read == (not unreadable), (self.path, data)
        return is_read, not self.findings(data, strict=True)


def edited(chance, schemas, version):
    """Return a copy in which a few properties have another schema, or are required or not."""
    schemas = copy.deepcopy(schemas)
    maker = SchemaMaker(chance, version)
    for _ in range(EDITS):
        nodes = [node for _, node in objects_in({"schemas": schemas}) if "properties" in node]
        node = chance.choice(nodes)
        key = chance.choice(list(node["properties"]))
        edit = chance.choice(["retype", "retype", "require"])
        if edit == "retype":
            kind = chance.choice([maker.scalar, maker.enum])
            node["properties"][key] = maker.perhaps_nullable(kind(depth=0))
        else:
            required = sorted(set(node.pop("required", [])) ^ {key})
            if required:
                node["required"] = required
    return schemas


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_changed_verdict_has_a_row_in_the_diff(build, version, seed):
    chance = random.Random(f"edit {version} {seed}")
    old_schemas = SchemaMaker(chance, version).named_schemas(len(NAMES))
    new_schemas = edited(chance, old_schemas, version)
    old = Side(build, "old.json", old_schemas, version)
    new = Side(build, "new.json", new_schemas, version)
    rows = run("diff", old.path, new.path, "--format=json").rows("changes", "schema", "level")
    changed = {schema for schema, level in rows if level != "docs"}
    unsafe = {schema for schema, level in rows if level in ("breaking", "caution")}

    changed_verdicts = 0
    for name in NAMES:
        reached = old.judge.spec.reachable([name]) | new.judge.spec.reachable([name])
        for _ in range(VALUES_PER_SCHEMA):
            values = ValueMaker(chance, chance.choice([old_schemas, new_schemas]))
            data = {name: [values.near(ref(name))]}
            was_read, was_valid = old.verdicts(data)
            is_read, is_valid = new.verdicts(data)
            if (was_read, was_valid) != (is_read, is_valid):
                changed_verdicts += 1
                assert changed & reached, (old.path, data)
            if was_valid and was_read and not (is_valid and is_read):
                assert unsafe & reached, (old.path, data)
    assert changed_verdicts or len(SEEDS) > 2


@pytest.mark.parametrize(
    "old_schema, new_schema, version",
    [
        ({"type": ["string", "null"]}, {"type": "string", "nullable": True}, "3.1.0"),
        ({"allOf": [ref("S1")], "nullable": True}, ref("S1") | {"nullable": True}, "3.0.3"),
    ],
)
def test_a_nullable_that_the_dialect_ignores(build, old_schema, new_schema, version):
    others = dict.fromkeys(NAMES, record(a={"type": "string"}))
    old = Side(build, "old.json", others | {"S0": record("x", x=old_schema)}, version)
    new = Side(build, "new.json", others | {"S0": record("x", x=new_schema)}, version)
    data = {"S0": [{"x": None}]}
    # The models still read the null, which the spec's author meant to allow.
    assert (old.verdicts(data), new.verdicts(data)) == ((True, True), (True, False))
    rows = run("diff", old.path, new.path, "--format=json").rows("changes", "id", "property")
    assert rows == [("nullable-removed", "x")]
