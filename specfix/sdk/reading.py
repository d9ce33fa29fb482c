"""Runs the reader of an installed SDK in the user's interpreter."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from specfix.document import Document, dump, parse
from specfix.document.limits import MAX_SDK_SECONDS
from specfix.errors import SpecfixError, shorten
from specfix.files import read_bytes

_LAUNCHER = Path(__file__).with_name("reader") / "launch.py"


def read_sdk(module: str, python: str | None, project: Path, name: str) -> Document:
    """The document for a module. `python` is a path, or a name on the PATH."""
    # Some systems have only python3.
    interpreter = (
        shutil.which(python) if python else shutil.which("python") or shutil.which("python3")
    )
    if interpreter is None:
        message = f"There is no interpreter {python or 'python'!r}."
        raise SpecfixError.at(name, message, "Name the one that has the SDK with --python.")
    with tempfile.TemporaryDirectory(prefix="specfix-") as scratch:
        output, log = Path(scratch, "answer.json"), Path(scratch, "log")
        status = _run([interpreter, str(_LAUNCHER), module, str(project), str(output)], log, name)
        if not output.exists():
            said = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
            message = f"{interpreter} ended with status {status} while reading it. {shorten(said)}"
            next_step = "Check that it is Python 3.10 or later, and can import the SDK."
            raise SpecfixError.at(name, message.strip(), next_step)
        answer = json.loads(read_bytes(output))
    if "refusal" in answer:
        raise SpecfixError.at(name, *answer["refusal"])
    return parse(dump(answer["document"], "json").encode(), name)


def _run(command: list[str], log: Path, name: str) -> int:
    # The SDK must be read as it is published, even where corrections install themselves.
    environment = {**os.environ, "SPECFIX_CORRECTIONS": "off"}
    try:
        with log.open("wb") as stream:
            return subprocess.run(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                timeout=MAX_SDK_SECONDS,
            ).returncode
    except subprocess.TimeoutExpired:
        message = f"Importing it is over the limit of {MAX_SDK_SECONDS} seconds."
        raise SpecfixError.at(name, message, "Name only the package of its models.") from None
