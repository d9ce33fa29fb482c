"""What reading any source takes, so that a command passes one value along."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

from specfix.document import Json
from specfix.files import DISK, Disk
from specfix.sources.access import Access

OnProgress: TypeAlias = Callable[[str, int, int | None], None]
"""A function that is told what is under way, how much is done, and the total if that is known."""


class Hosts(Protocol):
    """Decides on downloads in the place of a config that is not trusted."""

    def access_to_source(self, url: str) -> Access:
        """How to reach a package's source. Raises if it may not be downloaded."""

    def access_to_reference(self, url: str) -> Access:
        """How to reach a URL that a local spec refers to. Raises if it may not be downloaded."""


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
    """Set where the config is not trusted to say what may be downloaded."""
    form: Json = None
    """The spec that the source will be compared with. A cluster gives its own in that form."""

    def announce(self, step: str) -> None:
        """Tell a user who is waiting that a step of unknown length begins."""
        if self.on_progress:
            self.on_progress(step, 0, None)

    def for_strangers(self) -> "Context":
        """A copy without the credentials, for another origin than the source's."""
        return self._replace(access=self.access.for_strangers())
