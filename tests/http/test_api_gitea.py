"""Clients from the spec that a real Gitea serves, against that Gitea."""

import inspect
import io
import json
import re
import sys
import uuid
from base64 import b64encode
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support import REPO, gitea, overlay, project, run, snapshot, spawn, write

pytestmark = pytest.mark.server

NOT_FOUND_HAS_A_BODY = {
    "target": "$.responses.notFound",
    "description": "The spec says that a 404 is empty, but the server sends a message.",
    "update": {"schema": {"$ref": "#/definitions/APIError"}},
}


@pytest.fixture(scope="module")
def server():
    with gitea.running() as running:
        yield running


@pytest.fixture
def api(api_of, server, tmp_path_factory):
    fix = write(tmp_path_factory.getbasetemp() / "gitea.json", overlay(NOT_FOUND_HAS_A_BODY))
    return api_of(f"{server.url}/swagger.v1.json", "--overlay", fix)


@pytest.fixture
def token(api, server):
    with api.module.Client(f"{server.url}/api/v1", basic_auth=server[1:]) as client:
        body = {"name": uuid.uuid4().hex, "scopes": ["all"]}
        return client.user.create_token(username=server.user, body=body).sha1


@pytest.fixture
def client(api, server, token):
    key = {"AuthorizationHeaderToken": f"token {token}"}
    return api.client(f"{server.url}/api/v1", api_key=key, record="traffic.har")


@pytest.fixture
def here(api, client, server):
    """A new repository with a file, an issue that has an attachment, and a pull request."""
    models, wait = api.models, api.wait
    option = models.CreateRepoOption(name=uuid.uuid4().hex, auto_init=True, default_branch="main")
    here = {
        "owner": server.user,
        "repo": wait(client.repository.create_current_user_repo(body=option)).name,
    }
    file = {"content": b64encode(b"hello").decode(), "new_branch": "topic"}
    wait(client.repository.repo_create_file(**here, filepath="docs/a b#?.txt", body=file))
    wait(client.issue.create_issue(**here, body=models.CreateIssueOption(title="Crash")))
    wait(client.issue.create_issue_attachment(**here, index=1, attachment=write("log.txt", "é")))
    pull = {"title": "Add a file", "head": "topic", "base": "main"}
    wait(client.repository.repo_create_pull_request(**here, body=pull))
    return here


def test_what_was_created_reads_back(api, client, here, token):
    wait, repository = api.wait, client.repository
    issue = wait(client.issue.get_issue(**here, index=1))
    assert (issue.title, issue.created_at.utcoffset() is not None) == ("Crash", True)
    assert [(asset.name, asset.size) for asset in issue.assets] == [("log.txt", 2)]
    pull = wait(repository.repo_get_pull_request(**here, index=2))
    assert type(pull) is api.models.PullRequest and pull.head.ref == "topic"
    assert (
        wait(repository.repo_get_raw_file(**here, filepath="docs/a b#?.txt", ref="topic"))
        == b"hello"
    )
    assert "+hello" in wait(
        repository.repo_download_pull_diff_or_patch(**here, index=2, diff_type="diff")
    )
    recording = Path("traffic.har").read_text()
    assert len(json.loads(recording)["log"]["entries"]) == 9 and token not in recording


def test_pages_an_archive_and_a_typed_404(api, client, here):
    for number in range(4):
        api.wait(client.issue.create_issue(**here, body={"title": str(number)}))
    pages = api.wait(client.paginate(client.issue.list_issues, **here, limit=2, type="issues"))
    assert [[issue.title for issue in page] for page in pages] == [
        ["3", "2"],
        ["1", "0"],
        ["Crash"],
    ]
    download, archive = client.repository.repo_get_archive, {**here, "archive": "topic.zip"}
    chunks = api.streamed(client.stream(download, **archive), lambda stream: stream.iter_bytes())
    assert b"".join(chunks) == api.wait(download(**archive))
    assert ZipFile(io.BytesIO(b"".join(chunks))).read(f"{here['repo']}/docs/a b#?.txt") == b"hello"
    for repo in ("gone", f"../{here['owner']}/{here['repo']}"):
        with pytest.raises(api.module.ApiError) as caught:
            api.wait(client.repository.repo_get(owner=here["owner"], repo=repo))
        assert caught.value.status == 404 and type(caught.value.body) is api.models.APIError
        assert caught.value.body.message


def test_a_key_in_the_query(api, server, token):
    client = api.client(f"{server.url}/api/v1", api_key={"AccessToken": token})
    assert api.wait(client.user.get_current()).login == server.user


def test_every_operation_that_only_reads(api, client, here, server):
    """Each gives what its annotation promises, or says how the reply contradicts the spec."""
    wait, org = api.wait, uuid.uuid4().hex
    wait(client.organization.org_create(body={"username": org}))
    wait(client.issue.create_comment(**here, index=1, body={"body": "Seen."}))
    wait(client.repository.repo_create_release(**here, body={"tag_name": "v1"}))
    known = {
        **here,
        **dict.fromkeys(("username", "collaborator", "user", "target"), server.user),
        **dict.fromkeys(("sha", "ref", "branch", "base"), "main"),
        "org": org,
        "index": 2,
        "tag": "v1",
        "filepath": "README.md",
        "head": "topic",
        "basehead": "main...topic",
        "diff_type": "diff",
        "archive": "main.zip",
    }
    succeeded, contradicting = [], []
    for label in [label for label in client.__methods__ if label.startswith("GET ")]:
        method = client.operation(label)
        needed = [
            p.name for p in inspect.signature(method).parameters.values() if p.default is p.empty
        ]
        arguments = {name: known.get(name, 1) for name in needed}
        try:
            reply = wait(client.detailed(method, **arguments))
        except api.module.ApiError as error:
            assert error.status >= 400
            continue
        except api.models.ModelError as error:
            assert error.operation == label
            contradicting.append(label)
            wait(client.with_options(strict=False).operation(label)(**arguments))
            continue
        succeeded.append(label)
        promised = method.__annotations__["return"]
        assert promised == "Any" or re.search(rf"\b{kind_of(reply.body)}\b", promised), label
        if promised.removeprefix("list[").startswith("models."):
            assert wire_of(reply.body) == reply.response.json(), label
    assert len(succeeded) >= 150 and "GET /user/settings" in contradicting


def kind_of(value):
    return "None" if value is None else type(value).__name__


def wire_of(value):
    return list(map(wire_of, value)) if isinstance(value, list) else value.to_wire()


def test_the_manuals_example_and_the_way_from_a_traceback(server):
    project(f"{server.url}/swagger.v1.json", 'api = true\nout = "gitea"')
    run("regen").expect(0, "467 methods")
    login = f"api = Client({server.url + '/api/v1'!r}, basic_auth={server[1:]!r})"
    program = f"from gitea.api import Client; {login}; "

    def python(code):
        return spawn(sys.executable, "-B", "-c", code)

    crash = python(program + "api.user.get_user_settings()").err
    run("patch", "--from-error", "-", stdin=crash).expect(0)
    run("regen").expect(0)
    python(program + "api.user.get_user_settings()").expect(0)
    example = re.search(r"(?s)```python\n(.*?)```", (REPO / "docs/client.md").read_text())[1]
    example = example.replace("https://git.example.org", server.url).replace(
        '"o"', repr(server.user)
    )
    setup = (
        "api.repository.create_current_user_repo(body={'name': 'r'})\n"
        "token = api.user.create_token("
        f"username={server.user!r}, body={{'name': 'manual', 'scopes': ['all']}}).sha1\n"
    )
    python(program + setup + example).expect(0, "['Crash']\n404 {")


WALK = """
import inspect, sys
from gitea.api import ApiError, Client
url, user, password, repo, how = sys.argv[1:]
api = Client(url, basic_auth=(user, password), strict=how == "strict", record=f"{how}.har")
here = {"owner": user, "repo": repo}
api.repository.create_current_user_repo(body={"name": repo, "auto_init": True})
api.issue.create_issue(**here, body={"title": "Crash"})
known = here | {"username": user, "index": 1}
for label in api.__methods__:
    method = api.operation(label)
    needed = [p.name for p in inspect.signature(method).parameters.values() if p.default is p.empty]
    if label.startswith("GET ") and set(needed) <= set(known):
        try:
            method(**{name: known[name] for name in needed})
        except ApiError:
            pass
"""


def test_the_loop_from_a_recording_to_a_client_that_runs_strictly(server):
    project(f"{server.url}/swagger.v1.json", 'api = true\nout = "gitea"')

    def walk(how):
        run("regen", "--strict").expect(0)
        access = f"{server.url}/api/v1", server.user, server.password, uuid.uuid4().hex
        return spawn(sys.executable, "-B", "-c", WALK, *access, how)

    assert "ModelError" in walk("strict").err
    walk("lenient").expect(0)
    run("check", "lenient.har", "--strict", "--suggest=overlays/traffic.yaml").expect(1, "Wrote")
    walk("strict").expect(0)
    run("check", "lenient.har", "strict.har", "--strict").expect(0, "all fit")
    assert server.password not in str(snapshot("overlays"))
