"""One line on the terminal that says what specfix is doing.

It needs no thread, since a process with threads does not fork, and no escape sequence.
"""

import shutil
import sys
import time

from specfix.errors import shorten
from specfix.report.text import inert

_BAR_WIDTH = 20
_SECONDS_BETWEEN_DRAWINGS = 0.1


class ProgressLine:
    """Each step takes the place of the one before."""

    def __init__(self) -> None:
        self._label = ""
        self._width = 0
        self._drawn_at = 0.0

    def show(self, label: str, done: int, total: int | None) -> None:
        """Draw a step, with a bar if its length is known."""
        if label == self._label and time.monotonic() - self._drawn_at < _SECONDS_BETWEEN_DRAWINGS:
            return
        self._label, self._drawn_at = label, time.monotonic()
        tail = f" {done:,}" if done else ""
        if total:
            share = min(done / total, 1)
            tail = f" {'━' * round(share * _BAR_WIDTH):·<{_BAR_WIDTH}} {share:.0%}"
        # A line that wraps could not be overwritten.
        room = shutil.get_terminal_size().columns - 1
        self._draw((shorten(inert(label), max(room - len(tail), 10)) + tail)[:room])

    def clear(self) -> None:
        """Leave the line empty for the report."""
        self._draw("")

    def _draw(self, text: str) -> None:
        print(f"\r{text:<{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(text)
