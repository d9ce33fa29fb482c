"""What was sent against what came back. What the server only added is no finding."""

from base64 import b64encode
from collections.abc import Iterator

from specfix.check.effort import Effort
from specfix.check.finding import Finding
from specfix.check.samples import Sample
from specfix.document import ABSENT, Json, Location, mapping_at, same, show, text_at, value_at
from specfix.errors import nearest

_IDENTIFYING_KEYS = ("name", "mountPath", "containerPort", "port", "key", "type", "ip")


def compare_returned(sent: list[Sample], returned: list[Sample]) -> Iterator[Finding]:
    """Pair each sent object with its reply, and find what the server dropped or changed."""
    by_name = {_identity(each): each for each in returned}
    effort = Effort()
    for index, sample in enumerate(sent):
        reply = by_name.get(_identity(sample)) if _identity(sample)[1] else None
        if reply is None and len(sent) == len(returned):
            reply = returned[index]
        if reply is None:
            yield Finding("value-dropped", sample, (), "No object of this kind and name came back.")
        else:
            is_secret = sample.is_secret or reply.is_secret
            effort.begin(sample.document)
            yield from _Comparer(sample, is_secret, effort).value(
                _as_stored(sample), reply.data, ()
            )


def _identity(sample: Sample) -> tuple[str, str]:
    return sample.kind[1], text_at(sample.data, "metadata", "name")


def _as_stored(sample: Sample) -> Json:
    """A Secret's stringData comes back as data."""
    if sample.kind[1] != "Secret" or not (texts := mapping_at(sample.data, "stringData")):
        return sample.data
    encoded = {
        key: b64encode(str(text).encode(errors="replace")).decode() for key, text in texts.items()
    }
    return {**sample.data, "stringData": None, "data": mapping_at(sample.data, "data") | encoded}


class _Comparer:
    def __init__(self, sample: Sample, is_secret: bool, effort: Effort) -> None:
        self.effort = effort
        self.sample = sample
        self.is_secret = is_secret

    def value(self, sent: Json, got: Json, at: Location, hint: str = "") -> Iterator[Finding]:
        # Each item of a list is tried against the others, at every depth.
        self.effort.spend(1)
        if sent is None or (sent in ({}, []) and got in (ABSENT, None)):
            return
        if isinstance(sent, dict) and isinstance(got, dict):
            for key, item in sent.items():
                hint = "" if key in got else self.hint(key, sent, got)
                yield from self.value(item, got.get(key, ABSENT), (*at, key), hint)
        elif isinstance(sent, list) and isinstance(got, list):
            yield from self.items(sent, got, at)
        elif got is ABSENT or got is None:
            yield self.finding(
                "value-dropped", at, f"Sent {self.shown(sent)}, which was dropped.{hint}"
            )
        elif not same(sent, got):
            other = "another" if self.is_secret else show(got)
            yield self.finding(
                "value-changed", at, f"Sent {self.shown(sent)}, and {other} came back."
            )

    def items(self, sent: list[Json], got: list[Json], at: Location) -> Iterator[Finding]:
        left = dict(enumerate(got))
        order = []
        for index, item in enumerate(sent):
            match = self.match(item, left, sent[index + 1 :])
            order += [] if match is None else [match]
            yield from self.value(item, ABSENT if match is None else left.pop(match), (*at, index))
        if order != sorted(order):
            yield self.finding("value-changed", at, "The items came back in another order.")

    def match(self, item: Json, left: dict[int, Json], later: list[Json]) -> int | None:
        """The returned item that stands for a sent one, though the server may have added others."""
        keys = [key for key in _IDENTIFYING_KEYS if key in mapping_at(item)][:1]
        fitting = (i for i, each in left.items() if not any(self.value(item, each, ())))
        named = (i for i, each in left.items() for k in keys if value_at(each, (k,)) == item[k])
        unclaimed = (i for i in list(left)[:1] if keys != ["name"] and left[i] not in later)
        return next((index for way in (fitting, named, unclaimed) for index in way), None)

    def hint(self, key: str, sent: Json, got: Json) -> str:
        if not self.effort.may_hint(len(got)):
            return ""
        near = nearest(key, [each for each in got if each not in sent], cutoff=0.8)
        return f" Did you mean {near!r}? That came back as {self.shown(got[near])}." if near else ""

    def shown(self, value: Json) -> str:
        return "a secret value" if self.is_secret else show(value)

    def finding(self, finding_id: str, at: Location, message: str) -> Finding:
        key = next((step for step in reversed(at) if isinstance(step, str)), None)
        return Finding(finding_id, self.sample, at, message, key=key)
