"""Every command that reads a source takes every credential option."""

import ssl

import pytest
import trustme

from tests.support import (
    commit_all,
    git,
    make_optional,
    overlay,
    pets,
    project,
    run,
    write,
)
from tests.support.webserver import WebServer

URL = object()
COMMANDS = [
    ("fetch",),
    ("regen",),
    ("regen", "--spec", URL, "--out", "loose"),
    ("apply", URL, "fix.json"),
    ("diff",),
    ("diff", URL, URL),
    ("review", "--base", "HEAD"),
    ("drift", "--against", URL),
    ("update",),
    ("check", "pet.json", "--schema", "Pet"),
    ("patch", "optional", "Pet.name", "--reason", "Strays have none."),
]


@pytest.fixture
def guarded():
    """A server that wants a client certificate and a token, and the options that give them."""
    authority = trustme.CA()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED
    client = authority.issue_cert("client.example.invalid")
    options = {
        "--token-env": "TOKEN",
        "--ca": write("ca.pem", authority.cert_pem.bytes()),
        "--client-cert": write("cert.pem", client.cert_chain_pems[0].bytes()),
        "--client-key": write("key.pem", client.private_key_pem.bytes()),
    }

    def answer(request):
        if request.headers["Authorization"] == "Bearer s3cret":
            request.document(pets())
        else:
            request.reply(401)

    with WebServer(tls) as server:
        server.serve(answer)
        yield server, [word for pair in options.items() for word in pair]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda words: words[0])
def test_credentials_from_the_command_line_reach_the_source(command, guarded, monkeypatch):
    server, options = guarded
    url = f"{server.url}/spec.json"
    monkeypatch.setenv("TOKEN", "s3cret")
    write("fix.json", overlay(make_optional("Pet", "tag")))
    write("pet.json", {"name": "Rex", "tag": "dog"})
    project(write("spec.json", pets()))
    if command[0] == "review":
        # It downloads only what the base names, and has not pinned.
        project(url)
        write(".gitignore", "specfix.lock\nupstream")
        run("regen", *options).expect(0)
        commit_all()
        git("clean", "--force", "-dX")
        server.requests.clear()
    if command[0] != "drift":
        project(url)
    run(*(url if word is URL else word for word in command), *options).expect(0)
    assert server.requests


def test_init_stores_the_options_and_never_a_token(guarded, monkeypatch):
    server, options = guarded
    url = f"{server.url}/spec.json"
    assert "s3cret" not in run("init", url, "--token-env", "s3cret").expect(2, "its variable").err
    run("init", url, *options).expect(0)
    monkeypatch.setenv("TOKEN", "s3cret")
    run("fetch").expect(0)


@pytest.mark.parametrize(
    "variable, is_shown", [("ABSENT_API_TOKEN", True), ("ghp_madeUp0123456789abcdefABCDEF", False)]
)
def test_a_token_in_the_place_of_its_variable_is_not_repeated(web, variable, is_shown):
    project(f"{web.url}/spec.json", f'token-env = "{variable}"')
    done = run("fetch").expect(2, "holds no usable token")
    assert (variable in done.err) == is_shown


def test_the_table_covers_every_command_that_reads_a_source():
    listed = run("--help").out.partition("Commands:")[2].strip().splitlines()
    # lint and run read no source, and the tests of probe give it a real server.
    elsewhere = {"init", "lint", "probe", "run"}
    assert {line.split()[0] for line in listed} == {words[0] for words in COMMANDS} | elsewhere
