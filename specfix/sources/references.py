"""Which other files a spec may refer to, and reading them."""

from functools import partial

from specfix.document import Document, Json, dump
from specfix.escaping import without_secrets
from specfix.files import Disk, read_document
from specfix.sources.bundle import bundle, may_refer_outside
from specfix.sources.context import Context
from specfix.sources.ids import with_ids_resolved
from specfix.sources.urls import is_under_url, is_url, origin_of, path_of


def with_referred_files(document: Document, address: str, home: str, context: Context) -> Document:
    """The spec at `address` bundled into one document, or `document` itself if it needs no change.

    The spec may refer to files under the address `home`, and to those that `allow-refs` lists.
    """
    resolved = with_ids_resolved(document)
    if resolved is not None:
        document = _with_data(document, resolved)
    if not may_refer_outside(document.text):
        return document

    load = partial(_load_if_allowed, spec_address=address, home=home, context=context)
    whole = bundle(document, address, load)
    if whole is None:
        return document
    return _with_data(document, whole)


def download_document(url: str, context: Context) -> Document:
    """The JSON or YAML document at a URL, with its references left as they are."""
    # requests takes 60 ms to import, and most runs download nothing.
    from specfix.sources.download import download

    downloaded = download(url, context)
    assert downloaded is not None
    return downloaded.parsed(without_secrets(url))


def _with_data(document: Document, data: Json) -> Document:
    return Document(document.name, data, document.syntax, dump(data, document.syntax))


def _load_if_allowed(target: str, spec_address: str, home: str, context: Context) -> Json:
    """The content of the file at `target`, or None if the spec may not refer to it."""
    allowed_folders = (home, *context.access.allowed_refs)
    if not any(_is_under(target, folder, context.disk) for folder in allowed_folders):
        return None

    if is_url(target):
        context.disk.assume(without_secrets(target))
        return download_document(target, _context_for(target, spec_address, context)).data
    if is_url(spec_address):
        # A spec from a server never gets to read a local file.
        return None
    return read_document(context.disk.locate(path_of(target))).data


def _context_for(target: str, spec_address: str, context: Context) -> Context:
    """How to download a URL that a spec refers to. Only its own origin gets the credentials."""
    if is_url(spec_address):
        if origin_of(target) == origin_of(spec_address):
            return context
    elif context.hosts:
        context = context._replace(access=context.hosts.access_to_reference(target))
    return context.without_credentials()


def _is_under(target: str, folder: str, disk: Disk) -> bool:
    """Whether one address is within another. For local files, symlinks are followed first."""
    if is_url(target):
        return is_under_url(target, folder)
    try:
        if not folder or origin_of(target) != origin_of(folder):
            return False
        return disk.resolve(path_of(target)).is_relative_to(disk.resolve(path_of(folder)))
    except ValueError:
        return False
