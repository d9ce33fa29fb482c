"""What Kubernetes means by its schemas, where its spec cannot or does not say."""

from collections.abc import Container, Iterator

from specfix.document import Json, list_at, text_at
from specfix.spec.model import Schema

META = "io.k8s.apimachinery.pkg.apis.meta.v1."
GROUP_VERSION_KIND = "x-kubernetes-group-version-kind"
MICRO_TIME = "date-time-micro"
"""The format that specfix gives to `MicroTime`, a timestamp with microseconds."""

_QUANTITY = "io.k8s.apimachinery.pkg.api.resource.Quantity"
_RAW_EXTENSION = "io.k8s.apimachinery.pkg.runtime.RawExtension"
_GO_PACKAGES = (
    "io.k8s.api.",
    "io.k8s.apimachinery.",
    "io.k8s.apiextensions-apiserver.",
    "io.k8s.kube-aggregator.",
    "com.github.openshift.api.",
)


def is_preprocessed(names: Container[str]) -> bool:
    """Whether these schema names are the short ones of the official client's spec, like `v1.Job`.

    That client's release scripts shorten names such as `io.k8s.api.batch.v1.Job`.
    """
    if META + "ObjectMeta" in names:
        return False
    return "v1.ObjectMeta" in names and "v1.ManagedFieldsEntry" in names


def meta_prefix(names: Container[str]) -> str:
    """Return the prefix of metadata schemas, such as `ObjectMeta`, in a spec with these names."""
    if is_preprocessed(names):
        return "v1."
    return META


def published_name(group: str, version: str, kind: str) -> str:
    """Return a server's name for a custom resource's schema, such as `org.example.v1.Backup`."""
    return ".".join([*reversed(group.split(".")), version, kind])


def is_custom_resource(name: str, raw: Json) -> bool:
    """Whether a named schema comes from a CRD.

    Such a schema is named after its API group, while a built-in one is named after its Go package.
    """
    for api_version, kind in kinds_of(raw):
        group, _, version = api_version.rpartition("/")
        if "." in group and name == published_name(group, version, kind):
            return True
    return False


def is_go_type(name: str) -> bool:
    """Whether a schema is generated from the Go code of Kubernetes or OpenShift, not from a CRD."""
    return name.startswith(_GO_PACKAGES)


def with_go_semantics(name: str, schema: Schema) -> Schema:
    """Return a schema, corrected where Kubernetes' Go type takes more than its spec can say."""
    # Aggregated servers, such as OpenShift's, publish further copies as NAME_v2.
    name, _, _copy_number = name.partition("_v")
    if name == _QUANTITY and schema.types == ("string",):
        return schema._replace(types=("number", "string"))
    if name == META + "MicroTime" and schema.format == "date-time":
        return schema._replace(format=MICRO_TIME)
    if name == _RAW_EXTENSION and not schema.properties:
        return schema._replace(types=())
    return schema


def kinds_of(raw: Json) -> Iterator[tuple[str, str]]:
    """Yield each apiVersion and kind that a raw schema is served as."""
    for entry in list_at(raw, GROUP_VERSION_KIND):
        kind = text_at(entry, "kind")
        if kind:
            yield api_version_of(text_at(entry, "group"), text_at(entry, "version")), kind


def api_version_of(group: str | None, version: str) -> str:
    """Return an apiVersion such as "apps/v1". That of the core group is the version alone."""
    if group:
        return f"{group}/{version}"
    return version
