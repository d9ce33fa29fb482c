"""The commands, examples and workflows in the docs, run as they are written."""

import pkgutil
import re
import shutil
import sys
from pathlib import Path

import apiserver
import pytest

from tests.support import (
    REPO,
    TEXT,
    client_folder,
    commit_all,
    make_optional,
    overlay,
    pets,
    project,
    read,
    run,
    spawn,
    tool,
    write,
)
from tests.support.manual import DOCS, blocks, shell

PAGES = [REPO / "README.md", REPO / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]
WORKFLOWS = sorted((DOCS / "workflows").iterdir())
COMMANDS = (
    "init",
    "fetch",
    "regen",
    "apply",
    "lint",
    "diff",
    "review",
    "drift",
    "update",
    "check",
    "patch",
    "probe",
    "run",
)


@pytest.mark.slow
def test_getting_started():
    script = "".join(blocks(DOCS / "getting-started.md", "sh")).replace(
        "source .venv/bin/activate", f"cd '{REPO}'"
    )
    shell(script).expect(0, "Required, but null", "values=[42]", "redundant (was applied)")


KRATOS_APP = """
    from ory_kratos_client import UiText
    print(UiText.from_dict({"id": 1, "text": None, "type": "warning"}).to_dict())
"""


@pytest.mark.slow
def test_the_readmes_way_from_a_crash_to_a_working_program_and_on_to_a_wheel():
    write("app.py", KRATOS_APP)
    works = "{'id': 1, 'type': 'warning'}"
    script, shown = (blocks(REPO / "README.md", language)[0] for language in ("sh", "text"))
    shell(script, PYTHONPATH=tool("sdks")).expect(0, shown, works)

    page = DOCS / "installed-sdks.md"
    write("pyproject.toml", blocks(page, "toml")[0])
    shell(blocks(page, "sh")[0] + "python -m venv --without-pip image").expect(0)
    shell("pip --python image install --quiet --no-compile dist/*.whl").expect(0)
    assert spawn("image/bin/python", "app.py").expect(0, works).err == ""
    assert "No module named" in spawn("image/bin/python", "-c", "import specfix").err


@pytest.mark.slow
def test_the_way_from_a_crash_to_a_drop_in_for_the_kubernetes_client():
    shutil.copy(REPO / "upstream/kubernetes-1.25.3.json", "swagger.json")
    write("app.py", "from kubernetes import client\nprint(client.V1Container(image='a'))")
    _, *rest = blocks(REPO / "README.md", "sh")[0].splitlines()
    script = "\n".join(["specfix init swagger.json --client kubernetes-26", *rest])
    shell(script, PYTHONPATH=client_folder("26.1.0")).expect(0, "Wrote 1 action", "'image': 'a'")


def test_the_example_of_models():
    example = "".join(blocks(DOCS / "models.md", "python"))
    spawn(sys.executable, "-B", "-c", example, env={"PYTHONPATH": REPO / "generated"}).expect(0)


def test_the_examples_of_overlays_and_config():
    run("lint", "-", stdin=blocks(DOCS / "overlays.md", "yaml")[0]).expect(0)
    write("specfix.toml", "".join(blocks(DOCS / "configuration.md", "toml")))
    run("drift").expect(2, "Nothing is pinned")


@pytest.mark.slow
@pytest.mark.parametrize("page", ["examples.md", "commands.md", "kubernetes-client.md"])
def test_the_other_commands(corpus, page):
    for folder in ("overlays", "upstream"):
        shutil.copytree(REPO / folder, folder)
    for source in (*(corpus / "crds").iterdir(), corpus / "specs/openshift.json"):
        shutil.copy(source, ".")
    shutil.copy(corpus / "kubernetes/swagger-1.36.json", "swagger.json")
    assert shell("".join(blocks(DOCS / page, "sh"))).expect(0).out


def test_every_option_is_documented_and_every_documented_one_exists():
    real = {flag for name in COMMANDS for flag in re.findall(r"--[a-z-]+", run(name, "--help").out)}
    assert set(re.findall(r"(?<![-|])--[a-z][a-z-]+", (DOCS / "commands.md").read_text())) == real


def anchors_of(page):
    """The anchor that GitHub gives each heading."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text().lower())
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            assert anchor in anchors_of(linked), target
    assert page.name == "README.md" or page.relative_to(REPO).as_posix() in PAGES[0].read_text()


def test_the_architectures_walk_names_real_code_and_ends_in_the_real_line():
    page = DOCS / "architecture.md"
    walk = page.read_text().partition("## One property")[2].partition("\n## ")[0]
    dotted = re.findall(r"`([a-z]+\.[\w.]+)`", walk)
    names = [name for name in dotted if not name.endswith((".py", ".jinja"))]
    assert len(names) > 8 and all(pkgutil.resolve_name(f"specfix.{name}") for name in names)
    (line,) = blocks(page, "text")
    assert line in (REPO / "generated/k8s_1_25/v1_pod_failure_policy_rule.py").read_text()


def test_the_files_that_contributing_names_exist():
    names = re.findall(r"`([\w/]+(?:\.py|/))`", (REPO / "CONTRIBUTING.md").read_text())
    folders = REPO, REPO / "specfix", REPO / "tests"
    assert names and [n for n in names if not any((each / n).exists() for each in folders)] == []


def test_actionlint_accepts_the_workflows():
    actionlint = shutil.which("actionlint", path=apiserver.TOOLS / "actionlint/bin")
    if actionlint is None:
        pytest.skip("actionlint is absent. Run scripts/install-tools.")
    spawn(actionlint, *WORKFLOWS).expect(0)


@pytest.mark.slow
def test_the_workflows_and_the_hook_pass_and_fail_when_they_should(web):
    steps = [
        step for path in WORKFLOWS for job in read(path)["jobs"].values() for step in job["steps"]
    ]
    lines = [step["run"] for step in steps if step.get("run", "").startswith("specfix")]
    lines = [line for line in lines if not line.startswith("specfix update")]
    lines.append(read(REPO / ".pre-commit-hooks.yaml")[0]["entry"])
    project(web.serve(pets()))
    for actions in ([{"target": "$"}], [make_optional("Pet", "tag")]):
        write("overlays/fix.json", overlay(*actions))
        run("regen").expect(0)
        commit_all()

    def statuses():
        return [shell(line, GITHUB_STEP_SUMMARY="summary.md").status for line in lines]

    assert statuses() == [0] * 5 and "Pet.tag" in Path("summary.md").read_text()
    web.serve(pets(Toy=TEXT))
    write("generated/api/pet.py", "stale")
    assert statuses() == [1] * 5


def test_the_update_workflow_pushes_a_branch_and_opens_one_pull_request(web, tmp_path_factory):
    outside = tmp_path_factory.mktemp("runner")
    jobs = read(DOCS / "workflows/update.yml")["jobs"]
    _, *update, propose = (s["run"] for job in jobs.values() for s in job["steps"] if "run" in s)
    project(web.serve(pets()))
    run("regen").expect(0)
    commit_all()
    shell(f"git init -q --bare {outside}/origin; git remote add origin {outside}/origin").expect(0)
    # GitHub is out of reach, so `gh` only notes how it was called.
    gh = f'gh() {{ echo "$@" >>{outside}/gh.log; }}'
    script = "\n".join([gh, *update, "git reset -q --hard", propose])
    shell(script, RUNNER_TEMP=outside).expect(0)
    assert not (outside / "gh.log").exists()
    web.serve(pets(Toy={"type": "object", "properties": {"a": TEXT}}))
    shell(script, RUNNER_TEMP=outside).expect(0)
    shell("git show origin/specfix-update:generated/api/toy.py").expect(0, "class Toy")
    assert "pr create" in (outside / "gh.log").read_text()
    assert "`Toy`" in (outside / "update/body.md").read_text()


def test_the_release_hands_on_the_hidden_list_of_owned_files():
    (job,) = read(DOCS / "workflows/release.yml")["jobs"].values()
    (upload,) = (step for step in job["steps"] if "upload-artifact" in step.get("uses", ""))
    assert upload["with"]["include-hidden-files"] is True
