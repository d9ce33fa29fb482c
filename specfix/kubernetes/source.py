"""A cluster as a source: through kubectl, or through the URL of its OpenAPI index.

Every run imports this module, and most read a pinned copy. So what needs requests, which takes
60 ms to import, is imported only where a cluster is really asked.
"""

from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from specfix.document import Document
from specfix.errors import SpecfixError
from specfix.kubernetes.openapi_index import is_index, spec_from_index
from specfix.sources.context import Context
from specfix.sources.references import download_document
from specfix.sources.source import PIN_IT, Source, UrlSource
from specfix.sources.upstream import Upstream, refuse_lost_groups
from specfix.sources.urls import cluster_context

if TYPE_CHECKING:
    from specfix.sources.download import Download


class ClusterSource(Source):
    """`cluster:` for the kubeconfig's current context, or `cluster:CONTEXT`."""

    is_pinnable = True

    @staticmethod
    def claims(address: str) -> bool:
        return cluster_context(address) is not None

    def read_as_written(self, context: Context) -> Document:
        from specfix.kubernetes.cluster import read_cluster

        if not context.may_ask_cluster:
            message = "This command reads only a pinned copy, and never contacts a cluster."
            raise SpecfixError.at(self.address, message, PIN_IT)
        return read_cluster(self.address, context)

    def read_spec(self, context: Context, known: Upstream | None = None) -> Upstream:
        return _as_upstream(self.read_as_written(context), context, known)


class UrlOrIndexSource(UrlSource):
    """A URL that gives a spec, or else an API server's index of its groups."""

    def spec_from(
        self, document: Document, downloaded: "Download", context: Context, known: Upstream | None
    ) -> Upstream:
        if not is_index(document.data):
            return super().spec_from(document, downloaded, context, known)
        spec = spec_from_index(document, partial(self._read_group, context), context.on_progress)
        return _as_upstream(spec, context, known)

    def _read_group(self, context: Context, path: str) -> Document | None:
        """Return one document of the index, or None if its group is down."""
        from specfix.sources.download import Unavailable

        # A gateway may serve the whole API under a path of its own.
        index_url = urlsplit(self.address)
        prefix = index_url.path.rpartition("/openapi/v3")[0]
        server = index_url._replace(path=prefix, query="", fragment="").geturl()
        try:
            return download_document(server + path, context._replace(on_progress=None))
        except Unavailable:
            return None


def _as_upstream(spec: Document, context: Context, known: Upstream | None) -> Upstream:
    """Wrap a cluster's spec, after a check against the earlier spec that it is compared with.

    Raises if an API group that is down has kinds in the earlier spec, since they would seem to
    have been removed.
    """
    # The earlier spec is the pinned copy, or else the one that the command compares with.
    earlier_spec = known.document.data if known else context.form
    refuse_lost_groups(spec, earlier_spec)
    return Upstream(spec)
