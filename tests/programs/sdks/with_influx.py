"""Uses of influxdb-client, whose classes have `attribute_map` and checks in their setters."""

import datetime
import pickle

import influxdb_client as influx
from exchange import answering, refuses, sent_to

BUCKET = {"name": "b", "retentionRules": [{"everySeconds": 1}]}
CHECK = {"type": "threshold", "name": "c", "orgID": "o", "query": {}}
EARLY = influx.Label(name="a")


def _client(server):
    return influx.InfluxDBClient(server.url, token="t", org="o")


def _read(**more):
    with answering(BUCKET | more) as server:
        return _client(server).buckets_api().find_bucket_by_id("a")


def _written(model):
    return influx.InfluxDBClient("http://127.0.0.1:1").api_client.sanitize_for_serialization(model)


def corrected_optional():
    assert _read(retentionRules=None).retention_rules is None
    with answering(BUCKET, 201) as server:
        _client(server).buckets_api().create_bucket(influx.Bucket(name="b"))
        assert sent_to(server) == {"name": "b", "type": "user"}
    bucket = _read()
    bucket.retention_rules = None
    assert pickle.loads(pickle.dumps(bucket)) == bucket


def corrected_in_subclasses():
    with answering(CHECK | {"orgID": None, "owner": {"name": "u"}}) as server:
        check = influx.ChecksService(_client(server).api_client).get_checks_id("a")
    assert (type(check), check.org_id, check.owner.name) == (influx.ThresholdCheck, None, "u")


def corrected_bound():
    assert _read(retentionRules=[{"everySeconds": -1}]).retention_rules[0].every_seconds == -1
    assert refuses(lambda: influx.BucketRetentionRules(every_seconds=-2))
    assert refuses(lambda: influx.BucketRetentionRules(every_seconds=None))


def corrected_retyped():
    assert _written(_read(description={"a": 1}))["description"] == {"a": 1}
    assert _read(updatedAt="never").updated_at == "never"


def corrected_widened():
    assert [_read(rp=value).rp for value in (7, "7")] == [7, "7"]
    assert _read(createdAt="never").created_at == "never"
    assert isinstance(_read(createdAt="2024-01-31T12:00:00Z").created_at, datetime.datetime)
    labels = _read(labels=["a", {"name": "b"}]).labels
    assert labels == ["a", influx.Label(name="b")]


def corrected_added():
    data = {"name": "a", "usedBy": {"x": {"name": "u"}}}
    label = _read(labels=[data]).labels[0]
    assert label.used_by == {"x": influx.Label(name="u")} and _written(label) == data
    assert influx.Label(name="a", used_by=label.used_by) == label and EARLY.used_by is None
    assert label.to_dict()["used_by"]["x"]["name"] == "u"


def a_subclass_with_its_own_attribute():
    class Mine(influx.Label):
        def __init__(self):
            self.used_by = {}
            super().__init__(name="a")

    return Mine().used_by


def corrected_enum():
    assert influx.TaskStatusType.PAUSED == "paused"


def a_whole_reply():
    return _written(_read(id="a", labels=[{"name": "l"}], createdAt="2024-01-31T12:00:00Z"))


def a_neighbour():
    return _read(name=None)


def a_neighbour_in_a_subclass():
    return influx.ThresholdCheck(org_id="o", query={})
