"""Reads the files and URLs that a spec's `$ref`s lead to, if the spec may refer to them.

An "address" is a URL, or the `file:` URI of a local path.
"""

from functools import partial

from specfix.document import Document, Json, dump
from specfix.escaping import without_secrets
from specfix.files import Disk, read_document
from specfix.sources.access import Access
from specfix.sources.bundle import bundle, may_refer_outside
from specfix.sources.context import Context
from specfix.sources.ids import with_ids_resolved
from specfix.sources.urls import is_under_url, is_url, origin_of, path_of


def with_referred_files(document: Document, address: str, home: str, context: Context) -> Document:
    """The spec at `address` bundled into one document, or `document` itself if it needs no change.

    `home` is the address of a local spec's folder, or of a remote spec's server. The spec may refer
    to what lies under `home`, and under the addresses that the config lists as `allow-refs`.
    """
    resolved = with_ids_resolved(document)
    if resolved is not None:
        document = _with_data(document, resolved)
    if not may_refer_outside(document.text):
        return document

    load = partial(_load_if_allowed, spec_address=address, home=home, context=context)
    bundled = bundle(document, address, load)
    if bundled is None:
        # No reference led to a file that could be merged in.
        return document
    return _with_data(document, bundled)


def download_document(url: str, context: Context) -> Document:
    """The JSON or YAML document at a URL, with its references left as they are."""
    # requests takes 60 ms to import, and most runs download nothing.
    from specfix.sources.download import download

    downloaded = download(url, context)
    assert downloaded is not None, "only a request with an ETag can be answered as unchanged"
    return downloaded.parsed(without_secrets(url))


def _with_data(document: Document, data: Json) -> Document:
    """A copy of a document with other data, and with text to match."""
    return Document(document.name, data, document.syntax, dump(data, document.syntax))


def _load_if_allowed(target: str, spec_address: str, home: str, context: Context) -> Json:
    """The content of the file at `target`, or None if the spec may not refer to it."""
    allowed_folders = (home, *context.access.allowed_refs)
    if not any(_is_under(target, folder, context.disk) for folder in allowed_folders):
        return None

    if is_url(target):
        context.disk.record_download(without_secrets(target))
        access = _access_to(target, spec_address, context)
        return download_document(target, context._replace(access=access)).data
    if is_url(spec_address):
        # A spec from a server never gets to read a local file.
        return None
    return read_document(context.disk.locate(path_of(target))).data


def _access_to(url: str, spec_address: str, context: Context) -> Access:
    """The settings for downloading a URL that a spec refers to.

    The credentials (token and client certificate) go only to the server that the spec came from.
    Any other server gets the remaining settings: which CA to trust, and where it may redirect.
    """
    is_remote_spec = is_url(spec_address)
    if is_remote_spec and origin_of(url) == origin_of(spec_address):
        return context.access

    access = context.access
    if not is_remote_spec and context.hosts is not None:
        # In a review, the local spec and its config are untrusted. So the settings come from the
        # base commit's config, and this call raises if that config does not allow the URL.
        access = context.hosts.access_to_reference(url)
    return access.without_credentials()


def _is_under(target: str, folder: str, disk: Disk) -> bool:
    """Whether one address is within another. For local files, symlinks are followed first."""
    if is_url(target):
        return is_under_url(target, folder)
    if not folder:
        # A spec from stdin has no folder.
        return False
    try:
        # For a `file:` URI, this compares the scheme and any network host.
        if origin_of(target) != origin_of(folder):
            return False
        return disk.resolve(path_of(target)).is_relative_to(disk.resolve(path_of(folder)))
    except ValueError:
        # One of the addresses is malformed.
        return False
