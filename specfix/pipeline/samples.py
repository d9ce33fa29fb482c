"""The payloads and recordings in files, folders and stdin."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from specfix.check.effort import Unpacking
from specfix.check.evidence import is_exhibit, sample_in
from specfix.check.masks import MASK, count_masked, with_plain_masks
from specfix.check.privacy import without_data
from specfix.check.recordings import Exchange, Message, curl_reply, exchanges_in, is_recording
from specfix.check.routing import Router
from specfix.check.samples import About, Sample, samples_in
from specfix.document import Document, Location, parse
from specfix.errors import SpecfixError
from specfix.files import data_files, display, input_name, read_bytes, read_document
from specfix.spec import Spec
from specfix.spec.media import essence

_ONLY_ASKS = ("OPTIONS", "HEAD")


def read_samples(paths: Sequence[Path]) -> list[Sample]:
    """Every sample in these inputs. Raises if there is none: checking nothing must not pass."""
    documents = (read_document(file) for file in _files(paths))
    return require_some([each for d in documents for each in samples_in(d)], paths)


def require_some(samples: list[Sample], paths: Sequence[Path]) -> list[Sample]:
    """Raises if there is no sample."""
    if not samples:
        message = "There is no payload here, so nothing was checked."
        raise SpecfixError.at(display(paths[0]), message, "Name a file with at least one object.")
    return samples


class Gatherer:
    """Reads payloads and recordings, and counts the exchanges that it passes over."""

    def __init__(self, spec: Spec, about: About, splits_arrays: bool) -> None:
        """`about` is what the command line says of the payloads."""
        self._spec, self._about, self._splits_arrays = spec, about, splits_arrays
        self._unpacking = Unpacking()
        self.exchanges = 0
        self.masked = 0
        """The number of values that are masked, and so are not judged."""
        self.skipped: Counter[str] = Counter()
        """By the reason."""
        self.guessed_base: int | None = None
        """The length of a base path that is not the spec's. Its text may hold a secret."""

    def gather(self, paths: Sequence[Path]) -> list[Sample]:
        """Every sample in these inputs. Raises if there is none."""
        samples = [each for file in _files(paths) for each in self._of_file(file)]
        if self.skipped and not samples:
            message = f"None of the {self.skipped.total():,} exchanges belongs to an operation."
            raise SpecfixError.at(display(paths[0]), message, "Check that this is the right spec.")
        return require_some(samples, paths)

    @cached_property
    def _router(self) -> Router:
        return Router(self._spec)

    @cached_property
    def _media_types(self) -> set[str]:
        media_types: set[str] = set()
        for operation in self._spec.operations.values():
            for body in (operation.body, *operation.responses.values()):
                if body:
                    media_types.update(map(essence, body.content))
        return media_types

    def _of_file(self, path: Path) -> Iterator[Sample]:
        name, content = input_name(path), read_bytes(path)
        self._unpacking.begin(name, len(content))
        may_be_masked = MASK.encode() in content or b'"specfix"' in content
        for sample in self._of_content(name, content):
            if may_be_masked:
                if not is_recording(sample.document.data):
                    sample = sample._replace(data=with_plain_masks(sample.data))
                self.masked += count_masked(sample.data)
            yield sample

    def _of_content(self, name: str, content: bytes) -> Iterator[Sample]:
        if printed := curl_reply(content, self._unpacking):
            yield self._of_curl(name, *printed)
            return
        document, about = parse(content, name), self._about
        if is_exhibit(document.data):
            yield sample_in(document)
        elif is_recording(document.data) and not about.schema:
            yield from self._of_recording(document)
        elif about.operation:
            yield from (s._replace(about=about) for s in samples_in(document, False, unwraps=False))
        elif about.schema and document.data == []:
            yield Sample(document, (), [], about)
        else:
            for each in samples_in(document, self._splits_arrays):
                yield each._replace(about=about)

    def _of_curl(self, name: str, status: int, message: Message) -> Sample:
        about = self._about
        if not about.operation and not about.schema:
            next_step = 'Name it, as in --operation "GET /pets".'
            raise SpecfixError.at(name, "curl does not print which operation it called.", next_step)
        if about.schema and message.content != "json":
            raise SpecfixError.at(name, "This reply has no JSON body.", "Use --operation.")
        about = about._replace(status=status, is_reply=True, is_private=True)
        return self._sample(Document(name, None, "json", "null"), (), message, about)

    def _of_recording(self, document: Document) -> Iterator[Sample]:
        answered = []
        for exchange in exchanges_in(document, self._unpacking):
            if exchange.status < 200:
                self.skipped["without an answer"] += 1
            elif not exchange.may_have_masked_path:
                answered.append(exchange)
            elif whole := self._router.with_whole_path(exchange):
                answered.append(whole)
            else:
                self.skipped["with a masked path"] += 1
        known, unknown, foreign, guessed = self._router.route(answered)
        self.guessed_base = self.guessed_base if guessed is None else guessed
        # A browser also fetches pages and pictures, and asks before it calls.
        missing = [
            (e, label) for e, label in unknown if _is_of_the_api(e) and not self._about.operation
        ]
        chosen = [(e, o.label) for e, o in known if self._about.operation in ("", o.label)]
        self.skipped += Counter(
            {
                "to other hosts or paths": foreign,
                "outside the spec's operations": len(known)
                + len(unknown)
                - len(chosen)
                - len(missing),
            }
        )
        self.exchanges += len(chosen) + len(missing)
        for exchange, label in (*chosen, *missing):
            about = About(operation=label, is_private=True)
            if exchange.status < 300 and label in self._spec.operations:
                yield self._sample(
                    document, (*exchange.location, "request"), exchange.request, about
                )
            about = about._replace(status=exchange.status, is_reply=True)
            yield self._sample(document, (*exchange.location, "response"), exchange.reply, about)

    def _sample(self, document: Document, at: Location, message: Message, about: About) -> Sample:
        media_type = message.media_type
        if media_type and media_type not in self._media_types:
            media_type = without_data(media_type)
        about = about._replace(media_type=media_type, content=message.content)
        return Sample(document, at, message.data, about)


def _is_of_the_api(exchange: Exchange) -> bool:
    is_success = exchange.status < 300 and exchange.method not in _ONLY_ASKS
    return is_success and (exchange.reply.content == "json" or exchange.method != "GET")


def _files(paths: Sequence[Path]) -> list[Path]:
    return [f for p in paths for f in (data_files(p, True, (".har",)) if p.is_dir() else [p])]
