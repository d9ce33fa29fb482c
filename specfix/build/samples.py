"""The payloads in files, folders and stdin."""

from collections.abc import Sequence
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.evidence.samples import Sample, samples_in
from specfix.files import data_files, display, read_document


def read_samples(paths: Sequence[Path], splits_arrays: bool = True) -> list[Sample]:
    """Every sample in these inputs. Raises if there is none: checking nothing must not pass."""
    files = [
        f for path in paths for f in (data_files(path, recursive=True) if path.is_dir() else [path])
    ]
    documents = (read_document(file, like_kubectl=True) for file in files)
    payloads = [each for document in documents for each in samples_in(document, splits_arrays)]
    if not payloads:
        message = "There is no payload here, so nothing was checked."
        raise SpecfixError.at(display(paths[0]), message, "Name a file with at least one object.")
    return payloads
