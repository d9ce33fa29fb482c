"""A package's files onto the disk, touching only what specfix owns."""

import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from specfix.files import real_path
from specfix.project.owned import OWNED_LIST, Difference, with_owned_list
from specfix.project.writing import Batch


def publish(batch: Batch, out: Path, files: Mapping[str, bytes], difference: Difference) -> None:
    """Make the folder `out` hold these files. Wherever that is stopped, the next run goes on."""
    out = real_path(out)
    changed = {name: files[name] for name in difference.to_write if name != OWNED_LIST}
    absent = {name for name in changed if not os.path.lexists(out / name)}
    # Until the end, the list owns both the new files and those that are to go.
    if difference.to_remove:
        both = dict.fromkeys([*files.keys() - {OWNED_LIST}, *difference.to_remove], "")
        batch.write_in(out, {OWNED_LIST: with_owned_list(both)[OWNED_LIST]}, absent)
    elif OWNED_LIST in difference.to_write:
        batch.write_in(out, {OWNED_LIST: files[OWNED_LIST]}, absent)
    batch.write_in(out, changed, absent)
    if difference.to_remove:
        batch.remove_from(out, difference.to_remove)
        batch.write_in(out, {OWNED_LIST: files[OWNED_LIST]}, absent)
    _remove_bytecode(out, difference.names)


def _remove_bytecode(out: Path, names: list[str]) -> None:
    """Python would take it for current if a module is rewritten within a second, at its size."""
    modules = defaultdict(set)
    for name in names:
        folder, _, file = name.rpartition("/")
        modules[folder].add(file.removesuffix(".py"))
    for folder, stems in modules.items():
        cache = out / folder / "__pycache__"
        if cache.is_symlink():
            continue
        with suppress(OSError):
            for path in cache.glob("*.pyc"):
                if path.name.partition(".")[0] in stems:
                    path.unlink()
            # This fails unless the cache is empty now.
            cache.rmdir()
