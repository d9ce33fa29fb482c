"""The lines of a traceback that name a file and a function."""

import re
from typing import NamedTuple

# Python writes `"a/b.py", line 1, in f`, and pytest `a/b.py:1: in f`.
_FRAME = re.compile(
    r"""
    (?<![^/\\\s])                           # only after a slash or a space, or at the start
    (?P<folder>[^/\\\s]*+) [/\\] (?P<module>\w++) \.py\b
    (?: "?,[ ]line[ ]\d+,[ ]in[ ]           # Python's line number
      | :\d+:?[ ]in[ ]                      # pytest's line number
    )?
    (?P<function>\w*)
    """,
    re.VERBOSE,
)
# Only this many characters at the end of a line are searched, to bound the time for a long line.
_MAX_FRAME_LENGTH = 500


class Frame(NamedTuple):
    """A frame. For `shop/models/pet.py`, `folder` is `models` and `module` is `pet`.

    `function` is empty if the line does not name it.
    """

    folder: str
    module: str
    function: str


def frame_in(line: str) -> Frame | None:
    """Return the frame that a line shows, if it shows one."""
    if ".py" not in line:
        return None
    match = _FRAME.search(line[-_MAX_FRAME_LENGTH:])
    if match is None:
        return None
    return Frame(match["folder"], match["module"], match["function"])
