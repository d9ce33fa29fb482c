"""A recording holds no secret, marks what it masks, and is never left broken."""

import gzip
import json
import os
import random
import signal
import sys
import threading
from base64 import b64decode
from pathlib import Path

import pytest

from specfix.document import from_pointer, value_at
from tests.support import INTEGER, TEXT, as_json, capped, ref, run, seeds, spawn, write
from tests.support.apis import MockServer, answers, one_client, saying, spec_with

JSON = "application/json"
SPEC = spec_with(
    {
        "POST /admin/me": {"requestBody": as_json({})} | answers(_200={JSON: {}}),
        "POST /tokens": {"requestBody": as_json({})} | answers(_200={JSON: {}}),
        "GET /files/{name}": {
            "parameters": [
                {"name": "name", "in": "path", "required": True, "schema": TEXT},
                {"name": "access_token", "in": "query", "schema": TEXT},
                {"name": "page_token", "in": "query", "schema": TEXT},
            ]
        },
    }
)
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs forks and signals.")


@pytest.fixture
def api(api_of):
    return api_of(SPEC)


def entries(name="traffic.har"):
    return json.loads(Path(name).read_text())["log"]["entries"]


def all_that_was_recorded():
    texts = [Path("traffic.har").read_text()]
    for entry in entries():
        content = entry["response"]["content"]
        if content.get("encoding") == "base64":
            texts.append(b64decode(content["text"]).decode("latin-1").replace("\0", ""))
    return "\n".join(texts)


def record(api, web, reply, media_type=None, label="POST /admin/me", body=None, **options):
    web.serve(saying(200, reply, media_type), "*")
    client = api.client(web.url, record="traffic.har", strict=False, **options)
    api.call(client, label, body=body or {})
    return entries()[-1]


BODIES = {
    "lines": (b'{"a": 1}\n{"token": "hush"}\n', "application/x-ndjson"),
    "events": (b'event: x\ndata: {"token": "hush"}\n\n', "text/event-stream"),
    "an event over lines": (b'data: {"token":\ndata: "hush"}\n\n', "text/event-stream"),
    "yaml": (b"password: |\n  hush\n", "application/yaml"),
    "xml": (b"<a><Password>hush</Password></a>", "application/xml"),
    "csv": (b"user,api_key\nann,hush\n", "text/csv"),
    "a form": (b"a=1&access_token=hush", "application/x-www-form-urlencoded"),
    "a byte-order mark": (b'\xef\xbb\xbf{"token": "hush"}', JSON),
    "utf-16": ('{"token": "hush"}'.encode("utf-16"), JSON),
    "latin-1": ('{"é": 1, "token": "hush"}'.encode("latin-1"), f"{JSON}; charset=latin-1"),
    "cut json": (b'{"token": "hush', JSON),
    "a key twice": (b'{"token": "hush", "token": null}', JSON),
    "an escaped key": (b'{"\\u0074oken": "hush"}', JSON),
    "stored in gzip": (gzip.compress(b'{"token": "hush"}', 0, mtime=0), "application/gzip"),
    "json in a string": ({"a": json.dumps({"b": json.dumps({"password": "hush"})})}, None),
    "yaml in a string": ({"a": "x: 1\nclient_secret: hush"}, None),
    "a login in a url": ({"a": "postgres://ann:hush@db/x", "b": "https://hush@git/x"}, None),
    "a query in a url": ({"a": "/x?next=%2Fy%3Ftoken%3Dhush", "b": "/x#access_token=hush"}, None),
    "longer names": ({"secret_value": "hush", "passwordConfirmation": "hush"}, None),
    "a name beside its value": ([{"name": "DB_PASSWORD", "value": "hush"}], None),
    "an environment": ({"Env": ["DB_PASSWORD=hush"]}, None),
    "a kubernetes secret": ({"kind": "Secret", "data": {"a": "hush"}}, None),
    "the key of a map": ({"tokens": {"hush-4711-x": {"a": 1}}}, None),
    "the same under another name": ({"a": "see hush-4711", "token": "hush-4711"}, None),
    "a token's shape": ({"a": "ghp_hushhushhushhush", "sk_live_hushhushhush": 1}, None),
    "a private key": ({"a": "-----BEGIN EC PRIVATE KEY-----\nhush"}, None),
    "random text": ({"a": "https://hooks.example/x9Qz7LmhushK2pW4vB8"}, None),
}


@pytest.mark.parametrize("kind", BODIES)
def test_no_secret_of_a_reply_is_recorded(api, web, kind):
    record(api, web, *BODIES[kind])
    assert "hush" not in all_that_was_recorded()


def test_a_secret_is_followed_from_call_to_call_and_into_keys(api, web):
    client = api.client(web.url, record="traffic.har", token="hush-own-1")
    web.serve(saying(200, {"hush-own-1": 1, "echo": "hush-new-2", "token": "hush-got-3"}), "*")
    api.call(client, "POST /admin/me", body={"password": "hush-new-2"})
    api.call(client, "GET /files/{name}", name="hush-got-3", access_token="hush", page_token="p2")
    assert "hush" not in all_that_was_recorded()
    request, marks = entries()[1]["request"], entries()[1]["_masked"]
    assert request["url"] == f"{web.url}/files/REDACTED?access_token=REDACTED&page_token=p2"
    assert marks["url"]


def test_a_hash_is_a_secret_only_where_secrets_are_made(api, web):
    reply = {"id": 1, "name": "ci", "sha1": "9fcb1158165773dd010fca5f0cf7174316c3e37d"}
    assert json.loads(record(api, web, reply)["response"]["content"]["text"]) == reply
    made = record(api, web, reply, label="POST /tokens")
    assert json.loads(made["response"]["content"]["text"]) == reply | {"sha1": "REDACTED"}


@pytest.mark.parametrize("password", ["admin", "json", "127.0"])
def test_a_weak_password_alters_neither_the_url_nor_a_media_type(api, web, password):
    entry = record(api, web, {"role": "user"}, basic_auth=("ann", password))
    assert entry["request"]["url"] == f"{web.url}/admin/me"
    assert {"name": "content-type", "value": JSON} in entry["response"]["headers"]


def test_what_the_spec_calls_a_password_is_masked(api_of, web):
    password = TEXT | {"format": "password"}
    door = {"type": "object", "properties": {"word": password, "colour": TEXT}}
    door["properties"]["spares"] = {"type": "array", "items": {"anyOf": [ref("Word"), INTEGER]}}
    parameters = [
        {"name": "knock", "in": "query", "schema": password},
        {"name": "token", "in": "path", "required": True, "schema": TEXT},
    ]
    operation = {"parameters": parameters, "requestBody": as_json(door)}
    api = api_of(spec_with({"POST /door-2-v1/{token}": operation}, {"Word": password}))
    web.serve(saying(204), "*")
    client = api.client(web.url, record="traffic.har", token="door-2-v1")
    body = {"word": "hush", "spares": ["hush"], "colour": "red"}
    api.call(client, "POST /door-2-v1/{token}", token="hush", knock="hush", body=body)
    assert "hush" not in all_that_was_recorded() and "red" in all_that_was_recorded()
    assert entries()[0]["request"]["url"] == f"{web.url}/door-2-v1/REDACTED?knock=REDACTED"


def test_what_is_no_secret_keeps_its_spelling(api, web):
    text = '{"pin": 12, "n": 0.10000000000000000001, "max_tokens": 1E2, "token_type": "bearer"}'
    entry = record(api, web, text.encode(), JSON)
    assert entry["response"]["content"]["text"] == text.replace("12", "0")
    assert entry["_masked"] == {"url": False, "request": [], "response": ["/pin"]}
    assert record(api, web, b"a,b\n", "text/csv")["response"]["content"]["text"] == "a,b\n"


def random_value(chance, depth=0):
    kind = chance.choice("sldd" if depth < 3 else "s")
    if kind == "l":
        return [random_value(chance, depth + 1) for _ in range(chance.randrange(3))]
    if kind == "d":
        keys = chance.sample(["a/~%41", "", "0", "token", "session", "key", "own-t0ken"], 3)
        return {key: random_value(chance, depth + 1) for key in keys}
    return chance.choice([None, True, 0, 7, 2.5, "", "x", "REDACTED", "a own-t0ken", "?sig=1"])


def blanked(data, pointers):
    holder = [data]
    for pointer in pointers:
        *parent, last = 0, *from_pointer(pointer.replace("%", "%25"))
        container = value_at(holder, tuple(parent))
        if isinstance(container, list):
            container[int(last)] = "marked"
        elif isinstance(container, dict):
            container[last] = "marked"
    return holder[0]


@pytest.mark.parametrize("seed", seeds(4))
def test_every_value_that_differs_is_marked(api, web, seed):
    chance = random.Random(seed)
    reply = [random_value(chance) for _ in range(60)]
    entry = record(api, web, reply, token="own-t0ken")
    text, pointers = entry["response"]["content"]["text"], sorted(entry["_masked"]["response"])
    assert blanked(json.loads(text), pointers) == blanked(reply, pointers)
    assert "own-t0ken" not in text and "" not in pointers and len(pointers) > 10


def test_calls_are_added_by_each_client_and_thread(api_of, web):
    api = api_of(SPEC)
    web.serve(saying(200, {"a": "x" * 9000}), "*")

    def call():
        with api.module.Client(web.url, record="traffic.har") as client:
            for _ in range(40):
                client.operation("POST /admin/me")()

    threads = [threading.Thread(target=call) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(entries()) == 160 and not list(Path().glob(".traffic*"))


@pytest.mark.parametrize(
    "content",
    [b"notes", b'{"log": {"creator": {"name": "Firefox"}, "entries": []}}', b'{"a": [\n]}}\n'],
)
def test_another_file_is_left_alone_and_the_call_goes_on(api, web, content, caplog):
    web.serve(saying(200, "done"), "*")
    client = api.client(web.url, record=write("traffic.har", content))
    assert api.call(client, "POST /admin/me") == "done"
    assert Path("traffic.har").read_bytes() == content
    assert caplog.text.count("Calls are not recorded in") == 1


def test_a_folder_that_is_gone_fails_no_call(api, web, caplog):
    web.serve(saying(200, "done"), "*")
    client = api.client(web.url, record="gone/traffic.har")
    assert api.call(client, "POST /admin/me") == "done" and "gone" in caplog.text
    Path("gone").mkdir()
    api.call(client, "POST /admin/me")
    assert len(entries("gone/traffic.har")) == 1


def test_a_recording_that_was_formatted_or_cut_is_added_to(api, web):
    path = Path("traffic.har")
    record(api, web, 1)
    one = path.read_bytes()
    record(api, web, 2)
    two = path.read_bytes()
    formatted = json.dumps(json.loads(one), indent=2).replace("\n", "\r\n").encode()
    end = len(one) - len(b"\n]}}\n")
    padded = one.ljust(len(two))
    cut = [two[:size] + padded[size:] for size in (end + 1, end + 2, end + 3, end + 90)]
    for content in (formatted, padded, *cut):
        path.write_bytes(content)
        record(api, web, 3)
        assert [entry["response"]["content"]["text"] for entry in entries()] == ["1", "3"]


@on_posix
def test_a_link_and_the_files_mode_stay(api, web):
    Path("traffic.har").symlink_to("real.har")
    record(api, web, 1)
    assert Path("real.har").stat().st_mode & 0o777 == 0o600
    Path("real.har").chmod(0o640)
    record(api, web, 2)
    assert Path("traffic.har").is_symlink() and len(entries("real.har")) == 2
    assert Path("real.har").stat().st_mode & 0o777 == 0o640


@on_posix
def test_a_hard_link_stays_and_a_pipe_is_not_written_to(api, web, caplog):
    record(api, web, 1)
    Path("linked.har").hardlink_to("traffic.har")
    record(api, web, 2)
    assert len(entries("linked.har")) == 2

    os.mkfifo("pipe.har")
    api.client(web.url, record="pipe.har")
    assert "no regular file" in caplog.text


@one_client
def test_a_new_client_mends_a_cut_recording_and_leaves_a_formatted_one(api, web):
    path = Path("traffic.har")
    record(api, web, 1)
    whole = path.read_bytes()
    formatted = json.dumps(json.loads(whole), indent=2).encode()
    cut = whole.removesuffix(b"\n]}}\n") + b',\n{"started'
    for before, after in ((cut, whole), (formatted, formatted)):
        path.write_bytes(before)
        api.mocked(MockServer(), record=path)
        assert path.read_bytes() == after

    document = json.loads(whole)
    document["log"]["pages"] = []
    with_a_later_key = json.dumps(document, indent=2).encode()
    path.write_bytes(with_a_later_key)
    record(api, web, 2)
    assert path.read_bytes() == with_a_later_key


@one_client
def test_a_failure_is_told_again_after_a_call_was_recorded(api, caplog):
    client = api.mocked(MockServer(), record=write("traffic.har", b"notes"))
    assert caplog.text.count("Calls are not recorded in") == 1
    for content in (b"", b"notes"):
        write("traffic.har", content)
        api.call(client, "POST /admin/me")
    assert caplog.text.count("Calls are not recorded in") == 2


@one_client
def test_a_stream_is_recorded_without_its_body(api, web):
    web.serve(saying(200, "done"), "*")
    client = api.client(web.url, record="traffic.har")
    with client.stream(client.operation("POST /admin/me")) as stream:
        assert list(stream.iter_json()) == ["done"]
    assert "streamed" in entries()[0]["response"]["content"]["comment"]


START = """
import os, resource, sys
from pets.api import Client
call = Client(sys.argv[1], record="traffic.har", strict=False).operation("POST /admin/me")
"""


@pytest.fixture
def program(web):
    run("regen", "--spec", write("spec.json", SPEC), "--out=pets", "--api").expect(0)
    return lambda text: [sys.executable, "-W", "error", "-c", START + text, web.url]


@on_posix
def test_forks_record_at_the_same_time(program, web):
    web.serve(saying(200, "x" * 20_000), "*")
    text = """
for _ in range(3):
    if os.fork() == 0:
        for _ in range(30):
            call()
        os._exit(0)
for _ in range(3):
    os.wait()
"""
    spawn(*program(text)).expect(0)
    assert len(entries()) == 90


@on_posix
@pytest.mark.parametrize("size", [100, 1_200_000])
def test_a_full_disk_fails_no_call_and_is_told(program, web, size):
    web.serve(saying(200, "done"), "*")
    text = f"""
call(body="x " * {size})
resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize("traffic.har") + 99, -1))
print(call())
resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
call()
"""
    spawn(*program(text)).expect(0, "done", "Calls are not recorded in", "File too large")
    assert len(entries()) == 2 and not list(Path().glob(".traffic*"))


@on_posix
def test_a_kill_while_it_writes_leaves_a_whole_file(program, web):
    web.serve(saying(200, "x " * 1_000_000), "*")
    text = """
import signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
call()
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, -1))
call()
"""
    assert spawn(*program(text)).status == -signal.SIGXFSZ
    assert len(entries()) == 1
    spawn(*program("call()")).expect(0)
    assert len(entries()) == 2 and not list(Path().glob(".traffic*"))


def nested(text, levels):
    for _ in range(levels):
        escaped = text.replace("\\", "\\u005c").replace('"', "\\u0022").replace("%", "%25")
        text = f'["%41{escaped}", "{escaped}"]' if len(text) < 40 else f'["{escaped}"]'
    return text


def test_no_body_makes_masking_slow(program, web):
    pieces = ["a", "://", "://a:", "?a", "&a=", "[", "token", "a-", "\\", " ", "eyJ", "%25", "--"]
    replies = [[piece * 100_000 + "@" for piece in pieces]]
    replies += [{"k" * 100_000: {"token": [1] * 50_000}}, [nested('["%41"]', 60)]]
    for reply in replies:
        web.serve(saying(200, reply), "*")
        capped(program=program("call()")).expect(0)
    assert len(entries()) == 3 and Path("traffic.har").stat().st_size < 10_000_000
