"""The payloads in files, folders and stdin."""

from collections.abc import Sequence
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.evidence.payloads import Payload, payloads_in
from specfix.project.files import data_files, display, read_document


def read_payloads(paths: Sequence[Path], splits_arrays: bool = True) -> list[Payload]:
    files = [
        f for path in paths for f in (data_files(path, recursive=True) if path.is_dir() else [path])
    ]
    documents = (read_document(file, like_kubectl=True) for file in files)
    payloads = [each for document in documents for each in payloads_in(document, splits_arrays)]
    if not payloads:
        message = "There is no payload here, so nothing was checked."
        raise SpecfixError.at(display(paths[0]), message, "Name a file with at least one object.")
    return payloads
