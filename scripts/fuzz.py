"""Hands one of the tests' fuzz targets to atheris. Further arguments are libFuzzer's."""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["specfix"]):
    # These are imported only on demand, which would be too late to watch them.
    import specfix.commands.check
    import specfix.document.yaml_reader  # noqa: F401
    from tests.support import fuzz_targets

target = sys.argv.pop(1)
for number, document in enumerate(fuzz_targets.DOCUMENTS):
    Path(sys.argv[1], f"seed-{number}").write_bytes(document)
atheris.Setup(sys.argv, fuzz_targets.TARGETS[target])
atheris.Fuzz()
