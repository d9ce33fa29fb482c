"""builtin:kubernetes on every spec at hand, and the table in the docs."""

import re

import pytest

from tests.support import REPO, pets, read, run, snapshot, write

FOLDER = REPO / "overlays/kubernetes"
ACTIONS = [action for path in sorted(FOLDER.glob("*.yaml")) for action in read(path)["actions"]]
PAGE = REPO / "docs/kubernetes-overlays.md"
SPECS = {
    "served-1.25.3.json": 25,
    "served-1.34.3.json": 34,
    **{f"swagger-1.{minor}.json": minor for minor in range(33, 37)},
}


def table():
    rows = re.findall(r"(?m)^\| `(.+?)` \| (.+?) \| (.+?) \| (.+?) \|$", PAGE.read_text())
    assert len(rows) == len(ACTIONS)
    return rows


def minors(versions):
    ranges = re.findall(r"1\.(\d+)(?: to 1\.(\d+))?", versions)
    return {minor for first, last in ranges for minor in range(int(first), int(last or first) + 1)}


def test_every_action_has_a_reason_and_proof_and_its_row():
    assert run("lint", "builtin:kubernetes", "--format=json").expect(0).rows("findings") == []
    for action, (field, _, _, proof) in zip(ACTIONS, table(), strict=True):
        schema, _, name = field.rpartition(".")
        assert action["target"] == f"$.definitions['io.k8s.{schema}'].required[?@ == '{name}']"
        extension = action["x-specfix"]
        expected = (
            [f"../overlays/kubernetes/{extension['evidence']}"] if "evidence" in extension else []
        )
        expected += [extension["link"]] if "link" in extension else []
        assert expected and sorted(re.findall(r"\]\((.+?)\)", proof)) == sorted(expected)


def test_every_evidence_file_is_used():
    used = {action["x-specfix"].get("evidence") for action in ACTIONS} - {None}
    assert used == {f"evidence/{path.name}" for path in (FOLDER / "evidence").iterdir()}


@pytest.mark.slow
@pytest.mark.parametrize("name", SPECS)
def test_outcomes_are_as_the_table_says_and_the_evidence_holds(corpus, name):
    options = (
        "--overlay",
        "builtin:kubernetes",
        "--out",
        "k8s",
        "--include",
        "*.Job",
        "--format=json",
    )
    rows = run("regen", "--spec", corpus / "kubernetes" / name, *options).expect(0).rows("actions")
    for action, row, (field, versions, _, _) in zip(ACTIONS, rows, table(), strict=True):
        # A server's own spec lacks the groups that are switched off.
        if row["outcome"] != "skipped" or name.startswith("swagger"):
            assert (row["outcome"] == "applied") == (SPECS[name] in minors(versions)), field
        if row["outcome"] == "applied" and "evidence" in action["x-specfix"]:
            assert [proof["holds"] for proof in row["evidence"]] == [True], field


@pytest.mark.slow
def test_the_preprocessed_spec_is_corrected_as_the_published_one_is(corpus):
    def outcomes(name):
        options = ("--overlay", "builtin:kubernetes", "--client", "kubernetes-36", "--format=json")
        done = run("regen", "--spec", corpus / "kubernetes" / name, *options, "--out", name[:7])
        return done.expect(0).rows("actions", "outcome")

    preprocessed = outcomes("preprocessed-1.36.json.gz")
    assert preprocessed == outcomes("swagger-1.36.json") and "applied" in preprocessed
    assert snapshot("preproc").keys() >= snapshot("swagger").keys()


@pytest.mark.parametrize("command", ["apply", "regen --out api --spec"])
def test_strict_fails_when_every_action_is_skipped(command):
    overlay = ["builtin:kubernetes"] if command == "apply" else ["--overlay", "builtin:kubernetes"]
    arguments = (*command.split(), write("pets.json", pets()), *overlay)
    run(*arguments).expect(0, "Every action is skipped")
    run(*arguments, "--strict").expect(1, "Every action is skipped")
