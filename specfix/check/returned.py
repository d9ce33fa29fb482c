"""Compares objects sent to a server with what it returned, to find dropped or changed values.

Values that the server only added are not reported.
"""

from base64 import b64encode
from collections.abc import Iterator

from specfix.check.effort import Effort
from specfix.check.finding import Finding
from specfix.check.samples import Sample
from specfix.document import ABSENT, Json, Location, mapping_at, same, show, text_at, value_at
from specfix.errors import nearest

_IDENTIFYING_KEYS = ("name", "mountPath", "containerPort", "port", "key", "type", "ip")
"""The keys by which Kubernetes tells the items of a list apart, the most telling first."""
_TYPO_LIKENESS = 0.8


def compare_returned(sent: list[Sample], returned: list[Sample]) -> Iterator[Finding]:
    """Pair each sent object with its reply, and find what the server dropped or changed."""
    by_name = {_kind_and_name(reply): reply for reply in returned}
    effort = Effort()
    for index, sample in enumerate(sent):
        kind, name = _kind_and_name(sample)
        if name and (kind, name) in by_name:
            reply = by_name[kind, name]
        elif len(sent) == len(returned):
            reply = returned[index]
        else:
            yield Finding("value-dropped", sample, (), "No object of this kind and name came back.")
            continue
        effort.begin(sample.document)
        comparer = _Comparer(sample, sample.is_secret or reply.is_secret, effort)
        yield from comparer.compare(_as_stored(sample), reply.data, ())


def _kind_and_name(sample: Sample) -> tuple[str, str]:
    return text_at(sample.data, "kind"), text_at(sample.data, "metadata", "name")


def _as_stored(sample: Sample) -> Json:
    """Return a sample as the server stores it, which turns a Secret's stringData into data."""
    texts = mapping_at(sample.data, "stringData")
    if text_at(sample.data, "kind") != "Secret" or not texts:
        return sample.data
    data = dict(mapping_at(sample.data, "data"))
    for key, text in texts.items():
        data[key] = b64encode(str(text).encode(errors="replace")).decode()
    return {**sample.data, "stringData": None, "data": data}


class _Comparer:
    def __init__(self, sample: Sample, is_secret: bool, effort: Effort) -> None:
        self._sample = sample
        self._is_secret = is_secret
        self._effort = effort

    def compare(
        self, sent: Json, returned: Json, location: Location, hint: str = ""
    ) -> Iterator[Finding]:
        """Yield what was dropped or changed. `hint` is added to the message for a dropped value."""
        # Each item of a list is tried against the others, at every depth.
        self._effort.spend(1)
        is_dropped = returned is ABSENT or returned is None
        if sent is None or (is_dropped and sent in ({}, [])):
            return
        if isinstance(sent, dict) and isinstance(returned, dict):
            for key, item in sent.items():
                hint = self._hint(key, sent, returned)
                yield from self.compare(item, returned.get(key, ABSENT), (*location, key), hint)
        elif isinstance(sent, list) and isinstance(returned, list):
            yield from self._compare_lists(sent, returned, location)
        elif is_dropped:
            message = f"Sent {self._show(sent)}, which was dropped.{hint}"
            yield self._finding("value-dropped", location, message)
        elif not same(sent, returned):
            other = "another" if self._is_secret else show(returned)
            message = f"Sent {self._show(sent)}, and {other} came back."
            yield self._finding("value-changed", location, message)

    def _compare_lists(
        self, sent: list[Json], returned: list[Json], location: Location
    ) -> Iterator[Finding]:
        unpaired = dict(enumerate(returned))
        order = []
        for index, item in enumerate(sent):
            position = self._position_of(item, unpaired, later=sent[index + 1 :])
            counterpart = ABSENT
            if position is not None:
                order.append(position)
                counterpart = unpaired.pop(position)
            yield from self.compare(item, counterpart, (*location, index))
        if order != sorted(order):
            yield self._finding("value-changed", location, "The items came back in another order.")

    def _position_of(self, item: Json, unpaired: dict[int, Json], later: list[Json]) -> int | None:
        """Return the index of the returned item that corresponds to a sent item, or else None."""
        for position, candidate in unpaired.items():
            came_back_unchanged = not any(self.compare(item, candidate, ()))
            if came_back_unchanged:
                return position

        key = _identifying_key(item)
        if key is not None:
            for position, candidate in unpaired.items():
                if value_at(candidate, (key,)) == item[key]:
                    return position

        # An item with a name that did not come back is gone. Any other may have been changed.
        if key == "name" or not unpaired:
            return None
        position = next(iter(unpaired))
        if unpaired[position] in later:
            # That one is the counterpart of an item that was sent later.
            return None
        return position

    def _hint(self, key: str, sent: Json, returned: Json) -> str:
        """Return "Did you mean ...?" if a dropped key resembles one that the server added."""
        if key in returned or not self._effort.may_hint(len(returned)):
            return ""
        added = [name for name in returned if name not in sent]
        meant = nearest(key, added, cutoff=_TYPO_LIKENESS)
        if not meant:
            return ""
        return f" Did you mean {meant!r}? That came back as {self._show(returned[meant])}."

    def _show(self, value: Json) -> str:
        return "a secret value" if self._is_secret else show(value)

    def _finding(self, finding_id: str, location: Location, message: str) -> Finding:
        keys = [step for step in location if isinstance(step, str)]
        return Finding(finding_id, self._sample, location, message, key=keys[-1] if keys else None)


def _identifying_key(item: Json) -> str | None:
    for key in _IDENTIFYING_KEYS:
        if key in mapping_at(item):
            return key
    return None
