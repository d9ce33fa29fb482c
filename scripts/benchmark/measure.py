"""Time and memory of commands. Rivals take turns, so that a noisy moment hits all alike."""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple


class Command(NamedTuple):
    arguments: tuple
    python_path: tuple = ()
    times_itself: bool = False
    """If so, it prints its own seconds, which leave out its start."""
    status: int = 0

    def start(self) -> subprocess.Popen:
        _remove_output()
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, self.python_path))}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        with Path("log").open("wb") as log:
            return subprocess.Popen(
                list(map(str, self.arguments)), env=environment, stdout=log, stderr=log
            )

    def seconds(self) -> float:
        _remove_output()
        started = time.perf_counter()
        self.finish(self.start())
        return (
            float(Path("log").read_text()) if self.times_itself else time.perf_counter() - started
        )

    def mebibytes(self) -> float:
        """The peak of all its processes together, in a run of its own that is not timed."""
        process, peak = self.start(), 0
        while process.poll() is None:
            peak = max(peak, _kibibytes(process.pid))
            time.sleep(0.005)
        self.finish(process)
        return peak / 1024

    def finish(self, process: subprocess.Popen) -> None:
        if process.wait() != self.status:
            raise SystemExit(f"{self.arguments} failed:\n{Path('log').read_text()[-2000:]}")


def take_turns(commands: dict[str, Command], rounds: int) -> list[dict[str, float]]:
    return [{name: command.seconds() for name, command in commands.items()} for _ in range(rounds)]


def median_times(commands: dict[str, Command], rounds: int) -> dict[str, float]:
    samples = take_turns(commands, rounds)
    return {name: median(sample[name] for sample in samples) for name in commands}


def _remove_output() -> None:
    """A generator leaves a folder called `out`, or a single file."""
    shutil.rmtree("out", ignore_errors=True)
    Path("out").unlink(missing_ok=True)


def _kibibytes(pid: int) -> int:
    """Proportional set size: a page that two processes share counts once."""
    total = 0
    with suppress(OSError, IndexError):
        total += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        for other in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (other / "stat").read_text().rpartition(")")[2].split()[1] == str(pid):
                    total += _kibibytes(int(other.name))
    return total
