"""One line on the terminal that says what specfix is doing.

It uses no escape sequences. It starts no thread, since specfix does not fork a worker from a
process that has threads.
"""

import shutil
import sys
import time

from specfix.errors import shorten
from specfix.report.text import inert

_BAR_WIDTH = 20
_MIN_LABEL_WIDTH = 10
_SECONDS_BETWEEN_DRAWINGS = 0.1


class ProgressLine:
    """Shows each step in the place of the one before."""

    def __init__(self) -> None:
        self._label = ""
        self._drawn_width = 0
        self._drawn_at = 0.0

    def show(self, label: str, done: int, total: int | None) -> None:
        """Draw a step, with a bar if its length is known."""
        now = time.monotonic()
        if label == self._label and now - self._drawn_at < _SECONDS_BETWEEN_DRAWINGS:
            return
        self._label = label
        self._drawn_at = now

        # A line that wraps could not be overwritten.
        width = shutil.get_terminal_size().columns - 1
        gauge = _gauge(done, total)
        label_width = max(width - len(gauge), _MIN_LABEL_WIDTH)
        text = shorten(inert(label), label_width) + gauge
        self._draw(text[:width])

    def clear(self) -> None:
        """Leave the line empty for the report."""
        self._draw("")

    def _draw(self, text: str) -> None:
        # The spaces wipe out the rest of a longer line.
        padded = text.ljust(self._drawn_width)
        print(f"\r{padded}\r", end="", file=sys.stderr, flush=True)
        self._drawn_width = len(text)


def _gauge(done: int, total: int | None) -> str:
    """Return what follows the label: a bar if the total is known, or else the count so far."""
    if total:
        share = min(done / total, 1)
        bar = "━" * round(share * _BAR_WIDTH)
        return f" {bar.ljust(_BAR_WIDTH, '·')} {share:.0%}"
    if done:
        return f" {done:,}"
    return ""
