"""Writes a package's files to the disk, touching only what specfix owns."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from specfix.files import real_path
from specfix.project.owned import OWNED_LIST, RUNTIME_FOLDER, Difference, owned_list
from specfix.project.writing import Batch


def publish(batch: Batch, out: Path, files: Mapping[str, bytes], difference: Difference) -> None:
    """Makes the folder `out` hold these files. If it is interrupted, the next run finishes the job.

    The list of owned files is written first, so that it names every file that specfix has written.
    """
    out = real_path(out)
    _tidy_runtime_folders(batch, out)
    changed = {name: files[name] for name in difference.to_write if name != OWNED_LIST}
    absent = {name for name in changed if not os.path.lexists(out / name)}
    final_list = {OWNED_LIST: files[OWNED_LIST]}

    if difference.to_remove:
        # Until the stale files are gone, the list must name them too.
        interim_list = {OWNED_LIST: owned_list([*files, *difference.to_remove])}
        batch.write_in(out, interim_list, absent)
        batch.write_in(out, changed, absent)
        batch.remove_from(out, difference.to_remove)
        batch.write_in(out, final_list, absent)
    else:
        if OWNED_LIST in difference.to_write:
            batch.write_in(out, final_list, absent)
        batch.write_in(out, changed, absent)

    _remove_bytecode(out, difference.names)


def _tidy_runtime_folders(batch: Batch, out: Path) -> None:
    """Removes the temporary files that a killed run left in the runtime's folders.

    The batch cleans only the folders that it writes in, and this run may write in none of these.
    """
    runtime = out / RUNTIME_FOLDER
    if not runtime.is_symlink():
        for folder, _, _ in os.walk(runtime):
            batch.tidy_subfolder(Path(folder))


def _remove_bytecode(out: Path, names: list[str]) -> None:
    """Removes the cached bytecode of these modules.

    Python would reuse stale bytecode if a module is rewritten within a second and keeps its size.
    """
    modules_by_folder: dict[str, set[str]] = {}
    for name in names:
        folder, _, file_name = name.rpartition("/")
        modules_by_folder.setdefault(folder, set()).add(file_name.removesuffix(".py"))

    for folder, modules in modules_by_folder.items():
        cache = out / folder / "__pycache__"
        if cache.is_symlink():
            continue
        with suppress(OSError):
            for path in cache.glob("*.pyc"):
                if path.name.partition(".")[0] in modules:
                    path.unlink()
            # This fails unless the cache is empty now.
            cache.rmdir()
