"""Which credentials a call gets, and which values count as secrets."""

import json
from base64 import b64encode
from pathlib import Path

import pytest

from tests.support import TEXT, as_json, record, ref
from tests.support.apis import (
    MOCK_URL,
    MockServer,
    answers,
    one_client,
    parameter,
    saying,
    spec_with,
)

pytestmark = one_client

MASK = "REDACTED"
RANDOM = "x9Qz7LmK2pW4vB8r"
HASH = "9fcb1158165773dd010fca5f0cf7174316c3e37d"
PASSWORD = TEXT | {"format": "password"}
ANY = {"requestBody": as_json({})} | answers(_200={"application/json": {}})
SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "oauth": {"type": "oauth2", "flows": {}},
    "openid": {"type": "openIdConnect", "openIdConnectUrl": MOCK_URL},
    "basic": {"type": "http", "scheme": "basic"},
    "digest": {"type": "http", "scheme": "digest"},
    "a": {"type": "apiKey", "in": "header", "name": "A"},
    "b": {"type": "apiKey", "in": "header", "name": "B"},
    "c": {"type": "apiKey", "in": "cookie", "name": "C"},
}
SCHEMAS = {
    "Word": PASSWORD,
    "Loop": {"type": "array", "items": ref("Loop")},
    "Door": record(
        listed={"type": "array", "items": PASSWORD},
        mapped={"type": "object", "additionalProperties": PASSWORD},
        joined={"allOf": [ref("Word")]},
        chosen={"oneOf": [ref("Word")]},
        looped=ref("Loop"),
    ),
}
PATHS = {
    "POST /{place}": ANY | {"parameters": [parameter("place", "path"), parameter("key")]},
    "GET /door/{mapped}": {},
    "GET /ways": {"security": [{"a": [], "b": []}, {"c": [], "b": []}, {"basic": []}]},
    **{f"GET /by/{name}": {"security": [{name: []}]} for name in SCHEMES},
}


@pytest.fixture
def api(api_of):
    return api_of(spec_with(PATHS, SCHEMAS, securitySchemes=SCHEMES))


def credentials_sent(api, label, **options):
    server = MockServer()
    api.call(api.mocked(server, **options), label)
    headers = server.requests[0].headers
    return [headers[name] for name in ("authorization", "a", "b", "cookie") if name in headers]


def test_the_first_requirement_that_is_met_is_used_or_else_the_first_that_is_begun(api):
    for options, expected in (
        ({"api_key": {"a": "1", "b": "2", "c": "3"}}, ["1", "2"]),
        ({"api_key": {"b": "2", "c": "3 ;"}}, ["2", "C=3%20%3B"]),
        ({"api_key": {"a": "1", "c": "3"}}, ["1"]),
        ({"api_key": {"c": "3"}}, ["C=3"]),
        ({"api_key": {"a": "1"}, "basic_auth": ("u", "p")}, ["Basic dTpw"]),
        ({"token": "t"}, []),
    ):
        assert credentials_sent(api, "GET /ways", **options) == expected


def test_a_token_serves_each_scheme_of_bearers_unless_one_has_its_own(api):
    served = [name for name in SCHEMES if credentials_sent(api, f"GET /by/{name}", token="t")]
    assert served == ["bearer", "oauth", "openid"]
    options = {"token": "t", "api_key": {"oauth": "own"}}
    assert credentials_sent(api, "GET /by/oauth", **options) == ["Bearer own"]
    login = {"url": "https://url:x@api.test", "basic_auth": ("u", "p")}
    assert credentials_sent(api, "GET /by/basic", **login) == ["Basic dTpw"]
    assert credentials_sent(api, "GET /by/basic", url="https://u@api.test") == ["Basic dTo="]


def test_credentials_that_cannot_be_used_are_refused(api, api_of):
    with pytest.raises(ValueError, match="as a dict"):
        api.mocked(MockServer(), api_key="k")
    with pytest.raises(ValueError, match="did you mean 'bearer'"):
        api.mocked(MockServer(), api_key={"baerer": "k"})
    with pytest.raises(TypeError, match="not bytes"):
        credentials_sent(api, "GET /by/bearer", token=b"t")

    silent = api_of(spec_with({"GET /a": {}, "GET /public": {"security": []}}))
    with pytest.raises(ValueError, match="declares no API key"):
        silent.mocked(MockServer(), api_key="k")
    assert credentials_sent(silent, "GET /a", token="t", basic_auth=("u", "p")) == ["Bearer t"]
    assert credentials_sent(silent, "GET /public", token="t") == []


@pytest.mark.parametrize(
    ("options", "echo", "is_masked"),
    [
        ({"api_key": {"a": "word s3cret"}}, "s3cret", True),
        ({"api_key": {"a": "abcd"}}, "abcd", True),
        ({"api_key": {"a": "abc"}}, "abc", False),
        ({"api_key": {"a": 'a/b c"d'}}, "a%2Fb%20c%22d", True),
        ({"api_key": {"a": 'a/b c"d'}}, "a/b%20c%22d", True),
        ({"api_key": {"a": 'a/b c"'}}, "a%2Fb+c%22", True),
        ({"api_key": {"a": 'a/b c"d'}}, 'a/b c\\"d', True),
        ({"api_key": {"a": "abcd", "b": "abcd-efg"}}, "abcd-efg", True),
        ({"basic_auth": ("ann", "admin")}, "admin", True),
        ({"basic_auth": ("admin", "admin")}, "admin", False),
        ({"basic_auth": ("s3cret_v4lue", "s3cret_v4lue")}, "s3cret_v4lue", True),
        ({"basic_auth": ("s3cret", "")}, "s3cret", True),
        ({"headers": {"Authorization": "Word s3cret"}}, "s3cret", True),
        ({"headers": {"B": "s3cret"}}, "s3cret", True),
        ({"headers": {"X-Own": "ghp_" + "x" * 12}}, "ghp_" + "x" * 12, True),
        ({"headers": {"X-Own": "s3cret"}}, "s3cret", False),
        ({"headers": {"X-Key": "s3cret"}}, "s3cret", True),
        ({"headers": {"X-Key": "a/s3cret"}}, "a/s3cret", False),
        ({"headers": {"X-Key": "s3cret.txt"}}, "s3cret.txt", False),
        ({"headers": {"X-Key": "background"}}, "background", False),
        ({"headers": {"X-Auth": "enabled"}}, "enabled", False),
        ({"headers": {"X-Auth": "disabled"}}, "disabled", True),
        ({"headers": {"Cookie": f"a=1; b={HASH}"}}, HASH, True),
        ({"headers": {"Cookie": "C=s3cret"}}, "s3cret", True),
        ({"headers": {"Cookie": "A=s3cret"}}, "s3cret", False),
    ],
)
def test_what_is_masked_where_an_error_echoes_it(api, options, echo, is_masked):
    server = MockServer(saying(401, echo.encode(), "text/plain"))
    with pytest.raises(api.module.ApiError) as caught:
        api.call(api.mocked(server, **options), "GET /ways")
    assert str(caught.value).endswith(f"Unauthorized: {MASK if is_masked else echo}")


def test_the_request_within_a_reply_shows_only_harmless_headers(api):
    harmless = ["range", "accept-language", "if-match", "if-none-match", "if-modified-since"]
    harmless += ["idempotency-key", "x-request-id", "x-correlation-id", "traceparent"]
    client = api.mocked(MockServer(), headers=dict.fromkeys([*harmless, "x-own"], "1"))
    request = client.detailed(client.operation("POST /{place}"), place="a", body=1).response.request
    assert [name for name, value in request.headers.items() if value == MASK] == ["x-own"]


def recorded(api, route, place="pets", body=None, key=None, **options):
    client = api.mocked(MockServer(route), record="traffic.har", strict=False, **options)
    api.call(client, "POST /{place}", place=place, body=body, key=key)
    return last_entry()


def last_entry():
    return json.loads(Path("traffic.har").read_text())["log"]["entries"][-1]


def masked_among(api, pairs, **options):
    """Those of some names and values that a recording of a reply does not keep."""
    entry = recorded(api, saying(200, [{name: value} for name, value in pairs]), **options)
    objects = json.loads(entry["response"]["content"]["text"])
    return [pair for pair, kept in zip(pairs, objects, strict=True) if kept != dict([pair])]


SECRET_NAMES = """
    password passwd passphrase passcode secret token credentials mnemonic jwt password_confirmation
    apikey accessKey private_key secretkey subscription_key signing_key encryption_key master_key
    account_key license_key licence_key client_key consumer_key app_key application_key auth_key
    session_key shared_key stream_key recovery_codes backup_code auth_code_old
    authorization_code_old verification_code security_code device_code card_number
    connection_string
    pass pwd pw pin sig sid cvc cvv ssn psk bearer code_verifier assertion auth authorization cookie
    signature sess session sessionid session_id secret_id totp pin2 key
    auth_header auth_value auth_data auth_string auth_text pin_code pin_hash otp_seed pin_confirm
    pin_confirmation listed mapped joined chosen
"""
ABOUT_A_SECRET = """
    type kind url uri endpoint name id count method mode policy status state scopes expiry
    expiration expires at in ttl length enabled required usage limit supported format
"""
CURSORS = "page paging pagination next prev previous continuation sync"


def test_the_names_of_secrets(api):
    secret = [(name, "x") for name in SECRET_NAMES.split()]
    harmless = [(name, "x") for name in ("pin_order", "spin", "author", "keyboard", "looped")]
    harmless += [(f"token_{word}", "x") for word in ABOUT_A_SECRET.split()]
    harmless += [(f"{word}Token", "x") for word in CURSORS.split()]
    assert masked_among(api, secret + harmless) == secret


TOKEN_PREFIXES = """
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ gta_ gto_ sk_live_ rk_live_ sk_test_ rk_test_ whsec_ npm_
    hf_ shpat_ dop_v1_ glpat- xoxb- xapp- sk- pypi- GOCSPX- ya29. hvs. hvb. hvr. SG. AKIA ASIA AIza
    eyJ AGE-SECRET-KEY- PuTTY-User-Key-File
"""


def test_the_shapes_of_secrets(api):
    secret = [prefix + "X" * 30 for prefix in TOKEN_PREFIXES.split()]
    secret += ["Bearer Xxxxxx", "bearer Xxxxxx", "Basic Xxxxxx", "PRIVATE KEY BLOCK-----"]
    secret += ["redis://:x@db", "http://x@git", "--password x", '<a name="token">', "listed: x"]
    secret += [RANDOM, HASH, HASH.upper(), HASH[:24], "password%3A%20x", "pw:x", '{"key": "x"}']
    harmless = ["task-" + "X" * 30, "Bearer tokens", "ssh://git@host", "a://host:80/a@b", "a: b"]
    harmless += [RANDOM[:15], HASH[:23], f"see {HASH}", "x9Qz-7LmK-2pW4-vB8r", '{"a": "x"}']
    harmless += ["AbstractFactoryBuilder", "123e4567-e89b-12d3-a456-426614174000", "{", ""]
    pairs = [("a", text) for text in secret + harmless]
    assert masked_among(api, pairs) == pairs[: len(secret)]


def test_a_one_time_code_is_masked_and_other_codes_are_kept(api):
    secret = [("code", "483920"), ("Code", "48392017")]
    harmless = [("code", "48392"), ("code", "483920175"), ("code", 483920), ("zip", "483920")]
    assert masked_among(api, secret + harmless) == secret


def test_random_text_is_kept_under_the_name_of_an_id(api):
    names = "id userIds uid uuid guid sha sha256 md5 hash digest checksum commit etag ref revision"
    names += " version fingerprint cursor grid"
    assert masked_among(api, [(name, RANDOM) for name in names.split()]) == [("grid", RANDOM)]


@pytest.mark.parametrize("place", ["tokens", "key", "keys", "login", "signin", "oauth2"])
def test_more_is_masked_where_secrets_are_made(api, place):
    secret = [("value", "x"), ("data", "x"), ("sha", HASH), ("a", f"see {HASH}"), (HASH, 1)]
    harmless = [("id", RANDOM), ("name", "x"), ("value", 1)]
    assert masked_among(api, secret + harmless, place=place) == secret
    for reply, text in (("x", f'"{MASK}"'), (["x"], f'["{MASK}"]'), ([], "[]"), (b"x", None)):
        assert recorded(api, saying(200, reply), place)["response"]["content"].get("text") == text


def test_a_value_that_its_object_calls_a_secret(api):
    secret = []
    for label in ("name", "key", "path", "field", "type", "Name", "Key"):
        secret.append({label: "password", "value": 7})
    for holder in ("values", "data", "Value"):
        secret.append({"name": "password", holder: 7})
    for holder in ("data", "stringData", "items"):
        secret.append({"kind": "SecretList", holder: 7})
    harmless = [{"name": "colour", "value": 7}, {"title": "password", "value": 7}]
    harmless += [{"kind": "ConfigMap", "data": 7}, {"name": "password", "size": 7}]

    text = recorded(api, saying(200, secret + harmless))["response"]["content"]["text"]
    numbers = [list(entry.values())[1] for entry in json.loads(text)]
    assert numbers == [0] * len(secret) + [7] * len(harmless)


def test_where_a_known_secret_is_masked(api):
    secret = [("a", "123"), ("a", 123), ("a", "the admin"), ("admin", 1)]
    harmless = [("a", "1234"), ("a", 1234), ("admins", 1)]
    server = MockServer(saying(200, [dict([pair]) for pair in secret + harmless]))
    client = api.mocked(server, record="traffic.har", api_key={"a": "123", "b": "admin"})
    api.call(client, "GET /ways")
    assert json.loads(last_entry()["response"]["content"]["text"]) == [
        {"a": MASK},
        {"a": 0},
        {"a": f"the {MASK}"},
        {f"{MASK}-0": 1},
        *[dict([pair]) for pair in harmless],
    ]


@pytest.mark.parametrize(
    ("body", "media_type", "text"),
    [
        (b'{"a": 1}\r\n\r\n{"pin": 1}', "application/x-ndjson", '{"a": 1}\n\n{"pin": 0}'),
        (b'id: 1\ndata: {"pin": 1}\n\n', "text/event-stream", 'id: 1\ndata:{"pin": 0}\n\n'),
        (b"a=1&pin=2&pw=&b", "application/x-www-form-urlencoded", f"a=1&pin={MASK}&pw=&b"),
        (b"a=1&ghp_xxxxxxxxxxxx=1", "application/x-www-form-urlencoded", f"a=1&{MASK}"),
    ],
)
def test_lines_events_and_forms_are_masked_value_by_value(api, body, media_type, text):
    entry = recorded(api, saying(200, body, media_type))
    assert (entry["response"]["content"]["text"], entry["_masked"]["response"]) == (text, [""])


@pytest.mark.parametrize(
    ("body", "media_type", "text"),
    [
        (b'{"a":1}\r\n{"a":2}', "application/x-ndjson", '{"a":1}\r\n{"a":2}'),
        (b'data: {"a":1}\r\n\r\n', "text/event-stream", 'data: {"a":1}\r\n\r\n'),
        (b'"\xe9"', "application/json; charset=latin-1", '"é"'),
        (b"\xef\xbb\xbf1", "application/json", "1"),
        (b"a=1", "application/x-www-form-urlencoded", "a=1"),
        (b'{"pin": "1', "application/x-www-form-urlencoded", None),
        (b"a\0b", "text/plain", None),
        (b'{"pin":\n1} x', "text/plain", None),
        (b'data: {"pin": 1}', "text/plain", None),
        (b"1", "text/plain; charset=unknown", None),
        (b"[" * 5000 + b"]" * 5000, "text/plain", None),
        (b"\x89PNG", "image/png", b64encode(b"\x89PNG").decode()),
        (b"GIF8\xff", "image/gif", b64encode(b"GIF8\xff").decode()),
        (b"RIFF\xff", "image/webp", b64encode(b"RIFF\xff").decode()),
        (b"\x89PNG password: x", "image/png", None),
        (b"\x89PNG", "application/zip", None),
        (b"\x1f\x8b", "image/svg+xml", None),
        (b" " * (8 * 2**20 + 1), "text/plain", None),
    ],
    ids=range(18),
)
def test_which_bodies_without_a_mask_are_kept(api, body, media_type, text):
    client = api.mocked(MockServer(saying(200, body, media_type)), record="traffic.har")
    api.call(client, "GET /ways")
    entry = last_entry()
    assert entry["response"]["content"].get("text") == text
    assert (entry["response"]["content"]["size"], entry["_masked"]["response"]) == (len(body), [])


def test_what_an_entry_has(api):
    kept = {"Date": "1", "ETag": "2", "Last-Modified": "3", "Retry-After": "4"}
    link = "</a?page=2&token=x>; rel=next"
    route = saying(200, {"a": "s3cret"}, Link=link, X_Own="1", Set_Cookie="sid=s3cret; a=b", **kept)
    entry = recorded(api, route, body={"a/b": [{"pin": 1}]}, key="a.txt")
    request, response = entry["request"], entry["response"]
    assert request["url"] == f"{MOCK_URL}/pets?key={MASK}"
    assert request["queryString"] == [{"name": "key", "value": MASK}]
    assert request["postData"] == {"mimeType": "application/json", "text": '{"a/b": [{"pin": 0}]}'}
    assert [header["name"] for header in request["headers"]] == ["accept", "content-type"]
    assert response["headers"] == [
        {"name": "link", "value": link.replace("=x", f"={MASK}"), "_masked": True},
        *[{"name": name.lower(), "value": value} for name, value in kept.items()],
        {"name": "content-type", "value": "application/json"},
    ]
    assert entry["_masked"] == {"url": True, "request": ["/a~1b/0/pin"], "response": ["/a"]}
    assert request["bodySize"] == 21 and 0 < entry["time"] < 10_000
    assert "postData" not in recorded(api, saying(204))["request"]


def test_secrets_in_headers_and_in_a_path(api):
    token = "ghp_" + "x" * 12
    route = saying(200, b"1", f"text/plain; a={token}", ETag="a s3cret_v4lue")
    entry = recorded(api, route, place=token, headers={"X-Token": "s3cret_v4lue"})
    assert entry["request"]["url"] == f"{MOCK_URL}/{MASK}"
    assert [header["value"] for header in entry["response"]["headers"]] == [MASK, MASK]
    assert entry["response"]["content"]["mimeType"] == "text/plain"

    api.call(api.mocked(MockServer(), record="traffic.har"), "GET /door/{mapped}", mapped="x")
    assert last_entry()["request"]["url"] == f"{MOCK_URL}/door/{MASK}"


def test_only_a_secret_that_is_no_plain_word_is_remembered_for_later_calls(api):
    first = {"token": "s3cret", "password": "hunter", "pin": "12345", "a": ["hunter", "12345"]}
    server = MockServer(saying(200, first), saying(200, ["s3cret", "hunter"]))
    client = api.mocked(server, record="traffic.har")
    api.call(client, "GET /ways")
    assert json.loads(last_entry()["response"]["content"]["text"])["a"] == [MASK, "12345"]
    api.call(client, "GET /ways")
    assert json.loads(last_entry()["response"]["content"]["text"]) == [MASK, "hunter"]


def test_a_requests_bytes_are_not_recorded(api):
    entry = recorded(api, saying(204), body=api.module.File(b"\x89PNG", media_type="image/png"))
    assert entry["request"]["postData"] == {"mimeType": "image/png"}
