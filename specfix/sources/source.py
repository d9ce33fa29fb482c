"""What every kind of source can do, and the two plain kinds: a URL and a local file.

A new kind is a subclass of `Source`, and an entry in `project/sources.py`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import urlsplit

from specfix.document import Document, Stream
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.files import STDIN, data_files, display, portable, read_document
from specfix.sources.context import Context
from specfix.sources.references import download_document, with_referred_files
from specfix.sources.upstream import Upstream
from specfix.sources.urls import is_url, origin_of
from specfix.spec import Spec
from specfix.spec.access import folder_of, servers_at
from specfix.spec.dialects import crds_in, refuse_beside_crds, require_dialect

if TYPE_CHECKING:
    from specfix.sources.download import Download

PIN_IT = "Pin it with `specfix fetch`, and commit the result."


@dataclass(frozen=True)
class Source(ABC):
    """What a config's `source`, or a SOURCE on the command line, names."""

    address: str
    root: Path
    """The folder that a relative address starts from."""

    is_pinnable: ClassVar[bool] = False
    """Whether a project commits a copy of this source, which `drift` compares with the live one."""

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

        `known` is the pinned copy, if any. A source returns it if it can tell that nothing changed.
        """

    def may_share_credentials(self, other: "Source") -> bool:
        """Whether this source's credentials may be used to read another."""
        # A pinnable source, such as a cluster, has credentials that are meant for it alone.
        return not self.is_pinnable


class UrlSource(Source):
    """An http or https URL."""

    is_pinnable = True

    @staticmethod
    def claims(address: str) -> bool:
        return is_url(address)

    def read_as_written(self, context: Context) -> Document:
        return download_document(self.address, context)

    def read_spec(self, context: Context, known: Upstream | None = None) -> Upstream:
        # requests takes 60 ms to import, and most runs read a pinned copy.
        from specfix.sources.download import download

        etag = ""
        known_document = None
        if known:
            etag = known.etag
            known_document = known.document

        downloaded = download(self.address, context, etag)
        if downloaded is None:
            # The server says that the pinned copy's ETag is still current.
            assert known is not None
            return known
        document = downloaded.parsed(without_secrets(self.address), known_document)
        return self.spec_from(document, downloaded, context, known)

    def spec_from(
        self, document: Document, downloaded: "Download", context: Context, known: Upstream | None
    ) -> Upstream:
        """The whole spec that a downloaded document stands for."""
        require_dialect(document.data, document.name)

        # After a redirect to another server, the files there are read without the credentials.
        if origin_of(downloaded.url) != origin_of(self.address):
            context = context.without_credentials()
        server = urlsplit(downloaded.url)._replace(path="", query="", fragment="").geturl()
        whole = with_referred_files(document, downloaded.url, server, context)

        # A bundled spec keeps no ETag: the main file's would not change when another file does.
        is_as_downloaded = whole is document
        etag = downloaded.etag if is_as_downloaded else ""
        return Upstream(whole, etag=etag, moved_to=self._moved_to(downloaded.url, whole))

    def _moved_to(self, url: str, document: Document) -> str:
        """The folder that a redirect led to, if that changes where the spec's servers are.

        Returns "" otherwise, and also for a redirect to another host. That host may be a mere file
        store, which must not be sent the API's token.
        """
        if url == self.address or urlsplit(url).hostname != urlsplit(self.address).hostname:
            return ""
        spec = Spec(document.data, document.name)
        folder = folder_of(url)
        if servers_at(spec, folder) == servers_at(spec, self.address):
            return ""
        return folder

    def may_share_credentials(self, other: Source) -> bool:
        if not other.is_pinnable:
            # A local source has no server to which the credentials could be sent.
            return True
        try:
            return origin_of(other.address) == origin_of(self.address)
        except ValueError:
            # Reading the malformed address will say what is wrong with it.
            return False


class LocalSource(Source):
    """A file, a folder of CRDs, or stdin."""

    @staticmethod
    def claims(address: str) -> bool:
        return "://" not in address

    def read_as_written(self, context: Context) -> Document:
        path = context.disk.locate(self._path)
        if path.is_dir():
            return _read_crd_folder(path)
        return read_document(path)

    def read_spec(self, context: Context, known: Upstream | None = None) -> Upstream:
        document = self.read_as_written(context)
        require_dialect(document.data, document.name)
        if self.address == STDIN:
            return Upstream(
                with_referred_files(document, address="stdin", home="", context=context)
            )

        file = context.disk.resolve(self._path)
        home = file.parent.as_uri()
        return Upstream(with_referred_files(document, file.as_uri(), home, context))

    @property
    def _path(self) -> Path:
        if self.address == STDIN:
            return Path(STDIN)
        return (self.root / portable(self.address)).absolute()


def _read_crd_folder(folder: Path) -> Document:
    """All the CRDs in a folder's files, as one stream."""
    documents = [read_document(file) for file in data_files(folder)]
    crds = Stream()
    for document in documents:
        for _, crd in crds_in(document.data):
            crds.append(crd)
    if not crds:
        message = "This folder holds no CustomResourceDefinition."
        raise SpecfixError.at(display(folder), message, "For an OpenAPI spec, name its main file.")

    for document in documents:
        refuse_beside_crds(document.data, document.name)
    return Document(display(folder), crds, "yaml", "")
