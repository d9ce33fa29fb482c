"""The script that the user's interpreter runs: `launch.py MODULE PROJECT_FOLDER OUTPUT_FILE`."""

import json
import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

_PACKAGE = "_specfix_sdk_reader"


def main(module: str, project: str, output: str) -> None:
    """Write `{"document": ...}` or `{"refusal": [message, next_step]}` to the output file."""
    # The SDK is looked for as `python -c` in the project's folder would, and not beside this file.
    folder = Path(__file__).resolve().parent
    if Path(sys.path[0]).resolve() == folder:
        sys.path[0] = project

    # This folder becomes a package of its own, since the interpreter need not have specfix.
    package = ModuleType(_PACKAGE)
    package.__path__ = [str(folder)]
    sys.modules[_PACKAGE] = package

    answer = import_module(f"{_PACKAGE}.document").answer_for(module)
    Path(output).write_text(json.dumps(answer), encoding="utf-8")
    # A thread that the SDK started must not keep this process alive.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
