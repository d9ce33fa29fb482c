"""Reports of many changes: what to do, and then each cause once."""

import json
from collections import Counter

import pytest

from tests.support import TEXT, as_json, openapi, project, record, ref, run, write


@pytest.fixture
def kubernetes(corpus):
    old, new = (corpus / f"kubernetes/swagger-1.{minor}.json" for minor in (34, 36))
    settings = f'source = "{old.as_posix()}"\noverlays = ["builtin:kubernetes"]'
    write("specfix.toml", f"[packages.api]\n{settings}")
    return "drift", "--against", new


def test_kubernetes_fits_a_page_of_a_narrow_terminal(kubernetes, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("LINES", raising=False)
    lines = run(*kubernetes).expect(1).out.splitlines()
    assert len(lines) <= 60 and max(map(len, lines)) <= 80
    text = " ".join(" ".join(lines).split())
    assert (
        "certificates.k8s.io/v1alpha1 lost PodCertificateRequest: 14 operations, 4 classes" in text
    )
    assert text.index("Adapt") < text.index("V1CronJob.spec Now required") < text.index(" lost ")
    assert text.count("Built-in actions") == 1


@pytest.mark.slow
def test_verbose_keeps_every_row_and_annotations_keep_to_githubs_limit(kubernetes):
    rows = run(*kubernetes, "--format=json").rows("changes")
    assert len(run(*kubernetes, "--verbose").out.splitlines()) > len(rows) > 500
    assert len(run(*kubernetes, "--format=markdown").out.splitlines()) < 80
    lines = run(*kubernetes, "--format=github").out.splitlines()
    severities = [line.split()[0] for line in lines]
    assert severities[:10] == ["::error"] * 10 and max(Counter(severities).values()) == 10
    assert any("CronJob.spec" in line for line in lines[:9])


@pytest.mark.slow
def test_github_fits_a_hundred_lines(corpus, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("LINES", raising=False)
    old, new = (corpus / f"specs/github-{number}.json.gz" for number in (22, 23))
    project(old.as_posix(), "api = true")
    done = run("drift", "--against", new).expect(1, "AppPermissions.team_discussions")
    assert len(done.out.splitlines()) <= 100


def replying(schema):
    reply = {"description": "", "content": as_json(ref("A"))["content"]}
    return openapi({"A": schema}, paths={"/a": {"get": {"responses": {"200": reply}}}})


@pytest.mark.parametrize(
    ("new", "bump"),
    [
        (record(a=TEXT), "none"),
        (record(a=TEXT | {"description": "x"}), "patch"),
        (record(a=TEXT, b=TEXT), "minor"),
        (record(b=TEXT), "major"),
    ],
)
def test_bump(new, bump):
    specs = write("old.json", replying(record(a=TEXT))), write("new.json", replying(new))
    assert json.loads(run("diff", *specs, "--format=json").out)["bump"] == bump


@pytest.mark.parametrize("report", ["text", "markdown", "json", "github"])
def test_a_field_that_replies_must_now_have_is_warned_of(report):
    old, new = replying(record(a=TEXT)), replying(record("a", a=TEXT))
    done = run("diff", write("old.json", old), write("new.json", new), f"--format={report}")
    done.expect(0, "older server")
