"""An installed SDK: reading it, its tracebacks, its corrections, and `specfix run`."""
