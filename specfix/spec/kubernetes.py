"""What Kubernetes means by its schemas, where its spec cannot or does not say."""

from collections.abc import Iterator

from specfix.document import Json, list_at, text_at
from specfix.spec.model import Schema

META = "io.k8s.apimachinery.pkg.apis.meta.v1."
GROUP_VERSION_KIND = "x-kubernetes-group-version-kind"
MICRO_TIME = "date-time-micro"

_QUANTITY = "io.k8s.apimachinery.pkg.api.resource.Quantity"
_RAW_EXTENSION = "io.k8s.apimachinery.pkg.runtime.RawExtension"
_GO_TYPES = (
    *("io.k8s.api.", "io.k8s.apimachinery.", "io.k8s.apiextensions-apiserver."),
    *("io.k8s.kube-aggregator.", "com.github.openshift.api."),
)


def takes_empty_text(name: str) -> bool:
    """Whether "" is as good as no value in a schema's enums, as it is in Go. Not so in a CRD."""
    return name.startswith(_GO_TYPES)


def with_go_semantics(name: str, schema: Schema) -> Schema:
    """A schema, corrected where Kubernetes' Go type takes more than its spec can say."""
    # Aggregated servers, such as OpenShift's, publish further copies as NAME_v2.
    name = name.partition("_v")[0]
    if name == _QUANTITY and schema.types == ("string",):
        return schema._replace(types=("number", "string"))
    if name == META + "MicroTime" and schema.format == "date-time":
        return schema._replace(format=MICRO_TIME)
    if name == _RAW_EXTENSION and not schema.properties:
        return schema._replace(types=())
    return schema


def kinds_of(raw: Json) -> Iterator[tuple[str, str]]:
    """Each apiVersion and kind that a raw schema is served as."""
    for entry in list_at(raw, GROUP_VERSION_KIND):
        group, version = text_at(entry, "group"), text_at(entry, "version")
        if kind := text_at(entry, "kind"):
            yield (f"{group}/{version}" if group else version), kind
