"""A cluster as a source: through kubectl, or through the URL of its OpenAPI index."""

from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from specfix.document import Document
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.kubernetes.openapi_index import is_index, spec_from_index
from specfix.sources.context import Context
from specfix.sources.source import PIN_IT, Source, UrlSource
from specfix.sources.upstream import Upstream, refuse_lost_groups
from specfix.sources.urls import (
    cluster_context,
)

if TYPE_CHECKING:
    from specfix.sources.download import Download


class ClusterSource(Source):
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
        document = self.read_as_written(context)
        refuse_lost_groups(document, known.document.data if known else context.form)
        return Upstream(document)


class UrlOrIndexSource(UrlSource):
    """A URL that gives a spec, or else an API server's index of its groups."""

    def spec_from(
        self, document: Document, found: "Download", context: Context, known: Upstream | None
    ) -> Upstream:
        if is_index(document.data):
            read = partial(self._group, context)
            document = spec_from_index(document, read, context.on_progress)
            refuse_lost_groups(document, known.document.data if known else context.form)
            return Upstream(document)
        return super().spec_from(document, found, context, known)

    def _group(self, context: Context, path: str) -> Document | None:
        """One document of an index. A gateway may serve the whole API under a path of its own."""
        from specfix.sources.download import Unavailable, download

        own = urlsplit(self.address)
        prefix = own.path.rpartition("/openapi/v3")[0]
        url = own._replace(path=prefix, query="", fragment="").geturl() + path
        try:
            found = download(url, context._replace(on_progress=None))
        except Unavailable:
            return None
        return found and found.parsed(without_secrets(url))
