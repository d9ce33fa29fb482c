"""Which kind of source an address names."""

from pathlib import Path

from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.kubernetes.source import ClusterSource, UrlOrIndexSource
from specfix.sdk.source import SdkSource
from specfix.sources.source import LocalSource, Source
from specfix.sources.urls import expand_source

# The first kind that claims an address gets it, and `LocalSource` claims nearly any.
_KINDS: tuple[type[Source], ...] = (UrlOrIndexSource, ClusterSource, SdkSource, LocalSource)


def open_source(text: str, root: Path) -> Source:
    """Returns the source that some text names. Nothing is read yet."""
    address = expand_source(text)
    for kind in _KINDS:
        if kind.claims(address):
            return kind(address, root)
    message = "specfix reads files, http and https URLs, cluster: and python:MODULE."
    raise SpecfixError.at(without_secrets(address), message, "Name one of those.")
