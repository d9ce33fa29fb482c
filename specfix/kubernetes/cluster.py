"""The spec of a kubeconfig's cluster."""

from functools import partial
from urllib.parse import quote

from specfix.document import Document, Json, Stream, dump, mapping_at, parse, text_at
from specfix.errors import SpecfixError, shorten
from specfix.kubernetes.kubectl import Answer, Kubectl
from specfix.kubernetes.openapi_index import is_index, spec_from_index
from specfix.sources.context import Context
from specfix.spec.crd import as_whole_crd
from specfix.spec.dialects import CRD, SWAGGER, crds_in, dialect_of, require_dialect

_CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


def read_cluster(source: str, context: Context) -> Document:
    """Its /openapi/v3, or else its /openapi/v2.

    To be compared with `context.form`, it is v2 if that is Swagger. If that is some CRDs, it is
    the same CRDs as the cluster has them.
    """
    cluster, dialect = Kubectl(source), dialect_of(context.form)
    if dialect != CRD:
        return (None if dialect == SWAGGER else _openapi3(cluster, context)) or _swagger(cluster)
    crds = Stream(filter(None, (_served_crd(cluster, crd) for _, crd in crds_in(context.form))))
    if not crds:
        message = "The cluster has none of the package's CRDs."
        raise SpecfixError.at(source, message, "Check the context, or install them.")
    return Document(source, crds, "yaml", "")


def _openapi3(cluster: Kubectl, context: Context) -> Document | None:
    if (answer := cluster.read("/openapi/v3")).status == 404:
        return None
    index = _document(cluster, "/openapi/v3", answer)
    if not is_index(index.data):
        return None
    return spec_from_index(index, partial(_group, cluster), context.on_progress)


def _group(cluster: Kubectl, path: str) -> Document | None:
    answer = cluster.read(path)
    return None if answer.status == 503 else _document(cluster, path.partition("?")[0], answer)


def _swagger(cluster: Kubectl) -> Document:
    root = _document(cluster, "/openapi/v2", cluster.read("/openapi/v2")).data
    require_dialect(root, cluster.name)
    return Document(cluster.name, root, "json", dump(root, "json"))


def _document(cluster: Kubectl, path: str, answer: Answer) -> Document:
    if answer.status != 200:
        message = f"The cluster does not give {path}: {shorten(answer.message, 200)}."
        next_step = "Ask for the right to read it." if answer.status == 403 else "Try again."
        raise SpecfixError.at(cluster.name, message, next_step)
    return parse(answer.content, cluster.name)


def _served_crd(cluster: Kubectl, own: Json) -> Json | None:
    """The cluster's version of a CRD, without what a server or an installer adds to any."""
    names = mapping_at(own, "spec", "names")
    name = f"{text_at(names, 'plural')}.{text_at(own, 'spec', 'group')}"
    path = f"{_CRDS}/{quote(name, safe='')}"
    if (answer := cluster.read(path)).status == 404:
        return None
    spec = dict(mapping_at(_document(cluster, path, answer).data, "spec"))
    for key in ("conversion", "preserveUnknownFields"):
        spec.pop(key, None)
        spec |= {key: own["spec"][key]} if key in own["spec"] else {}
    kind = text_at(spec, "names", "kind")
    implied = {"singular": kind.lower(), "listKind": f"{kind}List"}
    served = mapping_at(spec, "names").items()
    spec["names"] = {k: v for k, v in served if k in names or v != implied.get(k)}
    return as_whole_crd({**own, "spec": _with_nulls_of(own["spec"], spec)})


def _with_nulls_of(own: Json, served: Json) -> Json:
    """A server drops a key whose value is null, and that is no change."""
    if isinstance(own, list) and isinstance(served, list):
        return [*map(_with_nulls_of, own, served), *served[len(own) :]]
    if not isinstance(own, dict) or not isinstance(served, dict):
        return served
    nulls = {key: None for key, value in own.items() if value is None}
    return nulls | {key: _with_nulls_of(own.get(key), value) for key, value in served.items()}
