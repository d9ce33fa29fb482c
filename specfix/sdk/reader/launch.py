"""The script by which the user's interpreter reads an SDK into an OpenAPI document.

It is run as `launch.py MODULE PROJECT_FOLDER OUTPUT_FILE`.
"""

import json
import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

_PACKAGE = "_specfix_sdk_reader"


def main(module: str, project: str, output: str) -> None:
    """Write `{"document": ...}` or `{"refusal": [message, next_step]}` to the output file."""
    # Python puts this script's folder first on the path. The SDK may be in the project's instead.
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
