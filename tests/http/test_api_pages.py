"""`paginate` gives every page, or says that it cannot."""

import pytest

from tests.support import INTEGER, TEXT, as_json, record
from tests.support.apis import answers, in_turn, saying, spec_with

ANY = answers(_200={"application/json": {}})
WITH_LINK = answers(_200={"application/json": {}})
WITH_LINK["responses"]["200"]["headers"] = {"Link": {"schema": TEXT}}


def query(*names):
    return {"parameters": [{"name": name, "in": "query", "schema": TEXT} for name in names]}


PATHS = {
    "GET /plain": ANY | query("homepage", "created_after"),
    "GET /linked": WITH_LINK | query("page"),
    "GET /cursor": ANY | query("starting_after"),
    "GET /numbered": ANY | query("page[number]", "limit"),
    "GET /azure": ANY | {"x-ms-pageable": {"nextLinkName": "following"}},
    "POST /filter": ANY | {"requestBody": as_json(record(offset=INTEGER))},
}


@pytest.fixture
def pages(api_of, web):
    api = api_of(spec_with(PATHS))
    client = api.client(web.url, token="t")

    def walk(label, *replies, **arguments):
        web.serve(in_turn(*replies), "*")
        return api.wait(client.paginate(client.operation(label), **arguments))

    return walk


@pytest.mark.parametrize(
    "link",
    [
        '</plain?last>; rel="last", <?p=2,3>; title="x"; rel="prefetch next"',
        '</plain?p=2,3>; title="a; rel=prev"; rel=next',
        '</plain?p=2,3>; title="next <2>, \\"or\\" </wrong>; rel=next"; rel=next',
        '</wrong>; title="; rel=next"; rel=prev, </plain?p=2,3> ;REL = NEXT',
        "</wrong>; rel=prev; rel=next,, </plain?p=2,3>; hidden; rel=next,",
        '</wrong>; rel=next; anchor="/other", </plain?p=2,3>; rel=next',
    ],
)
def test_the_next_page_is_the_one_that_link_names(pages, web, link):
    first, last = saying(200, [1], Link=link), saying(200, [2], Link="</plain>; rel=prev")
    assert pages("GET /plain", first, last) == [[1], [2]]
    assert [(request.path, request.headers["Authorization"]) for request in web.requests] == [
        ("/plain", "Bearer t"),
        ("/plain?p=2,3", "Bearer t"),
    ]


@pytest.mark.parametrize(
    ("link", "reason"),
    [
        ("</plain?again>; rel=next", "read already"),
        ("<http://127.0.0.1:1/>; rel=next", "another origin"),
        ("/plain?p=2; rel=next", "malformed"),
        ("</plain?p=1>; rel=first, </plain?p=9>; rel=last", "no next one"),
    ],
)
def test_a_link_that_cannot_be_followed_raises(pages, link, reason):
    with pytest.raises(RuntimeError, match=reason):
        pages("GET /plain", saying(200, [1], Link=link))


@pytest.mark.parametrize("label", ["GET /plain", "GET /linked"])
@pytest.mark.parametrize(
    ("sign", "body", "headers"),
    [
        ("has_more", {"data": [1], "has_more": True}, {}),
        ("has_more", {"data": [], "has_more": True}, {}),
        ("hasNextPage", {"nodes": [1], "pageInfo": {"hasNextPage": True}}, {}),
        ("isLast", {"values": [1], "isLast": False}, {}),
        ("next", {"results": [1], "next": "/plain?page=2"}, {}),
        ("next", {"_embedded": {"pets": [1]}, "_links": {"next": {"href": "/2"}}}, {}),
        ("nextPageToken", {"items": [1], "nextPageToken": "a"}, {}),
        ("@odata.nextLink", {"value": [1], "@odata.nextLink": "/2"}, {}),
        ("continue", {"items": [], "metadata": {"continue": "a"}}, {}),
        ("total", {"items": [1], "total": 2}, {}),
        ("pages", {"items": [1], "page": 1, "pages": 2}, {}),
        ("next", {"items": [1], "next": "/2", "truncated": False, "sort": {"last": True}}, {}),
        ("next", {"items": [1], "links": [{"rel": "next", "href": "/2"}]}, {}),
        ("total", {"items": [1], "total": "2", "columns": ["a", "b", "c"]}, {}),
        ("total", {"hits": {"total": {"value": 2}, "hits": [1]}}, {}),
        ("x-total-count", [1], {"X_Total_Count": "2", "Link": "</plain>; rel=first"}),
        ("x-total-count", [1], {"X_Total_Count": "2"}),
        ("x-next-page", [1], {"X_Next_Page": "2"}),
        ("total", [1], {"Content_Range": "items 0-0/2"}),
    ],
)
def test_a_reply_that_shows_more_pages_raises(pages, label, sign, body, headers):
    with pytest.raises(RuntimeError, match=f"{label}: `{sign}` .* more pages follow"):
        pages(label, saying(200, body, **headers))


@pytest.mark.parametrize("label", ["GET /cursor", "GET /numbered", "GET /azure", "POST /filter"])
@pytest.mark.parametrize("body", [[1], {"items": [1], "count": 1}])
def test_a_spec_that_shows_other_paging_raises(pages, label, body):
    with pytest.raises(RuntimeError, match="in the spec shows that more pages may follow"):
        pages(label, saying(200, body))


@pytest.mark.parametrize(
    ("label", "body", "headers"),
    [
        ("GET /plain", [{"next": "a", "has_more": True}], {}),
        ("GET /linked", [1], {}),
        ("GET /numbered", [1], {"Link": "</numbered>; rel=first"}),
        ("GET /numbered", [1], {"X_Total_Count": "1"}),
        ("GET /numbered", [], {"X_Total_Count": "5"}),
        ("GET /cursor", {"data": [1], "has_more": False, "next_cursor": "a"}, {}),
        ("GET /cursor", {"results": [1], "next": None}, {}),
    ],
)
def test_a_page_that_is_known_to_be_the_only_one_is_all(pages, label, body, headers):
    assert pages(label, saying(200, body, **headers)) == [body]


@pytest.mark.parametrize(("length", "arguments"), [(2, {"limit": 2}), (50, {})])
def test_a_total_that_may_be_a_full_pages_own_length_proves_nothing(pages, length, arguments):
    with pytest.raises(RuntimeError, match="may follow"):
        pages("GET /numbered", saying(200, [1] * length, X_Total_Count=length), **arguments)


def test_an_api_that_mostly_declares_link_pages_by_it_throughout(api_of, web):
    linked = {f"GET /{number}": WITH_LINK | query("page") for number in range(10)}
    api = api_of(spec_with(linked | {"GET /alike": ANY | query("page")} | PATHS))
    web.serve(saying(200, [1]), "*")
    client = api.client(web.url)
    assert api.wait(client.paginate(client.operation("GET /alike"))) == [[1]]
    with pytest.raises(RuntimeError, match="may follow"):
        api.wait(client.paginate(client.operation("GET /cursor")))
