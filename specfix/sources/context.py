"""The settings for reading a source, gathered in one value that commands pass along."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

from specfix.document import Json
from specfix.files import DISK, Disk
from specfix.sources.access import Access

OnProgress: TypeAlias = Callable[[str, int, int | None], None]
"""A function that is told what is under way, how much is done, and the total if that is known."""


class Hosts(Protocol):
    """Decides what may be downloaded when the config is untrusted, as in `specfix review`."""

    def access_to_source(self, url: str) -> Access:
        """How to reach a package's source. Raises if it may not be downloaded."""

    def access_to_reference(self, url: str) -> Access:
        """How to reach a URL that a local spec refers to. Raises if it may not be downloaded."""


class Context(NamedTuple):
    """The credentials, the progress callback, the view of the disk, and what a source may do."""

    access: Access = Access()
    on_progress: OnProgress | None = None
    disk: Disk = DISK
    """How local files are reached. A review reads them from a commit, or restricts them."""
    python: str | None = None
    """The interpreter in which the SDK of a `python:MODULE` source is installed."""
    may_import: bool = True
    """Whether reading a source may import an SDK, which runs its code."""
    may_ask_cluster: bool = True
    """Whether it may contact the kubeconfig's cluster, which can run a login plugin."""
    hosts: Hosts | None = None
    """None if the config is trusted, and so may itself say what is downloaded."""
    form: Json = None
    """The spec that the source will be compared with, or None.

    A Kubernetes cluster can describe itself as OpenAPI v2, as v3 or as CRDs. It is read in the form
    that this spec has.
    """

    def announce(self, step: str) -> None:
        """Tell a user who is waiting that a step of unknown length begins."""
        if self.on_progress:
            self.on_progress(step, 0, None)

    def without_credentials(self) -> "Context":
        """A copy without the credentials, for a server other than the source's."""
        return self._replace(access=self.access.without_credentials())
