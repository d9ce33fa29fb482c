"""Uses of glean-api-client, whose pydantic models come from Speakeasy."""

import pickle

from exchange import answering, refuses, sent_to
from glean.api_client import Glean, models

PERSON = {"name": "a", "obfuscatedId": "b"}


def _search(result, **request):
    with answering({"results": [{"url": "u", **result}]}) as server:
        search = Glean(api_token="t", server_url=server.url).client.search
        return search.query(query="q", **request).results[0], sent_to(server)


def _by(author):
    return {"document": {"metadata": {"author": author}}}


def _round_trip(document):
    result, sent = _search({"document": document}, source_document=document)
    return result.document, sent["sourceDocument"]


def corrected_optional():
    for person in ({"name": "a"}, PERSON | {"obfuscatedId": None}):
        read, sent = _round_trip(_by(person)["document"])
        assert read.metadata.author.obfuscated_id is None
        assert sent["metadata"]["author"] == {"name": "a"}
    assert pickle.loads(pickle.dumps(read)) == read
    assert models.Person(name="a").obfuscated_id is None


def corrected_optional_that_refers_to_a_later_class():
    assert models.UserRoleSpecification(person=PERSON).role is None


def corrected_nullable():
    assert _round_trip({"title": None})[1] == {"title": None}
    assert _round_trip({"metadata": None})[1] == {"metadata": None}
    assert _round_trip({"id": "a"})[1] == {"id": "a"}
    assert models.TextRange(start_index=None).model_dump(exclude_none=True) == {"startIndex": None}
    assert refuses(models.TextRange)


def corrected_enum_value():
    kind = models.EventClassification(name="Lunch").name
    assert kind is models.EventClassificationName.LUNCH
    assert refuses(lambda: models.EventClassification(name="Supper"))


def corrected_widened():
    for count in ("many", "007", 7):
        result, _ = _search({"attachmentCount": count})
        assert result.attachment_count == count
    data = {"parentDocument": "id", "containerDocument": {"parentDocument": {"id": "a"}}}
    read, sent = _round_trip(data)
    assert sent == data and read.container_document.parent_document.id == "a"


def corrected_retyped():
    read, sent = _round_trip({"docType": ["a"]})
    assert read.doc_type == sent["docType"] == ["a"]
    assert refuses(lambda: models.Document(doc_type="a"))


def corrected_added():
    read, sent = _round_trip({"reviewedBy": PERSON})
    assert read.reviewed_by == models.Person(**PERSON) and sent == {"reviewedBy": PERSON}
    _, request = _search({}, source_document=models.Document(reviewed_by=PERSON))
    assert request["sourceDocument"] == sent


def a_whole_exchange():
    document = {"id": "a", "metadata": {"author": PERSON, "createTime": "2024-01-31T12:00:00Z"}}
    read, sent = _round_trip(document)
    return read.model_dump(by_alias=True), sent


def a_neighbour():
    return _search(_by(PERSON | {"name": None}))
