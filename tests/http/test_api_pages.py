"""`paginate` gives every page, or says that it cannot."""

import pytest

from tests.support import INTEGER, TEXT, as_json, record
from tests.support.apis import MockServer, answers, one_client, parameter, saying, spec_with

ANY = answers(_200={"application/json": {}})
WITH_LINK = answers(_200={"application/json": {}})
WITH_LINK["responses"]["200"]["headers"] = {"Link": {"schema": TEXT}}


def query(*names):
    return {"parameters": [parameter(name) for name in names]}


PATHS = {
    "GET /plain": ANY | query("homepage", "created_after"),
    "GET /linked": WITH_LINK | query("page"),
    "GET /cursor": ANY | query("starting_after"),
    "GET /numbered": ANY | query("page[number]", "limit"),
    "GET /azure": ANY | {"x-ms-pageable": {"nextLinkName": "following"}},
    "POST /filter": ANY | {"requestBody": as_json(record(offset=INTEGER))},
}


@pytest.fixture
def pages(api_of):
    """Walks an operation's pages, for which it is given the replies. `requests` is what it sent."""
    api = api_of(spec_with(PATHS))

    def walk(label, *replies, **arguments):
        server = MockServer(*replies)
        walk.requests = server.requests
        client = api.mocked(server, token="t")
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
def test_the_next_page_is_the_one_that_link_names(pages, link):
    first, last = saying(200, [1], Link=link), saying(200, [2], Link="</plain>; rel=prev")
    assert pages("GET /plain", first, last) == [[1], [2]]
    assert [(sent.url.raw_path, sent.headers["Authorization"]) for sent in pages.requests] == [
        (b"/plain", "Bearer t"),
        (b"/plain?p=2,3", "Bearer t"),
    ]


@pytest.mark.parametrize(
    ("link", "reason"),
    [
        ("</plain?again>; rel=next", "read already"),
        ("<https://other.test/>; rel=next", "another origin"),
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


@one_client
def test_each_name_that_shows_more_pages(pages):
    flags = "more next hasMoreItems moreResults morePages moreData truncated IsTruncated"
    cursors = """
        next_url nextUri nextRecordsUrl next_cursor NextMarker next_offset nextStart nextKey next_id
        cursor endCursor after_cursor continuation x-ms-continuation NextContinuationToken
        LastEvaluatedKey pageToken PaginationToken after marker bookmark _scroll_id
    """
    numbers = """
        totalItems totalResults totalSize totalElements totalRecords total_entries totalHits count
        @odata.count total_pages num_pages nbPages pageCount last_page
    """
    signs = [(name, True) for name in flags.split()]
    signs += [(name, "a") for name in cursors.split()]
    signs += [(name, 2) for name in numbers.split()]
    signs += [("last", False), ("lastPage", "False"), ("has_more", "true")]
    for name, value in signs:
        with pytest.raises(RuntimeError, match=f"`{name}` .* more pages follow"):
            pages("GET /plain", saying(200, {"items": [1], name: value}))


@one_client
@pytest.mark.parametrize(
    ("body", "link"),
    [
        ({"items": [1], "total": 2}, "</a>; rel=prev"),
        ({"items": [1], "total": 2}, "</a>; rel=previous"),
        ({"items": [1]}, "</a>; rel=last"),
        ({"items": [1]}, "</a>; rel=first, </a>; rel=last"),
        ({"items": [1], "pages": 1}, ""),
        ({"items": [1], "isLast": True}, ""),
        ({"items": [1], "truncated": False}, ""),
        ({"items": [1, 2], "errors": [], "total": 2}, ""),
        ({"items": [1] * 5, "total": 5}, ""),
        ({"items": [1] * 11, "total": 11}, ""),
        ({"items": [], "cursor": ""}, ""),
        ({"items": [], "a": {"b": {"c": {"has_more": True}}}}, ""),
    ],
)
def test_each_sign_of_the_last_page(pages, body, link):
    assert pages("GET /numbered", saying(200, body, Link=link), limit=7) == [body]


@one_client
@pytest.mark.parametrize(
    "body",
    [
        {"items": [1] * 10, "total": 10},
        {"items": [1], "errors": []},
        {"items": [], "a": {"b": {"has_more": True}}},
        {"items": [1], "_links": [1, {"relation": "next"}]},
        {"id": 1},
        {"items": [1], "pages": 0, "truncated": None, "isLast": None},
        b"no JSON",
    ],
)
def test_what_is_no_sign_of_the_last_page(pages, body):
    with pytest.raises(RuntimeError, match="more pages"):
        pages("GET /numbered", saying(200, body))


@one_client
def test_after_a_link_only_a_flag_casts_doubt_on_the_last_page(pages):
    first = saying(200, {"total": 2}, Link="</2>; rel=next")
    assert len(pages("GET /numbered", first, saying(200, {"items": [1], "total": 2}))) == 2
    with pytest.raises(RuntimeError, match="has_more"):
        pages("GET /numbered", first, saying(200, {"has_more": True}))


def doubted(api, labels):
    """The operations for which one page with no sign of others may not be all."""
    client = api.mocked(MockServer(saying(200, [1])))
    failed = []
    for label in labels:
        try:
            api.wait(client.paginate(client.operation(label)))
        except RuntimeError:
            failed.append(label)
    return failed


PAGING_PARAMETERS = """
    page per_page currentPage startPage nextPage pageSize pagelen pageLength pageLimit pageNumber
    pageNum pageNo pageIndex pageToken pageKey page_info page[after] page[before] page[offset]
    itemsPerPage resultsPerPage recordsPerPage pagination_key paging continuationToken scroll_id
    cursor nextToken skipToken startKey offset $skip start startAt startIndex startPosition
    StartAfter marker NextMarker KeyMarker bookmark continue after search_after after_id before
    ending_before since_id max_id min_id from_id last_id limit $top take maxResults MaxItems
    MaxRecords max-keys maxpagesize
"""
PAGING_EXTENSIONS = ["x-speakeasy-pagination", "x-fern-pagination", "x-pagination"]


@one_client
def test_each_sign_of_pages_in_a_spec(api_of):
    operations = [query(name) for name in PAGING_PARAMETERS.split()]
    operations += [{name: {"a": 1}} for name in PAGING_EXTENSIONS]
    operations += [{"parameters": [parameter(name, "header")]} for name in ("X-Page", "x-page")]
    paged = {f"GET /{number}": operation for number, operation in enumerate(operations)}
    paged["GET /error"] = query("page") | {"responses": {"400": WITH_LINK["responses"]["200"]}}
    unpaged = {"GET /a": query("since", "pages"), "GET /b": {"x-pagination": False}}

    api = api_of(spec_with(paged | unpaged | {"GET /c/{page}": {}}))
    assert doubted(api, paged | unpaged) == list(paged)
    client = api.mocked(MockServer())
    assert list(client.paginate(client.operation("GET /c/{page}"), page="1")) == [None]


@one_client
def test_an_api_that_mostly_declares_link_pages_by_it_throughout(api_of):
    paths = {}
    for name, linked, unlinked in (("page", 10, 5), ("cursor", 9, 1), ("offset", 11, 6)):
        for number in range(linked):
            paths[f"GET /{name}/linked/{number}"] = WITH_LINK | query(name)
        for number in range(unlinked):
            paths[f"GET /{name}/{number}"] = ANY | query(name)
    labels = ["GET /page/0", "GET /cursor/0", "GET /offset/0"]
    assert doubted(api_of(spec_with(paths)), labels) == labels[1:]
