"""Reads the spec of a cluster that the kubeconfig names, through kubectl."""

from functools import partial
from urllib.parse import quote

from specfix.document import Document, Json, Stream, dump, mapping_at, parse, text_at
from specfix.errors import SpecfixError, shorten
from specfix.kubernetes.kubectl import Kubectl, RawAnswer
from specfix.kubernetes.openapi_index import is_index, spec_from_index
from specfix.sources.context import Context
from specfix.spec.crd import as_whole_crd
from specfix.spec.dialects import CRD, SWAGGER, crds_in, dialect_of, require_dialect

_CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
# A server or an installer sets these in any CRD's `spec`, so a difference in them means nothing.
_SET_ON_INSTALLING = ("conversion", "preserveUnknownFields")


def read_cluster(source: str, context: Context) -> Document:
    """Return the cluster's /openapi/v3, or else its /openapi/v2.

    `context.form` is the spec that the result will be compared with, if there is one. If that spec
    is Swagger, the result is /openapi/v2. If it is a set of CRDs, the result is the cluster's copy
    of those CRDs.
    """
    cluster = Kubectl(source)
    dialect = dialect_of(context.form)
    if dialect == CRD:
        return _read_crds(cluster, context.form)
    if dialect == SWAGGER:
        return _read_swagger(cluster)
    return _read_openapi3(cluster, context) or _read_swagger(cluster)


def _read_openapi3(cluster: Kubectl, context: Context) -> Document | None:
    """Return the joined documents of /openapi/v3, or None if the cluster has no such index."""
    answer = cluster.read("/openapi/v3")
    if answer.status == 404:
        return None
    index = _as_document(answer, cluster, "/openapi/v3")
    if not is_index(index.data):
        return None
    return spec_from_index(index, partial(_read_group, cluster), context.on_progress)


def _read_group(cluster: Kubectl, path: str) -> Document | None:
    """Return the document of an API group, or None if the group's server is down."""
    answer = cluster.read(path)
    if answer.status == 503:
        return None
    return _as_document(answer, cluster, path.partition("?")[0])


def _read_swagger(cluster: Kubectl) -> Document:
    root = _as_document(cluster.read("/openapi/v2"), cluster, "/openapi/v2").data
    require_dialect(root, cluster.name)
    return Document(cluster.name, root, "json", dump(root, "json"))


def _read_crds(cluster: Kubectl, own_crds: Json) -> Document:
    """Return the cluster's copy of each CRD in the user's files, skipping those that it lacks."""
    served_crds = Stream()
    for _, own in crds_in(own_crds):
        name = f"{text_at(own, 'spec', 'names', 'plural')}.{text_at(own, 'spec', 'group')}"
        path = f"{_CRDS}/{quote(name, safe='')}"
        answer = cluster.read(path)
        if answer.status != 404:
            served = _as_document(answer, cluster, path).data
            spec = _comparable_spec(mapping_at(served, "spec"), own["spec"])
            served_crds.append(as_whole_crd({**own, "spec": spec}))

    if not served_crds:
        message = "The cluster has none of the package's CRDs."
        raise SpecfixError.at(cluster.name, message, "Check the context, or install them.")
    return Document(cluster.name, served_crds, "yaml", "")


def _as_document(answer: RawAnswer, cluster: Kubectl, path: str) -> Document:
    """Parse the answer to a GET of `path`. Raises if it is a refusal."""
    if answer.status != 200:
        message = f"The cluster does not give {path}: {shorten(answer.message, 200)}."
        next_step = "Ask for the right to read it." if answer.status == 403 else "Try again."
        raise SpecfixError.at(cluster.name, message, next_step)
    return parse(answer.content, cluster.name)


def _comparable_spec(served: dict[str, Json], own: dict[str, Json]) -> Json:
    """Return the `spec` of a served CRD, without the changes that installing makes to every CRD.

    `own` is the `spec` of the same CRD in the user's files.
    """
    spec = dict(served)
    for key in _SET_ON_INSTALLING:
        spec.pop(key, None)
        if key in own:
            spec[key] = own[key]

    kind = text_at(served, "names", "kind")
    default_names = {"singular": kind.lower(), "listKind": f"{kind}List"}
    spec["names"] = {}
    for key, name in mapping_at(served, "names").items():
        is_filled_in = key not in mapping_at(own, "names") and name == default_names.get(key)
        if not is_filled_in:
            spec["names"][key] = name

    return _with_nulls_of(own, spec)


def _with_nulls_of(own: Json, served: Json) -> Json:
    """Return `served` with the null members of `own` restored, since a server drops them."""
    if isinstance(own, list) and isinstance(served, list):
        shared_items = map(_with_nulls_of, own, served)
        extra_items = served[len(own) :]
        return [*shared_items, *extra_items]
    if not isinstance(own, dict) or not isinstance(served, dict):
        return served

    restored: dict[str, Json] = {}
    for key, value in own.items():
        if value is None:
            restored[key] = None
    for key, value in served.items():
        restored[key] = _with_nulls_of(own.get(key), value)
    return restored
