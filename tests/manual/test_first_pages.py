"""The three first pages, as they are typed, against real servers."""

import sys
import uuid
from pathlib import Path

import pytest
import requests

from tests.support import client_folder, gitea, spawn, write
from tests.support.manual import DOCS, blocks, shell

pytestmark = [pytest.mark.slow, pytest.mark.server]


@pytest.fixture(params=["36.0.3", "37.0.2"])
def with_cluster(request, cluster, use_kubeconfig, monkeypatch):
    """A kubeconfig and an installed client. Gives the client's major version."""
    use_kubeconfig(cluster("1.34.3"))
    monkeypatch.setenv("PYTHONPATH", str(client_folder(request.param)))
    return request.param[:2]


def test_my_sdk_crashes_on_a_reply(with_cluster):
    page = DOCS / "sdk-crash.md"
    prepare, correct = blocks(page, "sh")
    write("app.py", blocks(page, "python")[0])
    crash = shell(f"{prepare}python app.py")
    assert crash.status == 1 and "eventtime" in crash.err.replace("_", "").lower()
    shell(correct).expect(0, "already", "older-form None")


def test_i_work_with_kubernetes(with_cluster):
    page = DOCS / "kubernetes.md"
    write("app.py", blocks(page, "python")[0])
    script = "".join(blocks(page, "sh")).replace("kubernetes-36", f"kubernetes-{with_cluster}")
    shell(script).expect(0, "'data'", "7")


def test_i_publish_a_client(monkeypatch):
    page = DOCS / "publishing-a-client.md"
    write("app.py", blocks(page, "python")[0])
    write("pyproject.toml", blocks(page, "toml")[0])
    with gitea.running() as server:
        token = requests.post(
            f"{server.url}/api/v1/users/{server.user}/tokens",
            json={"name": uuid.uuid4().hex, "scopes": ["read:user", "read:organization"]},
            auth=server[1:],
            timeout=30,
        )
        monkeypatch.setenv("GITEA", server.url)
        monkeypatch.setenv("GITEA_TOKEN", token.json()["sha1"])
        shell("".join(blocks(page, "sh"))).expect(0, "GET /user/settings", "all fit", "unchanged")
        (wheel,) = Path("dist").iterdir()
        shell(f"pip install --quiet --no-deps --target site {wheel}").expect(0)
        write("app.py", Path("app.py").read_text().replace("strict=False", "strict=True"))
        spawn(sys.executable, "app.py", env={"PYTHONPATH": "site"}).expect(0, "UserSettings(")
