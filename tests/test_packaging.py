"""specfix as users install it, away from this checkout."""

import shutil
import sys
from pathlib import Path

import pytest
from support import REPO, commit_all, git, spawn

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_specfix_has_its_templates_and_overlays(way, monkeypatch):
    for name in git(
        "-C", REPO, "ls-files", "--cached", "--others", "--exclude-standard"
    ).splitlines():
        if not name.startswith(("generated/", "tests/")) and (REPO / name).exists():
            Path("source", name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPO / name, Path("source", name))
    source, home = Path("source").resolve(), Path("home").resolve()
    pip = (sys.executable, "-m", "pip", "--quiet")
    if way == "wheel":
        spawn(*pip, "wheel", "--no-deps", "--wheel-dir=dist", source).expect(0)
        (requirement,) = Path("dist").resolve().iterdir()
    else:
        with monkeypatch.context() as inside:
            inside.chdir(source)
            commit_all()
        requirement = f"git+{source.as_uri()}"
    spawn(sys.executable, "-m", "venv", "--without-pip", home).expect(0)
    spawn(
        *pip,
        "--python",
        home,
        "install",
        "--no-compile",
        "--constraint",
        REPO / "requirements.txt",
        requirement,
    ).expect(0)
    shutil.rmtree(source / "specfix")
    command = home / ("Scripts" if sys.platform == "win32" else "bin") / "specfix"
    spec = REPO / "upstream/kubernetes-1.25.3.json"
    spawn(
        command, "regen", "--spec", spec, "--overlay", "builtin:kubernetes", "--out", "k8s"
    ).expect(0, "proven")
    program = "import k8s; k8s.V1PodFailurePolicyRule(action='Count')"
    spawn(sys.executable, "-S", "-c", program).expect(0)
