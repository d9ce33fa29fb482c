"""The spec that Gitea's recording corrects, judged by jsonschema and by another generator."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
from jsonschema import Draft4Validator

from tests.support import (
    gitea,
    project,
    read,
    run,
    spawn,
    tool,
    write,
)


@pytest.fixture
def gitea_mended(corpus):
    project((corpus / "specs/gitea-1.25.5.json").as_posix(), 'patched-spec = "corrected.json"')
    har = corpus / "traffic/gitea.har"
    done = run("check", har, "--strict", "--suggest=overlays/fixes.yaml").expect(1)
    assert len(done.out.splitlines()) < 40 and "235 of the spec's 467" in done.out.splitlines()[-1]
    assert not run("regen", "--strict", "--format=json").expect(0).rows("problems")
    return har


@pytest.mark.slow
def test_giteas_recording_makes_its_spec_true(corpus, gitea_mended):
    cassette, spec = corpus / "traffic/gitea-cassette.yaml", corpus / "specs/gitea-1.25.5.json"
    run("check", gitea_mended, cassette, "--strict").expect(0, "474 exchanges: all fit")
    reports = (
        run("check", x, "--spec", spec, "--strict", "--format=json")
        for x in (gitea_mended, cassette)
    )
    first, second = (each.rows("findings", "id", "schema", "property", "count") for each in reports)
    assert first == second and len(first) > 50
    corrected, validated = as_draft_4(read("corrected.json")), 0
    for response, body in recorded_replies(corrected, gitea_mended):
        Draft4Validator(corrected | response["schema"]).validate(body)
        validated += 1
    assert validated > 220


def as_draft_4(value):
    if isinstance(value, list):
        return list(map(as_draft_4, value))
    if not isinstance(value, dict):
        return value
    inner = {key: as_draft_4(each) for key, each in value.items()}
    return {"anyOf": [inner, {"type": "null"}]} if value.get("x-nullable") else inner


def recorded_replies(spec, har):
    """Each JSON reply with its response in a Swagger spec, found by a router of the test's own."""
    patterns = {
        path: re.sub(r"\{[^}]*\}", "[^/]+", path.replace(".", r"\.")) for path in spec["paths"]
    }
    for each in read(har)["log"]["entries"]:
        method, reply = each["request"]["method"].lower(), each["response"]
        url = each["request"]["url"].partition("/api/v1")[2].partition("?")[0]
        paths = [
            p for p in patterns if re.fullmatch(patterns[p], url) and method in spec["paths"][p]
        ]
        path = max(paths, key=lambda p: ([s[:1] != "{" for s in p.split("/")], len(p)))
        response = spec["paths"][path][method]["responses"][str(reply["status"])]
        response = (
            spec["responses"][response["$ref"].split("/")[2]] if "$ref" in response else response
        )
        if "json" in reply["content"]["mimeType"]:
            yield response, json.loads(reply["content"]["text"])


READ_WITH_THE_OTHER_CLIENT = """
import json, sys
from other import models
classes, failures = {name.lower(): each for name, each in vars(models).items()}, 0
for name, data in json.load(open("objects.json")):
    try:
        classes[name.lower()].from_dict(data)
    except Exception as error:
        print(name, repr(error), file=sys.stderr)
        failures += 1
print(failures)
"""


@pytest.mark.slow
def test_another_generators_client_reads_every_recorded_object(corpus, gitea_mended):
    objects, corrected = [], read("corrected.json")
    for response, body in recorded_replies(corrected, gitea_mended):
        schema = response["schema"]
        name = schema.get("items", schema).get("$ref", "").rpartition("/")[2]
        # That generator names a class by its title.
        name = re.sub(r"\W", "", corrected["definitions"].get(name, {}).get("title", name))
        objects += (
            [name, each] for each in (body if isinstance(body, list) else [body]) if name and each
        )
    write("objects.json", objects)
    python, node = tool("other-generator/bin/python"), tool("pyright/bin")
    converter, failures = tool("converter/node_modules/.bin/swagger2openapi"), []
    for spec in (corpus / "specs/gitea-1.25.5.json", "corrected.json"):
        path = {"PATH": f"{node}{os.pathsep}{os.environ['PATH']}"}
        spawn(converter, "--patch", spec, "--outfile", "openapi.json", env=path).expect(0)
        options = [
            "--path=openapi.json",
            "--meta=none",
            "--output-path=other",
            "--overwrite",
            "--config",
        ]
        config = write("config.yaml", "post_hooks: []")
        spawn(python, "-m", "openapi_python_client", "generate", *options, config).expect(0)
        done = spawn(python, "-B", "-c", READ_WITH_THE_OTHER_CLIENT).expect(0)
        failures.append(int(done.out))
    assert len(objects) > 200 and failures[0] > 50 and failures[1] == 0, done.err


MAKE_SECRETS = """
import sys
from gitea.api import Client
url, user, password = sys.argv[1:]
with Client(url, basic_auth=(user, password), record="traffic.har", strict=False) as api:
    call = api.operation
    wanted = {"name": "ci", "scopes": ["all"]}
    token = call("POST /users/{username}/tokens")(username=user, body=wanted)
    app = call("POST /user/applications/oauth2")(body={"name": "a", "redirect_uris": [url]})
    runner = api.detailed(call("POST /user/actions/runners/registration-token")).response.json()
    call("PUT /user/actions/secrets/{secretname}")(secretname="DEPLOY", body={"data": "hush"})
    hook = {"url": url, "content_type": "json", "secret": "hush"}
    call("POST /user/hooks")(body={"type": "gitea", "config": hook, "authorization_header": "hush"})
print(password, token.sha1, token.token_last_eight, app.client_secret, runner["token"], "hush")
"""


@pytest.mark.slow
def test_the_secrets_that_a_real_gitea_makes_are_neither_recorded_nor_judged():
    with gitea.running() as server:
        project(f"{server.url}/swagger.v1.json", 'api = true\nout = "gitea"')
        run("regen").expect(0)
        program = sys.executable, "-B", "-c", MAKE_SECRETS, f"{server.url}/api/v1", *server[1:]
        secrets = spawn(*program).expect(0).out.split()
        done = run("check", "traffic.har", "--strict", "--suggest=overlays/fixes.yaml")
        done.expect(1, "5 exchanges", "masked values")
        run("check", "traffic.har", "--strict").expect(0, "all fit")
    recording = Path("traffic.har").read_text()
    assert len(secrets) == 6 and [secret for secret in secrets if secret in recording] == []
