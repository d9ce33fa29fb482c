"""Parses a Python client's traceback into complaints, without using any spec.

A complaint is one validation error about one value. The text may be any program's log, so each
pattern is written to take linear time.
"""

from specfix.sdk.tracebacks.complaints import Complaint
from specfix.sdk.tracebacks.text import Traceback, read_traceback

__all__ = ["Complaint", "Traceback", "read_traceback"]
