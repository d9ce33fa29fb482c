"""Reading the payloads and recordings in files, folders and stdin.

A sample is one value to check: a payload, or one side of a recorded exchange (a request with its
reply). Its `About` says which schema or operation it belongs to. An exhibit is a file with one
sample, which `check --suggest` writes as evidence. A value is "masked" if the recorder replaced it
with a placeholder, such as the text `MASK`, to keep it secret.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from specfix.check.bodies import Message
from specfix.check.effort import Unpacking
from specfix.check.evidence import is_exhibit, sample_in
from specfix.check.masks import MASK, count_masked, with_plain_masks
from specfix.check.privacy import without_data
from specfix.check.recordings import Exchange, curl_reply, exchanges_in, is_recording
from specfix.check.routing import Router
from specfix.check.samples import About, Sample, samples_in
from specfix.document import Document, Location, parse
from specfix.errors import SpecfixError
from specfix.files import data_files, display, input_name, read_bytes, read_document
from specfix.spec import Spec
from specfix.spec.media import essence

_RECORDED_BY_A_CLIENT = b'"specfix"'
"""The creator's name in a HAR file from a generated client, which can mask values without MASK."""


def read_samples(paths: Sequence[Path]) -> list[Sample]:
    """Return every payload in these files and folders. Raise if there is none."""
    samples: list[Sample] = []
    for file in _files(paths):
        samples += samples_in(read_document(file))
    _refuse_empty(samples, paths)
    return samples


class SampleReader:
    """Reads payloads and recorded traffic for one spec, and counts what it has to skip."""

    def __init__(self, spec: Spec, about: About, splits_arrays: bool) -> None:
        """`about` has the schema or the operation that the user named for the payloads.

        With `splits_arrays`, each item of a JSON array is a payload of its own.
        """
        self._spec = spec
        self._about = about
        self._splits_arrays = splits_arrays
        self._unpacking = Unpacking()
        """Limits how far compressed bodies may grow, by the size of their files."""

        self.exchanges = 0
        """The number of recorded exchanges that gave samples."""
        self.masked = 0
        """The number of values that are masked, and so are not judged."""
        self.skipped: Counter[str] = Counter()
        """The number of exchanges that were skipped, by the reason."""
        self.guessed_segments: int | None = None
        """The number of segments in the API's base path, if that had to be guessed.

        Only the number is kept, since the path itself may be secret.
        """

    def read(self, paths: Sequence[Path]) -> list[Sample]:
        """Return every sample in these files and folders. Raise if there is none."""
        samples: list[Sample] = []
        for file in _files(paths):
            samples += self._read_file(file)

        if self.skipped and not samples:
            message = f"None of the {self.skipped.total():,} exchanges belongs to an operation."
            raise SpecfixError.at(display(paths[0]), message, "Check that this is the right spec.")
        _refuse_empty(samples, paths)
        return samples

    @cached_property
    def _router(self) -> Router:
        return Router(self._spec)

    @cached_property
    def _declared_media_types(self) -> set[str]:
        media_types: set[str] = set()
        for operation in self._spec.operations.values():
            for body in (operation.body, *operation.responses.values()):
                if body:
                    media_types.update(map(essence, body.content))
        return media_types

    def _read_file(self, path: Path) -> Iterator[Sample]:
        name = input_name(path)
        content = read_bytes(path)
        self._unpacking.begin(name, len(content))

        # Looking for masks takes a walk through every value, which most files can be spared.
        may_be_masked = MASK.encode() in content or _RECORDED_BY_A_CLIENT in content
        for sample in self._parse(name, content):
            if may_be_masked:
                # In a recording, `exchanges_in` has marked the masked values already.
                if not is_recording(sample.document.data):
                    sample = sample._replace(data=with_plain_masks(sample.data))
                self.masked += count_masked(sample.data)
            yield sample

    def _parse(self, name: str, content: bytes) -> Iterator[Sample]:
        printed_by_curl = curl_reply(content, self._unpacking)
        if printed_by_curl:
            status, reply = printed_by_curl
            yield self._from_curl(name, status, reply)
            return

        document = parse(content, name)
        if is_exhibit(document.data):
            yield sample_in(document)
        elif is_recording(document.data) and not self._about.schema:
            yield from self._from_recording(document)
        else:
            for sample in self._payloads_in(document):
                yield sample._replace(about=self._about)

    def _payloads_in(self, document: Document) -> Iterator[Sample]:
        if self._about.operation:
            # A reply is checked whole, even if it is a list.
            yield from samples_in(document, splits_arrays=False, unwraps=False)
        elif self._about.schema and document.data == []:
            # Splitting an empty array would leave nothing to check.
            yield Sample(document, (), [])
        else:
            yield from samples_in(document, self._splits_arrays)

    def _from_curl(self, name: str, status: int, reply: Message) -> Sample:
        about = self._about
        if not about.operation and not about.schema:
            next_step = 'Name it, as in --operation "GET /pets".'
            raise SpecfixError.at(name, "curl does not print which operation it called.", next_step)
        if about.schema and reply.content != "json":
            raise SpecfixError.at(name, "This reply has no JSON body.", "Use --operation.")

        about = about._replace(status=status, is_reply=True, is_private=True)
        # curl's output is not a JSON or YAML document, so an empty one carries the file's name.
        placeholder = Document(name, None, "json", "null")
        return self._sample(placeholder, (), reply, about)

    def _from_recording(self, document: Document) -> Iterator[Sample]:
        for exchange, label in self._with_operations(self._usable_exchanges(document)):
            self.exchanges += 1
            about = About(operation=label, is_private=True)

            # Only a request that the server accepted shows what the spec should allow.
            if _is_success(exchange) and label in self._spec.operations:
                location = (*exchange.location, "request")
                yield self._sample(document, location, exchange.request, about)

            about = about._replace(status=exchange.status, is_reply=True)
            location = (*exchange.location, "response")
            yield self._sample(document, location, exchange.reply, about)

    def _usable_exchanges(self, document: Document) -> list[Exchange]:
        """Return the exchanges that have an answer and a known path."""
        usable = []
        for exchange in exchanges_in(document, self._unpacking):
            # A recorder writes 0 for a request that got no reply, and 1xx is not a final reply.
            if exchange.status < 200:
                self.skipped["without an answer"] += 1
            elif exchange.may_have_masked_path:
                restored = self._router.with_whole_path(exchange)
                if restored:
                    usable.append(restored)
                else:
                    self.skipped["with a masked path"] += 1
            else:
                usable.append(exchange)
        return usable

    def _with_operations(self, exchanges: list[Exchange]) -> list[tuple[Exchange, str]]:
        """Return the exchanges to check, each with the label of its operation.

        That includes calls to operations that the spec lacks, unless `--operation` names one.
        """
        known, unknown, foreign_count, guessed_segments = self._router.route(exchanges)
        if guessed_segments is not None:
            self.guessed_segments = guessed_segments

        wanted = self._about.operation
        chosen = []
        for exchange, operation in known:
            if not wanted or operation.label == wanted:
                chosen.append((exchange, operation.label))
        for exchange, label in unknown:
            if not wanted and _is_api_call(exchange):
                chosen.append((exchange, label))

        if foreign_count:
            self.skipped["to other hosts or paths"] += foreign_count
        outside_count = len(known) + len(unknown) - len(chosen)
        if outside_count:
            self.skipped["outside the spec's operations"] += outside_count
        return chosen

    def _sample(
        self, document: Document, location: Location, message: Message, about: About
    ) -> Sample:
        media_type = message.media_type
        if media_type and media_type not in self._declared_media_types:
            # Reports show the media type, and an undeclared one may hold an id or a token.
            media_type = without_data(media_type)
        about = about._replace(media_type=media_type, content=message.content)
        return Sample(document, location, message.data, about)


def _is_success(exchange: Exchange) -> bool:
    return 200 <= exchange.status < 300


def _is_api_call(exchange: Exchange) -> bool:
    """Return False for failed requests, and for a browser's pages, images and CORS preflights."""
    if not _is_success(exchange) or exchange.method in ("OPTIONS", "HEAD"):
        return False
    return exchange.method != "GET" or exchange.reply.content == "json"


def _files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        if path.is_dir():
            files += data_files(path, recursive=True, also=(".har",))
        else:
            files.append(path)
    return files


def _refuse_empty(samples: list[Sample], paths: Sequence[Path]) -> None:
    """Raise if there are no samples, since a check of nothing must not pass."""
    if not samples:
        message = "There is no payload here, so nothing was checked."
        raise SpecfixError.at(display(paths[0]), message, "Name a file with at least one object.")
