"""Asks an API server, by dry run, what it does when a required field is dropped or empty."""

from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple
from urllib.parse import quote

from specfix.check.by_models import check_sample, objects_of
from specfix.check.samples import Sample
from specfix.document import Json, Location, list_at, mapping_at, text_at, value_at
from specfix.errors import did_you_mean, shorten
from specfix.kubernetes.asking import Answer, Server
from specfix.kubernetes.verdicts import Observation, describe_refusal, is_success, judge_omission
from specfix.spec import Spec
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import Record, Shape

_API_SERVICES = "/apis/apiregistration.k8s.io/v1/apiservices"
_BUILT_IN_SCHEMAS = ("io.k8s.api.", "io.k8s.apiextensions-apiserver.", "io.k8s.kube-aggregator.")


class _Baseline(NamedTuple):
    """A manifest in a form that the server accepts, from which each variation is made."""

    manifest: Sample
    shape: Shape
    path: str
    body: Json


class _RequiredField(NamedTuple):
    """A field of a manifest that the spec requires."""

    holder: Location
    """The location of the object that has the field."""
    record: Record
    key: str


class Prober:
    """Sends variations of manifests to one server.

    An aggregated server is a separate one to which kube-apiserver forwards an API group. It may
    ignore dryRun, so its kinds are probed only with `trusts_aggregated`.
    """

    def __init__(self, spec: Spec, server: Server, trusts_aggregated: bool = False) -> None:
        self._spec = spec
        self._server = server
        self._trusts_aggregated = trusts_aggregated
        self._shaper = Shaper(spec)
        self._answers_by_path: dict[str, Answer] = {}

    def probe(self, manifest: Sample) -> list[Observation]:
        """Try each required field of a manifest, and say what the server does without it."""
        schema = self._spec.kinds.get(manifest.kind)
        if schema is None:
            return _not_probed(manifest, self._describe_unknown_kind(manifest))
        path = self._dry_run_path(manifest)
        if path is None:
            message = "The server offers no dry run for this kind, or hides it from this user."
            return _not_probed(manifest, message)
        risk = self._why_dry_run_is_risky(manifest, schema)
        if risk and not self._trusts_aggregated:
            message = f"Skipped: {risk}, and may ignore dryRun. --aggregated sends it anyway."
            return _not_probed(manifest, message)

        body = _as_kubectl_sends(manifest.data)
        answer = self._server.dry_run(path, body)
        is_name_taken = answer.status == 409 and bool(text_at(body, "metadata", "name"))
        # Try another name, but only where a dry run is safe. A server that ignores dryRun would
        # create the object as soon as its name is free.
        if is_name_taken and not risk:
            body["metadata"]["name"] += "-probe"
            answer = self._server.dry_run(path, body)
        if not is_success(answer):
            refusal = describe_refusal(answer, manifest)
            return _not_probed(manifest, f"The server refuses the manifest as it is: {refusal}")

        baseline = _Baseline(manifest, self._shaper.shape_of(schema), path, body)
        observations = _nulls_in(answer, baseline, "the manifest")
        for field in _required_fields(baseline):
            observations += self._try_left_out(baseline, field)
            observations += self._try_empty(baseline, field)
        return observations

    def _try_left_out(self, baseline: _Baseline, field: _RequiredField) -> list[Observation]:
        body = deepcopy(baseline.body)
        del value_at(body, field.holder)[field.key]
        answer = self._server.dry_run(baseline.path, body)

        location = (*field.holder, field.key)
        verdict, message = judge_omission(answer, location, baseline.manifest)
        return [
            *_nulls_in(answer, baseline, f"{field.key} left out"),
            Observation(verdict, baseline.manifest, location, message, field.record, field.key),
        ]

    def _try_empty(self, baseline: _Baseline, field: _RequiredField) -> list[Observation]:
        """Send a list or a map as empty, since a server may accept that and return null."""
        value = value_at(baseline.body, (*field.holder, field.key))
        if not isinstance(value, list | dict):
            return []
        body = deepcopy(baseline.body)
        value_at(body, field.holder)[field.key].clear()
        answer = self._server.dry_run(baseline.path, body)
        return _nulls_in(answer, baseline, f"{field.key} empty")

    def _describe_unknown_kind(self, manifest: Sample) -> str:
        wanted = " ".join(manifest.kind).strip() or "object without apiVersion and kind"
        hint = did_you_mean(wanted, map(" ".join, self._spec.kinds))
        return f"The server's spec has no {shorten(wanted)}. {hint}".strip()

    def _dry_run_path(self, manifest: Sample) -> str | None:
        """Return the path to post a manifest to, or None if no dry run can be sent there."""
        namespace = text_at(manifest.data, "metadata", "namespace") or "default"
        for template in self._collections(*manifest.kind):
            operation = self._spec.operations.get(f"POST {template}")
            # A server that does not know dryRun would create the object for real.
            # "query dryRun" is the key of the parameter `dryRun` in the query string.
            has_dry_run = operation is not None and "query dryRun" in operation.parameters
            # A namespace such as ".." would lead to another path.
            is_only_dots = not namespace.strip(".")
            if has_dry_run and not is_only_dots:
                return template.replace("{namespace}", quote(namespace, safe=""))
        return None

    def _collections(self, api_version: str, kind: str) -> Iterator[str]:
        """Yield the paths that the server has for a kind, as its spec writes them."""
        root = "apis" if "/" in api_version else "api"
        api = f"/{root}/{quote(api_version)}"
        for resource in list_at(self._get(api).data, "resources"):
            plural = text_at(resource, "name")
            # This leaves out subresources, such as `pods/status`.
            is_collection = plural.replace("-", "").isalnum()
            if is_collection and text_at(resource, "kind") == kind:
                scope = "/namespaces/{namespace}" if resource.get("namespaced") else ""
                yield f"{api}{scope}/{plural}"

    def _why_dry_run_is_risky(self, manifest: Sample, schema: str) -> str | None:
        """Say why a dry run might create the object. None if kube-apiserver itself has the kind."""
        api_version, _ = manifest.kind
        group, _, version = api_version.rpartition("/")
        if not group:
            # The core group, whose apiVersion is just `v1`, is never aggregated.
            return None

        name = quote(f"{version}.{group}", safe="")
        answer = self._get(f"{_API_SERVICES}/{name}")
        if is_success(answer) and text_at(answer.data, "kind") == "APIService":
            # An APIService names a service only if another server handles the group.
            if mapping_at(answer.data, "spec", "service"):
                return "an aggregated server handles this kind"
            return None
        # The APIService cannot be read, so only the name of the schema can show a built-in kind.
        if schema.startswith(_BUILT_IN_SCHEMAS):
            return None
        return "this user cannot read its APIService, so an aggregated server may handle this kind"

    def _get(self, path: str) -> Answer:
        if path not in self._answers_by_path:
            self._answers_by_path[path] = self._server.get(path)
        return self._answers_by_path[path]


def _not_probed(manifest: Sample, message: str) -> list[Observation]:
    return [Observation("inconclusive", manifest, (), message)]


def _as_kubectl_sends(value: Json) -> Json:
    """Return a copy with `1` for `1.0`, as Go writes it. A server takes that for an integer."""
    if isinstance(value, dict):
        return {key: _as_kubectl_sends(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_kubectl_sends(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def _required_fields(baseline: _Baseline) -> Iterator[_RequiredField]:
    """Yield each required field that the manifest has."""
    tried = set()
    for location, record, data in objects_of(baseline.body, baseline.shape):
        # Items of a list that have the same keys would get the same answers.
        without_indexes = tuple(step for step in location if isinstance(step, str))
        for key, member in record.members.items():
            situation = (without_indexes, frozenset(data), key)
            if member.required and key in data and situation not in tried:
                tried.add(situation)
                yield _RequiredField(location, record, key)


def _nulls_in(answer: Answer, baseline: _Baseline, what_was_sent: str) -> list[Observation]:
    """Return an observation for each required field that an accepted object comes back without."""
    if not is_success(answer):
        return []

    manifest = baseline.manifest
    observations = []
    for finding in check_sample(manifest._replace(data=answer.data), baseline.shape):
        key = finding.key
        if finding.id == "required-missing" and key:
            message = f"The server accepts {what_was_sent}, and its reply has no value for {key}."
            observations.append(
                Observation(
                    "comes-back-null", manifest, finding.location, message, finding.record, key
                )
            )
    return observations
