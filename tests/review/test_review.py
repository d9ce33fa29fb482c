"""review, in real git repositories."""

import shutil
from pathlib import Path

import pytest

from tests.support import (
    REPO,
    RULE,
    TEXT,
    commit_all,
    git,
    make_optional,
    openapi,
    overlay,
    pets,
    project,
    record,
    run,
    snapshot,
    write,
)

REMOVE_AGE = {
    "target": "$.definitions.Pet.properties.age",
    "description": "Never sent.",
    "remove": True,
}


def review(*options):
    return run("review", "--base", "main", *options)


def propose(*actions):
    write("overlays/fix.json", overlay(*actions))
    run("regen").expect(0)


@pytest.fixture
def repository():
    project()
    write("spec.json", pets())
    propose(make_optional("Pet", "name"))
    commit_all()


@pytest.mark.slow
def test_the_job_fix_passes_with_one_caution_row():
    shutil.copy(REPO / "upstream/kubernetes-1.25.3.json", "spec.json")
    project(extra='include = ["io.k8s.api.batch.v1.Job"]')
    run("regen").expect(0)
    commit_all()
    git("switch", "--create", "fix")
    propose(make_optional(RULE, "onPodConditions"))
    commit_all()
    before = snapshot()
    for report_format in ("text", "markdown"):
        done = review("--format", report_format)
        done.expect(
            0, "added", "The server may omit it.", "V1PodFailurePolicyRule.on_pod_conditions"
        )
        assert len(done.out.splitlines()) < 25
    assert review("--format=json").rows("changes", "level", "use") == [("caution", "both")]
    assert "::warning file=overlays/fix.json,line=9," in review("--format=github").out
    assert snapshot() == before and git("status", "--porcelain") == ""


def test_no_change_passes_and_forgetting_to_regenerate_fails(repository):
    review().expect(0, "No changes")
    write("overlays/more.json", overlay(make_optional("Pet", "tag")))
    review().expect(1, "stale")


def test_a_broken_action_fails(repository):
    write("overlays/more.json", overlay(make_optional("Pet", "tga")))
    assert review("--format=json").expect(1).rows("actions", "outcome") == ["applied", "broken"]


def test_removing_a_property_fails_unless_it_is_accepted(repository):
    propose(make_optional("Pet", "name"), REMOVE_AGE)
    review().expect(1, "Pet.age")
    review("--fail-on", "never").expect(0)
    accept = (
        '[[packages.api.accept]]\nid = "property-removed"\nproperty = "{}"\nreason = "Unused."\n'
    )
    project(extra=accept.format("age"))
    review().expect(0, "Accepted: Unused.")
    project(extra=accept.format("tag"))
    review().expect(1, "specfix.toml:4", "matches nothing")


@pytest.mark.parametrize(
    ("schema", "status"), [("Pet", 0), ("P*", 0), ("Owner", 1), ("Pe", 1), ("pet", 1)]
)
def test_an_accepted_change_is_accepted_only_in_its_schema(repository, schema, status):
    propose(make_optional("Pet", "name"), REMOVE_AGE)
    entry = f'id = "property-removed"\nschema = "{schema}"\nreason = "Unused."'
    project(extra=f"[[packages.api.accept]]\n{entry}")
    assert review("--format=json").expect(status).rows("changes", "accepted") == [
        None if status else "Unused."
    ]


def test_actions_are_shown_as_added_changed_or_removed(repository):
    propose(make_optional("Pet", "name", description="Strays have none."))
    assert review("--format=json").rows("actions", "edit") == ["changed"]
    propose(REMOVE_AGE)
    done = review("--format=json")
    assert done.rows("actions", "edit") == ["added", "removed"]
    causes = {row["id"]: row["action"]["target"] for row in done.rows("changes")}
    assert causes == {
        "property-became-required": make_optional("Pet", "name")["target"],
        "property-removed": REMOVE_AGE["target"],
    }


def test_an_action_that_only_moves_is_no_edit(repository):
    Path("overlays/fix.json").rename("overlays/other.json")
    run("regen").expect(0)
    assert review("--format=json").expect(0).rows("actions", "edit") == [None]


def test_a_changed_client_that_renames_an_attribute_is_breaking():
    write("spec.json", openapi({"io.k8s.api.core.v1.ServiceSpec": record(clusterIPs=TEXT)}))
    project(extra='client = "kubernetes-35"')
    run("regen").expect(0)
    commit_all()
    project(extra='client = "kubernetes-36"')
    run("regen").expect(0)
    done = review("--format=json").expect(1, "cluster_i_ps is now V1ServiceSpec.cluster_ips")
    assert done.rows("changes", "id") == ["target-changed", "attribute-renamed"]


def test_a_narrower_include_removes_classes(repository):
    project(extra='include = ["Owner"]')
    run("regen").expect(0)
    assert review("--format=json").expect(1).rows("changes", "id", "python") == [
        ("class-removed", "Pet")
    ]


def test_a_pinned_base_is_read_from_git_in_a_subfolder(web, monkeypatch):
    git("init", "--initial-branch=main")
    Path("sdk").mkdir()
    monkeypatch.chdir("sdk")
    project(web.serve(pets()))
    run("regen").expect(0)
    git("add", "--all")
    git("commit", "--message", "Pin")
    web.serve(pets(Toy=record(a=TEXT)))
    run("regen", "--update").expect(0)
    asked = len(web.requests)
    assert review("--format=json").expect(0).rows("changes", "id", "action") == [
        ("schema-added", None)
    ]
    assert len(web.requests) == asked


def test_a_base_without_specfix_is_plain_upstream():
    write("README", "x")
    commit_all()
    project()
    write("spec.json", pets())
    propose(make_optional("Pet", "tag"))
    review().expect(0, "no such package", "1 change: 1 caution")


def test_a_missing_base_says_how_to_get_it(repository, monkeypatch):
    run("review", "--base", "--output=x").expect(2, "no such commit")
    write("README", "x")
    commit_all()
    git("clone", "--depth=1", Path.cwd().as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    run("review", "--base", "HEAD~1").expect(2, "fetch-depth: 0")
    run("review", "--base", "HEAD").expect(0)


def test_an_inlined_reference_and_a_moved_package_break_programs(repository):
    owner = "$.definitions.Pet.properties.owner"
    inline = [
        {"target": f"{owner}['$ref']", "remove": True},
        {"target": owner, "copy": "$.definitions.Owner"},
    ]
    project(extra='out = "elsewhere"')
    propose(make_optional("Pet", "name"), *inline)
    done = review("--format=json").expect(1, "took Owner, and now takes PetOwner")
    assert done.rows("changes", "id") == ["target-changed", "attribute-retyped"]
