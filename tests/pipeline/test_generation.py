"""What stops `regen`, what it only warns of, and how it words the reasons for corrections."""

from pathlib import Path

import pytest

from specfix.api import SpecfixError, regen
from tests.support import (
    INTEGER,
    TEXT,
    make_optional,
    openapi,
    overlay,
    pets,
    project,
    read,
    record,
    write,
)

PET = "$.definitions.Pet"
PACKAGE = Path("generated/api")
INVALID = {"target": f"{PET}.properties.age", "update": {"type": "years"}}
REDUNDANT = make_optional("Pet", "age")
SKIPPED = make_optional("Absent", "a", **{"x-specfix": {"if-missing": "skip"}})


def generate(*actions, spec=None, settings="", **options):
    project(write("spec.json", spec or pets()), settings)
    if actions:
        write("overlays/fix.json", overlay(*actions))
    return regen(**options)


def problems(report):
    return [f"{problem.severity} {problem.id}" for problem in report.problems]


def with_evidence(action, *payloads):
    names = []
    for number, payload in enumerate(payloads):
        names.append(f"evidence/{number}.json")
        if payload is not None:
            write(f"overlays/evidence/{number}.json", payload)
    return action | {"x-specfix": action.get("x-specfix", {}) | {"evidence": names}}


def describe(name, text="New.", **more):
    return {"target": f"{PET}.properties.{name}", "update": {"description": text}, **more}


@pytest.mark.parametrize(
    ("actions", "strict", "expected"),
    [
        ([make_optional("Pet", "tag")], True, []),
        ([REDUNDANT], False, []),
        ([REDUNDANT], True, ["error action-redundant"]),
        ([make_optional("Pat", "tag")], False, ["error action-broken"]),
        ([SKIPPED], False, ["warning all-skipped"]),
        ([SKIPPED], True, ["error all-skipped"]),
        ([SKIPPED, describe("tag")], True, []),
        ([describe("tag", other=1)], True, ["warning unknown-key"]),
        ([INVALID], False, ["error overlay-invalid"]),
        ([{"target": "$.swagger", "remove": True}], False, ["error overlay-invalid"]),
    ],
)
def test_an_error_writes_nothing_and_a_warning_writes_all(actions, strict, expected):
    report = generate(*actions, strict=strict)
    assert problems(report) == expected
    is_sound = not any(problem.startswith("error") for problem in expected)
    assert (report.ok, bool(report.outputs), PACKAGE.exists()) == (is_sound, is_sound, is_sound)


def test_after_an_action_that_the_standard_refuses_no_change_is_shown():
    assert generate(describe("tag"), make_optional("Pat", "tag")).changes
    assert not generate(describe("tag"), {"target": "$.info", "update": [1]}).changes


def test_a_setting_that_does_not_fit_raises_unless_an_overlay_has_made_the_spec_invalid():
    with pytest.raises(SpecfixError, match="Absent"):
        generate(describe("tag"), settings='include = ["Absent"]')
    assert problems(generate(INVALID, settings='include = ["Absent"]')) == ["error overlay-invalid"]


OPERATION = {"/ping": {"get": {"responses": {"204": {"description": "Fine."}}}}}


@pytest.mark.parametrize(
    ("spec", "settings", "words"),
    [
        (openapi({"Name": TEXT}), "", "no classes"),
        (pets(), "api = true", "the spec has none"),
        (pets() | {"paths": OPERATION}, 'api = true\ninclude = ["Pet"]', "`include` selects none"),
        (openapi({}, paths=OPERATION), "api = true", None),
    ],
)
def test_an_empty_package_is_warned_of(spec, settings, words):
    report = generate(spec=spec, settings=settings)
    assert problems(report) == (["warning empty"] if words else [])
    assert not words or words in report.problems[0].message


def test_only_force_lets_a_spec_empty_a_package_or_overwrite_what_is_no_spec():
    generate()
    with pytest.raises(SpecfixError, match="every model would go"):
        generate(spec=openapi({}))
    assert generate(spec=openapi({}, paths=OPERATION), settings="api = true").ok
    assert generate(spec=openapi({}), force=True).ok

    for content in ({"precious": True}, "not: [yaml"):
        write("out.yaml", content)
        with pytest.raises(SpecfixError, match="not a spec"):
            generate(settings='patched-spec = "out.yaml"')
    assert regen(force=True).ok and read("out.yaml") == pets()
    assert Path("out.yaml").read_text().startswith("swagger:")
    for content in ("", openapi({})):
        write("out.yaml", content)
        assert regen().outputs[0].files == ["out.yaml"]


def test_an_output_is_stale_only_while_it_differs():
    def state(report):
        (output,) = report.outputs
        return output.classes, "pet.py" in output.files, output.stale, report.ok

    assert state(generate(check=True)) == (2, True, True, False)
    assert "`specfix regen --update`" in regen(check=True, update=True).problems[0].message
    assert state(regen()) == (2, True, False, True)
    assert state(regen(check=True)) == (2, False, False, True)
    assert generate(INVALID, check=True).outputs == []


@pytest.mark.parametrize("count", [3, 12])
@pytest.mark.parametrize("position", [0, 1, -1])
@pytest.mark.parametrize("culprit", [INVALID, {"target": "$.definitions.Owner", "remove": True}])
def test_an_invalid_spec_is_blamed_on_the_action_that_made_it_so(culprit, position, count):
    actions = [describe("name", str(number)) for number in range(count)]
    # This one edits near the reference that loses its target, but is not at fault.
    actions[position - 1] = {"target": f"{PET}.properties", "update": {"owner": {"title": "A"}}}
    actions[position] = culprit
    report = generate(*actions)
    assert [problem.line for problem in report.problems] == [report.actions[position].line]


@pytest.mark.parametrize(
    ("action", "payload", "verdict"),
    [
        (make_optional("Pet", "tag"), {"name": "Rex"}, "fails upstream and passes corrected"),
        (make_optional("Pet", "tag"), {"name": "Rex", "tag": "dog"}, "proves nothing"),
        (make_optional("Pet", "tag"), {}, "still fails at name"),
        (make_optional("Pet", "tag"), [{"name": "Rex"}, {}], "still fails at name"),
        (make_optional("Pet", "tag"), {"name": "Rex", "tag": "dog", "size": 1}, "does not mend"),
        (describe("tag"), {"name": "Rex", "tag": "dog", "size": 1}, "passes corrected"),
        ({"target": "$.info", "update": {"title": "A"}}, {}, "no apiVersion and kind"),
        ({"target": "$.definitions.Toy", "update": {"title": "A"}}, {"a": 1}, "passes corrected"),
    ],
)
def test_what_evidence_shows(action, payload, verdict):
    additions = {"Pet": {"properties": {"size": INTEGER}}, "Toy": record(a=INTEGER)}
    first = {"target": "$.definitions", "update": additions}
    report = generate(first, with_evidence(action, payload))
    (evidence,) = report.actions[1].evidence
    assert verdict in evidence.message
    assert evidence.holds is report.ok is PACKAGE.exists() is verdict.endswith("passes corrected")
    assert problems(report) == ([] if evidence.holds else ["error evidence-fails"])


def test_every_file_of_evidence_counts_and_that_of_an_idle_action_does_not():
    report = generate(SKIPPED, with_evidence(make_optional("Pet", "tag"), {"name": "Rex"}, {}))
    assert [evidence.holds for evidence in report.actions[1].evidence] == [True, False]

    report = generate(with_evidence(REDUNDANT, {}))
    assert report.ok and report.actions[0].evidence == []
    assert generate(with_evidence(SKIPPED, {}, {}, None)).ok
    with pytest.raises(SpecfixError, match="Its evidence cannot be read"):
        generate(with_evidence(REDUNDANT, {}, {}, None))


def test_the_package_gives_each_reason_once_and_only_for_what_it_includes():
    link = {"x-specfix": {"link": "https://example.com/1"}}
    bounds = {"minimum": 1, "maximum": 9}
    actions = [
        {"target": f"{PET}.properties.age", "update": bounds, "description": "Pets\n age.", **link},
        {"target": "$.definitions.Owner.properties.name", "update": {"maxLength": 9}},
        {"target": "$.info", "update": {"x-a": 1}, "description": "For a later action."},
        {"target": "$.info", "update": {"x-b": 1}, "description": "For a later action."},
    ]
    generate(*actions)
    docstring = '"""Corrected by an overlay: Pets age. See https://example.com/1"""'
    assert docstring in (PACKAGE / "pet.py").read_text()
    assert "maxLength" in (PACKAGE / "owner.py").read_text()
    changes = (PACKAGE / "CHANGES.md").read_text()
    assert changes.count("For a later action.") == 1
    assert "`Pet.age` (`Pet.age`)" in changes and "example.com/1" in changes
    assert "`fix.json`" in changes

    generate(*actions, settings='include = ["Owner"]')
    changes = (PACKAGE / "CHANGES.md").read_text()
    assert "Owner.name" in changes and "Pet" not in changes and "later action" not in changes
