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
    """Return the OpenAPI document of a module's models.

    `python` is a path, or a name on the PATH. `name` is the source's name, for messages.
    """
    interpreter = _find_interpreter(python, name)

    with tempfile.TemporaryDirectory(prefix="specfix-") as scratch:
        # The answer comes in a file, since an SDK may print anything while it is imported.
        output = Path(scratch, "answer.json")
        log = Path(scratch, "log")
        status = _run([interpreter, str(_LAUNCHER), module, str(project), str(output)], log, name)
        if not output.exists():
            last_words = shorten(_last_line(log))
            message = f"{interpreter} ended with status {status} while reading it. {last_words}"
            next_step = "Check that it is Python 3.10 or later, and can import the SDK."
            raise SpecfixError.at(name, message.strip(), next_step)
        answer = json.loads(read_bytes(output))

    if "refusal" in answer:
        message, next_step = answer["refusal"]
        raise SpecfixError.at(name, message, next_step)
    # A Document has text as well as data, so that errors can point to a line.
    return parse(dump(answer["document"], "json").encode(), name)


def _find_interpreter(python: str | None, name: str) -> str:
    wanted = python or "python"
    interpreter = shutil.which(wanted)
    if interpreter is None and not python:
        # Some systems have only python3.
        interpreter = shutil.which("python3")
    if interpreter is None:
        message = f"There is no interpreter {wanted!r}."
        raise SpecfixError.at(name, message, "Name the one that has the SDK with --python.")
    return interpreter


def _run(command: list[str], log: Path, name: str) -> int:
    """Run the reader with its output going to a log, and return its exit status."""
    # The SDK must be read as it is published, even if this interpreter would install corrections.
    environment = {**os.environ, "SPECFIX_CORRECTIONS": "off"}
    try:
        with log.open("wb") as stream:
            process = subprocess.run(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                timeout=MAX_SDK_SECONDS,
            )
    except subprocess.TimeoutExpired:
        message = f"Importing it is over the limit of {MAX_SDK_SECONDS} seconds."
        raise SpecfixError.at(name, message, "Name only the package of its models.") from None
    return process.returncode


def _last_line(log: Path) -> str:
    text = log.read_text(encoding="utf-8", errors="replace")
    return text.strip().rpartition("\n")[2]
