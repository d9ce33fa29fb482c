"""A change to security is breaking unless it lets in everyone who got in before."""

import pytest

from tests.diff.specs import rows, serving

SAFE = ["security-changed safe"]
BREAKING = ["security-changed breaking"]
KEY = {"key": []}
READ = {"oauth": ["read"]}
WRITE = {"oauth": ["write"]}
READ_AND_WRITE = {"oauth": ["read", "write"]}


@pytest.mark.parametrize(
    ("old", "new", "forwards", "backwards"),
    [
        ([READ_AND_WRITE], [READ], SAFE, BREAKING),
        ([READ], [{"oauth": []}], SAFE, BREAKING),
        ([READ], [WRITE], BREAKING, BREAKING),
        ([KEY], [KEY, READ], SAFE, BREAKING),
        ([KEY | READ], [KEY], SAFE, BREAKING),
        ([KEY | READ], [KEY, READ], SAFE, BREAKING),
        ([KEY], [{"other": []}], BREAKING, BREAKING),
        ([READ], [{"other": ["read"]}], BREAKING, BREAKING),
        ([KEY], [KEY, {}], SAFE, BREAKING),
        ([READ], [READ, READ_AND_WRITE], SAFE, SAFE),
        ([KEY, READ_AND_WRITE], [{"oauth": ["write", "read"]}, KEY], [], []),
        ([], [{}], [], []),
    ],
)
def test_what_an_operation_requires(old, new, forwards, backwards):
    assert rows(serving(security=old), serving(security=new)) == forwards
    assert rows(serving(security=new), serving(security=old)) == backwards


def with_scheme(scheme, is_used=True):
    spec = serving(security=[KEY] if is_used else [])
    spec["components"]["securitySchemes"] = {"key": scheme} if scheme else {}
    return spec


def oauth(url="/token", flows=("password",), **scopes):
    return {
        "type": "oauth2",
        "flows": {name: {"tokenUrl": url, "scopes": scopes} for name in flows},
    }


BEARER = {"type": "http", "scheme": "bearer"}
API_KEY = {"type": "apiKey", "in": "header", "name": "key"}
PROSE = ["description-changed docs"]


@pytest.mark.parametrize(
    ("old", "new", "forwards", "backwards"),
    [
        (oauth(read=""), oauth(read="", write=""), SAFE, BREAKING),
        (oauth(read="Reads."), oauth(read="Looks."), SAFE, SAFE),
        (oauth(), oauth(flows=("password", "clientCredentials")), SAFE, BREAKING),
        (oauth("/token"), oauth("/other"), BREAKING, BREAKING),
        (BEARER, BEARER | {"scheme": "Bearer"}, SAFE, SAFE),
        (BEARER, BEARER | {"scheme": "basic"}, BREAKING, BREAKING),
        (API_KEY, API_KEY | {"name": "KEY"}, BREAKING, BREAKING),
        (API_KEY, API_KEY | {"x-note": 1}, SAFE, SAFE),
        (API_KEY, API_KEY | {"description": "A key."}, PROSE, PROSE),
        (BEARER | {"description": "A token."}, BEARER | {"bearerFormat": "JWT"}, SAFE, BREAKING),
        ({"x-note": 1} | BEARER, {"x-note": 1} | API_KEY, BREAKING, BREAKING),
        (None, API_KEY, SAFE, BREAKING),
    ],
)
def test_a_scheme(old, new, forwards, backwards):
    assert rows(with_scheme(old), with_scheme(new)) == forwards
    assert rows(with_scheme(new), with_scheme(old)) == backwards


def test_a_scheme_that_no_operation_uses_may_go_but_not_change():
    unused = with_scheme(API_KEY, is_used=False)
    assert rows(unused, with_scheme(None, is_used=False)) == SAFE
    assert rows(unused, with_scheme(BEARER, is_used=False)) == BREAKING
