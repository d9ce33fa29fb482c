"""specfix as users install it, away from this checkout."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.support import REPO, commit_all, git, spawn

PIP = (sys.executable, "-m", "pip", "--quiet")


@pytest.mark.slow
def test_specfix_from_a_wheel_or_a_git_url_has_its_templates_and_overlays(monkeypatch):
    source, home = Path("source").resolve(), Path("home").resolve()
    listed = git("-C", REPO, "ls-files", "--cached", "--others", "--exclude-standard")
    for name in listed.splitlines():
        if not name.startswith(("generated/", "tests/")) and (REPO / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPO / name, source / name)
    with monkeypatch.context() as inside:
        inside.chdir(source)
        commit_all()
    spawn(*PIP, "wheel", "--no-deps", "--wheel-dir=dist", source).expect(0)
    spawn(sys.executable, "-m", "venv", "--without-pip", home).expect(0)
    command = home / ("Scripts" if sys.platform == "win32" else "bin") / "specfix"
    spec = REPO / "upstream/kubernetes-1.25.3.json"
    pins = ("--no-compile", "--constraint", REPO / "requirements.txt")
    for requirement in (*Path("dist").resolve().iterdir(), f"git+{source.as_uri()}"):
        spawn(*PIP, "--python", home, "install", *pins, requirement).expect(0)
        done = spawn(
            command, "regen", "--spec", spec, "--overlay", "builtin:kubernetes", "--out", "k8s"
        )
        done.expect(0, "proven")
        spawn(
            sys.executable, "-S", "-c", "import k8s; k8s.V1PodFailurePolicyRule(action='Count')"
        ).expect(0)
        spawn(*PIP, "--python", home, "uninstall", "--yes", "specfix").expect(0)
        shutil.rmtree("k8s")
