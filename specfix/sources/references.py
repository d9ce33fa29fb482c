"""Which other files a spec may refer to, and reading them."""

from specfix.document import Document, Json, dump
from specfix.escaping import without_secrets
from specfix.files import Disk, read_document
from specfix.sources.bundle import bundle, may_refer_outside
from specfix.sources.context import Context
from specfix.sources.ids import with_ids_resolved
from specfix.sources.urls import is_under_url, is_url, origin_of, path_of


def with_referred_files(document: Document, address: str, home: str, context: Context) -> Document:
    """The spec at `address` as one document. It may refer to what is under `home`, or allowed."""
    if (resolved := with_ids_resolved(document)) is not None:
        text = dump(resolved, document.syntax)
        document = Document(document.name, resolved, document.syntax, text)
    if not may_refer_outside(document.text):
        return document
    disk = context.disk

    def load(target: str) -> Json:
        if not any(_is_under(target, each, disk) for each in (home, *context.access.allowed_refs)):
            return None
        if not is_url(target):
            return None if is_url(address) else read_document(disk.locate(path_of(target))).data
        from specfix.sources.download import download

        disk.assume(without_secrets(target))
        found = download(target, _context_for(target, address, context))
        assert found is not None
        return found.parsed(without_secrets(target)).data

    whole = bundle(document, address, load)
    if whole is None:
        return document
    return Document(document.name, whole, document.syntax, dump(whole, document.syntax))


def _context_for(target: str, address: str, context: Context) -> Context:
    """How to download `target`, which the spec at `address` refers to."""
    if is_url(address) and origin_of(target) == origin_of(address):
        return context
    if context.hosts and not is_url(address):
        context = context._replace(access=context.hosts.access_to_reference(target))
    return context.for_strangers()


def _is_under(target: str, allowed: str, disk: Disk) -> bool:
    if is_url(target):
        return is_under_url(target, allowed)
    try:
        if not allowed or origin_of(target) != origin_of(allowed):
            return False
        return disk.resolve(path_of(target)).is_relative_to(disk.resolve(path_of(allowed)))
    except ValueError:
        return False
