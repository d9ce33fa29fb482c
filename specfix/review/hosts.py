"""What a review may download, and with which credentials.

Only the config of the "base", the trusted commit, decides. The "change" under review has no say.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.pipeline.load import refuse_unfit_sources
from specfix.project.config import Package
from specfix.review.base_project import access_at
from specfix.review.snapshot import Snapshot
from specfix.sources.access import Access
from specfix.sources.context import Context
from specfix.sources.source import PIN_IT
from specfix.sources.urls import expand_source, is_under_url


class BaseHosts:
    """Allows the downloads that the base's packages name. The first to list a URL decides."""

    def __init__(
        self,
        packages: Sequence[Package],
        snapshot: Snapshot,
        context: Context,
        base_refers_to: Callable[[str], bool],
    ) -> None:
        """`base_refers_to` tells whether the base's own spec has a reference to a URL."""
        self._packages = packages
        self._snapshot = snapshot
        self._context = context
        self._base_refers_to = base_refers_to

    def access_to_source(self, url: str) -> Access:
        """Return the credentials for a source, or raise unless the base has the same source.

        The URL must match exactly, since a token may open other paths on its server too.
        """
        for package in self._packages:
            if any(expand_source(source) == url for source in package.sources):
                # This raises if one set of credentials would go to several servers.
                refuse_unfit_sources(package, self._context)
                return self._effective_access(package.access)

        message = "This source is not pinned, and `review` downloads only what the base names."
        raise SpecfixError.at(without_secrets(url), message, PIN_IT)

    def access_to_reference(self, url: str) -> Access:
        """Return how to download a `$ref`, or raise unless the base's `allow-refs` covers it."""
        for package in self._packages:
            if any(is_under_url(url, prefix) for prefix in package.access.allowed_refs):
                access = self._effective_access(package.access.without_credentials())
                # The change could pick an address that redirects anywhere. So only a URL that the
                # base also refers to may redirect to another server.
                return replace(access, may_leave_origin=self._base_refers_to(url))

        message = "The spec refers to this, and the base's `allow-refs` does not list it."
        next_step = "Commit a copy of it, or merge the new `allow-refs` in a change of its own."
        raise SpecfixError.at(without_secrets(url), message, next_step)

    def _effective_access(self, configured: Access) -> Access:
        """Return a package's settings with the base's files, and the command line's on top."""
        return access_at(self._snapshot, configured).overridden_by(self._context.access)
