"""What reading any source takes, so that a command passes one value along."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

from specfix.document import Json
from specfix.files import DISK, Disk
from specfix.sources.access import Access

OnProgress: TypeAlias = Callable[[str, int, int | None], None]
"""Is told what is under way, how much of it is done, and the total if that is known."""


class Hosts(Protocol):
    """Decides on downloads in the place of a config that is not trusted."""

    def access_to_source(self, url: str) -> Access:
        """How to reach a package's source. Raises if it may not be downloaded."""

    def access_to_reference(self, url: str) -> Access:
        """The same for a URL that a local spec refers to."""


class Context(NamedTuple):
    """The credentials, whom to tell of progress, and which state of the disk to read."""

    access: Access = Access()
    on_progress: OnProgress | None = None
    disk: Disk = DISK
    python: str | None = None
    """The interpreter that has the SDK of a `python:` source."""
    may_import: bool = True
    """Whether reading a source may import an SDK, which runs its code."""
    may_ask_cluster: bool = True
    """Whether it may contact the kubeconfig's cluster, which can run a login plugin."""
    hosts: Hosts | None = None
    form: Json = None
    """A spec to compare with. A cluster, which has its own in several forms, takes this one's."""

    def announce(self, step: str) -> None:
        """Tell a user who is waiting that a step of unknown length begins."""
        if self.on_progress:
            self.on_progress(step, 0, None)

    def for_strangers(self) -> "Context":
        """For another origin than the source's: without the credentials."""
        return self._replace(access=self.access.for_strangers())
