"""A spec from a file, a folder of CRDs, a URL or stdin, with the files that it refers to."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from specfix.document import Document, Json, Stream, dump
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.project.bundle import bundle, may_refer_outside
from specfix.project.config import Access, portable
from specfix.project.files import (
    DISK,
    STDIN,
    Disk,
    data_files,
    display,
    read_document,
)
from specfix.project.progress import OnProgress
from specfix.project.urls import expand_source, is_url, origin_of
from specfix.spec.dialects import crds_in, refuse_beside_crds, require_dialect


class Upstream(NamedTuple):
    document: Document
    etag: str = ""


def read_source(
    source: str,
    root: Path,
    access: Access,
    on_progress: OnProgress | None = None,
    disk: Disk = DISK,
) -> Document:
    source = expand_source(source)
    if is_url(source):
        upstream = download_source(source, access, "", on_progress)
        assert upstream is not None
        return upstream.document
    refuse_other_schemes(source)
    path = local_path(source, root)
    readable = disk.locate(path)
    if readable.is_dir():
        return read_folder(readable)
    document = read_document(readable)
    require_dialect(document.data, document.name)
    if source == STDIN:
        return _bundled(document, "stdin", "", access, on_progress)
    home = disk.resolve(path)
    return _bundled(document, home.as_uri(), home.parent.as_uri(), access, on_progress, disk)


def refuse_other_schemes(source: str) -> None:
    if "://" in source:
        message = "specfix reads files, and http and https URLs."
        raise SpecfixError.at(without_secrets(source), message, "Name one of those.")


def local_path(source: str, root: Path) -> Path:
    return Path(STDIN) if source == STDIN else (root / portable(source)).absolute()


def download_source(
    url: str, access: Access, etag: str, on_progress: OnProgress | None
) -> Upstream | None:
    """None if the spec still has that ETag."""
    from specfix.project.fetch import download

    found = download(url, access, etag, on_progress)
    if found is None:
        return None
    name = without_secrets(url)
    document = found.parsed(name)
    require_dialect(document.data, name)
    # After a redirect to another origin, the credentials stay behind.
    if origin_of(found.url) != origin_of(url):
        access = access.for_strangers()
    home = urlsplit(found.url)._replace(path="", query="", fragment="").geturl()
    whole = _bundled(document, found.url, home, access, on_progress)
    # The ETag of one file says nothing of the others.
    return Upstream(whole, found.etag if whole is document else "")


def _bundled(
    document: Document,
    address: str,
    home: str,
    access: Access,
    on_progress: OnProgress | None,
    disk: Disk = DISK,
) -> Document:
    if not may_refer_outside(document.text):
        return document

    parts = [document]

    def load(target: str) -> Json:
        if not any(_is_under(target, allowed, disk) for allowed in (home, *access.allowed_refs)):
            return None
        if not is_url(target):
            return None if is_url(address) else read_document(disk.locate(_path_of(target))).data
        from specfix.project.fetch import download

        disk.assume(without_secrets(target))
        is_own = is_url(address) and origin_of(target) == origin_of(address)
        found = download(target, access if is_own else access.for_strangers(), "", on_progress)
        assert found is not None
        parts.append(found.parsed(without_secrets(target)))
        return parts[-1].data

    whole = bundle(document, address, load)
    if whole is None:
        return document
    text, may_be_cut = dump(whole, document.syntax), any(part.may_be_cut for part in parts)
    return Document(document.name, whole, document.syntax, text, may_be_cut)


def _is_under(target: str, allowed: str, disk: Disk) -> bool:
    try:
        if not allowed or origin_of(target) != origin_of(allowed):
            return False
        if is_url(target):
            path = urlsplit(target).path
            is_plain = "%2e" not in path.lower() and "/../" not in path
            return is_plain and f"{path}/".startswith(urlsplit(allowed).path.rstrip("/") + "/")
        return disk.resolve(_path_of(target)).is_relative_to(disk.resolve(_path_of(allowed)))
    except ValueError:
        return False


def _path_of(address: str) -> Path:
    from urllib.request import url2pathname

    return Path(url2pathname(urlsplit(address).path))


def read_folder(folder: Path, like_kubectl: bool = False) -> Document:
    """The CRDs in a folder's files, as one stream."""
    documents = [read_document(path, like_kubectl=like_kubectl) for path in data_files(folder)]
    crds = Stream(crd for document in documents for _, crd in crds_in(document.data))
    if not crds:
        message = "This folder holds no CustomResourceDefinition."
        raise SpecfixError.at(display(folder), message, "For an OpenAPI spec, name its main file.")
    for document in documents:
        refuse_beside_crds(document.data, document.name)
    return Document(display(folder), crds, "yaml", "")
