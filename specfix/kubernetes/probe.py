"""Asks an API server, by dry run, what it does when a required field is dropped or empty."""

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Literal, NamedTuple, Protocol, TypeAlias
from urllib.parse import quote

from specfix.check.by_models import check_sample, objects_of
from specfix.check.samples import Sample
from specfix.document import ABSENT, Json, Location, list_at, mapping_at, show, text_at, value_at
from specfix.errors import did_you_mean, shorten
from specfix.spec import Spec
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import Record, Shape

Verdict: TypeAlias = Literal[
    "comes-back-null", "defaulted", "required", "zero-filled", "inconclusive"
]

VERDICTS: tuple[Verdict, ...] = (
    "comes-back-null",
    "defaulted",
    "required",
    "zero-filled",
    "inconclusive",
)
"""Where a schema is used in several places, the first of these that is seen anywhere holds."""
FAULTS = VERDICTS[:2]

_API_SERVICES = "/apis/apiregistration.k8s.io/v1/apiservices"
_BUILT_IN_SCHEMAS = ("io.k8s.api.", "io.k8s.apiextensions-apiserver.", "io.k8s.kube-aggregator.")
# A webhook's denial, or an admission policy's. Validation says `KIND "NAME" is invalid` instead.
# So does kubectl for a policy, but with no field before the colon.
_ADMISSION = re.compile(
    r'admission webhook "|\S+ (?:"(?:[^"\\]|\\.)*" )?is (?:forbidden: |invalid: : Validating)'
)


class Reply(NamedTuple):
    """A server's status, and its parsed body."""

    status: int
    """0 if the connection broke."""
    data: Json


class Server(Protocol):
    """An API server, by its URL or through kubectl. Each method gives a status and a body."""

    def get(self, path: str) -> tuple[int, Json]: ...
    def dry_run(self, path: str, body: Json) -> tuple[int, Json]: ...


class Observation(NamedTuple):
    """What the server's answer showed about one field of one manifest."""

    verdict: Verdict
    manifest: Sample
    location: Location
    message: str
    record: Record | None = None
    """None if it is about the manifest as a whole."""
    key: str = ""


def strongest(observations: list[Observation]) -> list[Observation]:
    """For each field, the observation whose verdict ranks first."""
    best: dict[object, Observation] = {}
    for each in sorted(observations, key=lambda each: VERDICTS.index(each.verdict)):
        best.setdefault((each.record, each.key) if each.record else id(each), each)
    return list(best.values())


class Prober:
    """Sends variations of manifests to one server."""

    def __init__(self, spec: Spec, server: Server, trusts_aggregated: bool = False) -> None:
        self._spec, self._server = spec, server
        self._trusts_aggregated = trusts_aggregated
        self._shaper = Shaper(spec)
        self._replies: dict[str, Reply] = {}

    def probe(self, manifest: Sample) -> Iterator[Observation]:
        """Try each required field of a manifest, and say what the server does without it."""
        name, path = self._spec.kinds.get(manifest.kind), self._collection(manifest)
        if name is None:
            wanted = " ".join(manifest.kind).strip() or "object without apiVersion and kind"
            hint = did_you_mean(wanted, map(" ".join, self._spec.kinds))
            message = f"The server's spec has no {shorten(wanted)}. {hint}".strip()
            yield Observation("inconclusive", manifest, (), message)
            return
        if path is None:
            message = "The server offers no dry run for this kind, or hides it from this user."
            yield Observation("inconclusive", manifest, (), message)
            return
        doubt = self._doubt_about_dry_run(manifest, name)
        if doubt and not self._trusts_aggregated:
            message = f"Skipped: {doubt}, and may ignore dryRun. --aggregated sends it anyway."
            yield Observation("inconclusive", manifest, (), message)
            return
        shape, sample = self._shaper.shape_of(name), _as_kubectl_sends(manifest.data)
        reply = Reply(*self._server.dry_run(path, sample))
        # If a server ignores dryRun, only a name that is taken stops it from creating the object.
        if reply.status == 409 and not doubt and text_at(sample, "metadata", "name"):
            sample = deepcopy(sample)
            sample["metadata"]["name"] += "-probe"
            reply = Reply(*self._server.dry_run(path, sample))
        if not _is_success(reply):
            message = f"The server refuses the manifest as it is: {_refusal(reply, manifest)}"
            yield Observation("inconclusive", manifest, (), message)
            return
        yield from _nulls(manifest, reply, shape, "The server accepts the manifest")
        for at, record, key in _required_fields(sample, shape):
            value = value_at(sample, (*at, key))
            empty = [type(value)()] if isinstance(value, list | dict) else []
            for stand_in in (ABSENT, *empty):
                reply = Reply(*self._server.dry_run(path, _edited(sample, at, key, stand_in)))
                how = f"{key} {'left out' if stand_in is ABSENT else 'empty'}"
                if _is_success(reply):
                    yield from _nulls(manifest, reply, shape, f"The server accepts {how}")
                if stand_in is ABSENT:
                    verdict, message = _judge(reply, at, key, manifest)
                    yield Observation(verdict, manifest, (*at, key), message, record, key)

    def _get(self, path: str) -> Reply:
        if path not in self._replies:
            self._replies[path] = Reply(*self._server.get(path))
        return self._replies[path]

    def _doubt_about_dry_run(self, manifest: Sample, schema: str) -> str:
        """Why a dry run might create the object. Empty if kube-apiserver itself has the kind."""
        group, _, version = manifest.kind[0].rpartition("/")
        if not group:
            return ""
        reply = self._get(f"{_API_SERVICES}/{quote(f'{version}.{group}', safe='')}")
        if _is_success(reply) and text_at(reply.data, "kind") == "APIService":
            is_aggregated = bool(mapping_at(reply.data, "spec", "service"))
            return "an aggregated server handles this kind" if is_aggregated else ""
        if schema.startswith(_BUILT_IN_SCHEMAS):
            return ""
        return "this user cannot read its APIService, so an aggregated server may handle this kind"

    def _collection(self, manifest: Sample) -> str | None:
        api_version, kind = manifest.kind
        if manifest.kind not in self._spec.kinds:
            return None
        base = f"/{'apis' if '/' in api_version else 'api'}/{quote(api_version)}"
        for resource in list_at(self._get(base).data, "resources"):
            plural = text_at(resource, "name")
            if text_at(resource, "kind") == kind and plural.replace("-", "").isalnum():
                scope = "/namespaces/{namespace}" if resource.get("namespaced") else ""
                operation = self._spec.operations.get(f"POST {base}{scope}/{plural}")
                namespace = text_at(manifest.data, "metadata", "namespace") or "default"
                # A server that does not know dryRun would create the object for real.
                if operation and "query dryRun" in operation.parameters and namespace.strip("."):
                    return f"{base}{scope.format(namespace=quote(namespace, safe=''))}/{plural}"
        return None


def _as_kubectl_sends(value: Json) -> Json:
    """Go writes `1.0` as `1`, which a server takes for an integer."""
    if isinstance(value, dict):
        return {key: _as_kubectl_sends(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_kubectl_sends(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _required_fields(sample: Json, shape: Shape) -> Iterator[tuple[Location, Record, str]]:
    tried = set()
    for at, record, data in objects_of(sample, shape):
        for key, member in record.members.items():
            # Items of a list that have the same keys would get the same answer.
            situation = (tuple(s for s in at if isinstance(s, str)), frozenset(data), key)
            if member.required and key in data and situation not in tried:
                tried.add(situation)
                yield at, record, key


def _edited(sample: Json, at: Location, key: str, stand_in: Json) -> Json:
    copy = deepcopy(sample)
    holder = value_at(copy, at)
    holder[key] = stand_in
    if stand_in is ABSENT:
        del holder[key]
    return copy


def _nulls(manifest: Sample, reply: Reply, shape: Shape, cause: str) -> Iterator[Observation]:
    for finding in check_sample(manifest._replace(data=reply.data), shape):
        if finding.id == "required-missing" and finding.key:
            message = f"{cause}, and its reply has no value for {finding.key}."
            yield Observation(
                "comes-back-null", manifest, finding.location, message, finding.record, finding.key
            )


def _judge(reply: Reply, at: Location, key: str, manifest: Sample) -> tuple[Verdict, str]:
    if not _is_success(reply):
        if reply.status in (400, 422) and not _ADMISSION.match(text_at(reply.data, "message")):
            return "required", "The server refuses it."
        return "inconclusive", f"Refused for another cause: {_refusal(reply, manifest)}"
    if not isinstance(value_at(reply.data, at), dict):
        return "inconclusive", "The server dropped the whole object that holds it."
    value = value_at(reply.data, (*at, key))
    if value is ABSENT or _is_zero(value):
        return "zero-filled", "The server fills in an empty value."
    shown = "a value" if manifest.is_secret or isinstance(value, dict | list) else show(value)
    return "defaulted", f"The server fills in {shown} when {key} is left out."


def _is_zero(value: Json) -> bool:
    """Whether it is Go's zero value. That of a Quantity is "0"."""
    return (
        all(map(_is_zero, value.values())) if isinstance(value, dict) else not value or value == "0"
    )


def _is_success(reply: Reply) -> bool:
    return 200 <= reply.status < 300 and bool(mapping_at(reply.data))


def _refusal(reply: Reply, manifest: Sample) -> str:
    if reply.status == 0:
        return "the connection broke."
    detail = text_at(reply.data, "reason" if manifest.is_secret else "message")
    return f"{reply.status} {shorten(detail)}"
