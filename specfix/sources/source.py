"""The kinds of source, and the `Upstream` that each gives.

A new kind is a subclass of `Source`, and an entry in `_KINDS`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import urlsplit

from specfix.document import Document, Stream
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.files import STDIN, data_files, display, portable, read_document
from specfix.kubernetes.openapi_index import is_index, spec_from_index
from specfix.sources.context import Context
from specfix.sources.references import with_referred_files
from specfix.sources.upstream import Upstream, refuse_lost_groups
from specfix.sources.urls import (
    cluster_context,
    expand_source,
    is_url,
    origin_of,
    require_module,
    sdk_module,
)
from specfix.spec import Spec
from specfix.spec.access import folder_of, servers_at
from specfix.spec.dialects import crds_in, refuse_beside_crds, require_dialect

if TYPE_CHECKING:
    from specfix.sources.download import Download

_PIN_IT = "Pin it with `specfix fetch`, and commit the result."


@dataclass(frozen=True)
class Source(ABC):
    """What a config's `source`, or a SOURCE on the command line, names."""

    address: str
    root: Path
    """The folder that a relative address starts from."""

    is_pinnable: ClassVar[bool] = False
    """Whether a project keeps a pinned copy, and `drift` can ask for today's."""

    @staticmethod
    @abstractmethod
    def claims(address: str) -> bool:
        """Whether an address is of this kind."""

    @abstractmethod
    def read_as_written(self, context: Context) -> Document:
        """Any JSON or YAML document, with its references left as they are."""

    @abstractmethod
    def read_spec(self, context: Context, known: Upstream | None = None) -> Upstream:
        """The whole spec, with the files that it refers to. Raises if it is not a spec.

        A source that can tell that it still equals `known` gives that back.
        """

    def may_share_credentials(self, other: "Source") -> bool:
        """Whether this source's credentials may be used to read another."""
        return not self.is_pinnable


class _Url(Source):
    is_pinnable = True

    @staticmethod
    def claims(address: str) -> bool:
        return is_url(address)

    def read_as_written(self, context: Context) -> Document:
        found = self._download(context)
        assert found is not None
        return found.parsed(without_secrets(self.address))

    def read_spec(self, context: Context, known: Upstream | None = None) -> Upstream:
        found = self._download(context, known.etag if known else "")
        if found is None:
            assert known is not None
            return known
        document = found.parsed(without_secrets(self.address), known.document if known else None)
        if is_index(document.data):
            read = partial(self._group, context)
            document = spec_from_index(document, read, context.on_progress)
            refuse_lost_groups(document, known.document.data if known else context.form)
            return Upstream(document)
        require_dialect(document.data, document.name)
        # After a redirect to another origin, the credentials stay behind.
        if origin_of(found.url) != origin_of(self.address):
            context = context.for_strangers()
        home = urlsplit(found.url)._replace(path="", query="", fragment="").geturl()
        whole = with_referred_files(document, found.url, home, context)
        # The ETag of one file says nothing of the others.
        etag = found.etag if whole is document else ""
        return Upstream(whole, etag=etag, moved_to=self._moved_to(found.url, whole))

    def _moved_to(self, url: str, document: Document) -> str:
        """The folder that a redirect led to, if that changes where the spec's servers are.

        Another host is left out: it may be a file store, and the API's token is not for that.
        """
        if url == self.address or urlsplit(url).hostname != urlsplit(self.address).hostname:
            return ""
        spec, folder = Spec(document.data, document.name), folder_of(url)
        if servers_at(spec, folder) == servers_at(spec, self.address):
            return ""
        return folder

    def may_share_credentials(self, other: Source) -> bool:
        try:
            return not other.is_pinnable or origin_of(other.address) == origin_of(self.address)
        except ValueError:
            # Reading the malformed address will say what is wrong with it.
            return False

    def _download(self, context: Context, etag: str = "") -> "Download | None":
        # requests takes a while to import, and most runs read a pinned copy.
        from specfix.sources.download import download

        return download(self.address, context, etag)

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


class _Cluster(Source):
    is_pinnable = True

    @staticmethod
    def claims(address: str) -> bool:
        return cluster_context(address) is not None

    def read_as_written(self, context: Context) -> Document:
        from specfix.kubernetes.cluster import read_cluster

        if not context.may_ask_cluster:
            message = "This command reads only a pinned copy, and never contacts a cluster."
            raise SpecfixError.at(self.address, message, _PIN_IT)
        return read_cluster(self.address, context)

    def read_spec(self, context: Context, known: Upstream | None = None) -> Upstream:
        document = self.read_as_written(context)
        refuse_lost_groups(document, known.document.data if known else context.form)
        return Upstream(document)


class _InstalledSdk(Source):
    is_pinnable = True

    @staticmethod
    def claims(address: str) -> bool:
        return sdk_module(address) is not None

    def read_as_written(self, context: Context) -> Document:
        from specfix.sdk.reading import read_sdk

        module = require_module(self.address)
        if not context.may_import:
            message = "This command reads only a pinned copy, since importing an SDK runs its code."
            raise SpecfixError.at(self.address, message, _PIN_IT)
        return read_sdk(module, context.python, self.root, self.address)

    def read_spec(self, context: Context, known: Upstream | None = None) -> Upstream:
        return Upstream(self.read_as_written(context))


class _Local(Source):
    """A file, a folder of CRDs, or stdin."""

    @staticmethod
    def claims(address: str) -> bool:
        return "://" not in address

    def read_as_written(self, context: Context) -> Document:
        path = context.disk.locate(self._path)
        if not path.is_dir():
            return read_document(path)
        documents = [read_document(file) for file in data_files(path)]
        crds = Stream(crd for document in documents for _, crd in crds_in(document.data))
        if not crds:
            message = "This folder holds no CustomResourceDefinition."
            raise SpecfixError.at(
                display(path), message, "For an OpenAPI spec, name its main file."
            )
        for document in documents:
            refuse_beside_crds(document.data, document.name)
        return Document(display(path), crds, "yaml", "")

    def read_spec(self, context: Context, known: Upstream | None = None) -> Upstream:
        document = self.read_as_written(context)
        require_dialect(document.data, document.name)
        if self.address == STDIN:
            return Upstream(with_referred_files(document, "stdin", "", context))
        file = context.disk.resolve(self._path)
        return Upstream(with_referred_files(document, file.as_uri(), file.parent.as_uri(), context))

    @property
    def _path(self) -> Path:
        is_stdin = self.address == STDIN
        return Path(STDIN) if is_stdin else (self.root / portable(self.address)).absolute()


# The first kind that claims an address gets it, and `_Local` claims nearly any.
_KINDS: tuple[type[Source], ...] = (_Url, _Cluster, _InstalledSdk, _Local)


def open_source(text: str, root: Path) -> Source:
    """The source that some text names. Nothing is read yet."""
    address = expand_source(text)
    for kind in _KINDS:
        if kind.claims(address):
            return kind(address, root)
    message = "specfix reads files, http and https URLs, cluster: and python:MODULE."
    raise SpecfixError.at(without_secrets(address), message, "Name one of those.")
